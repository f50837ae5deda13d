//! Quick text output for OBJ, VRML and 3MF. Long lists are formatted in pieces, side by side, while others are written.

use std::io;

use super::Sink;
use crate::parallel;

const ROWS_PER_PIECE: usize = 2048;
const FLUSH_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Text(Vec<u8>);

impl Text {
    #[inline]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    /// A number in the fewest digits that give it back exactly. Adding zero turns -0 into 0.
    #[inline]
    pub fn float(&mut self, number: f32) -> &mut Self {
        self.number(number + 0.0)
    }

    /// Each number after a space.
    #[inline]
    pub fn floats<const N: usize>(&mut self, numbers: impl Into<[f32; N]>) -> &mut Self {
        self.numbers(numbers.into().map(|number| number + 0.0))
    }

    /// Each number after a space, with the digits of 64 bits.
    pub fn doubles<const N: usize>(&mut self, numbers: impl Into<[f64; N]>) -> &mut Self {
        self.numbers(numbers.into().map(|number| number + 0.0))
    }

    #[inline]
    fn numbers<const N: usize>(&mut self, numbers: [impl zmij::Float; N]) -> &mut Self {
        for number in numbers {
            self.put(" ").number(number);
        }
        self
    }

    #[inline]
    fn number(&mut self, number: impl zmij::Float) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format_finite(number);
        self.put(digits.strip_suffix(".0").unwrap_or(digits))
    }
}

pub(super) struct TextFile<'f, 's> {
    text: Text,
    out: &'f mut Sink<'s>,
}

impl<'f, 's> TextFile<'f, 's> {
    pub fn new(out: &'f mut Sink<'s>) -> Self {
        Self { text: Text::default(), out }
    }

    /// The text that has yet to be written, to add to.
    pub fn text(&mut self) -> &mut Text {
        &mut self.text
    }

    pub fn put(&mut self, text: &str) -> &mut Text {
        self.text.put(text)
    }

    /// Writes `count` rows in order.
    pub fn rows(&mut self, count: usize, row: impl Fn(usize, &mut Text) + Sync) -> io::Result<()> {
        if count <= ROWS_PER_PIECE {
            for number in 0..count {
                row(number, &mut self.text);
            }
            return if self.text.0.len() > FLUSH_BYTES { self.flush() } else { Ok(()) };
        }
        self.flush()?;
        let format = |first: usize| {
            let mut text = Text(Vec::with_capacity(64 * ROWS_PER_PIECE));
            for number in first..count.min(first + ROWS_PER_PIECE) {
                row(number, &mut text);
            }
            text
        };
        parallel::in_order((0..count).step_by(ROWS_PER_PIECE), format, |text| self.out.write_all(&text.0))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.text.0)?;
        self.text.0.clear();
        Ok(())
    }
}
