//! Lists of real numbers that keep their detail however far from the origin they lie.

use glam::{DVec3, Vec3};

use super::value::Value;
use crate::report::Result;
use crate::scene::far::{Extent, Points, is_any_far};

impl<'a> Value<'a> {
    pub fn points(self) -> Result<Points<'a>> {
        let rounded = self.vector_list::<Vec3>()?;
        let numbers = bytemuck::cast_slice(&rounded);
        let exact = is_any_far(numbers).then(|| self.widen(numbers, 3)).transpose()?;
        Ok(Points { rounded, exact: exact.map(|exact| bytemuck::cast_slice(&exact).into()) })
    }

    /// An origin, which is zero unless they are far, and a list of positions as offsets from it.
    pub fn offsets(self) -> Result<(DVec3, Vec<Vec3>)> {
        let Points { rounded, exact } = self.points()?;
        let Some(exact) = exact else { return Ok((DVec3::ZERO, rounded.into_owned())) };
        // Exporters that count from 1 put an unused point at zero in front. Its offset from the origin is exact.
        let placed = exact.iter().copied().filter(|&position| position.is_finite() && position != DVec3::ZERO);
        let origin = Extent::around(placed).origin(DVec3::ZERO, 1.0);
        Ok((origin, exact.iter().map(|position| (position - origin).as_vec3()).collect()))
    }

    /// A list of groups of `width` numbers, of which the far ones have 64 bits of detail.
    pub fn precise_groups(self, width: usize) -> Result<Vec<f64>> {
        self.widen(&self.groups::<f32>(width)?, width)
    }

    /// A list of numbers, of which the far ones have 64 bits of detail. If they are as many as are `needed`, no comma
    /// among them can be a decimal comma.
    pub fn precise_numbers(self, needed: u64) -> Result<Vec<f64>> {
        let rounded = self.list::<f32>()?;
        if rounded.len() as u64 != needed {
            self.refuse_decimal_commas(1)?;
        }
        self.widen(&rounded, 1)
    }

    /// This list's `rounded` numbers in 64 bits. Each group that has a far one is read again from the text.
    fn widen(self, rounded: &[f32], width: usize) -> Result<Vec<f64>> {
        let mut numbers: Vec<f64> = rounded.iter().map(|&number| number.into()).collect();
        if is_any_far(rounded) {
            let exact = self.list::<f64>()?;
            for (start, group) in (0..).step_by(width).zip(rounded.chunks(width)) {
                if is_any_far(group) && group.iter().all(|number| number.is_finite()) {
                    numbers[start..][..width].copy_from_slice(&exact[start..][..width]);
                }
            }
        }
        Ok(numbers)
    }
}
