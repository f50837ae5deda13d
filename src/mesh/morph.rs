//! Gives a geometry the other shapes that its points move to.

use glam::{DVec3, Vec3};

use super::normals::face_normal;
use crate::scene::{Geometry, MorphTarget};

/// Lists like those that a geometry's points and normals came from.
#[derive(Clone, Copy)]
pub(crate) struct Pose<'p> {
    pub points: &'p [Vec3],
    pub normals: PoseNormals<'p>,
}

#[derive(Clone, Copy)]
pub(crate) enum PoseNormals<'p> {
    AtRest,
    /// They follow the faces. Edges that are smooth at rest stay smooth, and creases stay creases.
    Generated,
    Written(&'p [Vec3]),
}

/// Adds a morph target for each of `poses`. The geometry's points are relative to `origin`.
///
/// `written_index` gives the place of each corner's normal in a pose's written normals.
pub(crate) fn add_targets<'p>(
    geometry: &mut Geometry,
    poses: impl Iterator<Item = Pose<'p>>,
    origin: DVec3,
    written_index: &[u32],
) {
    let mut posed = geometry.clone();
    for pose in poses {
        for (point, position) in posed.points.iter_mut().enumerate() {
            let moved = pose.points.get(geometry.point_id(point as u32) as usize).filter(|moved| moved.is_finite());
            *position = moved.map_or(geometry.points[point], |moved| (moved.as_dvec3() - origin).as_vec3());
        }
        let normals = geometry.normals.as_ref().map_or(Vec::new(), |at_rest| {
            let normal_of_corner = at_rest.indices(&geometry.corners);
            match pose.normals {
                PoseNormals::AtRest => at_rest.values.clone(),
                PoseNormals::Generated => mean_normals(&posed, normal_of_corner, &at_rest.values),
                PoseNormals::Written(written) => {
                    let mut normals = at_rest.values.clone();
                    for (&own, &index) in normal_of_corner.iter().zip(written_index) {
                        let direction = written.get(index as usize).and_then(|normal| normal.try_normalize());
                        normals[own as usize] = direction.unwrap_or(normals[own as usize]);
                    }
                    normals
                }
            }
        });
        geometry.targets.push(MorphTarget { points: posed.points.clone(), normals });
    }
}

/// For each normal, the mean over the faces whose corners use it.
fn mean_normals(geometry: &Geometry, normal_of_corner: &[u32], at_rest: &[Vec3]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; at_rest.len()];
    for (face, corners) in geometry.elements().enumerate() {
        let normal = face_normal(geometry, face);
        for &index in &normal_of_corner[corners] {
            sums[index as usize] += normal;
        }
    }
    sums.iter().zip(at_rest).map(|(sum, &at_rest)| sum.normalize_or(at_rest)).collect()
}
