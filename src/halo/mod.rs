//! The Halo profile: from the blocks that Tool writes to named problems.
//!
//! `blocks` recognises and reads the file, `items` drops repeats and ties boxes to what they surround, `diagnose` holds
//! the items against the level's `source`, `problems` groups them, and `draw` makes the scene.

mod blocks;
mod diagnose;
mod draw;
mod items;
mod kinds;
mod markers;
mod problems;
mod source;

use std::path::{Path, PathBuf};

pub(crate) use blocks::{Block, is_from_tool, read_blocks};
use glam::DMat3;
pub use kinds::{HALO1_KINDS, HALO2_KINDS, Kind, Severity};
pub use problems::{Hole, Problem, SourceFaces};

use crate::options::Options;
use crate::report::{WarningCode, Warnings};
use crate::resolve::{Reference, Resolver};
use crate::scene::Scene;
use crate::syntax::Version;

pub(crate) struct Report {
    pub scene: Scene,
    pub problems: Vec<Problem>,
    pub source: Option<PathBuf>,
    pub references: Vec<Reference>,
}

/// Explains the blocks that were read from a `file` of some version.
pub(crate) fn report(
    blocks: Vec<Block>,
    (file, version): (Option<&Path>, Version),
    axes: DMat3,
    mut resolver: Resolver,
    options: &Options,
    warnings: &mut Warnings,
) -> Report {
    let mut items = items::from_blocks(blocks);
    if items.is_empty() {
        warnings.add(WarningCode::Empty, "the file holds nothing to show", None);
    }
    let found = source::load(file, version, &mut resolver, options, warnings);
    let source = found.filter(|source| diagnose::diagnose(&mut items, source, warnings));
    let level = source.as_ref().map(|source| &source.level);
    let groups = problems::group(&items, level);
    let scene = draw::scene(&groups, level, axes, options);
    let problems = groups.into_iter().map(|group| group.problem).collect();
    Report { scene, problems, source: source.map(|source| source.path), references: resolver.into_references() }
}
