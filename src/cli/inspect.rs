//! `wrlconv inspect`: what is in each file, as a table or as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::{Problem, SourceKind};
use wrlconv::scene::{Bounds, Counts};
use wrlconv::{Animation, Error, ErrorCode, Model, Options, Profile, Result, UpAxis, Version, Warning, printable};

use super::args::{InspectArgs, ListArgs, usage_error};
use super::console::{self, HEADING, counted, listed, shown};
use super::inputs::{self, Input};
use super::open::{catch_bugs, open};
use super::outcome::ReferenceRow;
use super::{advice, links, overlay, problems, workers};

#[derive(Serialize)]
struct Description<'m> {
    input: String,
    /// A JMS file that was checked has no version of VRML.
    version: Option<Version>,
    profile: Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked_as: Option<SourceKind>,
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
pub struct Printout {
    data: String,
    messages: String,
    has_failed: bool,
}

impl Printout {
    pub fn print(&self) {
        console::print(&self.data);
        console::say(&self.messages);
    }
}

pub fn run(args: &InspectArgs) -> bool {
    let single = inputs::single(&args.input);
    if let Some(folder) = &args.list.overlay {
        let input = single.unwrap_or_else(|| usage_error("--overlay takes one file"));
        return overlay::run(input, folder, || catch_bugs(|| open_if_halo(input, args)));
    }
    workers::start(None, single);
    let inputs = inputs::from_args(&args.input);
    let mut has_failed = false;
    let mut print = |printout: Printout| {
        let gap = if single.is_none() && !args.json && !printout.data.is_empty() { "\n" } else { "" };
        printout.print();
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

fn open_if_halo(input: &Path, args: &InspectArgs) -> Result<Option<Model>> {
    let options = Options { markers: false, ..args.read.options(None) };
    match Model::open_halo(input, &options) {
        Err(error) if error.code() == ErrorCode::NotHalo && options.profile != Some(Profile::Halo) => Ok(None),
        model => model.map(Some),
    }
}

fn inspect(input: &Input, args: &InspectArgs) -> Result<Printout> {
    let given = args.read.options(input.searched.as_deref());
    links::check_input(&input.path, input.searched.as_deref(), &given)?;
    // The file is described as it is: in its own axes, and without markers.
    let options = Options { up: Some(UpAxis::Y), markers: false, skip_outside_files: true, ..given.clone() };
    let mut model = open(&input.path, &options)?;
    model.warnings = model.warnings.into_iter().map(advice::warning).collect();
    let mut notes = advice::unused_options(&given, &model);
    if given.up.is_some() {
        notes.push("--up has no effect, since inspect gives the file's own axes".into());
    }

    let mut messages = String::new();
    if !args.json {
        messages = console::warnings_text(&input.path, &model.warnings) + &console::notes_text(&notes);
    }
    let verdict = args.strict.check(&model.warnings, &given);
    if let Err(error) = &verdict {
        messages += &console::error_text(Some(&input.path), error);
    }
    let data = describe(&input.path, model, &options, notes, &args.list, args.json);
    Ok(Printout { data, messages, has_failed: verdict.is_err() })
}

pub fn failure(input: &Path, error: Error, json: bool) -> Printout {
    let error = advice::error(error);
    let line = || console::json_line(&serde_json::json!({ "input": input.to_string_lossy(), "error": error }));
    let data = if json { line() } else { String::new() };
    Printout { data, messages: console::error_text(Some(input), &error), has_failed: true }
}

/// The line of JSON for a model, or else its table. Only the JSON has the `notes` on options.
pub fn describe(
    input: &Path,
    mut model: Model,
    options: &Options,
    mut notes: Vec<String>,
    list: &ListArgs,
    json: bool,
) -> String {
    let verdict = problems::verdict(&model.problems);
    if let Some(kind) = &list.kind {
        model.problems.retain(|problem| problems::is_of_kind(problem, kind));
    }
    let level_notes = model.review.as_ref().map_or(&[][..], |review| &review.notes);
    if json {
        notes.extend_from_slice(level_notes);
        return console::json_line(&description(input, &model, options, &notes));
    }
    let mut text = table(&description(input, &model, options, level_notes), verdict);
    if let Some(kind) = list.kind.as_deref().filter(|_| model.problems.is_empty()) {
        text += &format!("\nNo problem is of the kind {}.\n", printable(kind));
    }
    text + &problems::report(&model.problems, list.all || list.kind.is_some())
}

fn description<'m>(input: &Path, model: &'m Model, options: &Options, notes: &'m [String]) -> Description<'m> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let materials = model.scene.materials.iter().map(|material| MaterialRow {
        name: material.name.as_deref(),
        color: material.color.into(),
        alpha: material.alpha,
        textured: material.texture.is_some(),
    });
    let checked_as = model.review.as_ref().and_then(|review| review.checked_as);
    Description {
        input: text(input),
        version: checked_as.is_none().then_some(model.version),
        profile: model.profile,
        checked_as,
        nodes: &model.nodes,
        counts: model.scene.counts(),
        bounds: model.scene.bounds(),
        size: model.scene.size().map(|size| size.as_vec3().into()),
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

fn table(description: &Description, verdict: String) -> String {
    let Description { input, version, counts, checked_as, .. } = description;
    let mut facts = vec![("File", shown(Path::new(input)))];
    facts.extend(version.map(|version| ("Version", version.to_string())));
    if description.profile == Profile::Halo {
        if checked_as.is_some() {
            facts.push(("Checked", format!("as {}", problems::source_kind(*checked_as))));
        } else {
            facts.push(("Profile", "halo".into()));
            facts.push(("Source", description.source.as_deref().map_or("none".into(), printable)));
        }
        facts.push(("Found", verdict));
        facts.extend(description.notes.iter().map(|note| ("Note", note.clone())));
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
    let facts = facts.into_iter().map(|(label, fact)| {
        let label = format!("{HEADING}{label:<10}{HEADING:#} ");
        if description.profile == Profile::Halo {
            problems::wrapped(&label, &fact, 11)
        } else {
            format!("{label}{fact}\n")
        }
    });
    facts.collect()
}
