//! Diagnosis from JMS and ASS files.

use std::fs;
use std::time::{Duration, SystemTime};

use wrlconv::halo::SourceFaces;
use wrlconv::{Model, Options, WarningCode};

use crate::support::*;

const CORNERS: [&str; 3] = ["0\t0\t0", "10\t0\t0", "0\t10\t0"];
const NO_TURN: &str = "0\t0\t0\t1";

fn arena() -> Folder {
    let folder = Folder::new();
    folder.put("ARENA.jms", fs::read(fixture("halo/arena.JMS")).unwrap());
    folder.put("arena_errors.wrl", fs::read(fixture("halo/arena_errors.wrl")).unwrap());
    folder
}

fn diagnosed(source: impl AsRef<[u8]>, errors: &str, with_level: bool) -> Model {
    let folder = Folder::new();
    folder.put("level.txt", source).put("e.wrl", format!("{V1}{errors}"));
    let options = Options { source: Some(folder.path("level.txt")), with_level, markers: false, ..Options::default() };
    checked(Model::open(folder.path("e.wrl"), &options))
}

fn jms(version: u32, material: &str) -> String {
    let only = |from: u32, text: &'static str| if version >= from { text } else { "" };
    let vertices = CORNERS
        .map(|at| format!(";VERTEX\n{at}\n0\t0\t1\n1\n0\n1.0\n2\n0\t0\n1.#QNAN\t0\n{}", only(8211, "1\t1\t1\n")))
        .concat();
    let pose = format!("{NO_TURN}\n5\t5\t5");
    format!(
        ";### VERSION ###\n{version}\n1\nframe root\n-1\n{pose}\n1\n{material}\n(1) a b\n1\nmark\n0\n{pose}\n2.0\n1\nC:\\a b.max\n{}1\nx ref\n7\n0\n{pose}\n3\n{vertices}1\n0\n0\t1\t2\n0\n",
        only(8208, "name\n")
    )
}

fn ass(version: u32) -> String {
    let only = |from: u32, text: &'static str| if version >= from { text } else { "" };
    let vertices = CORNERS
        .map(|at| format!("{at}\n0\t0\t1\n{}1\n4\t1.0\n1\n0\t0{}\n", only(6, "1\t1\t1\n"), only(5, "\t0")))
        .concat();
    let place = |turn: &str, at: &str, scale: u32| {
        format!("{turn}\n{at}\n{}\n", vec![scale.to_string(); if version == 1 { 3 } else { 1 }].join("\t"))
    };
    let others = format!(
        "\"SPHERE\"\n\"\"\n\"\"\n-1\n2\n\"BOX\"\n\"\"\n\"\"\n-1\n1\t1\t1\n\"PILL\"\n\"\"\n\"\"\n-1\n1\n1\n\"GENERIC_LIGHT\"\n\"\"\n\"\"\n\"OMNI_LGT\"\n{}",
        "1\n".repeat(14)
    );
    // The child comes first. Its parent turns it a quarter about Z and doubles it, and its own pivot lifts it.
    let child =
        format!("4\n\"the; wall\"\n8\n1\n0\n{}{}0\n", place(NO_TURN, "100\t0\t0", 1), place(NO_TURN, "0\t0\t5", 1));
    let parent = format!(
        "-1\n\"Scene Root\"\n9\n-1\n0\n{}{}",
        place("0\t0\t0.70710678\t0.70710678", "0\t0\t0", 2),
        place(NO_TURN, "9\t9\t9", 1)
    );
    format!(
        "{version}\n\"MAX\"\n\"8.0\"\n\"a b\"\n\"\"\n1\n\"brick\"\n\"\"\n{}5\n{others}\"MESH\"\n\"\"\n\"\"\n3\n{vertices}1\n0\t\t0\t1\t2\n2\n{child}{parent}",
        only(4, "1\n\"BM_FLAGS 00\"\n")
    )
}

#[test]
fn the_source_beside_the_errors_tells_red_lines_apart() {
    let model = arena().open("arena_errors.wrl");
    assert_eq!(
        (&kinds(&model)[..4], codes(&model)),
        (&["open-edge", "overshared-edge", "leaky-portal", "intersecting-triangles"][..], vec![])
    );
    let hole = model.problems[0].hole.unwrap();
    assert_near([hole.perimeter, hole.size], [1600.0, 400.0 * 2.0_f32.sqrt()]);
    assert_eq!(model.problems[3].source.as_ref().unwrap().materials, ["crate", "floor tiles"]);
    let banner = SourceFaces { triangles: vec![52], materials: vec!["banner!".into()], objects: vec![] };
    assert_eq!(model.problems[6].source.as_ref(), Some(&banner));
    assert_eq!(named(&model, "clipped-surface 1").0.properties["source"], serde_json::json!(banner));
}

#[test]
fn a_line_that_the_source_does_not_explain_stays_a_bad_edge() {
    let source = fs::read(fixture("halo/arena.JMS")).unwrap();
    let sound_corner = red_line([1200.0, 800.0, 0.0], [1200.0, 800.0, 300.0]);
    let loose_end = red_line([0.0; 3], [400.0, 0.0, 0.0]);
    let model = diagnosed(source, &(sound_corner + &loose_end), false);
    assert_eq!((kinds(&model), model.problems[0].hole), (vec!["open-edge", "bad-edge"], None));
    let speck_at_a_corner = red_line([1200.0, 800.0, 0.0], [1200.02, 800.02, 0.02]);
    assert_eq!(
        kinds(&diagnosed(fs::read(fixture("halo/arena.JMS")).unwrap(), &speck_at_a_corner, false)),
        ["bad-edge"]
    );
    for material in ["fence%", "glass#", "sign!", "+portal"] {
        assert_eq!(kinds(&diagnosed(jms(8210, material), &red_line([0.0; 3], [10.0, 0.0, 0.0]), false)), ["bad-edge"]);
    }
}

#[test]
fn crossing_lines_join_though_their_ends_do_not_meet() {
    let lines =
        red_line([1080.3, 90.0, 0.0], [1119.7, 90.0, 0.0]) + &red_line([1120.5, 89.0, 0.0], [1100.2, 129.6, 0.0]);
    let model = diagnosed(fs::read(fixture("halo/arena.JMS")).unwrap(), &lines, false);
    assert_eq!((kinds(&model), model.problems[0].lines), (vec!["intersecting-triangles"], 2));
}

#[test]
fn every_later_jms_version_is_read_as_it_is_saved() {
    for clean in (8205..=8213).map(|version| jms(version, "stone wall")) {
        let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for source in [clean.replace('\n', "\r\n").into_bytes(), clean.replace("10\t", "10,0\t").into_bytes(), utf16] {
            let model = diagnosed(source, &red_line([0.0; 3], [10.0, 0.0, 0.0]), false);
            assert_eq!(
                (kinds(&model), &model.problems[0].source.as_ref().unwrap().materials[0][..]),
                (vec!["open-edge"], "stone wall")
            );
        }
    }
}

#[test]
fn every_ass_version_is_placed_by_its_instances() {
    for version in 1..=7 {
        let model = diagnosed(ass(version), &red_line([0.0, 200.0, 10.0], [0.0, 220.0, 10.0]), true);
        let expected =
            SourceFaces { triangles: vec![0], materials: vec!["brick".into()], objects: vec!["the; wall".into()] };
        assert_eq!(model.problems[0].source, Some(expected), "{version}: {:?}", model.warnings);
        assert_bounds(&model, [-20.0, 10.0, -220.0], [0.0, 10.0, -200.0]);
        assert!(model.scene.materials[model.scene.primitives(named(&model, "level").0)[0].material].alpha < 0.5);
    }
}

#[test]
fn a_source_that_is_broken_or_wrong_is_only_a_warning() {
    let far_away = red_line([500.0; 3], [600.0; 3]);
    let whole = jms(8210, "a");
    let broken = [
        &whole[..whole.len() - 9],
        "8199\n",
        "",
        &whole.replace("0\t1\t2\n", "0\t1\t3\n"),
        &whole.replace("\n3\n", "\n2000000000\n"),
    ]
    .map(str::to_owned);
    for (source, code) in broken
        .into_iter()
        .map(|source| (source, WarningCode::SourceUnreadable))
        .chain([(whole, WarningCode::SourceMismatch)])
    {
        let model = diagnosed(source, &far_away, true);
        assert_eq!((codes(&model), names(&model), &model.problems[0].source), (vec![code], vec!["bad-edge 1"], &None));
    }
}

#[test]
fn a_newer_source_gives_a_warning_only_if_the_errors_no_longer_fit() {
    let folder = arena();
    let export = |text: String| {
        folder.put("ARENA.jms", text);
        let file = fs::File::options().write(true).open(folder.path("ARENA.jms")).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        codes(&folder.open("arena_errors.wrl"))
    };
    assert_eq!(export(folder.text("ARENA.jms")), []);
    assert_eq!(export(folder.text("ARENA.jms").replace("1300.000000", "1190.000000")), [WarningCode::SourceNewer]);
}
