//! Cuts a hole's outline into the triangles that bend least, against each other and against the faces around them.
//!
//! The best surface over a stretch of the outline is one triangle on the chord of that stretch, and the best surfaces
//! over the two shorter stretches beside it. So stretches are solved from the shortest up, as in Liepa's "Filling holes
//! in meshes" (2003).

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::mesh::Mesh;
use crate::halo::welded::{Triangle, WELD};

/// Faces whose normals have a lower dot product than this are folded onto each other.
const FOLDED: f64 = -0.999;

/// What an edge costs even if it does not bend, in radians. In a flat hole it picks short edges, and so no slivers.
const EDGE_COST: f64 = 0.01;

/// The best surface over one stretch.
#[derive(Clone, Copy)]
struct Filling {
    /// The length of each edge times the angle at it, added up.
    cost: f64,
    /// The normal and the third corner of the triangle on the chord.
    normal: DVec3,
    apex: usize,
}

/// No triangle is one of the `banned`, is a sliver, or has an edge that the sealed world has elsewhere.
pub(super) fn span(outline: &[u32], banned: &FxHashSet<[u32; 3]>, mesh: &Mesh) -> Option<Vec<[u32; 3]>> {
    let count = outline.len();
    let points: Vec<_> = outline.iter().map(|&vertex| mesh.level.position(vertex).as_dvec3()).collect();
    let outside = |from: usize, to: usize| {
        let face = mesh.sealed_along([outline[to], outline[from]]).next()?;
        Some(Filling { cost: 0.0, normal: mesh.triangle(face).normal, apex: from })
    };
    let mut best = vec![vec![None; count]; count];
    for from in 0..count - 1 {
        best[from][from + 1] = outside(from, from + 1);
    }
    for (from, to) in (2..count).flat_map(|length| (length..count).map(move |to| (to - length, to))) {
        let is_whole = to - from == count - 1;
        if !is_whole && mesh.sealed_at([outline[from], outline[to]]).next().is_some() {
            continue;
        }
        let beyond_chord = if is_whole { Some(outside(to, from)?) } else { None };
        let with_apex = |apex: usize| {
            let sides = [(best[from][apex]?, from, apex), (best[apex][to]?, apex, to)];
            let triangle = Triangle::new([points[from], points[apex], points[to]]);
            if triangle.width() <= WELD || banned.contains(&[outline[from], outline[apex], outline[to]]) {
                return None;
            }
            let mut cost = 0.0;
            for (beyond, a, b) in sides.into_iter().chain(beyond_chord.map(|beyond| (beyond, to, from))) {
                let flatness = Some(triangle.normal.dot(beyond.normal)).filter(|&flatness| flatness > FOLDED)?;
                cost += beyond.cost + points[a].distance(points[b]) * (EDGE_COST + flatness.min(1.0).acos());
            }
            Some(Filling { cost, normal: triangle.normal, apex })
        };
        best[from][to] = (from + 1..to).filter_map(with_apex).min_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    let mut triangles = Vec::new();
    let mut stretches = vec![(0, count - 1)];
    while let Some((from, to)) = stretches.pop() {
        if to - from > 1 {
            let apex = best[from][to]?.apex;
            triangles.push([outline[from], outline[apex], outline[to]]);
            stretches.extend([(from, apex), (apex, to)]);
        }
    }
    Some(triangles)
}
