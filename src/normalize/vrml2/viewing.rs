//! The viewpoints and lights of VRML 2.0.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};

use super::animator::changed;
use super::links::Links;
use super::nodes::{self, Kind};
use super::prototypes::Standard;
use crate::normalize::context::Context;
use crate::normalize::values::unit;
use crate::normalize::viewing::{self, Placement, facing, spot};
use crate::report::Result;
use crate::scene::{Camera, Light, LightKind, Property};

pub(super) fn add_viewpoint<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    node: Standard<'a>,
    name: Option<Cow<'a, str>>,
    at: DAffine3,
) -> Result<()> {
    let nodes::Viewpoint { position, orientation, field_of_view, description, .. } = nodes::Viewpoint::read(node)?;
    let name = name.or(description.decode()?.into_iter().next()).filter(|name| !name.is_empty());
    let (origin, mut tracks) = links.offset_tracks(cx, node, "position", Property::Translation)?;
    let (at, position) = (at * DAffine3::from_translation(origin), position - origin);
    tracks.extend(links.tracks(cx, node, "orientation", Property::Rotation)?);
    let placement = Placement { name, at, position, orientation, tracks, place: node.scoped.node.place() };
    viewing::add_camera(cx, Camera::Perspective { field_of_view }, true, placement)
}

pub(super) fn add_light<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    node: Standard<'a>,
    name: Option<Cow<'a, str>>,
    at: DAffine3,
) -> Result<()> {
    let light =
        |kind, color: DVec3, intensity, attenuation| Light { kind, color: color.as_vec3(), intensity, attenuation };
    let (on, light, position, direction) = match node.kind {
        Kind::DirectionalLight => {
            let nodes::DirectionalLight { on, color, intensity, direction, .. } = nodes::DirectionalLight::read(node)?;
            (on, light(LightKind::Directional, color, intensity, DVec3::X), DVec3::ZERO, direction)
        }
        Kind::PointLight => {
            let nodes::PointLight { on, color, intensity, location, attenuation, .. } = nodes::PointLight::read(node)?;
            (on, light(LightKind::Point, color, intensity, attenuation), location, DVec3::NEG_Z)
        }
        _ => {
            let fields = nodes::SpotLight::read(node)?;
            let cone = spot(fields.beam_width, fields.cut_off_angle);
            (
                fields.on,
                light(cone, fields.color, fields.intensity, fields.attenuation),
                fields.location,
                fields.direction,
            )
        }
    };
    if !on {
        return Ok(());
    }
    let (origin, mut tracks) = links.offset_tracks(cx, node, "location", Property::Translation)?;
    let (at, position) = (at * DAffine3::from_translation(origin), position - origin);
    let directions = links.tracks(cx, node, "direction", Property::Translation)?;
    tracks.extend(changed(cx, &directions, Property::Rotation, |direction| {
        facing(Vec3::from_array(direction).as_dvec3()).as_quat().normalize().to_array()
    })?);
    for (field, property) in [("color", Property::LightColor), ("intensity", Property::LightIntensity)] {
        let written = links.tracks(cx, node, field, property)?;
        tracks.extend(changed(cx, &written, property, |[number]| [unit(number)])?);
    }
    let placement =
        Placement { name, at, position, orientation: facing(direction), tracks, place: node.scoped.node.place() };
    viewing::add_light(cx, light, placement)
}
