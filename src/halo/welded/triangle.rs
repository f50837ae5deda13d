//! Tests on triangles in space, with Tool's tolerances. The diagnosis, the check and the repairs all use these.

use glam::DVec3;

/// Tool welds points that are this close on each axis.
pub(in crate::halo) const WELD: f64 = 0.1;

/// For Tool, a point this close to a plane is on it. It is 1/4096 of a world unit.
pub(in crate::halo) const ON_PLANE: f64 = 100.0 / 4096.0;

/// Whether Tool takes two points for one.
pub(in crate::halo) fn are_welded(a: DVec3, b: DVec3) -> bool {
    a.abs_diff_eq(b, WELD)
}

/// How far along a segment its nearest point to `point` is, from 0 to 1, and how far away that is.
pub(in crate::halo) fn nearest_on_segment([from, to]: [DVec3; 2], point: DVec3) -> (f64, f64) {
    let along = ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (along, from.lerp(to, along).distance(point))
}

/// How two collidable triangles are in each other's way.
#[derive(Clone, Copy)]
pub(in crate::halo) enum Clash {
    /// They pass through each other along this line.
    Crossing([DVec3; 2]),
    /// They cover some of the same area, and face the same way.
    Overlap,
}

#[derive(Clone, Copy)]
pub(in crate::halo) struct Triangle {
    pub corners: [DVec3; 3],
    /// Points out of the front. It is zero if the triangle has no area.
    pub normal: DVec3,
}

impl Triangle {
    pub fn new(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        Self { corners, normal: (b - a).cross(c - a).normalize_or_zero() }
    }

    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    pub fn center(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).length() / 2.0
    }

    /// Its height over its longest edge.
    pub fn width(&self) -> f64 {
        let longest = self.edges().iter().map(|[from, to]| from.distance_squared(*to)).fold(0.0, f64::max).sqrt();
        2.0 * self.area() / longest.max(f64::MIN_POSITIVE)
    }

    /// How far a point is in front of its plane.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// Whether a point is within the weld distance of it.
    pub fn touches(&self, point: DVec3) -> bool {
        if self.height_of(point).abs() > WELD {
            return false;
        }
        let edges = self.edges();
        edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(self.normal) > 0.0)
            || edges.iter().any(|&edge| nearest_on_segment(edge, point).1 <= WELD)
    }

    /// Whether it has corners more than `depth` away on both sides of the other's plane.
    pub fn straddles(&self, other: &Self, depth: f64) -> bool {
        let heights = DVec3::from(self.corners.map(|corner| other.height_of(corner)));
        heights.max_element() > depth && heights.min_element() < -depth
    }

    pub fn clash(&self, other: &Self) -> Option<Clash> {
        let overlap = || (self.normal.dot(other.normal) > 0.0 && self.overlaps(other)).then_some(Clash::Overlap);
        self.crossing(other).map(Clash::Crossing).or_else(overlap)
    }

    /// The line along which two triangles pass through each other. An edge that only rests on a face gives none.
    pub fn crossing(&self, other: &Self) -> Option<[DVec3; 2]> {
        if !(self.straddles(other, ON_PLANE) && other.straddles(self, ON_PLANE)) {
            return None;
        }
        let direction = self.normal.cross(other.normal).try_normalize()?;
        let [own_start, own_end] = self.cut_by(other, direction);
        let [start, end] = other.cut_by(self, direction);
        let start = if (start - own_start).dot(direction) > 0.0 { start } else { own_start };
        let end = if (end - own_end).dot(direction) < 0.0 { end } else { own_end };
        ((end - start).dot(direction) > ON_PLANE).then_some([start, end])
    }

    /// The ends of the line where the plane of a triangle that it straddles cuts it, in order along `direction`.
    fn cut_by(&self, other: &Self, direction: DVec3) -> [DVec3; 2] {
        let mut ends = [DVec3::ZERO; 2];
        for [from, to] in self.edges() {
            let (before, after) = (other.height_of(from), other.height_of(to));
            // The outline goes down through the plane once, and up once.
            if (before > 0.0) != (after > 0.0) {
                ends[usize::from(before > 0.0)] = from.lerp(to, before / (before - after));
            }
        }
        if (ends[1] - ends[0]).dot(direction) < 0.0 { [ends[1], ends[0]] } else { ends }
    }

    /// Whether two triangles lie in one plane and cover some of the same area, whichever way they face.
    fn overlaps(&self, other: &Self) -> bool {
        let lies_on = |a: &Self, b: &Self| a.corners.iter().all(|&corner| b.height_of(corner).abs() <= ON_PLANE);
        self.normal.dot(other.normal).abs() > 0.99
            && (lies_on(self, other) || lies_on(other, self))
            && self.reaches_past_each_edge_of(other)
            && other.reaches_past_each_edge_of(self)
            && self.width().min(other.width()) > ON_PLANE
    }

    /// Two triangles in a plane are apart exactly if one lies wholly outside an edge of the other.
    fn reaches_past_each_edge_of(&self, other: &Self) -> bool {
        other.edges().iter().all(|&[from, to]| {
            let inwards = other.normal.cross(to - from);
            let depth = self.corners.iter().map(|&corner| (corner - from).dot(inwards)).fold(0.0, f64::max);
            depth * depth > ON_PLANE * ON_PLANE * inwards.length_squared()
        })
    }

    /// Whether a segment passes from one side to the other through the triangle.
    pub fn is_pierced_by(&self, [from, to]: [DVec3; 2]) -> bool {
        let (before, after) = (self.height_of(from), self.height_of(to));
        if (before > 0.0) == (after > 0.0) {
            return false;
        }
        let point = from.lerp(to, before / (before - after));
        self.edges().iter().all(|&[a, b]| (b - a).cross(point - a).dot(self.normal) >= 0.0)
    }
}
