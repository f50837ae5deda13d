//! How one conversion went, for a person.

use std::path::Path;

use wrlconv::Profile;
use wrlconv::scene::Counts;
use wrlconv::summary::{Outcome, Status};

use super::console::{self, DOUBTFUL, GOOD, codes_text, counted, shown};
use super::halo::problems::tally;

/// The result, with each warning and note.
pub fn message(outcome: &Outcome, quiet: bool) -> String {
    let input = Path::new(&outcome.input);
    let warnings = console::warnings_text(input, &outcome.warnings);
    match &outcome.error {
        Some(error) => warnings + &console::error_text(Some(input), error),
        None if quiet => String::new(),
        None => format!("{warnings}{}{}\n", console::notes_text(&outcome.notes), result(outcome)),
    }
}

/// The result for one file of many. Of the warnings it gives only the codes.
pub fn brief_message(outcome: &Outcome, quiet: bool) -> String {
    match &outcome.error {
        Some(error) => console::error_text(Some(Path::new(&outcome.input)), error),
        None if quiet => String::new(),
        None if outcome.warnings.is_empty() => result(outcome) + "\n",
        None => format!("{} [{DOUBTFUL}{}{DOUBTFUL:#}]\n", result(outcome), codes_text(&outcome.warnings)),
    }
}

fn result(outcome: &Outcome) -> String {
    let from = shown(Path::new(&outcome.input));
    let to = shown(Path::new(outcome.output.as_deref().unwrap_or_default()));
    match outcome.status {
        Status::Skipped => format!("{from} -> {to}: up to date"),
        Status::Planned => format!("{from} -> {to}: {} (dry run)", contents(outcome)),
        _ => format!("{from} -> {GOOD}{to}{GOOD:#}: {}", contents(outcome)),
    }
}

fn contents(outcome: &Outcome) -> String {
    if outcome.profile == Some(Profile::Halo) {
        return format!("halo profile, {}", tally(outcome.problems()));
    }
    let Counts { triangles, lines, points, .. } = outcome.counts.unwrap_or_default();
    let kinds = [(triangles, "triangle"), (lines, "line"), (points, "point")];
    let drawn: Vec<_> =
        kinds.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
    if drawn.is_empty() { "empty".into() } else { drawn.join(", ") }
}
