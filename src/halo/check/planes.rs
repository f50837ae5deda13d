//! Tool's choice of a plane for each collidable face, and the neighbours that it leaves nearly but not quite coplanar.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::halo::welded::{ON_PLANE, Triangle, WeldedLevel};

/// Planes are filed in a grid by the x and y of their normals, with this many cells from 0 to 1.
const CELLS: f64 = 128.0;

/// A sliver lies on planes of almost any tilt. Only those within this many radians of its own are tried.
const WIDEST_TILT: f64 = 0.03;

#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    distance: f64,
    group: u32,
}

impl Plane {
    fn holds(&self, triangle: &Triangle) -> bool {
        triangle.corners.iter().all(|corner| (corner.dot(self.normal) - self.distance).abs() <= ON_PLANE)
    }
}

/// Signs are left out of the filing, since a face takes a plane whichever way that faces.
#[derive(Default)]
struct Planes {
    list: Vec<Plane>,
    /// The distance from the origin and the number of each plane in a cell, nearest first.
    cells: FxHashMap<[i32; 2], Vec<(f64, usize)>>,
}

impl Planes {
    /// The first plane so far that the triangle lies on, or else a new one.
    fn take(&mut self, triangle: &Triangle, group: u32) -> usize {
        let own = Plane { normal: triangle.normal, distance: triangle.corners[0].dot(triangle.normal), group };
        self.find(triangle, own).unwrap_or_else(|| {
            let (cell, number) = (self.cells.entry(cell_of(own.normal.abs())).or_default(), self.list.len());
            let place = cell.partition_point(|&(distance, _)| distance < own.distance.abs());
            cell.insert(place, (own.distance.abs(), number));
            self.list.push(own);
            number
        })
    }

    fn find(&self, triangle: &Triangle, own: Plane) -> Option<usize> {
        // A plane that holds the triangle can be tilted against it by this much, and shifted by this much at the origin.
        let tilt = (2.0 * ON_PLANE / triangle.width()).min(WIDEST_TILT);
        let shift = ON_PLANE + tilt * triangle.corners[0].length();
        let (low, high) = (cell_of(own.normal.abs() - tilt), cell_of(own.normal.abs() + tilt));
        let cells = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y]));
        let candidates = cells.filter_map(|cell| self.cells.get(&cell)).flat_map(|cell| {
            let first = cell.partition_point(|&(distance, _)| distance < own.distance.abs() - shift);
            cell[first..].iter().take_while(|&&(distance, _)| distance <= own.distance.abs() + shift)
        });
        let fits = |&number: &usize| self.list[number].group == own.group && self.list[number].holds(triangle);
        candidates.map(|&(_, number)| number).filter(fits).min()
    }
}

fn cell_of(normal: DVec3) -> [i32; 2] {
    [normal.x, normal.y].map(|part| (part * CELLS) as i32)
}

/// Pairs of faces that share an edge and have different planes, though one lies on the other's. Each pair of planes
/// is given once.
pub(super) fn nearly_coplanar(level: &WeldedLevel, triangles: &[Triangle]) -> Vec<[u32; 2]> {
    // Tool gives out planes from the largest face to the smallest. Areas are never negative, so their bits sort as they do.
    let collidable = level.face_numbers().filter(|&face| level.face(face).is_collidable());
    let mut by_area: Vec<_> =
        collidable.map(|face| (Reverse(triangles[face as usize].area().to_bits()), face)).collect();
    by_area.sort_unstable();
    let (mut planes, mut plane_of) = (Planes::default(), vec![None; level.face_numbers().len()]);
    for (_, face) in by_area.into_iter().filter(|&(Reverse(area), _)| area > 0) {
        plane_of[face as usize] = Some(planes.take(&triangles[face as usize], level.face(face).group));
    }

    let (mut pairs, mut reported) = (Vec::new(), FxHashSet::default());
    for sides in level.edges.iter().chain(level.free_edges.iter()) {
        let [a, b] = sides else { continue };
        let (Some(first), Some(second)) = (plane_of[a.face as usize], plane_of[b.face as usize]) else { continue };
        let lies_on = |face: u32, plane: usize| planes.list[plane].holds(&triangles[face as usize]);
        let is_near = first != second && (lies_on(a.face, second) || lies_on(b.face, first));
        if is_near && reported.insert([first.min(second), first.max(second)]) {
            pairs.push([a.face, b.face]);
        }
    }
    pairs
}
