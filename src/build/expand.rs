//! Expands the graph of objects into the scene's tree, with transforms that every format can hold.
//!
//! glTF has no shear, and VRML 2.0 no mirroring. What a node's transform cannot hold is passed down, as a baked
//! matrix, until it reaches points.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::graph::{FinishedGraph, Object, copy_cost, too_many_copies};
use crate::report::Result;
use crate::scene::{Camera, Light, MAX_DEPTH, Mesh, MeshId, Node, Scene, Transform};

pub(super) fn expand(graph: FinishedGraph, axes: DMat3) -> Result<Scene> {
    let FinishedGraph { mut root, objects, meshes, materials, most_copied } = graph;
    let properties = std::mem::take(&mut root.properties);
    let children = std::mem::take(&mut root.children);
    let mut expander = Expander { objects: &objects, variants: Vec::new(), variant_for: FxHashMap::default() };
    let mut roots = Vec::new();
    let top = Frame { baked: DAffine3::from_mat3(axes), scale: 1.0, depth: 1 };
    if root.mesh.is_some() {
        // The model's own points are in no hierarchy, so they take the whole matrix and need no transform.
        roots.push(Node { mesh: root.mesh.map(|mesh| expander.variant(mesh, axes)), ..Node::default() });
    }
    for (child, at) in children {
        expander.add(&objects[child.0], at, top, &mut roots);
    }
    let meshes = bake(meshes, &expander.variants, most_copied)?;
    Ok(Scene { roots, meshes, materials, properties, ..Scene::default() })
}

struct Expander<'g> {
    objects: &'g [Object],
    /// Each mesh of the scene, as a mesh of the graph and the matrix to bake into its points.
    variants: Vec<(usize, DMat3)>,
    variant_for: FxHashMap<(usize, [u32; 9]), MeshId>,
}

#[derive(Clone, Copy)]
struct Frame {
    /// From the parent object's coordinates to those of the parent node.
    baked: DAffine3,
    /// The mean scale from the parent node to the world.
    scale: f64,
    depth: usize,
}

impl Expander<'_> {
    fn add(&mut self, object: &Object, at: DAffine3, frame: Frame, siblings: &mut Vec<Node>) {
        let matrix = frame.baked * at;
        let (transform, baked) = if object.camera.is_some() || object.light.is_some() {
            (Transform::aimed_like(matrix), DMat3::IDENTITY)
        } else {
            split(matrix)
        };
        let world_scale = frame.scale * matrix.matrix3.determinant().abs().cbrt();
        let world_scale = if (world_scale as f32).is_normal() { world_scale } else { 1.0 };
        let mut node = Node {
            name: object.name.clone(),
            transform,
            mesh: object.mesh.map(|mesh| self.variant(mesh, baked)),
            camera: object.camera.map(|camera| match camera {
                Camera::Orthographic { height } => Camera::Orthographic { height: height * world_scale },
                lens => lens,
            }),
            light: object.light.as_deref().map(|&light| {
                Box::new(Light {
                    attenuation: light.attenuation / DVec3::new(1.0, world_scale, world_scale * world_scale),
                    ..light
                })
            }),
            tracks: Vec::new(),
            properties: object.properties.clone(),
            children: Vec::new(),
        };
        let inner = Frame {
            baked: DAffine3::from_mat3(baked),
            scale: frame.scale * transform.scale.element_product().cbrt(),
            depth: frame.depth + 1,
        };
        for &(child, at) in &object.children {
            if frame.depth < MAX_DEPTH {
                self.add(&self.objects[child.0], at, inner, &mut node.children);
            } else {
                self.add(&self.objects[child.0], at, Frame { baked: matrix, ..frame }, siblings);
            }
        }
        siblings.push(node);
    }

    fn variant(&mut self, mesh: usize, baked: DMat3) -> MeshId {
        let key = (mesh, baked.as_mat3().to_cols_array().map(|number| (number + 0.0).to_bits()));
        *self.variant_for.entry(key).or_insert_with(|| {
            self.variants.push((mesh, baked));
            MeshId::new(self.variants.len() - 1)
        })
    }
}

/// Splits a matrix into a transform, and a matrix to bake that acts before it.
fn split(matrix: DAffine3) -> (Transform, DMat3) {
    const SHEAR_TOLERANCE: f64 = 1e-5;
    const SMALLEST_SCALE: f64 = 1e-12;
    let mirror = DMat3::from_diagonal(DVec3::new(matrix.matrix3.determinant().signum(), 1.0, 1.0));
    let proper = matrix.matrix3 * mirror;
    let scale = DVec3::new(proper.x_axis.length(), proper.y_axis.length(), proper.z_axis.length());
    let axes = proper * DMat3::from_diagonal(scale.recip());
    let translation = matrix.translation;
    if scale.min_element() > SMALLEST_SCALE && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, SHEAR_TOLERANCE) {
        (Transform { translation, rotation: DQuat::from_mat3(&axes).normalize(), scale }, mirror)
    } else {
        (Transform { translation, ..Transform::default() }, matrix.matrix3)
    }
}

fn bake(mut meshes: Vec<Mesh>, variants: &[(usize, DMat3)], most_copied: u64) -> Result<Vec<Mesh>> {
    let mut uses_left = vec![0_usize; meshes.len()];
    variants.iter().for_each(|&(mesh, _)| uses_left[mesh] += 1);
    let copied: u64 =
        meshes.iter().zip(&uses_left).map(|(mesh, &uses)| copy_cost(mesh) * uses.saturating_sub(1) as u64).sum();
    if copied > most_copied {
        return Err(too_many_copies(most_copied));
    }
    let bake_one = |&(index, baked): &(usize, DMat3)| {
        uses_left[index] -= 1;
        let mut mesh = if uses_left[index] == 0 { std::mem::take(&mut meshes[index]) } else { meshes[index].clone() };
        mesh.primitives.iter_mut().for_each(|primitive| primitive.geometry.transform(&DAffine3::from_mat3(baked)));
        mesh
    };
    Ok(variants.iter().map(bake_one).collect())
}
