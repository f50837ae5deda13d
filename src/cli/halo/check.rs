//! `wrlconv check`: the problems that Tool would find in a JMS file.

use std::path::Path;

use wrlconv::halo::Report;
use wrlconv::summary::Description;
use wrlconv::{Format, Input, Result};

use crate::cli::args::{CheckArgs, usage_error};
use crate::cli::convert::Converter;
use crate::cli::inputs::STREAM;
use crate::cli::open::catch_bugs;
use crate::cli::plan::{self, Job};
use crate::cli::{console, inspect, outcome};

/// Whether nothing would stop the compile.
pub fn run(args: &CheckArgs) -> bool {
    let format = args.output.as_deref().map(|output| format_for(output, args));
    let check = || Report::check_file(&args.file, args.kind_of_source, &args.read.options(None));
    match catch_bugs(|| show(check()?, format, args)) {
        Ok(would_compile) => would_compile,
        Err(error) => {
            inspect::failure(&args.file, error, args.write.json).print();
            false
        }
    }
}

fn show(mut report: Report, format: Option<Format>, args: &CheckArgs) -> Result<bool> {
    let would_compile = !report.stops_compile();
    let mut options = args.read.options(None);
    let mut written = String::new();
    if let Some((output, format)) = args.output.clone().zip(format) {
        let job = Job { input: args.file.clone(), searched: None, output: Ok(output) };
        let converter = Converter::new(&args.read, &args.write, format, args.output.as_deref());
        let mut outcome = converter.convert_with(&job, |_| Ok(Input::Halo(report.clone())));
        if let Some(error) = outcome.error {
            return Err(error);
        }
        outcome.notes.clear();
        written = outcome::message(&outcome, args.write.quiet || args.write.json);
        report.warnings = outcome.warnings;
    } else {
        options = inspect::as_the_file_is(options);
    }
    let description = Description::new(&args.file, Input::Halo(report), &options)?;
    let text = inspect::text_of(description, &args.list, args.write.json);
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
    if output != STREAM && args.write.to.is_none() && Format::of_path(output).is_none() {
        usage_error("-o must name a file with a format's extension, or add --to");
    }
    plan::format_for(Some(output), &args.write)
}
