//! A field's value. The grammar does not know a field's type, so the reader says which it wants.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use bytemuck::Pod;

use super::commas;
use super::document::{Cursor, NodeId};
use super::grammar::split_strings;
use super::items::Kind;
use super::numbers::{Decoder, Number};
use super::text::DecodedList;
use crate::report::{Error, Place, Result, quote};

/// Two values are equal only if they stand in the same place.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a>(pub(super) Cursor<'a>);

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl<'a> Value<'a> {
    pub fn id(self) -> NodeId {
        self.0.id()
    }

    pub fn place(self) -> Place<'a> {
        self.0.place()
    }

    /// The whole text of a value that is shorter than this. A list that was decoded ahead has none.
    pub fn text_if_shorter_than(self, bytes: usize) -> Option<&'a str> {
        (self.source().len() < bytes && self.decoded_list().is_none()).then(|| self.source())
    }

    /// An enum, a bit mask or a string, as it is written. Of numbers, it gives only the first.
    pub fn word(self) -> &'a str {
        let text = self.source();
        if self.is_number() { text.split(|c| c <= ' ' || c == ',').next().unwrap_or(text) } else { text }
    }

    /// What is left of the value's text. A list that was decoded ahead lacks its middle.
    pub(super) fn source(self) -> &'a str {
        self.0.text()
    }

    /// The name after IS.
    pub fn parameter(self) -> Option<&'a str> {
        (self.kind() == Kind::Is).then(|| self.source())
    }

    /// Whether an IS stands anywhere in this value, or may do so behind a USE.
    pub fn has_parameters(self) -> bool {
        self.0.descendants().any(|part| matches!(part.kind(), Kind::Is | Kind::Use))
    }

    /// Whether this is a single value, such as a rotation, that an exporter filled with `nan` or `-1.#IND`.
    #[inline]
    pub fn is_undefined(self) -> bool {
        /// More than a matrix needs. Anything longer is an image.
        const LONGEST: u32 = 1024;
        let item = self.0.item();
        // Each spelling of infinity and of "not a number" has an N in it.
        let may_be = item.kind == Kind::Numbers
            && item.end - item.start <= LONGEST
            && self.source().bytes().any(|byte| byte.eq_ignore_ascii_case(&b'n'));
        may_be && self.numbers::<f64>().is_ok_and(|numbers| numbers.iter().any(|number| !number.is_finite()))
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind(), Kind::Numbers | Kind::NumberList)
    }

    /// The length of the value as it was written.
    pub fn written_length(self) -> usize {
        self.source().len() + self.decoded_list().map_or(0, |list| list.dropped_length)
    }

    /// A list of numbers.
    pub fn numbers<T: Number>(self) -> Result<Vec<T>> {
        self.list().map(Cow::into_owned)
    }

    /// A list of numbers, which is borrowed if it was decoded ahead.
    pub fn list<T: Number>(self) -> Result<Cow<'a, [T]>> {
        if self.is_empty_list() {
            return Ok(Cow::default());
        }
        let Some(list) = self.decoded_list() else {
            return self.decode(T::NAME, 0, |decoder, text| decoder.list(text)).map(Cow::Owned);
        };
        let mut numbers = T::cast(&list.numbers).ok_or_else(|| self.mismatch(T::NAME))?;
        let rest = self.decode(T::NAME, list.end - list.start, |decoder, text| decoder.list::<T>(text))?;
        if !rest.is_empty() {
            numbers.to_mut().extend(rest);
        }
        Ok(numbers)
    }

    /// A list of groups of numbers, such as colours. They need not be finite.
    pub fn vectors<V: Pod>(self) -> Result<Vec<V>> {
        self.vector_list().map(Cow::into_owned)
    }

    /// A list of groups of numbers, which is borrowed if it was decoded ahead.
    pub fn vector_list<V: Pod>(self) -> Result<Cow<'a, [V]>> {
        let copy = |numbers: &[f32]| Cow::Owned(bytemuck::pod_collect_to_vec(numbers));
        Ok(match self.groups::<f32>(size_of::<V>() / size_of::<f32>())? {
            Cow::Borrowed(numbers) => bytemuck::try_cast_slice(numbers).map_or_else(|_| copy(numbers), Cow::Borrowed),
            Cow::Owned(numbers) => {
                bytemuck::try_cast_vec(numbers).map_or_else(|(_, numbers)| copy(&numbers), Cow::Owned)
            }
        })
    }

    /// The numbers of a list that is made of groups of `width`.
    pub fn groups<T: Number>(self, width: usize) -> Result<Cow<'a, [T]>> {
        let numbers = self.list::<T>()?;
        if numbers.len() % width != 0 {
            return Err(self.wrong_count(&format!("numbers in groups of {width}"), numbers.len()));
        }
        self.refuse_decimal_commas(width)?;
        Ok(numbers)
    }

    /// Fails if this list of real numbers, in groups of `width`, was written with decimal commas.
    pub fn refuse_decimal_commas(self, width: usize) -> Result<()> {
        // Several numbers would need brackets, as `transparency [ 0,5 ]` has.
        let lacks_brackets = width == 1 && self.kind() == Kind::Numbers && commas::explain_count(self.source());
        let is_decimal = || commas::are_decimal(self.with_leading_comma(), width, || self.0.document.notation());
        if lacks_brackets || self.is_number() && is_decimal() {
            return Err(Error::syntax(commas::ADVICE, self.place()));
        }
        Ok(())
    }

    /// Exactly `N` numbers, which must be finite.
    pub fn finite<const N: usize>(self) -> Result<[f64; N]> {
        let numbers = self.exactly::<f64, N>()?;
        if numbers.iter().any(|&number| !(number as f32).is_finite()) {
            return Err(self.mismatch("finite numbers"));
        }
        if commas::start_a_fraction(self.with_leading_comma(), || self.0.document.notation()) {
            return Err(Error::syntax(commas::ADVICE, self.place()));
        }
        Ok(numbers)
    }

    /// Exactly one whole number.
    pub fn integer(self) -> Result<i32> {
        self.exactly().map(|[number]| number)
    }

    /// An axis, and an angle in radians.
    pub fn axis_angle(self) -> Result<[f64; 4]> {
        self.finite().map(|[x, y, z, angle]| [x, y, z, angle * self.angle_scale()])
    }

    /// The size in radians of the unit that angles have in this value's file, which X3D's UNIT statement sets.
    pub fn angle_scale(self) -> f64 {
        self.0.document.tree.units.angle
    }

    pub fn boolean(self) -> Result<bool> {
        match self.source() {
            "TRUE" | "True" | "true" | "1" => Ok(true),
            "FALSE" | "False" | "false" | "0" => Ok(false),
            _ => Err(self.mismatch("TRUE or FALSE")),
        }
    }

    /// The words in a bit mask, or in a list of names.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        let uncommented =
            self.parts().flat_map(|part| part.source().split(['\r', '\n'])).filter_map(|line| line.split('#').next());
        uncommented
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|word| !word.is_empty())
    }

    /// A string, or each of a list. VRML 1.0 lets a string go without quotes, even if it looks like a number.
    pub fn strings(self) -> Result<Vec<Cow<'a, str>>> {
        if self.kind() == Kind::NumberList && self.decoded_list().is_none() {
            return Ok(split_strings(self.source()).map(unquote).collect());
        }
        let string = |part: Value<'a>| match part.kind() {
            Kind::String | Kind::Word | Kind::Numbers => Ok(unquote(part.source())),
            _ => Err(part.mismatch("a string")),
        };
        self.parts().map(string).collect()
    }

    /// The members of a list, or else the value itself.
    pub(super) fn parts(self) -> impl Iterator<Item = Value<'a>> {
        let is_list = self.kind() == Kind::List;
        let members = is_list.then(|| self.0.members()).into_iter().flatten();
        members.chain((!is_list).then_some(self.0)).map(Value)
    }

    fn exactly<T: Number, const N: usize>(self) -> Result<[T; N]> {
        let wanted = || if N == 1 { "a number".into() } else { format!("{N} numbers") };
        if !self.is_number() {
            return Err(self.mismatch(&wanted()));
        }
        if self.kind() == Kind::NumberList {
            let numbers = self.list::<T>()?;
            return numbers.as_ref().try_into().map_err(|_| self.wrong_count(&wanted(), numbers.len()));
        }
        let mut numbers = [T::default(); N];
        let mut count = 0;
        self.decode(T::NAME, 0, |decoder, text| {
            decoder.each(text, |number| {
                if count < N {
                    numbers[count] = number;
                }
                count += 1;
            })
        })?;
        if count == N { Ok(numbers) } else { Err(self.wrong_count(&wanted(), count)) }
    }

    /// Runs a decoder over the value's text from `start`, and reports what it found wrong there.
    fn decode<R>(
        self,
        wanted: &str,
        start: usize,
        decode: impl FnOnce(&mut Decoder, &[u8]) -> std::result::Result<R, usize>,
    ) -> Result<R> {
        if !self.is_number() {
            return Err(self.mismatch(wanted));
        }
        let mut decoder = Decoder::new(self.0.document.dialect);
        let decoded = decode(&mut decoder, &self.source().as_bytes()[start..])
            .map_err(|offset| self.bad_number(wanted, start + offset))?;
        if let Some(offset) = decoder.first_touching {
            self.0.document.note_touching_numbers(self.0.item().start + (start + offset) as u32);
        }
        Ok(decoded)
    }

    /// The value's text, from the comma that stands directly before it, as in `radius ,5`, if there is one.
    fn with_leading_comma(self) -> &'a str {
        let text = self.0.document.text;
        let start = self.0.item().start as usize;
        &text[start - usize::from(text[..start].ends_with(','))..self.0.item().end as usize]
    }

    fn decoded_list(self) -> Option<&'a DecodedList> {
        let lists = &self.0.document.source.decoded_lists;
        lists.binary_search_by_key(&(self.0.item().start as usize), |list| list.start).ok().map(|index| &lists[index])
    }

    fn is_empty_list(self) -> bool {
        self.kind() == Kind::List && self.0.members().next().is_none()
    }

    fn wrong_count(self, wanted: &str, count: usize) -> Error {
        let cause = if commas::explain_count(self.source()) { format!(": {}", commas::ADVICE) } else { String::new() };
        Error::syntax(format!("expected {wanted}, found {count}{cause}"), self.place())
    }

    fn kind(self) -> Kind {
        self.0.kind()
    }

    pub(super) fn mismatch(self, wanted: &str) -> Error {
        let found = self.parts().next().unwrap_or(self);
        Error::syntax(format!("expected {wanted}, found {}", quote(found.source())), found.place())
    }

    fn bad_number(self, wanted: &str, offset: usize) -> Error {
        let found = self.source()[offset..].split(|c: char| c.is_whitespace() || c == ',').next().unwrap_or_default();
        let place = self.place();
        let message = format!("expected {wanted}, found {}", quote(found));
        Error::syntax(message, Place { offset: place.offset + offset, ..place })
    }
}

/// Takes off quotes. Only `\"` and `\\` are escapes, so a Windows path keeps its backslashes.
pub(super) fn unquote(text: &str) -> Cow<'_, str> {
    let Some(inner) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return text.into();
    };
    if !inner.contains(['\\', '\r']) {
        return inner.into();
    }
    let mut plain = String::with_capacity(inner.len());
    let mut chars = inner.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(match c {
            '\\' => chars.next_if(|next| matches!(next, '"' | '\\')).unwrap_or(c),
            '\r' => chars.next_if_eq(&'\n').unwrap_or('\n'),
            c => c,
        });
    }
    plain.into()
}
