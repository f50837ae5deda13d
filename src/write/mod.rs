//! Scene to file. There is one module for each format, and none of them sees anything of VRML's state.

mod gltf;
mod mark;
mod names;
mod obj;
mod text;
mod vertices;
mod vrml2;

use std::io::{self, Write};
use std::path::Path;

pub use mark::{is_own_output, is_unedited_output};

use self::mark::{Trailer, with_trailer};
use crate::report::{Warning, WarningCode, Warnings};
use crate::scene::{CheckedScene, Image, ImageFormat};

/// A format that scenes are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Binary glTF: one file, with its textures inside.
    Glb,
    /// glTF as JSON, with a .bin and its textures beside it.
    Gltf,
    /// Wavefront OBJ, with a .mtl and its textures beside it.
    Obj,
    /// VRML 2.0, with its textures beside it.
    Vrml2,
}

impl Format {
    /// The extension of the format's main file, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Obj => "obj",
            Self::Vrml2 => "wrl",
        }
    }

    /// The format that a path's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Glb, Self::Gltf, Self::Obj, Self::Vrml2]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

pub(crate) type Sink<'s> = dyn Write + Send + 's;

/// The files beside the main one. Each method gives the name to refer to the file by.
pub(crate) trait Sidecars {
    /// Writes a file with the main one's stem.
    fn companion(&mut self, extension: &str, write: &mut dyn FnMut(&mut Sink) -> io::Result<()>) -> io::Result<String>;

    /// Writes a file whose name follows from its content.
    fn asset(&mut self, name: String, content: &[u8]) -> io::Result<String>;
}

/// Writes a scene, and says what the format could not hold. Without `sidecars`, all goes into `out`.
pub(crate) fn write(
    scene: &CheckedScene,
    format: Format,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
) -> io::Result<Vec<Warning>> {
    let mut losses = Losses::default();
    match format {
        Format::Glb => with_trailer(out, Trailer::Binary, |out| gltf::write_binary(scene, out))?,
        Format::Gltf => with_trailer(out, Trailer::Json, |out| gltf::write_json(scene, out, sidecars))?,
        Format::Obj => with_trailer(out, Trailer::Comment, |out| obj::write(scene, out, sidecars, &mut losses))?,
        Format::Vrml2 => with_trailer(out, Trailer::Comment, |out| vrml2::write(scene, out, sidecars, &mut losses))?,
    }
    out.flush()?;
    Ok(losses.0.into_vec())
}

/// What a format could not hold.
#[derive(Default)]
struct Losses(Warnings);

impl Losses {
    fn add(&mut self, message: &str, count: usize) {
        self.0.add_counted(WarningCode::FormatLoss, message, None, count);
    }
}

/// Writes each image beside the main file, and gives their names.
fn write_images(images: &[Image], sidecars: &mut dyn Sidecars) -> io::Result<Vec<String>> {
    let write = |image: &Image| {
        let extension = if image.format == ImageFormat::Png { "png" } else { "jpg" };
        sidecars.asset(format!("texture-{:016x}.{extension}", xxhash_rust::xxh3::xxh3_64(&image.bytes)), &image.bytes)
    };
    images.iter().map(write).collect()
}
