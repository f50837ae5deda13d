//! Finds the drawn faces that have no part inside a sealed level.

use glam::DVec3;

use crate::halo::welded::WeldedLevel;
use crate::parallel;

/// How far in front of a face its samples are taken.
const IN_FRONT: f64 = 0.05;

/// The weights of a face's corners at each sample: near the middle, each corner and each edge. They are uneven, so that
/// a ray from there does not run into the edges of a level that is built on a grid.
const SAMPLES: [[f64; 3]; 7] = [
    [0.3271, 0.3413, 0.3316],
    [0.9787, 0.0101, 0.0112],
    [0.0112, 0.9787, 0.0101],
    [0.0101, 0.0112, 0.9787],
    [0.4871, 0.5022, 0.0107],
    [0.0107, 0.4871, 0.5022],
    [0.5022, 0.0107, 0.4871],
];

pub(super) fn faces_outside(level: &WeldedLevel) -> Vec<u32> {
    let is_drawn = |&face: &u32| level.face(face).flags.is_drawn && !level.face(face).collapses();
    parallel::flat_map(level.face_numbers(), 512, |face| (is_drawn(&face) && is_outside(face, level)).then_some(face))
}

fn is_outside(face: u32, level: &WeldedLevel) -> bool {
    let triangle = level.triangle(face);
    let sides: &[f64] = if level.face(face).flags.is_two_sided { &[IN_FRONT, -IN_FRONT] } else { &[IN_FRONT] };
    let is_inside_at = |weights: &[f64; 3]| {
        let point: DVec3 = triangle.corners.iter().zip(weights).map(|(corner, weight)| corner * weight).sum();
        sides.iter().any(|side| level.is_inside(point + triangle.normal * side))
    };
    // A face that passes through a wall is partly inside, even if no sample is.
    let passes_through_wall = || {
        let mut near = level.tree.near(level.source.corners(face), 0.0);
        near.any(|wall| level.face(wall).is_sealed() && level.triangle(wall).crossing(&triangle).is_some())
    };
    triangle.normal != DVec3::ZERO && !SAMPLES.iter().any(is_inside_at) && !passes_through_wall()
}
