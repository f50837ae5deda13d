//! The tokens of JMS and ASS files. Tabs and line ends separate them, and `;` starts a comment. Names may hold spaces.

use std::ops::Range;
use std::path::Path;

use glam::Vec3;

use super::Triangle;
use crate::report::Place;

/// The error says what was expected where the last token stands.
pub(super) type Expected<T> = Result<T, &'static str>;

pub(super) struct Tokens<'t> {
    text: &'t str,
    /// Where the last token starts and ends.
    start: usize,
    end: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::starting_at(text, 0)
    }

    pub fn starting_at(text: &'t str, offset: usize) -> Self {
        Self { text, start: offset, end: offset }
    }

    /// Where the last token stands.
    pub fn last(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn place(&self, file: &'t Path) -> Place<'t> {
        Place { file: Some(file), text: self.text, offset: self.start }
    }

    pub fn name(&mut self) -> Expected<&'t str> {
        self.skip_blanks();
        let is_quoted = self.text[self.start..].starts_with('"');
        let name =
            self.take(|byte| matches!(byte, b'\t' | b'\r' | b'\n') || byte == b';' && !is_quoted, "a name")?.trim_end();
        Ok(name.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')).map_or(name, |(inside, _)| inside))
    }

    pub fn integer(&mut self) -> Expected<i32> {
        self.number()?.parse().map_err(|_| "a whole number")
    }

    /// The length of a list. Lists are read item by item, so a length that is too large allocates nothing.
    pub fn count(&mut self) -> Expected<usize> {
        usize::try_from(self.integer()?).map_err(|_| "the length of a list")
    }

    /// Exporters that follow the system's language write decimal commas.
    pub fn float(&mut self) -> Expected<f32> {
        let number = self.number()?;
        let value = fast_float2::parse::<f32, _>(number).or_else(|_| fast_float2::parse(number.replace(',', ".")));
        value.ok().filter(|value| value.is_finite()).ok_or("a number")
    }

    pub fn vector(&mut self) -> Expected<Vec3> {
        Ok(Vec3::new(self.float()?, self.float()?, self.float()?))
    }

    /// Passes over numbers without reading them: real files hold broken normals and texture coordinates.
    pub fn skip(&mut self, numbers: usize) -> Expected<()> {
        for _ in 0..numbers {
            self.number()?;
        }
        Ok(())
    }

    /// Passes over a list whose items are some names and then some numbers.
    pub fn skip_list(&mut self, names: usize, numbers: usize) -> Expected<()> {
        for _ in 0..self.count()? {
            self.skip_names(names)?;
            self.skip(numbers)?;
        }
        Ok(())
    }

    pub fn skip_names(&mut self, names: usize) -> Expected<()> {
        for _ in 0..names {
            self.name()?;
        }
        Ok(())
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Expected<T>) -> Expected<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// A list of triangles whose corners are among `point_count` points. Each starts with `leading` numbers to skip.
    pub fn triangles(&mut self, leading: usize, point_count: usize) -> Expected<Vec<Triangle>> {
        let mut numbers = 0..;
        self.list(|tokens| {
            tokens.skip(leading)?;
            let material = tokens.integer()? as u32;
            let mut corner =
                || tokens.count().ok().filter(|&index| index < point_count).ok_or("the number of a vertex");
            let corners = [corner()?, corner()?, corner()?].map(|index| index as u32);
            Ok(Triangle { corners, material, number: numbers.next().unwrap_or_default(), object: 0, node: 0 })
        })
    }

    #[inline]
    fn number(&mut self) -> Expected<&'t str> {
        self.skip_blanks();
        self.take(|byte| byte <= b' ' || byte == b';', "a number")
    }

    #[inline]
    fn skip_blanks(&mut self) {
        let bytes = self.text.as_bytes();
        self.start = self.end;
        while let Some(&byte) = bytes.get(self.start) {
            self.start += match byte {
                b';' => memchr::memchr2(b'\n', b'\r', &bytes[self.start..]).unwrap_or(bytes.len() - self.start),
                ..=b' ' => 1,
                _ => break,
            };
        }
    }

    #[inline]
    fn take(&mut self, ends: impl Fn(u8) -> bool, wanted: &'static str) -> Expected<&'t str> {
        let rest = &self.text.as_bytes()[self.start..];
        self.end = self.start + rest.iter().position(|&byte| ends(byte)).unwrap_or(rest.len());
        if self.end == self.start { Err(wanted) } else { Ok(&self.text[self.start..self.end]) }
    }
}
