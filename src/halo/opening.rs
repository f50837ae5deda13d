//! Tells why open edges are open.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::item::Site;
use super::seams::{Edge, Seams};
use super::welded::WeldedLevel;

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
                "End its material's name with % to keep it solid or with ! to make it render-only, or join it to the level."
            }
            Self::Crack => "Split that edge at the vertex and merge the two. Filling the crack would make a sliver.",
            Self::Gap => "Merge the vertices by distance.",
            Self::Hole => "Fill the hole. If a face with a symbol such as % covers it, put a sealed face there too.",
        }
    }
}

/// What is known of all the open edges of a level.
pub(super) struct Openings {
    pub seams: Seams,
    /// The pieces that are loose sheets.
    sheets: FxHashSet<u32>,
    /// The materials that the rest of the sealed world has.
    sealing_materials: FxHashSet<u32>,
}

impl Openings {
    pub fn find(level: &WeldedLevel) -> Self {
        let open: Vec<Edge> =
            level.edges.iter().filter(|sides| sides.len() == 1).map(|sides| sides[0].directed()).collect();
        let sheets = find_sheets(&open, level);
        let seals = |&face: &u32| level.face(face).is_sealed() && !sheets.contains(&level.pieces().of(face));
        let material = |face: u32| level.level.triangles[face as usize].material;
        let sealing_materials = level.face_numbers().filter(seals).map(material).collect();
        Self { seams: Seams::find(&open, level), sheets, sealing_materials }
    }

    /// The loose sheet that a face is part of, if any.
    pub fn sheet_of(&self, face: u32, level: &WeldedLevel) -> Option<u32> {
        self.sheets.get(&level.pieces().of(face)).copied()
    }

    /// The opening at a site, and advice that is particular to it.
    pub fn explain(&self, site: &Site, level: &WeldedLevel) -> (Opening, Option<String>) {
        let (opening, advice) = self.explain_rim(site, level);
        if site.triangles.iter().any(|&face| self.sheet_of(face, level).is_none()) {
            (opening, advice)
        } else if opening == Opening::Hole {
            (Opening::Loose, self.advise_on_sheet(site, level))
        } else {
            // A symbol would be the wrong fix for a sheet that has only come away from its place.
            (Opening::Loose, advice.map(|advice| format!("It nearly fits an opening, so join it there. {advice}")))
        }
    }

    /// Whether the edges are a crack, a gap or a hole, whatever they belong to.
    fn explain_rim(&self, site: &Site, level: &WeldedLevel) -> (Opening, Option<String>) {
        // A wide hole may have a crack in one corner, so the cause is that of most of the length.
        let (share, joined) = self.seams.close(&site.edges, level);
        if share <= 0.5 {
            return (Opening::Hole, advise_on_cover(site, level));
        }
        let moves = joined.iter().flatten().map(|&vertex| level.length([vertex, self.seams.welded(vertex)]));
        let widest = moves.fold(0.0, f64::max);
        let merge =
            (widest > 0.0).then(|| format!("Merge by a distance of {}.", (widest * 100.0 + 1.0).floor() / 100.0));
        let Some(&cracked) = joined.iter().find(|&&edge| !self.seams.splits_of(edge).is_empty()) else {
            return (Opening::Gap, merge);
        };
        let number = level.level.triangles[level.edges.between(cracked)[0].face as usize].number;
        let [x, y, z] = level.position(self.seams.splits_of(cracked)[0]).to_array();
        let split = format!("The vertex at {x:.1} {y:.1} {z:.1} lies on an edge of triangle {number}.");
        (Opening::Crack, Some(merge.map_or(split.clone(), |merge| format!("{split} {merge}"))))
    }

    fn advise_on_sheet(&self, site: &Site, level: &WeldedLevel) -> Option<String> {
        let mut seen = FxHashSet::default();
        let mut sentences = Vec::new();
        for &face in &site.triangles {
            let material = level.level.triangles[face as usize].material;
            if !seen.insert(material) {
                continue;
            }
            let name = level.level.material(face)?;
            sentences.push(if self.sealing_materials.contains(&material) {
                format!("\"{name}\" also seals the level, so give this sheet a copy named \"{name}%\".")
            } else {
                format!("Rename \"{name}\" to \"{name}%\".")
            });
        }
        Some(sentences.join(" "))
    }
}

/// A hole does not look like one where free-standing faces stand in it.
fn advise_on_cover(site: &Site, level: &WeldedLevel) -> Option<String> {
    let covers: Vec<_> = site.edges.iter().filter_map(|&edge| level.free_edges.between(edge).first()).collect();
    if 2 * covers.len() <= site.edges.len() {
        return None;
    }
    let name = level.level.material(covers[0].face)?;
    Some(format!("Faces of \"{name}\" stand in this hole, but their symbol keeps them from sealing it."))
}

/// The pieces with open edges that enclose nothing. The largest piece is the level or solid itself, however broken.
fn find_sheets(open: &[Edge], level: &WeldedLevel) -> FxHashSet<u32> {
    let pieces = level.pieces();
    let mut rims = FxHashMap::<u32, FxHashSet<u32>>::default();
    for &edge in open {
        rims.entry(pieces.of(level.edges.between(edge)[0].face)).or_default().extend(edge);
    }
    let mut members = FxHashMap::<u32, Vec<u32>>::default();
    let mut largest_in_group = FxHashMap::<u32, u32>::default();
    for face in level.face_numbers().filter(|&face| level.face(face).is_sealed()) {
        let largest = largest_in_group.entry(level.face(face).group).or_insert(pieces.of(face));
        if pieces.area_around(face) > pieces.area_around(*largest) {
            *largest = pieces.of(face);
        }
        if rims.contains_key(&pieces.of(face)) {
            members.entry(pieces.of(face)).or_default().push(face);
        }
    }
    let is_loose = |(piece, faces): &(u32, Vec<u32>)| {
        largest_in_group[&level.face(*piece).group] != *piece && is_sheet(faces, &rims[piece], level)
    };
    members.into_iter().filter(is_loose).map(|(piece, _)| piece).collect()
}

/// A sheet has all its vertices on its rim, or all its faces looking to one side. A box without a lid has neither.
fn is_sheet(faces: &[u32], rim: &FxHashSet<u32>, level: &WeldedLevel) -> bool {
    let triangles = || faces.iter().map(|&face| level.triangle(face));
    let front = triangles().map(|triangle| triangle.normal * triangle.area()).sum::<DVec3>().normalize_or_zero();
    // A rim of three corners around many faces is one missing triangle.
    faces.iter().flat_map(|&face| level.face(face).vertices).all(|vertex| rim.contains(&vertex))
        || rim.len() > 3 && triangles().all(|triangle| triangle.normal.dot(front) > 0.05)
}
