//! Lets `--update` skip an input without converting it.
//!
//! A stamp lists the content of every file that went into a conversion or came out of it. Stamps live in the user's
//! cache folder, so that outputs stay the same bytes everywhere. Without one, `--update` converts and compares, which
//! gives the same answer more slowly; so a stamp that cannot be read or written is no error.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wrlconv::{Reference, Staged};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

pub struct Stamp {
    file: PathBuf,
    recipe: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// The program, the options, and the input with its content.
    recipe: String,
    references: Vec<Reference>,
    contents: Vec<(PathBuf, String)>,
}

impl Stamp {
    /// Takes the input's content before it is converted, so that a change in the meantime is not missed.
    pub fn new(input: &Path, output: &Path, options: &str) -> Option<Self> {
        let name = xxh3_128(std::path::absolute(output).ok()?.as_os_str().as_encoded_bytes());
        let program = std::env::current_exe().ok()?.metadata().ok()?.modified().ok()?;
        let recipe = format!("{program:?} {:?} {options} {input:?} {}", std::env::current_dir().ok()?, digest(input)?);
        Some(Self { file: dirs::cache_dir()?.join("wrlconv").join(format!("{name:032x}.json")), recipe })
    }

    pub fn is_current(&self) -> bool {
        let record = fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<Record>(&json).ok());
        record.is_some_and(|Record { recipe, references, contents }| {
            recipe == self.recipe
                && references.iter().all(Reference::is_current)
                && contents.iter().all(|(path, content)| digest(path).as_ref() == Some(content))
        })
    }

    pub fn save(self, references: &[Reference], outputs: &[PathBuf]) {
        let files = references.iter().filter_map(|reference| reference.path.as_ref()).chain(outputs);
        let Some(contents) = files.map(|path| Some((path.clone(), digest(path)?))).collect() else { return };
        if let Ok(json) = serde_json::to_vec(&Record { recipe: self.recipe, references: references.to_vec(), contents })
        {
            _ = Staged::bytes(&self.file, &json).and_then(Staged::commit);
        }
    }
}

/// Only a regular file can be read twice.
fn digest(path: &Path) -> Option<String> {
    let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let (mut hasher, mut block) = (Xxh3Default::new(), vec![0; 64 << 10]);
    while let length @ 1.. = file.read(&mut block).ok()? {
        hasher.update(&block[..length]);
    }
    Some(format!("{:032x}", hasher.digest128()))
}
