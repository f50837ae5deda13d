//! Picks the inputs from among the files that were dropped on the page.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;
use wrlconv::halo::LevelFiles;
use wrlconv::names;

#[derive(Serialize)]
pub struct Input<'p> {
    path: &'p Path,
    /// The name of its outputs, which no other input in its folder has.
    stem: String,
    is_level: bool,
}

/// The models and levels, in the order of their paths. A level is left out if its error file will bring it along.
pub fn inputs(paths: &[String]) -> Vec<Input<'_>> {
    let all = || paths.iter().map(Path::new);
    let level_of = |path| LevelFiles::of(path).key();
    let with_errors: HashSet<_> = all().filter(|path| names::is_model(path)).map(level_of).collect();
    let is_lone_level = |path| names::is_jms(path) && !with_errors.contains(&level_of(path));
    let mut paths: Vec<_> = all().filter(|path| names::is_model(path) || is_lone_level(path)).collect();
    paths.sort_by_cached_key(|path| path.to_string_lossy().to_lowercase());

    let output_of = |path: &Path| path.with_file_name(names::stem(path)).to_string_lossy().to_lowercase();
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for &path in &paths {
        namesakes.entry(output_of(path)).or_default().push(path);
    }
    let input = |path| {
        // As on the command line, a VRML file keeps its short name beside an Inventor file.
        let gives_way = |other: &&Path| *other == path || is_inventor(other) && !is_inventor(path);
        let keeps_short_name = namesakes[&output_of(path)].iter().all(gives_way);
        let stem = if keeps_short_name { names::stem(path) } else { path.file_name().unwrap_or_default() };
        Input { path, stem: stem.to_string_lossy().into_owned(), is_level: names::is_jms(path) }
    };
    paths.into_iter().map(input).collect()
}

fn is_inventor(path: &Path) -> bool {
    names::has_extension(path, "iv")
}
