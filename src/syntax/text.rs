//! The text of a file, in which long lists of numbers are decoded as they arrive.
//!
//! A scan is nearly all numbers, and as text they take twice the memory. So where whole chunks of a list arrive, their
//! numbers are kept and their text is not. Their line ends stay, so every later place keeps its line and column.

use std::sync::atomic::{AtomicBool, Ordering};

use super::commas::has_point;
use super::dialect::Dialect;
use super::grammar::Rule;
use super::header::declared_dialect;
use super::numbers::{Decoded, Decoder};
use super::phrases::parse_phrases;
use crate::parallel;
use crate::report::{Result, count_line_ends};
use crate::scene::far::is_any_far;

/// The fields whose lists are decoded ahead as real numbers. Those that end in `Index` hold whole numbers.
const REAL_FIELDS: [&str; 7] = ["point", "vector", "color", "vertex", "normal", "height", "diffuseColor"];

/// The text of a file.
#[derive(Default)]
pub(crate) struct Text {
    pub(super) string: String,
    /// The length that the text had as it was written.
    pub(super) written_length: usize,
    /// In the order of the text.
    pub(super) decoded_lists: Vec<DecodedList>,
    /// Whether some bytes were not text in the file's encoding, and became U+FFFD.
    pub(super) has_replacements: bool,
}

/// The numbers of a list, from its start to `end`. That is the list's own end unless something unusual stands there.
pub(super) struct DecodedList {
    pub start: usize,
    pub end: usize,
    /// How many bytes of the list are no longer in the text.
    pub dropped_length: usize,
    pub numbers: Decoded,
}

/// A part of a file's text, which ends with a line if it can.
pub(crate) struct Chunk {
    pub string: String,
    pub has_replacements: bool,
}

impl Text {
    /// Joins the `chunks` of a text that will be about `expected_length` long.
    pub fn collect(mut chunks: impl Iterator<Item = Result<Chunk>>, expected_length: usize) -> Result<Self> {
        let Some(first) = chunks.next().transpose()? else { return Ok(Self::default()) };
        let dialect = declared_dialect(&first.string).ok().flatten();
        let mut collector = Collector { text: Self::default(), dialect, statement_start: 0, is_decoding: false };
        collector.text.string.reserve(expected_length);
        collector.add(first, None);
        let is_wanted = AtomicBool::new(true);
        let decode = |chunk: Result<Chunk>| {
            let chunk = chunk?;
            let lines = dialect
                .filter(|_| is_wanted.load(Ordering::Relaxed))
                .and_then(|dialect| decode_lines(dialect, &chunk.string));
            Ok((chunk, lines))
        };
        parallel::in_order(chunks, decode, |made: Result<_>| {
            let (chunk, lines) = made?;
            collector.add(chunk, lines);
            is_wanted.store(collector.dialect.is_some(), Ordering::Relaxed);
            Ok(())
        })?;
        Ok(collector.text)
    }
}

/// Whole lines that hold nothing but numbers.
struct NumberLines {
    numbers: Decoded,
    count: usize,
}

fn decode_lines(dialect: Dialect, text: &str) -> Option<NumberLines> {
    let bytes = text.as_bytes();
    // An `x` is in the pixels of an image, which are not in a list.
    if !text.ends_with('\n') || memchr::memchr3(b']', b'#', b'x', bytes).is_some() {
        return None;
    }
    let numbers = decode(dialect, text, memchr::memchr(b'.', bytes).is_some())?;
    Some(NumberLines { numbers, count: count_line_ends(text, text.len()) })
}

/// The numbers in `text`, unless the text will be needed again: for a message, or for the digits of a far point.
fn decode(dialect: Dialect, text: &str, are_real: bool) -> Option<Decoded> {
    let mut decoder = Decoder::new(dialect);
    let numbers = if are_real {
        Decoded::Reals(decoder.list(text.as_bytes()).ok().filter(|reals| !is_any_far(reals))?)
    } else {
        Decoded::Integers(decoder.list(text.as_bytes()).ok()?)
    };
    decoder.first_touching.is_none().then_some(numbers)
}

struct Collector {
    text: Text,
    /// `None` once no more lists are to be decoded.
    dialect: Option<Dialect>,
    /// A place where the grammar has found a statement to start.
    statement_start: usize,
    /// Whether the text so far ends inside the last decoded list.
    is_decoding: bool,
}

impl Collector {
    fn add(&mut self, chunk: Chunk, lines: Option<NumberLines>) {
        self.text.written_length += chunk.string.len();
        self.text.has_replacements |= chunk.has_replacements;
        if let Some(lines) = lines.filter(|_| self.text.string.ends_with('\n')) {
            self.is_decoding = self.is_decoding || self.start_list();
            if self.extend_list(&lines, chunk.string.len()) {
                return;
            }
        }
        self.text.string += &chunk.string;
        if std::mem::take(&mut self.is_decoding) {
            self.finish_list();
        }
    }

    /// Starts to decode the list that the text ends in, and returns whether it did.
    fn start_list(&mut self) -> bool {
        let list = self.open_list();
        // To ask again for each chunk could take quadratic time.
        if list.is_none() {
            self.dialect = None;
        }
        self.text.decoded_lists.extend(list);
        self.dialect.is_some()
    }

    /// Asks the grammar whether the text ends in a list, by closing it for a moment, and decodes what there is of it.
    fn open_list(&mut self) -> Option<DecodedList> {
        let dialect = self.dialect?;
        let string = &mut self.text.string;
        // Whether this starts a block comment may depend on text that is still to come.
        if string[self.statement_start..].contains("#/*") {
            return None;
        }
        let end = string.len();
        string.push_str("]}");
        let run = parse_phrases(dialect, string, self.statement_start..string.len());
        string.truncate(end);
        let &[.., field, list, _] = run.tokens.as_slice() else { return None };
        let is_new = self.text.decoded_lists.last().is_none_or(|last| last.start != list.start as usize);
        if list.rule != Rule::list_numbers || list.end as usize != end || !is_new {
            return None;
        }
        self.statement_start = field.start as usize;
        let name = field.text(string);
        let head = list.text(string);
        // Real numbers without a decimal point may have decimal commas, which only their text can show.
        let are_real = REAL_FIELDS.contains(&name) && has_point(head);
        if !are_real && !name.ends_with("Index") {
            return None;
        }
        let numbers = decode(dialect, head, are_real)?;
        Some(DecodedList { start: list.start as usize, end, dropped_length: 0, numbers })
    }

    fn extend_list(&mut self, lines: &NumberLines, length: usize) -> bool {
        let Some(list) = self.text.decoded_lists.last_mut().filter(|_| self.is_decoding) else { return false };
        if !list.numbers.append(&lines.numbers) {
            return false;
        }
        self.text.string += &"\n".repeat(lines.count);
        list.end = self.text.string.len();
        list.dropped_length += length - lines.count;
        true
    }

    /// Decodes the last numbers of the list, if the chunk that has just come closes it.
    fn finish_list(&mut self) -> Option<()> {
        let list = self.text.decoded_lists.last_mut()?;
        let (tail, _) = self.text.string[list.end..].split_once(']').filter(|(tail, _)| !tail.contains('#'))?;
        let numbers = &mut list.numbers;
        if numbers.append(&decode(self.dialect?, tail, matches!(numbers, Decoded::Reals(_)))?) {
            list.end += tail.len();
        }
        Some(())
    }
}
