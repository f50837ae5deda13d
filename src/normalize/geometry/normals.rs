//! Generates normals from a crease angle.
//!
//! An edge is smooth if the normals of its faces differ by less than the angle. Around a point, the faces that smooth
//! edges join form a fan, and share the mean of their normals. No face is compared with any but its neighbours.

use std::f32::consts::PI;

use glam::Vec3;
use rayon::prelude::*;

use crate::scene::{Attribute, Geometry, area_vector};
use crate::sets::Sets;

/// Fewer faces than this are not worth a second thread.
const PARALLEL_FROM: usize = 16 << 10;

/// How many faces on one edge are tried as a face's neighbour. A sound edge has one.
const RIVALS_PER_EDGE: usize = 4;

pub(crate) fn generate(geometry: &Geometry, crease_angle: f32) -> Attribute<Vec3> {
    let Geometry { points, corners, .. } = geometry;
    let face_normal = |face| area_vector(points, &corners[geometry.element(face)]).normalize_or_zero().as_vec3();
    let faces: Vec<Vec3> = match geometry.ends.len() {
        1 => return Attribute::per_point(vec![face_normal(0).normalize_or(Vec3::Y); points.len()]),
        count if count < PARALLEL_FROM => (0..count).map(face_normal).collect(),
        count => (0..count).into_par_iter().map(face_normal).collect(),
    };
    let mut means = vec![Vec3::ZERO; points.len()];
    for (face, &normal) in geometry.elements().zip(&faces) {
        corners[face].iter().for_each(|&point| means[point as usize] += normal);
    }
    means.iter_mut().for_each(|mean| *mean = mean.normalize_or(Vec3::Y));

    // Faces back to back are never smooth. Where all of a point's faces are within half the angle of their mean, no
    // two can differ by the whole angle, and the point needs no closer look.
    let angle = crease_angle.clamp(0.0, PI - 0.01);
    let near_mean = (angle / 2.0).cos();
    let mut creased = vec![false; points.len()];
    for (face, &normal) in geometry.elements().zip(&faces).filter(|(_, normal)| **normal != Vec3::ZERO) {
        corners[face]
            .iter()
            .for_each(|&point| creased[point as usize] |= means[point as usize].dot(normal) <= near_mean);
    }
    let mut normals = Attribute::per_point(means);
    let mut fans = Fans { faces: &faces, smooth_above: angle.cos(), ..Fans::default() };
    let mut wedges = wedges_at(geometry, &creased);
    for around in wedges.chunk_by_mut(|a, b| a.point == b.point) {
        fans.split(around, corners, &mut normals);
    }
    normals
}

/// Whether two faces lie on the same points, as they do in a sheet that is given a front and a back.
pub(crate) fn has_twin_faces(geometry: &Geometry) -> bool {
    let scatter = |&point: &u32| {
        let product = (u64::from(point) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (product ^ (product >> 32)).wrapping_mul(product | 1)
    };
    let signature =
        |face: std::ops::Range<usize>| geometry.corners[face].iter().map(scatter).fold(0, u64::wrapping_add);
    let mut signatures: Vec<u64> = geometry.elements().map(signature).collect();
    signatures.par_sort_unstable();
    signatures.windows(2).any(|pair| pair[0] == pair[1])
}

/// The part of a face at one of its corners.
#[derive(Clone, Copy, Default)]
struct Wedge {
    point: u32,
    corner: u32,
    face: u32,
    previous: u32,
    next: u32,
}

/// The wedges at the chosen points, sorted by point.
fn wedges_at(geometry: &Geometry, chosen: &[bool]) -> Vec<Wedge> {
    let mut starts = vec![0_u32; chosen.len() + 1];
    geometry.corners.iter().filter(|&&point| chosen[point as usize]).for_each(|&point| starts[point as usize + 1] += 1);
    (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
    let mut wedges = vec![Wedge::default(); starts[chosen.len()] as usize];
    for (face, range) in (0..).zip(geometry.elements()) {
        let ring = &geometry.corners[range.clone()];
        for (at, &point) in ring.iter().enumerate().filter(|&(_, &point)| chosen[point as usize]) {
            let previous = ring[at.checked_sub(1).unwrap_or(ring.len() - 1)];
            let next = *ring.get(at + 1).unwrap_or(&ring[0]);
            wedges[starts[point as usize] as usize] =
                Wedge { point, corner: (range.start + at) as u32, face, previous, next };
            starts[point as usize] += 1;
        }
    }
    wedges
}

#[derive(Default)]
struct Fans<'f> {
    faces: &'f [Vec3],
    smooth_above: f32,
    sets: Sets,
    sums: Vec<Vec3>,
    value_of: Vec<u32>,
}

impl Fans<'_> {
    /// Gives each fan around one point a normal of its own.
    fn split(&mut self, wedges: &mut [Wedge], corners: &[u32], normals: &mut Attribute<Vec3>) {
        self.join(wedges);
        self.sums.clear();
        self.sums.resize(wedges.len(), Vec3::ZERO);
        for (at, wedge) in wedges.iter().enumerate() {
            let fan = self.sets.leader(at);
            self.sums[fan] += self.faces[wedge.face as usize];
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
                normals.indices.get_or_insert_with(|| corners.to_vec())[wedge.corner as usize] = self.value_of[fan];
            }
        }
    }

    /// Neighbours run along their shared edge in opposite directions: one's next point is the other's previous.
    fn join(&mut self, wedges: &mut [Wedge]) {
        wedges.sort_unstable_by_key(|wedge| (wedge.previous, wedge.corner));
        self.sets.reset(wedges.len());
        for (at, wedge) in wedges.iter().enumerate() {
            let first = wedges.partition_point(|other| other.previous < wedge.next);
            let neighbours = (first..).zip(&wedges[first..]).take_while(|(_, other)| other.previous == wedge.next);
            for (other_at, other) in neighbours.take(RIVALS_PER_EDGE) {
                let [a, b] = [wedge, other].map(|each| self.faces[each.face as usize]);
                if a.dot(b) > self.smooth_above && a != Vec3::ZERO && b != Vec3::ZERO {
                    self.sets.join(at, other_at);
                }
            }
        }
    }
}
