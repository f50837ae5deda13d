//! Gives each input an output that no other input has.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wrlconv::{Error, ErrorCode, Format};

use super::search;

/// An input, and the folder argument that it was found in, if it was not named itself.
pub type Found<'f> = (&'f Path, Option<&'f Path>);

/// How much of an input's path goes into its output's. More does only where less would clash.
#[derive(Clone, Copy, Default)]
struct Detail {
    has_full_name: bool,
    /// How many of the folders above the mirrored ones are kept.
    folders: usize,
}

/// Clashes that this many folders do not settle are left to fail.
const MOST_FOLDERS: usize = 32;

pub fn outputs(inputs: &[Found], mirror: Option<&Path>, format: Format) -> Vec<Result<PathBuf, Error>> {
    let mut details = vec![Detail::default(); inputs.len()];
    loop {
        let outputs: Vec<_> =
            inputs.iter().zip(&details).map(|(&found, &detail)| output(found, detail, mirror, format)).collect();
        // Letter case does not tell files apart on Windows or macOS.
        let mut claims = FxHashMap::<String, Vec<usize>>::default();
        outputs
            .iter()
            .enumerate()
            .for_each(|(index, output)| claims.entry(output.to_string_lossy().to_lowercase()).or_default().push(index));
        let mut has_changed = false;
        for rivals in claims.values().filter(|rivals| rivals.len() > 1) {
            let folders_differ = rivals.iter().any(|&rival| inputs[rival].0.parent() != inputs[rivals[0]].0.parent());
            for &rival in rivals {
                let detail = &mut details[rival];
                let needs_folder = detail.has_full_name && folders_differ && detail.folders < MOST_FOLDERS;
                has_changed |= needs_folder || !detail.has_full_name;
                *detail = Detail { has_full_name: true, folders: detail.folders + usize::from(needs_folder) };
            }
        }
        if !has_changed {
            let mut taken = FxHashSet::default();
            let clash = |output: PathBuf| {
                Error::new(ErrorCode::WouldOverwrite, format!("another input also becomes {}", output.display()))
            };
            return outputs
                .into_iter()
                .map(|output| if taken.insert(output.clone()) { Ok(output) } else { Err(clash(output)) })
                .collect();
        }
    }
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
