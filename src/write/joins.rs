//! Joins points that are one and the same, so that a solid is closed by its indices.
//!
//! A scene has a point once for each material that uses it, and many exporters give each face points of its own. Only
//! points on open edges are joined, and only at exactly equal positions, so that two solids that meet stay two.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shells::{Shells, edges_of, hash, points_on_open_edges};
use crate::scene::{Geometry, Mesh, Topology};

/// Among which points to look for equal ones. Going from the narrowest to the widest keeps touching solids apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Among {
    /// The copies of one point of the file, in one mesh.
    Copies,
    OnePrimitive,
    OneMesh,
    AllMeshes,
}

/// What a join must lead to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Anything,
    ClosedShell,
    /// A closed shell that is more than a sheet with a front and a back.
    Solid,
}

/// The points of some meshes, numbered through all their primitives. Points that are joined have one leader, which is
/// the first of them.
pub(super) struct Joins<'m> {
    parts: Vec<Part<'m>>,
    leaders: Vec<u32>,
    /// Whether each leader lies on an open edge.
    is_open: Vec<bool>,
    /// The leaders at the ends of edges without length, if those are to be joined even where they are not open.
    on_empty_edges: FxHashSet<usize>,
}

/// One primitive.
struct Part<'m> {
    mesh: usize,
    geometry: &'m Geometry,
    first_point: usize,
}

/// What must be equal for points to be joined.
#[derive(PartialEq, Eq, Hash)]
struct PointKey {
    position: [u64; 3],
    owner: u32,
    id: u32,
}

impl<'m> Joins<'m> {
    /// Nothing is joined yet.
    pub fn new(meshes: impl IntoIterator<Item = &'m Mesh>) -> Self {
        let mut parts = Vec::new();
        let mut point_count = 0;
        for (index, mesh) in meshes.into_iter().enumerate() {
            for primitive in &mesh.primitives {
                parts.push(Part { mesh: index, geometry: &primitive.geometry, first_point: point_count });
                point_count += primitive.geometry.points.len();
            }
        }
        let leaders: Vec<u32> = (0..point_count as u32).collect();
        let is_open = points_on_open_edges(edges(&parts, &leaders), point_count);
        Self { parts, leaders, is_open, on_empty_edges: FxHashSet::default() }
    }

    /// Joins the points of each mesh wherever that reaches the goal. This also rids a solid of its edges without length,
    /// whose faces exporters wind at random.
    pub fn within(meshes: impl IntoIterator<Item = &'m Mesh>, goal: Goal) -> Self {
        let mut joins = Self::new(meshes);
        joins.on_empty_edges = joins.parts.iter().flat_map(Part::points_on_empty_edges).collect();
        for among in [Among::Copies, Among::OnePrimitive, Among::OneMesh] {
            joins.join(among, goal);
        }
        joins
    }

    pub fn join(&mut self, among: Among, goal: Goal) {
        let Some(mut joined) = self.joined(among) else { return };
        if goal != Goal::Anything {
            let shells = Shells::new(edges(&self.parts, &joined), joined.len());
            let is_solid = (goal == Goal::Solid).then(|| solid_shells(&self.parts, &joined, &shells));
            for (joined, &before) in joined.iter_mut().zip(&self.leaders) {
                let shell = shells.of(*joined);
                if !is_solid.as_ref().map_or(shells.is_closed(shell), |is_solid| is_solid[shell]) {
                    *joined = before;
                }
            }
        }
        self.is_open = points_on_open_edges(edges(&self.parts, &joined), joined.len());
        self.on_empty_edges = self.on_empty_edges.iter().map(|&point| joined[point] as usize).collect();
        self.leaders = joined;
    }

    /// The leaders once equal open points are one, or `None` if no two are equal.
    fn joined(&self, among: Among) -> Option<Vec<u32>> {
        let mut firsts = FxHashMap::default();
        let mut joined = Vec::with_capacity(self.leaders.len());
        for (index, part) in self.parts.iter().enumerate() {
            let owner = match among {
                Among::OnePrimitive => index as u32,
                Among::Copies | Among::OneMesh => part.mesh as u32,
                Among::AllMeshes => 0,
            };
            for point in 0..part.geometry.points.len() as u32 {
                let number = joined.len();
                let leader = self.leaders[number];
                joined.push(if leader as usize != number {
                    joined[leader as usize]
                } else if self.is_open[number] || self.on_empty_edges.contains(&number) {
                    let id = if among == Among::Copies { part.geometry.point_id(point) } else { 0 };
                    // Adding zero makes -0 equal to 0.
                    let position = (part.geometry.position(point) + 0.0).to_array().map(f64::to_bits);
                    *firsts.entry(PointKey { position, owner, id }).or_insert(leader)
                } else {
                    leader
                });
            }
        }
        (joined != self.leaders).then_some(joined)
    }

    pub fn point_count(&self) -> usize {
        self.leaders.len()
    }

    /// The leader of each point of a primitive. The primitives are counted through all the meshes.
    pub fn leaders(&self, primitive: usize) -> &[u32] {
        self.parts[primitive].own(&self.leaders)
    }

    pub fn leaders_of_all(&self) -> impl Iterator<Item = &[u32]> {
        self.parts.iter().map(|part| part.own(&self.leaders))
    }

    pub fn geometry(&self, primitive: usize) -> &Geometry {
        self.parts[primitive].geometry
    }

    pub fn faces(&self) -> impl Iterator<Item = Face<'_>> + Clone {
        faces(&self.parts, &self.leaders)
    }

    pub fn shells(&self) -> Shells {
        Shells::new(edges(&self.parts, &self.leaders), self.leaders.len())
    }

    pub fn solid_shells(&self, shells: &Shells) -> Vec<bool> {
        solid_shells(&self.parts, &self.leaders, shells)
    }

    pub fn is_closed(&self) -> bool {
        !self.is_open.contains(&true)
    }

    /// Pairs of different meshes that have a point in common.
    pub fn joined_meshes(&self) -> impl Iterator<Item = [usize; 2]> {
        let mesh_of = |point: u32| {
            let parts_up_to_it = self.parts.partition_point(|part| part.first_point <= point as usize);
            self.parts[parts_up_to_it - 1].mesh
        };
        let pairs = self.parts.iter().flat_map(move |part| {
            let earlier = part.own(&self.leaders).iter().filter(|&&leader| (leader as usize) < part.first_point);
            earlier.map(move |&leader| [mesh_of(leader), part.mesh])
        });
        pairs.filter(|[earlier, later]| earlier != later)
    }
}

impl Part<'_> {
    fn points_on_empty_edges(&self) -> impl Iterator<Item = usize> {
        let Geometry { topology, corners, .. } = self.geometry;
        let faces = self.geometry.elements().filter(|_| *topology == Topology::Faces);
        let edges = faces.flat_map(|face| edges_of(&corners[face]));
        let empty = edges.filter(|&[from, to]| self.geometry.position(from) == self.geometry.position(to));
        empty.flatten().map(|point| self.first_point + point as usize)
    }

    /// This primitive's stretch of a list that has a value for every point.
    fn own<'v>(&self, values: &'v [u32]) -> &'v [u32] {
        &values[self.first_point..][..self.geometry.points.len()]
    }
}

/// One face, over the leaders of its points.
#[derive(Clone)]
pub(super) struct Face<'j> {
    pub primitive: usize,
    pub corners: Range<usize>,
    points: &'j [u32],
    leaders: &'j [u32],
}

impl<'j> Face<'j> {
    pub fn first_point(&self) -> u32 {
        self.leaders[self.points[0] as usize]
    }

    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> + Clone + use<'j> {
        let leaders = self.leaders;
        edges_of(self.points).map(move |[from, to]| [leaders[from as usize], leaders[to as usize]])
    }

    /// Its points, without those that only repeat the next.
    fn outline(&self) -> impl Iterator<Item = u32> {
        self.edges().filter(|[from, to]| from != to).map(|[from, _]| from)
    }

    /// Whether it has shrunk to an edge or a point.
    pub fn is_collapsed(&self) -> bool {
        self.outline().count() < 3
    }
}

fn faces<'j>(parts: &'j [Part], leaders: &'j [u32]) -> impl Iterator<Item = Face<'j>> + Clone {
    let with_faces = parts.iter().enumerate().filter(|(_, part)| part.geometry.topology == Topology::Faces);
    with_faces.flat_map(move |(primitive, part)| {
        let leaders = part.own(leaders);
        part.geometry.elements().map(move |corners| Face {
            primitive,
            points: &part.geometry.corners[corners.clone()],
            corners,
            leaders,
        })
    })
}

fn edges<'j>(parts: &'j [Part], leaders: &'j [u32]) -> impl Iterator<Item = [u32; 2]> + Clone {
    faces(parts, leaders).flat_map(|face| face.edges())
}

/// For each shell, whether it is closed and has a face that is not paired with another on the same points.
fn solid_shells(parts: &[Part], leaders: &[u32], shells: &Shells) -> Vec<bool> {
    let mut unpaired = vec![0; leaders.len()];
    for face in faces(parts, leaders).filter(|face| !face.is_collapsed()) {
        let signature = face.outline().map(|point| hash(point.into())).fold(0, u64::wrapping_add);
        unpaired[shells.of(face.first_point())] ^= hash(signature);
    }
    unpaired.into_iter().enumerate().map(|(shell, bits)| bits != 0 && shells.is_closed(shell)).collect()
}
