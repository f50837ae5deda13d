//! Converts one input, and describes how that went.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;
use wrlconv::halo::Problem;
use wrlconv::scene::Counts;
use wrlconv::{
    Animation, AssetFolder, Error, ErrorCode, Format, Model, Options, Overwrite, Profile, Result, Version, Warning,
};

use super::advice;
use super::args::{ReadArgs, WriteArgs};
use super::console::{self, GOOD, counted, shown};
use super::plan::{Job, STREAM};
use super::stamp::Stamp;

/// What is the same for every input of a run.
pub struct Converter<'c> {
    pub read: &'c ReadArgs,
    pub write: &'c WriteArgs,
    pub format: Format,
    pub update: bool,
    /// Every input of the run, with links resolved.
    pub inputs: FxHashSet<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Converted,
    Skipped,
    Failed,
}

/// One line of `--json`.
#[derive(Serialize)]
pub struct Outcome {
    pub input: String,
    pub output: Option<String>,
    pub status: Status,
    pub profile: Option<Profile>,
    pub version: Option<Version>,
    pub counts: Option<Counts>,
    pub animations: Option<Vec<Animation>>,
    pub warnings: Vec<Warning>,
    pub error: Option<Error>,
    pub problems: Option<Vec<Problem>>,
}

pub fn open(input: &Path, options: &Options) -> Result<Model> {
    if input != STREAM {
        Model::open(input, options)
    } else if options.asset_root.is_some() {
        Model::from_reader(io::stdin().lock(), options)
    } else {
        // Standard input has no asset root. Looking in the working folder lets the error say which root to pass.
        Model::with_assets(io::stdin().lock(), AssetFolder::only(".", &options.allowed_files)?, options)
    }
}

pub fn expect_no_warnings(warnings: &[Warning]) -> Result<()> {
    match warnings.len() {
        0 => Ok(()),
        count => Err(Error::new(ErrorCode::Strict, format!("{}, and --strict allows none", counted(count, "warning")))),
    }
}

impl Converter<'_> {
    pub fn convert(&self, job: &Job) -> Outcome {
        self.convert_with(job, |options| open(&job.input, options))
    }

    /// Converts the model that `read` gives.
    pub fn convert_with(&self, job: &Job, read: impl FnOnce(&Options) -> Result<Model>) -> Outcome {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (input, output) = (text(&job.input), job.output.as_deref().ok().map(text));
        let mut outcome = Outcome {
            input,
            output,
            status: Status::Failed,
            profile: None,
            version: None,
            counts: None,
            animations: None,
            warnings: Vec::new(),
            error: None,
            problems: None,
        };
        let crashed =
            |_| Err(Error::new(ErrorCode::Internal, "wrlconv has a bug that this file brings out; please report it"));
        match catch_unwind(AssertUnwindSafe(|| self.attempt(job, read, &mut outcome))).unwrap_or_else(crashed) {
            Ok(status) => outcome.status = status,
            Err(error) => outcome.error = Some(advice::error(error)),
        }
        outcome
    }

    fn attempt(
        &self,
        job: &Job,
        read: impl FnOnce(&Options) -> Result<Model>,
        outcome: &mut Outcome,
    ) -> Result<Status> {
        let (output, options) = (job.output.clone()?, self.read.options(job.searched.as_deref()));
        let recipe = || format!("{options:?} {:?} {}", self.format, self.write.strict);
        let stamp = (self.update && *job.input != *STREAM && *output != *STREAM)
            .then(|| Stamp::new(&job.input, &output, &recipe()))
            .flatten();
        if stamp.as_ref().is_some_and(Stamp::is_current) {
            return Ok(Status::Skipped);
        }
        let mut model = read(&options)?;
        (outcome.profile, outcome.version, outcome.counts) =
            (Some(model.profile), Some(model.version), Some(model.scene.counts()));
        outcome.animations = Some(model.animations());
        (outcome.warnings, outcome.problems) =
            (model.warnings.drain(..).map(advice::warning).collect(), Some(std::mem::take(&mut model.problems)));
        let mut add_losses = |losses: Vec<Warning>| {
            outcome.warnings.extend(losses);
            if self.write.strict { expect_no_warnings(&outcome.warnings) } else { Ok(()) }
        };
        if *output == *STREAM {
            // What has gone down a pipe cannot be taken back, so --strict rehearses.
            if self.write.strict {
                add_losses(model.write(self.format, io::sink())?)?;
            }
            return add_losses(model.write(self.format, console::Stdout)?).map(|()| Status::Converted);
        }
        let mut staged = model.stage(
            &output,
            self.format,
            Overwrite { force: self.write.force, protected: Some(&|file| self.inputs.contains(file)) },
        )?;
        add_losses(std::mem::take(&mut staged.warnings))?;
        let files: Vec<_> = staged.paths().map(Path::to_owned).collect();
        let status = if self.update && staged.changes_nothing() {
            Status::Skipped
        } else {
            staged.commit().map(|()| Status::Converted)?
        };
        stamp.into_iter().for_each(|stamp| stamp.save(&model.references, &files));
        Ok(status)
    }
}

impl Outcome {
    pub fn problems(&self) -> &[Problem] {
        self.problems.as_deref().unwrap_or_default()
    }

    /// What to tell a person.
    pub fn message(&self, quiet: bool) -> String {
        let input = Path::new(&self.input);
        let (from, to) = (shown(input), shown(Path::new(self.output.as_deref().unwrap_or_default())));
        match (&self.error, self.status) {
            (Some(error), _) => {
                console::warnings_text(input, &self.warnings) + &console::error_text(Some(input), error)
            }
            _ if quiet => String::new(),
            (None, Status::Skipped) => format!("{from} -> {to}: up to date\n"),
            (None, _) => {
                console::warnings_text(input, &self.warnings)
                    + &format!("{from} -> {GOOD}{to}{GOOD:#}: {}\n", self.contents())
            }
        }
    }

    fn contents(&self) -> String {
        if self.profile == Some(Profile::Halo) {
            return format!("halo profile, {}", tally(self.problems()));
        }
        let Counts { triangles, lines, points, .. } = self.counts.unwrap_or_default();
        let drawn =
            [(triangles, "triangle"), (lines, "line"), (points, "point")].into_iter().filter(|&(count, _)| count > 0);
        drawn
            .map(|(count, noun)| counted(count, noun))
            .reduce(|list, next| list + ", " + &next)
            .unwrap_or("empty".into())
    }
}

/// How many problems there are, and of which kinds. They come sorted by kind.
pub fn tally(problems: &[Problem]) -> String {
    const KINDS_SHOWN: usize = 6;
    let kinds = problems
        .chunk_by(|a, b| a.kind == b.kind)
        .map(|alike| format!("{} {}", alike.len(), wrlconv::printable(&alike[0].kind)));
    let kinds: Vec<_> = kinds
        .enumerate()
        .take(KINDS_SHOWN + 1)
        .map(|(nth, kind)| if nth < KINDS_SHOWN { kind } else { "...".into() })
        .collect();
    counted(problems.len(), "problem")
        + &if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) }
}
