//! The faces of a mesh as a modelling program wants them: polygons that share their points across materials.
//!
//! Such a program also has rules that VRML lacks. A face uses no point twice, and no two faces have the same points.

mod twins;

use std::ops::Range;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::joins::{Among, Goal, Joins};
use super::shells::{Shells, edges_of};
use crate::parallel;
use crate::scene::{Geometry, Material, Mesh, Topology, Triangulator};

/// The faces of one primitive.
#[derive(Default)]
pub(super) struct Polygons {
    /// Where each face starts in `corners` and `points`.
    pub starts: Vec<u32>,
    /// Each corner's position among the corners of the primitive's geometry, which has its attributes.
    pub corners: Vec<u32>,
    /// Each corner's point. The numbers hold for the whole mesh, and may have gaps.
    pub points: Vec<u32>,
    /// The faces that must be seen from both sides although their material is not, as each stands for two.
    pub two_sided: Vec<u32>,
}

/// The polygons of each primitive. Lines and points have none.
pub(super) fn of_mesh(mesh: &Mesh, materials: &[Material]) -> Vec<Polygons> {
    let mut polygons = PolygonMesh::new(mesh, &joins_of(mesh));
    polygons.cut_faces_that_touch_themselves();
    let coincident = polygons.coincident_faces();
    twins::keep_one_of_each(&mut polygons, &coincident, materials);
    polygons.separate_repeated_faces(&coincident);
    polygons.into_polygons()
}

fn joins_of(mesh: &Mesh) -> Joins<'_> {
    let mut joins = Joins::new([mesh]);
    joins.join(Among::Copies, Goal::Anything);
    // Points that lie together at rest may part as the mesh changes shape.
    if mesh.primitives.iter().all(|primitive| primitive.geometry.targets.is_empty()) {
        joins.join(Among::OnePrimitive, Goal::ClosedShell);
        joins.join(Among::OneMesh, Goal::ClosedShell);
    }
    joins
}

/// All the faces of a mesh, over one list of points.
struct PolygonMesh<'m> {
    mesh: &'m Mesh,
    faces: Vec<Face>,
    /// As in [`Polygons`], for all the primitives.
    corners: Vec<u32>,
    points: Vec<u32>,
    point_count: u32,
}

#[derive(Clone)]
struct Face {
    primitive: usize,
    range: Range<usize>,
    is_left_out: bool,
    is_two_sided: bool,
}

impl Face {
    fn new(primitive: usize, range: Range<usize>) -> Self {
        Self { primitive, range, is_left_out: false, is_two_sided: false }
    }
}

impl<'m> PolygonMesh<'m> {
    fn new(mesh: &'m Mesh, joins: &Joins) -> Self {
        let point_count = joins.point_count() as u32;
        let mut polygons = Self { mesh, faces: Vec::new(), corners: Vec::new(), points: Vec::new(), point_count };
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            if primitive.geometry.topology == Topology::Faces {
                polygons.add(index, &primitive.geometry, joins.leaders(index));
            }
        }
        polygons
    }

    fn add(&mut self, primitive: usize, geometry: &Geometry, leaders: &[u32]) {
        let offset = self.corners.len();
        self.faces.extend(geometry.elements().map(|face| Face::new(primitive, offset + face.start..offset + face.end)));
        self.corners.extend(0..geometry.corners.len() as u32);
        self.points.extend(geometry.corners.iter().map(|&point| leaders[point as usize]));
    }

    fn geometry(&self, face: &Face) -> &'m Geometry {
        &self.mesh.primitives[face.primitive].geometry
    }

    fn shells(&self) -> Shells {
        let kept = self.faces.iter().filter(|face| !face.is_left_out);
        Shells::new(kept.flat_map(|face| edges_of(&self.points[face.range.clone()])), self.point_count as usize)
    }

    /// Replaces each face that comes back to one of its points, as one that reaches round a hole does, by triangles.
    fn cut_faces_that_touch_themselves(&mut self) {
        let mut triangulator = Triangulator::default();
        let mut last_face_at = vec![usize::MAX; self.point_count as usize];
        for index in 0..self.faces.len() {
            let face = self.faces[index].clone();
            let mut touches_itself = false;
            for &point in &self.points[face.range.clone()] {
                touches_itself |= last_face_at[point as usize] == index;
                last_face_at[point as usize] = index;
            }
            if !touches_itself {
                continue;
            }
            self.faces[index].is_left_out = true;
            let geometry = self.geometry(&face);
            let first = face.range.start;
            triangulator.triangulate(&geometry.points, self.outline(&face), |triangle| {
                let [a, b, c] = triangle.map(|corner| self.points[first + corner]);
                if a != b && b != c && c != a {
                    self.faces.push(Face::new(face.primitive, self.points.len()..self.points.len() + 3));
                    self.corners.extend(triangle.map(|corner| self.corners[first + corner]));
                    self.points.extend([a, b, c]);
                }
            });
        }
    }

    /// The points of a face that has not been cut, as its own geometry numbers them.
    fn outline(&self, face: &Face) -> &'m [u32] {
        &self.geometry(face).corners[self.corners[face.range.start] as usize..][..face.range.len()]
    }

    /// Where the corners of a face are.
    fn positions(&self, face: &Face) -> impl Iterator<Item = Vec3> {
        let geometry = self.geometry(face);
        self.corners[face.range.clone()]
            .iter()
            .map(|&corner| geometry.points[geometry.corners[corner as usize] as usize])
    }

    /// The faces whose corners seem to lie where those of another face do, in order. Most meshes have none.
    fn coincident_faces(&self) -> Vec<usize> {
        let hash = |position| xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&bits(position)));
        let mut signatures = parallel::flat_map(0..self.faces.len(), 4096, |index| {
            let face = &self.faces[index];
            (!face.is_left_out).then(|| (self.positions(face).map(hash).fold(0, u64::wrapping_add), index))
        });
        parallel::sort_unstable_by_key(&mut signatures, |&signature| signature);
        let alike = signatures.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
        let mut faces: Vec<usize> = alike.flatten().map(|&(_, face)| face).collect();
        faces.sort_unstable();
        faces
    }

    /// Moves each face that has the points of an earlier one to copies of them. The second faces share their copies,
    /// and so stay joined to each other, as do the third.
    fn separate_repeated_faces(&mut self, coincident: &[usize]) {
        let mut faces_on: FxHashMap<Vec<u32>, u32> = FxHashMap::default();
        let mut copies = FxHashMap::default();
        for face in coincident.iter().map(|&index| &self.faces[index]).filter(|face| !face.is_left_out) {
            let points = &mut self.points[face.range.clone()];
            let mut sorted = points.to_vec();
            sorted.sort_unstable();
            let earlier = faces_on.entry(sorted).or_default();
            if *earlier > 0 {
                for point in points {
                    let unused = self.point_count + copies.len() as u32;
                    *point = *copies.entry((*point, *earlier)).or_insert(unused);
                }
            }
            *earlier += 1;
        }
        self.point_count += copies.len() as u32;
    }

    fn into_polygons(self) -> Vec<Polygons> {
        let mut all: Vec<Polygons> = self.mesh.primitives.iter().map(|_| Polygons::default()).collect();
        for face in self.faces.into_iter().filter(|face| !face.is_left_out) {
            let polygons = &mut all[face.primitive];
            if face.is_two_sided {
                polygons.two_sided.push(polygons.starts.len() as u32);
            }
            polygons.starts.push(polygons.corners.len() as u32);
            polygons.corners.extend_from_slice(&self.corners[face.range.clone()]);
            polygons.points.extend_from_slice(&self.points[face.range]);
        }
        all
    }
}

/// A position as a key. Adding zero makes -0 equal to 0.
fn bits(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}
