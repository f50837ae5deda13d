//! Collects shapes into objects.
//!
//! An object that is placed again is not copied. The objects therefore form a graph, in which the size of the expanded
//! scene is known, and can be refused, before any memory is spent on it.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};
use serde_json::Value;

use super::budget::{Budget, Expense};
use super::content::{Content, Contents, Meshes, ShapeId, SourceId};
use super::materials::Appearance;
use crate::limits::Limits;
use crate::mesh::Shape;
use crate::report::{Error, Place, Result};
use crate::scene::{Camera, Geometry, Light, Properties, Topology, Track, Transform, is_convex};

/// Objects are numbered in the order that they are opened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(pub(super) usize);

/// What [`SceneBuilder`](super::SceneBuilder) can ask of the graph, besides taking a new shape.
pub(super) enum Change<'a> {
    Open(ObjectId, Option<Cow<'a, str>>),
    Close(SourceId, DAffine3),
    PlaceAgain(ObjectId, DAffine3),
    PlaceShape { shape: ShapeId, appearance: Appearance, at: DAffine3, size: DVec3 },
    Camera { camera: Camera, may_be_entry: bool },
    Light(Light),
    Motion(Box<Motion>),
    Property(Cow<'a, str>, Vec<Cow<'a, str>>),
    MissingProperties(Properties),
    Pivot,
    Billboard { axis: DVec3 },
    KeepIfEmpty,
    AllowFor { file_bytes: usize },
}

/// What a new shape is for.
pub(super) enum ShapeUse {
    /// It is drawn once, in the current object.
    Draw(Appearance, DAffine3),
    /// It gets the next [`ShapeId`].
    Define,
}

/// How an object changes over time.
#[derive(Default)]
pub(crate) struct Motion {
    /// The transform that the tracks change, as it is at rest. It acts before the matrix that places the object.
    pub pose: Transform,
    pub tracks: Vec<Track>,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    /// An index into [`Meshes::of_content`].
    pub content: Option<usize>,
    pub camera: Option<Camera>,
    pub light: Option<Box<Light>>,
    pub motion: Option<Box<Motion>>,
    pub properties: Properties,
    /// Whether its origin and axes mean something, and so must not give way to those of its mesh.
    pub is_pivot: bool,
    pub billboard_axis: Option<Vec3>,
    pub children: Vec<(ObjectId, DAffine3)>,
    /// What it adds to the expanded scene.
    size: Size,
    /// How many objects deep it is, itself included. It is 0 for an empty object, which is left out of the scene.
    depth: usize,
}

pub(super) struct FinishedGraph<'a> {
    pub root: Object,
    pub objects: Vec<Object>,
    pub meshes: Meshes<'a>,
    /// The camera that a viewer starts from.
    pub entry_camera: Option<ObjectId>,
    pub budget: Budget,
}

#[derive(Clone, Copy, Default)]
struct Size {
    objects: u64,
    /// Placements of defined shapes, which may become objects too.
    placements: u64,
    triangles: u64,
    /// The bytes of names, properties and lists of tracks, which each copy of an object has for itself.
    bytes: u64,
}

pub(crate) fn too_deep(limit: usize) -> Error {
    Error::limit("nested nodes, counting USE, PROTO and inlines", limit)
}

#[derive(Default)]
struct OpenObject {
    index: usize,
    object: Object,
    content: Content,
    keep_if_empty: bool,
    total_before: Size,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    limits: Limits,
    budget: Budget,
    /// Whether each shape becomes an object.
    split: bool,
    current: OpenObject,
    outer: Vec<OpenObject>,
    objects: Vec<Object>,
    contents: Contents<'a>,
    entry_camera: Option<ObjectId>,
    total: Size,
}

impl<'a> Graph<'a> {
    pub fn new(limits: &Limits, split: bool) -> Self {
        Self {
            limits: limits.clone(),
            budget: Budget::new(limits),
            split,
            contents: Contents::new(split),
            ..Self::default()
        }
    }

    /// The triangles, segments and points so far.
    pub fn drawn(&self) -> u64 {
        self.total.triangles
    }

    pub fn change(&mut self, change: Change, place: Place<'a>) -> Result<()> {
        let object = &mut self.current.object;
        match change {
            Change::Open(id, name) => return self.open(id, name.map(Cow::into_owned)),
            Change::Close(source, at) => return self.close(source, at, place),
            Change::PlaceAgain(id, at) => return self.place_again(id, at),
            Change::PlaceShape { shape, appearance, at, size } => return self.place_shape(shape, appearance, at, size),
            Change::Camera { camera, may_be_entry } => {
                object.camera = Some(camera);
                self.entry_camera = self.entry_camera.or(may_be_entry.then_some(ObjectId(self.current.index)));
            }
            Change::Light(light) => object.light = Some(Box::new(light)),
            Change::Motion(motion) => {
                let bytes = size_of_val(&motion.tracks[..]);
                object.motion = Some(motion);
                return self.grow_by_bytes(bytes);
            }
            Change::Property(key, texts) => {
                add_texts(&mut object.properties, &key, &texts);
                return self.grow_by_bytes(key.len() + texts.iter().map(|text| text.len()).sum::<usize>());
            }
            Change::MissingProperties(mut properties) => {
                let bytes = properties.iter().map(|(key, value)| key.len() + bytes_in(value)).sum();
                properties.append(&mut object.properties);
                object.properties = properties;
                return self.grow_by_bytes(bytes);
            }
            Change::Pivot => object.is_pivot = true,
            Change::Billboard { axis } => {
                object.is_pivot = true;
                object.billboard_axis = Some(axis.normalize_or_zero().as_vec3());
            }
            Change::KeepIfEmpty => self.current.keep_if_empty = true,
            Change::AllowFor { file_bytes } => self.budget.allow_for(file_bytes),
        }
        Ok(())
    }

    pub fn take_shape(&mut self, shape: Shape, purpose: ShapeUse, place: Place<'a>) -> Result<()> {
        check_faces(&shape.geometry, &self.limits)?;
        match purpose {
            ShapeUse::Define => self.contents.define_shape(shape, place),
            ShapeUse::Draw(..) if shape.geometry.ends.is_empty() => {}
            ShapeUse::Draw(appearance, at) => {
                let triangles = shape.geometry.simplex_count() as u64;
                self.grow(Size { objects: self.split.into(), triangles, ..Size::default() })?;
                let content = &mut self.current.content;
                let far_objects_before = content.far_objects();
                self.contents.add_shape(content, shape, &appearance, at, DVec3::ONE);
                let objects = content.far_objects() - far_objects_before;
                self.grow(Size { objects, ..Size::default() })?;
            }
        }
        Ok(())
    }

    /// `place` is the start of the input, and `spent` is what the reader has taken from the budget.
    pub fn finish(mut self, place: Place<'a>, spent: u64) -> Result<FinishedGraph<'a>> {
        let mut budget = self.budget;
        budget.spend(spent, Expense::Content).map_err(|error| error.at(place))?;
        let OpenObject { object: mut root, content, .. } = self.current;
        root.content = self.contents.keep(content, SourceId::default(), place, &mut budget)?;
        let has_room = self.total.objects + self.total.placements <= self.limits.instances;
        let meshes = self.contents.into_meshes(has_room, &mut budget)?;
        Ok(FinishedGraph { root, objects: self.objects, meshes, entry_camera: self.entry_camera, budget })
    }

    fn open(&mut self, ObjectId(index): ObjectId, name: Option<String>) -> Result<()> {
        self.objects.push(Object::default());
        let bytes = name.as_ref().map_or(0, String::len) as u64;
        let object = Object { name, ..Object::default() };
        let opened = OpenObject { index, object, total_before: self.total, ..OpenObject::default() };
        self.outer.push(std::mem::replace(&mut self.current, opened));
        self.grow(Size { objects: 1, bytes, ..Size::default() })
    }

    fn close(&mut self, source: SourceId, at: DAffine3, place: Place<'a>) -> Result<()> {
        let parent = self.outer.pop().expect("each close follows an open");
        let OpenObject { index, mut object, content, keep_if_empty, total_before } =
            std::mem::replace(&mut self.current, parent);
        object.content = self.contents.keep(content, source, place, &mut self.budget)?;
        let has_content = object.content.is_some() || object.camera.is_some() || object.light.is_some();
        if !has_content && object.children.is_empty() && object.properties.is_empty() && !keep_if_empty {
            return Ok(());
        }
        object.size = Size {
            objects: self.total.objects - total_before.objects,
            placements: self.total.placements - total_before.placements,
            triangles: self.total.triangles - total_before.triangles,
            bytes: self.total.bytes - total_before.bytes,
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

    fn place_shape(&mut self, shape: ShapeId, appearance: Appearance, at: DAffine3, size: DVec3) -> Result<()> {
        let triangles = self.contents.triangles_in(shape);
        if triangles == 0 {
            return Ok(());
        }
        self.contents.place_shape(&mut self.current.content, shape, appearance, at, size);
        self.grow(Size { objects: self.split.into(), placements: (!self.split).into(), triangles, bytes: 0 })
    }

    fn grow_by_bytes(&mut self, bytes: usize) -> Result<()> {
        self.grow(Size { bytes: bytes as u64, ..Size::default() })
    }

    fn grow(&mut self, by: Size) -> Result<()> {
        self.total.objects += by.objects;
        self.total.placements += by.placements;
        self.total.triangles += by.triangles;
        self.total.bytes += by.bytes;
        self.budget.spend(by.bytes, Expense::Names)?;
        if self.total.triangles > self.limits.triangles {
            return Err(Error::limit("triangles once USE and PROTO are expanded", self.limits.triangles));
        }
        if self.total.objects > self.limits.instances {
            return Err(Error::limit("objects once USE and PROTO are expanded", self.limits.instances));
        }
        Ok(())
    }
}

/// The time to cut a concave face into triangles grows with the square of its corners.
fn check_faces(geometry: &Geometry, limits: &Limits) -> Result<()> {
    let limit = limits.concave_corners;
    // What the other faces leave over, if they are all triangles.
    let most_in_one_face = (geometry.corners.len() + 3).saturating_sub(3 * geometry.ends.len());
    let is_too_large = |face: &[u32]| face.len() > limit && !is_convex(&geometry.points, face);
    if geometry.topology == Topology::Faces
        && most_in_one_face > limit
        && geometry.elements().any(|face| is_too_large(&geometry.corners[face]))
    {
        return Err(Error::limit("corners in one concave face", limit));
    }
    Ok(())
}

/// The memory that a property's value takes.
fn bytes_in(value: &Value) -> usize {
    let held = match value {
        Value::String(text) => text.len(),
        Value::Array(values) => values.iter().map(bytes_in).sum(),
        _ => 0,
    };
    size_of::<Value>() + held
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
