//! Decides from the arguments where each input is converted to.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wrlconv::{Error, Format};

use super::args::{ConvertArgs, WriteArgs, usage_error};
use super::inputs::{self, Inputs, STREAM};
use super::naming;

pub struct Job {
    pub input: PathBuf,
    /// The folder argument that the input was found in.
    pub searched: Option<PathBuf>,
    /// The output, or why there can be none.
    pub output: Result<PathBuf, Error>,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    pub format: Format,
    /// Every input, with links resolved.
    pub inputs: FxHashSet<PathBuf>,
    /// What was passed over, and the options that have no effect.
    pub notes: Vec<String>,
}

pub fn plan(args: &ConvertArgs) -> Plan {
    let file = single_output(args);
    let format = format_for(file, &args.write);
    let inputs = inputs::from_args(&args.input);
    let outputs = match file {
        Some(file) => vec![Ok(file.to_owned())],
        None => naming::outputs(&inputs.found, args.output.as_deref(), format),
    };
    let mut plan = pair_up(inputs, outputs, format);
    if file.is_some_and(|file| file == STREAM) {
        if args.depfile.is_some() {
            usage_error("--depfile needs an output that has a name; name a file with -o");
        }
        for (option, is_given) in [("--update", args.update), ("--force", args.write.force)] {
            if is_given {
                plan.notes.push(format!("{option} has no effect on standard output"));
            }
        }
    }
    plan.inputs.extend(args.read.options(None).source.and_then(|source| source.canonicalize().ok()));
    plan
}

/// Plans to convert files and folders, under `mirror` or else in place.
pub fn gather(arguments: &[PathBuf], mirror: Option<&Path>, format: Format) -> Plan {
    let inputs = inputs::find(arguments, &[]);
    let outputs = naming::outputs(&inputs.found, mirror, format);
    pair_up(inputs, outputs, format)
}

fn pair_up(
    Inputs { found, unsearchable, notes }: Inputs,
    outputs: Vec<Result<PathBuf, Error>>,
    format: Format,
) -> Plan {
    // Each thread is given many paths at once, so that a few inputs wake no other thread.
    let inputs = found.par_iter().with_min_len(64).filter_map(|input| input.path.canonicalize().ok()).collect();
    let mut jobs = Vec::new();
    for (input, output) in found.into_iter().zip(outputs) {
        jobs.push(Job { input: input.path, searched: input.searched, output });
    }
    for (folder, error) in unsearchable {
        jobs.push(Job { input: folder, searched: None, output: Err(error) });
    }
    Plan { jobs, format, inputs, notes }
}

/// The output, if it is one file or stream and not a folder.
fn single_output(args: &ConvertArgs) -> Option<&Path> {
    let has_stdin = args.input.inputs.iter().any(|input| input == STREAM);
    let output = args.output.as_deref().or(has_stdin.then_some(Path::new(STREAM)))?;
    let is_one_file = inputs::single(&args.input).is_some();
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    let names_file = output == STREAM || !is_folder && (Format::of_path(output).is_some() || output.exists());
    if (names_file || has_stdin) && !is_one_file {
        usage_error("several inputs need a folder for -o, and cannot include standard input");
    }
    if has_stdin && is_folder && output != STREAM {
        usage_error("standard input has no name, so -o must name a file");
    }
    let has_other_extension =
        !is_folder && is_one_file && output.extension().is_some() && Format::of_path(output).is_none();
    if has_other_extension && args.write.to.is_none() {
        let extensions = Format::extensions_in_words();
        usage_error(&format!(
            "the output must end in {extensions}; end it in / for a folder, or give the format with --to"
        ));
    }
    (names_file || has_stdin || has_other_extension).then_some(output)
}

/// The format to write, given the output if that is one file or stream.
pub fn format_for(file: Option<&Path>, args: &WriteArgs) -> Format {
    let by_extension = file.and_then(Format::of_path);
    if by_extension.zip(args.to).is_some_and(|(named, asked)| named != asked) {
        usage_error("--to names another format than the output's extension does");
    }
    let format = args.to.or(by_extension).unwrap_or(Format::Glb);
    let is_stdout = file.is_some_and(|file| file == STREAM);
    if is_stdout && (args.json || format.is_binary() && std::io::stdout().is_terminal()) {
        usage_error(
            "standard output cannot take this model, since it is a terminal or has --json on it; name a file with -o",
        );
    }
    format
}
