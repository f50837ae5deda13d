//! Finds the things that are near a place or a segment, without looking at all of them.

use std::ops::ControlFlow;

use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};

type Entry = GeomWithData<Rectangle<[f32; 3]>, u32>;

/// The numbers of some things, by the box around each.
#[derive(Default)]
pub(in crate::halo) struct BoxTree(RTree<Entry>);

impl BoxTree {
    pub fn new<const N: usize>(things: impl Iterator<Item = (u32, [Vec3; N])>) -> Self {
        let entries = things.map(|(number, points)| Entry::new(box_around(points, 0.0).into(), number));
        Self(RTree::bulk_load(entries.collect()))
    }

    pub fn insert<const N: usize>(&mut self, number: u32, points: [Vec3; N]) {
        self.0.insert(Entry::new(box_around(points, 0.0).into(), number));
    }

    /// The things whose boxes come within `margin` of the box around the points.
    pub fn near(&self, points: impl IntoIterator<Item = Vec3>, margin: f64) -> impl Iterator<Item = u32> {
        self.0.locate_in_envelope_intersecting(box_around(points, margin as f32)).map(|entry| entry.data)
    }

    /// Visits the things that [`near`](Self::near) gives. It is faster for a search that is made for every face and never stops early.
    pub fn visit_near(&self, points: impl IntoIterator<Item = Vec3>, margin: f64, mut visit: impl FnMut(u32)) {
        _ = self.0.locate_in_envelope_intersecting_int(box_around(points, margin as f32), |entry| {
            visit(entry.data);
            ControlFlow::<()>::Continue(())
        });
    }

    /// The things whose boxes a segment passes through.
    pub fn along(&self, [from, to]: [DVec3; 2]) -> impl Iterator<Item = u32> {
        self.0.locate_with_selection_function(Segment { from, per_unit: (to - from).recip() }).map(|entry| entry.data)
    }
}

fn box_around(points: impl IntoIterator<Item = Vec3>, margin: f32) -> AABB<[f32; 3]> {
    /// The tree multiplies the sides of boxes, which must not overflow.
    const FARTHEST: Vec3 = Vec3::splat(1e12);
    let (mut min, mut max) = (FARTHEST, -FARTHEST);
    for point in points {
        let point = point.clamp(-FARTHEST, FARTHEST);
        (min, max) = (min.min(point), max.max(point));
    }
    AABB::from_corners((min - margin).into(), (max + margin).into())
}

struct Segment {
    from: DVec3,
    /// How much of the segment one unit along each axis is.
    per_unit: DVec3,
}

impl SelectionFunction<Entry> for Segment {
    fn should_unpack_parent(&self, envelope: &AABB<[f32; 3]>) -> bool {
        const MARGIN: f64 = 0.01;
        let low = (Vec3::from(envelope.lower()).as_dvec3() - MARGIN - self.from) * self.per_unit;
        let high = (Vec3::from(envelope.upper()).as_dvec3() + MARGIN - self.from) * self.per_unit;
        let (enters, leaves) = (low.min(high).max_element(), low.max(high).min_element());
        enters.max(0.0) <= leaves.min(1.0)
    }

    fn should_unpack_leaf(&self, leaf: &Entry) -> bool {
        self.should_unpack_parent(&leaf.envelope())
    }
}
