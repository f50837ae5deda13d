//! Keeps the lists of points, colours and the like that more than one shape reads, so that each is decoded once.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Item, List};
use crate::report::Result;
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
            Self::Written(list) => list.decode().map(Cow::Owned),
        }
    }
}

#[derive(Default)]
pub(super) struct ListCache {
    decoded: FxHashMap<NodeId, Arc<dyn Any + Send + Sync>>,
    /// Long lists that one shape has taken to decode for itself.
    handed_over: FxHashSet<NodeId>,
}

impl ListCache {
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

    /// A list for a shape of about this many `corners`. Most lists serve one shape, so the first shape to ask decodes the
    /// list for itself, unless it is far too small to use all of it.
    pub fn get_lazy<'a, T: Item>(&mut self, list: List<'a, T>, corners: usize) -> Result<LazyList<'a, T>> {
        const MOST_BYTES_PER_CORNER: usize = 256;
        let is_shapes_own = match list.written {
            Some(value) if list.text_bytes() >= LONG_BYTES => {
                list.text_bytes() <= corners * MOST_BYTES_PER_CORNER && self.handed_over.insert(value.id())
            }
            _ => true,
        };
        if is_shapes_own { Ok(LazyList::Written(list)) } else { self.get(list).map(LazyList::Decoded) }
    }
}
