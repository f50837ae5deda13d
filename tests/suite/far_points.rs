//! Geometry that lies far from the origin keeps its detail, or the format says that it could not.

use glam::DVec3;
use wrlconv::{Format, Model, Options, Units, WarningCode};

use crate::support::*;

const NEAR: &str = "0.1 1.1 0, 0.3 1.1 0, 0.1 1.3 0";
const FAR: &str = "500000.1 5400000.1 0, 500000.3 5400000.1 0, 500000.1 5400000.3 0";
const FAR_CORNER: DVec3 = DVec3::new(500_000.1, 5_400_000.3, 0.0);

fn set(kind: &str, points: &str, index: &str) -> String {
    format!("Shape {{ geometry {kind} {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ {index} ] }} }}")
}

fn faces(points: &str, index: &str) -> String {
    set("IndexedFaceSet", points, index)
}

/// Each point in world space, as the 32 bits of a mesh and the 64 bits of its node give it.
fn rounded_points(model: &Model) -> Vec<DVec3> {
    let mut points = Vec::new();
    for (node, world) in model.scene.walk() {
        let own = model.scene.primitives(node).iter().flat_map(|primitive| &primitive.geometry.points);
        points.extend(own.map(|point| world.transform_point3(point.as_dvec3())));
    }
    points
}

fn obj_points(model: &Model) -> Vec<DVec3> {
    let text = String::from_utf8(written(model, Format::Obj)).unwrap();
    let numbers = |line: &str| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
    text.lines().filter_map(|line| line.strip_prefix("v ")).map(|line| DVec3::from_slice(&numbers(line))).collect()
}

fn is_bent_in(model: &Model, format: Format) -> bool {
    let warnings = model.write(format, std::io::sink()).unwrap();
    warnings.iter().any(|warning| warning.code == WarningCode::FormatLoss && warning.message.contains("32-bit"))
}

#[track_caller]
fn assert_has(points: &[DVec3], wanted: DVec3, tolerance: f64) {
    assert!(points.iter().any(|point| point.abs_diff_eq(wanted, tolerance)), "{wanted} is not in {points:?}");
}

#[track_caller]
fn assert_text_formats_have(model: &Model, wanted: DVec3, tolerance: f64) {
    assert_has(&obj_points(model), wanted, tolerance);
    assert_has(&obj_points(&read(written(model, Format::Vrml2))), wanted, tolerance);
}

#[test]
fn every_kind_of_geometry_keeps_its_detail() {
    let section = "500000.1 5400000.1, 500000.3 5400000.1, 500000.1 5400000.3, 500000.1 5400000.1";
    let homogeneous = "1000000.2 10800000.2 0 2, 500000.3 5400000.1 0 1, 1000000.2 10800000.6 0 2";
    let heights = "5400000.1 5400000.1 5400000.3 5400000.1";
    let long_start = "0.5 0.5 0.5,\n".repeat(20_000);
    for (model, wanted) in [
        (v2(&faces(&format!("0 0 12.5, {FAR}"), "1 2 3")), FAR_CORNER),
        (v2(&faces(&format!("{long_start}{FAR},\n{long_start}"), "20000 20001 20002")), FAR_CORNER),
        (v2(&set("IndexedLineSet", &format!("{NEAR}, {FAR}"), "3 4 5")), FAR_CORNER),
        (v2(&format!("Shape {{ geometry PointSet {{ coord Coordinate {{ point [ {FAR} ] }} }} }}")), FAR_CORNER),
        (v1(&format!("Coordinate4 {{ point [ {homogeneous} ] }} FaceSet {{ }}")), FAR_CORNER),
        (
            v2(&format!("Shape {{ geometry Extrusion {{ crossSection [ {section} ] }} }}")),
            DVec3::new(500_000.1, 1.0, 5_400_000.3),
        ),
        (
            v2(&format!("Shape {{ geometry ElevationGrid {{ xDimension 2 zDimension 2 height [ {heights} ] }} }}")),
            DVec3::new(0.0, 5_400_000.3, 1.0),
        ),
    ] {
        assert_has(&rounded_points(&model), wanted, 1e-5);
        assert_text_formats_have(&model, wanted, 1e-5);
        assert!(!is_bent_in(&model, Format::Glb));
    }
}

#[test]
fn any_number_of_far_places_keep_their_detail() {
    let place = |number: u32| FAR.replace("5400000", &format!("{number}000000"));
    let model = v2(&(1..=40).map(|number| faces(&place(number), "0 1 2").repeat(2)).collect::<String>());
    for number in 1..=40 {
        assert_has(&rounded_points(&model), FAR_CORNER.with_y(f64::from(number) * 1e6 + 0.3), 1e-5);
    }
    assert_eq!(model.scene.counts().objects, 40);
}

#[test]
fn a_shape_that_is_both_near_and_far_is_right_in_text_and_has_a_warning_in_32_bits() {
    for index in ["0 1 2 -1 3 4 5", "0 1 2 -1 3 4 5 -1 1 3 2"] {
        let model = v2(&faces(&format!("{NEAR}, {FAR}"), index));
        assert_text_formats_have(&model, FAR_CORNER, 1e-6);
        assert_text_formats_have(&model, DVec3::new(0.1, 1.3, 0.0), 1e-6);
        let bent = [Format::Glb, Format::Gltf, Format::Stl, Format::Obj, Format::Vrml2]
            .map(|format| is_bent_in(&model, format));
        assert_eq!(bent, [true, true, true, false, false]);
    }
}

#[test]
fn stl_warns_only_where_its_numbers_bend_a_shape() {
    let moved = |shape: &str| v2(&format!("Transform {{ translation 500000.1 5400000.1 0 children {shape} }}"));
    assert!(is_bent_in(&v2(&faces(FAR, "0 1 2")), Format::Stl));
    assert!(is_bent_in(&moved("DEF small Shape { geometry Box { } }"), Format::Stl));
    assert!(!is_bent_in(&moved("Shape { geometry Box { size 100 100 100 } }"), Format::Stl));
    let sliver = v2(&faces("1000.1 0 0, 1000.1001 0 0, 0 1 0", "0 1 2"));
    let sky = v2("Shape { geometry Sphere { radius 1e6 } }");
    for ordinary in [sliver, sky] {
        assert!(!is_bent_in(&ordinary, Format::Stl) && !is_bent_in(&ordinary, Format::Glb));
    }
}

#[test]
fn far_points_that_are_scaled_down_keep_their_detail() {
    let shape = faces(FAR, "0 1 2");
    let in_millimetres = Options { units: Some(Units::Millimetres), ..Options::default() };
    for model in [
        v2(&format!("Transform {{ scale .001 .001 .001 children {shape} }}")),
        checked(Model::from_bytes(format!("{V2}{shape}"), &in_millimetres)),
    ] {
        assert_has(&rounded_points(&model), FAR_CORNER / 1000.0, 1e-8);
        assert_has(&obj_points(&model), FAR_CORNER / 1000.0, 1e-8);
    }
}

#[test]
fn the_objects_that_far_places_need_count_towards_the_limit() {
    let places: String =
        (1..=30).map(|number| faces(&FAR.replace("5400000", &format!("{number}000000")), "0 1 2")).collect();
    let mut options = Options::default();
    options.limits.instances = 100;
    let text = format!("{V2}DEF a Group {{ children [ {places} ] }} {}", "USE a ".repeat(9));
    assert_eq!(Model::from_bytes(text, &options).unwrap_err().code(), wrlconv::ErrorCode::Limit);
}
