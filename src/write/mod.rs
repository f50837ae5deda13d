//! Scene to file. There is one module for each format, and none of them sees anything of VRML's state.

mod animations;
mod far;
mod format;
mod gltf;
mod images;
mod joins;
mod mark;
mod mtl;
mod names;
mod obj;
mod polygons;
mod shading;
mod shells;
mod simplices;
mod solids;
mod stl;
mod text;
mod three_mf;
mod vertices;
mod vrml2;

use std::io::{self, Write};

pub use animations::Animation;
pub(crate) use animations::animations;
pub use format::Format;
pub use mark::{is_own_output, is_unedited_output};
pub(crate) use names::material_names;

use self::gltf::Container;
use self::mark::{Trailer, with_trailer};
use crate::options::WriteOptions;
use crate::report::{Warning, WarningCode, Warnings};
use crate::scene::{CheckedScene, Scene};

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
    options: &WriteOptions,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
) -> io::Result<Vec<Warning>> {
    let mut all_losses = Losses::default();
    let losses = &mut all_losses;
    match format {
        Format::Glb => {
            with_trailer(out, Trailer::Binary, |out| gltf::write(scene, options, Container::Binary, out, losses))?
        }
        Format::Gltf => {
            let container = sidecars.map_or(Container::Text, Container::Files);
            with_trailer(out, Trailer::Json, |out| gltf::write(scene, options, container, out, losses))?;
        }
        Format::Obj => with_trailer(out, Trailer::Comment, |out| obj::write(scene, options, out, sidecars, losses))?,
        Format::Vrml2 => with_trailer(out, Trailer::Comment, |out| vrml2::write(scene, out, sidecars, losses))?,
        Format::Stl => stl::write(scene, out, losses)?,
        Format::ThreeMf => with_trailer(out, Trailer::Binary, |out| three_mf::write(scene, out, losses))?,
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

    /// For a format that has only faces.
    fn add_lines_and_points(&mut self, format: &str, scene: &Scene) {
        let counts = scene.counts();
        self.add(&format!("{format} has no lines; they were left out"), counts.lines);
        self.add(&format!("{format} has no points; they were left out"), counts.points);
    }

    /// For a format that has the model, and nothing of how it is viewed.
    fn add_surroundings(&mut self, format: &str, scene: &Scene) {
        let cameras = scene.walk().filter(|(node, _)| node.camera.is_some());
        self.add(&format!("{format} has no cameras; they were left out"), cameras.count());
        let lights = scene.walk().filter(|(node, _)| node.light.is_some());
        self.add(&format!("{format} has no lights; they were left out"), lights.count());
        self.add(&format!("{format} has no background; it was left out"), scene.environment.background.iter().len());
        self.add(&format!("{format} has no fog; it was left out"), scene.environment.fog.iter().len());
    }

    /// For a format in which nothing moves.
    fn add_clocks(&mut self, format: &str, scene: &Scene) {
        self.add(&format!("{format} has no animation; the model is at rest"), scene.clocks.len());
    }
}
