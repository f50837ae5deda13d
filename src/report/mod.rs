//! What the library has to say about an input: one error, or any number of warnings.

mod error;
mod hint;
mod location;
mod warning;

pub use error::{Error, ErrorCode, OutsideFiles, Result};
pub use hint::Hint;
pub use location::Location;
pub(crate) use location::{Place, count_line_ends};
pub(crate) use warning::Warnings;
pub use warning::{Warning, WarningCode};

/// Makes text from a file safe to show: it can no longer start a line, steer a terminal or change the text's direction.
pub fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        _ if !is_unprintable(c) => c,
        _ if c.is_whitespace() => ' ',
        _ => '?',
    };
    text.chars().map(replace).collect()
}

/// Whether [`printable`] replaces this character.
pub fn is_unprintable(c: char) -> bool {
    let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
    // These are the characters with Unicode's Bidi_Control property.
    let sets_direction =
        matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    c.is_control() || is_separator || sets_direction
}

/// Quotes a piece of a file for a message.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}...`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` items, and how many more there are.
pub fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let list = printable(&items.take(most).collect::<Vec<_>>().join(", "));
    match rest {
        0 if list.is_empty() => "none".into(),
        0 => list,
        _ => format!("{list} and {rest} more"),
    }
}
