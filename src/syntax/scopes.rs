//! The names that are live at a point in the text. Each PROTO starts a new scope.

use rustc_hash::FxHashMap;

use super::items::{RouteEnd, StoredRoute};

#[derive(Default)]
struct Scope<'a> {
    nodes: FxHashMap<&'a str, u32>,
    prototypes: FxHashMap<&'a str, u32>,
    routes: Vec<StoredRoute<'a>>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    innermost: Scope<'a>,
    outer: Vec<Scope<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.innermost));
    }

    /// Ends the innermost scope, and gives its routes. A name that had no DEF before its ROUTE may have one by now.
    pub fn close(&mut self) -> Vec<StoredRoute<'a>> {
        let mut closed = std::mem::replace(&mut self.innermost, self.outer.pop().unwrap_or_default());
        for end in closed.routes.iter_mut().flat_map(|route| &mut route.ends) {
            end.node = end.node.or_else(|| closed.nodes.get(end.name).copied());
        }
        closed.routes
    }

    /// Ends the scopes of prototypes that the text left open, and then that of the file.
    pub fn close_all(&mut self) -> Vec<StoredRoute<'a>> {
        while !self.outer.is_empty() {
            self.close();
        }
        self.close()
    }

    pub fn define_node(&mut self, name: &'a str, item: u32) {
        self.innermost.nodes.insert(name, item);
    }

    pub fn define_prototype(&mut self, name: &'a str, item: u32) {
        self.innermost.prototypes.insert(name, item);
    }

    /// The standard hides outer nodes from a PROTO, but files that USE them can mean only one thing.
    pub fn node(&self, name: &str) -> Option<u32> {
        self.inside_out().find_map(|scope| scope.nodes.get(name).copied())
    }

    pub fn prototype(&self, name: &str) -> Option<u32> {
        self.inside_out().find_map(|scope| scope.prototypes.get(name).copied())
    }

    /// Adds a ROUTE, given the node and field at each of its ends. It sees only the nodes of its own scope.
    pub fn add_route(&mut self, offset: u32, ends: [(&'a str, &'a str); 2]) {
        let ends = ends.map(|(name, field)| RouteEnd { name, node: self.innermost.nodes.get(name).copied(), field });
        self.innermost.routes.push(StoredRoute { offset, ends });
    }

    fn inside_out(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::once(&self.innermost).chain(self.outer.iter().rev())
    }
}
