//! Decides what each changed path calls for, does that, and reports it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;
use walkdir::WalkDir;
use wrlconv::halo::SourceKind;
use wrlconv::{Digest, ErrorCode, Format, Model, Options, Profile, Reference, Result, WarningCode, is_own_output};

use super::changes::ChangeList;
use super::levels::{Levels, is_jms};
use super::pending::Pending;
use crate::cli::args::WatchArgs;
use crate::cli::console::{self, shown};
use crate::cli::convert::Converter;
use crate::cli::open::catch_bugs;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::plan::{self, Job, Plan};
use crate::cli::{advice, links, problems, search};

const GONE: &str = "the error file is gone: Tool is running, or the compile was clean";

pub struct Session<'s> {
    args: &'s WatchArgs,
    converter: Converter<'s>,
    inputs: BTreeMap<PathBuf, Input>,
    /// What this run last wrote for each error file. No other file is ever emptied.
    drawn: BTreeMap<PathBuf, Drawing>,
    levels: Levels,
}

struct Drawing {
    output: PathBuf,
    content: Digest,
}

/// What an input was when it was last read.
enum Input {
    Model {
        references: Vec<Reference>,
    },
    Errors {
        source: Option<PathBuf>,
    },
    /// It may have failed for want of another file, and its error does not say which.
    Unreadable,
}

impl<'s> Session<'s> {
    pub fn new(args: &'s WatchArgs) -> Self {
        let format = args.write.to.unwrap_or(Format::Glb);
        let converter = Converter::new(&args.read, &args.write, format, args.output.as_deref());
        Self { args, converter, inputs: BTreeMap::new(), drawn: BTreeMap::new(), levels: Levels::default() }
    }

    /// Says which outputs have no error file any more. They stay, since nothing proves what they were made from.
    pub fn mention_leftovers(&mut self) {
        let plan = self.plan();
        let current: FxHashSet<_> = plan.jobs.iter().filter_map(|job| job.output.as_deref().ok()).collect();
        let root = self.args.output.as_deref().unwrap_or(&self.args.folder);
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
            let output = entry.path();
            let stem = search::stem(output).to_string_lossy().to_lowercase();
            let is_named_for_errors =
                Format::of_path(output) == Some(plan.format) && stem.trim_end_matches(".v2").ends_with("_errors");
            if is_named_for_errors && !current.contains(output) && is_own_output(output) {
                let note = format!("{} has no error file any more, and was left as it is", shown(output));
                console::say(&console::notes_text(&[note]));
            }
        }
    }

    /// The textures and inlines that the models were made from.
    pub fn referenced_files(&self) -> impl Iterator<Item = &Path> {
        let references = self.inputs.values().flat_map(|input| match input {
            Input::Model { references } => &references[..],
            _ => &[],
        });
        references.filter_map(|reference| reference.path.as_deref())
    }

    /// Deals with the paths that have been left alone for long enough, and tells whether there were any.
    pub fn handle_due(&mut self, pending: &mut Pending) -> bool {
        let changed = pending.take_due();
        if changed.is_empty() {
            return false;
        }
        let mut inputs = changed.clone();
        inputs.retain(|path, _| search::has_vrml_name(path));
        for input in self.affected_by(&changed, pending) {
            inputs.entry(input).or_insert(true);
        }
        for (source, &has_waited) in changed.iter().filter(|(path, _)| is_jms(path) && path.is_file()) {
            match self.read(source, |options| Model::check(source, None, options)) {
                // Only Halo 1's files can be checked.
                Err(error) if error.code() == ErrorCode::NotHalo => {}
                Err(_) if !has_waited => pending.wait_longer(source.clone()),
                check => self.report_check(source, check),
            }
        }
        if !inputs.is_empty() {
            self.convert_all(inputs, pending);
        }
        true
    }

    /// The inputs that did not change themselves, but whose outputs are out of date all the same.
    fn affected_by(&self, changed: &BTreeMap<PathBuf, bool>, pending: &Pending) -> Vec<PathBuf> {
        let has_changed = |path: &Path| path.ancestors().any(|path| changed.contains_key(path));
        let is_stale = |reference: &Reference| {
            let file = reference.path.as_deref().map(|real| pending.as_named(real));
            let is_settled = file.as_deref().is_none_or(|file| !pending.contains(file));
            is_settled && (file.as_deref().is_some_and(has_changed) || !reference.is_current())
        };
        let has_new_file = changed.keys().any(|path| path.exists() && !is_own_output(path));
        let is_affected = |path: &Path, input: &Input| match input {
            Input::Model { references } => references.iter().any(is_stale),
            Input::Errors { .. } => has_changed(path) && !path.exists(),
            Input::Unreadable => has_new_file && self.read(path, |options| Model::open(path, options)).is_ok(),
        };
        let settled = self.inputs.iter().filter(|(path, _)| !pending.contains(path) && !changed.contains_key(*path));
        settled.filter(|(path, input)| is_affected(path, input)).map(|(path, _)| path.clone()).collect()
    }

    fn convert_all(&mut self, inputs: BTreeMap<PathBuf, bool>, pending: &mut Pending) {
        let plan = self.plan();
        let jobs: BTreeMap<_, _> = plan.jobs.iter().map(|job| (&job.input, job)).collect();
        for (input, has_waited) in inputs {
            if let Some(job) = jobs.get(&input) {
                let model = self.read(&input, |options| Model::open(&input, options));
                if !has_waited && model.as_ref().map_or(true, looks_unfinished) {
                    pending.wait_longer(input);
                } else {
                    self.convert(job, model);
                }
            // The output of a model outlives it, but errors that are gone must not be shown.
            } else if let Some(Input::Errors { source }) = self.inputs.remove(&input) {
                match self.drawn.remove(&input) {
                    Some(Drawing { output, content }) if Digest::of_file(&output).ok() == Some(content) => {
                        let job = Job { input, searched: Some(self.args.folder.clone()), output: Ok(output) };
                        self.clear(&job, source.as_deref());
                    }
                    _ => self.say_gone(&input),
                }
            }
        }
    }

    /// Outputs are named as for the whole folder, so that clashes are seen.
    fn plan(&mut self) -> Plan {
        let folders = std::slice::from_ref(&self.args.folder);
        let mut plan = plan::gather(folders, self.args.output.as_deref(), self.converter.format);
        self.converter.inputs = std::mem::take(&mut plan.inputs);
        plan
    }

    fn options(&self) -> Options {
        self.args.read.options(Some(&self.args.folder))
    }

    /// Calls `read` for a file that was found in the folder, unless it is a link that may not be followed.
    fn read(&self, file: &Path, read: impl FnOnce(&Options) -> Result<Model>) -> Result<Model> {
        let options = self.options();
        links::check_input(file, Some(&self.args.folder), &options)?;
        catch_bugs(|| read(&options))
    }

    fn convert(&mut self, job: &Job, mut model: Result<Model>) {
        let was_errors = matches!(self.inputs.get(&job.input), Some(Input::Errors { .. }));
        let mut changes = None;
        match (&mut model, &job.output) {
            // With only its header written, nothing tells Tool's file from a model.
            (Ok(model), _) if was_errors && model.nodes.is_empty() => {}
            (Ok(model), Ok(_)) if model.profile == Profile::Halo => {
                changes = model.track(&mut self.levels.of(&job.input).history, None);
                let source = model.review.as_ref().and_then(|review| review.found_source.clone());
                self.inputs.insert(job.input.clone(), Input::Errors { source });
            }
            (Ok(model), _) => {
                _ = self.inputs.insert(job.input.clone(), Input::Model { references: model.references.clone() })
            }
            (Err(_), _) if was_errors => {}
            (Err(_), _) => _ = self.inputs.insert(job.input.clone(), Input::Unreadable),
        }
        let outcome = self.converter.convert_with(job, |_| model);
        if let (Some(Input::Errors { .. }), Ok(output), None) =
            (self.inputs.get(&job.input), &job.output, &outcome.error)
            && let Ok(content) = Digest::of_file(output)
        {
            self.drawn.insert(job.input.clone(), Drawing { output: output.clone(), content });
        }
        console::say(&outcome.message(self.args.write.quiet));
        let Some(changes) = changes else { return self.print(&outcome, None, None) };
        let before = std::mem::replace(&mut self.levels.of(&job.input).compiled, outcome.problems().to_vec());
        self.print(&outcome, None, Some(ChangeList::new(&changes, &before, outcome.problems())));
    }

    /// Empties the output of an error file that is gone. Tool also deletes the file as it starts, so the problems only
    /// count as fixed if a check of the source agrees.
    fn clear(&mut self, job: &Job, source: Option<&Path>) {
        let as_errors = Options { profile: Some(Profile::Halo), ..Options::default() };
        let mut nothing = Model::from_bytes("#VRML V1.0 ascii\n", &as_errors).expect("a header alone is a valid file");
        nothing.warnings.clear();
        let options = self.options();
        let level = self.levels.of(&job.input);
        let is_clean = source.is_some_and(|source| level.is_clean_in(source, &options));
        let changes = if is_clean { nothing.track(&mut level.history, None) } else { None };
        let before = if is_clean { std::mem::take(&mut level.compiled) } else { Vec::new() };

        let mut outcome = self.converter.convert_with(job, |_| Ok(nothing));
        outcome.notes = vec![GONE.into()];
        if outcome.error.is_some() {
            console::say(&outcome.message(self.args.write.quiet));
        } else {
            self.say_gone(&job.input);
        }
        self.print(&outcome, None, changes.map(|changes| ChangeList::new(&changes, &before, &[])));
    }

    fn say_gone(&self, errors: &Path) {
        if !self.args.write.quiet && !self.args.write.json {
            console::print(&format!("{}: {GONE}\n", shown(errors)));
        }
    }

    fn report_check(&mut self, source: &Path, check: Result<Model>) {
        let outcome = Outcome { input: source.to_string_lossy().into_owned(), ..Outcome::default() };
        let mut model = match check {
            Ok(model) => model,
            Err(error) => {
                let outcome = Outcome { error: Some(advice::error(error)), ..outcome };
                console::say(&outcome.message(self.args.write.quiet));
                return self.print(&outcome, None, None);
            }
        };
        let level = self.levels.of(source);
        let changes = model.track(&mut level.history, None);
        let before = std::mem::replace(&mut level.checked, model.problems.clone());
        let review = model.review.unwrap_or_default();
        if !self.args.write.quiet {
            let (kind, verdict) = (problems::source_kind(review.checked_as), problems::verdict(&model.problems));
            // The notes are about the level as a whole, and would be the same at each export.
            let is_first = changes.as_ref().is_some_and(|changes| changes.is_first);
            let notes = console::notes_text(if is_first { &review.notes } else { &[] });
            console::say(&format!("{notes}{}: checked as {kind}: {verdict}\n", shown(source)));
        }
        let outcome = Outcome {
            status: Status::Checked,
            profile: Some(Profile::Halo),
            notes: review.notes,
            problems: Some(model.problems),
            ..outcome
        };
        let changes = changes.map(|changes| ChangeList::new(&changes, &before, outcome.problems()));
        self.print(&outcome, review.checked_as, changes);
    }

    /// Prints the line of JSON, or else the changes for a person.
    fn print(&self, outcome: &Outcome, checked_as: Option<SourceKind>, changes: Option<ChangeList>) {
        #[derive(Serialize)]
        struct Line<'l> {
            #[serde(flatten)]
            outcome: &'l Outcome,
            #[serde(skip_serializing_if = "Option::is_none")]
            checked_as: Option<SourceKind>,
            changes: Option<ChangeList<'l>>,
        }
        if self.args.write.json {
            console::print_json(&Line { outcome, checked_as, changes });
        } else if let Some(changes) = changes.filter(|_| !self.args.write.quiet) {
            console::print(&changes.text(Path::new(&outcome.input)));
        }
    }
}

fn looks_unfinished(model: &Model) -> bool {
    model.nodes.is_empty() || model.warnings.iter().any(|warning| warning.code == WarningCode::Truncated)
}
