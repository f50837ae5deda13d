//! Expands the graph of objects into the scene's tree, with transforms that every format can hold.
//!
//! glTF has no shear, and VRML 2.0 no mirroring. What a node's transform cannot hold is passed down as a matrix, and
//! baked into the points that it reaches.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Expense};
use super::content::{PlacedMesh, bytes_in_copy};
use super::graph::{FinishedGraph, Motion, Object, ObjectId};
use super::matrices::{MIRROR, split, split_for_motion, split_for_pivot};
use crate::limits::with_room_on_stack;
use crate::report::{Place, Result};
use crate::scene::{Camera, Keys, Light, MAX_DEPTH, Mesh, MeshId, Node, Property, Scene, Track, Transform};

pub(crate) struct BuiltScene {
    pub scene: Scene,
    /// Whether something that moves lay too deep in it to keep its motion.
    pub has_lost_motion: bool,
}

pub(super) fn expand(graph: FinishedGraph, axes: DMat3) -> Result<BuiltScene> {
    let FinishedGraph { root, objects, meshes, entry_camera, budget } = graph;
    let mut expander = Expander {
        objects: &objects,
        meshes_of: &meshes.of_content,
        entry_camera,
        camera_count: 0,
        variants: Vec::new(),
        variant_for: FxHashMap::default(),
        moved_keys: FxHashMap::default(),
        keys_left: budget.left() / size_of::<(f32, Vec3)>() as u64,
        has_lost_motion: false,
    };
    let mut roots = Vec::new();
    let top = Frame { baked: DAffine3::from_mat3(axes), scale: 1.0, depth: 1 };
    for &(mesh, at) in expander.meshes_in(&root) {
        if at.matrix3 == DMat3::IDENTITY {
            // The model's own points are in no hierarchy, so they take the axes, and need no rotation or scale.
            let transform = Transform { translation: axes * at.translation, ..Transform::default() };
            roots.push(Node { transform, mesh: Some(expander.variant(mesh, axes)), ..Node::default() });
        } else {
            roots.push(expander.mesh_node((mesh, at), top));
        }
    }
    expander.add_children(&root, top, &mut roots);
    let baked = bake(meshes.meshes, &expander.variants, budget)?;
    let scene =
        Scene { roots, meshes: baked, materials: meshes.materials, properties: root.properties, ..Scene::default() };
    Ok(BuiltScene { scene, has_lost_motion: expander.has_lost_motion })
}

struct Expander<'g> {
    objects: &'g [Object],
    meshes_of: &'g [Vec<PlacedMesh>],
    /// The camera that has to come first, until it has been placed.
    entry_camera: Option<ObjectId>,
    camera_count: usize,
    /// Each mesh of the scene, as a mesh of the graph and the matrix to bake into its points.
    variants: Vec<(usize, DMat3)>,
    variant_for: FxHashMap<VariantKey, MeshId>,
    moved_keys: FxHashMap<KeysMove, Arc<Keys>>,
    /// How many more keys may be copied only to spare a node.
    keys_left: u64,
    has_lost_motion: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct VariantKey {
    mesh: usize,
    matrix_bits: [u32; 9],
}

/// Which keys are moved, and how.
#[derive(PartialEq, Eq, Hash)]
struct KeysMove {
    address: usize,
    offset_bits: [u32; 3],
    is_mirrored: bool,
}

/// Where in the tree a node is being added.
#[derive(Clone, Copy)]
struct Frame {
    /// From the parent object's coordinates to those of the parent node.
    baked: DAffine3,
    /// The mean scale from the parent node to the world.
    scale: f64,
    depth: usize,
}

impl Frame {
    /// The frame of a node's children.
    fn inside(self, transform: &Transform, baked: DMat3) -> Self {
        Self {
            baked: DAffine3::from_mat3(baked),
            scale: self.scale * mean_scale(transform.scale.element_product()),
            depth: self.depth + 1,
        }
    }
}

fn mean_scale(volume_scale: f64) -> f64 {
    if volume_scale == 1.0 { 1.0 } else { volume_scale.abs().cbrt() }
}

fn changes_transform(track: &Track) -> bool {
    matches!(track.property, Property::Translation | Property::Rotation | Property::Scale)
}

impl<'g> Expander<'g> {
    fn meshes_in(&self, object: &Object) -> &'g [PlacedMesh] {
        object.content.map_or(&[], |content| &self.meshes_of[content])
    }

    /// Adds the objects inside `parent`. The branch with the entry camera goes in front of any other camera.
    fn add_children(&mut self, parent: &Object, frame: Frame, siblings: &mut Vec<Node>) {
        siblings.reserve(parent.children.len());
        let cameras_at_start = self.camera_count;
        for &(child, at) in &parent.children {
            let is_entry_ahead = self.entry_camera.is_some();
            let has_cameras = self.camera_count > cameras_at_start;
            let first_new = siblings.len();
            with_room_on_stack(|| self.add(child, at, frame, siblings));
            if is_entry_ahead && self.entry_camera.is_none() && has_cameras {
                siblings.rotate_left(first_new);
            }
        }
    }

    fn add(&mut self, id: ObjectId, at: DAffine3, frame: Frame, siblings: &mut Vec<Node>) {
        // A moving object may take two nodes above its own, and its children need a level below.
        const LEVELS_FOR_MOTION: usize = 3;
        let object = &self.objects[id.0];
        self.camera_count += usize::from(object.camera.is_some());
        self.entry_camera = self.entry_camera.filter(|&entry| entry != id);
        match object.motion.as_deref() {
            Some(motion)
                if motion.tracks.iter().any(changes_transform) && frame.depth + LEVELS_FOR_MOTION <= MAX_DEPTH =>
            {
                siblings.push(self.moving_node(object, motion, frame.baked * at, frame));
            }
            Some(motion) => self.add_still(object, frame.baked * at * motion.pose.matrix(), frame, siblings),
            None => self.add_still(object, frame.baked * at, frame, siblings),
        }
    }

    fn add_still(&mut self, object: &Object, mut matrix: DAffine3, frame: Frame, siblings: &mut Vec<Node>) {
        let mut meshes = self.meshes_in(object);
        let only_mesh;
        if let (&[(mesh, at)], []) = (meshes, &object.children[..])
            && may_stand_at_mesh(object, matrix, at)
        {
            matrix *= at;
            only_mesh = [(mesh, DAffine3::IDENTITY)];
            meshes = &only_mesh;
        }
        let is_aimed = object.camera.is_some() || object.light.is_some();
        let (transform, baked) = if is_aimed {
            (Transform::aimed_like(matrix), DMat3::IDENTITY)
        } else if object.is_pivot {
            split_for_pivot(matrix)
        } else {
            split(matrix)
        };
        let mut node = describe(object, transform, frame.scale * mean_scale(matrix.matrix3.determinant()));
        node.billboard_axis = object.billboard_axis.map(|axis| (baked * axis.as_dvec3()).normalize_or_zero().as_vec3());
        let other_meshes = self.take_own_mesh(&mut node, meshes, baked);
        // At the greatest depth, what is inside the node goes beside it.
        let (inner, children) = if frame.depth < MAX_DEPTH {
            (frame.inside(&transform, baked), &mut node.children)
        } else {
            (Frame { baked: matrix, ..frame }, &mut *siblings)
        };
        self.add_inside(object, other_meshes, inner, children);
        let has_mesh = node.mesh.is_some();
        self.has_lost_motion |= node.tracks.iter().any(changes_transform);
        node.tracks.retain(|track| !changes_transform(track) && (has_mesh || track.property != Property::Shape));
        siblings.push(node);
    }

    /// The node of an object that moves, inside whatever nodes it takes to hold the `matrix` that places it.
    fn moving_node(&mut self, object: &Object, motion: &Motion, matrix: DAffine3, mut frame: Frame) -> Node {
        let (outer, inner, mirror) = split_for_motion(matrix);
        let key_count: usize = motion.tracks.iter().map(|track| track.keys.fractions.len()).sum();
        let only_shifts = outer.rotation == DQuat::IDENTITY && outer.scale == DVec3::ONE && inner.is_none();
        // A shift goes into the translation and its keys, if it is not so far that they would lose their detail.
        let takes_shift = only_shifts
            && (outer.translation == DVec3::ZERO
                || outer.translation.length() < 1e4 && key_count as u64 <= self.keys_left);
        let offset = if takes_shift { outer.translation } else { DVec3::ZERO };
        let holders = if takes_shift { [None, None] } else { [Some(outer), inner] };
        for holder in holders.iter().flatten() {
            frame = frame.inside(holder, DMat3::IDENTITY);
        }

        let is_mirrored = mirror == MIRROR;
        let Transform { translation, rotation, scale } = motion.pose;
        let rotation =
            if is_mirrored { DQuat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w) } else { rotation };
        let pose = Transform { translation: mirror * translation + offset, rotation, scale };
        let mut node = describe(object, pose, frame.scale);
        for track in &mut node.tracks {
            track.keys = self.move_keys(track, offset.as_vec3(), is_mirrored);
        }
        let other_meshes = self.take_own_mesh(&mut node, self.meshes_in(object), mirror);
        self.add_inside(object, other_meshes, frame.inside(&pose, mirror), &mut node.children);
        for transform in holders.into_iter().flatten().rev() {
            node = Node { transform, children: vec![node], ..Node::default() };
        }
        node
    }

    /// A track's keys as they are seen in [`MIRROR`], if so, and then with `offset` added to any translation.
    fn move_keys(&mut self, Track { property, keys, .. }: &Track, offset: Vec3, is_mirrored: bool) -> Arc<Keys> {
        let sign = if is_mirrored { -1.0 } else { 1.0 };
        let (factors, offset): (&[f32], _) = match property {
            Property::Translation if is_mirrored || offset != Vec3::ZERO => (&[sign, 1.0, 1.0], offset),
            Property::Rotation if is_mirrored => (&[1.0, sign, sign, 1.0], Vec3::ZERO),
            _ => return Arc::clone(keys),
        };
        let cache_key = KeysMove {
            address: Arc::as_ptr(keys).addr(),
            offset_bits: offset.to_array().map(f32::to_bits),
            is_mirrored,
        };
        let moved = self.moved_keys.entry(cache_key).or_insert_with(|| {
            self.keys_left = self.keys_left.saturating_sub(keys.fractions.len() as u64);
            let mut moved = Keys::clone(keys);
            for value in moved.values.chunks_mut(factors.len()) {
                for ((number, factor), offset) in value.iter_mut().zip(factors).zip(offset.extend(0.0).to_array()) {
                    *number = *number * factor + offset;
                }
            }
            Arc::new(moved)
        });
        Arc::clone(moved)
    }

    /// Gives the node the first of the meshes, if that is in the node's own place, and returns the others.
    fn take_own_mesh<'m>(&mut self, node: &mut Node, meshes: &'m [PlacedMesh], baked: DMat3) -> &'m [PlacedMesh] {
        match meshes {
            [(mesh, at), others @ ..] if *at == DAffine3::IDENTITY => {
                node.mesh = Some(self.variant(*mesh, baked));
                others
            }
            _ => meshes,
        }
    }

    fn add_inside(&mut self, object: &Object, meshes: &[PlacedMesh], frame: Frame, children: &mut Vec<Node>) {
        // A vector would start with room for four, and most nodes have fewer children.
        if children.is_empty() {
            children.reserve_exact(meshes.len() + object.children.len());
        }
        children.extend(meshes.iter().map(|&placed| self.mesh_node(placed, frame)));
        self.add_children(object, frame, children);
    }

    fn mesh_node(&mut self, (mesh, at): PlacedMesh, frame: Frame) -> Node {
        let (transform, baked) = split(frame.baked * at);
        Node { transform, mesh: Some(self.variant(mesh, baked)), ..Node::default() }
    }

    fn variant(&mut self, mesh: usize, baked: DMat3) -> MeshId {
        // Adding zero turns -0 into 0.
        let matrix_bits = baked.as_mat3().to_cols_array().map(|number| (number + 0.0).to_bits());
        let key = VariantKey { mesh, matrix_bits };
        *self.variant_for.entry(key).or_insert_with(|| {
            self.variants.push((mesh, baked));
            MeshId::new(self.variants.len() - 1)
        })
    }
}

/// Whether an object that is nothing but one mesh may stand where that mesh does, which spares a node.
fn may_stand_at_mesh(object: &Object, place: DAffine3, mesh_place: DAffine3) -> bool {
    if object.is_pivot {
        // A billboard turns inside its node's scale, which would then stretch it differently from each side.
        let scale = mesh_place.matrix3.diagonal();
        return object.billboard_axis.is_none() && mesh_place == DAffine3::from_scale(scale.abs());
    }
    let has_own_place = object.name.is_some() && place.translation != DVec3::ZERO;
    !has_own_place || mesh_place.translation == DVec3::ZERO
}

/// An object's node, without its mesh and children. The lengths of a camera or a light are put into world units.
fn describe(object: &Object, transform: Transform, world_scale: f64) -> Node {
    let scale = if (world_scale as f32).is_normal() { world_scale } else { 1.0 };
    let camera = object.camera.map(|camera| match camera {
        Camera::Orthographic { height } => Camera::Orthographic { height: height * scale },
        lens => lens,
    });
    let light = object.light.as_deref().map(|&light| {
        Box::new(Light { attenuation: light.attenuation / DVec3::new(1.0, scale, scale * scale), ..light })
    });
    Node {
        name: object.name.clone(),
        transform,
        mesh: None,
        camera,
        light,
        billboard_axis: None,
        tracks: object.motion.as_ref().map_or(Vec::new(), |motion| motion.tracks.clone()),
        properties: object.properties.clone(),
        children: Vec::new(),
    }
}

/// Makes each variant. The last one of a mesh takes that mesh, and the others copy it.
fn bake(mut meshes: Vec<(Mesh, Place)>, variants: &[(usize, DMat3)], mut budget: Budget) -> Result<Vec<Mesh>> {
    let mut uses_left = vec![0_usize; meshes.len()];
    for &(index, _) in variants {
        let (mesh, place) = &meshes[index];
        if uses_left[index] > 0 {
            budget.spend(bytes_in_copy(mesh), Expense::Copies).map_err(|error| error.at(*place))?;
        }
        uses_left[index] += 1;
    }
    let mut baked = Vec::with_capacity(variants.len());
    for &(index, matrix) in variants {
        uses_left[index] -= 1;
        let mut mesh =
            if uses_left[index] == 0 { std::mem::take(&mut meshes[index].0) } else { meshes[index].0.clone() };
        for primitive in &mut mesh.primitives {
            primitive.geometry.transform(&DAffine3::from_mat3(matrix));
        }
        baked.push(mesh);
    }
    Ok(baked)
}
