//! Tries repairs on the mesh, from the one that changes least of what is seen to the one that changes most.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::mesh::Mesh;
use super::trial::{Effect, harmed_face};
use super::{copies, fill, flip, free, look_ahead, seal, stitch};
use crate::halo::seams::Reach;
use crate::halo::welded::{Edge, WeldedLevel};

/// Each round works on all problems at once, so few are needed. The limit keeps the time in line with the level on any input.
const MOST_ROUNDS: usize = 100;

/// A way to repair some of the bad edges that it is given.
pub(super) type Stage = fn(&mut Planner, &[Edge]);

/// The repairs that leave the level looking as its maker meant it to, and need no choice between answers.
pub(super) const PLAIN_STAGES: [Stage; 5] = [
    copies::remove_at_edges,
    flip::flip_patches,
    seal::take_unseen_symbols,
    |planner, edges| stitch::stitch(planner, edges, Reach::NEAR),
    |planner, edges| stitch::stitch(planner, edges, Reach::NEAR.without_welds()),
];

const OTHER_SMALL_STAGES: [Stage; 6] = [
    free::free_sheets,
    look_ahead::toggle_symbols,
    |planner, edges| stitch::stitch(planner, edges, Reach::FAR.without_welds()),
    |planner, edges| stitch::stitch(planner, edges, Reach::FAR),
    seal::take_any_symbols,
    fill::fill_narrow_holes,
];

const LARGE_STAGES: [Stage; 3] = [fill::fill_holes, look_ahead::recut, free::free_pieces];

pub(super) struct Planner<'l> {
    pub mesh: Mesh<'l>,
    /// The repairs that were kept, in order.
    pub edits: Vec<Edit>,
    /// How many faces a search for a patch may visit. Looking ahead makes many searches, and so keeps them short.
    pub search_limit: usize,
    /// The problems on which a costly stage has failed, which it need not try again.
    pub failures: FxHashSet<Failure>,
}

/// One repair.
pub(super) struct Edit {
    /// Its part of the mesh's journal.
    pub entries: Range<usize>,
    pub effect: Effect,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Failure {
    Toggle(Vec<Edge>),
    Recut(Vec<Edge>),
    Fill(Vec<u32>),
}

impl<'l> Planner<'l> {
    pub fn new(level: &'l WeldedLevel) -> Self {
        Self { mesh: Mesh::new(level), edits: Vec::new(), search_limit: usize::MAX, failures: FxHashSet::default() }
    }

    pub fn make_small_repairs(&mut self) {
        self.run(&[&PLAIN_STAGES[..], &OTHER_SMALL_STAGES].concat(), Mesh::bad_edges);
    }

    pub fn make_large_repairs(&mut self) {
        self.run(&[&PLAIN_STAGES[..], &OTHER_SMALL_STAGES, &LARGE_STAGES].concat(), Mesh::bad_edges);
    }

    /// Repairs the edges that `scope` gives, until no stage helps. A stage is used only when all before it are stuck.
    pub fn run(&mut self, stages: &[Stage], scope: impl Fn(&Mesh<'l>) -> Vec<Edge>) {
        for _ in 0..MOST_ROUNDS {
            let edges = scope(&self.mesh);
            let done = self.edits.len();
            let mut helps = |stage: &Stage| {
                stage(self, &edges);
                self.edits.len() > done
            };
            if edges.is_empty() || !stages.iter().any(&mut helps) {
                break;
            }
        }
    }

    /// Makes a change, and keeps it if it helps and harms nothing.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Mesh)) -> bool {
        self.attempt_if(change, |effect, _| effect.gain() > 0)
    }

    /// Makes a change, and keeps it if it `is_wanted` and harms nothing.
    pub fn attempt_if(
        &mut self,
        change: impl FnOnce(&mut Mesh),
        is_wanted: impl FnOnce(&Effect, &Mesh) -> bool,
    ) -> bool {
        let first = self.mesh.journal.len();
        change(&mut self.mesh);
        let effect = Effect::since(first, &self.mesh);
        let is_kept =
            is_wanted(&effect, &self.mesh) && !effect.overshares_an_edge() && harmed_face(first, &self.mesh).is_none();
        if is_kept {
            self.edits.push(Edit { entries: first..self.mesh.journal.len(), effect });
        } else {
            self.mesh.undo_to(first);
        }
        is_kept
    }

    /// Takes back all but the first `kept` edits.
    pub fn undo_to(&mut self, kept: usize) {
        if let Some(edit) = self.edits.get(kept) {
            self.mesh.undo_to(edit.entries.start);
            self.edits.truncate(kept);
        }
    }

    /// The edges that are still bad, in sets that hang together.
    pub fn problems_among(&self, edges: &[Edge]) -> Vec<Vec<Edge>> {
        let mut seen = FxHashSet::default();
        let mut problems = Vec::new();
        for &edge in edges {
            if !seen.contains(&edge) && self.mesh.is_bad(edge) {
                let problem = self.mesh.bad_edges_from(edge);
                seen.extend(problem.iter().copied());
                problems.push(problem);
            }
        }
        problems
    }
}
