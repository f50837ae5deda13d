//! Keeps only the values that are used. The cost follows the number of indices, not the length of the list.

use std::borrow::Cow;

use glam::Vec3;

use crate::parallel;
use crate::scene::{Attribute, Geometry, MorphTarget};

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
pub(crate) fn compact<T: Copy>(values: &[T], indices: Vec<u32>) -> (Vec<T>, Vec<u32>) {
    compact_with(indices, |index| values[index as usize])
}

/// Gives a geometry the points that its corners use. If that is all of them, an owned list is not copied.
pub(crate) fn keep_used_points(geometry: &mut Geometry, points: Cow<[Vec3]>) {
    let corners = &mut geometry.corners;
    let are_all_used = || !mark_used(corners, 0, points.len()).contains(&false);
    if points.len() <= corners.len() {
        // A large mesh nearly always uses all of its points, so a borrowed list is copied while that is found out.
        let copy = || matches!(points, Cow::Borrowed(_)).then(|| points.to_vec());
        if let (copy, true) = parallel::both(points.len(), copy, are_all_used) {
            geometry.points = copy.unwrap_or_else(|| points.into_owned());
            return;
        }
    }
    let used;
    (used, *corners) = compact_with(std::mem::take(corners), |point| point);
    geometry.points = gather(&points, &used);
    geometry.point_ids = Some(used);
}

pub(crate) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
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
    let mut part = Geometry::new(whole.topology);
    let used_points;
    (used_points, part.corners) = compact_with(pick(whole, elements, &whole.corners), |point| point);
    part.points = gather(&whole.points, &used_points);
    part.remainders = whole.remainders.as_ref().map(|remainders| gather(remainders, &used_points));
    part.point_ids = Some(used_points.iter().map(|&point| whole.point_id(point)).collect());
    let mut end = 0;
    for &element in elements {
        end += whole.element(element as usize).len() as u32;
        part.ends.push(end);
    }
    let (normals, used_normals) = whole.normals.as_ref().map(|normals| narrow(normals, whole, elements, &part)).unzip();
    part.normals = normals;
    part.uvs = whole.uvs.as_ref().map(|uvs| narrow(uvs, whole, elements, &part).0);
    part.colors = whole.colors.as_ref().map(|colors| narrow(colors, whole, elements, &part).0);
    let narrow_target = |target: &MorphTarget| MorphTarget {
        points: gather(&target.points, &used_points),
        normals: gather(&target.normals, used_normals.as_deref().unwrap_or_default()),
    };
    part.targets = whole.targets.iter().map(narrow_target).collect();
    part
}

/// An attribute of `whole` for the `part` of it that has these elements, and which of its values were kept.
fn narrow<T: Copy>(of: &Attribute<T>, whole: &Geometry, elements: &[u32], part: &Geometry) -> (Attribute<T>, Vec<u32>) {
    let (used, indices) = compact_with(pick(whole, elements, of.indices(&whole.corners)), |index| index);
    (Attribute::indexed(gather(&of.values, &used), indices, part), used)
}
