//! The command line: a thin layer of arguments, file names and reports over the library.

mod addon;
mod advice;
mod args;
mod batch;
mod check;
mod console;
mod convert;
mod depfile;
mod inputs;
mod inspect;
mod man;
mod naming;
mod open;
mod outcome;
mod overlay;
mod plan;
mod problems;
mod search;
mod stamp;
mod strict;
mod summary;
mod watch;
mod window;
mod workers;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};

/// The status by which shells know that Ctrl-C ended a program.
const INTERRUPTED: i32 = 130;

pub fn run() -> ExitCode {
    let cli = Cli::try_parse_from(arguments()).unwrap_or_else(|message| args::exit_with(message));
    leave_no_temporary_files();
    let succeeded = match cli.command {
        None => batch::run(&cli.convert),
        Some(Command::Inspect(args)) => inspect::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Watch(args)) => watch::run(&args),
        Some(Command::BlenderAddon(args)) => addon::run(&args),
        Some(Command::ManPage) => man::write(&mut console::Stdout).is_ok(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wrlconv", &mut script);
            console::Stdout.write_all(&script).is_ok()
        }
    };
    if !succeeded {
        window::keep_open();
    }
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Windows shells leave wildcards to the program. Brackets alone do not count as one, so that a dropped `map[1].wrl` is
/// not taken for `map1.wrl`.
fn arguments() -> Vec<OsString> {
    let has_wildcard = std::env::args_os().any(|argument| argument.to_string_lossy().contains(['*', '?']));
    if has_wildcard { wild::args_os().collect() } else { std::env::args_os().collect() }
}

fn leave_no_temporary_files() {
    _ = ctrlc::set_handler(|| console::exit(INTERRUPTED));
    // With this signal caught, a write past `ulimit -f` is an ordinary error.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}
