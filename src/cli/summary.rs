//! The end of a batch: how many files were converted, what they lost, and which failed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use wrlconv::WarningCode;
use wrlconv::summary::{Outcome, Status};

use super::advice;
use super::console::{self, BAD, DOUBTFUL, HEADING, code_name, counted, shown};

#[derive(Default)]
pub struct Summary {
    converted: usize,
    skipped: usize,
    /// A line for each input that failed.
    failures: Vec<String>,
    warnings: BTreeMap<WarningCode, Row>,
    /// The notes that every input so far has had. An option that matters to some of a batch needs no note.
    common_notes: Option<Vec<String>>,
}

struct Row {
    files: usize,
    first_input: String,
}

impl Summary {
    pub fn add(&mut self, outcome: &Outcome) {
        let input = shown(Path::new(&outcome.input));
        for code in outcome.warnings.iter().map(|warning| warning.code).collect::<BTreeSet<_>>() {
            self.warnings.entry(code).or_insert_with(|| Row { files: 0, first_input: input.clone() }).files += 1;
        }
        if let Some(error) = &outcome.error {
            self.failures.push(format!("  {BAD}{input}{BAD:#}: {}\n", advice::error(error.clone()).message()));
            return;
        }
        if outcome.status == Status::Skipped {
            self.skipped += 1;
        } else {
            self.converted += 1;
        }
        self.common_notes.get_or_insert_with(|| outcome.notes.clone()).retain(|note| outcome.notes.contains(note));
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// `was_brief` tells whether the warnings and notes of each file were left out of its report.
    pub fn text(&self, is_dry_run: bool, was_brief: bool) -> String {
        let Self { converted, skipped, .. } = self;
        let failed = self.failures.len();
        let files = counted(converted + skipped + failed, "file");
        let verb = if is_dry_run { "would be converted" } else { "converted" };
        let mut text = String::new();
        if was_brief {
            text += &console::notes_text(self.common_notes.as_deref().unwrap_or_default());
        }
        text += &format!("\n{HEADING}{files}: {converted} {verb}, {skipped} skipped, {failed} failed{HEADING:#}\n");
        if !self.warnings.is_empty() {
            text += &self.table();
            if was_brief {
                text += "  Pass --verbose to see each warning.\n";
            }
        }
        if self.has_failures() {
            text += &format!("\n{HEADING}Failed:{HEADING:#}\n{}", self.failures.concat());
        }
        text
    }

    /// A row for each warning code, the most common first.
    fn table(&self) -> String {
        let mut rows: Vec<_> = self.warnings.iter().map(|(&code, row)| (code_name(code), row)).collect();
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.files));
        let width = rows.iter().map(|(code, _)| code.len()).fold("Warning".len(), usize::max);
        let mut text = format!("\n  {HEADING}{:<width$}  Files  First in{HEADING:#}\n", "Warning");
        for (code, Row { files, first_input }) in rows {
            text += &format!("  {DOUBTFUL}{code:<width$}{DOUBTFUL:#}  {files:>5}  {first_input}\n");
        }
        text
    }
}
