//! A node's fields by name and type, with their defaults.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::{DQuat, DVec2, DVec3};

use super::node::Node;
use super::value::Value;
use crate::report::Result;

pub(crate) trait Fields<'a>: Copy {
    fn value(self, name: &str) -> Option<Value<'a>>;

    fn float(self, name: &str, default: f64) -> Result<f64> {
        self.value(name).map_or(Ok(default), |value| value.finite().map(|[number]| number))
    }

    fn integer(self, name: &str, default: i32) -> Result<i32> {
        self.value(name).map_or(Ok(default), Value::integer)
    }

    fn boolean(self, name: &str, default: bool) -> Result<bool> {
        self.value(name).map_or(Ok(default), Value::boolean)
    }

    fn vec2(self, name: &str, default: DVec2) -> Result<DVec2> {
        self.value(name).map_or(Ok(default), |value| value.finite().map(DVec2::from))
    }

    fn vec3(self, name: &str, default: DVec3) -> Result<DVec3> {
        self.value(name).map_or(Ok(default), |value| value.finite().map(DVec3::from))
    }

    fn rotation(self, name: &str) -> Result<DQuat> {
        self.value(name).map_or(Ok(DQuat::IDENTITY), |value| value.axis_angle().map(axis_angle))
    }

    fn rotations(self, name: &str) -> Result<Vec<DQuat>> {
        Ok(self.vectors::<[f32; 4]>(name)?.into_iter().map(|numbers| axis_angle(numbers.map(f64::from))).collect())
    }

    fn integers(self, name: &str) -> Result<Vec<i32>> {
        self.value(name).map_or(Ok(Vec::new()), Value::numbers)
    }

    fn vectors<V: Pod>(self, name: &str) -> Result<Vec<V>> {
        self.vectors_or(name, &[])
    }

    /// An explicit `[]` stays empty.
    fn vectors_or<V: Pod>(self, name: &str, default: &[V]) -> Result<Vec<V>> {
        self.value(name).map_or_else(|| Ok(default.to_vec()), Value::vectors)
    }

    fn strings(self, name: &str) -> Result<Vec<Cow<'a, str>>> {
        self.value(name).map_or(Ok(Vec::new()), Value::strings)
    }

    fn string(self, name: &str) -> Result<Cow<'a, str>> {
        Ok(self.strings(name)?.into_iter().next().unwrap_or_default())
    }
}

impl<'a> Fields<'a> for Node<'a> {
    fn value(self, name: &str) -> Option<Value<'a>> {
        self.field(name).filter(|value| !value.is_undefined())
    }
}

/// Exporters write the axis `0 0 0` for no rotation.
fn axis_angle([x, y, z, angle]: [f64; 4]) -> DQuat {
    match DVec3::new(x, y, z).try_normalize() {
        Some(axis) if angle.is_finite() => DQuat::from_axis_angle(axis, angle),
        _ => DQuat::IDENTITY,
    }
}
