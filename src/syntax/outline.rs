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
    pub guess: Guess,
}

/// What a stand-in was taken to stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guess {
    /// Digits inside a word, as in `part12`. They can change no token.
    Digits,
    /// Sound numbers, and the blanks between them.
    Numbers,
    /// Any text that does not end a list. It may be left out only if it is in a list of numbers.
    ListText,
}

impl Outline {
    /// Outlines `text` from the start of `at_least` to the first `}` after it, and returns where that brace ends.
    pub fn trace(&mut self, text: &str, at_least: Range<usize>) -> usize {
        let bytes = text.as_bytes();
        let mut at = at_least.start;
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
                    self.shorten(text, at..skip(bytes, at, |byte| byte.is_ascii_digit()), Guess::Digits)
                }
                _ => match numbers_end(bytes, at) {
                    Some(end) => self.shorten(text, at..end, Guess::Numbers),
                    None => skip(bytes, at, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)),
                },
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
                    // This `[` may be inside a block comment, whose end has to stay.
                    let end = if bytes[at..end].ends_with(b"*/") { end - 2 } else { end };
                    self.shorten(text, at..end, Guess::ListText)
                }
                // Neither `1.#IND` nor a block comment reaches to the end of the line.
                [b'#', next, ..] if !b"IQS/".contains(&next) => line_end(bytes, at),
                _ => return at,
            };
        }
    }

    fn shorten(&mut self, text: &str, numbers: Range<usize>, guess: Guess) -> usize {
        self.copy_until(text, numbers.start);
        let offset = self.text.len() as u32;
        self.text.push('1');
        self.stand_ins.push(StandIn { offset, shift: numbers.end as u32 - (offset + 1), guess });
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
    let mut table = [false; 256];
    let mut byte = 0;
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

/// The end of the last sound number in the run that starts with the digit at `start`, if the first is sound.
fn numbers_end(bytes: &[u8], start: usize) -> Option<usize> {
    const LONG_BYTES: usize = 256;
    let mut end = number_end(bytes, start)?;
    loop {
        if end - start > LONG_BYTES {
            end = skip_pixels(bytes, end);
        }
        let next = skip(bytes, end, is_blank);
        let digit = match bytes[next..] {
            [b'0'..=b'9', ..] => next,
            [b'-' | b'+' | b'.', b'0'..=b'9', ..] => next + 1,
            [b'-' | b'+', b'.', b'0'..=b'9', ..] => next + 2,
            _ => return Some(end),
        };
        let Some(next_end) = number_end(bytes, digit) else { return Some(end) };
        end = next_end;
    }
}

/// The end of the number whose first digit is at `start`, unless a word touches it.
#[inline]
fn number_end(bytes: &[u8], start: usize) -> Option<usize> {
    let is_decimal = |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.');
    let mut end = skip(bytes, start, is_decimal);
    match bytes[end..] {
        [0..=b' ' | b',', ..] => return Some(end),
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => {
            end = skip(bytes, end + 1, is_decimal);
        }
        [b'x' | b'X', digit, ..]
            if digit.is_ascii_hexdigit() && matches!(bytes[..end], [.., 0..=b' ' | b',', b'0']) =>
        {
            end = skip(bytes, end + 1, |byte| byte.is_ascii_hexdigit());
        }
        _ => {}
    }
    bytes.get(end).is_none_or(|&next| is_blank(next) || next == b']' || next == b'}').then_some(end)
}

/// Passes quickly over the pixels of an image, from the end of one to the end of a later one.
fn skip_pixels(bytes: &[u8], mut end: usize) -> usize {
    const BLOCK_BYTES: usize = 128;
    // With no early exit, the compiler tests a whole block at once.
    let fits_hexadecimal = |two_before: u8, before: u8, byte: u8| {
        let is_second = is_blank(two_before) & !is_blank(before);
        let is_digit = byte.is_ascii_digit() | byte.is_ascii_hexdigit() & !is_blank(before);
        is_blank(byte) & (before != b'x') | is_second & (before == b'0') & (byte == b'x') | !is_second & is_digit
    };
    while let Some(block) = bytes[end..].first_chunk::<{ BLOCK_BYTES + 2 }>() {
        let is_decimal = || block.iter().fold(true, |all, &byte| all & (byte.is_ascii_digit() | is_blank(byte)));
        let starts_well = is_blank(block[0]) && (is_blank(block[1]) || block[1].is_ascii_digit());
        let is_hexadecimal = starts_well
            && (0..BLOCK_BYTES).fold(true, |all, at| all & fits_hexadecimal(block[at], block[at + 1], block[at + 2]));
        let last_end = block.windows(2).rposition(|pair| !is_blank(pair[0]) && is_blank(pair[1]));
        match last_end {
            Some(last) if is_hexadecimal || is_decimal() => end += last + 1,
            _ => break,
        }
    }
    end
}

fn is_blank(byte: u8) -> bool {
    (byte <= b' ') | (byte == b',')
}

fn skip(bytes: &[u8], from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| !is_skipped(byte)).map_or(bytes.len(), |found| from + found)
}

pub(super) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}
