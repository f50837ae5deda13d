//! Finds and reads the JMS or ASS file that an error file was made from.

use std::path::{Path, PathBuf};

use super::files::level_names;
use super::level::Level;
use crate::input::FileInfo;
use crate::options::Options;
use crate::report::{Hint, WarningCode, Warnings};
use crate::resolve::{Resolver, Unresolved};
use crate::syntax::Version;

/// The level that belongs to an error file.
pub(super) struct Source {
    pub level: Level,
    /// Whether it was saved after the errors were.
    pub is_newer: bool,
    /// Whether the error file is named after it.
    pub has_same_name: bool,
}

/// Looks for the source of one error file.
pub(super) struct Search<'s> {
    /// The error file's name, if it has one.
    pub errors: Option<&'s Path>,
    pub file: &'s FileInfo,
    pub resolver: &'s mut Resolver,
    pub options: &'s Options,
    pub warnings: &'s mut Warnings,
}

impl Search<'_> {
    /// The source that the options name, or else the one beside the error file.
    pub fn locate(&mut self) -> Option<PathBuf> {
        if let Some(path) = &self.options.source {
            return Some(self.resolver.admit(path));
        }
        match self.find_beside() {
            Ok(path) => Some(path),
            Err(Unresolved::Missing) if !self.options.with_level => None,
            Err(unresolved) => {
                let message = format!("the level's JMS or ASS file {}", unresolved.reason());
                self.warnings.add_with_hint(WarningCode::SourceUnreadable, message, None, Hint::Source);
                None
            }
        }
    }

    /// The errors are of use without their source, so a failure to read it is only a warning.
    pub fn read(&mut self, path: &Path) -> Option<Source> {
        let bytes = self.resolver.read(path, &self.options.limits);
        match bytes.and_then(|bytes| Level::parse(&bytes, path, self.options)) {
            Ok(level) => {
                let stem = path.file_stem().unwrap_or_default();
                let has_same_name = self.level_names().iter().any(|name| stem.eq_ignore_ascii_case(name));
                let is_newer = self.file.path.as_deref().is_some_and(|errors| is_newer(path, errors));
                Some(Source { level, is_newer, has_same_name })
            }
            Err(error) => {
                let place = error.location().map(|location| format!("{location}: ")).unwrap_or_default();
                let message = format!("{place}{}; the errors were converted without it", error.message());
                self.warnings.add(WarningCode::SourceUnreadable, message, None);
                None
            }
        }
    }

    fn find_beside(&mut self) -> Result<PathBuf, Unresolved> {
        let extensions = if self.file.version == Some(Version::Vrml1) { ["JMS", "ASS"] } else { ["ASS", "JMS"] };
        for name in self.level_names() {
            for extension in extensions {
                match self.resolver.resolve(&format!("{name}.{extension}"), self.errors) {
                    Err(Unresolved::Missing) => {}
                    found => return found,
                }
            }
        }
        Err(Unresolved::Missing)
    }

    fn level_names(&self) -> Vec<String> {
        self.errors.map(level_names).unwrap_or_default()
    }
}

fn is_newer(file: &Path, other: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    modified(file).zip(modified(other)).is_some_and(|(file, other)| file > other)
}
