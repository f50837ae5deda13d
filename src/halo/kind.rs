//! Every kind of problem, with its cause and its fix. docs/halo.md lists the same table, and a test keeps them alike.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// How much a problem matters. Errors sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The level does not compile, or does not work, until this is fixed.
    Error,
    /// The level compiles, but may misbehave here.
    Warning,
}

impl Severity {
    /// `error` or `warning`.
    pub fn word(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

/// What is wrong with the geometry, whichever game's Tool reports it and in whatever words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described by its row in HALO1_KINDS or HALO2_KINDS")]
pub enum Kind {
    OpenEdge,
    OversharedEdge,
    FlippedFace,
    BadEdge,
    OutOfRange,
    OverlappingSurfaces,
    IntersectingTriangles,
    LeakyPortal,
    FogPlanes,
    DegenerateUv,
    DegenerateTriangle,
    NearlyCoplanar,
    UnearthedEdge,
    PortalDividesNothing,
    PortalOutsideBsp,
    ClippedSurface,
    TJunction,
    Unknown,
}

impl Kind {
    /// Whether [`Report::check`](super::Report::check) looks for it.
    pub fn is_checked(self) -> bool {
        use Kind::*;
        matches!(
            self,
            OpenEdge
                | OversharedEdge
                | FlippedFace
                | BadEdge
                | OutOfRange
                | OverlappingSurfaces
                | IntersectingTriangles
                | DegenerateTriangle
                | NearlyCoplanar
                | ClippedSurface
        )
    }
}

/// One row of the table of kinds.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KindInfo {
    /// What is wrong, for programs to match on.
    pub variant: Kind,
    /// The name. For Halo 2 and later, it is words that Tool's own name holds.
    pub name: &'static str,
    /// How Tool draws it.
    pub drawn_as: &'static str,
    /// What Halo 1's Tool prints for it, without the numbers.
    pub tool_says: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// Whether Tool gives up when it finds this.
    pub stops_compile: bool,
    /// What is wrong, in a sentence.
    pub cause: &'static str,
    /// What to do.
    pub fix: &'static str,
}

pub(super) const OPEN_EDGE: KindInfo = KindInfo {
    variant: Kind::OpenEdge,
    name: "open-edge",
    drawn_as: "red line",
    tool_says: "edge is open",
    severity: Severity::Error,
    stops_compile: true,
    cause: "Only one collidable face meets this edge, so the level is not sealed here.",
    fix: "Merge the vertices with their neighbours, or fill the hole. If the face is meant to stand free, give it a copy of its material whose name ends in #, % or !.",
};
pub(super) const OVERSHARED_EDGE: KindInfo = KindInfo {
    variant: Kind::OversharedEdge,
    name: "overshared-edge",
    tool_says: "couldn't update edge",
    cause: "Three or more collidable faces meet at this edge, where a sealed level has exactly two.",
    fix: "Delete the inner or doubled face, or move the parts apart by more than the 0.1 units that Tool welds.",
    ..OPEN_EDGE
};
pub(super) const FLIPPED_FACE: KindInfo = KindInfo {
    variant: Kind::FlippedFace,
    name: "flipped-face",
    cause: "Two faces run the same way along this edge, so one of them has its front on the wrong side.",
    fix: "Flip the face whose front does not look into the playable space.",
    ..OVERSHARED_EDGE
};
pub(super) const BAD_EDGE: KindInfo = KindInfo {
    variant: Kind::BadEdge,
    name: "bad-edge",
    tool_says: "edge is open, couldn't update edge, edge is too short, or found z buffered triangles",
    cause: "The edge is open, has more than two faces or a flipped one, is too short, or is where two triangles cross. In lightmapping, more than four triangles meet at it.",
    fix: "Look for a gap, an inner, doubled or flipped face, or crossing faces here.",
    ..OPEN_EDGE
};
pub(super) const OUT_OF_RANGE: KindInfo = KindInfo {
    variant: Kind::OutOfRange,
    name: "out-of-range",
    drawn_as: "nothing",
    tool_says: "vertex has a bad point",
    cause: "A vertex is more than 150,000 units from the origin along one axis.",
    fix: "Move the level towards the origin, or scale it down.",
    ..OPEN_EDGE
};
pub(super) const OVERLAPPING_SURFACES: KindInfo = KindInfo {
    variant: Kind::OverlappingSurfaces,
    name: "overlapping-surfaces",
    drawn_as: "orange face",
    tool_says: "couldn't build bsp because of overlapping surfaces, or found duplicate triangle",
    cause: "Two faces lie in one plane and cover the same area, or one is a copy of the other, as often happens with portals.",
    fix: "Delete the copy, or move or trim one face so that they no longer overlap.",
    ..OPEN_EDGE
};
pub(super) const INTERSECTING_TRIANGLES: KindInfo = KindInfo {
    variant: Kind::IntersectingTriangles,
    name: "intersecting-triangles",
    drawn_as: "red line",
    tool_says: "found z buffered triangles",
    severity: Severity::Error,
    stops_compile: false,
    cause: "Collidable triangles pass through each other along this line.",
    fix: "Cut both surfaces along the line and join them, or pull them apart. If one is only decoration, give its faces a copy of their material whose name ends in !.",
};
pub(super) const LEAKY_PORTAL: KindInfo = KindInfo {
    variant: Kind::LeakyPortal,
    name: "leaky-portal",
    drawn_as: "yellow face",
    tool_says: "portal does not define two closed spaces",
    cause: "The portal does not separate exactly two closed spaces: it crosses another portal, cuts several rooms, or is bent.",
    fix: "Flatten the portal, split it where it meets other portals, and see that it reaches the walls all round.",
    ..INTERSECTING_TRIANGLES
};
pub(super) const FOG_PLANES: KindInfo = KindInfo {
    variant: Kind::FogPlanes,
    name: "fog-planes",
    drawn_as: "black face",
    tool_says: "two fog planes intersected in a cluster",
    cause: "One cluster has two fog planes, or one that is not flat.",
    fix: "Make the fog one flat plane, or put portals between the planes so that each has a cluster of its own.",
    ..INTERSECTING_TRIANGLES
};
pub(super) const DEGENERATE_UV: KindInfo = KindInfo {
    variant: Kind::DegenerateUv,
    name: "degenerate-uv",
    drawn_as: "blue face",
    tool_says: "degenerate triangle or triangle with bad uvs",
    cause: "The triangle has no area in its texture coordinates, or none at all, so it cannot be lightmapped.",
    fix: "Unwrap the face again so that its corners have different UVs.",
    ..INTERSECTING_TRIANGLES
};
pub(super) const DEGENERATE_TRIANGLE: KindInfo = KindInfo {
    variant: Kind::DegenerateTriangle,
    name: "degenerate-triangle",
    drawn_as: "red face",
    tool_says: "found degenerate triangles",
    severity: Severity::Warning,
    stops_compile: false,
    cause: "The triangle has no area, or has an edge shorter than the 0.1 units that Tool welds.",
    fix: "Merge its close vertices, or triangulate the face another way.",
};
pub(super) const NEARLY_COPLANAR: KindInfo = KindInfo {
    variant: Kind::NearlyCoplanar,
    name: "nearly-coplanar",
    drawn_as: "red and green faces",
    tool_says: "found nearly coplanar surfaces",
    cause: "Neighbouring faces meet at a very slight angle, which can make invisible walls or holes in the collision.",
    fix: "Make the faces exactly flat, or give them a clear angle.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const UNEARTHED_EDGE: KindInfo = KindInfo {
    variant: Kind::UnearthedEdge,
    name: "unearthed-edge",
    drawn_as: "magenta line",
    tool_says: "unearthed edge",
    cause: "A portal ends in open space inside the level, so it does not seal its opening.",
    fix: "Stretch the portal until this edge is inside the wall, or join the edge to another portal.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const PORTAL_DIVIDES_NOTHING: KindInfo = KindInfo {
    variant: Kind::PortalDividesNothing,
    name: "portal-divides-nothing",
    drawn_as: "green face",
    tool_says: "portal doesn't divide any space",
    cause: "The portal has the same space on both sides. It may be narrower than about 8 units, lie on a seam sealer, or follow from another portal's error.",
    fix: "Fix the other portal errors first. If it remains, widen the portal, move it off the seam sealer, or delete it.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const PORTAL_OUTSIDE_BSP: KindInfo = KindInfo {
    variant: Kind::PortalOutsideBsp,
    name: "portal-outside-bsp",
    drawn_as: "magenta face",
    tool_says: "portal outside the bsp",
    cause: "The portal lies wholly outside the level.",
    fix: "Move it into the level, or delete it.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const CLIPPED_SURFACE: KindInfo = KindInfo {
    variant: Kind::ClippedSurface,
    name: "clipped-surface",
    drawn_as: "cyan face",
    tool_says: "a surface clipped to no leaves",
    cause: "The face lies outside the sealed level, so it is never drawn.",
    fix: "Move it inside, or delete it. If it is render-only and hidden anyway, it does no harm.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const T_JUNCTION: KindInfo = KindInfo {
    variant: Kind::TJunction,
    name: "t-junction",
    drawn_as: "pink line or face",
    tool_says: "found possible T-junction",
    cause: "A vertex seems to lie on another face's edge. Thin slivers cause this, and so do other errors nearby.",
    fix: "Fix the other errors first. If it remains, split the edge at the vertex and merge them, or remove the sliver.",
    ..DEGENERATE_TRIANGLE
};
pub(super) const UNKNOWN: KindInfo = KindInfo {
    variant: Kind::Unknown,
    name: "unknown",
    drawn_as: "anything else",
    tool_says: "",
    cause: "Tool marked this place in a way that wrlconv does not know.",
    fix: "Read what Tool printed during this compile, and look at the geometry here.",
    ..DEGENERATE_TRIANGLE
};

/// The kinds of problem in Halo 1, worst first.
pub const HALO1_KINDS: &[&KindInfo] = &[
    &OPEN_EDGE,
    &OVERSHARED_EDGE,
    &FLIPPED_FACE,
    &BAD_EDGE,
    &OUT_OF_RANGE,
    &OVERLAPPING_SURFACES,
    &INTERSECTING_TRIANGLES,
    &LEAKY_PORTAL,
    &FOG_PLANES,
    &DEGENERATE_UV,
    &DEGENERATE_TRIANGLE,
    &NEARLY_COPLANAR,
    &UNEARTHED_EDGE,
    &PORTAL_DIVIDES_NOTHING,
    &PORTAL_OUTSIDE_BSP,
    &CLIPPED_SURFACE,
    &T_JUNCTION,
    &UNKNOWN,
];

/// A later game's kind. Its Tool writes the name into the file, so it needs no colour and no wording.
///
/// Levels that have any of these errors still compile.
const fn later(name: &'static str, like: KindInfo) -> KindInfo {
    KindInfo { name, drawn_as: "", tool_says: "", stops_compile: false, ..like }
}

const BAD_TANGENT: KindInfo = KindInfo {
    variant: Kind::DegenerateUv,
    cause: "The texture coordinates give no usable direction for bump mapping.",
    fix: "Unwrap the face again, so that its texture is neither squashed to a line nor strongly skewed.",
    ..UNKNOWN
};
const OVERLAP_WARNING: KindInfo = KindInfo { severity: Severity::Warning, ..OVERLAPPING_SURFACES };

/// The names from Halo 2 and later that wrlconv has advice for.
pub const HALO2_KINDS: &[&KindInfo] = &[
    &later("open edge", OPEN_EDGE),
    &later(
        "ambiguous connection",
        KindInfo {
            cause: "Tool cannot tell which of the faces at this edge belong together.",
            fix: "Delete the inner or doubled face, or move the parts apart.",
            ..OVERSHARED_EDGE
        },
    ),
    &later(
        "degenerate triangle",
        KindInfo { cause: "The triangle has no area, or has a very short edge.", ..DEGENERATE_TRIANGLE },
    ),
    &later(
        "duplicate triangle",
        KindInfo { cause: "Two triangles have the same corners.", fix: "Delete one of them.", ..OVERLAP_WARNING },
    ),
    &later(
        "overlapping surfaces",
        KindInfo { cause: "Faces lie in one plane and cover the same area.", ..OVERLAP_WARNING },
    ),
    &later("outside bsp", CLIPPED_SURFACE),
    &later("tangent", BAD_TANGENT),
    &later(
        "texture gradient",
        KindInfo { cause: "The texture coordinates do not change along one of the triangle's edges.", ..BAD_TANGENT },
    ),
];

/// The kind of one problem. It reads as its name, so `problem.kind == "open-edge"` works.
///
/// Two kinds are equal if they have the same [`family`](Self::family).
#[derive(Clone)]
pub struct KindName {
    row: &'static KindInfo,
    given: Option<Arc<GivenName>>,
}

/// The name that the Tool of Halo 2 or a later game wrote.
struct GivenName {
    whole: String,
    without_numbers: String,
}

impl KindName {
    pub(super) fn of(row: &'static KindInfo) -> Self {
        Self { row, given: None }
    }

    pub(super) fn named(name: &str) -> Self {
        let words = name.to_lowercase().replace(['_', '-'], " ");
        let row = HALO2_KINDS.iter().find(|kind| words.contains(kind.name)).unwrap_or(&&UNKNOWN);
        let given = GivenName { whole: name.to_owned(), without_numbers: without_numbers(name) };
        Self { row, given: Some(Arc::new(given)) }
    }

    /// The name of one of [`HALO1_KINDS`], or the name that a later Tool gave.
    pub fn as_str(&self) -> &str {
        self.given.as_ref().map_or(self.row.name, |given| &given.whole)
    }

    /// The name without the number that a later Tool may give each report: `open edge` for `open edge (#969)`.
    pub fn family(&self) -> &str {
        self.given.as_ref().map_or(self.row.name, |given| &given.without_numbers)
    }

    /// What is wrong, for programs to match on.
    pub fn variant(&self) -> Kind {
        self.row.variant
    }

    pub(super) fn row(&self) -> &'static KindInfo {
        self.row
    }

    /// Whether it comes from Halo 1, whose rules are known.
    pub(super) fn is_halo1(&self) -> bool {
        self.given.is_none()
    }
}

fn without_numbers(name: &str) -> String {
    let is_number = |word: &&str| {
        let digits = word.trim_matches(|c: char| c.is_ascii_punctuation());
        !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    let words: Vec<_> = name.split(' ').filter(|word| !is_number(word)).collect();
    if words.is_empty() { UNKNOWN.name.to_owned() } else { words.join(" ") }
}

impl Deref for KindName {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for KindName {
    fn eq(&self, other: &Self) -> bool {
        self.family() == other.family()
    }
}

impl Eq for KindName {}

impl Hash for KindName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.family().hash(state);
    }
}

impl PartialEq<&str> for KindName {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl fmt::Display for KindName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Debug for KindName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl Serialize for KindName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}
