//! The shapes of VRML 1.0, under the state that they are drawn in.

use glam::Vec3;

use super::materials::{self, MaterialLists, Palettes};
use super::nodes::{self, Kind};
use super::state::{Attributes, BindingMode, State, choose};
use crate::build::{Appearance, ShapeJob};
use crate::mesh::Shape;
use crate::mesh::font::{Family, Font};
use crate::mesh::index_list::{Binding, IndexList};
use crate::mesh::indexed::{IndexedSet, point_index};
use crate::mesh::solids::{Solid, round_scale};
use crate::mesh::text::{Justify, TextStyle};
use crate::normalize::context::{Context, missing_texture};
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::lists::corners_in;
use crate::normalize::table::List;
use crate::normalize::text::Label;
use crate::report::Result;
use crate::scene::Topology;
use crate::syntax::{Node, Points, Value};

/// What ShapeHints say.
#[derive(Clone, Copy)]
struct Hints {
    clockwise: bool,
    double_sided: bool,
    crease_angle: f32,
}

impl Hints {
    fn read(node: Option<Node>, diagnostics: &mut Diagnostics) -> Result<Self> {
        let fields = nodes::ShapeHints::read_or_default(node)?;
        let orderings = [("UNKNOWN_ORDERING", None), ("CLOCKWISE", Some(true)), ("COUNTERCLOCKWISE", Some(false))];
        let clockwise = choose(fields.vertex_ordering, "vertexOrdering", &orderings, diagnostics);
        let solid =
            choose(fields.shape_type, "shapeType", &[("UNKNOWN_SHAPE_TYPE", false), ("SOLID", true)], diagnostics);
        Ok(Self {
            clockwise: clockwise == Some(true),
            double_sided: !solid || clockwise.is_none(),
            crease_angle: fields.crease_angle as f32,
        })
    }
}

pub(super) fn draw<'a>(
    cx: &mut Context<'a, '_>,
    palettes: &mut Palettes<'a>,
    kind: Kind,
    node: Node<'a>,
    state: &State<'a>,
) -> Result<()> {
    let attributes = &state.attributes;
    let topology = match kind {
        Kind::IndexedLineSet => Topology::Lines,
        Kind::PointSet => Topology::Points,
        _ => Topology::Faces,
    };
    let palette = palettes.get(attributes.material, topology == Topology::Faces, &mut cx.diagnostics)?;
    let texture = if topology == Topology::Points { None } else { materials::texture(cx, attributes.texture)? };
    let hints = Hints::read(attributes.hints, &mut cx.diagnostics)?;
    let missing_texture = match attributes.texture {
        Some(node) if texture.is_none() && topology != Topology::Points => {
            missing_texture(nodes::Texture2::read(node)?.filename)?
        }
        _ => None,
    };
    let appearance = |palette, shows_back: bool| Appearance {
        palette,
        texture,
        missing_texture,
        uv_transform: attributes.uv_transform(),
        double_sided: hints.double_sided || shows_back,
    };
    match kind {
        Kind::IndexedFaceSet | Kind::IndexedLineSet | Kind::PointSet => {
            let job = indexed_set(cx, node, topology, attributes, &palette, hints, texture.is_some())?;
            cx.builder.add_shape(job, appearance(palette, false), state.transform, node.place())
        }
        Kind::AsciiText => {
            let job = ascii_text(cx, node, attributes.font)?;
            cx.builder.add_shape(job, appearance(palette, true), state.transform, node.place())
        }
        _ => {
            let (solid, size) = solid(kind, node, &mut cx.diagnostics)?;
            let by_part = matches!(
                (attributes.material_binding, kind),
                (Some(BindingMode::PerPart { .. }), _) | (Some(BindingMode::PerFace { .. }), Kind::Cube)
            );
            cx.add_solid(solid, size, by_part, appearance(palette, solid.is_open()), state.transform, node.place())
        }
    }
}

fn indexed_set<'a>(
    cx: &mut Context<'a, '_>,
    node: Node<'a>,
    topology: Topology,
    attributes: &Attributes<'a>,
    palette: &MaterialLists,
    hints: Hints,
    is_textured: bool,
) -> Result<ShapeJob<'a>> {
    let points = nodes::Coordinate3::read_or_default(attributes.points)?.point;
    let normals = nodes::Normal::read_or_default(attributes.normals.filter(|_| topology == Topology::Faces))?.vector;
    let uvs = nodes::TextureCoordinate2::read_or_default(attributes.uvs.filter(|_| is_textured))?.point;
    let fields = nodes::IndexedFaceSet::read_or_default((topology != Topology::Points).then_some(node))?;
    let corners = if topology == Topology::Points { corners_in(points) } else { corners_in(fields.coord_index) };
    let (points, normals, uvs) =
        (cx.lists.get_points(points, corners)?, cx.lists.get_lazy(normals, corners)?, cx.lists.get_lazy(uvs, corners)?);
    let color_mode = attributes.material_binding.filter(|_| palette.varies()).unwrap_or(BindingMode::Overall);
    let normal_mode = attributes.normal_binding.unwrap_or(BindingMode::PerVertex { indexed: true });
    let color_count = palette.count;
    Ok(ShapeJob::new(corners, move || {
        let (Points { origin, offsets: points }, normals, uvs) = (points.decode()?, normals.decode()?, uvs.decode()?);
        let index = if topology == Topology::Points {
            point_set_index(node, points.len())?.into()
        } else {
            fields.coord_index.items()?
        };
        let material_index = optional_index(fields.material_index)?;
        let normal_index = optional_index(fields.normal_index)?;
        let uv_index = optional_index(fields.texture_coord_index)?;
        let mut elements = IndexList { topology, points, index, clockwise: hints.clockwise, split_segments: false };
        let colors = binding(color_mode, &material_index, color_count, &elements);
        elements.split_segments = matches!(colors, Binding::PerSegment(_));
        let set = IndexedSet {
            colors: Some((colors, color_count)),
            normals: (binding(normal_mode, &normal_index, normals.len(), &elements), &normals),
            uvs: is_textured.then(|| (Binding::PerPoint(&uv_index), &*uvs)),
            elements,
            crease_angle: hints.crease_angle,
            double_sided: hints.double_sided,
        };
        let (shape, flaws) = set.into_shape();
        Ok((Shape { origin, ..shape }, flaws))
    }))
}

/// A lone -1, which is the default, stands for no list.
fn optional_index(list: List<i32>) -> Result<Vec<i32>> {
    let index = list.decode()?;
    Ok(if index == [-1] { Vec::new() } else { index })
}

fn point_set_index(node: Node, point_count: usize) -> Result<Vec<i32>> {
    let fields = nodes::PointSet::read(node)?;
    let start = fields.start_index.max(0) as usize;
    let end = usize::try_from(fields.num_points).map_or(point_count, |count| start + count);
    // One point too many is enough to have the excess reported.
    Ok(point_index(start..end.min(point_count.max(start) + 1)))
}

/// How `count` values, with their index `list`, are bound to the elements.
fn binding<'l>(mode: BindingMode, list: &'l [i32], count: usize, elements: &IndexList) -> Binding<'l> {
    let listed = |indexed| if indexed { list } else { &[] };
    let corners = || elements.index.iter().filter(|&&point| point >= 0).count();
    match (mode, elements.topology) {
        (BindingMode::Overall, _) => Binding::Overall,
        (_, Topology::Points) => Binding::PerPoint(&[]),
        (BindingMode::PerPart { indexed }, Topology::Lines) => Binding::PerSegment(listed(indexed)),
        (BindingMode::PerPart { indexed } | BindingMode::PerFace { indexed }, _) => {
            Binding::PerElement(listed(indexed))
        }
        (BindingMode::PerVertex { indexed: true }, _) => Binding::PerPoint(list),
        // Inventor takes a value for each corner, but some exporters give one for each point.
        _ if count == elements.points.len() && count < corners() => Binding::PerPoint(&[]),
        _ => Binding::PerCorner,
    }
}

/// The solid, and the scale that gives it its size.
fn solid(kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<(Solid, Vec3)> {
    let mut size = |size| diagnostics.positive_size(size, node.place());
    let has =
        |parts: Option<Value>, part| parts.is_none_or(|parts| parts.words().any(|word| word == part || word == "ALL"));
    Ok(match kind {
        Kind::Cube => {
            let cube = nodes::Cube::read(node)?;
            (Solid::Box, Vec3::from([cube.width, cube.height, cube.depth].map(size)) / 2.0)
        }
        Kind::Sphere => (Solid::Sphere, Vec3::splat(size(nodes::Sphere::read(node)?.radius))),
        Kind::Cone => {
            let cone = nodes::Cone::read(node)?;
            let parts = ["SIDES", "BOTTOM"].map(|part| has(cone.parts, part));
            (Solid::Cone { parts }, round_scale(size(cone.bottom_radius), size(cone.height)))
        }
        _ => {
            let cylinder = nodes::Cylinder::read(node)?;
            let parts = ["SIDES", "TOP", "BOTTOM"].map(|part| has(cylinder.parts, part));
            (Solid::Cylinder { parts }, round_scale(size(cylinder.radius), size(cylinder.height)))
        }
    })
}

fn ascii_text<'a>(cx: &mut Context<'a, '_>, node: Node<'a>, font_style: Option<Node>) -> Result<ShapeJob<'a>> {
    let (fields, font_style) = (nodes::AsciiText::read(node)?, nodes::FontStyle::read_or_default(font_style)?);
    let diagnostics = &mut cx.diagnostics;
    let has = |flag| font_style.style.is_some_and(|style| style.words().any(|word| word == flag));
    let families = [("SERIF", Family::Serif), ("SANS", Family::Sans), ("TYPEWRITER", Family::Typewriter)];
    let font = Font {
        family: choose(font_style.family, "family", &families, diagnostics),
        bold: has("BOLD"),
        italic: has("ITALIC"),
    };
    let justifications = [("LEFT", Justify::Begin), ("CENTER", Justify::Middle), ("RIGHT", Justify::End)];
    let style = TextStyle {
        size: diagnostics.positive_size(font_style.size, node.place()),
        spacing: fields.spacing as f32,
        justify: [choose(fields.justification, "justification", &justifications, diagnostics), Justify::First],
        horizontal: true,
        left_to_right: true,
        top_to_bottom: true,
    };
    let widths = fields.width.decode()?;
    let shrink = |lengths: &mut [f32]| {
        for (line, length) in lengths.iter_mut().enumerate() {
            if let Some(&width) = widths.get(line).or(widths.last())
                && width > 0.0
            {
                *length = length.min(width);
            }
        }
    };
    let label = Label { strings: fields.string.decode()?, font, style, place: node.place() };
    cx.glyphs.set(label, shrink, diagnostics, &cx.options.limits)
}
