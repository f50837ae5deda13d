//! Reads the short, plain numbers that make up nearly all of a large model.
//!
//! Each function gives `None` for anything else, which `numbers` then hands to a general parser.

/// A byte of ones in each of eight places.
const EACH_BYTE: u64 = u64::MAX / 0xFF;

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The next bytes of a text: more than any plain number has, so that reading one needs no checks of length.
pub(super) type Window = [u8; 24];

/// The start of `text`, filled up with blanks if it is short.
#[inline(always)]
pub(super) fn window<'t>(text: &'t [u8], spare: &'t mut Window) -> &'t Window {
    text.first_chunk().unwrap_or_else(|| {
        *spare = [b' '; _];
        spare[..text.len()].copy_from_slice(text);
        spare
    })
}

/// A number such as `-1` or `123456` at the start of `text`, and its length.
#[inline(always)]
pub(super) fn plain_integer(text: &Window) -> Option<(i32, usize)> {
    let sign = usize::from(text[0] == b'-');
    let (value, length) = digits_at(text, sign);
    // A zero in front may make it octal.
    let is_plain = length == 1 || length > 1 && text[sign] != b'0';
    let value = if sign == 1 { -(value as i32) } else { value as i32 };
    (is_plain && is_separator(text[sign + length])).then_some((value, sign + length))
}

/// A number such as `0` or `-12.345678` at the start of `text`, and its length.
///
/// The result is the nearest `f64`, as both sides of the division are exact. With so few digits it is never close enough
/// to the middle between two `f32`s for a second rounding to go wrong.
#[inline(always)]
pub(super) fn plain_real(text: &Window) -> Option<(f64, usize)> {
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
    let scale = POWERS_OF_TEN[decimals];
    let size = (whole * scale + fraction) as i64 as f64 / scale as i64 as f64;
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), end))
}

/// A number such as `0xFF8000` at the start of `text`, and its length.
#[inline(always)]
pub(super) fn plain_hexadecimal(text: &Window) -> Option<(u32, usize)> {
    let digits = text.strip_prefix(b"0x")?;
    let mut value = 0;
    let mut count = 0;
    while count < 8 && digits[count].is_ascii_hexdigit() {
        // The low four bits of a digit are its value, and those of a letter are nine less.
        value = value << 4 | u32::from((digits[count] & 0x0F) + 9 * (digits[count] >> 6));
        count += 1;
    }
    (count > 0 && is_separator(digits[count])).then_some((value, 2 + count))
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
        *window(text.as_bytes(), &mut Window::default())
    }

    #[test]
    fn plain_numbers_have_the_values_that_rust_gives_them() {
        for step in 0..20_000_u64 {
            let digits = format!("{:020}", step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let sign = if step % 2 == 0 { "" } else { "-" };
            let whole = 1 + step as usize % 7;
            let decimals = step as usize % 9;
            let real = format!("{sign}{}.{}", &digits[2..2 + whole], &digits[20 - decimals..]);
            let (value, length) = plain_real(&padded(&format!("{real}, 1"))).unwrap();
            assert_eq!((value.to_bits(), length), (real.parse::<f64>().unwrap().to_bits(), real.len()), "{real}");
            assert_eq!(value as f32, real.parse::<f32>().unwrap(), "{real}");

            let pixel = (step as u32).wrapping_mul(0x9E37_79B9) >> (step % 32);
            for text in [format!("{pixel:#x}"), format!("{pixel:#X}")] {
                assert_eq!(plain_hexadecimal(&padded(&text)), Some((pixel, text.len())));
            }

            let integer = format!("{sign}{}{}", 1 + step % 9, &digits[20 - whole..]);
            assert_eq!(plain_integer(&padded(&integer)), Some((integer.parse().unwrap(), integer.len())));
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
