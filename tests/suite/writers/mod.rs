//! What each format is given.

mod flat_normals;
mod solids;
mod three_mf;

use std::f32::consts::PI;

use glam::Vec3;
use serde_json::json;
use wrlconv::scene::{CheckedScene, Scene};
use wrlconv::{Format, Model, WarningCode};

use crate::glb::Glb;
use crate::support::*;

const TRIANGLE: &str = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] }";

/// The model with a change to its scene.
pub fn changed(mut model: Model, change: impl FnOnce(&mut Scene)) -> Model {
    let mut scene = std::mem::take(&mut model.scene).into_inner();
    change(&mut scene);
    model.scene = CheckedScene::new(scene).unwrap();
    model
}

pub fn records<'t>(text: &'t str, keyword: &str) -> Vec<&'t str> {
    text.lines().filter_map(|line| line.strip_prefix(keyword)?.strip_prefix(' ')).collect()
}

fn saved(body: &str, name: &str) -> (Folder, Vec<wrlconv::Warning>) {
    let folder = Folder::new();
    let losses = v1(body).save(folder.path(name)).unwrap();
    (folder, losses)
}

#[test]
fn gltf_gets_linear_colours_and_the_others_keep_them() {
    let body = "Material { diffuseColor .5 1 0 transparency .25 emissiveColor 0 0 .5 specularColor .5 0 0 shininess 0.109375 } Cube { }";
    let material = &gltf(&v1(body))["materials"][0];
    let surface = &material["pbrMetallicRoughness"];
    assert_near(
        serde_json::from_value::<[f32; 4]>(surface["baseColorFactor"].clone()).unwrap(),
        [0.21404, 1.0, 0.0, 0.75],
    );
    assert_near(
        [surface["roughnessFactor"].as_f64().unwrap() as f32, material["emissiveFactor"][2].as_f64().unwrap() as f32],
        [0.4309, 0.21404],
    );
    assert_eq!(
        [&surface["metallicFactor"], &material["alphaMode"], &material["doubleSided"]],
        [&json!(0.0), &json!("BLEND"), &json!(true)]
    );
    let specular = &material["extensions"]["KHR_materials_specular"];
    assert_eq!(specular["specularFactor"], 0.5);
    assert_near(
        serde_json::from_value::<[f32; 3]>(specular["specularColorFactor"].clone()).unwrap(),
        [1.4761, 0.0, 0.0],
    );

    let library = saved(body, "a.obj").0.text("a.mtl");
    assert_eq!(
        ["Kd", "Ks", "Ke", "Ns", "d"].map(|keyword| records(&library, keyword)[0]),
        ["0.5 1 0", "0.5 0 0", "0 0 0.5", "14", "0.75"]
    );
    assert!(saved(body, "a.wrl").0.text("a.wrl").contains("diffuseColor 0.5 1 0 emissiveColor 0 0 0.5"));
}

#[test]
fn glb_vertices_carry_their_own_attributes() {
    let cube = Glb::of(&v1("Texture2 { image 1 1 1 0 } Cube { }"));
    let [positions, normals, uvs, indices] =
        ["POSITION", "NORMAL", "TEXCOORD_0", "indices"].map(|name| cube.attribute(name));
    assert_eq!((positions.len(), indices.len()), (3 * 24, 36));
    let at = |numbers: &[f32], index: f32| Vec3::from_slice(&numbers[3 * index as usize..]);
    for triangle in indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| at(&positions, triangle[corner]));
        triangle.iter().for_each(|&index| assert_eq!(at(&normals, index), (b - a).cross(c - a).normalize()));
    }
    // glTF's texture coordinates start at the top.
    let top_right = (0..24)
        .find(|&index| at(&positions, index as f32) == Vec3::ONE && at(&normals, index as f32) == Vec3::Z)
        .unwrap();
    assert_eq!(uvs[2 * top_right..][..2], [1.0, 0.0]);

    let colors = "Material { diffuseColor [ .5 0 0, 0 1 0, 0 0 1 ] transparency [ 0, .5 ] } MaterialBinding { value PER_VERTEX }";
    let model = v1(&format!("{TRIANGLE} {colors} IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] }}"));
    assert_near(
        *Glb::of(&model).attribute("COLOR_0").first_chunk::<8>().unwrap(),
        [0.21404, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.5],
    );
    assert_eq!(gltf(&model)["materials"][0]["alphaMode"], "BLEND");
}

#[test]
fn indices_widen_before_they_reach_their_largest_value() {
    for (count, component) in [(65_535, 5123), (65_536, 5125)] {
        let model = v1(&format!("Coordinate3 {{ point [ {} ] }} PointSet {{ }}", "0 0 0,".repeat(count)));
        assert_eq!(gltf(&model)["accessors"][1]["componentType"], component);
        assert_eq!(Glb::of(&model).attribute("indices").last(), Some(&(count as f32 - 1.0)));
    }
}

#[test]
fn gltf_lights_are_as_bright_at_the_model_as_vrmls() {
    let root = gltf(&v1(
        "DirectionalLight { } PointLight { location 0 10 0 intensity .5 } OrthographicCamera { height 6 } Cube { }",
    ));
    let lights = &root["extensions"]["KHR_lights_punctual"]["lights"];
    assert_near([0, 1].map(|light| lights[light]["intensity"].as_f64().unwrap() as f32), [PI, 0.5 * PI * 100.0]);
    assert_eq!(root["cameras"][0]["orthographic"]["ymag"], 3.0);
}

#[test]
fn obj_keeps_quads_and_cuts_what_is_concave_or_bent() {
    for (last, faces) in [("0 2 0", 1), ("1.5 .5 0", 2), ("0 2 1", 2)] {
        let body = format!(
            "Coordinate3 {{ point [ 0 0 0, 2 0 0, 2 2 0, {last} ] }} IndexedFaceSet {{ coordIndex [ 1, 2, 3, 0 ] }}"
        );
        assert_eq!(records(&saved(&body, "a.obj").0.text("a.obj"), "f").len(), faces, "{last}");
    }
}

#[test]
fn a_bent_concave_quad_keeps_its_notch() {
    let body = "Coordinate3 { point [ 0 0 0, 4 2 0, 0 4 0, 1 2 .4 ] } ShapeHints { creaseAngle 0 } IndexedFaceSet { coordIndex [ 0, 1, 2, 3 ] }";
    let text = saved(body, "a.obj").0.text("a.obj");
    assert!(
        records(&text, "f").len() == 2
            && records(&text, "f").iter().all(|face| face.contains('2') && face.contains('4')),
        "{text}"
    );
}

#[test]
fn obj_is_in_world_space_with_mirrored_faces_turned_back() {
    let body = format!(
        "{TRIANGLE} DEF line IndexedLineSet {{ coordIndex [ 0, 1, 2 ] }} Transform {{ translation 0 0 5 scaleFactor -2 1 1 }} DEF face IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] }}"
    );
    let text = saved(&body, "a.obj").0.text("a.obj");
    assert_eq!((records(&text, "o"), records(&text, "l")), (vec!["line", "face"], vec!["1 2", "2 3"]));
    assert_eq!(
        (&records(&text, "v")[3..], records(&text, "f"), records(&text, "vn")[0]),
        (&["0 0 5", "-2 0 5", "0 1 5"][..], vec!["4//1 6//3 5//2"], "0 0 1")
    );
}

#[test]
fn what_a_format_cannot_hold_gives_one_counted_warning() {
    let body = format!("{TRIANGLE} PointSet {{ }} PerspectiveCamera {{ }} OrthographicCamera {{ }} PointLight {{ }}");
    let losses = |name| saved(&body, name).1.iter().map(|loss| (loss.code, loss.count)).collect::<Vec<_>>();
    assert_eq!(losses("a.obj"), [3, 2, 1].map(|count| (WarningCode::FormatLoss, count)));
    assert_eq!((losses("a.wrl"), losses("a.glb")), (vec![(WarningCode::FormatLoss, 1)], vec![]));
}

#[test]
fn textures_go_beside_every_format_but_glb() {
    let model = v1("Texture2 { image 1 1 3 0xFF8000 } Cube { }");
    for (name, referrer) in [("a b.gltf", "a b.gltf"), ("a b.obj", "a b.mtl"), ("a b.wrl", "a b.wrl")] {
        let folder = Folder::new();
        model.save(folder.path(name)).unwrap();
        let copy = folder.list().into_iter().find(|file| file.ends_with(".png")).unwrap();
        assert!(folder.text(referrer).contains(&copy) && folder.bytes(&copy) == model.scene.images[0].bytes);
    }
    assert!(saved("Cube { }", "a b.gltf").0.text("a b.gltf").contains("\"a%20b.bin\""));
    assert_eq!(saved("Texture2 { image 1 1 3 0 } Cube { }", "a.glb").0.list(), ["a.glb"]);
}

#[test]
fn a_stream_is_whole_in_itself() {
    let model = wrlconv::Model::open(fixture("models/lamp_v1.wrl"), &Default::default()).unwrap();
    assert!(gltf(&model)["buffers"][0]["uri"].as_str().unwrap().starts_with("data:"));
    let again = read(written(&model, Format::Vrml2));
    assert_eq!(
        (&again.scene.images, again.scene.counts().triangles),
        (&model.scene.images, model.scene.counts().triangles)
    );
    assert_eq!(
        records(std::str::from_utf8(&written(&v1("PointSet { }"), Format::Obj)).unwrap(), "v"),
        ["0 0 0 0.8 0.8 0.8"]
    );
}

#[test]
fn vrml_keeps_links_cameras_lights_and_sharing() {
    let model = v1(
        "WWWAnchor { name \"a \\\"b\\\"\" DEF ball Sphere { } } Rotation { rotation 0 1 0 1 } USE ball DEF eye PerspectiveCamera { } DEF sun DirectionalLight { }",
    );
    let again = read(written(&model, Format::Vrml2));
    assert!(again.scene.walk().any(|(node, _)| node.properties.get("url") == Some(&json!("a \"b\""))));
    assert_eq!((again.scene.meshes.len(), codes(&again)), (1, vec![]));
    for name in ["eye", "sun"] {
        assert_near(named(&again, name).1.matrix3.z_axis.as_vec3(), [1.0_f32.sin(), 0.0, 1.0_f32.cos()]);
    }
}

#[test]
fn inspect_lists_materials_by_the_names_that_outputs_give_them() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V1}DEF Oak Material {{ }} Cube {{ }} Material {{ diffuseColor .8 0 0 }} Cone {{ }}"));
    assert!(folder.run("inspect a.wrl", 0).text().contains("2: Oak, color_cc0000\n"));
    assert_eq!(folder.run("inspect a.wrl --json", 0).json()[0]["materials"][1]["output_name"], "color_cc0000");
}
