//! The Halo profile, without a source file.

use std::fs;

use glam::DVec3;
use wrlconv::halo::Severity;
use wrlconv::scene::Topology;
use wrlconv::{ErrorCode, Model, Options, Profile, WarningCode};

use crate::support::*;

const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [0.0, 100.0, 0.0]];

fn with(options: Options, body: &str) -> Model {
    checked(Model::from_bytes(format!("{V1}{body}"), &options))
}

fn bare(body: &str) -> Model {
    with(Options { markers: false, ..Options::default() }, body)
}

/// The six quads of a box from `low` to `high` on each axis.
fn tool_box(low: f32, high: f32, color: [f32; 3], transparency: f32) -> String {
    let side = |axis: usize, level: f32| {
        let corner = |(a, b)| std::array::from_fn(|at| [level, a, b][(at + 3 - axis) % 3]);
        block(&[(low, low), (high, low), (high, high), (low, high)].map(corner), color, transparency)
    };
    (0..3).flat_map(|axis| [side(axis, low), side(axis, high)]).collect()
}

#[test]
fn each_colour_has_its_kind() {
    use Severity::{Error, Warning};
    for (color, corners, kind, severity) in [
        (RED, 2, "bad-edge", Error),
        (RED, 3, "degenerate-triangle", Warning),
        (GREEN, 3, "portal-divides-nothing", Warning),
        ([1.0, 1.0, 0.0], 3, "leaky-portal", Error),
        ([1.0, 0.0, 1.0], 2, "unearthed-edge", Warning),
        ([1.0, 0.0, 1.0], 3, "portal-outside-bsp", Warning),
        ([0.0, 1.0, 1.0], 3, "clipped-surface", Warning),
        ([1.0, 0.5, 0.0], 3, "overlapping-surfaces", Error),
        ([1.0, 0.411765, 0.705882], 2, "t-junction", Warning),
        ([1.0, 0.41, 0.7], 3, "t-junction", Warning),
        ([0.0; 3], 3, "fog-planes", Error),
        (BLUE, 3, "degenerate-uv", Error),
        (BLUE, 2, "unknown", Warning),
    ] {
        let model = v1(&block(&TRIANGLE[..corners], color, 0.0));
        assert_eq!((kinds(&model), model.problems[0].severity), (vec![kind], severity));
        elements(&model).iter().for_each(|element| assert_near(element.color(), color));
    }
}

#[test]
fn the_sample_gives_its_problems_worst_first() {
    let model = read(fs::read(fixture("halo/arena_errors.wrl")).unwrap());
    let rows: Vec<_> = model.problems.iter().map(|problem| (&*problem.name, problem.lines, problem.faces)).collect();
    let errors = [("bad-edge 1", 4, 0), ("bad-edge 2", 1, 0), ("bad-edge 3", 3, 0), ("leaky-portal 1", 0, 1)];
    assert_eq!(
        rows,
        [&errors[..], &[("nearly-coplanar 1", 0, 2), ("unearthed-edge 1", 1, 0), ("clipped-surface 1", 0, 1)]].concat()
    );
    assert_eq!(names(&model), rows.iter().map(|row| row.0).collect::<Vec<_>>());
}

#[test]
fn an_object_stands_at_its_centre_with_z_up_and_says_what_to_do() {
    let line = red_line([10.0, 20.0, 30.0], [30.0, 20.0, 30.0]);
    let model = bare(&line);
    let (node, world) = named(&model, "bad-edge 1");
    assert_eq!((model.problems[0].center, world.translation), ([20.0, 20.0, 30.0], DVec3::new(20.0, 30.0, -20.0)));
    assert_eq!(
        ["kind", "cause", "fix"].map(|key| node.properties[key].as_str().unwrap()),
        ["bad-edge", model.problems[0].cause, model.problems[0].fix]
    );
    assert_bounds(&model, [10.0, 30.0, -20.0], [30.0, 30.0, -20.0]);
    assert_bounds(
        &with(Options { scale: 0.01, markers: false, ..Options::default() }, &line),
        [0.1, 0.3, -0.2],
        [0.3, 0.3, -0.2],
    );
}

#[test]
fn repeats_count_once_and_only_lines_of_one_kind_join() {
    let [a, b, c] = TRIANGLE;
    let model = v1(&[
        red_line(a, b),
        red_line(b, a),
        red_line(b, c),
        block(&[c, a], [1.0, 0.0, 1.0], 0.0),
        block(&[a, b, c], RED, 0.0),
        block(&[c, a, b], RED, 0.0),
    ]
    .concat());
    assert_eq!(
        (kinds(&model), model.problems[0].lines),
        (vec!["bad-edge", "degenerate-triangle", "unearthed-edge"], 2)
    );
}

#[test]
fn a_box_belongs_to_what_it_surrounds() {
    let (magenta, line) = ([1.0, 0.0, 1.0], [[1.0; 3], [9.0; 3]]);
    let bounded = tool_box(0.0, 10.0, magenta, 0.5) + &block(&line, magenta, 0.0);
    let model = bare(&bounded.repeat(2));
    assert_eq!((kinds(&model), model.problems[0].faces), (vec!["unearthed-edge"], 0));
    assert_eq!(elements(&model).iter().filter(|side| side.colors[0].w == 0.5).count(), 6);

    let bounded_point = tool_box(0.0, 10.0, RED, 0.5) + &tool_box(4.0, 6.0, RED, 0.0);
    assert_eq!(bare(&bounded_point).problems.iter().map(|problem| problem.center).collect::<Vec<_>>(), [[5.0; 3]]);
    assert_eq!(bare(&(tool_box(20.0, 30.0, magenta, 0.5) + &block(&line, magenta, 0.0))).problems.len(), 2);
}

#[test]
fn a_block_may_lack_its_material_or_share_one_transparency() {
    let points = "Coordinate3 { point [ 0.000000 0 0, 9 0 0, 0 9 0, 9 9 0 ] } MaterialBinding { value PER_FACE }";
    let faces = "IndexedFaceSet { coordIndex [ 0,1,2,-1, 1,3,2,-1, ] }";
    assert_eq!(kinds(&v1(&format!("Separator {{ {points} {faces} }}"))), ["unknown"]);
    let model = bare(&format!(
        "Separator {{ {points} Material {{ diffuseColor [ 0 1 0, 1 0 0, ] transparency [ 0.25 ] }} {faces} }}"
    ));
    assert_eq!((kinds(&model), colors_by_x(&model)), (vec!["nearly-coplanar"], vec![GREEN, RED]));
    assert!(elements(&model).iter().all(|face| face.colors[0].w == 0.75));
}

#[test]
fn even_a_speck_can_be_seen_from_across_the_level() {
    let body = red_line([0.0; 3], [0.0, 0.0, 0.004]) + &block(&[[9000.0, 0.0, 0.0]; 3], RED, 0.0);
    let model = v1(&body);
    for (node, _) in model.scene.walk() {
        let faces =
            model.scene.primitives(node).iter().filter(|primitive| primitive.geometry.topology == Topology::Faces);
        let reach =
            faces.flat_map(|primitive| &primitive.geometry.points).map(|point| point.length()).fold(0.0, f32::max);
        assert!((45.0..450.0).contains(&reach), "{reach}");
    }
    assert_eq!(elements(&bare(&body)).len(), 2);
}

#[test]
fn past_500_problems_the_rest_merge_by_kind() {
    let lines = (0..510).map(|x| red_line([x as f32, 0.0, 0.0], [x as f32, 1.0, 0.0]));
    let model = bare(&(block(&TRIANGLE, GREEN, 0.0) + &lines.collect::<String>()));
    assert_eq!(names(&model)[499..], ["bad-edge 500", "bad-edge (10 more)", "portal-divides-nothing (1 more)"]);
    assert_eq!((model.problems.len(), model.scene.counts().lines), (511, 510));
}

#[test]
fn a_file_cut_off_at_any_byte_keeps_its_whole_blocks() {
    let (first, second) = (red_line([0.0; 3], [1.0; 3]), block(&TRIANGLE, BLUE, 0.0));
    for end in 1..second.trim_end().len() {
        let model = v1(&format!("{first}{}", &second[..end]));
        assert_eq!((kinds(&model), codes(&model)), (vec!["bad-edge"], vec![WarningCode::Truncated]), "{end}");
    }
    assert_eq!(codes(&v1(&first[..50])), [WarningCode::Truncated, WarningCode::Empty]);
    assert!(
        failure(format!("{V1}Separator {{ Coordinate3 {{ point [ 0")).message().ends_with("found the end of the file")
    );
}

#[test]
fn a_block_with_no_number_in_it_is_skipped() {
    for broken in ["-1.#IND00", "1.#INF00", "1.#QNAN0", "-nan(ind)", "inf", "nan"] {
        for number in ["7.000000", "9.000000"] {
            let model =
                v1(&(red_line([7.0, 8.0, 8.0], [8.0, 8.0, 9.0]).replace(number, broken)
                    + &block(&TRIANGLE, BLUE, 0.0)));
            assert_eq!(
                (kinds(&model), codes(&model)),
                (vec!["degenerate-uv"], vec![WarningCode::BadBlock]),
                "{broken}"
            );
        }
    }
}

#[test]
fn later_games_name_their_errors() {
    let model = read(fs::read(fixture("halo/later_errors.wrl")).unwrap());
    assert_eq!(
        kinds(&model),
        ["open edge", "triangle's tangent basis exceeded skew tolerance", "seam (#7), mismatched"]
    );
    assert_eq!(
        model.problems.iter().map(|problem| problem.severity).collect::<Vec<_>>(),
        [Severity::Error, Severity::Warning, Severity::Warning]
    );
    assert_eq!((model.problems[0].center, model.problems[1].faces), ([20.0, 20.0, 30.0], 2));
}

#[test]
fn only_tools_structure_gets_the_profile() {
    let (points, faces) =
        ("Coordinate3 { point [ 0.000000 0 0, 1 0 0, 0 1 0 ] }", "IndexedFaceSet { coordIndex [ 0, 1, 2, -1 ] }");
    let tinted = "MaterialBinding { value PER_FACE } Material { diffuseColor [ .8 .2 .2 ] transparency [ 0 ] }";
    let block = block(&TRIANGLE, RED, 0.0);
    for body in [
        format!("Separator {{ {points} {faces} }}"),
        format!("Separator {{ {points} {tinted} {faces} }}"),
        format!("{block} Cube {{ }}"),
        format!("DEF a {block}"),
    ] {
        assert_eq!(v1(&body).file.profile, Profile::Plain, "{body}");
    }
    assert_eq!(v1(&block.replace(['\n', '\t'], " ")).file.profile, Profile::Halo);
    assert_bounds(
        &with(Options { profile: Some(Profile::Plain), ..Options::default() }, &block),
        [0.0; 3],
        [100.0, 100.0, 0.0],
    );
    let forced = Model::from_bytes(CUBE, &Options { profile: Some(Profile::Halo), ..Options::default() });
    assert_eq!(forced.unwrap_err().code(), ErrorCode::NotHalo);
}
