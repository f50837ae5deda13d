//! Finds long, thin faces by boxes that are turned to fit them.
//!
//! The upright boxes of slivers overlap far more than the slivers do. In a fan, every box touches every other, so a
//! search by those boxes takes time that grows with the square of the faces.

use glam::{DMat3, DVec3};

use super::search::{is_hit, reached};
use super::triangle::Triangle;

/// A face counts as a sliver if its upright box is this many times as wide as it is.
const LOOSENESS: f64 = 32.0;

pub(super) fn is_sliver([a, b, c]: [DVec3; 3]) -> bool {
    let sides = a.max(b).max(c) - a.min(b).min(c);
    let middle_side = sides.element_sum() - sides.max_element() - sides.min_element();
    middle_side * sides.length() > LOOSENESS * (b - a).cross(c - a).length()
}

pub(super) struct Sliver {
    pub face: u32,
    pub vertices: [u32; 3],
    pub triangle: Triangle,
}

/// Each node is followed by its first child and all below that, and then by its second child.
#[derive(Default)]
pub(super) struct SliverTree(Vec<Node>);

struct Node {
    /// Turns a point into the box's own axes.
    turn: DMat3,
    min: DVec3,
    max: DVec3,
    /// A vertex that all of its faces have.
    hub: Option<u32>,
    /// Only a leaf has one.
    face: Option<u32>,
    /// The place of the first node that is not below it.
    end: usize,
}

impl SliverTree {
    pub fn new(mut slivers: Vec<Sliver>) -> Self {
        let mut tree = Self::default();
        if !slivers.is_empty() {
            tree.add(&mut slivers, None);
        }
        tree
    }

    /// At least the faces that come within `margin` of an upright box.
    pub fn near(&self, [min, max]: [DVec3; 2], margin: f64) -> impl Iterator<Item = u32> {
        self.search(move |node| {
            let center = node.turn * min.midpoint(max);
            let reach = node.turn.abs() * (max - min) / 2.0 + margin;
            (center + reach).cmpge(node.min).all() && (center - reach).cmple(node.max).all()
        })
    }

    /// At least the faces that come within `margin` of a segment.
    pub fn along(&self, segment: [DVec3; 2], margin: f64) -> impl Iterator<Item = u32> {
        self.search(move |node| node.is_hit_by(segment, margin))
    }

    /// Faces that a sliver's edges come within `margin` of. Of two slivers that meet in more than one common vertex, at
    /// least one finds the other.
    ///
    /// Two triangles that have a common vertex meet elsewhere only if the edge across from it in one meets the other.
    /// So an edge can pass over a whole fan at either of its ends.
    pub fn met_by(&self, vertices: [u32; 3], triangle: &Triangle, margin: f64) -> impl Iterator<Item = u32> {
        super::edges_of(vertices).into_iter().zip(triangle.edges()).flat_map(move |(edge, segment)| {
            self.search(move |node| node.hub.is_none_or(|hub| !edge.contains(&hub)) && node.is_hit_by(segment, margin))
        })
    }

    fn search(&self, is_reached: impl Fn(&Node) -> bool) -> impl Iterator<Item = u32> {
        reached(&self.0, |node| node.end, is_reached).filter_map(|node| node.face)
    }

    fn add(&mut self, slivers: &mut [Sliver], hub: Option<u32>) {
        let is_common = |vertex: &u32| slivers.iter().all(|sliver| sliver.vertices.contains(vertex));
        let hub = hub.or_else(|| slivers[0].vertices.into_iter().find(is_common));
        let (low, high) = range_of(slivers.iter().map(|sliver| sliver.triangle.center()));
        let axis = (high - low).max_position();
        let middle = slivers.len() / 2;
        slivers.select_nth_unstable_by(middle, |a, b| a.triangle.center()[axis].total_cmp(&b.triangle.center()[axis]));

        let turn = axes_of(&slivers[middle].triangle);
        let (min, max) =
            range_of(slivers.iter().flat_map(|sliver| sliver.triangle.corners).map(|corner| turn * corner));
        let place = self.0.len();
        self.0.push(Node { turn, min, max, hub, face: (middle == 0).then(|| slivers[0].face), end: 0 });
        if middle > 0 {
            let (first, second) = slivers.split_at_mut(middle);
            self.add(first, hub);
            self.add(second, hub);
        }
        self.0[place].end = self.0.len();
    }
}

impl Node {
    fn is_hit_by(&self, [from, to]: [DVec3; 2], margin: f64) -> bool {
        is_hit([self.min - margin, self.max + margin], self.turn * from, (self.turn * (to - from)).recip())
    }
}

/// Axes along a triangle, across it, and out of it.
fn axes_of(triangle: &Triangle) -> DMat3 {
    let sides = triangle.edges().map(|[from, to]| to - from);
    let longest = sides.into_iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let along = longest.and_then(DVec3::try_normalize).unwrap_or(DVec3::X);
    let across = triangle.normal.cross(along).try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    DMat3::from_cols(along, across, along.cross(across)).transpose()
}

fn range_of(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::MAX, DVec3::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::halo::welded::ON_PLANE;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// Few points on a coarse grid give many common vertices, common edges and common planes.
        #[test]
        fn it_finds_what_trying_every_face_finds(
            points in prop::collection::vec([0..5_u8, 0..5, 0..2], 12),
            faces in prop::collection::vec([0..3_u32, 0..12, 0..12], 1..40),
        ) {
            let point = |vertex: u32| DVec3::from(points[vertex as usize].map(f64::from)) * 100.0;
            let triangles: Vec<_> = faces.iter().map(|vertices| Triangle::new(vertices.map(point))).collect();
            let sliver = |(face, &vertices): (u32, &[u32; 3])| Sliver { face, vertices, triangle: triangles[face as usize] };
            let tree = SliverTree::new((0..).zip(&faces).map(sliver).collect());
            let finds = |a: usize, b: usize| tree.met_by(faces[a], &triangles[a], 2.0 * ON_PLANE).any(|face| face as usize == b);
            let segment = [point(3) - 7.0, point(4) + 9.0];
            for (a, triangle) in triangles.iter().enumerate() {
                for (b, other) in triangles[..a].iter().enumerate() {
                    prop_assert!(triangle.clash(other).is_none() || finds(a, b) || finds(b, a));
                }
                prop_assert!(!triangle.is_pierced_by(segment) || tree.along(segment, 0.01).any(|face| face as usize == a));
                prop_assert!(tree.near([triangle.center(); 2], 0.01).any(|face| face as usize == a));
            }
        }
    }
}
