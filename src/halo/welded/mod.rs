//! The level as Tool sees it: close points welded, collapsed triangles dropped, and faces joined at their edges.

mod edges;
mod search;
mod slivers;
mod tree;
mod triangle;
mod weld;

use std::fmt;
use std::sync::OnceLock;

use glam::{DVec3, Vec3};

pub(super) use self::edges::{Edge, Edges, Side, edges_of, is_sealed, reversed, sides_of, undirected};
pub(super) use self::search::BoxTree;
use self::slivers::Sliver;
use self::tree::FaceTree;
pub(super) use self::triangle::{Clash, ON_PLANE, Triangle, WELD, are_welded, nearest_on_segment};
use self::weld::{Vertex, Welder};
use super::item::Site;
use super::kind::{self, KindInfo};
use super::level::{Collision, Level, MaterialFlags, SourceKind};
use crate::parallel;

/// Faces have the numbers of the level's triangles.
pub(super) struct WeldedLevel {
    pub source: Level,
    pub kind: SourceKind,
    vertices: Vec<Vertex>,
    faces: Vec<Face>,
    /// The edges of the sealed world.
    pub edges: Edges,
    /// The edges of the free-standing collidable faces.
    pub free_edges: Edges,
    pub tree: FaceTree,
    pieces: OnceLock<ConnectedParts>,
    patches: OnceLock<ConnectedParts>,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub vertices: [u32; 3],
    /// A face that collapses takes no part in collision, whatever its material.
    pub flags: MaterialFlags,
    /// Faces of different groups, which are a collision model's nodes, have nothing to do with each other.
    pub group: u32,
}

impl Face {
    /// Whether two of its corners are welded together, so that Tool drops it.
    pub fn collapses(&self) -> bool {
        let [a, b, c] = self.vertices;
        a == b || b == c || c == a
    }

    pub fn is_sealed(&self) -> bool {
        self.flags.collision == Collision::Sealed
    }

    pub fn is_collidable(&self) -> bool {
        self.flags.collision != Collision::None
    }
}

/// A division of the faces into connected parts. A part has the number of its first face.
pub(super) struct ConnectedParts {
    part_of_face: Vec<u32>,
    areas: Vec<f64>,
}

impl ConnectedParts {
    pub fn of(&self, face: u32) -> u32 {
        self.part_of_face[face as usize]
    }

    /// The area of the whole part that a face belongs to.
    pub fn area_around(&self, face: u32) -> f64 {
        self.areas[self.of(face) as usize]
    }
}

impl WeldedLevel {
    pub fn new(level: Level, kind: SourceKind) -> Self {
        let count = level.triangles.len();
        let join_faces = || {
            let (vertices, faces) = weld(&level, kind);
            let edges_of = |collision: Collision| {
                let wanted = (0..).zip(&faces).filter(|(_, face)| face.flags.collision == collision);
                Edges::new(wanted.map(|(number, face)| (number, face.vertices)))
            };
            (edges_of(Collision::Sealed), edges_of(Collision::FreeStanding), vertices, faces)
        };
        // A triangle here is far more work than the items that `both` usually counts.
        let ((edges, free_edges, vertices, faces), tree) =
            parallel::both(64 * count, join_faces, || FaceTree::new(&level));
        let tree = tree.with_slivers(|face| {
            let corners = faces[face as usize].vertices;
            let triangle = Triangle::new(corners.map(|vertex| vertices[vertex as usize].position.into()));
            Sliver { face, vertices: corners, triangle }
        });
        Self {
            source: level,
            kind,
            vertices,
            faces,
            edges,
            free_edges,
            tree,
            pieces: OnceLock::new(),
            patches: OnceLock::new(),
        }
    }

    pub fn face_numbers(&self) -> std::ops::Range<u32> {
        0..self.faces.len() as u32
    }

    pub fn face(&self, number: u32) -> &Face {
        &self.faces[number as usize]
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex as usize].position
    }

    /// The group of the faces that have a vertex.
    pub fn group_of(&self, vertex: u32) -> u32 {
        self.vertices[vertex as usize].group
    }

    pub fn positions<const N: usize>(&self, vertices: [u32; N]) -> [Vec3; N] {
        vertices.map(|vertex| self.position(vertex))
    }

    pub fn points<const N: usize>(&self, vertices: [u32; N]) -> [DVec3; N] {
        vertices.map(|vertex| self.position(vertex).as_dvec3())
    }

    pub fn length(&self, edge: [u32; 2]) -> f64 {
        let [from, to] = self.points(edge);
        from.distance(to)
    }

    pub fn triangle(&self, face: u32) -> Triangle {
        Triangle::new(self.points(self.face(face).vertices))
    }

    /// The faces that have a vertex, in order.
    pub fn faces_at(&self, vertex: u32) -> Vec<u32> {
        let near = self.tree.near([self.position(vertex)], 2.0 * WELD);
        let mut faces: Vec<_> = near.filter(|&face| self.face(face).vertices.contains(&vertex)).collect();
        faces.sort_unstable();
        faces
    }

    /// The triangle of the source, and its corner, that gave a vertex its position.
    pub fn first_corner_at(&self, vertex: u32) -> (u32, usize) {
        let corner_of =
            |face: u32| self.source.corners(face).iter().position(|&corner| corner == self.position(vertex));
        let mut corners = self.faces_at(vertex).into_iter().filter_map(|face| Some((face, corner_of(face)?)));
        corners.next().expect("each vertex is a corner of the source")
    }

    /// The pieces of the mesh: collidable faces that are connected by their edges.
    pub fn pieces(&self) -> &ConnectedParts {
        self.pieces.get_or_init(|| {
            let [sealed, free] = [&self.edges, &self.free_edges].map(|edges| edges.connect(self.faces.len(), |_| true));
            // A face is in one of the two sets of edges, and is its own part in the other.
            self.parts(sealed.into_iter().zip(free).map(|(a, b)| a.min(b)).collect())
        })
    }

    /// The patches of the sealed world: faces that are connected, and agree on which side is the front.
    pub fn patches(&self) -> &ConnectedParts {
        self.patches.get_or_init(|| self.parts(self.edges.connect(self.faces.len(), is_sealed)))
    }

    fn parts(&self, part_of_face: Vec<u32>) -> ConnectedParts {
        let mut areas = vec![0.0; part_of_face.len()];
        for (face, &part) in (0..).zip(&part_of_face) {
            areas[part as usize] += self.triangle(face).area();
        }
        ConnectedParts { part_of_face, areas }
    }

    /// What is wrong with the edge that has these sides, if anything, and the faces to blame.
    pub fn edge_fault(&self, sides: &[Side]) -> Option<(&'static KindInfo, Site)> {
        let mut triangles: Vec<_> = sides.iter().map(|side| side.face).collect();
        let kind = match sides {
            [] => return None,
            [_] => &kind::OPEN_EDGE,
            [_, _] if is_sealed(sides) => return None,
            [a, b] => {
                // The smaller patch is the one that was flipped.
                let patches = self.patches();
                let smaller = patches.area_around(a.face).min(patches.area_around(b.face));
                triangles.retain(|&face| patches.area_around(face) == smaller);
                &kind::FLIPPED_FACE
            }
            _ => &kind::OVERSHARED_EDGE,
        };
        Some((kind, Site { triangles, edges: vec![sides[0].directed()], is_fixed: false }))
    }

    /// Whether a point is in the playable space. Going up from there, one more face looks down than looks up.
    pub fn is_inside(&self, point: DVec3) -> bool {
        self.is_enclosed(point, |_| true)
    }

    /// Whether a point would be in the playable space, if the level had only the faces that `counts` accepts.
    pub fn is_enclosed(&self, point: DVec3, counts: impl Fn(u32) -> bool) -> bool {
        const TOP: f64 = 1e9;
        let ray = [point, point.with_z(TOP)];
        let mut looking_down = 0;
        self.tree.visit_along_upright(ray, |face| {
            if self.face(face).is_sealed() && counts(face) {
                let triangle = self.triangle(face);
                if triangle.is_pierced_by(ray) {
                    looking_down += if triangle.normal.z < 0.0 { 1 } else { -1 };
                }
            }
        });
        looking_down > 0
    }
}

impl fmt::Debug for WeldedLevel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("WeldedLevel").field("triangles", &self.faces.len()).finish_non_exhaustive()
    }
}

fn weld(level: &Level, kind: SourceKind) -> (Vec<Vertex>, Vec<Face>) {
    let materials: Vec<_> = level.materials.iter().map(|name| MaterialFlags::of(name)).collect();
    let plain = MaterialFlags::of("");
    let mut faces = Vec::with_capacity(level.triangles.len());
    for triangle in &level.triangles {
        let flags = *materials.get(triangle.material as usize).unwrap_or(&plain);
        let group = if kind == SourceKind::Collision { triangle.node } else { 0 };
        faces.push(Face { vertices: [0; 3], flags, group });
    }
    // Tool welds the collision by itself, so its points come first, and cannot become those of a render-only face.
    let (collidable, others): (Vec<_>, Vec<_>) = (0..).zip(&mut faces).partition(|(_, face)| face.is_collidable());
    let mut welder = Welder::default();
    for (number, face) in collidable.into_iter().chain(others) {
        face.vertices = level.corners(number).map(|corner| welder.add(corner, face.group));
        if face.collapses() {
            face.flags.collision = Collision::None;
        }
    }
    (welder.vertices, faces)
}
