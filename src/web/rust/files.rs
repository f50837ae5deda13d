//! The caller's files, as the library's assets.

use std::path::{Component, Path, PathBuf};

use wasm_bindgen::prelude::wasm_bindgen;
use wrlconv::{Assets, Error, ErrorCode, Limits, Lookup, MemoryAssets, Result, names};

/// A file that is listed in this folder stands for its name in any folder.
const ANY_FOLDER: &str = "**";

#[wasm_bindgen]
extern "C" {
    /// The JavaScript side of one request.
    #[derive(Clone)]
    pub type Host;

    /// False once the file is known to be missing.
    #[wasm_bindgen(method, js_name = mayHave)]
    fn may_have(this: &Host, path: &str) -> bool;

    /// A file that is still to be loaded is empty.
    #[wasm_bindgen(method)]
    pub fn read(this: &Host, path: &str) -> Vec<u8>;

    /// Whether every file that was read had been loaded. If not, the request will come again.
    #[wasm_bindgen(method, js_name = isComplete)]
    pub fn is_complete(this: &Host) -> bool;

    #[wasm_bindgen(method)]
    pub fn write(this: &Host, name: &str, content: &[u8]);

    #[wasm_bindgen(method)]
    pub fn panicked(this: &Host, message: &str);
}

pub struct HostFiles {
    host: Host,
    /// The paths alone, if the host knows them all. Otherwise it is asked for each.
    listing: Option<MemoryAssets>,
    /// The file that is found in the place of any JMS or ASS file.
    source: Option<PathBuf>,
}

impl HostFiles {
    pub fn new(host: &Host, paths: Option<&[PathBuf]>, source: Option<&Path>) -> Self {
        let listing = paths.map(|paths| {
            let mut listing = MemoryAssets::default();
            for path in paths {
                listing.insert(path, []);
            }
            listing
        });
        Self { host: host.clone(), listing, source: source.map(Path::to_owned) }
    }

    fn find_path(&mut self, folder: &Path, relative: &Path) -> Lookup {
        let Some(listing) = &mut self.listing else {
            return match inside_root(&folder.join(relative)) {
                None => Lookup::Outside(folder.join(relative)),
                Some(path) if self.host.may_have(&path.to_string_lossy()) => Lookup::Found(path),
                Some(_) => Lookup::Missing,
            };
        };
        match (listing.find(folder, relative), relative.file_name()) {
            (Lookup::Missing, Some(name)) => listing.find(Path::new(ANY_FOLDER), Path::new(name)),
            (lookup, _) => lookup,
        }
    }
}

impl Assets for HostFiles {
    fn find(&mut self, folder: &Path, relative: &Path) -> Lookup {
        let is_level = names::has_extension(relative, "jms") || names::has_extension(relative, "ass");
        match self.source.clone() {
            Some(source) if is_level => self.find_path(Path::new(""), &source),
            _ => self.find_path(folder, relative),
        }
    }

    fn read(&self, path: &Path, limits: &Limits) -> Result<Vec<u8>> {
        let content = self.host.read(&path.to_string_lossy());
        if content.len() > limits.input_bytes as usize {
            let message = format!("{} has more than {} bytes", path.display(), limits.input_bytes);
            return Err(Error::new(ErrorCode::Limit, message));
        }
        Ok(content)
    }
}

/// The path without `.` and `..`, unless it leads out of the folder that it starts in.
fn inside_root(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir if !plain.pop() => return None,
            _ => {}
        }
    }
    Some(plain)
}
