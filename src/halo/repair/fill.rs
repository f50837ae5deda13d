//! Fills holes with new faces, which take their material from the faces around them.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh::Mesh;
use super::planner::{Failure, Planner};
use super::span::span;
use super::trial::harmed_face;
use crate::grouping::group_by;
use crate::halo::welded::{Edge, Triangle, reversed};

/// A fill up to this width is small. It is half the player's height.
const NARROW: f64 = 35.0;

/// The time to fill a hole grows with the cube of its corners, so one with more than this is a job for a person.
const MOST_CORNERS: usize = 128;

/// How many ways to cut a hole are tried, when faces are in the way of the best.
const MOST_TRIES: usize = 8;

pub(super) fn fill_narrow_holes(planner: &mut Planner, edges: &[Edge]) {
    fill_up_to(NARROW, planner, edges);
}

pub(super) fn fill_holes(planner: &mut Planner, edges: &[Edge]) {
    fill_up_to(f64::INFINITY, planner, edges);
}

/// The side of a square hole, and twice the breadth of a long slit.
pub(super) fn width_of(area: f64, perimeter: f64) -> f64 {
    4.0 * area / perimeter
}

fn fill_up_to(widest: f64, planner: &mut Planner, edges: &[Edge]) {
    for outline in loops_of(&planner.mesh.open_among(edges), &planner.mesh) {
        let perimeter: f64 = sides_of(&outline).map(|side| planner.mesh.level.length(side)).sum();
        let is_narrow_enough = |area: f64| width_of(area, perimeter) <= widest;
        // No surface has less area than the hole seen from its widest side.
        if outline.len() > MOST_CORNERS
            || !is_narrow_enough(vector_area(&outline, &planner.mesh).length())
            || planner.failures.contains(&Failure::Fill(outline.clone()))
        {
            continue;
        }
        let Some(triangles) = harmless_fill(&outline, &mut planner.mesh) else {
            planner.failures.insert(Failure::Fill(outline));
            continue;
        };
        let area_of = |&vertices: &[u32; 3]| Triangle::new(planner.mesh.level.points(vertices)).area();
        if is_narrow_enough(triangles.iter().map(area_of).sum()) {
            planner.attempt(|mesh| add_faces(&triangles, &outline, mesh));
        }
    }
}

/// The triangles that span a hole with the least bending, and cross and cover nothing.
fn harmless_fill(outline: &[u32], mesh: &mut Mesh) -> Option<Vec<[u32; 3]>> {
    let done = mesh.journal.len();
    let mut banned = FxHashSet::default();
    for _ in 0..MOST_TRIES {
        let triangles = span(outline, &banned, mesh)?;
        add_faces(&triangles, outline, mesh);
        let harmed = harmed_face(done, mesh).map(|face| mesh.face(face).vertices);
        mesh.undo_to(done);
        match harmed {
            Some(vertices) => banned.insert(vertices),
            None => return Some(triangles),
        };
    }
    None
}

fn add_faces(triangles: &[[u32; 3]], outline: &[u32], mesh: &mut Mesh) {
    let neighbour = |side: Edge| Some((mesh.sealed_along(reversed(side)).next()?, mesh.level.length(side)));
    let by_material = group_by(sides_of(outline).filter_map(neighbour), |&(face, _)| mesh.face(face).material);
    // The material with the longest border wins, and a neighbour that lies flat with the new face counts for far more.
    let beside = |&vertices: &[u32; 3]| {
        let normal = Triangle::new(mesh.level.points(vertices)).normal;
        let claim = |&(face, length): &(u32, f64)| {
            let flatness = mesh.triangle(face).normal.dot(normal);
            length * if flatness > 0.99 { 100.0 } else { 2.0 + flatness }
        };
        let total = |neighbours: &[(u32, f64)]| neighbours.iter().map(claim).sum::<f64>();
        let winners = by_material.iter().max_by(|a, b| total(a).total_cmp(&total(b)))?;
        winners.iter().max_by(|a, b| claim(a).total_cmp(&claim(b))).map(|&(face, _)| face)
    };
    let faces: Vec<_> = triangles.iter().filter_map(|vertices| Some((beside(vertices)?, *vertices))).collect();
    for part in group_by(faces, |&(beside, _)| beside) {
        mesh.fill(&Vec::from_iter(part.iter().map(|&(_, vertices)| vertices)), part[0].0);
    }
}

/// The outlines of the holes that open edges go round. Each runs as its new faces must, and has no vertex twice.
pub(super) fn loops_of(open: &[Edge], mesh: &Mesh) -> Vec<Vec<u32>> {
    let mut ways_on = FxHashMap::<u32, Vec<u32>>::default();
    for &[from, to] in open {
        ways_on.entry(to).or_default().push(from);
    }
    let mut loops = Vec::new();
    for &[start, _] in open {
        let mut path = vec![start];
        let mut place_in_path = FxHashMap::from_iter([(start, 0)]);
        let mut here = start;
        let mut previous = None;
        while let Some(ways) = ways_on.get_mut(&here).filter(|ways| !ways.is_empty()) {
            // Where holes touch, each lies between two fans of faces, and so goes on along another fan than it came by.
            let same_fan = previous.filter(|_| ways.len() > 1).and_then(|previous| end_of_fan([here, previous], mesh));
            let next = ways.swap_remove(ways.iter().position(|&way| Some(way) != same_fan).unwrap_or_default());
            if let Some(&place) = place_in_path.get(&next) {
                loops.push(path[place..].to_vec());
                for vertex in path.split_off(place + 1) {
                    place_in_path.remove(&vertex);
                }
            } else {
                place_in_path.insert(next, path.len());
                path.push(next);
            }
            previous = Some(here);
            here = next;
        }
    }
    loops
}

/// Turns about the start of an open edge, across sealed edges, and gives the far end of the bad edge that stops it.
fn end_of_fan(mut edge @ [hub, _]: Edge, mesh: &Mesh) -> Option<u32> {
    loop {
        edge = [hub, mesh.face(mesh.sealed_along(edge).next()?).apex(edge)];
        if mesh.is_bad(edge) {
            return Some(edge[1]);
        }
    }
}

/// The area of a hole as it is seen from its widest side, times that direction.
pub(super) fn vector_area(outline: &[u32], mesh: &Mesh) -> DVec3 {
    let [origin] = mesh.level.points([outline[0]]);
    sides_of(outline).map(|side| mesh.level.points(side)).map(|[a, b]| (a - origin).cross(b - origin) / 2.0).sum()
}

fn sides_of(outline: &[u32]) -> impl Iterator<Item = Edge> {
    (0..outline.len()).map(|at| [outline[at], outline[(at + 1) % outline.len()]])
}
