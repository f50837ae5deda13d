//! What moves. A clock runs through a cycle, and each track that follows it gives one property a value for each moment.
//!
//! A track lies on the node or material that it changes. While no clock runs, every property has the value that its
//! node or material states, which need not be that of any key.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::Vec3;

use super::ids::{ClockId, index_by};

/// A source of time, as VRML's TimeSensor is.
#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    /// The name as the input has it.
    pub name: Option<String>,
    /// The seconds in one cycle, above 0.
    pub cycle: f64,
    /// Whether it loops for ever from the start. Any other clock waits to be started, and then runs one cycle.
    pub runs_by_itself: bool,
    /// How far through its cycle it is at world time 0: at least 0, and below 1. It is 0 for a clock that waits.
    pub phase: f64,
}

index_by!(ClockId, Clock);

/// How one property changes over a clock's cycle.
///
/// A property has at most one track for each clock, and at most one whose clock runs by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// The clock that it follows.
    pub clock: ClockId,
    /// What it changes.
    pub property: Property,
    /// Copies of a node share their keys.
    pub keys: Arc<Keys>,
}

// Keys hold no NaN.
impl Eq for Track {}

impl Hash for Track {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.clock, self.property, self.keys.fractions.len()).hash(state);
    }
}

/// Values at moments of a cycle. Between two keys, a rotation takes the shortest arc at an even speed, and any other
/// value changes linearly.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys {
    /// The moments, as fractions of the cycle. They start at 0, end at 1 and never decrease. One that is there twice is
    /// a jump from its first value to its second, and none is there three times.
    pub fractions: Vec<f32>,
    /// The value at each moment, as [`Property::width`] numbers.
    pub values: Vec<f32>,
}

/// What a [`Track`] can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Property {
    /// A node's translation.
    Translation,
    /// A node's rotation, as a unit quaternion: x, y, z and w.
    Rotation,
    /// A node's scale, which may pass through zero.
    Scale,
    /// The shape of a node's mesh. Each value is the number of a [`MorphTarget`], and the shapes are blended.
    Shape,
    /// The colour of a node's light.
    LightColor,
    /// The intensity of a node's light.
    LightIntensity,
    /// A material's `color`.
    Color,
    /// A material's `emissive`.
    Emissive,
    /// A material's `specular`.
    Specular,
    /// A material's `shininess`.
    Shininess,
    /// A material's `alpha`.
    Alpha,
    /// The translation of a material's `uv_transform`.
    UvTranslation,
    /// The rotation of a material's `uv_transform`, as an angle that changes linearly.
    UvRotation,
    /// The scale of a material's `uv_transform`.
    UvScale,
    /// The centre of a material's `uv_transform`.
    UvCenter,
}

impl Property {
    /// How many numbers make one value.
    pub fn width(self) -> usize {
        use Property::*;
        match self {
            Shape | LightIntensity | Shininess | Alpha | UvRotation => 1,
            UvTranslation | UvScale | UvCenter => 2,
            Translation | Scale | LightColor | Color | Emissive | Specular => 3,
            Rotation => 4,
        }
    }
}

/// Another shape that a geometry can take. All the primitives of a mesh have equally many.
#[derive(Clone, Debug, PartialEq)]
pub struct MorphTarget {
    /// A position for each of the geometry's points.
    pub points: Vec<Vec3>,
    /// A unit normal for each value of the geometry's normals. It is empty if the geometry has none.
    pub normals: Vec<Vec3>,
}
