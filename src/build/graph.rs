//! Collects shapes into objects.
//!
//! An object that is placed again is not copied. The objects therefore form a graph, in which the size of the expanded
//! scene is known, and can be refused, before any memory is spent on it.

use std::borrow::Cow;

use glam::DAffine3;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::materials::{self, Appearance};
use crate::limits::Limits;
use crate::mesh::Shape;
use crate::report::{Error, Result};
use crate::scene::{Camera, Geometry, Light, Material, MaterialId, Mesh, Primitive, Properties, Topology};

/// How many earlier meshes of the same origin are compared with a new one.
const VARIANTS_COMPARED: usize = 32;

/// Enough for a molecule in which each line of text asks for a sphere in a colour of its own.
const COPIED_TRIANGLES_PER_BYTE: u64 = 16;

/// Objects are numbered in the order that they are opened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(pub(super) usize);

/// Stands for the part of the input that an object was made from. Objects of one origin share their mesh if it is equal.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin(pub usize);

/// What [`SceneBuilder`](super::SceneBuilder) can ask of the graph, besides adding a shape.
pub(super) enum Change<'a> {
    Open(ObjectId, Option<Cow<'a, str>>),
    Close(Origin, DAffine3),
    PlaceAgain(ObjectId, DAffine3),
    Camera(Camera),
    Light(Light),
    Property(Cow<'a, str>, Vec<Cow<'a, str>>),
    KeepIfEmpty,
    AllowCopies { file_bytes: usize },
}

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    pub mesh: Option<usize>,
    pub camera: Option<Camera>,
    pub light: Option<Box<Light>>,
    pub properties: Properties,
    pub children: Vec<(ObjectId, DAffine3)>,
    /// What it adds to the expanded scene.
    size: Size,
    /// How many objects deep it is, itself included. It is 0 for an empty object, which is left out of the scene.
    depth: usize,
}

pub(super) struct FinishedGraph {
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

pub(crate) fn too_deep(limit: usize) -> Error {
    Error::limit("nested nodes, counting USE, PROTO and inlines", limit)
}

pub(super) fn too_many_copies(limit: u64) -> Error {
    Error::limit("triangles in copies of shapes that cannot share a mesh", limit)
}

/// Geometry merges if it has the same material, topology and attributes.
type MergeKey = (MaterialId, Topology, [bool; 3]);

#[derive(Default)]
struct OpenObject {
    index: usize,
    object: Object,
    primitives: Vec<Primitive>,
    primitive_for: FxHashMap<MergeKey, usize>,
    keep_if_empty: bool,
    total_before: Size,
}

#[derive(Default)]
pub(super) struct Graph {
    limits: Limits,
    current: OpenObject,
    outer: Vec<OpenObject>,
    objects: Vec<Object>,
    meshes: Vec<Mesh>,
    meshes_by_origin: FxHashMap<Origin, Vec<usize>>,
    materials: FxHashMap<Material, MaterialId>,
    total: Size,
    /// The size of the meshes that came out differently for an origin that already had one.
    copied: u64,
}

impl Graph {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..Self::default() }
    }

    /// The triangles, segments and points so far.
    pub fn drawn(&self) -> u64 {
        self.total.triangles
    }

    pub fn change(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Open(id, name) => return self.open(id, name.map(Cow::into_owned)),
            Change::Close(origin, at) => return self.close(origin, at),
            Change::PlaceAgain(id, at) => return self.place_again(id, at),
            Change::Camera(camera) => self.current.object.camera = Some(camera),
            Change::Light(light) => self.current.object.light = Some(Box::new(light)),
            Change::Property(key, texts) => add_texts(&mut self.current.object.properties, &key, &texts),
            Change::KeepIfEmpty => self.current.keep_if_empty = true,
            Change::AllowCopies { file_bytes } => {
                let more = COPIED_TRIANGLES_PER_BYTE * file_bytes as u64;
                self.limits.copied_triangles = self.limits.copied_triangles.saturating_add(more);
            }
        }
        Ok(())
    }

    /// Adds a shape to the current object, and merges it with what is there where it can.
    pub fn add_shape(&mut self, shape: Shape, appearance: &Appearance, at: DAffine3) -> Result<()> {
        if shape.geometry.ends.is_empty() {
            return Ok(());
        }
        self.grow(Size { objects: 0, triangles: shape.geometry.simplex_count() as u64 })?;
        materials::assign(shape, appearance, self.current.primitives.len(), |mut geometry, material| {
            geometry.transform(&at);
            self.merge(geometry, material);
        });
        Ok(())
    }

    pub fn finish(mut self) -> FinishedGraph {
        let OpenObject { object: mut root, primitives, .. } = std::mem::take(&mut self.current);
        root.mesh = self.share(Origin::default(), primitives);
        let mut materials: Vec<_> = self.materials.into_iter().collect();
        materials.sort_unstable_by_key(|&(_, id)| id);
        let materials = materials.into_iter().map(|(material, _)| material).collect();
        let most_copied = self.limits.copied_triangles;
        FinishedGraph { root, objects: self.objects, meshes: self.meshes, materials, most_copied }
    }

    fn open(&mut self, ObjectId(index): ObjectId, name: Option<String>) -> Result<()> {
        self.objects.push(Object::default());
        let object = Object { name, ..Object::default() };
        let opened = OpenObject { index, object, total_before: self.total, ..OpenObject::default() };
        self.outer.push(std::mem::replace(&mut self.current, opened));
        self.grow(Size { objects: 1, triangles: 0 })
    }

    fn close(&mut self, origin: Origin, at: DAffine3) -> Result<()> {
        let parent = self.outer.pop().expect("each close follows an open");
        let OpenObject { index, mut object, primitives, keep_if_empty, total_before, .. } =
            std::mem::replace(&mut self.current, parent);
        object.mesh = self.share(origin, primitives);
        if self.copied > self.limits.copied_triangles {
            return Err(too_many_copies(self.limits.copied_triangles));
        }
        let has_content = object.mesh.is_some() || object.camera.is_some() || object.light.is_some();
        if !has_content && object.children.is_empty() && object.properties.is_empty() && !keep_if_empty {
            return Ok(());
        }
        object.size = Size {
            objects: self.total.objects - total_before.objects,
            triangles: self.total.triangles - total_before.triangles,
        };
        object.depth = 1 + object.children.iter().map(|(child, _)| self.objects[child.0].depth).max().unwrap_or(0);
        self.current.object.children.push((ObjectId(index), at));
        self.objects[index] = object;
        Ok(())
    }

    fn place_again(&mut self, id: ObjectId, at: DAffine3) -> Result<()> {
        let Object { size, depth, .. } = self.objects[id.0];
        if depth == 0 {
            return Ok(());
        }
        if self.outer.len() + depth > self.limits.nesting {
            return Err(too_deep(self.limits.nesting));
        }
        self.current.object.children.push((id, at));
        self.grow(size)
    }

    fn merge(&mut self, geometry: Geometry, material: Material) {
        let next = MaterialId::new(self.materials.len());
        let material = *self.materials.entry(material).or_insert(next);
        let attributes = [geometry.normals.is_some(), geometry.uvs.is_some(), geometry.colors.is_some()];
        let OpenObject { primitives, primitive_for, .. } = &mut self.current;
        let index = *primitive_for.entry((material, geometry.topology, attributes)).or_insert(primitives.len());
        match primitives.get_mut(index) {
            Some(primitive) => primitive.geometry.append(&geometry),
            None => primitives.push(Primitive { geometry, material }),
        }
    }

    fn grow(&mut self, by: Size) -> Result<()> {
        self.total = Size { objects: self.total.objects + by.objects, triangles: self.total.triangles + by.triangles };
        if self.total.triangles > self.limits.triangles {
            return Err(Error::limit("triangles once USE and PROTO are expanded", self.limits.triangles));
        }
        if self.total.objects > self.limits.instances {
            return Err(Error::limit("objects once USE and PROTO are expanded", self.limits.instances));
        }
        Ok(())
    }

    /// The index of a mesh of these primitives: an earlier one of the same origin if there is one, or else a new one.
    fn share(&mut self, origin: Origin, primitives: Vec<Primitive>) -> Option<usize> {
        if primitives.is_empty() {
            return None;
        }
        let mesh = Mesh { primitives };
        let variants = self.meshes_by_origin.entry(origin).or_default();
        if let Some(&same) = variants.iter().rev().take(VARIANTS_COMPARED).find(|&&known| self.meshes[known] == mesh) {
            return Some(same);
        }
        if !variants.is_empty() {
            self.copied += copy_cost(&mesh);
        }
        variants.push(self.meshes.len());
        self.meshes.push(mesh);
        variants.last().copied()
    }
}

fn add_texts(properties: &mut Properties, key: &str, texts: &[Cow<str>]) {
    for text in texts.iter().map(Cow::as_ref).filter(|text| !text.is_empty()) {
        match properties.entry(key.to_owned()).or_insert(Value::Null) {
            empty @ Value::Null => *empty = text.into(),
            Value::Array(texts) => texts.push(text.into()),
            single => *single = Value::Array(vec![single.take(), text.into()]),
        }
    }
}
