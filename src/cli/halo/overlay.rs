//! Halo problems as the Blender extension reads them.
//!
//! One line of JSON goes to standard output: see [`Summary`]. The folder gets these files, in which problems are
//! numbered as in the summary's `names`:
//!
//! - `problems.bin` has a [`Record`] for each problem.
//! - `lines.bin` and `triangles.bin` have two and three of [`Vertex`] for each segment and triangle, problem by problem.
//! - `details.jsonl` has a line of [`Details`] for each problem, so that only the chosen one need be decoded.
//! - `plan.json` is a [`PlanFile`], with the repairs for the whole level.
//!
//! Positions are in the input's own units and axes.

use std::fs;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::Serialize;
use wrlconv::halo::{
    Change, Changes, Extent, Forecast, Guide, History, LevelFiles, Opening, Problem, Refusal, Report, Severity, Shape,
    SourceKind, Step, View, by_cause, notes,
};
use wrlconv::{Error, Profile, Result, Warning, names};

use crate::cli::console;

/// A guide takes many rays, and nobody works through more problems than this between two exports.
const MOST_GUIDES: usize = 2000;

#[derive(Serialize)]
struct Summary<'m> {
    /// Where Tool writes the errors of this level.
    errors: String,
    /// The level's source, if that is a JMS file.
    jms: Option<String>,
    warnings: &'m [Warning],
    profile: Profile,
    /// Whether these are all the problems of a check or of a finished compile.
    is_whole: bool,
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

#[derive(Serialize)]
struct PlanFile<'m> {
    refusal: Option<&'m Refusal>,
    stoppers: Option<Forecast>,
    changes: Vec<PlannedChange<'m>>,
}

#[derive(Serialize)]
struct PlannedChange<'m> {
    #[serde(flatten)]
    change: &'m Change,
    view: Option<View>,
    steps: &'m [Step],
}

/// Gives the problems their lasting names, by the [`History`] in this file. What is not whole is not compared.
pub fn track(report: &mut Report, revision: Option<&str>, file: &Path) -> Result<Option<Changes>> {
    let is_missing = report.checked_as.is_none() && report.file.nodes.is_empty();
    if is_missing {
        return Ok(None);
    }
    let saved = fs::read(file).unwrap_or_default();
    let mut history: History = serde_json::from_slice(&saved).unwrap_or_default();
    let changes = report.track(&mut history, revision);
    let text = serde_json::to_vec(&history).expect("a history has only text for keys");
    fs::write(file, text).map_err(|cause| Error::io("write", file, cause))?;
    Ok(changes)
}

/// Writes the problems into `folder`, and prints the summary.
pub fn write(input: &Path, report: &Report, changes: Option<&Changes>, folder: &Path) -> Result<()> {
    let problems = report.problems();
    let causes = by_cause(problems);
    let guided = 0..problems.len().min(MOST_GUIDES);
    let guides: Vec<_> = guided.into_par_iter().map(|place| report.guide(place)).collect();
    let (lines, triangles) = vertices(problems);
    write_file(folder, "lines.bin", bytemuck::cast_slice(&lines))?;
    write_file(folder, "triangles.bin", bytemuck::cast_slice(&triangles))?;
    write_file(folder, "problems.bin", bytemuck::cast_slice(&records(problems, &causes, &guides, changes)))?;
    write_file(folder, "plan.json", &serde_json::to_vec(&plan_of(report)).expect("a plan has only text for keys"))?;
    write_file(folder, "details.jsonl", &details(problems, &guides))?;
    console::print_json(&summary(input, report, &causes, changes));
    Ok(())
}

fn plan_of(report: &Report) -> PlanFile<'_> {
    let changes = report.plan().map(|plan| plan.changes(Extent::Large)).unwrap_or_default();
    let planned = |place: usize| {
        let change = &changes[place];
        let view = if place < MOST_GUIDES { report.view_of_change(change) } else { None };
        PlannedChange { change, view, steps: &change.steps }
    };
    PlanFile {
        refusal: report.plan().and_then(|plan| plan.refusal.as_ref()),
        stoppers: report.forecast(),
        changes: (0..changes.len()).into_par_iter().map(planned).collect(),
    }
}

fn write_file(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(name);
    fs::write(&path, bytes).map_err(|cause| Error::io("write", &path, cause))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn summary<'m>(input: &Path, report: &'m Report, causes: &[Vec<usize>], changes: Option<&'m Changes>) -> Summary<'m> {
    let cause = |places: &Vec<usize>| {
        let first = &report.problems()[places[0]];
        let Problem { opening, severity, stops_compile, cause, fix, tool_says, .. } = *first;
        let kind = first.kind.family();
        Cause {
            kind,
            opening,
            label: first.label(),
            severity,
            stops_compile,
            cause,
            fix,
            tool_says,
            count: places.len(),
        }
    };
    let comparison = |changes: &'m Changes| Comparison {
        new: changes.new.len(),
        left: changes.left,
        fixed: (changes.fixed.iter())
            .map(|(_, old)| Fixed { name: &old.name, kind: &old.kind, center: old.center, size: old.size })
            .collect(),
    };
    let errors = if names::is_jms(input) { LevelFiles::of(input).errors() } else { input.to_owned() };
    Summary {
        errors: text(&errors),
        jms: report.found_source.as_deref().filter(|source| names::is_jms(source)).map(text),
        warnings: &report.warnings,
        profile: Profile::Halo,
        is_whole: changes.is_some(),
        checked_as: report.checked_as,
        source: report.found_source.as_deref().map(text),
        notes: &report.notes,
        causes: causes.iter().map(cause).collect(),
        names: report.problems().iter().map(|problem| problem.name.as_str()).collect(),
        changes: changes.filter(|changes| !changes.is_first).map(comparison),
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
            | flag_if(problem.fixed_in_source, IS_FIXED_IN_SOURCE),
    };
    let mut records: Vec<_> = problems.iter().enumerate().map(record).collect();
    for (cause, places) in (0..).zip(causes) {
        for &place in places {
            records[place].cause = cause;
        }
    }
    for &place in changes.iter().filter(|changes| !changes.is_first).flat_map(|changes| &changes.new) {
        records[place].flags |= IS_NEW;
    }
    records
}

/// The vertices of all lines and outlines, and those of all faces.
fn vertices(problems: &[Problem]) -> (Vec<Vertex>, Vec<Vertex>) {
    let mut lines = Vec::new();
    let mut triangles = Vec::new();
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
        let advice = problem.advice.as_deref();
        let follows = problem.follows.as_deref();
        let details = Details { note: notes(problem), advice, follows, guide: guides.get(place) };
        serde_json::to_writer(&mut lines, &details).expect("details have only text for keys");
        lines.push(b'\n');
    }
    lines
}
