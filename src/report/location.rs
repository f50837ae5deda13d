//! Positions in a file.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::printable;

/// Where something stands in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The file, unless the input came from memory.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", printable(self.file.as_deref().unwrap_or("<input>")), self.line, self.column)
    }
}

/// An offset into a file's text. Lines are counted only if it is reported.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: Option<&'a Path>,
    pub text: &'a str,
    pub offset: usize,
}

impl Place<'_> {
    pub fn locate(self) -> Location {
        Location {
            file: self.file.map(|path| path.display().to_string()),
            line: 1 + count_line_ends(self.text, self.offset),
            column: 1 + self.line_before().chars().count(),
        }
    }

    /// The line itself, shortened if it is long, over a caret.
    pub fn excerpt(self) -> String {
        const REACH: usize = 60;
        let before = self.line_before();
        let before = before.char_indices().rev().nth(REACH).map_or(before, |(start, _)| &before[start..]);
        let after: String = self.text[self.offset..].chars().take_while(|c| !"\r\n".contains(*c)).take(REACH).collect();
        let before = printable(before);
        format!("{before}{}\n{}^", printable(&after), " ".repeat(before.chars().count()))
    }

    fn line_before(&self) -> &str {
        let before = &self.text[..self.offset];
        &before[memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map_or(0, |end| end + 1)..]
    }
}

/// How many lines end in the first `length` bytes of `text`.
pub(crate) fn count_line_ends(text: &str, length: usize) -> usize {
    let bytes = text.as_bytes();
    let is_lone = |&at: &usize| bytes.get(at + 1) != Some(&b'\n');
    let lone_returns = memchr::memchr_iter(b'\r', &bytes[..length]).filter(is_lone).count();
    memchr::memchr_iter(b'\n', &bytes[..length]).count() + lone_returns
}
