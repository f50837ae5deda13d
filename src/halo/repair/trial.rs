//! Judges what was last done to the mesh, by looking only at the faces that it touched and at those near them.

use std::collections::BTreeMap;

use super::mesh::{Face, Mesh, Replacement, Tally};
use crate::halo::welded::{Edge, Triangle, WELD, edges_of, undirected};

/// An edge of a face that was changed.
#[derive(Clone, Copy)]
pub(super) struct TouchedEdge {
    pub edge: Edge,
    pub before: Tally,
    pub after: Tally,
}

/// What the entries of the journal from `first` on did to the level's edges.
pub(super) struct Effect {
    pub edges: Vec<TouchedEdge>,
}

impl Effect {
    pub fn since(first: usize, mesh: &Mesh) -> Self {
        let mut gained = BTreeMap::<Edge, Tally>::new();
        let mut count = |face: Option<Face>, sign: i32| {
            for face in face.iter().filter(|face| !face.collapses()) {
                for edge in edges_of(face.vertices) {
                    let tally = gained.entry(undirected(edge)).or_default();
                    let side = if edge == undirected(edge) { &mut tally.along } else { &mut tally.against };
                    *side += sign * i32::from(face.is_sealed());
                }
            }
        };
        for replacement in replacements_since(first, mesh) {
            count(replacement.before, -1);
            count(replacement.after, 1);
        }
        let touched = |(edge, gained): (Edge, Tally)| {
            let after = mesh.tally(edge);
            let before = Tally { along: after.along - gained.along, against: after.against - gained.against };
            TouchedEdge { edge, before, after }
        };
        Self { edges: gained.into_iter().map(touched).collect() }
    }

    /// How much less bad the edges are.
    pub fn gain(&self) -> i32 {
        self.edges.iter().map(|edge| edge.before.badness() - edge.after.badness()).sum()
    }

    pub fn opens_an_edge(&self) -> bool {
        self.edges.iter().any(|edge| edge.after.is_open() && edge.before.badness() == 0)
    }

    pub fn overshares_an_edge(&self) -> bool {
        self.edges.iter().any(|edge| edge.after.surplus() > edge.before.surplus())
    }
}

/// A face that the entries from `first` on have made worse than it was in the source.
pub(super) fn harmed_face(first: usize, mesh: &Mesh) -> Option<u32> {
    let is_reshaped = |Replacement { before, after, .. }: &&Replacement| {
        let shape = |face: &Option<Face>| face.map(|face| (face.vertices, face.is_collidable()));
        shape(before) != shape(after)
    };
    let mut reshaped = replacements_since(first, mesh).filter(is_reshaped).map(|replacement| replacement.number);
    reshaped.find(|&number| mesh.get(number).is_some_and(|face| is_harmed(number, face, mesh)))
}

fn replacements_since<'m>(first: usize, mesh: &'m Mesh) -> impl Iterator<Item = &'m Replacement> {
    mesh.journal[first..].iter().flat_map(|entry| &entry.replacements)
}

/// Whether a face has collapsed, has become a sliver, or crosses or overlaps a face that it left alone in the source.
fn is_harmed(number: u32, face: &Face, mesh: &Mesh) -> bool {
    let level = mesh.level;
    if face.collapses() {
        return !level.face(face.origin).collapses();
    }
    let triangle = mesh.triangle(number);
    if triangle.width() <= WELD && (face.is_fill || triangle.width() < level.triangle(face.origin).width() / 2.0) {
        return true;
    }
    let in_source = |face: &Face| -> Option<Triangle> {
        (!face.is_fill && level.face(face.origin).is_collidable()).then(|| level.triangle(face.origin))
    };
    let is_in_the_way = |other_number: u32| {
        let other = mesh.face(other_number);
        let is_in_group = level.face(other.origin).group == level.face(face.origin).group;
        if other_number == number || !other.is_collidable() || !is_in_group {
            return false;
        }
        let clashed_in_source = || in_source(face)?.clash(&in_source(other)?).filter(|_| face.origin != other.origin);
        triangle.clash(&mesh.triangle(other_number)).is_some_and(|clash| {
            clashed_in_source().is_none_or(|old| std::mem::discriminant(&old) != std::mem::discriminant(&clash))
        })
    };
    face.is_collidable() && mesh.faces_near(face.vertices).any(is_in_the_way)
}
