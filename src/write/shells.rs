//! A shell is a group of faces that are connected through their points. It is closed if an even number of faces meets at
//! each of its edges.

use crate::grouping::UnionFind;

/// Each shell has the number of one of its points.
pub(super) struct Shells {
    of_point: Vec<usize>,
    is_closed: Vec<bool>,
}

impl Shells {
    /// `edges` has each edge once for every face that lies on it.
    pub fn new(edges: impl Iterator<Item = [u32; 2]> + Clone, point_count: usize) -> Self {
        let mut sets = UnionFind::default();
        sets.reset(point_count);
        edges.clone().for_each(|[from, to]| sets.join(from as usize, to as usize));
        let of_point: Vec<usize> = (0..point_count).map(|point| sets.leader(point)).collect();
        let mut is_closed = vec![true; point_count];
        for (&shell, is_open) in of_point.iter().zip(points_on_open_edges(edges, point_count)) {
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

/// The edge from each corner of a face to the next, given its points.
pub(super) fn edges_of(outline: &[u32]) -> impl Iterator<Item = [u32; 2]> + Clone {
    (0..outline.len()).map(|corner| [outline[corner], *outline.get(corner + 1).unwrap_or(&outline[0])])
}

/// For each point, whether an odd number of faces meets at one of its edges.
///
/// Each edge flips the bits of one end's hash at its other end, so edges that come in pairs leave nothing. That spares
/// sorting the millions of edges of a scan.
pub(super) fn points_on_open_edges(edges: impl Iterator<Item = [u32; 2]>, point_count: usize) -> Vec<bool> {
    let mut unpaired = vec![0; point_count];
    edges.for_each(|[from, to]| {
        unpaired[from as usize] ^= hash(to.into());
        unpaired[to as usize] ^= hash(from.into());
    });
    unpaired.into_iter().map(|bits| bits != 0).collect()
}

#[inline]
pub(super) fn hash(number: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn hashes_find_the_open_edges_that_counting_does(edges in prop::collection::vec([0..5_u32, 0..5_u32], 0..20)) {
            let faces_at = |a, b| edges.iter().filter(|&&edge| edge == [a, b] || edge == [b, a]).count();
            let is_open = |point| (0..5).any(|other| other != point && faces_at(point, other) % 2 == 1);
            let counted: Vec<bool> = (0..5).map(is_open).collect();
            prop_assert_eq!(points_on_open_edges(edges.iter().copied(), 5), counted);
        }
    }
}
