//! The normals of flat faces, which a scene leaves out.
//!
//! Faces without normals are flat in every format. But several game engines draw them dark or smooth, and once any face
//! of an object has normals, Blender smooths those that have none.

use glam::Vec3;

use crate::scene::{Attribute, Geometry, Mesh, Topology, area_vector, at_each_corner};

/// One normal for each face of a geometry.
pub(super) struct FaceNormals {
    pub at_rest: Attribute<Vec3>,
    pub in_targets: Vec<Vec<Vec3>>,
}

impl FaceNormals {
    pub fn of(geometry: &Geometry) -> Self {
        let normals = |points: &[Vec3]| {
            let area = |face| area_vector(points, &geometry.corners[face]);
            let mut normals = Vec::with_capacity(geometry.ends.len());
            normals.extend(geometry.elements().map(|face| area(face).normalize_or(glam::DVec3::Y).as_vec3()));
            normals
        };
        let face_of_corner = at_each_corner(0.., &geometry.ends);
        Self {
            at_rest: Attribute { values: normals(&geometry.points), indices: Some(face_of_corner) },
            in_targets: geometry.targets.iter().map(|target| normals(&target.points)).collect(),
        }
    }
}

/// Whether the geometry has faces, and no normals for them.
pub(super) fn lacks_normals(geometry: &Geometry) -> bool {
    geometry.topology == Topology::Faces && geometry.normals.is_none()
}

/// Whether some of the mesh has normals, so that Blender needs them on all its faces.
pub(super) fn has_normals(mesh: &Mesh) -> bool {
    mesh.primitives.iter().any(|primitive| primitive.geometry.normals.is_some())
}
