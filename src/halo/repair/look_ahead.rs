//! Makes a move that does not help by itself, and keeps it if other repairs can then close the whole problem.

use rustc_hash::FxHashSet;

use super::fill::fill_holes;
use super::free::can_be_freed;
use super::mesh::Mesh;
use super::planner::{Failure, PLAIN_STAGES, Planner, Stage};
use super::seal::can_be_sealed;
use super::stitch::stitch;
use crate::grouping::{distinct, flood};
use crate::halo::seams::Reach;
use crate::halo::welded::{Edge, ON_PLANE, reversed};

/// Each move takes time in line with the problem's size, so there is a limit on both.
const MOST_EDGES: usize = 128;
const MOST_MOVES: usize = 32;

/// The most faces that a move changes, or that a repair after it searches through.
const MOST_FACES: usize = 256;

enum Move {
    TakeSymbol(Vec<u32>),
    GiveSymbol(Vec<u32>),
    Cut(u32),
}

/// Gives or takes `#` on one flat patch at each problem.
pub(super) fn toggle_symbols(planner: &mut Planner, edges: &[Edge]) {
    for problem in planner.problems_among(edges) {
        if !is_worth_trying(planner, &problem, Failure::Toggle) {
            continue;
        }
        let mesh = &planner.mesh;
        let can_lose_symbol = |face: u32, mesh: &Mesh| {
            mesh.palette.is_sealable_unseen(mesh.face(face).material) && can_be_sealed(face, mesh)
        };
        let takes = flat_patches(&problem, can_lose_symbol, mesh).into_iter().map(Move::TakeSymbol);
        let gives = flat_patches(&problem, can_be_freed, mesh).into_iter().map(Move::GiveSymbol);
        try_moves(planner, &problem, takes.chain(gives).collect(), &PLAIN_STAGES);
    }
}

/// Deletes one face at the rim of each problem, so that what is left can be filled.
pub(super) fn recut(planner: &mut Planner, edges: &[Edge]) {
    let stages: [Stage; 2] = [|planner, edges| stitch(planner, edges, Reach::NEAR), fill_holes];
    for problem in planner.problems_among(edges) {
        if !is_worth_trying(planner, &problem, Failure::Recut) {
            continue;
        }
        let mesh = &planner.mesh;
        let mut faces: Vec<_> = problem.iter().flat_map(|&edge| mesh.sealed_at(edge)).collect();
        faces.sort_by_cached_key(|&face| (mesh.triangle(face).area().to_bits(), face));
        faces.dedup();
        try_moves(planner, &problem, faces.into_iter().map(Move::Cut).collect(), &stages);
    }
}

/// The problem is noted as a failure straight away, since one that is closed does not come again.
fn is_worth_trying(planner: &mut Planner, problem: &[Edge], failure: fn(Vec<Edge>) -> Failure) -> bool {
    problem.len() <= MOST_EDGES
        && problem.iter().any(|&edge| planner.mesh.is_bad(edge))
        && planner.failures.insert(failure(problem.to_vec()))
}

/// Keeps the first move after which the stages leave nothing of the problem.
fn try_moves(planner: &mut Planner, problem: &[Edge], moves: Vec<Move>, stages: &[Stage]) {
    let done = planner.edits.len();
    let search_limit = std::mem::replace(&mut planner.search_limit, MOST_FACES);
    for first_move in moves.into_iter().take(MOST_MOVES) {
        let make_move = |mesh: &mut Mesh| match &first_move {
            Move::TakeSymbol(faces) => mesh.take_symbol(faces),
            Move::GiveSymbol(faces) => mesh.give_symbol(faces),
            Move::Cut(face) => mesh.cut(*face),
        };
        if !planner.attempt_if(make_move, |_, _| true) {
            continue;
        }
        let touched = planner.edits[done].effect.edges.iter().filter(|touched| touched.after.badness() > 0);
        let vertices: Vec<_> = touched.flat_map(|touched| touched.edge).chain(problem.concat()).collect();
        let what_is_left = |mesh: &Mesh| mesh.bad_edges_from(vertices.iter().copied());
        if what_is_left(&planner.mesh).len() <= 2 * MOST_EDGES {
            planner.run(stages, what_is_left);
        }
        let gain: i32 = planner.edits[done..].iter().map(|edit| edit.effect.gain()).sum();
        if gain > 0 && what_is_left(&planner.mesh).is_empty() {
            break;
        }
        planner.undo_to(done);
    }
    planner.search_limit = search_limit;
}

/// The flat patches of one material that touch a problem and whose faces all `fit`, smallest first.
fn flat_patches(problem: &[Edge], fits: fn(u32, &Mesh) -> bool, mesh: &Mesh) -> Vec<Vec<u32>> {
    let mut seen = FxHashSet::default();
    let mut patches = Vec::new();
    for start in distinct(problem.concat()).into_iter().flat_map(|vertex| mesh.faces_at(vertex)) {
        let is_at_problem = |edge: &Edge| !mesh.face(start).is_sealed() || mesh.is_bad(*edge);
        if seen.contains(&start) || !fits(start, mesh) || !mesh.edges_of(start).iter().any(is_at_problem) {
            continue;
        }
        let plane = mesh.triangle(start);
        let belongs = |&face: &u32| {
            mesh.face(face).material == mesh.face(start).material
                && mesh.triangle(face).corners.iter().all(|&corner| plane.height_of(corner).abs() <= 4.0 * ON_PLANE)
                && fits(face, mesh)
        };
        let across = |face: u32| mesh.edges_of(face).into_iter().flat_map(|edge| mesh.faces_along(reversed(edge)));
        let patch = flood(start, MOST_FACES, |face| across(face).filter(belongs));
        seen.extend(patch.iter().copied());
        patches.extend((patch.len() < MOST_FACES).then_some(patch));
    }
    patches.sort_by_cached_key(|patch| mesh.area(patch).to_bits());
    patches
}
