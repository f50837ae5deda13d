//! Gives each input an output that no other input has.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::{Error, ErrorCode, Format};

use super::search;

/// An input, and the folder argument that it was found in, if it was not named itself.
pub type Found<'f> = (&'f Path, Option<&'f Path>);

/// How much of an input's path goes into its output's. It starts with the least, and grows while outputs clash.
#[derive(Clone, Copy, Default)]
struct Detail {
    has_full_name: bool,
    /// How many of the folders above the mirrored ones are kept.
    folders: usize,
}

/// Inputs that still clash with this many folders in their names fail.
const MOST_FOLDERS: usize = 32;

pub fn outputs(inputs: &[Found], mirror: Option<&Path>, format: Format) -> Vec<Result<PathBuf, Error>> {
    let mut details = vec![Detail::default(); inputs.len()];
    loop {
        let outputs: Vec<_> =
            inputs.iter().zip(&details).map(|(&found, &detail)| output(found, detail, mirror, format)).collect();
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
fn add_detail(rivals: &[usize], inputs: &[Found], details: &mut [Detail]) -> bool {
    // A VRML file keeps its name against an Inventor file, so Inventor files give way first.
    let is_short_inventor =
        |&rival: &usize| search::has_inventor_name(inputs[rival].0) && !details[rival].has_full_name;
    let inventor: Vec<_> = rivals.iter().copied().filter(is_short_inventor).collect();
    let rivals = if inventor.is_empty() { rivals } else { &inventor };

    let folders_differ = rivals.iter().any(|&rival| inputs[rival].0.parent() != inputs[rivals[0]].0.parent());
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
    let (mut taken, mut results) = (FxHashSet::default(), Vec::new());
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

fn output((input, searched): Found, detail: Detail, mirror: Option<&Path>, format: Format) -> PathBuf {
    let own_folder = input.parent().unwrap_or(Path::new(""));
    let folder = mirror.map_or(own_folder.to_owned(), |mirror| {
        let root = searched.unwrap_or(own_folder);
        let real_root = (detail.folders > 0).then(|| real_folder(root)).flatten().unwrap_or_default();
        let above: Vec<_> = real_root.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let kept = &above[above.len().saturating_sub(detail.folders)..];
        let inside = own_folder.strip_prefix(root).unwrap_or(Path::new(""));
        mirror.components().chain(kept.iter().copied()).chain(inside.components()).collect()
    });
    let mut name =
        if detail.has_full_name { input.file_name().unwrap_or_default().into() } else { search::stem(input) };
    let is_beside_input =
        || mirror.is_none() || real_folder(&folder).is_some_and(|real| Some(real) == real_folder(own_folder));
    if format == Format::Vrml2 && is_beside_input() {
        name.push(".v2");
    }
    name.push(format!(".{}", format.extension()));
    folder.join(name)
}
