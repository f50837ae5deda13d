//! Keeps only the values that are used. The cost follows the number of indices, not the length of the list.

use crate::scene::{Attribute, Geometry};

/// The distinct indices in rising order, and each index as a position among those.
pub(crate) fn renumber(mut indices: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    const UNUSED: u32 = u32::MAX;
    let (low, high) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = (high as usize + 1).saturating_sub(low as usize);
    if span > 8 * indices.len() {
        let mut used = indices.clone();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|known| known < index) as u32);
        return (used, indices);
    }
    let mut position = vec![UNUSED; span];
    indices.iter().for_each(|&index| position[(index - low) as usize] = 0);
    let mut used = Vec::with_capacity(span.min(indices.len()));
    for (index, position) in (low..=high).zip(&mut position).filter(|(_, position)| **position != UNUSED) {
        *position = used.len() as u32;
        used.push(index);
    }
    if low > 0 || used.len() < span {
        indices.iter_mut().for_each(|index| *index = position[(*index - low) as usize]);
    }
    (used, indices)
}

/// The values that `indices` use, and the indices into those.
pub(crate) fn compact<T: Copy>(values: &[T], indices: Vec<u32>) -> (Vec<T>, Vec<u32>) {
    let (used, indices) = renumber(indices);
    (used.into_iter().map(|index| values[index as usize]).collect(), indices)
}

/// The values that `indices` use, as an attribute of `geometry`.
pub(crate) fn attribute<T: Copy>(values: &[T], indices: Vec<u32>, geometry: &Geometry) -> Attribute<T> {
    let (values, indices) = compact(values, indices);
    Attribute::indexed(values, indices, geometry)
}

/// The entries of a list of corners that belong to `elements`.
pub(crate) fn pick(geometry: &Geometry, elements: &[u32], of_corners: &[u32]) -> Vec<u32> {
    elements.iter().flat_map(|&element| &of_corners[geometry.element(element as usize)]).copied().collect()
}

/// Some of the elements, as geometry of their own.
pub(crate) fn select(whole: &Geometry, elements: &[u32]) -> Geometry {
    fn narrow<T: Copy>(of: &Attribute<T>, whole: &Geometry, elements: &[u32], part: &Geometry) -> Attribute<T> {
        attribute(&of.values, pick(whole, elements, of.indices(&whole.corners)), part)
    }
    let (points, corners) = compact(&whole.points, pick(whole, elements, &whole.corners));
    let ends = elements.iter().scan(0, |end, &element| {
        *end += whole.element(element as usize).len() as u32;
        Some(*end)
    });
    let mut part = Geometry { points, corners, ends: ends.collect(), ..Geometry::new(whole.topology) };
    part.normals = whole.normals.as_ref().map(|normals| narrow(normals, whole, elements, &part));
    part.uvs = whole.uvs.as_ref().map(|uvs| narrow(uvs, whole, elements, &part));
    part.colors = whole.colors.as_ref().map(|colors| narrow(colors, whole, elements, &part));
    part
}
