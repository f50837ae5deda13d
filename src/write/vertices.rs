//! Splits points into vertices, for formats in which a vertex has one value of each attribute.

use std::borrow::Cow;

use glam::Vec3;

use crate::scene::{Attribute, Geometry};

/// How many of a point's vertices are searched for one that fits. Past that, a repeated vertex only wastes a little.
const VERTICES_COMPARED: usize = 8;

/// Faces whose normals differ by less than this lie in one plane, but for the rounding of their points.
const ONE_PLANE: f32 = 2e-4;

const NONE: u32 = u32::MAX;

pub(super) struct Vertices<'g> {
    geometry: &'g Geometry,
    /// The vertex of each corner.
    pub of_corners: Cow<'g, [u32]>,
    /// The first corner of each vertex, unless the vertices are just the points.
    first_corners: Option<Vec<u32>>,
}

/// Finds a vertex's value in a list of points or of an attribute's values.
#[derive(Clone, Copy)]
pub(super) enum Lookup<'v> {
    /// The list has one value for each vertex.
    Direct,
    ThroughCorners {
        first_corners: &'v [u32],
        value_of_corner: &'v [u32],
    },
}

impl Lookup<'_> {
    #[inline]
    pub fn index(self, vertex: usize) -> usize {
        match self {
            Self::Direct => vertex,
            Self::ThroughCorners { first_corners, value_of_corner } => {
                value_of_corner[first_corners[vertex] as usize] as usize
            }
        }
    }
}

/// An attribute that may differ between the corners of one point.
pub(super) struct Varying<'g> {
    indices: &'g [u32],
    value_count: usize,
    likeness: Likeness<'g>,
}

/// When two values with different indices count as the same.
enum Likeness<'g> {
    Never,
    /// `width` numbers make one value.
    SameBits {
        bits: &'g [u32],
        width: usize,
    },
    SameDirection(&'g [Vec3]),
}

impl<'g> Varying<'g> {
    /// Two corners agree if their values are equal.
    pub fn by_value<T: bytemuck::Pod>(attribute: Option<&'g Attribute<T>>) -> Option<Self> {
        let bits = bytemuck::cast_slice(&attribute?.values);
        let width = size_of::<T>() / size_of::<u32>();
        Some(Self { likeness: Likeness::SameBits { bits, width }, ..Self::by_index(attribute)? })
    }

    /// Two corners agree if their faces, whose normals these are, lie in one plane.
    pub fn by_plane(normals: &'g Attribute<Vec3>) -> Option<Self> {
        Some(Self { likeness: Likeness::SameDirection(&normals.values), ..Self::by_index(Some(normals))? })
    }

    /// Two corners agree only if they have the same index.
    pub fn by_index<T>(attribute: Option<&'g Attribute<T>>) -> Option<Self> {
        let Attribute { values, indices } = attribute?;
        Some(Self { indices: indices.as_ref()?, value_count: values.len(), likeness: Likeness::Never })
    }

    #[inline]
    fn agrees(&self, corner: usize, other: usize) -> bool {
        let (a, b) = (self.indices[corner] as usize, self.indices[other] as usize);
        a == b
            || match self.likeness {
                Likeness::Never => false,
                Likeness::SameBits { bits, width } => (0..width).all(|i| bits[a * width + i] == bits[b * width + i]),
                Likeness::SameDirection(normals) => normals[a].distance_squared(normals[b]) < ONE_PLANE * ONE_PLANE,
            }
    }
}

impl<'g> Vertices<'g> {
    /// Corners of a point share a vertex where they agree in each of the attributes.
    pub fn new(geometry: &'g Geometry, attributes: impl IntoIterator<Item = Option<Varying<'g>>>) -> Self {
        match &attributes.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => Self { geometry, of_corners: Cow::Borrowed(&geometry.corners), first_corners: None },
            [only] if let Some(vertices) = Self::from_values(geometry, only) => vertices,
            several => Self::from_points(geometry, several),
        }
    }

    /// If each value belongs to one point, as generated normals do, the values already are the vertices.
    fn from_values(geometry: &'g Geometry, attribute: &Varying<'g>) -> Option<Self> {
        // Many more values than points are likely to repeat, and are worth merging.
        if attribute.value_count >= 2 * geometry.points.len() {
            return None;
        }
        let mut first_corners = vec![NONE; attribute.value_count];
        for (corner, (&value, &point)) in attribute.indices.iter().zip(&geometry.corners).enumerate() {
            let first = &mut first_corners[value as usize];
            if *first == NONE {
                *first = corner as u32;
            } else if geometry.corners[*first as usize] != point {
                return None;
            }
        }
        if first_corners.contains(&NONE) {
            return None;
        }
        Some(Self { geometry, of_corners: attribute.indices.into(), first_corners: Some(first_corners) })
    }

    /// Each point is its own first vertex. Its others are chained behind it, newest first.
    fn from_points(geometry: &'g Geometry, attributes: &[Varying]) -> Self {
        let mut first_corners = vec![NONE; geometry.points.len()];
        let mut next = first_corners.clone();
        let mut of_corners = Vec::with_capacity(geometry.corners.len());
        for (corner, &point) in geometry.corners.iter().enumerate() {
            if first_corners[point as usize] == NONE {
                first_corners[point as usize] = corner as u32;
                of_corners.push(point);
                continue;
            }
            let fits = |&vertex: &u32| {
                attributes.iter().all(|attribute| attribute.agrees(first_corners[vertex as usize] as usize, corner))
            };
            let chain = std::iter::successors(Some(point), |&vertex| match next[vertex as usize] {
                NONE => None,
                following => Some(following),
            });
            if let Some(vertex) = chain.take(VERTICES_COMPARED).find(fits) {
                of_corners.push(vertex);
                continue;
            }
            let vertex = first_corners.len() as u32;
            first_corners.push(corner as u32);
            next.push(next[point as usize]);
            next[point as usize] = vertex;
            of_corners.push(vertex);
        }
        Self { geometry, of_corners: of_corners.into(), first_corners: Some(first_corners) }
    }

    pub fn count(&self) -> usize {
        self.first_corners.as_ref().map_or(self.geometry.points.len(), Vec::len)
    }

    /// Where each vertex is in the geometry's points.
    pub fn points(&self) -> Lookup<'_> {
        self.lookup(&self.geometry.corners)
    }

    /// Where each vertex is in the values of an attribute that the vertices were split by.
    pub fn values<'v, T: Copy>(&'v self, attribute: &'v Attribute<T>) -> Lookup<'v> {
        self.lookup(attribute.indices(&self.geometry.corners))
    }

    fn lookup<'v>(&'v self, value_of_corner: &'v [u32]) -> Lookup<'v> {
        match &self.first_corners {
            Some(first_corners) if !std::ptr::eq(value_of_corner, &*self.of_corners) => {
                Lookup::ThroughCorners { first_corners, value_of_corner }
            }
            _ => Lookup::Direct,
        }
    }
}
