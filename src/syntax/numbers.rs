//! Gives values to a span that the grammar matched as numbers.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::{Dialect, Version};
use super::digits::{Window, plain_hexadecimal, plain_integer, plain_real, take_plain};
use super::outline::line_end;
use crate::parallel;

/// Longer spans are decoded in pieces of about this size, side by side.
const PIECE_BYTES: usize = if cfg!(any(test, fuzzing)) { 8 } else { 256 << 10 };

/// Numbers that were decoded while the file was read.
pub(crate) enum Decoded {
    Reals(Vec<f32>),
    Integers(Vec<i32>),
}

impl Decoded {
    /// Appends `more` if they are of the same type, and returns whether they were.
    pub fn append(&mut self, more: &Self) -> bool {
        match (self, more) {
            (Self::Reals(reals), Self::Reals(more)) => reals.extend(more),
            (Self::Integers(integers), Self::Integers(more)) => integers.extend(more),
            _ => return false,
        }
        true
    }
}

pub(crate) trait Number: Copy + Default + Send + Sync + 'static {
    /// What to call it in an error.
    const NAME: &str;

    /// The number at the start of `text`, and its length.
    fn read(text: &[u8], version: Version) -> Option<(Self, usize)>;

    /// The same, quickly, for a short and plain number that is followed by a blank or by nothing.
    fn read_plain(text: &Window) -> Option<Self>;

    /// Numbers that were decoded before their type was known, as this type. They are borrowed if they already are.
    fn cast(decoded: &Decoded) -> Option<Cow<'_, [Self]>>;
}

impl Number for f32 {
    const NAME: &str = "a number";

    fn read(text: &[u8], _: Version) -> Option<(Self, usize)> {
        read_float(text, Self::NAN)
    }

    #[inline(always)]
    fn read_plain(text: &Window) -> Option<Self> {
        plain_real(text).map(|value| value as Self)
    }

    fn cast(decoded: &Decoded) -> Option<Cow<'_, [Self]>> {
        Some(match decoded {
            Decoded::Reals(reals) => reals.into(),
            Decoded::Integers(integers) => integers.iter().map(|&integer| integer as Self).collect(),
        })
    }
}

impl Number for f64 {
    const NAME: &str = "a number";

    fn read(text: &[u8], _: Version) -> Option<(Self, usize)> {
        read_float(text, Self::NAN)
    }

    #[inline(always)]
    fn read_plain(text: &Window) -> Option<Self> {
        plain_real(text)
    }

    fn cast(decoded: &Decoded) -> Option<Cow<'_, [Self]>> {
        Some(f32::cast(decoded)?.iter().map(|&real| Self::from(real)).collect())
    }
}

impl Number for i32 {
    const NAME: &str = "a 32-bit whole number";

    fn read(text: &[u8], version: Version) -> Option<(Self, usize)> {
        read_integer(text, version).and_then(|(value, length)| {
            // An exporter with unsigned indices ends its faces with the largest of them.
            Some((if value == i64::from(u32::MAX) { -1 } else { value.try_into().ok()? }, length))
        })
    }

    #[inline(always)]
    fn read_plain(text: &Window) -> Option<Self> {
        plain_integer(text)
    }

    fn cast(decoded: &Decoded) -> Option<Cow<'_, [Self]>> {
        match decoded {
            Decoded::Integers(integers) => Some(integers.into()),
            Decoded::Reals(reals) => reals.iter().map(|&real| (real.fract() == 0.0).then_some(real as Self)).collect(),
        }
    }
}

/// Pixels fill all 32 bits, and some exporters print them as signed.
impl Number for u32 {
    const NAME: &str = "a 32-bit whole number";

    fn read(text: &[u8], version: Version) -> Option<(Self, usize)> {
        read_integer(text, version).map(|(value, length)| (value as u32, length))
    }

    #[inline(always)]
    fn read_plain(text: &Window) -> Option<Self> {
        plain_hexadecimal(text)
    }

    fn cast(decoded: &Decoded) -> Option<Cow<'_, [Self]>> {
        Some(i32::cast(decoded)?.iter().map(|integer| integer.cast_unsigned()).collect())
    }
}

#[inline]
fn read_integer(text: &[u8], version: Version) -> Option<(i64, usize)> {
    let negative = text.first() == Some(&b'-');
    let sign = usize::from(negative || text.first() == Some(&b'+'));
    let (value, length) = match &text[sign..] {
        [b'0', b'x' | b'X', digits @ ..] => read_digits::<16>(digits).map(|(value, length)| (value, length + 2))?,
        // VRML 1.0 has octal, as C does. With an 8 or a 9 in it, it can only be a padded decimal.
        digits @ [b'0', b'0'..=b'9', ..] if version == Version::Vrml1 => {
            [read_digits::<10>(digits), read_digits::<8>(digits)].into_iter().flatten().max_by_key(|read| read.1)?
        }
        digits => read_digits::<10>(digits)?,
    };
    let value = if negative { -i64::from(value) } else { value.into() };
    Some((value, sign + length + zero_fraction(&text[sign + length..])))
}

#[inline]
fn read_digits<const RADIX: u32>(text: &[u8]) -> Option<(u32, usize)> {
    let mut value = 0_u32;
    let mut length = 0;
    for digit in text.iter().map_while(|&byte| char::from(byte).to_digit(RADIX)) {
        value = value.checked_mul(RADIX)?.checked_add(digit)?;
        length += 1;
    }
    (length > 0).then_some((value, length))
}

/// The length of a `.000`, which some exporters put after whole numbers.
fn zero_fraction(text: &[u8]) -> usize {
    text.strip_prefix(b".").map_or(0, |rest| 1 + rest.iter().take_while(|&&byte| byte == b'0').count())
}

#[inline]
fn read_float<F: fast_float2::FastFloat>(text: &[u8], nan: F) -> Option<(F, usize)> {
    let (value, length) = fast_float2::parse_partial(text).ok()?;
    match text[length..] {
        // How Microsoft's C library spells what is no number: `-1.#IND00`, `1.#QNAN0`, `-nan(ind)`.
        [b'#', b'I', b'N', b'D' | b'F', ..] | [b'#', b'Q' | b'S', b'N', b'A', b'N', ..] | [b'(', b'i' | b's', ..] => {
            Some((nan, text.iter().position(|&byte| is_blank(byte)).unwrap_or(text.len())))
        }
        _ => Some((value, length)),
    }
}

fn is_blank(byte: u8) -> bool {
    // The last two make up a no-break space in UTF-8.
    matches!(byte, 0..=b' ' | b',' | 0xC2 | 0xA0)
}

/// Decodes spans of numbers. Each error is the offset of the first thing that is no number.
pub(super) struct Decoder {
    dialect: Dialect,
    /// The offset of the first number that had no space before it.
    pub first_touching: Option<usize>,
}

impl Decoder {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, first_touching: None }
    }

    /// All the numbers in `text`.
    pub fn list<T: Number>(&mut self, text: &[u8]) -> Result<Vec<T>, usize> {
        // A piece cannot tell whether it starts inside a block comment.
        if text.len() <= PIECE_BYTES || self.dialect == Dialect::X3d {
            return self.piece(text);
        }
        let next_piece = |last: &Range<usize>| (last.end < text.len()).then(|| last.end..piece_end(text, last.end));
        let pieces = std::iter::successors(Some(0..piece_end(text, 0)), next_piece);
        let dialect = self.dialect;
        let decode = |piece: Range<usize>| {
            let mut decoder = Self::new(dialect);
            let numbers = decoder.piece::<T>(&text[piece.clone()]).map_err(|offset| piece.start + offset)?;
            Ok((numbers, decoder.first_touching.map(|offset| piece.start + offset)))
        };
        let mut all = Vec::new();
        parallel::in_order(pieces, decode, |decoded: Result<_, usize>| {
            let (numbers, touching) = decoded?;
            if all.is_empty() {
                all.reserve(numbers.len() * (text.len() / PIECE_BYTES + 1));
            }
            all.extend(numbers);
            self.first_touching = self.first_touching.or(touching);
            Ok::<_, usize>(())
        })?;
        Ok(all)
    }

    /// Hands each number in `text` to `take`.
    #[inline]
    pub fn each<T: Number>(&mut self, text: &[u8], mut take: impl FnMut(T)) -> Result<(), usize> {
        let mut at = 0;
        while let Some(offset) = take_plain(&text[at..], T::read_plain, &mut take) {
            at = self.take_any(text, at + offset, &mut take)?;
        }
        Ok(())
    }

    /// Takes the number at `start` in any notation, or passes over a blank or a comment there. Gives where that ends.
    pub fn take_any<T: Number>(&mut self, text: &[u8], start: usize, mut take: impl FnMut(T)) -> Result<usize, usize> {
        if is_blank(text[start]) {
            return Ok(start + 1);
        }
        if text[start] == b'#' {
            return Ok(self.comment_end(text, start));
        }
        let (number, length) = T::read(&text[start..], self.dialect.version()).ok_or(start)?;
        let end = start + length;
        match text.get(end) {
            Some(&next) if is_blank(next) => {}
            // A minus starts a new number, as it does for C's scanf: fixed-width exporters write `1.5-2.5`.
            None | Some(b'#' | b'-') => {}
            Some(b'.' | b'+') => _ = self.first_touching.get_or_insert(end),
            Some(_) => return Err(start),
        }
        take(number);
        Ok(end)
    }

    fn piece<T: Number>(&mut self, text: &[u8]) -> Result<Vec<T>, usize> {
        // A vector of numbers becomes one of pairs or triples without a copy only if its capacity divides too.
        let mut numbers = Vec::with_capacity((text.len() / 4 + 4).next_multiple_of(12));
        self.each(text, |number| numbers.push(number))?;
        Ok(numbers)
    }

    fn comment_end(&self, text: &[u8], start: usize) -> usize {
        if self.dialect == Dialect::X3d && text[start..].starts_with(b"#/*") {
            return memchr::memmem::find(&text[start + 3..], b"*/#").map_or(text.len(), |end| start + end + 6);
        }
        line_end(text, start)
    }
}

/// A piece ends between numbers, and at the end of a line if it may hold a comment.
fn piece_end(text: &[u8], start: usize) -> usize {
    let from = (start + PIECE_BYTES).min(text.len());
    let blank = text[from..].iter().position(|&byte| is_blank(byte)).map_or(text.len(), |at| from + at);
    if memchr::memchr(b'#', &text[start..blank]).is_some() { line_end(text, blank) } else { blank }
}

#[cfg(test)]
mod tests {
    use super::{Decoder, Dialect, Number};

    fn decode<T: Number>(span: &str) -> Result<Vec<T>, usize> {
        Decoder::new(Dialect::Vrml1).list(span.as_bytes())
    }

    #[test]
    fn integers_come_in_three_bases() {
        assert_eq!(decode::<i32>("10, -1 0x1F -0x10 010 09 +3 4.0"), Ok(vec![10, -1, 31, -16, 8, 9, 3, 4]));
        assert_eq!(decode::<i32>("1 2147483648"), Err(2));
        assert_eq!(decode::<u32>("0xFFFFFFFF -1"), Ok(vec![u32::MAX; 2]));
        assert_eq!(Decoder::new(Dialect::Vrml2).list::<i32>(b"010 4294967295"), Ok(vec![10, -1]));
        assert_eq!(decode::<i32>("1 2.5"), Err(2));
        assert_eq!(decode::<i32>("0 00 00000000000000000019 12345678 0"), Ok(vec![0, 0, 19, 12_345_678, 0]));
    }

    #[test]
    fn floats_follow_c() {
        assert_eq!(decode::<f32>(".5 0. 12.5e-1 +1,2#three ]\n4-5"), Ok(vec![0.5, 0.0, 1.25, 1.0, 2.0, 4.0, -5.0]));
        assert_eq!(decode::<f32>("1 2x"), Err(2));
    }

    #[test]
    fn microsoft_non_numbers_start_no_comment() {
        let numbers = decode::<f32>("-1.#IND00 1.#INF00, 1.#QNAN0 -nan(ind) inf 7").unwrap();
        assert_eq!(
            numbers.iter().map(|n| n.is_finite()).collect::<Vec<_>>(),
            [false, false, false, false, false, true]
        );
    }

    #[test]
    fn pieces_never_split_a_number_or_a_comment() {
        let expected: Vec<i32> = (0..2_000).collect();
        for separator in [" ", " # 1 2 3 not numbers\n"] {
            let text: String = expected.iter().map(|number| format!("{number}{separator}")).collect();
            assert_eq!(decode::<i32>(&text).as_ref(), Ok(&expected));
        }
    }
}
