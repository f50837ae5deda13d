//! The shapes that a CoordinateInterpolator gives to a Coordinate node.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::scene::{Keys, Property, Track};

pub(super) struct Morph {
    /// The points of the poses are offsets from here.
    pub origin: DVec3,
    /// Each distinct list of points, as a key of one of the `sources`.
    poses: Vec<(usize, usize)>,
    sources: Vec<Track>,
    /// Their values are numbers of poses.
    pub tracks: Vec<Track>,
}

impl Morph {
    /// Each value of the `sources` is a whole list of points.
    pub fn new(origin: DVec3, sources: Vec<Track>) -> Self {
        let (mut poses, mut tracks, mut number_of) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (source, Track { clock, keys, .. }) in sources.iter().enumerate() {
            let mut values = Vec::new();
            for key in 0..keys.fractions.len() {
                let number = number_of.entry(bytemuck::cast_slice::<Vec3, u32>(pose(keys, key))).or_insert_with(|| {
                    poses.push((source, key));
                    poses.len() - 1
                });
                values.push(*number as f32);
            }
            let keys = Arc::new(Keys { fractions: keys.fractions.clone(), values });
            tracks.push(Track { clock: *clock, property: Property::Shape, keys });
        }
        Self { origin, poses, sources, tracks }
    }

    pub fn poses(&self) -> impl ExactSizeIterator<Item = &[Vec3]> {
        self.poses.iter().map(|&(source, key)| pose(&self.sources[source].keys, key))
    }
}

fn pose(keys: &Keys, key: usize) -> &[Vec3] {
    let width = keys.values.len() / keys.fractions.len();
    bytemuck::cast_slice(&keys.values[key * width..][..width])
}
