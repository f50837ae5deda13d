//! `wrlconv inspect`: what is in each file, as a table or as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::Problem;
use wrlconv::scene::{Bounds, Counts};
use wrlconv::{Animation, Error, Model, Options, Profile, Result, UpAxis, Version, Warning, printable};

use super::args::InspectArgs;
use super::console::{self, HEADING, counted, listed, shown};
use super::inputs::{self, Input};
use super::open::{catch_bugs, open};
use super::outcome::ReferenceRow;
use super::{advice, problems, workers};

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
    references: Vec<ReferenceRow>,
    source: Option<String>,
    warnings: &'m [Warning],
    notes: &'m [String],
    problems: &'m [Problem],
}

#[derive(Serialize)]
struct MaterialRow<'m> {
    name: Option<&'m str>,
    color: [f32; 3],
    alpha: f32,
    textured: bool,
}

/// What there is to print about one input.
struct Printout {
    data: String,
    messages: String,
    has_failed: bool,
}

pub fn run(args: &InspectArgs) -> bool {
    let single = inputs::single(&args.input);
    workers::start(None, single);
    let inputs = inputs::from_args(&args.input);
    let mut has_failed = false;
    let mut print = |printout: Printout| {
        let gap = if single.is_none() && !args.json && !printout.data.is_empty() { "\n" } else { "" };
        console::print(&printout.data);
        console::say(&printout.messages);
        console::print(gap);
        has_failed |= printout.has_failed;
    };
    let work = |input: &Input| {
        catch_bugs(|| inspect(input, args)).unwrap_or_else(|error| failure(&input.path, error, args.json))
    };
    workers::for_each_in_order(&inputs.found, |input| &input.path, work, &mut print);
    for (folder, error) in &inputs.unsearchable {
        print(failure(folder, error.clone(), args.json));
    }
    console::say(&console::notes_text(&inputs.notes));
    if inputs.found.is_empty() {
        console::say(inputs::NONE_FOUND);
    }
    !has_failed
}

fn inspect(input: &Input, args: &InspectArgs) -> Result<Printout> {
    let given = args.read.options(input.searched.as_deref());
    // The file is described as it is: in its own axes, and without markers.
    let options = Options { up: Some(UpAxis::Y), markers: false, skip_outside_files: true, ..given.clone() };
    let mut model = open(&input.path, &options)?;
    model.warnings = model.warnings.into_iter().map(advice::warning).collect();
    let mut notes = advice::unused_options(&given, &model);
    if given.up.is_some() {
        notes.push("--up has no effect, since inspect gives the file's own axes".into());
    }

    let description = describe(&input.path, &model, &options, &notes);
    let (data, mut messages) = if args.json {
        (console::json_line(&description), String::new())
    } else {
        (table(&description), console::warnings_text(&input.path, &model.warnings) + &console::notes_text(&notes))
    };
    let verdict = args.strict.check(&model.warnings);
    if let Err(error) = &verdict {
        messages += &console::error_text(Some(&input.path), error);
    }
    Ok(Printout { data, messages, has_failed: verdict.is_err() })
}

fn failure(input: &Path, error: Error, json: bool) -> Printout {
    let error = advice::error(error);
    let line = || console::json_line(&serde_json::json!({ "input": input.to_string_lossy(), "error": error }));
    let data = if json { line() } else { String::new() };
    Printout { data, messages: console::error_text(Some(input), &error), has_failed: true }
}

fn describe<'m>(input: &Path, model: &'m Model, options: &Options, notes: &'m [String]) -> Description<'m> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let materials = model.scene.materials.iter().map(|material| MaterialRow {
        name: material.name.as_deref(),
        color: material.color.into(),
        alpha: material.alpha,
        textured: material.texture.is_some(),
    });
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
        references: ReferenceRow::all_of(model),
        source: model.source.as_deref().map(text),
        warnings: &model.warnings,
        notes,
        problems: &model.problems,
    }
}

fn table(description: &Description) -> String {
    let Description { input, version, counts, problems, .. } = description;
    let mut facts = vec![("File", shown(Path::new(input))), ("Version", version.to_string())];
    if description.profile == Profile::Halo {
        facts.push(("Profile", "halo".into()));
        facts.push(("Source", description.source.as_deref().map_or("none".into(), printable)));
        facts.push(("Found", problems::tally(problems)));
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
        for ReferenceRow { name, path, outside } in &description.references {
            let remark = match (path, outside) {
                (Some(_), _) => "",
                (None, Some(_)) => " (outside the asset root)",
                (None, None) => " (missing)",
            };
            facts.push(("Refers to", printable(name) + remark));
        }
    }
    let facts = facts.into_iter().map(|(label, fact)| format!("{HEADING}{label:<10}{HEADING:#} {fact}\n"));
    facts.collect::<String>() + &problems::report(problems)
}
