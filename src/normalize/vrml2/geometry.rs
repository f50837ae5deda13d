//! What the function of a geometry node gives. The table in `nodes` names that function.

use glam::Vec3;

use super::appearance::Coloring;
use super::context::Vrml2Context;
use super::prototypes::ResolvedNode;
use crate::build::ShapeJob;
use crate::mesh::solids::Solid;
use crate::normalize::diagnostics::Diagnostics;
use crate::report::Result;
use crate::scene::Track;

/// Reads a node whose mesh is its own, and gives `None` if it draws nothing. The flag says whether it is textured.
pub(super) type ReadMesh =
    for<'a> fn(&mut Vrml2Context<'a, '_, '_>, ResolvedNode<'a>, bool) -> Result<Option<Geometry<'a>>>;

/// Reads a node that is a solid in some size, and so shares its mesh with all others of that form.
pub(super) type ReadSolid = fn(ResolvedNode, &mut Diagnostics) -> Result<SizedSolid>;

pub(super) struct Geometry<'a> {
    pub job: ShapeJob<'a>,
    pub coloring: Coloring,
    /// The tracks that choose among its morph targets.
    pub tracks: Vec<Track>,
}

pub(super) struct SizedSolid {
    pub solid: Solid,
    pub scale: Vec3,
    pub double_sided: bool,
}
