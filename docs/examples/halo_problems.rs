//! Lists the problems in an error file from Halo's Tool, and saves them as a model. It fails if any is an error, so a
//! level's build script can stop on it.
//!
//! ```text
//! cargo run --example halo_problems -- tests/fixtures/halo/arena_errors.wrl target/arena.glb
//! ```

use std::error::Error;
use std::process::ExitCode;

use wrlconv::halo::Severity;
use wrlconv::{Model, Options, Profile};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &arguments[..] else { return Err("usage: halo_problems ERRORS.wrl OUTPUT.glb".into()) };

    let options = Options { profile: Some(Profile::Halo), ..Options::default() };
    let model = Model::open(input, &options)?;
    for problem in &model.problems {
        let [x, y, z] = problem.center;
        println!("{} at {x:.0} {y:.0} {z:.0}\n    {}", problem.name, problem.fix);
    }

    // Reading and writing each have their own warnings.
    let losses = model.save(output)?;
    for warning in model.warnings.iter().chain(&losses) {
        eprintln!("warning: {warning}");
    }

    let has_errors = model.problems.iter().any(|problem| problem.severity == Severity::Error);
    Ok(if has_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
