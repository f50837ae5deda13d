//! Lets `--update` skip an input without converting it.
//!
//! A stamp lists the content of every file that went into a conversion or came out of it. Stamps live in the user's
//! cache folder, so that outputs stay the same bytes everywhere. Without one, `--update` converts and compares, which
//! gives the same answer more slowly. So a stamp that cannot be read or written is no error.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use wrlconv::output::{Digest, Staged};
use wrlconv::summary::{Outcome, ReferenceRow};
use wrlconv::{Reference, Warning};
use xxhash_rust::xxh3::xxh3_128;

/// The program's content. Its time would not do, since packages and copies keep that.
static PROGRAM: LazyLock<Option<Digest>> = LazyLock::new(|| Digest::of_file(&std::env::current_exe().ok()?).ok());

pub struct Stamp {
    file: PathBuf,
    /// The program, the options, and the input with its content.
    recipe: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    recipe: String,
    references: Vec<Reference>,
    outputs: Vec<(PathBuf, Digest)>,
    remarks: Remarks,
}

/// The part of an outcome that is reported again when the input is skipped.
#[derive(Serialize, Deserialize)]
pub struct Remarks {
    references: Option<Vec<ReferenceRow>>,
    warnings: Vec<Warning>,
    notes: Vec<String>,
}

impl Remarks {
    pub fn of(outcome: &Outcome) -> Self {
        Self {
            references: outcome.references.clone(),
            warnings: outcome.warnings.clone(),
            notes: outcome.notes.clone(),
        }
    }

    pub fn repeat_in(self, outcome: &mut Outcome) {
        outcome.references = self.references;
        outcome.warnings = self.warnings;
        outcome.notes = self.notes;
    }
}

impl Stamp {
    /// Takes the input's content before it is converted, so that a change in the meantime is not missed.
    pub fn new(input: &Path, output: &Path, options: &str) -> Option<Self> {
        let name = xxh3_128(std::path::absolute(output).ok()?.as_os_str().as_encoded_bytes());
        let program = (*PROGRAM)?;
        let content = Digest::of_file(input).ok()?;
        let recipe = format!("{program:?} {:?} {options} {input:?} {content:?}", std::env::current_dir().ok()?);
        Some(Self { file: dirs::cache_dir()?.join("wrlconv").join(format!("{name:032x}.json")), recipe })
    }

    /// What the last conversion reported, if nothing has changed since.
    pub fn current_remarks(&self) -> Option<Remarks> {
        let record: Record = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        let is_as_it_was_read = |reference: &Reference| match (&reference.path, reference.digest) {
            (Some(path), Some(digest)) => holds(path, digest),
            (path, _) => path.is_none(),
        };
        let is_current = record.recipe == self.recipe
            && record.references.iter().all(|reference| reference.is_current() && is_as_it_was_read(reference))
            && record.outputs.iter().all(|(path, digest)| holds(path, *digest));
        is_current.then_some(record.remarks)
    }

    /// Each digest is of the bytes that were read or written, and not of what the file holds by now.
    pub fn save(self, references: Vec<Reference>, outputs: Vec<(PathBuf, Digest)>, remarks: Remarks) {
        if let Ok(json) = serde_json::to_vec(&Record { recipe: self.recipe, references, outputs, remarks }) {
            _ = Staged::bytes(&self.file, &json).and_then(Staged::commit);
        }
    }
}

fn holds(path: &Path, digest: Digest) -> bool {
    Digest::of_file(path).is_ok_and(|found| found == digest)
}
