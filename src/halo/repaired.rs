//! Repairs a JMS file: carries out the plan on its text, and checks the result.

use std::path::Path;

use serde::Serialize;

use super::level::{Level, SourceKind, rewrite};
use super::problem::Problem;
use super::repair::{Change, Extent};
use super::report::Report;
use crate::options::Options;
use crate::report::{Error, ErrorCode, Result, Warning};

/// A JMS file after its repairs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// The check of the file as it was. Its plan also has the large changes, whether or not they were made.
    pub before: Report,
    /// What was changed, in order.
    pub changes: Vec<Change>,
    /// The new file. All that needed no repair has the bytes that it had.
    pub jms: Vec<u8>,
    /// The check of the new file, which says what is left.
    pub after: Report,
}

/// A repair as data. Serialised, it is the line that `wrlconv repair --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RepairSummary<'r> {
    /// The input's path.
    pub input: String,
    /// The output's path, unless nothing was written.
    pub output: Option<String>,
    /// What the file was taken to be.
    pub checked_as: Option<SourceKind>,
    /// Always `None`. The line for an input that fails has only this and `input`.
    pub error: Option<Error>,
    /// What the caller has to add about the files.
    pub warnings: Vec<Warning>,
    /// How many problems stopped the compile of the input.
    pub stoppers_before: usize,
    /// What was changed, in order.
    pub changes: &'r [Change],
    /// How many more changes [`Extent::Large`] would make.
    pub large_changes_left: usize,
    /// The notes of the check of the result.
    pub notes: &'r [String],
    /// The problems that are left, worst first.
    pub problems: &'r [Problem],
}

impl Repaired {
    /// Sums up the repair of `input`, which was written to `output` if there is one.
    pub fn summary(&self, input: &Path, output: Option<&Path>) -> RepairSummary<'_> {
        let Self { before, changes, after, .. } = self;
        RepairSummary {
            input: input.to_string_lossy().into_owned(),
            output: output.map(|output| output.to_string_lossy().into_owned()),
            checked_as: before.checked_as,
            error: None,
            warnings: Vec::new(),
            stoppers_before: before.problems().iter().filter(|problem| problem.stops_compile).count(),
            changes,
            large_changes_left: before.plan().map_or(0, |plan| plan.changes(Extent::Large).len() - changes.len()),
            notes: &after.notes,
            problems: after.problems(),
        }
    }
}

/// Repairs a Halo 1 JMS file that is in memory. `path` names it in messages.
///
/// An export that is broken as a whole gives [`ErrorCode::Unrepairable`], with the cause.
pub fn repair(jms: &[u8], path: &Path, kind: SourceKind, extent: Extent, options: &Options) -> Result<Repaired> {
    let check = |jms: &[u8]| Report::check(Level::parse(jms, path, options)?, kind);
    let before = check(jms)?;
    let (plan, level) = before.plan().zip(before.level()).expect("a check has a level and a plan");
    if let Some(refusal) = &plan.refusal {
        return Err(Error::new(ErrorCode::Unrepairable, format!("nothing was repaired. {}", refusal.message)));
    }
    let changes = plan.changes(extent).to_vec();
    if changes.is_empty() {
        return Ok(Repaired { after: before.clone(), before, changes, jms: jms.to_vec() });
    }
    let jms = rewrite(jms, options.encoding, &plan.revision(extent, level)).map_err(|wanted| {
        Error::new(ErrorCode::Syntax, format!("the file cannot be changed in this encoding: expected {wanted}"))
    })?;
    Ok(Repaired { after: check(&jms)?, before, changes, jms })
}

/// Repairs a JMS file on disk, and leaves that file as it is. Without a `kind`, the file's folder decides.
pub fn repair_file(
    path: impl AsRef<Path>,
    kind: Option<SourceKind>,
    extent: Extent,
    options: &Options,
) -> Result<Repaired> {
    let path = path.as_ref();
    let jms = crate::input::read_file(path, &options.limits)?;
    repair(&jms, path, kind.unwrap_or_else(|| SourceKind::of_path(path)), extent, options)
}
