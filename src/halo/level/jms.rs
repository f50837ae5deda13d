//! JMS 8197 to 8200 (Halo 1) and 8205 to 8213 (Halo 2 and later). Nodes do not move vertices: those are in world space.

use super::Level;
use super::tokens::{Expected, Tokens};

/// How many numbers a rotation and a position take.
const POSE: usize = 7;

/// Where things stand in one of Halo 1's files.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Where each list starts in the text.
    pub materials: usize,
    pub vertices: usize,
    pub triangles: usize,
    /// How many numbers a vertex has, and where among them its parts start.
    pub vertex_fields: usize,
    pub position_field: usize,
    pub normal_field: usize,
    pub uv_field: usize,
    /// Where a triangle has its material, which its three corners follow.
    pub material_field: usize,
}

pub(super) fn read_halo1(version: i32, tokens: &mut Tokens) -> Expected<Level> {
    read_with_layout(version, tokens).map(|(level, _)| level)
}

pub(super) fn read_with_layout(version: i32, tokens: &mut Tokens) -> Expected<(Level, Layout)> {
    let since = |first: i32| usize::from(version >= first);
    // A checksum, and then the nodes, each with a child and a sibling.
    tokens.skip(1)?;
    tokens.skip_list(1, 2 + POSE)?;
    let materials_start = tokens.last().end;
    let materials = read_materials(tokens)?;
    // Markers, each with a region, a parent, a pose and a radius. Then the names of the regions.
    tokens.skip_list(1, since(8198) + 1 + POSE + since(8200))?;
    tokens.skip_list(1, 0)?;
    let vertices_start = tokens.last().end;
    let mut nodes = Vec::new();
    let points = tokens.list(|tokens| {
        // The region moved from the vertex to the triangle in 8198.
        tokens.skip(1 - since(8198))?;
        nodes.push(tokens.integer()? as u32);
        let position = tokens.vector()?;
        // A normal, a second node and its weight, a UV, and a spare number.
        tokens.skip(7 + since(8199))?;
        Ok(position)
    })?;
    let position_field = 2 - since(8198);
    let layout = Layout {
        materials: materials_start,
        vertices: vertices_start,
        triangles: tokens.last().end,
        vertex_fields: position_field + 10 + since(8199),
        position_field,
        normal_field: position_field + 3,
        uv_field: position_field + 8,
        material_field: since(8198),
    };
    let mut triangles = tokens.triangles(since(8198), points.len())?;
    for triangle in &mut triangles {
        triangle.node = nodes[triangle.corners[0] as usize];
    }
    Ok((Level { points, triangles, materials, version, ..Level::default() }, layout))
}

pub(super) fn read_later(version: i32, tokens: &mut Tokens) -> Expected<Level> {
    // The nodes, each with a parent.
    tokens.skip_list(1, 1 + POSE)?;
    let materials = read_materials(tokens)?;
    // Markers, each with a parent, a pose and a radius. Then other files that are placed in this one, and their places.
    tokens.skip_list(1, 1 + POSE + 1)?;
    tokens.skip_list(if version >= 8208 { 2 } else { 1 }, 0)?;
    tokens.skip_list(1, 2 + POSE)?;
    let points = tokens.list(|tokens| {
        let position = tokens.vector()?;
        // A normal, weighted nodes, UVs, and later a colour.
        tokens.skip(3)?;
        tokens.skip_list(0, 2)?;
        tokens.skip_list(0, 2)?;
        tokens.skip(if version >= 8211 { 3 } else { 0 })?;
        Ok(position)
    })?;
    let triangles = tokens.triangles(0, points.len())?;
    Ok(Level { points, triangles, materials, version, ..Level::default() })
}

fn read_materials(tokens: &mut Tokens) -> Expected<Vec<String>> {
    tokens.list(|tokens| {
        let name = tokens.name()?;
        let _texture = tokens.name()?;
        Ok(name.to_owned())
    })
}
