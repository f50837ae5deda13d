//! Follows instances of PROTO and EXTERNPROTO down to the standard nodes that they stand for.

use rustc_hash::FxHashMap;

use super::nodes::Kind;
use crate::normalize::context::Context;
use crate::normalize::diagnostics::is_behaviour;
use crate::normalize::scope::{Argument, Instance, Interface, Scope, Scoped};
use crate::normalize::table::{Nodes, Strings};
use crate::report::{Error, Result, WarningCode, quote};
use crate::syntax::{Node, NodeId, Prototype};

/// A standard node, in the scope that it is read in.
#[derive(Clone, Copy)]
pub(super) struct Standard<'a> {
    pub kind: Kind,
    pub scoped: Scoped<'a>,
}

impl<'a> From<Standard<'a>> for Scoped<'a> {
    fn from(standard: Standard<'a>) -> Self {
        standard.scoped
    }
}

/// A PROTO's body, and the value and scope of each argument.
type InstanceKey<'a> = (NodeId, Vec<(&'a str, NodeId, Scope<'a>)>);

#[derive(Default)]
pub(super) struct Prototypes<'a> {
    interfaces: FxHashMap<Node<'a>, &'a Interface<'a>>,
    scopes: FxHashMap<InstanceKey<'a>, Scope<'a>>,
}

impl<'a> Prototypes<'a> {
    /// The standard node that `scoped` is, through any number of prototypes. Warns if there is none.
    pub fn expand(&mut self, cx: &mut Context<'a, '_>, mut scoped: Scoped<'a>) -> Result<Option<Standard<'a>>> {
        let limit = cx.options.limits.nesting;
        for _ in 0..limit {
            let Some(prototype) = scoped.node.prototype() else { return Ok(check_standard(cx, scoped)) };
            match self.instantiate(cx, scoped, prototype)? {
                Some(first) => scoped = first,
                // An EXTERNPROTO may declare a node that the browser already has.
                None => return Ok(Kind::named(scoped.node.kind()).map(|kind| Standard { kind, scoped })),
            }
        }
        Err(Error::limit("prototypes defined by one another", limit).at(scoped.node.place()))
    }

    /// The one node in a field, if it is of one of these `kinds`.
    pub fn node_in(
        &mut self,
        cx: &mut Context<'a, '_>,
        field: Nodes<'a>,
        kinds: &[Kind],
    ) -> Result<Option<Standard<'a>>> {
        let Some(written) = field.first()? else { return Ok(None) };
        let Some(found) = self.expand(cx, written)? else { return Ok(None) };
        if !kinds.contains(&found.kind) {
            cx.diagnostics.skip_node(found.scoped.node);
            return Ok(None);
        }
        Ok(Some(found))
    }

    /// The first node of the prototype's body, which is the only one that is drawn.
    fn instantiate(
        &mut self,
        cx: &mut Context<'a, '_>,
        instance: Scoped<'a>,
        prototype: Prototype<'a>,
    ) -> Result<Option<Scoped<'a>>> {
        let Some((declarations, body)) = definition(cx, prototype)? else { return Ok(None) };
        let interface = *self.interfaces.entry(declarations).or_insert_with(|| {
            let fields =
                declarations.fields().enumerate().map(|(position, (name, default))| (name, (position, default)));
            cx.arenas.interfaces.alloc(Interface(fields.collect()))
        });
        cx.diagnostics.check_fields(instance.node, |field| interface.0.get(field).map(|&(position, _)| position));
        let scope = self.scope_for(cx, instance, interface, body);
        let mut nodes = body.children();
        let first = nodes.next().map(|node| Scoped { node, scope });
        for node in nodes.filter(|node| is_behaviour(node.kind())) {
            cx.diagnostics.skip_node(node);
        }
        Ok(first)
    }

    fn scope_for(
        &mut self,
        cx: &Context<'a, '_>,
        instance: Scoped<'a>,
        interface: &'a Interface<'a>,
        body: Node,
    ) -> Scope<'a> {
        let mut arguments = Vec::new();
        for (name, Argument { value, scope, .. }) in
            instance.arguments().filter(|(name, _)| interface.0.contains_key(name))
        {
            // A value without an IS is the same in every scope, which lets more instances be equal.
            let scope = if scope.0.is_some() && value.has_parameters() { scope } else { Scope::default() };
            arguments.push((name, Argument { value, scope, is_passed_in: true }));
        }
        // Of a field that is written twice, the last counts.
        arguments.reverse();
        arguments.sort_by_key(|&(name, _)| name);
        arguments.dedup_by_key(|&mut (name, _)| name);
        let key = arguments.iter().map(|&(name, argument)| (name, argument.value.id(), argument.scope)).collect();
        let new_scope = || Scope(Some(cx.arenas.instances.alloc(Instance { interface, arguments })));
        *self.scopes.entry((body.id(), key)).or_insert_with(new_scope)
    }
}

/// Warns of all in a node that is no part of the standard.
fn check_standard<'a>(cx: &mut Context, scoped @ Scoped { node, scope }: Scoped<'a>) -> Option<Standard<'a>> {
    let Some(kind) = Kind::named(node.kind()) else {
        cx.diagnostics.skip_node(node);
        return None;
    };
    cx.diagnostics.check_fields(node, |field| kind.position_of(field));
    cx.diagnostics.skip_children(node);
    for (_, value) in node.fields() {
        if let Some(parameter) = value.parameter()
            && scope.0.is_none()
        {
            let message = format!("IS {} stands outside a PROTO", quote(parameter));
            cx.diagnostics.warn(WarningCode::UndefinedName, message, value.place());
        }
    }
    Some(Standard { kind, scoped })
}

/// The interface and body of a prototype, wherever it is defined.
fn definition<'a>(cx: &mut Context<'a, '_>, mut prototype: Prototype<'a>) -> Result<Option<(Node<'a>, Node<'a>)>> {
    let limit = cx.options.limits.inline_depth;
    for _ in 0..=limit {
        let urls = match prototype {
            Prototype::Defined { interface, body } => return Ok(Some((interface, body))),
            Prototype::External { urls } => urls,
        };
        let Some((document, wanted)) = cx.open_first("prototype file", Strings(Some(urls)), urls.place())? else {
            return Ok(None);
        };
        let is_wanted = |(name, found): &(&str, Prototype)| match &*wanted {
            "" => matches!(found, Prototype::Defined { .. }),
            wanted => *name == wanted,
        };
        let Some((_, found)) = document.prototypes().find(is_wanted) else {
            let message = format!("the prototype file has no PROTO {}", quote(&wanted));
            cx.diagnostics.warn_dropped(WarningCode::MissingFile, message, urls.place());
            return Ok(None);
        };
        prototype = found;
    }
    Err(Error::limit("files that pass one EXTERNPROTO on", limit))
}
