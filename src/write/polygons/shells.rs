//! A shell is a group of faces that are connected through their points.

use super::Face;
use crate::grouping::UnionFind;
use crate::parallel;

/// Each shell has the number of one of its points.
pub(super) struct Shells {
    of_point: Vec<usize>,
    is_closed: Vec<bool>,
}

impl Shells {
    /// `points` has the point of each corner.
    pub fn new(faces: &[Face], points: &[u32], point_count: u32) -> Self {
        let mut sets = UnionFind::default();
        sets.reset(point_count as usize);
        for edge in faces.iter().flat_map(|face| points[face.range.clone()].windows(2)) {
            sets.join(edge[0] as usize, edge[1] as usize);
        }
        let of_point: Vec<usize> = (0..point_count as usize).map(|point| sets.leader(point)).collect();
        let mut is_closed = vec![true; of_point.len()];
        for (&shell, is_open) in of_point.iter().zip(points_on_open_edges(faces, points, point_count)) {
            is_closed[shell] &= !is_open;
        }
        Self { of_point, is_closed }
    }

    pub fn of(&self, point: u32) -> usize {
        self.of_point[point as usize]
    }

    pub fn is_closed(&self, shell: usize) -> bool {
        self.is_closed[shell]
    }
}

/// For each point, whether an odd number of faces meets at one of its edges.
pub(super) fn points_on_open_edges(faces: &[Face], points: &[u32], point_count: u32) -> Vec<bool> {
    let mut edges = Vec::with_capacity(points.len());
    for face in faces.iter().filter(|face| !face.is_left_out) {
        let outline = &points[face.range.clone()];
        let ends = outline.iter().zip(outline.iter().cycle().skip(1));
        edges.extend(ends.filter(|(a, b)| a != b).map(|(&a, &b)| (a.min(b), a.max(b))));
    }
    parallel::sort_unstable_by_key(&mut edges, |&edge| edge);
    let mut is_open = vec![false; point_count as usize];
    for uses in edges.chunk_by(PartialEq::eq).filter(|uses| uses.len() % 2 == 1) {
        let (a, b) = uses[0];
        is_open[a as usize] = true;
        is_open[b as usize] = true;
    }
    is_open
}
