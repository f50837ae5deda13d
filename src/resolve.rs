//! The one way from a name in a model to a file. It never uses the network, and keeps a record of every name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::assets::{self, AssetFolder, Assets, Lookup};
use crate::digest::Digest;
use crate::input;
use crate::limits::Limits;
use crate::report::{Error, Result, quote};

/// A file that a model refers to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The name as the model writes it.
    pub name: String,
    /// The folder that the name is relative to.
    pub folder: PathBuf,
    /// The file, with links resolved, if it was found and may be read.
    pub path: Option<PathBuf>,
    /// The file, with links resolved, if it lies outside the asset root and so was not read.
    pub outside: Option<PathBuf>,
    /// The content that the file had when it was read.
    pub digest: Option<Digest>,
    /// The file that holds the name.
    from: Option<PathBuf>,
    root: PathBuf,
    /// Where the same name was looked for in vain. A file that turns up there takes this one's place.
    misses: Vec<Reference>,
}

impl Reference {
    /// Whether the name still leads to the same file on disk, or still to none. Its content is not looked at.
    pub fn is_current(&self) -> bool {
        self.leads_to_same_file() && self.misses.iter().all(Self::leads_to_same_file)
    }

    fn leads_to_same_file(&self) -> bool {
        let Ok(mut assets) = AssetFolder::new(&self.root, self.path.as_slice()) else { return false };
        match look_up(&mut assets, &self.name, &self.folder, self.from.as_deref()) {
            Lookup::Found(path) => self.path == Some(path),
            Lookup::Outside(path) => self.outside == Some(path),
            Lookup::Ambiguous | Lookup::Missing => self.path.is_none() && self.outside.is_none(),
        }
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
    assets: Box<dyn Assets>,
    /// Whether a file outside the asset root is passed over, like a missing one, and does not fail the model.
    skips_outside: bool,
    /// The answer for each name, and the file that holds that name.
    answers: FxHashMap<(String, Option<PathBuf>), std::result::Result<PathBuf, Unresolved>>,
    references: Vec<Reference>,
    /// What [`has`](Self::has) did not find, by name and then by folder.
    misses: FxHashMap<String, BTreeMap<PathBuf, Reference>>,
    digests: FxHashMap<PathBuf, Digest>,
    /// The files that the user named, which are read from disk wherever they are.
    admitted: Vec<PathBuf>,
}

impl Resolver {
    pub fn new(assets: Box<dyn Assets>, skips_outside: bool) -> Self {
        Self {
            assets,
            skips_outside,
            answers: FxHashMap::default(),
            references: Vec::new(),
            misses: FxHashMap::default(),
            digests: FxHashMap::default(),
            admitted: Vec::new(),
        }
    }

    /// Finds `name` for the file `from`. Text that came from no file has its references in the asset root.
    pub fn resolve(&mut self, name: &str, from: Option<&Path>) -> std::result::Result<PathBuf, Unresolved> {
        let key = (name.to_owned(), from.map(Path::to_owned));
        if let Some(answer) = self.answers.get(&key) {
            return answer.clone();
        }
        let (reference, answer) = self.find(name, from);
        self.references.push(reference);
        self.answers.insert(key, answer.clone());
        answer
    }

    /// Whether [`resolve`](Self::resolve) would give a file. A miss is not listed as a reference of its own.
    pub fn has(&mut self, name: &str, from: Option<&Path>) -> bool {
        let (reference, answer) = self.find(name, from);
        if answer.is_err() {
            self.misses.entry(name.to_owned()).or_default().insert(reference.folder.clone(), reference);
        }
        answer.is_ok()
    }

    /// Records a file that the user named, which may be anywhere.
    pub fn admit(&mut self, path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.references.push(Reference { path: path.canonicalize().ok(), ..self.reference(&name, Some(path)) });
        self.admitted.push(path.to_owned());
        path.to_owned()
    }

    /// The content of a file that [`resolve`](Self::resolve) or [`admit`](Self::admit) has given.
    pub fn read(&mut self, path: &Path, limits: &Limits) -> Result<Vec<u8>> {
        let (content, real_path) = if self.admitted.iter().any(|admitted| admitted == path) {
            (input::read_file(path, limits)?, path.canonicalize().unwrap_or_default())
        } else {
            (self.assets.read(path, limits)?, path.to_owned())
        };
        self.digests.entry(real_path).or_insert_with(|| Digest::of(&content));
        Ok(content)
    }

    /// Every name that was looked up, for a caller that can do without the files outside the asset root.
    pub fn into_references(mut self) -> Vec<Reference> {
        for reference in &mut self.references {
            reference.digest = reference.path.as_ref().and_then(|path| self.digests.get(path)).copied();
            reference.misses = self.misses.remove(&reference.name).unwrap_or_default().into_values().collect();
        }
        self.references
    }

    /// Every name that was looked up. Fails if any of them leads outside the asset root.
    pub fn finish(self) -> Result<Vec<Reference>> {
        match self.references.iter().find(|reference| reference.outside.is_some()) {
            Some(first) if !self.skips_outside => {
                let message = format!("{} lies outside the folder that files may be read from", quote(&first.name));
                let files = self.references.iter().filter_map(|reference| reference.outside.as_deref()).collect();
                Err(Error::outside_asset_root(message, assets::outside_files(self.assets.root(), files)))
            }
            _ => Ok(self.into_references()),
        }
    }

    /// Looks for `name`, and gives the record of that with the answer.
    fn find(&mut self, name: &str, from: Option<&Path>) -> (Reference, std::result::Result<PathBuf, Unresolved>) {
        let mut reference = self.reference(name, from);
        let answer = match look_up(&mut *self.assets, name, &reference.folder, from) {
            Lookup::Found(path) => Ok(path),
            Lookup::Outside(path) => {
                reference.outside = Some(path);
                Err(Unresolved::Outside)
            }
            Lookup::Ambiguous => Err(Unresolved::Ambiguous),
            Lookup::Missing => Err(Unresolved::Missing),
        };
        reference.path = answer.clone().ok();
        (reference, answer)
    }

    /// A reference that has led to no file yet.
    fn reference(&self, name: &str, from: Option<&Path>) -> Reference {
        let root = self.assets.root();
        Reference {
            name: name.to_owned(),
            folder: from.map_or(root, folder_of).to_owned(),
            path: None,
            outside: None,
            digest: None,
            from: from.map(Path::to_owned),
            root: root.to_owned(),
            misses: Vec::new(),
        }
    }
}

/// The folder that a file is in, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Tries `name` as it is written, and then with its percent escapes decoded.
fn look_up(assets: &mut dyn Assets, name: &str, folder: &Path, from: Option<&Path>) -> Lookup {
    let name = name.trim().replace('\\', "/");
    let decoded = percent_decode_str(&name).decode_utf8_lossy();
    match look_up_url(assets, &name, folder, from) {
        Lookup::Missing if decoded != name => look_up_url(assets, &decoded, folder, from),
        lookup => lookup,
    }
}

fn look_up_url(assets: &mut dyn Assets, url: &str, folder: &Path, from: Option<&Path>) -> Lookup {
    let local = url.strip_prefix("file:").filter(|rest| !rest.starts_with('/')).unwrap_or(url);
    if !local.starts_with('/') && !local.contains(':') {
        return assets.find(folder, Path::new(local));
    }
    // The URL points into a site or a disk that is not here, so these are the places where its file may be now.
    let mut candidates = Vec::new();
    if let Some(relative) = url.strip_prefix("//") {
        // This is Blender's way to write a relative path, or else a network share.
        candidates.push((folder.to_owned(), relative));
    } else if let Some(from_site_root) = url.strip_prefix('/') {
        candidates.extend(assets.folders_up_from(folder).into_iter().map(|root| (root, from_site_root)));
    }
    candidates.push((folder.to_owned(), url.rsplit(['/', ':']).next().unwrap_or(url)));

    // A file that names its namesake on another site does not mean itself.
    let itself = from.and_then(Path::file_name).map(|name| assets.find(folder, Path::new(name)));
    for (folder, relative) in candidates {
        let lookup = assets.find(&folder, Path::new(relative));
        if lookup != Lookup::Missing && Some(&lookup) != itself.as_ref() {
            return lookup;
        }
    }
    Lookup::Missing
}
