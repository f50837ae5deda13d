//! Expands `*` and `?` in the inputs, which Windows shells leave to the program. Other arguments stay as they were
//! typed, since `--exclude` takes a pattern of its own.

use std::path::{Component, Path, PathBuf};

use glob::MatchOptions;

use super::args::{Cli, Command, usage_error};

pub fn expand_inputs(cli: &mut Cli) {
    match &mut cli.command {
        None => expand_all(&mut cli.convert.input.inputs),
        Some(Command::Inspect(args)) => expand_all(&mut args.input.inputs),
        Some(Command::Check(args)) => expand_one(&mut args.file),
        Some(Command::Watch(args)) => expand_one(&mut args.folder),
        Some(_) => {}
    }
}

fn expand_all(inputs: &mut Vec<PathBuf>) {
    *inputs = inputs.iter().flat_map(|input| matches(input)).collect();
}

fn expand_one(input: &mut PathBuf) {
    match &matches(input)[..] {
        [only] => input.clone_from(only),
        _ => usage_error(&format!("{} matches several names, and this command takes one", input.display())),
    }
}

/// The paths that `input` stands for. If it matches nothing, it stands for itself, and is reported as missing.
fn matches(input: &Path) -> Vec<PathBuf> {
    // The `?` in the prefix of `\\?\C:\a.wrl` is no wildcard.
    let has_wildcard = |part| matches!(part, Component::Normal(name) if name.to_string_lossy().contains(['*', '?']));
    let mut found = Vec::new();
    if input.components().any(has_wildcard) {
        // Brackets are part of a name on Windows, as in `map[1].wrl`.
        let pattern = input.to_string_lossy().replace('[', "[[]");
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        if let Ok(paths) = glob::glob_with(&pattern, options) {
            found.extend(paths.flatten());
        }
    }
    if found.is_empty() { vec![input.to_owned()] } else { found }
}
