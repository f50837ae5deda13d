//! How an input is read, and how a scene is written.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use encoding_rs::Encoding;
use glam::{DMat3, DVec3};
use serde::Serialize;

use crate::choices::choices;
use crate::limits::Limits;
use crate::report::{Error, ErrorCode, Result};

/// How an input is read. Start from [`Options::default`], which is what the command line does without options.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The profile to use. Without one, files with the structure of Halo's Tool get [`Profile::Halo`].
    pub profile: Option<Profile>,
    /// What every length is multiplied by. It must be above zero.
    pub scale: f64,
    /// The input's unit. With it, the scene is in metres and STL and 3MF in millimetres. Without it, lengths are
    /// unchanged.
    pub units: Option<Units>,
    /// The input's up axis. Without one, it is Z under the Halo profile and Y otherwise.
    pub up: Option<UpAxis>,
    /// Whether lights are kept.
    pub lights: bool,
    /// The text encoding of the input and of the files that it refers to. A byte order mark overrules it.
    pub encoding: &'static Encoding,
    /// How many sides go round a sphere, a cone or a cylinder, within [`Options::SEGMENTS`].
    pub segments: u32,
    /// Whether each shape stays an object of its own. Otherwise unnamed shapes merge into the object around them.
    pub split: bool,
    /// Whether routes from clocks become animations. Otherwise the model is at rest.
    pub animation: bool,
    /// Whether Halo problems get tubes and locators beside their exact geometry.
    pub markers: bool,
    /// The JMS or ASS file that Tool compiled. Without one, it is looked for beside the input.
    pub source: Option<PathBuf>,
    /// Whether the level in the source file is added as a see-through mesh.
    pub with_level: bool,
    /// The folder outside which no referenced file is read. Without one, it is the input's own folder, and input from
    /// memory can read nothing.
    pub asset_root: Option<PathBuf>,
    /// Files that may be read although they lie outside the asset root.
    pub allowed_files: Vec<PathBuf>,
    /// Whether a file outside the asset root is left out with a warning. Otherwise it makes the model fail.
    pub skip_outside_files: bool,
    /// The sizes past which an input is refused.
    pub limits: Limits,
}

impl Options {
    /// The values that [`segments`](Self::segments) can have.
    pub const SEGMENTS: RangeInclusive<u32> = 3..=512;

    pub(crate) fn check(&self) -> Result<()> {
        if !(self.scale > 0.0 && (self.scale as f32).is_normal()) {
            return Err(Error::new(ErrorCode::BadOption, format!("the scale must be above zero, not {}", self.scale)));
        }
        if !Self::SEGMENTS.contains(&self.segments) {
            let (fewest, most) = Self::SEGMENTS.into_inner();
            let message = format!("the segments must be from {fewest} to {most}, not {}", self.segments);
            return Err(Error::new(ErrorCode::BadOption, message));
        }
        Ok(())
    }

    /// Turns the input's axes and units into the scene's.
    pub fn axes(&self, profile: Profile) -> DMat3 {
        let usual_up = if profile == Profile::Halo { UpAxis::Z } else { UpAxis::Y };
        let turn = match self.up.unwrap_or(usual_up) {
            UpAxis::Y => DMat3::IDENTITY,
            UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        };
        turn * (self.scale * self.units.map_or(1.0, Units::metres))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            profile: None,
            scale: 1.0,
            units: None,
            up: None,
            lights: true,
            encoding: encoding_rs::UTF_8,
            segments: 32,
            split: false,
            animation: true,
            markers: true,
            source: None,
            with_level: false,
            asset_root: None,
            allowed_files: Vec::new(),
            skip_outside_files: false,
            limits: Limits::default(),
        }
    }
}

/// How a scene is written. Start from [`WriteOptions::default`], which is what the command line does without options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteOptions {
    /// How bright glTF's lights are.
    pub lights: LightUnits,
    /// Whether lit flat faces get normals in glTF, which some game engines need. Without them the file is smaller, and
    /// its faces stay joined in Blender's own importer.
    pub flat_normals: bool,
    /// Whether OBJ gets only triangles, in place of the polygons that are flat and convex.
    pub triangulate: bool,
    /// How many keys a glTF animation may gain by repeating quick cycles beside a slow one. Past this, the animation is
    /// cut short, with a warning.
    pub repeated_keys: u64,
    /// Whether glTF output also lists each mesh's polygons, in a form that is private to the Blender extension.
    #[doc(hidden)]
    pub polygons: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self {
            lights: LightUnits::default(),
            flat_normals: true,
            triangulate: false,
            repeated_keys: 2_000_000,
            polygons: false,
        }
    }
}

/// What a file is taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// A model, drawn as the specification says.
    Plain,
    /// Errors from Halo's Tool, which become named problems.
    Halo,
}

choices!(Profile { Halo = "halo", Plain = "plain" });

/// The axis that points up in an input. Outputs have Y up, but STL and 3MF have Z up if the input's axis is known: from
/// [`Options::up`], or because it is a Halo file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    /// As VRML specifies.
    Y,
    /// As Halo and most CAD programs have it.
    Z,
}

choices!(UpAxis { Y = "y", Z = "z" });

/// The unit of an input's lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// Millimetres.
    Millimetres,
    /// Centimetres.
    Centimetres,
    /// Metres, as VRML specifies.
    Metres,
    /// Inches.
    Inches,
    /// Tenths of an inch, as KiCad's models have them.
    Kicad,
}

choices!(Units { Millimetres = "mm", Centimetres = "cm", Metres = "m", Inches = "in", Kicad = "kicad" });

impl Units {
    /// How many metres one unit is.
    pub fn metres(self) -> f64 {
        match self {
            Self::Millimetres => 0.001,
            Self::Centimetres => 0.01,
            Self::Metres => 1.0,
            Self::Inches => 0.0254,
            Self::Kicad => 0.00254,
        }
    }
}

/// The units of glTF's lights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LightUnits {
    /// As bright as web viewers need them, and Blender's importer in its Unitless lighting mode.
    #[default]
    Unitless,
    /// In lux and candela, as Blender's importer takes them by default. They are 683 times too bright for the web.
    Physical,
}

choices!(LightUnits { Unitless = "unitless", Physical = "physical" });
