//! Halo problems, in words for a terminal.

use wrlconv::halo::{Problem, Severity};
use wrlconv::printable;

use super::console::{BAD, DOUBTFUL, counted, listed};

/// A section for each cause, with a row for each of its problems.
pub fn report(problems: &[Problem]) -> String {
    problems.chunk_by(|a, b| a.cause == b.cause).map(section).collect()
}

/// The problems that have one cause, under that cause and its fix.
fn section(problems: &[Problem]) -> String {
    let Problem { kind, severity, cause, fix, .. } = &problems[0];
    let style = if *severity == Severity::Error { BAD } else { DOUBTFUL };
    let width = problems.iter().map(|problem| problem.name.chars().count()).fold(7, usize::max).min(60);
    let row = |name: &str, [lines, faces, x, y, z, size]: [String; 6], notes: &str| {
        format!("  {name:<width$} {lines:>6} {faces:>6} {x:>10} {y:>10} {z:>10} {size:>9}  {notes}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let mut text =
        format!("\n{style}{}: {}{style:#}\n  Cause: {cause}\n  Fix:   {fix}\n\n", severity.word(), printable(kind));
    text += &row("Problem", ["Lines", "Faces", "X", "Y", "Z", "Size"].map(Into::into), "");
    for problem in problems {
        let [x, y, z] = problem.center.map(|coordinate| format!("{coordinate:.1}"));
        let cells = [problem.lines.to_string(), problem.faces.to_string(), x, y, z, format!("{:.2}", problem.size)];
        text += &row(&printable(&problem.name), cells, &notes(problem));
    }
    text
}

/// What the source file says of a problem.
pub fn notes(problem: &Problem) -> String {
    let mut notes = Vec::from_iter(problem.hole.map(|hole| format!("hole, {:.1} round", hole.perimeter)));
    if let Some(source) = &problem.source {
        notes.extend(
            (!source.objects.is_empty()).then(|| format!("object {}", listed(source.objects.iter().cloned(), 3))),
        );
        notes.push(format!("material {}", listed(source.materials.iter().cloned(), 3)));
        notes.push(format!("triangle {}", listed(source.triangles.iter().map(u32::to_string), 3)));
    }
    notes.join("; ")
}

/// How many problems there are, and of which kinds. They come sorted by kind.
pub fn tally(problems: &[Problem]) -> String {
    const KINDS_SHOWN: usize = 6;
    let kinds = problems
        .chunk_by(|a, b| a.kind == b.kind)
        .map(|alike| format!("{} {}", alike.len(), wrlconv::printable(&alike[0].kind)));
    let kinds: Vec<_> = kinds
        .enumerate()
        .take(KINDS_SHOWN + 1)
        .map(|(nth, kind)| if nth < KINDS_SHOWN { kind } else { "...".into() })
        .collect();
    counted(problems.len(), "problem")
        + &if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) }
}
