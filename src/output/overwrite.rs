//! Which existing files an output may replace.

use std::path::Path;

use crate::report::{Error, ErrorCode, Hint, Result};
use crate::write::{is_own_output, is_unedited_output};

/// Which existing files an output may replace. By default, only those that are as wrlconv left them.
#[derive(Clone, Copy, Default)]
pub struct Overwrite<'o> {
    /// Whether to also replace files that wrlconv did not write, that were edited since, or that are read-only.
    pub force: bool,
    /// Tells the files that are never replaced, by their paths with links resolved.
    pub protected: Option<&'o (dyn Fn(&Path) -> bool + Sync)>,
    /// Fails for a path whose links may not be followed. Without it, all of them are.
    pub check_links: Option<&'o CheckPath<'o>>,
}

type CheckPath<'c> = dyn Fn(&Path) -> Result<()> + Sync + 'c;

impl Overwrite<'_> {
    /// Fails if there is a file at `path` that may not be replaced.
    pub fn check(self, path: &Path) -> Result<()> {
        self.check_target(path)?;
        if self.force { Ok(()) } else { check_content(path) }
    }

    /// Fails for what is not replaced even by force.
    pub(super) fn check_target(self, path: &Path) -> Result<()> {
        if let Some(check_links) = self.check_links {
            check_links(path)?;
        }
        let Ok(real) = path.canonicalize() else { return Ok(()) };
        if self.protected.is_some_and(|is_protected| is_protected(&real)) {
            Err(refusal(path, "is an input, and an input is never overwritten"))
        } else if !real.is_file() {
            Err(refusal(path, "is not a regular file, and cannot be replaced").with_hint(Hint::Stream))
        } else {
            Ok(())
        }
    }
}

/// Fails for what is replaced only by force.
pub(super) fn check_content(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    let reason = if is_unedited_output(path) {
        if !path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Ok(());
        }
        "is read-only"
    } else if is_own_output(path) {
        "has been edited since wrlconv wrote it, or has no checksum to tell by"
    } else {
        "exists, and wrlconv did not write it"
    };
    Err(refusal(path, reason).with_hint(Hint::Force))
}

fn refusal(path: &Path, reason: &str) -> Error {
    Error::new(ErrorCode::WouldOverwrite, format!("{} {reason}", path.display()))
}
