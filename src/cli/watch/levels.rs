//! What is remembered of each Halo level from one export or compile to the next.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use wrlconv::halo::{History, Problem};
use wrlconv::{Model, Options};

use crate::cli::search;

pub fn is_jms(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jms"))
}

#[derive(Default)]
pub struct Levels(FxHashMap<PathBuf, Level>);

#[derive(Default)]
pub struct Level {
    pub history: History,
    /// The problems of the last whole compile, and of the last check.
    pub compiled: Vec<Problem>,
    pub checked: Vec<Problem>,
}

impl Levels {
    /// `LEVEL.JMS` and `LEVEL_errors.wrl` in one folder are one level. Any other error file is a level by itself.
    pub fn of(&mut self, file: &Path) -> &mut Level {
        let stem = search::stem(file).to_string_lossy().to_lowercase();
        let name = if is_jms(file) { Some(&*stem) } else { stem.strip_suffix("_errors") };
        self.0.entry(name.map_or_else(|| file.to_owned(), |name| file.with_file_name(name))).or_default()
    }
}

impl Level {
    /// Whether a check of the source shows that all the last compile's problems are gone, and that the next would work.
    pub fn is_clean_in(&self, source: &Path, options: &Options) -> bool {
        let Ok(mut check) = Model::check(source, None, options) else { return false };
        let mut history = self.history.clone();
        check.track(&mut history, None);
        self.compiled.iter().all(|problem| problem.kind.fault().is_checked())
            && !check.problems.iter().any(|problem| problem.stops_compile)
            && history.check_clears_compile()
    }
}
