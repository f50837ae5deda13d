//! Builds the tree from the grammar's tokens: pairs braces, and ties each USE and PROTO instance to its definition.

use super::dialect::Version;
use super::expected::SyntaxError;
use super::grammar::{Rule, Token};
use super::items::{Item, Kind, StoredRoute, Tree};
use super::leniency::Leniency;
use super::scopes::Scopes;
use crate::report::quote;

pub(super) struct Linker<'a> {
    text: &'a str,
    version: Version,
    tree: Tree<'a>,
    /// The items whose closing brace or bracket is still to come.
    open: Vec<usize>,
    /// The kind of the last of them.
    inside: Option<Kind>,
    scopes: Scopes<'a>,
    /// The DEF names that wait for their node.
    waiting_names: Vec<&'a str>,
    /// The keyword and the names that have come so far of a ROUTE.
    route_parts: Vec<Token>,
    /// The field that a `~` would belong to.
    last_field: Option<usize>,
    /// Where the last numbers without brackets ended.
    numbers_end: u32,
    depth: usize,
    max_depth: usize,
}

impl<'a> Linker<'a> {
    pub fn new(text: &'a str, version: Version, max_depth: usize) -> Self {
        // Room that is never used is never touched, and costs less than moving the items as they grow.
        let items = Vec::with_capacity((text.len() / 8).min(1 << 20));
        Self {
            text,
            version,
            tree: Tree { items, ..Tree::default() },
            open: Vec::new(),
            inside: None,
            scopes: Scopes::default(),
            waiting_names: Vec::new(),
            route_parts: Vec::new(),
            last_field: None,
            numbers_end: u32::MAX,
            depth: 0,
            max_depth,
        }
    }

    pub fn extend(&mut self, tokens: &[Token]) -> Result<(), SyntaxError> {
        tokens.iter().try_for_each(|&token| self.push(token))
    }

    /// Fails if the text has ended inside a node.
    pub fn expect_end(&self) -> Result<(), SyntaxError> {
        if self.open.is_empty() {
            return Ok(());
        }
        Err(SyntaxError::expected(&self.missing_closer(), self.text, self.text.trim_end().len()))
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > self.max_depth
    }

    /// All the items so far.
    pub fn items(&self) -> &[Item] {
        &self.tree.items
    }

    /// The tree, without the top-level node that is still open, if there is one.
    pub fn finish(mut self) -> Tree<'a> {
        let routes = self.scopes.close_all();
        if let Some(&unfinished) = self.open.first() {
            self.tree.items.truncate(unfinished);
            self.tree.undefined.retain(|&item| (item as usize) < unfinished);
        } else {
            self.keep_routes(None, routes);
        }
        self.tree
    }

    #[inline]
    fn push(&mut self, token: Token) -> Result<(), SyntaxError> {
        if self.inside == Some(Kind::Proto) {
            return self.continue_prototype(token);
        }
        if token.start == self.numbers_end && token.text(self.text).starts_with(char::is_alphabetic) {
            self.tree.leniencies.add(Leniency::WordTouchesNumber, token.start);
        }
        match token.rule {
            Rule::node_type => return self.start_node(token),
            Rule::close_brace | Rule::close_bracket => return self.close(token),
            Rule::field_name | Rule::odd_field_name => return self.add_field(token),
            Rule::numbers => {
                self.numbers_end = token.end;
                self.add(Kind::Numbers, token);
            }
            Rule::list_numbers => self.add(Kind::NumberList, token),
            Rule::string => self.add(Kind::String, token),
            Rule::word | Rule::constant | Rule::bit_mask => self.add(Kind::Word, token),
            Rule::is_name => self.add(Kind::Is, token),
            Rule::open_bracket => self.start(Kind::List, token),
            Rule::def_name | Rule::quoted_name => self.add_name(token),
            Rule::use_name | Rule::odd_use_name => self.add_use(token),
            _ => return self.push_rare(token),
        }
        Ok(())
    }

    /// Takes the tokens that most files do not have: prototypes, routes, units, Inventor's marks, and mistakes.
    fn push_rare(&mut self, token: Token) -> Result<(), SyntaxError> {
        match token.rule {
            Rule::proto_name => {
                self.start(Kind::Proto, token);
                self.scopes.open();
            }
            Rule::extern_name => {
                self.scopes.define_prototype(token.text(self.text), self.tree.items.len() as u32);
                self.add(Kind::ExternProto, token);
            }
            Rule::event_name if matches!(self.inside, Some(Kind::Node | Kind::Interface)) => {
                self.add(Kind::Event, token);
            }
            Rule::route_keyword | Rule::route_node | Rule::route_field => self.continue_route(token),
            Rule::length_factor => self.tree.units.length = Some(self.unit_factor(token)?),
            Rule::angle_factor => self.tree.units.angle = self.unit_factor(token)?,
            Rule::no_value => {
                self.add(Kind::Word, token);
                return self.ignore_last_field(token);
            }
            Rule::ignore_mark => return self.ignore_last_field(token),
            Rule::connection_mark | Rule::connection_to_use if self.inside != Some(Kind::Node) => {
                return Err(self.expected("a node", token));
            }
            Rule::connection_mark => {
                self.tree.leniencies.add(Leniency::Connection, token.start);
                self.add(Kind::Connection, token);
            }
            Rule::connection_to_use => self.tree.leniencies.add(Leniency::Connection, token.start),
            Rule::connected_output if !self.text[..token.start as usize].trim_end().ends_with('}') => {
                return Err(self.expected("a node, a field or `}`", token));
            }
            Rule::null_member if self.inside != Some(Kind::List) => {
                return Err(self.expected("a node or a field", token));
            }
            Rule::null_member => {
                self.tree.leniencies.add(Leniency::NullMember, token.start);
                self.add(Kind::Word, token);
            }
            Rule::odd_def_name => {
                self.tree.leniencies.add(Leniency::OddName, token.start);
                self.add_name(token);
            }
            Rule::unquoted_string => {
                self.tree.leniencies.add(Leniency::UnquotedString, token.start);
                self.add(Kind::Word, token);
            }
            Rule::open_brace => return Err(self.expected("a node's type before `{`", token)),
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, kind: Kind, token: Token) {
        self.add_linked(kind, token, self.tree.items.len() as u32 + 1);
    }

    fn add_linked(&mut self, kind: Kind, Token { start, end, .. }: Token, link: u32) {
        self.tree.items.push(Item { kind, is_shared: false, is_routed: false, start, end, link });
    }

    /// Adds an item that holds others.
    fn start(&mut self, kind: Kind, token: Token) {
        self.open.push(self.tree.items.len());
        self.inside = Some(kind);
        self.add(kind, token);
    }

    fn add_field(&mut self, token: Token) -> Result<(), SyntaxError> {
        match self.inside {
            Some(Kind::Node | Kind::Interface) => {}
            Some(Kind::List) => return Err(self.expected("a node or `]`", token)),
            _ => return Err(self.expected("a node (this field is outside any `{ }`)", token)),
        }
        self.last_field = Some(self.tree.items.len());
        self.add(Kind::Field, token);
        Ok(())
    }

    fn ignore_last_field(&mut self, mark: Token) -> Result<(), SyntaxError> {
        let field = self.last_field.ok_or_else(|| self.expected("a field", mark))?;
        self.tree.items[field].kind = Kind::IgnoredField;
        Ok(())
    }

    fn add_name(&mut self, token: Token) {
        self.waiting_names.push(token.text(self.text));
        self.add(Kind::Name, token);
    }

    fn start_node(&mut self, mut token: Token) -> Result<(), SyntaxError> {
        let index = self.tree.items.len() as u32;
        let kind = token.text(self.text);
        if self.version == Version::Vrml1 {
            // Inventor also knows each node by the name of its C++ class, such as `SoCube`.
            if let [b'S', b'o', b'A'..=b'Z', ..] = kind.as_bytes() {
                token.start += 2;
            }
        } else if let Some(prototype) = self.scopes.prototype(kind) {
            self.tree.prototype_of.insert(index, prototype);
        }
        self.give_waiting_names(index);
        self.last_field = None;
        self.start(Kind::Node, token);
        self.deepen(token)
    }

    fn add_use(&mut self, token: Token) {
        let Some(target) = self.scopes.node(token.text(self.text)) else {
            self.waiting_names.clear();
            self.tree.undefined.push(self.tree.items.len() as u32);
            return self.add(Kind::Undefined, token);
        };
        self.give_waiting_names(target);
        self.tree.items[target as usize].is_shared = true;
        self.add_linked(Kind::Use, token, target);
    }

    fn give_waiting_names(&mut self, node: u32) {
        while let Some(name) = self.waiting_names.pop() {
            self.scopes.define_node(name, node);
        }
    }

    /// After a PROTO's name comes its interface, and after that its body.
    fn continue_prototype(&mut self, token: Token) -> Result<(), SyntaxError> {
        match token.rule {
            Rule::open_bracket => self.start(Kind::Interface, token),
            Rule::open_brace => self.start(Kind::Body, token),
            _ => return Err(self.expected("`{` to start the PROTO's body", token)),
        }
        if token.rule == Rule::open_brace { self.deepen(token) } else { Ok(()) }
    }

    fn continue_route(&mut self, token: Token) {
        self.route_parts.push(token);
        if let [keyword, from, from_field, to, to_field] = self.route_parts[..] {
            let end = |node: Token, field: Token| (node.text(self.text), field.text(self.text));
            self.scopes.add_route(keyword.start, [end(from, from_field), end(to, to_field)]);
            self.route_parts.clear();
        }
    }

    fn keep_routes(&mut self, body: Option<u32>, routes: Vec<StoredRoute<'a>>) {
        for node in routes.iter().flat_map(|route| route.ends).filter_map(|end| end.node) {
            self.tree.items[node as usize].is_routed = true;
        }
        if !routes.is_empty() {
            self.tree.routes.insert(body, routes);
        }
    }

    fn unit_factor(&self, token: Token) -> Result<f64, SyntaxError> {
        match token.text(self.text).parse::<f64>() {
            Ok(factor) if factor > 0.0 && factor.is_finite() => Ok(factor),
            _ => Err(self.expected("a factor above zero for this UNIT", token)),
        }
    }

    fn deepen(&mut self, token: Token) -> Result<(), SyntaxError> {
        self.depth += 1;
        if self.is_too_deep() { Err(self.expected("less nesting", token)) } else { Ok(()) }
    }

    fn close(&mut self, token: Token) -> Result<(), SyntaxError> {
        let Some(inside) = self.inside else {
            self.tree.leniencies.add(Leniency::SpareCloser, token.start);
            return Ok(());
        };
        let has_braces = matches!(inside, Kind::Node | Kind::Body);
        if has_braces != (token.rule == Rule::close_brace) {
            return Err(self.expected(&self.missing_closer(), token));
        }
        self.depth -= usize::from(has_braces);
        let closed = self.end_innermost();
        if inside == Kind::Body {
            let routes = self.scopes.close();
            self.keep_routes(Some(closed as u32), routes);
            // Only now is the prototype's name live, so it cannot contain itself.
            let prototype = self.end_innermost();
            self.scopes.define_prototype(self.tree.items[prototype].text(self.text), prototype as u32);
        }
        Ok(())
    }

    fn end_innermost(&mut self) -> usize {
        let index = self.open.pop().expect("callers have seen what is open");
        self.tree.items[index].link = self.tree.items.len() as u32;
        self.inside = self.open.last().map(|&outer| self.tree.items[outer].kind);
        // If the item was a field's value, a `~` after it belongs to that field.
        self.last_field = index.checked_sub(1).filter(|&before| self.tree.items[before].kind == Kind::Field);
        index
    }

    fn missing_closer(&self) -> String {
        match self.open.last().map(|&index| self.tree.items[index]) {
            Some(item) if item.kind == Kind::Node => format!("`}}` to close {}", quote(item.text(self.text))),
            Some(item) if matches!(item.kind, Kind::Body | Kind::Proto) => "the rest of the PROTO's body".into(),
            _ => "`]` to end the list".into(),
        }
    }

    fn expected(&self, what: &str, found: Token) -> SyntaxError {
        SyntaxError::expected(what, self.text, found.start as usize)
    }
}
