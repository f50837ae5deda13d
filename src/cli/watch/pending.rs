//! The files that have changed, and when each has been left alone for long enough.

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
    /// When each file is due, and whether it has had its extra wait.
    files: BTreeMap<PathBuf, (Instant, bool)>,
}

impl Pending {
    pub fn new(real_folder: PathBuf, folder: PathBuf) -> Self {
        Self { real_folder, folder, files: BTreeMap::new() }
    }

    pub fn add_all_in(&mut self, folder: &Path) {
        search::inputs_in(folder).flatten().for_each(|input| self.add(input, QUIET));
    }

    /// `known` are the files whose disappearance matters, which it also does if it is their folder that goes.
    pub fn note<'k>(&mut self, event: &Event, known: impl Iterator<Item = &'k PathBuf> + Clone) {
        let delay = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => QUIET,
            EventKind::Access(_) => return,
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => STILL_OPEN,
            EventKind::Remove(_) => PATIENCE,
            _ => QUIET,
        };
        let may_move_folders = event.need_rescan()
            || !matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        let paths =
            event.paths.iter().filter_map(|path| Some(self.folder.join(path.strip_prefix(&self.real_folder).ok()?)));
        for path in paths.chain(event.need_rescan().then(|| self.folder.clone())).collect::<Vec<_>>() {
            if search::has_vrml_name(&path) && !path.is_dir() {
                self.add(path, delay);
            } else if may_move_folders {
                known.clone().filter(|input| input.starts_with(&path)).for_each(|input| self.add(input.clone(), delay));
                self.add_all_in(&path);
            }
        }
    }

    pub fn wait_longer(&mut self, input: PathBuf) {
        self.files.insert(input, (Instant::now() + PATIENCE, true));
    }

    pub fn time_to_next(&self) -> Option<Duration> {
        self.files.values().map(|(due, _)| due.saturating_duration_since(Instant::now())).min()
    }

    /// The files to look at now, and whether each has had its extra wait.
    pub fn take_due(&mut self) -> Vec<(PathBuf, bool)> {
        let now = Instant::now();
        let due: Vec<_> =
            self.files.extract_if(.., |_, (due, _)| *due <= now).map(|(input, (_, waited))| (input, waited)).collect();
        let (busy, ready): (Vec<_>, _) = due.into_iter().partition(|(input, _)| is_being_written(input));
        busy.into_iter().for_each(|(input, _)| self.add(input, QUIET));
        ready
    }

    fn add(&mut self, input: PathBuf, delay: Duration) {
        self.files.insert(input, (Instant::now() + delay, false));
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
