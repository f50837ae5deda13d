//! Solid stand-ins for what Blender would not show: it draws lines without colour and slivers not at all, and a face
//! flickers against the level that it lies on.

use glam::Vec3;

use crate::scene::{Bounds, Geometry};

/// Marker sizes for one file.
#[derive(Clone, Copy)]
pub(super) struct Markers {
    /// About how large the level is.
    scene: f32,
}

impl Markers {
    /// The errors may all lie in one corner of the level. Their distance from the origin then says more, and so does
    /// the level itself, though much of that is sky.
    pub fn new(errors: Bounds, level: Option<Bounds>) -> Self {
        const SMALLEST_SCENE: f32 = 10.0;
        let sizes = [
            errors.size() as f32,
            errors.center().length() / 4.0,
            level.map_or(0.0, |level| level.size() as f32 / 2.0),
        ];
        Self { scene: sizes.into_iter().fold(SMALLEST_SCENE, f32::max).min(1e9) }
    }

    /// Thick enough to see from afar, but thin beside the problem itself, which has to be seen from close by.
    pub fn tube_radius(self, problem_size: f32) -> f32 {
        (problem_size / 80.0).min(self.scene / 800.0)
    }

    /// Whether a problem is too small to find with the whole level in view.
    pub fn needs_locator(self, problem_size: f32) -> bool {
        problem_size < self.scene / 20.0
    }

    /// Six spikes that point at a problem from outside it, and so hide nothing of it.
    pub fn add_locator(self, geometry: &mut Geometry, center: Vec3, problem_size: f32) {
        let (gap, length) = (problem_size * 0.6, self.scene / 90.0);
        for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let tip = geometry.points.len() as u32;
            geometry.points.push(center + direction * gap);
            geometry
                .points
                .extend(ring(direction, length / 7.0).map(|spoke| center + direction * (gap + length) + spoke));
            for face in [[0, 2, 1], [0, 3, 2], [0, 1, 3], [1, 2, 3]] {
                geometry.push(face.map(|corner| tip + corner));
            }
        }
    }
}

/// A three-sided tube around a line.
pub(super) fn add_tube(geometry: &mut Geometry, [from, to]: [Vec3; 2], radius: f32) {
    let Some(direction) = (to - from).try_normalize() else { return };
    let first = geometry.points.len() as u32;
    geometry.points.extend(ring(direction, radius).into_iter().flat_map(|spoke| [from + spoke, to + spoke]));
    for face in [[0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3], [4, 0, 1], [4, 1, 5]] {
        geometry.push(face.map(|corner| first + corner));
    }
}

/// Three spokes, anticlockwise about `axis`.
fn ring(axis: Vec3, radius: f32) -> [Vec3; 3] {
    let across = axis.any_orthonormal_vector() * radius;
    let up = axis.cross(across) * 3.0_f32.sqrt();
    [across, (up - across) / 2.0, (-up - across) / 2.0]
}
