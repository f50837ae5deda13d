//! Turns the library's hints into advice that names this program's options.

use wrlconv::{Error, Hint, Warning};

/// The error with its hint put into words. A second call adds nothing.
pub fn error(error: Error) -> Error {
    let Some(hint) = error.hint() else { return error };
    let mut advice = words(hint).to_owned();
    if let Some(outside) = error.outside_files() {
        let root = outside.asset_root.display().to_string();
        let quotes = if root.contains(' ') { "\"" } else { "" };
        advice += &format!(" {quotes}{root}{quotes}");
    }
    error.with_advice(&advice)
}

/// The warning with its hint put into words. A second call adds nothing.
pub fn warning(mut warning: Warning) -> Warning {
    if let Some(hint) = warning.hint.take() {
        warning.message += &format!("; {}", words(hint));
    }
    warning
}

fn words(hint: Hint) -> &'static str {
    match hint {
        Hint::Force => "delete it, or pass --force to replace it",
        Hint::Stream => "to write to a stream, use `-o -`",
        Hint::AssetRoot => "if you trust this model, pass --asset-root",
        Hint::Source => "name it with --source",
        Hint::PlainProfile => "use --profile plain",
        Hint::Encoding => "name the file's encoding with --encoding, such as windows-1252 or shift_jis",
        _ => "see --help",
    }
}
