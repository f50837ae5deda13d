//! Recognises numbers that were written with decimal commas, as programs do under many locales.
//!
//! A comma is white space in VRML, so `1,5` is the two numbers 1 and 5. Read that way, such a file is quietly wrong.
//! Commas between whole numbers are legal, though, so the punctuation has to show which is meant.

use super::outline::line_end;

pub(super) const ADVICE: &str = "the numbers seem to have decimal commas, as in `1,5`; VRML needs decimal points";

/// How a whole file writes its fractions. A program that writes decimal commas writes them everywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    /// Some number has a decimal point.
    Points,
    /// None has, and some value shows decimal commas, whatever its type is.
    Commas,
    Unknown,
}

impl Notation {
    /// Judges a file by the text of all its numeric `values`.
    pub fn of<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let mut notation = Self::Unknown;
        for value in values {
            if has_point(value) {
                return Self::Points;
            }
            if Punctuation::of(value, 1).is_some_and(|found| found.is_padded && found.fits_as_decimals()) {
                notation = Self::Commas;
            }
        }
        notation
    }
}

/// Whether any of these numbers has a decimal point.
pub(super) fn has_point(numbers: &str) -> bool {
    numbers.contains('.') && entries(numbers).any(|entry| entry.number.contains('.'))
}

/// Whether decimal commas would explain why these are too many numbers.
pub(super) fn explain_count(numbers: &str) -> bool {
    !has_point(numbers) && entries(numbers).any(|entry| entry.gap == Gap::Tight)
}

/// Whether a single value, whose count of numbers is right, has a fraction with no zero before it, as in `radius ,5`.
pub(super) fn start_a_fraction(numbers: &str, notation: impl FnOnce() -> Notation) -> bool {
    numbers.contains(',') && entries(numbers).any(|entry| entry.gap == Gap::Leading) && notation() != Notation::Points
}

/// Whether a list of real `numbers` in groups of `width` has decimal commas, although it makes whole groups without.
pub(super) fn are_decimal(numbers: &str, width: usize, notation: impl FnOnce() -> Notation) -> bool {
    let Some(found) = Punctuation::of(numbers, width) else { return false };
    let is_odd = found.is_padded || found.is_uneven();
    let starts_with_comma = numbers.starts_with(',');
    match notation() {
        // An exporter may have a few numbers in its own text, which no locale changes.
        Notation::Points => is_odd && found.fits_as_decimals() && !found.as_decimals.inside.has(Gap::Comma),
        Notation::Commas => true,
        Notation::Unknown => is_odd || starts_with_comma || found.fits_as_decimals() && found.is_laid_out_as_decimals(),
    }
}

/// Where the commas stand in a list, in each of the two ways to read it.
struct Punctuation {
    as_whole: Reading,
    as_decimals: Reading,
    /// Whether a comma is followed by what no whole number looks like, as in `1,05`.
    is_padded: bool,
    /// Whether some comma with no blank beside it is certain to part two numbers, as in `1,2,3` or `1,-2`.
    has_tight_separator: bool,
}

impl Punctuation {
    /// Gives `None` if no comma in the list could be a decimal comma.
    fn of(numbers: &str, width: usize) -> Option<Self> {
        let is_before_digit = |comma: usize| numbers.as_bytes().get(comma + 1).is_some_and(u8::is_ascii_digit);
        if has_point(numbers) || !memchr::memchr_iter(b',', numbers.as_bytes()).any(is_before_digit) {
            return None;
        }
        let reading = Reading { width, count: 0, inside: Gaps::default(), between: Gaps::default() };
        let mut found = Self { as_whole: reading, as_decimals: reading, is_padded: false, has_tight_separator: false };
        let mut last_gap = Gap::Blank;
        let mut has_candidate = false;
        for Entry { gap, number } in entries(numbers) {
            found.as_whole.add(gap);
            if gap != Gap::Tight {
                found.as_decimals.add(gap);
            }
            found.is_padded |= gap == Gap::Tight && matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..]);
            found.has_tight_separator |= gap == Gap::BeforeSign || gap == Gap::Tight && last_gap == Gap::Tight;
            has_candidate |= matches!(gap, Gap::Tight | Gap::Leading);
            last_gap = gap;
        }
        has_candidate.then_some(found)
    }

    /// Whether, as whole numbers, the members of a group are parted now by blanks and now by commas: `1,5 0 0`.
    fn is_uneven(&self) -> bool {
        let inside = self.as_whole.inside;
        (inside.has(Gap::Blank) || inside.has(Gap::LineEnd)) && (inside.has(Gap::Tight) || inside.has(Gap::Leading))
            || inside.has(Gap::Comma) && inside.has(Gap::Blank) && self.as_whole.between.has(Gap::Tight)
    }

    fn fits_as_decimals(&self) -> bool {
        !self.has_tight_separator && self.as_decimals.count.is_multiple_of(self.as_decimals.width)
    }

    /// Whether the commas with a blank already part the numbers or the groups, and leave the others nothing to do.
    fn is_laid_out_as_decimals(&self) -> bool {
        let Reading { width, count, inside, between } = self.as_decimals;
        let parts_numbers = self.as_whole.inside.has(Gap::Comma) && self.as_whole.inside.has(Gap::Tight);
        let parts_groups = !inside.has(Gap::Comma) && !inside.has(Gap::LineEnd) && !between.has(Gap::Blank);
        let joins_numbers = count < self.as_whole.count;
        let parts_lone_numbers = width == 1 && (joins_numbers || between.has(Gap::Blank));
        parts_numbers || count > width && (parts_lone_numbers || joins_numbers && parts_groups)
    }
}

/// A list's numbers, dealt into groups.
#[derive(Clone, Copy)]
struct Reading {
    width: usize,
    count: usize,
    /// What stands between the members of a group.
    inside: Gaps,
    /// What stands between two groups.
    between: Gaps,
}

impl Reading {
    fn add(&mut self, gap: Gap) {
        if !self.count.is_multiple_of(self.width) {
            self.inside.add(gap);
        } else if self.count > 0 {
            self.between.add(gap);
        }
        self.count += 1;
    }
}

/// A set of gaps.
#[derive(Clone, Copy, Default)]
struct Gaps(u8);

impl Gaps {
    fn add(&mut self, gap: Gap) {
        self.0 |= 1 << gap as u8;
    }

    fn has(self, gap: Gap) -> bool {
        self.0 & (1 << gap as u8) != 0
    }
}

/// What stands before a number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Blank,
    LineEnd,
    /// As in `1, 5`.
    Comma,
    /// As in `1,5`.
    Tight,
    /// As in `1 ,5`, from a program that leaves out a zero before the fraction.
    Leading,
    /// As in `1,-5`.
    BeforeSign,
}

struct Entry<'a> {
    gap: Gap,
    number: &'a str,
}

/// Each number outside the comments, with what stands before it.
fn entries(numbers: &str) -> impl Iterator<Item = Entry<'_>> {
    let bytes = numbers.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let gap_start = at;
        let mut gap = Gap::Blank;
        loop {
            match *bytes.get(at)? {
                b'#' => at = line_end(bytes, at) - 1,
                b',' => gap = Gap::Comma,
                b'\n' | b'\r' if gap == Gap::Blank => gap = Gap::LineEnd,
                0..=b' ' => {}
                _ => break,
            }
            at += 1;
        }
        let gap = match (&bytes[gap_start..at], bytes[at]) {
            (b",", b'0'..=b'9') if gap_start > 0 => Gap::Tight,
            ([.., b','], b'0'..=b'9') => Gap::Leading,
            (b",", _) => Gap::BeforeSign,
            _ => gap,
        };
        let length = bytes[at..].iter().position(|byte| matches!(byte, 0..=b' ' | b',' | b'#'));
        let start = at;
        at = length.map_or(bytes.len(), |length| at + length);
        Some(Entry { gap, number: &numbers[start..at] })
    })
}
