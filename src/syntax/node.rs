//! Nodes and prototypes, and the ways to reach them from a document or a value.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::dialect::{Dialect, Version};
use super::document::{Cursor, Document, NodeId};
use super::items::Kind;
use super::value::{Value, unquote};
use crate::report::{Place, Result};

/// A node. A USE has already become the node that it names.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a>(pub(super) Cursor<'a>);

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl<'a> Node<'a> {
    /// The node that an item is, or is a USE of.
    fn at(cursor: Cursor<'a>) -> Option<Self> {
        match cursor.kind() {
            Kind::Node => Some(Self(cursor)),
            Kind::Use => Some(Self(cursor.document.at(cursor.item().link))),
            _ => None,
        }
    }

    pub fn id(self) -> NodeId {
        self.0.id()
    }

    /// The node's type, such as `Cube`.
    pub fn kind(self) -> &'a str {
        self.0.text()
    }

    /// The name given by DEF.
    pub fn name(self) -> Option<Cow<'a, str>> {
        self.name_as_written().map(unquote)
    }

    pub fn has_quoted_name(self) -> bool {
        self.name_as_written().is_some_and(|name| name.starts_with('"'))
    }

    /// Whether a USE refers to this node.
    pub fn is_shared(self) -> bool {
        self.0.item().is_shared
    }

    /// The version of the file that the node is in.
    pub fn version(self) -> Version {
        self.0.document.version
    }

    /// The major and minor version of that file, if it is X3D.
    pub fn x3d_version(self) -> Option<[u32; 2]> {
        self.0.document.x3d_version
    }

    /// Whether that file has Open Inventor's header.
    pub fn is_inventor(self) -> bool {
        self.0.document.dialect == Dialect::Inventor
    }

    pub fn place(self) -> Place<'a> {
        self.0.place()
    }

    /// Each field as it is written, so one that is written twice comes twice.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let mut members = self.0.members();
        std::iter::from_fn(move || {
            let name = members.find(|member| member.kind() == Kind::Field)?;
            Some((name.text(), Value(members.next()?)))
        })
    }

    /// The value of a field, unless it is no number. Of a field that is written twice, the last counts.
    pub fn value(self, name: &str) -> Option<Value<'a>> {
        let (_, value) = self.fields().filter(|(field, _)| *field == name).last()?;
        (!value.is_undefined()).then_some(value)
    }

    /// The fields that Inventor's `~` marks as having no effect.
    pub fn ignored_fields(self) -> impl Iterator<Item = &'a str> {
        self.0.members().filter(|member| member.kind() == Kind::IgnoredField).map(Cursor::text)
    }

    /// The nodes that stand directly in this one, as in VRML 1.0. A USE without a DEF holds its place as `None`.
    pub fn child_slots(self) -> impl Iterator<Item = Option<Node<'a>>> {
        let mut members = self.0.members();
        std::iter::from_fn(move || {
            loop {
                let member = members.next()?;
                match member.kind() {
                    // The item after one of these is its value, and no child.
                    Kind::Field | Kind::IgnoredField | Kind::Connection => _ = members.next(),
                    Kind::Node | Kind::Use | Kind::Undefined => return Some(Node::at(member)),
                    _ => {}
                }
            }
        })
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.child_slots().flatten()
    }

    /// This node and all that is written inside it, with the targets of any USE.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        self.0.descendants().filter_map(Node::at)
    }

    /// The PROTO or EXTERNPROTO of which this node is an instance.
    pub fn prototype(self) -> Option<Prototype<'a>> {
        let document = self.0.document;
        Prototype::at(document.at(*document.tree.prototype_of.get(&self.0.index)?))
    }

    fn name_as_written(self) -> Option<&'a str> {
        let before = self.0.document.at(self.0.index.checked_sub(1)?);
        (before.kind() == Kind::Name).then(|| before.text())
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Prototype<'a> {
    /// The interface's fields are the defaults, and the body's children are what an instance becomes.
    Defined {
        interface: Node<'a>,
        body: Node<'a>,
    },
    External {
        urls: Value<'a>,
    },
}

impl<'a> Prototype<'a> {
    fn at(cursor: Cursor<'a>) -> Option<Self> {
        match cursor.kind() {
            Kind::Proto => {
                let interface = cursor.document.at(cursor.index + 1);
                Some(Self::Defined { interface: Node(interface), body: Node(interface.after()) })
            }
            Kind::ExternProto => Some(Self::External { urls: Value(cursor.after()) }),
            _ => None,
        }
    }
}

impl<'a> Document<'a> {
    /// The top-level nodes.
    pub fn roots(&'a self) -> impl Iterator<Item = Node<'a>> {
        self.top_level().filter_map(Node::at)
    }

    /// The top-level prototypes, with their names.
    pub fn prototypes(&'a self) -> impl Iterator<Item = (&'a str, Prototype<'a>)> {
        self.top_level().filter_map(|cursor| Some((cursor.text(), Prototype::at(cursor)?)))
    }
}

impl<'a> Value<'a> {
    /// A node, or each of a list. NULL, or a USE without a DEF, holds its place in a list as `None`.
    pub fn node_slots(self) -> Result<SmallVec<[Option<Node<'a>>; 1]>> {
        let mut slots = SmallVec::new();
        let mut parts = self.parts();
        while let Some(part) = parts.next() {
            match part.0.kind() {
                Kind::Node | Kind::Use | Kind::Undefined => slots.push(Node::at(part.0)),
                Kind::Word if part.source() == "NULL" => slots.extend((part != self).then_some(None)),
                Kind::Proto => {}
                Kind::ExternProto => _ = parts.next(),
                _ => return Err(part.mismatch("a node")),
            }
        }
        Ok(slots)
    }

    /// The node that this value is, or the first of a list, if there is one.
    pub fn node(self) -> Option<Node<'a>> {
        self.parts().find_map(|part| Node::at(part.0))
    }
}
