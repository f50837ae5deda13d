//! How one conversion went, for a script and for a person.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use wrlconv::halo::Problem;
use wrlconv::scene::Counts;
use wrlconv::{Animation, Error, Model, Profile, Version, Warning};

use super::console::{self, DOUBTFUL, GOOD, codes_text, counted, shown};
use super::problems::tally;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Converted,
    /// It would have been converted, but this is a dry run.
    Planned,
    Skipped,
    /// It is a JMS file, which `watch` checks and does not convert.
    Checked,
    #[default]
    Failed,
}

/// One line of `--json`.
#[derive(Default, Serialize)]
pub struct Outcome {
    pub input: String,
    pub output: Option<String>,
    pub status: Status,
    pub profile: Option<Profile>,
    pub version: Option<Version>,
    pub counts: Option<Counts>,
    pub animations: Option<Vec<Animation>>,
    pub references: Option<Vec<ReferenceRow>>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
    pub error: Option<Error>,
    pub problems: Option<Vec<Problem>>,
}

/// The part of an outcome that `--update` reports again when it skips the input.
#[derive(Serialize, Deserialize)]
pub struct Remarks {
    references: Option<Vec<ReferenceRow>>,
    warnings: Vec<Warning>,
    notes: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReferenceRow {
    pub name: String,
    pub path: Option<String>,
    /// The file, if it was not read since it lies outside the asset root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside: Option<String>,
}

impl ReferenceRow {
    pub fn all_of(model: &Model) -> Vec<Self> {
        let text = |path: &Path| dunce::simplified(path).to_string_lossy().into_owned();
        let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
        for reference in &model.references {
            let (path, outside) = (reference.path.as_deref().map(text), reference.outside.as_deref().map(text));
            // A Halo file names no file. Its references are the names under which a source was looked for.
            let is_failed_guess = model.profile == Profile::Halo && path.is_none();
            let row = Self { name: reference.name.clone(), path, outside };
            if !is_failed_guess && seen.insert(row.clone()) {
                rows.push(row);
            }
        }
        rows
    }
}

impl Outcome {
    pub fn problems(&self) -> &[Problem] {
        self.problems.as_deref().unwrap_or_default()
    }

    pub fn remarks(&self) -> Remarks {
        Remarks { references: self.references.clone(), warnings: self.warnings.clone(), notes: self.notes.clone() }
    }

    pub fn repeat(&mut self, remarks: Remarks) {
        self.references = remarks.references;
        self.warnings = remarks.warnings;
        self.notes = remarks.notes;
    }

    /// What to tell a person, with each warning and note.
    pub fn message(&self, quiet: bool) -> String {
        let input = Path::new(&self.input);
        let warnings = console::warnings_text(input, &self.warnings);
        match &self.error {
            Some(error) => warnings + &console::error_text(Some(input), error),
            None if quiet => String::new(),
            None => format!("{warnings}{}{}\n", console::notes_text(&self.notes), self.result()),
        }
    }

    /// What to tell a person about one file of many. Of the warnings it gives only the codes.
    pub fn brief_message(&self, quiet: bool) -> String {
        match &self.error {
            Some(error) => console::error_text(Some(Path::new(&self.input)), error),
            None if quiet => String::new(),
            None if self.warnings.is_empty() => self.result() + "\n",
            None => format!("{} [{DOUBTFUL}{}{DOUBTFUL:#}]\n", self.result(), codes_text(&self.warnings)),
        }
    }

    fn result(&self) -> String {
        let (from, to) = (shown(Path::new(&self.input)), shown(Path::new(self.output.as_deref().unwrap_or_default())));
        match self.status {
            Status::Skipped => format!("{from} -> {to}: up to date"),
            Status::Planned => format!("{from} -> {to}: {} (dry run)", self.contents()),
            _ => format!("{from} -> {GOOD}{to}{GOOD:#}: {}", self.contents()),
        }
    }

    fn contents(&self) -> String {
        if self.profile == Some(Profile::Halo) {
            return format!("halo profile, {}", tally(self.problems()));
        }
        let Counts { triangles, lines, points, .. } = self.counts.unwrap_or_default();
        let kinds = [(triangles, "triangle"), (lines, "line"), (points, "point")];
        let drawn: Vec<_> =
            kinds.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
        if drawn.is_empty() { "empty".into() } else { drawn.join(", ") }
    }
}
