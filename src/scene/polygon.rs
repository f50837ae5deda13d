//! The shape of one face, and its triangles. A face is given as its corners' indices into a list of points.

use earcut::Earcut;
use glam::{DVec3, Vec3};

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
    const SLOPE: f64 = 1e-3;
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
        // earcut passes over corners that add no area. A sliver keeps each, so that no point of the face is lost.
        let mut used = vec![false; face.len()];
        self.ears.iter().for_each(|&corner| used[corner as usize] = true);
        let count = face.len() as u32;
        let has_ears = !self.ears.is_empty();
        for corner in (0..count).filter(|&corner| !used[corner as usize]) {
            self.ears.extend([(corner + count - 1) % count, corner, (corner + 1) % count]);
        }
        has_ears
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
