//! JMS 8200 (Halo 1) and 8205 to 8213 (Halo 2 and later). Vertices are in world space already: nodes do not move them.

use super::Level;
use super::tokens::{Expected, Tokens};

/// The numbers of a rotation and a position.
const POSE: usize = 7;

pub(super) fn read(version: i32, tokens: &mut Tokens) -> Expected<Level> {
    let is_halo1 = version == 8200;
    // The checksum of the nodes, and then the nodes: a child and a sibling, or a parent.
    tokens.skip(usize::from(is_halo1))?;
    tokens.skip_list(1, POSE + if is_halo1 { 2 } else { 1 })?;
    let materials = tokens.list(|tokens| tokens.name().and_then(|name| tokens.name().map(|_| name.to_owned())))?;
    // Markers: a region in Halo 1, then a parent, a pose and a radius.
    tokens.skip_list(1, usize::from(is_halo1) + 1 + POSE + 1)?;
    let points = if is_halo1 {
        // Regions. Then each vertex has a node before its position, and a normal, node, weight, UV and spare after it.
        tokens.skip_list(1, 0)?;
        tokens.list(|tokens| {
            tokens.skip(1)?;
            let position = tokens.vector()?;
            tokens.skip(8).map(|()| position)
        })?
    } else {
        // Other files that are placed in this one, and their places.
        tokens.skip_list(if version >= 8208 { 2 } else { 1 }, 0)?;
        tokens.skip_list(1, 2 + POSE)?;
        tokens.list(|tokens| {
            let position = tokens.vector()?;
            // A normal, weighted nodes, UVs, and later a colour.
            tokens.skip(3)?;
            tokens.skip_list(0, 2)?;
            tokens.skip_list(0, 2)?;
            tokens.skip(if version >= 8211 { 3 } else { 0 }).map(|()| position)
        })?
    };
    // In Halo 1 each triangle starts with its region.
    let triangles = tokens.triangles(usize::from(is_halo1), points.len())?;
    Ok(Level { points, triangles, materials, objects: Vec::new() })
}
