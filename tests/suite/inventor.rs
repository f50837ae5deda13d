//! Open Inventor's nodes, and nodes of one version of VRML in a file of the other.

use std::collections::BTreeMap;
use std::fs;

use glam::Vec3;
use wrlconv::scene::Topology;
use wrlconv::{ErrorCode, Model, Options, WarningCode};

use crate::support::*;

type Measures = BTreeMap<String, Vec<f32>>;

fn inventor(body: &str) -> Model {
    read(format!("#Inventor V2.1 ascii\n{body}"))
}

/// Sums over all that is drawn, each element weighted by its area or length. A moment is also weighted by the element's
/// place, so it tells which element has which colour or normal.
fn measure(model: &Model) -> Measures {
    let (mut sizes, mut opacity, mut unlit) = ([0.0; 3], 0.0, 0.0);
    let [mut facing, mut normal_moment, mut color, mut color_moment] = [Vec3::ZERO; 4];
    for element in elements(model) {
        let count = element.points.len();
        let simplices: Vec<Vec<usize>> = match element.topology {
            Topology::Faces => (2..count).map(|last| vec![0, last - 1, last]).collect(),
            Topology::Lines => (1..count).map(|last| vec![last - 1, last]).collect(),
            Topology::Points => vec![vec![0]],
        };
        for corners in simplices {
            let mean =
                |of: &dyn Fn(usize) -> Vec3| corners.iter().map(|&at| of(at)).sum::<Vec3>() / corners.len() as f32;
            let side = |to: usize| element.points[corners[to]] - element.points[corners[0]];
            let place = mean(&|at| element.points[at]).dot(Vec3::new(1.0, 2.0, 3.0));
            let mut size = if corners.len() == 2 { side(1).length() } else { 1.0 };
            if corners.len() == 3 {
                let area = side(1).cross(side(2)) / 2.0;
                size = area.length();
                facing += area;
                normal_moment += mean(&|at| *element.normals.get(at).unwrap_or(&area.normalize())) * size * place;
                unlit += if element.material.unlit { size } else { 0.0 };
            }
            sizes[corners.len() - 1] += size;
            opacity += mean(&|at| Vec3::splat(element.colors[at].w)).x * size;
            color += mean(&|at| element.colors[at].truncate()) * size;
            color_moment += mean(&|at| element.colors[at].truncate()) * size * place;
        }
    }
    let bounds = model.scene.bounds().unwrap();
    let vectors = [
        ("min", bounds.min),
        ("max", bounds.max),
        ("sizes", sizes.into()),
        ("facing", facing),
        ("normal_moment", normal_moment),
        ("color", color),
        ("color_moment", color_moment),
    ];
    let vectors = vectors.map(|(name, vector)| (name.to_owned(), vector.to_array().to_vec()));
    vectors.into_iter().chain([("opacity".into(), vec![opacity]), ("unlit".into(), vec![unlit])]).collect()
}

/// tests/judges/test_inventor.py checks that coin.json is what Coin gives.
#[test]
fn each_node_draws_what_coin_draws() {
    let expected: BTreeMap<String, Measures> =
        serde_json::from_slice(&fs::read(fixture("inventor/coin.json")).unwrap()).unwrap();
    assert!(expected.len() > 30);
    let mut differences = Vec::new();
    for (name, coin) in expected {
        let model = checked(Model::open(fixture("inventor").join(&name), &Options::default()));
        let warnings = if name == "connection.iv" { vec![WarningCode::Animation] } else { vec![] };
        if codes(&model) != warnings {
            differences.push(format!("{name}: {:?}", model.warnings));
        }
        for (what, ours) in measure(&model) {
            if ours.iter().zip(&coin[&what]).any(|(a, b)| (a - b).abs() > 2e-3 + 1e-4 * b.abs()) {
                differences.push(format!("{name}: {what} is {ours:?}, and in Coin {:?}", coin[&what]));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[cfg(feature = "fonts")]
fn text3_is_set_in_the_current_font_and_may_be_solid() {
    let flat = inventor("Font { name \"Courier-Bold\" size 2 } Text3 { string \"II\" justification RIGHT }");
    let same = v1("FontStyle { family TYPEWRITER style BOLD size 2 } AsciiText { string \"II\" justification RIGHT }");
    assert_eq!((flat.scene.bounds(), codes(&flat)), (same.scene.bounds(), vec![]));

    let solid = inventor("Font { name Helvetica } Text3 { string \"I\" parts ALL }");
    let bounds = solid.scene.bounds().unwrap();
    assert_near([bounds.min.z, bounds.max.z], [-1.0, 0.0]);
    assert_faces_outward(&solid, (bounds.min + bounds.max) / 2.0);
    assert_near(elements(&solid).iter().map(Element::area).sum::<Vec3>(), [0.0; 3]);
}

#[test]
fn a_wireframe_has_each_edge_once_and_no_diagonals() {
    let counts = inventor("DrawStyle { style LINES } Cube { } DrawStyle { style POINTS } Cube { }").scene.counts();
    assert_eq!((counts.triangles, counts.lines, counts.points), (0, 12, 8));
}

#[test]
fn hints_and_textures_have_inventors_defaults() {
    let one_sided = read("#Inventor V1.0 ascii\nShapeHints { hints (SOLID | ORDERED) } Cube { }");
    assert!(!elements(&one_sided)[0].material.double_sided);

    let textured =
        |model| format!("Material {{ diffuseColor 0 0 1 }} Texture2 {{ image 1 1 3 0xFF8000 {model} }} Cube {{ }}");
    assert_eq!(colors_by_x(&inventor(&textured(""))), [BLUE]);
    assert_eq!(colors_by_x(&inventor(&textured("model DECAL"))), [[1.0; 3]]);
    assert_eq!(colors_by_x(&v1(&textured(""))), [[1.0; 3]]);
}

/// Coin's callbacks pass over one colour in each row of a quad mesh, which Inventor's manual does not.
#[test]
fn a_quad_mesh_has_a_colour_for_each_quad() {
    let model = inventor(
        "Coordinate3 { point [ 0 0 0, 0 1 0, 1 0 0, 1 1 0, 2 0 0, 2 1 0 ] } Material { diffuseColor [ 1 0 0, 0 1 0 ] }
         MaterialBinding { value PER_FACE } QuadMesh { verticesPerRow 2 verticesPerColumn 3 }",
    );
    assert_eq!(colors_by_x(&model), [RED, GREEN]);
}

#[test]
fn texture_coordinates_follow_their_binding() {
    let uv = |binding: &str| {
        let model = inventor(&format!(
            "Texture2 {{ image 1 1 1 0xFF }} Coordinate3 {{ point [ 0 0 0, 2 0 0, 0 2 0 ] }}
             TextureCoordinate2 {{ point [ 0 0, .25 0, .5 0 ] }} {binding} IndexedFaceSet {{ coordIndex [ 1, 2, 0 ] }}"
        ));
        elements(&model)[0].uv_at([2.0, 0.0, 0.0]).x
    };
    assert_eq!(
        [uv(""), uv("TextureCoordinateBinding { value PER_VERTEX }"), uv("TextureCoordinateDefault { }")],
        [0.25, 0.0, 1.0]
    );
}

#[test]
fn a_strip_may_repeat_a_point_to_turn() {
    let model = inventor(
        "Coordinate3 { point [ 0 1 0, 0 0 0, 1 1 0, 1 0 0, 2 1 0 ] } IndexedTriangleStripSet { coordIndex [ 0, 1, 2, 2, 3, 4 ] }",
    );
    assert_eq!((model.scene.counts().triangles, codes(&model)), (2, vec![]));
}

#[test]
fn counts_past_the_last_point_cost_nothing_and_are_reported() {
    for shape in [
        "FaceSet { numVertices [ 3, 2000000000, 2000000000 ] }",
        "TriangleStripSet { numVertices 2000000000 }",
        "QuadMesh { verticesPerRow 2 verticesPerColumn 2000000000 }",
    ] {
        let model = inventor(&format!("Coordinate3 {{ point [ 0 1 0, 1 1 0, 0 0 0, 1 0 0 ] }} {shape}"));
        assert!(model.scene.counts().triangles > 0 && codes(&model) == [WarningCode::BadGeometry], "{shape}");
    }
}

#[test]
fn copies_share_a_mesh_and_are_limited() {
    let model = inventor("Array { numElements1 30 numElements2 30 Sphere { } }");
    assert_eq!((model.scene.meshes.len(), model.scene.counts().triangles), (1, 900 * 960));
    for array in [
        "Array { numElements1 30000 numElements2 30000 numElements3 30000 }",
        "Array { numElements1 900000 Switch { whichChild -2 } Array { numElements1 900000 } }",
    ] {
        let error = failure(format!("{V1}{array}"));
        assert_eq!((error.code(), error.location().unwrap().line), (ErrorCode::Limit, 2));
    }
}

#[test]
fn nodes_of_vrml2_are_read_under_a_header_of_vrml1() {
    let model = v1("Translation { translation 0 3 0 } Transform { scale 2 2 2 children Shape { geometry Box { } } }");
    assert_bounds(&model, [-2.0, 1.0, -2.0], [2.0, 5.0, 2.0]);
    assert_eq!(model.warnings, []);
}

#[test]
fn a_transform_in_vrml2_moves_no_sibling_and_says_so() {
    let model = v2("Separator { Transform { translation 5 0 0 } Cube { } }");
    assert_bounds(&model, [-1.0; 3], [1.0; 3]);
    assert!(model.warnings[0].message.starts_with("the model may be wrong"));
}

#[test]
fn a_skipped_node_that_would_have_changed_others_is_named_first() {
    for node in ["AntiSquish { }", "ClipPlane { plane 1 0 0 0 }", "Wobble { translation 1 0 0 }"] {
        let model = v1(&format!("Cube {{ colour 1 }} Teapot {{ }}\n{node} Sphere {{ }}"));
        assert!(model.warnings[0].message.starts_with("the model may be wrong"), "{}", model.warnings[0]);
        assert_eq!(model.warnings[0].location.as_ref().unwrap().line, 3);
        assert_eq!(model.warnings.iter().filter(|warning| warning.message.contains("may be wrong")).count(), 1);
    }
}

#[test]
fn nurbs_are_refused_by_name() {
    for text in [format!("{V1}IndexedNurbsSurface {{ }}"), format!("{V2}Shape {{ geometry NurbsPatchSurface {{ }} }}")]
    {
        assert!(failure(text).message().contains("NURBS"));
    }
}

#[test]
fn the_camera_that_a_switch_chooses_comes_first() {
    let model = v1("Switch { whichChild 1 DEF Side PerspectiveCamera { } DEF Front PerspectiveCamera { } } Cube { }");
    assert_eq!(names(&model), ["Front", "Side"]);
}

#[test]
fn a_colour_that_is_only_ambient_is_shown() {
    assert_eq!(colors_by_x(&v1("Material { ambientColor 1 0 0 diffuseColor 0 0 0 } Cube { }")), [RED]);
    assert_eq!(colors_by_x(&v1("Material { diffuseColor 0 0 0 } Cube { }")), [[0.0; 3]]);
}

#[test]
fn points_take_a_texture() {
    let model = v1(
        "Texture2 { image 1 1 3 0xFF0000 } Coordinate3 { point [ 0 0 0, 1 0 0 ] } TextureCoordinate2 { point [ 0 0, 1 1 ] } PointSet { }",
    );
    let point = &by_x(&model)[1];
    assert!(point.material.texture.is_some());
    assert_eq!((point.color(), point.uv_at([1.0, 0.0, 0.0]).into()), ([1.0; 3], [1.0, 1.0]));
}

#[test]
fn an_info_named_background_color_is_the_sky() {
    let model = v1("DEF BackgroundColor Info { string \"0.25 0.5 1\" } Cube { }");
    assert_eq!(model.scene.environment.background.as_ref().unwrap().sky_colors, [Vec3::new(0.25, 0.5, 1.0)]);
    assert_eq!(v1("DEF BackgroundColor Info { string \"dark\" } Cube { }").scene.environment.background, None);
}

#[test]
fn what_moves_by_itself_is_drawn_as_it_starts_with_a_warning() {
    for (node, min, max) in [
        ("Shuttle { translation0 10 0 0 translation1 12 0 0 } Cube { }", [9.0, -1.0, -1.0], [11.0, 1.0, 1.0]),
        ("Pendulum { rotation0 0 0 1 1.570796 } Cube { width 10 }", [-1.0, -5.0, -1.0], [1.0, 5.0, 1.0]),
        ("Rotor { rotation 0 1 0 1.570796 } Cube { width 10 }", [-1.0, -1.0, -5.0], [1.0, 1.0, 5.0]),
        ("Blinker { Cube { } Cube { width 4 } }", [-1.0; 3], [1.0; 3]),
        ("Blinker { whichChild -1 Cube { } }", [-1.0; 3], [1.0; 3]),
        ("Blinker { whichChild 1 Cube { } Cube { width 4 } }", [-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]),
    ] {
        let model = inventor(node);
        assert_bounds(&model, min, max);
        assert_eq!(codes(&model), [WarningCode::Animation], "{node}");
    }
}

#[test]
fn a_kit_has_a_camera_or_a_light_without_saying_so() {
    let model = inventor("CameraKit { transform Transform { translation 0 0 4 } } LightKit { } Cube { }");
    let (_, camera) = model.scene.walk().find(|(node, _)| node.camera.is_some()).unwrap();
    assert_near(camera.translation.as_vec3(), [0.0, 0.0, 5.0]);
    assert_eq!(model.scene.walk().filter(|(node, _)| node.light.is_some()).count(), 1);
}

#[test]
fn each_ignored_field_of_a_font_keeps_its_earlier_value() {
    let bounds = |fonts: &str| inventor(&format!("{fonts} Text3 {{ string \"Hi\" }}")).scene.bounds();
    let expected = bounds("Font { name Courier size 1 }");
    assert_eq!(bounds("Font { name Courier } Font { name Helvetica ~ size 1 }"), expected);
    assert_eq!(bounds("Font { size 1 } Font { name Courier size 7 ~ }"), expected);
    assert_eq!(bounds("Font { size 1 } FontStyle { family TYPEWRITER size ~ }"), expected);
    assert_ne!(bounds("Font { size 1 }"), expected);
}

#[test]
fn an_ignored_image_keeps_the_earlier_texture() {
    let model = inventor("Texture2 { image 1 1 3 0xFF0000 } Texture2 { image ~ } Cube { }");
    assert!(elements(&model)[0].material.texture.is_some());
}

#[test]
fn ignored_hints_keep_their_earlier_values() {
    let model = inventor(
        "ShapeHints { vertexOrdering CLOCKWISE shapeType SOLID } ShapeHints { vertexOrdering ~ shapeType ~ creaseAngle 1 }
         Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } FaceSet { }",
    );
    let face = &elements(&model)[0];
    assert_near(face.area(), [0.0, 0.0, -0.5]);
    assert!(!face.material.double_sided);
}
