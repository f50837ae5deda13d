//! Joins points that are one and the same. Both steps need exactly equal positions, and touch only points on open
//! edges, so that two solids that meet stay two.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::shells::{Shells, points_on_open_edges};
use super::{PolygonMesh, bits};
use crate::scene::Geometry;

/// Joins the copies of a point of the file that several materials or shapes use.
pub(super) fn join_copies(polygons: &mut PolygonMesh) {
    if let Some(joined) = joined_by(polygons, |geometry, point| geometry.point_id(point)) {
        polygons.points = joined;
    }
}

/// Joins the points that the file writes more than once, wherever that closes a solid. Many exporters give each face
/// points of its own, or repeat those along a seam.
pub(super) fn close_seams(polygons: &mut PolygonMesh) {
    // Points that lie together at rest may part as the mesh changes shape.
    if polygons.geometries().any(|geometry| !geometry.targets.is_empty()) {
        return;
    }
    let Some(joined) = joined_by(polygons, |_, _| ()) else { return };
    let shells = Shells::new(&polygons.faces, &joined, polygons.point_count);
    for (point, joined) in polygons.points.iter_mut().zip(joined) {
        if shells.is_closed(shells.of(joined)) {
            *point = joined;
        }
    }
}

/// The point of each corner, once open points with the same position and key are one. `None` if no two have.
fn joined_by<K: Eq + Hash>(polygons: &PolygonMesh, key: impl Fn(&Geometry, u32) -> K) -> Option<Vec<u32>> {
    let is_open = points_on_open_edges(&polygons.faces, &polygons.points, polygons.point_count);
    let mut firsts = FxHashMap::default();
    let mut joined: Vec<u32> = (0..polygons.point_count).collect();
    let points = polygons.geometries().flat_map(|geometry| (0..geometry.points.len()).map(move |at| (geometry, at)));
    for (point, (geometry, at)) in points.enumerate().filter(|&(point, _)| is_open[point]) {
        joined[point] = *firsts.entry((bits(geometry.points[at]), key(geometry, at as u32))).or_insert(point as u32);
    }
    let open_count = is_open.iter().filter(|&&is_open| is_open).count();
    (firsts.len() < open_count).then(|| polygons.points.iter().map(|&point| joined[point as usize]).collect())
}
