//! The geometry nodes of VRML 2.0.

use std::sync::Arc;

use glam::{DAffine3, UVec2, Vec2, Vec3};

use super::appearance::{Coloring, Surface};
use super::links::Links;
use super::morph::Morph;
use super::nodes::{self, IndexedFaceSet, Kind};
use super::prototypes::Standard;
use crate::build::ShapeJob;
use crate::mesh::extrusion::Extrusion;
use crate::mesh::font::{Family, Font};
use crate::mesh::grid::Grid;
use crate::mesh::index_list::{Binding, IndexList};
use crate::mesh::indexed::{IndexedSet, point_index};
use crate::mesh::solids::{Solid, round_scale};
use crate::mesh::text::{Justify, TextStyle};
use crate::mesh::{Shape, morph};
use crate::normalize::context::Context;
use crate::normalize::lists::corners_in;
use crate::normalize::table::List;
use crate::normalize::text::Label;
use crate::normalize::values::{axis_angle, unit_color};
use crate::report::{Error, Result, WarningCode};
use crate::scene::{Property, Topology, Track};
use crate::syntax::Points;

/// What a geometry node gives to its shape.
pub(super) struct Geometry<'a> {
    pub job: ShapeJob<'a>,
    pub coloring: Coloring,
    /// The tracks that choose among its morph targets.
    pub tracks: Vec<Track>,
}

/// Where the faces, lines or points of a set come from.
enum Elements {
    Faces,
    Lines,
    Points,
    Grid(Grid),
    Extrusion(Extrusion),
}

/// Reads any geometry but a solid. Gives `None` if it draws nothing.
pub(super) fn read<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    node: Standard<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    if node.kind == Kind::Text {
        return text(cx, links, node).map(Some);
    }
    let Some((elements, fields)) = as_face_set(cx, node)? else { return Ok(None) };
    indexed_set(cx, links, elements, fields, is_textured).map(Some)
}

pub(super) fn draw_solid<'a>(
    cx: &mut Context<'a, '_>,
    node: Standard<'a>,
    surface: Surface,
    at: DAffine3,
) -> Result<()> {
    let mut size = |size| cx.diagnostics.positive_size(size, node.scoped.node.place());
    let (solid, size, is_one_sided) = match node.kind {
        Kind::Box => {
            let fields = nodes::Box::read(node)?;
            (Solid::Box, Vec3::from(fields.size.to_array().map(size)) / 2.0, fields.solid)
        }
        Kind::Cube => {
            let cube = nodes::Cube::read(node)?;
            (Solid::Box, Vec3::from([cube.width, cube.height, cube.depth].map(size)) / 2.0, true)
        }
        Kind::Sphere => {
            let fields = nodes::Sphere::read(node)?;
            (Solid::Sphere, Vec3::splat(size(fields.radius)), fields.solid)
        }
        Kind::Cone => {
            let nodes::Cone { bottom_radius, height, side, bottom, solid, .. } = nodes::Cone::read(node)?;
            (Solid::Cone { parts: [side, bottom] }, round_scale(size(bottom_radius), size(height)), solid)
        }
        Kind::Cylinder => {
            let nodes::Cylinder { radius, height, side, top, bottom, solid, .. } = nodes::Cylinder::read(node)?;
            (Solid::Cylinder { parts: [side, top, bottom] }, round_scale(size(radius), size(height)), solid)
        }
        _ => unreachable!("{} is not a solid", node.scoped.node.kind()),
    };
    let appearance = surface.into_appearance(Coloring { colors: None, double_sided: !is_one_sided || solid.is_open() });
    cx.add_solid(solid, size, false, appearance, at, node.scoped.node.place())
}

/// Describes a set, a grid or an extrusion by the fields of an IndexedFaceSet. Gives `None` if it draws nothing.
fn as_face_set<'a>(cx: &mut Context, node: Standard<'a>) -> Result<Option<(Elements, IndexedFaceSet<'a>)>> {
    let mut set = IndexedFaceSet::default();
    let elements = match node.kind {
        Kind::IndexedLineSet => {
            let lines = nodes::IndexedLineSet::read(node)?;
            (set.coord, set.coord_index) = (lines.coord, lines.coord_index);
            (set.color, set.color_index, set.color_per_vertex) =
                (lines.color, lines.color_index, lines.color_per_vertex);
            Some(Elements::Lines)
        }
        Kind::PointSet => {
            let points = nodes::PointSet::read(node)?;
            (set.coord, set.color) = (points.coord, points.color);
            Some(Elements::Points)
        }
        Kind::ElevationGrid => {
            let grid = nodes::ElevationGrid::read(node)?;
            (set.color, set.color_per_vertex) = (grid.color, grid.color_per_vertex);
            (set.normal, set.normal_per_vertex, set.tex_coord) = (grid.normal, grid.normal_per_vertex, grid.tex_coord);
            (set.ccw, set.solid, set.crease_angle) = (grid.ccw, grid.solid, grid.crease_angle);
            read_grid(cx, node, &grid)?.map(Elements::Grid)
        }
        Kind::Extrusion => {
            let extrusion = nodes::Extrusion::read(node)?;
            (set.ccw, set.solid, set.crease_angle) = (extrusion.ccw, extrusion.solid, extrusion.crease_angle);
            read_extrusion(cx, node, &extrusion)?.map(Elements::Extrusion)
        }
        Kind::IndexedFaceSet => {
            set = IndexedFaceSet::read(node)?;
            Some(Elements::Faces)
        }
        _ => unreachable!("{} is geometry that nothing reads", node.scoped.node.kind()),
    };
    Ok(elements.map(|elements| (elements, set)))
}

fn indexed_set<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    elements: Elements,
    fields: IndexedFaceSet<'a>,
    is_textured: bool,
) -> Result<Geometry<'a>> {
    let colors = nodes::Color::read_or_default(links.node_in(cx, fields.color, &[Kind::Color])?)?.color;
    let coordinate_node = links.node_in(cx, fields.coord, &[Kind::Coordinate])?;
    let normal_node = links.node_in(cx, fields.normal, &[Kind::Normal])?;
    let coordinate = nodes::Coordinate::read_or_default(coordinate_node)?;
    let normals = nodes::Normal::read_or_default(normal_node)?.vector;
    let uv_node = if is_textured { links.node_in(cx, fields.tex_coord, &[Kind::TextureCoordinate])? } else { None };
    let uvs = nodes::TextureCoordinate::read_or_default(uv_node)?.point;
    let coord_index = if fields.coord_index.written.is_some() { fields.coord_index } else { coordinate.coord_index };
    let (topology, corners) = match &elements {
        Elements::Faces => (Topology::Faces, corners_in(coord_index)),
        Elements::Lines => (Topology::Lines, corners_in(coord_index)),
        Elements::Points => (Topology::Points, corners_in(coordinate.point)),
        Elements::Grid(grid) => (Topology::Faces, 4 * grid.heights.len()),
        Elements::Extrusion(extrusion) => (Topology::Faces, extrusion.work()),
    };
    let colors = read_colors(cx, colors, corners)?;
    let (morph, normals_follow) = read_morph(cx, links, coordinate_node, normal_node, corners)?.unzip();
    let tracks = morph.as_ref().map_or(Vec::new(), |morph| morph.tracks.clone());
    let color_count = colors.as_ref().map_or(0, |colors| colors.len());
    let has_own_uvs = uvs.written.is_some();
    let points = cx.lists.get_points(coordinate.point, corners)?;
    let (normals, uvs) = (cx.lists.get_lazy(normals, corners)?, cx.lists.get_lazy(uvs, corners)?);
    let job = ShapeJob::new(corners, move || {
        let (Points { mut origin, offsets: mut points }, normals, mut uvs) =
            (points.decode()?, normals.decode()?, uvs.decode()?);
        // Some exporters leave the points to the interpolator, which fills them in as soon as the world runs.
        if points.is_empty()
            && let Some(morph) = &morph
            && let Some(first) = morph.poses().next()
        {
            (origin, points) = (morph.origin, first.into());
        }
        let (mut index, mut uv_index) = (coord_index.items()?, fields.tex_coord_index.items()?);
        let generated = match elements {
            Elements::Grid(grid) => Some(grid.faces()),
            Elements::Extrusion(extrusion) => {
                origin = extrusion.origin;
                Some(extrusion.faces())
            }
            Elements::Points => {
                index = point_index(0..points.len()).into();
                None
            }
            Elements::Faces | Elements::Lines => None,
        };
        if let Some(faces) = generated {
            (points, index, uv_index) = (faces.points.into(), faces.index.into(), faces.uv_index.into());
            if !has_own_uvs {
                uvs = faces.uvs.into();
            }
        }
        let (color_index, normal_index) = (fields.color_index.items()?, fields.normal_index.items()?);
        let binding = |per_vertex, list| if per_vertex { Binding::PerPoint(list) } else { Binding::PerElement(list) };
        let set = IndexedSet {
            elements: IndexList { topology, points, index, clockwise: !fields.ccw, split_segments: false },
            colors: (color_count > 0).then_some((binding(fields.color_per_vertex, &color_index), color_count)),
            normals: (binding(fields.normal_per_vertex, &normal_index), &normals),
            uvs: is_textured.then(|| (Binding::PerPoint(&uv_index), &*uvs)),
            crease_angle: fields.crease_angle as f32,
            double_sided: !fields.solid,
        };
        let (mut shape, flaws) = set.into_shape();
        if let Some(morph) = &morph {
            morph::add_targets(&mut shape.geometry, morph.poses(), origin - morph.origin, normals_follow == Some(true));
        }
        Ok((Shape { origin, ..shape }, flaws))
    });
    Ok(Geometry { job, coloring: Coloring { colors, double_sided: !fields.solid }, tracks })
}

/// The values of a Color node, for a shape of about this many `corners`.
fn read_colors(cx: &mut Context, list: List<Vec3>, corners: usize) -> Result<Option<Arc<Vec<Vec3>>>> {
    let Some(value) = list.written else { return Ok(None) };
    let colors = cx.lists.get(list)?;
    // Looking through all of a long list for each small shape that shares it would take too long.
    if colors.iter().take(256 + 2 * corners).any(|&color| color != unit_color(color)) {
        cx.diagnostics.warn_clamped(value.place());
    }
    Ok(Some(colors))
}

/// The shapes that routes give to a Coordinate node, if any, and whether the normals follow them.
fn read_morph<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    coordinate: Option<Standard<'a>>,
    normal: Option<Standard<'a>>,
    corners: usize,
) -> Result<Option<(Morph, bool)>> {
    let Some(coordinate) = coordinate else { return Ok(None) };
    let (origin, sources) = links.offset_tracks(cx, coordinate, "point", Property::Shape)?;
    if sources.is_empty() {
        return Ok(None);
    }
    let numbers: usize = sources.iter().map(|track| track.keys.values.len()).sum();
    let morph = Morph::new(origin, sources);
    // Each key of a track lists a weight for every target.
    let (poses, keys) =
        (morph.poses().len(), morph.tracks.iter().map(|track| track.keys.fractions.len()).sum::<usize>());
    cx.builder.reserve(poses * corners / 8 + poses * keys / 8 + numbers / 100, coordinate.scoped.node.place())?;
    let normals_follow = match normal {
        Some(normal) => !links.tracks(cx, normal, "vector", Property::Shape)?.is_empty(),
        None => true,
    };
    Ok(Some((morph, normals_follow)))
}

fn read_grid(cx: &mut Context, node: Standard, fields: &nodes::ElevationGrid) -> Result<Option<Grid>> {
    if fields.x_dimension < 0 || fields.z_dimension < 0 {
        let message = "an ElevationGrid has a negative dimension; it was left out";
        cx.diagnostics.warn_dropped(WarningCode::BadGeometry, message, node.scoped.node.place());
        return Ok(None);
    }
    let count = UVec2::new(fields.x_dimension as u32, fields.z_dimension as u32);
    let needed = count_cells(cx, node, count.x as usize, count.y as usize)?;
    let heights = fields.height.decode()?;
    if count.min_element() < 2 {
        return Ok(None);
    }
    if heights.len() < needed {
        let message = format!("an ElevationGrid needs {needed} heights and has {}; it was left out", heights.len());
        cx.diagnostics.warn_dropped(WarningCode::BadGeometry, message, node.scoped.node.place());
        return Ok(None);
    }
    Ok(Some(Grid { count, spacing: Vec2::new(fields.x_spacing as f32, fields.z_spacing as f32), heights }))
}

fn read_extrusion(cx: &mut Context, node: Standard, fields: &nodes::Extrusion) -> Result<Option<Extrusion>> {
    let (section, Points { origin, offsets: spine }) = (fields.cross_section.decode()?, fields.spine.points()?);
    count_cells(cx, node, section.len(), spine.len())?;
    if section.len() < 2 || spine.len() < 2 || !spine.iter().all(|joint| joint.is_finite()) {
        let message = "an Extrusion needs two sound points in its spine and in its cross-section; it was left out";
        cx.diagnostics.warn_dropped(WarningCode::BadGeometry, message, node.scoped.node.place());
        return Ok(None);
    }
    Ok(Some(Extrusion {
        section,
        spine: spine.into_owned(),
        origin,
        scales: fields.scale.decode()?,
        orientations: fields
            .orientation
            .decode()?
            .iter()
            .map(|numbers| axis_angle(numbers.as_dvec4().into()))
            .collect(),
        begin_cap: fields.begin_cap,
        end_cap: fields.end_cap,
    }))
}

/// The number of points in a grid, if that is within the limits.
fn count_cells(cx: &Context, node: Standard, columns: usize, rows: usize) -> Result<usize> {
    let (cells, limits) = (columns as u64 * rows as u64, &cx.options.limits);
    let (limit, node) = (limits.grid_cells.min(limits.triangles), node.scoped.node);
    if cells > limit {
        return Err(Error::limit(&format!("cells in one {}", node.kind()), limit).at(node.place()));
    }
    Ok(cells as usize)
}

fn text<'a>(cx: &mut Context<'a, '_>, links: &mut Links<'a>, node: Standard<'a>) -> Result<Geometry<'a>> {
    let (fields, place) = (nodes::Text::read(node)?, node.scoped.node.place());
    let font_style = nodes::FontStyle::read_or_default(links.node_in(cx, fields.font_style, &[Kind::FontStyle])?)?;
    let (emphasis, justify) = (font_style.style.decode()?.concat().to_uppercase(), font_style.justify.decode()?);
    let family = font_style.family.decode()?.iter().find_map(|name| Family::named(&name.to_uppercase()));
    let font = Font {
        family: family.unwrap_or(Family::Serif),
        bold: emphasis.contains("BOLD"),
        italic: emphasis.contains("ITALIC"),
    };
    let style = TextStyle {
        size: cx.diagnostics.positive_size(font_style.size, place),
        spacing: font_style.spacing as f32,
        justify: [0, 1].map(|axis| match justify.get(axis).map(|word| word.to_uppercase()).as_deref() {
            Some("BEGIN") => Justify::Begin,
            Some("MIDDLE") => Justify::Middle,
            Some("END") => Justify::End,
            _ => Justify::First,
        }),
        horizontal: font_style.horizontal,
        left_to_right: font_style.left_to_right,
        top_to_bottom: font_style.top_to_bottom,
    };
    let (wanted_lengths, max_extent) = (fields.length.decode()?, fields.max_extent as f32);
    let fit = |lengths: &mut [f32]| {
        for (length, wanted) in lengths.iter_mut().zip(wanted_lengths) {
            if wanted > 0.0 {
                *length = wanted;
            }
        }
        let longest = lengths.iter().copied().fold(0.0, f32::max);
        if max_extent > 0.0 && longest > max_extent {
            for length in lengths {
                *length *= max_extent / longest;
            }
        }
    };
    let label = Label { strings: fields.string.decode()?, font, style, place };
    let job = cx.glyphs.set(label, fit, &mut cx.diagnostics, &cx.options.limits)?;
    Ok(Geometry { job, coloring: Coloring { colors: None, double_sided: !fields.solid }, tracks: Vec::new() })
}
