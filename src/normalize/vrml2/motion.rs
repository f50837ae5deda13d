//! A Transform that moves, as nested objects that each have only a translation, a rotation and a scale.
//!
//! VRML's transform is translation, center, rotation, scaleOrientation, scale, and then the inverses of scaleOrientation
//! and of center. What stays still goes into the matrices between the objects, so that most Transforms need only one,
//! whose origin is the pivot.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::animator::changed;
use super::context::Vrml2Context;
use super::prototypes::ResolvedNode;
use crate::build::Motion;
use crate::normalize::context::Context;
use crate::normalize::values::TransformFields;
use crate::report::Result;
use crate::scene::{Keys, Property, Track, Transform};

/// Nested objects, outermost first.
#[derive(Default)]
pub(super) struct Chain {
    /// Each object's motion, and the matrix that places it in the one before.
    pub objects: Vec<(Motion, DAffine3)>,
    /// The matrix that places the Transform's children in the last object.
    pub inside: DAffine3,
}

impl Chain {
    /// The objects of a Transform, unless nothing moves it.
    pub fn of<'a>(
        cx: &mut Vrml2Context<'a, '_, '_>,
        node: ResolvedNode<'a>,
        rest: &TransformFields,
    ) -> Result<Option<Self>> {
        let (origin, translation) = cx.offset_tracks(node, "translation", Property::Translation)?;
        let center = cx.tracks(node, "center", Property::Translation)?;
        let rotation = cx.tracks(node, "rotation", Property::Rotation)?;
        let scale_axes = cx.tracks(node, "scaleOrientation", Property::Rotation)?;
        let scale = cx.tracks(node, "scale", Property::Scale)?;
        if [&translation, &center, &rotation, &scale_axes, &scale].iter().all(|tracks| tracks.is_empty()) {
            return Ok(None);
        }
        let mut chain = Self::default();
        let back_from_center =
            changed(cx, &center, Property::Translation, |center: [f32; 3]| center.map(|number| -number))?;
        chain.inside = DAffine3::from_translation(if center.is_empty() { origin + rest.center } else { origin });
        chain.push(Transform { translation: rest.translation - origin, ..Transform::default() }, translation);
        if !center.is_empty() {
            chain.push(Transform { translation: rest.center, ..Transform::default() }, center);
        }
        chain.last().pose.rotation = rest.rotation;
        chain.last().tracks.extend(rotation);
        chain.add_scale(cx, rest, scale, scale_axes)?;
        if back_from_center.is_empty() {
            chain.inside *= DAffine3::from_translation(-rest.center);
        } else {
            chain.push(Transform { translation: -rest.center, ..Transform::default() }, back_from_center);
        }
        Ok(Some(chain))
    }

    fn add_scale(
        &mut self,
        cx: &mut Context,
        rest: &TransformFields,
        mut scale: Vec<Track>,
        axes: Vec<Track>,
    ) -> Result<()> {
        let is_uniform = |numbers: &[f32]| numbers[0] == numbers[1] && numbers[1] == numbers[2];
        let stays_uniform = is_uniform(rest.scale.as_vec3().as_ref())
            && scale.iter().all(|track| track.keys.values.chunks(3).all(is_uniform));
        let has_own_axes = !stays_uniform && (rest.scale_orientation != DQuat::IDENTITY || !axes.is_empty());
        let is_positive = rest.scale.min_element() > 0.0;
        if !has_own_axes && (is_positive || !scale.is_empty()) {
            self.last().pose.scale = rest.scale;
            self.last().tracks.extend(scale);
            return Ok(());
        }
        if scale.is_empty() && (axes.is_empty() || !has_own_axes) {
            let nothing = DVec3::ZERO;
            self.inside =
                TransformFields { translation: nothing, rotation: DQuat::IDENTITY, center: nothing, ..*rest }.matrix();
            return Ok(());
        }
        if scale.is_empty() && !is_positive {
            // A node may have a negative scale only if it has a track for that.
            let keys = Keys { fractions: vec![0.0, 1.0], values: rest.scale.as_vec3().to_array().repeat(2) };
            scale.push(Track { clock: axes[0].clock, property: Property::Scale, keys: Arc::new(keys) });
        }
        let back = changed(cx, &axes, Property::Rotation, |[x, y, z, w]| [-x, -y, -z, w])?;
        self.push(
            Transform { translation: DVec3::ZERO, rotation: rest.scale_orientation, scale: rest.scale },
            [axes, scale].concat(),
        );
        if back.is_empty() {
            self.inside = DAffine3::from_quat(rest.scale_orientation.inverse());
        } else {
            self.push(Transform { rotation: rest.scale_orientation.inverse(), ..Transform::default() }, back);
        }
        Ok(())
    }

    fn push(&mut self, pose: Transform, tracks: Vec<Track>) {
        self.objects.push((Motion { pose, tracks }, std::mem::take(&mut self.inside)));
    }

    fn last(&mut self) -> &mut Motion {
        &mut self.objects.last_mut().expect("a chain starts with its translation").0
    }
}
