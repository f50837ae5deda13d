//! An item is one thing that Tool complains of, or would: a line, or a few faces. Items are grouped into problems.

use glam::{Vec3, Vec4};
use smallvec::{SmallVec, smallvec};

use super::kind::{KindInfo, KindName};

/// How an [`Element`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A line between two points.
    Line,
    /// A polygon.
    Face,
    /// One side of a see-through box that Tool drew around the problem.
    BoxSide,
}

/// One line or polygon of a problem, exactly as Tool draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub(super) corners: SmallVec<[Vec3; 3]>,
    /// Red, green and blue as they are displayed, and alpha.
    pub color: [f32; 4],
    /// How it is drawn.
    pub shape: Shape,
}

impl Element {
    pub(super) fn line(ends: [Vec3; 2], hue: Hue) -> Self {
        Self { corners: SmallVec::from_slice(&ends), color: hue.color(), shape: Shape::Line }
    }

    pub(super) fn triangle(corners: [Vec3; 3], hue: Hue) -> Self {
        Self { corners: corners.into(), color: hue.color(), shape: Shape::Face }
    }

    /// A line's two ends, or a polygon's corners, in the input's own units and axes.
    pub fn points(&self) -> &[Vec3] {
        &self.corners
    }

    /// The line itself, or the outline of the polygon.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let corners = self.points();
        let count = if self.shape == Shape::Line { 1 } else { corners.len() };
        (0..count).map(move |from| [corners[from], corners[(from + 1) % corners.len()]])
    }

    /// The triangles of the polygon. Tool's polygons are convex, so they are a fan. A line has none.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.corners[1..].windows(2).map(|pair| [self.corners[0], pair[0], pair[1]])
    }

    pub(super) fn hue(&self) -> Option<Hue> {
        Hue::of(Vec4::from(self.color).truncate())
    }
}

/// The corners of some elements, without those of any box around them.
pub(super) fn points_of(elements: &[Element]) -> impl Iterator<Item = Vec3> + Clone {
    elements.iter().filter(|element| element.shape != Shape::BoxSide).flat_map(Element::points).copied()
}

pub(super) struct Item {
    pub kind: KindName,
    /// One line or some faces, and then the sides of any box around them.
    pub elements: SmallVec<[Element; 1]>,
    /// Where it is in the level, once that is known.
    pub site: Option<Box<Site>>,
}

/// The part of a level that an item or a problem lies on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Site {
    /// The triangles to blame, by their place in the level.
    pub triangles: Vec<u32>,
    /// For a fault of edges, those edges, by their welded vertices. An open edge runs as its face does.
    pub edges: Vec<[u32; 2]>,
    /// Whether the level was exported again, and no longer has this fault.
    pub is_fixed: bool,
}

impl Item {
    /// An item that was found in the level, and not read from Tool's file.
    pub fn found(kind: &'static KindInfo, element: Element, site: Site) -> Self {
        Self { kind: KindName::of(kind), elements: smallvec![element], site: Some(Box::new(site)) }
    }

    pub fn is_line(&self) -> bool {
        self.elements[0].shape == Shape::Line
    }

    pub fn triangles(&self) -> &[u32] {
        self.site.as_ref().map_or(&[], |site| &site.triangles)
    }
}

impl Site {
    pub fn on(triangles: Vec<u32>) -> Self {
        Self { triangles, ..Self::default() }
    }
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
    pub fn of(color: Vec3) -> Option<Self> {
        use Hue::*;
        let all = [Red, Green, Blue, Yellow, Magenta, Cyan, Orange, Pink, Black];
        all.into_iter().find(|hue| color.abs_diff_eq(Vec4::from(hue.color()).truncate(), 0.02))
    }

    fn color(self) -> [f32; 4] {
        match self {
            Self::Red => [1.0, 0.0, 0.0, 1.0],
            Self::Green => [0.0, 1.0, 0.0, 1.0],
            Self::Blue => [0.0, 0.0, 1.0, 1.0],
            Self::Yellow => [1.0, 1.0, 0.0, 1.0],
            Self::Magenta => [1.0, 0.0, 1.0, 1.0],
            Self::Cyan => [0.0, 1.0, 1.0, 1.0],
            Self::Orange => [1.0, 0.5, 0.0, 1.0],
            Self::Pink => [1.0, 0.41, 0.7, 1.0],
            Self::Black => [0.0, 0.0, 0.0, 1.0],
        }
    }
}
