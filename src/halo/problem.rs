//! A problem: one thing that a level maker fixes in one go.

use serde::Serialize;

use super::item::{Element, Site};
use super::kind::{HALO1_KINDS, Kind, KindName, Severity};
use super::opening::{COVERED, Opening};

/// One thing to fix. Lengths and positions are in the input's own units and axes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The kind and a number, which is also the name of its object.
    pub name: String,
    /// What kind of problem it is.
    pub kind: KindName,
    /// For open edges in a level whose source was read, why they are open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<Opening>,
    /// Whether faces stand in the hole, or around the loose sheet, and only their symbol keeps them from sealing it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub covered: bool,
    /// How much it matters.
    pub severity: Severity,
    /// Whether Tool gives up because of it.
    pub stops_compile: bool,
    /// How many distinct lines it has.
    pub lines: usize,
    /// How many faces it has, without any box around them.
    pub faces: usize,
    /// The middle of the box around it.
    pub center: [f32; 3],
    /// The diagonal of that box.
    pub size: f32,
    /// What is wrong.
    pub cause: &'static str,
    /// What to do.
    pub fix: &'static str,
    /// What to do in this very case. Where it is a repair, that has been tried on the level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// What Halo 1's Tool prints for it.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub tool_says: &'static str,
    /// The name of an earlier problem that this one follows from, and should go away with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// Whether the level was exported again after the compile, and no longer has this problem.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fixed_in_source: bool,
    /// The size of the loop, if its open edges close into one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
    /// Where it is in the JMS or ASS file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceFaces>,
    /// Stands for its colour or name and its exact points, to know it again after another compile.
    pub id: String,
    #[serde(skip)]
    pub(super) elements: Vec<Element>,
    #[serde(skip)]
    pub(super) site: Option<Box<Site>>,
}

impl Problem {
    /// Its lines and faces, and the sides of any box around them. There is at least one.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// Its kind, with its opening if it has one: `open-edge: crack`.
    pub fn label(&self) -> String {
        match self.cause_word() {
            Some(word) => format!("{}: {word}", self.kind.family()),
            None if self.fixed_in_source => format!("{}: fixed in the source", self.kind.family()),
            None => self.kind.family().to_owned(),
        }
    }

    /// For open edges, why they are open: `covered`, or else the word of its opening.
    pub fn cause_word(&self) -> Option<&'static str> {
        if self.covered { Some(COVERED) } else { self.opening.map(Opening::word) }
    }

    /// Whether a name, in any letter case, is that of its kind, its opening or its cause.
    pub fn is_of_kind(&self, name: &str) -> bool {
        let names =
            [Some(self.kind.as_str()), Some(self.kind.family()), self.opening.map(Opening::word), self.cause_word()];
        names.into_iter().flatten().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Where it is, if it is of a kind that the plan may repair.
    ///
    /// Only Halo 1's rules are known well enough for that. A problem that follows from another goes with that one.
    pub(super) fn site_to_repair(&self) -> Option<&Site> {
        use Kind::*;
        let is_repaired = matches!(self.kind.variant(), OpenEdge | OversharedEdge | FlippedFace | OverlappingSurfaces);
        let site = self.site.as_deref().filter(|site| !site.is_fixed && !site.triangles.is_empty());
        site.filter(|_| is_repaired && self.kind.is_halo1() && self.follows.is_none())
    }
}

/// A loop of open edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Hole {
    /// The length of its edges together.
    pub perimeter: f32,
    /// How far it reaches across.
    pub size: f32,
}

/// The triangles of the source file that a problem lies on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceFaces {
    /// Their numbers, from 0: in a JMS file's list, or in their ASS object's.
    pub triangles: Vec<u32>,
    /// The names of their materials.
    pub materials: Vec<String>,
    /// In an ASS file, the names of their objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<String>,
}

/// Every name for which [`Problem::is_of_kind`] can hold in Halo 1.
pub fn kind_names() -> Vec<&'static str> {
    HALO1_KINDS.iter().map(|kind| kind.name).chain(Opening::ALL.map(Opening::word)).chain([COVERED]).collect()
}

/// The problems by cause: those that have the same label, in the order in which each cause first comes.
/// Each is given as its places in `problems`.
pub fn by_cause(problems: &[Problem]) -> Vec<Vec<usize>> {
    let cause = |&place: &usize| {
        let problem = &problems[place];
        (&problem.kind, problem.cause_word(), problem.fixed_in_source)
    };
    crate::grouping::group_by(0..problems.len(), cause)
}
