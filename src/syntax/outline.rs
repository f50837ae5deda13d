//! The outline of a stretch of text: the text with each run of numbers shortened to one digit.
//!
//! `Material { diffuseColor 0.8 0.2 0.2 }` has the outline `Material { diffuseColor 1 }`. This is only a guess at where
//! the numbers are, which knows nothing of strings or names. `phrases` has the grammar confirm it.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Outline {
    pub text: String,
    pub stand_ins: Vec<StandIn>,
    /// How much of the full text has been dealt with.
    taken: usize,
}

/// A digit of the outline that stands for more.
#[derive(Clone, Copy)]
pub(super) struct StandIn {
    /// Its place in the outline.
    pub offset: u32,
    /// What to add to a later place in the outline to get the place in the full text.
    pub shift: u32,
    /// Whether it stands for nothing but digits inside a word, as in `part12`. That can change no token.
    pub is_in_word: bool,
}

impl Outline {
    /// Outlines `text` from the start of `at_least` to the first `}` after it, and returns where that brace ends.
    pub fn trace(&mut self, text: &str, at_least: Range<usize>) -> usize {
        let (bytes, mut at) = (text.as_bytes(), at_least.start);
        self.text.clear();
        self.stand_ins.clear();
        self.taken = at;
        while let Some(found) = bytes[at..].iter().position(|&byte| IS_LANDMARK[usize::from(byte)]) {
            at += found;
            at = match bytes[at] {
                b'}' if at >= at_least.end => return self.copy_until(text, at + 1),
                b'}' => at + 1,
                b'#' => line_end(bytes, at),
                b'[' => self.shorten_list(text, at + 1),
                _ if ends_in_word(&bytes[at_least.start..at]) => {
                    self.shorten(text, at..skip(bytes, at, |byte| byte.is_ascii_digit()), true)
                }
                _ => self.shorten(text, at..numbers_end(bytes, at), false),
            };
        }
        self.copy_until(text, text.len())
    }

    /// Shortens each part of a list that starts with a number, up to the next character at which the grammar looks.
    fn shorten_list(&mut self, text: &str, mut at: usize) -> usize {
        let bytes = text.as_bytes();
        loop {
            at = match bytes[at..] {
                [0..=b' ', ..] => at + 1,
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                    let end = memchr::memchr3(b']', b'#', b'}', &bytes[at..]).map_or(bytes.len(), |stop| at + stop);
                    self.shorten(text, at..end, false)
                }
                // Neither `1.#IND` nor a block comment reaches to the end of the line.
                [b'#', next, ..] if !b"IQS/".contains(&next) => line_end(bytes, at),
                _ => return at,
            };
        }
    }

    fn shorten(&mut self, text: &str, numbers: Range<usize>, is_in_word: bool) -> usize {
        self.copy_until(text, numbers.start);
        let offset = self.text.len() as u32;
        self.text.push('1');
        self.stand_ins.push(StandIn { offset, shift: numbers.end as u32 - (offset + 1), is_in_word });
        self.taken = numbers.end;
        numbers.end
    }

    fn copy_until(&mut self, text: &str, end: usize) -> usize {
        self.text.push_str(&text[self.taken..end]);
        self.taken = end;
        end
    }
}

/// The bytes at which [`Outline::trace`] has something to do. A table is quicker than four comparisons.
const IS_LANDMARK: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'}' | b'#' | b'[');
        byte += 1;
    }
    table
};

fn ends_in_word(bytes: &[u8]) -> bool {
    match bytes {
        [.., letter, b'-' | b'.'] | [.., letter] => letter.is_ascii_alphabetic() || *letter == b'_',
        [] => false,
    }
}

/// The end of the last number in the run that starts at `start`.
fn numbers_end(bytes: &[u8], start: usize) -> usize {
    const LONG_BYTES: usize = 256;
    let mut at = start;
    loop {
        if at - start > LONG_BYTES {
            at = skip_blocks_of_numbers(bytes, at);
        }
        at = skip(bytes, at, |byte| matches!(byte, b'0'..=b'9' | b'+'..=b'.' | 0..=b' '));
        at = match bytes[at - 1..] {
            [b'0'..=b'9' | b'.', b'e' | b'E', b'0'..=b'9', ..] => at + 1,
            [b'0'..=b'9' | b'.', b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => at + 2,
            [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                skip(bytes, at + 1, |byte| byte.is_ascii_hexdigit())
            }
            _ => break,
        };
    }
    start + bytes[start..at].iter().rposition(u8::is_ascii_hexdigit).map_or(0, |last| last + 1)
}

/// Passes quickly over the pixels of an image, to a blank that is near their end.
fn skip_blocks_of_numbers(bytes: &[u8], from: usize) -> usize {
    const BLOCK_BYTES: usize = 64;
    let is_blank = |byte: u8| byte <= b' ';
    // A letter after a blank starts a word. With no early exit, the compiler tests a whole block at once.
    let fits = |(&before, &byte): (&u8, &u8)| {
        let is_letter = matches!(byte | 0x20, b'a'..=b'f') | (byte | 0x20 == b'x');
        byte.is_ascii_digit() | is_blank(byte) | is_letter & before.is_ascii_alphanumeric()
    };
    let mut at = from;
    while let Some(block) = bytes[at - 1..].first_chunk::<{ BLOCK_BYTES + 1 }>()
        && block.iter().zip(&block[1..]).fold(true, |all_fit, pair| all_fit & fits(pair))
    {
        at += BLOCK_BYTES;
    }
    from + bytes[from..at].iter().rposition(|&byte| is_blank(byte)).unwrap_or(0)
}

fn skip(bytes: &[u8], from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| !is_skipped(byte)).map_or(bytes.len(), |found| from + found)
}

pub(super) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}
