//! Reads a `coordIndex` list into elements, and ties other lists to their corners.

use std::borrow::Cow;

use glam::Vec3;

use crate::parallel;
use crate::scene::{Topology, at_each_corner, largest_coordinate, turn_over};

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
        self.complete && self.indices.iter().copied().max().is_none_or(|highest| (highest as usize) < value_count)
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

/// The point of each corner, and where each element ends among the corners.
pub(crate) struct Split {
    pub corners: Vec<u32>,
    pub ends: Vec<u32>,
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
    /// The corners and the ends of the elements, if none of them needs mending. That is the usual
    /// case, and much quicker than [`repair`](Self::repair).
    pub fn split_if_sound(&self) -> Option<Split> {
        if self.split_segments {
            return None;
        }
        let split = || {
            let triangles = (self.topology == Topology::Faces).then(|| split_triangles(&self.index, self.points.len()));
            let mut split = triangles.flatten().or_else(|| self.split_polygons())?;
            self.wind(&mut split.corners, &split.ends);
            Some(split)
        };
        // A small shape on a long list looks only at its own points.
        if self.points.len() > self.index.len() {
            return split().filter(|split| split.corners.iter().all(|&point| self.points[point as usize].is_finite()));
        }
        let (split, reach) = parallel::both(self.points.len(), split, || largest_coordinate(&self.points));
        split.filter(|_| reach.is_finite())
    }

    /// The corners and the ends of the elements that can be drawn.
    pub fn repair(&self) -> (Split, Repairs) {
        let mut split = Split { corners: Vec::with_capacity(self.index.len()), ends: Vec::new() };
        let repairs = self.walk(|origin, corners| {
            split.corners.extend(corners.iter().map(|&corner| self.index[origin.start + corner] as u32));
            split.ends.push(split.corners.len() as u32);
        });
        (split, repairs)
    }

    fn split_polygons(&self) -> Option<Split> {
        let index = &self.index;
        let fewest = self.topology.min_corners();
        let mut split = Split {
            corners: Vec::with_capacity(index.len()),
            ends: Vec::with_capacity(index.len() / (fewest + 1) + 1),
        };
        for element in index.strip_suffix(&[-1]).unwrap_or(index).split(|&point| point < 0) {
            let mut previous = *element.last()?;
            let mut repeats = false;
            let mut highest = 0;
            for &point in element {
                repeats |= point == previous;
                previous = point;
                highest = highest.max(point);
                split.corners.push(point as u32);
            }
            if element.len() < fewest
                || highest as usize >= self.points.len()
                || repeats && self.topology == Topology::Faces
            {
                return None;
            }
            split.ends.push(split.corners.len() as u32);
        }
        Some(split)
    }

    /// Puts a list that has an entry for each corner into the order of anticlockwise faces.
    fn wind(&self, of_corners: &mut [u32], ends: &[u32]) {
        if self.clockwise && self.topology == Topology::Faces {
            turn_over(of_corners, ends);
        }
    }

    fn is_placed(&self, index: i32) -> bool {
        self.points.get(index as usize).is_some_and(|point| point.is_finite())
    }

    /// The index of each corner's value. `sound` is what [`split_if_sound`](Self::split_if_sound) gave.
    pub fn bind(&self, binding: Binding, sound: Option<&Split>) -> Bound {
        match sound.and_then(|split| self.bind_if_sound(binding, &split.ends)) {
            Some(indices) => Bound { indices, complete: true },
            None => self.bind_leniently(binding),
        }
    }

    /// Takes the usual bindings quickly, if their own list is sound too.
    fn bind_if_sound(&self, binding: Binding, ends: &[u32]) -> Option<Vec<u32>> {
        match binding {
            Binding::PerPoint(list) => {
                let mut indices = self.indices_beside(if list.is_empty() { &self.index } else { list })?;
                self.wind(&mut indices, ends);
                Some(indices)
            }
            Binding::PerElement([]) => Some(at_each_corner(0.., ends)),
            Binding::PerElement(list) if list.len() >= ends.len() && list.iter().all(|&index| index >= 0) => {
                Some(at_each_corner(list.iter().map(|&index| index as u32), ends))
            }
            _ => None,
        }
    }

    fn bind_leniently(&self, binding: Binding) -> Bound {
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

    /// The entries of a list that ends its elements just where `coordIndex` does.
    fn indices_beside(&self, list: &[i32]) -> Option<Vec<u32>> {
        let index = self.index.strip_suffix(&[-1]).unwrap_or(&self.index);
        let list = list.get(..index.len())?;
        // Every entry is written, and one that ends an element is then written over. That spares a branch for each.
        let mut indices = vec![0; list.len()];
        let mut count = 0;
        let mut differs = false;
        for (&entry, &point) in list.iter().zip(index) {
            indices[count] = entry as u32;
            count += usize::from(point >= 0);
            differs |= (entry < 0) != (point < 0);
        }
        indices.truncate(count);
        (!differs).then_some(indices)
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

/// Splits a list of nothing but sound triangles, as scans have them, in pieces side by side.
fn split_triangles(index: &[i32], point_count: usize) -> Option<Split> {
    const FACES_PER_PIECE: usize = 16 << 10;
    if index.len() < 4 || !index.len().is_multiple_of(4) || index[3] >= 0 {
        return None;
    }
    let faces = index.as_chunks::<4>().0;
    let mut corners = vec![0; 3 * faces.len()];
    let fill = |(faces, triangles): (&[[i32; 4]], &mut [[u32; 3]])| {
        let mut is_sound = true;
        for (&[a, b, c, end], triangle) in faces.iter().zip(triangles) {
            *triangle = [a as u32, b as u32, c as u32];
            let highest = triangle[0].max(triangle[1]).max(triangle[2]);
            is_sound &= (end < 0) & (a != b) & (b != c) & (c != a) & ((highest as usize) < point_count);
        }
        is_sound
    };
    let triangles = corners.as_chunks_mut::<3>().0;
    let (is_sound, ends) = parallel::both(
        faces.len(),
        || match faces.len() {
            ..=FACES_PER_PIECE => fill((faces, triangles)),
            _ => {
                let pieces: Vec<_> = faces.chunks(FACES_PER_PIECE).zip(triangles.chunks_mut(FACES_PER_PIECE)).collect();
                parallel::map(pieces, 1, fill).into_iter().all(|is_sound| is_sound)
            }
        },
        || (0..faces.len() as u32).map(|face| 3 * face + 3).collect(),
    );
    is_sound.then_some(Split { corners, ends })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Most lists are sound, and some have a short element, a repeated or missing point, or no -1 at their end.
    fn index() -> impl Strategy<Value = Vec<i32>> {
        let sound = |lengths| proptest::sample::subsequence((0..8).collect::<Vec<i32>>(), lengths).prop_shuffle();
        let element = prop_oneof![8 => sound(3..4), 3 => sound(4..7), 1 => vec(-1..9, 0..5)];
        (vec(element, 1..4), any::<bool>())
            .prop_map(|(elements, is_closed)| elements.join(&-1).into_iter().chain(is_closed.then_some(-1)).collect())
    }

    proptest! {
        #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_sound_list_gives_what_mending_it_would(
            index in index(),
            other in vec(-1..20, 0..6),
            topology in select(&[Topology::Faces, Topology::Lines][..]),
            clockwise in any::<bool>(),
        ) {
            let beside: Vec<i32> = (0..).zip(&index).map(|(at, &point)| if point < 0 { -1 } else { at }).collect();
            let points = vec![Vec3::ZERO; 8].into();
            let list = IndexList { topology, points, index: index.into(), clockwise, split_segments: false };
            if let Some(sound) = list.split_if_sound() {
                let (mended, repairs) = list.repair();
                prop_assert!(repairs == Repairs::default());
                prop_assert_eq!((&sound.corners, &sound.ends), (&mended.corners, &mended.ends));
                for entries in [&beside[..], &other, &[]] {
                    for binding in [Binding::PerPoint(entries), Binding::PerElement(entries)] {
                        let quick = list.bind(binding, Some(&sound));
                        let plain = list.bind(binding, None);
                        prop_assert_eq!((quick.indices, quick.complete), (plain.indices, plain.complete));
                    }
                }
            }
        }
    }
}
