//! The repairs for a whole level, and the share of them that each problem gets.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::change::{Action, Change, Extent};
use super::describe::describe;
use super::links::{Cure, Links};
use super::mesh::{Face, Mesh};
use super::planner::Planner;
use super::refusal::{self, Refusal};
use super::{copies, texture};
use crate::grouping::distinct;
use crate::halo::item::Site;
use crate::halo::level::{NewMaterial, Revision};
use crate::halo::welded::{WeldedLevel, is_sealed};
use crate::report::counted;

/// How many changes one problem's advice spells out.
const MOST_ADVISED: usize = 3;

/// The repairs that seal a level as far as that can be done, each tried on the level's faces.
#[derive(Default)]
pub struct Plan {
    /// Why nothing is repaired, if the export is broken as a whole.
    pub refusal: Option<Refusal>,
    changes: Vec<Change>,
    links: Links,
    after_small: Outcome,
    after_all: Outcome,
}

/// How the level differs from its source after some changes.
#[derive(Default)]
pub(super) struct Outcome {
    /// What stands in each place that was changed or added. It is `None` where a face was deleted.
    pub faces: BTreeMap<u32, Option<Face>>,
    /// The revision's new materials, with the numbers that the faces know them by.
    pub materials: BTreeMap<u32, NewMaterial>,
}

/// The changes that close one problem.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// What it does, in a few words for a button.
    pub label: &'static str,
    /// Whether any of the changes is large.
    pub large: bool,
    /// Their places in the plan, in order, with every earlier change that they need. Problems may share changes.
    pub changes: Vec<usize>,
}

/// What the plan has to say of one problem.
pub(in crate::halo) struct Advice {
    pub text: String,
    /// Whether it starts by taking a symbol off.
    pub takes_symbol: bool,
}

impl Plan {
    /// The plan also removes the copies among the `overlapping` faces.
    pub(in crate::halo) fn new(level: &WeldedLevel, overlapping: &[u32]) -> Self {
        let refusal = refusal::of_level(level);
        if refusal.is_some() || overlapping.is_empty() && level.edges.iter().all(is_sealed) {
            return Self { refusal, ..Self::default() };
        }
        let mut planner = Planner::new(level);
        copies::remove_among(&mut planner, overlapping);
        planner.make_small_repairs();
        let small_count = planner.edits.len();
        let left_by_small = planner.mesh.bad_edges();
        let after_small = Outcome::of(&planner.mesh);
        planner.make_large_repairs();

        let Planner { mesh, edits, .. } = &planner;
        if let refusal @ Some(_) = refusal::of_edits(edits, mesh) {
            return Self { refusal, ..Self::default() };
        }
        Self {
            refusal: None,
            changes: edits.iter().enumerate().map(|(place, edit)| describe(edit, place >= small_count, mesh)).collect(),
            links: Links::new(edits, small_count, left_by_small, mesh),
            after_small,
            after_all: Outcome::of(mesh),
        }
    }

    /// The changes, in the order in which they must be made. The small ones come first.
    pub fn changes(&self, extent: Extent) -> &[Change] {
        &self.changes[..self.changes.partition_point(|change| extent == Extent::Large || !change.large)]
    }

    pub(in crate::halo) fn repair_at(&self, site: &Site) -> Option<Repair> {
        let cure = self.links.cure(site)?;
        let changes = self.links.all_changes(&cure);
        Some(Repair { label: self.changes[cure.first[0]].label, large: cure.extent == Extent::Large, changes })
    }

    pub(in crate::halo) fn advice_at(&self, site: &Site) -> Option<Advice> {
        let cure = self.links.cure(site)?;
        let teams = self.links.team_changes(&cure);
        let others = teams.iter().copied().flatten().filter(|change| cure.first.binary_search(change).is_err());
        let advised = distinct(cure.first.iter().chain(others).copied().take(MOST_ADVISED));
        let mut sentences: Vec<_> = advised.iter().map(|&change| self.changes[change].text.clone()).collect();
        let rest = teams.iter().map(|team| team.len()).sum::<usize>() - advised.len();
        sentences.extend((rest > 0).then(|| format!("The whole repair has {}.", counted(rest, "more change"))));
        let takes_symbol = self.first_changes(&cure).any(|change| change.action == Action::TakeSymbol);
        Some(Advice { text: sentences.join(" "), takes_symbol })
    }

    /// The source's triangles whose symbol the advice for a site gives or takes.
    pub(in crate::halo) fn faces_named_at(&self, site: &Site) -> Vec<u32> {
        let Some(cure) = self.links.cure(site) else { return Vec::new() };
        let on_symbols = |change: &&Change| matches!(change.action, Action::TakeSymbol | Action::GiveSymbol);
        distinct(self.first_changes(&cure).filter(on_symbols).flat_map(|change| change.triangles.iter().copied()))
    }

    /// What the changes make of the source's lists.
    pub(in crate::halo) fn revision(&self, extent: Extent, level: &WeldedLevel) -> Revision {
        texture::revision(if extent == Extent::Large { &self.after_all } else { &self.after_small }, level)
    }

    fn first_changes(&self, cure: &Cure) -> impl Iterator<Item = &Change> {
        cure.first.iter().map(|&change| &self.changes[change])
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Plan").field("refusal", &self.refusal).field("changes", &self.changes).finish_non_exhaustive()
    }
}

impl Outcome {
    fn of(mesh: &Mesh) -> Self {
        let numbers = mesh.journal.iter().flat_map(|entry| &entry.replacements).map(|replacement| replacement.number);
        let faces: BTreeMap<_, _> = numbers.map(|number| (number, mesh.get(number).copied())).collect();
        let copy = |face: &Face| Some((face.material, mesh.palette.copy(face.material)?));
        Self { materials: faces.values().flatten().filter_map(copy).collect(), faces }
    }
}
