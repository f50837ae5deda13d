//! The inline and prototype files that turn out to have an error only as their fields are read.
//!
//! Part of such a file is in the scene by then. So the walk goes on only to find the others, and is then done again
//! without them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use crate::report::{Error, ErrorCode, Result};

/// The first error of each file, by the name that the error gives it.
pub(super) type ErrorsByFile = BTreeMap<String, Error>;

/// What one walk knows of them. Any thread may find one.
pub(super) struct BrokenFiles<'a> {
    input: Option<String>,
    /// Those that earlier walks found, and that this one leaves out.
    known: &'a ErrorsByFile,
    found: Mutex<ErrorsByFile>,
}

impl<'a> BrokenFiles<'a> {
    pub fn new(input: Option<&Path>, known: &'a ErrorsByFile) -> Self {
        Self { input: input.map(|path| path.display().to_string()), known, found: Mutex::default() }
    }

    /// The error that an earlier walk found in a file.
    pub fn error_in(&self, file: &Path) -> Option<&Error> {
        self.known.get(&file.display().to_string())
    }

    /// Notes an error in the text of another file than the input. Any other error is given back.
    pub fn absorb(&self, error: Error) -> Result<()> {
        let position = |error: &Error| error.location().map(|at| (at.line, at.column));
        let file = error.location().and_then(|at| at.file.clone());
        let file = file.filter(|file| Some(file) != self.input.as_ref() && !self.known.contains_key(file));
        let (ErrorCode::Syntax, Some(file)) = (error.code(), file) else { return Err(error) };
        let mut found = self.found.lock().expect("nothing panics while it is locked");
        if found.get(&file).is_none_or(|earlier| position(&error) < position(earlier)) {
            found.insert(file, error);
        }
        Ok(())
    }

    pub fn into_found(self) -> ErrorsByFile {
        self.found.into_inner().expect("nothing panics while it is locked")
    }
}
