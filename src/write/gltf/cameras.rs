//! Cameras. VRML gives no clip planes, so they follow from how far the camera has to see.

use gltf_json as json;
use json::camera::{Orthographic, Perspective, Type};
use json::validation::Checked::Valid;

use crate::scene::Camera;

/// `reach` is the distance to the far side of the model.
pub(super) fn describe(camera: Camera, name: &str, reach: f64) -> json::Camera {
    let znear = usable(reach) / 1e4;
    let zfar = usable(reach) * 10.0;
    let (type_, perspective, orthographic) = match camera {
        Camera::Perspective { field_of_view } => {
            let yfov = field_of_view as f32;
            let lens =
                Perspective { yfov, znear, zfar: Some(zfar), aspect_ratio: None, extensions: None, extras: None };
            (Type::Perspective, Some(lens), None)
        }
        Camera::Orthographic { height } => {
            let half = usable(height / 2.0);
            let view = Orthographic { xmag: half, ymag: half, znear, zfar, extensions: None, extras: None };
            (Type::Orthographic, None, Some(view))
        }
    };
    let name = Some(name.to_owned());
    json::Camera { name, type_: Valid(type_), perspective, orthographic, extensions: None, extras: None }
}

/// A length that is above zero and finite as a 32-bit number.
fn usable(length: f64) -> f32 {
    length.clamp(1e-30, 1e30) as f32
}
