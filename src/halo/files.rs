//! Which error file belongs to which level.

use std::path::{Path, PathBuf};

use crate::names;
use crate::resolve::folder_of;

const ERRORS_SUFFIX: &str = "_errors";

/// The files of one level. Tool writes the errors of `LEVEL.JMS` or `LEVEL.ASS` beside it, as `LEVEL_errors.wrl` or
/// `LEVEL.wrl`, and spells the name as it was typed. So letter case plays no part.
#[derive(Clone, Debug)]
pub struct LevelFiles {
    /// The folder, joined with the level's name.
    base: PathBuf,
}

impl LevelFiles {
    /// The level that a JMS file, an ASS file or an error file belongs to.
    pub fn of(file: &Path) -> Self {
        let is_source = names::has_extension(file, "jms") || names::has_extension(file, "ass");
        let stem = names::stem(file).to_string_lossy();
        let name = if is_source { &stem } else { without_suffix(&stem).unwrap_or(&stem) };
        Self { base: file.with_file_name(name) }
    }

    /// A path that is equal for all files of the level, if their folder was named in the same way.
    pub fn key(&self) -> PathBuf {
        self.base.with_file_name(self.name().to_lowercase())
    }

    /// Tool's error file on disk. If there is none, it is the path that Tool would usually write.
    pub fn errors(&self) -> PathBuf {
        let usual = format!("{}{ERRORS_SUFFIX}.wrl", self.name());
        let short = format!("{}.wrl", self.name());
        self.on_disk(&usual).or_else(|| self.on_disk(&short)).unwrap_or_else(|| self.base.with_file_name(usual))
    }

    /// The level's JMS file, if it is on disk.
    pub fn jms(&self) -> Option<PathBuf> {
        self.on_disk(&format!("{}.jms", self.name()))
    }

    fn on_disk(&self, name: &str) -> Option<PathBuf> {
        let wanted = name.to_lowercase();
        let mut entries = std::fs::read_dir(folder_of(&self.base)).ok()?.flatten();
        let entry = entries.find(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted)?;
        Some(self.base.with_file_name(entry.file_name()))
    }

    fn name(&self) -> String {
        self.base.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// What the level of an error file may be called, the likeliest first. Its own name may end in `_errors` too.
pub(super) fn level_names(errors: &Path) -> Vec<String> {
    let stem = names::stem(errors).to_string_lossy();
    without_suffix(&stem).into_iter().chain([&*stem]).map(str::to_owned).collect()
}

fn without_suffix(stem: &str) -> Option<&str> {
    let (name, end) = stem.split_at_checked(stem.len().checked_sub(ERRORS_SUFFIX.len())?)?;
    (end.eq_ignore_ascii_case(ERRORS_SUFFIX) && !name.is_empty()).then_some(name)
}
