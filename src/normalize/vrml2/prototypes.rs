//! Follows instances of PROTO and EXTERNPROTO down to the standard nodes that they stand for.

use rustc_hash::FxHashMap;

use super::nodes::Kind;
use super::properties;
use super::routes::{Routes, field_of};
use super::scripts::ScriptedNodes;
use super::strays;
use crate::build::bytes_of;
use crate::limits::with_room_on_stack;
use crate::normalize::context::Context;
use crate::normalize::diagnostics::{NURBS_NODES, is_behaviour};
use crate::normalize::scope::{Argument, Instance, Interface, Scope, Scoped};
use crate::normalize::table::Strings;
use crate::report::{Error, Place, Result, WarningCode, quote};
use crate::scene::Properties;
use crate::syntax::{Node, NodeId, Prototype, Value};

/// A standard node, in the scope that it is read in.
#[derive(Clone, Copy)]
pub(super) struct ResolvedNode<'a> {
    pub kind: Kind,
    pub scoped: Scoped<'a>,
}

impl<'a> ResolvedNode<'a> {
    pub fn place(self) -> Place<'a> {
        self.scoped.node.place()
    }
}

impl<'a> From<ResolvedNode<'a>> for Scoped<'a> {
    fn from(node: ResolvedNode<'a>) -> Self {
        node.scoped
    }
}

/// A PROTO, with all that is the same for each of its instances.
struct Definition<'a> {
    interface: &'a Interface<'a>,
    body: Node<'a>,
    has_routes: bool,
    /// For each field of the interface, the nodes and fields that an IS ties to it.
    tied_to: FxHashMap<&'a str, Vec<(Node<'a>, &'a str)>>,
}

impl Definition<'_> {
    /// Whether the body may draw what is in a field in more than one place.
    fn uses_twice(&self, field: &str) -> bool {
        let ties = self.tied_to.get(field_of(field)).into_iter().flatten();
        let mut uses =
            ties.filter(|&&(node, own_field)| !is_behaviour(node.kind()) && field_of(own_field) == own_field);
        uses.nth(1).is_some()
    }
}

/// Equal for instances that can share a scope.
#[derive(PartialEq, Eq, Hash)]
struct InstanceKey<'k, 'a> {
    definition: usize,
    arguments: &'k [(&'a str, Argument<'a>)],
    /// The instance itself, if it has events of its own.
    caller: Option<Scoped<'a>>,
}

#[derive(Default)]
pub(super) struct Prototypes<'a> {
    /// The routes of each PROTO that has an instance, to which the reader adds those of the files.
    pub routes: Routes<'a>,
    pub scripted: ScriptedNodes<'a>,
    definitions: Vec<Definition<'a>>,
    /// The definition, if there is one, by the body of a PROTO or the URLs of an EXTERNPROTO.
    definition_for: FxHashMap<NodeId, Option<usize>>,
    scopes: FxHashMap<InstanceKey<'a, 'a>, Scope<'a>>,
}

impl<'a> Prototypes<'a> {
    /// The standard node that `scoped` is, through any number of prototypes. Warns if there is none.
    pub fn expand(&mut self, cx: &mut Context<'a, '_>, mut scoped: Scoped<'a>) -> Result<Option<ResolvedNode<'a>>> {
        let limit = cx.options.limits.nesting;
        for _ in 0..limit {
            let Some(prototype) = prototype_of(scoped.node) else { return Ok(check_standard(cx, scoped)) };
            let Some(definition) = self.definition(cx, prototype, 0)? else { return Ok(stand_in(cx, scoped)) };
            let Definition { interface, body, .. } = self.definitions[definition];
            cx.diagnostics
                .check_fields(scoped.node, |field| interface.fields.get(field).map(|&(position, _)| position));
            cx.diagnostics.skip_children(scoped.node);
            // Only the first node of the body is drawn.
            let Some(node) = body.children().next() else { return Ok(None) };
            scoped = Scoped { node, scope: self.scope_of(cx, scoped, definition) };
        }
        Err(Error::limit("prototypes defined by one another", limit).at(scoped.node.place()))
    }

    /// If `instance` is one, the nodes and fields in its body whose events it sends on as `field`.
    pub fn senders(
        &mut self,
        cx: &mut Context<'a, '_>,
        instance: Scoped<'a>,
        field: &str,
    ) -> Result<Option<Vec<(Scoped<'a>, &'a str)>>> {
        let Some((definition, scope)) = self.enter(cx, instance)? else { return Ok(None) };
        let tied = self.definitions[definition].tied_to.get(field).into_iter().flatten();
        let outputs = tied.filter(|(_, own_field)| !own_field.starts_with("set_"));
        Ok(Some(outputs.map(|&(node, own_field)| (Scoped { node, scope }, field_of(own_field))).collect()))
    }

    /// What the standard leaves undrawn in an instance: the nodes after the first in its body, and those that it was
    /// given in a field that the body never uses. Also gives a node that stands for the instance's content.
    pub fn undrawn(
        &mut self,
        cx: &mut Context<'a, '_>,
        instance: Scoped<'a>,
    ) -> Result<Option<(Scoped<'a>, Vec<Scoped<'a>>)>> {
        let Some((definition, scope)) = self.enter(cx, instance)? else { return Ok(None) };
        let Definition { body, tied_to, .. } = &self.definitions[definition];
        let mut nodes: Vec<_> = body.children().skip(1).map(|node| Scoped { node, scope }).collect();
        for (_, Argument { value, scope, .. }) in instance.arguments().filter(|(name, _)| !tied_to.contains_key(name)) {
            // A humanoid lists its joints a second time by USE, and those are written before the list.
            let is_written_here = |node: &Node| node.place().offset >= value.place().offset;
            let given = value.node_slots().unwrap_or_default().into_iter().flatten().filter(is_written_here);
            nodes.extend(given.map(|node| Scoped { node, scope }));
        }
        nodes.retain(|scoped| !is_behaviour(scoped.node.kind()));
        Ok(Some((Scoped { node: *body, scope }, nodes)))
    }

    /// The simple values of an instance's fields. Any other node has none.
    pub fn properties_of(&mut self, cx: &mut Context<'a, '_>, instance: Scoped<'a>) -> Result<Properties> {
        let Some((definition, scope)) = self.enter(cx, instance)? else { return Ok(Properties::new()) };
        let field_count = self.definitions[definition].interface.fields.len() as u64;
        cx.builder.spend(bytes_of::<Argument>(field_count), instance.node.place())?;
        Ok(properties::of_instance(scope))
    }

    /// The definition and scope of an instance.
    fn enter(&mut self, cx: &mut Context<'a, '_>, instance: Scoped<'a>) -> Result<Option<(usize, Scope<'a>)>> {
        let Some(prototype) = prototype_of(instance.node) else { return Ok(None) };
        Ok(self.definition(cx, prototype, 0)?.map(|definition| (definition, self.scope_of(cx, instance, definition))))
    }

    fn scope_of(&mut self, cx: &Context<'a, '_>, instance: Scoped<'a>, definition: usize) -> Scope<'a> {
        let known @ &Definition { interface, has_routes, .. } = &self.definitions[definition];
        let mut arguments = Vec::new();
        for (name, Argument { value, scope, is_passed_in }) in
            instance.arguments().filter(|(name, _)| interface.fields.contains_key(name))
        {
            // A value without an IS or a route is the same in every scope, which lets more instances be equal.
            let needs_scope =
                scope.0.is_some() && value.has_parameters() || scope.caller().is_some() && value.node().is_some();
            let is_shared_by_instances = scope.0.is_some() && !needs_scope;
            let is_passed_in = is_passed_in || is_shared_by_instances || known.uses_twice(name);
            let scope = if needs_scope { scope } else { Scope::default() };
            arguments.push((name, Argument { value, scope, is_passed_in }));
        }
        // Of a field that is written twice, the last counts.
        arguments.reverse();
        arguments.sort_by_key(|&(name, _)| name);
        arguments.dedup_by_key(|&mut (name, _)| name);
        let caller = (cx.options.animation && (has_routes || instance.is_tied_to_events())).then_some(instance);
        if let Some(&known) = self.scopes.get(&InstanceKey { definition, arguments: &arguments, caller }) {
            return known;
        }
        arguments.shrink_to_fit();
        let instance = &*cx.arenas.instances.alloc(Instance { interface, arguments, caller });
        let scope = Scope(Some(instance));
        self.scopes.insert(InstanceKey { definition, arguments: &instance.arguments, caller }, scope);
        scope
    }

    /// The index of a prototype's definition, wherever that is. `depth` counts the files that have passed it on.
    fn definition(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototype: Prototype<'a>,
        depth: usize,
    ) -> Result<Option<usize>> {
        let id = match prototype {
            Prototype::Defined { body, .. } => body.id(),
            Prototype::External { urls } => urls.id(),
        };
        if let Some(&known) = self.definition_for.get(&id) {
            return Ok(known);
        }
        let limit = cx.options.limits.inline_depth;
        let definition = match prototype {
            Prototype::Defined { interface, body } => Some(self.define(cx, interface, body)),
            Prototype::External { urls } if depth > limit => {
                return Err(Error::limit("files that pass one EXTERNPROTO on", limit).at(urls.place()));
            }
            Prototype::External { urls } => match find_external(cx, urls)? {
                Some(found) => with_room_on_stack(|| self.definition(cx, found, depth + 1))?,
                None => None,
            },
        };
        self.definition_for.insert(id, definition);
        Ok(definition)
    }

    fn define(&mut self, cx: &mut Context<'a, '_>, declarations: Node<'a>, body: Node<'a>) -> usize {
        let fields = declarations.fields().enumerate().map(|(position, (name, default))| (name, (position, default)));
        let interface =
            cx.arenas.interfaces.alloc(Interface { fields: fields.collect(), events: declarations.events().collect() });
        let mut tied_to = FxHashMap::<_, Vec<_>>::default();
        for node in body.descendants() {
            for (field, value) in node.fields() {
                if let Some(parameter) = value.parameter() {
                    tied_to.entry(field_of(parameter)).or_default().push((node, field));
                }
            }
        }
        for node in body.children().skip(1).filter(|node| is_behaviour(node.kind())) {
            cx.diagnostics.skip_node(node);
        }
        if cx.options.animation {
            self.routes.add(body.routes());
        }
        self.definitions.push(Definition { interface, body, has_routes: body.routes().next().is_some(), tied_to });
        self.definitions.len() - 1
    }
}

/// The prototype that a node is an instance of. An EXTERNPROTO of a NURBS node only asks for the browser's own.
fn prototype_of(node: Node) -> Option<Prototype> {
    node.prototype().filter(|found| matches!(found, Prototype::Defined { .. }) || !NURBS_NODES.contains(&node.kind()))
}

/// Warns of all in a node that is no part of the standard.
fn check_standard<'a>(cx: &mut Context, scoped @ Scoped { node, scope }: Scoped<'a>) -> Option<ResolvedNode<'a>> {
    let Some(kind) = Kind::of_type(node.kind()) else {
        cx.diagnostics.skip_node(node);
        return None;
    };
    cx.diagnostics.check_fields(node, |field| kind.position_of(field));
    for (stray, field) in strays::with_fields(node) {
        let Some(field) = field else {
            cx.diagnostics.skip_node(stray);
            continue;
        };
        let message =
            format!("in {}, the word {} is missing before a node, and was supplied", quote(node.kind()), quote(field));
        cx.diagnostics.warn(WarningCode::Repaired, message, stray.place());
    }
    for (_, value) in node.fields() {
        let Some(parameter) = value.parameter() else { continue };
        let fault = match scope.0 {
            None => "stands outside a PROTO",
            Some(Instance { interface, .. }) if !interface.declares(parameter, field_of(parameter)) => {
                "names no field of its PROTO"
            }
            Some(_) => continue,
        };
        cx.diagnostics.warn(WarningCode::UndefinedName, format!("IS {} {fault}", quote(parameter)), value.place());
    }
    Some(ResolvedNode { kind, scoped })
}

/// What an instance is taken for if its prototype cannot be found.
fn stand_in<'a>(cx: &mut Context, scoped @ Scoped { node, .. }: Scoped<'a>) -> Option<ResolvedNode<'a>> {
    // An EXTERNPROTO may declare a node that the browser already has.
    if let Some(kind) = Kind::of_type(node.kind()) {
        return Some(ResolvedNode { kind, scoped });
    }
    if !scoped.arguments().any(|(name, argument)| name == "children" && argument.value.node().is_some()) {
        cx.diagnostics.note_loss(&format!("the prototype of {} is missing", quote(node.kind())), node.place());
        return None;
    }
    let message = format!("the prototype of {} is missing, so it was taken as a Group", quote(node.kind()));
    cx.diagnostics.warn(WarningCode::Repaired, message, node.place());
    Some(ResolvedNode { kind: Kind::Group, scoped })
}

/// The prototype in the first of an EXTERNPROTO's files that has it.
fn find_external<'a>(cx: &mut Context<'a, '_>, urls: Value<'a>) -> Result<Option<Prototype<'a>>> {
    cx.open_first("prototype file", Strings(Some(urls)), urls.place(), |document, wanted| {
        let is_wanted = |(name, found): &(&str, Prototype)| match wanted {
            "" => matches!(found, Prototype::Defined { .. }),
            wanted => *name == wanted,
        };
        document
            .prototypes()
            .find(is_wanted)
            .map(|(_, found)| found)
            .ok_or_else(|| format!("has no PROTO {}", quote(wanted)))
    })
}
