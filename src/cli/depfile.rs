//! `--depfile`: tells Make and Ninja which files each output was made from, in the form of `gcc -MD -MP`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wrlconv::Result;
use wrlconv::output::{Overwrite, Staged};
use wrlconv::summary::Outcome;

use super::console::{self, DOUBTFUL, shown};
use super::inputs::STREAM;

/// Stands in for a name that a Makefile cannot hold. There is no such file, so the output is always made again.
const ALWAYS: &str = "wrlconv-always-out-of-date";

pub struct Depfile<'d> {
    path: &'d Path,
    rules: Vec<Rule>,
}

struct Rule {
    output: PathBuf,
    input: PathBuf,
    references: BTreeSet<PathBuf>,
}

impl<'d> Depfile<'d> {
    pub fn new(path: &'d Path) -> Self {
        Self { path, rules: Vec::new() }
    }

    pub fn add(&mut self, outcome: &Outcome) {
        if let (Some(output), None) = (&outcome.output, &outcome.error) {
            let references = outcome.references.iter().flatten().filter_map(|row| row.path.as_ref());
            let references = references.map(PathBuf::from).collect();
            self.rules.push(Rule { output: output.into(), input: (&outcome.input).into(), references });
        }
    }

    /// If nothing was converted, the old file stays, as the old outputs do.
    pub fn save(self, force: bool) -> Result<()> {
        if self.rules.is_empty() {
            return Ok(());
        }
        let is_in_a_rule = |file: &Path| {
            let mut files =
                self.rules.iter().flat_map(|rule| rule.references.iter().chain([&rule.input, &rule.output]));
            files.any(|other| other.canonicalize().is_ok_and(|other| other == file))
        };
        let force = force || is_replaceable(self.path);
        Overwrite { force, protected: Some(&is_in_a_rule), check_links: None }.check(self.path)?;
        Staged::bytes(self.path, self.text().as_bytes())?.commit()
    }

    fn text(&self) -> String {
        let working_folder = dunce::canonicalize(".").unwrap_or_default();
        let mut text = String::new();
        let mut optional = BTreeSet::new();
        for Rule { output, input, references } in &self.rules {
            let Some(target) = escaped(output) else {
                let cause = format!("{} has no rule in the depfile, since a Makefile cannot name it", shown(output));
                console::say(&format!("{DOUBTFUL}warning:{DOUBTFUL:#} {cause}\n"));
                continue;
            };
            text += &format!("{target}:");
            let references = references.iter().map(|path| dunce::simplified(path));
            let references = references.map(|path| path.strip_prefix(&working_folder).unwrap_or(path));
            let input = (input != STREAM).then_some(input.as_path());
            for word in input.into_iter().chain(references).map(prerequisite) {
                text += &format!(" {word}");
                optional.insert(word);
            }
            text += "\n";
        }
        // With a rule of its own, a file can be deleted without stopping Make.
        for word in optional {
            text += &format!("{word}:\n");
        }
        text
    }
}

/// Ninja 1.11 splits a name at `'` and `&`. In a target that does no harm, since Ninja knows which output it is building.
fn prerequisite(path: &Path) -> String {
    escaped(path).filter(|word| !word.contains(['\'', '&'])).unwrap_or(ALWAYS.into())
}

/// A path as one word that Make and Ninja read alike. A stranger's file name must not become a command, so a name with
/// any other special character gives `None`.
fn escaped(path: &Path) -> Option<String> {
    let mut word = String::new();
    for c in path.to_str()?.chars() {
        match c {
            _ if std::path::is_separator(c) => word.push('/'),
            // This is the colon after a drive letter.
            ':' if cfg!(windows) => word.push(c),
            ' ' | '#' | ':' => word.extend(['\\', c]),
            '$' => word.push_str("$$"),
            _ if c.is_ascii_alphanumeric() || !c.is_ascii() || "+,-._~@!'&(){}".contains(c) => word.push(c),
            _ => return None,
        }
    }
    // Make reads `~x` as a home folder, `.X` as a setting, `a(b)` as a member of an archive, and `a&:` as a group.
    let is_special =
        word.starts_with('~') || word.starts_with('.') && !word.contains('/') || word.ends_with([')', '&']);
    (!is_special).then_some(word)
}

/// Ninja allows no comment that could mark the file as ours, so it is known by its form: rules for models, and then
/// empty rules.
fn is_replaceable(path: &Path) -> bool {
    let is_rule = |line: &str| {
        let names_model = |(target, _): (&str, &str)| wrlconv::Format::of_path(Path::new(target)).is_some();
        line.ends_with(':') || line.split_once(": ").is_some_and(names_model)
    };
    let is_writable_file = path.metadata().is_ok_and(|file| file.is_file() && !file.permissions().readonly());
    is_writable_file && std::fs::read_to_string(path).is_ok_and(|text| text.lines().all(is_rule))
}
