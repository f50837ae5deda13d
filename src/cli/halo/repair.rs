//! `wrlconv repair`: writes a copy of a JMS file that is sealed as far as can be done, and says what changed.

use std::io::{IsTerminal, Write};
use std::path::Path;

use wrlconv::halo::{self, Extent, RepairSummary, Repaired};
use wrlconv::output::{Overwrite, Staged};
use wrlconv::{Error, Hint, Options, Result, Warning, WarningCode, printable};

use super::problems::{self, wrapped};
use crate::cli::args::{RepairArgs, usage_error};
use crate::cli::console::{self, GOOD, HEADING, counted, shown};
use crate::cli::inputs::STREAM;
use crate::cli::inspect;
use crate::cli::open::catch_bugs;

/// Whether nothing would stop the compile of the result.
pub fn run(args: &RepairArgs) -> bool {
    if args.output.as_deref() == Some(Path::new(STREAM)) && (args.json || std::io::stdout().is_terminal()) {
        usage_error("standard output cannot take the JMS, since it is a terminal or has --json on it");
    }
    catch_bugs(|| repair(args)).unwrap_or_else(|error| {
        inspect::failure(&args.file, error, args.json).print();
        false
    })
}

fn repair(args: &RepairArgs) -> Result<bool> {
    let file_output = args.output.as_deref().filter(|&output| output != STREAM);
    if let Some(output) = file_output {
        check_output(output, args)?;
    }
    let extent = if args.large { Extent::Large } else { Extent::Small };
    let options = Options { encoding: args.encoding, ..Options::default() };
    let repaired = halo::repair_file(&args.file, args.kind_of_source, extent, &options)?;

    let written = args.output.as_deref().filter(|_| !args.dry_run);
    match written {
        Some(output) if output == STREAM => {
            let printed = console::Stdout.write_all(&repaired.jms).and_then(|()| console::Stdout.flush());
            printed.map_err(|cause| Error::io("write", Path::new("the output"), cause))?;
        }
        Some(output) => Staged::bytes(output, &repaired.jms)?.commit()?,
        None => {}
    }
    let would_compile = !repaired.after.stops_compile();
    if !would_compile {
        console::note_failure();
    }
    let mut summary = repaired.summary(&args.file, written);
    summary.warnings.extend(file_output.and_then(|output| warning_if_beside(output, &args.file)));
    if args.json {
        console::print_json(&summary);
        return Ok(would_compile);
    }
    let report = report(&summary, &repaired);
    if written.is_some_and(|output| output == STREAM) {
        console::say(&report)
    } else {
        console::print(&report)
    }
    console::say(&console::warnings_text(&args.file, &summary.warnings));
    if let Some(output) = written.filter(|&output| output != STREAM) {
        console::say(&format!("Wrote {GOOD}{}{GOOD:#}\n", shown(output)));
    }
    Ok(would_compile)
}

fn check_output(output: &Path, args: &RepairArgs) -> Result<()> {
    let is_input = |file: &Path| args.file.canonicalize().is_ok_and(|input| input == file);
    let overwrite = Overwrite { force: args.force, protected: Some(&is_input), check_links: None };
    overwrite.check(output).map_err(|error| match error.hint() {
        Some(Hint::Force) => {
            error.with_message(format!("{} exists, and a JMS has no mark of who wrote it", output.display()))
        }
        _ => error,
    })
}

fn warning_if_beside(output: &Path, input: &Path) -> Option<Warning> {
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let message = "the output is in the same folder, and Tool compiles every JMS there; move one of the two away first";
    (folder(output)? == folder(input)?).then(|| Warning {
        code: WarningCode::BesideInput,
        message: message.into(),
        location: None,
        count: 1,
        hint: None,
        excerpt: String::new(),
    })
}

/// Each change, so that it can be made in the source too, and then what is left.
fn report(summary: &RepairSummary, repaired: &Repaired) -> String {
    let fact = |label: &str, fact: &str| wrapped(&format!("{HEADING}{label:<10}{HEADING:#} "), fact, 11);
    let mut text = fact("File", &printable(&summary.input));
    text += &fact("Checked", &format!("as {}", problems::source_kind(summary.checked_as)));
    text += &fact("Found", &halo::verdict(repaired.before.problems()));
    text +=
        &fact(if summary.output.is_some() { "Made" } else { "Would make" }, &counted(summary.changes.len(), "change"));
    text.push('\n');
    for (number, change) in (1..).zip(summary.changes) {
        let [x, y, z] = change.center;
        let mark = if change.large { " (large)" } else { "" };
        let heading =
            format!("{HEADING}{}{HEADING:#}{mark} at {x:.1} {y:.1} {z:.1}, size {:.2}", change.label, change.size);
        text += &wrapped(&format!("{number:>4} "), &heading, 5);
        text += &wrapped("     ", &printable(&change.text), 5);
    }
    if !summary.changes.is_empty() {
        text.push('\n');
    }
    text += &fact("Left", &halo::verdict(summary.problems));
    if summary.large_changes_left > 0 {
        let more = counted(summary.large_changes_left, "more change");
        text += &fact("Note", &format!("--large makes {more}, such as wide fills. Look at those afterwards."));
    }
    text.extend(summary.notes.iter().map(|note| fact("Note", note)));
    text + &problems::report(summary.problems, false)
}
