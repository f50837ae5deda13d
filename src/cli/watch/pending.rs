//! The paths that have changed, and when each has been left alone for long enough.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::Event;
use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind};
use rustc_hash::FxHashSet;

use super::scanner::Scanner;
use wrlconv::names;

use crate::cli::search;

/// How long a file must stay unchanged.
const QUIET: Duration = Duration::from_millis(250);

/// How long a file that is gone, broken or cut off gets to come back whole.
const PATIENCE: Duration = Duration::from_millis(1500);

/// Linux reports when the writer closes the file. This is only for one that never does.
const STILL_OPEN: Duration = Duration::from_secs(60);

pub struct Pending {
    /// The watched folder as events name it, and as the user does.
    real_folder: PathBuf,
    folder: PathBuf,
    paths: BTreeMap<PathBuf, Wait>,
    scanner: Scanner,
    referenced_files: FxHashSet<PathBuf>,
}

struct Wait {
    until: Instant,
    /// Whether this is the extra wait for a file that looked unfinished.
    is_extra: bool,
}

impl Pending {
    pub fn new(real_folder: PathBuf, folder: PathBuf) -> Self {
        let scanner = Scanner::new(&folder);
        Self { real_folder, folder, paths: BTreeMap::new(), scanner, referenced_files: FxHashSet::default() }
    }

    /// Names the textures and inlines that the scans must look at, by their real paths.
    pub fn set_referenced_files<'f>(&mut self, files: impl Iterator<Item = &'f Path>) {
        self.referenced_files = files.map(|file| self.as_named(file)).collect();
        for file in &self.referenced_files {
            self.scanner.include(file);
        }
    }

    /// Adds the changes that no event has told of.
    pub fn scan_if_due(&mut self) {
        if !self.scanner.time_to_next().is_zero() {
            return;
        }
        let is_important =
            |path: &Path| names::is_model(path) || names::is_jms(path) || self.referenced_files.contains(path);
        for path in self.scanner.scan(is_important) {
            let delay = if path.exists() { QUIET } else { PATIENCE };
            // A file that is known to be open keeps its longer wait.
            if self.paths.get(&path).is_none_or(|wait| wait.until < Instant::now() + delay) {
                self.add(path, delay);
            }
        }
    }

    pub fn add_inputs_in(&mut self, folder: &Path) {
        for input in search::inputs_in(folder).flatten() {
            self.add(input, QUIET);
        }
    }

    pub fn note(&mut self, event: &Event) {
        let delay = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => QUIET,
            EventKind::Access(_) => return,
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => STILL_OPEN,
            EventKind::Remove(_) => PATIENCE,
            _ => QUIET,
        };
        // Windows reports a change to a folder with each change to a file in it, which must not search it again.
        let may_bring_folder = !matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        let mut paths: Vec<_> = event.paths.iter().map(|path| self.as_named(path)).collect();
        paths.extend(event.need_rescan().then(|| self.folder.clone()));
        for path in paths {
            if !path.is_dir() || path.is_symlink() && path != self.folder {
                self.add(path, delay);
            } else if may_bring_folder || event.need_rescan() {
                if path.starts_with(&self.folder) {
                    self.add_inputs_in(&path);
                }
                self.add(path, delay);
            }
        }
    }

    /// A real path as the user would name it, if it is in the watched folder.
    pub fn as_named(&self, real: &Path) -> PathBuf {
        real.strip_prefix(&self.real_folder).map_or_else(|_| real.to_owned(), |inside| self.folder.join(inside))
    }

    pub fn wait_longer(&mut self, path: PathBuf) {
        self.paths.insert(path, Wait { until: Instant::now() + PATIENCE, is_extra: true });
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.paths.contains_key(path)
    }

    pub fn time_to_next(&self) -> Duration {
        let waits = self.paths.values().map(|wait| wait.until.saturating_duration_since(Instant::now()));
        waits.fold(self.scanner.time_to_next(), Duration::min)
    }

    /// The paths to look at now, and whether each has had its extra wait.
    pub fn take_due(&mut self) -> BTreeMap<PathBuf, bool> {
        let now = Instant::now();
        let due: Vec<_> = self.paths.extract_if(.., |_, wait| wait.until <= now).collect();
        let mut ready = BTreeMap::new();
        for (path, wait) in due {
            if self.scanner.look_at(&path) || is_being_written(&path) {
                self.add(path, QUIET);
            } else {
                ready.insert(path, wait.is_extra);
            }
        }
        ready
    }

    fn add(&mut self, path: PathBuf, delay: Duration) {
        self.scanner.look_at(&path);
        self.paths.insert(path, Wait { until: Instant::now() + delay, is_extra: false });
    }
}

/// Windows has no event for a close, but refuses to open a file for readers only while a writer has it.
#[cfg(windows)]
fn is_being_written(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(path);
    opened.is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

#[cfg(not(windows))]
fn is_being_written(_: &Path) -> bool {
    false
}
