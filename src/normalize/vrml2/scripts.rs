//! Tells which nodes a Script would change if it ran, so that what they lack is blamed on it.

use rustc_hash::FxHashSet;

use crate::normalize::scope::Scoped;
use crate::syntax::{Document, Node, Prototype};

pub(super) const LACKS_POINTS: &str = "a shape lacks the points that a Script gives it, since scripts are never run";

/// The nodes that a Script holds in a field, or has a route to.
#[derive(Default)]
pub(super) struct ScriptedNodes<'a> {
    nodes: FxHashSet<Node<'a>>,
    /// How many of the conversion's files have been searched.
    searched: usize,
}

impl<'a> ScriptedNodes<'a> {
    fn search(&mut self, document: &'a Document<'a>) {
        let bodies = || {
            document.prototypes().filter_map(|(_, prototype)| match prototype {
                Prototype::Defined { body, .. } => Some(body),
                Prototype::External { .. } => None,
            })
        };
        let is_script = |node: &Node| node.kind() == "Script";
        for script in document.roots().chain(bodies()).flat_map(Node::descendants).filter(is_script) {
            let held = script.fields().flat_map(|(_, value)| value.node_slots().unwrap_or_default());
            self.nodes.extend(held.flatten());
        }
        let routes = document.top_level_routes().chain(bodies().flat_map(Node::routes));
        self.nodes
            .extend(routes.filter(|route| route.from.as_ref().is_some_and(is_script)).filter_map(|route| route.to));
    }

    /// Whether a Script in one of the `documents` would change a node, itself or through the instance that it is in.
    pub fn has(&mut self, scoped: Scoped<'a>, documents: &[&'a Document<'a>]) -> bool {
        for document in &documents[self.searched..] {
            self.search(document);
        }
        self.searched = documents.len();
        let instance = scoped.scope.caller().filter(|_| scoped.is_tied_to_events());
        self.nodes.contains(&scoped.node) || instance.is_some_and(|instance| self.nodes.contains(&instance.node))
    }
}
