//! The one way from a name in a model to a file. It never uses the network, and keeps a record of every name.

use std::collections::{BTreeMap, BTreeSet};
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
    /// Whether shorter ends of the name were tried, after it had led to no file.
    was_shortened: bool,
}

impl Reference {
    /// Whether the name still leads to the same file on disk, or still to none. Its content is not looked at.
    pub fn is_current(&self) -> bool {
        self.leads_to_same_file() && self.misses.iter().all(Self::leads_to_same_file)
    }

    fn leads_to_same_file(&self) -> bool {
        let Ok(mut assets) = AssetFolder::new(&self.root, self.path.as_slice()) else { return false };
        let from = self.from.as_deref();
        match look_up(&mut assets, &self.name, &self.folder, from) {
            Lookup::Missing if self.was_shortened => {
                look_up_ends(&mut assets, &self.name, &self.folder, from).map(|found| found.path) == self.path
            }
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
    /// Why a `name` that a model's text holds gives no file.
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

/// A file that was found under an end of its name.
#[derive(Clone)]
pub(crate) struct Shortened {
    pub end: String,
    pub path: PathBuf,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    name: String,
    /// The file that holds the name.
    from: Option<PathBuf>,
}

struct Answer {
    as_written: std::result::Result<PathBuf, Unresolved>,
    shortened: Option<Shortened>,
    /// The index of its record.
    reference: usize,
}

pub(crate) struct Resolver {
    assets: Box<dyn Assets>,
    /// Whether a file outside the asset root is passed over, like a missing one, and does not fail the model.
    skips_outside: bool,
    answers: FxHashMap<Question, Answer>,
    references: Vec<Reference>,
    /// The indices of the references that lead outside the asset root, and that the model cannot do without.
    refused: BTreeSet<usize>,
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
            refused: BTreeSet::new(),
            misses: FxHashMap::default(),
            digests: FxHashMap::default(),
            admitted: Vec::new(),
        }
    }

    /// Finds `name` for the file `from`. Text that came from no file has its references in the asset root.
    pub fn resolve(&mut self, name: &str, from: Option<&Path>) -> std::result::Result<PathBuf, Unresolved> {
        let answer = self.answer(name, from);
        let found = answer.as_written.clone();
        if found == Err(Unresolved::Outside) {
            let reference = answer.reference;
            self.refused.insert(reference);
        }
        found
    }

    /// Finds a file that the model can do without, so that one outside the asset root does not fail it.
    pub fn resolve_optional(&mut self, name: &str, from: Option<&Path>) -> std::result::Result<PathBuf, Unresolved> {
        self.answer(name, from).as_written.clone()
    }

    /// Finds a file that is not at its path under the longest end of that path, from the folder of `from`.
    pub fn resolve_shortened(&mut self, name: &str, from: Option<&Path>) -> Option<Shortened> {
        let Answer { as_written: Err(Unresolved::Missing), reference: index, .. } = *self.answer(name, from) else {
            return None;
        };
        let reference = &mut self.references[index];
        if !reference.was_shortened {
            let found = look_up_ends(&mut *self.assets, name, &reference.folder, from);
            reference.was_shortened = true;
            reference.path = found.as_ref().map(|found| found.path.clone());
            self.answer(name, from).shortened = found;
        }
        self.answer(name, from).shortened.clone()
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

    /// Every name that was looked up. Fails if any that is needed leads outside the asset root.
    pub fn finish(self) -> Result<Vec<Reference>> {
        let refused: Vec<_> = self.refused.iter().map(|&index| &self.references[index]).collect();
        match refused.first() {
            Some(first) if !self.skips_outside => {
                let message = format!("{} lies outside the folder that files may be read from", quote(&first.name));
                let files = refused.iter().filter_map(|reference| reference.outside.as_deref()).collect();
                Err(Error::outside_asset_root(message, assets::outside_files(self.assets.root(), files)))
            }
            _ => Ok(self.into_references()),
        }
    }

    /// What `name` leads to. It is looked for, and recorded, only the first time.
    fn answer(&mut self, name: &str, from: Option<&Path>) -> &mut Answer {
        let question = Question { name: name.to_owned(), from: from.map(Path::to_owned) };
        if self.answers.contains_key(&question) {
            return self.answers.get_mut(&question).expect("it is there");
        }
        let (reference, as_written) = self.find(name, from);
        let answer = Answer { as_written, shortened: None, reference: self.references.len() };
        self.references.push(reference);
        self.answers.entry(question).or_insert(answer)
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
            was_shortened: false,
        }
    }
}

/// The folder that a file is in, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Finds the file that `name`, a URL in the file `from`, stands for. It is the rule by which textures and inlines are
/// found at their own paths.
pub fn find_file(assets: &mut dyn Assets, name: &str, from: &Path) -> Lookup {
    look_up(assets, name, folder_of(from), Some(from))
}

/// Tries ever shorter ends of `name` in `folder`. Since that is a guess, it passes over any file that may not be read.
fn look_up_ends(assets: &mut dyn Assets, name: &str, folder: &Path, from: Option<&Path>) -> Option<Shortened> {
    /// No real path has more folders, and a name with thousands would take long.
    const MOST_ENDS: usize = 32;
    let name = name.trim().replace('\\', "/");
    let ends = name.rmatch_indices(['/', ':']).map(|(separator, _)| &name[separator + 1..]);
    let ends: Vec<_> = ends.take(MOST_ENDS).take_while(|end| !end.starts_with("../")).collect();
    let itself = find_itself(assets, folder, from);
    ends.into_iter().rev().filter(|end| !end.starts_with('/') && !end.contains(':')).find_map(|end| {
        match look_up(assets, end, folder, from) {
            lookup if Some(&lookup) == itself.as_ref() => None,
            Lookup::Found(path) => Some(Shortened { end: end.to_owned(), path }),
            _ => None,
        }
    })
}

fn find_itself(assets: &mut dyn Assets, folder: &Path, from: Option<&Path>) -> Option<Lookup> {
    from.and_then(Path::file_name).map(|name| assets.find(folder, Path::new(name)))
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
    let itself = find_itself(assets, folder, from);
    for (folder, relative) in candidates {
        let lookup = assets.find(&folder, Path::new(relative));
        if lookup != Lookup::Missing && Some(&lookup) != itself.as_ref() {
            return lookup;
        }
    }
    Lookup::Missing
}
