//! ElevationGrid: heights over a regular grid.

use glam::{DVec2, DVec3, UVec2};

use super::GeneratedFaces;
use crate::scene::far::Points;

pub(crate) struct Grid {
    /// The points along X and along Z.
    pub count: UVec2,
    pub spacing: DVec2,
    /// One for each point, row after row.
    pub heights: Vec<f64>,
}

impl Grid {
    /// The faces look up.
    pub fn faces(&self) -> GeneratedFaces {
        let Self { count, spacing, .. } = *self;
        let cells = || (0..count.y).flat_map(|row| (0..count.x).map(move |column| UVec2::new(column, row)));
        let point = |(cell, &height): (UVec2, &f64)| {
            DVec3::new(f64::from(cell.x) * spacing.x, height, f64::from(cell.y) * spacing.y)
        };
        let quad = |cell: UVec2| {
            let near = (cell.x + cell.y * count.x) as i32;
            let row = count.x as i32;
            [near, near + row, near + row + 1, near + 1, -1]
        };
        GeneratedFaces {
            points: Points::at(cells().zip(&self.heights).map(point)),
            index: cells().filter(|&cell| (cell + 1).cmplt(count).all()).flat_map(quad).collect(),
            uvs: cells().map(|cell| cell.as_vec2() / (count - 1).as_vec2()).collect(),
            uv_index: Vec::new(),
        }
    }
}
