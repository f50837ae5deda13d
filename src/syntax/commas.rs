//! Recognises numbers that were written with decimal commas, as programs do under many locales.
//!
//! A comma is white space in VRML, so `1,5` is the two numbers 1 and 5. Read that way, such a file is quietly wrong.

pub(super) const ADVICE: &str = "the numbers seem to have decimal commas, as in `1,5`; VRML needs decimal points";

/// Whether decimal commas would explain why `source` has the wrong count of numbers.
pub(super) fn are_likely(source: &str) -> bool {
    !source.contains('.') && items(source).any(|item| fraction(item).is_some())
}

/// Whether a list of groups of `width` numbers has decimal commas, even if its count of numbers fits.
pub(super) fn are_certain(source: &str, width: usize) -> bool {
    // This settles it at once for nearly every list.
    if source.contains('.') || !source.contains(',') {
        return false;
    }
    every_item_has_one(source, width) || (width >= 3 && every_group_fits(source, width))
}

/// As in `0,000 0,000 0,000, 1,500 0,000 0,000`.
fn every_item_has_one(source: &str, width: usize) -> bool {
    let (mut count, mut has_padded_fraction) = (0, false);
    for item in items(source) {
        let Some(fraction) = fraction(item) else { return false };
        count += 1;
        has_padded_fraction |= fraction.len() > 1 && fraction.starts_with('0');
    }
    // `0,0 1,0` is a common way to write pairs, so only a fraction that no whole number looks like counts against it.
    count > 0 && count % width == 0 && (width >= 3 || has_padded_fraction)
}

/// As in `0 0 0, 1,5 0 0, 0 2,25 0,5`, from a program that leaves out a fraction of zero.
fn every_group_fits(source: &str, width: usize) -> bool {
    let (mut count, mut groups, mut has_fraction) = (0, 0, false);
    for word in words(source) {
        count += 1;
        has_fraction |= fraction(word.trim_end_matches(',')).is_some();
        if word.ends_with(',') {
            groups += 1;
            if count != groups * width {
                return false;
            }
        }
    }
    has_fraction && groups > 0 && (count == groups * width || count == (groups + 1) * width)
}

/// What stands between blanks, outside comments.
fn words(source: &str) -> impl Iterator<Item = &str> {
    let uncommented = source.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    uncommented.flat_map(str::split_whitespace)
}

fn items(source: &str) -> impl Iterator<Item = &str> {
    words(source).map(|word| word.trim_matches(',')).filter(|item| !item.is_empty())
}

/// The digits after the comma, if `item` is one number with a decimal comma.
fn fraction(item: &str) -> Option<&str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, rest) = item.trim_start_matches(['-', '+']).split_once(',')?;
    let (fraction, exponent) = rest.split_once(['e', 'E']).unwrap_or((rest, "0"));
    (is_digits(whole) && is_digits(fraction) && is_digits(exponent.trim_start_matches(['-', '+']))).then_some(fraction)
}
