//! The shapes that take their points from the state: face, line and point sets, triangle strips and quad meshes.

use std::borrow::Cow;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DVec4, Vec3};
use rustc_hash::FxHashMap;

use super::cells::{BoundList, Cells};
use super::nodes::{self, Kind};
use super::state::{Attributes, BindingMode};
use crate::build::ShapeJob;
use crate::mesh::index_list::{Binding, IndexList};
use crate::mesh::indexed::{IndexedSet, point_index};
use crate::normalize::context::Context;
use crate::normalize::lists::{LazyPoints, corners_in};
use crate::normalize::table::List;
use crate::report::Result;
use crate::scene::Topology;
use crate::scene::far::Points;
use crate::syntax::{Node, Value};

/// What a set needs to know of its appearance.
#[derive(Clone, Copy)]
pub(super) struct SetStyle {
    pub color_count: usize,
    pub has_several_colors: bool,
    pub is_textured: bool,
}

/// The lists of Coordinate4 nodes, once each point has been divided by its fourth number.
#[derive(Default)]
pub(super) struct HomogeneousPoints<'a>(FxHashMap<Value<'a>, Arc<Points<'a>>>);

impl<'a> HomogeneousPoints<'a> {
    fn get(&mut self, list: Value<'a>) -> Result<Arc<Points<'a>>> {
        if let Some(known) = self.0.get(&list) {
            return Ok(Arc::clone(known));
        }
        let numbers = list.precise_groups(4)?;
        let points = Arc::new(Points::at(numbers.chunks(4).map(|point| DVec4::from_slice(point).project())));
        self.0.insert(list, Arc::clone(&points));
        Ok(points)
    }
}

/// How a shape says which points it uses.
enum Vertices<'a> {
    Indexed(nodes::IndexedFaceSet<'a>),
    /// One element after another takes so many points in a row. A negative count takes all the rest.
    Counted {
        start: usize,
        counts: Vec<i32>,
    },
    /// Each point is an element.
    Lone {
        start: usize,
        count: i32,
    },
    Grid {
        start: usize,
        row_length: usize,
        rows: usize,
    },
}

impl<'a> Vertices<'a> {
    fn read(kind: Kind, node: Node<'a>) -> Result<Self> {
        let size = |number: i32| number.max(0) as usize;
        Ok(match kind {
            Kind::PointSet => {
                let fields = nodes::PointSet::read(node)?;
                Self::Lone { start: size(fields.start_index), count: fields.num_points }
            }
            Kind::FaceSet | Kind::LineSet | Kind::TriangleStripSet => {
                let fields = nodes::FaceSet::read(node)?;
                Self::Counted { start: size(fields.start_index), counts: fields.num_vertices.decode()? }
            }
            Kind::QuadMesh => {
                let fields = nodes::QuadMesh::read(node)?;
                let row_length = size(fields.vertices_per_row);
                let rows = size(fields.vertices_per_column);
                Self::Grid { start: size(fields.start_index), row_length, rows }
            }
            _ => Self::Indexed(nodes::IndexedFaceSet::read(node)?),
        })
    }

    /// About how many there are, given about how many points.
    fn estimate(&self, points: usize) -> usize {
        let or_all = |count: i32| usize::try_from(count).unwrap_or(points);
        match self {
            Self::Indexed(fields) => corners_in(fields.coord_index),
            Self::Counted { counts, .. } => counts.iter().map(|&count| or_all(count)).sum::<usize>().min(points),
            Self::Lone { count, .. } => or_all(*count).min(points),
            Self::Grid { row_length, rows, .. } => row_length.saturating_mul(*rows).min(points),
        }
    }

    /// The points that are used, in the form of a `coordIndex`.
    fn index(&self, point_count: usize) -> Result<Cow<'a, [i32]>> {
        // One point too many is enough to have the excess reported. A grid needs two, to make a quad of them.
        let excess = if matches!(self, Self::Grid { .. }) { 2 } else { 1 };
        let span = |start: usize, count: Option<usize>| {
            let end = count.map_or(point_count, |count| start.saturating_add(count));
            start..end.clamp(start, point_count.max(start) + excess)
        };
        Ok(match *self {
            Self::Indexed(fields) => fields.coord_index.items()?,
            Self::Counted { mut start, ref counts } => {
                let mut index = Vec::new();
                for &count in counts {
                    let points = span(start, count.try_into().ok());
                    start = points.end.min(point_count);
                    index.extend(points.map(|point| point as i32).chain([-1]));
                }
                index.into()
            }
            Self::Lone { start, count } => point_index(span(start, count.try_into().ok())).into(),
            Self::Grid { start, row_length, rows } => {
                span(start, Some(row_length.saturating_mul(rows))).map(|point| point as i32).collect()
            }
        })
    }

    /// The bindings of colours, normals and texture coordinates, each with its list of indices.
    fn bind(&self, modes: [BindingMode; 3]) -> Result<[BoundList; 3]> {
        let Self::Indexed(fields) = self else { return Ok(modes.map(|mode| (without_index(mode), Vec::new()))) };
        Ok([
            (modes[0], optional_index(fields.material_index)?),
            (modes[1], optional_index(fields.normal_index)?),
            (modes[2], optional_index(fields.texture_coord_index)?),
        ])
    }
}

pub(super) fn topology(kind: Kind) -> Topology {
    match kind {
        Kind::IndexedLineSet | Kind::LineSet => Topology::Lines,
        Kind::PointSet => Topology::Points,
        _ => Topology::Faces,
    }
}

pub(super) fn job<'a>(
    cx: &mut Context<'a, '_>,
    homogeneous: &mut HomogeneousPoints<'a>,
    kind: Kind,
    node: Node<'a>,
    attributes: &Attributes<'a>,
    SetStyle { color_count, has_several_colors, is_textured }: SetStyle,
) -> Result<ShapeJob<'a>> {
    let topology = topology(kind);
    let vertices = Vertices::read(kind, node)?;
    let points = List { written: attributes.points, default: &[Vec3::ZERO] };
    let corners = vertices.estimate(corners_in(points));
    let points = match attributes.points {
        Some(list) if attributes.are_points_homogeneous => LazyPoints::Decoded(homogeneous.get(list)?),
        _ => cx.lists.get_points(points, corners)?,
    };
    let normals = List { written: attributes.normals.filter(|_| topology == Topology::Faces), default: &[] };
    let uvs = List { written: attributes.uvs.filter(|_| is_textured), default: &[] };
    let normals = cx.lists.get_lazy(normals, corners)?;
    let uvs = cx.lists.get_lazy(uvs, corners)?;
    let modes = [
        attributes.material_binding.filter(|_| has_several_colors).unwrap_or(BindingMode::Overall),
        attributes.normal_binding.unwrap_or(BindingMode::PerVertex { indexed: true }),
        attributes.uv_binding.unwrap_or(BindingMode::PerVertex { indexed: true }),
    ];
    let hints = attributes.hints;
    let crease_angle = crease_angle(kind, node, attributes);
    Ok(cx.shape_job(corners, move || {
        let Points { rounded: points, exact } = points.decode()?;
        let normals = normals.decode()?;
        let uvs = uvs.decode()?;
        let mut index = vertices.index(points.len())?;
        let mut bound = vertices.bind(modes)?;
        let cells = match (kind, &vertices) {
            (Kind::TriangleStripSet | Kind::IndexedTriangleStripSet, _) => Some(Cells::of_strips(&index)),
            (_, &Vertices::Grid { row_length, .. }) => Some(Cells::of_grid(index.len() as u32, row_length as u32)),
            _ => None,
        };
        if let Some(cells) = cells {
            index = cells.at_corners(&index).into();
            bound = bound.map(|list| cells.rebind(list));
        }
        let mut elements =
            IndexList { topology, points, index, clockwise: hints.is_clockwise(), split_segments: false };
        let colors = binding(&bound[0], color_count, &elements);
        elements.split_segments = matches!(colors, Binding::PerSegment(_));
        let set = IndexedSet {
            colors: Some((colors, color_count)),
            normals: (binding(&bound[1], normals.len(), &elements), &normals),
            uvs: is_textured.then(|| (binding(&bound[2], uvs.len(), &elements), &*uvs)),
            elements,
            exact_points: exact.as_deref(),
            crease_angle,
            double_sided: hints.is_double_sided(),
        };
        Ok(set.into_shape())
    }))
}

/// In Inventor, generated normals follow their binding too, and a QuadMesh has no creases.
fn crease_angle(kind: Kind, node: Node, attributes: &Attributes) -> f32 {
    match attributes.normal_binding {
        Some(BindingMode::PerFace { .. } | BindingMode::PerPart { .. }) if node.is_inventor() => 0.0,
        _ if kind == Kind::QuadMesh => PI,
        _ => attributes.hints.crease_angle(node),
    }
}

/// A shape that has no lists of indices takes the values in order.
fn without_index(mode: BindingMode) -> BindingMode {
    match mode {
        BindingMode::Overall => mode,
        BindingMode::PerPart { .. } => BindingMode::PerPart { indexed: false },
        BindingMode::PerFace { .. } => BindingMode::PerFace { indexed: false },
        BindingMode::PerVertex { .. } => BindingMode::PerVertex { indexed: false },
    }
}

/// A lone -1, which is the default, stands for no list.
fn optional_index(list: List<i32>) -> Result<Vec<i32>> {
    let index = list.decode()?;
    Ok(if index == [-1] { Vec::new() } else { index })
}

/// How `count` values are bound to the elements.
fn binding<'l>((mode, list): &'l BoundList, count: usize, elements: &IndexList) -> Binding<'l> {
    let listed = |indexed| if indexed { list.as_slice() } else { &[] };
    let corners = || elements.index.iter().filter(|&&point| point >= 0).count();
    match (*mode, elements.topology) {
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
