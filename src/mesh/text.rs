//! Sets text as faces in the XY plane, from glyphs that are already triangles.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Shape;
use super::font::Glyph;
use crate::scene::{Attribute, Geometry, Topology};

/// How far letters reach above and below their baseline, in ems. Together they make the height of a line.
const ASCENT: f32 = 0.76;
const DESCENT: f32 = 0.24;

/// Which part of the text lies at the origin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Justify {
    /// The first baseline. Along a line, this is the same as `Begin`.
    First,
    Begin,
    Middle,
    End,
}

impl Justify {
    fn share(self) -> f32 {
        match self {
            Self::First | Self::Begin => 0.0,
            Self::Middle => 0.5,
            Self::End => 1.0,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    pub size: f32,
    pub spacing: f32,
    /// Along each line, and across the lines.
    pub justify: [Justify; 2],
    pub horizontal: bool,
    pub left_to_right: bool,
    pub top_to_bottom: bool,
}

/// The glyphs of one line of text.
pub(crate) type Line = Vec<Arc<Glyph>>;

/// The length that a line has if it is not stretched.
pub(crate) fn natural_length(line: &Line, style: &TextStyle) -> f32 {
    line.iter().map(|glyph| if style.horizontal { glyph.advance } else { 1.0 }).sum::<f32>() * style.size
}

/// Sets each line at the length that goes with it.
pub(crate) fn set(lines: &[Line], lengths: &[f32], style: &TextStyle) -> Shape {
    let mut geometry = Geometry::new(Topology::Faces);
    geometry.points.reserve_exact(lines.iter().flatten().map(|glyph| glyph.points.len()).sum());
    geometry.corners.reserve_exact(lines.iter().flatten().map(|glyph| 3 * glyph.triangles.len()).sum());
    let mut origin = None;
    let (forwards, onwards) = if style.horizontal {
        (style.left_to_right, !style.top_to_bottom)
    } else {
        (!style.top_to_bottom, style.left_to_right)
    };
    let block = style.size * (1.0 + style.spacing * (lines.len() as f32 - 1.0));
    let first_edge = match style.justify[1] {
        Justify::First if style.horizontal => -style.size * if onwards { DESCENT } else { ASCENT },
        justify => -block * justify.share(),
    };
    // Turns a distance in the direction of reading into the lower edge of a cell of some length.
    let lower_edge = |rising: bool, distance: f32, length: f32| if rising { distance } else { -distance - length };
    for (row, (line, &length)) in lines.iter().zip(lengths).enumerate() {
        let stretch = length / natural_length(line, style);
        if !stretch.is_finite() {
            continue;
        }
        let across = lower_edge(onwards, first_edge + row as f32 * style.size * style.spacing, style.size);
        let mut along = -length * style.justify[0].share();
        for glyph in line {
            let step = style.size * stretch * if style.horizontal { glyph.advance } else { 1.0 };
            let start = lower_edge(forwards, along, step);
            let (corner, scale) = if style.horizontal {
                (Vec2::new(start, across), Vec2::new(stretch, 1.0) * style.size)
            } else {
                (
                    Vec2::new(across + style.size * (1.0 - glyph.advance) / 2.0, start),
                    Vec2::new(1.0, stretch) * style.size,
                )
            };
            let pen = corner + Vec2::Y * DESCENT * scale;
            origin.get_or_insert(pen);
            let first = geometry.points.len() as u32;
            geometry.points.extend(glyph.points.iter().map(|&point| (pen + point * scale).extend(0.0)));
            geometry.corners.extend(glyph.triangles.as_flattened().iter().map(|point| first + point));
            along += step;
        }
    }
    geometry.ends = (0..geometry.corners.len() as u32 / 3).map(|face| 3 * face + 3).collect();
    let uv = |point: &Vec3| (point.truncate() - origin.unwrap_or_default()) / style.size;
    geometry.uvs = Some(Attribute::per_point(geometry.points.iter().map(uv).collect()));
    geometry.into()
}
