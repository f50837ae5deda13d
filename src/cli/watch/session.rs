//! Decides what each changed path calls for, does that, and reports it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wrlconv::halo::SourceKind;
use wrlconv::{ErrorCode, Format, Model, Options, Profile, Reference, Result, WarningCode, is_own_output};

use super::changes::ChangeList;
use super::leftovers;
use super::levels::{Levels, is_jms};
use super::pending::Pending;
use crate::cli::args::WatchArgs;
use crate::cli::console::{self, shown};
use crate::cli::convert::Converter;
use crate::cli::open::catch_bugs;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::plan::{self, Job, Plan};
use crate::cli::{advice, problems, search};

const GONE: &str = "the error file is gone: Tool is running, or the compile was clean";

pub struct Session<'s> {
    args: &'s WatchArgs,
    converter: Converter<'s>,
    inputs: BTreeMap<PathBuf, Input>,
    levels: Levels,
}

/// What an input was when it was last read.
enum Input {
    Model {
        references: Vec<Reference>,
    },
    Errors {
        output: PathBuf,
        source: Option<PathBuf>,
    },
    /// It may have failed for want of another file, and its error does not say which.
    Unreadable,
}

impl<'s> Session<'s> {
    pub fn new(args: &'s WatchArgs) -> Self {
        let converter = Converter::new(&args.read, &args.write, args.write.to.unwrap_or(Format::Glb));
        Self { args, converter, inputs: BTreeMap::new(), levels: Levels::default() }
    }

    /// Empties the outputs of error files that went away before the watch began.
    pub fn clear_leftovers(&mut self) {
        let plan = self.plan();
        for job in leftovers::find(&self.args.folder, self.args.output.as_deref(), &plan) {
            self.clear(&job, None);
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
            match catch_bugs(|| Model::check(source, None, &self.options())) {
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
            Input::Unreadable => has_new_file && catch_bugs(|| Model::open(path, &self.options())).is_ok(),
        };
        let settled = self.inputs.iter().filter(|(path, _)| !pending.contains(path) && !changed.contains_key(*path));
        settled.filter(|(path, input)| is_affected(path, input)).map(|(path, _)| path.clone()).collect()
    }

    fn convert_all(&mut self, inputs: BTreeMap<PathBuf, bool>, pending: &mut Pending) {
        let plan = self.plan();
        let jobs: BTreeMap<_, _> = plan.jobs.iter().map(|job| (&job.input, job)).collect();
        for (input, has_waited) in inputs {
            if let Some(job) = jobs.get(&input) {
                let model = catch_bugs(|| Model::open(&input, &self.options()));
                if !has_waited && model.as_ref().map_or(true, looks_unfinished) {
                    pending.wait_longer(input);
                } else {
                    self.convert(job, model);
                }
            // The output of a model outlives it, but errors that are gone must not be shown.
            } else if let Some(Input::Errors { output, source }) = self.inputs.remove(&input)
                && output.exists()
            {
                self.clear(&Job { input, searched: None, output: Ok(output) }, source.as_deref());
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

    fn convert(&mut self, job: &Job, mut model: Result<Model>) {
        let was_errors = matches!(self.inputs.get(&job.input), Some(Input::Errors { .. }));
        let mut changes = None;
        match (&mut model, &job.output) {
            // With only its header written, nothing tells Tool's file from a model.
            (Ok(model), _) if was_errors && model.nodes.is_empty() => {}
            (Ok(model), Ok(output)) if model.profile == Profile::Halo => {
                changes = model.track(&mut self.levels.of(&job.input).history, None);
                let source = model.review.as_ref().and_then(|review| review.found_source.clone());
                self.inputs.insert(job.input.clone(), Input::Errors { output: output.clone(), source });
            }
            (Ok(model), _) => {
                _ = self.inputs.insert(job.input.clone(), Input::Model { references: model.references.clone() })
            }
            (Err(_), _) if was_errors => {}
            (Err(_), _) => _ = self.inputs.insert(job.input.clone(), Input::Unreadable),
        }
        let outcome = self.converter.convert_with(job, |_| model);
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
        } else if !self.args.write.quiet && !self.args.write.json {
            console::print(&format!("{}: {GONE}\n", shown(&job.input)));
        }
        self.print(&outcome, None, changes.map(|changes| ChangeList::new(&changes, &before, &[])));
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
