//! Keeps only the values that are used. The cost follows the number of indices, not the length of the list.

use glam::Vec3;

use crate::scene::{Attribute, Geometry};

const LARGE: usize = 1 << 16;

/// The value for each distinct index, in the indices' rising order, and each index as a position among those.
pub(crate) fn compact_with<T>(mut indices: Vec<u32>, value: impl Fn(u32) -> T) -> (Vec<T>, Vec<u32>) {
    let (low, high) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = (high as usize + 1).saturating_sub(low as usize);
    if span > 8 * indices.len() {
        let mut used = indices.clone();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|known| known < index) as u32);
        return (used.into_iter().map(value).collect(), indices);
    }
    let is_used = mark_used(&indices, low, span);
    let mut values = Vec::with_capacity(span.min(indices.len()));
    values.extend((low..=high).zip(&is_used).filter(|(_, is_used)| **is_used).map(|(index, _)| value(index)));
    if low > 0 || values.len() < span {
        let used_before =
            is_used.iter().scan(0, |count, &is_used| Some(std::mem::replace(count, *count + u32::from(is_used))));
        let position: Vec<u32> = used_before.collect();
        indices.iter_mut().for_each(|index| *index = position[(*index - low) as usize]);
    }
    (values, indices)
}

/// The values that `indices` use, and the indices into those.
pub(crate) fn compact<T: Copy + Send + Sync>(values: &[T], indices: Vec<u32>) -> (Vec<T>, Vec<u32>) {
    match copy_if_all_used(values, &indices) {
        Some(copy) => (copy, indices),
        None => compact_with(indices, |index| values[index as usize]),
    }
}

/// Gives a geometry, whose corners are indices into `list`, the points of the list that it uses.
pub(crate) fn take_points(geometry: &mut Geometry, list: &[Vec3]) {
    if let Some(copy) = copy_if_all_used(list, &geometry.corners) {
        geometry.points = copy;
        return;
    }
    let (ids, corners) = compact_with(std::mem::take(&mut geometry.corners), |index| index);
    geometry.corners = corners;
    geometry.points = ids.iter().map(|&id| list[id as usize]).collect();
    geometry.point_ids = (ids.len() < list.len()).then_some(ids);
}

/// A large mesh nearly always uses all of its values, so they are copied while that is found out.
fn copy_if_all_used<T: Copy + Send + Sync>(values: &[T], indices: &[u32]) -> Option<Vec<T>> {
    if !(LARGE..indices.len()).contains(&values.len()) {
        return None;
    }
    let (copy, are_all_used) =
        rayon::join(|| values.to_vec(), || !mark_used(indices, 0, values.len()).contains(&false));
    are_all_used.then_some(copy)
}

/// Whether each of the `span` numbers from `low` is among the indices.
fn mark_used(indices: &[u32], low: u32, span: usize) -> Vec<bool> {
    let mut is_used = vec![false; span];
    indices.iter().for_each(|&index| is_used[(index - low) as usize] = true);
    is_used
}

/// The entries of a list of corners that belong to `elements`.
pub(crate) fn pick(geometry: &Geometry, elements: &[u32], of_corners: &[u32]) -> Vec<u32> {
    elements.iter().flat_map(|&element| &of_corners[geometry.element(element as usize)]).copied().collect()
}

/// Some of the elements, as geometry of their own.
pub(crate) fn select(whole: &Geometry, elements: &[u32]) -> Geometry {
    fn narrow<T: Copy + Send + Sync>(
        of: &Attribute<T>,
        whole: &Geometry,
        elements: &[u32],
        part: &Geometry,
    ) -> Attribute<T> {
        let (values, indices) = compact(&of.values, pick(whole, elements, of.indices(&whole.corners)));
        Attribute::indexed(values, indices, part)
    }
    let corners = pick(whole, elements, &whole.corners);
    let ends = elements.iter().scan(0, |end, &element| {
        *end += whole.element(element as usize).len() as u32;
        Some(*end)
    });
    let mut part = Geometry { corners, ends: ends.collect(), ..Geometry::new(whole.topology) };
    take_points(&mut part, &whole.points);
    part.point_ids = Some((0..part.points.len() as u32).map(|point| whole.point_id(part.point_id(point))).collect());
    part.normals = whole.normals.as_ref().map(|normals| narrow(normals, whole, elements, &part));
    part.uvs = whole.uvs.as_ref().map(|uvs| narrow(uvs, whole, elements, &part));
    part.colors = whole.colors.as_ref().map(|colors| narrow(colors, whole, elements, &part));
    part
}
