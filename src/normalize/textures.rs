//! Finds the images that textures name, and reads each only once.

use std::path::PathBuf;

use data_url::DataUrl;
use image::error::{ImageError, UnsupportedErrorKind};
use rustc_hash::FxHashMap;

use super::diagnostics::Diagnostics;
use super::files::{Files, Search};
use super::images::{self, DecodedImage};
use crate::build::LoadedTexture;
use crate::limits::Limits;
use crate::report::{Error, Result, WarningCode, quote};
use crate::scene::{Image, ImageId, Texture};
use crate::syntax::{NodeId, Value};

/// A texture, or why an image cannot be one.
type Attempt = std::result::Result<ImageFile, String>;

#[derive(Clone, Copy)]
struct ImageFile {
    texture: LoadedTexture,
    is_cut_short: bool,
}

#[derive(Default)]
pub(super) struct Textures {
    images: Vec<Image>,
    by_content: FxHashMap<u128, usize>,
    by_value: FxHashMap<NodeId, Option<LoadedTexture>>,
    by_file: FxHashMap<PathBuf, Attempt>,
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
        search: Search,
        files: &mut Files,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        self.load_once(urls, |textures| textures.read_first(urls, search, files, diagnostics, limits))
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
        search: Search,
        files: &mut Files,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        let place = urls.place();
        let urls = urls.strings()?;
        let mut first_failure = None;
        for (url, search) in search.over(&urls) {
            let attempt = match DataUrl::process(url) {
                Ok(_) if search == Search::Shortened => continue,
                Ok(data) => Ok(self.read_data_url(&data, limits)),
                Err(_) => {
                    files.resolve(url, search, place, diagnostics).map(|path| self.read_file(path, files, limits))
                }
            };
            let (code, reason) = match attempt {
                Err(unresolved) => (WarningCode::MissingFile, unresolved.reason_for(url).to_owned()),
                Ok(attempt) => match attempt.map_err(|error| error.at(place))? {
                    Ok(ImageFile { texture, is_cut_short }) => {
                        if is_cut_short {
                            let message =
                                format!("the texture {} is cut short; part of its picture may be missing", quote(url));
                            diagnostics.warn(WarningCode::BadTexture, message, place);
                        }
                        return Ok(Some(texture));
                    }
                    Err(reason) => (WarningCode::BadTexture, reason),
                },
            };
            let turned_up = search == Search::Shortened && code == WarningCode::BadTexture;
            if first_failure.is_none() || turned_up {
                first_failure = Some((code, format!("the texture {} {reason}", quote(url))));
            }
        }
        if let Some((code, message)) = first_failure {
            diagnostics.warn(code, message, place);
        }
        Ok(None)
    }

    fn read_file(&mut self, path: PathBuf, files: &mut Files, limits: &Limits) -> Result<Attempt> {
        if let Some(known) = self.by_file.get(&path) {
            return Ok(known.clone());
        }
        let name = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
        let attempt = self.read_bytes(&files.read(&path)?, name, limits)?;
        self.by_file.insert(path, attempt.clone());
        Ok(attempt)
    }

    fn read_data_url(&mut self, url: &DataUrl, limits: &Limits) -> Result<Attempt> {
        match url.decode_to_vec() {
            Ok((bytes, _)) => self.read_bytes(&bytes, None, limits),
            Err(_) => Ok(Err("is damaged: its data is not base64".into())),
        }
    }

    fn read_bytes(&mut self, bytes: &[u8], name: Option<String>, limits: &Limits) -> Result<Attempt> {
        Ok(match images::from_file(bytes, limits.image_pixels) {
            Ok(decoded) => {
                let texture = self.add(DecodedImage { image: Image { name, ..decoded.image }, ..decoded });
                Ok(ImageFile { texture, is_cut_short: images::is_cut_short(bytes) })
            }
            Err(ImageError::Limits(_)) => return Err(too_many_pixels(limits)),
            Err(ImageError::Unsupported(cause)) => Err(match cause.kind() {
                UnsupportedErrorKind::Format(_) => format!("is not a {} image", images::FORMATS),
                _ => format!("cannot be read: {cause}"),
            }),
            Err(cause) => Err(format!("is damaged: {cause}")),
        })
    }

    fn read_pixels(
        &mut self,
        pixels: Value,
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<Option<LoadedTexture>> {
        let place = pixels.place();
        let numbers = pixels.numbers::<u32>()?;
        let Some((&[width, height, components], pixels)) = numbers.split_first_chunk() else {
            return Err(Error::syntax("expected an image's width, height and number of components", place));
        };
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
        Ok(Some(self.add(images::from_pixels(&pixels[..count as usize], width, components))))
    }
}

fn too_many_pixels(limits: &Limits) -> Error {
    Error::limit("pixels in one image", limits.image_pixels)
}
