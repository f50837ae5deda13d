//! What the name of a file says about it.

use std::ffi::OsStr;
use std::path::Path;

const MODEL_EXTENSIONS: [&str; 4] = ["wrl", "wrz", "vrml", "iv"];

/// A file's name without its folder, and without `.gz` at its end.
fn without_gz(path: &Path) -> &Path {
    let is_zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let name = if is_zipped { path.file_stem() } else { path.file_name() };
    Path::new(name.unwrap_or_default())
}

/// A file's name without its extension, and without a `.gz` after that.
pub fn stem(path: &Path) -> &OsStr {
    without_gz(path).file_stem().unwrap_or_default()
}

/// Whether a file has this extension, in any letter case, and with or without a `.gz` after it.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    without_gz(path).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a search of a folder takes a file of this name for VRML or Open Inventor.
pub fn is_model(path: &Path) -> bool {
    !is_resource_fork(path) && MODEL_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

/// Whether a search of a folder takes a file of this name for a Halo level in the JMS format.
pub fn is_jms(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jms"))
}

/// macOS leaves a `._NAME` of its own beside each file that it copies to another system.
fn is_resource_fork(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}
