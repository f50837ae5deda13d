//! Makes one shape from another: its edges, its points, or a slab.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::Shape;
use crate::scene::{Attribute, Geometry, Topology};

/// The edges of a shape's faces, each once.
pub(crate) fn to_lines(shape: Shape) -> Shape {
    let geometry = &shape.geometry;
    if geometry.topology != Topology::Faces {
        return shape;
    }
    let mut seen = FxHashSet::default();
    let mut kept = Vec::new();
    for ends in edges(geometry) {
        let [a, b] = ends.map(|corner| geometry.corners[corner]);
        if seen.insert((a.min(b), a.max(b))) {
            kept.extend(ends);
        }
    }
    of_corners(shape, Topology::Lines, &kept)
}

/// The points of a shape, each once.
pub(crate) fn to_points(shape: Shape) -> Shape {
    let mut is_seen = vec![false; shape.geometry.points.len()];
    let mut kept = Vec::new();
    for (corner, &point) in shape.geometry.corners.iter().enumerate() {
        if !std::mem::replace(&mut is_seen[point as usize], true) {
            kept.push(corner);
        }
    }
    of_corners(shape, Topology::Points, &kept)
}

/// Makes a slab, one unit deep, of flat faces that look along Z. The flags ask for its front, sides and back.
pub(crate) fn thicken(flat: Shape, [front, sides, back]: [bool; 3]) -> Shape {
    let faces = &flat.geometry;
    let behind = faces.points.len() as u32;
    let mut slab = Geometry::new(Topology::Faces);
    for face in faces.elements().map(|face| &faces.corners[face]) {
        if front {
            slab.push(face.iter().copied());
        }
        if back {
            slab.push(face.iter().rev().map(|point| point + behind));
        }
    }
    let point_pairs = || edges(faces).map(|ends| ends.map(|corner| faces.corners[corner]));
    let all: FxHashSet<_> = point_pairs().collect();
    // An edge is on the outline if no other face runs back along it.
    for [a, b] in point_pairs().filter(|&[a, b]| sides && !all.contains(&[b, a])) {
        slab.push([b, a, a + behind, b + behind]);
    }
    let points = faces.points.iter().copied().chain(faces.points.iter().map(|&point| point - Vec3::Z)).collect();
    slab.uvs = faces.uvs.as_ref().filter(|uvs| uvs.indices.is_none()).map(|uvs| {
        Attribute::indexed(uvs.values.clone(), slab.corners.iter().map(|point| point % behind).collect(), &slab)
    });
    super::compact::keep_used_points(&mut slab, points);
    slab.into()
}

/// The two corners of each edge of each face.
fn edges(geometry: &Geometry) -> impl Iterator<Item = [usize; 2]> {
    geometry.elements().flat_map(|face| {
        face.clone().map(move |corner| [corner, if corner + 1 == face.end { face.start } else { corner + 1 }])
    })
}

/// A shape of segments or points, made of some of the corners of another.
fn of_corners(Shape { geometry, slots, origin }: Shape, topology: Topology, kept: &[usize]) -> Shape {
    let pick = |list: &[u32]| kept.iter().map(|&corner| list[corner]).collect::<Vec<_>>();
    let corners = pick(&geometry.corners);
    let ends = (0..=corners.len() as u32).step_by(topology.min_corners()).skip(1).collect();
    let uvs = geometry.uvs.map(|uvs| Attribute { indices: uvs.indices.as_deref().map(pick), values: uvs.values });
    let geometry = Geometry { topology, corners, ends, normals: None, uvs, ..geometry };
    Shape { geometry, slots: slots.as_deref().map(pick), origin }
}
