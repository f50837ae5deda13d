//! The command line: a thin layer of arguments, file names and reports over the library.

mod addon;
mod advice;
mod args;
mod batch;
mod console;
mod convert;
mod depfile;
mod halo;
mod inputs;
mod inspect;
mod links;
mod man;
mod naming;
mod open;
mod outcome;
mod plan;
mod search;
mod stamp;
mod strict;
mod summary;
mod watch;
mod wildcards;
mod window;
mod workers;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};

/// The status by which shells know that Ctrl-C ended a program.
const INTERRUPTED: i32 = 130;

pub fn run() -> ExitCode {
    let mut cli = Cli::try_parse().unwrap_or_else(|message| args::exit_with(message));
    if cfg!(windows) {
        wildcards::expand_inputs(&mut cli);
    }
    leave_no_temporary_files();
    let succeeded = match cli.command {
        None => batch::run(&cli.convert),
        Some(Command::Inspect(args)) => inspect::run(&args),
        Some(Command::Check(args)) => halo::check::run(&args),
        Some(Command::Repair(args)) => halo::repair::run(&args),
        Some(Command::Watch(args)) => watch::run(&args),
        Some(Command::BlenderAddon(args)) => addon::run(&args),
        Some(Command::BlenderImport(args)) => halo::blender::run(&args),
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

fn leave_no_temporary_files() {
    _ = ctrlc::set_handler(|| console::exit(INTERRUPTED));
    // With this signal caught, a write past `ulimit -f` is an ordinary error.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}
