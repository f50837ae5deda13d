//! The problems of one level, from Tool's error file or from a check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::group::{self, Finder};
use super::guide::{self, Guide};
use super::history::{Changes, History, Run};
use super::item::Item;
use super::kind::Fault;
use super::level::{Level, SourceKind};
use super::problem::Problem;
use super::source::{Search, Source};
use super::survey::Survey;
use super::welded::WeldedLevel;
use super::{check, diagnose, draw, errors};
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
    survey: Option<Arc<Survey>>,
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
        let survey = source.and_then(|source| diagnose::diagnose(&mut items, source, &mut warnings)).map(Survey::new);
        let problems = group::into_problems(&items, survey.as_ref(), Finder::Tool);

        let mut notes = Vec::from_iter(survey.as_ref().and_then(Survey::note_on_scale));
        if found_source.is_none() && problems.iter().any(|problem| problem.kind.fault() == Fault::BadEdge) {
            notes
                .push("Keep the level's JMS beside the .wrl, and wrlconv tells what is wrong at each red line.".into());
        }
        let warnings = warnings.into_vec();
        Self { file, found_source, notes, warnings, problems, survey: survey.map(Arc::new), ..Self::default() }
    }

    /// Finds the problems that Halo 1's Tool would find in a level, without running Tool.
    pub fn check(level: Level, kind: SourceKind) -> Result<Self> {
        if !level.is_halo1() {
            let message = "this file is for Halo 2 or a later game, whose rules differ and are not known; only Halo 1's JMS files (versions 8197 to 8200) can be checked";
            return Err(Error::new(ErrorCode::NotHalo, message));
        }
        let found_source = Some(level.path.clone());
        let survey = Survey::new(WeldedLevel::new(level, kind));
        let (items, caveats) = check::check(&survey.level)?;
        let problems = group::into_problems(&items, Some(&survey), Finder::Check);
        let notes = survey.note_on_scale().into_iter().chain(caveats).collect();
        let survey = Some(Arc::new(survey));
        Ok(Self { checked_as: Some(kind), found_source, notes, problems, survey, ..Self::default() })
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
        self.found_source.as_deref().filter(|_| self.survey.is_some())
    }

    /// How to find, see and mend the problem that has this place in the list. Without a source, the guide is empty.
    pub fn guide(&self, place: usize) -> Guide {
        let known = self.problems.get(place).zip(self.survey.as_deref());
        known.map(|(problem, survey)| guide::guide(problem, survey)).unwrap_or_default()
    }

    /// Compares the problems with the level's previous compile or check, and gives each the name that it had then.
    ///
    /// A `revision` is any text that changes when the file does, so that reading one compile twice gives the same
    /// changes twice. A file that is cut off or empty says nothing of what is fixed, and gives `None`.
    pub fn track(&mut self, history: &mut History, revision: Option<&str>) -> Option<Changes> {
        let run = Run { is_check: self.checked_as.is_some(), survey: self.survey.as_deref() };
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
        let level = self.survey.as_ref().map(|survey| &survey.level.level);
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
            survey: None,
        }
    }
}
