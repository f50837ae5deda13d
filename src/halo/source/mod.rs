//! The JMS or ASS file that Tool compiled: finding it, and its triangles in world space.

mod ass;
mod jms;
mod tokens;

use std::path::{Path, PathBuf};

use glam::Vec3;

use self::tokens::Tokens;
use crate::input;
use crate::limits::Limits;
use crate::options::Options;
use crate::report::{Hint, WarningCode, Warnings};
use crate::resolve::{Resolver, Unresolved};
use crate::scene::Bounds;
use crate::syntax::Version;

pub(super) struct Source {
    pub path: PathBuf,
    pub level: Level,
    /// Whether it was saved after the errors were.
    pub is_newer: bool,
}

#[derive(Default)]
pub(super) struct Level {
    points: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub materials: Vec<String>,
    /// Only ASS files have these.
    pub objects: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    corners: [u32; 3],
    /// Its place in its own list.
    pub number: u32,
    /// Out of range if it has none.
    pub material: u32,
    pub object: u32,
}

/// What a material's name makes of its faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Part of the sealed world, in which every edge has two faces.
    Sealing,
    /// Collidable, but allowed to have open edges.
    FreeStanding,
    /// Render-only faces, portals and the like.
    Intangible,
}

impl Level {
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].corners.map(|corner| self.points[corner as usize])
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.points.iter().copied())
    }

    pub fn role(&self, triangle: u32) -> Role {
        const MARKERS: [&str; 5] = ["+portal", "+exactportal", "+weatherpoly", "+sound", "+unused"];
        let name = self.materials.get(self.triangles[triangle as usize].material as usize).map_or("", String::as_str);
        let starts_with =
            |marker: &&str| name.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker));
        if name.contains(['!', '$']) || MARKERS.iter().any(starts_with) {
            Role::Intangible
        } else if name.contains(['%', '#']) {
            Role::FreeStanding
        } else {
            Role::Sealing
        }
    }
}

/// The source that the options name, or else the one beside `errors`. Whatever goes wrong is only a warning.
pub(super) fn load(
    errors: Option<&Path>,
    version: Version,
    resolver: &mut Resolver,
    options: &Options,
    warnings: &mut Warnings,
) -> Option<Source> {
    let path = match &options.source {
        Some(path) => Ok(resolver.admit(path)),
        None => find_beside(errors, version, resolver),
    };
    let failure = match path.map(|path| (read(&path, &options.limits), path)) {
        Ok((Ok(level), path)) => {
            let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
            let is_newer =
                errors.and_then(modified).zip(modified(&path)).is_some_and(|(errors, source)| source > errors);
            return Some(Source { path, level, is_newer });
        }
        Ok((Err(cause), _)) => format!("{cause}; the errors were converted without it"),
        Err(Unresolved::Missing) if !options.with_level => return None,
        Err(unresolved) => {
            let message = format!("the level's JMS or ASS file {}", unresolved.reason());
            warnings.add_with_hint(WarningCode::SourceUnreadable, message, None, Hint::Source);
            return None;
        }
    };
    warnings.add(WarningCode::SourceUnreadable, failure, None);
    None
}

/// Tool names its errors `LEVEL_errors.wrl` or `LEVEL.wrl`.
fn find_beside(errors: Option<&Path>, version: Version, resolver: &mut Resolver) -> Result<PathBuf, Unresolved> {
    const SUFFIX: &str = "_errors";
    let name = errors.and_then(Path::file_name).ok_or(Unresolved::Missing)?.to_string_lossy();
    let without = |name: &str, suffix: &str| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then(|| start.to_owned())
    };
    let stem = [".gz", ".wrl", ".wrz", ".vrml"]
        .iter()
        .fold(name.into_owned(), |name, suffix| without(&name, suffix).unwrap_or(name));
    let extensions = if version == Version::Vrml1 { ["JMS", "ASS"] } else { ["ASS", "JMS"] };
    let stems = without(&stem, SUFFIX).into_iter().chain([stem.clone()]);
    let mut names = stems.flat_map(|stem| extensions.map(|extension| format!("{stem}.{extension}")));
    let mut look_for =
        |name: String| Some(resolver.resolve(&name, errors)).filter(|found| *found != Err(Unresolved::Missing));
    names.find_map(&mut look_for).unwrap_or(Err(Unresolved::Missing))
}

fn read(path: &Path, limits: &Limits) -> Result<Level, String> {
    let bytes = input::read_file(path, limits).map_err(|error| error.message().to_owned())?;
    let text = input::decode(&bytes);
    let mut tokens = Tokens::new(&text);
    let level = tokens.integer().and_then(|version| match version {
        1..=7 => ass::read(version, &mut tokens, limits),
        8200 | 8205..=8213 => jms::read(version, &mut tokens),
        _ => Err("JMS version 8200 or 8205 to 8213, or ASS version 1 to 7"),
    });
    level.map_err(|wanted| format!("{}: expected {wanted}", tokens.place(path).locate()))
}
