//! How the syntax tree is stored: as one flat list of items, in text order, each a span of the text.

use rustc_hash::FxHashMap;

use super::leniency::Leniencies;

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
    /// A field that Inventor's `~` turns off, or that has a connection and no value. A value follows it all the same.
    IgnoredField,
    /// Inventor's `=`, followed by the node that drives a field.
    Connection,
    /// The name of a declared eventIn or eventOut.
    Event,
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
    pub is_shared: bool,
    /// Whether a ROUTE starts or ends at this node.
    pub is_routed: bool,
    pub start: u32,
    pub end: u32,
    /// For a USE, its node. Otherwise the first item that is not part of this one.
    pub link: u32,
}

impl Item {
    /// The first item that is not part of this one, which stands at `index`.
    pub fn after(self, index: u32) -> u32 {
        if self.kind == Kind::Use { index + 1 } else { self.link }
    }

    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// One end of a ROUTE.
#[derive(Clone, Copy)]
pub(super) struct RouteEnd<'a> {
    pub name: &'a str,
    /// The item that the name stands for, if it has a DEF.
    pub node: Option<u32>,
    pub field: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct StoredRoute<'a> {
    pub offset: u32,
    pub ends: [RouteEnd<'a>; 2],
}

/// What X3D's UNIT statements multiply lengths and angles by, to give metres and radians.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub length: Option<f64>,
    pub angle: f64,
}

impl Default for Units {
    fn default() -> Self {
        Self { length: None, angle: 1.0 }
    }
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    pub items: Vec<Item>,
    /// The `Proto` or `ExternProto` of each node that is an instance.
    pub prototype_of: FxHashMap<u32, u32>,
    /// The routes of each prototype's `Body`, and under `None` those of the file.
    pub routes: FxHashMap<Option<u32>, Vec<StoredRoute<'a>>>,
    /// The items that are `Undefined`.
    pub undefined: Vec<u32>,
    pub units: Units,
    pub leniencies: Leniencies,
}
