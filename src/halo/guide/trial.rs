//! Tries a change to the level's faces without making it, to see whether it is safe.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::halo::welded::{ON_PLANE, Side, Triangle, WELD, WeldedLevel, is_sealed, sides_of, undirected};

/// A change to the collidable faces.
pub(super) struct Trial<'l> {
    level: &'l WeldedLevel,
    removed: FxHashSet<u32>,
    /// For each old face that was changed, what it became. New faces stand under the face whose material they take.
    added: FxHashMap<u32, Vec<[u32; 3]>>,
}

impl<'l> Trial<'l> {
    pub fn new(level: &'l WeldedLevel) -> Self {
        Self { level, removed: FxHashSet::default(), added: FxHashMap::default() }
    }

    pub fn remove(&mut self, face: u32) {
        self.removed.insert(face);
    }

    pub fn add_beside(&mut self, face: u32, triangles: &[[u32; 3]]) {
        self.added.entry(face).or_default().extend(triangles);
    }

    /// The triangles that a face has become so far, to be changed further.
    pub fn change(&mut self, face: u32) -> &mut Vec<[u32; 3]> {
        self.removed.insert(face);
        self.added.entry(face).or_insert_with(|| vec![self.level.face(face).vertices])
    }

    /// Whether the change mends all of `edges`, and breaks nothing.
    pub fn mends(&self, edges: &[[u32; 2]]) -> bool {
        self.leaves_edges_sound(edges) && self.new_triangles().all(|(face, vertices)| self.is_sound(face, vertices))
    }

    fn new_triangles(&self) -> impl Iterator<Item = (u32, [u32; 3])> {
        self.added.iter().flat_map(|(&face, triangles)| triangles.iter().map(move |&vertices| (face, vertices)))
    }

    /// Each edge that the change touches must end up sealed, gone, or as it was. Those to be `mended` may not stay.
    fn leaves_edges_sound(&self, mended: &[[u32; 2]]) -> bool {
        let level = self.level;
        let mended: FxHashSet<_> = mended.iter().map(|&edge| undirected(edge)).collect();
        let mut new_sides: FxHashMap<[u32; 2], Vec<Side>> = mended.iter().map(|&edge| (edge, Vec::new())).collect();
        for &face in self.removed.iter().filter(|&&face| level.face(face).is_sealed()) {
            for side in sides_of(face, level.face(face).vertices) {
                new_sides.entry(side.edge).or_default();
            }
        }
        for (face, vertices) in self.new_triangles().filter(|&(face, _)| level.face(face).is_sealed()) {
            for side in sides_of(face, vertices) {
                new_sides.entry(side.edge).or_default().push(side);
            }
        }
        new_sides.into_iter().all(|(edge, mut after)| {
            let before = level.edges.between(edge);
            after.extend(before.iter().filter(|side| !self.removed.contains(&side.face)));
            let tally = |sides: &[Side]| (sides.len(), sides.iter().filter(|side| side.is_forward).count());
            after.is_empty() || is_sealed(&after) || !mended.contains(&edge) && tally(&after) == tally(before)
        })
    }

    /// A new triangle must be no sliver, and must neither cross nor cover a face that its forerunner left alone.
    fn is_sound(&self, face: u32, vertices @ [a, b, c]: [u32; 3]) -> bool {
        let level = self.level;
        if a == b || b == c || c == a {
            return level.face(face).collapses();
        }
        let triangle = Triangle::new(level.points(vertices));
        let forerunner = self.removed.contains(&face).then(|| level.triangle(face));
        if triangle.width() <= WELD && forerunner.is_none_or(|old| triangle.width() < old.width() / 2.0) {
            return false;
        }
        let clash = |own: &Triangle, other: &Triangle| own.crossing(other).is_some() || own.overlaps(other);
        let is_in_the_way = |other: u32| {
            let stays = !self.removed.contains(&other) && level.face(other).group == level.face(face).group;
            let other_triangle = level.triangle(other);
            stays
                && level.face(other).is_collidable()
                && clash(&triangle, &other_triangle)
                && !forerunner.is_some_and(|old| clash(&old, &other_triangle))
        };
        !level.face(face).is_collidable() || !level.tree.near(level.positions(vertices), ON_PLANE).any(is_in_the_way)
    }
}
