//! Data goes to standard output and messages to standard error, in colour only where that is wanted.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use wrlconv::{Error, Warning, WarningCode, is_unprintable, printable};
pub use wrlconv::{counted, listed};

use super::advice;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const HEADING: Style = Style::new().bold();

/// Whether any input has failed. If so, a closed pipe does not end the program with success.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Ends the program, and leaves no temporary file.
pub fn exit(status: i32) -> ! {
    wrlconv::output::abandon_unfinished_files();
    std::process::exit(status)
}

/// Ends the program quietly if the pipe was closed, as `head` does once it has read enough.
fn unless_closed<T>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => exit(HAS_FAILED.load(Ordering::Relaxed).into()),
        result => result,
    }
}

/// Standard output, for bytes.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush())
    }
}

/// Prints data. If that fails, so has the program.
pub fn print(text: &str) {
    if let Err(cause) = unless_closed(anstream::stdout().write_all(text.as_bytes())) {
        say(&error_text(None, &Error::io("write", Path::new("the output"), cause)));
        exit(1);
    }
}

pub fn print_json(value: &impl Serialize) {
    print(&json_line(value));
}

pub fn json_line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("reports have only text for keys");
    // JSON escapes the ASCII control characters, but lets the others through.
    let escape = |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    let line = if json.contains(is_unprintable) { json.chars().map(escape).collect() } else { json };
    line + "\n"
}

/// Prints a message. There is nowhere to report a failure to.
pub fn say(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A code as JSON and `--strict` spell it.
pub fn code_name(code: WarningCode) -> String {
    serde_json::json!(code).as_str().unwrap_or_default().to_owned()
}

/// The codes of some warnings, each once.
pub fn codes_text(warnings: &[Warning]) -> String {
    let mut names = Vec::new();
    for name in warnings.iter().map(|warning| code_name(warning.code)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(", ")
}

pub fn notes_text(notes: &[String]) -> String {
    notes.iter().map(|note| labelled(HEADING, "note", None, printable(note))).collect()
}

/// Makes the exit status a failure even if the reader of standard output goes away first.
pub fn note_failure() {
    HAS_FAILED.store(true, Ordering::Relaxed);
}

pub fn error_text(input: Option<&Path>, error: &Error) -> String {
    note_failure();
    labelled(BAD, "error", input, advice::error(error.clone()))
}

pub fn warnings_text(input: &Path, warnings: &[Warning]) -> String {
    warnings
        .iter()
        .map(|warning| advice::warning(warning.clone()))
        .map(|warning| labelled(DOUBTFUL, "warning", warning.location.is_none().then_some(input), warning))
        .collect()
}

fn labelled(style: Style, label: &str, input: Option<&Path>, message: impl Display) -> String {
    let subject = input.map(|input| shown(input) + ": ").unwrap_or_default();
    format!("{style}{label}:{style:#} {subject}{message}\n")
}
