//! The shapes that a CoordinateInterpolator gives to a Coordinate node, with the normals of a NormalInterpolator.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::context::Vrml2Context;
use super::curves::side_by_side;
use super::nodes;
use super::prototypes::ResolvedNode;
use crate::build::bytes_of;
use crate::mesh::morph::{Pose, PoseNormals};
use crate::report::{Result, WarningCode};
use crate::scene::{ClockId, Keys, Property, Track};

pub(super) struct Morph {
    /// The points of the poses are offsets from here.
    pub origin: DVec3,
    /// Where each distinct pose stands.
    poses: Vec<SourceKey>,
    sources: Vec<Source>,
    /// Whether the shape has normals of its own at rest.
    has_written_normals: bool,
    /// Their values are numbers of poses.
    pub tracks: Vec<Track>,
}

/// The poses over the cycle of one clock.
struct Source {
    clock: ClockId,
    /// Each value is a list of points, which a list of normals may follow.
    keys: Arc<Keys>,
    point_count: usize,
}

/// A key of one of a morph's sources.
struct SourceKey {
    source: usize,
    key: usize,
}

impl Morph {
    /// What routes do to the Coordinate and Normal nodes of a shape that has about this many `corners`.
    pub fn read<'a>(
        cx: &mut Vrml2Context<'a, '_, '_>,
        coordinate: Option<ResolvedNode<'a>>,
        normal: Option<ResolvedNode<'a>>,
        corners: usize,
    ) -> Result<Option<Self>> {
        let Some(coordinate) = coordinate.filter(|node| node.scoped.may_get_events()) else { return Ok(None) };
        let (origin, tracks) = cx.list_tracks(coordinate, "point", nodes::Coordinate::read(coordinate)?.point)?;
        if tracks.is_empty() {
            return Ok(None);
        }
        let source = |Track { clock, keys, .. }| Source { clock, point_count: vectors_at(&keys, 0).len(), keys };
        let mut sources: Vec<Source> = tracks.into_iter().map(source).collect();
        if let Some(normal) = normal {
            add_normals(cx, normal, &mut sources)?;
        }
        let has_written_normals = nodes::Normal::read_or_default(normal)?.vector.written.is_some();
        let morph = Self::new(origin, sources, has_written_normals);
        cx.builder.spend(morph.cost(corners), coordinate.place())?;
        Ok(Some(morph))
    }

    fn new(origin: DVec3, sources: Vec<Source>, has_written_normals: bool) -> Self {
        let mut poses = Vec::new();
        let mut tracks = Vec::new();
        let mut number_of = FxHashMap::default();
        for (source, Source { clock, keys, point_count }) in sources.iter().enumerate() {
            let mut values = Vec::new();
            for key in 0..keys.fractions.len() {
                let bits: &[u32] = bytemuck::cast_slice(vectors_at(keys, key));
                let number = number_of.entry((bits, *point_count)).or_insert_with(|| {
                    poses.push(SourceKey { source, key });
                    poses.len() - 1
                });
                values.push(*number as f32);
            }
            let keys = Arc::new(Keys { fractions: keys.fractions.clone(), values });
            tracks.push(Track { clock: *clock, property: Property::Shape, keys });
        }
        Self { origin, poses, sources, has_written_normals, tracks }
    }

    /// The bytes that the morph takes from the budget, for a shape of about this many `corners`.
    fn cost(&self, corners: usize) -> u64 {
        let poses = self.poses.len() as u64;
        let keys: u64 = self.tracks.iter().map(|track| track.keys.fractions.len() as u64).sum();
        let targets = bytes_of::<Vec3>(poses.saturating_mul(corners as u64));
        // Each key of a track lists a weight for every target.
        let weights = bytes_of::<f32>(poses.saturating_mul(keys));
        // Shapes that share their poses each look through all of them, so this bounds the time as well.
        let compared: u64 = self.sources.iter().map(|source| source.keys.values.len() as u64).sum();
        targets.saturating_add(weights).saturating_add(compared / 2)
    }

    /// There is at least one.
    pub fn poses(&self) -> impl Iterator<Item = Pose<'_>> {
        self.poses.iter().map(|&SourceKey { source, key }| {
            let Source { keys, point_count, .. } = &self.sources[source];
            let (points, normals) = vectors_at(keys, key).split_at(*point_count);
            let normals = match normals {
                [] if self.has_written_normals => PoseNormals::AtRest,
                [] => PoseNormals::Generated,
                written => PoseNormals::Written(written),
            };
            Pose { points, normals }
        })
    }
}

/// Joins each track of a Normal node to the source that has its clock.
fn add_normals<'a>(cx: &mut Vrml2Context<'a, '_, '_>, normal: ResolvedNode<'a>, sources: &mut [Source]) -> Result<()> {
    let (_, tracks) = cx.list_tracks(normal, "vector", nodes::Normal::read(normal)?.vector)?;
    let mut by_clock: FxHashMap<_, _> = tracks.into_iter().map(|track| (track.clock, track.keys)).collect();
    for source in sources {
        let Some(normals) = by_clock.remove(&source.clock) else { continue };
        let keys = (source.keys.fractions.len() + normals.fractions.len()) as u64;
        let vectors = (source.point_count + vectors_at(&normals, 0).len()) as u64;
        cx.builder.spend(bytes_of::<Vec3>(keys.saturating_mul(vectors)), normal.place())?;
        source.keys = Arc::new(side_by_side(&source.keys, &normals));
    }
    if !by_clock.is_empty() {
        let message = "normals that change under another clock than their points were left at rest";
        cx.diagnostics.warn(WarningCode::Animation, message, normal.place());
    }
    Ok(())
}

fn vectors_at(keys: &Keys, key: usize) -> &[Vec3] {
    let width = keys.values.len() / keys.fractions.len();
    bytemuck::cast_slice(&keys.values[key * width..][..width])
}
