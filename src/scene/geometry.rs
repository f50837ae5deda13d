//! Faces, lines and points with their attributes.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use serde::{Serialize, Serializer};

use super::animation::MorphTarget;

/// What the elements of a [`Geometry`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Polygons, which may be concave or bent.
    Faces,
    /// Polylines.
    Lines,
    /// Lone points, one corner each.
    Points,
}

impl Topology {
    /// The corners of the smallest element: a triangle, a segment or a point.
    pub fn min_corners(self) -> usize {
        match self {
            Self::Faces => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Elements of one topology. Faces that meet share their points, even where their attributes differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// What the elements are.
    pub topology: Topology,
    /// Positions.
    pub points: Vec<Vec3>,
    /// What 32 bits cut off each point. Only geometry that lies far from the origin has these, and
    /// [`position`](Self::position) adds them.
    pub remainders: Option<Vec<Vec3>>,
    /// Each point's number in the list that it came from, if that is not its number here. Where several materials or
    /// shapes use one point, its copies have the same id and the same position.
    pub point_ids: Option<Vec<u32>>,
    /// The point of each corner, element after element.
    pub corners: Vec<u32>,
    /// Where each element ends in `corners`.
    pub ends: Vec<u32>,
    /// Unit normals, on faces only.
    pub normals: Option<Attribute<Vec3>>,
    /// Texture coordinates.
    pub uvs: Option<Attribute<Vec2>>,
    /// Colours with alpha, which multiply the material's.
    pub colors: Option<Attribute<Vec4>>,
    /// The other shapes that a track can give it.
    pub targets: Vec<MorphTarget>,
}

/// A value at each corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<T> {
    /// The values.
    pub values: Vec<T>,
    /// The value of each corner. Without it, there is one value for each point.
    pub indices: Option<Vec<u32>>,
}

impl<T: Copy> Attribute<T> {
    /// One value for each point.
    pub fn per_point(values: Vec<T>) -> Self {
        Self { values, indices: None }
    }

    /// A value for each corner of `geometry`. Indices that only repeat its points' are dropped.
    pub(crate) fn indexed(values: Vec<T>, indices: Vec<u32>, geometry: &Geometry) -> Self {
        let per_point = values.len() == geometry.points.len() && indices == geometry.corners;
        Self { values, indices: (!per_point).then_some(indices) }
    }

    /// The index of each corner's value, given the geometry's [`corners`](Geometry::corners).
    pub fn indices<'a>(&'a self, corners: &'a [u32]) -> &'a [u32] {
        self.indices.as_deref().unwrap_or(corners)
    }

    fn append(&mut self, own_corners: &[u32], other: &Self, other_corners: &[u32]) {
        if self.indices.is_some() || other.indices.is_some() {
            let offset = self.values.len() as u32;
            let indices = self.indices.get_or_insert_with(|| own_corners.to_vec());
            indices.extend(other.indices(other_corners).iter().map(|index| index + offset));
        }
        self.values.extend_from_slice(&other.values);
    }
}

impl Geometry {
    /// No elements yet.
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            points: Vec::new(),
            remainders: None,
            point_ids: None,
            corners: Vec::new(),
            ends: Vec::new(),
            normals: None,
            uvs: None,
            colors: None,
            targets: Vec::new(),
        }
    }

    /// Where a point is, with all the detail that the input gave it.
    #[inline]
    pub fn position(&self, point: u32) -> DVec3 {
        let remainder = self.remainders.as_ref().map_or(Vec3::ZERO, |remainders| remainders[point as usize]);
        self.points[point as usize].as_dvec3() + remainder.as_dvec3()
    }

    /// The [`position`](Self::position) of each point.
    pub fn positions(&self) -> impl Iterator<Item = DVec3> + Clone {
        (0..self.points.len() as u32).map(|point| self.position(point))
    }

    /// Gives the points these positions, with their remainders.
    pub(crate) fn set_positions(&mut self, positions: impl Iterator<Item = DVec3>) {
        let split = |position: DVec3| (position.as_vec3(), (position - position.as_vec3().as_dvec3()).as_vec3());
        let (points, remainders) = positions.map(split).unzip();
        self.points = points;
        self.remainders = Some(remainders);
    }

    /// From now on, the points keep their detail wherever they are moved.
    pub(crate) fn keep_remainders(&mut self) -> &mut Vec<Vec3> {
        self.remainders.get_or_insert_with(|| vec![Vec3::ZERO; self.points.len()])
    }

    /// The number that a point had in the list that it came from.
    pub fn point_id(&self, point: u32) -> u32 {
        self.point_ids.as_ref().map_or(point, |ids| ids[point as usize])
    }

    /// The range of `corners` that element number `index` takes up.
    pub fn element(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }

    /// The range of `corners` of each element.
    pub fn elements(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }

    /// The number of triangles, segments or points.
    pub fn simplex_count(&self) -> usize {
        self.corners.len() - self.ends.len() * (self.topology.min_corners() - 1)
    }

    /// Whether any vertex colour lets light through.
    pub fn has_clear_corners(&self) -> bool {
        self.colors.iter().flat_map(|colors| &colors.values).any(|color| color.w < 1.0)
    }

    /// Adds an element over points that are already there.
    pub(crate) fn push(&mut self, corners: impl IntoIterator<Item = u32>) {
        self.corners.extend(corners);
        self.ends.push(self.corners.len() as u32);
    }

    /// Adds an element with points of its own.
    pub(crate) fn push_points(&mut self, points: impl IntoIterator<Item = Vec3>) {
        let first = self.points.len() as u32;
        self.points.extend(points);
        self.push(first..self.points.len() as u32);
    }

    /// Adds the elements of `other`, which has the same topology and the same attributes. Neither has morph targets.
    pub(crate) fn append(&mut self, other: &Self) {
        if let (Some(own), Some(more)) = (&mut self.normals, &other.normals) {
            own.append(&self.corners, more, &other.corners);
        }
        if let (Some(own), Some(more)) = (&mut self.uvs, &other.uvs) {
            own.append(&self.corners, more, &other.corners);
        }
        if let (Some(own), Some(more)) = (&mut self.colors, &other.colors) {
            own.append(&self.corners, more, &other.corners);
        }
        let first_point = self.points.len() as u32;
        let first_corner = self.corners.len() as u32;
        let ids = self.point_ids.get_or_insert_with(|| (0..first_point).collect());
        ids.extend((0..other.points.len() as u32).map(|point| other.point_id(point)));
        if self.remainders.is_some() || other.remainders.is_some() {
            let remainders = self.keep_remainders();
            remainders.extend(other.remainders.iter().flatten());
            remainders.resize(first_point as usize + other.points.len(), Vec3::ZERO);
        }
        self.points.extend_from_slice(&other.points);
        self.corners.extend(other.corners.iter().map(|point| point + first_point));
        self.ends.extend(other.ends.iter().map(|end| end + first_corner));
    }

    /// Moves the points and turns the normals. A mirror also turns the faces over, so that their fronts stay outside.
    pub(crate) fn transform(&mut self, matrix: &DAffine3) {
        if *matrix == DAffine3::IDENTITY {
            return;
        }
        if self.remainders.is_some() {
            let moved: Vec<_> = self.positions().map(|position| matrix.transform_point3(position)).collect();
            self.set_positions(moved.into_iter());
        }
        let rounded = self.remainders.is_none().then_some(&mut self.points);
        for points in self.targets.iter_mut().map(|target| &mut target.points).chain(rounded) {
            for point in points {
                *point = matrix.transform_point3(point.as_dvec3()).as_vec3();
            }
        }
        let scale = matrix.matrix3.x_axis.x;
        if scale > 0.0 && matrix.matrix3 == DMat3::IDENTITY * scale {
            return;
        }
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let mirrors = matrix.matrix3.determinant() < 0.0;
        // Cofactors point the way of the inverse transpose, and exist even where a scale of zero flattens the shape.
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrors { -1.0 } else { 1.0 };
        let target_normals = self.targets.iter_mut().map(|target| &mut target.normals);
        for normal in target_normals.chain(self.normals.as_mut().map(|normals| &mut normals.values)).flatten() {
            *normal = (cofactors * normal.as_dvec3()).try_normalize().map_or(*normal, |turned| turned.as_vec3());
        }
        if mirrors && self.topology == Topology::Faces {
            self.turn_over();
        }
    }

    fn turn_over(&mut self) {
        let lists = [
            Some(&mut self.corners),
            self.normals.as_mut().and_then(|normals| normals.indices.as_mut()),
            self.uvs.as_mut().and_then(|uvs| uvs.indices.as_mut()),
            self.colors.as_mut().and_then(|colors| colors.indices.as_mut()),
        ];
        for list in lists.into_iter().flatten() {
            turn_over(list, &self.ends);
        }
    }
}

/// Reverses each face in a list of corners. Its first corner stays first, so that a bent face keeps its diagonals.
pub(crate) fn turn_over(of_corners: &mut [u32], ends: &[u32]) {
    let mut start = 0;
    for &end in ends {
        of_corners[start + 1..end as usize].reverse();
        start = end as usize;
    }
}

/// Repeats the value of each element for each of its corners.
pub(crate) fn at_each_corner(of_elements: impl Iterator<Item = u32>, ends: &[u32]) -> Vec<u32> {
    let mut of_corners = Vec::with_capacity(ends.last().map_or(0, |&end| end as usize));
    for (&end, value) in ends.iter().zip(of_elements) {
        of_corners.resize(end as usize, value);
    }
    of_corners
}

/// The largest magnitude among the coordinates of the points. It is not finite if any of them is not.
pub(crate) fn largest_coordinate(points: &[Vec3]) -> f32 {
    // Without its sign, the bits of a float rise as it does, and on through infinity to NaN.
    let magnitudes = bytemuck::cast_slice::<Vec3, u32>(points).iter().map(|bits| (bits & (u32::MAX >> 1)) as i32);
    f32::from_bits(magnitudes.fold(0, i32::max) as u32)
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes.reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length of the diagonal.
    pub fn size(&self) -> f64 {
        self.min.as_dvec3().distance(self.max.as_dvec3())
    }

    /// The eight corners.
    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        (0..8).map(move |bits| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), self.max, self.min))
    }
}

impl Serialize for Bounds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("min", self.min.to_array()), ("max", self.max.to_array())])
    }
}
