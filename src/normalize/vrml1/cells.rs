//! Cuts Inventor's triangle strips and quad meshes into the faces of an IndexedFaceSet.

use super::state::BindingMode;

/// A binding, and the list of indices that goes with it.
pub(super) type BoundList = (BindingMode, Vec<i32>);

/// The faces of a shape, in terms of its list of vertices.
#[derive(Default)]
pub(super) struct Cells {
    /// For each corner, its position in that list, with `None` after each face.
    corners: Vec<Option<Corner>>,
    /// The number of each face. A strip's triangles that have no area are counted and left out.
    faces: Vec<usize>,
    /// The strip or row of each face.
    parts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Corner {
    position: u32,
    /// The same without the -1s that end strips.
    number: u32,
}

impl Cells {
    /// The triangles of strips, each of which ends at a negative index.
    pub fn of_strips(vertices: &[i32]) -> Self {
        let mut cells = Self::default();
        let mut position = 0;
        let mut number = 0;
        let mut face = 0;
        let mut part = 0;
        for strip in vertices.split(|&point| point < 0) {
            for (step, points) in (0..).zip(strip.windows(3)) {
                // A strip repeats a point in order to turn a corner.
                if points[0] != points[1] && points[1] != points[2] && points[0] != points[2] {
                    let order = if step % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] };
                    let corner = |offset| Corner { position: position + step + offset, number: number + step + offset };
                    cells.push(&order.map(corner), face, part);
                }
                face += 1;
            }
            position += strip.len() as u32 + 1;
            number += strip.len() as u32;
            part += usize::from(!strip.is_empty());
        }
        cells
    }

    /// The quads of a grid of `count` vertices, which are listed row after row.
    pub fn of_grid(count: u32, row_length: u32) -> Self {
        let mut cells = Self::default();
        for first in 0..count.saturating_sub(row_length + 1) {
            if (first + 1) % row_length != 0 {
                let positions = [first, first + row_length, first + row_length + 1, first + 1];
                let corners = positions.map(|position| Corner { position, number: position });
                cells.push(&corners, cells.faces.len(), (first / row_length) as usize);
            }
        }
        cells
    }

    /// A list that runs beside the vertices, made to run beside the corners. It ends early if the given one does.
    pub fn at_corners(&self, list: &[i32]) -> Vec<i32> {
        let entry = |corner: &Option<Corner>| corner.map_or(Some(-1), |at| list.get(at.position as usize).copied());
        self.corners.iter().map_while(entry).collect()
    }

    /// The binding that gives the faces what `mode` and `list` give the strips or the grid.
    pub fn rebind(&self, (mode, list): BoundList) -> BoundList {
        let per_face = |numbers: &[usize], indexed: bool| {
            let entries: Vec<i32> = list.iter().copied().filter(|&entry| indexed && entry >= 0).collect();
            let entry = |&number| if entries.is_empty() { Some(number as i32) } else { entries.get(number).copied() };
            (BindingMode::PerFace { indexed: true }, numbers.iter().map_while(entry).collect())
        };
        match mode {
            BindingMode::Overall => (mode, Vec::new()),
            BindingMode::PerPart { indexed } => per_face(&self.parts, indexed),
            BindingMode::PerFace { indexed } => per_face(&self.faces, indexed),
            BindingMode::PerVertex { indexed: true } => (mode, self.at_corners(&list)),
            BindingMode::PerVertex { indexed: false } => {
                let numbers = self.corners.iter().map(|corner| corner.map_or(-1, |at| at.number as i32));
                (BindingMode::PerVertex { indexed: true }, numbers.collect())
            }
        }
    }

    fn push(&mut self, corners: &[Corner], face: usize, part: usize) {
        self.corners.extend(corners.iter().copied().map(Some).chain([None]));
        self.faces.push(face);
        self.parts.push(part);
    }
}
