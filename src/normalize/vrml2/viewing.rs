//! The viewpoints and lights of VRML 2.0.

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::animator::changed;
use super::context::Vrml2Context;
use super::curves::{MOST_KEYS_PER_TURN, turning_to};
use super::nodes::{self, Kind};
use super::prototypes::ResolvedNode;
use crate::build::bytes_of;
use crate::normalize::values::unit;
use crate::normalize::viewing::{self, Placement, facing, spot};
use crate::report::Result;
use crate::scene::{Camera, Light, LightKind, Properties, Property, Track};

pub(super) fn add_viewpoint<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    name: Option<Cow<'a, str>>,
    mut properties: Properties,
    at: DAffine3,
) -> Result<()> {
    let nodes::Viewpoint { position, orientation, field_of_view, description, .. } = nodes::Viewpoint::read(node)?;
    let description = description.decode()?.into_iter().next().filter(|text| !text.is_empty());
    properties.extend(description.as_deref().map(|text| ("description".into(), text.into())));
    let name = name.filter(|name| !name.is_empty()).or(description);
    let (origin, mut tracks) = cx.offset_tracks(node, "position", Property::Translation)?;
    let at = at * DAffine3::from_translation(origin);
    let position = position - origin;
    tracks.extend(cx.tracks(node, "orientation", Property::Rotation)?);
    let placement = Placement { name, properties, at, position, orientation, tracks, place: node.place() };
    viewing::add_camera(cx, Camera::Perspective { field_of_view: field_of_view.radians }, true, placement)
}

pub(super) fn add_light<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    name: Option<Cow<'a, str>>,
    properties: Properties,
    at: DAffine3,
) -> Result<()> {
    let LightFields { on, light, position, direction } = LightFields::read(node)?;
    if !on {
        return Ok(());
    }
    let (origin, mut tracks) = cx.offset_tracks(node, "location", Property::Translation)?;
    let at = at * DAffine3::from_translation(origin);
    let position = position - origin;
    for Track { clock, keys, .. } in cx.tracks(node, "direction", Property::Translation)? {
        cx.builder
            .spend(bytes_of::<(f32, [f32; 4])>(MOST_KEYS_PER_TURN * keys.fractions.len() as u64), node.place())?;
        tracks.push(Track { clock, property: Property::Rotation, keys: Arc::new(turning_to(&keys)) });
    }
    for (field, property) in [("color", Property::LightColor), ("intensity", Property::LightIntensity)] {
        let written = cx.tracks(node, field, property)?;
        tracks.extend(changed(cx, &written, property, |[number]| [unit(number)])?);
    }
    let placement =
        Placement { name, properties, at, position, orientation: facing(direction), tracks, place: node.place() };
    viewing::add_light(cx, light, placement)
}

/// What the three kinds of light have in common.
struct LightFields {
    on: bool,
    light: Light,
    position: DVec3,
    direction: DVec3,
}

impl LightFields {
    fn read(node: ResolvedNode) -> Result<Self> {
        Ok(match node.kind {
            Kind::DirectionalLight => {
                let nodes::DirectionalLight { on, color, intensity, direction, .. } =
                    nodes::DirectionalLight::read(node)?;
                let light =
                    Light { kind: LightKind::Directional, color: color.as_vec3(), intensity, attenuation: DVec3::X };
                Self { on, light, position: DVec3::ZERO, direction }
            }
            Kind::PointLight => {
                let nodes::PointLight { on, color, intensity, location, attenuation, .. } =
                    nodes::PointLight::read(node)?;
                let light = Light { kind: LightKind::Point, color: color.as_vec3(), intensity, attenuation };
                Self { on, light, position: location, direction: DVec3::NEG_Z }
            }
            _ => {
                let fields = nodes::SpotLight::read(node)?;
                let light = Light {
                    kind: cone_of(node, &fields),
                    color: fields.color.as_vec3(),
                    intensity: fields.intensity,
                    attenuation: fields.attenuation,
                };
                Self { on: fields.on, light, position: fields.location, direction: fields.direction }
            }
        })
    }
}

/// The angles that are not written have the defaults of the file's version.
fn cone_of(node: ResolvedNode, fields: &nodes::SpotLight) -> LightKind {
    let (inner, outer) = match node.scoped.node.x3d_version() {
        Some(version) if version >= [4, 0] => (3.0 * PI / 16.0, FRAC_PI_2),
        Some(version) if version >= [3, 3] => (FRAC_PI_4, FRAC_PI_2),
        _ => (FRAC_PI_2, FRAC_PI_4),
    };
    let inner = fields.beam_width.map_or(inner, |angle| angle.radians);
    let outer = fields.cut_off_angle.map_or(outer, |angle| angle.radians);
    spot(inner, outer)
}
