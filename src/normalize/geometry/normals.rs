//! Generates normals from a crease angle.
//!
//! An edge is smooth if the normals of its faces differ by less than the angle. Around a point, the faces that smooth
//! edges join form a fan, and share the mean of their normals. No face is compared with any but its neighbours.

use std::convert::Infallible;
use std::f32::consts::PI;
use std::ops::Range;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::parallel;
use crate::scene::{Attribute, Geometry, area_vector};
use crate::sets::Sets;

const FACES_PER_PIECE: usize = 8192;

/// How many faces on one edge are tried as a face's neighbour. A sound edge has one.
const RIVALS_PER_EDGE: usize = 4;

pub(crate) fn generate(geometry: &Geometry, crease_angle: f32) -> Attribute<Vec3> {
    if geometry.ends.len() == 1 {
        return Attribute::per_point(vec![face_normal(geometry, 0).normalize_or(Vec3::Y); geometry.points.len()]);
    }
    let mut means = vec![Vec3::ZERO; geometry.points.len()];
    let normals_of =
        |faces: Range<usize>| (faces.start, faces.map(|face| face_normal(geometry, face)).collect::<Vec<_>>());
    in_pieces(geometry, normals_of, |(first, normals)| {
        for (face, normal) in (first..).zip(normals) {
            geometry.corners[geometry.element(face)].iter().for_each(|&point| means[point as usize] += normal);
        }
    });
    means.iter_mut().for_each(|mean| *mean = mean.normalize_or(Vec3::Y));

    // Faces back to back are never smooth.
    let angle = crease_angle.clamp(0.0, PI - 0.01);
    let mut wedges = wedges_at(geometry, &maybe_creased(geometry, &means, angle));
    let mut normals = Attribute::per_point(means);
    let mut fans = Fans { smooth_above: angle.cos(), ..Fans::default() };
    for around in wedges.chunk_by_mut(|a, b| a.point == b.point) {
        fans.split(around, geometry, &mut normals);
    }
    normals
}

/// Zero if the face has no area. Working it out again is quicker than keeping a large mesh's normals in memory.
#[inline]
fn face_normal(geometry: &Geometry, face: usize) -> Vec3 {
    let face = &geometry.corners[geometry.element(face)];
    if let &[a, b, c] = face {
        let [a, b, c] = [a, b, c].map(|point| Vec3A::from(geometry.points[point as usize]));
        let normal = (b - a).cross(c - a);
        // Single precision is several times as quick, and will do unless the triangle is tiny, huge or a sliver.
        if normal.length_squared().is_normal()
            && normal.length_squared() > 1e-6 * (b - a).length_squared() * (c - a).length_squared()
        {
            return normal.normalize().into();
        }
    }
    area_vector(&geometry.points, face).normalize_or_zero().as_vec3()
}

fn in_pieces<T: Send>(geometry: &Geometry, make: impl Fn(Range<usize>) -> T + Sync, mut take: impl FnMut(T) + Send) {
    let count = geometry.ends.len();
    let pieces = (0..count).step_by(FACES_PER_PIECE).map(|first| first..count.min(first + FACES_PER_PIECE));
    let Ok(()) = parallel::in_order::<_, _, Infallible>(pieces, make, |made| {
        take(made);
        Ok(())
    });
}

/// Where all of a point's faces are within half the angle of their mean, no two can differ by the whole angle.
fn maybe_creased(geometry: &Geometry, means: &[Vec3], angle: f32) -> Vec<bool> {
    let near = (angle / 2.0).cos();
    let far_from_mean = |faces: Range<usize>| {
        let mut points = Vec::new();
        for (face, normal) in
            faces.map(|face| (face, face_normal(geometry, face))).filter(|(_, normal)| *normal != Vec3::ZERO)
        {
            points.extend(
                geometry.corners[geometry.element(face)]
                    .iter()
                    .filter(|&&point| means[point as usize].dot(normal) <= near),
            );
        }
        points
    };
    let mut creased = vec![false; means.len()];
    in_pieces(geometry, far_from_mean, |points: Vec<u32>| {
        points.into_iter().for_each(|point| creased[point as usize] = true)
    });
    creased
}

/// Whether two faces lie on the same points, as they do in a sheet that is given a front and a back.
pub(crate) fn has_twin_faces(geometry: &Geometry) -> bool {
    let scatter = |&point: &u32| {
        let product = (u64::from(point) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (product ^ (product >> 32)).wrapping_mul(product | 1)
    };
    let signature = |face: Range<usize>| geometry.corners[face].iter().map(scatter).fold(0, u64::wrapping_add);
    let mut signatures: Vec<u64> = geometry.elements().map(signature).collect();
    signatures.par_sort_unstable();
    signatures.windows(2).any(|pair| pair[0] == pair[1])
}

/// The part of a face at one of its corners.
#[derive(Clone, Copy)]
struct Wedge {
    point: u32,
    corner: u32,
    normal: Vec3,
    previous: u32,
    next: u32,
}

/// The wedges at the chosen points, sorted by point.
fn wedges_at(geometry: &Geometry, chosen: &[bool]) -> Vec<Wedge> {
    let wedges_of = |faces: Range<usize>| {
        let mut wedges = Vec::new();
        for face in faces {
            let range = geometry.element(face);
            let (ring, mut normal) = (&geometry.corners[range.clone()], None);
            for (at, &point) in ring.iter().enumerate().filter(|&(_, &point)| chosen[point as usize]) {
                let previous = ring[at.checked_sub(1).unwrap_or(ring.len() - 1)];
                let next = *ring.get(at + 1).unwrap_or(&ring[0]);
                wedges.push(Wedge {
                    point,
                    corner: (range.start + at) as u32,
                    normal: *normal.get_or_insert_with(|| face_normal(geometry, face)),
                    previous,
                    next,
                });
            }
        }
        wedges
    };
    let mut wedges = Vec::new();
    in_pieces(geometry, wedges_of, |more| wedges.extend(more));
    wedges.par_sort_unstable_by_key(|wedge| wedge.point);
    wedges
}

#[derive(Default)]
struct Fans {
    smooth_above: f32,
    sets: Sets,
    sums: Vec<Vec3>,
    value_of: Vec<u32>,
}

impl Fans {
    /// Gives each fan around one point a normal of its own.
    fn split(&mut self, wedges: &mut [Wedge], geometry: &Geometry, normals: &mut Attribute<Vec3>) {
        wedges.sort_unstable_by_key(|wedge| (wedge.previous, wedge.corner));
        self.join(wedges);
        self.sums.clear();
        self.sums.resize(wedges.len(), Vec3::ZERO);
        for (at, wedge) in wedges.iter().enumerate() {
            self.sums[self.sets.leader(at)] += wedge.normal;
        }
        // The first fan takes over the point's own value, and a face with no area goes with it.
        let point = wedges[0].point;
        self.value_of.clear();
        self.value_of.resize(wedges.len(), point);
        let fans =
            self.sums.iter().zip(&mut self.value_of).filter_map(|(sum, value)| Some((sum.try_normalize()?, value)));
        for (nth, (normal, value)) in fans.enumerate() {
            if nth == 0 {
                normals.values[point as usize] = normal;
            } else {
                *value = normals.values.len() as u32;
                normals.values.push(normal);
            }
        }
        for (at, wedge) in wedges.iter().enumerate() {
            let fan = self.sets.leader(at);
            if self.value_of[fan] != point {
                normals
                    .indices
                    .get_or_insert_with(|| geometry.corners.par_iter().with_min_len(1 << 16).copied().collect())
                    [wedge.corner as usize] = self.value_of[fan];
            }
        }
    }

    /// Neighbours run along their shared edge in opposite directions: one's next point is the other's previous.
    fn join(&mut self, wedges: &[Wedge]) {
        self.sets.reset(wedges.len());
        for (at, wedge) in wedges.iter().enumerate() {
            let first = wedges.partition_point(|other| other.previous < wedge.next);
            let neighbours = (first..).zip(&wedges[first..]).take_while(|(_, other)| other.previous == wedge.next);
            for (other_at, other) in neighbours.take(RIVALS_PER_EDGE) {
                let [a, b] = [wedge.normal, other.normal];
                if a.dot(b) > self.smooth_above && a != Vec3::ZERO && b != Vec3::ZERO {
                    self.sets.join(at, other_at);
                }
            }
        }
    }
}
