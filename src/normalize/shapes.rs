//! Makes shapes from indexed sets and from text, and reports what was wrong with them.

use std::borrow::Cow;

use glam::{Vec2, Vec3};

use super::Normalizer;
use super::geometry::layout::{Binding, Layout, Repairs};
use super::geometry::{Shape, default_uvs, normals, subset, text};
use crate::report::{Place, Result, WarningCode};
use crate::scene::{Attribute, Geometry, Topology};

/// Faces, lines or points, with all that is bound to them.
pub(super) struct IndexedSet<'s> {
    pub layout: Layout<'s>,
    /// How colours are bound, and how many there are.
    pub colors: Option<(Binding<'s>, usize)>,
    pub normals: (Binding<'s>, &'s [Vec3]),
    /// None if there is no texture.
    pub uvs: Option<(Binding<'s>, &'s [Vec2])>,
    pub crease_angle: f32,
    pub double_sided: bool,
}

/// The `coordIndex` of lone points.
pub(super) fn point_index(points: std::ops::Range<usize>) -> Vec<i32> {
    points.flat_map(|point| [point as i32, -1]).collect()
}

impl Normalizer<'_, '_> {
    pub(super) fn indexed_shape(&mut self, set: IndexedSet, place: Place) -> Shape {
        let IndexedSet { layout, crease_angle, double_sided, .. } = set;
        let has_faces = layout.topology == Topology::Faces;
        let normals =
            self.bind(&layout, Some(set.normals).filter(|_| has_faces), "normals; they were generated", place);
        let uvs = self.bind(&layout, set.uvs, "texture coordinates; the default ones were used", place);
        let slots = set.colors.filter(|&(binding, _)| !matches!(binding, Binding::Overall)).map(|(binding, count)| {
            let bound = layout.bind(binding);
            if !bound.fits(count) {
                self.warn(WarningCode::TooFewValues, "a shape has too few colours; some were used again", place);
            }
            bound.indices
        });
        let (mut geometry, repairs) = layout.into_geometry();
        self.report_repairs(&repairs, geometry.topology, place);
        geometry.normals = match normals {
            _ if geometry.ends.is_empty() || !has_faces => None,
            Some((values, indices)) => {
                Some(self.unit_normals(Attribute::indexed(values, indices, &geometry), &geometry, crease_angle, place))
            }
            // Flat faces need no normals, and without them they keep sharing their vertices in glTF. But Blender drops
            // one of two faces on the same vertices, which leaves a hole if each is seen from one side only.
            None if crease_angle <= 0.0 && (double_sided || !normals::has_twin_faces(&geometry)) => None,
            None => Some(normals::generate(&geometry, crease_angle)),
        };
        let uvs = uvs.map(|(values, indices)| Attribute::indexed(values, indices, &geometry));
        geometry.uvs = uvs.or_else(|| set.uvs.and_then(|_| default_uvs(&geometry.points)));
        Shape { geometry, slots }
    }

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

    fn unit_normals(
        &mut self,
        mut normals: Attribute<Vec3>,
        geometry: &Geometry,
        crease_angle: f32,
        place: Place,
    ) -> Attribute<Vec3> {
        normals.values.iter_mut().for_each(|normal| *normal = normal.as_dvec3().normalize_or_zero().as_vec3());
        if normals.values.contains(&Vec3::ZERO) {
            self.warn(WarningCode::BadValue, "a normal has no direction, and a generated one stands in", place);
            let generated = normals::generate(geometry, crease_angle);
            let stand_ins = generated.indices(&geometry.corners).iter().map(|&index| generated.values[index as usize]);
            let Attribute { values, indices } = &mut normals;
            for (&index, stand_in) in indices.as_ref().unwrap_or(&geometry.corners).iter().zip(stand_ins) {
                values[index as usize] = values[index as usize].normalize_or(stand_in);
            }
        }
        normals
    }

    /// The values that are used and each corner's index into them, if there are any, and enough for every corner.
    fn bind<T: Copy>(
        &mut self,
        layout: &Layout,
        list: Option<(Binding, &[T])>,
        otherwise: &str,
        place: Place,
    ) -> Option<(Vec<T>, Vec<u32>)> {
        let (binding, values) = list.filter(|(_, values)| !values.is_empty())?;
        let bound = layout.bind(binding);
        if !bound.fits(values.len()) {
            self.warn(WarningCode::TooFewValues, format!("a shape has too few {otherwise}"), place);
            return None;
        }
        Some(subset::compact(values, bound.indices))
    }

    fn report_repairs(&mut self, repairs: &Repairs, topology: Topology, place: Place) {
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
