//! The fixes that have one safe answer. Each is tried on the level's faces before it is offered.

use serde::Serialize;

use super::trial::Trial;
use super::{Point, corners, fill};
use crate::grouping::group_by;
use crate::halo::item::Site;
use crate::halo::kind::Fault;
use crate::halo::opening::Opening;
use crate::halo::problem::Problem;
use crate::halo::seams::Seams;
use crate::halo::survey::Survey;
use crate::halo::welded::{Triangle, WeldedLevel, sides_of};

/// A fix that takes one problem away, collapses no edge, and makes no other problem.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// What it does, in a few words for a button.
    pub label: &'static str,
    /// What to do, in order.
    pub steps: Vec<Step>,
}

/// One operation on a mesh.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Step {
    /// Merges vertices.
    Weld {
        /// Every vertex here moves.
        from: Point,
        /// They are merged with those here.
        to: Point,
    },
    /// Gives an open edge new vertices, and merges each with those that are already in its place.
    Split {
        /// The edge, as its face runs.
        edge: [Point; 2],
        /// The new vertices, in order along it.
        at: Vec<Point>,
        /// The third corner of the edge's triangle, which each new vertex is joined to.
        apex: Point,
    },
    /// Adds faces.
    Fill {
        /// Their corners, in the right winding.
        triangles: Vec<[Point; 3]>,
        /// Their material's name in the source.
        material: String,
        /// A neighbour that has this material.
        beside: [Point; 3],
    },
    /// Reverses faces.
    Flip {
        /// Their corners.
        faces: Vec<[Point; 3]>,
    },
    /// Deletes one face for each that is listed, and leaves its copy.
    Remove {
        /// Their corners, in the winding of the copy that goes.
        faces: Vec<[Point; 3]>,
    },
}

pub(super) fn find(problem: &Problem, site: &Site, survey: &Survey) -> Option<Repair> {
    let level = &survey.level;
    match (problem.kind.fault(), problem.opening) {
        (_, Some(Opening::Crack)) => sew("Split and weld the crack", site, &survey.openings().seams, level),
        (_, Some(Opening::Gap)) => sew("Weld the gap", site, &survey.openings().seams, level),
        (_, Some(Opening::Hole)) => fill_hole(site, level),
        (Fault::FlippedFace, _) => flip(site, level),
        (Fault::OversharedEdge | Fault::OverlappingSurfaces, _) => remove_copies(site, level),
        _ => None,
    }
}

fn sew(label: &'static str, site: &Site, seams: &Seams, level: &WeldedLevel) -> Option<Repair> {
    let point = |vertex: u32| Point::from(level.position(vertex));
    let (_, edges) = seams.close(&site.edges, level);
    let (mut trial, mut steps) = (Trial::new(level), Vec::new());

    let mut moved: Vec<_> = edges.iter().flatten().copied().filter(|&vertex| seams.welded(vertex) != vertex).collect();
    moved.sort_unstable();
    moved.dedup();
    for from in moved {
        let to = seams.welded(from);
        for face in level.faces_at(from) {
            for vertex in trial.change(face).as_flattened_mut().iter_mut().filter(|vertex| **vertex == from) {
                *vertex = to;
            }
        }
        steps.push(Step::Weld { from: point(from), to: point(to) });
    }

    for edge in edges.into_iter().filter(|&edge| !seams.splits_of(edge).is_empty()) {
        let (ends, between) = (edge.map(|end| seams.welded(end)), seams.splits_of(edge));
        let triangles = trial.change(level.edges.between(edge)[0].face);
        let has_edge = |vertices: &[u32; 3]| sides_of(0, *vertices).iter().any(|side| side.directed() == ends);
        let split = triangles.swap_remove(triangles.iter().position(has_edge)?);
        let apex = split.into_iter().find(|vertex| !ends.contains(vertex))?;
        let path = [&ends[..1], between, &ends[1..]].concat();
        triangles.extend(path.windows(2).map(|pair| [pair[0], pair[1], apex]));
        let at = between.iter().map(|&vertex| point(vertex)).collect();
        steps.push(Step::Split { edge: ends.map(point), at, apex: point(apex) });
    }
    trial.mends(&site.edges).then_some(Repair { label, steps })
}

fn fill_hole(site: &Site, level: &WeldedLevel) -> Option<Repair> {
    let triangles = fill::triangles_for(&site.edges, level)?;
    let normal = Triangle::new(level.points(triangles[0])).normal;
    // The material with the longest border wins, and a neighbour in the hole's own plane counts for far more.
    let neighbours = site.edges.iter().map(|&edge| (level.edges.between(edge)[0].face, level.length(edge)));
    let claim = |&(face, length): &(u32, f64)| {
        length * if level.triangle(face).normal.dot(normal) > 0.99 { 100.0 } else { 1.0 }
    };
    let by_material = group_by(neighbours, |&(face, _)| level.level.material(face));
    let total = |neighbours: &[(u32, f64)]| neighbours.iter().map(claim).sum::<f64>();
    let (beside, _) = by_material.iter().max_by(|a, b| total(a).total_cmp(&total(b)))?[0];

    let mut trial = Trial::new(level);
    trial.add_beside(beside, &triangles);
    let step = Step::Fill {
        triangles: triangles.iter().map(|&vertices| level.positions(vertices).map(Into::into)).collect(),
        material: level.level.material(beside).unwrap_or_default().to_owned(),
        beside: corners(beside, level),
    };
    trial.mends(&site.edges).then(|| Repair { label: "Fill the hole", steps: vec![step] })
}

fn flip(site: &Site, level: &WeldedLevel) -> Option<Repair> {
    let patches = level.patches();
    let patch = patches.of(site.triangles[0]);
    // Two patches are blamed if they are equally large, and then either may be the wrong one.
    if site.triangles.iter().any(|&face| patches.of(face) != patch) {
        return None;
    }
    let faces = level.patch_around(site.triangles[0]);
    let mut trial = Trial::new(level);
    for &face in &faces {
        trial.change(face)[0].reverse();
    }
    let label = if faces.len() == 1 { "Flip the face" } else { "Flip the faces" };
    let step = Step::Flip { faces: faces.iter().map(|&face| corners(face, level)).collect() };
    trial.mends(&site.edges).then(|| Repair { label, steps: vec![step] })
}

fn remove_copies(site: &Site, level: &WeldedLevel) -> Option<Repair> {
    let sorted_vertices = |&face: &u32| {
        let mut vertices = level.face(face).vertices;
        vertices.sort_unstable();
        vertices
    };
    let mut stacks = group_by(site.triangles.iter().copied(), sorted_vertices);
    // An overlap is only mended if it is all copies. Overshared edges also have the neighbours of the copies.
    let is_all_copies = stacks.iter().all(|stack| stack.len() > 1);
    stacks.retain(|stack| stack.len() > 1);
    let is_one_material =
        |stack: &Vec<u32>| stack.iter().all(|&face| level.level.material(face) == level.level.material(stack[0]));
    if stacks.is_empty() || site.edges.is_empty() && !is_all_copies || !stacks.iter().all(is_one_material) {
        return None;
    }
    // A copy may be reversed, and come before or after the face that belongs there.
    let all_but_first = stacks.iter().flat_map(|stack| &stack[1..]).copied().collect();
    let all_but_last = stacks.iter().flat_map(|stack| &stack[..stack.len() - 1]).copied().collect();
    let is_safe = |copies: &Vec<u32>| {
        let mut trial = Trial::new(level);
        for &face in copies {
            trial.remove(face);
        }
        trial.mends(&site.edges)
    };
    let copies = [all_but_first, all_but_last].into_iter().find(is_safe)?;
    let label = if copies.len() == 1 { "Remove the doubled face" } else { "Remove the doubled faces" };
    Some(Repair {
        label,
        steps: vec![Step::Remove { faces: copies.iter().map(|&face| corners(face, level)).collect() }],
    })
}
