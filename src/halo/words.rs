//! Sentences about problems that every front end shows.

use super::opening::Opening;
use super::problem::Problem;
use crate::report::{counted, listed, printable};

/// How many problems there are, and how many of them stop the compile.
pub fn verdict(problems: &[Problem]) -> String {
    let total = counted(problems.len(), "problem");
    match problems.iter().filter(|problem| problem.stops_compile).count() {
        _ if problems.is_empty() => total,
        0 => format!("{total}, and nothing that stops the compile"),
        1 => format!("{total}, of which 1 stops the compile"),
        count => format!("{total}, of which {count} stop the compile"),
    }
}

/// What the source file says of a problem, on one line.
pub fn notes(problem: &Problem) -> String {
    let mut notes = Vec::from_iter(problem.fixed_in_source.then(|| "fixed in the source; compile again".to_owned()));
    notes.extend(problem.follows.as_deref().map(|cause| format!("follows from {}", printable(cause))));
    match (problem.opening, problem.hole) {
        (None | Some(Opening::Hole), Some(hole)) => notes.push(format!("hole, {:.1} round", hole.perimeter)),
        (opening, _) => notes.extend(opening.map(|opening| opening.word().to_owned())),
    }
    if let Some(source) = &problem.source {
        if !source.objects.is_empty() {
            notes.push(format!("object {}", listed(source.objects.iter().cloned(), 3)));
        }
        notes.push(format!("material {}", listed(source.materials.iter().cloned(), 3)));
        notes.push(format!("triangle {}", listed(source.triangles.iter().map(u32::to_string), 3)));
    }
    notes.join("; ")
}
