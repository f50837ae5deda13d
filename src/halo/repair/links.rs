//! Which changes of a plan belong to which problem, and which earlier changes each of them needs.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::Extent;
use super::mesh::{Mesh, Operation};
use super::planner::Edit;
use crate::grouping::{UnionFind, distinct};
use crate::halo::item::Site;
use crate::halo::welded::{Edge, undirected};

/// Changes are given by their places in the plan. Those that work on the same bad edge are one team.
#[derive(Default)]
pub(super) struct Links {
    small_count: usize,
    team_of: Vec<usize>,
    members: FxHashMap<usize, Vec<usize>>,
    /// For each change, the last ones before it that touched any of its edges.
    needs: Vec<Vec<usize>>,
    first_at_edge: FxHashMap<Edge, usize>,
    /// The changes that delete a copy of each face, or the face itself as a copy.
    removals: FxHashMap<u32, Vec<usize>>,
    left_by_small: Leftovers,
    left_by_all: Leftovers,
}

/// What is still bad after some changes.
#[derive(Default)]
struct Leftovers {
    edges: FxHashSet<Edge>,
    /// Each end of those edges, with the team that has worked on it.
    ends: FxHashSet<TeamAtVertex>,
}

#[derive(PartialEq, Eq, Hash)]
struct TeamAtVertex {
    team: usize,
    vertex: u32,
}

/// How the plan closes one problem.
pub(super) struct Cure {
    pub extent: Extent,
    /// The changes that start on the problem itself.
    pub first: Vec<usize>,
    teams: Vec<usize>,
}

impl Links {
    /// The first `small_count` edits are small, and leave the edges `left_by_small` bad.
    pub fn new(edits: &[Edit], small_count: usize, left_by_small: Vec<Edge>, mesh: &Mesh) -> Self {
        let mut links = Self { small_count, ..Self::default() };
        let mut teams = UnionFind::default();
        teams.reset(edits.len());
        let mut last_at_edge = FxHashMap::default();
        for (change, edit) in edits.iter().enumerate() {
            let mut needs = Vec::new();
            for touched in &edit.effect.edges {
                needs.extend(last_at_edge.insert(touched.edge, change));
                if touched.before.badness() != touched.after.badness() {
                    teams.join(change, *links.first_at_edge.entry(touched.edge).or_insert(change));
                }
            }
            links.needs.push(distinct(needs));
            for entry in &mesh.journal[edit.entries.clone()] {
                if let Operation::RemoveCopy { twin } = entry.operation {
                    for face in [twin, entry.replacements[0].number] {
                        links.removals.entry(face).or_default().push(change);
                    }
                }
            }
        }
        links.team_of = (0..edits.len()).map(|change| teams.leader(change)).collect();
        for (change, &team) in links.team_of.iter().enumerate() {
            links.members.entry(team).or_default().push(change);
        }
        links.left_by_small = links.leftovers(left_by_small);
        links.left_by_all = links.leftovers(mesh.bad_edges());
        links
    }

    /// It gives `None` unless the plan closes all of the problem at a site.
    pub fn cure(&self, site: &Site) -> Option<Cure> {
        let first = if site.edges.is_empty() {
            let removals = site.triangles.iter().map(|face| self.removals.get(face));
            distinct(removals.collect::<Option<Vec<_>>>()?.into_iter().flatten().copied())
        } else {
            let changes = site.edges.iter().map(|&edge| self.first_at_edge.get(&undirected(edge)).copied());
            distinct(changes.collect::<Option<Vec<_>>>()?)
        };
        let teams = distinct(first.iter().map(|&change| self.team_of[change]));
        let is_clear = |left: &Leftovers| {
            site.edges.iter().map(|&edge| undirected(edge)).all(|edge| {
                let team = self.team_of[self.first_at_edge[&edge]];
                !left.edges.contains(&edge)
                    && !edge.iter().any(|&vertex| left.ends.contains(&TeamAtVertex { team, vertex }))
            })
        };
        let is_small = *first.last()? < self.small_count && is_clear(&self.left_by_small);
        let extent = if is_small { Extent::Small } else { Extent::Large };
        (is_small || is_clear(&self.left_by_all)).then_some(Cure { extent, first, teams })
    }

    /// The changes of the teams that close a problem, team by team.
    pub fn team_changes(&self, cure: &Cure) -> Vec<&[usize]> {
        cure.teams.iter().map(|&team| self.members_within(team, cure.extent)).collect()
    }

    /// All that has to be done to close a problem in the level as it was exported, in order.
    pub fn all_changes(&self, cure: &Cure) -> Vec<usize> {
        let mut changes = BTreeSet::new();
        let mut seen = FxHashSet::default();
        let mut waiting = cure.teams.clone();
        while let Some(team) = waiting.pop() {
            if seen.insert(team) {
                for &change in self.members_within(team, cure.extent) {
                    changes.insert(change);
                    waiting.extend(self.needs[change].iter().map(|&needed| self.team_of[needed]));
                }
            }
        }
        changes.into_iter().collect()
    }

    fn members_within(&self, team: usize, extent: Extent) -> &[usize] {
        let members = &self.members[&team];
        &members[..members.partition_point(|&change| extent == Extent::Large || change < self.small_count)]
    }

    fn leftovers(&self, edges: Vec<Edge>) -> Leftovers {
        let ends_of = |edge: &Edge| {
            let team = self.team_of[*self.first_at_edge.get(edge)?];
            Some(edge.map(|vertex| TeamAtVertex { team, vertex }))
        };
        Leftovers { ends: edges.iter().filter_map(ends_of).flatten().collect(), edges: edges.into_iter().collect() }
    }
}
