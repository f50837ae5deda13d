//! The shapes that a CoordinateInterpolator gives to a Coordinate node.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::context::Vrml2Context;
use super::prototypes::ResolvedNode;
use crate::build::bytes_of;
use crate::mesh::morph;
use crate::report::Result;
use crate::scene::{Geometry, Keys, Property, Track};

pub(super) struct Morph {
    /// The points of the poses are offsets from here.
    pub origin: DVec3,
    /// Where each distinct list of points stands.
    poses: Vec<SourceKey>,
    /// Each of their values is a whole list of points.
    sources: Vec<Track>,
    normals_follow: bool,
    /// Their values are numbers of poses.
    pub tracks: Vec<Track>,
}

/// A key of one of a morph's sources.
struct SourceKey {
    source: usize,
    key: usize,
}

impl Morph {
    /// What routes do to the Coordinate node of a shape that has about this many `corners`.
    pub fn read<'a>(
        cx: &mut Vrml2Context<'a, '_, '_>,
        coordinate: Option<ResolvedNode<'a>>,
        normal: Option<ResolvedNode<'a>>,
        corners: usize,
    ) -> Result<Option<Self>> {
        let Some(coordinate) = coordinate else { return Ok(None) };
        let (origin, sources) = cx.offset_tracks(coordinate, "point", Property::Shape)?;
        if sources.is_empty() {
            return Ok(None);
        }
        let mut morph = Self::new(origin, sources);
        cx.builder.spend(morph.cost(corners), coordinate.place())?;
        if let Some(normal) = normal {
            morph.normals_follow = !cx.tracks(normal, "vector", Property::Shape)?.is_empty();
        }
        Ok(Some(morph))
    }

    fn new(origin: DVec3, sources: Vec<Track>) -> Self {
        let mut poses = Vec::new();
        let mut tracks = Vec::new();
        let mut number_of = FxHashMap::default();
        for (source, Track { clock, keys, .. }) in sources.iter().enumerate() {
            let mut values = Vec::new();
            for key in 0..keys.fractions.len() {
                let number = number_of.entry(bytemuck::cast_slice::<Vec3, u32>(pose(keys, key))).or_insert_with(|| {
                    poses.push(SourceKey { source, key });
                    poses.len() - 1
                });
                values.push(*number as f32);
            }
            let keys = Arc::new(Keys { fractions: keys.fractions.clone(), values });
            tracks.push(Track { clock: *clock, property: Property::Shape, keys });
        }
        Self { origin, poses, sources, normals_follow: true, tracks }
    }

    /// The bytes that the morph takes from the budget, for a shape of about this many `corners`.
    fn cost(&self, corners: usize) -> u64 {
        let poses = self.poses.len() as u64;
        let keys: u64 = self.tracks.iter().map(|track| track.keys.fractions.len() as u64).sum();
        let targets = bytes_of::<Vec3>(poses.saturating_mul(corners as u64));
        // Each key of a track lists a weight for every target.
        let weights = bytes_of::<f32>(poses.saturating_mul(keys));
        // Shapes that share their poses each look through all of them, so this bounds the time as well.
        let compared: u64 = self.sources.iter().map(|track| track.keys.values.len() as u64).sum();
        targets.saturating_add(weights).saturating_add(compared / 2)
    }

    pub fn poses(&self) -> impl Iterator<Item = &[Vec3]> {
        self.poses.iter().map(|&SourceKey { source, key }| pose(&self.sources[source].keys, key))
    }

    /// Gives a morph target for each pose to a geometry whose points are offsets from `origin`.
    pub fn add_targets(&self, geometry: &mut Geometry, origin: DVec3) {
        morph::add_targets(geometry, self.poses(), origin - self.origin, self.normals_follow);
    }
}

fn pose(keys: &Keys, key: usize) -> &[Vec3] {
    let width = keys.values.len() / keys.fractions.len();
    bytemuck::cast_slice(&keys.values[key * width..][..width])
}
