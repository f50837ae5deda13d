//! Cuts a flat hole into triangles, none of which is a sliver.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::halo::welded::{Triangle, WELD, WeldedLevel};

/// A hole with more corners than this is a job for a person.
const MOST_CORNERS: usize = 64;

/// The triangles that close these open edges, if those are one flat loop that does not touch itself.
pub(super) fn triangles_for(edges: &[[u32; 2]], level: &WeldedLevel) -> Option<Vec<[u32; 3]>> {
    let mut outline = outline_of(edges)?;
    let point = |vertex: u32| level.position(vertex).as_dvec3();
    let origin = point(outline[0]);
    let area: DVec3 = edges.iter().map(|&[from, to]| (point(to) - origin).cross(point(from) - origin)).sum();
    let normal = area.try_normalize()?;
    if outline.iter().any(|&vertex| (point(vertex) - origin).dot(normal).abs() > WELD) {
        return None;
    }
    // A general triangulator leaves slivers at corners that lie in a line, so the widest ear is cut off each time.
    let mut triangles = Vec::new();
    while outline.len() >= 3 {
        let ear = |at: usize| [outline.len() - 1, 0, 1].map(|step| outline[(at + step) % outline.len()]);
        let width_if_free = |at: usize| {
            let triangle = Triangle::new(level.points(ear(at)));
            let mut others = outline.iter().filter(|vertex| !ear(at).contains(vertex));
            let is_free = triangle.normal.dot(normal) > 0.0 && !others.any(|&vertex| triangle.touches(point(vertex)));
            is_free.then(|| (at, triangle.width()))
        };
        let (widest, _) = (0..outline.len()).filter_map(width_if_free).max_by(|a, b| a.1.total_cmp(&b.1))?;
        triangles.push(ear(widest));
        outline.remove(widest);
    }
    Some(triangles)
}

/// The loop's vertices in the order that a new face needs, which is against its neighbours' edges.
fn outline_of(edges: &[[u32; 2]]) -> Option<Vec<u32>> {
    if !(3..=MOST_CORNERS).contains(&edges.len()) {
        return None;
    }
    let mut next: FxHashMap<u32, u32> = edges.iter().map(|&[from, to]| (to, from)).collect();
    let mut outline: Vec<_> = std::iter::successors(Some(edges[0][0]), |vertex| next.remove(vertex)).collect();
    (outline.pop() == outline.first().copied() && outline.len() == edges.len()).then_some(outline)
}
