//! Meshes as glTF holds them: triangles, segments or points, over vertices.
//!
//! The JSON comes first in a GLB, and needs each primitive's counts and bounds. So the vertices are worked out first,
//! and their values are gathered only as the buffer is written.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::Vec3;
use gltf_json as json;
use json::buffer::Target;
use json::mesh::{Mode, Semantic};
use json::validation::Checked::Valid;

use super::buffer::{AccessorId, Array, Buffer};
use super::{linear, materials};
use crate::parallel;
use crate::scene::{Attribute, Bounds, Geometry, Material, MorphTarget, Scene, Topology};
use crate::write::simplices::simplices;
use crate::write::vertices::{Lookup, Varying, Vertices};

/// How one primitive's geometry becomes vertices and indices.
pub(super) struct Layout<'g> {
    geometry: &'g Geometry,
    vertices: Vertices<'g>,
    /// The vertices of the triangles or segments, unless the geometry's elements are those already.
    cut: Option<Vec<u32>>,
    bounds: Bounds,
}

/// The geometries are those of all the scene's primitives, in order.
pub(super) fn lay_out<'g>(geometries: &'g [Cow<Geometry>]) -> Vec<Layout<'g>> {
    parallel::map(geometries, 1, |geometry| Layout::new(geometry))
}

pub(super) fn describe<'g>(scene: &Scene, layouts: &'g [Layout], root: &mut json::Root, buffer: &mut Buffer<'g>) {
    let mut layouts = layouts.iter();
    for mesh in &scene.meshes {
        let mut primitives = Vec::new();
        for (primitive, layout) in mesh.primitives.iter().zip(&mut layouts) {
            let material = Some(json::Index::new(primitive.material.index() as u32));
            primitives
                .push(json::mesh::Primitive { material, ..layout.add(&scene.materials[primitive.material], buffer) });
        }
        let target_count = mesh.primitives[0].geometry.targets.len();
        let weights = (target_count > 0).then(|| vec![0.0; target_count]);
        root.push(json::Mesh { primitives, weights, name: None, extensions: None, extras: None });
    }
}

impl<'g> Layout<'g> {
    fn new(geometry: &'g Geometry) -> Self {
        let Geometry { points, normals, uvs, colors, targets, .. } = geometry;
        let split = || {
            // Normals that are equal at rest may differ in a morph target.
            let normals = if targets.is_empty() { Varying::by_value(normals) } else { Varying::by_index(normals) };
            let vertices = Vertices::new(geometry, [normals, Varying::by_value(uvs), Varying::by_value(colors)]);
            let cut = simplices(geometry, &vertices.of_corners);
            (vertices, cut)
        };
        let ((vertices, cut), bounds) = parallel::both(points.len(), split, || bounds(points.iter().copied()));
        Self { geometry, vertices, cut, bounds }
    }

    pub fn vertex_of(&self, corner: u32) -> u32 {
        self.vertices.of_corners[corner as usize]
    }

    fn add(&'g self, material: &Material, buffer: &mut Buffer<'g>) -> json::mesh::Primitive {
        let Geometry { topology, points, normals, uvs, colors, targets, .. } = self.geometry;
        let mut attributes = BTreeMap::new();
        let mut add =
            |semantic, array| attributes.insert(Valid(semantic), buffer.add(array, Some(Target::ArrayBuffer)));
        let positions = self.vectors(points, self.vertices.points());
        add(Semantic::Positions, positions.between(self.bounds.min.to_array(), self.bounds.max.to_array()));
        if let Some(normals) = normals {
            add(Semantic::Normals, self.vectors(&normals.values, self.vertices.values(normals)));
        }
        if let Some(uvs) = uvs {
            let lookup = self.vertices.values(uvs);
            let matrix = materials::written_uvs(material.uv_transform.as_deref());
            let uv = move |vertex| matrix.transform_point2(uvs.values[lookup.index(vertex)]).to_array();
            add(Semantic::TexCoords(0), Array::computed(self.vertices.count(), uv));
        }
        if let Some(colors) = colors {
            add(Semantic::Colors(0), self.colors(colors));
        }
        let mode = match topology {
            Topology::Faces => Mode::Triangles,
            Topology::Lines => Mode::Lines,
            Topology::Points => Mode::Points,
        };
        json::mesh::Primitive {
            attributes,
            indices: Some(buffer.add(self.indices(), Some(Target::ElementArrayBuffer))),
            mode: Valid(mode),
            material: None,
            targets: (!targets.is_empty())
                .then(|| targets.iter().map(|target| self.add_target(target, buffer)).collect()),
            extensions: None,
            extras: None,
        }
    }

    fn vectors(&self, values: &'g [Vec3], lookup: Lookup<'g>) -> Array<'g> {
        match lookup {
            Lookup::Direct => Array::stored::<[f32; 3]>(bytemuck::cast_slice(values)),
            _ => Array::computed(self.vertices.count(), move |vertex| values[lookup.index(vertex)].to_array()),
        }
    }

    fn colors(&'g self, colors: &'g Attribute<glam::Vec4>) -> Array<'g> {
        let lookup = self.vertices.values(colors);
        let color = move |vertex| colors.values[lookup.index(vertex)];
        let rgb = move |vertex| linear(color(vertex).truncate());
        if self.geometry.has_clear_corners() {
            Array::computed(self.vertices.count(), move |vertex| rgb(vertex).extend(color(vertex).w).to_array())
        } else {
            Array::computed(self.vertices.count(), move |vertex| rgb(vertex).to_array())
        }
    }

    fn indices(&'g self) -> Array<'g> {
        let indices = self.cut.as_deref().unwrap_or(&self.vertices.of_corners);
        // An index may not be the largest number of its type.
        if self.vertices.count() <= usize::from(u16::MAX) {
            Array::computed(indices.len(), |place| indices[place] as u16)
        } else {
            Array::stored(indices)
        }
    }

    /// glTF's morph targets are offsets from the mesh at rest.
    fn add_target(&'g self, target: &'g MorphTarget, buffer: &mut Buffer<'g>) -> json::mesh::MorphTarget {
        let offset = |to: Vec3, from: Vec3| (to - from).clamp(Vec3::MIN, Vec3::MAX);
        let offsets = |to: &'g [Vec3], from: &'g [Vec3], lookup: Lookup<'g>| {
            Array::computed(self.vertices.count(), move |vertex| {
                let index = lookup.index(vertex);
                offset(to[index], from[index]).to_array()
            })
        };
        let mut add = |array| -> AccessorId { buffer.add(array, Some(Target::ArrayBuffer)) };
        let Geometry { points, normals, .. } = self.geometry;
        let Bounds { min, max } = bounds(target.points.iter().zip(points).map(|(&to, &from)| offset(to, from)));
        let positions = offsets(&target.points, points, self.vertices.points()).between(min.to_array(), max.to_array());
        json::mesh::MorphTarget {
            positions: Some(add(positions)),
            normals: normals
                .as_ref()
                .map(|at_rest| add(offsets(&target.normals, &at_rest.values, self.vertices.values(at_rest)))),
            tangents: None,
        }
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> Bounds {
    Bounds::around(points).expect("no primitive is empty")
}
