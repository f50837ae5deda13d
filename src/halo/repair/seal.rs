//! Takes the symbol off faces that stand in a hole, so that they seal it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{Border, cheapest_part};
use super::mesh::Mesh;
use super::planner::Planner;
use crate::grouping::flood;
use crate::halo::welded::{Edge, reversed};

/// Takes `#` off wherever that leaves fewer edges open.
pub(super) fn take_unseen_symbols(planner: &mut Planner, edges: &[Edge]) {
    let is_unseen = |material: u32, mesh: &Mesh| mesh.palette.is_sealable_unseen(material);
    seal_closed_patches(planner, edges, is_unseen);
    let open = planner.mesh.open_among(edges);
    let candidates = candidates(&open, is_unseen, planner);
    for patch in patches(&open, &candidates, &planner.mesh) {
        let part = best_part(&patch, &planner.mesh);
        for piece in patches(&rim_of(&part, &planner.mesh), &part.iter().copied().collect(), &planner.mesh) {
            planner.attempt(|mesh| mesh.take_symbol(&piece));
        }
    }
}

/// Takes off symbols such as `%` and `!` too. That can be seen, so it is only done where it opens no edge.
pub(super) fn take_any_symbols(planner: &mut Planner, edges: &[Edge]) {
    seal_closed_patches(planner, edges, |material, mesh| mesh.palette.has_counterpart(material));
}

/// Whether a face could join the sealed world without giving an edge one face too many.
pub(super) fn can_be_sealed(face: u32, mesh: &Mesh) -> bool {
    let is_free = |edge: Edge| mesh.tally(edge).along == 0 && mesh.tally(edge).against <= 1;
    !mesh.face(face).is_sealed() && !mesh.face(face).collapses() && mesh.edges_of(face).into_iter().all(is_free)
}

fn seal_closed_patches(planner: &mut Planner, edges: &[Edge], is_wanted: fn(u32, &Mesh) -> bool) {
    let mesh = &planner.mesh;
    let open = mesh.open_among(edges);
    let mut faces = candidates(&open, is_wanted, planner);
    // A face with an edge that nothing could close is of no use, and its neighbours may then be of no use either.
    let mut doubtful = Vec::from_iter(faces.iter().copied());
    while let Some(face) = doubtful.pop() {
        let across = |edge: Edge| mesh.faces_along(reversed(edge));
        let can_close = |edge: Edge| across(edge).any(|other| faces.contains(&other) || mesh.face(other).is_sealed());
        if faces.contains(&face) && !mesh.edges_of(face).into_iter().all(can_close) {
            faces.remove(&face);
            doubtful.extend(mesh.edges_of(face).into_iter().flat_map(across));
        }
    }
    for patch in patches(&open, &faces, mesh) {
        planner.attempt_if(|mesh| mesh.take_symbol(&patch), |effect, _| effect.gain() > 0 && !effect.opens_an_edge());
    }
}

/// The faces of wanted materials that could be sealed, and that hang together with the open edges.
fn candidates(open: &[Edge], is_wanted: fn(u32, &Mesh) -> bool, planner: &Planner) -> FxHashSet<u32> {
    let mesh = &planner.mesh;
    let across = |edge: Edge| {
        let wanted = mesh.faces_along(reversed(edge)).filter(|&face| is_wanted(mesh.face(face).material, mesh));
        wanted.filter(|&face| can_be_sealed(face, mesh))
    };
    let mut found = FxHashSet::default();
    for start in open.iter().flat_map(|&edge| across(edge)) {
        if !found.contains(&start) {
            found.extend(flood(start, planner.search_limit, |face| mesh.edges_of(face).into_iter().flat_map(across)));
        }
    }
    found
}

/// Surfaces that grow from the open edges through the candidates. Where several faces meet at an edge, a surface goes
/// on through the one that bends it least.
fn patches(open: &[Edge], candidates: &FxHashSet<u32>, mesh: &Mesh) -> Vec<Vec<u32>> {
    let mut used_edges = FxHashSet::<Edge>::default();
    let mut take_next = |face: u32, edge: Edge| {
        let is_available = |other: &u32| {
            candidates.contains(other) && !mesh.edges_of(*other).iter().any(|edge| used_edges.contains(edge))
        };
        let flatness = |other: u32| mesh.triangle(other).normal.dot(mesh.triangle(face).normal);
        let available = mesh.faces_along(reversed(edge)).filter(is_available);
        let next = available.max_by(|&a, &b| flatness(a).total_cmp(&flatness(b)))?;
        used_edges.extend(mesh.edges_of(next));
        Some(next)
    };
    let mut patches = Vec::new();
    for &edge in open {
        if let Some(start) = mesh.sealed_along(edge).next().and_then(|face| take_next(face, edge)) {
            let next = |face: u32| mesh.edges_of(face).map(|edge| take_next(face, edge)).into_iter().flatten();
            patches.push(flood(start, usize::MAX, next));
        }
    }
    patches
}

/// The open edges that the faces would close.
fn rim_of(faces: &[u32], mesh: &Mesh) -> Vec<Edge> {
    mesh.open_among(&Vec::from_iter(faces.iter().flat_map(|&face| mesh.edges_of(face))))
}

/// The fewest faces of a surface that leave the fewest edges open once they are sealed.
fn best_part(patch: &[u32], mesh: &Mesh) -> Vec<u32> {
    let mut places = FxHashMap::<Edge, Border>::default();
    for (face, &number) in patch.iter().enumerate() {
        for (side, edge) in mesh.edges_of(number).into_iter().enumerate() {
            places.insert(edge, Border::Inner { face, side });
        }
    }
    let border = |edge: Edge| match places.get(&reversed(edge)) {
        Some(&inner) => inner,
        None if mesh.tally(edge).is_open() => Border::Closes,
        None => Border::Opens,
    };
    let borders: Vec<_> = patch.iter().map(|&face| mesh.edges_of(face).map(border)).collect();
    cheapest_part(&borders).into_iter().map(|place| patch[place]).collect()
}
