//! The eight shapes of VRML 1.0, under the state that they are drawn in.

use glam::{Vec2, Vec3};

use super::materials::Palette;
use super::state::{Spread, State, Style};
use crate::normalize::Normalizer;
use crate::normalize::geometry::indexed::{IndexedSet, point_index};
use crate::normalize::geometry::layout::{Binding, Layout};
use crate::normalize::geometry::text::{self, Family, Font, Justify};
use crate::normalize::geometry::{Shape, solids};
use crate::normalize::lists::corners_in;
use crate::normalize::paint::Look;
use crate::normalize::queue::{Make, Recipe};
use crate::report::Result;
use crate::scene::Topology;
use crate::syntax::{Fields, Node};

/// What ShapeHints say.
#[derive(Clone, Copy)]
struct Hints {
    clockwise: bool,
    double_sided: bool,
    crease_angle: f32,
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn draw_shape(&mut self, kind: &str, node: Node<'a>, state: &State<'a>) -> Result<()> {
        let State { transform, style } = state;
        let palette = self.palette(style.material, !matches!(kind, "IndexedLineSet" | "PointSet"))?;
        let picture = if kind == "PointSet" { None } else { self.vrml1_picture(style)? };
        let hints = self.hints(style.hints)?;
        let (at, uv_transform, material) = (*transform, style.uv_transform(), style.material);
        let painter = |palette: Palette, double_sided| {
            move |normalizer: &mut Self, shape| {
                let look = Look { material: &|slot| palette.material(slot), picture, uv_transform, double_sided };
                normalizer.paint(shape, &look, at)?;
                if let Some(material) = material.filter(|_| palette.clamped.get()) {
                    normalizer.warn_clamped(material.place());
                }
                Ok(())
            }
        };
        let topology = match kind {
            "IndexedFaceSet" => Topology::Faces,
            "IndexedLineSet" => Topology::Lines,
            "PointSet" => Topology::Points,
            _ => {
                let (shape, is_open) = match kind {
                    "AsciiText" => (self.ascii_text(node, style.font)?, true),
                    _ => self.vrml1_solid(kind, node, style.material_binding)?,
                };
                return self.draw_made(shape, painter(palette, hints.double_sided || is_open));
            }
        };
        let recipe = self.vrml1_set(node, topology, style, &palette, hints, picture.is_some())?;
        self.draw_recipe(recipe, node.place(), painter(palette, hints.double_sided))
    }

    fn hints(&mut self, node: Option<Node>) -> Result<Hints> {
        let ordering = self.choice(node, "vertexOrdering", &["UNKNOWN_ORDERING", "CLOCKWISE", "COUNTERCLOCKWISE"]);
        let solid = self.choice(node, "shapeType", &["UNKNOWN_SHAPE_TYPE", "SOLID"]) == "SOLID";
        Ok(Hints {
            clockwise: ordering == "CLOCKWISE",
            double_sided: !solid || ordering == "UNKNOWN_ORDERING",
            crease_angle: node.map_or(Ok(0.5), |node| node.float("creaseAngle", 0.5))? as f32,
        })
    }

    fn vrml1_set(
        &mut self,
        node: Node<'a>,
        topology: Topology,
        style: &Style<'a>,
        palette: &Palette,
        hints: Hints,
        textured: bool,
    ) -> Result<Recipe<impl Make<'a> + use<'a>>> {
        let points = self.lists.get_lazy::<Vec3>(style.points, "point")?;
        let normals = self.lists.get_lazy::<Vec3>(style.normals.filter(|_| topology == Topology::Faces), "vector")?;
        let uvs = self.lists.get_lazy::<Vec2>(style.uvs.filter(|_| textured), "point")?;
        let color_spread = style.material_binding.filter(|_| palette.varies()).unwrap_or(Spread::Overall);
        let normal_spread = style.normal_binding.unwrap_or(Spread::PerVertex { indexed: true });
        let color_count = palette.len();
        let make = move || {
            let (points, normals, uvs) = (points.decode()?, normals.decode()?, uvs.decode()?);
            let points = points.or(&[Vec3::ZERO]);
            let index = coord_index(node, topology, points.len())?;
            // A lone -1, the default, stands for no list.
            let list = |field| node.integers(field).map(|list| if list == [-1] { Vec::new() } else { list });
            let (material_index, normal_index, uv_index) =
                (list("materialIndex")?, list("normalIndex")?, list("textureCoordIndex")?);
            let mut layout = Layout { topology, points, index, clockwise: hints.clockwise, split_segments: false };
            let colors = binding(color_spread, &material_index, color_count, &layout);
            layout.split_segments = matches!(colors, Binding::PerSegment(_));
            let set = IndexedSet {
                colors: Some((colors, color_count)),
                normals: (binding(normal_spread, &normal_index, normals.values().len(), &layout), normals.values()),
                uvs: textured.then(|| (Binding::PerPoint(&uv_index), uvs.values())),
                layout,
                crease_angle: hints.crease_angle,
                double_sided: hints.double_sided,
            };
            Ok(set.into_shape())
        };
        let corners = match topology {
            Topology::Points => corners_in(style.points, "point"),
            _ => corners_in(Some(node), "coordIndex"),
        };
        Ok(Recipe { corners, make })
    }

    /// The solid, and whether it lacks a part, so that its inside can be seen.
    fn vrml1_solid(&mut self, kind: &str, node: Node, binding: Option<Spread>) -> Result<(Shape, bool)> {
        let mut size = |field, default| node.float(field, default).map(|size| self.size(size, node.place()));
        let has =
            |part| node.value("parts").is_none_or(|parts| parts.words().any(|word| word == part || word == "ALL"));
        let [sides, top, bottom] = ["SIDES", "TOP", "BOTTOM"].map(has);
        let (mut shape, is_whole) = match kind {
            "Cube" => (solids::cuboid(Vec3::new(size("width", 2.0)?, size("height", 2.0)?, size("depth", 2.0)?)), true),
            "Sphere" => (solids::sphere(size("radius", 1.0)?), true),
            "Cone" => {
                (solids::cone(size("bottomRadius", 1.0)?, size("height", 2.0)?, [sides, bottom]), sides && bottom)
            }
            _ => (
                solids::cylinder(size("radius", 1.0)?, size("height", 2.0)?, [sides, top, bottom]),
                sides && top && bottom,
            ),
        };
        let by_part =
            matches!((binding, kind), (Some(Spread::PerPart { .. }), _) | (Some(Spread::PerFace { .. }), "Cube"));
        shape.slots = shape.slots.filter(|_| by_part);
        Ok((shape, !is_whole))
    }

    fn ascii_text(&mut self, node: Node, font: Option<Node>) -> Result<Shape> {
        let has = |flag| {
            font.and_then(|font| font.value("style")).is_some_and(|style| style.words().any(|word| word == flag))
        };
        let family =
            Family::named(self.choice(font, "family", &["SERIF", "SANS", "TYPEWRITER"])).unwrap_or(Family::Serif);
        let justify = match self.choice(Some(node), "justification", &["LEFT", "CENTER", "RIGHT"]) {
            "CENTER" => Justify::Middle,
            "RIGHT" => Justify::End,
            _ => Justify::Begin,
        };
        let style = text::Style {
            font: Font { family, bold: has("BOLD"), italic: has("ITALIC") },
            size: self.size(font.map_or(Ok(10.0), |font| font.float("size", 10.0))?, node.place()),
            spacing: node.float("spacing", 1.0)? as f32,
            justify: [justify, Justify::First],
            horizontal: true,
            left_to_right: true,
            top_to_bottom: true,
        };
        let widths: Vec<f32> = node.vectors("width")?;
        let shrink = |lengths: &mut [f32]| {
            let widths = widths.iter().chain(widths.last().into_iter().cycle());
            lengths
                .iter_mut()
                .zip(widths)
                .filter(|(_, width)| **width > 0.0)
                .for_each(|(length, width)| *length = length.min(*width));
        };
        self.text_shape(&node.strings("string")?, &style, shrink, node.place())
    }
}

fn coord_index(node: Node, topology: Topology, point_count: usize) -> Result<Vec<i32>> {
    if topology != Topology::Points {
        return node.integers("coordIndex");
    }
    let start = node.integer("startIndex", 0)?.max(0) as usize;
    let end = usize::try_from(node.integer("numPoints", -1)?).map_or(point_count, |count| start + count);
    // One point too many is enough to have the excess reported.
    Ok(point_index(start..end.min(point_count.max(start) + 1)))
}

/// How `count` values, with their index `list`, are spread over a layout.
fn binding<'l>(spread: Spread, list: &'l [i32], count: usize, layout: &Layout) -> Binding<'l> {
    let listed = |indexed| if indexed { list } else { &[] };
    let corners = || layout.index.iter().filter(|&&point| point >= 0).count();
    match (spread, layout.topology) {
        (Spread::Overall, _) => Binding::Overall,
        (_, Topology::Points) => Binding::PerPoint(&[]),
        (Spread::PerPart { indexed }, Topology::Lines) => Binding::PerSegment(listed(indexed)),
        (Spread::PerPart { indexed } | Spread::PerFace { indexed }, _) => Binding::PerElement(listed(indexed)),
        (Spread::PerVertex { indexed: true }, _) => Binding::PerPoint(list),
        // Inventor takes a value for each corner, but some exporters give one for each point.
        _ if count == layout.points.len() && count < corners() => Binding::PerPoint(&[]),
        _ => Binding::PerCorner,
    }
}
