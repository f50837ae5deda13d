//! Finds where open edges nearly meet, and what welding and splitting there would close.

use rustc_hash::{FxHashMap, FxHashSet};

use super::welded::{BoxTree, Edge, WeldedLevel, nearest_on_segment, reversed};
use crate::grouping::{UnionFind, distinct, group_by};

/// How far apart open edges may be, and still be taken for one seam.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reach {
    /// Two vertices nearly meet within this distance, if it is also under a quarter of an open edge at each.
    gap: f64,
    /// A vertex lies on an edge within this distance, if it is also under a twentieth of the edge.
    crack: f64,
}

impl Reach {
    pub const NEAR: Self = Self { gap: 5.0, crack: 0.5 };
    pub const FAR: Self = Self { gap: 5.0, crack: 5.0 };

    pub const fn without_welds(self) -> Self {
        Self { gap: 0.0, ..self }
    }
}

/// Open edges run as their faces do.
#[derive(Default)]
pub(super) struct Seams {
    /// The vertex that each should be welded to.
    welds: FxHashMap<u32, u32>,
    /// The vertices that lie on each open edge, in order along it.
    splits: FxHashMap<Edge, Vec<u32>>,
    /// Each stretch that the open edges would have after that, and the edge that it comes from.
    stretches: FxHashMap<Edge, Edge>,
}

impl Seams {
    /// `apex_of` gives the third corner of a sealed face that has an edge, if any does.
    pub fn find(open: &[Edge], reach: Reach, level: &WeldedLevel, apex_of: impl Fn(Edge) -> Option<u32>) -> Self {
        let tree = BoxTree::new((0..).zip(open).map(|(number, &edge)| (number, level.positions(edge))));
        let edges_near = |vertex: u32, reach: f64| {
            let group = level.group_of(vertex);
            let near = tree.near([level.position(vertex)], reach).map(|number| open[number as usize]);
            near.filter(move |&edge| level.group_of(edge[0]) == group)
        };
        let vertices = distinct(open.concat());
        // Welding the two ends of an edge would collapse it.
        let partners = |vertex: u32| {
            let apex_of = &apex_of;
            edges_near(vertex, reach.gap)
                .flatten()
                .filter(move |&other| other != vertex && apex_of([vertex, other]).is_none())
        };
        let mut seams = Self { welds: find_welds(&vertices, open, reach, level, partners), ..Self::default() };
        for &vertex in vertices.iter().filter(|vertex| !seams.welds.contains_key(vertex)) {
            let others = edges_near(vertex, reach.crack)
                .filter(|&edge| edge.iter().all(|&end| seams.welded(end) != vertex) && apex_of(edge) != Some(vertex));
            let under = others.filter_map(|edge| Some((distance_as_crack(vertex, edge, reach, level)?, edge)));
            if let Some((_, edge)) = under.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) {
                seams.splits.entry(edge).or_default().push(vertex);
            }
        }
        for (&[from, _], vertices) in &mut seams.splits {
            vertices.sort_by(|&a, &b| level.length([from, a]).total_cmp(&level.length([from, b])));
        }
        seams.stretches =
            open.iter().flat_map(|&edge| seams.stretches_of(edge).into_iter().map(move |part| (part, edge))).collect();
        seams
    }

    /// The vertex that this one becomes.
    pub fn welded(&self, vertex: u32) -> u32 {
        self.welds.get(&vertex).copied().unwrap_or(vertex)
    }

    /// The vertices that lie on an open edge, in order along it.
    pub fn splits_of(&self, edge: Edge) -> &[u32] {
        self.splits.get(&edge).map_or(&[], Vec::as_slice)
    }

    /// The share of the edges' length that would close, and the edges on both sides of what closes.
    pub fn close(&self, edges: &[Edge], level: &WeldedLevel) -> (f64, Vec<Edge>) {
        let mut closed = 0.0;
        let mut whole = 0.0;
        let mut joined = Vec::new();
        for &edge in edges {
            for [from, to] in self.stretches_of(edge) {
                let length = level.length([from, to]);
                whole += length;
                if let Some(&opposite) = self.stretches.get(&[to, from]) {
                    closed += length;
                    joined.extend([edge, opposite]);
                }
            }
        }
        (closed / f64::max(whole, f64::MIN_POSITIVE), distinct(joined))
    }

    /// The edges that would close, in sets that have to be closed together.
    pub fn chains(&self, open: &[Edge]) -> Vec<Vec<Edge>> {
        let opposites =
            |edge: Edge| self.stretches_of(edge).into_iter().filter_map(|part| self.stretches.get(&reversed(part)));
        let closing = distinct(open.iter().copied().filter(|&edge| opposites(edge).next().is_some()));
        let targets: FxHashSet<_> = self.welds.values().collect();
        let mut first_at_weld = FxHashMap::default();
        let mut sets = UnionFind::default();
        sets.reset(closing.len());
        for (place, &edge) in closing.iter().enumerate() {
            for opposite in opposites(edge).filter_map(|opposite| closing.binary_search(opposite).ok()) {
                sets.join(place, opposite);
            }
            for end in edge.map(|end| self.welded(end)).into_iter().filter(|end| targets.contains(end)) {
                sets.join(place, *first_at_weld.entry(end).or_insert(place));
            }
        }
        let chain_of: FxHashMap<_, _> =
            closing.iter().enumerate().map(|(place, &edge)| (edge, sets.leader(place))).collect();
        group_by(closing, |edge| chain_of[edge])
    }

    fn stretches_of(&self, edge @ [from, to]: Edge) -> Vec<Edge> {
        let path = [&[self.welded(from)], self.splits_of(edge), &[self.welded(to)]].concat();
        path.windows(2).map(|pair| [pair[0], pair[1]]).collect()
    }
}

/// Joins each of the sorted `vertices` to the nearest that it nearly meets. Of those that are joined, the one with the
/// most faces stays, since the others are the likelier to have been moved by accident.
fn find_welds<P: Iterator<Item = u32>>(
    vertices: &[u32],
    open: &[Edge],
    Reach { gap, .. }: Reach,
    level: &WeldedLevel,
    partners: impl Fn(u32) -> P,
) -> FxHashMap<u32, u32> {
    let place_of = |vertex: u32| vertices.partition_point(|&other| other < vertex);
    let mut reach = vec![0.0; vertices.len()];
    for &edge in open {
        for end in edge {
            reach[place_of(end)] = f64::max(reach[place_of(end)], gap.min(level.length(edge) / 4.0));
        }
    }
    let mut sets = UnionFind::default();
    sets.reset(vertices.len());
    let mut joined = FxHashSet::default();
    for (place, &vertex) in vertices.iter().enumerate() {
        let distance = |other: u32| level.length([vertex, other]);
        let nearly_meets = |&other: &u32| distance(other) <= f64::min(reach[place], reach[place_of(other)]);
        let near = partners(vertex).filter(nearly_meets);
        if let Some(nearest) = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b))) {
            sets.join(place, place_of(nearest));
            joined.extend([vertex, nearest]);
        }
    }
    let mut clusters = FxHashMap::<usize, Vec<u32>>::default();
    for vertex in joined {
        clusters.entry(sets.leader(place_of(vertex))).or_default().push(vertex);
    }
    let mut welds = FxHashMap::default();
    for mut cluster in clusters.into_values() {
        cluster.sort_by_cached_key(|&vertex| (std::cmp::Reverse(level.faces_at(vertex).len()), vertex));
        welds.extend(cluster[1..].iter().map(|&vertex| (vertex, cluster[0])));
    }
    welds
}

/// How far a vertex is from the inner part of an open edge, if it counts as lying on it.
fn distance_as_crack(vertex: u32, edge: Edge, reach: Reach, level: &WeldedLevel) -> Option<f64> {
    let (along, distance) = nearest_on_segment(level.points(edge), level.position(vertex).into());
    let lies_on = 0.0 < along && along < 1.0 && distance <= reach.crack.min(level.length(edge) / 20.0);
    lies_on.then_some(distance)
}
