//! Reads a `coordIndex` list into elements, and ties other lists to their corners.

use glam::Vec3;

use super::subset;
use crate::scene::{Geometry, Topology};

/// How a list of values is spread over a shape. Where an index list is empty, the values are taken in order.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'b> {
    Overall,
    /// One value for each face, polyline or point.
    PerElement(&'b [i32]),
    /// One value for each segment of a polyline.
    PerSegment(&'b [i32]),
    /// One value for each corner, in order.
    PerCorner,
    /// A list that runs beside `coordIndex`, which stands in for an empty one.
    PerPoint(&'b [i32]),
}

/// What had to be mended in the list.
#[derive(Default)]
pub(crate) struct Repairs {
    /// Elements that use a point that is not there, or is not finite.
    pub unplaced: usize,
    /// Elements with too few corners.
    pub too_short: usize,
    /// Faces that named a point twice in a row.
    pub repeating: usize,
}

pub(crate) struct Layout<'l> {
    pub topology: Topology,
    pub points: &'l [Vec3],
    /// Elements, with a negative number after each.
    pub index: &'l [i32],
    /// Whether faces are to be turned over.
    pub clockwise: bool,
    /// Whether each segment of a polyline is to be an element.
    pub split_segments: bool,
}

/// Where an element stands in the list, counting those that are left out too.
#[derive(Clone, Copy, Default)]
struct Origin {
    start: usize,
    element: usize,
    corners_before: usize,
    segment: usize,
}

impl Layout<'_> {
    /// The elements that can be drawn, over the points that they use.
    pub fn geometry(&self) -> (Geometry, Repairs) {
        let mut geometry = Geometry::new(self.topology);
        geometry.corners.reserve(self.index.len());
        geometry.ends.reserve(self.index.len() / (self.topology.min_corners() + 1) + 1);
        let repairs = self.walk(|origin, corners| {
            geometry.push(corners.iter().map(|&corner| self.index[origin.start + corner] as u32));
        });
        (geometry.points, geometry.corners) = subset::compact(self.points, geometry.corners);
        (geometry, repairs)
    }

    /// The index of each corner's value, and whether the binding's own list was long enough to give them all.
    pub fn bind(&self, binding: Binding) -> (Vec<u32>, bool) {
        let mut complete = true;
        let mut look_up = |list: &[i32], position: usize, otherwise: usize| match list.get(position) {
            Some(&index) if index >= 0 => index as u32,
            _ => {
                complete &= list.is_empty();
                otherwise as u32
            }
        };
        // Some exporters leave the -1s out of a list that should run beside coordIndex, or put them into one that has
        // an entry for each face.
        let runs_beside = |list: &[i32]| list.len() + 1 >= self.index.len() || list.iter().any(|&index| index < 0);
        let by_position = matches!(binding, Binding::PerPoint(list) if runs_beside(list));
        let entries: Vec<i32> = match binding {
            Binding::PerElement(list) | Binding::PerSegment(list) => {
                list.iter().copied().filter(|&index| index >= 0).collect()
            }
            _ => Vec::new(),
        };
        let last = entries.last().map(|&index| index as usize);
        let mut indices = Vec::with_capacity(self.index.len());
        self.walk(|origin, corners| {
            indices.extend(corners.iter().map(|&corner| match binding {
                Binding::Overall => 0,
                Binding::PerElement(_) => look_up(&entries, origin.element, last.unwrap_or(origin.element)),
                Binding::PerSegment(_) => look_up(&entries, origin.segment, last.unwrap_or(origin.segment)),
                Binding::PerCorner => (origin.corners_before + corner) as u32,
                Binding::PerPoint(list) => {
                    let position = corner + if by_position { origin.start } else { origin.corners_before };
                    look_up(list, position, self.index[origin.start + corner] as usize)
                }
            }));
        });
        (indices, complete)
    }

    /// Calls `visit` for each element that can be drawn, with the positions in it of the corners that are kept.
    fn walk(&self, mut visit: impl FnMut(Origin, &[usize])) -> Repairs {
        let mut repairs = Repairs::default();
        let mut origin = Origin::default();
        let mut kept = Vec::new();
        for element in self.index.split(|&index| index < 0) {
            if element.is_empty() {
                origin.start += 1;
                continue;
            }
            let is_placed = |&index: &i32| self.points.get(index as usize).is_some_and(|point| point.is_finite());
            self.keep_corners(element, &mut kept);
            if !element.iter().all(is_placed) {
                repairs.unplaced += 1;
            } else if kept.len() < self.topology.min_corners() {
                repairs.too_short += 1;
            } else if self.split_segments {
                (0..)
                    .zip(kept.windows(2))
                    .for_each(|(n, ends)| visit(Origin { segment: origin.segment + n, ..origin }, ends));
            } else {
                repairs.repeating += usize::from(kept.len() < element.len());
                visit(origin, &kept);
            }
            origin.start += element.len() + 1;
            origin.element += 1;
            origin.corners_before += element.len();
            origin.segment += element.len() - 1;
        }
        repairs
    }

    #[inline]
    fn keep_corners(&self, element: &[i32], kept: &mut Vec<usize>) {
        kept.clear();
        if self.topology != Topology::Faces {
            return kept.extend(0..element.len());
        }
        kept.push(0);
        kept.extend((1..element.len()).filter(|&corner| element[corner] != element[corner - 1]));
        if kept.len() > 1 && element[element.len() - 1] == element[0] {
            kept.pop();
        }
        if self.clockwise {
            kept[1..].reverse();
        }
    }
}
