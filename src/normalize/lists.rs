//! Lists of points, colours and the like, which are kept once decoded if more than one shape reads them.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::Result;
use crate::syntax::{Fields, NodeId, Value};

/// Shorter lists are quicker to decode again than to keep.
const LONG_BYTES: usize = 256;

/// Longer lists keep several cores busy by themselves, and are too costly to decode twice.
const HUGE_BYTES: usize = 512 << 10;

const MOST_REPEATED: usize = 4096;

/// What a list of indices is taken to spend on one, before it is decoded.
const BYTES_PER_CORNER: usize = 6;

#[derive(Default)]
pub(super) struct Lists<'a> {
    long: FxHashMap<NodeId, Arc<dyn Any + Send + Sync>>,
    /// Long lists that one shape has taken to decode for itself.
    handed_over: FxHashSet<NodeId>,
    /// Short lists by their text, for fields that exporters write the same for shape after shape.
    repeated: FxHashMap<&'a str, Arc<dyn Any + Send + Sync>>,
}

pub(super) trait Vector: Pod + Send + Sync {}

impl<V: Pod + Send + Sync> Vector for V {}

/// A list of vectors, or the lack of the field that would hold it.
pub(super) struct List<V>(Option<Arc<Vec<V>>>);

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

/// A list that may still be text, so that the thread that makes its shape decodes it.
pub(super) enum LazyList<'a, V> {
    Decoded(List<V>),
    Written(Value<'a>),
}

impl<V: Vector> LazyList<'_, V> {
    pub fn decode(self) -> Result<List<V>> {
        match self {
            Self::Decoded(list) => Ok(list),
            Self::Written(value) => Ok(List(Some(Arc::new(value.vectors()?)))),
        }
    }
}

/// About how many corners a shape gets from the list in `field`.
pub(super) fn corners_in<'a>(node: Option<impl Fields<'a>>, field: &str) -> usize {
    node.and_then(|node| node.value(field)).map_or(0, |list| list.source().len() / BYTES_PER_CORNER)
}

impl<'a> Lists<'a> {
    pub fn get<V: Vector>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<List<V>> {
        self.decode(node.and_then(|node| node.value(field)), false)
    }

    /// The same, for a field that is likely to be written again just as it is here.
    pub fn get_repeated<V: Vector>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<List<V>> {
        self.decode(node.and_then(|node| node.value(field)), true)
    }

    /// The same, for a field that most often serves one shape.
    pub fn get_lazy<V: Vector>(&mut self, node: Option<impl Fields<'a>>, field: &str) -> Result<LazyList<'a, V>> {
        let mut can_wait = |value: Value| match value.source().len() {
            ..LONG_BYTES => true,
            LONG_BYTES..HUGE_BYTES => self.handed_over.insert(value.id()),
            HUGE_BYTES.. => false,
        };
        match node.and_then(|node| node.value(field)) {
            Some(value) if can_wait(value) => Ok(LazyList::Written(value)),
            value => self.decode(value, false).map(LazyList::Decoded),
        }
    }

    #[inline]
    fn decode<V: Vector>(&mut self, value: Option<Value<'a>>, may_repeat: bool) -> Result<List<V>> {
        let Some(value) = value else { return Ok(List(None)) };
        let (text, is_long) = (value.source(), value.source().len() >= LONG_BYTES);
        let may_repeat = may_repeat && value.is_number();
        let known =
            if is_long { self.long.get(&value.id()) } else { may_repeat.then(|| self.repeated.get(text)).flatten() };
        if let Some(Ok(list)) = known.map(|list| Arc::clone(list).downcast()) {
            return Ok(List(Some(list)));
        }
        let list = Arc::new(value.vectors()?);
        if is_long {
            self.long.insert(value.id(), list.clone());
        } else if may_repeat && self.repeated.len() < MOST_REPEATED {
            self.repeated.insert(text, list.clone());
        }
        Ok(List(Some(list)))
    }
}
