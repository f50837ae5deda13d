//! Shape, and the ten geometry nodes of VRML 2.0.

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};

use super::appearance::Appearance;
use super::scope::Scoped;
use crate::normalize::Normalizer;
use crate::normalize::geometry::extrusion::Extrusion;
use crate::normalize::geometry::grid::Grid;
use crate::normalize::geometry::indexed::{IndexedSet, point_index};
use crate::normalize::geometry::layout::{Binding, Layout};
use crate::normalize::geometry::text::{self, Family, Font, Justify};
use crate::normalize::geometry::{Shape, Surface, solids};
use crate::normalize::lists::corners_in;
use crate::normalize::paint::Look;
use crate::normalize::queue::{Make, Recipe};
use crate::normalize::values::unit_color;
use crate::report::{Error, Result, WarningCode};
use crate::scene::{Material, Topology};
use crate::syntax::Fields;

const GEOMETRY: [&str; 10] = [
    "IndexedFaceSet",
    "IndexedLineSet",
    "PointSet",
    "ElevationGrid",
    "Extrusion",
    "Box",
    "Sphere",
    "Cone",
    "Cylinder",
    "Text",
];

/// Where a set's faces, lines or points come from.
enum Form {
    Indexed,
    Points,
    Grid(Grid),
    Extrusion(Extrusion),
}

impl<'a> Normalizer<'a, '_> {
    /// Named geometry becomes an object, unless the shape around it already is one.
    pub(super) fn draw_vrml2_shape(&mut self, shape: Scoped<'a>, at: DAffine3, is_object: bool) -> Result<()> {
        let Some(geometry) = self.field_node(Some(shape), "geometry", &GEOMETRY)? else { return Ok(()) };
        let appearance = self.appearance(shape, topology(geometry) == Topology::Faces)?;
        if geometry.node.name().is_none() || is_object && !geometry.node.is_shared() {
            return self.draw_geometry(geometry, appearance, at);
        }
        let key = (geometry, appearance.key());
        if let Some(&object) = self.vrml2.geometry.get(&key) {
            return self.place_again(object, at);
        }
        self.open_object(geometry.node.name())?;
        self.draw_geometry(geometry, appearance, DAffine3::IDENTITY)?;
        let object = self.close_object(geometry.node.id().0, at)?;
        self.vrml2.geometry.insert(key, object);
        Ok(())
    }

    fn draw_geometry(&mut self, node: Scoped<'a>, appearance: Appearance, at: DAffine3) -> Result<()> {
        let Appearance { material, picture, uv_transform } = appearance;
        let color_node = self.field_node(Some(node), "color", &["Color"])?;
        let colors = self.lists.get::<Vec3>(color_node, "color")?;
        let (color_count, double_sided) = (colors.values().len(), !node.boolean("solid", node.node.kind() != "Text")?);
        let painter = |double_sided| {
            move |normalizer: &mut Self, shape| {
                let color = |slot: u32| colors.values().get(slot as usize).or(colors.values().last()).copied();
                let material =
                    &|slot| Material { color: color(slot).map_or(material.color, unit_color), ..material.clone() };
                normalizer.paint(shape, &Look { material, picture, uv_transform, double_sided }, at)
            }
        };
        match node.node.kind() {
            "Text" => self.text(node).and_then(|shape| self.draw_made(shape, painter(double_sided))),
            "Box" | "Sphere" | "Cone" | "Cylinder" => {
                let parts = [node.boolean("side", true)?, node.boolean("top", true)?, node.boolean("bottom", true)?];
                let shape = Shape { slots: None, ..self.vrml2_solid(node, parts)? };
                self.draw_made(shape, painter(double_sided || parts.contains(&false)))
            }
            _ => match self.vrml2_set(node, color_count, picture.is_some(), double_sided)? {
                Some(recipe) => self.draw_recipe(recipe, node.node.place(), painter(double_sided)),
                None => Ok(()),
            },
        }
    }

    fn vrml2_solid(&mut self, node: Scoped, [side, top, bottom]: [bool; 3]) -> Result<Shape> {
        let mut size = |size| self.size(size, node.node.place());
        Ok(match node.node.kind() {
            "Box" => solids::cuboid(node.vec3("size", DVec3::splat(2.0))?.to_array().map(size).into()),
            "Sphere" => solids::sphere(size(node.float("radius", 1.0)?)),
            "Cone" => {
                solids::cone(size(node.float("bottomRadius", 1.0)?), size(node.float("height", 2.0)?), [side, bottom])
            }
            _ => solids::cylinder(
                size(node.float("radius", 1.0)?),
                size(node.float("height", 2.0)?),
                [side, top, bottom],
            ),
        })
    }

    /// The geometry that has, or can be given, the fields of an IndexedFaceSet.
    fn vrml2_set(
        &mut self,
        node: Scoped<'a>,
        color_count: usize,
        textured: bool,
        double_sided: bool,
    ) -> Result<Option<Recipe<impl Make<'a> + use<'a>>>> {
        let coordinates = self.field_node(Some(node), "coord", &["Coordinate"])?;
        let normal_node = self.field_node(Some(node), "normal", &["Normal"])?;
        let uv_node = self.field_node(Some(node).filter(|_| textured), "texCoord", &["TextureCoordinate"])?;
        let points = self.lists.get_lazy::<Vec3>(coordinates, "point")?;
        let normals = self.lists.get_lazy::<Vec3>(normal_node, "vector")?;
        let uvs = self.lists.get_lazy::<Vec2>(uv_node, "point")?;
        let holder = coordinates.filter(|_| node.value("coordIndex").is_none()).unwrap_or(node);
        let form = match node.node.kind() {
            "ElevationGrid" => self.elevation_grid(node)?,
            "Extrusion" => self.extrusion(node)?,
            "PointSet" => Some((Form::Points, corners_in(coordinates, "point"))),
            _ => Some((Form::Indexed, corners_in(Some(holder), "coordIndex"))),
        };
        let Some((form, corners)) = form else { return Ok(None) };
        let make = move || {
            let (points, normals, uvs) = (points.decode()?, normals.decode()?, uvs.decode()?);
            let surface = match form {
                Form::Grid(grid) => grid.surface(),
                Form::Extrusion(extrusion) => extrusion.surface(),
                Form::Points => Surface { index: point_index(0..points.values().len()), ..Surface::default() },
                Form::Indexed => Surface {
                    index: holder.integers("coordIndex")?,
                    uv_index: node.integers("texCoordIndex")?,
                    ..Surface::default()
                },
            };
            let (color_index, normal_index) = (node.integers("colorIndex")?, node.integers("normalIndex")?);
            let bind = |per_vertex, list| {
                Ok(if node.boolean(per_vertex, true)? { Binding::PerPoint(list) } else { Binding::PerElement(list) })
            };
            let set = IndexedSet {
                layout: Layout {
                    topology: topology(node),
                    points: points.or(&surface.points),
                    index: surface.index,
                    clockwise: !node.boolean("ccw", true)?,
                    split_segments: false,
                },
                colors: (color_count > 0).then_some((bind("colorPerVertex", &color_index)?, color_count)),
                normals: (bind("normalPerVertex", &normal_index)?, normals.values()),
                uvs: textured.then(|| (Binding::PerPoint(&surface.uv_index), uvs.or(&surface.uvs))),
                crease_angle: node.float("creaseAngle", 0.0)? as f32,
                double_sided,
            };
            Ok(set.into_shape())
        };
        Ok(Some(Recipe { corners, make }))
    }

    fn elevation_grid(&mut self, node: Scoped) -> Result<Option<(Form, usize)>> {
        let dimension = |field| node.integer(field, 0).map(|count| if count == -1 { 0 } else { count as u32 });
        let count = UVec2::new(dimension("xDimension")?, dimension("zDimension")?);
        let needed = self.expect_grid(node, count.x as usize, count.y as usize)?;
        let heights: Vec<f32> = node.vectors("height")?;
        if count.min_element() < 2 {
            return Ok(None);
        }
        if heights.len() < needed {
            let message = format!("an ElevationGrid needs {needed} heights and has {}; it was left out", heights.len());
            self.lose(WarningCode::BadGeometry, message, node.node.place());
            return Ok(None);
        }
        let spacing = Vec2::new(node.float("xSpacing", 1.0)? as f32, node.float("zSpacing", 1.0)? as f32);
        let corners = 4 * heights.len();
        Ok(Some((Form::Grid(Grid { count, spacing, heights }), corners)))
    }

    fn extrusion(&mut self, node: Scoped) -> Result<Option<(Form, usize)>> {
        const SQUARE: [Vec2; 5] = [Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::new(-1.0, 1.0), Vec2::ONE];
        let section = node.vectors_or("crossSection", &SQUARE)?;
        let spine = node.vectors_or("spine", &[Vec3::ZERO, Vec3::Y])?;
        let cells = self.expect_grid(node, section.len(), spine.len())?;
        if section.len() < 2 || spine.len() < 2 || !spine.iter().all(|joint| joint.is_finite()) {
            let message = "an Extrusion needs two sound points in its spine and in its cross-section; it was left out";
            self.lose(WarningCode::BadGeometry, message, node.node.place());
            return Ok(None);
        }
        let extrusion = Extrusion {
            section,
            spine,
            scales: node.vectors("scale")?,
            orientations: node.rotations("orientation")?,
            begin_cap: node.boolean("beginCap", true)?,
            end_cap: node.boolean("endCap", true)?,
        };
        // Values beyond those that are needed take memory too while the shape waits.
        let corners = 4 * cells + extrusion.scales.len() + extrusion.orientations.len();
        Ok(Some((Form::Extrusion(extrusion), corners)))
    }

    /// The number of points in a grid, if that is within the limits.
    fn expect_grid(&self, node: Scoped, columns: usize, rows: usize) -> Result<usize> {
        let cells = columns as u64 * rows as u64;
        let verdict = match cells > self.limits.grid_cells {
            true => Err(Error::limit(&format!("cells in one {}", node.node.kind()), self.limits.grid_cells)),
            false => self.objects.expect_room(cells),
        };
        verdict.map(|()| cells as usize).map_err(|error| error.at(node.node.place()))
    }

    fn text(&mut self, node: Scoped<'a>) -> Result<Shape> {
        let font = self.field_node(Some(node), "fontStyle", &["FontStyle"])?;
        let words = |field| font.map_or(Ok(Vec::new()), |font| font.strings(field));
        let number = |field| font.map_or(Ok(1.0), |font| font.float(field, 1.0));
        let flag = |field| font.map_or(Ok(true), |font| font.boolean(field, true));
        let (emphasis, justify) = (words("style")?.concat().to_uppercase(), words("justify")?);
        let family =
            words("family")?.iter().find_map(|name| Family::named(&name.to_uppercase())).unwrap_or(Family::Serif);
        let style = text::Style {
            font: Font { family, bold: emphasis.contains("BOLD"), italic: emphasis.contains("ITALIC") },
            size: self.size(number("size")?, node.node.place()),
            spacing: number("spacing")? as f32,
            justify: [0, 1].map(|axis| match justify.get(axis).map(|word| word.to_uppercase()).as_deref() {
                Some("BEGIN") => Justify::Begin,
                Some("MIDDLE") => Justify::Middle,
                Some("END") => Justify::End,
                _ => Justify::First,
            }),
            horizontal: flag("horizontal")?,
            left_to_right: flag("leftToRight")?,
            top_to_bottom: flag("topToBottom")?,
        };
        let (wanted, max_extent): (Vec<f32>, _) = (node.vectors("length")?, node.float("maxExtent", 0.0)? as f32);
        let fit = |lengths: &mut [f32]| {
            lengths
                .iter_mut()
                .zip(wanted)
                .filter(|(_, wanted)| *wanted > 0.0)
                .for_each(|(length, wanted)| *length = wanted);
            let longest = lengths.iter().copied().fold(0.0, f32::max);
            if max_extent > 0.0 && longest > max_extent {
                lengths.iter_mut().for_each(|length| *length *= max_extent / longest);
            }
        };
        self.text_shape(&node.strings("string")?, &style, fit, node.node.place())
    }
}

fn topology(geometry: Scoped) -> Topology {
    match geometry.node.kind() {
        "IndexedLineSet" => Topology::Lines,
        "PointSet" => Topology::Points,
        _ => Topology::Faces,
    }
}
