//! Finds a place from which a problem can be seen.

use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::halo::level::SourceKind;
use crate::halo::welded::WeldedLevel;

/// How many directions are tried.
const DIRECTIONS: usize = 64;

/// The distances that are tried, in sizes of the problem. The first shows it whole, with some of the level around it.
const DISTANCES: [f64; 4] = [2.0, 1.2, 0.6, 0.3];

/// A smaller problem is shown as if it had this size, which is half the player's height.
const SMALLEST: f64 = 35.0;

/// How many of a problem's corners are looked at.
const CORNERS: usize = 24;

/// Where to put the eye: at `center + direction * distance`, looking at the problem's `center`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct View {
    /// A unit vector from the problem towards the eye.
    pub direction: [f32; 3],
    /// How far away the eye is. It is short where a wall is in the way.
    pub distance: f32,
}

/// The view that hides the fewest corners. Of those, it is the nearest to looking squarely at the front of `faces`.
/// There must be at least one point.
pub(in crate::halo) fn find(points: impl Iterator<Item = Vec3>, faces: &[u32], level: &WeldedLevel) -> View {
    let mut corners: Vec<_> = points.map(DVec3::from).collect();
    let low = corners.iter().copied().fold(DVec3::INFINITY, DVec3::min);
    let high = corners.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
    let center = low.midpoint(high);
    let size = low.distance(high).max(SMALLEST);
    corners.sort_by_key(|corner| corner.to_array().map(f64::to_bits));
    corners.dedup();
    let corners: Vec<_> = corners.iter().copied().step_by(corners.len().div_ceil(CORNERS)).collect();
    let directions = best_first(&corners, center, faces, level);

    // A hidden corner costs two points, and an eye outside the level or nearer than the whole view costs one.
    let (mut best, mut lowest_cost) = ((directions[0], DISTANCES[0] * size), usize::MAX);
    for (nearness, distance) in DISTANCES.into_iter().enumerate().map(|(rank, sizes)| (rank / 2, sizes * size)) {
        for &direction in &directions {
            let eye = center + direction * distance;
            let mut cost = nearness;
            for &corner in &corners {
                if cost < lowest_cost && is_hidden(corner, eye, level) {
                    cost += 2;
                }
            }
            if cost < lowest_cost && level.kind == SourceKind::Level && !level.is_inside(eye) {
                cost += 1;
            }
            if cost < lowest_cost {
                (best, lowest_cost) = ((direction, distance), cost);
            }
        }
    }
    View { direction: best.0.as_vec3().into(), distance: best.1 as f32 }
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
