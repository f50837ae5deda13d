//! PROTO instances. A body is never copied: it is read in a scope that says what each IS stands for.

use std::hash::{Hash, Hasher};

use super::nodes;
use crate::normalize::Normalizer;
use crate::normalize::skipped::is_animation;
use crate::report::{Error, Result, WarningCode, quote};
use crate::syntax::{Fields, Node, NodeId, Prototype, Value};

/// The value of each field of a prototype's interface, with the scope that the value is read in.
pub(in crate::normalize) struct Arguments<'a>(Vec<(&'a str, Value<'a>, Scope<'a>)>);

/// Instances that have the same arguments have the same scope, so they are built once.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a>(Option<&'a Arguments<'a>>);

impl Scope<'_> {
    fn address(self) -> usize {
        self.0.map_or(0, |arguments| std::ptr::from_ref(arguments).addr())
    }
}

impl PartialEq for Scope<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Scope<'_> {}

impl Hash for Scope<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

pub(super) type ScopeKey<'a> = Vec<(NodeId, Scope<'a>)>;

/// A node as one instance sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scoped<'a> {
    pub node: Node<'a>,
    pub scope: Scope<'a>,
}

impl<'a> Scoped<'a> {
    /// The nodes in a field. A USE without a DEF holds its place as `None`.
    pub fn slots(self, field: &str) -> Result<Vec<Option<Self>>> {
        let Some((value, scope)) = self.argument(field) else { return Ok(Vec::new()) };
        Ok(value.node_slots()?.into_iter().map(|slot| slot.map(|node| Self { node, scope })).collect())
    }

    /// Whether a field's nodes were passed in by IS, so that they may be drawn in other places too.
    pub fn is_passed_in(self, field: &str) -> bool {
        self.node.value(field).is_some_and(|value| value.parameter().is_some())
    }

    fn argument(self, field: &str) -> Option<(Value<'a>, Scope<'a>)> {
        let value = self.node.value(field)?;
        let Some(parameter) = value.parameter() else { return Some((value, self.scope)) };
        self.scope.0?.0.iter().find(|(name, ..)| *name == parameter).map(|&(_, value, scope)| (value, scope))
    }
}

impl<'a> Fields<'a> for Scoped<'a> {
    fn value(self, name: &str) -> Option<Value<'a>> {
        self.argument(name).map(|(value, _)| value)
    }
}

impl<'a> Normalizer<'a, '_> {
    /// The standard node that `scoped` is, through any number of prototypes. Warns if there is none.
    pub(super) fn expand(&mut self, mut scoped: Scoped<'a>) -> Result<Option<Scoped<'a>>> {
        for _ in 0..self.limits.nesting {
            let Some(prototype) = scoped.node.prototype() else { return Ok(self.standard(scoped)) };
            match self.instantiate(scoped, prototype)? {
                Some(first) => scoped = first,
                // An EXTERNPROTO may declare a node that the browser already has.
                None => return Ok(nodes::fields_of(scoped.node.kind()).map(|_| scoped)),
            }
        }
        Err(Error::limit("prototypes defined by one another", self.limits.nesting).at(scoped.node.place()))
    }

    /// The one node in a field, if it is one of `kinds`.
    pub(super) fn field_node(
        &mut self,
        parent: Option<Scoped<'a>>,
        field: &str,
        kinds: &[&str],
    ) -> Result<Option<Scoped<'a>>> {
        let Some(written) = parent.map(|parent| parent.slots(field)).transpose()?.and_then(|slots| *slots.first()?)
        else {
            return Ok(None);
        };
        let found = self.expand(written)?;
        if let Some(stray) = found.filter(|found| !kinds.contains(&found.node.kind())) {
            self.skip_node(stray.node);
            return Ok(None);
        }
        Ok(found)
    }

    fn standard(&mut self, scoped: Scoped<'a>) -> Option<Scoped<'a>> {
        let Some(fields) = nodes::fields_of(scoped.node.kind()) else {
            self.skip_node(scoped.node);
            return None;
        };
        self.check_fields(scoped.node, fields);
        scoped.node.children().for_each(|stray| self.skip_node(stray));
        for (_, value) in scoped.node.fields().filter(|_| scoped.scope.0.is_none()) {
            if let Some(parameter) = value.parameter() {
                self.warn(
                    WarningCode::UndefinedName,
                    format!("IS {} stands outside a PROTO", quote(parameter)),
                    value.place(),
                );
            }
        }
        Some(scoped)
    }

    /// The first node of the prototype's body, which is the only one that is drawn.
    fn instantiate(&mut self, instance: Scoped<'a>, prototype: Prototype<'a>) -> Result<Option<Scoped<'a>>> {
        let Some((interface, body)) = self.definition(prototype)? else { return Ok(None) };
        self.check_fields(instance.node, &interface.fields().map(|(name, _)| name).collect::<Vec<_>>());
        let argument = |(name, default)| {
            let (value, scope) = instance.argument(name).unwrap_or((default, Scope::default()));
            (name, value, if scope.0.is_some() && value.has_parameters() { scope } else { Scope::default() })
        };
        let arguments: Vec<_> = interface.fields().map(argument).collect();
        let key = arguments.iter().map(|&(_, value, scope)| (value.id(), scope)).chain([(body.id(), Scope::default())]);
        let scopes = &self.arenas.scopes;
        let scope =
            *self.vrml2.scopes.entry(key.collect()).or_insert_with(|| Scope(Some(scopes.alloc(Arguments(arguments)))));
        let mut nodes = body.children();
        let first = nodes.next().map(|node| Scoped { node, scope });
        nodes.filter(|node| is_animation(node.kind())).for_each(|node| self.skip_node(node));
        Ok(first)
    }

    /// The interface and body of a prototype, wherever it is defined.
    fn definition(&mut self, mut prototype: Prototype<'a>) -> Result<Option<(Node<'a>, Node<'a>)>> {
        for _ in 0..=self.limits.inline_depth {
            let urls = match prototype {
                Prototype::Defined { interface, body } => return Ok(Some((interface, body))),
                Prototype::External { urls } => urls,
            };
            let names = urls.strings()?;
            let Some((document, wanted)) = self.open_first("prototype file", &names, urls.place())? else {
                return Ok(None);
            };
            let is_wanted = |(name, found): &(&str, Prototype)| match wanted {
                "" => matches!(found, Prototype::Defined { .. }),
                wanted => *name == wanted,
            };
            match document.prototypes().find(is_wanted) {
                Some((_, found)) => prototype = found,
                None => {
                    self.lose(
                        WarningCode::MissingFile,
                        format!("the prototype file has no PROTO {}", quote(wanted)),
                        urls.place(),
                    );
                    return Ok(None);
                }
            }
        }
        Err(Error::limit("files that pass one EXTERNPROTO on", self.limits.inline_depth))
    }
}
