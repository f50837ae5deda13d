//! Field values that both versions read alike: colours, sizes and transforms.

use glam::{DAffine3, DVec3, Vec3};

use super::Normalizer;
use crate::report::{Place, Result, WarningCode};
use crate::syntax::Fields;

/// Brings a number into the range from 0 to 1. NaN becomes 0.
pub(super) fn unit(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

pub(super) fn unit_color(color: Vec3) -> Vec3 {
    color.map(unit)
}

/// The matrix of a Transform node, whose scale the two versions name differently.
pub(super) fn transform<'a>(node: impl Fields<'a>, scale_field: &str) -> Result<DAffine3> {
    let center = node.vec3("center", DVec3::ZERO)?;
    let axes = DAffine3::from_quat(node.rotation("scaleOrientation")?);
    let scale = axes * DAffine3::from_scale(node.vec3(scale_field, DVec3::ONE)?) * axes.inverse();
    let place = DAffine3::from_rotation_translation(
        node.rotation("rotation")?,
        node.vec3("translation", DVec3::ZERO)? + center,
    );
    Ok(place * scale * DAffine3::from_translation(-center))
}

impl Normalizer<'_, '_> {
    /// A radius or a length, which cannot be negative.
    pub(super) fn size(&mut self, size: f64, place: Place) -> f32 {
        if size < 0.0 {
            self.warn(WarningCode::BadValue, "a negative size was taken as positive", place);
        }
        size.abs() as f32
    }

    pub(super) fn warn_clamped(&mut self, place: Place) {
        self.warn(
            WarningCode::BadValue,
            "a colour, shininess or transparency was brought into the range 0 to 1",
            place,
        );
    }
}
