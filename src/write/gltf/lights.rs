//! Lights, in `KHR_lights_punctual`. VRML gives no physical brightness, so it follows from the distance to the model.

use std::f64::consts::PI;

use glam::DVec3;
use gltf_json as json;
use json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use json::validation::Checked::Valid;

use super::{linear, use_extension};
use crate::options::LightUnits;
use crate::scene::{Light, LightKind};

/// Blender's importer divides every intensity by this, unless it is told that they have no unit. Web viewers do not.
const LUMENS_PER_WATT: f64 = 683.0;

/// A light that is in the JSON.
#[derive(Clone, Copy)]
pub(super) struct WrittenLight {
    pub index: u32,
    /// The glTF intensity that stands for a VRML intensity of 1.
    full_intensity: f64,
}

impl WrittenLight {
    pub fn intensity(self, in_vrml: f64) -> f32 {
        (self.full_intensity * in_vrml).clamp(0.0, 1e30) as f32
    }
}

/// glTF's lights fade with the square of the distance. This one is made as bright as VRML's is at `distance`.
pub(super) fn add(light: &Light, name: &str, distance: f64, units: LightUnits, root: &mut json::Root) -> WrittenLight {
    let attenuation = light.attenuation.dot(DVec3::new(1.0, distance, distance * distance)).max(1.0);
    let falloff = distance * distance / attenuation;
    let (type_, spot, falloff) = match light.kind {
        LightKind::Directional => (Type::Directional, None, 1.0),
        LightKind::Point => (Type::Point, None, falloff),
        LightKind::Spot { inner, outer } => {
            // The inner cone must be the narrower, and pi/2 rounds up as a 32-bit number.
            let outer = (outer as f32).min(std::f32::consts::FRAC_PI_2.next_down());
            let cone = punctual::Spot { inner_cone_angle: (inner as f32).min(outer * 0.99), outer_cone_angle: outer };
            (Type::Spot, Some(cone), falloff)
        }
    };
    // A matt surface scatters 1/pi of the light, so it shows its full colour at an intensity of pi.
    let unit = if units == LightUnits::Physical { PI * LUMENS_PER_WATT } else { PI };

    use_extension(root, "KHR_lights_punctual");
    let list = &mut root.extensions.get_or_insert_default().khr_lights_punctual.get_or_insert_default().lights;
    let written = WrittenLight { index: list.len() as u32, full_intensity: unit * falloff };
    list.push(punctual::Light {
        name: Some(name.to_owned()),
        type_: Valid(type_),
        color: linear(light.color).into(),
        intensity: written.intensity(light.intensity),
        spot,
        range: None,
        extensions: None,
        extras: None,
    });
    written
}
