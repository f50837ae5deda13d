//! The problems of one level, from Tool's error file or from a check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::group::{self, Finder};
use super::guide::{self, Guide, View};
use super::history::{Changes, History, Run};
use super::item::Item;
use super::kind::Kind;
use super::level::{Level, SourceKind};
use super::problem::Problem;
use super::repair::{Change, Extent, Plan};
use super::source::{Search, Source};
use super::welded::WeldedLevel;
use super::{advice, check, diagnose, draw, errors, scale};
use crate::input::{self, FileInfo};
use crate::options::{Options, Profile};
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode, Warnings};
use crate::resolve::{Reference, Resolver};
use crate::scene::CheckedScene;
use crate::syntax::Document;

/// The problems of one level, and what is known of it as a whole.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The error file, or the JMS file that was checked.
    pub file: FileInfo,
    /// What the JMS was checked as. It is `None` for Tool's own errors.
    pub checked_as: Option<SourceKind>,
    /// The JMS or ASS file that was named or found, even if it could not be used.
    pub found_source: Option<PathBuf>,
    /// Whole sentences for the level's maker, such as that its scale is wrong.
    pub notes: Vec<String>,
    /// What was skipped or repaired in the error file.
    pub warnings: Vec<Warning>,
    /// The names under which the level's source was looked for.
    pub references: Vec<Reference>,
    problems: Vec<Problem>,
    level: Option<Arc<WeldedLevel>>,
    plan: Option<Arc<Plan>>,
}

/// How many problems stop the compile of a level, before its repairs and after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// As it was exported.
    pub before: usize,
    /// After the small changes.
    pub after_small: usize,
    /// After the large ones too.
    pub after_large: usize,
}

/// What Tool's file holds, once its text is no longer needed.
pub(crate) struct ErrorFile {
    pub file: FileInfo,
    items: Vec<Item>,
    warnings: Warnings,
}

impl ErrorFile {
    /// Gives `None` for a plain model. Without a `profile`, the file decides.
    pub fn read(document: &Document, profile: Option<Profile>) -> Result<Option<Self>> {
        let mut warnings = Warnings::default();
        let Some(blocks) = errors::read_blocks(document, profile, &mut warnings)? else { return Ok(None) };
        document.warn_of_repairs(&mut warnings);
        let items = errors::into_items(blocks);
        if items.is_empty() {
            warnings.add(WarningCode::Empty, "the file holds nothing to show", None);
        }
        Ok(Some(Self { file: FileInfo::of(document, Profile::Halo), items, warnings }))
    }
}

impl Report {
    /// The note of a report [without errors](Self::without_errors).
    pub const ERRORS_ARE_GONE: &str = "There is no error file now. Tool is running, or the compile was clean.";

    /// Explains an error file that is in memory. With the `level` that Tool compiled, red lines get their true cause.
    pub fn from_errors(errors: &[u8], level: Option<Level>, options: &Options) -> Result<Self> {
        let text = input::text_of_bytes(errors, options.encoding, &options.limits)?;
        let document = text.parse(None, &options.limits)?;
        let errors = ErrorFile::read(&document, Some(Profile::Halo))?.expect("the Halo profile was asked for");
        let found_source = level.as_ref().map(|level| level.path.clone());
        let source = level.map(|level| Source { level, is_newer: false, has_same_name: false });
        Ok(Self::explain(errors, found_source, source))
    }

    /// Explains an error file of this `name`, with the source that the options name or that lies beside it.
    pub(crate) fn with_level_beside(
        mut errors: ErrorFile,
        name: Option<&Path>,
        mut resolver: Resolver,
        options: &Options,
    ) -> Self {
        let ErrorFile { file, warnings, .. } = &mut errors;
        let mut search = Search { errors: name, file, resolver: &mut resolver, options, warnings };
        let found_source = search.locate();
        let source = found_source.as_deref().and_then(|path| search.read(path));
        Self { references: resolver.into_references(), ..Self::explain(errors, found_source, source) }
    }

    fn explain(errors: ErrorFile, found_source: Option<PathBuf>, source: Option<Source>) -> Self {
        let ErrorFile { file, mut items, mut warnings } = errors;
        let level = source.and_then(|source| diagnose::diagnose(&mut items, source, &mut warnings));
        let mut report = Self::of_items(&items, level, Finder::Tool);
        if found_source.is_none() && report.problems.iter().any(|problem| problem.kind.variant() == Kind::BadEdge) {
            report
                .notes
                .push("Keep the level's JMS beside the .wrl, and wrlconv tells what is wrong at each red line.".into());
        }
        Self { file, found_source, warnings: warnings.into_vec(), ..report }
    }

    fn of_items(items: &[Item], level: Option<WeldedLevel>, finder: Finder) -> Self {
        let mut problems = group::into_problems(items, level.as_ref(), finder);
        let halo1_level = level.as_ref().filter(|level| level.source.is_halo1());
        let plan = halo1_level.map(|level| advice::plan_and_advise(&mut problems, level));
        let refusal = plan.as_ref().and_then(|plan| plan.refusal.as_ref()).map(|refusal| refusal.message.clone());
        let note = refusal.or_else(|| level.as_ref().and_then(scale::misfit).map(|(_, note)| note));
        Self {
            notes: Vec::from_iter(note),
            problems,
            level: level.map(Arc::new),
            plan: plan.map(Arc::new),
            ..Self::default()
        }
    }

    /// Finds the problems that Halo 1's Tool would find in a level, without running Tool.
    pub fn check(level: Level, kind: SourceKind) -> Result<Self> {
        if !level.is_halo1() {
            let message = "this file is for Halo 2 or a later game, whose rules differ and are not known; only Halo 1's JMS files (versions 8197 to 8200) can be checked";
            return Err(Error::new(ErrorCode::NotHalo, message));
        }
        let found_source = Some(level.path.clone());
        let level = WeldedLevel::new(level, kind);
        let (items, caveats) = check::check(&level)?;
        let mut report = Self::of_items(&items, Some(level), Finder::Check);
        report.notes.extend(caveats);
        Ok(Self { checked_as: Some(kind), found_source, ..report })
    }

    /// Checks a JMS file on disk. Without a `kind`, the file's folder decides.
    pub fn check_file(path: impl AsRef<Path>, kind: Option<SourceKind>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let mut report = Self::check(Level::open(path, options)?, kind.unwrap_or_else(|| SourceKind::of_path(path)))?;
        report.file.path = path.canonicalize().ok();
        Ok(report)
    }

    /// What is known of a level whose error file has gone. Tool deletes the file as it starts, and writes none if all
    /// is well, so only a check of the `source` can tell the two apart. If that cannot be made, the report is empty.
    pub fn without_errors(source: Option<&Path>, options: &Options) -> Self {
        let checked = source.and_then(|source| Self::check_file(source, None, options).ok());
        let mut report = checked.unwrap_or_default();
        report.notes.insert(0, Self::ERRORS_ARE_GONE.into());
        report
    }

    /// The problems, worst first.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The problems, for a caller that needs nothing else.
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems
    }

    /// Whether any problem makes Tool give up.
    pub fn stops_compile(&self) -> bool {
        self.problems.iter().any(|problem| problem.stops_compile)
    }

    /// The JMS or ASS file that the problems were diagnosed from.
    pub fn source(&self) -> Option<&Path> {
        self.found_source.as_deref().filter(|_| self.level.is_some())
    }

    /// How to find, see and mend the problem that has this place in the list. Without a source, the guide is empty.
    pub fn guide(&self, place: usize) -> Guide {
        let known = self.problems.get(place).zip(self.level());
        known.map(|(problem, level)| guide::guide(problem, level, self.plan())).unwrap_or_default()
    }

    /// Where to look at the problem that has this place in the list from. It needs a source.
    pub fn view(&self, place: usize) -> Option<View> {
        Some(guide::view_of_problem(self.problems.get(place)?, self.level()?))
    }

    /// Where to look at one of the plan's changes from.
    pub fn view_of_change(&self, change: &Change) -> Option<View> {
        Some(guide::view_of_change(change, self.level()?))
    }

    /// The repairs for the whole level. It needs a Halo 1 source.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_deref()
    }

    /// What the plan would achieve. This checks the level again for each figure that is not known.
    pub fn forecast(&self) -> Option<Forecast> {
        let (plan, level) = self.plan().zip(self.level())?;
        let stoppers = |problems: &[Problem]| problems.iter().filter(|problem| problem.stops_compile).count();
        let stoppers_of = |level: &WeldedLevel| {
            let (items, _) = check::check(level).ok()?;
            Some(stoppers(&group::into_problems(&items, Some(level), Finder::Check)))
        };
        let after =
            |extent| stoppers_of(&WeldedLevel::new(level.source.revised(&plan.revision(extent, level)), level.kind));
        let small_count = plan.changes(Extent::Small).len();
        let before = if self.checked_as.is_some() { stoppers(&self.problems) } else { stoppers_of(level)? };
        let after_small = if small_count > 0 { after(Extent::Small)? } else { before };
        let after_large =
            if plan.changes(Extent::Large).len() > small_count { after(Extent::Large)? } else { after_small };
        Some(Forecast { before, after_small, after_large })
    }

    pub(super) fn level(&self) -> Option<&WeldedLevel> {
        self.level.as_deref()
    }

    /// Compares the problems with the level's previous compile or check, and gives each the name that it had then.
    ///
    /// A `revision` is any text that changes when the file does, so that reading one compile twice gives the same
    /// changes twice. A file that is cut off or empty says nothing of what is fixed, and gives `None`.
    pub fn track(&mut self, history: &mut History, revision: Option<&str>) -> Option<Changes> {
        let run = Run { is_check: self.checked_as.is_some(), level: self.level.as_deref() };
        let is_partial = |warning: &Warning| matches!(warning.code, WarningCode::Truncated | WarningCode::Empty);
        if self.warnings.iter().any(is_partial) {
            history.name_problems(&mut self.problems, run);
            return None;
        }
        Some(history.track(&mut self.problems, run, revision))
    }

    /// Draws the problems, each as an object under its name.
    pub fn scene(&self, options: &Options) -> Result<CheckedScene> {
        options.check()?;
        let level = self.level().map(|level| &level.source);
        let mut scene = draw::scene(&self.problems, level, options.axes(Profile::Halo), options);
        scene.is_in_metres = options.units.is_some();
        scene.is_upright = true;
        CheckedScene::from_reader(scene).ok_or_else(Error::out_of_range)
    }
}

impl Default for Report {
    /// The report of a compile that found nothing.
    fn default() -> Self {
        Self {
            file: FileInfo::of_level(),
            checked_as: None,
            found_source: None,
            notes: Vec::new(),
            warnings: Vec::new(),
            references: Vec::new(),
            problems: Vec::new(),
            level: None,
            plan: None,
        }
    }
}
