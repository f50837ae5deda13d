//! TIFF images with a palette. The decoder refuses them, but reads their indices if they are marked as shades of grey.

use std::io::Cursor;

use image::error::DecodingError;
use image::{ImageError, ImageFormat, ImageResult, Rgb, RgbImage};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

/// The directory entry that says "the pixels are indices", in each byte order, with the place of its value.
const PALETTE_ENTRIES: [(&[u8], usize); 2] =
    [(&[6, 1, 3, 0, 1, 0, 0, 0, 3, 0], 8), (&[1, 6, 0, 3, 0, 0, 0, 1, 0, 3], 9)];
const ENTRY_BYTES: usize = 12;
const BLACK_IS_ZERO: u8 = 1;

pub(super) struct IndexedTiff {
    decoder: Decoder<Cursor<Vec<u8>>>,
    pub dimensions: (u32, u32),
}

impl IndexedTiff {
    /// Gives `None` unless the bytes are a TIFF whose first image has a palette.
    pub fn open(bytes: &[u8]) -> Option<Self> {
        let mut header = Decoder::new(Cursor::new(bytes)).ok()?;
        // A directory starts with the number of its entries, in two bytes.
        let first_entry = usize::try_from(header.ifd_pointer()?.0).ok()? + 2;
        let entry_count = header.image_ifd().directory().len();
        let mut starts = (first_entry..).step_by(ENTRY_BYTES).take(entry_count);
        let value_at = starts.find_map(|start| {
            let entry = bytes.get(start..)?;
            PALETTE_ENTRIES.iter().find(|(marker, _)| entry.starts_with(marker)).map(|(_, offset)| start + offset)
        })?;
        let mut as_grey = bytes.to_vec();
        as_grey[value_at] = BLACK_IS_ZERO;
        let mut decoder = Decoder::new(Cursor::new(as_grey)).ok()?;
        Some(Self { dimensions: decoder.dimensions().ok()?, decoder })
    }

    pub fn decode(mut self) -> ImageResult<RgbImage> {
        let (width, height) = self.dimensions;
        let palette = self.decoder.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?;
        let bits = match self.decoder.colortype().map_err(damaged)? {
            tiff::ColorType::Gray(bits @ (1 | 2 | 4 | 8)) if palette.len() == 3 << bits => usize::from(bits),
            _ => return Err(damaged("its palette does not fit its pixels")),
        };
        let row_bytes = (width as usize * bits).div_ceil(8);
        let mut indices = vec![0; row_bytes * height as usize];
        self.decoder.read_image_bytes(&mut indices).map_err(damaged)?;
        let color_count = 1 << bits;
        Ok(RgbImage::from_fn(width, height, |x, y| {
            let first_bit = x as usize * bits;
            let byte = indices[y as usize * row_bytes + first_bit / 8];
            let index = usize::from(byte >> (8 - bits - first_bit % 8)) % color_count;
            // The palette has all the reds, then the greens and then the blues, in 16 bits each.
            Rgb([0, 1, 2].map(|channel| palette[channel * color_count + index].to_be_bytes()[0]))
        }))
    }
}

fn damaged(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> ImageError {
    ImageError::Decoding(DecodingError::new(ImageFormat::Tiff.into(), cause))
}
