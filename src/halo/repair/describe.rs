//! Puts a repair into words for people, and into steps for an editor.

use glam::Vec3;

use super::change::{Action, Change, Point, Step};
use super::fill::width_of;
use super::mesh::{Entry, Face, Mesh, Operation, Replacement};
use super::planner::Edit;
use crate::grouping::{distinct, group_by};
use crate::halo::welded::Triangle;
use crate::report::counted;
use crate::scene::Bounds;

/// How many materials a sentence names.
const MOST_NAMED: usize = 3;

pub(super) fn describe(edit: &Edit, large: bool, mesh: &Mesh) -> Change {
    let entries = &mesh.journal[edit.entries.clone()];
    let replacements = || entries.iter().flat_map(|entry| &entry.replacements);
    let old_faces = || replacements().filter_map(|replacement| replacement.before);
    let action = action_of(entries);
    let faces: Vec<_> = match action {
        Action::Fill => replacements().filter_map(|replacement| replacement.after).collect(),
        _ => old_faces().collect(),
    };
    let materials = distinct(faces.iter().map(|face| mesh.palette.name(face.material).to_owned()));
    let steps: Vec<_> = entries.iter().flat_map(|entry| steps_of(entry, mesh)).collect();
    let subject = format!("{} of {}", counted(faces.len(), "face"), quoted(&materials));
    let text = match action {
        Action::RemoveCopy => {
            format!("Delete triangle {} of {}, which doubles another.", faces[0].origin, quoted(&materials))
        }
        Action::Flip => format!("Flip {subject}."),
        Action::TakeSymbol => format!("{}, to seal the level there.", on_materials(&steps)),
        Action::GiveSymbol => format!("{}. With % in place of #, the back is drawn too.", on_materials(&steps)),
        Action::Weld | Action::Split => format!("{} This changes {subject}.", on_seams(entries, mesh)),
        Action::Fill => format!("Fill the hole, which is {:.1} wide, with {subject}.", fill_width(edit, &faces, mesh)),
        Action::Recut => {
            format!("Delete triangle {} of {}, so that the hole can be closed.", faces[0].origin, quoted(&materials))
        }
    };
    let bounds = Bounds::around(steps.iter().flat_map(Step::points).map(Vec3::from)).expect("a step has points");
    Change {
        large,
        action,
        label: action.label(),
        text,
        center: bounds.center().into(),
        size: bounds.size() as f32,
        materials,
        faces: distinct(replacements().map(|replacement| replacement.number)).len(),
        triangles: distinct(old_faces().filter(|face| !face.is_fill).map(|face| face.origin)),
        steps,
    }
}

impl Step {
    /// The points at which it changes the mesh.
    pub fn points(&self) -> Vec<Point> {
        match self {
            Self::Weld { from, to } => vec![*from, *to],
            Self::Split { edge, .. } => edge.to_vec(),
            Self::Fill { triangles: faces, .. }
            | Self::Flip { faces, .. }
            | Self::Remove { faces, .. }
            | Self::Cut { faces, .. }
            | Self::Material { faces, .. } => faces.concat(),
        }
    }
}

/// Splits come after the welds of the same repair, so the last operation names it.
fn action_of(entries: &[Entry]) -> Action {
    match entries[entries.len() - 1].operation {
        Operation::Weld { .. } => Action::Weld,
        Operation::Split { .. } => Action::Split,
        Operation::Fill { .. } => Action::Fill,
        Operation::Flip => Action::Flip,
        Operation::RemoveCopy { .. } => Action::RemoveCopy,
        Operation::Cut => Action::Recut,
        Operation::TakeSymbol => Action::TakeSymbol,
        Operation::GiveSymbol => Action::GiveSymbol,
    }
}

/// A step for each material among the entry's faces.
fn steps_of(entry: &Entry, mesh: &Mesh) -> Vec<Step> {
    let point = |vertex: u32| Point::from(mesh.level.position(vertex));
    let name = |face: Face| mesh.palette.name(face.material).to_owned();
    let subject = |replacement: &Replacement| replacement.before.or(replacement.after).expect("a face was changed");
    let step = |replacements: Vec<&Replacement>| {
        let first = subject(replacements[0]);
        let material = name(first);
        let faces = replacements.iter().map(|replacement| subject(replacement).vertices.map(point)).collect();
        match &entry.operation {
            Operation::Weld { from, to } => Step::Weld { from: point(*from), to: point(*to) },
            Operation::Split { edge, at } => {
                let at = at.iter().copied().map(point).collect();
                Step::Split { edge: edge.map(point), at, apex: point(first.apex(*edge)), material }
            }
            Operation::Fill { beside } => Step::Fill { triangles: faces, material, beside: beside.vertices.map(point) },
            Operation::Flip => Step::Flip { faces, material },
            Operation::RemoveCopy { .. } => Step::Remove { faces, material },
            Operation::Cut => Step::Cut { faces, material },
            Operation::TakeSymbol | Operation::GiveSymbol => {
                Step::Material { faces, from: material, to: replacements[0].after.map(name).unwrap_or_default() }
            }
        }
    };
    let by_material = group_by(&entry.replacements, |replacement| subject(replacement).material);
    let mut steps: Vec<_> = by_material.into_iter().map(step).collect();
    // A weld takes no notice of materials.
    steps.dedup();
    steps
}

fn on_materials(steps: &[Step]) -> String {
    let clause = |step: &Step| match step {
        Step::Material { faces, from, to } => {
            Some(format!("{} \"{to}\" in place of \"{from}\"", counted(faces.len(), "face")))
        }
        _ => None,
    };
    let clauses: Vec<_> = steps.iter().filter_map(clause).take(MOST_NAMED).collect();
    match steps.len() - clauses.len() {
        0 => format!("Give {}", clauses.join(", and ")),
        rest => format!("Give {}, and likewise for {}", clauses.join(", "), counted(rest, "more material")),
    }
}

fn on_seams(entries: &[Entry], mesh: &Mesh) -> String {
    let mut widest_weld = None;
    let mut splits = Vec::new();
    for Entry { operation, replacements } in entries {
        match operation {
            Operation::Weld { from, to } => {
                widest_weld = Some(mesh.level.length([*from, *to]).max(widest_weld.unwrap_or(0.0)))
            }
            Operation::Split { at, .. } => {
                splits.extend(at.iter().filter_map(|&vertex| Some((vertex, replacements[0].before?.origin))))
            }
            _ => {}
        }
    }
    let mut sentences = Vec::new();
    if let Some(&(vertex, triangle)) = splits.first() {
        let [x, y, z] = mesh.level.position(vertex).to_array();
        let others = match splits.len() - 1 {
            0 => String::new(),
            rest => format!(", and likewise at {} along the crack", counted(rest, "more place")),
        };
        sentences.push(format!(
            "The vertex at {x:.1} {y:.1} {z:.1} lies on an edge of triangle {triangle}. Split the edge there and merge the two{others}."
        ));
    }
    sentences.extend(
        widest_weld
            .map(|distance: f64| format!("Merge by a distance of {}.", (distance * 100.0 + 1.0).floor() / 100.0)),
    );
    sentences.join(" ")
}

fn fill_width(edit: &Edit, faces: &[Face], mesh: &Mesh) -> f64 {
    let rim = edit.effect.edges.iter().filter(|touched| touched.before.is_open());
    let area = faces.iter().map(|face| Triangle::new(mesh.level.points(face.vertices)).area()).sum();
    width_of(area, rim.map(|touched| mesh.level.length(touched.edge)).sum())
}

fn quoted(names: &[String]) -> String {
    let named: Vec<_> = names.iter().take(MOST_NAMED).map(|name| format!("\"{name}\"")).collect();
    named.join(", ") + if names.len() > MOST_NAMED { " and others" } else { "" }
}
