//! Lights.

use glam::{DVec3, Vec3};

use super::{Node, Property};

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

/// A node that held nothing but a light goes with it.
pub(crate) fn remove_lights(nodes: &mut Vec<Node>) {
    nodes.retain(|node| {
        node.light.is_none() || node.mesh.is_some() || node.camera.is_some() || !node.children.is_empty()
    });
    for node in nodes {
        node.light = None;
        node.tracks.retain(|track| !matches!(track.property, Property::LightColor | Property::LightIntensity));
        remove_lights(&mut node.children);
    }
}
