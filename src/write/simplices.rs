//! Cuts faces into triangles and polylines into segments.

use crate::parallel;
use crate::scene::{Geometry, Topology, Triangulator};

const ELEMENTS_PER_PIECE: usize = 4096;

/// The vertices of each triangle or segment, given the vertex of each corner. There is no result if the elements need
/// no cutting, since it would only repeat `vertex_of`.
pub(super) fn simplices(geometry: &Geometry, vertex_of: &[u32]) -> Option<Vec<u32>> {
    let count = geometry.ends.len();
    if geometry.simplex_count() == count {
        return None;
    }
    let cut = |first: usize| {
        let mut triangulator = Triangulator::default();
        let mut indices = Vec::new();
        for element in first..count.min(first + ELEMENTS_PER_PIECE) {
            let range = geometry.element(element);
            let vertices = &vertex_of[range.clone()];
            match geometry.topology {
                Topology::Faces => triangulator.triangulate(&geometry.points, &geometry.corners[range], |triangle| {
                    indices.extend(triangle.map(|corner| vertices[corner]));
                }),
                _ => indices.extend(vertices.windows(2).flatten()),
            }
        }
        indices
    };
    if count <= ELEMENTS_PER_PIECE {
        return Some(cut(0));
    }
    let mut indices = Vec::with_capacity(geometry.simplex_count() * geometry.topology.min_corners());
    parallel::for_each_in_order((0..count).step_by(ELEMENTS_PER_PIECE), cut, |more| indices.extend(more));
    Some(indices)
}
