//! Every kind of problem, with its cause and its fix. docs/halo.md lists the same table, and a test keeps them alike.

use serde::Serialize;

/// How much a problem matters. Errors sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

/// A kind of problem.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kind {
    /// The name. For Halo 2 and later, it is words that Tool's own name holds.
    pub name: &'static str,
    /// How Tool draws it.
    pub drawn_as: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub cause: &'static str,
    /// What to do.
    pub fix: &'static str,
}

const fn error(name: &'static str, drawn_as: &'static str, cause: &'static str, fix: &'static str) -> Kind {
    Kind { name, drawn_as, severity: Severity::Error, cause, fix }
}

const fn warning(name: &'static str, drawn_as: &'static str, cause: &'static str, fix: &'static str) -> Kind {
    Kind { name, drawn_as, severity: Severity::Warning, cause, fix }
}

pub(super) const OPEN_EDGE: Kind = error(
    "open-edge",
    "red line",
    "Only one collidable face meets this edge, so the level is not sealed here.",
    "Merge the vertices with their neighbours, or fill the hole. If the face is meant to stand free, put % or ! in its material's name.",
);
pub(super) const OVERSHARED_EDGE: Kind = error(
    "overshared-edge",
    "red line",
    "Three or more collidable faces meet at this edge, where a sealed level has exactly two.",
    "Delete the inner or doubled face, or move the parts apart by more than the 0.1 units that Tool welds.",
);
pub(super) const INTERSECTING_TRIANGLES: Kind = error(
    "intersecting-triangles",
    "red line",
    "Collidable triangles pass through each other along this line. Tool calls them z-buffered.",
    "Cut both surfaces along the line and join them, or pull them apart. If one is only decoration, put ! in its material's name.",
);
pub(super) const BAD_EDGE: Kind = error(
    "bad-edge",
    "red line",
    "The edge is open, has more than two faces, is too short, or is where two triangles cross. In lightmapping, more than four triangles meet at it.",
    "Look for a gap, an inner or doubled face, or crossing faces here. Keep the level's JMS beside the .wrl, and wrlconv tells which it is.",
);
const LEAKY_PORTAL: Kind = error(
    "leaky-portal",
    "yellow face",
    "The portal does not separate exactly two closed spaces: it crosses another portal, cuts several rooms, or is bent.",
    "Flatten the portal, split it where it meets other portals, and see that it reaches the walls all round.",
);
const OVERLAPPING_SURFACES: Kind = error(
    "overlapping-surfaces",
    "orange face",
    "Two faces lie in one plane and cover the same area, or one is a copy of the other, as often happens with portals.",
    "Delete the copy, or move or trim one face so that they no longer overlap.",
);
const FOG_PLANES: Kind = error(
    "fog-planes",
    "black face",
    "One cluster has two fog planes, or one that is not flat.",
    "Make the fog one flat plane, or put portals between the planes so that each has a cluster of its own.",
);
const DEGENERATE_UV: Kind = error(
    "degenerate-uv",
    "blue face",
    "The triangle has no area in its texture coordinates, or none at all, so it cannot be lightmapped.",
    "Unwrap the face again so that its corners have different UVs.",
);
const DEGENERATE_TRIANGLE: Kind = warning(
    "degenerate-triangle",
    "red face",
    "The triangle has no area, or has an edge shorter than the 0.1 units that Tool welds.",
    "Merge its close vertices, or triangulate the face another way.",
);
const NEARLY_COPLANAR: Kind = warning(
    "nearly-coplanar",
    "red and green faces",
    "Neighbouring faces meet at a very slight angle, which can make invisible walls or holes in the collision.",
    "Make the faces exactly flat, or give them a clear angle.",
);
const UNEARTHED_EDGE: Kind = warning(
    "unearthed-edge",
    "magenta line",
    "A portal ends in open space inside the level, so it does not seal its opening.",
    "Stretch the portal until this edge is inside the wall, or join the edge to another portal.",
);
const PORTAL_DIVIDES_NOTHING: Kind = warning(
    "portal-divides-nothing",
    "green face",
    "The portal has the same space on both sides. It may be narrower than about 8 units, lie on a seam sealer, or follow from another portal's error.",
    "Fix the other portal errors first. If it remains, widen the portal, move it off the seam sealer, or delete it.",
);
const PORTAL_OUTSIDE_BSP: Kind = warning(
    "portal-outside-bsp",
    "magenta face",
    "The portal lies wholly outside the level.",
    "Move it into the level, or delete it.",
);
const CLIPPED_SURFACE: Kind = warning(
    "clipped-surface",
    "cyan face",
    "The face lies outside the sealed level, so it is never drawn.",
    "Move it inside, or delete it. If it is render-only and hidden anyway, it does no harm.",
);
const T_JUNCTION: Kind = warning(
    "t-junction",
    "pink line or face",
    "A vertex seems to lie on another face's edge. Thin slivers cause this, and so do other errors nearby.",
    "Fix the other errors first. If it remains, split the edge at the vertex and merge them, or remove the sliver.",
);
const UNKNOWN: Kind = warning(
    "unknown",
    "anything else",
    "Tool marked this place in a way that wrlconv does not know.",
    "Read what Tool printed during this compile, and look at the geometry here.",
);

/// The kinds of problem in Halo 1's files, worst first.
pub const HALO1_KINDS: &[&Kind] = &[
    &OPEN_EDGE,
    &OVERSHARED_EDGE,
    &INTERSECTING_TRIANGLES,
    &BAD_EDGE,
    &LEAKY_PORTAL,
    &OVERLAPPING_SURFACES,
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

const UNWRAP: &str = "Unwrap the face again, so that its texture is neither squashed to a line nor strongly skewed.";

/// The names from Halo 2 and later that wrlconv has advice for.
pub const HALO2_KINDS: &[&Kind] = &[
    &Kind { name: "open edge", drawn_as: "", ..OPEN_EDGE },
    &error(
        "ambiguous connection",
        "",
        "Tool cannot tell which of the faces at this edge belong together.",
        OVERSHARED_EDGE.fix,
    ),
    &Kind { name: "degenerate triangle", drawn_as: "", ..DEGENERATE_TRIANGLE },
    &warning("duplicate triangle", "", "Two triangles have the same corners.", "Delete one of them."),
    &warning("overlapping surfaces", "", "Faces lie in one plane and cover the same area.", OVERLAPPING_SURFACES.fix),
    &Kind { name: "outside bsp", drawn_as: "", ..CLIPPED_SURFACE },
    &warning("tangent", "", "The texture coordinates give no usable direction for bump mapping.", UNWRAP),
    &warning(
        "texture gradient",
        "",
        "The texture coordinates do not change along one of the triangle's edges.",
        UNWRAP,
    ),
];

pub(super) fn by_name(name: &str) -> &'static Kind {
    let name = name.to_lowercase().replace(['_', '-'], " ");
    HALO2_KINDS.iter().find(|kind| name.contains(kind.name)).unwrap_or(&&UNKNOWN)
}

/// The colours that Halo 1's Tool draws in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hue {
    Red,
    Green,
    Blue,
    Yellow,
    Magenta,
    Cyan,
    Orange,
    Pink,
    Black,
}

impl Hue {
    pub fn of(color: glam::Vec3) -> Option<Self> {
        const PALETTE: [(Hue, [f32; 3]); 9] = [
            (Hue::Red, [1.0, 0.0, 0.0]),
            (Hue::Green, [0.0, 1.0, 0.0]),
            (Hue::Blue, [0.0, 0.0, 1.0]),
            (Hue::Yellow, [1.0, 1.0, 0.0]),
            (Hue::Magenta, [1.0, 0.0, 1.0]),
            (Hue::Cyan, [0.0, 1.0, 1.0]),
            (Hue::Orange, [1.0, 0.5, 0.0]),
            (Hue::Pink, [1.0, 0.41, 0.7]),
            (Hue::Black, [0.0, 0.0, 0.0]),
        ];
        PALETTE.iter().find(|(_, rgb)| color.abs_diff_eq((*rgb).into(), 0.02)).map(|&(hue, _)| hue)
    }
}

/// The kind that Halo 1's Tool means by elements of these colours.
pub(super) fn by_hues(mut hues: impl Iterator<Item = Option<Hue>> + Clone, are_lines: bool) -> &'static Kind {
    let first = hues.clone().next().flatten();
    if hues.clone().any(|hue| hue != first) {
        let red_and_green = !are_lines && hues.all(|hue| matches!(hue, Some(Hue::Red | Hue::Green)));
        return if red_and_green { &NEARLY_COPLANAR } else { &UNKNOWN };
    }
    match (first, are_lines) {
        (Some(Hue::Red), true) => &BAD_EDGE,
        (Some(Hue::Magenta), true) => &UNEARTHED_EDGE,
        (Some(Hue::Pink), _) => &T_JUNCTION,
        (Some(Hue::Red), false) => &DEGENERATE_TRIANGLE,
        (Some(Hue::Green), false) => &PORTAL_DIVIDES_NOTHING,
        (Some(Hue::Blue), false) => &DEGENERATE_UV,
        (Some(Hue::Yellow), false) => &LEAKY_PORTAL,
        (Some(Hue::Magenta), false) => &PORTAL_OUTSIDE_BSP,
        (Some(Hue::Cyan), false) => &CLIPPED_SURFACE,
        (Some(Hue::Orange), false) => &OVERLAPPING_SURFACES,
        (Some(Hue::Black), false) => &FOG_PLANES,
        _ => &UNKNOWN,
    }
}
