//! Field values that both versions read alike: long lists, colours, sizes and transforms.

use std::any::Any;
use std::rc::Rc;

use bytemuck::Pod;
use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::Normalizer;
use crate::report::{Place, Result, WarningCode};
use crate::syntax::{Fields, NodeId, Value};

/// Decodes each long list once, however many shapes index it.
#[derive(Default)]
pub(super) struct Lists(FxHashMap<NodeId, Rc<dyn Any>>);

/// A list of vectors, or the lack of the field that would hold it.
pub(super) struct List<V>(Option<Rc<Vec<V>>>);

impl<V> List<V> {
    pub fn or<'l>(&'l self, default: &'l [V]) -> &'l [V] {
        self.0.as_deref().map_or(default, Vec::as_slice)
    }

    pub fn values(&self) -> &[V] {
        self.or(&[])
    }

    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }
}

impl Lists {
    /// Shorter lists are quicker to decode again than to keep.
    const KEPT_FROM_BYTES: usize = 256;

    pub fn get<'a, V: Pod>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<List<V>> {
        node.and_then(|node| node.value(field)).map(|value| self.decode(value)).transpose().map(List)
    }

    fn decode<V: Pod>(&mut self, value: Value) -> Result<Rc<Vec<V>>> {
        if value.source().len() < Self::KEPT_FROM_BYTES {
            return value.vectors().map(Rc::new);
        }
        if let Some(Ok(list)) = self.0.get(&value.id()).map(|list| Rc::clone(list).downcast()) {
            return Ok(list);
        }
        let list = Rc::new(value.vectors()?);
        self.0.insert(value.id(), list.clone());
        Ok(list)
    }
}

/// Brings a number into the range from 0 to 1. NaN becomes 0.
pub(super) fn unit(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

pub(super) fn unit_color(color: Vec3) -> Vec3 {
    color.map(unit)
}

/// The matrix of a Transform node, whose scale the two versions name differently.
pub(super) fn transform<'a>(node: impl Fields<'a>, scale_field: &str) -> Result<DAffine3> {
    let center = node.vec3("center", DVec3::ZERO)?;
    let axes = DAffine3::from_quat(node.rotation("scaleOrientation")?);
    let scale = axes * DAffine3::from_scale(node.vec3(scale_field, DVec3::ONE)?) * axes.inverse();
    let place = DAffine3::from_rotation_translation(
        node.rotation("rotation")?,
        node.vec3("translation", DVec3::ZERO)? + center,
    );
    Ok(place * scale * DAffine3::from_translation(-center))
}

impl Normalizer<'_, '_> {
    /// A radius or a length, which cannot be negative.
    pub(super) fn size(&mut self, size: f64, place: Place) -> f32 {
        if size < 0.0 {
            self.warn(WarningCode::BadValue, "a negative size was taken as positive", place);
        }
        size.abs() as f32
    }

    pub(super) fn warn_clamped(&mut self, place: Place) {
        self.warn(
            WarningCode::BadValue,
            "a colour, shininess or transparency was brought into the range 0 to 1",
            place,
        );
    }
}
