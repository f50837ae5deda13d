//! Gives `#` to sheets that are no part of the sealed world, so that they stay solid and look the same.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fill::{loops_of, vector_area};
use super::mesh::Mesh;
use super::planner::Planner;
use crate::grouping::flood;
use crate::halo::level::SourceKind;
use crate::halo::opening::is_sheet;
use crate::halo::welded::Edge;

/// Frees loose sheets, and fins and inner walls, which hang on edges that are sealed without them.
pub(super) fn free_sheets(planner: &mut Planner, edges: &[Edge]) {
    free_patches(planner, edges, |patch, rim, mesh| {
        let faces: Vec<_> = patch.iter().map(|&face| mesh.face(face).vertices).collect();
        let holes = loops_of(&mesh.open_among(rim), mesh);
        let hole_area: f64 = holes.iter().map(|hole| vector_area(hole, mesh).length()).sum();
        is_sheet(&faces, &rim.concat().into_iter().collect(), mesh.level)
            || hole_area > mesh.area(patch)
            || rim.iter().any(|&edge| mesh.tally(edge).along + mesh.tally(edge).against > 2)
    });
}

/// Frees any piece that nothing else could close, unless it is a room, which would stop being playable space.
pub(super) fn free_pieces(planner: &mut Planner, edges: &[Edge]) {
    free_patches(planner, edges, |patch, _, mesh| {
        let triangles = || patch.iter().map(|&face| mesh.triangle(face));
        let middle = triangles().map(|triangle| triangle.center()).sum::<DVec3>() / patch.len() as f64;
        let volume: f64 = triangles().map(|triangle| -triangle.area() * triangle.height_of(middle)).sum();
        volume >= 0.0 || mesh.level.kind == SourceKind::Collision
    });
}

pub(super) fn can_be_freed(face: u32, mesh: &Mesh) -> bool {
    mesh.face(face).is_sealed() && mesh.palette.has_counterpart(mesh.face(face).material)
}

/// Frees the patches at the edges that `is_loose` accepts, going by their faces and their bad edges.
fn free_patches(planner: &mut Planner, edges: &[Edge], is_loose: fn(&[u32], &[Edge], &Mesh) -> bool) {
    let mesh = &planner.mesh;
    let level = mesh.level;
    let mut seen = FxHashSet::default();
    let mut patches = Vec::new();
    for start in edges.iter().flat_map(|&edge| mesh.sealed_at(edge)) {
        if !seen.contains(&start) {
            let neighbours = |face: u32| mesh.edges_of(face).into_iter().filter_map(|edge| mesh.neighbour(edge));
            let patch = flood(start, usize::MAX, neighbours);
            seen.extend(patch.iter().copied());
            patches.push((mesh.area(&patch), patch));
        }
    }
    let mut area_of_group = FxHashMap::<u32, f64>::default();
    for face in level.face_numbers().filter(|&face| level.face(face).is_sealed()) {
        *area_of_group.entry(level.face(face).group).or_default() += level.triangle(face).area();
    }
    // Of the patches that meet at an edge, the smallest is the likeliest to be in the way.
    patches.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (area, patch) in patches {
        let mesh = &planner.mesh;
        let group = level.face(mesh.face(patch[0]).origin).group;
        let is_the_level_itself = 2.0 * area > area_of_group.get(&group).copied().unwrap_or_default();
        if is_the_level_itself || !patch.iter().all(|&face| can_be_freed(face, mesh)) {
            continue;
        }
        let rim: Vec<_> =
            patch.iter().flat_map(|&face| mesh.edges_of(face)).filter(|&edge| mesh.is_bad(edge)).collect();
        if is_loose(&patch, &rim, mesh) {
            planner
                .attempt_if(|mesh| mesh.give_symbol(&patch), |effect, _| effect.gain() > 0 && !effect.opens_an_edge());
        }
    }
}
