//! Values that both versions work out alike.

use glam::{DAffine3, DQuat, DVec3, Vec3};

/// Brings a number into the range from 0 to 1. NaN becomes 0.
pub(super) fn unit(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

pub(super) fn unit_color(color: Vec3) -> Vec3 {
    color.map(unit)
}

/// Exporters write the axis `0 0 0` for no rotation.
pub(super) fn axis_angle([x, y, z, angle]: [f64; 4]) -> DQuat {
    match DVec3::new(x, y, z).try_normalize() {
        Some(axis) if angle.is_finite() => DQuat::from_axis_angle(axis, angle),
        _ => DQuat::IDENTITY,
    }
}

/// The five fields of a Transform node.
#[derive(Clone, Copy)]
pub(super) struct TransformFields {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub scale_orientation: DQuat,
    pub center: DVec3,
}

impl TransformFields {
    pub fn matrix(&self) -> DAffine3 {
        self.matrix_from_center() * DAffine3::from_translation(-self.center)
    }

    /// The matrix for coordinates that have their origin at the centre.
    pub fn matrix_from_center(&self) -> DAffine3 {
        let axes = DAffine3::from_quat(self.scale_orientation);
        let scale = axes * DAffine3::from_scale(self.scale) * axes.inverse();
        let place = DAffine3::from_rotation_translation(self.rotation, self.translation + self.center);
        place * scale
    }
}
