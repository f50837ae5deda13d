//! Which faces meet at each edge, and which way each runs along it.

use crate::grouping::UnionFind;

/// Two welded vertices.
pub(in crate::halo) type Edge = [u32; 2];

/// One face's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::halo) struct Side {
    /// The edge's vertices, the lower first.
    pub edge: Edge,
    pub face: u32,
    /// Whether the face runs from the lower vertex to the higher.
    pub is_forward: bool,
}

impl Side {
    /// The edge as the face runs along it.
    pub fn directed(self) -> Edge {
        let [low, high] = self.edge;
        if self.is_forward { [low, high] } else { [high, low] }
    }
}

/// A triangle's edges, as it runs along them.
pub(in crate::halo) fn edges_of([a, b, c]: [u32; 3]) -> [Edge; 3] {
    [[a, b], [b, c], [c, a]]
}

pub(in crate::halo) fn reversed([from, to]: Edge) -> Edge {
    [to, from]
}

pub(in crate::halo) fn sides_of(face: u32, vertices: [u32; 3]) -> [Side; 3] {
    edges_of(vertices).map(|[from, to]| Side { edge: undirected([from, to]), face, is_forward: from < to })
}

pub(in crate::halo) fn undirected([a, b]: Edge) -> Edge {
    [a.min(b), a.max(b)]
}

/// The sides of some faces, sorted so that those of one edge stand together.
pub(in crate::halo) struct Edges(Vec<Side>);

impl Edges {
    pub fn new(faces: impl Iterator<Item = (u32, [u32; 3])>) -> Self {
        let mut sides: Vec<_> = faces.flat_map(|(face, vertices)| sides_of(face, vertices)).collect();
        sides.sort_by_key(|side| u64::from(side.edge[0]) << 32 | u64::from(side.edge[1]));
        Self(sides)
    }

    /// The sides of each edge.
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0.chunk_by(|a, b| a.edge == b.edge)
    }

    /// The sides of the edge between two vertices.
    pub fn between(&self, vertices: Edge) -> &[Side] {
        let edge = undirected(vertices);
        let from_first = &self.0[self.0.partition_point(|side| side.edge < edge)..];
        &from_first[..from_first.partition_point(|side| side.edge == edge)]
    }

    /// For each of `count` faces, the lowest face that it is connected to across the edges that `joins` accepts.
    pub fn connect(&self, count: usize, joins: impl Fn(&[Side]) -> bool) -> Vec<u32> {
        let mut sets = UnionFind::default();
        sets.reset(count);
        for sides in self.iter().filter(|sides| joins(sides)) {
            for side in &sides[1..] {
                sets.join(sides[0].face as usize, side.face as usize);
            }
        }
        (0..count).map(|face| sets.leader(face) as u32).collect()
    }
}

/// Whether an edge has the two opposite sides that a sealed level needs.
pub(in crate::halo) fn is_sealed(sides: &[Side]) -> bool {
    matches!(sides, [a, b] if a.is_forward != b.is_forward)
}
