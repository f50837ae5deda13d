//! Turns image files and pixels into the PNG and JPEG that every output can hold.

mod decoders;
mod indexed_tiff;

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::error::{LimitError, LimitErrorKind};
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageResult};

pub(super) use self::decoders::FORMATS;
use self::indexed_tiff::IndexedTiff;
use crate::scene::{Image, ImageFormat, Opacity};

/// An image, and which of a material's values it has of its own.
pub(super) struct DecodedImage {
    pub image: Image,
    pub has_color: bool,
    pub has_alpha: bool,
}

/// An intact PNG or JPEG file is kept as it is, and is decoded only to look at its alpha. Any other becomes a PNG.
pub(super) fn from_file(bytes: &[u8], pixel_limit: u64) -> ImageResult<DecodedImage> {
    let file_format = decoders::format_of(bytes);
    if file_format == Some(image::ImageFormat::Tiff)
        && let Some(indexed) = IndexedTiff::open(bytes)
    {
        check_size(indexed.dimensions, pixel_limit)?;
        return Ok(DecodedImage { image: as_png(indexed.decode()?.into())?, has_color: true, has_alpha: false });
    }
    let mut decoder = decoders::open(bytes)?;
    check_size(decoder.dimensions(), pixel_limit)?;
    if file_format == Some(image::ImageFormat::Tiff) {
        // A TIFF says itself how large its tiles are, so they need a bound besides that on the pixels.
        let mut limits = image::Limits::default();
        limits.max_alloc = limits.max_alloc.map(|spare| spare + 3 * decoder.total_bytes());
        decoder.set_limits(limits)?;
    }
    let color = decoder.color_type();
    let has_color = color.has_color() && !has_grey_palette(bytes, file_format);
    let format = match file_format {
        Some(image::ImageFormat::Png) if is_intact_png(bytes) => ImageFormat::Png,
        Some(image::ImageFormat::Jpeg) if jpeg_scans(bytes).is_some_and(has_jpeg_end) => ImageFormat::Jpeg,
        _ => {
            let mut decoded = DynamicImage::from_decoder(decoder)?;
            if file_format == Some(image::ImageFormat::Tga) && has_unused_alpha(&decoded) {
                decoded = decoded.into_rgb8().into();
            }
            let pixels = if has_color { decoded } else { decoded.into_luma_alpha8().into() };
            let image = as_png(pixels)?;
            // A GIF is always decoded with alpha, whether or not it has a clear colour.
            return Ok(DecodedImage { has_alpha: image.opacity != Opacity::Solid, image, has_color });
        }
    };
    let opacity = if color.has_alpha() { opacity(&DynamicImage::from_decoder(decoder)?) } else { Opacity::Solid };
    let image = Image { name: None, bytes: bytes.to_vec(), format, opacity };
    Ok(DecodedImage { image, has_color, has_alpha: color.has_alpha() })
}

fn check_size((width, height): (u32, u32), pixel_limit: u64) -> ImageResult<()> {
    if u64::from(width) * u64::from(height) > pixel_limit {
        return Err(ImageError::Limits(LimitError::from_kind(LimitErrorKind::DimensionError)));
    }
    Ok(())
}

/// Some programs pad a TGA's pixels to four bytes with zeros, which as alpha would hide the whole image.
fn has_unused_alpha(image: &DynamicImage) -> bool {
    image.as_rgba8().is_some_and(|image| image.pixels().all(|pixel| pixel[3] == 0))
}

/// The pixels of an SFImage, whose rows run from the bottom up. They must be whole rows, of 1 to 4 components.
pub(super) fn from_pixels(pixels: &[u32], width: u32, components: u32) -> DecodedImage {
    fn unpack<const N: usize>(pixels: &[u32], width: u32) -> Vec<u8> {
        let mut bytes = Vec::<[u8; N]>::with_capacity(pixels.len());
        for row in pixels.chunks(width as usize).rev() {
            bytes.extend(row.iter().map(|pixel| std::array::from_fn(|i| pixel.to_be_bytes()[4 - N + i])));
        }
        bytes.into_flattened()
    }
    let height = (pixels.len() / width as usize) as u32;
    let image = match components {
        1 => ImageBuffer::from_raw(width, height, unpack::<1>(pixels, width)).map(DynamicImage::ImageLuma8),
        2 => ImageBuffer::from_raw(width, height, unpack::<2>(pixels, width)).map(DynamicImage::ImageLumaA8),
        3 => ImageBuffer::from_raw(width, height, unpack::<3>(pixels, width)).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, unpack::<4>(pixels, width)).map(DynamicImage::ImageRgba8),
    };
    let image = image.and_then(|image| as_png(image).ok()).expect("the bytes fill the image");
    DecodedImage { image, has_color: components >= 3, has_alpha: matches!(components, 2 | 4) }
}

/// VRML counts an image with a palette as grey by that palette, whichever of its colours the pixels use.
fn has_grey_palette(bytes: &[u8], format: Option<image::ImageFormat>) -> bool {
    let palette = || match format? {
        image::ImageFormat::Png => {
            let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
            // A PNG in full colour may suggest a palette, which its pixels do not refer to.
            let is_indexed = reader.info().color_type == png::ColorType::Indexed;
            if is_indexed { reader.info().palette.as_deref().map(<[u8]>::to_vec) } else { None }
        }
        image::ImageFormat::Gif => {
            let mut decoder = gif::Decoder::new(bytes).ok()?;
            decoder.next_frame_info().ok()?;
            decoder.palette().ok().map(<[u8]>::to_vec)
        }
        image::ImageFormat::Bmp => Some(BmpDecoder::new(Cursor::new(bytes)).ok()?.get_palette()?.concat()),
        _ => None,
    };
    palette()
        .is_some_and(|palette| palette.as_chunks().0.iter().all(|[red, green, blue]| red == green && green == blue))
}

/// Whether every chunk is there and has its checksum. This does not unpack the pixels.
fn is_intact_png(bytes: &[u8]) -> bool {
    png::Decoder::new(Cursor::new(bytes)).read_info().and_then(|mut reader| reader.finish()).is_ok()
}

/// Whether a file is a JPEG that lacks its end. Its decoder makes up the rest of the picture, and reports nothing.
pub(super) fn is_cut_short(bytes: &[u8]) -> bool {
    decoders::format_of(bytes) == Some(image::ImageFormat::Jpeg) && !has_jpeg_end(jpeg_scans(bytes).unwrap_or(bytes))
}

/// Chromium refuses a JPEG that is cut short of this marker. Some cameras put more bytes after it.
fn has_jpeg_end(scans: &[u8]) -> bool {
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    memchr::memmem::rfind(scans, &END_OF_IMAGE).is_some()
}

/// All that follows the header, if each of its segments starts where the one before ends. Decoders search past a gap,
/// but glTF's validator and some viewers do not.
fn jpeg_scans(bytes: &[u8]) -> Option<&[u8]> {
    const START_OF_SCAN: u8 = 0xDA;
    let mut position = 2;
    loop {
        let rest = bytes.get(position..)?;
        position += match *rest {
            [0xFF, START_OF_SCAN, ..] => return Some(rest),
            // Any number of 0xFF may come before a marker.
            [0xFF, 0xFF, ..] => 1,
            [0xFF, _, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => return None,
        };
    }
}

/// An alpha that is solid all over is left out, since in VRML output it would override the material's transparency.
fn as_png(image: DynamicImage) -> ImageResult<Image> {
    let color = image.color();
    let opacity = if color.has_alpha() { opacity(&image) } else { Opacity::Solid };
    let image: DynamicImage = match opacity {
        Opacity::Solid if color.has_color() => image.into_rgb8().into(),
        Opacity::Solid => image.into_luma8().into(),
        _ if color.has_color() => image.into_rgba8().into(),
        _ => image.into_luma_alpha8().into(),
    };
    // Trying every filter on each row takes several times as long, and saves little.
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Paeth))?;
    Ok(Image { name: None, bytes, format: ImageFormat::Png, opacity })
}

fn opacity(image: &DynamicImage) -> Opacity {
    let of_pixel = |pixel: &image::Rgba<u8>| match pixel[3] {
        u8::MAX => Opacity::Solid,
        0 => Opacity::CutOut,
        _ => Opacity::Blended,
    };
    let of_image = |image: &image::RgbaImage| image.pixels().map(of_pixel).max().unwrap_or(Opacity::Solid);
    image.as_rgba8().map_or_else(|| of_image(&image.to_rgba8()), of_image)
}
