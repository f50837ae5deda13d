//! Files under temporary names, and the renames that put a set of them in place.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::digest::Digest;
use crate::report::{Error, Result};
use crate::resolve::folder_of;

/// The temporary files that exist, or `None` once the process has given up on them.
static UNFINISHED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn unfinished() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every temporary file, and fails all later writes. A Ctrl-C handler calls this before it exits.
pub fn abandon_unfinished_files() {
    let mut unfinished = unfinished();
    for path in unfinished.take().unwrap_or_default() {
        remove(&path);
    }
}

#[expect(clippy::permissions_set_readonly_false, reason = "this is done only on Windows")]
fn remove(path: &Path) {
    // Windows does not delete a read-only file.
    if cfg!(windows)
        && let Ok(metadata) = path.symlink_metadata()
    {
        let mut permissions = metadata.permissions();
        permissions.set_readonly(false);
        _ = fs::set_permissions(path, permissions);
    }
    _ = fs::remove_file(path);
}

/// The file that `path` leads to. A link is written through, as any other program would do.
pub(super) fn behind_link(path: &Path) -> PathBuf {
    if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.to_owned()) } else { path.to_owned() }
}

/// Whether there is a file at `path` that no other thread can still take back.
pub(super) fn is_committed(path: &Path) -> bool {
    let _between_commits = unfinished();
    path.is_file()
}

/// A file that waits under a temporary name. It is removed when this is dropped.
pub(super) struct StagedFile {
    temporary: TempPath,
    pub target: PathBuf,
    pub is_texture: bool,
}

impl StagedFile {
    pub fn create(target: &Path) -> Result<(Self, File)> {
        let cannot_write = |cause| Error::io("write", target, cause);
        // Missing folders are made only by the commit, so that a failure leaves none behind.
        let folder = folder_of(target).ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let (file, temporary) = {
            let mut unfinished = unfinished();
            let known = unfinished.as_mut().ok_or_else(|| cannot_write(io::ErrorKind::Interrupted.into()))?;
            let (file, temporary) = create_in(folder).map_err(cannot_write)?;
            known.push(temporary.to_path_buf());
            (file, temporary)
        };
        let staged = Self { temporary, target: target.to_owned(), is_texture: false };
        if let Ok(old) = target.metadata() {
            copy_permissions(&old, &file);
        }
        Ok((staged, file))
    }

    pub fn digest(&self) -> Result<Digest> {
        Digest::of_file(&self.temporary).map_err(|cause| Error::io("write", &self.target, cause))
    }

    /// Whether the target has this content already.
    pub fn is_in_place(&self) -> bool {
        Digest::of_file(&self.target).is_ok_and(|old| self.digest().is_ok_and(|new| new == old))
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        remove(&self.temporary);
        if let Some(known) = unfinished.as_mut() {
            known.retain(|path| *path != *self.temporary);
        }
    }
}

fn temporary_names() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(".wrlconv-").suffix(".tmp");
    names
}

fn create_in(folder: &Path) -> io::Result<(File, TempPath)> {
    // Unlike `tempfile_in`, this gives the file the permissions that any new file gets.
    Ok(temporary_names().make_in(folder, |name| File::create_new(name))?.into_parts())
}

/// Moves `file` to a temporary name. No empty file reserves that name first, since a watcher might open it, and Windows
/// may then refuse to replace it.
fn set_aside(file: &Path, folder: &Path) -> io::Result<TempPath> {
    let rename =
        |name: &Path| if name.exists() { Err(io::ErrorKind::AlreadyExists.into()) } else { fs::rename(file, name) };
    Ok(temporary_names().make_in(folder, rename)?.into_temp_path())
}

/// Each step may be refused: some file systems have no permissions, and only root can give a file away.
fn copy_permissions(old: &fs::Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        _ = fchown(new, None, Some(old.gid()));
        _ = fchown(new, Some(old.uid()), None);
    }
    _ = new.set_permissions(old.permissions());
}

/// Renames the files in order. If one rename fails, the earlier ones are undone.
pub(super) fn rename_all(files: &[StagedFile]) -> Result<()> {
    // Ctrl-C waits for this lock, so it cannot leave half of a set.
    let _uninterrupted = unfinished();
    let mut changes = Vec::new();
    for (index, file) in files.iter().enumerate() {
        if let Err(error) = rename(file, index + 1 == files.len(), &mut changes) {
            for change in changes.into_iter().rev() {
                change.undo();
            }
            return Err(error);
        }
    }
    for change in changes {
        if let Change::SetAside { backup, .. } = change {
            remove(&backup);
        }
    }
    Ok(())
}

fn rename<'f>(file: &'f StagedFile, is_last: bool, changes: &mut Vec<Change<'f>>) -> Result<()> {
    let target = &*file.target;
    let folder = folder_of(target);
    let cannot_write = |cause| Error::io("write", target, cause);
    fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, cause))?;
    let old = target.symlink_metadata().ok();
    if file.is_texture && old.is_some() {
        // Another model has put the same copy there meanwhile. Windows cannot replace it while a third is reading it.
        if file.is_in_place() {
            return Ok(());
        }
        // Other models rely on this copy, so it must never be missing, and is not taken back.
        return fs::rename(&file.temporary, target).map_err(cannot_write);
    }
    // Nothing can fail after the last file, so it needs no backup. But Windows cannot rename onto a read-only file.
    if old.is_some_and(|old| !is_last || cfg!(windows) && old.permissions().readonly()) {
        let backup = set_aside(target, folder).map_err(cannot_write)?;
        changes.push(Change::SetAside { backup, from: target });
    }
    fs::rename(&file.temporary, target).map_err(cannot_write)?;
    changes.push(Change::Placed(target));
    Ok(())
}

enum Change<'c> {
    /// An old file was moved out of the way.
    SetAside {
        backup: TempPath,
        from: &'c Path,
    },
    Placed(&'c Path),
}

impl Change<'_> {
    fn undo(self) {
        match self {
            // A backup that cannot be moved back is kept, since it is the only copy.
            Self::SetAside { mut backup, from } => {
                backup.disable_cleanup(true);
                _ = fs::rename(&backup, from);
            }
            Self::Placed(path) => remove(path),
        }
    }
}
