//! Tool's choice of a plane for each collidable face, and the neighbours that it leaves nearly but not quite coplanar.
//!
//! From the largest face to the smallest, each takes the first plane so far that it lies on, or else makes a new one.
//! Looking for that plane is slow on a bumpy floor, where thousands are nearly the same. So each new plane is given at
//! once to all faces that lie on it and have none yet, which comes to the same, and a tree finds those faces.

use std::cmp::Reverse;
use std::ops::Range;

use glam::{DVec3, Vec3A};
use rustc_hash::FxHashSet;

use crate::halo::welded::{ON_PLANE, Triangle, WeldedLevel};

/// A sliver lies on planes of almost any tilt. It only takes those within this many radians of its own.
const WIDEST_TILT: f64 = 0.03;

/// It keeps rounding from hiding a face that only just lies on a plane.
const ROUNDING: f64 = 1e-6;

const FACES_IN_A_LEAF: usize = 32;

/// Pairs of faces that share an edge and have different planes, though one lies on the other's. Each pair of planes
/// is given once.
pub(super) fn nearly_coplanar(level: &WeldedLevel, triangles: &[Triangle]) -> Vec<[u32; 2]> {
    let collidable = level.face_numbers().filter(|&face| level.face(face).is_collidable());
    let owners = plane_owners(collidable, triangles, |face| level.face(face).group);
    let mut pairs = Vec::new();
    let mut reported = FxHashSet::default();
    for sides in level.edges.iter().chain(level.free_edges.iter()) {
        let [a, b] = sides else { continue };
        let Some((first, second)) = owners[a.face as usize].zip(owners[b.face as usize]) else { continue };
        let lies_on = |face: u32, owner: u32| holds(&triangles[owner as usize], &triangles[face as usize]);
        let is_near = first != second && (lies_on(a.face, second) || lies_on(b.face, first));
        if is_near && reported.insert([first.min(second), first.max(second)]) {
            pairs.push([a.face, b.face]);
        }
    }
    pairs
}

/// For each triangle that is one of the `faces` and has an area, the face that made its plane.
fn plane_owners(
    faces: impl Iterator<Item = u32>,
    triangles: &[Triangle],
    group_of: impl Fn(u32) -> u32,
) -> Vec<Option<u32>> {
    // Areas are never negative, so their bits sort as they do.
    let areas = faces.map(|face| (Reverse(triangles[face as usize].area().to_bits()), face));
    let mut by_area: Vec<_> = areas.filter(|&(Reverse(area), _)| area > 0).collect();
    by_area.sort_unstable();
    let entries = by_area.iter().map(|&(_, face)| Entry::new(face, &triangles[face as usize])).collect();
    let mut tree = Tree::new(entries);
    let mut owners = vec![None; triangles.len()];
    for (_, owner) in by_area {
        if owners[owner as usize].is_none() {
            let plane = &triangles[owner as usize];
            tree.take(0, plane, unsigned_normal(plane), &mut |face| {
                let fits =
                    face == owner || holds(plane, &triangles[face as usize]) && group_of(face) == group_of(owner);
                owners[face as usize] = fits.then_some(owner);
                fits
            });
        }
    }
    owners
}

fn holds(plane: &Triangle, triangle: &Triangle) -> bool {
    triangle.corners.iter().all(|&corner| plane.height_of(corner).abs() <= ON_PLANE)
}

/// A face that has no plane yet.
#[derive(Clone, Copy)]
struct Entry {
    /// It has no signs, since a face takes a plane whichever way that faces.
    normal: Vec3A,
    center: DVec3,
    /// How far the normal of a plane that holds it can differ from its own.
    tilt: f32,
    face: u32,
}

impl Entry {
    fn new(face: u32, triangle: &Triangle) -> Self {
        /// It makes up for rounding to 32 bits, and for taking the sine of the tilt for the tilt.
        const SLACK: f64 = 1e-5;
        let tilt = ((2.0 * ON_PLANE / triangle.width()).min(WIDEST_TILT) + SLACK) as f32;
        Self { normal: unsigned_normal(triangle), center: triangle.center(), tilt, face }
    }

    /// Whether the face may lie on a plane. Most do not, and this tells without fetching their corners.
    fn admits(&self, plane: &Triangle, normal: Vec3A) -> bool {
        plane.height_of(self.center).abs() <= ON_PLANE + ROUNDING && self.normal.abs_diff_eq(normal, self.tilt)
    }
}

fn unsigned_normal(triangle: &Triangle) -> Vec3A {
    triangle.normal.abs().as_vec3a()
}

/// Faces by their normals, and by their places where the normals are too alike to tell them apart.
struct Tree {
    entries: Vec<Entry>,
    /// The root comes first, and each node is followed by its first child.
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    /// The range of the normals that its faces admit.
    lowest_normal: Vec3A,
    highest_normal: Vec3A,
    /// The box around the centres of its faces.
    min: DVec3,
    max: DVec3,
    /// For a leaf, those of its faces that are left. For any other node, a range that is empty once none is.
    entries: Range<usize>,
    second_child: Option<usize>,
}

impl Tree {
    fn new(entries: Vec<Entry>) -> Self {
        let mut tree = Self { entries, nodes: Vec::new() };
        tree.add(0..tree.entries.len());
        tree
    }

    fn add(&mut self, range: Range<usize>) {
        let place = self.nodes.len();
        let entries = &mut self.entries[range.clone()];
        if entries.len() <= FACES_IN_A_LEAF {
            let centers = || entries.iter().map(|entry| entry.center);
            self.nodes.push(Node {
                lowest_normal: entries.iter().map(|entry| entry.normal - entry.tilt).fold(Vec3A::MAX, Vec3A::min),
                highest_normal: entries.iter().map(|entry| entry.normal + entry.tilt).fold(Vec3A::MIN, Vec3A::max),
                min: centers().fold(DVec3::MAX, DVec3::min),
                max: centers().fold(DVec3::MIN, DVec3::max),
                entries: range,
                second_child: None,
            });
            return;
        }
        let middle = range.start + divide(entries);
        self.nodes.push(Node::default());
        self.add(range.start..middle);
        let second_child = self.nodes.len();
        self.add(middle..range.end);
        let [first, second] = [&self.nodes[place + 1], &self.nodes[second_child]];
        self.nodes[place] = Node {
            lowest_normal: first.lowest_normal.min(second.lowest_normal),
            highest_normal: first.highest_normal.max(second.highest_normal),
            min: first.min.min(second.min),
            max: first.max.max(second.max),
            entries: range,
            second_child: Some(second_child),
        };
    }

    /// Offers the faces below a node that may lie on a plane, and takes out those that `accept` it.
    fn take(&mut self, place: usize, plane: &Triangle, normal: Vec3A, accept: &mut impl FnMut(u32) -> bool) {
        let node = &mut self.nodes[place];
        if node.entries.is_empty() || normal.cmplt(node.lowest_normal).any() || normal.cmpgt(node.highest_normal).any()
        {
            return;
        }
        let reach = plane.normal.abs().dot(node.max - node.min) / 2.0 + ON_PLANE + ROUNDING;
        if plane.height_of(node.min.midpoint(node.max)).abs() > reach {
            return;
        }
        let Some(second_child) = node.second_child else {
            for at in node.entries.clone() {
                if self.entries[at].admits(plane, normal) && accept(self.entries[at].face) {
                    self.entries.swap(at, node.entries.start);
                    node.entries.start += 1;
                }
            }
            return;
        };
        self.take(place + 1, plane, normal, accept);
        self.take(second_child, plane, normal, accept);
        if self.nodes[place + 1].entries.is_empty() && self.nodes[second_child].entries.is_empty() {
            self.nodes[place].entries = 0..0;
        }
    }
}

/// Sorts entries into two parts, and gives the length of the first.
fn divide(entries: &mut [Entry]) -> usize {
    let range = |part: fn(&Entry) -> Vec3A| {
        let values = || entries.iter().map(part);
        (values().fold(Vec3A::MAX, Vec3A::min), values().fold(Vec3A::MIN, Vec3A::max))
    };
    let (lowest, highest) = range(|entry| entry.normal);
    let mean_tilt = entries.iter().map(|entry| entry.tilt).sum::<f32>() / entries.len() as f32;
    if (highest - lowest).max_element() > 2.0 * mean_tilt {
        // At the median, a few steep faces would cut a floor into parts that all lie in the same place.
        let axis = (highest - lowest).max_position();
        let middle = lowest.midpoint(highest)[axis];
        let below = entries.iter().filter(|entry| entry.normal[axis] < middle).count();
        entries.select_nth_unstable_by(below, |a, b| a.normal[axis].total_cmp(&b.normal[axis]));
        return below;
    }
    let (min, max) = range(|entry| entry.center.as_vec3a());
    let axis = (max - min).max_position();
    let half = entries.len() / 2;
    entries.select_nth_unstable_by(half, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    half
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_face_gets_the_first_plane_that_it_lies_on(
            corners in prop::collection::vec(prop::array::uniform3([0.0..900.0, 0.0..900.0, 0.0..1.0]), 0..150),
            bump in prop::sample::select(vec![0.01, 0.08, 0.5, 300.0]),
        ) {
            let point = |[x, y, z]: [f64; 3]| DVec3::new(x, y, z * bump);
            let mut triangles: Vec<_> = corners.iter().map(|corners| Triangle::new(corners.map(point))).collect();
            triangles.retain(|triangle| triangle.width() > 2.0 * ON_PLANE / WIDEST_TILT);
            triangles.sort_by(|a, b| b.area().total_cmp(&a.area()));
            let mut planes = Vec::<u32>::new();
            let mut expected = Vec::new();
            for (face, triangle) in (0..).zip(&triangles) {
                let first = planes.iter().copied().find(|&owner| owner % 2 == face % 2 && holds(&triangles[owner as usize], triangle));
                planes.extend(first.is_none().then_some(face));
                expected.push(first.or(Some(face)));
            }
            prop_assert_eq!(plane_owners(0..triangles.len() as u32, &triangles, |face| face % 2), expected);
        }
    }
}
