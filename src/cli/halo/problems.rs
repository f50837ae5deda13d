//! Halo problems as text for a terminal: a summary, and then the first few of each cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use wrlconv::halo::{Problem, Severity, SourceKind, by_cause, notes};
use wrlconv::printable;

use crate::cli::console::{BAD, DOUBTFUL, HEADING, counted, listed};

/// How many problems of one cause are listed, unless more are asked for.
const FIRST_FEW: usize = 5;

/// How many causes are named in a summary and explained below it, unless more are asked for.
const MOST_CAUSES: usize = 20;

pub fn source_kind(kind: Option<SourceKind>) -> &'static str {
    if kind == Some(SourceKind::Collision) { "a collision model, node by node" } else { "a level" }
}

/// How many problems there are, and of which kinds.
pub fn tally(problems: &[Problem]) -> String {
    const KINDS_SHOWN: usize = 6;
    let mut counts = BTreeMap::new();
    for (place, problem) in problems.iter().enumerate() {
        counts.entry(problem.kind.family()).or_insert((place, 0)).1 += 1;
    }
    let mut kinds: Vec<_> = counts.into_iter().collect();
    kinds.sort_by_key(|&(_, (first, _))| first);
    let total = counted(problems.len(), "problem");
    let kinds = kinds.into_iter().map(|(kind, (_, count))| format!("{count} {kind}"));
    if problems.is_empty() { total } else { format!("{total} ({})", listed(kinds, KINDS_SHOWN)) }
}

/// The summary by cause and material, and a section for each cause. With `in_full`, nothing is left out.
pub fn report(problems: &[Problem], in_full: bool) -> String {
    let causes = by_cause(problems).into_iter().map(|places| places.iter().map(|&place| &problems[place]).collect());
    let mut causes: Vec<Vec<&Problem>> = causes.collect();
    let left_out = causes.split_off(causes.len().min(if in_full { usize::MAX } else { MOST_CAUSES })).len();
    let mut text = summary(&causes);
    if left_out > 0 {
        text += &format!("  and {}; --all shows them\n", counted(left_out, "more kind"));
    }
    text + &causes.iter().map(|problems| section(problems, in_full)).collect::<String>()
}

fn summary(causes: &[Vec<&Problem>]) -> String {
    let label_width =
        causes.iter().map(|problems| problems[0].label().chars().count()).max().unwrap_or(0).min(width() / 3);
    let mut text = if causes.is_empty() { String::new() } else { "\n".to_owned() };
    for problems in causes {
        let mut counts = BTreeMap::<&str, usize>::new();
        for material in
            problems.iter().filter_map(|problem| problem.source.as_ref()).flat_map(|source| &source.materials)
        {
            *counts.entry(material).or_default() += 1;
        }
        let mut materials: Vec<_> = counts.into_iter().collect();
        materials.sort_by_key(|&(_, count)| Reverse(count));
        let materials = materials.into_iter().map(|(name, count)| format!("{name} ({count})"));
        let materials = if materials.len() == 0 { String::new() } else { listed(materials, 3) };
        let label = printable(&problems[0].label());
        let start = format!("{:>6} ", problems.len());
        let row = format!("{label:<label_width$}  {:<7}  {materials}", weight(problems[0]));
        text += &wrapped(&start, &row, (start.len() + label_width + 11).min(width() / 2));
    }
    text
}

/// `stops`, `error` or `warning`.
fn weight(problem: &Problem) -> &'static str {
    if problem.stops_compile { "stops" } else { problem.severity.word() }
}

/// The problems that have one cause, under that cause and its fix.
fn section(problems: &[&Problem], in_full: bool) -> String {
    let first @ Problem { severity, cause, fix, tool_says, stops_compile, .. } = problems[0];
    let style = if *severity == Severity::Error { BAD } else { DOUBTFUL };
    let effect = if *stops_compile { " (stops the compile)" } else { "" };
    let heading = wrapped("", &format!("{}: {}{effect}", severity.word(), printable(&first.label())), 2);
    let mut text = format!("\n{style}{}{style:#}\n", heading.trim_end());
    for (label, words) in [("  Cause: ", cause), ("  Fix:   ", fix), ("  Tool:  ", tool_says)] {
        if !words.is_empty() {
            text += &wrapped(label, words, label.len());
        }
    }
    text.push('\n');
    let shown = if in_full { problems.len() } else { problems.len().min(FIRST_FEW) };
    for problem in &problems[..shown] {
        let [x, y, z] = problem.center;
        let parts = [(problem.lines, "line"), (problem.faces, "face")].into_iter().filter(|&(count, _)| count > 0);
        let parts: Vec<_> = parts.map(|(count, noun)| counted(count, noun)).collect();
        let name = printable(&problem.name);
        let place = format!("at {x:.1} {y:.1} {z:.1}, size {:.2}, {}", problem.size, parts.join(", "));
        text += &wrapped("  ", &format!("{HEADING}{name}{HEADING:#} {place}"), 4);
        for line in [Some(notes(problem)), problem.advice.as_deref().map(printable)].into_iter().flatten() {
            if !line.is_empty() {
                text += &wrapped("    ", &line, 4);
            }
        }
    }
    if shown < problems.len() {
        let kind = printable(first.cause_word().unwrap_or(first.kind.family()));
        let quotes = if kind.contains(' ') { "\"" } else { "" };
        text += &wrapped(
            "  ",
            &format!("and {} more; --kind {quotes}{kind}{quotes} lists them", problems.len() - shown),
            4,
        );
    }
    text
}

/// Lines that fit the terminal. The first begins with `start`, and the others are indented.
pub fn wrapped(start: &str, text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let layout = textwrap::Options::new(width()).initial_indent(start).subsequent_indent(&indent);
    textwrap::fill(text.trim_end(), layout.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// The width that `COLUMNS` asks for, or else the terminal's, or else 80.
fn width() -> usize {
    static WIDTH: LazyLock<usize> = LazyLock::new(|| {
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        asked.unwrap_or_else(textwrap::termwidth).max(30)
    });
    *WIDTH
}
