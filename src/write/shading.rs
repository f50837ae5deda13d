//! Keeps flat faces flat beside smooth ones.
//!
//! Faces without normals are flat in every format. But once any face of an object has normals, Blender smooths those
//! that have none.

use std::borrow::Cow;

use glam::Vec3;

use crate::scene::{Attribute, Geometry, Mesh, Topology, area_vector};

/// The geometry of each of a mesh's primitives. Either all the faces have normals, or none has.
pub(super) fn geometries(mesh: &Mesh) -> impl Iterator<Item = Cow<'_, Geometry>> {
    let geometries = mesh.primitives.iter().map(|primitive| &primitive.geometry);
    let has_normals = geometries.clone().any(|geometry| geometry.normals.is_some());
    geometries.map(move |geometry| match geometry {
        Geometry { topology: Topology::Faces, normals: None, .. } if has_normals => {
            Cow::Owned(with_face_normals(geometry))
        }
        _ => Cow::Borrowed(geometry),
    })
}

fn with_face_normals(flat: &Geometry) -> Geometry {
    let face_normals = |points: &[Vec3]| -> Vec<Vec3> {
        let normal =
            |face| area_vector(points, &flat.corners[face]).try_normalize().map_or(Vec3::Y, |unit| unit.as_vec3());
        flat.elements().map(normal).collect()
    };
    let face_of_corner = (0..).zip(flat.elements()).flat_map(|(face, corners)| corners.map(move |_| face));
    let mut geometry = flat.clone();
    geometry.normals = Some(Attribute { values: face_normals(&flat.points), indices: Some(face_of_corner.collect()) });
    for target in &mut geometry.targets {
        target.normals = face_normals(&target.points);
    }
    geometry
}
