//! A field's value. The grammar does not know a field's type, so the reader says which it wants.

use std::borrow::Cow;

use bytemuck::Pod;

use super::numbers::{self, Number};
use super::tree::{Cursor, Kind, Node, NodeId};
use crate::report::{Error, Place, Result, quote};

#[derive(Clone, Copy)]
pub(crate) struct Value<'a>(pub(super) Cursor<'a>);

impl<'a> Value<'a> {
    pub fn id(self) -> NodeId {
        self.0.id()
    }

    pub fn place(self) -> Place<'a> {
        self.0.place()
    }

    /// The value as it is written.
    pub fn source(self) -> &'a str {
        self.0.text()
    }

    /// The name after IS.
    pub fn parameter(self) -> Option<&'a str> {
        (self.kind() == Kind::Is).then(|| self.source())
    }

    /// Whether an IS stands anywhere in this value, or may do so behind a USE.
    pub fn has_parameters(self) -> bool {
        self.0.descendants().any(|part| matches!(part.item().kind, Kind::Is | Kind::Use))
    }

    /// Whether this is a single value, such as a rotation, that an exporter filled with `nan` or `-1.#IND`.
    pub fn is_undefined(self) -> bool {
        let may_be = self.kind() == Kind::Numbers && memchr::memchr2(b'n', b'N', self.source().as_bytes()).is_some();
        may_be && self.numbers::<f64>().is_ok_and(|numbers| numbers.iter().any(|number| !number.is_finite()))
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind(), Kind::Numbers | Kind::NumberList)
    }

    pub fn numbers<T: Number>(self) -> Result<Vec<T>> {
        match self.kind() {
            Kind::Numbers | Kind::NumberList => {
                numbers::decode(self.source(), self.0.version()).map_err(|offset| self.bad_number(T::NAME, offset))
            }
            Kind::List if self.0.members().next().is_none() => Ok(Vec::new()),
            _ => Err(self.mismatch(T::NAME)),
        }
    }

    /// A list of groups of numbers, such as points. They need not be finite.
    pub fn vectors<V: Pod>(self) -> Result<Vec<V>> {
        let numbers = self.numbers::<f32>()?;
        let (count, width) = (numbers.len(), size_of::<V>() / size_of::<f32>());
        if count % width != 0 {
            return Err(Error::syntax(format!("expected numbers in groups of {width}, found {count}"), self.place()));
        }
        Ok(bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| bytemuck::pod_collect_to_vec(&numbers)))
    }

    /// The first `N` numbers, which must be there and be finite.
    pub fn finite<const N: usize>(self) -> Result<[f64; N]> {
        let wanted = || if N == 1 { "a number".into() } else { format!("{N} numbers") };
        if !self.is_number() {
            return Err(self.mismatch(&wanted()));
        }
        let numbers = self.numbers::<f64>()?;
        match numbers.first_chunk() {
            Some(&first) if numbers.iter().all(|&number| (number as f32).is_finite()) => Ok(first),
            Some(_) => Err(self.mismatch("finite numbers")),
            None => Err(Error::syntax(format!("expected {}, found {}", wanted(), numbers.len()), self.place())),
        }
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
        let string = |part: Value<'a>| match part.kind() {
            Kind::String | Kind::Word | Kind::Numbers | Kind::NumberList => Ok(unquote(part.source().trim_end())),
            _ => Err(part.mismatch("a string")),
        };
        self.parts().map(string).collect()
    }

    /// A node, or each of a list. NULL is none, and a USE without a DEF holds its place as `None`.
    pub fn node_slots(self) -> Result<Vec<Option<Node<'a>>>> {
        let mut slots = Vec::new();
        let mut parts = self.parts();
        while let Some(part) = parts.next() {
            match part.kind() {
                Kind::Node | Kind::Use | Kind::Undefined => slots.push(part.0.as_node()),
                Kind::Word if part.source() == "NULL" => {}
                Kind::Proto => {}
                Kind::ExternProto => _ = parts.next(),
                _ => return Err(part.mismatch("a node")),
            }
        }
        Ok(slots)
    }

    fn parts(self) -> impl Iterator<Item = Value<'a>> {
        let is_list = self.kind() == Kind::List;
        let members = is_list.then(|| self.0.members()).into_iter().flatten();
        members.chain((!is_list).then_some(self.0)).map(Value)
    }

    fn kind(self) -> Kind {
        self.0.item().kind
    }

    fn mismatch(self, wanted: &str) -> Error {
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
