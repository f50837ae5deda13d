//! The shape of one face, and its triangles. A face is given as its corners' indices into a list of points.

use std::cmp::Reverse;

use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Anything that bends by less than this counts as straight or flat.
const SLOPE: f64 = 1e-3;

/// Points out of the face's front, and is twice as long as its area.
#[inline]
pub(crate) fn area_vector(points: &[Vec3], face: &[u32]) -> DVec3 {
    let first = points[face[0] as usize].as_dvec3();
    let spoke = |corner: u32| points[corner as usize].as_dvec3() - first;
    face[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1]))).sum()
}

/// Whether every corner turns the same way. Exporters' claims about this cannot be trusted.
pub(crate) fn is_convex(points: &[Vec3], face: &[u32]) -> bool {
    if face.len() == 3 {
        return true;
    }
    if let &[a, b, c, d] = face {
        // A quad is convex if each diagonal has the other two corners on either side of it.
        let [a, b, c, d] = [a, b, c, d].map(|corner| points[corner as usize].as_dvec3());
        let normal = (c - a).cross(d - b);
        let across_ac = normal.cross(c - a);
        let across_bd = normal.cross(d - b);
        return (across_ac.dot(b - a) <= 0.0)
            & (across_ac.dot(d - a) >= 0.0)
            & (across_bd.dot(c - b) <= 0.0)
            & (across_bd.dot(a - b) >= 0.0);
    }
    let normal = area_vector(points, face);
    let point = |&corner: &u32| points[corner as usize].as_dvec3();
    let edges = face.iter().zip(face[1..].iter().chain(face)).map(|(from, to)| point(to) - point(from));
    // A point that is repeated in place would hide the turn there.
    let mut edges = edges.filter(|&edge| edge != DVec3::ZERO);
    let Some(first) = edges.next() else { return true };
    let turn = |edge: DVec3, next: DVec3| (edge.cross(next).dot(normal) >= 0.0).then_some(next);
    edges.try_fold(first, turn).and_then(|last| turn(last, first)).is_some()
}

/// Whether the face is so nearly flat that every triangulation gives the same surface.
pub(crate) fn is_flat(points: &[Vec3], face: &[u32]) -> bool {
    if face.len() == 3 {
        return true;
    }
    let normal = area_vector(points, face).normalize_or_zero();
    let first = points[face[0] as usize].as_dvec3();
    let mut spokes = face.iter().map(|&corner| points[corner as usize].as_dvec3() - first);
    spokes.all(|spoke| spoke.dot(normal).abs() <= SLOPE * spoke.length())
}

/// Cuts faces into triangles, and keeps its buffers from one to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    earcut: Earcut<f64>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Calls `emit` with the positions in `face` of each triangle's corners, wound as the face is.
    pub fn triangulate(&mut self, points: &[Vec3], face: &[u32], mut emit: impl FnMut([usize; 3])) {
        if is_convex(points, face) || !self.cut_ears(points, face) {
            (2..face.len()).for_each(|corner| emit([0, corner - 1, corner]));
        } else {
            self.ears.as_chunks::<3>().0.iter().for_each(|ear| emit(ear.map(|corner| corner as usize)));
        }
    }

    fn cut_ears(&mut self, points: &[Vec3], face: &[u32]) -> bool {
        let normal = area_vector(points, face).normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        let first = points[face[0] as usize].as_dvec3();
        let spokes = face.iter().map(|&corner| points[corner as usize].as_dvec3() - first);
        // The outline runs anticlockwise in this frame, and so do earcut's triangles.
        self.earcut.earcut(spokes.map(|spoke| [spoke.dot(across), spoke.dot(up)]), &[], &mut self.ears);
        let has_ears = !self.ears.is_empty();
        if has_ears && self.ears.len() < 3 * (face.len() - 2) {
            self.fill_gaps(points, face);
        }
        has_ears
    }

    /// earcut passes over corners that lie in a line with their neighbours, and over the twisted part of a face that
    /// crosses itself. Either leaves a gap between its triangles, where a solid would be open.
    fn fill_gaps(&mut self, points: &[Vec3], face: &[u32]) {
        // Each side is a chord from a lower corner to a higher. A triangle lies behind its chord that spans the most
        // corners, and behind any other is either a further triangle or a gap.
        let mut chords = vec![(face.len() as u32 - 1, Reverse(0), true)];
        for &(mut ear) in self.ears.as_chunks::<3>().0 {
            ear.sort_unstable();
            let [low, middle, high] = ear;
            chords.extend([(high, Reverse(low), false), (middle, Reverse(low), true), (high, Reverse(middle), true)]);
        }
        // This puts each chord after those behind it.
        chords.sort_unstable();

        let is_sliver = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|corner| points[face[corner as usize] as usize].as_dvec3());
            (b - a).cross(c - b).length() <= SLOPE * a.distance(b) * b.distance(c)
        };
        // The corners that are not yet behind a chord.
        let mut outline = vec![0];
        for (high, Reverse(low), may_be_gap) in chords {
            outline.extend(outline[outline.len() - 1] + 1..=high);
            let behind = outline.split_off(outline.partition_point(|&corner| corner <= low));
            if may_be_gap {
                // Slivers go first, so that the fan covers nothing where the gap has no area.
                let mut rim = vec![low];
                for corner in behind {
                    while let [.., before, last] = rim[..]
                        && is_sliver([before, last, corner])
                    {
                        self.ears.extend([before, last, corner]);
                        rim.pop();
                    }
                    rim.push(corner);
                }
                for pair in rim[1..].windows(2) {
                    self.ears.extend([low, pair[0], pair[1]]);
                }
            }
            outline.push(high);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_twisted_quad_keeps_both_of_its_triangles() {
        let points = [[0., 0., 0.], [4., 3., 0.1], [4., 2., 0.], [0., 4., 0.]].map(Vec3::from);
        let mut count = 0;
        Triangulator::default().triangulate(&points, &[0, 1, 2, 3], |_| count += 1);
        assert_eq!(count, 2);
    }

    #[test]
    fn corners_in_a_line_leave_no_gap_between_the_triangles() {
        let outline =
            [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3], [0, 1]];
        let points = outline.map(|[x, y]| Vec3::new(x as f32, y as f32, 0.0));
        for start in 0..13 {
            let face: Vec<u32> = (0..13).map(|corner| (corner + start) % 13).collect();
            // With the face's outline walked backwards, each edge must be walked once in each direction.
            let mut edges: Vec<_> = (0..13).map(|corner| [(corner + 1) % 13, corner]).collect();
            Triangulator::default().triangulate(&points, &face, |[a, b, c]| edges.extend([[a, b], [b, c], [c, a]]));
            assert_eq!(edges.len(), 13 + 3 * 11);
            assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "{start}");
        }
    }

    #[test]
    fn a_concave_face_keeps_its_area_and_winding_from_any_corner() {
        let outline = [[0., 0.], [3., 0.], [3., 3.], [2., 3.], [2., 1.], [1., 1.], [1., 3.], [0., 3.]];
        let points = outline.map(|[x, z]| Vec3::new(x, 5.0, z));
        for (start, reversed) in (0..8).flat_map(|start| [(start, false), (start, true)]) {
            let mut face: Vec<u32> = (0..8).map(|corner| (corner + start) % 8).collect();
            if reversed {
                face.reverse();
            }
            let front = area_vector(&points, &face).normalize();
            let mut area = 0.0;
            Triangulator::default().triangulate(&points, &face, |triangle| {
                let signed = area_vector(&points, &triangle.map(|corner| face[corner])).dot(front) / 2.0;
                assert!(signed >= 0.0);
                area += signed;
            });
            assert!((area - 7.0).abs() < 1e-9);
        }
    }
}
