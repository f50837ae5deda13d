//! `wrlconv inspect`: what is in each file, as a table or as JSON.

use std::path::Path;

use wrlconv::scene::Bounds;
use wrlconv::summary::{Description, MaterialRow, ReferenceRow};
use wrlconv::{Animation, Error, Options, Profile, Result, UpAxis, halo, printable};

use super::args::{InspectArgs, ListArgs};
use super::console::{self, HEADING, counted, listed, shown};
use super::halo::problems;
use super::inputs::{self, Input};
use super::open::{catch_bugs, open};
use super::{advice, links, workers};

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
    workers::start(None, single.is_none());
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

/// Options under which a file is described in its own axes, and without markers.
pub fn as_the_file_is(given: Options) -> Options {
    Options { up: Some(UpAxis::Y), markers: false, skip_outside_files: true, ..given }
}

fn inspect(input: &Input, args: &InspectArgs) -> Result<Printout> {
    let given = args.read.options(input.searched.as_deref());
    links::check_input(&input.path, input.searched.as_deref(), &given)?;
    let options = as_the_file_is(given.clone());
    let content = open(&input.path, &options)?;
    let mut notes = advice::unused_options(&given, &content);
    if given.up.is_some() {
        notes.push("--up has no effect, since inspect gives the file's own axes".into());
    }

    let mut description = Description::new(&input.path, content, &options)?;
    let mut messages = String::new();
    if args.json {
        description.notes.splice(..0, notes);
    } else {
        messages = console::warnings_text(&input.path, &description.warnings) + &console::notes_text(&notes);
    }
    let verdict = args.strict.check(&description.warnings, &given);
    if let Err(error) = &verdict {
        messages += &console::error_text(Some(&input.path), error);
    }
    let data = text_of(description, &args.list, args.json);
    Ok(Printout { data, messages, has_failed: verdict.is_err() })
}

pub fn failure(input: &Path, error: Error, json: bool) -> Printout {
    let line = serde_json::json!({ "input": input.to_string_lossy(), "error": advice::error(error.clone()) });
    let data = if json { console::json_line(&line) } else { String::new() };
    Printout { data, messages: console::error_text(Some(input), &error), has_failed: true }
}

/// The line of JSON for an input, or else its table.
pub fn text_of(mut description: Description, list: &ListArgs, json: bool) -> String {
    let verdict = halo::verdict(&description.problems);
    if let Some(kind) = &list.kind {
        description.problems.retain(|problem| problem.is_of_kind(kind));
    }
    if json {
        description.warnings = description.warnings.into_iter().map(advice::warning).collect();
        return console::json_line(&description);
    }
    let mut text = table(&description, verdict);
    if let Some(kind) = list.kind.as_deref().filter(|_| description.problems.is_empty()) {
        text += &format!("\nNo problem is of the kind {}.\n", printable(kind));
    }
    text + &problems::report(&description.problems, list.all || list.kind.is_some())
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
        let material = |row: &MaterialRow| row.output_name.clone();
        facts.push((
            "Materials",
            format!("{}: {}", counts.materials, listed(description.materials.iter().map(material), 8)),
        ));
        for ReferenceRow { name, path, outside, .. } in &description.references {
            let remark = match (path, outside) {
                (Some(_), _) => "",
                (None, Some(_)) => " (outside the asset root)",
                (None, None) => " (missing)",
            };
            facts.push(("Refers to", printable(name) + remark));
        }
    }
    facts.extend(description.notes.iter().map(|note| ("Note", note.clone())));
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
