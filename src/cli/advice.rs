//! Advice that names this program's options: what may cure a failure, and what had no effect.
//!
//! Errors and warnings stay as the library gave them, and get these words only as they are printed.

use wrlconv::summary::Outcome;
use wrlconv::{Error, Format, Hint, Input, Model, Options, Profile, Warning, WriteOptions};

/// The error with its hint put into words.
pub fn error(error: Error) -> Error {
    let Some(hint) = error.hint() else { return error };
    let mut advice = words(hint).to_owned();
    if let Some(outside) = error.outside_files() {
        let root = outside.asset_root.display().to_string();
        let quotes = if root.contains(' ') { "\"" } else { "" };
        advice += &format!(" {quotes}{root}{quotes}");
    }
    let message = format!("{}; {advice}", error.message());
    error.with_message(message)
}

/// The warning with its hint put into words.
pub fn warning(mut warning: Warning) -> Warning {
    if let Some(hint) = warning.hint {
        warning.message += &format!("; {}", words(hint));
    }
    warning
}

/// The outcome with every hint put into words.
pub fn outcome(mut outcome: Outcome) -> Outcome {
    outcome.warnings = outcome.warnings.into_iter().map(warning).collect();
    outcome.error = outcome.error.map(error);
    outcome
}

/// A note for each option that made no difference to `input`.
pub fn unused_options(options: &Options, input: &Input) -> Vec<String> {
    let mut notes = Vec::new();
    let (unused, reason) = if input.file().profile == Profile::Plain {
        let halo_options = [
            ("--source", options.source.is_some()),
            ("--with-level", options.with_level),
            ("--markers", !options.markers),
        ];
        (halo_options, "on a plain model; it is for the error files of Halo's Tool")
    } else {
        let has_segments = options.segments != Options::default().segments;
        let plain_options =
            [("--segments", has_segments), ("--split", options.split), ("--animation", !options.animation)];
        (plain_options, "on the problems of a Halo level; it is for plain models")
    };
    for (option, is_given) in unused {
        if is_given {
            notes.push(format!("{option} has no effect {reason}"));
        }
    }
    for file in &options.allowed_files {
        let real = file.canonicalize().ok();
        if real.is_none() || input.references().iter().all(|reference| reference.path != real) {
            notes.push(format!("--allow {} has no effect, since no such file was asked for", file.display()));
        }
    }
    notes
}

/// Notes on how `model` is about to be written.
pub fn on_writing(model: &Model, format: Format, options: &WriteOptions) -> Vec<String> {
    let mut notes = Vec::new();
    if format.is_for_printing() && model.file.is_from_stepup && !model.scene.is_in_metres {
        notes.push(
            "KiCad's StepUp wrote this file, in units of 2.54 mm; pass --units kicad to print it at its real size"
                .into(),
        );
    }
    if options.triangulate && format == Format::Vrml2 {
        notes.push("--triangulate has no effect on VRML; it is for OBJ".into());
    }
    if !options.flat_normals && !matches!(format, Format::Glb | Format::Gltf) {
        notes.push(format!("--flat-normals has no effect on {format}; it is for glTF"));
    }
    notes
}

fn words(hint: Hint) -> &'static str {
    match hint {
        Hint::Force => "delete it, or pass --force to replace it",
        Hint::Stream => "to write to a stream, use `-o -`",
        Hint::AssetRoot => "if you trust this model, pass --asset-root",
        Hint::Source => "name it with --source",
        Hint::PlainProfile => "use --profile plain",
        Hint::Encoding => "name the file's encoding with --encoding, such as windows-1252 or shift_jis",
        Hint::Check => "use `wrlconv check` to find its problems",
        _ => "see --help",
    }
}
