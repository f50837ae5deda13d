//! Images from files and from SFImage fields.

use std::io::Cursor;
use std::path::PathBuf;

use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageReader};
use rustc_hash::FxHashMap;

use super::diagnostics::Diagnostics;
use super::files::Files;
use crate::build::LoadedTexture;
use crate::limits::Limits;
use crate::report::{Error, Result, WarningCode, quote};
use crate::scene::{Image, ImageFormat, ImageId, Opacity, Texture};
use crate::syntax::{NodeId, Value};

struct DecodedImage {
    image: Image,
    has_color: bool,
    has_alpha: bool,
}

#[derive(Default)]
pub(super) struct Textures {
    images: Vec<Image>,
    by_content: FxHashMap<u128, usize>,
    by_value: FxHashMap<NodeId, Option<LoadedTexture>>,
    by_file: FxHashMap<PathBuf, std::result::Result<LoadedTexture, String>>,
}

impl Textures {
    pub fn into_images(self) -> Vec<Image> {
        self.images
    }

    fn add(&mut self, DecodedImage { image, has_color, has_alpha }: DecodedImage) -> LoadedTexture {
        let index = *self.by_content.entry(xxhash_rust::xxh3::xxh3_128(&image.bytes)).or_insert_with(|| {
            self.images.push(image);
            self.images.len() - 1
        });
        LoadedTexture {
            texture: Texture { image: ImageId::new(index), repeat: [true; 2] },
            replaces_color: has_color,
            replaces_alpha: has_alpha,
        }
    }

    /// The first of a list of URLs that can be read as an image.
    pub fn load_urls(
        &mut self,
        urls: Value,
        files: &mut Files,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        self.load_once(urls, |textures| textures.read_first(urls, files, diagnostics, limits))
    }

    /// The image in an SFImage field.
    pub fn load_pixels(
        &mut self,
        pixels: Value,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        self.load_once(pixels, |textures| textures.read_pixels(pixels, diagnostics, limits))
    }

    fn load_once(
        &mut self,
        value: Value,
        read: impl FnOnce(&mut Self) -> Result<Option<LoadedTexture>>,
    ) -> Result<Option<LoadedTexture>> {
        if let Some(&known) = self.by_value.get(&value.id()) {
            return Ok(known);
        }
        let texture = read(self)?;
        self.by_value.insert(value.id(), texture);
        Ok(texture)
    }

    fn read_first(
        &mut self,
        urls: Value,
        files: &mut Files,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        let (place, urls) = (urls.place(), urls.strings()?);
        let mut first_failure = None;
        for url in urls.iter().filter(|url| !url.trim().is_empty()) {
            let (code, reason) = match files.resolve(url, place) {
                Err(unresolved) => (WarningCode::MissingFile, unresolved.reason_for(url).to_owned()),
                Ok(path) => match self.read_file(path, files, limits).map_err(|error| error.at(place))? {
                    Ok(texture) => return Ok(Some(texture)),
                    Err(reason) => (WarningCode::BadTexture, reason),
                },
            };
            first_failure.get_or_insert_with(|| (code, format!("the texture {} {reason}", quote(url))));
        }
        if let Some((code, message)) = first_failure {
            diagnostics.warn(code, message, place);
        }
        Ok(None)
    }

    fn read_file(
        &mut self,
        path: PathBuf,
        files: &mut Files,
        limits: &Limits,
    ) -> Result<std::result::Result<LoadedTexture, String>> {
        if let Some(known) = self.by_file.get(&path) {
            return Ok(known.clone());
        }
        let texture = match load(&files.read(&path)?, limits) {
            Ok(loaded) => Ok(self.add(loaded)),
            Err(ImageError::Limits(_)) => return Err(too_many_pixels(limits)),
            Err(ImageError::Unsupported(_)) => Err("is not a PNG, JPEG, GIF or BMP image".into()),
            Err(cause) => Err(format!("is damaged: {cause}")),
        };
        self.by_file.insert(path, texture.clone());
        Ok(texture)
    }

    fn read_pixels(
        &mut self,
        pixels: Value,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        let (place, numbers) = (pixels.place(), pixels.numbers::<u32>()?);
        let Some((&[width, height, components], pixels)) = numbers.split_first_chunk() else {
            return Err(Error::syntax("expected an image's width, height and number of components", place));
        };
        let components = components as usize;
        let count = u64::from(width) * u64::from(height);
        if count > limits.image_pixels {
            return Err(too_many_pixels(limits).at(place));
        }
        if count == 0 {
            return Ok(None);
        }
        if (pixels.len() as u64) < count || !(1..=4).contains(&components) {
            let message =
                format!("an image of {width} by {height} needs {count} pixels of 1 to 4 components, and was left out");
            diagnostics.warn(WarningCode::BadTexture, message, place);
            return Ok(None);
        }
        let rows_from_top = pixels[..count as usize].chunks(width as usize).rev();
        let bytes =
            rows_from_top.flatten().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(4 - components)).collect();
        let image = match components {
            1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        };
        let loaded = image.and_then(|image| as_png(&image).ok()).expect("the bytes fill the image");
        Ok(Some(self.add(loaded)))
    }
}

fn too_many_pixels(limits: &Limits) -> Error {
    Error::limit("pixels in one image", limits.image_pixels)
}

/// PNG and JPEG files are kept as they are, and are decoded only to look at their alpha. Others become PNG.
fn load(bytes: &[u8], limits: &Limits) -> image::ImageResult<DecodedImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let format = match reader.format() {
        Some(image::ImageFormat::Png) => Some(ImageFormat::Png),
        Some(image::ImageFormat::Jpeg) => Some(ImageFormat::Jpeg),
        _ => None,
    };
    reader.no_limits();
    let decoder = reader.into_decoder()?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    if u64::from(width) * u64::from(height) > limits.image_pixels {
        return Err(ImageError::Limits(image::error::LimitError::from_kind(
            image::error::LimitErrorKind::DimensionError,
        )));
    }
    let Some(format) = format else { return as_png(&fewest_channels(DynamicImage::from_decoder(decoder)?)) };
    // Decoding a PNG that lacks its last chunk says what is wrong with it.
    let is_cut_off = format == ImageFormat::Png && memchr::memmem::rfind(bytes, b"IEND").is_none();
    let opacity =
        if color.has_alpha() || is_cut_off { opacity(&DynamicImage::from_decoder(decoder)?) } else { Opacity::Solid };
    Ok(DecodedImage {
        image: Image { name: None, bytes: bytes.to_vec(), format, opacity },
        has_color: color.has_color(),
        has_alpha: color.has_alpha(),
    })
}

/// A GIF is always decoded with four channels, but VRML treats a grey or solid one as such.
fn fewest_channels(image: DynamicImage) -> DynamicImage {
    let image = image.into_rgba8();
    let is_grey = image.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
    let is_solid = image.pixels().all(|pixel| pixel[3] == u8::MAX);
    let image = DynamicImage::from(image);
    match (is_grey, is_solid) {
        (true, true) => image.into_luma8().into(),
        (true, false) => image.into_luma_alpha8().into(),
        (false, true) => image.into_rgb8().into(),
        (false, false) => image,
    }
}

fn as_png(image: &DynamicImage) -> image::ImageResult<DecodedImage> {
    let mut bytes = Vec::new();
    image.write_to(Cursor::new(&mut bytes), image::ImageFormat::Png)?;
    let (has_color, has_alpha) = (image.color().has_color(), image.color().has_alpha());
    let opacity = if has_alpha { opacity(image) } else { Opacity::Solid };
    Ok(DecodedImage { image: Image { name: None, bytes, format: ImageFormat::Png, opacity }, has_color, has_alpha })
}

fn opacity(image: &DynamicImage) -> Opacity {
    let of_pixel = |pixel: &image::Rgba<u8>| match pixel[3] {
        u8::MAX => Opacity::Solid,
        0 => Opacity::CutOut,
        _ => Opacity::Blended,
    };
    image.to_rgba8().pixels().map(of_pixel).max().unwrap_or(Opacity::Solid)
}
