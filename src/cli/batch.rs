//! The main command: converts any number of inputs, and reports them in order.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressStyle};
use wrlconv::summary::Outcome;

use super::args::ConvertArgs;
use super::convert::Converter;
use super::depfile::Depfile;
use super::plan::{self, Job};
use super::summary::Summary;
use super::{advice, console, inputs, open, outcome, workers};

pub fn run(args: &ConvertArgs) -> bool {
    let single = inputs::single(&args.input);
    let quiet = args.write.quiet;
    workers::start(args.jobs, single.is_none());
    let plan = plan::plan(args);
    let mut converter = Converter::new(&args.read, &args.write, plan.format, args.output.as_deref());
    converter.update = args.update;
    converter.dry_run = args.dry_run;
    converter.inputs = plan.inputs;

    let is_attended = !quiet && !args.write.json && io::stdin().is_terminal() && io::stderr().is_terminal();
    let may_ask = is_attended && single.is_some_and(|input| input != inputs::STREAM && input.is_file());
    let read = if may_ask { open::open_asking } else { open::open };
    let convert = |job: &Job| converter.convert_with(job, |options| read(&job.input, options));

    let is_brief = single.is_none() && !args.verbose;
    let progress = progress_bar(plan.jobs.len(), quiet);
    let mut summary = Summary::default();
    let mut depfile = args.depfile.as_deref().filter(|_| !args.dry_run).map(Depfile::new);
    let report = |outcome: Outcome| {
        summary.add(&outcome);
        if let Some(depfile) = &mut depfile {
            depfile.add(&outcome);
        }
        progress.inc(1);
        progress.suspend(|| {
            let message = if is_brief { outcome::brief_message } else { outcome::message };
            console::say(&message(&outcome, quiet));
            if args.write.json {
                console::print_json(&advice::outcome(outcome));
            }
        });
    };
    workers::for_each_in_order(&plan.jobs, |job| &job.input, convert, report);
    progress.finish_and_clear();

    if !quiet {
        console::say(&console::notes_text(&plan.notes));
    }
    if plan.jobs.is_empty() {
        console::say(inputs::NONE_FOUND);
    } else if single.is_none() && !quiet {
        console::say(&summary.text(args.dry_run, is_brief));
    }
    if let Some(Err(error)) = depfile.map(|depfile| depfile.save(args.write.force)) {
        console::say(&console::error_text(None, &error));
        return false;
    }
    !summary.has_failures()
}

fn progress_bar(total: usize, quiet: bool) -> ProgressBar {
    // The bar also hides itself unless standard error is a terminal.
    let bar = if total > 1 && !quiet { ProgressBar::new(total as u64) } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} files, {eta} left");
    bar.with_style(style.expect("the template is valid"))
}
