//! Tells why open edges are open.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::item::Site;
use super::seams::{Reach, Seams};
use super::welded::{Edge, Triangle, WeldedLevel};

/// Why a problem's edges are open. They are tested for in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Opening {
    /// A sheet is joined to nothing.
    Loose,
    /// A vertex lies on another face's edge.
    Crack,
    /// Vertices nearly meet.
    Gap,
    /// A face is missing.
    Hole,
}

impl Opening {
    /// All of them, in the order of testing.
    pub const ALL: [Self; 4] = [Self::Loose, Self::Crack, Self::Gap, Self::Hole];

    /// Its name in JSON and in reports.
    pub fn word(self) -> &'static str {
        match self {
            Self::Loose => "loose",
            Self::Crack => "crack",
            Self::Gap => "gap",
            Self::Hole => "hole",
        }
    }

    /// What is wrong.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Loose => "This sheet is joined to nothing, but its material makes it part of the sealed world.",
            Self::Crack => {
                "A vertex lies on another face's edge without being part of it, so the faces only look joined."
            }
            Self::Gap => "Vertices nearly meet, but are further apart than the 0.1 units that Tool welds.",
            Self::Hole => "A face is missing, so the level is not sealed here.",
        }
    }

    /// What to do.
    pub fn fix(self) -> &'static str {
        match self {
            Self::Loose => {
                "Join it to the level, or give its faces a copy of their material whose name ends in # or % to keep them solid, or in ! to make them render-only."
            }
            Self::Crack => "Split that edge at the vertex and merge the two. Filling the crack would make a sliver.",
            Self::Gap => "Merge the vertices by distance.",
            Self::Hole => "Fill the hole.",
        }
    }
}

/// What stands for the opening in reports, where faces with a symbol take the place of sealed ones.
pub(super) const COVERED: &str = "covered";
pub(super) const COVERED_CAUSE: &str =
    "Faces stand in this opening, but a symbol such as # in their material's name keeps them from sealing it.";
pub(super) const COVERED_FIX: &str =
    "Give those faces a copy of their material without the symbol. Filling the hole would put a second surface there.";

/// What is known of all the open edges of a level.
#[derive(Default)]
pub(super) struct Openings {
    seams: Seams,
    /// The pieces that are loose sheets.
    sheets: FxHashSet<u32>,
}

impl Openings {
    pub fn find(level: &WeldedLevel) -> Self {
        let open: Vec<Edge> =
            level.edges.iter().filter(|sides| sides.len() == 1).map(|sides| sides[0].directed()).collect();
        let apex_of = |edge: Edge| {
            let face = level.face(level.edges.between(edge).first()?.face);
            face.vertices.into_iter().find(|vertex| !edge.contains(vertex))
        };
        Self { seams: Seams::find(&open, Reach::NEAR, level, apex_of), sheets: find_sheets(&open, level) }
    }

    /// The loose sheet that a face is part of, if any.
    pub fn sheet_of(&self, face: u32, level: &WeldedLevel) -> Option<u32> {
        self.sheets.get(&level.pieces().of(face)).copied()
    }

    pub fn at(&self, site: &Site, level: &WeldedLevel) -> Opening {
        // A wide hole may have a crack in one corner, so the cause is that of most of the length.
        let (share, joined) = self.seams.close(&site.edges, level);
        if site.triangles.iter().all(|&face| self.sheet_of(face, level).is_some()) {
            Opening::Loose
        } else if share <= 0.5 {
            Opening::Hole
        } else if joined.iter().any(|&edge| !self.seams.splits_of(edge).is_empty()) {
            Opening::Crack
        } else {
            Opening::Gap
        }
    }
}

/// The pieces with open edges that enclose nothing. The largest piece is the level or solid itself, however broken.
fn find_sheets(open: &[Edge], level: &WeldedLevel) -> FxHashSet<u32> {
    let pieces = level.pieces();
    let mut rims = FxHashMap::<u32, FxHashSet<u32>>::default();
    for &edge in open {
        rims.entry(pieces.of(level.edges.between(edge)[0].face)).or_default().extend(edge);
    }
    let mut members = FxHashMap::<u32, Vec<[u32; 3]>>::default();
    let mut largest_in_group = FxHashMap::<u32, u32>::default();
    for face in level.face_numbers().filter(|&face| level.face(face).is_sealed()) {
        let largest = largest_in_group.entry(level.face(face).group).or_insert(pieces.of(face));
        if pieces.area_around(face) > pieces.area_around(*largest) {
            *largest = pieces.of(face);
        }
        if rims.contains_key(&pieces.of(face)) {
            members.entry(pieces.of(face)).or_default().push(level.face(face).vertices);
        }
    }
    let is_loose = |(piece, faces): &(u32, Vec<[u32; 3]>)| {
        largest_in_group[&level.face(*piece).group] != *piece && is_sheet(faces, &rims[piece], level)
    };
    members.into_iter().filter(is_loose).map(|(piece, _)| piece).collect()
}

/// A sheet has all its vertices on its rim, or all its faces looking to one side. A box without a lid has neither.
pub(super) fn is_sheet(faces: &[[u32; 3]], rim: &FxHashSet<u32>, level: &WeldedLevel) -> bool {
    let triangles = || faces.iter().map(|&vertices| Triangle::new(level.points(vertices)));
    let front = triangles().map(|triangle| triangle.normal * triangle.area()).sum::<DVec3>().normalize_or_zero();
    // A rim of three corners around many faces is one missing triangle.
    faces.iter().flatten().all(|vertex| rim.contains(vertex))
        || rim.len() > 3 && triangles().all(|triangle| triangle.normal.dot(front) > 0.05)
}
