//! The nodes that draw nothing: information, surroundings, viewpoints and lights.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, Vec3};
use serde_json::Value;

use super::values::{axis_angle, boolean, position, strings};
use crate::scene::{Environment, Image, Light, LightKind, Properties, Scene, Transform};
use crate::write::images;
use crate::write::text::Text;

/// Writes the properties, but for those in `except`, as a WorldInfo.
pub(super) fn info(text: &mut Text, properties: &Properties, except: &[&str]) {
    let title = properties.get("title").and_then(Value::as_str);
    let mut info = Vec::new();
    for (key, value) in properties {
        let is_title = key == "title" && title.is_some();
        if !is_title && !except.contains(&key.as_str()) {
            info.extend(
                lines(value).into_iter().map(|line| if key == "info" { line } else { format!("{key}: {line}").into() }),
            );
        }
    }
    if title.is_none() && info.is_empty() {
        return;
    }
    text.put("WorldInfo {\n");
    if let Some(title) = title {
        strings(text.put("title"), &[title]);
    }
    strings(text.put("info"), &info);
    text.put("}\n");
}

/// A property's value as strings. What is not text is given as JSON.
pub(super) fn lines(value: &Value) -> Vec<Cow<'_, str>> {
    match value {
        Value::String(text) => vec![text.into()],
        Value::Array(values) if values.iter().all(Value::is_string) => values.iter().flat_map(lines).collect(),
        other => vec![other.to_string().into()],
    }
}

/// Without `image_files`, a Background's pictures are written into their URLs.
pub(super) fn environment(text: &mut Text, scene: &Scene, image_files: Option<&[String]>) {
    let Environment { background, fog, navigation } = &scene.environment;
    if let Some(background) = background {
        text.put("Background {\n");
        list(text, "skyColor", background.sky_colors.iter().map(Vec3::to_array));
        list(text, "skyAngle", background.sky_angles.iter().map(|&angle| [angle]));
        list(text, "groundColor", background.ground_colors.iter().map(Vec3::to_array));
        list(text, "groundAngle", background.ground_angles.iter().map(|&angle| [angle]));
        for &(side, image) in &background.pictures {
            let url = image_files.map_or_else(|| data_url(&scene.images[image]), |files| files[image.index()].clone());
            strings(text.put(side.name()).put("Url"), &[url]);
        }
        text.put("}\n");
    }
    if let Some(fog) = fog {
        text.put("Fog {\ncolor").floats(fog.color).put("\nvisibilityRange").floats([fog.visibility_range]);
        strings(text.put("\nfogType"), &[if fog.is_exponential { "EXPONENTIAL" } else { "LINEAR" }]);
        text.put("}\n");
    }
    if let Some(navigation) = navigation {
        strings(text.put("NavigationInfo {\ntype"), &navigation.types);
        list(text, "avatarSize", navigation.avatar_size.iter().map(|&size| [size]));
        text.put("headlight").put(boolean(navigation.headlight)).put("\nspeed").floats([navigation.speed]);
        text.put("\nvisibilityLimit").floats([navigation.visibility_limit]).put("\n}\n");
    }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", images::media_type(image), BASE64_STANDARD.encode(&image.bytes))
}

/// An empty list is left out, so that the field keeps its default.
fn list<const N: usize>(text: &mut Text, field: &str, values: impl ExactSizeIterator<Item = [f32; N]>) {
    if values.len() > 0 {
        text.put(field).put(" [");
        for value in values {
            text.floats(value).put(",");
        }
        text.put(" ]\n");
    }
}

pub(super) fn viewpoint(text: &mut Text, description: &str, field_of_view: f64, placement: DAffine3) {
    position(text.put("Viewpoint {\nposition"), placement.translation);
    text.put("\norientation").floats(axis_angle(Transform::aimed_like(placement).rotation));
    text.put("\nfieldOfView").floats([field_of_view as f32]);
    strings(text.put("\ndescription"), &[description]);
    text.put("}\n");
}

pub(super) fn light(text: &mut Text, light: &Light, placement: DAffine3) {
    match light.kind {
        LightKind::Directional => text.put("DirectionalLight {"),
        LightKind::Point => text.put("PointLight {"),
        LightKind::Spot { inner, outer } => {
            text.put("SpotLight {\nbeamWidth").floats([inner.max(1e-3) as f32]);
            text.put("\ncutOffAngle").floats([outer as f32])
        }
    };
    text.put("\ncolor").floats(light.color).put("\nintensity").floats([light.intensity as f32]);
    if light.kind != LightKind::Point {
        text.put("\ndirection").floats(-placement.matrix3.z_axis.normalize_or(glam::DVec3::Z).as_vec3());
    }
    if light.kind != LightKind::Directional {
        position(text.put("\nlocation"), placement.translation);
        text.put("\nradius 1e30\nattenuation").floats(light.attenuation.as_vec3().min(Vec3::MAX));
    }
    text.put("\n}\n");
}
