//! Makes solids as a slicer needs them: each edge lies between just two faces, which run along it in opposite directions.
//!
//! Files often have a few faces wound the wrong way, or solids that touch along an edge. A slicer mends both as it reads
//! STL, but takes the indices of OBJ and 3MF as they are. Nothing here moves a point or changes an open surface.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::joins::{Face, Joins};
use super::shells::Shells;
use crate::grouping::UnionFind;
use crate::parallel;
use crate::scene::Attribute;

/// The primitives of some meshes, over one list of vertices.
pub(super) struct Solids {
    pub primitives: Vec<JoinedPrimitive>,
    /// Some of the numbers below this are not in use.
    pub vertex_count: usize,
}

pub(super) struct JoinedPrimitive {
    pub vertices: Attribute<u32>,
    /// The faces that must be turned over, each by its first corner.
    pub turned: FxHashSet<usize>,
}

/// An edge as one face has it.
struct Side {
    /// The lower point comes first.
    edge: [u32; 2],
    /// The face's corners at those points, counted through all the faces.
    corners: [usize; 2],
    face: usize,
    /// Whether the face runs from the lower point to the higher.
    rises: bool,
}

impl Side {
    /// Whether its face only repeats a point here.
    fn is_a_point(&self) -> bool {
        self.edge[0] == self.edge[1]
    }

    fn lies_on(&self, other: &Self) -> bool {
        self.edge == other.edge && !self.is_a_point()
    }
}

/// A patch is a group of faces that are connected through edges with two faces each.
#[derive(Clone, Copy)]
struct Winding {
    patch: usize,
    is_turned: bool,
}

impl Solids {
    pub fn new(joins: &Joins) -> Self {
        let primitive = |leaders: &[u32]| JoinedPrimitive {
            vertices: Attribute::per_point(leaders.to_vec()),
            turned: FxHashSet::default(),
        };
        let mut solids =
            Self { primitives: joins.leaders_of_all().map(primitive).collect(), vertex_count: joins.point_count() };
        let faces = faces_of_faulty_solids(joins);
        if !faces.is_empty() {
            solids.mend(&faces, joins);
        }
        solids
    }

    /// The first fan of faces round a point keeps its vertex, and any other gets a new one.
    fn mend(&mut self, faces: &[Face], joins: &Joins) {
        let corner_count = faces.iter().map(|face| face.corners.len()).sum();
        let mut sides = sides_of(faces);
        let windings = windings(&sides, faces.len());
        for at_edge in sides.chunk_by_mut(Side::lies_on) {
            at_edge.sort_by_key(|side| (side.rises != windings[side.face].is_turned, windings[side.face].patch));
        }
        // Where a solid touches itself, both pairs of faces at an edge can get the same two vertices. The other way to
        // pair them parts those.
        let mut fans = fans_of(&sides, corner_count);
        for at_edge in sides.chunk_by_mut(Side::lies_on).filter(|at_edge| at_edge.len() > 2) {
            let [first, second] = [0, 1].map(|side| at_edge[side].corners.map(|corner| fans.leader(corner)));
            if first == second {
                at_edge.swap(0, 1);
            }
        }
        let mut fans = fans_of(&sides, corner_count);

        let mut first_fans = FxHashMap::default();
        let mut counted = 0;
        for (face, winding) in faces.iter().zip(windings) {
            let JoinedPrimitive { vertices, turned } = &mut self.primitives[face.primitive];
            if winding.is_turned {
                turned.insert(face.corners.start);
            }
            let indices = vertices.indices.get_or_insert_with(|| joins.geometry(face.primitive).corners.clone());
            for corner in face.corners.clone() {
                let point = vertices.values[indices[corner] as usize];
                let fan = fans.leader(counted);
                let is_first = *first_fans.entry(point).or_insert(fan) == fan;
                indices[corner] = vertices.values.len() as u32;
                vertices.values.push(if is_first { point } else { (self.vertex_count + fan) as u32 });
                counted += 1;
            }
        }
        self.vertex_count += corner_count;
    }
}

/// A solid is faulty if two of its faces run along an edge in the same direction.
fn faces_of_faulty_solids<'j>(joins: &'j Joins) -> Vec<Face<'j>> {
    let shells = joins.shells();
    let closed = joins.faces().filter(|face| shells.is_closed(shell_of(face, &shells)) && !face.is_collapsed());
    let mut edges: Vec<[u32; 2]> = closed.clone().flat_map(|face| face.edges()).filter(|[a, b]| a != b).collect();
    parallel::sort_unstable_by_key(&mut edges, |&[from, to]| u64::from(from) << 32 | u64::from(to));
    let repeated = edges.array_windows().filter(|[edge, next]| edge == next);
    let mut faulty: FxHashSet<usize> = repeated.map(|[[from, _], _]| shells.of(*from)).collect();
    if faulty.is_empty() {
        return Vec::new();
    }
    let is_solid = joins.solid_shells(&shells);
    faulty.retain(|&shell| is_solid[shell]);
    closed.filter(|face| faulty.contains(&shell_of(face, &shells))).collect()
}

fn shell_of(face: &Face, shells: &Shells) -> usize {
    shells.of(face.first_point())
}

/// The sides of the faces, sorted by their edges.
fn sides_of(faces: &[Face]) -> Vec<Side> {
    let mut sides = Vec::new();
    let mut first = 0;
    for (index, face) in faces.iter().enumerate() {
        let count = face.corners.len();
        for (place, [from, to]) in face.edges().enumerate() {
            let corner = first + place;
            let next = first + (place + 1) % count;
            sides.push(if from < to {
                Side { edge: [from, to], corners: [corner, next], face: index, rises: true }
            } else {
                Side { edge: [to, from], corners: [next, corner], face: index, rises: false }
            });
        }
        first += count;
    }
    parallel::sort_unstable_by_key(&mut sides, |side| (side.edge, side.corners));
    sides
}

/// Joins the corners of faces that meet. At each edge, the first half of the sides is paired with the second.
fn fans_of(sides: &[Side], corner_count: usize) -> UnionFind {
    let mut corners = UnionFind::default();
    corners.reset(corner_count);
    for side in sides.iter().filter(|side| side.is_a_point()) {
        corners.join(side.corners[0], side.corners[1]);
    }
    for at_edge in sides.chunk_by(Side::lies_on) {
        let (falling, rising) = at_edge.split_at(at_edge.len() / 2);
        for (side, other) in falling.iter().zip(rising) {
            corners.join(side.corners[0], other.corners[0]);
            corners.join(side.corners[1], other.corners[1]);
        }
    }
    corners
}

/// Winds all the faces of a patch as most of them are.
fn windings(sides: &[Side], face_count: usize) -> Vec<Winding> {
    // Each face is there twice: as it is, and turned over. Those that fit each other are joined.
    let state = |face: usize, is_turned: bool| 2 * face + usize::from(is_turned);
    let mut states = UnionFind::default();
    states.reset(2 * face_count);
    for at_edge in sides.chunk_by(Side::lies_on) {
        if let [side, other] = at_edge {
            let clash = side.rises == other.rises;
            states.join(state(side.face, false), state(other.face, clash));
            states.join(state(side.face, true), state(other.face, !clash));
        }
    }
    let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
    for face in 0..face_count {
        *votes.entry(states.leader(state(face, false))).or_default() += 1;
    }
    let winding = |face| {
        let [kept, turned] = [false, true].map(|is_turned| states.leader(state(face, is_turned)));
        // In a tie, the first face of the patch stays as it is.
        let rank = |leader: usize| (votes.get(&leader), Reverse(leader));
        Winding { patch: kept.min(turned), is_turned: rank(turned) > rank(kept) }
    };
    (0..face_count).map(winding).collect()
}
