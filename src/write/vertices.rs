//! Splits points into vertices, for formats in which a vertex has one value of each attribute.

use std::borrow::Cow;

use crate::scene::{Attribute, Geometry};

/// How many of a point's vertices are looked through for one that fits. Past that, a repeat is only wasteful.
const VERTICES_COMPARED: usize = 8;

const NONE: u32 = u32::MAX;

pub(super) struct Vertices<'g> {
    geometry: &'g Geometry,
    /// The vertex of each corner.
    pub indices: Cow<'g, [u32]>,
    /// A corner of each vertex, unless the vertices are just the points.
    corners: Option<Vec<u32>>,
}

/// Whether two corners of one point have the same value.
#[inline]
pub(super) fn agree<T: PartialEq>(attribute: &Option<Attribute<T>>, a: usize, b: usize) -> bool {
    let Some(Attribute { values, indices: Some(indices) }) = attribute else { return true };
    indices[a] == indices[b] || values[indices[a] as usize] == values[indices[b] as usize]
}

/// Whether corners of one point may have different values.
pub(super) fn varies<T>(attribute: &Option<Attribute<T>>) -> bool {
    attribute.as_ref().is_some_and(|attribute| attribute.indices.is_some())
}

impl<'g> Vertices<'g> {
    /// Corners of a point share a vertex where they are the `same`, which they all are unless they `vary`.
    pub fn new(geometry: &'g Geometry, vary: bool, same: impl Fn(usize, usize) -> bool) -> Self {
        if !vary {
            return Self { geometry, indices: Cow::Borrowed(&geometry.corners), corners: None };
        }
        // Each point is also its own first vertex. Its others are chained behind it, newest first.
        let mut corners = vec![NONE; geometry.points.len()];
        let mut next = corners.clone();
        let vertex_of = |(corner, &point): (usize, &u32)| {
            if corners[point as usize] == NONE {
                corners[point as usize] = corner as u32;
                return point;
            }
            let chain =
                std::iter::successors(Some(point), |&vertex| Some(next[vertex as usize]).filter(|&next| next != NONE));
            let fitting = chain.take(VERTICES_COMPARED).find(|&vertex| same(corners[vertex as usize] as usize, corner));
            fitting.unwrap_or_else(|| {
                let vertex = corners.len() as u32;
                corners.push(corner as u32);
                let rest = std::mem::replace(&mut next[point as usize], vertex);
                next.push(rest);
                vertex
            })
        };
        let indices = geometry.corners.iter().enumerate().map(vertex_of).collect();
        Self { geometry, indices, corners: Some(corners) }
    }

    /// The value of each vertex. Without `indices`, the values are those of the points.
    pub fn gather<T: Copy>(&self, values: &'g [T], indices: Option<&[u32]>) -> Cow<'g, [T]> {
        let Some(corners) = &self.corners else { return values.into() };
        let indices = indices.unwrap_or(&self.geometry.corners);
        corners.iter().map(|&corner| values[indices[corner as usize] as usize]).collect()
    }

    pub fn attribute<T: Copy>(&self, attribute: &'g Option<Attribute<T>>) -> Option<Cow<'g, [T]>> {
        attribute.as_ref().map(|attribute| self.gather(&attribute.values, attribute.indices.as_deref()))
    }
}
