//! The JMS or ASS file that Tool compiles: finding it, and reading its triangles in world space.

mod ass;
mod jms;
mod material;
mod tokens;

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Serialize;

pub(super) use self::material::{Collision, Surface};
use self::tokens::Tokens;
use crate::options::Options;
use crate::report::{Error, ErrorCode, Hint, Result, WarningCode, Warnings};
use crate::resolve::{Resolver, Unresolved};
use crate::scene::Bounds;
use crate::syntax::Version;

/// What Tool is to make of a JMS file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A level, which is one sealed world with its faces pointing in.
    Level,
    /// A collision model, in which each node is a solid of its own.
    Collision,
}

impl SourceKind {
    /// Tool takes collision models from a folder named `physics`, and levels from one named `models`.
    pub fn of_path(path: &Path) -> Self {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        if folder.eq_ignore_ascii_case("physics") { Self::Collision } else { Self::Level }
    }
}

/// The source that belongs to an error file.
pub(super) struct Source {
    pub path: PathBuf,
    pub level: Level,
    /// Whether it was saved after the errors were.
    pub is_newer: bool,
    /// Whether the error file is named after it.
    pub has_same_name: bool,
}

#[derive(Default)]
pub(super) struct Level {
    points: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub materials: Vec<String>,
    /// Only ASS files have these.
    pub objects: Vec<String>,
    /// The version of the JMS or ASS format.
    pub version: i32,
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
        level.map_err(|wanted| Error::new(ErrorCode::Syntax, format!("expected {wanted}")).at(tokens.place(path)))
    }

    pub fn is_halo1(&self) -> bool {
        (8197..=8200).contains(&self.version)
    }

    /// A triangle's corners as the file has them, before any welding.
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].corners.map(|corner| self.points[corner as usize])
    }

    pub fn material(&self, triangle: u32) -> Option<&str> {
        self.materials.get(self.triangles[triangle as usize].material as usize).map(String::as_str)
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.points.iter().copied())
    }
}

/// The source that the options name, or else the one beside `errors`.
pub(super) fn locate_source(
    errors: Option<&Path>,
    version: Version,
    resolver: &mut Resolver,
    options: &Options,
    warnings: &mut Warnings,
) -> Option<PathBuf> {
    if let Some(path) = &options.source {
        return Some(resolver.admit(path));
    }
    match find_beside(errors, version, resolver) {
        Ok(path) => Some(path),
        Err(Unresolved::Missing) if !options.with_level => None,
        Err(unresolved) => {
            let message = format!("the level's JMS or ASS file {}", unresolved.reason());
            warnings.add_with_hint(WarningCode::SourceUnreadable, message, None, Hint::Source);
            None
        }
    }
}

/// The errors are of use without their source, so a failure to read it is only a warning.
pub(super) fn read_source(
    path: &Path,
    errors: Option<&Path>,
    resolver: &mut Resolver,
    options: &Options,
    warnings: &mut Warnings,
) -> Option<Source> {
    match resolver.read(path, &options.limits).and_then(|bytes| Level::parse(&bytes, path, options)) {
        Ok(level) => {
            let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
            let is_newer =
                errors.and_then(modified).zip(modified(path)).is_some_and(|(errors, source)| source > errors);
            let stem = path.file_stem().unwrap_or_default();
            let has_same_name = level_names(errors).iter().any(|name| stem.eq_ignore_ascii_case(name));
            Some(Source { path: path.to_owned(), level, is_newer, has_same_name })
        }
        Err(error) => {
            let place = error.location().map(|location| format!("{location}: ")).unwrap_or_default();
            let message = format!("{place}{}; the errors were converted without it", error.message());
            warnings.add(WarningCode::SourceUnreadable, message, None);
            None
        }
    }
}

fn find_beside(
    errors: Option<&Path>,
    version: Version,
    resolver: &mut Resolver,
) -> std::result::Result<PathBuf, Unresolved> {
    let extensions = if version == Version::Vrml1 { ["JMS", "ASS"] } else { ["ASS", "JMS"] };
    for name in level_names(errors) {
        for extension in extensions {
            match resolver.resolve(&format!("{name}.{extension}"), errors) {
                Err(Unresolved::Missing) => {}
                found => return found,
            }
        }
    }
    Err(Unresolved::Missing)
}

/// What the level may be called, the likeliest first. Tool names its errors `LEVEL_errors.wrl` or `LEVEL.wrl`.
fn level_names(errors: Option<&Path>) -> Vec<String> {
    fn without<'n>(name: &'n str, suffix: &str) -> Option<&'n str> {
        let (start, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(start)
    }
    let Some(name) = errors.and_then(Path::file_name) else { return Vec::new() };
    let name = name.to_string_lossy();
    let mut stem = &*name;
    for extension in [".gz", ".wrl", ".wrz", ".vrml"] {
        stem = without(stem, extension).unwrap_or(stem);
    }
    without(stem, "_errors").into_iter().chain([stem]).map(str::to_owned).collect()
}
