//! Finds the faces of a level that are near a place, a segment or another face.

use glam::{DVec3, Vec3};

use super::search::BoxTree;
use super::slivers::{Sliver, SliverTree, is_sliver};
use super::triangle::{ON_PLANE, Triangle, WELD};
use crate::halo::level::Level;
use crate::scene::Bounds;

/// Fewer slivers than this cost less among the other faces than in a tree of their own.
const MANY_SLIVERS: usize = 256;

/// Welding moves a corner by less than this.
const WELD_REACH: f64 = 2.0 * WELD;

/// A search may also give faces that are a little farther away.
pub(in crate::halo) struct FaceTree {
    /// Most faces, by the box around their corners in the file.
    boxes: BoxTree,
    /// The others, by their welded corners.
    slivers: SliverTree,
    sliver_faces: Vec<u32>,
}

impl FaceTree {
    /// It lacks the slivers until they are [added](Self::with_slivers), which needs the weld.
    pub(super) fn new(level: &Level) -> Self {
        let faces = 0..level.triangles.len() as u32;
        let mut sliver_faces: Vec<_> =
            faces.clone().filter(|&face| is_sliver(level.corners(face).map(DVec3::from))).collect();
        if sliver_faces.len() < MANY_SLIVERS {
            sliver_faces.clear();
        }
        let others = faces.filter(|face| sliver_faces.binary_search(face).is_err());
        let boxes = BoxTree::new(others.map(|face| (face, level.corners(face))));
        Self { boxes, slivers: SliverTree::default(), sliver_faces }
    }

    pub(super) fn with_slivers(self, welded: impl Fn(u32) -> Sliver) -> Self {
        Self { slivers: SliverTree::new(self.sliver_faces.iter().copied().map(welded).collect()), ..self }
    }

    /// The faces that come within `margin` of the box around the points.
    pub fn near<const N: usize>(&self, points: [Vec3; N], margin: f64) -> impl Iterator<Item = u32> {
        self.boxes.near(points, margin).chain(self.slivers.near(box_around(points), margin + WELD_REACH))
    }

    /// The faces that a segment may pass through.
    pub fn along(&self, segment: [DVec3; 2]) -> impl Iterator<Item = u32> {
        self.boxes.along(segment).chain(self.slivers.along(segment, ON_PLANE))
    }

    /// Visits the faces that an upright segment may pass through. It is faster than [`along`](Self::along).
    pub fn visit_along_upright(&self, segment: [DVec3; 2], mut visit: impl FnMut(u32)) {
        self.boxes.near(segment.map(|end| end.as_vec3()), WELD_REACH).for_each(&mut visit);
        self.slivers.along(segment, ON_PLANE).for_each(visit);
    }

    /// Visits faces that may clash with one. Once this is done for every face, each such pair has come at least once.
    pub fn visit_partners(
        &self,
        face: u32,
        corners: [Vec3; 3],
        vertices: [u32; 3],
        welded: &Triangle,
        mut visit: impl FnMut(u32),
    ) {
        if self.sliver_faces.binary_search(&face).is_ok() {
            self.slivers.met_by(vertices, welded, 2.0 * ON_PLANE).filter(|&other| other != face).for_each(visit);
            return;
        }
        self.boxes.near(corners, ON_PLANE).filter(|&other| other > face).for_each(&mut visit);
        self.slivers.near(box_around(corners), ON_PLANE + WELD_REACH).for_each(visit);
    }
}

fn box_around<const N: usize>(points: [Vec3; N]) -> [DVec3; 2] {
    Bounds::around(points).map_or([DVec3::ZERO; 2], |Bounds { min, max }| [min.into(), max.into()])
}
