//! What the library has to say about an input: one error, or any number of warnings.

mod error;
mod hint;
mod location;
mod warning;

pub use error::{Error, ErrorCode, OutsideFiles, Result};
pub use hint::Hint;
pub use location::Location;
pub(crate) use location::Place;
pub(crate) use warning::Warnings;
pub use warning::{Warning, WarningCode};

/// Replaces control characters, so that text from a file cannot start a new line or steer a terminal.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| {
            if !steers(c) {
                c
            } else if c.is_whitespace() {
                ' '
            } else {
                '?'
            }
        })
        .collect()
}

/// Quotes a piece of a file for a message.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}...`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}
