//! Finds the VRML and Open Inventor files in a folder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::GzDecoder;
use walkdir::WalkDir;
use wrlconv::names;
use wrlconv::{Error, is_own_output};

pub const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// A file that was found, or a folder that could not be read.
pub type Entry = Result<PathBuf, (PathBuf, Error)>;

/// Why a search passes over a file that has a model's name.
pub enum PassedOver {
    /// This holds for an edited output too. Taking it would give `a.v2.v2.wrl`, and models that nobody asked for.
    OwnOutput,
    BinaryInventor,
}

pub fn passed_over(path: &Path) -> Option<PassedOver> {
    if is_own_output(path) {
        Some(PassedOver::OwnOutput)
    } else if names::has_extension(path, "iv") && is_binary_inventor(path).unwrap_or(false) {
        Some(PassedOver::BinaryInventor)
    } else {
        None
    }
}

/// Such a file starts with `#Inventor V2.1 binary`, or the same with another version.
fn is_binary_inventor(path: &Path) -> io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    let content: Box<dyn Read> =
        if file.fill_buf()?.starts_with(&GZIP_MAGIC) { Box::new(GzDecoder::new(file)) } else { Box::new(file) };
    let mut start = Vec::new();
    content.take(64).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    let words: Vec<_> = start.split_ascii_whitespace().collect();
    Ok(matches!(words[..], ["#Inventor", _, "binary", ..]))
}

/// The files under `folder` that have a model's name, in order. Links to folders are not followed.
pub fn candidates_in(folder: &Path, mut is_excluded: impl FnMut(&Path) -> bool) -> impl Iterator<Item = Entry> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(move |entry| entry.depth() == 0 || !is_excluded(entry.path()));
    entries.filter_map(move |entry| match entry {
        Ok(entry) => is_candidate(entry.path()).then(|| Ok(entry.into_path())),
        Err(cause) => {
            let path = cause.path().unwrap_or(folder).to_owned();
            let error = Error::io("search", &path, cause.into_io_error().unwrap_or(io::ErrorKind::Other.into()));
            Some(Err((path, error)))
        }
    })
}

fn is_candidate(path: &Path) -> bool {
    // A link that leads nowhere counts too, so that it is reported.
    names::is_model(path) && (path.is_file() || path.is_symlink() && !path.exists())
}

/// Whether a search would take this file.
pub fn is_input(path: &Path) -> bool {
    is_candidate(path) && passed_over(path).is_none()
}

/// The candidates under `folder` that are not passed over.
pub fn inputs_in(folder: &Path) -> impl Iterator<Item = Entry> {
    candidates_in(folder, |_| false).filter(|entry| !entry.as_ref().is_ok_and(|path| passed_over(path).is_some()))
}
