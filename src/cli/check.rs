//! `wrlconv check`: the problems that Tool would find in a JMS file.

use std::io::IsTerminal;
use std::path::Path;

use wrlconv::{Format, Model, Options, Result, UpAxis};

use super::args::{CheckArgs, usage_error};
use super::convert::Converter;
use super::inputs::STREAM;
use super::open::catch_bugs;
use super::plan::Job;
use super::{console, inspect, overlay};

/// Whether nothing would stop the compile.
pub fn run(args: &CheckArgs) -> bool {
    let format = args.output.as_deref().map(|output| format_for(output, args));
    let given = args.read.options(None);
    // With nothing to write, the level is described as `inspect` describes a file: in its own axes, without markers.
    let options = if format.is_some() { given } else { Options { up: Some(UpAxis::Y), markers: false, ..given } };
    let check = || catch_bugs(|| Model::check(&args.file, args.kind_of_source, &options));
    if let Some(folder) = &args.list.overlay {
        return overlay::run(&args.file, folder, || check().map(Some));
    }
    match check().and_then(|model| report(model, format, &options, args)) {
        Ok(would_compile) => would_compile,
        Err(error) => {
            inspect::failure(&args.file, error, args.write.json).print();
            false
        }
    }
}

fn report(mut model: Model, format: Option<Format>, options: &Options, args: &CheckArgs) -> Result<bool> {
    let would_compile = !model.problems.iter().any(|problem| problem.stops_compile);
    let mut written = String::new();
    if let Some((output, format)) = args.output.clone().zip(format) {
        let job = Job { input: args.file.clone(), searched: None, output: Ok(output) };
        let mut outcome = Converter::new(&args.read, &args.write, format, args.output.as_deref())
            .convert_with(&job, |_| Ok(model.clone()));
        if let Some(error) = outcome.error {
            return Err(error);
        }
        outcome.notes.clear();
        written = outcome.message(args.write.quiet || args.write.json);
        model.warnings = outcome.warnings;
    }
    let text = inspect::describe(&args.file, model, options, Vec::new(), &args.list, args.write.json);
    if !would_compile {
        console::note_failure();
    }
    if args.write.json || !(args.write.quiet && would_compile) {
        let is_stdout_taken = args.output.as_deref() == Some(Path::new(STREAM));
        if is_stdout_taken { console::say(&text) } else { console::print(&text) }
    }
    console::say(&written);
    Ok(would_compile)
}

fn format_for(output: &Path, args: &CheckArgs) -> Format {
    let format = match (args.write.to, Format::of_path(output)) {
        (Some(asked), Some(named)) if asked != named => {
            usage_error("--to names another format than the output's extension does")
        }
        (None, None) if output != STREAM => usage_error("-o must name a file with a format's extension, or add --to"),
        (asked, named) => asked.or(named).unwrap_or(Format::Glb),
    };
    if output == STREAM && (args.write.json || std::io::stdout().is_terminal()) {
        usage_error("standard output cannot take this model, since it is a terminal or has --json on it");
    }
    format
}
