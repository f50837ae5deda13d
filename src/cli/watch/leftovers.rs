//! Finds the outputs that still show errors whose file went away while nothing was watching.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;
use wrlconv::halo::{Fault, HALO1_KINDS, HALO2_KINDS};
use wrlconv::{Format, is_unedited_output};

use super::levels::is_jms;
use crate::cli::plan::{Job, Plan};

/// A job for each such output, with the input that it would have. A copy that someone kept under another name than
/// Tool gives, or has edited, is left alone.
pub fn find(folder: &Path, mirror: Option<&Path>, plan: &Plan) -> Vec<Job> {
    let root = mirror.unwrap_or(folder);
    let current: FxHashSet<_> = plan.jobs.iter().filter_map(|job| job.output.as_deref().ok()).collect();
    let levels: FxHashSet<_> = files_in(folder).filter(|file| is_jms(file)).map(|file| lowercase_stem(&file)).collect();
    let mut jobs = Vec::new();
    for output in files_in(root).filter(|file| Format::of_path(file) == Some(plan.format)) {
        let stem = output.file_stem().and_then(OsStr::to_str).unwrap_or_default().trim_end_matches(".v2");
        let name = stem.to_lowercase();
        let has_tools_name = name.ends_with("_errors") || name == "debug" || levels.contains(&name);
        let input = folder.join(output.strip_prefix(root).unwrap_or(&output)).with_file_name(format!("{stem}.wrl"));
        let is_orphan = || !current.contains(&*output) && input.try_exists().is_ok_and(|exists| !exists);
        if has_tools_name && is_orphan() && is_unedited_output(&output) && shows_problems(&output) {
            jobs.push(Job { input, searched: None, output: Ok(output) });
        }
    }
    jobs
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn lowercase_stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The Halo profile names each material after a kind of problem. Some formats put `_` for a space or a hyphen.
fn shows_problems(output: &Path) -> bool {
    let content = std::fs::read(output).unwrap_or_default();
    let kinds = HALO1_KINDS.iter().chain(HALO2_KINDS).filter(|kind| kind.fault != Fault::Unknown);
    let mut names = kinds.flat_map(|kind| [kind.name.to_owned(), kind.name.replace([' ', '-'], "_")]);
    names.any(|name| memchr::memmem::find(&content, name.as_bytes()).is_some())
}
