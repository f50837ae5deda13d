//! Sorts the nodes that have faces into the objects of a 3MF file.

use glam::{DAffine3, DVec3};

use crate::grouping::{UnionFind, group_by};
use crate::scene::{Mesh, MeshId, Primitive, Scene, Topology};
use crate::write::far::is_placed_far;
use crate::write::joins::{Among, Goal, Joins};
use crate::write::names::node_name;
use crate::write::stl::printer_frame;

pub(super) struct Object<'s> {
    pub name: &'s str,
    /// There are several if they make a solid only together.
    pub meshes: Vec<&'s Mesh>,
    /// What goes into the points. Slicers show any turn or scale of an object as the user's own setting.
    pub matrix: DAffine3,
    /// Where each copy is moved to after that.
    pub places: Vec<DVec3>,
}

impl<'s> Object<'s> {
    pub fn primitives(&self) -> impl Iterator<Item = &'s Primitive> {
        self.meshes.iter().flat_map(|mesh| &mesh.primitives)
    }

    pub fn faces(&self) -> impl Iterator<Item = &'s Primitive> {
        self.primitives().filter(|primitive| has_faces(primitive))
    }
}

pub(super) fn has_faces(primitive: &Primitive) -> bool {
    primitive.geometry.topology == Topology::Faces
}

/// One node, in the printer's space.
struct Placed<'s> {
    name: &'s str,
    mesh: MeshId,
    matrix: DAffine3,
}

/// What the copies of an object have in common.
#[derive(PartialEq, Eq, Hash)]
struct ObjectKey<'s> {
    name: &'s str,
    meshes: Vec<MeshId>,
    turn_and_scale: [u64; 9],
}

pub(super) fn of_scene(scene: &Scene) -> Vec<Object<'_>> {
    let frame = printer_frame(scene);
    let with_faces = scene.walk().filter(|(node, _)| scene.primitives(node).iter().any(has_faces));
    let placed = with_faces.filter_map(|(node, world)| {
        Some(Placed { name: node_name(node, scene), mesh: node.mesh?, matrix: frame * world })
    });
    let in_one_place = group_by(placed, |node| node.matrix.to_cols_array().map(f64::to_bits));
    let solids = in_one_place.into_iter().flat_map(|nodes| group_by_solid(nodes, scene));
    let copies = group_by(solids, |nodes| ObjectKey {
        name: nodes[0].name,
        meshes: nodes.iter().map(|node| node.mesh).collect(),
        turn_and_scale: nodes[0].matrix.matrix3.to_cols_array().map(f64::to_bits),
    });
    copies.iter().map(|copies| object(copies, scene)).collect()
}

/// Some exporters name each face of a solid. A printer needs them in one object.
fn group_by_solid<'s>(nodes: Vec<Placed<'s>>, scene: &Scene) -> Vec<Vec<Placed<'s>>> {
    if nodes.len() == 1 {
        return vec![nodes];
    }
    let mut joins = Joins::within(nodes.iter().map(|node| &scene.meshes[node.mesh]), Goal::ClosedShell);
    joins.join(Among::AllMeshes, Goal::Solid);
    let mut sets = UnionFind::default();
    sets.reset(nodes.len());
    for [earlier, later] in joins.joined_meshes() {
        sets.join(earlier, later);
    }
    let with_leaders = nodes.into_iter().enumerate().map(|(index, node)| (sets.leader(index), node));
    let groups = group_by(with_leaders, |&(leader, _)| leader);
    groups.into_iter().map(|group| group.into_iter().map(|(_, node)| node).collect()).collect()
}

/// Each copy is a list of nodes.
fn object<'s>(copies: &[Vec<Placed<'s>>], scene: &'s Scene) -> Object<'s> {
    let Placed { name, matrix, .. } = copies[0][0];
    // Readers keep points in 32 bits, which cannot take a far translation.
    let is_in_place = copies.len() == 1 && !is_placed_far(&matrix);
    let translation = if is_in_place { matrix.translation } else { DVec3::ZERO };
    Object {
        name,
        meshes: copies[0].iter().map(|node| &scene.meshes[node.mesh]).collect(),
        matrix: DAffine3 { translation, ..matrix },
        places: copies.iter().map(|nodes| nodes[0].matrix.translation - translation).collect(),
    }
}
