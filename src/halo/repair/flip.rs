//! Turns over patches whose front is on the wrong side.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::mesh::Mesh;
use super::planner::Planner;
use crate::grouping::flood;
use crate::halo::level::SourceKind;
use crate::halo::welded::Edge;

pub(super) fn flip_patches(planner: &mut Planner, edges: &[Edge]) {
    let mut tried = FxHashSet::default();
    for &edge in edges {
        let faces: Vec<_> = planner.mesh.sealed_at(edge).take(3).collect();
        let &[a, b] = &faces[..] else { continue };
        if !planner.mesh.is_bad(edge) || tried.contains(&a) || tried.contains(&b) {
            continue;
        }
        if let Some(patch) = wrong_patch([a, b], &planner.mesh, planner.search_limit)
            && !planner.attempt(|mesh| mesh.flip(&patch))
        {
            tried.extend(patch);
        }
    }
}

/// Of the two patches that have these faces and disagree, the one to flip.
fn wrong_patch(faces: [u32; 2], mesh: &Mesh, search_limit: usize) -> Option<Vec<u32>> {
    let patch_of = |face: u32, most: usize| {
        flood(face, most, |face| mesh.edges_of(face).into_iter().filter_map(|edge| mesh.neighbour(edge)))
    };
    // One patch is usually the whole level, so the search widens only until it has all of the other.
    let mut most = 64;
    loop {
        let mut patches = faces.map(|face| patch_of(face, most));
        if patches[0].contains(&faces[1]) {
            return None;
        }
        patches.sort_by(|a, b| mesh.area(a).total_cmp(&mesh.area(b)));
        let [smaller, larger] = patches;
        if smaller.len() < most {
            let is_larger_wrong = larger.len() < most && would_be_inside_out(&larger, &smaller, mesh);
            return Some(if is_larger_wrong { larger } else { smaller });
        }
        if most >= search_limit {
            return None;
        }
        most *= 4;
    }
}

/// Whether two patches make a closed shape that faces the wrong way once one of them is flipped.
fn would_be_inside_out(kept: &[u32], flipped: &[u32], mesh: &Mesh) -> bool {
    let level = mesh.level;
    let origin = mesh.triangle(kept[0]).center();
    let mut opening = DVec3::ZERO;
    let mut volume = 0.0;
    for (faces, sign) in [(kept, 1.0), (flipped, -1.0)] {
        for triangle in faces.iter().map(|&face| mesh.triangle(face)) {
            let area = sign * triangle.area() * triangle.normal;
            opening += area;
            volume += area.dot(triangle.center() - origin);
        }
    }
    // A solid faces outwards, and stands in the playable space. A room faces inwards.
    let own: FxHashSet<_> = kept.iter().chain(flipped).map(|&face| mesh.face(face).origin).collect();
    let is_solid = level.kind == SourceKind::Collision || level.is_enclosed(origin, |face| !own.contains(&face));
    opening.length() < 1e-3 * mesh.area(kept) && (volume > 0.0) != is_solid
}
