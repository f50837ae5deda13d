//! Converts one input.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use wrlconv::output::{self, Overwrite, Staged};
use wrlconv::summary::{Outcome, Status};
use wrlconv::{Format, Input, Model, Options, Result, Warning, WriteOptions};

use super::args::{ReadArgs, WriteArgs};
use super::inputs::STREAM;
use super::open::catch_bugs;
use super::plan::Job;
use super::stamp::{Remarks, Stamp};
use super::{advice, console, links};

/// What is the same for every input of a run.
pub struct Converter<'c> {
    read: &'c ReadArgs,
    write: &'c WriteArgs,
    pub format: Format,
    write_options: WriteOptions,
    /// The file or folder that was given with `-o`.
    typed_output: Option<&'c Path>,
    pub update: bool,
    pub dry_run: bool,
    /// Every input of the run, with links resolved. None of them is overwritten.
    pub inputs: FxHashSet<PathBuf>,
}

impl<'c> Converter<'c> {
    pub fn new(read: &'c ReadArgs, write: &'c WriteArgs, format: Format, typed_output: Option<&'c Path>) -> Self {
        Self {
            read,
            write,
            format,
            write_options: write.options(read),
            typed_output,
            update: false,
            dry_run: false,
            inputs: FxHashSet::default(),
        }
    }

    /// Converts what `read` gives. `read` is not called if the output is known to be up to date.
    pub fn convert_with(&self, job: &Job, read: impl FnOnce(&Options) -> Result<Input>) -> Outcome {
        let mut outcome = Outcome::new(&job.input, job.output.as_deref().ok());
        match catch_bugs(|| self.attempt(job, read, &mut outcome)) {
            Ok(status) => outcome.status = status,
            Err(error) => outcome.error = Some(error),
        }
        outcome
    }

    fn attempt(
        &self,
        job: &Job,
        read: impl FnOnce(&Options) -> Result<Input>,
        outcome: &mut Outcome,
    ) -> Result<Status> {
        let output = job.output.clone()?;
        let options = self.read.options(job.searched.as_deref());
        links::check_input(&job.input, job.searched.as_deref(), &options)?;
        let stamp = self.stamp(&job.input, &output, &options);
        if let Some(remarks) = stamp.as_ref().and_then(Stamp::current_remarks) {
            remarks.repeat_in(outcome);
            return self.check_strict(outcome).map(|()| Status::Skipped);
        }

        let input = read(&options)?;
        outcome.notes = advice::unused_options(&options, &input);
        let mut model = input.into_model(&options)?;
        outcome.notes.extend(advice::on_writing(&model, self.format, &self.write_options));
        outcome.take_findings(&mut model, &self.write_options);

        if *output == *STREAM {
            self.write_to_stream(&model, outcome)
        } else {
            let input_folder = job.searched.as_deref().unwrap_or(links::folder_of(&job.input));
            let typed = self.typed_output.unwrap_or(input_folder);
            let asset_root = options.asset_root.as_deref().unwrap_or(input_folder);
            let overwrite = Overwrite {
                force: self.write.force,
                protected: Some(&|file| self.inputs.contains(file) || model.was_read_from(file)),
                check_links: Some(&|file| links::check_output(file, typed, asset_root)),
            };
            self.write_to_files(&model, &output, overwrite, stamp, outcome)
        }
    }

    fn stamp(&self, input: &Path, output: &Path, options: &Options) -> Option<Stamp> {
        if !self.update || input == STREAM || output == STREAM {
            return None;
        }
        Stamp::new(input, output, &format!("{options:?} {:?} {:?}", self.format, self.write_options))
    }

    fn write_to_stream(&self, model: &Model, outcome: &mut Outcome) -> Result<Status> {
        // What has gone down a pipe cannot be taken back, so --strict tries it out first.
        let tries_first = self.write.strict.is_on() || self.dry_run;
        if tries_first {
            self.add_losses(wrlconv::write(&model.scene, self.format, &self.write_options, io::sink())?, outcome)?;
        }
        if self.dry_run {
            return Ok(Status::Planned);
        }
        let losses = wrlconv::write(&model.scene, self.format, &self.write_options, console::Stdout)?;
        if !tries_first {
            self.add_losses(losses, outcome)?;
        }
        Ok(Status::Converted)
    }

    fn write_to_files(
        &self,
        model: &Model,
        output: &Path,
        overwrite: Overwrite,
        stamp: Option<Stamp>,
        outcome: &mut Outcome,
    ) -> Result<Status> {
        if self.dry_run {
            let losses = output::dry_run(&model.scene, self.format, &self.write_options, output, overwrite)?;
            self.add_losses(losses, outcome)?;
            return Ok(Status::Planned);
        }
        let mut staged = Staged::scene(&model.scene, self.format, &self.write_options, output, overwrite)?;
        self.add_losses(std::mem::take(&mut staged.warnings), outcome)?;

        // A stamp holds no Halo problems, so a file that has some is read on each run, to report them.
        let stamp = stamp.filter(|_| outcome.problems().is_empty());
        let stamp = stamp.and_then(|stamp| Some((stamp, staged.digests().ok()?)));
        let status = if self.update && staged.changes_nothing() {
            Status::Skipped
        } else {
            staged.commit()?;
            Status::Converted
        };
        if let Some((stamp, outputs)) = stamp {
            stamp.save(model.references.clone(), outputs, Remarks::of(outcome));
        }
        Ok(status)
    }

    /// Adds what the format could not hold to the warnings, which are then complete, and applies `--strict`.
    fn add_losses(&self, losses: Vec<Warning>, outcome: &mut Outcome) -> Result<()> {
        outcome.warnings.extend(losses);
        self.check_strict(outcome)
    }

    fn check_strict(&self, outcome: &Outcome) -> Result<()> {
        self.write.strict.check(&outcome.warnings, &self.read.options(None))
    }
}
