//! Points that lie far from the origin, as those of a map do, where 32 bits are too coarse for their detail.
//!
//! One rule holds for all geometry. A far point keeps its 64-bit position, as a 32-bit point and a
//! [remainder](super::Geometry::remainders). And a shape gets an origin of its own where that makes its numbers small.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DVec3, Vec3};

/// From here on, 32-bit numbers are too coarse for a model in metres: their steps are 8 mm or more.
pub(crate) const FAR: f64 = 65_536.0;

/// An origin has to make a shape's numbers this many times smaller to be worth an object.
const LEAST_GAIN: f64 = 8.0;

pub(crate) fn is_far(position: DVec3) -> bool {
    position.abs().max_element() >= FAR
}

/// Whether any of these is far. One that is not finite is nowhere.
pub(crate) fn is_any_far(numbers: &[f32]) -> bool {
    // With no early exit, the compiler tests several at once.
    numbers.iter().fold(false, |any, number| any | (number.abs() >= FAR as f32) & number.is_finite())
}

/// The box around a shape.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub center: DVec3,
    /// Half of its longest side.
    radius: f64,
}

impl Extent {
    pub fn around(positions: impl Iterator<Item = DVec3>) -> Self {
        let boxes = positions.map(|position| (position, position));
        let (min, max) = boxes.reduce(|(min, max), (next, _)| (min.min(next), max.max(next))).unwrap_or_default();
        Self { center: min.midpoint(max), radius: (max - min).max_element() / 2.0 }
    }

    /// The largest coordinate in the box, as seen from `origin`.
    pub fn reach_from(self, origin: DVec3) -> f64 {
        (self.center - origin).abs().max_element() + self.radius
    }

    /// The origin for the shape: the `present` one, or a new one in its middle. `unit` is the length of its file's unit.
    pub fn origin(self, present: DVec3, unit: f64) -> DVec3 {
        let reach = self.reach_from(present);
        let needs_own = (FAR * unit..f64::from(f32::MAX)).contains(&reach) && reach > LEAST_GAIN * self.radius;
        if needs_own { (self.center / unit).round() * unit } else { present }
    }
}

/// A list of points, which need not be finite.
#[derive(Clone, Default)]
pub(crate) struct Points<'a> {
    pub rounded: Cow<'a, [Vec3]>,
    /// The same points in 64 bits, if any of them is far.
    pub exact: Option<Arc<[DVec3]>>,
}

impl Points<'_> {
    pub fn at(positions: impl Iterator<Item = DVec3> + Clone) -> Self {
        let rounded: Vec<Vec3> = positions.clone().map(|position| position.as_vec3()).collect();
        let exact = is_any_far(bytemuck::cast_slice(&rounded)).then(|| positions.collect());
        Self { rounded: rounded.into(), exact }
    }
}
