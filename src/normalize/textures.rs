//! Images from files and from SFImage fields.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::PathBuf;

use glam::Vec3;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageReader};
use rustc_hash::FxHashMap;

use super::Normalizer;
use crate::limits::Limits;
use crate::report::{Error, Place, Result, WarningCode, quote};
use crate::scene::{Image, ImageFormat, ImageId, Material, Opacity, Texture};
use crate::syntax::{NodeId, Value};

/// A texture, and what it does to the material under it.
#[derive(Clone, Copy)]
pub(super) struct Picture {
    pub texture: Texture,
    /// A colour image replaces the diffuse colour, where a grey one multiplies it.
    pub replaces_color: bool,
    pub replaces_alpha: bool,
}

impl Picture {
    pub fn put_on(&self, material: &mut Material) {
        material.texture = Some(self.texture);
        if self.replaces_color {
            material.color = Vec3::ONE;
        }
        if self.replaces_alpha {
            material.alpha = 1.0;
        }
    }

    pub fn repeating(self, repeat: [bool; 2]) -> Self {
        Self { texture: Texture { repeat, ..self.texture }, ..self }
    }
}

#[derive(Default)]
pub(super) struct Textures {
    images: Vec<Image>,
    by_content: FxHashMap<u128, usize>,
    by_value: FxHashMap<NodeId, Option<Picture>>,
    by_file: FxHashMap<PathBuf, std::result::Result<Picture, String>>,
}

impl Textures {
    pub fn into_images(self) -> Vec<Image> {
        self.images
    }

    fn add(&mut self, Loaded { image, has_color, has_alpha }: Loaded) -> Picture {
        let index = *self.by_content.entry(xxhash_rust::xxh3::xxh3_128(&image.bytes)).or_insert_with(|| {
            self.images.push(image);
            self.images.len() - 1
        });
        Picture {
            texture: Texture { image: ImageId::new(index), repeat: [true; 2] },
            replaces_color: has_color,
            replaces_alpha: has_alpha,
        }
    }
}

struct Loaded {
    image: Image,
    has_color: bool,
    has_alpha: bool,
}

impl Normalizer<'_, '_> {
    /// The first of a list of URLs that can be read as an image.
    pub(super) fn picture_from_urls(&mut self, urls: Value) -> Result<Option<Picture>> {
        self.picture_once(urls, |normalizer| normalizer.read_first(&urls.strings()?, urls.place()))
    }

    /// The image in an SFImage field.
    pub(super) fn picture_from_pixels(&mut self, pixels: Value) -> Result<Option<Picture>> {
        self.picture_once(pixels, |normalizer| normalizer.read_pixels(&pixels.numbers()?, pixels.place()))
    }

    fn picture_once(
        &mut self,
        value: Value,
        read: impl FnOnce(&mut Self) -> Result<Option<Picture>>,
    ) -> Result<Option<Picture>> {
        if let Some(&known) = self.textures.by_value.get(&value.id()) {
            return Ok(known);
        }
        let picture = read(self)?;
        self.textures.by_value.insert(value.id(), picture);
        Ok(picture)
    }

    fn read_first(&mut self, urls: &[Cow<str>], place: Place) -> Result<Option<Picture>> {
        let mut first_failure = None;
        for url in urls.iter().filter(|url| !url.trim().is_empty()) {
            let (code, reason) = match self.files.resolve(url, place) {
                Err(unresolved) => (WarningCode::MissingFile, unresolved.reason_for(url).to_owned()),
                Ok(path) => match self.read_file(path).map_err(|error| error.at(place))? {
                    Ok(picture) => return Ok(Some(picture)),
                    Err(reason) => (WarningCode::BadTexture, reason),
                },
            };
            first_failure.get_or_insert_with(|| (code, format!("the texture {} {reason}", quote(url))));
        }
        if let Some((code, message)) = first_failure {
            self.warn(code, message, place);
        }
        Ok(None)
    }

    fn read_file(&mut self, path: PathBuf) -> Result<std::result::Result<Picture, String>> {
        if let Some(known) = self.textures.by_file.get(&path) {
            return Ok(known.clone());
        }
        let picture = match load(&self.files.read(&path, self.limits)?, self.limits) {
            Ok(loaded) => Ok(self.textures.add(loaded)),
            Err(ImageError::Limits(_)) => return Err(too_many_pixels(self.limits)),
            Err(ImageError::Unsupported(_)) => Err("is not a PNG, JPEG, GIF or BMP image".into()),
            Err(cause) => Err(format!("is damaged: {cause}")),
        };
        self.textures.by_file.insert(path, picture.clone());
        Ok(picture)
    }

    fn read_pixels(&mut self, numbers: &[u32], place: Place) -> Result<Option<Picture>> {
        let Some((&[width, height, components], pixels)) = numbers.split_first_chunk() else {
            return Err(Error::syntax("expected an image's width, height and number of components", place));
        };
        let components = components as usize;
        let count = u64::from(width) * u64::from(height);
        if count > self.limits.image_pixels {
            return Err(too_many_pixels(self.limits).at(place));
        }
        if count == 0 {
            return Ok(None);
        }
        if (pixels.len() as u64) < count || !(1..=4).contains(&components) {
            let message =
                format!("an image of {width} by {height} needs {count} pixels of 1 to 4 components, and was left out");
            self.warn(WarningCode::BadTexture, message, place);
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
        Ok(Some(self.textures.add(loaded)))
    }
}

fn too_many_pixels(limits: &Limits) -> Error {
    Error::limit("pixels in one image", limits.image_pixels)
}

/// PNG and JPEG files are kept as they are, and are decoded only to look at their alpha. Others become PNG.
fn load(bytes: &[u8], limits: &Limits) -> image::ImageResult<Loaded> {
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
    Ok(Loaded {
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

fn as_png(image: &DynamicImage) -> image::ImageResult<Loaded> {
    let mut bytes = Vec::new();
    image.write_to(Cursor::new(&mut bytes), image::ImageFormat::Png)?;
    let (has_color, has_alpha) = (image.color().has_color(), image.color().has_alpha());
    let opacity = if has_alpha { opacity(image) } else { Opacity::Solid };
    Ok(Loaded { image: Image { name: None, bytes, format: ImageFormat::Png, opacity }, has_color, has_alpha })
}

fn opacity(image: &DynamicImage) -> Opacity {
    let of_pixel = |pixel: &image::Rgba<u8>| match pixel[3] {
        u8::MAX => Opacity::Solid,
        0 => Opacity::CutOut,
        _ => Opacity::Blended,
    };
    image.to_rgba8().pixels().map(of_pixel).max().unwrap_or(Opacity::Solid)
}
