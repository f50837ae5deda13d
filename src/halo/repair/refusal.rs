//! Tells an export that is broken as a whole from a level that has faults. Repairs would only hide what is wrong with it.

use serde::Serialize;

use super::mesh::{Entry, Face, Mesh, Operation};
use super::planner::Edit;
use crate::halo::level::SourceKind;
use crate::halo::scale::{self, Misfit};
use crate::halo::welded::{Triangle, WeldedLevel, is_sealed};

/// One fault is a large share of a small level, so shares only count from this many sealed faces.
const FEWEST_FACES: usize = 1000;

/// One fault may be large too, so the plan's share only counts from this many repairs of one sort.
const FEWEST_REPAIRS: usize = 20;

/// The largest few fills do not count, since one face of the sky can be a tenth of a level.
const LARGEST_FILLS: usize = 3;

/// Levels that can be repaired reach 5.3%, 0.7% and 0.2%. Broken exports reach 40%, 9.7% and 5.4%.
const MOST_BAD_EDGES: f64 = 0.2;
const MOST_FILLED_AREA: f64 = 0.02;
const MOST_FREED_FACES: f64 = 0.02;

/// Why a level is not repaired at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The cause, for programs to match on.
    pub cause: RefusalCause,
    /// The cause and what to do, in whole sentences.
    pub message: String,
}

/// How an export is broken as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RefusalCause {
    /// Its scale is too small.
    TooSmall,
    /// Its scale is too large, or it lies too far out.
    TooLarge,
    /// A large share of its edges are bad.
    NotJoined,
    /// A large share of its surface is missing.
    MostlyOpen,
    /// A large share of its faces are loose sheets.
    MostlyLoose,
}

/// What can be told without trying a repair.
pub(super) fn of_level(level: &WeldedLevel) -> Option<Refusal> {
    let bad_edges = level.edges.iter().filter(|sides| !is_sealed(sides)).count();
    match scale::misfit(level) {
        Some((Misfit::TooSmall, message)) if bad_edges > 0 => {
            return Some(Refusal { cause: RefusalCause::TooSmall, message });
        }
        Some((Misfit::TooLarge, message)) => return Some(Refusal { cause: RefusalCause::TooLarge, message }),
        _ => {}
    }
    let share = bad_edges as f64 / level.edges.iter().count().max(1) as f64;
    (share > MOST_BAD_EDGES && sealed_faces(level).count() >= FEWEST_FACES).then(|| Refusal {
        cause: RefusalCause::NotJoined,
        message: format!(
            "The export is broken as a whole: {:.0}% of the edges that should be sealed are open or have too many faces. Check the export scale, whether the level's parts are joined, and whether any was exported twice.",
            100.0 * share
        ),
    })
}

/// What the repairs that the level would need tell of it.
pub(super) fn of_edits(edits: &[Edit], mesh: &Mesh) -> Option<Refusal> {
    let level = mesh.level;
    if sealed_faces(level).count() < FEWEST_FACES || level.kind == SourceKind::Collision {
        return None;
    }
    let area_of = |face: Face| Triangle::new(level.points(face.vertices)).area();
    let mut fills = Vec::<f64>::new();
    let mut freed = Vec::new();
    for entries in edits.iter().map(|edit| &mesh.journal[edit.entries.clone()]) {
        let new_faces = entries.iter().flat_map(|entry| &entry.replacements).filter_map(|each| each.after);
        match entries[0] {
            Entry { operation: Operation::Fill { .. }, .. } => fills.push(new_faces.map(area_of).sum()),
            Entry { operation: Operation::GiveSymbol, .. } => freed.push(new_faces.count()),
            _ => {}
        }
    }
    fills.sort_by(|a, b| b.total_cmp(a));
    let sealed_area: f64 = sealed_faces(level).map(|face| level.triangle(face).area()).sum();
    let filled_share = fills.iter().skip(LARGEST_FILLS).sum::<f64>() / sealed_area;
    let freed_share = freed.iter().sum::<usize>() as f64 / level.face_numbers().len() as f64;
    if freed.len() >= FEWEST_REPAIRS && freed_share > MOST_FREED_FACES {
        let message = format!(
            "The export is broken as a whole: {:.0}% of its faces are in {} loose sheets. Check that its materials have kept their symbols, and that only the level was exported.",
            100.0 * freed_share,
            freed.len()
        );
        Some(Refusal { cause: RefusalCause::MostlyLoose, message })
    } else if fills.len() >= FEWEST_REPAIRS && filled_share > MOST_FILLED_AREA {
        let message = format!(
            "The export is broken as a whole: filling its {} holes would add {:.0}% to its area. Check that every part of the level was exported.",
            fills.len(),
            100.0 * fills.iter().sum::<f64>() / sealed_area
        );
        Some(Refusal { cause: RefusalCause::MostlyOpen, message })
    } else {
        None
    }
}

fn sealed_faces(level: &WeldedLevel) -> impl Iterator<Item = u32> {
    level.face_numbers().filter(|&face| level.face(face).is_sealed())
}
