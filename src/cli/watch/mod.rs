//! `wrlconv watch`: converts each file once Tool has finished with it, and compares it with the last compile.

mod changes;
mod pending;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use notify::{RecursiveMode, Watcher as _};
use rustc_hash::FxHashMap;
use wrlconv::halo::Problem;
use wrlconv::{Error, ErrorCode, Format, Model, Options, Profile, WarningCode};

use self::changes::Changes;
use self::pending::Pending;
use super::args::{WatchArgs, usage_error};
use super::console::{self, shown};
use super::convert::Converter;
use super::outcome::{Outcome, Status};
use super::plan::{self, Job};

pub fn run(args: &WatchArgs) -> bool {
    if !args.folder.is_dir() {
        usage_error(&format!("{} is not a folder", args.folder.display()));
    }
    let error = match watch(args) {
        Ok(()) => Error::new(ErrorCode::Io, format!("{} is gone, or can no longer be watched", args.folder.display())),
        Err(cause) => Error::io("watch", &args.folder, std::io::Error::other(cause)),
    };
    console::say(&console::error_text(None, &error));
    false
}

fn watch(args: &WatchArgs) -> notify::Result<()> {
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    let real_folder = args.folder.canonicalize()?;
    watcher.watch(&real_folder, RecursiveMode::Recursive)?;
    let format = args.write.to.unwrap_or(Format::Glb);
    let converter = Converter::new(&args.read, &args.write, format);
    let mut session = Session { args, converter, known: FxHashMap::default() };
    let mut pending = Pending::new(real_folder, args.folder.clone());
    if !args.write.quiet {
        console::say(&format!("Watching {}. Press Ctrl-C to stop.\n", shown(&args.folder)));
    }
    pending.add_all_in(&args.folder);
    while args.folder.is_dir() {
        session.settle(&mut pending);
        // With nothing pending, this sleeps until the next event.
        match events.recv_timeout(pending.time_to_next().unwrap_or(Duration::MAX)) {
            Ok(event) => pending.note(&event?, session.known.keys()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}

/// The last whole compile of a Halo level.
struct Compile {
    output: PathBuf,
    problems: Vec<Problem>,
    source: Option<PathBuf>,
    /// When its error file went away, if it has.
    deleted: Option<SystemTime>,
}

impl Compile {
    /// Tool also deletes the file as it starts, so a deletion was a clean compile only if an export followed it.
    fn baseline(&self) -> &[Problem] {
        let exported = self.source.as_ref().and_then(|source| source.metadata().ok()?.modified().ok());
        if self.deleted.zip(exported).is_some_and(|(deleted, exported)| exported > deleted) {
            &[]
        } else {
            &self.problems
        }
    }
}

struct Session<'s> {
    args: &'s WatchArgs,
    converter: Converter<'s>,
    known: FxHashMap<PathBuf, Compile>,
}

impl Session<'_> {
    fn settle(&mut self, pending: &mut Pending) {
        let due = pending.take_due();
        if due.is_empty() {
            return;
        }
        // Names are given as for the whole folder, so that clashes are seen.
        let plan =
            plan::gather(std::slice::from_ref(&self.args.folder), self.args.output.as_deref(), self.converter.format);
        self.converter.inputs = plan.inputs;
        let jobs: FxHashMap<_, _> = plan.jobs.iter().map(|job| (&job.input, job)).collect();
        for (input, has_waited) in due {
            match jobs.get(&input) {
                Some(job) => {
                    let model = Model::open(&input, &self.args.read.options(job.searched.as_deref()));
                    if !has_waited && model.as_ref().map_or(true, looks_unfinished) {
                        pending.wait_longer(input);
                    } else {
                        self.convert(job, model);
                    }
                }
                None => self.clear(input),
            }
        }
    }

    fn convert(&mut self, job: &Job, model: wrlconv::Result<Model>) {
        let was_halo = self.known.contains_key(&job.input);
        let is_halo =
            model.as_ref().is_ok_and(|model| model.profile == Profile::Halo || was_halo && model.nodes.is_empty());
        let is_whole = model.as_ref().is_ok_and(|model| !has_warning(model, WarningCode::Truncated));
        let source = model.as_ref().ok().and_then(|model| model.source.clone());
        let outcome = self.converter.convert_with(job, |_| model);
        let output = job.output.clone().ok().filter(|_| is_halo && outcome.status == Status::Converted);
        let before = self.known.get(&job.input).map_or(&[][..], Compile::baseline);
        // What is missing from a file that is cut off may not be fixed, so it is not compared.
        self.report(
            &outcome,
            output.as_ref().filter(|_| is_whole).map(|_| Changes::between(before, outcome.problems())),
        );
        if let Some(output) = output {
            let problems = if is_whole { outcome.problems.unwrap_or_default() } else { before.to_vec() };
            self.known.insert(job.input.clone(), Compile { output, problems, source, deleted: None });
        }
    }

    /// Empties the output of a Halo file that is gone. The output of any other model stays.
    fn clear(&mut self, input: PathBuf) {
        let Some(compile) =
            self.known.get(&input).filter(|compile| compile.deleted.is_none() && compile.output.exists())
        else {
            return;
        };
        let job = Job { input, searched: None, output: Ok(compile.output.clone()) };
        let nothing =
            Model::from_bytes("#VRML V1.0 ascii\n", &Options { profile: Some(Profile::Halo), ..Options::default() });
        let outcome = self.converter.convert_with(&job, |_| {
            nothing.map(|mut model| {
                model.warnings.clear();
                model
            })
        });
        self.report(&outcome, Some(Changes::between(&compile.problems, &[])));
        self.known.entry(job.input).and_modify(|compile| compile.deleted = Some(SystemTime::now()));
    }

    fn report(&self, outcome: &Outcome, changes: Option<Changes>) {
        #[derive(serde::Serialize)]
        struct Line<'l> {
            #[serde(flatten)]
            outcome: &'l Outcome,
            changes: Option<Changes<'l>>,
        }
        console::say(&outcome.message(self.args.write.quiet));
        if self.args.write.json {
            console::print_json(&Line { outcome, changes });
        } else if let Some(changes) = changes.filter(|_| !self.args.write.quiet) {
            console::print(&changes.text(Path::new(&outcome.input)));
        }
    }
}

fn has_warning(model: &Model, code: WarningCode) -> bool {
    model.warnings.iter().any(|warning| warning.code == code)
}

fn looks_unfinished(model: &Model) -> bool {
    has_warning(model, WarningCode::Truncated) || model.nodes.is_empty()
}
