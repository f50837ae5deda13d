//! Meshes as glTF holds them: triangles, segments or points, over vertices.
//!
//! The JSON comes first in a GLB, and needs each primitive's counts and bounds. So the vertices are worked out first,
//! and their values are gathered only as the buffer is written.

use std::collections::BTreeMap;

use glam::Vec3;
use gltf_json as json;
use json::buffer::Target;
use json::mesh::{Mode, Semantic};
use json::validation::Checked::Valid;

use super::buffer::{AccessorId, Array, Buffer};
use super::{linear, materials};
use crate::parallel;
use crate::scene::{Attribute, Bounds, Geometry, Material, Primitive, Scene, Topology};
use crate::write::shading::{self, FaceNormals};
use crate::write::simplices::simplices;
use crate::write::vertices::{Lookup, Varying, Vertices};

/// How one primitive's geometry becomes vertices and indices.
pub(super) struct Layout<'g> {
    geometry: &'g Geometry,
    face_normals: Option<&'g FaceNormals>,
    vertices: Vertices<'g>,
    /// The vertices of the triangles or segments, unless the geometry's elements are those already.
    cut: Option<Vec<u32>>,
    bounds: Bounds,
}

/// A primitive's geometry, and the normals that its flat faces are given.
pub(super) struct Shaded<'s> {
    geometry: &'s Geometry,
    face_normals: Option<FaceNormals>,
}

/// All the scene's primitives, in order. Without `flat_normals`, flat faces get normals only beside smooth ones.
pub(super) fn shade(scene: &Scene, flat_normals: bool) -> Vec<Shaded<'_>> {
    let mut primitives = Vec::new();
    for mesh in &scene.meshes {
        let is_lit = |primitive: &Primitive| !scene.materials[primitive.material].unlit;
        let has_lit_faces = mesh.primitives.iter().any(is_lit);
        let needs_normals = shading::has_normals(mesh) || (flat_normals && has_lit_faces);
        primitives.extend(mesh.primitives.iter().map(|primitive| (&primitive.geometry, needs_normals)));
    }
    let grain = grain_for(primitives.iter().map(|&(geometry, _)| geometry));
    parallel::map(primitives, grain, |(geometry, needs_normals)| {
        let face_normals = (needs_normals && shading::lacks_normals(geometry)).then(|| FaceNormals::of(geometry));
        Shaded { geometry, face_normals }
    })
}

pub(super) fn lay_out<'g>(primitives: &'g [Shaded]) -> Vec<Layout<'g>> {
    let grain = grain_for(primitives.iter().map(|primitive| primitive.geometry));
    parallel::map(primitives, grain, |primitive| Layout::new(primitive.geometry, primitive.face_normals.as_ref()))
}

fn grain_for<'g>(geometries: impl ExactSizeIterator<Item = &'g Geometry>) -> usize {
    parallel::grain_for(geometries.len(), geometries.map(|geometry| geometry.corners.len()).sum())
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
    fn new(geometry: &'g Geometry, face_normals: Option<&'g FaceNormals>) -> Self {
        let Geometry { points, normals, uvs, colors, targets, .. } = geometry;
        let split = || {
            let flat = face_normals.map(|normals| &normals.at_rest);
            let normals = match flat {
                // Normals that are equal at rest may differ in a morph target.
                _ if !targets.is_empty() => Varying::by_index(flat.or(normals.as_ref())),
                Some(flat) => Varying::by_plane(flat),
                None => Varying::by_value(normals.as_ref()),
            };
            let vertices =
                Vertices::new(geometry, [normals, Varying::by_value(uvs.as_ref()), Varying::by_value(colors.as_ref())]);
            let cut = simplices(geometry, &vertices.of_corners);
            (vertices, cut)
        };
        let ((vertices, cut), bounds) = parallel::both(points.len(), split, || bounds(points.iter().copied()));
        Self { geometry, face_normals, vertices, cut, bounds }
    }

    fn normals(&self) -> Option<&'g Attribute<Vec3>> {
        self.face_normals.map(|normals| &normals.at_rest).or(self.geometry.normals.as_ref())
    }

    pub fn vertex_of(&self, corner: u32) -> u32 {
        self.vertices.of_corners[corner as usize]
    }

    fn add(&'g self, material: &Material, buffer: &mut Buffer<'g>) -> json::mesh::Primitive {
        let Geometry { topology, points, uvs, colors, targets, .. } = self.geometry;
        let mut attributes = BTreeMap::new();
        let mut add =
            |semantic, array| attributes.insert(Valid(semantic), buffer.add(array, Some(Target::ArrayBuffer)));
        let positions = self.vectors(points, self.vertices.points());
        add(Semantic::Positions, positions.between(self.bounds.min.to_array(), self.bounds.max.to_array()));
        if let Some(normals) = self.normals() {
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
                .then(|| (0..targets.len()).map(|target| self.add_target(target, buffer)).collect()),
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
    fn add_target(&'g self, index: usize, buffer: &mut Buffer<'g>) -> json::mesh::MorphTarget {
        let offset = |to: Vec3, from: Vec3| (to - from).clamp(Vec3::MIN, Vec3::MAX);
        let offsets = |to: &'g [Vec3], from: &'g [Vec3], lookup: Lookup<'g>| {
            Array::computed(self.vertices.count(), move |vertex| {
                let index = lookup.index(vertex);
                offset(to[index], from[index]).to_array()
            })
        };
        let mut add = |array| -> AccessorId { buffer.add(array, Some(Target::ArrayBuffer)) };
        let points = &self.geometry.points;
        let target = &self.geometry.targets[index];
        let normals = self.face_normals.map_or(&target.normals, |normals| &normals.in_targets[index]);
        let Bounds { min, max } = bounds(target.points.iter().zip(points).map(|(&to, &from)| offset(to, from)));
        let positions = offsets(&target.points, points, self.vertices.points()).between(min.to_array(), max.to_array());
        json::mesh::MorphTarget {
            positions: Some(add(positions)),
            normals: self
                .normals()
                .map(|at_rest| add(offsets(normals, &at_rest.values, self.vertices.values(at_rest)))),
            tangents: None,
        }
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> Bounds {
    Bounds::around(points).expect("no primitive is empty")
}
