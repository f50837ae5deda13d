//! Reads one input, and can ask a person about the files that it wants from outside the asset root.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use wrlconv::{AssetFolder, Error, ErrorCode, Input, Options, Result};

use super::console::{self, shown};
use super::inputs::STREAM;

pub fn open(input: &Path, options: &Options) -> Result<Input> {
    if input != STREAM {
        Input::open(input, options)
    } else if let Some(root) = &options.asset_root {
        Input::from_stream(io::stdin().lock(), AssetFolder::new(root, &options.allowed_files)?, options)
    } else {
        // Standard input has no asset root. Looking in the working folder lets the error say which root to pass.
        Input::from_stream(io::stdin().lock(), AssetFolder::only(".", &options.allowed_files)?, options)
    }
}

/// Opens a file for a person at a terminal. It may ask again, since a file that was allowed can name further ones.
pub fn open_asking(input: &Path, options: &Options) -> Result<Input> {
    let mut options = options.clone();
    loop {
        let result = Input::open(input, &options);
        match result.as_ref().err().and_then(Error::outside_files) {
            Some(outside) if ask(input, &outside.files) => options.allowed_files.extend_from_slice(&outside.files),
            _ => return result,
        }
    }
}

fn ask(input: &Path, files: &[PathBuf]) -> bool {
    let list: String = files.iter().map(|file| format!("  {}\n", shown(file))).collect();
    console::say(&format!(
        "{} refers to files outside the folder that it may read from:\n{list}Put these files into the output? [y/N] ",
        shown(input)
    ));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && matches!(&*answer.trim().to_lowercase(), "y" | "yes")
}

/// Turns a panic into an error, so that one file cannot end a batch.
pub fn catch_bugs<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let bug = |_| Err(Error::new(ErrorCode::Internal, "wrlconv has a bug that this file brings out; please report it"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}
