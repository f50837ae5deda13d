//! Why a conversion failed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use serde::{Serialize, Serializer};

use super::{Hint, Location, Place, printable, quote};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// The kind of an [`Error`]. In JSON the names are in kebab case, and they do not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// A file could not be read or written.
    Io,
    /// The input is some other kind of file.
    NotVrml,
    /// The input breaks VRML's syntax, or a field holds the wrong kind of value.
    Syntax,
    /// The input cannot be understood in the text encoding that was used.
    Encoding,
    /// The input asks for more than [`Limits`](crate::Limits) allow.
    Limit,
    /// The input refers to a file outside the asset root.
    OutsideAssetRoot,
    /// Every shape in the input was lost.
    NothingLeft,
    /// The Halo profile was asked for, and Tool did not write the input.
    NotHalo,
    /// The export of a Halo level is broken as a whole, so repairs would only hide what is wrong.
    Unrepairable,
    /// The output would replace an input, or a file that wrlconv did not write.
    WouldOverwrite,
    /// An option has a value that cannot be used.
    BadOption,
    /// There were warnings, and the caller allowed none.
    Strict,
    /// wrlconv has a bug.
    Internal,
}

/// A failure, with the place in the input where there is one.
#[derive(Clone, Debug, Serialize)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Serialize)]
struct Details {
    code: ErrorCode,
    message: String,
    #[serde(flatten)]
    location: Option<Location>,
    #[serde(skip)]
    excerpt: String,
    #[serde(flatten)]
    outside: Option<OutsideFiles>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<Hint>,
    #[serde(skip)]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The files that a model refers to, and that lie outside the asset root.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutsideFiles {
    /// Each file, with links resolved, ready for [`Options::allowed_files`](crate::Options::allowed_files).
    pub files: Vec<PathBuf>,
    /// The nearest folder that holds the model and all of these files.
    pub asset_root: PathBuf,
}

impl Serialize for OutsideFiles {
    /// Serde refuses a path that is not UTF-8, and an error must always be reportable.
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let files: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        serde_json::json!({ "files": files, "asset_root": self.asset_root.to_string_lossy() }).serialize(serializer)
    }
}

impl Error {
    /// An error that has no place in a file.
    pub fn new(code: ErrorCode, message: impl AsRef<str>) -> Self {
        Self(Box::new(Details {
            code,
            message: printable(message.as_ref()),
            location: None,
            excerpt: String::new(),
            outside: None,
            missing: Vec::new(),
            hint: None,
            source: None,
        }))
    }

    /// A failure to `action` a file, such as to "read" or "write" it.
    pub fn io(action: &str, path: &Path, cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        Self::new(ErrorCode::Io, format!("cannot {action} {}: {cause}", path.display())).caused_by(cause)
    }

    pub(crate) fn outside_asset_root(message: impl AsRef<str>, outside: OutsideFiles) -> Self {
        let mut error = Self::new(ErrorCode::OutsideAssetRoot, message).with_hint(Hint::AssetRoot);
        error.0.outside = Some(outside);
        error
    }

    pub(crate) fn syntax(message: impl AsRef<str>, place: Place) -> Self {
        Self::new(ErrorCode::Syntax, message).at(place)
    }

    pub(crate) fn limit(what: &str, limit: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Limit, format!("too many {what}: the limit is {limit}"))
    }

    pub(crate) fn out_of_range() -> Self {
        Self::new(ErrorCode::Limit, "the model reaches beyond the range of 32-bit numbers")
    }

    pub(crate) fn unknown_choice(given: &str, known: &[&str]) -> Self {
        Self::new(ErrorCode::BadOption, format!("{} is none of {}", quote(given), known.join(", ")))
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.location = Some(place.locate());
        self.0.excerpt = place.excerpt();
        self
    }

    /// The same failure in other words, such as with a program's own advice for its [hint](Self::hint).
    pub fn with_message(mut self, message: impl AsRef<str>) -> Self {
        self.0.message = printable(message.as_ref());
        self
    }

    pub(crate) fn caused_by(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    pub(crate) fn with_hint(mut self, hint: Hint) -> Self {
        self.0.hint = Some(hint);
        self
    }

    pub(crate) fn with_missing_files(mut self, names: Vec<String>) -> Self {
        self.0.missing = names;
        self
    }

    /// The files that the input refers to, and that had been looked for in vain when it failed.
    pub fn missing_files(&self) -> &[String] {
        &self.0.missing
    }

    /// The line that the cause lies in, over a caret. It is empty if there is no [location](Self::location).
    pub fn excerpt(&self) -> &str {
        &self.0.excerpt
    }

    /// The setting that may cure the failure.
    pub fn hint(&self) -> Option<Hint> {
        self.0.hint
    }

    /// For [`ErrorCode::OutsideAssetRoot`], the files that were not read.
    pub fn outside_files(&self) -> Option<&OutsideFiles> {
        self.0.outside.as_ref()
    }

    /// The kind of failure.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// The cause, on one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the input the cause lies.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message())?;
        if let Some(location) = self.location() {
            write!(out, "\n  --> {location}")?;
            self.0.excerpt.lines().try_for_each(|line| write!(out, "\n   | {line}"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
