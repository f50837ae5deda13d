//! A repair as people and editors get it. Everything is given by position, since an editor numbers vertices its own way.

use serde::Serialize;

/// A position in the source's own units and axes. It stands for every vertex within 0.1 of it on each axis.
pub type Point = [f32; 3];

/// Which repairs are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Only those that hardly change what is seen.
    Small,
    /// Wide fills and recuts too.
    Large,
}

/// One repair, which has been tried on the level as the changes before it leave it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Whether it is a wide fill or a recut, or only comes to be tried after those.
    pub large: bool,
    /// What sort of repair it is.
    pub action: Action,
    /// That in a few words, for a button or a heading.
    pub label: &'static str,
    /// What to do, in whole sentences.
    pub text: String,
    /// The middle of the box around it.
    pub center: Point,
    /// The diagonal of that box.
    pub size: f32,
    /// The names that its faces' materials have before it.
    pub materials: Vec<String>,
    /// How many triangles it changes or adds.
    pub faces: usize,
    /// The numbers of the source's triangles that it changes.
    pub triangles: Vec<u32>,
    /// What an editor has to do, in order.
    #[serde(skip)]
    pub steps: Vec<Step>,
}

/// A sort of repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// A face is deleted, and another with the same corners stays.
    RemoveCopy,
    /// A patch is turned over.
    Flip,
    /// Faces get a material without the symbol that kept them from sealing the level.
    TakeSymbol,
    /// Faces get a material with `#`, so that they stand free.
    GiveSymbol,
    /// Vertices that nearly meet are merged.
    Weld,
    /// Edges are split at the vertices that lie on them.
    Split,
    /// A hole gets new faces.
    Fill,
    /// A face is deleted, so that the changes after it can close a hole.
    Recut,
}

impl Action {
    /// A few words for a button or a heading.
    pub fn label(self) -> &'static str {
        match self {
            Self::RemoveCopy => "Remove the doubled face",
            Self::Flip => "Flip the faces",
            Self::TakeSymbol => "Take the symbol off",
            Self::GiveSymbol => "Let the faces stand free",
            Self::Weld => "Weld the gap",
            Self::Split => "Split and weld the crack",
            Self::Fill => "Fill the hole",
            Self::Recut => "Recut the rim",
        }
    }
}

/// One operation on a mesh. A face is given by its corners, in the places and the winding that earlier steps left.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Step {
    /// Merges vertices.
    Weld {
        /// Every vertex here moves.
        from: Point,
        /// They are merged with those here.
        to: Point,
    },
    /// Gives an open edge new vertices, and merges each with those that are already in its place.
    Split {
        /// The edge, as its face runs.
        edge: [Point; 2],
        /// The new vertices, in order along it.
        at: Vec<Point>,
        /// The third corner of the edge's triangle, which each new vertex is joined to.
        apex: Point,
        /// The name of that triangle's material.
        material: String,
    },
    /// Adds faces.
    Fill {
        /// Their corners, in the right winding.
        triangles: Vec<[Point; 3]>,
        /// The name of their material.
        material: String,
        /// A face at the rim of the hole that has this material.
        beside: [Point; 3],
    },
    /// Reverses faces.
    Flip {
        /// Their corners.
        faces: Vec<[Point; 3]>,
        /// The name of their material.
        material: String,
    },
    /// Deletes one face for each that is listed, and leaves another that has the same corners.
    Remove {
        /// Their corners, in the winding of the copy that goes.
        faces: Vec<[Point; 3]>,
        /// The name of that copy's material.
        material: String,
    },
    /// Deletes faces that have no copy, and keeps their vertices.
    Cut {
        /// Their corners.
        faces: Vec<[Point; 3]>,
        /// The name of their material.
        material: String,
    },
    /// Gives faces a copy of their material, whose name has other symbols. Other faces keep the material.
    Material {
        /// Their corners.
        faces: Vec<[Point; 3]>,
        /// The name of the material that they have.
        from: String,
        /// The name of the material that they get.
        to: String,
    },
}
