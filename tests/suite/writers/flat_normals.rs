//! Lit faces always have normals in glTF.

use glam::Vec3;

use crate::glb::Glb;
use crate::support::*;

const LIT: &str = "appearance Appearance { material Material { } }";

/// Of twelve triangles, and turned so that those of one side differ by rounding.
fn flat_cube(appearance: &str) -> String {
    format!(
        "Transform {{ rotation 1 2 3 1 children Shape {{ {appearance} geometry IndexedFaceSet {{
            coord Coordinate {{ point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0, 0 0 1, 1 0 1, 0 1 1, 1 1 1 ] }}
            coordIndex [ 0 2 3 -1 0 3 1 -1 4 5 7 -1 4 7 6 -1 0 1 5 -1 0 5 4 -1
                2 6 7 -1 2 7 3 -1 0 4 6 -1 0 6 2 -1 1 3 7 -1 1 7 5 ] }} }} }}"
    )
}

fn vectors(numbers: Vec<f32>) -> Vec<Vec3> {
    numbers.chunks(3).map(Vec3::from_slice).collect()
}

fn assert_flat(positions: &[Vec3], normals: &[Vec3], indices: &[f32]) {
    for triangle in indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| positions[triangle[corner] as usize]);
        for &vertex in triangle {
            assert_near(normals[vertex as usize], (b - a).cross(c - a).normalize().to_array());
        }
    }
}

#[test]
fn flat_faces_get_their_normals_and_share_vertices_in_one_plane() {
    let cube = Glb::of(&v2(&flat_cube(LIT)));
    let positions = vectors(cube.attribute("POSITION"));
    assert_eq!(positions.len(), 24);
    assert_flat(&positions, &vectors(cube.attribute("NORMAL")), &cube.attribute("indices"));
}

#[test]
fn unlit_faces_need_none() {
    let root = gltf(&v2(&flat_cube("")));
    assert_eq!(root["meshes"][0]["primitives"][0]["attributes"].get("NORMAL"), None);
}

#[test]
fn a_plane_that_folds_stays_flat_in_its_morph_target() {
    let square = "0 0 0, 1 0 0, 1 1 0, 0 1 0";
    let glb = Glb::of(&v2(&format!(
        "Shape {{ {LIT} geometry IndexedFaceSet {{
            coord DEF points Coordinate {{ point [ {square} ] }} coordIndex [ 0 1 2 -1 0 2 3 ] }} }}
        DEF clock TimeSensor {{ loop TRUE }}
        DEF fold CoordinateInterpolator {{ key [ 0 1 ] keyValue [ {square}, 0 0 0, 1 0 0, 1 1 0, 0 1 1 ] }}
        ROUTE clock.fraction_changed TO fold.set_fraction ROUTE fold.value_changed TO points.point"
    )));
    let folded = glb.root["meshes"][0]["primitives"][0]["targets"].as_array().unwrap().last().unwrap();
    let [positions, normals] = ["POSITION", "NORMAL"].map(|name| {
        let offsets = vectors(glb.numbers(&folded[name]));
        vectors(glb.attribute(name)).iter().zip(offsets).map(|(at_rest, offset)| at_rest + offset).collect::<Vec<_>>()
    });
    assert!(positions.contains(&Vec3::new(0.0, 1.0, 1.0)));
    assert_flat(&positions, &normals, &glb.attribute("indices"));
}

#[test]
fn without_flat_normals_the_faces_stay_joined() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V2}{}", flat_cube(LIT))).run("a.wrl --to gltf --flat-normals off", 0);
    let root: serde_json::Value = serde_json::from_slice(&folder.bytes("a.gltf")).unwrap();
    assert_eq!(root["meshes"][0]["primitives"][0]["attributes"], serde_json::json!({ "POSITION": 0 }));
    assert_eq!(root["accessors"][0]["count"], 8);
}
