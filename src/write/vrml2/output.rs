//! The file that is being written, with the names that it has defined so far.

use rustc_hash::FxHashMap;

use super::routes::Routes;
use crate::scene::{ClockId, Keys, MaterialId, MeshId, Texture};
use crate::write::Losses;
use crate::write::names::Namer;
use crate::write::text::TextFile;

/// What is written once and then named by USE.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shared {
    /// A mesh, with the clock and keys of each track that changes its shape.
    Mesh(MeshId, Vec<(ClockId, *const Keys)>),
    /// A Material node, and whether it has the colour as its emissive one.
    Material(MaterialId, bool),
    Texture(Texture),
    TextureTransform(MaterialId),
}

pub(super) struct Output<'w, 's> {
    pub file: TextFile<'w, 's>,
    pub losses: &'w mut Losses,
    pub namer: Namer,
    pub routes: Routes<'w>,
    pub shared: FxHashMap<Shared, String>,
}

impl Output<'_, '_> {
    /// Writes a DEF for the node that follows, and gives the name.
    pub fn define(&mut self, wanted: &str) -> String {
        let name = self.namer.unique(wanted);
        self.file.put("DEF ").put(&name).put(" ");
        name
    }

    /// The first time, this is [`define`](Self::define). After that it writes a USE, and no node should follow.
    pub fn define_or_use(&mut self, shared: Shared, wanted: &str) -> Option<String> {
        if let Some(name) = self.shared.get(&shared) {
            self.file.put("USE ").put(name).put("\n");
            return None;
        }
        let name = self.define(wanted);
        self.shared.insert(shared, name.clone());
        Some(name)
    }
}
