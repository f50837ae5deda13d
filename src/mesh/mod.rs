//! Makes shapes from their numbers. These are plain functions, which know neither VRML's syntax nor its versions.

pub(crate) mod compact;
pub(crate) mod extrusion;
pub(crate) mod font;
pub(crate) mod grid;
pub(crate) mod index_list;
pub(crate) mod indexed;
pub(crate) mod morph;
mod normals;
#[cfg(feature = "fonts")]
pub(crate) mod outlines;
pub(crate) mod restyle;
pub(crate) mod solids;
pub(crate) mod text;

use glam::{DVec3, Vec2, Vec3};

use crate::scene::far::Points;
use crate::scene::{Attribute, Bounds, Geometry};

/// Geometry that has no material yet.
#[derive(Clone)]
pub(crate) struct Shape {
    pub geometry: Geometry,
    /// Which of the shape's materials or colours each corner takes. Without them, all take the first.
    pub slots: Option<Vec<u32>>,
    /// What the points are relative to. It is zero unless they lie too far out for 32-bit numbers to keep their detail.
    pub origin: DVec3,
}

impl From<Geometry> for Shape {
    fn from(geometry: Geometry) -> Self {
        Self { geometry, slots: None, origin: DVec3::ZERO }
    }
}

/// A surface that is made from a description, in the form of an IndexedFaceSet's fields.
#[derive(Default)]
pub(crate) struct GeneratedFaces {
    pub points: Points<'static>,
    pub index: Vec<i32>,
    pub uvs: Vec<Vec2>,
    pub uv_index: Vec<i32>,
}

/// Projects the texture along the shortest side of the shape's box, with S along the longest.
fn default_uvs(points: &[Vec3]) -> Option<Attribute<Vec2>> {
    let Bounds { min, max } = Bounds::around(points.iter().copied())?;
    let size = max - min;
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
    let [s, t, _] = axes;
    Some(Attribute::per_point(
        points.iter().map(|point| Vec2::new(point[s] - min[s], point[t] - min[t]) / size[s]).collect(),
    ))
}
