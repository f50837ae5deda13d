//! Finds changes by looking, since network drives and WSL's `/mnt/c` send no events. It runs on every file system, as
//! there is no sure way to tell which ones are silent.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

/// The pause is this many times as long as the last scan, so that a large or slow folder is not kept busy.
const PAUSE_PER_SCAN: u32 = 20;

#[derive(PartialEq)]
struct FileState {
    size: u64,
    modified: Option<SystemTime>,
}

pub struct Scanner {
    folder: PathBuf,
    files: FxHashMap<PathBuf, FileState>,
    next_scan: Instant,
}

impl Scanner {
    pub fn new(folder: &Path) -> Self {
        let mut scanner = Self { folder: folder.to_owned(), files: FxHashMap::default(), next_scan: Instant::now() };
        scanner.scan(|_| false);
        scanner.next_scan = Instant::now() + SHORTEST_PAUSE;
        scanner
    }

    pub fn time_to_next(&self) -> Duration {
        self.next_scan.saturating_duration_since(Instant::now())
    }

    /// The files that have come or gone since the last look, and those among the `important` ones that have changed.
    /// Listing a folder is quick, but asking about each of its files is slow over a network.
    pub fn scan(&mut self, is_important: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let start = Instant::now();
        let entries = WalkDir::new(&self.folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let listed: FxHashSet<_> = entries.map(walkdir::DirEntry::into_path).collect();
        let mut paths: Vec<_> = self.files.keys().filter(|path| !listed.contains(*path)).cloned().collect();
        paths.extend(listed.into_iter().filter(|path| is_important(path) || !self.files.contains_key(path)));
        paths.retain(|path| self.look_at(path));
        self.next_scan = Instant::now() + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_SCAN);
        paths
    }

    /// Has later scans look at `file` too, wherever it lies.
    pub fn include(&mut self, file: &Path) {
        if !self.files.contains_key(file) {
            self.look_at(file);
        }
    }

    /// Notes the state of one file, and tells whether it has changed since the last look.
    pub fn look_at(&mut self, path: &Path) -> bool {
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => {
                let state = FileState { size: metadata.len(), modified: metadata.modified().ok() };
                let has_changed = self.files.get(path) != Some(&state);
                self.files.insert(path.to_owned(), state);
                has_changed
            }
            // A drive that does not answer for a moment has not lost its files.
            Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => false,
            _ => self.files.remove(path).is_some(),
        }
    }
}
