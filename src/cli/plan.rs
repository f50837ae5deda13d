//! Decides which files are converted, and what each output is called.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::{Error, ErrorCode, Format, is_own_output};

use super::args::{ConvertArgs, usage_error};
use super::search;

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
    let (mut jobs, mut inputs) = (Vec::new(), FxHashSet::default());
    for argument in arguments {
        let searched = argument.is_dir().then(|| argument.clone());
        let found = if searched.is_some() { search::inputs_in(argument).collect() } else { vec![Ok(argument.clone())] };
        for found in found {
            let (input, output) =
                found.map_or_else(|(folder, error)| (folder, Err(error)), |input| (input, Ok(PathBuf::new())));
            jobs.push(Job { input, searched: searched.clone(), output });
        }
    }
    // A file that two arguments lead to is converted once. A link to it has a name of its own, and so an output.
    let mut seen = FxHashSet::default();
    jobs.retain(|job| seen.insert(std::path::absolute(&job.input).unwrap_or_else(|_| job.input.clone())));
    name_outputs(&mut jobs, mirror, format);

    // A wildcard also matches what the last run wrote.
    let outputs: FxHashSet<_> =
        jobs.iter().filter_map(|job| job.output.clone().ok().filter(|output| *output != job.input)).collect();
    jobs.retain(|job| !(outputs.contains(&job.input) && is_own_output(&job.input)));
    inputs.extend(jobs.iter().filter_map(|job| job.input.canonicalize().ok()));
    Plan { jobs, format, inputs }
}

/// How much of an input's path goes into its output's. More does only where less would clash.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Stem,
    FullName,
    FullNameInFolder,
}

fn name_outputs(jobs: &mut [Job], mirror: Option<&Path>, format: Format) {
    let mut jobs: Vec<_> = jobs.iter_mut().filter(|job| job.output.is_ok()).map(|job| (job, Detail::Stem)).collect();
    loop {
        let outputs: Vec<_> = jobs.iter().map(|(job, detail)| output_for(job, *detail, mirror, format)).collect();
        // Letter case does not tell files apart on Windows or macOS.
        let key = |output: &Path| std::path::absolute(output).unwrap_or_default().to_string_lossy().to_lowercase();
        let mut claims = FxHashMap::<String, Vec<usize>>::default();
        outputs.iter().enumerate().for_each(|(index, output)| claims.entry(key(output)).or_default().push(index));
        let mut has_changed = false;
        for rivals in claims.values().filter(|rivals| rivals.len() > 1) {
            let in_one_folder =
                rivals.iter().all(|&rival| jobs[rival].0.input.parent() == jobs[rivals[0]].0.input.parent());
            for &rival in rivals {
                let detail = &mut jobs[rival].1;
                let more =
                    if *detail == Detail::Stem || in_one_folder { Detail::FullName } else { Detail::FullNameInFolder };
                has_changed |= *detail != more && *detail != Detail::FullNameInFolder;
                *detail = if *detail == Detail::FullNameInFolder { *detail } else { more };
            }
        }
        if !has_changed {
            let mut taken = FxHashSet::default();
            for ((job, _), output) in jobs.into_iter().zip(outputs) {
                let clash = || {
                    Error::new(ErrorCode::WouldOverwrite, format!("another input also becomes {}", output.display()))
                };
                job.output = if taken.insert(output.clone()) { Ok(output) } else { Err(clash()) };
            }
            return;
        }
    }
}

fn output_for(job: &Job, detail: Detail, mirror: Option<&Path>, format: Format) -> PathBuf {
    let own_folder = job.input.parent().unwrap_or(Path::new(""));
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let folder = mirror.map_or(own_folder.to_owned(), |mirror| {
        let root = job.searched.as_deref().unwrap_or(own_folder);
        let root_name =
            (detail == Detail::FullNameInFolder).then(|| real(root)?.file_name().map(PathBuf::from)).flatten();
        let inside = own_folder.strip_prefix(root).unwrap_or(Path::new(""));
        mirror.iter().chain(root_name.iter().flatten()).chain(inside).collect()
    });
    let mut name = if detail == Detail::Stem {
        search::stem(&job.input)
    } else {
        job.input.file_name().unwrap_or_default().into()
    };
    if format == Format::Vrml2
        && (mirror.is_none() || real(&folder).is_some_and(|folder| Some(folder) == real(own_folder)))
    {
        name.push(".v2");
    }
    name.push(format!(".{}", format.extension()));
    folder.join(name)
}
