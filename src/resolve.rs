//! The one way to the files that a model refers to. It never uses the network, and never leaves the asset root.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::input;
use crate::limits::Limits;
use crate::report::{Error, OutsideFiles, Result, quote};

/// A file that a model refers to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The name as the model writes it.
    pub name: String,
    /// The folder that the name is relative to.
    pub folder: PathBuf,
    /// The file, with links resolved, if it was found.
    pub path: Option<PathBuf>,
}

impl Reference {
    /// Whether the name still leads to the same file, or still to none.
    pub fn is_current(&self) -> bool {
        Finder::default().find(&self.name, &self.folder).ok() == self.path
    }
}

/// Why a reference gives no file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unresolved {
    Missing,
    Ambiguous,
    Outside,
}

impl Unresolved {
    /// The same as [`reason`](Self::reason), for a `name` that a model's text holds.
    pub fn reason_for(self, name: &str) -> &'static str {
        let is_garbled = self == Self::Missing && name.contains(char::REPLACEMENT_CHARACTER);
        if is_garbled { "was not found, and its name is not UTF-8; save the model as UTF-8" } else { self.reason() }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Missing => "was not found",
            Self::Ambiguous => "matches several files that differ only in letter case",
            Self::Outside => "is outside the asset root",
        }
    }
}

pub(crate) struct Resolver {
    root: Option<PathBuf>,
    allowed: Vec<PathBuf>,
    finder: Finder,
    known: FxHashMap<(String, PathBuf), std::result::Result<PathBuf, Unresolved>>,
    references: Vec<Reference>,
    outside: Vec<(String, PathBuf)>,
}

impl Resolver {
    pub fn new(root: Option<&Path>, allowed: &[PathBuf]) -> Result<Self> {
        let real = |root: &Path| root.canonicalize().map_err(|cause| Error::io("open the asset root", root, cause));
        let (finder, known, references, outside) = Default::default();
        let allowed = allowed.iter().filter_map(|file| file.canonicalize().ok()).collect();
        Ok(Self { root: root.map(real).transpose()?, allowed, finder, known, references, outside })
    }

    /// Finds `name` for the file `from`. Text that came from no file has its references in the asset root.
    pub fn resolve(&mut self, name: &str, from: Option<&Path>) -> std::result::Result<PathBuf, Unresolved> {
        let folder = from.map(folder_of).or(self.root.as_deref()).unwrap_or(Path::new(".")).to_owned();
        let key = (name.to_owned(), folder.clone());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let mut found = self.finder.find(name, &folder);
        if let Ok(path) = &found
            && !self.root.as_ref().is_some_and(|root| path.starts_with(root))
            && !self.allowed.contains(path)
        {
            self.outside.push((name.to_owned(), path.clone()));
            found = Err(Unresolved::Outside);
        }
        self.references.push(Reference { name: name.to_owned(), folder, path: found.clone().ok() });
        self.known.insert(key, found.clone());
        found
    }

    /// The content of a file that [`resolve`](Self::resolve) has found.
    pub fn read(&mut self, path: &Path, limits: &Limits) -> Result<Vec<u8>> {
        input::read_file(path, limits)
    }

    /// Notes a file that the user named, which may be anywhere.
    pub fn admit(&mut self, path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.references.push(Reference { name, folder: folder_of(path).to_owned(), path: path.canonicalize().ok() });
        path.to_owned()
    }

    /// All that was asked for, where nothing was needed.
    pub fn into_references(self) -> Vec<Reference> {
        self.references
    }

    /// All that was asked for. Fails if any of it lay outside the root, and names a root that holds it all.
    pub fn finish(self) -> Result<Vec<Reference>> {
        let Some((name, first)) = self.outside.first() else { return Ok(self.references) };
        let start = self.root.clone().or_else(|| Path::new(".").canonicalize().ok()).unwrap_or_else(|| first.clone());
        let holds_all = |folder: &&Path| self.outside.iter().all(|(_, path)| path.starts_with(folder));
        let asset_root = dunce::simplified(start.ancestors().find(holds_all).unwrap_or(folder_of(first))).to_owned();
        let mut files: Vec<_> = self.outside.iter().map(|(_, path)| dunce::simplified(path).to_owned()).collect();
        files.sort();
        files.dedup();
        let message = format!("{} lies outside the folder that files may be read from", quote(name));
        Err(Error::outside_asset_root(message, OutsideFiles { files, asset_root }))
    }
}

/// The folder that a file is in, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Looks names up on disk, ignoring letter case and the direction of slashes.
#[derive(Default)]
pub(crate) struct Finder {
    listings: FxHashMap<PathBuf, FxHashMap<String, Vec<OsString>>>,
}

impl Finder {
    pub fn find(&mut self, name: &str, folder: &Path) -> std::result::Result<PathBuf, Unresolved> {
        let name = name.trim().replace('\\', "/");
        let decoded = percent_decode_str(&name).decode_utf8_lossy();
        let mut outcome = Err(Unresolved::Missing);
        for relative in [&*name, &*decoded].into_iter().flat_map(relative_forms) {
            if outcome == Err(Unresolved::Missing) {
                outcome = self.follow(relative, folder);
            }
        }
        outcome
    }

    fn follow(&mut self, relative: &str, folder: &Path) -> std::result::Result<PathBuf, Unresolved> {
        let mut path = folder.to_owned();
        for component in Path::new(relative).components() {
            match component {
                Component::Normal(name) if !path.join(name).exists() => {
                    let listing = self.listings.entry(path.clone()).or_insert_with(|| list(&path));
                    match listing.get(&name.to_string_lossy().to_lowercase()).map(Vec::as_slice) {
                        Some([only]) => path.push(only),
                        Some(_) => return Err(Unresolved::Ambiguous),
                        None => return Err(Unresolved::Missing),
                    }
                }
                Component::Prefix(_) | Component::RootDir => return Err(Unresolved::Missing),
                component => path.push(component),
            }
        }
        // Only a regular file will do: reading a pipe or a device might never end.
        path.canonicalize().ok().filter(|path| path.is_file()).ok_or(Unresolved::Missing)
    }
}

/// The paths, relative to the model's folder, that a name may mean.
fn relative_forms(name: &str) -> Vec<&str> {
    let file_name = name.rsplit(['/', ':']).next().unwrap_or(name);
    let local = name.strip_prefix("file:").filter(|rest| !rest.starts_with('/')).unwrap_or(name);
    match name.strip_prefix("//") {
        // Blender's mark for a relative path, or a network share.
        Some(relative) => vec![relative, file_name],
        None if local.starts_with('/') || local.contains(':') => vec![file_name],
        None => vec![local],
    }
}

fn list(folder: &Path) -> FxHashMap<String, Vec<OsString>> {
    let mut names = FxHashMap::<_, Vec<_>>::default();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        names.entry(entry.file_name().to_string_lossy().to_lowercase()).or_default().push(entry.file_name());
    }
    names
}
