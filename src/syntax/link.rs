//! Builds the tree from the grammar's tokens: pairs braces, and ties each USE and PROTO instance to its definition.

use rustc_hash::{FxHashMap, FxHashSet};

use super::expected::Fault;
use super::grammar::{Rule, Token};
use super::tree::{Item, Kind, Tree};
use crate::report::quote;

/// The names that are live. A PROTO starts a new set of them.
#[derive(Default)]
struct Names<'a> {
    nodes: FxHashMap<&'a str, u32>,
    prototypes: FxHashMap<&'a str, u32>,
}

pub(super) struct Linker<'a> {
    text: &'a str,
    tree: Tree,
    /// The items whose closing brace or bracket is still to come.
    open: Vec<usize>,
    names: Vec<Names<'a>>,
    /// The DEF names that wait for their node.
    pending: Vec<&'a str>,
    /// Names that may have been different ones before their bytes became text.
    blurred: FxHashSet<&'a str>,
    depth: usize,
    max_depth: usize,
}

impl<'a> Linker<'a> {
    pub fn new(text: &'a str, max_depth: usize) -> Self {
        let names = vec![Names::default()];
        // Room that is never used is never touched, and costs less than moving the items as they grow.
        let tree = Tree { items: Vec::with_capacity((text.len() / 8).min(1 << 20)), ..Tree::default() };
        Self {
            text,
            tree,
            open: Vec::new(),
            names,
            pending: Vec::new(),
            blurred: FxHashSet::default(),
            depth: 0,
            max_depth,
        }
    }

    pub fn push(&mut self, token: Token) -> Result<(), Fault> {
        let inside = self.innermost();
        if inside == Some(Kind::Proto) && !matches!(token.rule, Rule::open_bracket | Rule::open_brace) {
            return Err(self.expected("`{` to start the PROTO's body", token));
        }
        match token.rule {
            Rule::field_name | Rule::odd_field_name => match inside {
                Some(Kind::Node | Kind::Interface) => self.add(Kind::Field, token),
                Some(Kind::List) => return Err(self.expected("a node or `]`", token)),
                _ => return Err(self.expected("a node (this field is outside any `{ }`)", token)),
            },
            Rule::numbers => self.add(Kind::Numbers, token),
            Rule::list_numbers => self.add(Kind::NumberList, token),
            Rule::string => self.add(Kind::String, token),
            Rule::word | Rule::binding | Rule::constant | Rule::bit_mask => self.add(Kind::Word, token),
            Rule::is_name => self.add(Kind::Is, token),
            Rule::route => self.tree.routes += 1,
            Rule::def_name | Rule::quoted_name => {
                self.pending.push(token.text(self.text));
                self.add(Kind::Name, token);
            }
            Rule::node_type => {
                self.start_node(token);
                return self.deepen(token);
            }
            Rule::use_name if self.blurred.contains(token.text(self.text)) => {
                let message = "this name is not UTF-8, and may mean more than one DEF; save the file as UTF-8";
                return Err(Fault { offset: token.start as usize, message: message.into() });
            }
            Rule::use_name => self.add_use(token),
            Rule::proto_name => {
                self.start(Kind::Proto, token);
                self.names.push(Names::default());
            }
            Rule::extern_name => {
                self.define_prototype(self.tree.items.len(), token);
                self.add(Kind::ExternProto, token);
            }
            Rule::open_bracket if inside == Some(Kind::Proto) => self.start(Kind::Interface, token),
            Rule::open_bracket => self.start(Kind::List, token),
            Rule::open_brace if inside == Some(Kind::Proto) => {
                self.start(Kind::Body, token);
                return self.deepen(token);
            }
            Rule::open_brace => return Err(self.expected("a node's type before `{`", token)),
            Rule::close_brace | Rule::close_bracket => return self.close(token),
            _ => {}
        }
        Ok(())
    }

    /// Fails if the text has ended inside a node.
    pub fn expect_end(&self) -> Result<(), Fault> {
        if self.open.is_empty() {
            return Ok(());
        }
        Err(Fault::expected(&self.closer(), self.text, self.text.trim_end().len()))
    }

    pub fn too_deep(&self) -> bool {
        self.depth > self.max_depth
    }

    /// The tree, without the top-level node that is still open, if there is one.
    pub fn finish(mut self) -> Tree {
        if let Some(&unfinished) = self.open.first() {
            self.tree.items.truncate(unfinished);
        }
        self.tree
    }

    fn innermost(&self) -> Option<Kind> {
        self.open.last().map(|&index| self.tree.items[index].kind)
    }

    fn add(&mut self, kind: Kind, token: Token) {
        let link = self.tree.items.len() as u32 + 1;
        self.tree.items.push(Item { kind, shared: false, start: token.start, end: token.end, link });
    }

    fn start(&mut self, kind: Kind, token: Token) {
        self.open.push(self.tree.items.len());
        self.add(kind, token);
    }

    fn start_node(&mut self, token: Token) {
        let index = self.tree.items.len() as u32;
        let kind = token.text(self.text);
        if let Some(&prototype) = self.names.iter().rev().find_map(|names| names.prototypes.get(kind)) {
            self.tree.prototype_of.insert(index, prototype);
        }
        self.name_node(index);
        self.start(Kind::Node, token);
    }

    fn add_use(&mut self, token: Token) {
        let name = token.text(self.text);
        let Some(&target) = self.names.iter().rev().find_map(|names| names.nodes.get(name)) else {
            self.pending.clear();
            return self.add(Kind::Undefined, token);
        };
        self.name_node(target);
        self.tree.items[target as usize].shared = true;
        self.tree.items.push(Item { kind: Kind::Use, shared: false, start: token.start, end: token.end, link: target });
    }

    fn name_node(&mut self, node: u32) {
        if let Some(names) = self.names.last_mut() {
            for name in self.pending.drain(..) {
                if names.nodes.insert(name, node).is_some() && name.contains(char::REPLACEMENT_CHARACTER) {
                    self.blurred.insert(name);
                }
            }
        }
    }

    fn define_prototype(&mut self, index: usize, name: Token) {
        if let Some(names) = self.names.last_mut() {
            names.prototypes.insert(name.text(self.text), index as u32);
        }
    }

    fn deepen(&mut self, token: Token) -> Result<(), Fault> {
        self.depth += 1;
        if self.too_deep() { Err(self.expected("less nesting", token)) } else { Ok(()) }
    }

    fn close(&mut self, token: Token) -> Result<(), Fault> {
        let Some(inside) = self.innermost() else {
            let message = format!("expected a node, found a {} that closes nothing", quote(token.text(self.text)));
            return Err(Fault { offset: token.start as usize, message });
        };
        let braced = matches!(inside, Kind::Node | Kind::Body);
        if braced != (token.rule == Rule::close_brace) {
            return Err(self.expected(&self.closer(), token));
        }
        self.depth -= usize::from(braced);
        self.end_innermost();
        if inside == Kind::Body {
            // Only now is the prototype's name live, so it cannot contain itself.
            let index = self.end_innermost();
            let Item { start, end, .. } = self.tree.items[index];
            self.names.pop();
            self.define_prototype(index, Token { start, end, ..token });
        }
        Ok(())
    }

    fn end_innermost(&mut self) -> usize {
        let index = self.open.pop().expect("callers have seen what is open");
        self.tree.items[index].link = self.tree.items.len() as u32;
        index
    }

    fn closer(&self) -> String {
        match self.open.last().map(|&index| self.tree.items[index]) {
            Some(item) if item.kind == Kind::Node => format!("`}}` to close {}", quote(item.text(self.text))),
            Some(item) if matches!(item.kind, Kind::Body | Kind::Proto) => "the rest of the PROTO's body".into(),
            _ => "`]` to end the list".into(),
        }
    }

    fn expected(&self, what: &str, found: Token) -> Fault {
        Fault::expected(what, self.text, found.start as usize)
    }
}
