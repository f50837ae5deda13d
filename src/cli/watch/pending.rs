//! The paths that have changed, and when each has been left alone for long enough.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::Event;
use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind};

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
    /// When each path is due, and whether it has had its extra wait.
    paths: BTreeMap<PathBuf, (Instant, bool)>,
}

impl Pending {
    pub fn new(real_folder: PathBuf, folder: PathBuf) -> Self {
        Self { real_folder, folder, paths: BTreeMap::new() }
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
        self.paths.insert(path, (Instant::now() + PATIENCE, true));
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.paths.contains_key(path)
    }

    pub fn time_to_next(&self) -> Option<Duration> {
        self.paths.values().map(|(due, _)| due.saturating_duration_since(Instant::now())).min()
    }

    /// The paths to look at now, and whether each has had its extra wait.
    pub fn take_due(&mut self) -> BTreeMap<PathBuf, bool> {
        let now = Instant::now();
        let due: Vec<_> = self.paths.extract_if(.., |_, (due, _)| *due <= now).collect();
        let mut ready = BTreeMap::new();
        for (path, (_, has_waited)) in due {
            if is_being_written(&path) {
                self.add(path, QUIET);
            } else {
                ready.insert(path, has_waited);
            }
        }
        ready
    }

    fn add(&mut self, path: PathBuf, delay: Duration) {
        self.paths.insert(path, (Instant::now() + delay, false));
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
