//! A copy of the level's faces that can be changed, and changed back. No operation makes a new vertex.

use std::collections::BTreeSet;

use glam::Vec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashSet;

use super::edges::FacesByEdge;
use super::palette::Palette;
use crate::grouping::distinct;
use crate::halo::level::Collision;
use crate::halo::welded::{Edge, Triangle, WELD, WeldedLevel, edges_of, is_sealed, reversed, undirected};

/// The faces of the source keep their numbers, and new faces are numbered after them.
pub(super) struct Mesh<'l> {
    pub level: &'l WeldedLevel,
    pub palette: Palette,
    /// Everything that has been done, in order.
    pub journal: Vec<Entry>,
    /// A face that was deleted leaves its place empty.
    faces: Vec<Option<Face>>,
    /// All the faces, whatever their materials.
    by_edge: FacesByEdge,
    /// Each edge at which the level is not sealed, in both directions.
    bad_edges: BTreeSet<Edge>,
    /// Every place that a face has been given, since the level's own tree has only those in the source.
    new_places: RTree<GeomWithData<Rectangle<[f32; 3]>, u32>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Face {
    pub vertices: [u32; 3],
    pub material: u32,
    pub collision: Collision,
    /// The triangle of the source that it was made from, or that it takes its texture from.
    pub origin: u32,
    /// For each corner, the corner of that triangle that it once was.
    pub origin_corners: [Option<u8>; 3],
    /// Whether it covers what was a hole in the source.
    pub is_fill: bool,
}

impl Face {
    pub fn is_sealed(&self) -> bool {
        self.collision == Collision::Sealed
    }

    pub fn is_collidable(&self) -> bool {
        self.collision != Collision::None
    }

    pub fn collapses(&self) -> bool {
        edges_of(self.vertices).iter().any(|[from, to]| from == to)
    }

    /// The corner that is not on the edge.
    pub fn apex(&self, edge: Edge) -> u32 {
        self.vertices.into_iter().find(|vertex| !edge.contains(vertex)).unwrap_or(edge[0])
    }
}

pub(super) enum Operation {
    Weld { from: u32, to: u32 },
    Split { edge: Edge, at: Vec<u32> },
    Fill { beside: Face },
    Flip,
    RemoveCopy { twin: u32 },
    Cut,
    TakeSymbol,
    GiveSymbol,
}

/// An operation, and what it did to each face.
pub(super) struct Entry {
    pub operation: Operation,
    pub replacements: Vec<Replacement>,
}

pub(super) struct Replacement {
    pub number: u32,
    pub before: Option<Face>,
    pub after: Option<Face>,
}

/// How many sealed faces run along an edge, in its direction and against it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Tally {
    pub along: i32,
    pub against: i32,
}

impl Tally {
    pub fn is_open(self) -> bool {
        self.along + self.against == 1
    }

    /// How many faces run the same way as another.
    pub fn surplus(self) -> i32 {
        (self.along - 1).max(0) + (self.against - 1).max(0)
    }

    /// It is zero where the level is sealed. A face too many weighs more than one too few, which is easier to mend.
    pub fn badness(self) -> i32 {
        i32::from(self.is_open()) + 2 * self.surplus()
    }
}

impl<'l> Mesh<'l> {
    pub fn new(level: &'l WeldedLevel) -> Self {
        let bad_edges = level
            .edges
            .iter()
            .filter(|sides| !is_sealed(sides))
            .flat_map(|sides| [sides[0].edge, reversed(sides[0].edge)]);
        let mut mesh = Self {
            level,
            palette: Palette::new(&level.source.materials),
            journal: Vec::new(),
            faces: Vec::new(),
            by_edge: FacesByEdge::between(level.face_numbers().map(|number| level.face(number).vertices)),
            bad_edges: bad_edges.collect(),
            new_places: RTree::new(),
        };
        for number in level.face_numbers() {
            let face = mesh.source_face(number);
            mesh.faces.push(Some(face));
            mesh.link(number, face);
        }
        mesh
    }

    pub fn source_face(&self, number: u32) -> Face {
        Face {
            vertices: self.level.face(number).vertices,
            material: self.level.source.triangles[number as usize].material,
            collision: self.level.face(number).flags.collision,
            origin: number,
            origin_corners: [Some(0), Some(1), Some(2)],
            is_fill: false,
        }
    }

    pub fn get(&self, number: u32) -> Option<&Face> {
        self.faces.get(number as usize)?.as_ref()
    }

    pub fn face(&self, number: u32) -> &Face {
        self.get(number).expect("only faces that exist are linked to edges")
    }

    pub fn triangle(&self, number: u32) -> Triangle {
        Triangle::new(self.level.points(self.face(number).vertices))
    }

    pub fn area(&self, faces: &[u32]) -> f64 {
        faces.iter().map(|&face| self.triangle(face).area()).sum()
    }

    pub fn edges_of(&self, face: u32) -> [Edge; 3] {
        edges_of(self.face(face).vertices)
    }

    pub fn faces_along(&self, edge: Edge) -> impl Iterator<Item = u32> + Clone {
        self.by_edge.along(edge)
    }

    pub fn sealed_along(&self, edge: Edge) -> impl Iterator<Item = u32> + Clone {
        self.faces_along(edge).filter(|&face| self.face(face).is_sealed())
    }

    /// The sealed faces that have an edge, whichever way they run.
    pub fn sealed_at(&self, edge: Edge) -> impl Iterator<Item = u32> + Clone {
        self.sealed_along(edge).chain(self.sealed_along(reversed(edge)))
    }

    /// The sealed face across an edge of a sealed face, if the level is sealed there.
    pub fn neighbour(&self, edge: Edge) -> Option<u32> {
        self.sealed_along(reversed(edge)).next().filter(|_| !self.is_bad(edge))
    }

    pub fn tally(&self, edge: Edge) -> Tally {
        let count = |edge: Edge| self.sealed_along(edge).count() as i32;
        Tally { along: count(edge), against: count(reversed(edge)) }
    }

    pub fn is_bad(&self, edge: Edge) -> bool {
        self.tally(edge).badness() > 0
    }

    pub fn has_bad_edge(&self, vertex: u32) -> bool {
        self.bad_edges.range([vertex, 0]..=[vertex, u32::MAX]).next().is_some()
    }

    /// Each bad edge once.
    pub fn bad_edges(&self) -> Vec<Edge> {
        self.bad_edges.iter().copied().filter(|[from, to]| from < to).collect()
    }

    /// The bad edges that can be reached from the vertices along bad edges, in order.
    pub fn bad_edges_from(&self, vertices: impl IntoIterator<Item = u32>) -> Vec<Edge> {
        let mut waiting = Vec::from_iter(vertices);
        let mut seen = FxHashSet::default();
        let mut edges = Vec::new();
        while let Some(vertex) = waiting.pop() {
            if seen.insert(vertex) {
                for &[from, to] in self.bad_edges.range([vertex, 0]..=[vertex, u32::MAX]) {
                    edges.extend((from < to).then_some([from, to]));
                    waiting.push(to);
                }
            }
        }
        edges.sort_unstable();
        edges
    }

    /// Those of the edges that are open, each as its face runs.
    pub fn open_among(&self, edges: &[Edge]) -> Vec<Edge> {
        let as_its_face_runs = |&edge: &Edge| {
            let tally = self.tally(edge);
            tally.is_open().then(|| if tally.along == 1 { edge } else { reversed(edge) })
        };
        edges.iter().filter_map(as_its_face_runs).collect()
    }

    /// The faces whose boxes may touch the box around the vertices. A face may come more than once.
    pub fn faces_near<const N: usize>(&self, vertices: [u32; N]) -> impl Iterator<Item = u32> {
        let points = self.level.positions(vertices);
        let moved = self.new_places.locate_in_envelope_intersecting(box_around(points)).map(|place| place.data);
        let near = self.level.tree.near(points, 2.0 * WELD).chain(moved);
        near.filter(|&face| self.get(face).is_some())
    }

    /// The faces that have a vertex, in order.
    pub fn faces_at(&self, vertex: u32) -> Vec<u32> {
        distinct(self.faces_near([vertex]).filter(|&face| self.face(face).vertices.contains(&vertex)))
    }

    pub fn weld(&mut self, from: u32, to: u32) {
        self.replace(Operation::Weld { from, to }, &self.faces_at(from), |face| {
            Some(Face { vertices: face.vertices.map(|vertex| if vertex == from { to } else { vertex }), ..face })
        });
    }

    /// Cuts the sealed face that runs along an edge into a fan, which has the vertices `at` along that edge.
    pub fn split(&mut self, edge @ [from, to]: Edge, at: &[u32]) {
        let Some(number) = self.sealed_along(edge).next() else { return };
        let face = *self.face(number);
        let origin_corner = |vertex: u32| face.origin_corners[face.vertices.iter().position(|&own| own == vertex)?];
        let path = [&[from], at, &[to]].concat();
        let mut parts = path.windows(2).map(|pair| {
            let vertices = [pair[0], pair[1], face.apex(edge)];
            Face { vertices, origin_corners: vertices.map(origin_corner), ..face }
        });
        let mut replacements = vec![self.set(number, parts.next())];
        replacements.extend(parts.map(|part| self.add(part)));
        self.journal.push(Entry { operation: Operation::Split { edge, at: at.to_vec() }, replacements });
    }

    /// Adds faces that have the material of a face `beside` them.
    pub fn fill(&mut self, triangles: &[[u32; 3]], beside: u32) {
        let beside = *self.face(beside);
        let face = |&vertices: &[u32; 3]| Face { vertices, origin_corners: [None; 3], is_fill: true, ..beside };
        let replacements = triangles.iter().map(|vertices| self.add(face(vertices))).collect();
        self.journal.push(Entry { operation: Operation::Fill { beside }, replacements });
    }

    pub fn flip(&mut self, faces: &[u32]) {
        self.replace(Operation::Flip, faces, |mut face| {
            face.vertices.swap(1, 2);
            face.origin_corners.swap(1, 2);
            Some(face)
        });
    }

    pub fn remove_copy(&mut self, face: u32, twin: u32) {
        self.replace(Operation::RemoveCopy { twin }, &[face], |_| None);
    }

    pub fn cut(&mut self, face: u32) {
        self.replace(Operation::Cut, &[face], |_| None);
    }

    /// Makes faces part of the sealed world. The palette must allow it for each.
    pub fn take_symbol(&mut self, faces: &[u32]) {
        self.repaint(Operation::TakeSymbol, faces, Collision::Sealed);
    }

    /// Lets sealed faces stand free. The palette must allow it for each.
    pub fn give_symbol(&mut self, faces: &[u32]) {
        self.repaint(Operation::GiveSymbol, faces, Collision::FreeStanding);
    }

    /// Takes back all but the first `kept` entries of the journal.
    pub fn undo_to(&mut self, kept: usize) {
        for entry in self.journal.split_off(kept).into_iter().rev() {
            for Replacement { number, before, .. } in entry.replacements.into_iter().rev() {
                self.put(number, before);
                if before.is_none() {
                    self.faces.pop();
                }
            }
        }
    }

    fn repaint(&mut self, operation: Operation, faces: &[u32], collision: Collision) {
        let repaint = |&number: &u32| {
            let face = *self.face(number);
            let material = self.palette.counterpart(face.material);
            self.set(number, Some(Face { material, collision, ..face }))
        };
        let replacements = faces.iter().map(repaint).collect();
        self.journal.push(Entry { operation, replacements });
    }

    fn replace(&mut self, operation: Operation, faces: &[u32], change: impl Fn(Face) -> Option<Face>) {
        let replacements = faces.iter().map(|&number| self.set(number, change(*self.face(number)))).collect();
        self.journal.push(Entry { operation, replacements });
    }

    fn add(&mut self, face: Face) -> Replacement {
        self.faces.push(None);
        self.set(self.faces.len() as u32 - 1, Some(face))
    }

    fn set(&mut self, number: u32, after: Option<Face>) -> Replacement {
        let before = self.put(number, after);
        if let Some(Face { vertices, .. }) = after
            && before.is_none_or(|before| vertices.iter().any(|vertex| !before.vertices.contains(vertex)))
        {
            self.new_places.insert(GeomWithData::new(box_around(self.level.positions(vertices)).into(), number));
        }
        Replacement { number, before, after }
    }

    /// Gives the face that was there.
    fn put(&mut self, number: u32, after: Option<Face>) -> Option<Face> {
        let before = std::mem::replace(&mut self.faces[number as usize], after);
        for edge in before.iter().flat_map(|face| edges_of(face.vertices)) {
            self.by_edge.remove(edge, number);
        }
        if let Some(face) = after {
            self.link(number, face);
        }
        for edge in before.iter().chain(&after).flat_map(|face| edges_of(face.vertices)).map(undirected) {
            if self.is_bad(edge) {
                self.bad_edges.extend([edge, reversed(edge)]);
            } else if self.bad_edges.remove(&edge) {
                self.bad_edges.remove(&reversed(edge));
            }
        }
        before
    }

    fn link(&mut self, number: u32, face: Face) {
        for edge in edges_of(face.vertices).into_iter().filter(|_| !face.collapses()) {
            self.by_edge.insert(edge, number);
        }
    }
}

fn box_around<const N: usize>(points: [Vec3; N]) -> AABB<[f32; 3]> {
    /// The tree multiplies the sides of boxes, which must not overflow.
    const FARTHEST: Vec3 = Vec3::splat(1e12);
    let corners = points.into_iter().flat_map(|point| [point - WELD as f32, point + WELD as f32]);
    AABB::from_points(&Vec::from_iter(corners.map(|corner| corner.clamp(-FARTHEST, FARTHEST).to_array())))
}
