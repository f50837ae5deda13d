//! IndexedFaceSet, and all that can be described by its fields.

use std::sync::Arc;

use glam::Vec3;

use super::appearance::Coloring;
use super::context::Vrml2Context;
use super::geometry::Geometry;
use super::morph::Morph;
use super::nodes::{self, IndexedFaceSet, Kind};
use super::prototypes::ResolvedNode;
use super::scripts::LACKS_POINTS;
use crate::mesh::GeneratedFaces;
use crate::mesh::index_list::{Binding, IndexList};
use crate::mesh::indexed::{IndexedSet, point_index};
use crate::mesh::morph::{PoseNormals, add_targets};
use crate::normalize::context::Context;
use crate::normalize::lists::corners_in;
use crate::normalize::table::List;
use crate::normalize::values::unit_color;
use crate::report::{Result, WarningCode};
use crate::scene::Topology;
use crate::scene::far::Points;

/// Where the faces, lines or points of a set come from.
pub(super) enum Elements {
    Faces,
    Lines,
    Points,
    Generated { corners: usize, make: Box<dyn FnOnce() -> GeneratedFaces + Send> },
}

impl Elements {
    /// Faces of about this many `corners`, which are made later.
    pub fn generated(corners: usize, make: impl FnOnce() -> GeneratedFaces + Send + 'static) -> Self {
        Self::Generated { corners, make: Box::new(make) }
    }
}

pub(super) fn faces<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    indexed_set(cx, Elements::Faces, IndexedFaceSet::read(node)?, is_textured)
}

pub(super) fn lines<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let fields = nodes::IndexedLineSet::read(node)?;
    let mut set = IndexedFaceSet::default();
    set.coord = fields.coord;
    set.coord_index = fields.coord_index;
    set.color = fields.color;
    set.color_index = fields.color_index;
    set.color_per_vertex = fields.color_per_vertex;
    indexed_set(cx, Elements::Lines, set, is_textured)
}

pub(super) fn points<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let fields = nodes::PointSet::read(node)?;
    let mut set = IndexedFaceSet::default();
    set.coord = fields.coord;
    set.color = fields.color;
    indexed_set(cx, Elements::Points, set, is_textured)
}

/// Gives `elements` the colours, normals and other `fields` of an IndexedFaceSet.
pub(super) fn indexed_set<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    elements: Elements,
    fields: IndexedFaceSet<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let colors = nodes::Color::read_or_default(cx.node_in(fields.color, Kind::Color)?)?;
    let coordinate_node = cx.node_in(fields.coord, Kind::Coordinate)?;
    let normal_node = cx.node_in(fields.normal, Kind::Normal)?;
    let coordinate = nodes::Coordinate::read_or_default(coordinate_node)?;
    let normals = nodes::Normal::read_or_default(normal_node)?.vector;
    let uv_node = if is_textured { cx.node_in(fields.tex_coord, Kind::TextureCoordinate)? } else { None };
    let uvs = nodes::TextureCoordinate::read_or_default(uv_node)?.point;
    let coord_index = if fields.coord_index.written.is_some() { fields.coord_index } else { coordinate.coord_index };
    let (topology, corners) = match elements {
        Elements::Faces => (Topology::Faces, corners_in(coord_index)),
        Elements::Lines => (Topology::Lines, corners_in(coord_index)),
        Elements::Points => (Topology::Points, corners_in(coordinate.point)),
        Elements::Generated { corners, .. } => (Topology::Faces, corners),
    };
    let colors = read_colors(cx, colors, corners)?;
    let morph = Morph::read(cx, coordinate_node, normal_node, corners)?;
    if morph.is_none()
        && let Some(node) = coordinate_node
        && may_wait_for_points(node, coordinate.point)
        && cx.is_scripted(node)
    {
        let point_count = cx.lists.get(coordinate.point)?.len();
        if point_count == 0 || reaches_past(&cx.lists.get(coord_index)?, point_count) {
            cx.diagnostics.warn_dropped(WarningCode::Animation, LACKS_POINTS, node.place());
        }
        if point_count < topology.min_corners() {
            return Ok(None);
        }
    }
    let tracks = morph.as_ref().map_or(Vec::new(), |morph| morph.tracks.clone());
    let color_count = colors.as_ref().map_or(0, |colors| colors.len());
    let has_own_uvs = uvs.written.is_some();
    let points = cx.lists.get_points(coordinate.point, corners)?;
    let normals = cx.lists.get_lazy(normals, corners)?;
    let uvs = cx.lists.get_lazy(uvs, corners)?;
    let job = cx.shape_job(corners, move || {
        let mut points = points.decode()?;
        let mut normals = normals.decode()?;
        let mut uvs = uvs.decode()?;
        let mut index = coord_index.items()?;
        let mut uv_index = fields.tex_coord_index.items()?;
        // Some exporters leave the lists to the interpolators, which fill them in as soon as the world runs.
        if let Some(morph) = &morph
            && let Some(first) = morph.poses().next()
        {
            let count = points.rounded.len();
            let lacks_points = topology == Topology::Points || count == 0 || reaches_past(&index, count);
            if lacks_points && first.points.len() > count {
                points = Points::at(first.points.iter().map(|offset| morph.origin + offset.as_dvec3()));
            }
            if let PoseNormals::Written(written) = first.normals
                && written.len() > normals.len()
            {
                normals = written.into();
            }
        }
        match elements {
            Elements::Faces | Elements::Lines => {}
            Elements::Points => index = point_index(0..points.rounded.len()).into(),
            Elements::Generated { make, .. } => {
                let faces = make();
                points = faces.points;
                index = faces.index.into();
                uv_index = faces.uv_index.into();
                if !has_own_uvs {
                    uvs = faces.uvs.into();
                }
            }
        }
        let color_index = fields.color_index.items()?;
        let normal_index = fields.normal_index.items()?;
        let binding = |per_vertex, list| if per_vertex { Binding::PerPoint(list) } else { Binding::PerElement(list) };
        let Points { rounded: points, exact } = points;
        let set = IndexedSet {
            exact_points: exact.as_deref(),
            elements: IndexList { topology, points, index, clockwise: !fields.ccw, split_segments: false },
            colors: (color_count > 0).then_some((binding(fields.color_per_vertex, &color_index), color_count)),
            normals: (binding(fields.normal_per_vertex, &normal_index), &normals),
            uvs: is_textured.then(|| (Binding::PerPoint(&uv_index), &*uvs)),
            crease_angle: fields.crease_angle.radians as f32,
            double_sided: !fields.solid,
        };
        let normal_of_corner = morph.is_some().then(|| set.elements.bind(set.normals.0, None).indices);
        let (mut shape, flaws) = set.into_shape();
        if let Some((morph, normal_of_corner)) = morph.as_ref().zip(normal_of_corner) {
            add_targets(&mut shape.geometry, morph.poses(), shape.origin - morph.origin, &normal_of_corner);
        }
        Ok((shape, flaws))
    });
    Ok(Some(Geometry { job, coloring: Coloring { colors, double_sided: !fields.solid }, tracks }))
}

/// Whether events or a Script that holds a Coordinate node may fill it. This spares most files the search for scripts.
fn may_wait_for_points(coordinate: ResolvedNode, points: List<Vec3>) -> bool {
    const PLACEHOLDER_BYTES: usize = 64;
    let scoped = coordinate.scoped;
    scoped.is_tied_to_events() || scoped.node.is_shared() && points.text_bytes() <= PLACEHOLDER_BYTES
}

/// Whether an index names a point that a list of this length lacks.
fn reaches_past(index: &[i32], length: usize) -> bool {
    index.iter().any(|&point| usize::try_from(point).is_ok_and(|point| point >= length))
}

/// The values of a Color node, for a shape of about this many `corners`.
fn read_colors(cx: &mut Context, fields: nodes::Color, corners: usize) -> Result<Option<Arc<Vec<Vec3>>>> {
    let mut list = fields.color;
    if let (None, Some(rgb)) = (list.written, fields.rgb.written) {
        cx.diagnostics.warn(WarningCode::Repaired, "in `Color`, the field `RGB` was read as `color`", rgb.place());
        list = fields.rgb;
    }
    let Some(value) = list.written else { return Ok(None) };
    let colors = cx.lists.get(list)?;
    // Looking through all of a long list for each small shape that shares it would take too long.
    if colors.iter().take(256 + 2 * corners).any(|&color| color != unit_color(color)) {
        cx.diagnostics.warn_clamped(value.place());
    }
    Ok(Some(colors))
}
