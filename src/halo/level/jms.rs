//! JMS 8197 to 8200 (Halo 1) and 8205 to 8213 (Halo 2 and later). Nodes do not move vertices: those are in world space.

use super::Level;
use super::tokens::{Expected, Tokens};

/// How many numbers a rotation and a position take.
const POSE: usize = 7;

pub(super) fn read_halo1(version: i32, tokens: &mut Tokens) -> Expected<Level> {
    let since = |first: i32| usize::from(version >= first);
    // A checksum, and then the nodes, each with a child and a sibling.
    tokens.skip(1)?;
    tokens.skip_list(1, 2 + POSE)?;
    let materials = read_materials(tokens)?;
    // Markers, each with a region, a parent, a pose and a radius. Then the names of the regions.
    tokens.skip_list(1, since(8198) + 1 + POSE + since(8200))?;
    tokens.skip_list(1, 0)?;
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
    let mut triangles = tokens.triangles(since(8198), points.len())?;
    for triangle in &mut triangles {
        triangle.node = nodes[triangle.corners[0] as usize];
    }
    Ok(Level { points, triangles, materials, version, ..Level::default() })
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
        let (name, _texture) = (tokens.name()?, tokens.name()?);
        Ok(name.to_owned())
    })
}
