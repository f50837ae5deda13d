//! Cameras and lights.

use glam::{DVec3, Vec3};

/// What a node holds besides geometry.
#[derive(Clone, Debug, PartialEq)]
pub enum Fixture {
    /// A point of view.
    Camera(Camera),
    /// A light, which reaches the whole scene.
    Light(Light),
}

/// A camera that looks along -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Camera {
    /// A lens.
    Perspective {
        /// The full vertical angle, between 0 and pi.
        field_of_view: f64,
    },
    /// A parallel projection.
    Orthographic {
        /// The full height of the view, above 0.
        height: f64,
    },
}

/// A light in VRML's terms: at intensity 1 it shows a surface that faces it in its full colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// How it shines.
    pub kind: LightKind,
    /// Its colour.
    pub color: Vec3,
    /// At least 0.
    pub intensity: f64,
    /// At distance d the intensity is divided by `x + y d + z d²`, if that is above 1.
    pub attenuation: DVec3,
}

/// How a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Along -Z, everywhere.
    Directional,
    /// From the origin, all round.
    Point,
    /// From the origin, in a cone about -Z.
    Spot {
        /// The half angle of full brightness, from 0 to `outer`.
        inner: f64,
        /// The half angle at which the light ends, above 0 and at most pi/2.
        outer: f64,
    },
}
