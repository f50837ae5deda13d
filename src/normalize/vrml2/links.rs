//! How a node is tied to others: by the prototype that it is an instance of, and by the routes that end at it.

use glam::DVec3;

use super::animator::Animator;
use super::nodes::Kind;
use super::prototypes::{Prototypes, Standard};
use crate::normalize::context::Context;
use crate::normalize::table::Nodes;
use crate::report::Result;
use crate::scene::{Property, Track};

#[derive(Default)]
pub(super) struct Links<'a> {
    pub prototypes: Prototypes<'a>,
    pub animator: Animator<'a>,
}

impl<'a> Links<'a> {
    /// The one node in a field, if it is of one of these `kinds`.
    pub fn node_in(
        &mut self,
        cx: &mut Context<'a, '_>,
        field: Nodes<'a>,
        kinds: &[Kind],
    ) -> Result<Option<Standard<'a>>> {
        let Some(written) = field.first()? else { return Ok(None) };
        let Some(found) = self.prototypes.expand(cx, written)? else { return Ok(None) };
        if !kinds.contains(&found.kind) {
            cx.diagnostics.skip_node(found.scoped.node);
            return Ok(None);
        }
        Ok(Some(found))
    }

    /// The tracks that change a field, as `property`.
    pub fn tracks(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: Standard<'a>,
        field: &'a str,
        property: Property,
    ) -> Result<Vec<Track>> {
        self.animator.tracks(cx, &mut self.prototypes, node, field, property)
    }

    /// The same for positions, as offsets from an origin near them if they lie far away.
    pub fn offset_tracks(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: Standard<'a>,
        field: &'a str,
        property: Property,
    ) -> Result<(DVec3, Vec<Track>)> {
        self.animator.offset_tracks(cx, &mut self.prototypes, node, field, property)
    }
}
