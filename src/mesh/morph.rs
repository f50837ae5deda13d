//! Gives a geometry the other shapes that its points move to.

use glam::{DVec3, Vec3};

use super::normals::face_normal;
use crate::scene::{Geometry, MorphTarget};

/// Adds a morph target for each of `poses`, which are lists like the one that the geometry's points came from.
/// The geometry's points are relative to `origin`.
///
/// Edges that are smooth at rest stay smooth, and creases stay creases. Unless `normals_follow`, the normals stay as well.
pub(crate) fn add_targets<'p>(
    geometry: &mut Geometry,
    poses: impl Iterator<Item = &'p [Vec3]>,
    origin: DVec3,
    normals_follow: bool,
) {
    let mut posed = geometry.clone();
    for pose in poses {
        for (point, position) in posed.points.iter_mut().enumerate() {
            let moved = pose.get(geometry.point_id(point as u32) as usize).filter(|moved| moved.is_finite());
            *position = moved.map_or(geometry.points[point], |moved| (moved.as_dvec3() - origin).as_vec3());
        }
        let normals = match &geometry.normals {
            Some(at_rest) if normals_follow => {
                mean_normals(&posed, at_rest.indices(&geometry.corners), &at_rest.values)
            }
            Some(at_rest) => at_rest.values.clone(),
            None => Vec::new(),
        };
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
