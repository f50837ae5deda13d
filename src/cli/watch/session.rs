//! Decides what each changed path calls for, does that, and reports it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;
use walkdir::WalkDir;
use wrlconv::halo::{self, Report, SourceKind};
use wrlconv::names;
use wrlconv::output::Digest;
use wrlconv::summary::{Outcome, Status};
use wrlconv::{ErrorCode, Format, Input, Options, Reference, Result, WarningCode, is_own_output};

use super::changes::ChangeList;
use super::levels::Levels;
use super::pending::Pending;
use crate::cli::args::WatchArgs;
use crate::cli::console::{self, shown};
use crate::cli::convert::Converter;
use crate::cli::halo::problems;
use crate::cli::open::catch_bugs;
use crate::cli::plan::{self, Job, Plan};
use crate::cli::{advice, links, outcome};

pub struct Session<'s> {
    args: &'s WatchArgs,
    converter: Converter<'s>,
    inputs: BTreeMap<PathBuf, Known>,
    /// What this run last wrote for each error file. No other file is ever emptied.
    drawn: BTreeMap<PathBuf, Drawing>,
    levels: Levels,
}

struct Drawing {
    output: PathBuf,
    content: Digest,
}

/// What an input was when it was last read.
enum Known {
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
            let stem = names::stem(output).to_string_lossy().to_lowercase();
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
            Known::Model { references } => &references[..],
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
        inputs.retain(|path, _| names::is_model(path));
        for input in self.affected_by(&changed, pending) {
            inputs.entry(input).or_insert(true);
        }
        for (source, &has_waited) in changed.iter().filter(|(path, _)| names::is_jms(path) && path.is_file()) {
            match self.read(source, |options| Report::check_file(source, None, options)) {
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
        let is_affected = |path: &Path, input: &Known| match input {
            Known::Model { references } => references.iter().any(is_stale),
            Known::Errors { .. } => has_changed(path) && !path.exists(),
            Known::Unreadable => has_new_file && self.read(path, |options| Input::open(path, options)).is_ok(),
        };
        let settled = self.inputs.iter().filter(|(path, _)| !pending.contains(path) && !changed.contains_key(*path));
        settled.filter(|(path, input)| is_affected(path, input)).map(|(path, _)| path.clone()).collect()
    }

    fn convert_all(&mut self, inputs: BTreeMap<PathBuf, bool>, pending: &mut Pending) {
        let plan = self.plan();
        let jobs: BTreeMap<_, _> = plan.jobs.iter().map(|job| (&job.input, job)).collect();
        for (input, has_waited) in inputs {
            if let Some(job) = jobs.get(&input) {
                let content = self.read(&input, |options| Input::open(&input, options));
                if !has_waited && content.as_ref().map_or(true, looks_unfinished) {
                    pending.wait_longer(input);
                } else {
                    self.convert(job, content);
                }
            // The output of a model outlives it, but errors that are gone must not be shown.
            } else if let Some(Known::Errors { source }) = self.inputs.remove(&input) {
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
    fn read<T>(&self, file: &Path, read: impl FnOnce(&Options) -> Result<T>) -> Result<T> {
        let options = self.options();
        links::check_input(file, Some(&self.args.folder), &options)?;
        catch_bugs(|| read(&options))
    }

    fn convert(&mut self, job: &Job, mut content: Result<Input>) {
        let was_errors = matches!(self.inputs.get(&job.input), Some(Known::Errors { .. }));
        let mut changes = None;
        match &mut content {
            // With only its header written, nothing tells Tool's file from a model.
            Ok(content) if was_errors && content.file().nodes.is_empty() => {}
            Ok(Input::Halo(report)) if job.output.is_ok() => {
                changes = report.track(&mut self.levels.of(&job.input).history, None);
                self.inputs.insert(job.input.clone(), Known::Errors { source: report.found_source.clone() });
            }
            Ok(content) => {
                self.inputs.insert(job.input.clone(), Known::Model { references: content.references().to_vec() });
            }
            Err(_) if was_errors => {}
            Err(_) => _ = self.inputs.insert(job.input.clone(), Known::Unreadable),
        }
        let outcome = self.converter.convert_with(job, |_| content);
        if let (Some(Known::Errors { .. }), Ok(output), None) =
            (self.inputs.get(&job.input), &job.output, &outcome.error)
            && let Ok(content) = Digest::of_file(output)
        {
            self.drawn.insert(job.input.clone(), Drawing { output: output.clone(), content });
        }
        console::say(&outcome::message(&outcome, self.args.write.quiet));
        let Some(changes) = changes else { return self.print(&outcome, None, None) };
        let before = std::mem::replace(&mut self.levels.of(&job.input).compiled, outcome.problems().to_vec());
        self.print(&outcome, None, Some(ChangeList::new(&changes, &before, outcome.problems())));
    }

    /// Empties the output of an error file that is gone. Tool also deletes the file as it starts, so the problems only
    /// count as fixed if a check of the source agrees.
    fn clear(&mut self, job: &Job, source: Option<&Path>) {
        let current = Report::without_errors(source, &self.options());
        let level = self.levels.of(&job.input);
        let is_clean = level.is_cleared_by(current);
        let mut nothing = Report::default();
        let changes = if is_clean { nothing.track(&mut level.history, None) } else { None };
        let before = if is_clean { std::mem::take(&mut level.compiled) } else { Vec::new() };

        let mut outcome = self.converter.convert_with(job, |_| Ok(Input::Halo(nothing)));
        outcome.notes = vec![Report::ERRORS_ARE_GONE.into()];
        if outcome.error.is_some() {
            console::say(&outcome::message(&outcome, self.args.write.quiet));
        } else {
            self.say_gone(&job.input);
        }
        self.print(&outcome, None, changes.map(|changes| ChangeList::new(&changes, &before, &[])));
    }

    fn say_gone(&self, errors: &Path) {
        if !self.args.write.quiet && !self.args.write.json {
            console::print(&format!("{}: {}\n", shown(errors), Report::ERRORS_ARE_GONE));
        }
    }

    fn report_check(&mut self, source: &Path, check: Result<Report>) {
        let mut outcome = Outcome::new(source, None);
        let mut report = match check {
            Ok(report) => report,
            Err(error) => {
                outcome.error = Some(error);
                console::say(&outcome::message(&outcome, self.args.write.quiet));
                return self.print(&outcome, None, None);
            }
        };
        let level = self.levels.of(source);
        let changes = report.track(&mut level.history, None);
        let before = std::mem::replace(&mut level.checked, report.problems().to_vec());
        let checked_as = report.checked_as;
        if !self.args.write.quiet {
            let kind = problems::source_kind(checked_as);
            let verdict = halo::verdict(report.problems());
            // The notes are about the level as a whole, and would be the same at each export.
            let is_first = changes.as_ref().is_some_and(|changes| changes.is_first);
            let notes = console::notes_text(if is_first { &report.notes } else { &[] });
            console::say(&format!("{notes}{}: checked as {kind}: {verdict}\n", shown(source)));
        }
        outcome.status = Status::Checked;
        outcome.profile = Some(report.file.profile);
        outcome.notes = std::mem::take(&mut report.notes);
        outcome.problems = Some(report.into_problems());
        let changes = changes.map(|changes| ChangeList::new(&changes, &before, outcome.problems()));
        self.print(&outcome, checked_as, changes);
    }

    /// Prints the line of JSON, or else the changes for a person.
    fn print(&self, outcome: &Outcome, checked_as: Option<SourceKind>, changes: Option<ChangeList>) {
        #[derive(Serialize)]
        struct Line<'l> {
            #[serde(flatten)]
            outcome: Outcome,
            #[serde(skip_serializing_if = "Option::is_none")]
            checked_as: Option<SourceKind>,
            changes: Option<ChangeList<'l>>,
        }
        if self.args.write.json {
            console::print_json(&Line { outcome: advice::outcome(outcome.clone()), checked_as, changes });
        } else if let Some(changes) = changes.filter(|_| !self.args.write.quiet) {
            console::print(&changes.text(Path::new(&outcome.input)));
        }
    }
}

fn looks_unfinished(content: &Input) -> bool {
    content.file().nodes.is_empty() || content.warnings().iter().any(|warning| warning.code == WarningCode::Truncated)
}
