//! Tells an image's format by its content, whatever its file is called.

use std::io::{Cursor, Read};

use image::codecs::tga::TgaDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader, ImageResult};
use image_extras::sgi::SgiDecoder;

/// The formats that are read, for a message.
pub(in crate::normalize) const FORMATS: &str = "PNG, JPEG, GIF, BMP, TGA, TIFF or SGI";

const SGI_SIGNATURE: &[u8] = b"\x01\xDA";

/// The format, unless it is SGI's, for which the `image` crate has no name.
pub(super) fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    if has_tga_header(bytes) { Some(ImageFormat::Tga) } else { image::guess_format(bytes).ok() }
}

/// A decoder that has read the header, and has no limits.
pub(super) fn open(bytes: &[u8]) -> ImageResult<Box<dyn ImageDecoder + '_>> {
    if bytes.starts_with(SGI_SIGNATURE) {
        return Ok(Box::new(SgiDecoder::new(without_sgi_name(bytes))?));
    }
    if has_tga_header(bytes) {
        return Ok(Box::new(TgaDecoder::new(bytes)?));
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    Ok(Box::new(reader.into_decoder()?))
}

/// TGA has no signature, but its header allows only a few values for the palette, the type and the bits of a pixel.
fn has_tga_header(bytes: &[u8]) -> bool {
    matches!(bytes.get(..18), Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _]))
}

/// Old programs left stray bytes in the header's field for a name, which the decoder would refuse.
fn without_sgi_name(bytes: &[u8]) -> impl std::io::BufRead {
    const NAME_START: usize = 24;
    let (before, rest) = bytes.split_at(NAME_START.min(bytes.len()));
    before.chain(&[0][..]).chain(rest.get(1..).unwrap_or_default())
}
