//! Where the files that a model refers to come from: a folder, memory, or the caller's own source.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashMap;

use crate::input;
use crate::limits::Limits;
use crate::report::{Error, OutsideFiles, Result};

/// A source of the textures, inlines and prototype files that a model refers to.
///
/// [`AssetFolder`] and [`MemoryAssets`] cover most needs. Implement this to read from an archive or a database.
/// URLs, backslashes and percent escapes are turned into relative paths before they get here.
pub trait Assets: Send + Sync {
    /// Looks for `relative` in `folder`, which is the [`root`](Self::root) or holds a file that was found before.
    ///
    /// `relative` comes from the model, and may lead anywhere by `..`. It is for this method to refuse that.
    fn find(&mut self, folder: &Path, relative: &Path) -> Lookup;

    /// The content of a file that was [found](Lookup::Found).
    fn read(&self, path: &Path, limits: &Limits) -> Result<Vec<u8>>;

    /// The folder in which a model that has no path of its own looks for its files.
    fn root(&self) -> &Path {
        Path::new("")
    }

    /// The folders from `folder` up to the root. Any of them may be where a URL such as `/parts/a.wrl` starts.
    fn folders_up_from(&self, folder: &Path) -> Vec<PathBuf> {
        folder.ancestors().map(Path::to_owned).collect()
    }
}

/// What [`Assets::find`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// The file, by a path that is the same for all names that lead to it.
    Found(PathBuf),
    /// The file exists, but may not be read.
    Outside(PathBuf),
    /// Several files differ from the name only in letter case.
    Ambiguous,
    /// There is no such file.
    Missing,
}

/// The files in a folder on disk, at any depth. Letter case is ignored, and no link leads out of the folder.
#[derive(Debug)]
pub struct AssetFolder {
    root: PathBuf,
    /// If not, only the `allowed` files may be read.
    allows_root: bool,
    allowed: Vec<PathBuf>,
    /// The names in each folder that had to be listed, by their lower case.
    listings: FxHashMap<PathBuf, FxHashMap<String, Vec<OsString>>>,
}

impl AssetFolder {
    /// Gives the files inside `root`, and the `allowed` ones wherever they are.
    pub fn new(root: impl AsRef<Path>, allowed: &[PathBuf]) -> Result<Self> {
        let root = root.as_ref();
        Ok(Self {
            root: root.canonicalize().map_err(|cause| Error::io("open the asset root", root, cause))?,
            allows_root: true,
            allowed: allowed.iter().filter_map(|file| file.canonicalize().ok()).collect(),
            listings: FxHashMap::default(),
        })
    }

    /// Looks for files in `folder`, but gives only the `allowed` ones. Any other counts as outside the asset root.
    pub fn only(folder: impl AsRef<Path>, allowed: &[PathBuf]) -> Result<Self> {
        Ok(Self { allows_root: false, ..Self::new(folder, allowed)? })
    }

    /// Fails if `link` leads to a file that may not be read.
    pub fn check_link(&self, link: &Path) -> Result<()> {
        match link.canonicalize() {
            Ok(target) if !self.gives(&target) => {
                let message = "this is a link to a file outside the folder that files may be read from";
                Err(Error::outside_asset_root(message, outside_files(&self.root, vec![&target])))
            }
            _ => Ok(()),
        }
    }

    fn gives(&self, real_path: &Path) -> bool {
        self.allows_root && real_path.starts_with(&self.root) || self.allowed.iter().any(|file| file == real_path)
    }
}

/// What to report of some `files` that lie outside `root`. There must be at least one.
pub(crate) fn outside_files(root: &Path, mut files: Vec<&Path>) -> OutsideFiles {
    files.sort();
    files.dedup();
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    // On Windows, files on another drive have no folder in common with the root.
    let asset_root = root.ancestors().find(holds_all).or(files[0].parent()).unwrap_or(root);
    let plain = |path: &Path| dunce::simplified(path).to_owned();
    OutsideFiles { asset_root: plain(asset_root), files: files.into_iter().map(plain).collect() }
}

impl Assets for AssetFolder {
    fn find(&mut self, folder: &Path, relative: &Path) -> Lookup {
        let mut path = folder.to_owned();
        for component in relative.components() {
            match component {
                Component::Normal(name) if !path.join(name).exists() => {
                    let listing = self.listings.entry(path.clone()).or_insert_with(|| list(&path));
                    match listing.get(&name.to_string_lossy().to_lowercase()).map(Vec::as_slice) {
                        Some([only]) => path.push(only),
                        Some(_) => return Lookup::Ambiguous,
                        None => return Lookup::Missing,
                    }
                }
                Component::Prefix(_) | Component::RootDir => return Lookup::Missing,
                component => path.push(component),
            }
        }
        let Ok(path) = path.canonicalize() else { return Lookup::Missing };
        if !path.is_file() {
            // Reading a pipe or a device might never end.
            Lookup::Missing
        } else if self.gives(&path) {
            Lookup::Found(path)
        } else {
            Lookup::Outside(path)
        }
    }

    fn read(&self, path: &Path, limits: &Limits) -> Result<Vec<u8>> {
        input::read_file(path, limits)
    }

    fn root(&self) -> &Path {
        &self.root
    }

    fn folders_up_from(&self, folder: &Path) -> Vec<PathBuf> {
        let real = folder.canonicalize().unwrap_or_default();
        let above = real.ancestors().skip(1).take_while(|above| above.starts_with(&self.root));
        [folder].into_iter().chain(above).map(Path::to_owned).collect()
    }
}

fn list(folder: &Path) -> FxHashMap<String, Vec<OsString>> {
    let mut names = FxHashMap::<_, Vec<_>>::default();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        names.entry(entry.file_name().to_string_lossy().to_lowercase()).or_default().push(entry.file_name());
    }
    names
}

/// Files in memory, each under its path from the model. Letter case is ignored, and the disk is never touched.
#[derive(Clone, Debug, Default)]
pub struct MemoryAssets {
    contents: FxHashMap<PathBuf, Vec<u8>>,
    by_lower_case: FxHashMap<String, Vec<PathBuf>>,
}

impl MemoryAssets {
    /// Adds a file, in place of any that has the same path.
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        let path = without_dots(path.as_ref());
        if self.contents.insert(path.clone(), content.into()).is_none() {
            self.by_lower_case.entry(path.to_string_lossy().to_lowercase()).or_default().push(path);
        }
    }
}

impl Assets for MemoryAssets {
    fn find(&mut self, folder: &Path, relative: &Path) -> Lookup {
        let path = without_dots(&folder.join(relative));
        match self.by_lower_case.get(&path.to_string_lossy().to_lowercase()).map(Vec::as_slice) {
            Some([only]) => Lookup::Found(only.clone()),
            Some(several) if several.contains(&path) => Lookup::Found(path),
            Some(_) => Lookup::Ambiguous,
            None => Lookup::Missing,
        }
    }

    fn read(&self, path: &Path, _: &Limits) -> Result<Vec<u8>> {
        self.contents.get(path).cloned().ok_or_else(|| Error::io("read", path, io::ErrorKind::NotFound))
    }
}

/// Drops each `.`, and each `..` together with the name before it.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            component => plain.push(component),
        }
    }
    plain
}
