//! What the page shows beside a model. `../page/exhibit.ts` declares the same types.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use wrlconv::glam::{DMat3, DVec3, Vec3};
use wrlconv::halo::{self, Problem, Report, View};
use wrlconv::scene::{Node, Scene};
use wrlconv::summary::Outcome;
use wrlconv::{Assets, Input, Lookup, Options, Profile};

use crate::files::Host;
use crate::request::Request;

/// Finding a clear view of a problem takes many rays. Those past this many are seen from the usual side.
const MOST_SEARCHED_VIEWS: usize = 500;

#[derive(Default, Serialize)]
pub struct Description {
    report: Outcome,
    excerpts: Excerpts,
    size: Option<[f64; 3]>,
    is_in_metres: bool,
    links: Vec<Link>,
    level: Option<Level>,
}

#[derive(Default, Serialize)]
struct Excerpts {
    error: String,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Link {
    key: String,
    url: String,
    description: String,
    path: Option<PathBuf>,
    viewpoint: Option<String>,
}

#[derive(Serialize)]
struct Level {
    verdict: String,
    source: Option<PathBuf>,
    can_repair: bool,
    causes: Vec<Cause>,
    details: Vec<Details>,
}

#[derive(Serialize)]
struct Cause {
    label: String,
    problems: Vec<usize>,
}

#[derive(Serialize)]
struct Details {
    note: String,
    sight: Sight,
}

#[derive(Serialize)]
struct Sight {
    from: [f64; 3],
    at: [f64; 3],
    size: f64,
}

/// Gives the host the GLB, and describes it.
pub fn describe(request: &Request, host: &Host) -> Description {
    let mut description = Description { report: Outcome::new(&request.name, None), ..Description::default() };
    if let Err(error) = convert(request, host, &mut description) {
        description.excerpts.error = error.excerpt().to_owned();
        description.report.error = Some(error);
    }
    description.excerpts.warnings = description.report.warnings.iter().map(|warning| warning.excerpt.clone()).collect();
    description
}

fn convert(request: &Request, host: &Host, description: &mut Description) -> wrlconv::Result<()> {
    let input = request.read(host)?;
    let options = Options { with_level: true, ..request.options() };
    let mut notes = Vec::new();
    if let Input::Halo(report) = &input {
        description.level = Some(level(report, options.axes(Profile::Halo), request.details));
        notes.clone_from(&report.notes);
    }
    let mut model = input.into_model(&options)?;
    if request.details {
        description.size = model.scene.size().map(Into::into);
        description.is_in_metres = model.scene.is_in_metres;
        description.links = links(&model.scene, &request.name, &mut request.files(host));
    }
    crate::write(&mut model, request, host, &mut description.report)?;
    description.report.notes.extend(notes);
    Ok(())
}

fn level(report: &Report, axes: DMat3, with_details: bool) -> Level {
    let problems = report.problems();
    let cause = |places: Vec<usize>| Cause { label: problems[places[0]].label(), problems: places };
    let details = |(place, problem)| {
        let view = if place < MOST_SEARCHED_VIEWS { report.view(place) } else { None };
        Details { note: halo::notes(problem), sight: sight(problem, view, axes) }
    };
    Level {
        verdict: halo::verdict(problems),
        source: report.source().map(Path::to_owned),
        can_repair: with_details && !problems.is_empty() && report.plan().is_some(),
        causes: halo::by_cause(problems).into_iter().map(cause).collect(),
        details: if with_details { problems.iter().enumerate().map(details).collect() } else { Vec::new() },
    }
}

fn sight(problem: &Problem, view: Option<View>, axes: DMat3) -> Sight {
    let usual = View { direction: [0.4, -0.7, 0.6], distance: (2.0 * problem.size).max(70.0) };
    let View { direction, distance } = view.unwrap_or(usual);
    let center = Vec3::from(problem.center).as_dvec3();
    let eye = center + (Vec3::from(direction) * distance).as_dvec3();
    let size = (axes * DVec3::X).length() * f64::from(problem.size);
    Sight { from: (axes * eye).into(), at: (axes * center).into(), size }
}

/// Each distinct link of the model at `path`.
fn links(scene: &Scene, path: &Path, files: &mut dyn Assets) -> Vec<Link> {
    let mut seen = HashSet::new();
    let linked = scene.walk().filter_map(|(node, _)| Some((node, node.properties.get("url")?)));
    linked.filter(|(_, urls)| seen.insert(text(urls))).map(|(node, urls)| link(node, urls, path, files)).collect()
}

/// A link leads to the first of its URLs that names one of the open models.
fn link(node: &Node, urls: &Value, path: &Path, files: &mut dyn Assets) -> Link {
    let list = urls.as_array().map_or(std::slice::from_ref(urls), Vec::as_slice);
    let target = list.iter().filter_map(Value::as_str).find_map(|url| {
        let (name, viewpoint) = url.split_once('#').unwrap_or((url, ""));
        let lookup =
            if name.is_empty() { Lookup::Found(path.to_owned()) } else { wrlconv::find_file(files, name, path) };
        match lookup {
            Lookup::Found(file) if file == path || wrlconv::names::is_model(&file) => {
                Some((file, viewpoint.to_owned()))
            }
            _ => None,
        }
    });
    let (path, viewpoint) = target.unzip();
    Link {
        key: text(urls),
        url: list.first().map(text).unwrap_or_default(),
        description: node.properties.get("description").map(text).unwrap_or_default(),
        path,
        viewpoint,
    }
}

/// A property as a glTF node has it, where a list is its JSON.
fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
