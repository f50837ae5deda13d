//! Keeps the lists of points, colours and the like that more than one shape reads, so that each is decoded once.

use std::any::Any;
use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Item, List};
use crate::report::Result;
use crate::scene::far::Points;
use crate::syntax::NodeId;

/// Shorter lists are quicker to decode again than to keep.
const LONG_BYTES: usize = 256;

/// About what a list of indices spends on one of them.
const BYTES_PER_CORNER: usize = 6;

/// About how many corners a shape gets from a list, judged before it is decoded.
pub(super) fn corners_in(list: List<impl Item>) -> usize {
    list.text_bytes() / BYTES_PER_CORNER
}

/// A list that is either decoded, or left for the thread that makes its shape.
pub(super) enum LazyList<'a, T: Item> {
    Decoded(Arc<Vec<T>>),
    Written(List<'a, T>),
}

impl<T: Item> LazyList<'_, T> {
    pub fn decode(&self) -> Result<Cow<'_, [T]>> {
        match self {
            Self::Decoded(items) => Ok(Cow::Borrowed(items)),
            Self::Written(list) => list.items(),
        }
    }
}

/// A list of points that is either decoded, or left for the thread that makes its shape.
pub(super) enum LazyPoints<'a> {
    Decoded(Arc<Points<'a>>),
    Written(List<'a, Vec3>),
}

impl LazyPoints<'_> {
    pub fn decode(&self) -> Result<Points<'_>> {
        match self {
            Self::Decoded(points) => {
                Ok(Points { rounded: Cow::Borrowed(&points.rounded), exact: points.exact.clone() })
            }
            Self::Written(list) => list.points(),
        }
    }
}

#[derive(Default)]
pub(super) struct ListCache<'a> {
    points: FxHashMap<NodeId, Arc<Points<'a>>>,
    decoded: FxHashMap<NodeId, Arc<dyn Any + Send + Sync>>,
    /// Long lists that one shape has taken to decode for itself.
    handed_over: FxHashSet<NodeId>,
}

impl<'a> ListCache<'a> {
    pub fn get<T: Item>(&mut self, list: List<T>) -> Result<Arc<Vec<T>>> {
        let Some(value) = list.written.filter(|_| list.text_bytes() >= LONG_BYTES) else {
            return list.decode().map(Arc::new);
        };
        if let Some(Ok(known)) = self.decoded.get(&value.id()).map(|known| Arc::clone(known).downcast()) {
            return Ok(known);
        }
        let items = Arc::new(list.decode()?);
        self.decoded.insert(value.id(), items.clone());
        Ok(items)
    }

    /// A list for a shape of about this many `corners`.
    pub fn get_lazy<T: Item>(&mut self, list: List<'a, T>, corners: usize) -> Result<LazyList<'a, T>> {
        match self.key_for(list, corners) {
            Some(_) => self.get(list).map(LazyList::Decoded),
            None => Ok(LazyList::Written(list)),
        }
    }

    /// A list of points for a shape of about this many `corners`.
    pub fn get_points(&mut self, list: List<'a, Vec3>, corners: usize) -> Result<LazyPoints<'a>> {
        let Some(id) = self.key_for(list, corners) else { return Ok(LazyPoints::Written(list)) };
        let points = match self.points.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(Arc::new(list.points()?)),
        };
        Ok(LazyPoints::Decoded(Arc::clone(points)))
    }

    /// The key to keep a list under, unless the shape is to decode it for itself. Most lists serve one shape, so the
    /// first shape to ask does that, unless it is far too small to use all of the list.
    fn key_for(&mut self, list: List<impl Item>, corners: usize) -> Option<NodeId> {
        const MOST_BYTES_PER_CORNER: usize = 256;
        let id = list.written?.id();
        let bytes = list.text_bytes();
        let is_shapes_own =
            bytes < LONG_BYTES || bytes <= corners.saturating_mul(MOST_BYTES_PER_CORNER) && self.handed_over.insert(id);
        (!is_shapes_own).then_some(id)
    }
}
