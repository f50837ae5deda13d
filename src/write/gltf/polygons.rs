//! Lists each primitive's polygons in its `extras`, for the Blender extension. glTF itself has only triangles.
//!
//! `polygons` names accessors of integers. `starts` has the first corner of each face, `vertices` the glTF vertex of
//! each corner, `points` its point in the whole mesh, and `two_sided` the faces to show from both sides. An empty list
//! is left out.

use std::collections::BTreeMap;

use gltf_json as json;

use super::buffer::{Array, Buffer};
use super::meshes::Layout;
use crate::parallel;
use crate::scene::Scene;
use crate::write::polygons::{self, Polygons};

pub(super) fn describe(scene: &Scene, layouts: &[Layout], root: &mut json::Root, buffer: &mut Buffer) {
    let all = parallel::flat_map(&scene.meshes, 1, |mesh| polygons::of_mesh(mesh, &scene.materials));
    let primitives = root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives);
    for ((primitive, layout), Polygons { starts, corners, points, two_sided }) in primitives.zip(layouts).zip(all) {
        let vertices = corners.into_iter().map(|corner| layout.vertex_of(corner)).collect();
        let mut accessors = BTreeMap::new();
        for (name, list) in [("starts", starts), ("vertices", vertices), ("points", points), ("two_sided", two_sided)] {
            if !list.is_empty() {
                accessors.insert(name, buffer.add(Array::owned(list), None));
            }
        }
        let extras = serde_json::json!({ "polygons": accessors });
        primitive.extras = Some(serde_json::value::to_raw_value(&extras).expect("the keys are strings"));
    }
}
