//! `wrlconv inspect`: what is in a file, as a table or as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::{Problem, Severity};
use wrlconv::scene::{Bounds, Counts};
use wrlconv::{Animation, Model, Options, Profile, UpAxis, Version, Warning, printable};

use super::args::InspectArgs;
use super::console::{self, BAD, DOUBTFUL, HEADING, counted, shown};
use super::convert::{self, tally};

#[derive(Serialize)]
struct Description<'m> {
    input: String,
    version: Version,
    profile: Profile,
    nodes: &'m BTreeMap<String, usize>,
    counts: Counts,
    bounds: Option<Bounds>,
    size: Option<[f32; 3]>,
    /// It is known only if the input's unit was given.
    unit: Option<&'static str>,
    animations: Vec<Animation>,
    materials: Vec<MaterialRow<'m>>,
    references: Vec<ReferenceRow<'m>>,
    source: Option<String>,
    warnings: &'m [Warning],
    problems: &'m [Problem],
}

#[derive(Serialize)]
struct MaterialRow<'m> {
    name: Option<&'m str>,
    color: [f32; 3],
    alpha: f32,
    textured: bool,
}

#[derive(Serialize)]
struct ReferenceRow<'m> {
    name: &'m str,
    path: Option<String>,
}

pub fn run(args: &InspectArgs) -> bool {
    // The file is described as it is: in its own axes, and without markers.
    let options = Options { up: Some(UpAxis::Y), markers: false, ..args.read.options(None) };
    let verdict = convert::open(&args.file, &options).and_then(|model| {
        let description = describe(&args.file, &model, &options);
        if args.json {
            console::print_json(&description);
        } else {
            console::print(&table(&description));
            console::say(&console::warnings_text(&args.file, &model.warnings));
        }
        if args.strict { convert::expect_no_warnings(&model.warnings) } else { Ok(()) }
    });
    verdict.inspect_err(|error| console::say(&console::error_text(Some(&args.file), error))).is_ok()
}

fn describe<'m>(input: &Path, model: &'m Model, options: &Options) -> Description<'m> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let materials = model.scene.materials.iter().map(|material| MaterialRow {
        name: material.name.as_deref(),
        color: material.color.into(),
        alpha: material.alpha,
        textured: material.texture.is_some(),
    });
    // A Halo file refers to nothing: its references are only the names under which a source was looked for.
    let references = model.references.iter().filter(|_| model.profile == Profile::Plain);
    let bounds = model.scene.bounds();
    Description {
        input: text(input),
        version: model.version,
        profile: model.profile,
        nodes: &model.nodes,
        counts: model.scene.counts(),
        bounds,
        size: bounds.map(|bounds| (bounds.max - bounds.min).into()),
        unit: options.units.map(|_| "m"),
        animations: model.animations(),
        materials: materials.collect(),
        references: references
            .map(|reference| ReferenceRow { name: &reference.name, path: reference.path.as_deref().map(text) })
            .collect(),
        source: model.source.as_deref().map(text),
        warnings: &model.warnings,
        problems: &model.problems,
    }
}

fn table(description: &Description) -> String {
    let Description { input, version, counts, problems, .. } = description;
    let mut facts = vec![("File", shown(Path::new(input))), ("Version", version.to_string())];
    if description.profile == Profile::Halo {
        facts.push(("Profile", "halo".into()));
        facts.push(("Source", description.source.as_deref().map_or("none".into(), printable)));
        facts.push(("Found", tally(problems)));
    } else {
        let drawn = [
            (counts.objects, "object"),
            (counts.triangles, "triangle"),
            (counts.lines, "line"),
            (counts.points, "point"),
        ];
        facts.push(("Profile", "plain".into()));
        facts.push((
            "Nodes",
            listed(description.nodes.iter().map(|(kind, count)| format!("{count} {kind}")), usize::MAX),
        ));
        facts.push(("Draws", drawn.map(|(count, noun)| counted(count, noun)).join(", ")));
        facts.extend(description.bounds.map(|Bounds { min, max }| ("Bounds", format!("{min} to {max}"))));
        if let Some([x, y, z]) = description.size {
            let unit = description.unit.map_or(String::new(), |unit| format!(" {unit}"));
            facts.push(("Size", format!("{x} by {y} by {z}{unit}")));
        }
        for Animation { name, duration, plays_by_itself, .. } in &description.animations {
            let start = if *plays_by_itself { "plays by itself" } else { "waits to be started" };
            facts.push(("Animation", format!("{name}: {} s, {start}", *duration as f32)));
        }
        let material = |row: &MaterialRow| row.name.map_or_else(|| format!("{:?}", row.color), str::to_owned);
        facts.push((
            "Materials",
            format!("{}: {}", counts.materials, listed(description.materials.iter().map(material), 8)),
        ));
        let file = |row: &ReferenceRow| {
            format!("{}{}", printable(row.name), if row.path.is_some() { "" } else { " (missing)" })
        };
        facts.extend(description.references.iter().map(|row| ("Refers to", file(row))));
    }
    let facts = facts.into_iter().map(|(label, fact)| format!("{HEADING}{label:<10}{HEADING:#} {fact}\n"));
    facts.chain(problems.chunk_by(|a, b| a.cause == b.cause).map(section)).collect()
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

fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let list = printable(&items.take(most).collect::<Vec<_>>().join(", "));
    match rest {
        0 if list.is_empty() => "none".into(),
        0 => list,
        _ => format!("{list} and {rest} more"),
    }
}
