//! Deletes faces that have the same corners as another.

use super::mesh::Mesh;
use super::planner::Planner;
use crate::grouping::group_by;
use crate::halo::welded::{Edge, reversed};

/// Deletes the copies that give edges too many faces.
pub(super) fn remove_at_edges(planner: &mut Planner, edges: &[Edge]) {
    for &edge in edges {
        let mesh = &planner.mesh;
        if mesh.tally(edge).surplus() == 0 {
            continue;
        }
        for mut stack in group_by(mesh.sealed_at(edge), |&face| mesh.face(face).apex(edge)) {
            // A copy may be reversed, and may come before the face that belongs there.
            stack.sort_by_cached_key(|&face| std::cmp::Reverse(fit(face, &planner.mesh)));
            for &copy in stack[1..].iter().rev() {
                planner.attempt(|mesh| mesh.remove_copy(copy, stack[0]));
            }
        }
    }
}

/// Deletes each of the faces that is the same in every way as an earlier one, and seals nothing.
pub(super) fn remove_among(planner: &mut Planner, faces: &[u32]) {
    for &copy in faces {
        let mesh = &planner.mesh;
        let Some(face) = mesh.get(copy).filter(|face| !face.is_sealed()) else { continue };
        let edge = mesh.edges_of(copy)[0];
        let is_twin =
            |&other: &u32| mesh.face(other).apex(edge) == face.apex(edge) && mesh.face(other).material == face.material;
        let twin = mesh.faces_along(edge).take_while(|&other| other < copy).find(is_twin);
        if let Some(twin) = twin {
            planner.attempt_if(|mesh| mesh.remove_copy(copy, twin), |_, _| true);
        }
    }
}

/// How many of a face's edges meet a neighbour that runs against it, and how many of those share its material.
fn fit(number: u32, mesh: &Mesh) -> [usize; 2] {
    /// An edge with more faces than this has mostly copies.
    const MOST_LOOKED_AT: usize = 8;
    let face = mesh.face(number);
    let neighbour = |edge: Edge| {
        let mut others = mesh.sealed_along(reversed(edge)).take(MOST_LOOKED_AT).map(|other| mesh.face(other));
        others.find(|other| other.apex(edge) != face.apex(edge))
    };
    let neighbours = mesh.edges_of(number).into_iter().filter_map(neighbour);
    [neighbours.clone().count(), neighbours.filter(|other| other.material == face.material).count()]
}
