//! Reads a `coordIndex` list into elements, and ties other lists to their corners.

use std::borrow::Cow;

use glam::Vec3;

use super::compact;
use crate::parallel;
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

/// The index of each corner's value.
pub(crate) struct Bound {
    pub indices: Vec<u32>,
    /// Whether the binding's own list was long enough to give them all.
    complete: bool,
}

impl Bound {
    pub fn fits(&self, value_count: usize) -> bool {
        self.complete && self.indices.iter().all(|&index| (index as usize) < value_count)
    }
}

/// What had to be mended in the list.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Repairs {
    /// Elements that use a point that is not there, or is not finite.
    pub unplaced: usize,
    /// Elements with too few corners.
    pub too_short: usize,
    /// Faces that named a point twice in a row.
    pub repeating: usize,
}

pub(crate) struct IndexList<'l> {
    pub topology: Topology,
    pub points: Cow<'l, [Vec3]>,
    /// Elements, with a negative number after each.
    pub index: Cow<'l, [i32]>,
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

impl IndexList<'_> {
    /// The elements that can be drawn, over the points that they use.
    pub fn into_geometry(self) -> (Geometry, Repairs) {
        let mut geometry = Geometry::new(self.topology);
        let mut repairs = Repairs::default();
        if self.is_sound() {
            (geometry.corners, geometry.ends) = split_at_negatives(&self.index, self.topology);
        } else {
            repairs = self.walk(|origin, corners| {
                geometry.push(corners.iter().map(|&corner| self.index[origin.start + corner] as u32));
            });
        }
        compact::keep_used_points(&mut geometry, self.points);
        (geometry, repairs)
    }

    /// Whether every element can be taken just as it is written.
    fn is_sound(&self) -> bool {
        let list = self.index.strip_suffix(&[-1]).unwrap_or(&self.index);
        let are_placed = || match self.points.len() <= list.len() {
            true => {
                list.iter().max().is_some_and(|&last| i64::from(last) < self.points.len() as i64)
                    && self.points.iter().all(|point| point.is_finite())
            }
            false => list.iter().all(|&index| index < 0 || self.is_placed(index)),
        };
        let is_whole = |element: &[i32]| {
            let repeats =
                || element[0] == element[element.len() - 1] || element.windows(2).any(|pair| pair[0] == pair[1]);
            element.len() >= self.topology.min_corners() && !(self.topology == Topology::Faces && repeats())
        };
        let are_whole = || list.split(|&index| index < 0).all(is_whole);
        !self.clockwise && !self.split_segments && parallel::both(list.len(), are_placed, are_whole) == (true, true)
    }

    fn is_placed(&self, index: i32) -> bool {
        self.points.get(index as usize).is_some_and(|point| point.is_finite())
    }

    pub fn bind(&self, binding: Binding) -> Bound {
        if matches!(binding, Binding::PerPoint([])) && self.is_sound() {
            let mut indices = Vec::with_capacity(self.index.len());
            indices.extend(self.index.iter().filter_map(|&point| u32::try_from(point).ok()));
            return Bound { indices, complete: true };
        }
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
        Bound { indices, complete }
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
            self.keep_corners(element, &mut kept);
            if !element.iter().all(|&index| self.is_placed(index)) {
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

/// The corners of a list whose elements can all be taken as they are written, and where each element ends among them.
fn split_at_negatives(index: &[i32], topology: Topology) -> (Vec<u32>, Vec<u32>) {
    let mut corners = Vec::with_capacity(index.len());
    let mut ends = Vec::with_capacity(index.len() / (topology.min_corners() + 1) + 1);
    for element in index.split(|&point| point < 0).filter(|element| !element.is_empty()) {
        corners.extend(element.iter().map(|&point| point as u32));
        ends.push(corners.len() as u32);
    }
    (corners, ends)
}
