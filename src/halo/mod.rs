//! The Halo profile: named problems, from the file that Tool writes or from a check of the level's JMS.
//!
//! `errors` reads Tool's file into items, and `diagnose` holds them against the `level`, once that is `welded` as Tool
//! welds it. `check` finds items in the welded level alone. `group` makes problems of either, `draw` makes their scene,
//! `guide` helps an editor to mend them, and `history` knows them again after the next compile.

mod check;
mod diagnose;
mod draw;
mod errors;
mod group;
mod guide;
mod history;
mod item;
mod kind;
mod level;
mod markers;
mod opening;
mod problem;
mod review;
mod seams;
mod survey;
mod welded;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DMat3;

pub(crate) use self::draw::rename_objects;
pub(crate) use self::errors::{Blocks, read_blocks};
use self::group::Finder;
pub use self::guide::{AtFault, Guide, Point, Repair, Step, View};
pub use self::history::{Changes, History, Remembered};
pub use self::item::{Element, Shape};
pub use self::kind::{Fault, HALO1_KINDS, HALO2_KINDS, Kind, ProblemKind, Severity};
use self::level::Level;
pub use self::level::SourceKind;
pub use self::opening::Opening;
pub use self::problem::{Hole, Problem, SourceFaces, by_cause};
pub use self::review::Review;
use self::survey::Survey;
use self::welded::WeldedLevel;
use crate::options::Options;
use crate::report::{Error, ErrorCode, Result, WarningCode, Warnings};
use crate::resolve::Resolver;
use crate::scene::Scene;
use crate::syntax::Version;

/// What the Halo profile adds to a model.
pub(crate) struct Findings {
    pub scene: Scene,
    pub problems: Vec<Problem>,
    pub source: Option<PathBuf>,
    pub review: Review,
}

/// Explains the blocks that were read from a `file` of some version.
pub(crate) fn explain(
    blocks: Blocks,
    (file, version): (Option<&Path>, Version),
    axes: DMat3,
    resolver: &mut Resolver,
    options: &Options,
    warnings: &mut Warnings,
) -> Findings {
    let mut items = errors::into_items(blocks);
    if items.is_empty() {
        warnings.add(WarningCode::Empty, "the file holds nothing to show", None);
    }
    let found_source = level::locate_source(file, version, resolver, options, warnings);
    let source = found_source.as_deref().and_then(|path| level::read_source(path, file, resolver, options, warnings));
    let survey = source.and_then(|source| diagnose::diagnose(&mut items, source, warnings)).map(Survey::new);
    let problems = group::into_problems(&items, survey.as_ref(), Finder::Tool);

    let mut notes = Vec::from_iter(survey.as_ref().and_then(Survey::note_on_scale));
    if found_source.is_none() && problems.iter().any(|problem| problem.kind.fault() == Fault::BadEdge) {
        notes.push("Keep the level's JMS beside the .wrl, and wrlconv tells what is wrong at each red line.".into());
    }
    let level = survey.as_ref().map(|survey| &survey.level.level);
    let (scene, ()) =
        crate::parallel::both(items.len(), || draw::scene(&problems, level, axes, options), || drop(items));
    let source = found_source.clone().filter(|_| survey.is_some());
    Findings {
        scene,
        problems,
        source,
        review: Review { checked_as: None, found_source, notes, survey: survey.map(Arc::new) },
    }
}

/// Finds the problems of a JMS file, without Tool.
pub(crate) fn check(path: &Path, kind: SourceKind, axes: DMat3, options: &Options) -> Result<Findings> {
    let level = Level::parse(&crate::input::read_file(path, &options.limits)?, path, options)?;
    if !level.is_halo1() {
        let message = "this file is for Halo 2 or a later game, whose rules differ and are not known; only Halo 1's JMS files (versions 8197 to 8200) can be checked";
        return Err(Error::new(ErrorCode::NotHalo, message));
    }
    let survey = Survey::new(WeldedLevel::new(level, kind));
    let (items, caveats) = check::check(&survey.level)?;
    let problems = group::into_problems(&items, Some(&survey), Finder::Check);
    let scene = draw::scene(&problems, Some(&survey.level.level), axes, options);
    let notes = survey.note_on_scale().into_iter().chain(caveats).collect();
    let source = Some(path.to_owned());
    let review = Review { checked_as: Some(kind), found_source: source.clone(), notes, survey: Some(Arc::new(survey)) };
    Ok(Findings { scene, problems, source, review })
}
