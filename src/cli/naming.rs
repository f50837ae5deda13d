//! Gives each input an output that no other input has, whether of this run or of the input's own folder.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::names;
use wrlconv::{Error, ErrorCode, Format};

use super::inputs::Input;
use super::links::folder_of;
use super::search;

/// How much of an input's path goes into its output's. It starts with the least, and grows while outputs clash.
#[derive(Clone, Copy)]
struct Detail {
    has_full_name: bool,
    /// How many of the folders above the mirrored ones are kept.
    folders: usize,
}

/// Inputs that still clash with this many folders in their names fail.
const MOST_FOLDERS: usize = 32;

pub fn outputs(inputs: &[Input], mirror: Option<&Path>, format: Format) -> Vec<Result<PathBuf, Error>> {
    let stems = inputs.iter().map(|input| stem_without_case(&input.path)).collect();
    let mut neighbours = Neighbours { stems, folders: FxHashMap::default() };
    let mut details = Vec::new();
    for input in inputs {
        details.push(Detail { has_full_name: neighbours.has_rival(&input.path), folders: 0 });
    }
    loop {
        let outputs: Vec<_> =
            inputs.iter().zip(&details).map(|(input, &detail)| output(input, detail, mirror, format)).collect();
        let mut claims = FxHashMap::<_, Vec<usize>>::default();
        for (index, output) in outputs.iter().enumerate() {
            claims.entry(without_case(output)).or_default().push(index);
        }
        let mut has_changed = false;
        for rivals in claims.values().filter(|rivals| rivals.len() > 1) {
            has_changed |= add_detail(rivals, inputs, &mut details);
        }
        if !has_changed {
            return refuse_repeats(outputs);
        }
    }
}

/// Which of the files of one stem gets the short name. Where two of the first rank meet, neither does.
#[derive(PartialEq, PartialOrd)]
enum Rank {
    Vrml,
    Inventor,
    OtherName,
}

impl Rank {
    fn of(path: &Path) -> Self {
        if names::has_extension(path, "iv") {
            Self::Inventor
        } else if names::is_model(path) {
            Self::Vrml
        } else {
            Self::OtherName
        }
    }
}

/// The models that share a stem with an input, in each folder that has been listed.
struct Neighbours<'n> {
    stems: FxHashSet<Vec<u8>>,
    folders: FxHashMap<&'n Path, FilesByStem>,
}

type FilesByStem = FxHashMap<Vec<u8>, Vec<PathBuf>>;

impl<'n> Neighbours<'n> {
    /// Whether a model beside `input` has the same stem, and at least as good a claim to it.
    fn has_rival(&mut self, input: &'n Path) -> bool {
        let files = self.folders.entry(folder_of(input)).or_insert_with_key(|folder| list(folder, &self.stems));
        let Some(namesakes) = files.get(&stem_without_case(input)) else { return false };
        // The input is among these, though on Windows and macOS it may have been typed in another letter case.
        let own_name = name_without_case(input);
        let is_input = |file: &Path| name_without_case(file) == own_name;
        let has_claim = |file: &Path| Rank::of(file) <= Rank::of(input) && search::is_input(file);
        let claims = namesakes.iter().filter(|file| is_input(file) || has_claim(file)).count();
        claims > usize::from(names::is_model(input))
    }
}

fn list(folder: &Path, stems: &FxHashSet<Vec<u8>>) -> FilesByStem {
    let mut files = FilesByStem::default();
    for entry in Path::new(".").join(folder).read_dir().into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        let stem = stem_without_case(&name);
        if stems.contains(&stem) && names::is_model(&name) {
            files.entry(stem).or_default().push(folder.join(name));
        }
    }
    files
}

fn name_without_case(path: &Path) -> Vec<u8> {
    without_case(Path::new(path.file_name().unwrap_or_default()))
}

fn stem_without_case(path: &Path) -> Vec<u8> {
    without_case(Path::new(&names::stem(path)))
}

/// Letter case does not tell files apart on Windows or macOS. Bytes that are not UTF-8 do.
fn without_case(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        bytes.extend(chunk.valid().to_lowercase().bytes());
        bytes.extend(chunk.invalid());
    }
    bytes
}

/// Lengthens the output names of inputs that clash, and tells whether there was anything left to add.
fn add_detail(rivals: &[usize], inputs: &[Input], details: &mut [Detail]) -> bool {
    // A VRML file keeps its name against an Inventor file, so Inventor files give way first.
    let is_short_inventor =
        |&rival: &usize| names::has_extension(&inputs[rival].path, "iv") && !details[rival].has_full_name;
    let inventor: Vec<_> = rivals.iter().copied().filter(is_short_inventor).collect();
    let rivals = if inventor.is_empty() { rivals } else { &inventor };

    let folders_differ = rivals.iter().any(|&rival| inputs[rival].path.parent() != inputs[rivals[0]].path.parent());
    let mut has_changed = false;
    for &rival in rivals {
        let detail = &mut details[rival];
        if !detail.has_full_name {
            detail.has_full_name = true;
            has_changed = true;
        } else if folders_differ && detail.folders < MOST_FOLDERS {
            detail.folders += 1;
            has_changed = true;
        }
    }
    has_changed
}

fn refuse_repeats(outputs: Vec<PathBuf>) -> Vec<Result<PathBuf, Error>> {
    let mut taken = FxHashSet::default();
    let mut results = Vec::new();
    for output in outputs {
        results.push(if taken.insert(output.clone()) {
            Ok(output)
        } else {
            Err(Error::new(ErrorCode::WouldOverwrite, format!("another input also becomes {}", output.display())))
        });
    }
    results
}

/// A folder with links resolved. The folder of a bare name is the current one.
pub fn real_folder(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

fn output(Input { path: input, searched }: &Input, detail: Detail, mirror: Option<&Path>, format: Format) -> PathBuf {
    let own_folder = folder_of(input);
    let folder = mirror.map_or(own_folder.to_owned(), |mirror| {
        let root = searched.as_deref().unwrap_or(own_folder);
        let real_root = (detail.folders > 0).then(|| real_folder(root)).flatten().unwrap_or_default();
        let above: Vec<_> = real_root.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let kept = &above[above.len().saturating_sub(detail.folders)..];
        let inside = own_folder.strip_prefix(root).unwrap_or(Path::new(""));
        mirror.components().chain(kept.iter().copied()).chain(inside.components()).collect()
    });
    let stem = if detail.has_full_name { input.file_name().unwrap_or_default() } else { names::stem(input) };
    let mut name = stem.to_owned();
    let is_beside_input =
        || mirror.is_none() || real_folder(&folder).is_some_and(|real| Some(real) == real_folder(own_folder));
    if format == Format::Vrml2 && is_beside_input() {
        name.push(".v2");
    }
    name.push(format!(".{}", format.extension()));
    folder.join(name)
}
