//! Quick text output for OBJ and VRML. Long lists are formatted in pieces, side by side, while others are written.

use std::io;

use rayon::prelude::*;

use super::Sink;

const ROWS_PER_PIECE: usize = 4096;
const PIECES_AT_ONCE: usize = 16;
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

    /// Each number after a space, in the fewest digits that give it back exactly.
    #[inline]
    pub fn floats<const N: usize>(&mut self, numbers: impl Into<[f32; N]>) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        for number in numbers.into() {
            let digits = buffer.format_finite(number + 0.0);
            self.put(" ").put(digits.strip_suffix(".0").unwrap_or(digits));
        }
        self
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

    pub fn put(&mut self, text: &str) -> &mut Text {
        self.text.put(text)
    }

    /// Writes `count` rows in order.
    pub fn rows(&mut self, count: usize, row: impl Fn(usize, &mut Text) + Sync) -> io::Result<()> {
        if count <= ROWS_PER_PIECE {
            (0..count).for_each(|number| row(number, &mut self.text));
            return if self.text.0.len() > FLUSH_BYTES { self.flush() } else { Ok(()) };
        }
        self.flush()?;
        let [mut ready, mut next]: [[Text; PIECES_AT_ONCE]; 2] = Default::default();
        let step = ROWS_PER_PIECE * PIECES_AT_ONCE;
        // The last round formats nothing, and only writes what the one before it did.
        for first in (0..count + step).step_by(step) {
            let format = |(piece, text): (usize, &mut Text)| {
                let start = first + piece * ROWS_PER_PIECE;
                text.0.clear();
                (start..count.min(start + ROWS_PER_PIECE)).for_each(|number| row(number, text));
            };
            let write = || ready.iter().try_for_each(|text| self.out.write_all(&text.0));
            rayon::join(write, || next.par_iter_mut().enumerate().for_each(format)).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.text.0)?;
        self.text.0.clear();
        Ok(())
    }
}
