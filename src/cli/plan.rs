//! Decides from the arguments which files are converted, and where to.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::{Error, Format, is_own_output};

use super::args::{ConvertArgs, usage_error};
use super::{naming, search};

/// The name of standard input, and of standard output.
pub const STREAM: &str = "-";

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
}

pub fn plan(args: &ConvertArgs) -> Plan {
    let file = single_output(args);
    let by_extension = file.and_then(Format::of_path);
    if by_extension.zip(args.write.to).is_some_and(|(a, b)| a != b) {
        usage_error("--to names another format than the output's extension does");
    }
    let format = args.write.to.or(by_extension).unwrap_or(Format::Glb);
    if file == Some(Path::new(STREAM)) && (args.write.json || format == Format::Glb && std::io::stdout().is_terminal())
    {
        usage_error(
            "standard output cannot take this model, since it is a terminal or has --json on it; name a file with -o",
        );
    }
    let mut plan = match file {
        Some(file) => {
            let job = Job { input: args.inputs[0].clone(), searched: None, output: Ok(file.to_owned()) };
            Plan { jobs: vec![job], format, inputs: FxHashSet::default() }
        }
        None => gather(&args.inputs, args.output.as_deref(), format),
    };
    plan.inputs.extend(args.read.options(None).source.and_then(|source| source.canonicalize().ok()));
    plan
}

/// The output, if it is one file or stream and not a folder.
fn single_output(args: &ConvertArgs) -> Option<&Path> {
    let has_stdin = args.inputs.iter().any(|input| input == STREAM);
    let output = args.output.as_deref().or(has_stdin.then_some(Path::new(STREAM)))?;
    let is_one_file = matches!(&args.inputs[..], [only] if !only.is_dir());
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
        usage_error(
            "the output must end in .glb, .gltf, .obj or .wrl; end it in / for a folder, or give the format with --to",
        );
    }
    (names_file || has_stdin || has_other_extension).then_some(output)
}

/// Plans to convert files and folders, under `mirror` or else in place.
pub fn gather(arguments: &[PathBuf], mirror: Option<&Path>, format: Format) -> Plan {
    let (mut found, mut unsearchable) = (Vec::new(), Vec::new());
    for argument in arguments {
        if argument.is_dir() {
            for entry in search::inputs_in(argument) {
                match entry {
                    Ok(input) => found.push((input, Some(argument.as_path()))),
                    Err((input, error)) => unsearchable.push(Job { input, searched: None, output: Err(error) }),
                }
            }
        // A wildcard also matches what the last run wrote beside its inputs.
        } else if arguments.len() == 1 || !(argument.to_string_lossy().ends_with(".v2.wrl") && is_own_output(argument))
        {
            found.push((argument.clone(), None));
        }
    }
    // A file that two arguments lead to is converted once. A link to it has a name of its own, and so an output.
    let (mut seen, mut real_folders) = (FxHashSet::default(), FxHashMap::default());
    let mut real_name = |input: &Path| {
        let (folder, name) = input.parent().zip(input.file_name())?;
        let real = real_folders.entry(folder.to_owned()).or_insert_with(|| naming::real_folder(folder));
        Some(real.as_ref()?.join(name))
    };
    found.retain(|(input, _)| seen.insert(real_name(input).unwrap_or_else(|| input.clone())));
    let outputs = naming::outputs(
        &found.iter().map(|(input, searched)| (&**input, *searched)).collect::<Vec<_>>(),
        mirror,
        format,
    );
    let inputs = found.par_iter().filter_map(|(input, _)| input.canonicalize().ok()).collect();
    let jobs = found.into_iter().zip(outputs).map(|((input, searched), output)| Job {
        input,
        searched: searched.map(Into::into),
        output,
    });
    Plan { jobs: jobs.chain(unsearchable).collect(), format, inputs }
}
