//! ROUTEs, and the events that prototypes declare.

use super::document::Document;
use super::items::{Kind, RouteEnd};
use super::node::Node;
use crate::report::Place;

/// A ROUTE. An end is `None` if its name has no DEF in the route's own scope.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub from: Option<Node<'a>>,
    pub from_field: &'a str,
    pub to: Option<Node<'a>>,
    pub to_field: &'a str,
    pub place: Place<'a>,
}

impl<'a> Document<'a> {
    /// The routes that are outside any PROTO.
    pub fn top_level_routes(&'a self) -> impl Iterator<Item = Route<'a>> {
        self.routes_of(None)
    }

    fn routes_of(&'a self, body: Option<u32>) -> impl Iterator<Item = Route<'a>> {
        let node = |end: RouteEnd| end.node.map(|index| Node(self.at(index)));
        self.tree.routes.get(&body).into_iter().flatten().map(move |route| {
            let [from, to] = route.ends;
            let place = self.place(route.offset);
            Route { from: node(from), from_field: from.field, to: node(to), to_field: to.field, place }
        })
    }
}

impl<'a> Node<'a> {
    /// For the body of a PROTO, the routes that are written anywhere in that PROTO, but not in another inside it.
    pub fn routes(self) -> impl Iterator<Item = Route<'a>> {
        self.0.document.routes_of(Some(self.0.index))
    }

    /// Whether a ROUTE starts or ends at this node.
    pub fn is_routed(self) -> bool {
        self.0.item().is_routed
    }

    /// For the interface of a PROTO, or a Script, the names of the eventIns and eventOuts that it declares.
    pub fn events(self) -> impl Iterator<Item = &'a str> {
        self.0.members().filter(|member| member.kind() == Kind::Event).map(|event| event.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limits;
    use crate::syntax::node::Prototype;
    use crate::syntax::text::Text;

    fn described<'a>(routes: impl Iterator<Item = Route<'a>>) -> Vec<String> {
        let kind = |node: Option<Node<'a>>| node.map_or("?", Node::kind);
        routes.map(|r| format!("{}.{} {}.{}", kind(r.from), r.from_field, kind(r.to), r.to_field)).collect()
    }

    #[test]
    fn each_route_sees_the_names_of_its_own_scope() {
        let source = "#VRML V2.0 utf8
            DEF a First { } DEF outer Outer { } DEF idle Idle { }
            PROTO P [ eventIn SFTime start field SFFloat size 1 eventOut SFBool done ] {
                DEF a Inner { children [ ROUTE a.x TO outer.y ] }
            }
            ROUTE a . x TO part.1.y
            DEF a Second { ROUTE a.x TO outer.y }
            DEF part.1 Later { }";
        let text = Text { string: source.into(), ..Text::default() };
        let document = text.parse(None, &Limits::default()).unwrap();
        assert_eq!(described(document.top_level_routes()), ["First.x Later.y", "Second.x Outer.y"]);
        assert_eq!(document.roots().map(Node::is_routed).collect::<Vec<_>>(), [true, true, false, true, true]);

        let Some((_, Prototype::Defined { interface, body })) = document.prototypes().next() else { panic!() };
        assert_eq!(described(body.routes()), ["Inner.x ?.y"]);
        assert_eq!(interface.events().collect::<Vec<_>>(), ["start", "done"]);
        assert_eq!(interface.fields().map(|(name, _)| name).collect::<Vec<_>>(), ["size"]);
    }
}
