//! Turns a light's changing direction into rotations.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, Vec3};

use super::push;
use crate::normalize::viewing::facing;
use crate::scene::Keys;

/// The most keys that [`turning_to`] makes of one.
pub(crate) const MOST_KEYS_PER_TURN: u64 = 38;

/// The rotations that turn -Z to a changing direction.
///
/// A direction moves along a straight line, and so turns in one plane at an uneven speed. Each rotation therefore goes
/// on from the one before in that plane, in small steps.
pub(crate) fn turning_to(directions: &Keys) -> Keys {
    let vectors: Vec<DVec3> = directions.values.as_chunks().0.iter().map(|&xyz| Vec3::from(xyz).as_dvec3()).collect();
    let mut rotation = facing(vectors[0]);
    let mut rotations = Keys { fractions: Vec::new(), values: Vec::new() };
    let mut add =
        |moment: f32, rotation: DQuat| push(&mut rotations, moment, &rotation.as_quat().normalize().to_array());
    add(directions.fractions[0], rotation);
    for (moments, vectors) in directions.fractions.windows(2).zip(vectors.windows(2)) {
        let (start, end) = (moments[0], moments[1]);
        let (from, to) = (vectors[0], vectors[1]);
        let before = rotation * DVec3::NEG_Z;
        let (axis, angle) = DQuat::from_rotation_arc(before, to.normalize_or(before)).to_axis_angle();
        let mut moment = start;
        for turned in steps_of_turn(angle) {
            // These are the distances of the line's two ends from the direction that has turned so far.
            let (behind, ahead) = (from.length() * turned.sin(), to.length() * (angle - turned).sin());
            moment = (start + (end - start) * (behind / (behind + ahead)) as f32).clamp(moment, end);
            add(moment, DQuat::from_axis_angle(axis, turned) * rotation);
        }
        rotation = (DQuat::from_axis_angle(axis, angle) * rotation).normalize();
        add(end, rotation);
    }
    rotations
}

/// The angles at which a turn of up to half a circle gets keys between its ends.
fn steps_of_turn(angle: f64) -> Vec<f64> {
    const STEP: f64 = PI / 36.0;
    /// A line that passes close to zero hardly turns before that and after it, which a key near each end shows.
    const HAIR: f64 = 1e-3;
    let steps = (angle / STEP - 1e-6).ceil();
    if steps < 2.0 {
        return Vec::new();
    }
    let between = (1..steps as u32).map(|step| angle * f64::from(step) / steps);
    [HAIR].into_iter().chain(between).chain([angle - HAIR]).collect()
}
