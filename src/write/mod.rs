//! Scene to file. There is one module for each format, and none of them sees anything of VRML's state.

mod animations;
mod far;
mod gltf;
mod images;
mod mark;
mod mtl;
mod names;
mod obj;
mod polygons;
mod shading;
mod simplices;
mod stl;
mod text;
mod vertices;
mod vrml2;

use std::io::{self, Write};
use std::path::Path;

pub use animations::Animation;
pub(crate) use animations::animations;
pub use mark::{is_own_output, is_unedited_output};

use self::gltf::Container;
use self::mark::{Trailer, with_trailer};
use crate::options::{Lights, Options};
use crate::report::{Warning, WarningCode, Warnings};
use crate::scene::{CheckedScene, Scene};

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
    /// Binary STL: only the triangles.
    Stl,
}

impl Format {
    /// The extension of the format's main file, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Obj => "obj",
            Self::Vrml2 => "wrl",
            Self::Stl => "stl",
        }
    }

    /// The format that a path's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Glb, Self::Gltf, Self::Obj, Self::Vrml2, Self::Stl]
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

/// The options that a model was read with, as far as they bear on writing it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub lights: Lights,
    pub polygons: bool,
    /// Whether the input's unit is known, so that the scene's lengths are metres.
    pub is_in_metres: bool,
    /// Whether the input's up axis was named, so that the scene is known to stand upright.
    pub is_upright: bool,
    pub repeated_keys: u64,
}

impl From<&Options> for Settings {
    fn from(options: &Options) -> Self {
        Self {
            lights: options.lights,
            polygons: options.polygons,
            is_in_metres: options.units.is_some(),
            is_upright: options.up.is_some(),
            repeated_keys: options.limits.repeated_keys,
        }
    }
}

/// A scene, and how to write it.
#[derive(Clone, Copy)]
pub(crate) struct Content<'c> {
    pub scene: &'c CheckedScene,
    pub settings: &'c Settings,
}

/// Writes a scene, and says what the format could not hold. Without `sidecars`, all goes into `out`.
pub(crate) fn write(
    Content { scene, settings }: Content,
    format: Format,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
) -> io::Result<Vec<Warning>> {
    let mut all_losses = Losses::default();
    let losses = &mut all_losses;
    match format {
        Format::Glb => {
            with_trailer(out, Trailer::Binary, |out| gltf::write(scene, settings, Container::Binary, out, losses))?
        }
        Format::Gltf => {
            let container = sidecars.map_or(Container::Text, Container::Files);
            with_trailer(out, Trailer::Json, |out| gltf::write(scene, settings, container, out, losses))?;
        }
        Format::Obj => with_trailer(out, Trailer::Comment, |out| obj::write(scene, out, sidecars, losses))?,
        Format::Vrml2 => with_trailer(out, Trailer::Comment, |out| vrml2::write(scene, out, sidecars, losses))?,
        Format::Stl => stl::write(scene, settings, out, losses)?,
    }
    out.flush()?;
    Ok(all_losses.0.into_vec())
}

/// What a format could not hold.
#[derive(Default)]
struct Losses(Warnings);

impl Losses {
    /// A count of 0 adds nothing.
    fn add(&mut self, message: &str, count: usize) {
        self.0.add_counted(WarningCode::FormatLoss, message, None, count);
    }

    /// For a format in which nothing moves.
    fn add_clocks(&mut self, format: &str, scene: &Scene) {
        self.add(&format!("{format} has no animation; the model is at rest"), scene.clocks.len());
    }
}
