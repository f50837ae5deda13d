//! What a viewer needs from each format to show a model as VRML does.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use wrlconv::scene::{Background, Fog, Navigation};
use wrlconv::{Format, LightUnits, Model, Options, WriteOptions};

use crate::glb::Glb;
use crate::support::*;
use crate::writers::{changed, records};

const TRIANGLE: &str = "coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0 1 2 ]";

fn shape(material: &str, geometry: &str) -> String {
    format!("Shape {{ appearance Appearance {{ material Material {{ {material} }} }} geometry {geometry} }}\n")
}

fn saved(model: &Model, name: &str) -> Folder {
    let folder = Folder::new();
    model.save(folder.path(name)).unwrap();
    folder
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

#[test]
fn lights_are_unitless_physical_or_off() {
    let text = format!(
        "{V2}DirectionalLight {{ }} DEF g Group {{ children [ SpotLight {{ }} Shape {{ geometry Box {{ }} }} ] }}"
    );
    let with = |lights| checked(Model::from_bytes(&text, &Options { lights, ..Options::default() }));
    let lit = with(true);
    for (lights, expected) in [(LightUnits::default(), PI), (LightUnits::Physical, 683.0 * PI)] {
        let mut text = Vec::new();
        wrlconv::write(&lit.scene, Format::Gltf, &WriteOptions { lights, ..WriteOptions::default() }, &mut text)
            .unwrap();
        let root: serde_json::Value = serde_json::from_slice(&text).unwrap();
        let list = root["extensions"]["KHR_lights_punctual"]["lights"].as_array().unwrap();
        assert_eq!(list.iter().map(|light| &light["type"]).collect::<Vec<_>>(), ["directional", "spot"]);
        assert_near([number(&list[0]["intensity"])], [expected]);
        assert_eq!(root["nodes"][0]["extensions"]["KHR_lights_punctual"]["light"], 0);
    }
    let dark = with(false);
    assert_eq!((gltf(&dark).get("extensions"), dark.scene.counts().objects), (None, 1));
    assert_eq!(
        dark.write(Format::Obj, Vec::new()).unwrap().iter().filter(|loss| loss.message.contains("light")).count(),
        0
    );
}

#[test]
fn the_program_passes_on_the_choice_of_lights() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{CUBE} DirectionalLight {{ }}"));
    let intensities = ["", "--lights physical", "--lights off"].map(|option| {
        let root: Value =
            serde_json::from_slice(&folder.run(&format!("a.wrl --to gltf -o - {option}"), 0).stdout).unwrap();
        root["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"].as_f64().map(f64::round)
    });
    assert_eq!(intensities, [Some(3.0), Some(2146.0), None]);
}

#[test]
fn a_highlight_on_black_is_as_bright_as_vrmls() {
    let root = gltf(&v2(&shape("diffuseColor 0 0 0 specularColor .5 .5 .5 shininess .02", "Sphere { }")));
    let (material, specular) = (&root["materials"][0], &root["materials"][0]["extensions"]["KHR_materials_specular"]);
    let reflectance = 0.04 * number(&specular["specularFactor"]) * number(&specular["specularColorFactor"][0]);
    // This is glTF's specular term under a light of pi, seen head on.
    let peak = reflectance / (4.0 * number(&material["pbrMetallicRoughness"]["roughnessFactor"]).powi(4));
    assert_near([peak], [0.21404]);
}

#[test]
fn flat_faces_stay_flat_beside_smooth_ones() {
    let flat = shape("", &format!("IndexedFaceSet {{ {TRIANGLE} }}"));
    assert!(records(&saved(&v2(&flat), "a.obj").text("a.obj"), "vn").is_empty());
    let mixed = v2(&(flat + &shape("diffuseColor 1 0 0", "Sphere { }")));
    assert_eq!(Glb::of(&mixed).attribute("NORMAL"), [0.0, 0.0, 1.0].repeat(3));
    let text = saved(&mixed, "a.obj").text("a.obj");
    assert_eq!((records(&text, "f")[0], records(&text, "vn")[0]), ("1//1 2//1 3//1", "0 0 1"));
}

#[test]
fn if_one_obj_vertex_has_a_colour_all_do() {
    let plain = shape("diffuseColor .5 .5 0", &format!("IndexedFaceSet {{ {TRIANGLE} }}"));
    let painted =
        shape("", &format!("IndexedFaceSet {{ {TRIANGLE} color Color {{ color [ 1 0 0, 0 1 0, 0 0 1 ] }} }}"));
    for body in [format!("{plain}{painted}"), format!("DEF a {plain} DEF b {painted}")] {
        let text = saved(&v2(&body), "a.obj").text("a.obj");
        let colors: Vec<_> = records(&text, "v").iter().map(|record| &record[6..]).collect();
        assert_eq!(colors, ["0.5 0.5 0", "0.5 0.5 0", "0.5 0.5 0", "1 0 0", "0 1 0", "0 0 1"]);
    }
    assert_eq!(records(&saved(&v2(&plain), "a.obj").text("a.obj"), "v")[1], "1 0 0");
}

#[test]
fn an_obj_object_holds_faces_or_lines() {
    let [lines, faces] = ["Line", "Face"].map(|kind| shape("", &format!("Indexed{kind}Set {{ {TRIANGLE} }}")));
    let text = saved(&v2(&format!("DEF part Group {{ children [ {lines} {faces} ] }}")), "a.obj").text("a.obj");
    let outline: Vec<_> = text.lines().filter(|line| ["o ", "f ", "l "].contains(&&line[..2])).collect();
    assert_eq!(outline, ["o part", "f 1 2 3", "o part_lines", "l 4 5", "l 5 6"]);
}

#[test]
fn map_d_is_the_alpha_whether_brightness_or_alpha_is_read() {
    let body = "Shape { appearance Appearance { texture PixelTexture { image 2 1 4 0x000000FF 0xFFFFFF00 } } geometry Box { } }";
    let folder = saved(&v2(body), "a.obj");
    let mask = image::open(folder.path(records(&folder.text("a.mtl"), "map_d")[0])).unwrap();
    assert_eq!(mask.into_luma_alpha8().into_raw(), [255, 255, 0, 0]);
}

#[test]
fn a_file_that_draws_nothing_has_a_scene() {
    let root = Glb::of(&v2("")).root;
    assert_eq!((&root["scene"], &root["scenes"][0]["nodes"]), (&json!(0), &json!([0])));
}

#[test]
fn a_nodes_extras_hold_no_lists_or_objects() {
    let properties = json!({ "a": [1, 2], "b": { "c": "d" }, "e": 1.5, "f": "g" });
    let model = changed(read(CUBE), |scene| scene.roots[0].properties = serde_json::from_value(properties).unwrap());
    assert_eq!(gltf(&model)["nodes"][0]["extras"], json!({ "a": "[1,2]", "b": r#"{"c":"d"}"#, "e": 1.5, "f": "g" }));
}

#[test]
fn vrml_says_when_it_cannot_keep_transparency_or_unlit_colours() {
    let faded_paint = "Material { ambientColor [] diffuseColor [] specularColor [] emissiveColor [ 1 0 0, 0 1 0, 0 0 1 ] transparency .5 }
        MaterialBinding { value PER_VERTEX } Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } IndexedFaceSet { coordIndex [ 0, 1, 2 ] }";
    let faded_image = "Material { transparency .75 } Texture2 { image 2 1 2 0xFF80 0x80FF } Cube { }";
    for (body, words) in [(faded_paint, "so they are lit"), (faded_image, "texture's alpha")] {
        let losses = v1(body).write(Format::Vrml2, Vec::new()).unwrap();
        assert!(losses.len() == 1 && losses[0].message.contains(words), "{losses:?}");
    }
    let again = read(written(&v1(&faded_paint.replace("transparency .5", "")), Format::Vrml2));
    assert!(again.scene.materials[0].unlit);
}

fn with_surroundings() -> Model {
    changed(read(CUBE), |scene| {
        let sky = Background { sky_colors: vec![Vec3::Z, Vec3::ONE], sky_angles: vec![1.5], ..Background::default() };
        scene.environment.background = Some(sky);
        scene.environment.fog = Some(Fog { color: Vec3::splat(0.5), is_exponential: true, visibility_range: 30.0 });
        let types = vec!["EXAMINE".into()];
        scene.environment.navigation =
            Some(Navigation { types, headlight: false, speed: 2.0, avatar_size: vec![0.25], visibility_limit: 0.0 });
    })
}

#[test]
fn the_surroundings_are_the_gltf_scenes_properties() {
    let expected = json!({
        "background": { "sky_colors": [[0.0, 0.0, 1.0], [1.0, 1.0, 1.0]], "sky_angles": [1.5], "ground_colors": [], "ground_angles": [] },
        "fog": { "color": [0.5, 0.5, 0.5], "type": "EXPONENTIAL", "visibility_range": 30.0 },
        "navigation": { "types": ["EXAMINE"], "headlight": false, "speed": 2.0, "avatar_size": [0.25], "visibility_limit": 0.0 },
    });
    assert_eq!(gltf(&with_surroundings())["scenes"][0]["extras"], expected);
}

#[test]
fn the_surroundings_are_kept_in_vrml_and_lost_in_obj() {
    let model = with_surroundings();
    let text = String::from_utf8(written(&model, Format::Vrml2)).unwrap();
    for wanted in ["skyColor [ 0 0 1, 1 1 1, ]", "fogType \"EXPONENTIAL\"", "headlight FALSE"] {
        assert!(text.contains(wanted), "{text}");
    }
    assert_eq!(model.save(Folder::new().path("a.obj")).unwrap().len(), 2);
}

#[test]
fn only_a_far_node_is_written_with_64_bit_digits() {
    let triangle = format!("Shape {{ geometry IndexedFaceSet {{ {TRIANGLE} }} }}");
    let model = changed(v2(&format!("DEF far {triangle} DEF near {triangle}")), |scene| {
        scene.roots[0].transform.translation = DVec3::new(500_000.015625, 5_400_000.01, 0.0);
        scene.roots[1].transform.translation = DVec3::new(1.0 / 3.0, 0.0, 0.0);
    });
    let root = gltf(&model);
    assert_eq!(root["nodes"][0]["translation"], json!([500_000.015625, 5_400_000.01, 0.0]));
    assert_eq!(root["nodes"][1]["translation"], json!([0.33333334, 0.0, 0.0]));
    let text = saved(&model, "a.obj").text("a.obj");
    assert_eq!(records(&text, "v")[2..4], ["500000.015625 5400001.01 0", "0.33333334 0 0"]);
    let again = read(written(&model, Format::Vrml2));
    assert_eq!(named(&again, "far").1.translation, model.scene.roots[0].transform.translation);
}
