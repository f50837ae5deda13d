//! VRML 1.0's state, grouping, transforms, cameras and lights, against values from the specification.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use wrlconv::scene::{Camera, LightKind, Node};
use wrlconv::{ErrorCode, Model, Options, UpAxis, WarningCode};

use crate::support::*;

const DOT: &str = "PointSet { }";

fn dot(body: &str) -> Element {
    let mut found = elements(&v1(body));
    assert_eq!(found.len(), 1, "{body}");
    found.remove(0)
}

#[test]
fn each_group_lets_out_its_own_part_of_the_state() {
    let inside = "Translation { translation 5 0 0 } Material { diffuseColor 1 0 0 }";
    for name in ["", "DEF a "] {
        for (group, x, color) in [
            (format!("Separator {{ {inside} }}"), 0.0, GREY),
            (format!("WWWAnchor {{ {inside} }}"), 0.0, GREY),
            (format!("TransformSeparator {{ {inside} }}"), 0.0, RED),
            (format!("Group {{ {inside} }}"), 5.0, RED),
            (format!("Switch {{ whichChild -3 {inside} }}"), 5.0, RED),
            (format!("Switch {{ whichChild 1 {inside} }}"), 0.0, RED),
            (format!("Switch {{ whichChild 2 {inside} }}"), 0.0, GREY),
            (format!("Switch {{ {inside} }}"), 0.0, GREY),
            (format!("Switch {{ whichChild 1 Cube {{ }} Switch {{ whichChild -2 {inside} }} }}"), 0.0, RED),
            (format!("LOD {{ range 5 {inside} }}"), 5.0, GREY),
        ] {
            let dot = dot(&format!("{name}{group} {DOT}"));
            assert_eq!((dot.points[0].x, dot.color()), (x, color), "{name}{group}");
        }
    }
}

#[test]
fn use_follows_text_order_and_takes_the_state_where_it_stands() {
    let model = v1("Switch { DEF a Sphere { } Separator { DEF a Cube { } } }
        Material { diffuseColor 1 0 0 } USE a
        DEF step Group { Translation { translation 5 0 0 } } USE a
        USE step Material { diffuseColor 0 0 1 } USE a");
    assert_eq!(colors_by_x(&model), [RED, BLUE]);
    assert_bounds(&model, [-1.0; 3], [11.0, 1.0, 1.0]);
    assert_eq!((model.scene.counts().triangles, model.scene.meshes.len()), (36, 2));
}

#[test]
fn a_mesh_is_shared_when_the_state_that_differs_does_not_matter() {
    let model = v1(
        "DEF a Separator { Material { } Cube { } } Material { diffuseColor 1 0 0 } Scale { scaleFactor 1 2 3 } USE a",
    );
    assert_eq!((names(&model), model.scene.meshes.len()), (vec!["a", "a"], 1));
}

#[test]
fn named_nodes_keep_their_hierarchy_and_unnamed_ones_merge() {
    let model = v1(
        "DEF car Separator { Translation { translation 1 2 3 } Cube { } Separator { Sphere { } } DEF wheel Cylinder { } }",
    );
    let (car, world) = named(&model, "car");
    assert_eq!((world.translation, model.scene.primitives(car).len()), (DVec3::new(1.0, 2.0, 3.0), 1));
    assert_eq!((car.children[0].name.as_deref(), model.scene.counts().objects), (Some("wheel"), 2));
}

#[test]
fn a_cycle_is_cut_and_a_recursive_lod_takes_its_first_real_level() {
    let cycle = v1("DEF a Separator { Cube { } USE a }");
    assert_eq!((cycle.scene.counts().triangles, codes(&cycle)), (12, vec![WarningCode::Cycle]));
    let lod = v1("DEF a LOD { Group { Scale { scaleFactor .5 .5 .5 } USE a USE a } Cube { } Sphere { } }");
    assert_eq!(lod.scene.counts().triangles, 12);
    assert_bounds(&lod, [-1.0; 3], [1.0; 3]);
}

#[test]
fn the_last_transform_acts_first() {
    for (transforms, expected) in [
        (
            format!(
                "Translation {{ translation 0 0 5 }} Rotation {{ rotation 0 0 9 {FRAC_PI_2} }} Scale {{ scaleFactor 2 1 1 }}"
            ),
            [0.0, 2.0, 5.0],
        ),
        (format!("Transform {{ center 1 1 0 rotation 0 0 1 {FRAC_PI_2} translation 0 0 1 }}"), [2.0, 1.0, 1.0]),
        ("Transform { scaleFactor 3 1 1 scaleOrientation 0 0 1 0.7853982 }".into(), [2.0, 1.0, 0.0]),
        ("MatrixTransform { matrix 1 2 0 0  0 1 0 0  0 0 1 0  7 8 9 1 }".into(), [8.0, 10.0, 9.0]),
        ("Rotation { rotation 0 0 0 1 }".into(), [1.0, 0.0, 0.0]),
    ] {
        for shape in [DOT.into(), format!("DEF a Separator {{ DEF b {DOT} }}")] {
            assert_near(dot(&format!("Coordinate3 {{ point 1 0 0 }} {transforms} {shape}")).points[0], expected);
        }
    }
}

#[test]
fn shear_and_mirroring_keep_faces_and_normals_outward_in_every_format() {
    for matrix in ["-1 0 0 0  0 2 0 0  0 0 1 0", "1 0 0 0  2 1 0 0  0 0 1 0", "0 1 0 0  1 3 0 0  0 0 1 0"] {
        for shape in ["Cube { }", "DEF a Separator { Rotation { rotation 1 1 0 1 } DEF b Cube { } }"] {
            let model = v1(&format!("MatrixTransform {{ matrix {matrix} 0 0 0 1 }} {shape}"));
            for model in [read(written(&model, wrlconv::Format::Vrml2)), model] {
                assert_faces_outward(&model, Vec3::ZERO);
                elements(&model).iter().for_each(|face| assert_near(face.normals[0], face.area().normalize().into()));
            }
        }
    }
}

#[test]
fn up_and_scale_apply_to_any_model() {
    let text = format!("{V1}Coordinate3 {{ point 1 2 3 }} {DOT} DEF a {DOT}");
    let model = checked(Model::from_bytes(text, &Options { up: Some(UpAxis::Z), scale: 10.0, ..Options::default() }));
    assert_bounds(&model, [10.0, 30.0, -20.0], [10.0, 30.0, -20.0]);
}

#[test]
fn links_and_info_become_properties() {
    let model = v1(
        r#"DEF Title Info { string "Map" } WWWAnchor { name "outer" Cube { } WWWAnchor { name "inner" description "In" Cone { } } }"#,
    );
    let outer = &model.scene.roots[0];
    assert_eq!((&model.scene.properties["Title"], &outer.properties["url"]), (&"Map".into(), &"outer".into()));
    assert_eq!(
        serde_json::json!(outer.children[0].properties),
        serde_json::json!({ "url": "inner", "description": "In" })
    );
}

#[test]
fn extension_nodes_stand_in_or_are_skipped() {
    let model = v1(
        r#"Shiny { fields [ MFString isA, MFColor diffuseColor, SFFloat Gloss ] isA [ "Other", "Material" ] diffuseColor 1 0 0 Gloss 2 }
        Odd { text "}" child Cube { } list [ Cube { } ] } Cube { mirror 1 }"#,
    );
    assert_eq!((colors_by_x(&model), model.scene.counts().triangles), (vec![RED], 12));
    assert_eq!(codes(&model), [WarningCode::UnknownNode, WarningCode::UnknownField]);
}

#[test]
fn a_file_that_draws_nothing_fails_only_if_something_was_lost() {
    assert_eq!(codes(&v1("")), [WarningCode::Empty]);
    assert_eq!(codes(&v1("Sound { } Switch { Cube { } }")), [WarningCode::Environment, WarningCode::Empty]);
    for lost in
        ["NurbsSurface { }", "USE nothing", "WWWInline { name gone.wrl }", "IndexedFaceSet { coordIndex [ 0, 1, 2 ] }"]
    {
        assert_eq!(failure(format!("{V1}{lost}")).code(), ErrorCode::NothingLeft, "{lost}");
    }
}

/// The node, where it stands and where it faces.
fn aimed<'m>(model: &'m Model, name: &str) -> (&'m Node, Vec3, Vec3) {
    let (node, world) = named(model, name);
    (node, world.translation.as_vec3(), -world.matrix3.z_axis.as_vec3())
}

#[test]
fn every_camera_under_a_switch_is_kept() {
    let model = v1(&format!("Scale {{ scaleFactor 2 2 2 }} Switch {{ whichChild 0 DEF a PerspectiveCamera {{ heightAngle 1 }}
        Separator {{ Translation {{ translation 1 0 0 }} DEF b OrthographicCamera {{ height 3 orientation 0 1 0 {FRAC_PI_2} }} Cube {{ }} }} }}"));
    let (node, position, direction) = aimed(&model, "a");
    assert_eq!(
        (node.camera, position, direction),
        (Some(Camera::Perspective { field_of_view: 1.0 }), Vec3::Z * 2.0, -Vec3::Z)
    );
    let (node, position, direction) = aimed(&model, "b");
    assert!(matches!(node.camera, Some(Camera::Orthographic { height }) if (height - 6.0).abs() < 1e-6));
    assert_near(position, [2.0, 0.0, 2.0]);
    assert_near(direction, [-1.0, 0.0, 0.0]);
    assert_eq!(model.scene.counts().triangles, 0);
}

#[test]
fn lights_have_their_defaults_and_follow_the_transform() {
    let model =
        v1("Translation { translation 0 5 0 } DEF point PointLight { intensity 3 } DEF off PointLight { on FALSE }
        DEF sun DirectionalLight { direction 0 -2 0 color 1 0 0 } DEF spot SpotLight { cutOffAngle .5 } Cube { }");
    assert_eq!((names(&model), codes(&model)), (vec!["point", "sun", "spot"], vec![WarningCode::BadValue]));
    let light = |name| {
        let (node, position, direction) = aimed(&model, name);
        (*node.light.clone().unwrap(), position, direction)
    };
    assert_eq!((light("point").0.intensity, light("point").1), (1.0, Vec3::new(0.0, 5.0, 1.0)));
    assert_eq!(light("sun").0.color, Vec3::X);
    assert_near(light("sun").2, [0.0, -1.0, 0.0]);
    assert_eq!(light("spot").0.kind, LightKind::Spot { inner: 0.5, outer: 0.5 });
}
