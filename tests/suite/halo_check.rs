//! Checking a JMS without Tool, telling causes apart, and the repairs.

use std::fs;
use std::time::{Duration, SystemTime};

use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wrlconv::Model;
use wrlconv::halo::{AtFault, Extent, History, Problem, Repair, SourceKind, Step};

use crate::level::*;
use crate::support::*;

const SHEET: [[f32; 3]; 4] =
    [[300.0, 300.0, 500.0], [600.0, 300.0, 500.0], [600.0, 600.0, 500.0], [300.0, 600.0, 500.0]];

fn repair(model: &Drawn, problem: usize) -> Option<Repair> {
    model.report.guide(problem).repair
}

fn steps(model: &Drawn, changes: Vec<usize>) -> Vec<&Step> {
    let planned = model.report.plan().unwrap().changes(Extent::Large);
    changes.into_iter().flat_map(|change| &planned[change].steps).collect()
}

fn mended(level: &Level) -> Level {
    let model = level.check();
    let mut mended = level.clone();
    for step in steps(&model, repair(&model, 0).expect("no repair is offered").changes) {
        mended.apply(step);
    }
    mended
}

fn notes(model: &Drawn) -> String {
    model.report.notes.join(" ")
}

/// The errors of one level, read beside a source that was saved later or earlier.
fn diagnosed(errors: &str, source: &str, is_newer: bool) -> Drawn {
    let folder = Folder::new();
    folder.put("a.JMS", source).put("a_errors.wrl", errors);
    let older = fs::File::options().write(true).open(folder.path(if is_newer { "a_errors.wrl" } else { "a.JMS" }));
    older.unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    Drawn::open(folder.path("a_errors.wrl"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_broken_triangle_comes_first_with_its_cause_and_its_repair_mends_it(
        harm in 0..5,
        number in 0..120_usize,
        corner in 0..3_usize,
        turn in 0.0..6.0_f32,
        along in 0.1..0.9_f32,
        nudge in (0.3..4.0_f32, -1.0..1.0_f32, -1.0..1.0_f32, -1.0..1.0_f32),
    ) {
        let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), turn);
        let mut level = Level::room(3).with_box([200.0; 3], [500.0; 3], 1, "crate").moved(|point| turn * point);
        level.0[number].corners.rotate_left(corner);
        let face = level.0[number].clone();
        let [a, b, c] = face.corners;
        let expected = match harm {
            0 => {
                level.0.remove(number);
                "open-edge: hole"
            }
            1 => {
                level.0[number].corners.reverse();
                "flipped-face"
            }
            2 => {
                level.0.push(face);
                "overshared-edge"
            }
            3 => {
                level.0[number].corners = [a, a.lerp(b, along), c];
                level.0.push(Face { corners: [a.lerp(b, along), b, c], ..face });
                "open-edge: crack"
            }
            _ => {
                level.0[number].corners[0] += nudge.0 * Vec3::new(nudge.1, nudge.2, nudge.3).normalize_or(Vec3::X);
                "open-edge: gap"
            }
        };
        for model in [level.check(), diagnosed(&level.errors(), &level.jms(), false)] {
            let first = &model.problems[0];
            prop_assert_eq!((first.label(), first.stops_compile), (expected.to_owned(), true));
            let points: Vec<_> = first.elements().iter().flat_map(|element| element.points()).collect();
            prop_assert!([a, b].iter().all(|corner| points.iter().any(|point| point.abs_diff_eq(*corner, 1e-3))));
            prop_assert!(harm == 0 || first.source.as_ref().unwrap().triangles.contains(&(number as u32)));
        }
        prop_assert_eq!(labels(&mended(&level).check()), [""; 0]);
    }
}

/// Does every repair that is offered, with no check in between, and gives how many there were. Those problems must be
/// gone, and all that is left must have been there before.
fn press_every_fix(mut level: Level) -> usize {
    let before = level.check();
    let repairs: Vec<_> = (0..before.problems.len()).map(|place| repair(&before, place)).collect();
    let mut done = std::collections::HashSet::new();
    for Repair { changes, .. } in repairs.iter().flatten() {
        for step in steps(&before, changes.iter().copied().filter(|&change| done.insert(change)).collect()) {
            level.apply(step);
        }
    }
    let after = level.check();
    let unrepaired = before.problems.iter().zip(&repairs).filter(|(_, repair)| repair.is_none());
    let stoppers = |problems: Vec<&Problem>| {
        let mut ids: Vec<_> = problems.iter().filter(|each| each.stops_compile).map(|each| each.id.clone()).collect();
        ids.sort();
        ids
    };
    assert_eq!(stoppers(after.problems.iter().collect()), stoppers(unrepaired.map(|(problem, _)| problem).collect()));
    for kind in ["intersecting-triangles", "overlapping-surfaces", "degenerate-triangle"] {
        let count = |model: &Model| model.problems.iter().filter(|problem| problem.kind == kind).count();
        assert!(count(&after) <= count(&before), "{kind}");
    }
    repairs.iter().flatten().count()
}

#[test]
fn repairs_can_be_done_one_after_another_without_a_new_check() {
    let mut level = Level::room(6);
    let face = level.0[158].clone();
    let [a, b, c] = face.corners;
    level.0[158].corners[1] = a.midpoint(b);
    level.0.push(Face { corners: [a.midpoint(b), b, c], ..face });
    level.0[14].corners.reverse();
    level.0[86].corners[0].y += 1.0;
    level.0.push(level.0[230].clone());
    assert_eq!(press_every_fix(level.without(&[302, 303, 374]).with_quad(SHEET, "flag")), 7);
}

#[test]
#[ignore = "needs WRLCONV_MODELS, the folder that tests/fetch_models.py fills"]
fn every_repair_of_a_real_level_is_right() {
    let models = std::path::PathBuf::from(std::env::var_os("WRLCONV_MODELS").expect("WRLCONV_MODELS is not set"));
    let source = fs::read_to_string(models.join("corpus/halo/monaco-holes/monaco.JMS")).unwrap();
    assert_eq!(press_every_fix(Level::read(&source)), 124);
}

#[test]
fn a_sealed_level_has_no_problem_in_any_of_halo_1s_versions() {
    let level = Level::room(2).with_box([200.0; 3], [500.0; 3], 1, "crate");
    for version in 8197..=8200 {
        let folder = Folder::new();
        folder.put("a.JMS", level.jms_version(version)).put("b.JMS", level.clone().without(&[0]).jms_version(version));
        let check = |name| Drawn::check(folder.path(name), None);
        assert_eq!((labels(&check("a.JMS")), labels(&check("b.JMS"))), (vec![], vec!["open-edge: hole".into()]));
    }
}

#[test]
fn symbols_count_only_at_the_ends_of_a_name() {
    for material in ["fence%", "#glass", "clip*", "+ladder stair*^", "sign!", "grate%-", "+PORTAL", "+unused$"] {
        assert_eq!(labels(&Level::room(1).with_quad(SHEET, material).check()), [""; 0], "{material}");
    }
    for material in ["Material #25", "50% grey", "02 - default", "ladder^", "clip@", "+sky"] {
        let model = Level::room(1).with_quad(SHEET, material).check();
        assert_eq!(labels(&model), ["open-edge: loose"], "{material}");
        let gives_symbol = |advice: &String| advice.starts_with(&format!("Give 2 faces \"{material}#\" in place of"));
        assert_eq!(model.problems[0].advice.as_ref().is_some_and(gives_symbol), material != "+sky", "{material}");
    }
}

#[test]
fn a_box_without_a_lid_has_a_hole_and_a_gap_says_how_far_to_merge() {
    let lidless = Level::room(1).with_box([200.0; 3], [500.0, 500.0, 210.0], 1, "tray").without(&[22, 23]);
    assert_eq!((labels(&lidless.check()), labels(&mended(&lidless).check())), (vec!["open-edge: hole".into()], vec![]));
    let mut level = Level::room(2);
    level.0[0].corners[0].x += 0.355;
    assert!(level.check().problems[0].advice.as_ref().unwrap().starts_with("Merge by a distance of 0.36."));
    level.0[0].corners[0].x -= 0.3;
    assert_eq!(level.check().problems.iter().filter(|problem| problem.stops_compile).count(), 0);
}

#[test]
fn a_triangle_that_has_come_away_is_told_to_go_back_and_one_weld_mends_both_sides() {
    let mut level = Level::room(3);
    level.0[8].corners = level.0[8].corners.map(|corner| corner + Vec3::X * 0.5);
    let model = level.check();
    let sheet = model.problems.iter().find(|problem| problem.label() == "open-edge: loose").unwrap();
    assert!(sheet.advice.as_ref().unwrap().starts_with("Merge by a distance of 0.51."));
    let gap = labels(&model).iter().position(|label| label == "open-edge: gap").unwrap();
    for step in steps(&model, repair(&model, gap).unwrap().changes) {
        level.apply(step);
    }
    assert_eq!(labels(&level.check()), [""; 0]);
}

#[test]
fn a_hole_with_corners_in_a_line_is_filled_without_slivers() {
    let level = Level::room(3).without(&(0..18).collect::<Vec<_>>());
    let model = level.check();
    let Step::Fill { triangles, .. } = steps(&model, vec![0])[0] else { panic!("no fill") };
    let areas = triangles.iter().map(|corners| corners.map(Vec3::from)).map(|[a, b, c]| (b - a).cross(c - a).x / 2.0);
    assert!(areas.clone().all(|area| area >= 80_000.0));
    assert_eq!((areas.sum::<f32>(), labels(&mended(&level).check())), (1200.0 * 1200.0, vec![]));
}

#[test]
fn a_flipped_region_and_a_reversed_copy_are_mended_as_wholes() {
    let mut level = Level::room(3);
    for face in &mut level.0[..18] {
        face.corners.reverse();
    }
    assert_eq!((labels(&level.check()), labels(&mended(&level).check())), (vec!["flipped-face".into()], vec![]));
    let mut level = Level::room(1);
    level.0.splice(..0, Level(level.0[..2].to_vec()).flipped().0);
    assert_eq!(labels(&mended(&level).check()), [""; 0]);
}

#[test]
fn each_pair_of_crossing_pieces_is_one_problem_that_does_not_stop_the_compile() {
    let beam = |level: Level, y: f32| level.with_box([-50.0, y, 130.0], [1250.0, y + 50.0, 190.0], 1, "beam");
    let model = beam(beam(Level::room(2), 310.0), 720.0).check();
    assert_eq!(labels(&model), ["intersecting-triangles"; 2]);
    assert!(model.problems.iter().all(|problem| !problem.stops_compile && problem.size > 1200.0));
    let length: f32 = model.problems[0].elements().iter().map(|line| line.points()[0].distance(line.points()[1])).sum();
    assert_near([length], [2.0 * 220.0]);
    assert!(notes(&model).contains("once it is sealed and nothing crosses"));
}

#[test]
fn a_face_that_is_buried_by_a_crossing_says_so_and_comes_after_it() {
    let level = Level::room(1).with_box([-50.0, 300.0, 130.0], [90.0, 350.0, 190.0], 1, "beam");
    let buried = block(&level.0[12].corners.map(Into::into), [0.0, 1.0, 1.0], 0.0);
    let model = diagnosed(&level.errors().replacen(V1, &format!("{V1}{buried}"), 1), &level.jms(), false);
    assert_eq!(kinds(&model), ["intersecting-triangles", "clipped-surface"]);
    assert_eq!(model.problems[1].follows.as_deref(), Some("intersecting-triangles 1"));
}

#[test]
fn what_stops_the_compile_comes_first_and_then_the_worse_and_the_larger() {
    let small_sheet = SHEET.map(|point| point.map(|coordinate| coordinate / 10.0));
    let level = Level::room(1)
        .with_triangle([[0.0; 3], [0.05, 0.0, 0.0], [900.0; 3]], "wall")
        .with_box([-50.0, 700.0, 130.0], [1250.0, 750.0, 190.0], 1, "beam")
        .with_quad(small_sheet, "a")
        .with_quad(SHEET, "b");
    let model = level.check();
    assert_eq!(names(&model), ["open-edge 1", "open-edge 2", "intersecting-triangles 1", "degenerate-triangle 1"]);
    assert!(model.problems[0].size > model.problems[1].size);
    assert_eq!(model.problems[0].tool_says, "edge is open");
}

#[test]
fn overlaps_outsiders_and_slight_bends_are_found_and_stop_nothing() {
    let shifted = SHEET.map(|[x, y, z]| [x + 100.0, y, z]);
    let overlap = Level::room(1).with_quad(SHEET, "a%").with_quad(shifted, "b%");
    let back_to_back = Level::room(1).flipped().with_quad(SHEET, "a#").flipped().with_quad(shifted, "b#");
    let outside = Level::room(1).with_triangle([[1300.0; 3], [1400.0, 1300.0, 1300.0], [1300.0, 1400.0, 1300.0]], "a!");
    let partly_inside =
        Level::room(1).with_triangle([[-9e4, -3e4, 50.0], [9e4, -3e4, 50.0], [0.0, 12e4, 50.0]], "sea!");
    let (left, right) = ([300.0, 300.0, 500.0], [300.0, 310.0, 500.0]);
    let bend = Level::room(1)
        .with_triangle([left, right, [10.0, 300.0, 500.0]], "a%")
        .with_triangle([right, left, [900.0, 300.0, 500.0]], "a%")
        .with_triangle([[0.0, 0.0, 499.976], [1100.0, 0.0, 500.064], [0.0, 200.0, 499.976]], "b%");
    for (level, expected) in [
        (overlap, &["overlapping-surfaces"][..]),
        (back_to_back, &[]),
        (outside, &["clipped-surface"]),
        (partly_inside, &[]),
        (bend, &["nearly-coplanar"]),
    ] {
        let model = level.check();
        assert_eq!(kinds(&model), expected);
        assert!(model.problems.iter().all(|problem| !problem.stops_compile));
    }
}

#[test]
fn a_level_of_the_wrong_size_or_inside_out_is_noticed() {
    assert!(!notes(&Level::room(1).check()).contains("too"));
    assert!(notes(&Level::room(1).moved(|point| point / 100.0).check()).contains("far too small"));
    assert!(notes(&Level::room(1).flipped().check()).contains("must face into the playable space"));
    let huge = Level::room(1).moved(|point| point * Vec3::new(200.0, 1.0, 1.0)).check();
    assert!(notes(&huge).contains("too large"));
    assert_eq!((kinds(&huge), huge.problems[0].stops_compile), (vec!["out-of-range"], true));
    let Some(AtFault::Vertices { vertices }) = huge.report.guide(0).at_fault else { panic!() };
    assert!(!vertices.is_empty() && vertices.iter().all(|vertex| vertex[0] == 240_000.0));
}

#[test]
fn a_collision_model_is_checked_node_by_node() {
    let mut model =
        Level::default().with_box([0.0; 3], [10.0; 3], 1, "a").with_box([10.0, 10.0, 0.0], [20.0, 20.0, 10.0], 1, "a");
    for face in &mut model.0[12..] {
        face.node = 1;
    }
    let folder = Folder::new();
    folder.put("Physics/base.JMS", model.jms()).put("models/base.JMS", model.jms());
    assert!(folder.run("check Physics/base.JMS", 0).text().contains("collision model"));
    assert_eq!(folder.run("check models/base.JMS --as collision --json", 0).column("checked_as"), ["collision"]);
    let as_level = Drawn::check(folder.path("Physics/base.JMS"), Some(SourceKind::Level));
    assert_eq!(kinds(&as_level), ["overshared-edge"]);
}

#[test]
fn a_view_is_from_inside_the_level_and_not_from_behind_a_wall() {
    let corridor = Level::room(3).moved(|point| point * Vec3::new(1.0, 0.25, 0.25));
    for number in (0..108).step_by(7) {
        let model = corridor.clone().without(&[number]).check();
        let view = model.report.guide(0).view.unwrap();
        let eye = Vec3::from(model.problems[0].center) + Vec3::from(view.direction) * view.distance;
        assert!(eye.cmpgt(Vec3::ZERO).all() && eye.cmplt(Vec3::new(1200.0, 300.0, 300.0)).all(), "{number}: {eye}");
    }
}

#[test]
fn a_problem_that_a_newer_source_no_longer_has_is_fixed_in_the_source() {
    let broken = Level::room(4).without(&[0, 31, 70, 95, 140]);
    let model = diagnosed(&broken.errors(), &Level::room(4).without(&[0]).jms(), true);
    let fixed: Vec<_> = model.problems.iter().map(|problem| (problem.fixed_in_source, problem.stops_compile)).collect();
    assert_eq!(fixed, [(false, true), (true, false), (true, false), (true, false), (true, false)]);
    assert!(model.problems[1].fix.contains("fixed in the source; compile again") && !notes(&model).contains("Keep"));
    let removed = diagnosed(&Level::room(1).with_quad(SHEET, "a").errors(), &Level::room(1).jms(), true);
    assert!(removed.problems[0].fixed_in_source);
    assert!(notes(&Drawn::errors(broken.errors())).contains("Keep the level's JMS beside"));
}

#[test]
fn a_problem_keeps_its_name_while_it_shrinks_and_no_name_is_given_twice() {
    let mut history = History::default();
    let mut compile = |missing: &[usize]| {
        let mut model = Level::room(4).without(missing).check();
        let changes = model.track(&mut history, None).unwrap();
        assert_eq!(names(&model), model.problems.iter().map(|problem| &problem.name).collect::<Vec<_>>());
        let fixed: Vec<_> = changes.fixed.iter().map(|(_, old)| &*old.name).collect();
        format!("{:?}; fixed {fixed:?}; {} new, {} left", names(&model), changes.new.len(), changes.left)
    };
    assert_eq!(compile(&[8, 9, 10, 11, 42, 43]), r#"["open-edge 1", "open-edge 2"]; fixed []; 2 new, 0 left"#);
    assert_eq!(compile(&[42]), r#"["open-edge 2"]; fixed ["open-edge 1"]; 0 new, 1 left"#);
    assert_eq!(compile(&[42, 146, 147, 148, 149]), r#"["open-edge 3", "open-edge 2"]; fixed []; 1 new, 1 left"#);
}

#[test]
fn a_later_tools_numbers_are_no_part_of_a_problems_identity() {
    let file = |lines: &[(&str, u32)]| {
        let shape = |(name, x): &(&str, u32)| {
            format!(
                "Shape {{ geometry DEF \"{name}\" IndexedLineSet {{ coord Coordinate {{ point [ {x} 0 0, {x} 9 0 ] }} coordIndex [ 0 1 -1 ] }} }}\n"
            )
        };
        V2.to_owned() + &lines.iter().map(shape).collect::<String>()
    };
    let mut history = History::default();
    Drawn::errors(file(&[("open edge (#1)", 1), ("open edge (#2)", 20), ("open edge (#3)", 40)]))
        .track(&mut history, None);
    let mut after = Drawn::errors(file(&[("open edge (#1)", 20), ("open edge (#2)", 40)]));
    let changes = after.track(&mut history, None).unwrap();
    assert_eq!((changes.new.len(), changes.fixed.len(), changes.left), (0, 1, 2));
    assert_eq!(names(&after), ["open edge 2", "open edge 3"]);

    let folder = Folder::new();
    folder.put("a.wrl", file(&[("seam mismatch", 1), ("leaked portal", 20), ("seam mismatch", 40)]));
    let report = folder.run("inspect a.wrl", 0);
    let headings: Vec<_> = report.text().lines().filter(|line| line.starts_with("warning: ")).collect();
    assert_eq!(headings, ["warning: seam mismatch", "warning: leaked portal"]);
}

#[test]
fn check_fails_only_for_what_stops_the_compile_and_writes_any_format() {
    let folder = Folder::new();
    folder.put("sound.JMS", Level::room(1).with_quad(SHEET, "a%").with_quad(SHEET, "a%").jms());
    folder.put("open.JMS", Level::room(1).without(&[0]).jms());
    assert!(folder.run("check sound.JMS", 0).text().contains("cannot foresee"));
    assert_eq!(folder.run("check open.JMS -o open.obj --json", 1).json()[0]["problems"][0]["opening"], "hole");
    assert!(folder.text("open.obj").contains("\no open-edge"));
    assert!(folder.run("check open.JMS -o -", 1).stdout.starts_with(b"glTF"));
    folder.run("check open.JMS -o open.JMS --to obj --force", 1);
    assert!(folder.text("open.JMS").starts_with("8200"));

    folder.put("later.JMS", "8210\n0\n0\n0\n0\n0\n0\n0\n").put("cut.JMS", &Level::room(1).jms()[..400]);
    folder.run("check later.JMS", 1).says("Halo 2 or a later game");
    folder.run("check cut.JMS", 1).says("cut.JMS:").says("expected a");
}

#[test]
fn the_report_fits_the_terminal_and_shows_more_when_asked() {
    let folder = Folder::new();
    folder.put("a.JMS", Level::room(6).without(&[14, 21, 50, 57, 86, 93, 122]).with_quad(SHEET, "flag").jms());
    let report = |options: &str| {
        let run = Run::of(folder.command(&format!("check a.JMS {options}")).env("COLUMNS", "60"), 1);
        assert!(run.text().lines().all(|line| line.chars().count() <= 60), "{}", run.text());
        run.text().to_owned()
    };
    let rows = |text: &str| text.lines().filter(|line| line.starts_with("  open-edge ")).count();
    assert_eq!(["", "--all", "--kind hole", "--kind loose"].map(|options| rows(&report(options))), [6, 8, 7, 1]);
    let text = report("");
    let summary: Vec<Vec<_>> =
        text.split("\n\n").nth(1).unwrap().lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(
        summary,
        [["1", "open-edge:", "loose", "stops", "flag", "(1)"], ["7", "open-edge:", "hole", "stops", "wall", "(7)"]]
    );
}

#[test]
fn only_what_would_be_lost_gets_a_locator_and_it_stays_clear_of_its_neighbours() {
    let reach = |others: &str| {
        let speck = red_line([0.0; 3], [0.0, 0.0, 1.0]);
        let model = v1(&format!("{}{others}{speck}", red_line([9000.0, 0.0, 0.0], [9000.0, 300.0, 0.0])));
        let reaches = model.scene.walk().map(|(node, _)| {
            let points = model.scene.primitives(node).iter().flat_map(|primitive| &primitive.geometry.points);
            points.map(|point| point.length()).fold(0.0, f32::max)
        });
        let reaches: Vec<_> = reaches.collect();
        assert!(reaches[0] < 155.0, "a line that can be seen has a locator");
        reaches[reaches.len() - 1]
    };
    let passing_at = |x: f32| red_line([x, -100.0, 0.0], [x, 100.0, 0.0]);
    assert!(reach("") > 90.0);
    assert!((30.0..60.0).contains(&reach(&passing_at(60.0))));
    assert!(reach(&passing_at(5.0)) < 1.0);
}

#[test]
fn the_overlay_gets_geometry_guides_and_the_same_changes_for_the_same_file() {
    let import = |file: &str| format!("blender-import {file} --into state --history state/history.json");
    let folder = Folder::new();
    folder.put("state/keep", "").put("a.JMS", Level::room(4).without(&[8, 9, 42]).jms());
    assert!(folder.run(&import("a.JMS"), 0).json()[0]["changes"].is_null());
    let level = Level::room(4).without(&[42]);
    folder.put("a.JMS", level.jms()).put("a_errors.wrl", level.errors()).put("cube.wrl", CUBE);
    for _ in 0..2 {
        let summary = folder.run(&import("a.JMS"), 0).json().remove(0);
        assert_eq!(
            (&summary["changes"]["fixed"][0]["name"], &summary["changes"]["left"]),
            (&"open-edge 1".into(), &1.into())
        );
    }
    let summary = folder.run(&import("a_errors.wrl"), 0).json().remove(0);
    assert_eq!((&summary["names"][0], &summary["causes"][0]["opening"]), (&"open-edge 2".into(), &"hole".into()));
    assert_eq!([folder.bytes("state/problems.bin").len(), folder.bytes("state/lines.bin").len()], [48, 6 * 20]);
    let details: serde_json::Value = serde_json::from_str(&folder.text("state/details.jsonl")).unwrap();
    assert_eq!(
        (details["at_fault"]["edges"].as_array().unwrap().len(), &details["repair"]["changes"][0]),
        (3, &0.into())
    );
    let plan: serde_json::Value = serde_json::from_str(&folder.text("state/plan.json")).unwrap();
    assert_eq!(plan["stoppers"], serde_json::json!({ "before": 1, "after_small": 1, "after_large": 0 }));
    assert_eq!(plan["changes"][0]["steps"][0]["op"], "fill");
    assert_eq!(folder.run(&import("cube.wrl"), 0).column("profile"), ["plain"]);
}

#[test]
fn check_refuses_a_misspelt_kind_and_the_options_of_models() {
    let folder = Folder::new();
    folder.put("a.JMS", Level::room(1).jms());
    folder.run("check a.JMS --kind open-egde", 2).says("open-egde").says("open-edge");
    for kind in ["open-edge", "Crack"] {
        folder.run(&format!("check a.JMS --kind {kind}"), 0);
    }
    for option in ["--split", "--segments 8", "--animation off", "--asset-root .", "--source a.JMS"] {
        folder.run(&format!("check a.JMS {option}"), 2).says(option.split(' ').next().unwrap());
    }
}
