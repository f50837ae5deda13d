//! Turns the files, folders, lists and patterns in the arguments into one list of inputs.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::output::is_unedited_output;
use wrlconv::{Error, is_own_output};

use super::args::{InputArgs, usage_error};
use super::console::shown;
use super::links::folder_of;
use super::naming::real_folder;
use super::search::{self, PassedOver};

/// The name of standard input, and of standard output.
pub const STREAM: &str = "-";

pub const NONE_FOUND: &str =
    "No .wrl, .wrz, .vrml, .iv or .wrl.gz files were found, other than any that wrlconv wrote.\n";

pub struct Input {
    pub path: PathBuf,
    /// The folder argument that it was found in, if it was not named itself.
    pub searched: Option<PathBuf>,
}

#[derive(Default)]
pub struct Inputs {
    pub found: Vec<Input>,
    /// The folders that could not be read.
    pub unsearchable: Vec<(PathBuf, Error)>,
    /// What was passed over, and the patterns that matched nothing.
    pub notes: Vec<String>,
}

/// The input, if the arguments name just one file or stream. Anything else is a batch.
pub fn single(args: &InputArgs) -> Option<&Path> {
    match &args.inputs[..] {
        [only] if !only.is_dir() && args.files_from.is_none() => Some(only),
        _ => None,
    }
}

pub fn from_args(args: &InputArgs) -> Inputs {
    if single(args).is_none() && args.inputs.iter().any(|input| input == STREAM) {
        usage_error("standard input cannot be one of several inputs");
    }
    let mut arguments = args.inputs.clone();
    if let Some(list) = &args.files_from {
        let listed = read_list(list).unwrap_or_else(|cause| usage_error(Error::io("read", list, cause).message()));
        arguments.extend(listed);
    }
    find(&arguments, &args.exclude)
}

/// The files among `arguments`, and those in the folders among them.
pub fn find(arguments: &[PathBuf], exclude: &[Pattern]) -> Inputs {
    let mut inputs = Inputs::default();
    let mut exclusions = Exclusions { patterns: exclude, have_matched: vec![false; exclude.len()] };
    let current_folder = std::env::current_dir().unwrap_or_default();
    for argument in arguments {
        let is_folder = argument.is_dir();
        let is_excluded = if is_folder {
            exclusions.match_path(argument, Some(argument))
        } else {
            // A file that is named goes with any of its folders, up to the current one.
            let mut parts = argument.ancestors().take_while(|part| !current_folder.starts_with(part));
            parts.any(|part| exclusions.match_path(part, None))
        };
        if is_excluded {
            continue;
        }
        if is_folder {
            for entry in search::candidates_in(argument, |path| exclusions.match_path(path, Some(argument))) {
                match entry {
                    Ok(path) => inputs.add_candidate(path, argument),
                    Err(failure) => inputs.unsearchable.push(failure),
                }
            }
        // A wildcard also matches what the last run wrote beside its inputs.
        } else if arguments.len() > 1 && argument.to_string_lossy().ends_with(".v2.wrl") && is_own_output(argument) {
            inputs.pass_over(argument, PassedOver::OwnOutput);
        } else {
            inputs.found.push(Input { path: argument.clone(), searched: None });
        }
    }
    for (pattern, has_matched) in exclude.iter().zip(exclusions.have_matched) {
        if !has_matched {
            inputs.notes.push(format!("--exclude {pattern} has no effect, since it matches no input"));
        }
    }
    inputs.found = without_repeats(inputs.found);
    inputs
}

impl Inputs {
    fn add_candidate(&mut self, path: PathBuf, searched: &Path) {
        match search::passed_over(&path) {
            Some(reason) => self.pass_over(&path, reason),
            None => self.found.push(Input { path, searched: Some(searched.to_owned()) }),
        }
    }

    fn pass_over(&mut self, path: &Path, reason: PassedOver) {
        let reason = match reason {
            PassedOver::OwnOutput if is_unedited_output(path) => return,
            PassedOver::OwnOutput => "it began as an output of wrlconv; to convert it, name it alone",
            PassedOver::BinaryInventor => "it is binary Open Inventor, and only the ASCII form can be read",
        };
        self.notes.push(format!("{} was passed over, since {reason}", shown(path)));
    }
}

/// A file that two arguments lead to is taken once. A link to it has a name of its own, and so counts as another.
fn without_repeats(inputs: Vec<Input>) -> Vec<Input> {
    let mut seen = FxHashSet::default();
    let mut real_folders = FxHashMap::default();
    let mut kept = Vec::new();
    for input in inputs {
        let folder = folder_of(&input.path).to_owned();
        let real_path =
            match (real_folders.entry(folder).or_insert_with_key(|key| real_folder(key)), input.path.file_name()) {
                (Some(real), Some(name)) => real.join(name),
                _ => input.path.clone(),
            };
        if seen.insert(real_path) {
            kept.push(input);
        }
    }
    kept
}

struct Exclusions<'e> {
    patterns: &'e [Pattern],
    have_matched: Vec<bool>,
}

impl Exclusions<'_> {
    /// Whether a pattern matches the name, the path from the `searched` folder, or the whole path.
    fn match_path(&mut self, path: &Path, searched: Option<&Path>) -> bool {
        const OPTIONS: MatchOptions =
            MatchOptions { case_sensitive: false, require_literal_separator: true, require_literal_leading_dot: false };
        let Some(name) = path.file_name() else { return false };
        let inside = searched.and_then(|searched| path.strip_prefix(searched).ok());
        let mut is_excluded = false;
        for (pattern, has_matched) in self.patterns.iter().zip(&mut self.have_matched) {
            let matches = |form: &Path| pattern.matches_with(&without_dot(form).to_string_lossy(), OPTIONS);
            // The folders above a searched one play no part, though `**/drafts/**` would match them in a full path.
            let sees_above = searched.is_some() && path.has_root() && !Path::new(pattern.as_str()).has_root();
            if matches(Path::new(name)) || inside.is_some_and(matches) || !sees_above && matches(path) {
                *has_matched = true;
                is_excluded = true;
            }
        }
        is_excluded
    }
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(Component::CurDir).unwrap_or(path)
}

/// The paths in a list, which line ends or else NUL bytes part.
fn read_list(list: &Path) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list == STREAM {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(list)?;
    }
    // PowerShell writes UTF-16. Without a byte order mark, the bytes are left alone, since a name need not be text.
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let names = bytes.split(|byte| separators.contains(byte)).filter(|name| !name.trim_ascii().is_empty());
    Ok(names.map(|name| if name == STREAM.as_bytes() { "./-".into() } else { path_from(name) }).collect())
}

#[cfg(unix)]
fn path_from(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
