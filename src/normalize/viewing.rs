//! Cameras and lights, once a reader has their fields.

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{DAffine3, DQuat, DVec3};

use super::context::Context;
use super::values::unit_color;
use crate::build::{Motion, SceneBuilder, SourceId};
use crate::report::{Place, Result, WarningCode};
use crate::scene::{Camera, Light, LightKind, Properties, Track, Transform};

/// Where a camera or a light stands, and what it is called.
pub(super) struct Placement<'a> {
    pub name: Option<Cow<'a, str>>,
    pub properties: Properties,
    /// From the coordinates that its fields are in to those of the current object.
    pub at: DAffine3,
    pub position: DVec3,
    /// Turns -Z to where it faces.
    pub orientation: DQuat,
    /// How its position, its orientation and its light change.
    pub tracks: Vec<Track>,
    pub place: Place<'a>,
}

impl<'a> Placement<'a> {
    /// Makes its object, in which `fill` puts the camera or the light.
    fn add(self, builder: &mut SceneBuilder<'a, '_>, fill: impl FnOnce(&mut SceneBuilder) -> Result<()>) -> Result<()> {
        let mut at = self.at;
        let pose = Transform { translation: self.position, rotation: self.orientation, scale: DVec3::ONE };
        builder.open(self.name)?;
        builder.add_missing_properties(self.properties)?;
        fill(builder)?;
        if self.tracks.is_empty() {
            at *= pose.matrix();
        } else {
            builder.set_motion(Motion { pose, tracks: self.tracks })?;
        }
        builder.close(SourceId::default(), at).map(drop)
    }
}

/// The orientation of a light that shines in this direction.
pub(super) fn facing(direction: DVec3) -> DQuat {
    DQuat::from_rotation_arc(DVec3::NEG_Z, direction.normalize_or(DVec3::NEG_Z))
}

/// A spot's cone, from the half angles at which it starts to fade and at which it ends.
pub(super) fn spot(inner: f64, outer: f64) -> LightKind {
    let outer = outer.clamp(1e-3, FRAC_PI_2);
    LightKind::Spot { inner: inner.clamp(0.0, outer), outer }
}

/// A viewer starts from the first camera of the input itself that `may_be_entry`.
pub(super) fn add_camera<'a>(
    cx: &mut Context<'a, '_>,
    written: Camera,
    may_be_entry: bool,
    placement: Placement<'a>,
) -> Result<()> {
    let camera = match written {
        Camera::Perspective { field_of_view } if !(1e-6..PI - 1e-6).contains(&field_of_view) => {
            Camera::Perspective { field_of_view: FRAC_PI_4 }
        }
        Camera::Orthographic { height } if height <= 0.0 => Camera::Orthographic { height: 2.0 },
        usable => usable,
    };
    if camera != written {
        let message = "a camera's view is too wide or too narrow, and the default was used";
        cx.diagnostics.warn(WarningCode::BadValue, message, placement.place);
    }
    let may_be_entry = may_be_entry && !cx.is_in_inline();
    placement.add(&mut cx.builder, |builder| builder.set_camera(camera, may_be_entry))
}

pub(super) fn add_light<'a>(cx: &mut Context<'a, '_>, written: Light, placement: Placement<'a>) -> Result<()> {
    let light = Light {
        kind: written.kind,
        color: unit_color(written.color),
        intensity: written.intensity.clamp(0.0, 1.0),
        attenuation: written.attenuation.max(DVec3::ZERO),
    };
    if (light.color, light.intensity) != (written.color, written.intensity) {
        let message = "a light's colour or intensity was brought into the range 0 to 1";
        cx.diagnostics.warn(WarningCode::BadValue, message, placement.place);
    }
    placement.add(&mut cx.builder, |builder| builder.set_light(light))
}
