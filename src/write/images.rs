//! The copies of textures that go beside an output.

use std::io::{self, Cursor};

use image::{DynamicImage, ImageDecoder, ImageReader};

use super::Sidecars;
use super::names::{Alphabet, legal};
use crate::scene::{Image, ImageFormat};

/// Writes each image beside the main file, and gives their names.
pub(super) fn write_copies(images: &[Image], sidecars: &mut dyn Sidecars) -> io::Result<Vec<String>> {
    images.iter().map(|image| write_copy(image, sidecars)).collect()
}

pub(super) fn write_copy(image: &Image, sidecars: &mut dyn Sidecars) -> io::Result<String> {
    write_named(&stem(image), extension(image), &image.bytes, sidecars)
}

pub(super) fn extension(image: &Image) -> &'static str {
    match image.format {
        ImageFormat::Png => "png",
        ImageFormat::Jpeg => "jpg",
    }
}

pub(super) fn media_type(image: &Image) -> &'static str {
    match image.format {
        ImageFormat::Png => "image/png",
        ImageFormat::Jpeg => "image/jpeg",
    }
}

/// Writes an image's alpha as an image of its own, and gives its name. The alpha is both its brightness, which MTL
/// means by `map_d`, and its alpha, which Blender reads instead.
pub(super) fn write_alpha(image: &Image, sidecars: &mut dyn Sidecars) -> io::Result<String> {
    let mut mask = decode(image)?.into_luma_alpha8();
    for pixel in mask.pixels_mut() {
        pixel[0] = pixel[1];
    }
    let mut bytes = Vec::new();
    mask.write_to(&mut Cursor::new(&mut bytes), image::ImageFormat::Png).map_err(io::Error::other)?;
    write_named(&format!("{}-alpha", stem(image)), "png", &bytes, sidecars)
}

pub(super) fn decode(image: &Image) -> io::Result<DynamicImage> {
    DynamicImage::from_decoder(decoder(image)?).map_err(io::Error::other)
}

/// Whether the image has an alpha channel, even one that is solid all over.
pub(super) fn has_alpha_channel(image: &Image) -> bool {
    image.format == ImageFormat::Png && decoder(image).is_ok_and(|decoder| decoder.color_type().has_alpha())
}

fn decoder(image: &Image) -> io::Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(&image.bytes)).with_guessed_format()?;
    // The image's size was checked when it was read.
    reader.no_limits();
    reader.into_decoder().map_err(io::Error::other)
}

fn stem(image: &Image) -> String {
    legal(image.name.as_deref().unwrap_or("texture"), Alphabet::FileStem)
}

/// The hash keeps different images of one name apart, so that any number of models can share a folder.
fn write_named(stem: &str, extension: &str, bytes: &[u8], sidecars: &mut dyn Sidecars) -> io::Result<String> {
    sidecars.asset(format!("{stem}-{:016x}.{extension}", xxhash_rust::xxh3::xxh3_64(bytes)), bytes)
}
