//! Finds the things that are near a place or a segment, without looking at all of them.
//!
//! The tree always halves its things along their longest axis. An R-tree that is loaded in bulk cuts along every axis in
//! turn, which serves flat floors badly, and made up half the time of a check.

use glam::{DVec3, Vec3, Vec3A};

/// The numbers of some things, by the box around each. Each node is followed by all that are below it.
pub(in crate::halo) struct BoxTree(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    min: Vec3A,
    max: Vec3A,
    /// Only a leaf has one.
    number: Option<u32>,
    /// The place of the first node that is not below it.
    end: u32,
}

impl BoxTree {
    pub fn new<const N: usize>(things: impl Iterator<Item = (u32, [Vec3; N])>) -> Self {
        let leaf = |(number, points): (u32, [Vec3; N])| {
            let (min, max) = range_of(points.map(Vec3A::from));
            Node { min, max, number: Some(number), end: 0 }
        };
        let mut leaves: Vec<_> = things.map(leaf).collect();
        let mut tree = Self(Vec::with_capacity(2 * leaves.len()));
        if !leaves.is_empty() {
            tree.add(&mut leaves);
        }
        tree
    }

    /// The things whose boxes come within `margin` of the box around the points.
    pub fn near(&self, points: impl IntoIterator<Item = Vec3>, margin: f64) -> impl Iterator<Item = u32> {
        let (min, max) = range_of(points.into_iter().map(Vec3A::from));
        let (min, max) = (min - margin as f32, max + margin as f32);
        self.search(move |node| (node.min.cmple(max) & node.max.cmpge(min)).all())
    }

    /// The things whose boxes a segment passes through.
    pub fn along(&self, [from, to]: [DVec3; 2]) -> impl Iterator<Item = u32> {
        const MARGIN: f64 = 0.01;
        let per_unit = (to - from).recip();
        self.search(move |node| is_hit([node.min.as_dvec3() - MARGIN, node.max.as_dvec3() + MARGIN], from, per_unit))
    }

    fn search(&self, is_reached: impl Fn(&Node) -> bool) -> impl Iterator<Item = u32> {
        reached(&self.0, |node| node.end as usize, is_reached).filter_map(|node| node.number)
    }

    /// Adds the leaves with the nodes above them, and gives the topmost.
    fn add(&mut self, leaves: &mut [Node]) -> Node {
        let place = self.0.len();
        self.0.push(leaves[0]);
        if leaves.len() > 1 {
            let center = |leaf: &Node| leaf.min / 2.0 + leaf.max / 2.0;
            let (low, high) = range_of(leaves.iter().map(center));
            let axis = (high - low).max_position();
            let middle = leaves.len() / 2;
            leaves.select_nth_unstable_by(middle, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
            let (first, second) = leaves.split_at_mut(middle);
            let [first, second] = [self.add(first), self.add(second)];
            self.0[place] =
                Node { min: first.min.min(second.min), max: first.max.max(second.max), number: None, end: 0 };
        }
        self.0[place].end = self.0.len() as u32;
        self.0[place]
    }
}

/// The nodes of a tree that a search reaches. Each node is followed by all that are below it, up to its `end`.
pub(super) fn reached<N>(
    nodes: &[N],
    end: impl Fn(&N) -> usize,
    is_reached: impl Fn(&N) -> bool,
) -> impl Iterator<Item = &N> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let node = nodes.get(next)?;
            if is_reached(node) {
                next += 1;
                return Some(node);
            }
            next = end(node);
        }
    })
}

/// Whether a segment meets a box. `per_unit` is how much of the segment one unit along each axis is.
pub(super) fn is_hit([min, max]: [DVec3; 2], start: DVec3, per_unit: DVec3) -> bool {
    let low = (min - start) * per_unit;
    let high = (max - start) * per_unit;
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
}

fn range_of(points: impl IntoIterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    points.into_iter().fold((Vec3A::MAX, Vec3A::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::grouping::distinct;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_finds_what_trying_every_box_finds(corners in prop::collection::vec([0..9_u8, 0..9, 0..9], 2..120)) {
            let points: Vec<_> = corners.iter().map(|corner| Vec3::from(corner.map(f32::from))).collect();
            let things = || (0..).zip(points[2..].as_chunks::<2>().0.iter().copied());
            let [from, to] = [points[0], points[1]];
            let touches = |[a, b]: [Vec3; 2]| a.min(b).cmple(from.max(to) + 1.0).all() && a.max(b).cmpge(from.min(to) - 1.0).all();
            let expected: Vec<u32> = things().filter(|&(_, ends)| touches(ends)).map(|(number, _)| number).collect();
            prop_assert_eq!(distinct(BoxTree::new(things()).near([from, to], 1.0)), expected);
        }
    }
}
