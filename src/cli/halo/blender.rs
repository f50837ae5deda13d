//! `wrlconv blender-import`: all that the Blender extension needs of one file, from one reading of it.
//!
//! It prints one line of JSON, whose messages name no flags, and writes files into a folder. A plain model gives an
//! [`Outcome`] and `model.glb`. An error file or a JMS gives what [`overlay`] describes. The extension and the program
//! are shipped together, so none of this is a stable interface.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::{LevelFiles, Report};
use wrlconv::scene::CheckedScene;
use wrlconv::summary::{Outcome, Status};
use wrlconv::{Encoding, Error, ErrorCode, Format, Input, Model, Options, Result, Warning, WriteOptions, names};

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
    result.map_err(|error| console::print_json(&serde_json::json!({ "error": error }))).is_ok()
}

fn import(args: &BlenderArgs) -> Result<()> {
    let mut options = args.read.options(None);
    if let Some(label) = &args.encoding_label {
        options.encoding = encoding(label)?;
    }
    if args.reload && is_deleted_error_file(&args.file) {
        // Objects stand for the error file alone.
        let source = options.source.clone().or_else(|| LevelFiles::of(&args.file).jms()).filter(|_| !args.objects);
        let revision = source.as_deref().and_then(revision_of);
        return import_report(Report::without_errors(source.as_deref(), &options), revision, options, args);
    }
    // The revision is taken first, so that a change while the file is read counts as a new one next time.
    let revision = revision_of(&args.file);
    if names::is_jms(&args.file) {
        return import_report(Report::check_file(&args.file, None, &options)?, revision, options, args);
    }
    match Input::open(&args.file, &options)? {
        Input::Model(model) => import_model(model, args),
        Input::Halo(report) => import_report(report, revision, options, args),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message = format!("{label} is not the name of an encoding, such as windows-1252 or shift_jis");
        Error::new(ErrorCode::BadOption, message)
    })
}

/// Without its folder, a file is on a drive that is away, which says nothing about the level.
fn is_deleted_error_file(file: &Path) -> bool {
    !names::is_jms(file) && file.try_exists().is_ok_and(|exists| !exists) && file.parent().is_some_and(Path::is_dir)
}

fn import_report(mut report: Report, revision: Option<String>, options: Options, args: &BlenderArgs) -> Result<()> {
    let changes = overlay::track(&mut report, revision.as_deref(), &args.history)?;
    if args.objects {
        // The dialog's unit is for models. A level's objects must lie where the overlay would.
        let scene = report.scene(&Options { units: None, ..options })?;
        // Flat normals would part the level into loose triangles.
        write_glb(&scene, &WriteOptions { flat_normals: false, ..WriteOptions::default() }, &args.into)?;
    }
    overlay::write(&args.file, &report, changes.as_ref(), &args.into)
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
