//! Solid stand-ins for what Blender would not show: it draws lines without colour and slivers not at all, and a face
//! flickers against the level that it lies on.

use glam::{DVec3, Vec3};

use super::item::Element;
use super::problem::Problem;
use super::welded::{BoxTree, nearest_on_segment};
use crate::parallel;
use crate::scene::{Bounds, Geometry};

/// More locators than this would hide the level, and each other.
const MOST_LOCATORS: usize = 500;

/// Marker sizes for one file.
#[derive(Clone, Copy)]
pub(super) struct Markers {
    /// About how large the level is.
    scene: f32,
}

/// Six spikes that point at a problem from outside it, and so hide nothing of it.
#[derive(Clone, Copy)]
pub(super) struct Locator {
    center: Vec3,
    /// How far from the centre the spikes start and end.
    inner: f32,
    outer: f32,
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
        (problem_size / 60.0).min(self.scene / 1200.0)
    }

    /// The locators, each with the place of its problem, in order. Only a problem that would be lost from sight with
    /// the whole level in view gets one, and not if it is right beside something that can be seen.
    pub fn locators(self, problems: &[Problem]) -> Vec<(usize, Locator)> {
        let is_lost = |problem: &Problem| problem.size < self.scene / 150.0;
        let reach = self.scene / 90.0;
        let mut locators: Vec<(usize, Locator)> = Vec::new();
        for (place, problem) in problems.iter().enumerate().filter(|(_, problem)| is_lost(problem)) {
            let center = Vec3::from(problem.center);
            if locators.len() == MOST_LOCATORS {
                break;
            } else if locators.iter().all(|(_, other)| other.center.distance_squared(center) > 4.0 * reach * reach) {
                locators.push((place, Locator { center, inner: problem.size * 0.6, outer: reach }));
            }
        }

        let tree = BoxTree::new((0..).zip(&locators).map(|(number, (_, locator))| (number, [locator.center])));
        let distances_from = |(place, problem): (usize, &Problem)| {
            let near = tree.near([problem.center.into()], f64::from(problem.size / 2.0 + reach));
            let others = near.map(|number| number as usize).filter(|&number| locators[number].0 != place);
            others
                .map(|number| (number, distance(problem, locators[number].1.center), is_lost(problem)))
                .collect::<Vec<_>>()
        };
        let neighbours = parallel::flat_map(0..problems.len(), 4096, |place| distances_from((place, &problems[place])));
        let shortest = reach / 4.0;
        for (number, distance, is_lost) in neighbours {
            let locator = &mut locators[number].1;
            let free = 0.8 * distance;
            // Specks that lie close together share one locator.
            if !is_lost || free >= locator.inner + shortest {
                locator.outer = locator.outer.min(free);
            }
        }
        locators.retain(|(_, locator)| locator.outer >= locator.inner + shortest);
        locators
    }
}

/// How far a point is from the nearest of a problem's lines and outlines.
fn distance(problem: &Problem, point: Vec3) -> f32 {
    let edges = problem.elements().iter().flat_map(Element::edges);
    edges.map(|edge| nearest_on_segment(edge.map(DVec3::from), point.into()).1 as f32).fold(f32::MAX, f32::min)
}

impl Locator {
    pub fn add_to(self, geometry: &mut Geometry) {
        let Self { center, inner, outer } = self;
        for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let tip = geometry.points.len() as u32;
            geometry.points.push(center + direction * inner);
            geometry
                .points
                .extend(ring(direction, (outer - inner) / 7.0).map(|spoke| center + direction * outer + spoke));
            for face in [[0, 2, 1], [0, 3, 2], [0, 1, 3], [1, 2, 3]] {
                geometry.push(face.map(|corner| tip + corner));
            }
        }
    }
}

/// A three-sided tube around a line.
pub(super) fn add_tube(geometry: &mut Geometry, [from, to]: [Vec3; 2], radius: f32) {
    const FACES: [[u32; 3]; 6] = [[0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3], [4, 0, 1], [4, 1, 5]];
    let Some(direction) = (to - from).try_normalize() else { return };
    let first_point = geometry.points.len() as u32;
    let first_corner = geometry.corners.len() as u32;
    let [a, b, c] = ring(direction, radius);
    geometry.points.extend([from + a, to + a, from + b, to + b, from + c, to + c]);
    geometry.corners.extend(FACES.as_flattened().iter().map(|corner| first_point + corner));
    geometry.ends.extend((1..=6).map(|face| first_corner + 3 * face));
}

/// Three spokes, anticlockwise about `axis`.
fn ring(axis: Vec3, radius: f32) -> [Vec3; 3] {
    let across = axis.any_orthonormal_vector() * radius;
    let up = axis.cross(across) * 3.0_f32.sqrt();
    [across, (up - across) / 2.0, (-up - across) / 2.0]
}
