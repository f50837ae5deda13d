//! Splits points into vertices, for formats in which a vertex has one value of each attribute.

use std::borrow::Cow;

use rayon::prelude::*;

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

/// An attribute that may differ between the corners of one point.
pub(super) struct Varying<'g> {
    indices: &'g [u32],
    /// The bytes of its values, and how many of them make one.
    values: &'g [u8],
    width: usize,
}

impl<'g> Varying<'g> {
    pub fn of<T: bytemuck::Pod>(attribute: &'g Option<Attribute<T>>) -> Option<Self> {
        let Attribute { values, indices } = attribute.as_ref()?;
        Some(Self { indices: indices.as_ref()?, values: bytemuck::cast_slice(values), width: size_of::<T>() })
    }

    fn agrees(&self, a: usize, b: usize) -> bool {
        let value = |corner: usize| &self.values[self.indices[corner] as usize * self.width..][..self.width];
        self.indices[a] == self.indices[b] || value(a) == value(b)
    }
}

impl<'g> Vertices<'g> {
    /// Corners of a point share a vertex where they agree in each of the attributes.
    pub fn new(geometry: &'g Geometry, attributes: impl IntoIterator<Item = Option<Varying<'g>>>) -> Self {
        match &attributes.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => Self { geometry, indices: Cow::Borrowed(&geometry.corners), corners: None },
            [only] if let Some(vertices) = Self::from_values(geometry, only) => vertices,
            several => Self::from_points(geometry, several),
        }
    }

    /// If each value belongs to one point, as generated normals do, the values already are the vertices.
    fn from_values(geometry: &'g Geometry, attribute: &Varying<'g>) -> Option<Self> {
        let count = attribute.values.len() / attribute.width;
        // Many more values than points are likely to repeat, and are worth merging.
        let mut corners = vec![NONE; Some(count).filter(|&count| count < 2 * geometry.points.len())?];
        for (corner, (&value, &point)) in attribute.indices.iter().zip(&geometry.corners).enumerate() {
            match &mut corners[value as usize] {
                first @ &mut NONE => *first = corner as u32,
                first if geometry.corners[*first as usize] != point => return None,
                _ => {}
            }
        }
        (!corners.contains(&NONE)).then(|| Self { geometry, indices: attribute.indices.into(), corners: Some(corners) })
    }

    /// Each point is its own first vertex. Its others are chained behind it, newest first.
    fn from_points(geometry: &'g Geometry, attributes: &[Varying]) -> Self {
        let mut corners = vec![NONE; geometry.points.len()];
        let mut next = corners.clone();
        let vertex_of = |(corner, &point): (usize, &u32)| {
            if corners[point as usize] == NONE {
                corners[point as usize] = corner as u32;
                return point;
            }
            let chain =
                std::iter::successors(Some(point), |&vertex| Some(next[vertex as usize]).filter(|&next| next != NONE));
            let fits = |&vertex: &u32| {
                attributes.iter().all(|attribute| attribute.agrees(corners[vertex as usize] as usize, corner))
            };
            chain.take(VERTICES_COMPARED).find(fits).unwrap_or_else(|| {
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
    pub fn gather<T: Copy + Send + Sync>(&self, values: &'g [T], indices: Option<&[u32]>) -> Cow<'g, [T]> {
        let indices = indices.unwrap_or(&self.geometry.corners);
        let Some(corners) = self.corners.as_ref().filter(|_| !std::ptr::eq(indices, &*self.indices)) else {
            return values.into();
        };
        corners.par_iter().with_min_len(1 << 16).map(|&corner| values[indices[corner as usize] as usize]).collect()
    }

    pub fn attribute<T: Copy + Send + Sync>(&self, attribute: &'g Option<Attribute<T>>) -> Option<Cow<'g, [T]>> {
        attribute.as_ref().map(|attribute| self.gather(&attribute.values, attribute.indices.as_deref()))
    }
}
