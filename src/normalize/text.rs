//! Turns strings into glyphs, and says which characters the font lacks.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostics::Diagnostics;
use crate::build::ShapeJob;
use crate::limits::Limits;
use crate::mesh::font::{Font, Glyph};
use crate::mesh::text::{self, Line, TextStyle};
use crate::report::{Error, Place, Result, WarningCode};

/// A text node, as either version describes it.
pub(super) struct Label<'a> {
    pub strings: Vec<Cow<'a, str>>,
    pub font: Font,
    pub style: TextStyle,
    pub place: Place<'a>,
}

/// The glyphs that have been asked for.
#[derive(Default)]
pub(super) struct Glyphs(FxHashMap<(Font, char), Arc<Glyph>>);

impl Glyphs {
    /// The job that sets a label. `fit` changes the natural lengths of its lines into those that they are to have.
    pub fn set<'a>(
        &mut self,
        Label { strings, font, style, place }: Label,
        fit: impl FnOnce(&mut [f32]),
        diagnostics: &mut Diagnostics,
        limits: &Limits,
    ) -> Result<ShapeJob<'a>> {
        if cfg!(not(feature = "fonts")) {
            let message = "text was left out, since wrlconv was built without its `fonts` feature";
            diagnostics.warn_dropped(WarningCode::MissingGlyph, message, place);
        }
        let mut glyph =
            |character| Arc::clone(self.0.entry((font, character)).or_insert_with(|| load(font, character)));
        let lines: Vec<Line> = strings.iter().map(|string| string.chars().map(&mut glyph).collect()).collect();
        let triangles: u64 = lines.iter().flatten().map(|glyph| glyph.triangles.len() as u64).sum();
        if triangles > limits.triangles {
            return Err(Error::limit("triangles in one text", limits.triangles).at(place));
        }
        let missing = lines.iter().flatten().filter(|glyph| glyph.is_missing).count();
        let message = "the font lacks a character; a box stands for it";
        diagnostics.warn_counted(WarningCode::MissingGlyph, message, place, missing);
        let mut lengths: Vec<f32> = lines.iter().map(|line| text::natural_length(line, &style)).collect();
        fit(&mut lengths);
        let corners = usize::try_from(3 * triangles).unwrap_or(usize::MAX);
        Ok(ShapeJob::flawless(corners, move || text::set(&lines, &lengths, &style)))
    }
}

#[cfg(feature = "fonts")]
fn load(font: Font, character: char) -> Arc<Glyph> {
    Arc::new(crate::mesh::outlines::tessellate(font, character))
}

#[cfg(not(feature = "fonts"))]
fn load(_: Font, _: char) -> Arc<Glyph> {
    Arc::default()
}
