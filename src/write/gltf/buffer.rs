//! The binary buffer. It is a list of the scene's own arrays, which are written one after another and never joined.

use std::borrow::Cow;
use std::io::{self, Write};

use byteorder::{ByteOrder, LittleEndian};
use gltf_json as json;
use json::validation::Checked::Valid;

use crate::write::mark::BINARY_TRAILER_BYTES;

pub(super) enum Data<'s> {
    Bytes(&'s [u8]),
    Shorts(Vec<u16>),
    /// 32-bit indices, or floats by their bits.
    Words(Cow<'s, [u32]>),
}

impl Data<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Shorts(shorts) => 2 * shorts.len(),
            Self::Words(words) => 4 * words.len(),
        }
    }
}

#[derive(Default)]
pub(super) struct Buffer<'s> {
    prefix: &'static [u8],
    parts: Vec<Data<'s>>,
    parts_length: usize,
}

impl<'s> Buffer<'s> {
    pub fn starting_with(prefix: &'static [u8]) -> Self {
        Self { prefix, ..Self::default() }
    }

    /// This includes the checksum, which the caller writes after [`write`](Self::write).
    pub fn len(&self) -> usize {
        self.prefix.len() + self.parts_length + BINARY_TRAILER_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn add(
        &mut self,
        root: &mut json::Root,
        data: Data<'s>,
        target: Option<json::buffer::Target>,
    ) -> json::Index<json::buffer::View> {
        let view = json::buffer::View {
            buffer: json::Index::new(0),
            byte_offset: Some((self.prefix.len() + self.parts_length).into()),
            byte_length: data.len().into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        };
        self.parts_length += data.len().next_multiple_of(4);
        self.parts.push(data);
        root.push(view)
    }

    pub fn describe(&self, root: &mut json::Root, uri: Option<String>) {
        root.push(json::Buffer { byte_length: self.len().into(), uri, name: None, extensions: None, extras: None });
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut staging = Vec::new();
        out.write_all(self.prefix)?;
        for part in &self.parts {
            match part {
                Data::Bytes(bytes) => out.write_all(bytes)?,
                Data::Shorts(shorts) => write_numbers(shorts, LittleEndian::write_u16_into, &mut staging, out)?,
                Data::Words(words) => write_numbers(words, LittleEndian::write_u32_into, &mut staging, out)?,
            }
            out.write_all(&[0; 3][..part.len().next_multiple_of(4) - part.len()])?;
        }
        Ok(())
    }
}

fn write_numbers<T>(
    numbers: &[T],
    encode: fn(&[T], &mut [u8]),
    staging: &mut Vec<u8>,
    out: &mut impl Write,
) -> io::Result<()> {
    numbers.chunks(64 << 10).try_for_each(|chunk| {
        staging.resize(size_of_val(chunk), 0);
        encode(chunk, staging);
        out.write_all(staging)
    })
}
