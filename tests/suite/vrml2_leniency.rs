//! VRML 2.0 as people really write it: what is repaired, and what must not be misread.

use glam::Vec3;
use image::ImageFormat::Gif;
use wrlconv::WarningCode::{self, BadGeometry, BadValue, MissingFile, Repaired, UndefinedName, UnknownField};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";

#[test]
fn a_box_survives_what_is_wrong_around_it() {
    let humanoid = "PROTO Humanoid [ field MFNode body [ ] field MFNode joints [ ] field MFNode views [ ] ] { Group { children IS views } }";
    let cases: [(String, &[WarningCode]); 7] = [
        ("Transform { children Box { } }".into(), &[Repaired]),
        (format!("{humanoid} Humanoid {{ body DEF hip {BOX} joints [ USE hip ] }}"), &[Repaired]),
        (format!("PROTO Crate [ ] {{ WorldInfo {{ }} {BOX} }} Crate {{ }}"), &[Repaired]),
        (
            format!("EXTERNPROTO Holder [ field MFNode children ] \"urn:x\" Holder {{ children {BOX} }}"),
            &[MissingFile, Repaired],
        ),
        (format!("Group {{ choice [ ] children {BOX} }}"), &[UnknownField]),
        (format!("Transform {{ level 3 children {BOX} }}"), &[UnknownField]),
        (format!("Shape {{ geometry ElevationGrid {{ xDimension -2 zDimension 2 }} }} {BOX}"), &[BadGeometry]),
    ];
    for (body, warnings) in cases {
        let model = v2(&body);
        assert_eq!((model.scene.counts().triangles, &codes(&model)[..]), (12, warnings), "{body}");
        assert_bounds(&model, [-1.0; 3], [1.0; 3]);
    }
}

#[test]
fn unused_nodes_stay_undrawn_if_the_file_draws_anything_else() {
    let model = v2(&format!("PROTO Crate [ ] {{ {BOX} Shape {{ geometry Sphere {{ }} }} }} Crate {{ }}"));
    assert_eq!((model.scene.counts().triangles, codes(&model)), (12, vec![]));
}

#[test]
fn an_is_to_an_event_leaves_the_value_and_one_to_nothing_warns() {
    let lamp = format!(
        "PROTO Lamp [ eventIn SFVec3f move ] {{ Transform {{ translation 10 0 0 translation IS move children {BOX} }} }} Lamp {{ }}"
    );
    assert_bounds(&v2(&lamp), [9.0, -1.0, -1.0], [11.0, 1.0, 1.0]);
    assert_eq!(codes(&v2(&lamp)), []);
    assert_eq!(codes(&v2(&lamp.replace("IS move", "IS mvoe"))), [UndefinedName]);
}

#[test]
fn the_next_url_is_tried_and_a_prototype_looks_beside_its_instance_first() {
    let folder = Folder::new();
    folder
        .put("lib/old.wrl", format!("{V2}PROTO Other [ ] {{ Group {{ }} }}"))
        .put("lib/broken.wrl", format!("{V2}Shape {{ 1 }} {BOX}"));
    folder
        .put("lib/new.wrl", format!("{V2}PROTO Holder [ ] {{ Inline {{ url [ \"lib/broken.wrl\" \"part.wrl\" ] }} }}"));
    folder
        .put("lib/part.wrl", format!("{V2}{BOX}"))
        .put("part.wrl", format!("{V2}Shape {{ geometry Box {{ size 8 8 8 }} }}"));
    folder.put(
        "a.wrl",
        format!("{V2}EXTERNPROTO Holder [ ] [ \"lib/old.wrl#Holder\" \"lib/new.wrl#Holder\" ] Holder {{ }}"),
    );
    assert_bounds(&folder.open("a.wrl"), [-4.0; 3], [4.0; 3]);
}

#[test]
fn a_failure_lists_every_cause() {
    let error = failure(format!("{V2}Inline {{ url \"gone.wrl\" }} Gizmo {{ }} USE nothing"));
    assert!(["gone.wrl", "Gizmo", "`nothing`"].iter().all(|cause| error.message().contains(cause)), "{error}");
}

#[test]
fn a_movie_shows_the_first_frame_of_a_gif_and_a_missing_texture_keeps_its_name() {
    let folder = Folder::new();
    let textured =
        |texture: &str| format!("{V2}Shape {{ appearance Appearance {{ texture {texture} }} geometry Box {{ }} }}");
    let model = folder
        .put("red.gif", picture([255, 0, 0], Gif))
        .put("a.wrl", textured("MovieTexture { url \"red.gif\" }"))
        .open("a.wrl");
    assert_eq!((model.scene.images.len(), codes(&model)), (1, vec![WarningCode::Animation]));
    let model = folder.put("a.wrl", textured("ImageTexture { url \"maps/oak.jpg\" }")).open("a.wrl");
    assert_eq!(model.scene.materials[0].missing_texture.as_deref(), Some("maps/oak.jpg"));
}

#[test]
fn one_colour_serves_all_faces_and_colours_out_of_range_warn() {
    let colored = |colors: &str| {
        v2(&format!(
            "Shape {{ geometry IndexedFaceSet {{ color Color {{ color [ {colors} ] }} colorPerVertex FALSE
            coord Coordinate {{ point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0 ] }} coordIndex [ 0 1 2 -1 0 2 3 ] }} }}"
        ))
    };
    assert_eq!((colors_by_x(&colored("1 0 0")), codes(&colored("1 0 0"))), (vec![RED], vec![]));
    assert_eq!(codes(&colored("255 0 0, 0 128 0")), [BadValue]);
}

#[test]
fn a_grey_texture_does_not_dim_what_a_material_gives_off() {
    let model = v2("Shape { appearance Appearance { material Material { diffuseColor 0 0 0 emissiveColor 1 0 0 }
        texture PixelTexture { image 1 1 1 0x00 } } geometry Box { } }");
    assert_eq!((model.scene.materials[0].emissive, model.scene.materials[0].unlit), (Vec3::X, false));
}

#[test]
fn the_viewer_starts_from_the_inputs_own_viewpoint_sky_and_fog() {
    let folder = Folder::new();
    folder.put("inner.wrl", format!("{V2}DEF Inner Viewpoint {{ }} Background {{ skyColor 1 0 0 }} {BOX}"));
    folder.put(
        "a.wrl",
        format!(
            "{V2}Inline {{ url \"inner.wrl\" }} DEF Entry Viewpoint {{ }} NavigationInfo {{ headlight FALSE }}
        Background {{ skyColor [ 0 0 1, 0 1 0 ] skyAngle [ 1 2 ] }} Background {{ }} Fog {{ visibilityRange 9 }}"
        ),
    );
    let model = folder.open("a.wrl");
    let cameras: Vec<_> = model
        .scene
        .walk()
        .filter(|(node, _)| node.camera.is_some())
        .map(|(node, _)| node.name.clone().unwrap())
        .collect();
    assert_eq!((cameras, codes(&model)), (vec!["Entry".to_owned(), "Inner".to_owned()], vec![]));
    let environment = model.scene.environment.clone();
    let sky = environment.background.unwrap();
    assert_eq!((sky.sky_colors, sky.sky_angles), (vec![Vec3::Z, Vec3::Y], vec![1.0]));
    assert_eq!((environment.fog.unwrap().visibility_range, environment.navigation.unwrap().headlight), (9.0, false));
}

#[test]
fn the_unit_of_each_x3d_file_counts() {
    let folder = Folder::new();
    let in_unit = |metres: f32, body: &str| format!("#X3D V3.3 utf8\nPROFILE Full\nUNIT length own {metres}\n{body}");
    folder.put("inner.x3dv", in_unit(0.01, BOX));
    folder.put("a.wrl", in_unit(2.0, "Transform { translation 1 0 0 children Inline { url \"inner.x3dv\" } }"));
    assert_bounds(&folder.open("a.wrl"), [1.99, -0.01, -0.01], [2.01, 0.01, 0.01]);
}
