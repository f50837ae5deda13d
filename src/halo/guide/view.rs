//! Finds a place from which a problem can be seen.

use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::halo::level::SourceKind;
use crate::halo::welded::WeldedLevel;
use crate::scene::Bounds;

/// How many directions are tried.
const DIRECTIONS: usize = 64;

/// How far a point may lie beside the line of sight, for each unit along it. That is what a 50 mm lens shows beside an
/// editor's sidebar.
const FIELD: f64 = 0.36;

/// The distance that shows some of the level around a problem, in sizes of the problem.
const ROOMY: f64 = 2.0;

/// A smaller problem is shown as if it had this size, which is half the player's height.
const SMALLEST: f64 = 35.0;

/// How many of a problem's corners are looked at.
const CORNERS: usize = 24;

/// Where to put the eye: at `center + direction * distance`, looking at the problem's `center`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct View {
    /// A unit vector from the problem towards the eye.
    pub direction: [f32; 3],
    /// How far away the eye is. The whole problem is in view from there.
    pub distance: f32,
}

/// The view of all the points that hides the fewest. Of those, it is the nearest to looking squarely at the front of
/// `faces`. There must be at least one point.
pub(in crate::halo) fn find(points: impl Iterator<Item = Vec3>, faces: &[u32], level: &WeldedLevel) -> View {
    let points: Vec<_> = points.collect();
    let bounds = Bounds::around(points.iter().copied()).expect("there is a point");
    let center = bounds.center().as_dvec3();
    let size = bounds.size().max(SMALLEST);
    let mut corners: Vec<_> = points.into_iter().map(DVec3::from).collect();
    corners.sort_by_key(|corner| corner.to_array().map(f64::to_bits));
    corners.dedup();
    let samples: Vec<_> = corners.iter().copied().step_by(corners.len().div_ceil(CORNERS)).collect();
    let directions = best_first(&samples, center, faces, level);
    let roomy = directions.iter().map(|&direction| (direction, ROOMY * size));
    let close = directions.iter().map(|&direction| (direction, nearest_that_shows(&corners, center, direction)));

    // A hidden corner costs two points, and an eye outside the level costs one.
    let mut best = (directions[0], ROOMY * size);
    let mut lowest_cost = usize::MAX;
    for (direction, distance) in roomy.chain(close) {
        let eye = center + direction * distance;
        let mut cost = 0;
        for &corner in &samples {
            if cost < lowest_cost && is_hidden(corner, eye, level) {
                cost += 2;
            }
        }
        if cost < lowest_cost && level.kind == SourceKind::Level && !level.is_inside(eye) {
            cost += 1;
        }
        if cost < lowest_cost {
            best = (direction, distance);
            lowest_cost = cost;
        }
        if lowest_cost == 0 {
            break;
        }
    }
    let (direction, distance) = best;
    View { direction: direction.as_vec3().into(), distance: distance as f32 }
}

/// The shortest distance from the centre, in this direction, from which every corner is in view.
fn nearest_that_shows(corners: &[DVec3], center: DVec3, direction: DVec3) -> f64 {
    let needed = |&corner: &DVec3| {
        let spoke = corner - center;
        spoke.dot(direction) + spoke.reject_from_normalized(direction).length() / FIELD
    };
    corners.iter().map(needed).fold(SMALLEST / 2.0, f64::max)
}

/// Directions all round, sorted by how well each would show the problem if nothing were in the way.
fn best_first(corners: &[DVec3], center: DVec3, faces: &[u32], level: &WeldedLevel) -> Vec<DVec3> {
    let front = faces.iter().map(|&face| level.triangle(face).normal).sum::<DVec3>().normalize_or_zero();
    // Looking along a line or a plane shows nothing of it, so the axes along which it spreads count against a view.
    let longest = |spokes: &mut dyn Iterator<Item = DVec3>| {
        spokes
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .filter(|spoke| spoke.length() > 1.0)
            .map_or(DVec3::ZERO, DVec3::normalize)
    };
    let length = longest(&mut corners.iter().map(|&corner| corner - center));
    let breadth =
        longest(&mut corners.iter().map(|&corner| (corner - corners[0]) - length * length.dot(corner - corners[0])));
    let merit = |direction: &DVec3| {
        0.5 * direction.dot(front) + 0.2 * direction.z - direction.dot(length).powi(2) - direction.dot(breadth).powi(2)
    };
    let mut directions: Vec<_> = (0..DIRECTIONS).map(spiral).collect();
    directions.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    directions
}

/// One of the points of a Fibonacci spiral, which cover a sphere evenly.
fn spiral(number: usize) -> DVec3 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let z = 1.0 - (2 * number + 1) as f64 / DIRECTIONS as f64;
    let (sin, cos) = (GOLDEN_ANGLE * number as f64).sin_cos();
    let radius = (1.0 - z * z).sqrt();
    DVec3::new(radius * cos, radius * sin, z)
}

/// An editor shows every face from both sides, so each can hide a corner.
fn is_hidden(corner: DVec3, eye: DVec3, level: &WeldedLevel) -> bool {
    /// The faces that have the corner must not count as hiding it.
    const CLEARANCE: f64 = 0.5;
    let sight = [corner.move_towards(eye, CLEARANCE), eye];
    level.tree.along(sight).any(|face| level.triangle(face).is_pierced_by(sight))
}
