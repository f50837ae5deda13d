//! Finds the VRML files in a folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wrlconv::{Error, is_own_output};

const EXTENSIONS: [&str; 3] = ["wrl", "wrz", "vrml"];

/// A file's name without `.gz`.
fn unzipped(path: &Path) -> &Path {
    let is_zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    Path::new(if is_zipped { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

/// A file's name without its extension, or its two.
pub fn stem(path: &Path) -> OsString {
    unzipped(path).file_stem().unwrap_or_default().to_owned()
}

pub fn has_inventor_name(path: &Path) -> bool {
    unzipped(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("iv"))
}

pub fn has_vrml_name(path: &Path) -> bool {
    // macOS leaves a `._NAME` of its own beside each file that it copies to another system.
    let is_resource_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    let is_vrml = |extension: &std::ffi::OsStr| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    !is_resource_fork && unzipped(path).extension().is_some_and(is_vrml)
}

pub fn is_input(path: &Path) -> bool {
    // A link that leads nowhere is an input too, so that it is reported.
    has_vrml_name(path) && (path.is_file() || path.is_symlink() && !path.exists()) && !is_own_output(path)
}

/// The inputs under `folder` by name, and each folder that could not be read. Links to folders are not followed.
pub fn inputs_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf, (PathBuf, Error)>> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(move |entry| match entry {
        Ok(entry) => is_input(entry.path()).then(|| Ok(entry.into_path())),
        Err(cause) => {
            let path = cause.path().unwrap_or(folder).to_owned();
            let error = Error::io("search", &path, cause.into_io_error().unwrap_or(std::io::ErrorKind::Other.into()));
            Some(Err((path, error)))
        }
    })
}
