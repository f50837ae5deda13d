//! VRML 1.0's shapes, bindings, normals, textures and text, against values from the specification.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use glam::{Vec2, Vec3};
use wrlconv::scene::Opacity;
use wrlconv::{Model, WarningCode};

use crate::support::*;

/// Two triangles that share an edge, the first on the left.
const POINTS: &str = "Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0, 2 0 0 ] }";
const FACES: &str = "coordIndex [ 0, 1, 2, -1, 1, 3, 2, -1 ]";
const WHITE_PIXEL: &str = "Texture2 { image 1 1 3 0xFFFFFF }";

/// Materials whose red tells their index.
fn numbered(count: usize) -> String {
    format!("Material {{ diffuseColor [ {} ] }}", (0..count).map(|index| format!("0.{index} 0 1,")).collect::<String>())
}

fn slots(model: &Model) -> Vec<Vec<u8>> {
    by_x(model)
        .iter()
        .map(|element| element.colors.iter().map(|color| (color.x * 10.0).round() as u8).collect())
        .collect()
}

#[test]
fn materials_bind_to_faces() {
    for (count, binding, list, expected) in [
        (6, "OVERALL", "[ 5, 4 ]", [[0, 0, 0], [0, 0, 0]]),
        (6, "DEFAULT", "-1", [[0, 0, 0], [0, 0, 0]]),
        (6, "PER_FACE", "[ 5, 4 ]", [[0, 0, 0], [1, 1, 1]]),
        (6, "PER_PART_INDEXED", "[ 5, 4 ]", [[5, 5, 5], [4, 4, 4]]),
        (6, "PER_FACE_INDEXED", "-1", [[0, 0, 0], [1, 1, 1]]),
        (6, "PER_FACE_INDEXED", "[ 3 ]", [[3, 3, 3], [3, 3, 3]]),
        (4, "PER_FACE_INDEXED", "[ 5, 2 ]", [[1, 1, 1], [2, 2, 2]]),
        (6, "PER_VERTEX", "-1", [[0, 1, 2], [3, 4, 5]]),
        (4, "PER_VERTEX", "-1", [[0, 1, 2], [1, 3, 2]]),
        (6, "PER_VERTEX_INDEXED", "-1", [[0, 1, 2], [1, 3, 2]]),
        (6, "PER_VERTEX_INDEXED", "[ 5, 4, 3, -1, 0, 0, 1, -1 ]", [[5, 4, 3], [0, 0, 1]]),
        (6, "PER_VERTEX_INDEXED", "[ 5, 4, 3, 0, 0, 1 ]", [[5, 4, 3], [0, 0, 1]]),
    ] {
        let shape = format!("MaterialBinding {{ value {binding} }} IndexedFaceSet {{ {FACES} materialIndex {list} }}");
        assert_eq!(slots(&v1(&format!("{POINTS} {} {shape}", numbered(count)))), expected, "{shape}");
    }
}

#[test]
fn materials_bind_to_lines_and_points() {
    let draw =
        |binding, shape| slots(&v1(&format!("{POINTS} {} MaterialBinding {{ value {binding} }} {shape}", numbered(6))));
    let lines = "IndexedLineSet { coordIndex [ 0, 1, 2, -1, 2, 3 ] }";
    assert_eq!(draw("PER_PART", lines), [[0, 0], [1, 1], [2, 2]]);
    assert_eq!(draw("PER_FACE", lines), [vec![0, 0, 0], vec![1, 1]]);
    assert_eq!(draw("PER_VERTEX", lines), [vec![0, 1, 2], vec![3, 4]]);
    assert_eq!(draw("PER_VERTEX", "PointSet { startIndex 2 numPoints 2 }"), [[2], [3]]);
}

#[test]
fn materials_bind_to_the_parts_of_solids() {
    let slot_facing = |binding, shape, direction: Vec3| {
        let model = v1(&format!("{} MaterialBinding {{ value {binding} }} {shape}", numbered(6)));
        let facing = |face: &Element| face.area().normalize().dot(direction);
        (elements(&model).into_iter().max_by(|a, b| facing(a).total_cmp(&facing(b))).unwrap().color()[0] * 10.0).round()
            as u8
    };
    let sides = [Vec3::Z, -Vec3::Z, -Vec3::X, Vec3::X, Vec3::Y, -Vec3::Y];
    assert_eq!(sides.map(|side| slot_facing("PER_FACE", "Cube { }", side)), [0, 1, 2, 3, 4, 5]);
    assert_eq!(sides.map(|side| slot_facing("PER_PART_INDEXED", "Cylinder { }", side)), [0, 0, 0, 0, 1, 2]);
    assert_eq!(sides.map(|side| slot_facing("PER_FACE", "Cylinder { }", side)), [0; 6]);
    assert_eq!(sides.map(|side| slot_facing("PER_PART", "Cone { }", side)), [0, 0, 0, 0, 0, 1]);
    assert_eq!(slot_facing("PER_PART", "Cylinder { parts BOTTOM }", -Vec3::Y), 2);
}

#[test]
fn a_short_field_holds_its_last_value_within_a_cycle() {
    let model = v1(
        "Material { diffuseColor [ 0 0 1, .1 0 1, .2 0 1 ] transparency [ 0, .5 ] } MaterialBinding { value PER_PART }
        Coordinate3 { point [ 0 0 0, 1 0 0, 2 0 0, 3 0 0 ] } PointSet { }",
    );
    assert_eq!(slots(&model), [[0], [1], [2], [0]]);
    assert_eq!(by_x(&model).iter().map(|dot| dot.colors[0].w).collect::<Vec<_>>(), [1.0, 0.5, 0.5, 1.0]);
    assert_eq!(codes(&model), [WarningCode::TooFewValues]);
}

#[test]
fn few_colours_are_materials_and_many_are_vertex_colours() {
    let draw = |count: usize| {
        let colors: String = (0..count).map(|index| format!("{} 0 1,", index as f32 / 2000.0)).collect();
        let faces = "0, 1, 2, -1,".repeat(count);
        v1(&format!(
            "{POINTS} Material {{ diffuseColor [ {colors} ] }} MaterialBinding {{ value PER_FACE }} IndexedFaceSet {{ coordIndex [ {faces} ] }}"
        ))
    };
    assert_eq!([64, 65].map(|count| draw(count).scene.materials.len()), [64, 1]);
    assert_near(elements(&draw(65))[64].color(), [0.032, 0.0, 1.0]);

    let shapes: String = (0..2000)
        .map(|index| format!("Material {{ diffuseColor {} 0 1 }} Cube {{ }}", index as f32 / 2000.0))
        .collect();
    let model = v1(&shapes);
    assert_eq!(model.scene.materials.len(), 1025);
    assert_near(elements(&model).last().unwrap().color(), [0.9995, 0.0, 1.0]);
}

#[test]
fn materials_keep_their_terms_and_emissive_ones_get_a_colour() {
    let material = |fields: &str| {
        v1(&format!("Material {{ specularColor 1 1 1 }} Material {{ {fields} }} Cube {{ }}")).scene.materials[0].clone()
    };
    let full = material("ambientColor 0 0 1 specularColor 0 1 0 emissiveColor 1 0 0 shininess 40 transparency .25");
    assert_eq!(
        (full.ambient, full.specular, full.emissive, full.shininess, full.alpha),
        (Vec3::Z, Vec3::Y, Vec3::X, 1.0, 0.75)
    );
    assert_eq!(material("").specular, Vec3::ZERO);
    for fields in [
        "ambientColor [] diffuseColor [] specularColor [] emissiveColor 1 0 0",
        "diffuseColor 0 0 0 emissiveColor 1 0 0",
    ] {
        assert_eq!((material(fields).color, material(fields).unlit), (Vec3::X, true));
    }
}

#[test]
fn solids_have_their_size_and_face_outward() {
    for (shape, half, area) in [
        ("Cube { width 2 height 4 depth 6 }", [1.0, 2.0, 3.0], 88.0),
        ("Sphere { radius -2 }", [2.0; 3], 16.0 * PI),
        ("Cone { bottomRadius 3 height 4 }", [3.0, 2.0, 3.0], 24.0 * PI),
        ("Cylinder { radius 1 height 6 }", [1.0, 3.0, 1.0], 14.0 * PI),
        ("Cylinder { parts ( SIDES|TOP ) }", [1.0; 3], 5.0 * PI),
    ] {
        let model = v1(shape);
        assert_bounds(&model, half.map(|length| -length), half);
        assert_faces_outward(&model, Vec3::ZERO);
        assert!(
            (elements(&model).iter().map(|face| face.area().length()).sum::<f32>() / area - 1.0).abs() < 0.01,
            "{shape}"
        );
    }
}

#[test]
fn hints_set_the_winding_and_the_sides() {
    for (hints, front, double_sided) in [
        ("", 1.0, true),
        ("shapeType SOLID", 1.0, true),
        ("vertexOrdering CLOCKWISE", -1.0, true),
        ("vertexOrdering CLOCKWISE shapeType SOLID", -1.0, false),
        ("vertexOrdering COUNTERCLOCKWISE shapeType SOLID", 1.0, false),
    ] {
        for face in elements(&v1(&format!("ShapeHints {{ {hints} }} {POINTS} IndexedFaceSet {{ {FACES} }}"))) {
            assert_eq!(
                (face.area().z * 2.0, face.normals[0].z, face.material.double_sided),
                (front, front, double_sided),
                "{hints}"
            );
        }
    }
}

#[test]
fn an_edge_is_smooth_below_the_crease_angle() {
    let normals_on_ridge = |hints: &str, fold: f32| {
        let points = format!("Coordinate3 {{ point [ 0 0 0, 1 0 0, 1 1 0, {} 0 {} ] }}", 1.0 + fold.cos(), -fold.sin());
        let faces = by_x(&v1(&format!("{hints} {points} IndexedFaceSet {{ {FACES} }}")));
        [faces[0].normals[1], faces[1].normals[0]]
    };
    let tilted = |angle: f32| [angle.sin(), 0.0, angle.cos()];
    for (hints, fold, expected) in [
        ("", 0.49, [0.245, 0.245]),
        ("", 0.51, [0.0, 0.51]),
        ("ShapeHints { creaseAngle 9 }", FRAC_PI_2, [PI / 4.0; 2]),
    ] {
        normals_on_ridge(hints, fold)
            .into_iter()
            .zip(expected)
            .for_each(|(normal, angle)| assert_near(normal, tilted(angle)));
    }
}

#[test]
fn a_smooth_fan_stays_apart_from_the_cap_at_its_point() {
    let count = 50_000;
    let rim: String = (0..count)
        .map(|at| (at as f32 / count as f32 * 2.0 * PI).sin_cos())
        .map(|(x, z)| format!("{} 0 {},", 1e3 * x, 1e3 * z))
        .collect();
    let fan: String = (0..count).map(|at| format!("0, {}, {}, -1,", at + 1, (at + 1) % count + 1)).collect();
    let cap: String = (1..=count).rev().map(|point| format!("{point},")).collect();
    let faces = elements(&v1(&format!(
        "Coordinate3 {{ point [ 0 1000 0, {rim} ] }} IndexedFaceSet {{ coordIndex [ {fan} {cap} ] }}"
    )));
    assert!(faces[7].normals[0].abs_diff_eq(Vec3::Y, 1e-2) && (faces[7].normals[1].y - FRAC_1_SQRT_2).abs() < 1e-2);
    assert!(faces[count].normals.iter().all(|&normal| normal.abs_diff_eq(-Vec3::Y, 1e-6)));
}

#[test]
fn given_normals_bind_and_too_few_are_generated() {
    let draw = |vectors, binding, list| {
        let shape = format!("NormalBinding {{ value {binding} }} IndexedFaceSet {{ {FACES} normalIndex {list} }}");
        let model = v1(&format!("{POINTS} Normal {{ vector [ {vectors} ] }} {shape}"));
        (by_x(&model).remove(1).normals, codes(&model))
    };
    let [x, y, z] = Vec3::AXES;
    assert_eq!(draw("2 0 0, 0 1 0, 1 0 0, 0 -1 0", "DEFAULT", "-1"), (vec![y, -y, x], vec![]));
    assert_eq!(draw("2 0 0, 0 1 0", "OVERALL", "-1"), (vec![x; 3], vec![]));
    assert_eq!(draw("2 0 0, 0 1 0", "PER_FACE", "[ 1, 0 ]"), (vec![y; 3], vec![]));
    assert_eq!(draw("2 0 0, 0 1 0", "PER_FACE_INDEXED", "[ 1, 0 ]"), (vec![x; 3], vec![]));
    assert_eq!(draw("2 0 0", "PER_PART", "-1"), (vec![z; 3], vec![WarningCode::TooFewValues]));
    assert_eq!(draw("2 0 0, nan 0 0", "PER_FACE", "-1"), (vec![z; 3], vec![WarningCode::BadValue]));
}

#[test]
fn bad_faces_go_and_the_rest_keep_their_colours() {
    let faces = "0, 1, 9, -1,  0, 1, -1,  0, 1, 1, 2, 0, -1, -1,  0, 1, 4, -1,  1, 3, 2";
    let points = "Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0, 2 0 0, 1.#INF00 0 0 ] }";
    let model = v1(&format!(
        "{points} {} MaterialBinding {{ value PER_FACE }} IndexedFaceSet {{ coordIndex [ {faces} ] }}",
        numbered(6)
    ));
    assert_eq!(slots(&model), [[2, 2, 2], [4, 4, 4]]);
    assert_eq!(
        model.warnings.iter().map(|warning| (warning.code, warning.count)).collect::<Vec<_>>(),
        [2, 1, 1].map(|n| (WarningCode::BadGeometry, n))
    );
}

#[test]
fn pixels_run_from_the_bottom_and_grey_multiplies_where_colour_replaces() {
    for (image, top_left, color, opacity) in [
        ("1 2 1 0x00 0x80", [128, 128, 128, 255], [1.0, 0.0, 0.0, 0.5], Opacity::Solid),
        ("1 2 2 0x00FF 0x8040", [128, 128, 128, 64], [1.0, 0.0, 0.0, 0.5], Opacity::Blended),
        ("1 2 3 0xFF0000 255", [0, 0, 255, 255], [1.0, 1.0, 1.0, 0.5], Opacity::Solid),
        ("1 2 4 0xFF000000 0xFFFF00FF", [255, 255, 0, 255], [1.0; 4], Opacity::CutOut),
    ] {
        let model = v1(&format!(
            "Material {{ diffuseColor 1 0 0 transparency .5 }} Texture2 {{ image {image} wrapS CLAMP }} Cube {{ }}"
        ));
        let (face, image) = (&elements(&model)[0], &model.scene.images[0]);
        assert_eq!(image::load_from_memory(&image.bytes).unwrap().to_rgba8()[(0, 0)].0, top_left);
        assert_eq!(
            (face.colors[0].to_array(), image.opacity, face.material.texture.unwrap().repeat),
            (color, opacity, [false, true])
        );
    }
    assert_eq!(v1(&format!("{WHITE_PIXEL} Texture2 {{ filename \"\" }} Cube {{ }}")).scene.images, []);
}

#[test]
fn texture_coordinates_are_given_or_follow_the_box_and_are_transformed() {
    let uv = |before: &str, list| {
        let points = "Coordinate3 { point [ 0 0 0, 0 0 4, 0 2 4 ] }";
        elements(&v1(&format!(
            "{WHITE_PIXEL} {points} {before} IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] textureCoordIndex {list} }}"
        )))[0]
            .uvs[2]
    };
    let given = "TextureCoordinate2 { point [ 0 0, .25 .75, 1 0 ] }";
    assert_near(uv("", "-1"), [1.0, 0.5]);
    assert_near(uv(given, "-1"), [1.0, 0.0]);
    assert_near(uv(given, "[ 0, 0, 1 ]"), [0.25, 0.75]);
    let transform =
        format!("Texture2Transform {{ center .5 0 scaleFactor 4 1 rotation {FRAC_PI_2} translation 0 10 }}");
    assert_near(uv(&format!("{given} {transform}"), "-1"), [0.5, 12.0]);
}

#[test]
fn textures_lie_upright_on_solids() {
    let facing = |shape: &str, direction: Vec3, corner: [f32; 3]| {
        let has_corner = |face: &Element| face.points.iter().any(|point| point.abs_diff_eq(corner.into(), 1e-4));
        let faces = elements(&v1(&format!("{WHITE_PIXEL} {shape}")));
        faces
            .iter()
            .find(|face| face.area().normalize().dot(direction) > 0.9 && has_corner(face))
            .unwrap()
            .uv_at(corner)
    };
    for (side, top_right) in [
        (Vec3::Z, [1., 1., 1.]),
        (-Vec3::Z, [-1., 1., -1.]),
        (Vec3::X, [1., 1., -1.]),
        (Vec3::Y, [1., 1., -1.]),
        (-Vec3::Y, [1., -1., 1.]),
    ] {
        assert_eq!(facing("Cube { }", side, top_right), Vec2::ONE);
    }
    assert_near(facing("Sphere { }", -Vec3::X, [-1.0, 0.0, 0.0]), [0.25, 0.5]);
    assert_near(facing("Cylinder { }", Vec3::Z, [0.0, 1.0, 1.0]), [0.5, 1.0]);
    assert_near(facing("Cylinder { }", Vec3::Y, [0.0, 1.0, -1.0]), [0.5, 1.0]);
    assert_near(facing("Cone { }", -Vec3::Y, [0.0, -1.0, 1.0]), [0.5, 1.0]);
}

#[test]
fn text_is_set_from_its_baseline() {
    let bounds = |fields: &str| {
        v1(&format!("FontStyle {{ family TYPEWRITER }} AsciiText {{ {fields} }}")).scene.bounds().unwrap()
    };
    // The typewriter font's letters are 0.602 em wide, and its capitals 0.729 em high.
    let left = bounds("string HH");
    assert!(
        left.min.y.abs() < 1e-5
            && (left.max.y - 7.29).abs() < 0.01
            && left.min.x > 0.0
            && (11.0..12.04).contains(&left.max.x)
    );
    assert!(bounds("string HH justification CENTER").center().x.abs() < 0.01);
    assert!((bounds("string HH justification RIGHT").max.x - (left.max.x - 12.04)).abs() < 0.01);
    assert_near([bounds("string [ H, H ] spacing 2").min.y], [-20.0]);
    assert!((bounds("string [ H, HH ] width 6.02").max.x - left.max.x / 2.0).abs() < 0.01);
    assert_eq!(bounds("string HH width 100"), left);
}

#[test]
fn glyphs_are_faces_with_holes_in_the_chosen_style() {
    let ink = |style: &str| {
        let faces =
            elements(&v1(&format!("FontStyle {{ size 1 family SANS style {style} }} AsciiText {{ string O }}")));
        assert!(
            faces.iter().all(|face| face.area().z >= 0.0 && face.center().distance(Vec3::new(0.41, 0.36, 0.0)) > 0.1)
        );
        faces.iter().map(|face| face.area().z).sum::<f32>()
    };
    assert!(ink("BOLD") > 1.3 * ink("NONE"));
    assert_eq!(codes(&v1("AsciiText { string \"a\u{4E2D}\" }")), [WarningCode::MissingGlyph]);
}

#[test]
fn emissive_colours_survive_at_corners() {
    let faces = format!("MaterialBinding {{ value PER_VERTEX_INDEXED }} IndexedFaceSet {{ {FACES} }}");
    let first = |material: &str| by_x(&v1(&format!("{POINTS} Material {{ {material} }} {faces}"))).remove(0);
    let glow = "emissiveColor [ 0 0 0, 0 .5 0, 0 0 .5, 0 0 0 ]";
    let colors = |element: &Element| element.colors.iter().map(|color| color.truncate().to_array()).collect::<Vec<_>>();
    let pre_lit = first(&format!("diffuseColor 0 0 0 {glow}"));
    assert_eq!((colors(&pre_lit), pre_lit.material.unlit), (vec![[0.0; 3], [0.0, 0.5, 0.0], [0.0, 0.0, 0.5]], true));
    let lit = first(&format!("diffuseColor 1 0 0 {glow}"));
    assert_eq!((colors(&lit), lit.material.emissive), (vec![RED, [1.0, 0.5, 0.0], [1.0, 0.0, 0.5]], Vec3::ZERO));
    let dark = first("diffuseColor [ 0 0 0, 1 0 0, 0 1 0, 0 0 1 ] emissiveColor 0 0 1");
    assert_eq!(
        (colors(&dark), dark.material.emissive, dark.material.unlit),
        (vec![[0.0; 3], RED, GREEN], Vec3::Z, false)
    );
}
