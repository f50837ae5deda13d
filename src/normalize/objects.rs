//! Collects what the traversal draws into objects.
//!
//! An object that is used again is not copied, so these form a graph in which the size of the expanded scene is
//! known, and can be refused, before `settle` expands it.

use glam::DAffine3;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::limits::Limits;
use crate::report::{Error, Result};
use crate::scene::{Camera, Geometry, Light, Material, MaterialId, Mesh, Primitive, Properties, Topology};

/// How many of a node's meshes are looked through for one that is the same.
const VARIANTS_COMPARED: usize = 32;

/// Enough for a molecule in which each line of text asks for a sphere in a colour of its own.
const COPIED_TRIANGLES_PER_BYTE: u64 = 16;

/// Objects are numbered in the order that they are closed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ObjectId(pub usize);

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    pub mesh: Option<usize>,
    pub camera: Option<Camera>,
    pub light: Option<Light>,
    pub properties: Properties,
    pub children: Vec<(ObjectId, DAffine3)>,
    size: Size,
    /// How many objects deep it is, itself included. An empty one is left out of the scene, and has no depth.
    depth: usize,
}

/// The finished graph.
pub(super) struct Graph {
    pub root: Object,
    pub objects: Vec<Object>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    /// The limit on copied triangles, for files of this size.
    pub most_copied: u64,
}

#[derive(Clone, Copy, Default)]
struct Size {
    objects: u64,
    triangles: u64,
}

/// What one more copy of a mesh counts for. Even the smallest takes the memory of a hundred triangles.
pub(super) fn copy_cost(mesh: &Mesh) -> u64 {
    mesh.primitives.iter().map(|primitive| primitive.geometry.simplex_count().max(100) as u64).sum()
}

pub(super) fn too_deep(limit: usize) -> Error {
    Error::limit("nested nodes, counting USE, PROTO and inlines", limit)
}

pub(super) fn too_many_copies(limit: u64) -> Error {
    Error::limit("triangles in copies of shapes that cannot share a mesh", limit)
}

/// Geometry merges if it has the same material, topology and attributes.
type MergeKey = (usize, Topology, [bool; 3]);

#[derive(Default)]
struct OpenObject {
    object: Object,
    primitives: Vec<Primitive>,
    primitive_for: FxHashMap<MergeKey, usize>,
    keep_if_empty: bool,
    total_before: Size,
}

pub(super) struct Objects {
    current: OpenObject,
    outer: Vec<OpenObject>,
    closed: Vec<Object>,
    meshes: Vec<Mesh>,
    meshes_by_origin: FxHashMap<usize, Vec<usize>>,
    materials: FxHashMap<Material, usize>,
    total: Size,
    most: Size,
    /// The size of the meshes that came out differently for a node that already had one.
    copied: u64,
    most_copied: u64,
    most_depth: usize,
}

impl Objects {
    pub fn new(limits: &Limits) -> Self {
        let (current, outer, closed, meshes, meshes_by_origin, materials, total) = Default::default();
        let most = Size { objects: limits.instances, triangles: limits.triangles };
        Self {
            current,
            outer,
            closed,
            meshes,
            meshes_by_origin,
            materials,
            total,
            most,
            copied: 0,
            most_copied: limits.copied_triangles,
            most_depth: limits.nesting,
        }
    }

    pub fn allow_copies_for(&mut self, text: &str) {
        self.most_copied = self.most_copied.saturating_add(COPIED_TRIANGLES_PER_BYTE * text.len() as u64);
    }

    /// The triangles, segments and points so far.
    pub fn drawn(&self) -> u64 {
        self.total.triangles
    }

    /// Starts an object inside the current one. What follows is in its own coordinates.
    pub fn open(&mut self, name: Option<String>) -> Result<()> {
        let object = Object { name, ..Object::default() };
        let opened = OpenObject { object, total_before: self.total, ..OpenObject::default() };
        self.outer.push(std::mem::replace(&mut self.current, opened));
        self.grow(Size { objects: 1, triangles: 0 })
    }

    /// Ends the current object and places it in its parent, unless it is empty.
    ///
    /// Objects of one `origin` share their mesh if it comes out the same.
    pub fn close(&mut self, origin: usize, at: DAffine3) -> Result<()> {
        let parent = self.outer.pop().expect("each close follows an open");
        let OpenObject { mut object, primitives, keep_if_empty, total_before, .. } =
            std::mem::replace(&mut self.current, parent);
        object.mesh = self.share(origin, primitives);
        if self.copied > self.most_copied {
            return Err(too_many_copies(self.most_copied));
        }
        let is_empty =
            object.mesh.is_none() && object.camera.is_none() && object.light.is_none() && object.children.is_empty();
        if is_empty && object.properties.is_empty() && !keep_if_empty {
            self.closed.push(Object::default());
            return Ok(());
        }
        object.size = Size {
            objects: self.total.objects - total_before.objects,
            triangles: self.total.triangles - total_before.triangles,
        };
        object.depth = 1 + object.children.iter().map(|(child, _)| self.closed[child.0].depth).max().unwrap_or(0);
        self.current.object.children.push((ObjectId(self.closed.len()), at));
        self.closed.push(object);
        Ok(())
    }

    pub fn place_again(&mut self, id: ObjectId, at: DAffine3) -> Result<()> {
        if self.closed[id.0].depth == 0 {
            return Ok(());
        }
        if self.outer.len() + self.closed[id.0].depth > self.most_depth {
            return Err(too_deep(self.most_depth));
        }
        self.current.object.children.push((id, at));
        self.grow(self.closed[id.0].size)
    }

    /// Keeps the current object even if it draws nothing, because its place means something.
    pub fn keep_if_empty(&mut self) {
        self.current.keep_if_empty = true;
    }

    pub fn set_fixture(&mut self, camera: Option<Camera>, light: Option<Light>) {
        (self.current.object.camera, self.current.object.light) = (camera, light);
    }

    /// Gives the current object a text property. Further texts under one key make it a list.
    pub fn add_property(&mut self, key: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        match self.current.object.properties.entry(key.to_owned()).or_insert(Value::Null) {
            empty @ Value::Null => *empty = text.into(),
            Value::Array(texts) => texts.push(text.into()),
            single => *single = Value::Array(vec![single.take(), text.into()]),
        }
    }

    /// How many primitives the current object has, and so roughly how many materials.
    pub fn primitive_count(&self) -> usize {
        self.current.primitives.len()
    }

    /// Adds geometry to the current object, merging it with what is there where it can.
    pub fn add(&mut self, geometry: Geometry, material: Material) -> Result<()> {
        self.grow(Size { objects: 0, triangles: geometry.simplex_count() as u64 })?;
        let next = self.materials.len();
        let material = *self.materials.entry(material).or_insert(next);
        let attributes = [geometry.normals.is_some(), geometry.uvs.is_some(), geometry.colors.is_some()];
        let OpenObject { primitives, primitive_for, .. } = &mut self.current;
        let index = *primitive_for.entry((material, geometry.topology, attributes)).or_insert(primitives.len());
        match primitives.get_mut(index) {
            Some(primitive) => primitive.geometry.append(&geometry),
            None => primitives.push(Primitive { geometry, material: MaterialId::new(material) }),
        }
        Ok(())
    }

    /// Fails if `triangles` more would be too many. For shapes that grow far beyond their text.
    pub fn expect_room(&self, triangles: u64) -> Result<()> {
        if self.total.triangles + triangles > self.most.triangles {
            return Err(Error::limit("triangles once USE and PROTO are expanded", self.most.triangles));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Graph {
        let OpenObject { object: mut root, primitives, .. } = std::mem::take(&mut self.current);
        root.mesh = self.share(0, primitives);
        let mut materials: Vec<_> = self.materials.into_iter().collect();
        materials.sort_unstable_by_key(|&(_, index)| index);
        let materials = materials.into_iter().map(|(material, _)| material).collect();
        Graph { root, objects: self.closed, meshes: self.meshes, materials, most_copied: self.most_copied }
    }

    fn grow(&mut self, by: Size) -> Result<()> {
        self.expect_room(by.triangles)?;
        self.total = Size { objects: self.total.objects + by.objects, triangles: self.total.triangles + by.triangles };
        if self.total.objects > self.most.objects {
            return Err(Error::limit("objects once USE and PROTO are expanded", self.most.objects));
        }
        Ok(())
    }

    fn share(&mut self, origin: usize, primitives: Vec<Primitive>) -> Option<usize> {
        if primitives.is_empty() {
            return None;
        }
        let mesh = Mesh { primitives };
        let variants = self.meshes_by_origin.entry(origin).or_default();
        let same = variants.iter().rev().take(VARIANTS_COMPARED).find(|&&known| self.meshes[known] == mesh).copied();
        same.or_else(|| {
            self.copied += if variants.is_empty() { 0 } else { copy_cost(&mesh) };
            variants.push(self.meshes.len());
            self.meshes.push(mesh);
            variants.last().copied()
        })
    }
}
