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
pub(super) struct Lists<'a> {
    long: FxHashMap<NodeId, Rc<dyn Any>>,
    /// Short lists by their text, for fields that exporters write the same for shape after shape.
    repeated: FxHashMap<&'a str, Rc<dyn Any>>,
}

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

impl<'a> Lists<'a> {
    /// Shorter lists are quicker to decode again than to keep.
    const LONG_BYTES: usize = 256;
    const MOST_REPEATED: usize = 4096;

    pub fn get<V: Pod>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<List<V>> {
        self.decode(node.and_then(|node| node.value(field)), false)
    }

    /// The same, for a field that is likely to be written again just as it is here.
    pub fn get_repeated<V: Pod>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<List<V>> {
        self.decode(node.and_then(|node| node.value(field)), true)
    }

    #[inline]
    fn decode<V: Pod>(&mut self, value: Option<Value<'a>>, may_repeat: bool) -> Result<List<V>> {
        let Some(value) = value else { return Ok(List(None)) };
        let (text, is_long) = (value.source(), value.source().len() >= Self::LONG_BYTES);
        let may_repeat = may_repeat && value.is_number();
        let known =
            if is_long { self.long.get(&value.id()) } else { may_repeat.then(|| self.repeated.get(text)).flatten() };
        if let Some(Ok(list)) = known.map(|list| Rc::clone(list).downcast()) {
            return Ok(List(Some(list)));
        }
        let list = Rc::new(value.vectors()?);
        if is_long {
            self.long.insert(value.id(), list.clone());
        } else if may_repeat && self.repeated.len() < Self::MOST_REPEATED {
            self.repeated.insert(text, list.clone());
        }
        Ok(List(Some(list)))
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
