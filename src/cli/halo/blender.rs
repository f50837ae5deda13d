//! `wrlconv blender-import`: all that the Blender extension needs of one file, from one reading of it.
//!
//! It prints one line of JSON, whose messages name no flags, and writes files into a folder. A plain model gives an
//! [`Outcome`] and `model.glb`. An error file or a JMS gives what [`overlay`] describes. The extension and the program
//! are shipped together, so none of this is a stable interface.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::Report;
use wrlconv::scene::CheckedScene;
use wrlconv::summary::{Outcome, Status};
use wrlconv::{Error, Format, Input, Model, Options, Result, Warning, WriteOptions, names};

use super::overlay;
use crate::cli::args::BlenderArgs;
use crate::cli::console;
use crate::cli::open::catch_bugs;

#[derive(Serialize)]
struct ModelLine {
    #[serde(flatten)]
    outcome: Outcome,
    /// What to call the model's collection.
    name: String,
}

pub fn run(args: &BlenderArgs) -> bool {
    let result = catch_bugs(|| import(args));
    result.map_err(|error| overlay::print_failure(&args.file, error)).is_ok()
}

fn import(args: &BlenderArgs) -> Result<()> {
    // The revision is taken first, so that a change while the file is read counts as a new one next time.
    let revision = revision_of(&args.file);
    let options = args.read.options(None);
    match read(args, &options)? {
        Input::Model(model) => import_model(model, args),
        Input::Halo(mut report) => {
            let changes = overlay::track(&mut report, revision.as_deref(), &args.into)?;
            if args.objects {
                write_glb(&report.scene(&options)?, &args.read.write_options(), &args.into)?;
            }
            overlay::write(&args.file, &report, changes.as_ref(), &args.into)
        }
    }
}

fn read(args: &BlenderArgs, options: &Options) -> Result<Input> {
    if names::has_extension(&args.file, "jms") {
        Report::check_file(&args.file, None, options).map(Input::Halo)
    } else if args.reload && args.file.try_exists().is_ok_and(|exists| !exists) {
        Ok(Input::Halo(Report::without_errors(options.source.as_deref(), options)))
    } else {
        Input::open(&args.file, options)
    }
}

fn import_model(mut model: Model, args: &BlenderArgs) -> Result<()> {
    let options = WriteOptions { polygons: true, ..args.read.write_options() };
    let mut outcome = Outcome::new(&args.file, None);
    outcome.take_findings(&mut model, &options);
    outcome.warnings.extend(write_glb(&model.scene, &options, &args.into)?);
    outcome.status = Status::Converted;
    console::print_json(&ModelLine { outcome, name: names::stem(&args.file).to_string_lossy().into_owned() });
    Ok(())
}

fn write_glb(scene: &CheckedScene, options: &WriteOptions, folder: &Path) -> Result<Vec<Warning>> {
    let path = folder.join("model.glb");
    let file = File::create(&path).map_err(|cause| Error::io("write", &path, cause))?;
    wrlconv::write(scene, Format::Glb, options, BufWriter::new(file))
}

/// Text that changes whenever the file does.
fn revision_of(file: &Path) -> Option<String> {
    let metadata = fs::metadata(file).ok()?;
    Some(format!("{:?} {}", metadata.modified().ok(), metadata.len()))
}

/// `--overlay DIR` of `inspect` and `check`.
pub fn run_overlay(file: &Path, folder: &Path, read: impl FnOnce() -> Result<Input>) -> bool {
    let revision = revision_of(file);
    let result = catch_bugs(|| {
        let Input::Halo(mut report) = read()? else {
            console::print_json(&serde_json::json!({ "input": file, "error": null, "profile": "plain" }));
            return Ok(());
        };
        let changes = overlay::track(&mut report, revision.as_deref(), folder)?;
        overlay::write(file, &report, changes.as_ref(), folder)
    });
    result.map_err(|error| overlay::print_failure(file, error)).is_ok()
}
