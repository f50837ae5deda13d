//! Generates normals from a crease angle.
//!
//! An edge is smooth if the normals of its faces differ by less than the angle. Where all the faces at a point are that
//! close, they share the mean of their normals. At other points, the faces that smooth edges join form a fan, and each
//! fan has a mean of its own. No face is compared with any but its neighbours.

use std::f32::consts::PI;
use std::hint::select_unpredictable;
use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A};

use crate::grouping::UnionFind;
use crate::parallel;
use crate::scene::{Attribute, Geometry, area_vector};

/// How many faces, or points, a thread takes at a time.
const PIECE: usize = 8192;

/// How many faces on one edge are tried as a face's neighbour. A sound edge has one.
const RIVALS_PER_EDGE: usize = 4;

/// As many one-byte labels as one instruction compares.
const FEW_WEDGES: usize = 16;

pub(crate) fn generate(geometry: &Geometry, crease_angle: f32) -> Attribute<Vec3> {
    if geometry.ends.len() == 1 {
        return Attribute::per_point(vec![face_normal(geometry, 0).normalize_or(Vec3::Y); geometry.points.len()]);
    }
    let mut sums = parallel::map(&geometry.points, 1 << 16, |_| Vec3::ZERO);
    let mut counts = vec![0_u8; sums.len()];
    let normals_of =
        |faces: Range<usize>| (faces.start, faces.map(|face| face_normal(geometry, face)).collect::<Vec<_>>());
    in_pieces(geometry.ends.len(), normals_of, |(first, normals)| {
        for (face, normal) in (first..).zip(normals).filter(|(_, normal)| *normal != Vec3::ZERO) {
            for &point in &geometry.corners[geometry.element(face)] {
                sums[point as usize] += normal;
                counts[point as usize] = counts[point as usize].saturating_add(1);
            }
        }
    });

    // Faces back to back are never smooth.
    let angle = crease_angle.clamp(0.0, PI - 0.01);
    let may_be_creased = maybe_creased(&sums, &counts, angle);
    let creases = Creases::at(geometry, &may_be_creased);
    parallel::map(&mut sums, PIECE, |sum| *sum = sum.normalize_or(Vec3::Y));
    let mut normals = Attribute::per_point(sums);
    let fans_at = |points: Range<usize>| {
        let mut fans = Fans { smooth_above: angle.cos(), ..Fans::default() };
        for point in points.filter(|&point| may_be_creased[point]) {
            fans.split(point as u32, creases.wedges(point, geometry));
        }
        fans
    };
    in_pieces(creases.ends.len(), fans_at, |fans| fans.add_to(&mut normals, geometry));
    normals
}

/// Zero if the face has no area. Working it out again is quicker than keeping a large mesh's normals in memory.
#[inline]
pub(super) fn face_normal(geometry: &Geometry, face: usize) -> Vec3 {
    let face = &geometry.corners[geometry.element(face)];
    if geometry.remainders.is_some() {
        let spoke = |corner: u32| geometry.position(corner) - geometry.position(face[0]);
        let area: DVec3 = face[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1]))).sum();
        return area.normalize_or_zero().as_vec3();
    }
    if let [a, b, c] | [a, b, c, _] = *face {
        // The cross product of the diagonals, where a triangle is a quad that ends at its first corner.
        let [a, b, c, d] =
            [a, b, c, *face.get(3).unwrap_or(&a)].map(|point| Vec3A::from(geometry.points[point as usize]));
        let normal = (c - a).cross(d - b);
        // Single precision is several times as quick, and will do unless the face is tiny, huge or a sliver.
        if normal.length_squared().is_normal()
            && normal.length_squared() > 1e-6 * (c - a).length_squared() * (d - b).length_squared()
        {
            return normal.normalize().into();
        }
    }
    area_vector(&geometry.points, face).normalize_or_zero().as_vec3()
}

fn in_pieces<T: Send>(count: usize, make: impl Fn(Range<usize>) -> T + Sync, take: impl FnMut(T)) {
    let pieces = (0..count).step_by(PIECE).map(|first| first..count.min(first + PIECE));
    parallel::for_each_in_order(pieces, make, take);
}

/// Unit vectors add up to less than their count, the more so the more they differ. Two that are `angle` apart lose
/// 2 - 2 cos(angle / 2) by themselves, so a point that loses less than that has no crease. One that loses 1 may have
/// a face that is wound the other way, and would be shaded from behind.
fn maybe_creased(sums: &[Vec3], counts: &[u8], angle: f32) -> Vec<bool> {
    let least_loss = (2.0 - 2.0 * (angle / 2.0).cos()).min(1.0);
    let may_be = |point: usize| {
        let count = counts[point];
        let rounding = f32::from(count).powi(2) * f32::EPSILON;
        count == u8::MAX || count > 1 && f32::from(count) - sums[point].length() + rounding >= least_loss
    };
    parallel::map(0..sums.len(), PIECE, may_be)
}

/// Whether two faces lie on the same points, as they do in a sheet that is given a front and a back.
pub(crate) fn has_twin_faces(geometry: &Geometry) -> bool {
    // Each face gets its lowest point, and a signature that does not depend on the order of its points.
    let describe = |face: Range<usize>| {
        let mut lowest = u32::MAX;
        let mut signature = 0_u64;
        for &point in &geometry.corners[face] {
            let product = (u64::from(point) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            signature = signature.wrapping_add((product ^ (product >> 32)).wrapping_mul(product | 1));
            lowest = lowest.min(point);
        }
        (lowest as usize, signature)
    };
    if geometry.ends.len() < 2 {
        return false;
    }
    // Twins set the same bit at the same point. Few other faces do, so only the faces at such points are compared.
    let mut bits = vec![0_u64; geometry.points.len()];
    let mut is_suspect = vec![false; geometry.points.len()];
    for (lowest, signature) in geometry.elements().map(describe) {
        let bit = 1 << (signature >> 58);
        is_suspect[lowest] |= bits[lowest] & bit != 0;
        bits[lowest] |= bit;
    }
    let suspects = geometry.elements().map(describe).filter(|&(lowest, _)| is_suspect[lowest]);
    let mut signatures: Vec<u64> = suspects.map(|(_, signature)| signature).collect();
    signatures.sort_unstable();
    signatures.windows(2).any(|pair| pair[0] == pair[1])
}

/// The part of a face at one of its corners.
struct Wedge {
    corner: u32,
    normal: Vec3,
    previous: u32,
    next: u32,
}

impl Wedge {
    /// A face without area is smooth with none.
    fn is_smooth_with(&self, other: &Self, cosine: f32) -> bool {
        (self.normal.dot(other.normal) > cosine) & (self.normal != Vec3::ZERO) & (other.normal != Vec3::ZERO)
    }
}

/// The corners at the points that may be creased.
#[derive(Default)]
struct Creases {
    /// The faces that have such a corner, with their normals.
    faces: Vec<(u32, Vec3)>,
    /// Each corner with its place in `faces`, point after point.
    corners: Vec<(u32, u32)>,
    /// Where each point ends in `corners`.
    ends: Vec<u32>,
}

impl Creases {
    fn at(geometry: &Geometry, chosen: &[bool]) -> Self {
        if !chosen.contains(&true) {
            return Self::default();
        }
        let touched = |faces: Range<usize>| -> Vec<_> {
            let is_touched =
                |&face: &usize| geometry.corners[geometry.element(face)].iter().any(|&point| chosen[point as usize]);
            faces.filter(is_touched).map(|face| (face as u32, face_normal(geometry, face))).collect()
        };
        let mut faces = Vec::new();
        in_pieces(geometry.ends.len(), touched, |more| faces.extend(more));
        let corners_of = |face: u32| {
            let corners = geometry.element(face as usize).map(|corner| (corner, geometry.corners[corner] as usize));
            corners.filter(|&(_, point)| chosen[point])
        };
        // A counting sort: each point's count becomes its start, and then its end.
        let mut ends = vec![0_u32; chosen.len()];
        faces.iter().flat_map(|&(face, _)| corners_of(face)).for_each(|(_, point)| ends[point] += 1);
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut corners = vec![(0, 0); total as usize];
        for (place, &(face, _)) in (0..).zip(&faces) {
            for (corner, point) in corners_of(face) {
                corners[ends[point] as usize] = (corner as u32, place);
                ends[point] += 1;
            }
        }
        Self { faces, corners, ends }
    }

    fn wedges(&self, point: usize, geometry: &Geometry) -> impl Iterator<Item = Wedge> {
        let start = point.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.corners[start as usize..self.ends[point] as usize].iter().map(|&(corner, place)| {
            let (face, normal) = self.faces[place as usize];
            let Range { start, end } = geometry.element(face as usize);
            let at = corner as usize;
            let previous = geometry.corners[if at == start { end - 1 } else { at - 1 }];
            let next = geometry.corners[if at + 1 == end { start } else { at + 1 }];
            Wedge { corner, normal, previous, next }
        })
    }
}

/// The fans around some points.
#[derive(Default)]
struct Fans {
    smooth_above: f32,
    /// A point's first fan takes over its own normal, and a face with no area goes with that.
    firsts: Vec<(u32, Vec3)>,
    others: Vec<Vec3>,
    /// The corners of the other fans, each with its place in `others`.
    corners: Vec<(u32, u32)>,
    // The rest is room for the point at hand.
    wedges: Vec<Wedge>,
    sets: UnionFind,
    leaders: Vec<u32>,
    sums: Vec<(Vec3, Option<u32>)>,
}

impl Fans {
    fn split(&mut self, point: u32, wedges: impl Iterator<Item = Wedge>) {
        self.wedges.clear();
        self.wedges.extend(wedges);
        if self.wedges.len() <= FEW_WEDGES {
            self.join_few()
        } else {
            self.join_many()
        }
        self.sums.clear();
        self.sums.resize(self.wedges.len(), (Vec3::ZERO, None));
        for (wedge, &leader) in self.wedges.iter().zip(&self.leaders) {
            self.sums[leader as usize].0 += wedge.normal;
        }
        let leaders = self.sums.iter_mut().filter(|(sum, _)| *sum != Vec3::ZERO);
        let mut fans = leaders.filter_map(|(sum, place)| Some((sum.try_normalize()?, place)));
        self.firsts.extend(fans.next().map(|(normal, _)| (point, normal)));
        let others_before = self.others.len();
        for (normal, place) in fans {
            *place = Some(self.others.len() as u32);
            self.others.push(normal);
        }
        if self.others.len() > others_before {
            for (wedge, &leader) in self.wedges.iter().zip(&self.leaders) {
                self.corners.extend(self.sums[leader as usize].1.map(|place| (wedge.corner, place)));
            }
        }
    }

    /// Gives each wedge the first of its fan as its leader. Neighbours run along their shared edge in opposite
    /// directions: one's next point is the other's previous.
    ///
    /// Nearly every point has few wedges. Comparing and relabelling all of them at once takes no branch, and is several
    /// times as quick as sorting them.
    fn join_few(&mut self) {
        let mut leaders: [u8; FEW_WEDGES] = std::array::from_fn(|at| at as u8);
        for (at, wedge) in self.wedges.iter().enumerate() {
            let mut neighbours =
                self.wedges.iter().rev().fold(0_u32, |bits, other| bits << 1 | u32::from(other.previous == wedge.next));
            while neighbours != 0 {
                let other = neighbours.trailing_zeros() as usize;
                neighbours &= neighbours - 1;
                let own = leaders[at];
                let joined = select_unpredictable(
                    wedge.is_smooth_with(&self.wedges[other], self.smooth_above),
                    leaders[other],
                    own,
                );
                let (first, second) = (own.min(joined), own.max(joined));
                for leader in &mut leaders {
                    *leader = if *leader == second { first } else { *leader };
                }
            }
        }
        self.leaders.clear();
        self.leaders.extend(leaders[..self.wedges.len()].iter().map(|&leader| u32::from(leader)));
    }

    /// Joins any number of wedges, in a time that does not grow with their square.
    fn join_many(&mut self) {
        self.wedges.sort_by_key(|wedge| wedge.previous);
        let wedges = &self.wedges;
        self.sets.reset(wedges.len());
        for (at, wedge) in wedges.iter().enumerate() {
            let first = wedges.partition_point(|other| other.previous < wedge.next);
            let neighbours = (first..).zip(&wedges[first..]).take_while(|(_, other)| other.previous == wedge.next);
            for (other_at, other) in neighbours.take(RIVALS_PER_EDGE) {
                if wedge.is_smooth_with(other, self.smooth_above) {
                    self.sets.join(at, other_at);
                }
            }
        }
        self.leaders.clear();
        self.leaders.extend((0..wedges.len()).map(|at| self.sets.leader(at) as u32));
    }

    fn add_to(self, Attribute { values, indices }: &mut Attribute<Vec3>, geometry: &Geometry) {
        self.firsts.into_iter().for_each(|(point, normal)| values[point as usize] = normal);
        if !self.others.is_empty() {
            let indices = indices.get_or_insert_with(|| parallel::map(&geometry.corners, 1 << 16, |&point| point));
            self.corners.into_iter().for_each(|(corner, place)| indices[corner as usize] = values.len() as u32 + place);
            values.extend(self.others);
        }
    }
}
