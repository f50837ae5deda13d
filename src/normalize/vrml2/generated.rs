//! Geometry whose faces are worked out from a description: ElevationGrid and Extrusion.

use glam::{DVec2, DVec3, UVec2};

use super::context::Vrml2Context;
use super::geometry::Geometry;
use super::nodes::{self, IndexedFaceSet};
use super::prototypes::ResolvedNode;
use super::scripts::LACKS_POINTS;
use super::sets::{Elements, indexed_set};
use crate::mesh::extrusion::Extrusion;
use crate::mesh::grid::Grid;
use crate::normalize::context::Context;
use crate::report::{Error, Result, WarningCode};

pub(super) fn elevation_grid<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let fields = nodes::ElevationGrid::read(node)?;
    let Some(grid) = read_grid(cx, node, &fields)? else { return Ok(None) };
    let mut set = IndexedFaceSet::default();
    set.color = fields.color;
    set.color_per_vertex = fields.color_per_vertex;
    set.normal = fields.normal;
    set.normal_per_vertex = fields.normal_per_vertex;
    set.tex_coord = fields.tex_coord;
    set.ccw = fields.ccw;
    set.solid = fields.solid;
    set.crease_angle = fields.crease_angle;
    let elements = Elements::generated(grid.heights.len().saturating_mul(4), move || grid.faces());
    indexed_set(cx, elements, set, is_textured)
}

pub(super) fn extrusion<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let fields = nodes::Extrusion::read(node)?;
    let Some(extrusion) = read_extrusion(cx, node, &fields)? else { return Ok(None) };
    let mut set = IndexedFaceSet::default();
    set.ccw = fields.ccw;
    set.solid = fields.solid;
    set.crease_angle = fields.crease_angle;
    let elements = Elements::generated(extrusion.work(), move || extrusion.faces());
    indexed_set(cx, elements, set, is_textured)
}

fn read_grid<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    fields: &nodes::ElevationGrid,
) -> Result<Option<Grid>> {
    if fields.x_dimension < 0 || fields.z_dimension < 0 {
        let message = "an ElevationGrid has a negative dimension; it was left out";
        leave_out(cx, node, message);
        return Ok(None);
    }
    let count = UVec2::new(fields.x_dimension as u32, fields.z_dimension as u32);
    let needed = count_cells(cx, node, count.x as usize, count.y as usize)?;
    let heights = fields.height.written.map_or(Ok(Vec::new()), |heights| heights.precise_numbers(needed))?;
    if count.min_element() < 2 {
        return Ok(None);
    }
    if (heights.len() as u64) < needed {
        let message = format!("an ElevationGrid needs {needed} heights and has {}; it was left out", heights.len());
        leave_out(cx, node, &message);
        return Ok(None);
    }
    let spacing = DVec2::new(fields.x_spacing, fields.z_spacing);
    Ok(Some(Grid { count, spacing, heights }))
}

fn read_extrusion<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    fields: &nodes::Extrusion,
) -> Result<Option<Extrusion>> {
    let section = fields.cross_section.precise()?;
    let spine = fields.spine.precise::<DVec3>()?;
    count_cells(cx, node, section.len(), spine.len())?;
    if section.len() < 2 || spine.len() < 2 || !spine.iter().all(|joint| joint.is_finite()) {
        let message = "an Extrusion needs two sound points in its spine and in its cross-section; it was left out";
        leave_out(cx, node, message);
        return Ok(None);
    }
    Ok(Some(Extrusion {
        section,
        spine,
        scales: fields.scale.decode()?,
        orientations: fields.orientation.decode()?,
        begin_cap: fields.begin_cap,
        end_cap: fields.end_cap,
    }))
}

/// Warns that a node's fields make no surface, for this `cause` unless a Script was to fill them.
fn leave_out<'a>(cx: &mut Vrml2Context<'a, '_, '_>, node: ResolvedNode<'a>, cause: &str) {
    if cx.is_scripted(node) {
        cx.diagnostics.warn_dropped(WarningCode::Animation, LACKS_POINTS, node.place());
    } else {
        cx.diagnostics.warn_dropped(WarningCode::BadGeometry, cause, node.place());
    }
}

/// The number of points in a grid, if that is within the limits.
fn count_cells(cx: &Context, node: ResolvedNode, columns: usize, rows: usize) -> Result<u64> {
    let cells = columns as u64 * rows as u64;
    let limit = cx.options.limits.grid_cells.min(cx.options.limits.triangles);
    if cells > limit {
        return Err(Error::limit(&format!("cells in one {}", node.scoped.node.kind()), limit).at(node.place()));
    }
    Ok(cells)
}
