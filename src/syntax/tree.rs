//! The syntax tree. It is stored flat, in text order, as spans of the text, and read through [`Node`] and [`Value`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::grammar::Version;
use super::value::{Value, unquote};
use crate::report::{Error, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A DEF name, which stands before its node.
    Name,
    /// A node's type, followed by its fields and children.
    Node,
    Use,
    /// A USE of a name that has no DEF.
    Undefined,
    /// A field's name, followed by its value.
    Field,
    /// Numbers without brackets.
    Numbers,
    NumberList,
    String,
    Word,
    List,
    Is,
    /// A prototype's name, followed by its `Interface` and `Body`.
    Proto,
    Interface,
    Body,
    /// An external prototype's name, followed by its URLs.
    ExternProto,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub kind: Kind,
    /// Whether a USE refers to this node.
    pub shared: bool,
    pub start: u32,
    pub end: u32,
    /// For a USE, its node. Otherwise the first item that is not part of this one.
    pub link: u32,
}

impl Item {
    /// The first item that is not part of this one, which stands at `index`.
    fn after(self, index: u32) -> u32 {
        if self.kind == Kind::Use { index + 1 } else { self.link }
    }

    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub items: Vec<Item>,
    pub prototype_of: FxHashMap<u32, u32>,
    pub routes: usize,
}

/// A parsed file.
pub(crate) struct Document<'a> {
    pub text: &'a str,
    pub file: Option<&'a Path>,
    pub version: Version,
    pub has_header: bool,
    /// The syntax error, if the text ends in the middle of a node.
    pub cut_off: Option<Error>,
    pub(super) tree: Tree,
}

impl<'a> Document<'a> {
    /// The top-level nodes.
    pub fn roots(&'a self) -> impl Iterator<Item = Node<'a>> {
        self.top_level().filter_map(Cursor::as_node)
    }

    /// The top-level prototypes, with their names.
    pub fn prototypes(&'a self) -> impl Iterator<Item = (&'a str, Prototype<'a>)> {
        self.top_level().filter_map(|at| Some((at.text(), at.as_prototype()?)))
    }

    /// How many nodes of each type are written, at any depth.
    pub fn node_counts(&'a self) -> BTreeMap<String, usize> {
        let count = |items: &[Item]| {
            let mut counts = FxHashMap::<&str, usize>::default();
            items
                .iter()
                .filter(|item| item.kind == Kind::Node)
                .for_each(|node| *counts.entry(node.text(self.text)).or_default() += 1);
            counts
        };
        let mut total = BTreeMap::new();
        for (kind, count) in self.tree.items.par_chunks(1 << 16).map(count).collect::<Vec<_>>().into_iter().flatten() {
            *total.entry(kind.to_owned()).or_default() += count;
        }
        total
    }

    pub fn end(&self) -> Place<'a> {
        Place { file: self.file, text: self.text, offset: self.text.trim_end().len() }
    }

    /// Each USE that has no DEF.
    pub fn undefined_names(&'a self) -> impl Iterator<Item = (&'a str, Place<'a>)> {
        self.all(Kind::Undefined).map(|at| (at.text(), at.place()))
    }

    pub fn routes(&self) -> usize {
        self.tree.routes
    }

    fn top_level(&'a self) -> Siblings<'a> {
        Siblings { next: Cursor { document: self, index: 0 }, end: self.tree.items.len() as u32 }
    }

    fn all(&'a self, kind: Kind) -> impl Iterator<Item = Cursor<'a>> {
        let matching = (0..).zip(&self.tree.items).filter(move |(_, item)| item.kind == kind);
        matching.map(|(index, _)| Cursor { document: self, index })
    }
}

/// Tells nodes, and values, apart across all the files of a conversion.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    document: &'a Document<'a>,
    index: u32,
}

impl<'a> Cursor<'a> {
    pub fn item(self) -> &'a Item {
        &self.document.tree.items[self.index as usize]
    }

    pub fn id(self) -> NodeId {
        NodeId(std::ptr::from_ref(self.item()).addr())
    }

    pub fn version(self) -> Version {
        self.document.version
    }

    pub fn text(self) -> &'a str {
        self.item().text(self.document.text)
    }

    pub fn place(self) -> Place<'a> {
        Place { file: self.document.file, text: self.document.text, offset: self.item().start as usize }
    }

    pub fn members(self) -> Siblings<'a> {
        Siblings { next: self.at(self.index + 1), end: self.after().index }
    }

    pub fn descendants(self) -> impl Iterator<Item = Cursor<'a>> {
        (self.index..self.after().index).map(move |index| self.at(index))
    }

    pub fn as_node(self) -> Option<Node<'a>> {
        match self.item().kind {
            Kind::Node => Some(Node(self)),
            Kind::Use => Some(Node(self.at(self.item().link))),
            _ => None,
        }
    }

    fn as_prototype(self) -> Option<Prototype<'a>> {
        match self.item().kind {
            Kind::Proto => {
                let interface = self.at(self.index + 1);
                Some(Prototype::Defined { interface: Node(interface), body: Node(interface.after()) })
            }
            Kind::ExternProto => Some(Prototype::External { urls: Value(self.after()) }),
            _ => None,
        }
    }

    fn after(self) -> Self {
        self.at(self.item().after(self.index))
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }
}

/// The items directly inside another, without DEF names.
pub(super) struct Siblings<'a> {
    next: Cursor<'a>,
    end: u32,
}

impl<'a> Iterator for Siblings<'a> {
    type Item = Cursor<'a>;

    fn next(&mut self) -> Option<Cursor<'a>> {
        while self.next.index < self.end {
            let current = self.next;
            self.next = current.after();
            if current.item().kind != Kind::Name {
                return Some(current);
            }
        }
        None
    }
}

/// A node. A USE has already become the node that it names.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a>(Cursor<'a>);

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
        self.0.item().shared
    }

    pub fn place(self) -> Place<'a> {
        self.0.place()
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let mut members = self.0.members();
        std::iter::from_fn(move || {
            let name = members.find(|member| member.item().kind == Kind::Field)?;
            Some((name.text(), Value(members.next()?)))
        })
    }

    /// Of a field that is written twice, the last counts.
    pub(super) fn field(self, name: &str) -> Option<Value<'a>> {
        let Document { text, tree: Tree { items, .. }, .. } = self.0.document;
        let (mut index, mut found) = (self.0.index + 1, None);
        while index < self.0.item().link {
            let item = items[index as usize];
            if item.kind == Kind::Field && text.as_bytes()[item.start as usize..item.end as usize] == *name.as_bytes() {
                found = Some(index + 1);
            }
            index = item.after(index);
        }
        Siblings { next: self.0.at(found?), end: self.0.item().link }.next().map(Value)
    }

    /// The nodes that stand directly in this one, as in VRML 1.0. A USE without a DEF holds its place as `None`.
    pub fn child_slots(self) -> impl Iterator<Item = Option<Node<'a>>> {
        let mut members = self.0.members();
        std::iter::from_fn(move || {
            loop {
                let member = members.next()?;
                match member.item().kind {
                    Kind::Field => _ = members.next(),
                    Kind::Node | Kind::Use | Kind::Undefined => return Some(member.as_node()),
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
        self.0.descendants().filter_map(Cursor::as_node)
    }

    /// The PROTO or EXTERNPROTO of which this node is an instance.
    pub fn prototype(self) -> Option<Prototype<'a>> {
        self.0.at(*self.0.document.tree.prototype_of.get(&self.0.index)?).as_prototype()
    }

    fn name_as_written(self) -> Option<&'a str> {
        let before = self.0.at(self.0.index.checked_sub(1)?);
        (before.item().kind == Kind::Name).then(|| before.text())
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
