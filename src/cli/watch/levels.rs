//! What is remembered of each Halo level from one export or compile to the next.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use wrlconv::halo::{History, LevelFiles, Problem, Report};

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
    /// The level of a JMS file or an error file.
    pub fn of(&mut self, file: &Path) -> &mut Level {
        self.0.entry(LevelFiles::of(file).key()).or_default()
    }
}

impl Level {
    /// Whether a report is a check which shows that all the last compile's problems are gone, and that the next
    /// compile would work.
    pub fn is_cleared_by(&self, mut report: Report) -> bool {
        let mut history = self.history.clone();
        report.track(&mut history, None);
        report.checked_as.is_some()
            && !report.stops_compile()
            && self.compiled.iter().all(|problem| problem.kind.variant().is_checked())
            && history.check_clears_compile()
    }
}
