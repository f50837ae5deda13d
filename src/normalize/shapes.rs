//! What both versions have to say about their shapes: characters that the font lacks, and flaws in indexed sets.

use std::borrow::Cow;

use super::Normalizer;
use super::geometry::indexed::Flaws;
use super::geometry::{Shape, text};
use crate::report::{Place, Result, WarningCode};
use crate::scene::Topology;

impl Normalizer<'_, '_> {
    /// Sets text. `fit` gives the length of each line from the natural lengths of all.
    pub(super) fn text_shape(
        &mut self,
        strings: &[Cow<str>],
        style: &text::Style,
        fit: impl FnOnce(&mut [f32]),
        place: Place,
    ) -> Result<Shape> {
        let (mut triangles, mut missing) = (0, 0);
        for character in strings.iter().flat_map(|string| string.chars()) {
            let glyph = self.glyphs.get(style.font, character);
            triangles += glyph.triangle_count() as u64;
            missing += usize::from(glyph.is_missing);
        }
        self.objects.expect_room(triangles).map_err(|error| error.at(place))?;
        self.warnings.add_counted(
            WarningCode::MissingGlyph,
            "the font lacks a character; a box stands for it",
            Some(place),
            missing,
        );
        let mut lengths: Vec<f32> = strings.iter().map(|string| self.glyphs.natural_length(string, style)).collect();
        fit(&mut lengths);
        Ok(self.glyphs.set(&strings.iter().map(|string| &**string).zip(lengths).collect::<Vec<_>>(), style))
    }

    pub(super) fn report_flaws(&mut self, flaws: &Flaws, topology: Topology, place: Place) {
        use WarningCode::{BadValue, TooFewValues};
        for (has_flaw, code, message) in [
            (flaws.too_few_normals, TooFewValues, "a shape has too few normals; they were generated"),
            (flaws.too_few_uvs, TooFewValues, "a shape has too few texture coordinates; the default ones were used"),
            (flaws.too_few_colors, TooFewValues, "a shape has too few colours; some were used again"),
            (flaws.null_normal, BadValue, "a normal has no direction, and a generated one stands in"),
        ] {
            if has_flaw {
                self.warn(code, message, place);
            }
        }
        let repairs = &flaws.repairs;
        if repairs.unplaced + repairs.too_short + repairs.repeating == 0 {
            return;
        }
        let element = match topology {
            Topology::Faces => "face",
            Topology::Lines => "line",
            Topology::Points => "point",
        };
        for (count, is_lost, what) in [
            (
                repairs.unplaced,
                true,
                "has an index past the last point, or a point that is no number, and was left out",
            ),
            (repairs.too_short, true, "has too few corners, and was left out"),
            (repairs.repeating, false, "names a corner twice in a row, and the repeat was dropped"),
        ] {
            let message = format!("a {element} {what}");
            if is_lost && count > 0 {
                self.note_loss(&message, place);
            }
            self.warnings.add_counted(WarningCode::BadGeometry, message, Some(place), count);
        }
    }
}
