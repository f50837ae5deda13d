//! What X3D's header and its UNIT statement change.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use wrlconv::Model;
use wrlconv::scene::{Camera, LightKind, Property};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";

fn x3d(version: &str, body: &str) -> Model {
    read(format!("#X3D V{version} utf8\nPROFILE Immersive\n{body}"))
}

fn in_degrees(body: &str) -> Model {
    x3d("3.3", &format!("UNIT angle degree 0.017453292519943295\n{body}"))
}

fn cone(model: &Model) -> [f32; 2] {
    match model.scene.walk().find_map(|(node, _)| node.light.as_ref().map(|light| light.kind)) {
        Some(LightKind::Spot { inner, outer }) => [inner as f32, outer as f32],
        _ => panic!("there is no spot"),
    }
}

fn textured_triangle(transform: &str) -> String {
    format!(
        "Shape {{
            appearance Appearance {{ texture PixelTexture {{ image 1 1 3 0xff0000 }} textureTransform {transform} }}
            geometry IndexedFaceSet {{
                coord Coordinate {{ point [ 0 0 0, 1 0 0, 0 1 0 ] }}
                texCoord TextureCoordinate {{ point [ 0 0, 1 0, 0 1 ] }}
                coordIndex [ 0 1 2 ]
            }}
        }}"
    )
}

#[test]
fn an_extrusion_turns_by_the_files_angles() {
    let section = "crossSection [ 2 .1, 2 -.1, -2 -.1, -2 .1, 2 .1 ]";
    let model = in_degrees(&format!("Shape {{ geometry Extrusion {{ {section} orientation [ 0 1 0 90 ] }} }}"));
    assert_bounds(&model, [-0.1, 0.0, -2.0], [0.1, 1.0, 2.0]);
}

#[test]
fn a_texture_turns_by_the_files_angles_at_rest_and_in_motion() {
    let model = in_degrees(&textured_triangle("TextureTransform { rotation 90 }"));
    assert_near(elements(&model)[0].uv_at([1.0, 0.0, 0.0]), [0.0, 1.0]);

    let motion = "DEF c TimeSensor { loop TRUE } DEF i ScalarInterpolator { key [ 0 1 ] keyValue [ 0 90 ] }
        ROUTE c.fraction_changed TO i.set_fraction ROUTE i.value_changed TO t.rotation";
    let model = in_degrees(&(textured_triangle("DEF t TextureTransform { }") + motion));
    let track = &elements(&model)[0].material.tracks[0];
    assert_eq!(track.property, Property::UvRotation);
    assert_near([track.keys.values[0], track.keys.values[1]], [0.0, FRAC_PI_2 as f32]);
}

#[test]
fn a_crease_follows_the_files_angles() {
    let right_angles = [
        "IndexedFaceSet { coord Coordinate { point [ 0 0 0, 0 1 0, -1 0 0, 0 0 1 ] } coordIndex [ 0 1 2 -1 0 3 1 ]",
        "ElevationGrid { xDimension 3 zDimension 2 height [ 0 1 0 0 1 0 ]",
        "Extrusion { beginCap FALSE endCap FALSE",
    ];
    for geometry in right_angles {
        let is_smooth = |degrees: u32| {
            let model = in_degrees(&format!("Shape {{ geometry {geometry} creaseAngle {degrees} }} }}"));
            elements(&model)
                .iter()
                .any(|face| face.normals.iter().any(|normal| normal.angle_between(face.area()) > 0.1))
        };
        assert!(!is_smooth(30) && is_smooth(100), "{geometry}");
    }
}

#[test]
fn views_and_beams_follow_the_files_angles_and_their_defaults_do_not() {
    let field_of_view = |model: &Model| match model.scene.walk().find_map(|(node, _)| node.camera) {
        Some(Camera::Perspective { field_of_view }) => [field_of_view as f32],
        _ => panic!("there is no camera"),
    };
    let written =
        in_degrees(&format!("{BOX} Viewpoint {{ fieldOfView 20 }} SpotLight {{ cutOffAngle 20 beamWidth 10 }}"));
    assert_near(field_of_view(&written), [0.349_066]);
    assert_near(cone(&written), [0.174_533, 0.349_066]);
    assert_eq!(codes(&written), []);

    let unwritten = in_degrees(&format!("{BOX} Viewpoint {{ }} SpotLight {{ }}"));
    assert_near(field_of_view(&unwritten), [FRAC_PI_4 as f32]);
    assert_near(cone(&unwritten), [FRAC_PI_4 as f32, FRAC_PI_2 as f32]);
}

#[test]
fn defaults_follow_the_version() {
    let body = format!("{BOX} SpotLight {{ }} NavigationInfo {{ }}");
    for (model, angles, way_to_move) in [
        (v2(&body), [FRAC_PI_4, FRAC_PI_4], "WALK"),
        (x3d("3.2", &body), [FRAC_PI_4, FRAC_PI_4], "EXAMINE"),
        (x3d("3.3", &body), [FRAC_PI_4, FRAC_PI_2], "EXAMINE"),
        (x3d("4.0", &body), [3.0 * PI / 16.0, FRAC_PI_2], "EXAMINE"),
    ] {
        assert_near(cone(&model), angles.map(|angle| angle as f32));
        assert_eq!(model.scene.environment.navigation.as_ref().unwrap().types, [way_to_move, "ANY"]);
    }
}

#[test]
fn from_version_4_a_texture_multiplies_the_material() {
    let body = "Shape { geometry Box { } appearance Appearance {
        material Material { diffuseColor 1 0 0 transparency .5 }
        texture PixelTexture { image 2 1 4 0xffffff80 0x00ff00ff }
    } }";
    assert_near(elements(&x3d("3.3", body))[0].colors[0], [1.0; 4]);
    assert_near(elements(&x3d("4.0", body))[0].colors[0], [1.0, 0.0, 0.0, 0.5]);
}
