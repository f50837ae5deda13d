//! The model in the middle: what readers produce and writers consume.
//!
//! A scene has no DEF, USE, PROTO, bindings or traversal state left in it. It is right-handed with Y up, and its
//! colours are display (sRGB) values from 0 to 1. [`Scene::check`] tests these guarantees:
//!
//! - Nodes form a tree no deeper than [`MAX_DEPTH`], and any number of them may share a mesh.
//! - A node's transform has a positive scale, and shear and mirroring are already in the points. Only a node that moves,
//!   or holds one that does, may have a scale of zero, and only one with a scale track may have a negative one.
//! - Every index is in range and every number is finite.
//! - No mesh or primitive is empty, and a primitive holds only the points that it uses.
//! - A face has three corners or more and runs anticlockwise seen from its front. A line has two or more.
//! - Normals have unit length. Faces without normals are flat.
//! - A primitive has texture coordinates if its material has a texture. Otherwise it has none, unless that is missing.
//! - Each [`Track`] changes a property that its node or material has, with keys as [`Keys`] describes them.
//!
//! Writers take a [`CheckedScene`], which is known to keep them.

mod animation;
mod camera;
mod check;
mod environment;
pub(crate) mod far;
mod geometry;
mod ids;
mod light;
mod material;
mod polygon;

use std::collections::BTreeMap;

pub use animation::{Clock, Keys, MorphTarget, Property, Track};
pub use camera::Camera;
pub use check::{CheckedScene, SceneError};
pub use environment::{Background, Environment, Fog, Navigation, Side};
pub use geometry::{Attribute, Bounds, Geometry, Topology};
pub(crate) use geometry::{at_each_corner, largest_coordinate, turn_over};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use ids::index_by;
pub use ids::{ClockId, ImageId, MaterialId, MeshId};
pub(crate) use light::remove_lights;
pub use light::{Light, LightKind};
pub use material::{Image, ImageFormat, Material, Opacity, Texture, UvTransform};
pub(crate) use polygon::{Triangulator, area_vector, is_convex, is_flat};
use serde::Serialize;

/// How deep nodes nest at most. Blender's importer fails on much deeper trees.
pub const MAX_DEPTH: usize = 200;

/// Named values that travel with a node or the scene, and become custom properties in Blender.
pub type Properties = BTreeMap<String, serde_json::Value>;

/// A whole model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The name of the file that it came from, without the extension.
    pub name: Option<String>,
    /// The nodes that have no parent.
    pub roots: Vec<Node>,
    /// The meshes, which nodes refer to by index.
    pub meshes: Vec<Mesh>,
    /// The materials, which primitives refer to by index.
    pub materials: Vec<Material>,
    /// The images, which textures and the background refer to by index.
    pub images: Vec<Image>,
    /// The clocks, which tracks refer to by index.
    pub clocks: Vec<Clock>,
    /// The sky, fog and navigation.
    pub environment: Environment,
    /// What the file says about itself.
    pub properties: Properties,
    /// Whether its lengths are known to be metres. Formats for printing then get millimetres.
    pub is_in_metres: bool,
    /// Whether it is known to stand upright. Formats for printing then get Z up.
    pub is_upright: bool,
}

/// One object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The name as the input has it. It need not be unique, or legal in any format.
    pub name: Option<String>,
    /// The node's place in its parent.
    pub transform: Transform,
    /// What it draws.
    pub mesh: Option<MeshId>,
    /// A camera, which faces the node's -Z.
    pub camera: Option<Camera>,
    /// A light, which faces the node's -Z and reaches the whole scene.
    pub light: Option<Box<Light>>,
    /// Makes it a billboard, which turns its +Z towards the viewer about this axis of its own. The axis has unit length,
    /// or is zero if it may turn any way.
    pub billboard_axis: Option<Vec3>,
    /// How its transform, its mesh's shape and its light change over time.
    pub tracks: Vec<Track>,
    /// A link's `url`, the `description` of a link or a camera, notes, an instance's fields, and Halo's diagnosis.
    pub properties: Properties,
    /// The objects inside this one.
    pub children: Vec<Node>,
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Positive along each axis, unless the node has to do with motion.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Transform {
    /// The unscaled transform that stands where the matrix does and faces the same way, for a camera or a light.
    pub(crate) fn aimed_like(matrix: DAffine3) -> Self {
        let back = matrix.matrix3.z_axis.normalize_or(DVec3::Z);
        let right = matrix.matrix3.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize();
        Self { translation: matrix.translation, rotation, scale: DVec3::ONE }
    }

    /// The same transform as a matrix.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// The geometry of one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// At least one.
    pub primitives: Vec<Primitive>,
}

index_by!(MeshId, Mesh);

/// Geometry that has one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    /// The faces, lines or points.
    pub geometry: Geometry,
    /// How they look.
    pub material: MaterialId,
}

/// How much a scene draws, with a shared mesh counted each time that it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Nodes.
    pub objects: usize,
    /// Triangles, once the faces are triangulated.
    pub triangles: usize,
    /// Line segments.
    pub lines: usize,
    /// Lone points.
    pub points: usize,
    /// Distinct materials.
    pub materials: usize,
    /// Distinct images.
    pub textures: usize,
}

impl Scene {
    /// Every node with its matrix to world space, parents first.
    pub fn walk(&self) -> impl Iterator<Item = (&Node, DAffine3)> {
        let mut pending = vec![(self.roots.iter(), DAffine3::IDENTITY)];
        std::iter::from_fn(move || {
            loop {
                let (siblings, parent) = pending.last_mut()?;
                let Some(node) = siblings.next() else {
                    pending.pop();
                    continue;
                };
                let world = *parent * node.transform.matrix();
                pending.push((node.children.iter(), world));
                return Some((node, world));
            }
        })
    }

    /// The primitives that a node draws.
    pub fn primitives(&self, node: &Node) -> &[Primitive] {
        node.mesh.map_or(&[], |mesh| &self.meshes[mesh].primitives)
    }

    /// The box around every point, in world space.
    pub fn bounds(&self) -> Option<Bounds> {
        self.extremes().map(|(min, max)| Bounds { min: min.as_vec3(), max: max.as_vec3() })
    }

    /// The lengths of that box's sides. They keep their detail in a model that lies far from the origin.
    pub fn size(&self) -> Option<DVec3> {
        self.extremes().map(|(min, max)| max - min)
    }

    fn extremes(&self) -> Option<(DVec3, DVec3)> {
        let points = self.walk().flat_map(|(node, world)| {
            let points = self.primitives(node).iter().flat_map(|primitive| &primitive.geometry.points);
            points.map(move |point| world.transform_point3(point.as_dvec3()))
        });
        points.map(|point| (point, point)).reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))
    }

    /// How much the scene draws.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts { materials: self.materials.len(), textures: self.images.len(), ..Counts::default() };
        for (node, _) in self.walk() {
            counts.objects += 1;
            for Primitive { geometry, .. } in self.primitives(node) {
                *match geometry.topology {
                    Topology::Faces => &mut counts.triangles,
                    Topology::Lines => &mut counts.lines,
                    Topology::Points => &mut counts.points,
                } += geometry.simplex_count();
            }
        }
        counts
    }
}
