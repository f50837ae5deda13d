//! `--overlay DIR`: Halo problems as the Blender extension reads them.
//!
//! One line of JSON goes to standard output: see [`Summary`]. The folder gets these files, in which problems are
//! numbered as in the summary's `names`:
//!
//! - `problems.bin` has a [`Record`] for each problem.
//! - `lines.bin` and `triangles.bin` have two and three of [`Vertex`] for each segment and triangle, problem by problem.
//! - `details.jsonl` has a line of [`Details`] for each problem, so that only the chosen one need be decoded.
//! - `history.json` is the level's [`History`], which the next run reads.
//!
//! Positions are in the input's own units and axes. The extension and the program are shipped together, so none of
//! this is a stable interface.

use std::fs;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::Serialize;
use wrlconv::halo::{Changes, Guide, History, Opening, Problem, Review, Severity, Shape, SourceKind, by_cause};
use wrlconv::{Error, Model, Profile, Result, Warning};

use super::{console, problems};

/// A guide takes many rays and trials, and nobody works through more problems than this between two exports.
const MOST_GUIDES: usize = 2000;

#[derive(Default, Serialize)]
struct Summary<'m> {
    input: String,
    error: Option<Error>,
    warnings: &'m [Warning],
    profile: Option<Profile>,
    /// Whether Tool has written only the header.
    is_empty: bool,
    checked_as: Option<SourceKind>,
    source: Option<String>,
    notes: &'m [String],
    causes: Vec<Cause<'m>>,
    names: Vec<&'m str>,
    changes: Option<Comparison<'m>>,
}

#[derive(Serialize)]
struct Cause<'m> {
    kind: &'m str,
    opening: Option<Opening>,
    label: String,
    severity: Severity,
    stops_compile: bool,
    cause: &'m str,
    fix: &'m str,
    tool_says: &'m str,
    count: usize,
}

#[derive(Serialize)]
struct Comparison<'m> {
    new: usize,
    left: usize,
    fixed: Vec<Fixed<'m>>,
}

#[derive(Serialize)]
struct Fixed<'m> {
    name: &'m str,
    kind: &'m str,
    center: [f32; 3],
    size: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    id: u64,
    center: [f32; 3],
    size: f32,
    color: [f32; 4],
    /// Its place in the summary's `causes`.
    cause: u32,
    flags: u32,
}

const IS_NEW: u32 = 1;
const HAS_REPAIR: u32 = 2;
const IS_FIXED_IN_SOURCE: u32 = 4;
const FOLLOWS_ANOTHER: u32 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    color: [u8; 4],
    problem: u32,
}

#[derive(Serialize)]
struct Details<'m> {
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'m str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'m str>,
    #[serde(flatten)]
    guide: Option<&'m Guide>,
}

/// Describes the model that `read` gives for `input`. It gives `None` for a plain model.
pub fn run(input: &Path, folder: &Path, read: impl FnOnce() -> Result<Option<Model>>) -> bool {
    // The revision is taken first, so that a change while the file is read counts as a new one next time.
    let revision = fs::metadata(input).ok().map(|file| format!("{:?} {}", file.modified().ok(), file.len()));
    let summary = Summary { input: input.to_string_lossy().into_owned(), ..Summary::default() };
    let outcome = read().and_then(|model| match model {
        Some(model) => describe(model, revision.as_deref(), folder, &summary.input),
        None => {
            console::print_json(&Summary {
                input: summary.input.clone(),
                profile: Some(Profile::Plain),
                ..Summary::default()
            });
            Ok(())
        }
    });
    outcome.map_err(|error| console::print_json(&Summary { error: Some(error), ..summary })).is_ok()
}

fn describe(mut model: Model, revision: Option<&str>, folder: &Path, input: &str) -> Result<()> {
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        fs::write(&path, bytes).map_err(|cause| Error::io("write", &path, cause))
    };
    let saved = fs::read(folder.join("history.json")).unwrap_or_default();
    let mut history: History = serde_json::from_slice(&saved).unwrap_or_default();
    let changes = model.track(&mut history, revision).filter(|changes| !changes.is_first);

    let review = model.review.clone().unwrap_or_default();
    let (problems, causes) = (&model.problems[..], by_cause(&model.problems));
    let guides: Vec<_> = problems.par_iter().take(MOST_GUIDES).map(|problem| review.guide(problem)).collect();
    let write_history =
        || write("history.json", &serde_json::to_vec(&history).expect("a history has only text for keys"));
    let write_problems = || {
        let (lines, triangles) = vertices(problems);
        write("lines.bin", bytemuck::cast_slice(&lines))?;
        write("triangles.bin", bytemuck::cast_slice(&triangles))?;
        write("problems.bin", bytemuck::cast_slice(&records(problems, &causes, &guides, changes.as_ref())))?;
        write("details.jsonl", &details(problems, &guides))
    };
    let (history_written, problems_written) = rayon::join(write_history, write_problems);
    history_written.and(problems_written)?;
    console::print_json(&summary(input, &model, &review, &causes, changes.as_ref()));
    Ok(())
}

fn summary<'m>(
    input: &str,
    model: &'m Model,
    review: &'m Review,
    causes: &[Vec<usize>],
    changes: Option<&'m Changes>,
) -> Summary<'m> {
    let cause = |places: &Vec<usize>| {
        let first = &model.problems[places[0]];
        let Problem { opening, severity, stops_compile, cause, fix, tool_says, .. } = *first;
        let (kind, label, count) = (first.kind.family(), first.label(), places.len());
        Cause { kind, opening, label, severity, stops_compile, cause, fix, tool_says, count }
    };
    let comparison = |changes: &'m Changes| Comparison {
        new: changes.new.len(),
        left: changes.left,
        fixed: (changes.fixed.iter())
            .map(|(_, old)| Fixed { name: &old.name, kind: &old.kind, center: old.center, size: old.size })
            .collect(),
    };
    Summary {
        input: input.to_owned(),
        error: None,
        warnings: &model.warnings,
        profile: Some(Profile::Halo),
        is_empty: review.checked_as.is_none() && model.nodes.is_empty(),
        checked_as: review.checked_as,
        source: review.found_source.as_ref().map(|path| path.to_string_lossy().into_owned()),
        notes: &review.notes,
        causes: causes.iter().map(cause).collect(),
        names: model.problems.iter().map(|problem| problem.name.as_str()).collect(),
        changes: changes.map(comparison),
    }
}

fn records(problems: &[Problem], causes: &[Vec<usize>], guides: &[Guide], changes: Option<&Changes>) -> Vec<Record> {
    let flag_if = |holds: bool, flag: u32| if holds { flag } else { 0 };
    let record = |(place, problem): (usize, &Problem)| Record {
        id: u64::from_str_radix(&problem.id, 16).expect("an id is 16 hexadecimal digits"),
        center: problem.center,
        size: problem.size,
        color: problem.elements()[0].color,
        cause: 0,
        flags: flag_if(guides.get(place).is_some_and(|guide| guide.repair.is_some()), HAS_REPAIR)
            | flag_if(problem.fixed_in_source, IS_FIXED_IN_SOURCE)
            | flag_if(problem.follows.is_some(), FOLLOWS_ANOTHER),
    };
    let mut records: Vec<_> = problems.iter().enumerate().map(record).collect();
    for (cause, places) in (0..).zip(causes) {
        for &place in places {
            records[place].cause = cause;
        }
    }
    for &place in changes.iter().flat_map(|changes| &changes.new) {
        records[place].flags |= IS_NEW;
    }
    records
}

/// The vertices of all lines and outlines, and those of all faces.
fn vertices(problems: &[Problem]) -> (Vec<Vertex>, Vec<Vertex>) {
    let (mut lines, mut triangles) = (Vec::new(), Vec::new());
    for (number, problem) in (0..).zip(problems) {
        for element in problem.elements() {
            let color = element.color.map(|part| (part * 255.0).round() as u8);
            let vertex = |point: glam::Vec3| Vertex { position: point.into(), color, problem: number };
            lines.extend(element.edges().flatten().map(vertex));
            if element.shape == Shape::Face {
                triangles.extend(element.triangles().flatten().map(vertex));
            }
        }
    }
    (lines, triangles)
}

fn details(problems: &[Problem], guides: &[Guide]) -> Vec<u8> {
    let mut lines = Vec::new();
    for (place, problem) in problems.iter().enumerate() {
        let (advice, follows) = (problem.advice.as_deref(), problem.follows.as_deref());
        let details = Details { note: problems::notes(problem), advice, follows, guide: guides.get(place) };
        serde_json::to_writer(&mut lines, &details).expect("details have only text for keys");
        lines.push(b'\n');
    }
    lines
}
