//! Meshes as glTF holds them: triangles, segments or points, over vertices.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::Pod;
use glam::{Vec2, Vec4};
use gltf_json as json;
use json::accessor::{ComponentType, GenericComponentType, Type};
use json::buffer::Target;
use json::mesh::{Mode, Semantic};
use json::validation::Checked::Valid;
use rayon::prelude::*;

use super::buffer::{Buffer, Data};
use super::linear;
use crate::parallel;
use crate::scene::{Bounds, Geometry, Scene, Topology, Triangulator};
use crate::write::vertices::{Varying, Vertices};

/// A primitive's arrays, ready for the buffer.
struct Arrays<'s> {
    vertex_count: usize,
    bounds: Option<Bounds>,
    attributes: Vec<(Semantic, Type, Data<'s>)>,
    indices: Cow<'s, [u32]>,
}

pub(super) fn describe<'s>(scene: &'s Scene, root: &mut json::Root, buffer: &mut Buffer<'s>) {
    let primitives: Vec<_> = scene.meshes.iter().flat_map(|mesh| &mesh.primitives).collect();
    let mut prepared =
        primitives.par_iter().map(|primitive| arrays(&primitive.geometry)).collect::<Vec<_>>().into_iter();
    for mesh in &scene.meshes {
        let primitives = mesh.primitives.iter().zip(&mut prepared).map(|(primitive, arrays)| json::mesh::Primitive {
            material: Some(json::Index::new(primitive.material.index() as u32)),
            ..add(arrays, primitive.geometry.topology, root, buffer)
        });
        let primitives = primitives.collect();
        root.push(json::Mesh { primitives, name: None, weights: None, extensions: None, extras: None });
    }
}

fn arrays(geometry: &Geometry) -> Arrays<'_> {
    let Geometry { normals, uvs, colors, .. } = geometry;
    let (vertices, bounds) = parallel::both(
        geometry.points.len(),
        || Vertices::new(geometry, [Varying::of(normals), Varying::of(uvs), Varying::of(colors)]),
        || Bounds::around(geometry.points.iter().copied()),
    );
    let positions = vertices.gather(&geometry.points, None);
    let vertex_count = positions.len();
    let mut attributes = vec![(Semantic::Positions, Type::Vec3, floats(positions))];
    attributes.extend(vertices.attribute(normals).map(|normals| (Semantic::Normals, Type::Vec3, floats(normals))));
    if let Some(uvs) = vertices.attribute(uvs) {
        let from_top_left = uvs.iter().map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
        attributes.push((Semantic::TexCoords(0), Type::Vec2, floats(from_top_left.collect())));
    }
    if let Some(colors) = vertices.attribute(colors) {
        let rgb = |color: &Vec4| linear(color.truncate());
        attributes.push(if colors.iter().all(|color| color.w == 1.0) {
            (Semantic::Colors(0), Type::Vec3, floats(colors.par_iter().map(rgb).collect()))
        } else {
            (
                Semantic::Colors(0),
                Type::Vec4,
                floats(colors.par_iter().map(|color| rgb(color).extend(color.w).to_array()).collect()),
            )
        });
    }
    Arrays { vertex_count, bounds, attributes, indices: simplices(geometry, vertices.indices) }
}

/// Cuts faces into triangles and polylines into segments.
fn simplices<'s>(geometry: &Geometry, vertex_of: Cow<'s, [u32]>) -> Cow<'s, [u32]> {
    if geometry.simplex_count() == geometry.ends.len() {
        return vertex_of;
    }
    let cut = |(mut triangulator, mut indices): (Triangulator, Vec<u32>), element| {
        let range = geometry.element(element);
        let vertices = &vertex_of[range.clone()];
        match geometry.topology {
            Topology::Faces => triangulator.triangulate(&geometry.points, &geometry.corners[range], |triangle| {
                indices.extend(triangle.map(|corner| vertices[corner]));
            }),
            _ => indices.extend(vertices.windows(2).flatten()),
        }
        (triangulator, indices)
    };
    let pieces = (0..geometry.ends.len()).into_par_iter().fold_chunks(4096, Default::default, cut);
    pieces.map(|(_, indices)| indices).collect::<Vec<_>>().concat().into()
}

fn floats<T: Pod>(values: Cow<[T]>) -> Data {
    Data::Words(match values {
        Cow::Borrowed(values) => bytemuck::cast_slice(values).into(),
        Cow::Owned(values) => bytemuck::cast_vec(values).into(),
    })
}

fn add<'s>(
    arrays: Arrays<'s>,
    topology: Topology,
    root: &mut json::Root,
    buffer: &mut Buffer<'s>,
) -> json::mesh::Primitive {
    let mut accessor = |data, target, count: usize, component, shape, bounds: Option<Bounds>| {
        let view = buffer.add(root, data, Some(target));
        root.push(json::Accessor {
            buffer_view: Some(view),
            count: count.into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: bounds.map(|bounds| bounds.min.to_array().into()),
            max: bounds.map(|bounds| bounds.max.to_array().into()),
            byte_offset: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    };
    let mut attributes = BTreeMap::new();
    for (semantic, shape, data) in arrays.attributes {
        let bounds = arrays.bounds.filter(|_| semantic == Semantic::Positions);
        attributes.insert(
            Valid(semantic),
            accessor(data, Target::ArrayBuffer, arrays.vertex_count, ComponentType::F32, shape, bounds),
        );
    }
    let count = arrays.indices.len();
    // An index may not be the largest number of its type.
    let (data, component) = if arrays.vertex_count <= usize::from(u16::MAX) {
        (Data::Shorts(arrays.indices.iter().map(|&index| index as u16).collect()), ComponentType::U16)
    } else {
        (Data::Words(arrays.indices), ComponentType::U32)
    };
    let mode = match topology {
        Topology::Faces => Mode::Triangles,
        Topology::Lines => Mode::Lines,
        Topology::Points => Mode::Points,
    };
    let indices = Some(accessor(data, Target::ElementArrayBuffer, count, component, Type::Scalar, None));
    json::mesh::Primitive {
        attributes,
        indices,
        mode: Valid(mode),
        material: None,
        targets: None,
        extensions: None,
        extras: None,
    }
}
