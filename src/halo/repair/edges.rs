//! The faces that run along each edge, as they change.
//!
//! An edge is kept at the one of its ends that has fewer faces. So the lists are short even beside the tip of a fan, and
//! those of neighbouring faces lie close together in memory, as they would not in a hash map.

use smallvec::SmallVec;

use crate::halo::welded::Edge;

pub(super) struct FacesByEdge {
    /// How many faces each vertex had at the start.
    face_counts: Vec<u32>,
    /// Each list is kept in order, so that a change that is taken back leaves no trace.
    at_vertex: Vec<SmallVec<[(Edge, u32); 6]>>,
}

impl FacesByEdge {
    /// It has no faces yet, and takes edges between the vertices of these.
    pub fn between(faces: impl Iterator<Item = [u32; 3]> + Clone) -> Self {
        let vertex_count = faces.clone().flatten().max().map_or(0, |last| last as usize + 1);
        let mut face_counts = vec![0; vertex_count];
        for vertex in faces.flatten() {
            face_counts[vertex as usize] += 1;
        }
        Self { face_counts, at_vertex: vec![SmallVec::new(); vertex_count] }
    }

    /// The faces that run along an edge in its direction, in order.
    pub fn along(&self, edge: Edge) -> impl Iterator<Item = u32> + Clone {
        let list = &self.at_vertex[self.keeper_of(edge)];
        let first = list.partition_point(|&(other, _)| other < edge);
        list[first..].iter().take_while(move |&&(other, _)| other == edge).map(|&(_, face)| face)
    }

    pub fn insert(&mut self, edge: Edge, face: u32) {
        let keeper = self.keeper_of(edge);
        let list = &mut self.at_vertex[keeper];
        list.insert(list.partition_point(|&entry| entry < (edge, face)), (edge, face));
    }

    pub fn remove(&mut self, edge: Edge, face: u32) {
        let keeper = self.keeper_of(edge);
        self.at_vertex[keeper].retain(|entry| *entry != (edge, face));
    }

    fn keeper_of(&self, edge: Edge) -> usize {
        let [from, to] = edge.map(|vertex| (self.face_counts[vertex as usize], vertex as usize));
        from.min(to).1
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_holds_what_one_sorted_set_would(toggled in prop::collection::vec(([0..4_u32, 0..4], 0..3_u32), 0..80)) {
            let mut faces = FacesByEdge::between([[0, 1, 2], [2, 1, 3]].into_iter());
            let mut plain = BTreeSet::new();
            for &(edge, face) in &toggled {
                if plain.insert((edge, face)) {
                    faces.insert(edge, face);
                } else {
                    plain.remove(&(edge, face));
                    faces.remove(edge, face);
                }
            }
            for (edge, _) in toggled {
                let expected = plain.range((edge, 0)..=(edge, u32::MAX)).map(|&(_, face)| face);
                prop_assert!(faces.along(edge).eq(expected));
            }
        }
    }
}
