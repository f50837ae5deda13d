//! The viewpoints and lights of VRML 2.0.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};

use super::animator::changed;
use super::context::Vrml2Context;
use super::nodes::{self, Kind};
use super::prototypes::ResolvedNode;
use crate::normalize::values::unit;
use crate::normalize::viewing::{self, Placement, facing, spot};
use crate::report::Result;
use crate::scene::{Camera, Light, LightKind, Property};

pub(super) fn add_viewpoint<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    name: Option<Cow<'a, str>>,
    at: DAffine3,
) -> Result<()> {
    let nodes::Viewpoint { position, orientation, field_of_view, description, .. } = nodes::Viewpoint::read(node)?;
    let name = name.or(description.decode()?.into_iter().next()).filter(|name| !name.is_empty());
    let (origin, mut tracks) = cx.offset_tracks(node, "position", Property::Translation)?;
    let at = at * DAffine3::from_translation(origin);
    let position = position - origin;
    tracks.extend(cx.tracks(node, "orientation", Property::Rotation)?);
    let placement = Placement { name, at, position, orientation, tracks, place: node.place() };
    viewing::add_camera(cx, Camera::Perspective { field_of_view }, true, placement)
}

pub(super) fn add_light<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    name: Option<Cow<'a, str>>,
    at: DAffine3,
) -> Result<()> {
    let LightFields { on, light, position, direction } = LightFields::read(node)?;
    if !on {
        return Ok(());
    }
    let (origin, mut tracks) = cx.offset_tracks(node, "location", Property::Translation)?;
    let at = at * DAffine3::from_translation(origin);
    let position = position - origin;
    let directions = cx.tracks(node, "direction", Property::Translation)?;
    tracks.extend(changed(cx, &directions, Property::Rotation, |direction| {
        facing(Vec3::from_array(direction).as_dvec3()).as_quat().normalize().to_array()
    })?);
    for (field, property) in [("color", Property::LightColor), ("intensity", Property::LightIntensity)] {
        let written = cx.tracks(node, field, property)?;
        tracks.extend(changed(cx, &written, property, |[number]| [unit(number)])?);
    }
    let placement = Placement { name, at, position, orientation: facing(direction), tracks, place: node.place() };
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
                    kind: spot(fields.beam_width, fields.cut_off_angle),
                    color: fields.color.as_vec3(),
                    intensity: fields.intensity,
                    attenuation: fields.attenuation,
                };
                Self { on: fields.on, light, position: fields.location, direction: fields.direction }
            }
        })
    }
}
