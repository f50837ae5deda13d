//! Joints, named frames, billboards, viewpoints and the pictures of a Background.

use glam::{DAffine3, DVec3, Vec3};
use image::ImageFormat;
use serde_json::{Value, json};
use wrlconv::scene::{Node, Side};
use wrlconv::{ErrorCode, Format, Model, Options, UpAxis, WarningCode};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";

const ARM: &str = "
    DEF Shoulder Transform { center 0.2 1.4 0 children [
      Transform { translation 0.2 1.25 0 children Shape { geometry Box { size .1 .3 .1 } } }
      DEF Elbow Transform { center 0.2 1.1 0 children [
        Transform { translation 0.2 0.95 0 children Shape { geometry Box { size .08 .3 .08 } } }
        DEF Tip Transform { translation 0.2 0.8 0 } ] } ] }";

const ROBOT_PARTS: &str = r#"
    PROTO Joint [
      exposedField SFVec3f translation 0 0 0 exposedField MFNode children [] exposedField SFString jointAxis "Z"
      exposedField MFFloat ulimit [] exposedField SFInt32 jointId -1 field SFBool locked FALSE field SFNode coord NULL
      field MFString url [] field MFFloat samples [ 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 ]
    ] { Transform { translation IS translation children IS children } }
    PROTO Segment [ exposedField MFNode children [] field SFFloat mass 0.5 ] { Group { children IS children } }
    PROTO Clock [ field SFTime cycle 1 ] { TimeSensor { cycleInterval IS cycle } }"#;

fn origin(model: &Model, name: &str) -> Vec3 {
    named(model, name).1.translation.as_vec3()
}

fn with_options(text: &str, change: impl FnOnce(&mut Options)) -> Model {
    let mut options = Options::default();
    change(&mut options);
    checked(Model::from_bytes(format!("{V2}{text}"), &options))
}

fn gltf_node(model: &Model, name: &str) -> Value {
    gltf(model)["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap().clone()
}

#[test]
fn a_named_transform_stands_at_its_centre_with_every_point_where_it_was() {
    let model = v2(ARM);
    for model in [&model, &read(written(&model, Format::Vrml2))] {
        assert_near(origin(model, "Shoulder"), [0.2, 1.4, 0.0]);
        assert_near(origin(model, "Elbow"), [0.2, 1.1, 0.0]);
        assert_near(origin(model, "Tip"), [0.2, 0.8, 0.0]);
        assert_bounds(model, [0.15, 0.8, -0.05], [0.25, 1.4, 0.05]);
        assert_eq!(model.scene.counts().objects, 3);
    }
}

#[test]
fn a_name_moves_no_point_whatever_the_transform() {
    for scale in ["2 2 2", "1 2 3", "-1 2 3", "1 2 3 scaleOrientation 1 1 0 .7"] {
        let fields = format!("translation 1 0 0 center 0 2 3 rotation 1 2 3 1 scale {scale} children {BOX}");
        let plain = v2(&format!("Transform {{ {fields} }}")).scene.bounds().unwrap();
        let joint = v2(&format!("DEF Joint Transform {{ {fields} }}"));
        assert_bounds(&joint, plain.min.into(), plain.max.into());
        assert_near(origin(&joint, "Joint"), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn a_joint_that_moves_stands_at_its_centre_too() {
    let model = v2(&format!(
        "{ARM} DEF Clock TimeSensor {{ }} DEF Bend OrientationInterpolator {{ key [ 0 1 ] keyValue [ 0 0 1 0, 0 0 1 1 ] }}
         ROUTE Clock.fraction_changed TO Bend.set_fraction ROUTE Bend.value_changed TO Elbow.rotation"
    ));
    assert_near(origin(&model, "Elbow"), [0.2, 1.1, 0.0]);
    assert_eq!((named(&model, "Elbow").0.tracks.len(), model.scene.counts().objects), (1, 3));
}

#[test]
fn a_named_separator_stands_at_the_centre_of_its_transform() {
    let model = v1("DEF Lid Separator { Transform { center 0 1 -1 rotation 1 0 0 3.141593 } Material { } Cube { } }");
    assert_near(origin(&model, "Lid"), [0.0, 1.0, -1.0]);
    assert_bounds(&model, [-1.0, 1.0, -3.0], [1.0, 3.0, -1.0]);
}

#[test]
fn a_joint_keeps_its_origin_and_axes_whatever_is_in_it_and_whichever_way_is_up() {
    let part = format!("Transform {{ translation 0 4 0 rotation 0 0 1 1 children {BOX} }}");
    for scale in ["1 1 1", "1 2 3 scaleOrientation 1 1 0 .7"] {
        let text = format!("DEF Joint Transform {{ rotation 1 0 0 .5 scale {scale} children {part} }}");
        let plain = named(&v2(&text), "Joint").1;
        let upright = DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2) * plain;
        assert_eq!(plain.translation, DVec3::ZERO);
        assert!(named(&with_options(&text, |options| options.split = true), "Joint").1.abs_diff_eq(plain, 1e-9));
        assert!(
            named(&with_options(&text, |options| options.up = Some(UpAxis::Z)), "Joint").1.abs_diff_eq(upright, 1e-9)
        );
    }
}

#[test]
fn a_named_group_is_an_object_even_if_it_draws_nothing() {
    let model = v2(&format!(
        "{ROBOT_PARTS} DEF a Group {{ }} DEF b Switch {{ choice {BOX} }} DEF c Segment {{ }} DEF d Joint {{ translation 1 2 3 }}
         DEF timer Clock {{ }} Joint {{ }} Group {{ }} {BOX}"
    ));
    assert_eq!(names(&model), ["a", "b", "c", "d"]);
    assert_near(origin(&model, "d"), [1.0, 2.0, 3.0]);
    let model = v1("DEF Mount Separator { Translation { translation 0 5 0 } } Cube { }");
    assert_near(origin(&model, "Mount"), [0.0, 5.0, 0.0]);
}

#[test]
fn what_an_instance_is_given_needs_no_wrapper_unless_it_is_drawn_twice() {
    let parts = format!("[ {BOX} Transform {{ translation 3 0 0 children {BOX} }} ]");
    let model = v2(&format!("{ROBOT_PARTS} DEF Neck Joint {{ children DEF Head Segment {{ children {parts} }} }}"));
    assert_eq!((model.scene.counts().objects, model.scene.counts().triangles), (2, 24));
    assert!(named(&model, "Head").0.mesh.is_some());

    let twice = "Group { children [ Group { children IS part } Transform { translation 3 0 0 children IS part } ] }";
    let model = v2(&format!("PROTO Pair [ field MFNode part [] ] {{ {twice} }} Pair {{ part {BOX} }}"));
    assert_eq!((model.scene.meshes.len(), model.scene.counts().triangles), (1, 24));
}

#[test]
fn the_simple_fields_of_a_named_instance_are_its_properties() {
    let model = v2(&format!(
        r#"{ROBOT_PARTS} DEF Neck Joint {{ translation 0 0 1.5 jointAxis "Y" ulimit [ 1.2 ] jointId 3 url "a" children {BOX} }}
           Segment {{ children {BOX} }}"#
    ));
    let expected = json!({
        "translation": "[0,0,1.5]", "jointAxis": "Y", "ulimit": 1.2, "jointId": 3, "locked": false, "url_field": "a"
    });
    assert_eq!(gltf_node(&model, "Neck")["extras"], expected);
    assert!(named(&model, "Segment").0.properties.is_empty());
}

fn billboards(model: &Model) -> Vec<(&Node, DAffine3)> {
    model.scene.walk().filter(|(node, _)| node.billboard_axis.is_some()).collect()
}

#[test]
fn a_billboard_is_an_object_with_its_axis_in_gltf_and_in_vrml() {
    let model = v2(&format!(
        "{BOX} Transform {{ translation 5 0 0 children Billboard {{ children Transform {{ translation 0 1 0 children {BOX} }} }} }}
         DEF Label Billboard {{ axisOfRotation 0 0 0 children {BOX} }}"
    ));
    for model in [&model, &read(written(&model, Format::Vrml2))] {
        let found: Vec<_> =
            billboards(model).iter().map(|(node, at)| (node.billboard_axis, at.translation.x)).collect();
        assert_eq!(found, [(Some(Vec3::Y), 5.0), (Some(Vec3::ZERO), 0.0)]);
        assert_eq!((names(model), model.scene.counts().objects), (vec!["Billboard", "Label"], 3));
        assert_bounds(model, [-1.0; 3], [6.0, 2.0, 1.0]);
    }
    assert_eq!(gltf_node(&model, "Billboard")["extras"], json!({ "billboard_axis": "[0.0, 1.0, 0.0]" }));
}

#[test]
fn a_mirrored_billboard_turns_about_the_mirrored_axis() {
    let model =
        v2(&format!("Transform {{ scale 1 -1 1 children Billboard {{ axisOfRotation 3 4 0 children {BOX} }} }}"));
    let (node, world) = billboards(&model)[0];
    assert_near(world.transform_vector3(node.billboard_axis.unwrap().as_dvec3()).as_vec3(), [0.6, -0.8, 0.0]);
}

#[test]
fn a_viewpoint_keeps_its_description_beside_its_name() {
    let model = v2(&format!("DEF V1 Viewpoint {{ description \"Front \\\"door\\\"\" }} {BOX}"));
    for model in [&model, &read(written(&model, Format::Vrml2))] {
        assert_eq!(gltf_node(model, "V1")["extras"], json!({ "description": "Front \"door\"" }));
    }
}

fn pictures(model: &Model) -> Vec<(Side, &[u8])> {
    let pictures = &model.scene.environment.background.as_ref().unwrap().pictures;
    pictures.iter().map(|&(side, image)| (side, &model.scene.images[image].bytes[..])).collect()
}

#[test]
fn the_pictures_of_a_background_go_into_gltf_and_vrml() {
    let red = picture([255, 0, 0], ImageFormat::Png);
    let blue = picture([0, 0, 255], ImageFormat::Jpeg);
    let folder = Folder::new();
    folder.put("red.png", &red).put("blue.jpg", &blue);
    folder.put(
        "a.wrl",
        format!("{V2}Background {{ frontUrl \"red.png\" leftUrl \"red.png\" topUrl \"blue.jpg\" }} {BOX}"),
    );
    let model = folder.open("a.wrl");
    model.save(folder.path("copy.wrl")).unwrap();
    for model in [&model, &folder.open("copy.wrl"), &read(written(&model, Format::Vrml2))] {
        assert_eq!(pictures(model), [(Side::Front, &red[..]), (Side::Left, &red[..]), (Side::Top, &blue[..])]);
        assert_eq!(codes(model), []);
    }
    let root = gltf(&model);
    assert_eq!(root["scenes"][0]["extras"]["background"]["pictures"]["top"], json!({ "image": 1, "name": "blue" }));
    assert_eq!(root["images"][1]["mimeType"], "image/jpeg");
}

#[test]
fn a_picture_outside_the_asset_root_is_left_out_but_a_texture_there_still_fails() {
    let folder = Folder::new();
    let sky = format!("{V2}Background {{ frontUrl \"../sky.png\" }} {BOX}");
    folder.put("sky.png", picture([1, 2, 3], ImageFormat::Png)).put("in/a.wrl", &sky);
    let model = folder.open("in/a.wrl");
    assert_eq!((pictures(&model), codes(&model)), (vec![], vec![WarningCode::MissingFile]));

    let textured = "Shape { appearance Appearance { texture ImageTexture { url \"../sky.png\" } } geometry Box { } }";
    folder.put("in/a.wrl", format!("{sky} {textured}"));
    let error = Model::open(folder.path("in/a.wrl"), &Options::default()).err().unwrap();
    assert_eq!(error.code(), ErrorCode::OutsideAssetRoot);
}
