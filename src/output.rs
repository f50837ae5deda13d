//! Output files that appear whole or not at all, and never in place of something that matters.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::report::{Error, ErrorCode, Hint, Result, Warning};
use crate::resolve::folder_of;
use crate::scene::CheckedScene;
use crate::write::{self, Format, Sidecars, Sink, is_own_output};

/// The temporary files that exist, or `None` once the process has given up on them.
static UNFINISHED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn unfinished() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every temporary file, and fails all later writes. Call it from a Ctrl-C handler before exiting.
pub fn abandon_unfinished_files() {
    let mut unfinished = unfinished();
    unfinished.take().into_iter().flatten().for_each(|path| _ = fs::remove_file(path));
}

/// Which existing files an output may replace.
#[derive(Clone, Copy, Default)]
pub struct Overwrite<'o> {
    /// Whether to replace files that wrlconv did not write.
    pub force: bool,
    /// Tells the files that are never replaced, by their paths with links resolved.
    pub protected: Option<&'o (dyn Fn(&Path) -> bool + Sync)>,
}

impl Overwrite<'_> {
    /// Fails if there is a file at `path` that may not be replaced. [`Staged::bytes`] leaves this to its caller.
    pub fn check(self, path: &Path) -> Result<()> {
        let real = match path.canonicalize() {
            Ok(real) => real,
            Err(_) if path.is_symlink() => path.to_owned(),
            Err(_) => return Ok(()),
        };
        let reason = if self.protected.is_some_and(|is_protected| is_protected(&real)) {
            "is an input, and an input is never overwritten"
        } else if real.exists() && !real.is_file() {
            "is not a regular file; to write to a stream, use `-o -`"
        } else if !self.force && !is_own_output(&real) {
            let message = format!("{} exists, and wrlconv did not write it", path.display());
            return Err(Error::new(ErrorCode::WouldOverwrite, message).with_hint(Hint::Force));
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::WouldOverwrite, format!("{} {reason}", path.display())))
    }
}

/// Files that are written in full under temporary names. Dropping it removes them, and leaves all as it was.
pub struct Staged {
    /// What the format could not hold.
    pub warnings: Vec<Warning>,
    /// The main file is the last, so that it never refers to one that is not there.
    files: Vec<StagedFile>,
    reused: Vec<PathBuf>,
}

impl Staged {
    /// Stages one file of any content.
    pub fn bytes(path: &Path, content: &[u8]) -> Result<Self> {
        let (staged, mut file) = StagedFile::create(path)?;
        file.write_all(content).map_err(|cause| Error::io("write", path, cause))?;
        Ok(Self { warnings: Vec::new(), files: vec![staged], reused: Vec::new() })
    }

    pub(crate) fn scene(scene: &CheckedScene, path: &Path, format: Format, overwrite: Overwrite) -> Result<Self> {
        overwrite.check(path)?;
        let (main, mut file) = StagedFile::create(path)?;
        let mut beside = Beside { main: path, overwrite, files: Vec::new(), reused: Vec::new() };
        let warnings =
            write::write(scene, format, &mut file, Some(&mut beside)).map_err(|cause| write_error(path, cause))?;
        beside.files.push(main);
        Ok(Self { warnings, files: beside.files, reused: beside.reused })
    }

    /// Every file of the output.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.target).chain(self.reused.iter().map(PathBuf::as_path))
    }

    /// Whether each file is already in place with the same bytes.
    pub fn changes_nothing(&self) -> bool {
        let is_same =
            |file: &StagedFile| File::open(&file.temporary.0).and_then(|new| holds(&file.target, new)).unwrap_or(false);
        self.files.iter().all(is_same)
    }

    /// Gives each file its name.
    pub fn commit(self) -> Result<()> {
        // Ctrl-C waits for this lock, so it cannot leave half of a set.
        let _uninterrupted = unfinished();
        let mut renames = self.files.iter();
        renames.try_for_each(|file| {
            fs::rename(&file.temporary.0, &file.target).map_err(|cause| Error::io("write", &file.target, cause))
        })
    }
}

/// An error from a writer, which is either one of this crate's or the sink's own.
pub(crate) fn write_error(path: &Path, cause: io::Error) -> Error {
    cause.downcast::<Error>().unwrap_or_else(|cause| Error::io("write", path, cause))
}

struct StagedFile {
    temporary: Temporary,
    target: PathBuf,
}

impl StagedFile {
    fn create(path: &Path) -> Result<(Self, File)> {
        // A link is written through, as any other program would.
        let target =
            if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.to_owned()) } else { path.to_owned() };
        let folder = folder_of(&target);
        fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, cause))?;
        let mut unfinished = unfinished();
        let known = unfinished.as_mut().ok_or_else(|| Error::io("write", path, io::ErrorKind::Interrupted))?;
        let created =
            tempfile::Builder::new().prefix(".wrlconv-").suffix(".tmp").make_in(folder, |name| File::create_new(name));
        let (file, temporary) = created.map_err(|cause| Error::io("write", path, cause))?.into_parts();
        known.push(temporary.to_path_buf());
        Ok((Self { temporary: Temporary(temporary), target }, file))
    }
}

struct Temporary(TempPath);

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        _ = fs::remove_file(&self.0);
        unfinished.iter_mut().for_each(|known| known.retain(|path| *path != *self.0));
    }
}

/// Whether the file at `path` holds exactly `content`.
fn holds(path: &Path, mut content: impl Read) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    loop {
        for (source, block) in [(&mut content as &mut dyn Read, &mut expected), (&mut file, &mut found)] {
            block.clear();
            source.take(256 << 10).read_to_end(block)?;
        }
        if expected != found || expected.is_empty() {
            return Ok(expected == found);
        }
    }
}

struct Beside<'b> {
    main: &'b Path,
    overwrite: Overwrite<'b>,
    files: Vec<StagedFile>,
    reused: Vec<PathBuf>,
}

impl Beside<'_> {
    fn stage(&mut self, name: String, write: &mut dyn FnMut(&mut Sink) -> io::Result<()>) -> Result<String> {
        let path = self.main.with_file_name(&name);
        let (staged, mut file) = StagedFile::create(&path)?;
        write(&mut file).map_err(|cause| Error::io("write", &path, cause))?;
        self.files.push(staged);
        Ok(name)
    }
}

impl Sidecars for Beside<'_> {
    fn companion(&mut self, extension: &str, write: &mut dyn FnMut(&mut Sink) -> io::Result<()>) -> io::Result<String> {
        let is_taken = self.main.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let stem =
            if is_taken { self.main.file_name() } else { self.main.file_stem() }.unwrap_or_default().to_string_lossy();
        // The name goes into the main file, where a line break would start a record.
        let name = format!("{}.{extension}", stem.replace(char::is_control, "_"));
        let allowed = self.overwrite.check(&self.main.with_file_name(&name));
        allowed.and_then(|()| self.stage(name, write)).map_err(io::Error::other)
    }

    fn asset(&mut self, name: String, content: &[u8]) -> io::Result<String> {
        let path = self.main.with_file_name(&name);
        // Another model may put the same copy there at any moment. Checking first keeps that from being refused.
        let allowed = self.overwrite.check(&path);
        if path.is_file() && holds(&path, content)? {
            self.reused.push(path);
            return Ok(name);
        }
        allowed.and_then(|()| self.stage(name, &mut |file| file.write_all(content))).map_err(io::Error::other)
    }
}
