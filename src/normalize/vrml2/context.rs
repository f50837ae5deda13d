//! The context in which a node of VRML 2.0 is read: all that both versions share, and the prototypes and routes that
//! tie the node to others.

use std::ops::{Deref, DerefMut};

use glam::{DVec3, Vec3};

use super::animator::{Animator, Target};
use super::nodes::Kind;
use super::prototypes::{Prototypes, ResolvedNode};
use super::strays::nodes_in;
use crate::normalize::context::Context;
use crate::normalize::table::{List, Nodes};
use crate::report::Result;
use crate::scene::{Property, Track};

/// It can be used wherever the [`Context`] in it can.
pub(super) struct Vrml2Context<'a, 's, 'r> {
    pub shared: &'r mut Context<'a, 's>,
    pub prototypes: &'r mut Prototypes<'a>,
    pub animator: &'r mut Animator<'a>,
}

impl<'a> Vrml2Context<'a, '_, '_> {
    /// The one node in a field, if it is of this `kind`. Any other is skipped with a warning.
    pub fn node_in(&mut self, field: Nodes<'a>, kind: Kind) -> Result<Option<ResolvedNode<'a>>> {
        self.node_where(field, |found| found == kind)
    }

    /// The one node in a field, if its kind `fits`. Any other is skipped with a warning.
    pub fn node_where(&mut self, field: Nodes<'a>, fits: impl Fn(Kind) -> bool) -> Result<Option<ResolvedNode<'a>>> {
        let Some(written) = nodes_in(field)?.next().flatten() else { return Ok(None) };
        let Some(found) = self.prototypes.expand(self.shared, written)? else { return Ok(None) };
        if !fits(found.kind) {
            self.diagnostics.skip_node(found.scoped.node);
            return Ok(None);
        }
        Ok(Some(found))
    }

    /// Whether a Script would change a node if it ran. The first call searches the files.
    pub fn is_scripted(&mut self, node: ResolvedNode<'a>) -> bool {
        self.prototypes.scripted.has(node.scoped, &self.shared.documents)
    }

    /// The tracks that change a field, as `property`.
    pub fn tracks(&mut self, node: ResolvedNode<'a>, field: &'a str, property: Property) -> Result<Vec<Track>> {
        let target = Target { node: node.scoped, field, property, at_rest: List::default() };
        self.animator.tracks(self.shared, self.prototypes, target)
    }

    /// The tracks that change a position, and the origin that their values are offsets from.
    pub fn offset_tracks(
        &mut self,
        node: ResolvedNode<'a>,
        field: &'a str,
        property: Property,
    ) -> Result<(DVec3, Vec<Track>)> {
        let target = Target { node: node.scoped, field, property, at_rest: List::default() };
        self.animator.offset_tracks(self.shared, self.prototypes, target)
    }

    /// The tracks whose values each replace the whole list that a field holds `at_rest`, and the origin that their
    /// vectors are offsets from.
    pub fn list_tracks(
        &mut self,
        node: ResolvedNode<'a>,
        field: &'a str,
        at_rest: List<'a, Vec3>,
    ) -> Result<(DVec3, Vec<Track>)> {
        let target = Target { node: node.scoped, field, property: Property::Shape, at_rest };
        self.animator.offset_tracks(self.shared, self.prototypes, target)
    }
}

impl<'a, 's> Deref for Vrml2Context<'a, 's, '_> {
    type Target = Context<'a, 's>;

    fn deref(&self) -> &Self::Target {
        self.shared
    }
}

impl DerefMut for Vrml2Context<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.shared
    }
}
