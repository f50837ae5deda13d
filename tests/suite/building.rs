//! How shapes become objects and meshes: merged, shared, split, or far from the origin.

use glam::DVec3;
use wrlconv::{ErrorCode, Format, Model, Options, WarningCode};

use crate::support::*;

fn with(options: Options, body: &str) -> Model {
    checked(Model::from_bytes(format!("{V2}{body}"), &options))
}

fn in_a_row(count: usize, node: impl Fn(usize) -> String) -> String {
    (0..count).map(|x| format!("Transform {{ translation {x} 0 0 children {} }}\n", node(x))).collect()
}

#[test]
fn equal_shapes_merge_up_to_a_million_triangles_and_then_share_a_mesh() {
    let atom = |x| format!("Shape {{ geometry Sphere {{ radius {} }} }}", 1 + x % 2);
    let few = v2(&in_a_row(20, atom));
    assert_eq!((few.scene.counts().objects, few.scene.meshes.len()), (1, 1));
    assert_bounds(&few, [-1.0, -2.0, -2.0], [21.0, 2.0, 2.0]);
    let many = v2(&in_a_row(1100, atom));
    assert_eq!(
        (many.scene.counts().objects, many.scene.meshes.len(), many.scene.counts().triangles),
        (1100, 1, 1100 * 960)
    );
    assert_bounds(&many, [-1.0, -2.0, -2.0], [1101.0, 2.0, 2.0]);
}

#[test]
fn the_geometry_of_a_prototype_is_made_once_for_instances_that_differ_in_place() {
    let heights = "0 ".repeat(100 * 100);
    let tile = format!("Shape {{ geometry ElevationGrid {{ xDimension 100 zDimension 100 height [ {heights} ] }} }}");
    let instances: String = (0..1000).map(|y| format!("Tile {{ at 0 {y} 0 }}")).collect();
    for body in
        ["Transform { translation IS at children @ }", "Group { children Transform { translation IS at children @ } }"]
    {
        let model =
            v2(&format!("PROTO Tile [ field SFVec3f at 0 0 0 ] {{ {} }} {instances}", body.replace('@', &tile)));
        assert_eq!((model.scene.meshes.len(), model.scene.counts().objects), (1, 1000));
        assert_eq!(model.scene.roots[999].transform.translation, DVec3::Y * 999.0);
    }
}

#[test]
fn repeated_text_is_the_same_as_text_that_is_set_anew() {
    let label = |string: &str| format!("Shape {{ geometry Text {{ string [ \"{string}\" ] }} }}");
    let triangles = |body: &str| v2(body).scene.counts().triangles;
    assert_eq!(
        triangles(&["a", "a", "b", "a"].map(label).concat()),
        3 * triangles(&label("a")) + triangles(&label("b"))
    );
}

#[test]
fn split_keeps_each_shape_as_an_object_in_its_place() {
    let body =
        in_a_row(3, |_| "Shape { geometry Box { size 1 2 4 } }".into()) + "DEF ball Shape { geometry Sphere { } }";
    let model = with(Options { split: true, ..Options::default() }, &body);
    assert_eq!((model.scene.counts().objects, model.scene.meshes.len(), names(&model)), (4, 4, vec!["ball"]));
    assert_eq!(
        (model.scene.roots[2].transform.translation, model.scene.roots[2].transform.scale),
        (DVec3::X * 2.0, DVec3::ONE)
    );
    assert_bounds(&model, [-1.0, -1.0, -2.0], [2.5, 1.0, 2.0]);
}

#[test]
fn segments_set_how_round_a_solid_is() {
    let triangles = |segments, solid: &str| {
        with(Options { segments, ..Options::default() }, &format!("Shape {{ geometry {solid} {{ }} }}"))
            .scene
            .counts()
            .triangles
    };
    assert_eq!(
        [triangles(8, "Sphere"), triangles(3, "Sphere"), triangles(3, "Cone"), triangles(5, "Cylinder")],
        [48, 6, 4, 16]
    );
    let error = Model::from_bytes(CUBE, &Options { segments: 2, ..Options::default() }).unwrap_err();
    assert_eq!(error.code(), ErrorCode::BadOption);
}

#[test]
fn a_small_triangle_far_from_the_origin_keeps_its_corners() {
    let triangle = |points: &str| {
        format!(
            "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ 0 1 2 ] }} }}"
        )
    };
    let (far, near) = (
        triangle("500000.01 5400000.01 10, 500000.21 5400000.01 10, 500000.01 5400000.21 10"),
        triangle("0 0 0, .2 0 0, 0 .2 0"),
    );
    let moved = |by: &str, shape: &str| format!("Transform {{ translation {by} children {shape} }}");
    let there = DVec3::new(500_000.01, 5_400_000.01, 10.0);
    for (body, first) in [
        (far.clone(), there),
        (far.replace("point [", "point [ 0 0 0,").replace("0 1 2", "1 2 3"), there),
        (format!("DEF site {far}"), there),
        (moved("500000.01 5400000.01 10", &near), there),
        (moved("-500000 -5400000 0", &far), DVec3::new(0.01, 0.01, 10.0)),
    ] {
        let model = v2(&body);
        for model in [read(written(&model, Format::Vrml2)), model] {
            let (node, world) = model.scene.walk().last().unwrap();
            let points = &model.scene.primitives(node)[0].geometry.points;
            for (point, offset) in points.iter().zip([DVec3::ZERO, DVec3::X * 0.2, DVec3::Y * 0.2]) {
                assert!(world.transform_point3(point.as_dvec3()).abs_diff_eq(first + offset, 1e-5), "{body}");
            }
            assert_eq!(model.scene.counts().objects, 1);
        }
    }
}

#[test]
fn warnings_come_in_the_files_order_whatever_the_size_of_a_shape() {
    for faces in [1, 50_000] {
        let index = "0 1 2 -1 ".repeat(faces);
        let model = v2(&format!(
            "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ 0 0 0, 1 0 0, 0 1 0 ] }} coordIndex [ {index} 0 1 9 ] }} }}
            Sound {{ }} USE nothing"
        ));
        assert_eq!(codes(&model), [WarningCode::BadGeometry, WarningCode::Environment, WarningCode::UndefinedName]);
    }
}

#[test]
fn what_would_take_too_long_or_too_much_memory_is_refused_at_its_line() {
    let tube = format!(
        "Shape {{ geometry Extrusion {{ crossSection [ {} ] spine [ {} ] }} }}",
        "1 2,".repeat(4400),
        "1 2 3,".repeat(4400)
    );
    let corners = 60_000;
    let star: String = (0..corners)
        .map(|corner| {
            glam::Vec2::from_angle(corner as f32 / corners as f32 * std::f32::consts::TAU) * (1 + corner % 2) as f32
        })
        .map(|point| format!("{} {} 0,", point.x, point.y))
        .collect();
    let index: String = (0..corners).map(|corner| format!("{corner} ")).collect();
    let star = format!(
        "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ {star} ] }} coordIndex [ {index} ] }} }}"
    );
    let doubled: String =
        (1..40).map(|n| format!("DEF n{n} Group {{ children [ USE n{0} USE n{0} ] }} ", n - 1)).collect();
    for (body, what) in [
        (tube, "extrusions"),
        (star, "concave face"),
        (format!("DEF n0 Shape {{ geometry Box {{ }} }} {doubled}"), "objects"),
    ] {
        let error = failure(format!("{V2}\n{body}"));
        assert!(error.code() == ErrorCode::Limit && error.message().contains(what), "{error}");
        assert_eq!(error.location().unwrap().line, 3);
    }
}

#[test]
fn copied_properties_count_against_the_limits() {
    let anchor =
        format!("DEF a0 Anchor {{ description \"{}\" children Shape {{ geometry Box {{ }} }} }}", "x".repeat(100_000));
    let doubled = (0..15).map(|n| format!("DEF a{} Group {{ children [ USE a{n} USE a{n} ] }}", n + 1));
    let error = failure(format!("{V2}{anchor}{}", String::from_iter(doubled)));
    assert!(error.message().contains("names and properties"), "{error}");
}

#[test]
fn a_named_object_keeps_its_pivot_when_shapes_are_split() {
    let options = Options { split: true, ..Options::default() };
    let inner = "Transform { translation 5 0 0 children Shape { geometry Box { } } }";
    let model = with(options, &format!("DEF door Transform {{ translation 1 0 0 children {inner} }}"));
    assert_eq!(named(&model, "door").1.translation, DVec3::X);
    assert_bounds(&model, [5.0, -1.0, -1.0], [7.0, 1.0, 1.0]);
}

#[test]
fn a_far_model_has_its_true_size() {
    let points = "500000.01 5400000.01 10, 500000.21 5400000.21 10";
    let model = v2(&format!("Shape {{ geometry PointSet {{ coord Coordinate {{ point [ {points} ] }} }} }}"));
    assert_near(model.scene.size().unwrap().as_vec3(), [0.2, 0.2, 0.0]);
}
