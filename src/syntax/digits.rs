//! Reads the short, plain numbers that make up nearly all of a large model.
//!
//! Each function gives `None` for anything else, which `numbers` then hands to a general parser.

use wide::u8x16;

/// A byte of ones in each of eight places.
const EACH_BYTE: u64 = u64::MAX / 0xFF;

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// What the digits of a positive and of a negative number are divided by. Signs cannot be predicted, so a table is
/// quicker than a branch.
const DIVISORS: [[f64; 9]; 2] =
    [[1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8], [-1e0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8]];

/// The next bytes of a text: more than any plain number has, so that reading one needs no checks of length.
pub(super) type Window = [u8; 24];

/// How many bytes are searched for words at once.
const BLOCK_BYTES: usize = u64::BITS as usize;

/// A block, and enough of what follows it for a window at its last byte.
type Block = [u8; BLOCK_BYTES + size_of::<Window>()];

/// Hands `take` the numbers at the start of `text`, for as long as `read` knows them. Gives the offset of the first word
/// that it does not know, if there is one.
///
/// The starts of the words are found first. So the processor need not wait for the end of one number before it reads the
/// next, nor guess how many blanks lie between them.
#[inline(always)]
pub(super) fn take_plain<T>(
    text: &[u8],
    read: impl Fn(&Window) -> Option<T>,
    mut take: impl FnMut(T),
) -> Option<usize> {
    let mut spare: Block;
    let mut starts_in_word = false;
    for offset in (0..text.len()).step_by(BLOCK_BYTES) {
        let rest = &text[offset..];
        let block: &Block = match rest.first_chunk() {
            Some(block) => block,
            None => {
                spare = [b' '; _];
                spare[..rest.len()].copy_from_slice(rest);
                &spare
            }
        };
        let in_words = !separators(block);
        let mut starts = in_words & !(in_words << 1 | u64::from(starts_in_word));
        starts_in_word = in_words.leading_ones() > 0;
        while starts != 0 {
            let start = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            match block[start..].first_chunk().and_then(&read) {
                Some(number) => take(number),
                None => return Some(offset + start),
            }
        }
    }
    None
}

/// One bit for each byte of a block, which is set where [`is_separator`] holds.
#[inline(always)]
fn separators(block: &Block) -> u64 {
    let mut bits = 0;
    for (index, &bytes) in block[..BLOCK_BYTES].as_chunks().0.iter().enumerate() {
        let bytes = u8x16::from_array(bytes);
        let is_blank = bytes.min(u8x16::splat(b' ')).simd_eq(bytes);
        let is_comma = bytes.simd_eq(u8x16::splat(b','));
        bits |= u64::from((is_blank | is_comma).to_bitmask()) << (16 * index);
    }
    bits
}

/// A number such as `-1` or `123456` at the start of `text`.
#[inline(always)]
pub(super) fn plain_integer(text: &Window) -> Option<i32> {
    let sign = usize::from(text[0] == b'-');
    let (value, length) = digits_at(text, sign);
    // A zero in front may make it octal.
    let is_plain = length == 1 || length > 1 && text[sign] != b'0';
    let value = if sign == 1 { -(value as i32) } else { value as i32 };
    (is_plain && is_separator(text[sign + length])).then_some(value)
}

/// A number such as `0` or `-12.345678` at the start of `text`.
///
/// The result is the nearest `f64`, as both sides of the division are exact. With so few digits it is never close enough
/// to the middle between two `f32`s for a second rounding to go wrong.
#[inline(always)]
pub(super) fn plain_real(text: &Window) -> Option<f64> {
    let sign = usize::from(text[0] == b'-');
    let (whole, whole_length) = digits_at(text, sign);
    let mut end = sign + whole_length;
    let (fraction, decimals) = if text[end] == b'.' {
        let digits = digits_at(text, end + 1);
        end += 1 + digits.1;
        digits
    } else {
        (0, 0)
    };
    if !(1..8).contains(&whole_length) || !is_separator(text[end]) {
        return None;
    }
    Some(as_real(whole * POWERS_OF_TEN[decimals] + fraction) / DIVISORS[sign][decimals])
}

/// The same as `as f64` for a number below 2^52. The instruction for that would wait for the previous number's division.
#[inline(always)]
fn as_real(number: u64) -> f64 {
    // From here on the steps between reals are 1, so the low bits of one are a whole number.
    const START: f64 = (1_u64 << 52) as f64;
    f64::from_bits(START.to_bits() | number) - START
}

/// A number such as `0xFF8000` at the start of `text`.
#[inline(always)]
pub(super) fn plain_hexadecimal(text: &Window) -> Option<u32> {
    let digits = text.strip_prefix(b"0x")?;
    let mut value = 0;
    let mut count = 0;
    while count < 8 && digits[count].is_ascii_hexdigit() {
        // The low four bits of a digit are its value, and those of a letter are nine less.
        value = value << 4 | u32::from((digits[count] & 0x0F) + 9 * (digits[count] >> 6));
        count += 1;
    }
    (count > 0 && is_separator(digits[count])).then_some(value)
}

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b','
}

/// The value and the count of the digits at `start`, up to eight of them.
#[inline(always)]
fn digits_at(text: &Window, start: usize) -> (u64, usize) {
    let word = u64::from_le_bytes(*text[start..].first_chunk().expect("a window is longer than a plain number"));
    // Each digit becomes its value, and any other byte becomes 10 or more. Adding 118 to that sets its highest bit.
    let values = word ^ (EACH_BYTE * u64::from(b'0'));
    let others = (values.wrapping_add(EACH_BYTE * 118) | values) & (EACH_BYTE * 0x80);
    let count = others.trailing_zeros() / 8;
    // With zeros in front of the digits, neighbours are joined into pairs, the pairs into fours, and those into one.
    let digits = values.unbounded_shl(64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn padded(text: &str) -> Window {
        std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(b' '))
    }

    #[test]
    fn plain_numbers_have_the_values_that_rust_gives_them() {
        for step in 0..20_000_u64 {
            let digits = format!("{:020}", step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let sign = if step % 2 == 0 { "" } else { "-" };
            let whole = 1 + step as usize % 7;
            let decimals = step as usize % 9;
            let real = format!("{sign}{}.{}", &digits[2..2 + whole], &digits[20 - decimals..]);
            let value = plain_real(&padded(&format!("{real}, 1"))).unwrap();
            assert_eq!(value.to_bits(), real.parse::<f64>().unwrap().to_bits(), "{real}");
            assert_eq!(value as f32, real.parse::<f32>().unwrap(), "{real}");

            let pixel = (step as u32).wrapping_mul(0x9E37_79B9) >> (step % 32);
            for text in [format!("{pixel:#x}"), format!("{pixel:#X}")] {
                assert_eq!(plain_hexadecimal(&padded(&text)), Some(pixel));
            }

            let integer = format!("{sign}{}{}", 1 + step % 9, &digits[20 - whole..]);
            assert_eq!(plain_integer(&padded(&integer)), Some(integer.parse().unwrap()));
        }
    }

    #[test]
    fn anything_else_is_left_alone() {
        for text in ["", "-", ".5", "1e5", "1.#IND", "0x1F", "1.5.5", "123456789", "0.123456789", "1:", "1/", "1é"] {
            assert_eq!((plain_integer(&padded(text)), plain_real(&padded(text))), (None, None), "{text}");
        }
        assert_eq!(plain_integer(&padded("010")), None);
    }
}
