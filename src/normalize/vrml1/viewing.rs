//! The cameras and lights of VRML 1.0, and the Info nodes that carry hints for a viewer.

use glam::{DAffine3, DVec3, Vec3};

use super::nodes::{self, Kind};
use super::state::State;
use crate::normalize::context::Context;
use crate::normalize::values::unit_color;
use crate::normalize::viewing::{self, Placement, facing, spot};
use crate::report::Result;
use crate::scene::{Background, Camera, Light, LightKind, Properties};
use crate::syntax::Node;

pub(super) fn add_camera<'a>(cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, state: &State) -> Result<()> {
    let (camera, position, orientation) = if kind == Kind::OrthographicCamera {
        let fields = nodes::OrthographicCamera::read(node)?;
        (Camera::Orthographic { height: fields.height }, fields.position, fields.orientation)
    } else {
        let fields = nodes::PerspectiveCamera::read(node)?;
        (Camera::Perspective { field_of_view: fields.height_angle }, fields.position, fields.orientation)
    };
    let placement = Placement {
        name: node.name(),
        properties: Properties::new(),
        at: state.transform,
        position,
        orientation,
        tracks: Vec::new(),
        place: node.place(),
    };
    viewing::add_camera(cx, camera, !state.attributes.cameras_only, placement)
}

pub(super) fn add_light<'a>(cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, at: DAffine3) -> Result<()> {
    let (kind, on, color, intensity, position, direction) = match kind {
        Kind::DirectionalLight => {
            let light = nodes::DirectionalLight::read(node)?;
            (LightKind::Directional, light.on, light.color, light.intensity, DVec3::ZERO, light.direction)
        }
        Kind::PointLight => {
            let light = nodes::PointLight::read(node)?;
            (LightKind::Point, light.on, light.color, light.intensity, light.location, DVec3::NEG_Z)
        }
        _ => {
            let light = nodes::SpotLight::read(node)?;
            // Brightness is the cosine from the axis to the power 128 dropOffRate. It counts as full down to 90%.
            let exponent = 128.0 * light.drop_off_rate.clamp(0.0, 1.0);
            let cone = spot(0.9_f64.powf(exponent.recip()).acos(), light.cut_off_angle);
            (cone, light.on, light.color, light.intensity, light.location, light.direction)
        }
    };
    if !on {
        return Ok(());
    }
    let light = Light { kind, color: color.as_vec3(), intensity, attenuation: DVec3::X };
    let placement = Placement {
        name: node.name(),
        properties: Properties::new(),
        at,
        position,
        orientation: facing(direction),
        tracks: Vec::new(),
        place: node.place(),
    };
    viewing::add_light(cx, light, placement)
}

pub(super) fn add_info<'a>(cx: &mut Context<'a, '_>, node: Node<'a>) -> Result<()> {
    let key = node.name().unwrap_or("info".into());
    // Some exporters write `string` once for each line.
    for (_, value) in node.fields().filter(|(field, _)| *field == "string") {
        let texts = value.strings()?;
        if key == "BackgroundColor" && cx.environment.background.is_none() && !cx.is_in_inline() {
            cx.environment.background = plain_sky(&texts.join(" "));
        }
        cx.builder.add_property(key.clone(), texts)?;
    }
    Ok(())
}

/// A sky of one colour, if the text is three numbers.
fn plain_sky(text: &str) -> Option<Background> {
    let words = text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
    let numbers: Vec<f32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let color = unit_color(Vec3::from_array(numbers.try_into().ok()?));
    Some(Background { sky_colors: vec![color], ..Background::default() })
}
