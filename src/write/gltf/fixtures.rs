//! Cameras and lights. VRML gives neither clip planes nor physical brightness, so both follow from the model's size.

use std::cell::OnceCell;

use glam::DVec3;
use gltf_json as json;
use json::camera::{Orthographic, Perspective, Type as CameraType};
use json::extensions::scene::khr_lights_punctual::{self as punctual, Type as LightType};
use json::validation::Checked::Valid;

use super::{linear, use_extension};
use crate::scene::{Camera, Light, LightKind, Node, Scene};

/// The illuminance under which Blender shows a surface in its full colour: a sun of strength pi.
const FULL_LUX: f64 = 683.0 * std::f64::consts::PI;

pub(super) struct Fixtures<'s> {
    scene: &'s Scene,
    /// The model's centre and size.
    extent: OnceCell<(DVec3, f64)>,
}

impl<'s> Fixtures<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self { scene, extent: OnceCell::new() }
    }

    pub fn attach(&self, from: &Node, position: DVec3, node: &mut json::Node, root: &mut json::Root) {
        let &(center, size) = self.extent.get_or_init(|| {
            let bounds = self.scene.bounds();
            (
                bounds.map_or(DVec3::ZERO, |b| b.center().as_dvec3()),
                bounds.map(|b| b.size()).filter(|&size| size > 0.0).unwrap_or(1.0),
            )
        });
        let distance = position.distance(center);
        if let Some(camera) = from.camera {
            node.camera = Some(root.push(describe_camera(camera, node.name.clone(), distance + size)));
        }
        if let Some(&light) = from.light.as_deref() {
            use_extension(root, "KHR_lights_punctual");
            let extension = &mut root.extensions.get_or_insert_default().khr_lights_punctual;
            let described = describe_light(light, node.name.clone(), distance.max(size / 4.0));
            let light = json::Index::push(&mut extension.get_or_insert_default().lights, described);
            node.extensions.get_or_insert_default().khr_lights_punctual = Some(punctual::KhrLightsPunctual { light });
        }
    }
}

/// A length or a brightness that is above zero and finite as a 32-bit number.
fn usable(number: f64) -> f32 {
    number.clamp(1e-30, 1e30) as f32
}

fn describe_camera(camera: Camera, name: Option<String>, reach: f64) -> json::Camera {
    let (znear, zfar) = (usable(reach) / 1e4, usable(reach) * 10.0);
    let (type_, perspective, orthographic) = match camera {
        Camera::Perspective { field_of_view } => {
            let yfov = field_of_view as f32;
            (
                CameraType::Perspective,
                Some(Perspective { yfov, znear, zfar: Some(zfar), aspect_ratio: None, extensions: None, extras: None }),
                None,
            )
        }
        Camera::Orthographic { height } => {
            let half = usable(height / 2.0);
            (
                CameraType::Orthographic,
                None,
                Some(Orthographic { xmag: half, ymag: half, znear, zfar, extensions: None, extras: None }),
            )
        }
    };
    json::Camera { name, type_: Valid(type_), perspective, orthographic, extensions: None, extras: None }
}

/// glTF's lights fade with the square of the distance. Each is made as bright as VRML's is at `distance`.
fn describe_light(light: Light, name: Option<String>, distance: f64) -> punctual::Light {
    let attenuation = light.attenuation.dot(DVec3::new(1.0, distance, distance * distance)).max(1.0);
    let candela_per_lux = distance * distance / attenuation;
    let (type_, spot, factor) = match light.kind {
        LightKind::Directional => (LightType::Directional, None, 1.0),
        LightKind::Point => (LightType::Point, None, candela_per_lux),
        LightKind::Spot { inner, outer } => {
            // The inner cone must be the narrower, and pi/2 rounds up as a 32-bit number.
            let outer = (outer as f32).min(std::f32::consts::FRAC_PI_2.next_down());
            let cone = punctual::Spot { inner_cone_angle: (inner as f32).min(outer * 0.99), outer_cone_angle: outer };
            (LightType::Spot, Some(cone), candela_per_lux)
        }
    };
    let (color, intensity) = (linear(light.color).into(), usable(FULL_LUX * light.intensity * factor));
    punctual::Light { name, type_: Valid(type_), color, intensity, spot, range: None, extensions: None, extras: None }
}
