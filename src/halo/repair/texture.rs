//! Works out the corners of changed and new triangles, so that their texture and shading go on as before.

use glam::{DQuat, DVec3};

use super::mesh::Face;
use super::plan::Outcome;
use crate::halo::level::{NewCorner, NewTriangle, NewVertex, Revision, Shading};
use crate::halo::welded::{Triangle, WeldedLevel, edges_of, nearest_on_segment};

pub(super) fn revision(outcome: &Outcome, level: &WeldedLevel) -> Revision {
    // Only the copies that are still in use are written, so they are numbered again.
    let copies: Vec<_> = outcome.materials.keys().copied().collect();
    let number_of = |material: u32| {
        copies.binary_search(&material).map_or(material, |place| (level.source.materials.len() + place) as u32)
    };
    let triangle = |face: &Face| NewTriangle {
        origin: face.origin,
        material: number_of(face.material),
        corners: [0, 1, 2].map(|corner| new_corner(face, corner, level)),
    };
    Revision {
        materials: outcome.materials.values().cloned().collect(),
        triangles: outcome.faces.iter().map(|(&number, face)| (number, face.as_ref().map(triangle))).collect(),
    }
}

fn new_corner(face: &Face, corner: usize, level: &WeldedLevel) -> NewCorner {
    let vertex = face.vertices[corner];
    let own = Triangle::new(level.points(face.vertices));
    let origin = level.triangle(face.origin);
    let is_flipped = own.normal.dot(origin.normal) < 0.0;
    let weights = match face.origin_corners[corner].map(usize::from) {
        Some(old) if level.face(face.origin).vertices[old] == vertex && !is_flipped => return NewCorner::Kept(old),
        Some(old) => DVec3::AXES[old],
        None if face.is_fill => weights_at(unfolded(own.corners[corner], &own, face.origin, level), &origin),
        None => weights_at(own.corners[corner], &origin),
    };
    let shading = if face.is_fill {
        Shading::Flat(own.normal)
    } else if is_flipped {
        Shading::Facing(own.normal)
    } else {
        Shading::Kept
    };
    let (triangle, corner) = level.first_corner_at(vertex);
    NewCorner::Made(NewVertex { triangle, corner, weights, shading })
}

/// Where a corner of a new triangle would be, if that were folded into a neighbour's plane about their common edge.
fn unfolded(point: DVec3, own: &Triangle, neighbour: u32, level: &WeldedLevel) -> DVec3 {
    let distance =
        |edge: &[DVec3; 2]| own.corners.iter().map(|&corner| nearest_on_segment(*edge, corner).1).sum::<f64>();
    let edges = edges_of(level.face(neighbour).vertices).map(|edge| level.points(edge));
    let [hinge, _] = edges.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(edges[0]);
    match level.triangle(neighbour).normal.try_normalize() {
        Some(normal) => hinge + DQuat::from_rotation_arc(own.normal, normal) * (point - hinge),
        None => point,
    }
}

/// The share of each corner in a point of a triangle's plane. Outside the triangle, some are negative.
fn weights_at(point: DVec3, triangle: &Triangle) -> DVec3 {
    let [a, b, c] = triangle.corners.map(|corner| corner - point);
    let areas = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(triangle.normal)));
    Some(areas / areas.element_sum()).filter(|weights| weights.is_finite()).unwrap_or(DVec3::X)
}
