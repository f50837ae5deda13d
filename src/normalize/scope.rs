//! What each IS stands for. The body of a PROTO is never copied: it is read in the scope of one instance.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{Node, Value};

/// What a PROTO declares.
pub(super) struct Interface<'a> {
    /// Each field with its position and its default.
    pub fields: FxHashMap<&'a str, (usize, Value<'a>)>,
    pub events: FxHashSet<&'a str>,
}

impl Interface<'_> {
    /// Whether it has this name, or the `field` of which that name is an event.
    pub fn declares(&self, name: &str, field: &str) -> bool {
        self.fields.contains_key(name) || self.fields.contains_key(field) || self.events.contains(name)
    }
}

pub(super) struct Instance<'a> {
    pub interface: &'a Interface<'a>,
    /// The fields that the instance gives a value, sorted by name.
    pub arguments: Vec<(&'a str, Argument<'a>)>,
    /// The instance's own node, if events pass in or around its body. Such an instance has a scope to itself.
    pub caller: Option<Scoped<'a>>,
}

/// The instance in whose body a node stands, if any. Instances with the same arguments have the same scope.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a>(pub Option<&'a Instance<'a>>);

impl<'a> Scope<'a> {
    /// The value of one of the PROTO's fields.
    pub fn look_up(self, name: &str) -> Option<Argument<'a>> {
        let Instance { interface, arguments, .. } = self.0?;
        if let Ok(found) = arguments.binary_search_by_key(&name, |(name, _)| name) {
            return Some(arguments[found].1);
        }
        let &(_, value) = interface.fields.get(name)?;
        // A route in the body may end at a node in a default value, which then belongs to this instance alone.
        let scope = if self.caller().is_some() { self } else { Scope::default() };
        Some(Argument { value, scope, is_passed_in: true })
    }

    pub fn caller(self) -> Option<Scoped<'a>> {
        self.0?.caller
    }

    fn address(self) -> usize {
        self.0.map_or(0, |instance| std::ptr::from_ref(instance).addr())
    }
}

impl PartialEq for Scope<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Scope<'_> {}

impl Hash for Scope<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

/// The value of a field, once any IS has been followed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Argument<'a> {
    pub value: Value<'a>,
    /// The scope that the nodes in the value are read in.
    pub scope: Scope<'a>,
    /// Whether it came through an IS that may bring it to other places too.
    pub is_passed_in: bool,
}

/// A node as one instance sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scoped<'a> {
    pub node: Node<'a>,
    pub scope: Scope<'a>,
}

impl<'a> From<Node<'a>> for Scoped<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { node, scope: Scope::default() }
    }
}

impl<'a> Scoped<'a> {
    /// Whether an event may reach the node. This is the quick test, which files without routes never get past.
    pub fn may_get_events(self) -> bool {
        self.node.is_routed() || self.scope.caller().is_some()
    }

    /// Whether a route ends or starts at the node, or an IS may carry one to it.
    pub fn is_tied_to_events(self) -> bool {
        let has_is = || self.node.fields().any(|(_, value)| value.parameter().is_some());
        self.node.is_routed() || self.scope.caller().is_some() && has_is()
    }

    /// The fields that have a usable value, in the order that they are written.
    pub fn arguments(self) -> impl Iterator<Item = (&'a str, Argument<'a>)> {
        self.node.fields().filter_map(move |(name, value)| match value.parameter() {
            Some(parameter) => Some((name, self.scope.look_up(parameter)?)),
            None if value.is_undefined() => None,
            None => Some((name, Argument { value, scope: self.scope, is_passed_in: false })),
        })
    }
}
