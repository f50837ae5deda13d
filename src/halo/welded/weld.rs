//! Tool's weld: a point becomes the first earlier vertex that is close enough on each axis, or else a new vertex.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::triangle::{WELD, are_welded};

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub group: u32,
}

#[derive(Default)]
pub(super) struct Welder {
    pub vertices: Vec<Vertex>,
    /// The newest vertex in each cube of one unit, for each group.
    newest_in_cell: FxHashMap<(u32, [u32; 3]), u32>,
    /// For each vertex, the one before it in its cell.
    earlier_in_cell: Vec<Option<u32>>,
}

impl Welder {
    /// The vertex that a point becomes. Points of different groups are never welded.
    pub fn add(&mut self, point: Vec3, group: u32) -> u32 {
        self.find(point, group).unwrap_or_else(|| {
            let vertex = self.vertices.len() as u32;
            self.vertices.push(Vertex { position: point, group });
            self.earlier_in_cell.push(self.newest_in_cell.insert((group, cell_of(point)), vertex));
            vertex
        })
    }

    fn find(&self, point: Vec3, group: u32) -> Option<u32> {
        let (low, high) = (cell_of(point - WELD as f32), cell_of(point + WELD as f32));
        let cells_along =
            |axis: usize| [low[axis], high[axis]].into_iter().take(1 + usize::from(low[axis] != high[axis]));
        let mut first = None;
        for x in cells_along(0) {
            for y in cells_along(1) {
                for z in cells_along(2) {
                    let newest = self.newest_in_cell.get(&(group, [x, y, z])).copied();
                    let in_cell = std::iter::successors(newest, |&vertex| self.earlier_in_cell[vertex as usize]);
                    let is_near =
                        |&vertex: &u32| are_welded(self.vertices[vertex as usize].position.into(), point.into());
                    first = in_cell.filter(is_near).chain(first).min();
                }
            }
        }
        first
    }
}

/// Cells are centred on whole numbers, where many vertices lie, so that most points need to search only one.
fn cell_of(point: Vec3) -> [u32; 3] {
    /// A 32-bit number of this size has no fraction, so adding it rounds, and much faster than `round` does.
    const ROUNDER: f32 = 12_582_912.0;
    (point + ROUNDER).to_array().map(f32::to_bits)
}
