//! The JMS or ASS file that Tool compiles: its triangles in world space.

mod ass;
mod jms;
mod material;
mod rewrite;
mod tokens;

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Serialize;

pub(super) use self::material::{Collision, MaterialFlags, with_symbol, without_symbols};
pub(super) use self::rewrite::{NewCorner, NewMaterial, NewTriangle, NewVertex, Revision, Shading, rewrite};
use self::tokens::Tokens;
use crate::choices::choices;
use crate::options::Options;
use crate::report::{Error, ErrorCode, Result};
use crate::scene::Bounds;

/// What Tool is to make of a JMS file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A level, which is one sealed world with its faces pointing in.
    Level,
    /// A collision model, in which each node is a solid of its own.
    Collision,
}

choices!(SourceKind { Level = "level", Collision = "collision" });

impl SourceKind {
    /// Tool takes collision models from a folder named `physics`, and levels from one named `models`.
    pub fn of_path(path: &Path) -> Self {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        if folder.eq_ignore_ascii_case("physics") { Self::Collision } else { Self::Level }
    }
}

/// The triangles of a JMS or ASS file.
#[derive(Clone, Default)]
pub struct Level {
    /// The file, as it was named.
    pub(super) path: PathBuf,
    points: Vec<Vec3>,
    pub(super) triangles: Vec<Triangle>,
    pub(super) materials: Vec<String>,
    /// Only ASS files have these.
    pub(super) objects: Vec<String>,
    /// The version of the JMS or ASS format.
    pub(super) version: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    corners: [u32; 3],
    /// Its place in the JMS file's list, or in its ASS object's.
    pub number: u32,
    /// Out of range if it has none.
    pub material: u32,
    pub object: u32,
    /// In Halo 1, the node that it moves with.
    pub node: u32,
}

impl Level {
    /// Reads a JMS or ASS file on disk.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&crate::input::read_file(path, &options.limits)?, path, options)
    }

    /// Reads a JMS or ASS file that is in memory. `path` names it in messages.
    pub fn parse(bytes: &[u8], path: &Path, options: &Options) -> Result<Self> {
        let (text, ..) = options.encoding.decode(bytes);
        let mut tokens = Tokens::new(&text);
        let level = match tokens.integer() {
            Ok(version @ 1..=7) => ass::read(version, &mut tokens, &options.limits),
            Ok(version @ 8197..=8200) => jms::read_halo1(version, &mut tokens),
            Ok(version @ 8205..=8213) => jms::read_later(version, &mut tokens),
            _ if text.starts_with("#VRML") => {
                Err("the level's JMS or ASS file, and not a VRML file such as Tool's errors")
            }
            _ => Err("JMS version 8197 to 8200 or 8205 to 8213, or ASS version 1 to 7"),
        };
        let level = level
            .map_err(|wanted| Error::new(ErrorCode::Syntax, format!("expected {wanted}")).at(tokens.place(path)))?;
        Ok(Self { path: path.to_owned(), ..level })
    }

    pub(super) fn is_halo1(&self) -> bool {
        (8197..=8200).contains(&self.version)
    }

    /// A triangle's corners as the file has them, before any welding.
    pub(super) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].corners.map(|corner| self.points[corner as usize])
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.points.iter().copied())
    }
}
