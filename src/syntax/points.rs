//! Lists of points, which keep their detail however far from the origin they lie.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use super::numbers::is_far;
use super::value::Value;
use crate::report::Result;

/// An origin is taken out only where that makes the numbers this many times smaller.
const LEAST_GAIN: f32 = 16.0;

/// Points, as offsets from an origin. That is zero unless they all lie far away and close together.
#[derive(Clone)]
pub(crate) struct Points<'a> {
    pub origin: DVec3,
    pub offsets: Cow<'a, [Vec3]>,
}

impl<'a> Value<'a> {
    /// A list of points. They need not be finite.
    pub fn points(self) -> Result<Points<'a>> {
        let points = self.vector_list::<Vec3>()?;
        let Some(origin) = far_origin(&points) else { return Ok(Points { origin: DVec3::ZERO, offsets: points }) };
        let exact = self.list::<f64>()?;
        let offsets = exact.as_chunks().0.iter().map(|&point| (DVec3::from_array(point) - origin).as_vec3()).collect();
        Ok(Points { origin, offsets })
    }
}

fn far_origin(points: &[Vec3]) -> Option<DVec3> {
    // Exporters that count from 1 put an unused point at zero in front. Its offset from the origin is exact.
    let first = *points.iter().take(2).find(|&&point| point != Vec3::ZERO)?;
    if !first.is_finite() || !is_far(first.as_ref()) {
        return None;
    }
    let reach = first.abs().max_element() / LEAST_GAIN;
    let are_close =
        points.iter().all(|&point| !point.is_finite() || point == Vec3::ZERO || point.abs_diff_eq(first, reach));
    are_close.then(|| first.round().as_dvec3())
}
