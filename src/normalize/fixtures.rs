//! Cameras and lights, whose fields the two versions mostly share.

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{DAffine3, DQuat, DVec3};

use super::Normalizer;
use super::values::unit_color;
use crate::report::{Place, Result, WarningCode};
use crate::scene::{Camera, Light, LightKind};
use crate::syntax::Fields;

/// A spot's cone, from the half angles at which it starts to fade and at which it ends.
pub(super) fn spot(inner: f64, outer: f64) -> LightKind {
    let outer = outer.clamp(1e-3, FRAC_PI_2);
    LightKind::Spot { inner: inner.clamp(0.0, outer), outer }
}

/// A camera or light that has been read, but for the fields that it shares with the other version's.
pub(super) struct Mount<'m> {
    pub name: Option<Cow<'m, str>>,
    pub default_position: DVec3,
    pub at: DAffine3,
    pub place: Place<'m>,
}

impl Normalizer<'_, '_> {
    pub(super) fn add_camera<'n>(&mut self, node: impl Fields<'n>, camera: Camera, mount: Mount) -> Result<()> {
        let usable = match camera {
            Camera::Perspective { field_of_view } if !(1e-6..PI - 1e-6).contains(&field_of_view) => {
                Camera::Perspective { field_of_view: FRAC_PI_4 }
            }
            Camera::Orthographic { height } if height <= 0.0 => Camera::Orthographic { height: 2.0 },
            usable => usable,
        };
        if usable != camera {
            self.warn(
                WarningCode::BadValue,
                "a camera's view is too wide or too narrow, and the default was used",
                mount.place,
            );
        }
        let pose = DAffine3::from_rotation_translation(
            node.rotation("orientation")?,
            node.vec3("position", mount.default_position)?,
        );
        self.add_fixture(Some(usable), None, mount, pose)
    }

    pub(super) fn add_light<'n>(&mut self, node: impl Fields<'n>, kind: LightKind, mount: Mount) -> Result<()> {
        if !node.boolean("on", true)? {
            return Ok(());
        }
        let (color, intensity) = (node.vec3("color", DVec3::ONE)?.as_vec3(), node.float("intensity", 1.0)?);
        let light = Light {
            kind,
            color: unit_color(color),
            intensity: intensity.clamp(0.0, 1.0),
            attenuation: node.vec3("attenuation", DVec3::X)?.max(DVec3::ZERO),
        };
        if (light.color, light.intensity) != (color, intensity) {
            self.warn(
                WarningCode::BadValue,
                "a light's colour or intensity was brought into the range 0 to 1",
                mount.place,
            );
        }
        let position =
            if kind == LightKind::Directional { DVec3::ZERO } else { node.vec3("location", mount.default_position)? };
        let direction = node.vec3("direction", DVec3::NEG_Z)?.normalize_or(DVec3::NEG_Z);
        let pose = DAffine3::from_rotation_translation(DQuat::from_rotation_arc(DVec3::NEG_Z, direction), position);
        self.add_fixture(None, Some(light), mount, pose)
    }

    fn add_fixture(
        &mut self,
        camera: Option<Camera>,
        light: Option<Light>,
        mount: Mount,
        pose: DAffine3,
    ) -> Result<()> {
        self.open_object(mount.name)?;
        self.change_object(move |objects| objects.set_fixture(camera, light))?;
        self.close_object(0, mount.at * pose).map(drop)
    }
}
