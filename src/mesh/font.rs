//! Fonts and their glyphs.

use glam::Vec2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Serif,
    Sans,
    Typewriter,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "SERIF" => Some(Self::Serif),
            "SANS" => Some(Self::Sans),
            "TYPEWRITER" => Some(Self::Typewriter),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Font {
    pub family: Family,
    pub bold: bool,
    pub italic: bool,
}

/// A character's triangles, one em high.
#[derive(Default)]
pub(crate) struct Glyph {
    pub points: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
    pub advance: f32,
    /// Whether the font lacks the character, and this is the box that stands for it.
    pub is_missing: bool,
}
