//! VRML 2.0's nodes and prototypes, against values from the specification.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use wrlconv::scene::{Camera, Light, LightKind, Topology};
use wrlconv::{Model, WarningCode};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";
const SQUARE: &str = "coord Coordinate { point [ 0 0 0, 1 0 0, 1 1 0, 2 0 0 ] } coordIndex [ 0 1 2 -1 1 3 2 ]";
const RGB: &str = "color Color { color [ 1 0 0, 0 1 0, 0 0 1, 1 1 1 ] }";

fn geometry(node: &str) -> Model {
    v2(&format!(
        "Shape {{ appearance Appearance {{ material Material {{ }} texture PixelTexture {{ image 1 1 1 255 }} }} geometry {node} }}"
    ))
}

#[test]
fn groups_draw_what_they_choose() {
    let (small, large) = ("Shape { geometry Box { size 1 1 1 } }", BOX);
    for group in [
        format!("Group {{ children [ {small} {large} ] }}"),
        format!("Switch {{ whichChoice 2 choice [ USE gone {small} {large} ] }}"),
        format!("LOD {{ range [ 9 ] level [ {large} Shape {{ geometry Sphere {{ radius 5 }} }} ] }}"),
        format!("LOD {{ level [ Inline {{ url \"gone.wrl\" }} {large} ] }}"),
        format!("Billboard {{ children {large} }}"),
        format!("Collision {{ children {large} proxy Shape {{ geometry Sphere {{ radius 5 }} }} }}"),
        format!("DEF a DEF b Anchor {{ url \"x\" children {large} }} USE a"),
    ] {
        assert_bounds(&v2(&group), [-1.0; 3], [1.0; 3]);
    }
    assert_eq!(codes(&v2(&format!("Switch {{ choice {large} }}"))), [WarningCode::Empty]);
}

#[test]
fn transforms_nest_and_use_shares_the_mesh() {
    let model = v2(&format!(
        "Transform {{ translation 9 0 0 rotation 0 0 1 {FRAC_PI_2} children DEF a Transform {{ scale 3 1 1 children {BOX} }} }} USE a"
    ));
    assert_bounds(&model, [-3.0, -3.0, -1.0], [10.0, 3.0, 1.0]);
    assert_eq!((names(&model), model.scene.meshes.len()), (vec!["a", "a"], 1));
    let shapes =
        v2("Shape { geometry DEF g Sphere { } } Transform { translation 5 0 0 children Shape { geometry USE g } }");
    assert_eq!((shapes.scene.counts().triangles, shapes.scene.meshes.len()), (1920, 1));
}

#[test]
fn colours_bind_in_all_four_ways() {
    for (fields, expected) in [
        ("", [GREEN, [1.0; 3], BLUE]),
        ("colorIndex [ 3 3 3 -1 0 0 1 ]", [RED, RED, GREEN]),
        ("colorPerVertex FALSE", [GREEN; 3]),
        ("colorPerVertex FALSE colorIndex [ 0 2 ]", [BLUE; 3]),
    ] {
        for set in ["IndexedFaceSet", "IndexedLineSet"] {
            let second = by_x(&v2(&format!("Shape {{ geometry {set} {{ {SQUARE} {RGB} {fields} }} }}"))).remove(1);
            assert_eq!(
                second.colors.iter().map(|color| color.truncate().to_array()).collect::<Vec<_>>(),
                expected,
                "{set} {fields}"
            );
        }
    }
}

#[test]
fn normals_and_texture_coordinates_bind_and_follow_a_turned_face() {
    let second = |fields: &str| by_x(&geometry(&format!("IndexedFaceSet {{ {SQUARE} {fields} }}"))).remove(1);
    let normals = "normal Normal { vector [ 1 0 0, 0 1 0, 0 0 1, -1 0 0 ] }";
    assert_eq!(second(normals).normals, [Vec3::Y, -Vec3::X, Vec3::Z]);
    assert_eq!(second(&format!("{normals} normalIndex [ 0 0 0 -1 2 1 0 ]")).normals, [Vec3::Z, Vec3::Y, Vec3::X]);
    assert_eq!(second(&format!("{normals} normalPerVertex FALSE normalIndex [ 0 3 ]")).normals, [-Vec3::X; 3]);
    let turned =
        second("ccw FALSE texCoord TextureCoordinate { point [ 0 0, .5 .25 ] } texCoordIndex [ 0 0 0 -1 0 1 0 ]");
    assert_near(turned.uv_at([2.0, 0.0, 0.0]), [0.5, 0.25]);
    assert_eq!(
        (turned.area().z, turned.material.double_sided, second("solid FALSE").material.double_sided),
        (-0.5, false, true)
    );
}

#[test]
fn flat_faces_have_normals_only_where_blender_would_lose_a_back_face() {
    assert_eq!(elements(&geometry(&format!("IndexedFaceSet {{ {SQUARE} }}")))[0].normals, []);
    let sheet =
        geometry("IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0 1 2 -1 2 1 0 ] }");
    assert_eq!(elements(&sheet).iter().map(|face| face.normals[0]).collect::<Vec<_>>(), [Vec3::Z, -Vec3::Z]);
}

#[test]
fn lighting_follows_the_tables_of_the_specification() {
    let material = "material Material { diffuseColor 1 0 0 emissiveColor 0 0 1 transparency .5 }";
    let (faces, lines) = (format!("IndexedFaceSet {{ {SQUARE} }}"), format!("IndexedLineSet {{ {SQUARE} }}"));
    for (appearance, geometry, color, unlit) in [
        (String::new(), &faces, [1.0; 4], true),
        (material.into(), &faces, [1.0, 0.0, 0.0, 0.5], false),
        (material.into(), &lines, [0.0, 0.0, 1.0, 0.5], true),
        (format!("{material} texture PixelTexture {{ image 1 1 2 0x80FF }}"), &faces, [1.0, 0.0, 0.0, 1.0], false),
        (format!("{material} texture PixelTexture {{ image 1 1 3 0 }}"), &faces, [1.0, 1.0, 1.0, 0.5], false),
    ] {
        let first = elements(&v2(&format!("Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}")))
            .remove(0);
        assert_eq!((first.colors[0].to_array(), first.material.unlit), (color, unlit), "{appearance}");
    }
}

#[test]
fn a_texture_transform_moves_first() {
    let transform = format!("TextureTransform {{ translation 1 0 center 1 0 rotation {FRAC_PI_2} scale 1 2 }}");
    let model = v2(&format!(
        "Shape {{ appearance Appearance {{ texture PixelTexture {{ image 1 1 1 0 }} textureTransform {transform} }} geometry IndexedFaceSet {{ {SQUARE} }} }}"
    ));
    assert_near(by_x(&model)[1].uv_at([2.0, 0.0, 0.0]), [-1.0, 6.0]);
}

#[test]
fn a_point_set_has_a_colour_for_each_point() {
    let model = v2(&format!("Shape {{ geometry PointSet {{ coord Coordinate {{ point [ 0 0 0, 1 0 0 ] }} {RGB} }} }}"));
    assert_eq!((colors_by_x(&model), elements(&model)[0].topology), (vec![RED, GREEN], Topology::Points));
}

#[test]
fn an_elevation_grid_looks_up() {
    let model = geometry(&format!(
        "ElevationGrid {{ xDimension 3 zDimension 2 xSpacing 2 zSpacing 3 height [ 0 0 0 0 0 1 ] {RGB} colorPerVertex FALSE }}"
    ));
    let cells = by_x(&model);
    assert_bounds(&model, [0.0; 3], [4.0, 1.0, 3.0]);
    assert_eq!((cells[0].area(), colors_by_x(&model)), (Vec3::Y * 6.0, vec![RED, GREEN]));
    assert_near(cells[1].uv_at([4.0, 1.0, 3.0]), [1.0, 1.0]);
}

#[test]
fn an_extrusion_is_closed_and_follows_its_spine() {
    let plain = geometry("Extrusion { }");
    assert_bounds(&plain, [-1.0, 0.0, -1.0], [1.0; 3]);
    assert_faces_outward(&plain, Vec3::Y / 2.0);
    assert_eq!(plain.scene.meshes[0].primitives[0].geometry.points.len(), 8);
    assert_near(elements(&plain)[0].uv_at([1.0, 1.0, -1.0]), [0.25, 1.0]);

    let along_x = geometry("Extrusion { spine [ 0 0 0, 5 0 0, 5 0 0 ] scale [ 1 2 ] endCap FALSE }");
    assert_bounds(&along_x, [0.0, -1.0, -2.0], [5.0, 1.0, 2.0]);
    let turned = geometry(&format!("Extrusion {{ scale 3 1 orientation 0 1 0 {FRAC_PI_2} }}"));
    assert_bounds(&turned, [-1.0, 0.0, -3.0], [1.0, 1.0, 3.0]);
    // At a bend, the section stands square to the line from the joint before to the one after.
    let bent = elements(&geometry("Extrusion { spine [ 0 0 0, 0 4 0, 4 4 0 ] }"));
    let at_bend = Vec3::new(-0.5_f32.sqrt(), 4.0 + 0.5_f32.sqrt(), 1.0);
    assert!(bent.iter().flat_map(|face| &face.points).any(|point| point.abs_diff_eq(at_bend, 1e-5)));
}

#[test]
fn text_is_justified_and_fitted() {
    let bounds = |text: &str, font: &str| {
        geometry(&format!("Text {{ {text} fontStyle FontStyle {{ family [ \"Arial\" \"TYPEWRITER\" ] {font} }} }}"))
            .scene
            .bounds()
            .unwrap()
    };
    let two = "string [ \"HH\" \"H\" ]";
    let plain = bounds(two, "");
    assert!((plain.min.y + 1.0).abs() < 1e-5 && (plain.max.y - 0.729).abs() < 1e-3 && plain.max.x < 1.21);
    assert!(bounds(two, "justify [ \"MIDDLE\" \"MIDDLE\" ]").center().length() < 0.11);
    assert!(bounds(two, "justify [ \"END\" \"BEGIN\" ]").max.max_element() <= 0.0);
    assert!(bounds(two, "leftToRight FALSE").max.x < 0.0 && bounds(two, "topToBottom FALSE").max.y > 1.7);
    assert!((8.0..10.0).contains(&bounds(&format!("{two} length [ 0 10 ]"), "").max.x));
    assert!(bounds(&format!("{two} maxExtent .6"), "").max.x < 0.6);
    let column = bounds("string \"HHH\"", "horizontal FALSE");
    assert!(column.max.y <= 0.0 && column.min.y < -2.5 && column.max.x < 1.0);
}

#[test]
fn viewpoints_lights_and_info_are_kept() {
    let model = v2(&format!("WorldInfo {{ title \"T\" }} Transform {{ translation 1 0 0 children Viewpoint {{ description \"Door\" fieldOfView 1 }} }}
        DEF lamp SpotLight {{ beamWidth .25 cutOffAngle .5 attenuation 0 1 0 intensity .5 }} {BOX}"));
    let (door, world) = named(&model, "Door");
    assert_eq!(
        (door.camera, world.translation),
        (Some(Camera::Perspective { field_of_view: 1.0 }), DVec3::new(1.0, 0.0, 10.0))
    );
    let lamp = Light {
        kind: LightKind::Spot { inner: 0.25, outer: 0.5 },
        color: Vec3::ONE,
        intensity: 0.5,
        attenuation: DVec3::Y,
    };
    assert_eq!(
        (named(&model, "lamp").0.light.as_deref(), &model.scene.properties["title"]),
        (Some(&lamp), &"T".into())
    );
}

#[test]
fn prototypes_nest_and_pass_their_fields_on() {
    let model = v2("PROTO Paint [ field SFColor hue 1 0 0 ] { Material { diffuseColor IS hue } }
        PROTO Row [ field SFColor tint 0 1 0  exposedField MFNode extra [ ]  field SFVec3f at 0 0 0  eventIn SFBool go ] {
            PROTO Ball [ field SFNode look NULL ] { Shape { appearance Appearance { material IS look } geometry Sphere { } } }
            Transform { translation IS at children [ Ball { look Paint { hue IS tint } } Group { children IS extra } ] }
            Shape { geometry Box { size 99 99 99 } }
        }
        Row { }
        DEF second Row { at 5 0 0 tint 0 0 1 extra Transform { translation 5 0 0 children
            Shape { appearance Appearance { material Paint { } } geometry Box { } } } }");
    assert_eq!(colors_by_x(&model), [GREEN, BLUE, RED]);
    assert_bounds(&model, [-1.0; 3], [11.0, 1.0, 1.0]);
    assert_eq!((names(&model), model.warnings.len()), (vec!["Row", "Ball", "second", "Ball"], 0));
}

#[test]
fn names_inside_a_prototype_stay_there() {
    let model = v2(&format!("DEF a {BOX} PROTO P [ ] {{ DEF a Shape {{ geometry Sphere {{ }} }} }} USE a"));
    assert_eq!(model.scene.counts().triangles, 24);
}

#[test]
fn large_shapes_that_are_made_side_by_side_keep_their_order_owners_and_warnings() {
    let strip = |x: usize, last: usize| {
        let points: String = (0..200).map(|n| format!("{x} {} {}, ", n / 2, n % 2)).collect();
        let faces: String = (0..last).map(|n| format!("{n} {} {} -1 ", n + 1, n + 2)).collect();
        format!(
            "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ {faces} ] }} }}"
        )
    };
    // Only the seventh names a point that is not there. The LOD's first level is lost in the same way.
    let part = |x| {
        format!(
            "DEF p{x} Group {{ children [ {} WorldInfo {{ title \"{x}\" }} ] }}\n",
            strip(x, 198 + usize::from(x == 6))
        )
    };
    let lost = "Shape { geometry IndexedFaceSet { coordIndex [ ".to_owned() + &"0 1 2 -1 ".repeat(200) + "] } }";
    let parts: String = (0..1000).map(part).collect();
    let model = v2(&format!("{parts} DEF last LOD {{ level [ {lost} USE p3 ] }}"));
    for (x, root) in model.scene.roots[..1000].iter().enumerate() {
        let geometry = &model.scene.primitives(root)[0].geometry;
        assert_eq!((&root.name, &root.properties["title"]), (&Some(format!("p{x}")), &x.to_string().into()));
        assert_eq!((geometry.points[0].x, geometry.ends.len()), (x as f32, 198));
    }
    assert_eq!(named(&model, "last").0.children[0].mesh, model.scene.roots[3].mesh);
    let [warning] = &model.warnings[..] else { panic!("{:?}", model.warnings) };
    assert_eq!((warning.location.as_ref().unwrap().line, warning.count), (8, 201));
}

#[test]
fn the_first_error_is_reported_even_if_its_shape_is_made_later() {
    let faces = "0 1 2 -1 ".repeat(200);
    let large = format!("IndexedFaceSet {{ coord Coordinate {{ point [ 0 x 0 ] }} coordIndex [ {faces} ] }}");
    let error = failure(format!("{V2}Shape {{ geometry {large} }}\nShape {{ geometry Sphere {{ radius \"a\" }} }}"));
    assert_eq!((error.message(), error.location().unwrap().line), ("expected a number, found `x`", 2));
}

#[test]
fn a_face_that_is_wound_the_other_way_is_not_shaded_from_behind() {
    let model = v2(
        "Shape { geometry IndexedFaceSet { solid FALSE creaseAngle 3.14
        coord Coordinate { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0, -1 0 0.5 ] } coordIndex [ 0 1 2 -1 0 2 3 -1 0 4 3 ] } }",
    );
    assert!(elements(&model).iter().all(|face| face.normals.iter().all(|normal| normal.dot(face.area()) > 0.0)));
}

#[test]
fn a_large_mesh_holds_only_the_points_that_it_uses() {
    let points: String = (0..70_000).map(|x| format!("{x} 0 0,")).collect();
    for first in [0, 1] {
        let lines: String = (first..69_999).map(|from| format!("{from} {} -1 ", from + 1)).collect();
        let set = format!("IndexedLineSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ {lines} ] }}");
        assert_bounds(&v2(&format!("Shape {{ geometry {set} }}")), [first as f32, 0.0, 0.0], [69_999.0, 0.0, 0.0]);
    }
}
