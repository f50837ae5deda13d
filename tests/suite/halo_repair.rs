//! The planner's repairs, its refusals, and `wrlconv repair`.

use std::path::Path;

use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wrlconv::halo::{self, Action, AtFault, Extent, Point, RefusalCause, Repaired, Report, SourceKind};
use wrlconv::{ErrorCode, Options};

use crate::level::*;
use crate::support::*;

const FLAG: [Point; 4] = [[300.0, 300.0, 500.0], [600.0, 300.0, 500.0], [600.0, 600.0, 500.0], [300.0, 600.0, 500.0]];

fn repair_as(jms: impl AsRef<[u8]>, kind: SourceKind, extent: Extent) -> wrlconv::Result<Repaired> {
    halo::repair(jms.as_ref(), Path::new("a.JMS"), kind, extent, &Options::default())
}

fn repair(level: &Level, extent: Extent) -> Repaired {
    repair_as(level.jms(), SourceKind::Level, extent).unwrap()
}

fn level_of(repaired: &Repaired) -> Level {
    Level::read(str::from_utf8(&repaired.jms).unwrap())
}

fn actions(repaired: &Repaired) -> Vec<Action> {
    repaired.changes.iter().map(|change| change.action).collect()
}

fn stoppers(report: &Report) -> usize {
    report.problems().iter().filter(|problem| problem.stops_compile).count()
}

fn area(level: &Level) -> f32 {
    level.0.iter().map(|face| face.corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The faces, whatever their order and whichever corner each starts at.
fn shape(level: &Level) -> Vec<String> {
    let face = |face: &Face| {
        let mut corners = face.corners.map(|corner| (corner * 100.0).round().as_ivec3().to_array());
        let first = (0..3).min_by_key(|&at| corners[at]).unwrap();
        corners.rotate_left(first);
        format!("{corners:?} {}", face.material)
    };
    let mut faces: Vec<_> = level.0.iter().map(face).collect();
    faces.sort();
    faces
}

fn painted(mut level: Level, faces: impl IntoIterator<Item = usize>, material: &str) -> Level {
    for face in faces {
        level.0[face].material = material.into();
    }
    level
}

/// Splits a face in two, and leaves its neighbour whole.
fn crack(level: &mut Level, number: usize, share: f32) {
    let face = level.0[number].clone();
    let [a, b, c] = face.corners;
    level.0[number].corners = [a, a.lerp(b, share), c];
    level.0.push(Face { corners: [a.lerp(b, share), b, c], ..face });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// The faults may touch each other, and so may leave a level that cannot get its old shape back.
    #[test]
    fn the_file_the_steps_and_the_forecast_agree_and_nothing_gets_worse(
        faults in prop::collection::vec((0..7, 0..190_usize, 0.2..0.8_f32), 1..12),
        turn in 0.0..6.0_f32,
    ) {
        let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), turn);
        let mut level = Level::room(4).with_box([200.0; 3], [450.0; 3], 1, "crate").moved(|point| turn * point);
        for (harm, face, share) in faults {
            match harm {
                0 => _ = level.0.remove(face),
                1 => level.0[face].corners.reverse(),
                2 => level.0.push(level.0[face].clone()),
                3 => crack(&mut level, face, share),
                4 => level.0[face].corners[0] += Vec3::splat(2.0 * share),
                5 => level.0[face].material = "wall%".into(),
                _ => level.0[face].material = "wall#".into(),
            }
        }
        let [small, large] = [Extent::Small, Extent::Large].map(|extent| repair(&level, extent));
        let forecast = large.before.forecast().unwrap();
        prop_assert_eq!([forecast.after_small, forecast.after_large], [stoppers(&small.after), stoppers(&large.after)]);
        prop_assert_eq!(forecast.after_large, 0);
        prop_assert!(large.changes.starts_with(&small.changes) && small.changes.iter().all(|change| !change.large));
        for kind in ["intersecting-triangles", "overlapping-surfaces", "degenerate-triangle"] {
            let has = |report: &Report| report.problems().iter().any(|problem| problem.kind == kind);
            prop_assert!(has(&large.before) || !has(&large.after), "{}", kind);
        }
        for step in large.changes.iter().flat_map(|change| &change.steps) {
            level.apply(step);
        }
        prop_assert_eq!(shape(&level), shape(&level_of(&large)));
    }
}

#[test]
fn faults_that_lie_apart_all_get_their_shape_back() {
    let sound = Level::room(6).with_quad(FLAG, "flag#");
    let mut level = painted(painted(sound.clone(), 86..92, "wall#"), 432..434, "flag");
    for face in 14..18 {
        level.0[face].corners.reverse();
    }
    level.0[158].corners[0].z += 1.5;
    level.0.push(level.0[230].clone());
    let repaired = repair(&level.without(&[302]), Extent::Large);
    use Action::*;
    assert_eq!(actions(&repaired), [RemoveCopy, Flip, TakeSymbol, Weld, GiveSymbol, Fill]);
    assert_eq!(shape(&level_of(&repaired)), shape(&sound));
}

#[test]
fn faces_that_stand_in_a_hole_lose_their_symbol_and_others_of_their_material_keep_it() {
    for name in ["wall#", "#wall", "wall%", "wall!", "wall*", "wall%#"] {
        let level = painted(Level::room(3), 8..10, name).with_quad(FLAG, name);
        let repaired = repair(&level, Extent::Small);
        assert_eq!(shape(&level_of(&repaired)), shape(&Level::room(3).with_quad(FLAG, name)), "{name}");

        let problem = &repaired.before.problems()[0];
        let json = serde_json::to_value(problem).unwrap();
        assert_eq!((&json["opening"], &json["covered"]), (&"hole".into(), &true.into()));
        assert!(problem.advice.as_ref().unwrap().starts_with(&format!("Give 2 faces \"wall\" in place of \"{name}\"")));
        let faces = level.0[8..10].iter().map(|face| face.corners.map(Into::into)).collect();
        assert_eq!(repaired.before.guide(0).at_fault, Some(AtFault::Faces { faces }));
    }
}

#[test]
fn an_island_among_faces_with_a_symbol_stays_sealed_and_a_fence_on_the_rim_stays_free() {
    let fence = [[0.0, 0.0, 400.0], [0.0, 0.0, 800.0], [200.0, 200.0, 800.0], [200.0, 200.0, 400.0]];
    let sound = Level::room(3).with_quad(fence, "wall#");
    let repaired = repair(&painted(sound.clone(), (0..8).chain(10..18), "wall#"), Extent::Small);
    assert_eq!(shape(&level_of(&repaired)), shape(&sound));
    assert_eq!(labels(&Drawn::new(repaired.before))[..2], ["open-edge: covered"; 2]);
}

#[test]
fn a_patch_with_a_symbol_and_a_crack_is_closed_without_a_fill() {
    let mut level = painted(Level::room(3), 8..10, "wall#");
    crack(&mut level, 8, 0.5);
    let repaired = repair(&level, Extent::Small);
    assert_eq!((actions(&repaired).pop(), stoppers(&repaired.after)), (Some(Action::Split), 0));
    assert!(level_of(&repaired).0.iter().all(|face| face.material == "wall"));
    assert_eq!(repaired.before.guide(0).repair.unwrap().changes.len(), repaired.changes.len());
}

#[test]
fn a_fin_stands_free_and_the_material_that_seals_the_level_is_not_renamed() {
    let fin = [[0.0, 400.0, 400.0], [0.0, 400.0, 800.0], [200.0, 400.0, 800.0], [200.0, 400.0, 400.0]];
    let repaired = repair(&Level::room(3).with_quad(fin, "wall"), Extent::Small);
    assert_eq!(shape(&level_of(&repaired)), shape(&Level::room(3).with_quad(fin, "wall#")));
}

#[test]
fn a_chain_of_cracks_on_both_sides_is_one_change() {
    let mut level = Level::room(1);
    level.0[0].corners.rotate_left(2);
    let [a, b, _] = level.0[0].corners;
    let other = (1..12).find(|&face| [a, b].iter().all(|end| level.0[face].corners.contains(end))).unwrap();
    while level.0[other].corners[0] != b {
        level.0[other].corners.rotate_left(1);
    }
    crack(&mut level, 0, 0.6);
    crack(&mut level, 0, 0.5);
    crack(&mut level, other, 0.55);
    let repaired = repair(&level, Extent::Small);
    assert_eq!((actions(&repaired), repaired.after.problems().len()), (vec![Action::Split], 0));
}

#[test]
fn the_patch_that_is_flipped_is_the_wrong_one_even_if_it_is_the_larger() {
    let sound = Level::room(1).with_box([200.0; 3], [500.0; 3], 1, "crate");
    for flipped in [0..8, 12..20] {
        let mut level = sound.clone();
        for face in flipped {
            level.0[face].corners.reverse();
        }
        assert_eq!(shape(&level_of(&repair(&level, Extent::Small))), shape(&sound));
    }
}

#[test]
fn a_wide_fill_waits_to_be_asked_for_and_a_bent_hole_gets_its_corner_and_materials_back() {
    let sound = painted(Level::room(3), 0..18, "side");
    let level = sound.clone().without(&[2, 3, 42, 43]);
    assert_eq!(labels(&level.check()), ["open-edge: hole"]);
    let small = repair(&level, Extent::Small);
    assert_eq!((small.changes.len(), small.jms), (0, level.jms().into_bytes()));
    assert!(small.before.guide(0).repair.unwrap().large);

    let large = repair(&level, Extent::Large);
    let filled = level_of(&large);
    assert_near([area(&filled) / area(&sound)], [1.0]);
    assert_eq!((large.after.problems().len(), filled.0.iter().filter(|face| face.material == "side").count()), (0, 18));

    let slit = Level::room(1).with_box([200.0; 3], [500.0, 215.0, 500.0], 1, "shelf").without(&[22, 23]);
    assert_eq!(actions(&repair(&slit, Extent::Small)), [Action::Fill]);
}

#[test]
fn no_fill_passes_through_other_faces() {
    let level = Level::room(1).with_box([-50.0, 500.0, 500.0], [50.0, 600.0, 600.0], 1, "beam").without(&[0, 1]);
    let repaired = repair(&level, Extent::Large);
    assert_eq!((repaired.changes.len(), labels(&Drawn::new(repaired.after))), (0, vec!["open-edge: hole".into()]));
    assert_eq!(repaired.before.problems()[0].advice, None);
}

#[test]
fn new_corners_go_on_with_the_texture_around_them() {
    let mut level = Level::room(3).without(&[8, 9]);
    crack(&mut level, 0, 0.25);
    let with_uv = |corner: &Vec3| {
        format!("{}\t{}\t{}\n1\t0\t0\n-1\n0\n{}\n{}\n", corner.x, corner.y, corner.z, corner.y / 100.0, corner.z / 50.0)
    };
    let mut jms = level.jms();
    for corner in level.0.iter().flat_map(|face| &face.corners) {
        jms = jms.replace(
            &format!("\n{}\t{}\t{}\n0\t0\t1\n-1\n0\n0\n0\n", corner.x, corner.y, corner.z),
            &format!("\n{}", with_uv(corner)),
        );
    }
    let repaired = repair_as(&jms, SourceKind::Level, Extent::Large).unwrap();
    assert_eq!(actions(&repaired), [Action::Split, Action::Fill]);
    let text = String::from_utf8(repaired.jms).unwrap();
    let numbers: Vec<f32> =
        text.split_once("unnamed\n").unwrap().1.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let new_vertices = &numbers[1..1 + 12 * numbers[0] as usize][12 * 3 * level.0.len()..];
    assert_eq!(new_vertices.len(), 12 * 8);
    for vertex in new_vertices.chunks(12) {
        assert_near([vertex[4], vertex[9], vertex[10]], [1.0, vertex[2] / 100.0, vertex[3] / 50.0]);
    }
}

#[test]
fn all_that_needs_no_repair_keeps_its_bytes_however_the_file_was_saved() {
    let sound = Level::room(2).with_quad(FLAG, "flägg#");
    let broken = painted(sound.clone(), 48..50, "flägg");
    let utf16 = |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).collect::<Vec<u16>>();
    type Saver<'s> = &'s dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver; 6] = [
        &|text| text.into(),
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| text.replace("\t600\t", "\t600,00\t").replace("\t0\t", "\t+0.0e0\t").trim_end().into(),
        &|text| text.chars().map(|character| character as u8).collect(),
        &|text| utf16(text).into_iter().flat_map(u16::to_le_bytes).collect(),
        &|text| utf16(text).into_iter().flat_map(u16::to_be_bytes).collect(),
    ];
    for version in 8197..=8200 {
        let before = broken.jms_version(version);
        let after = (before
            .replace("2\nflägg\n<none>\nwall\n<none>\n", "3\nflägg\n<none>\nwall\n<none>\nflägg#\n<none>\n"))
        .replace("0\n144\t145\t146", "2\n144\t145\t146")
        .replace("0\n147\t148\t149", "2\n147\t148\t149");
        for save in savers {
            let repaired = |text: &str| repair_as(save(text), SourceKind::Level, Extent::Large).unwrap().jms;
            assert_eq!(repaired(&before), save(&after), "{version}");
            assert_eq!(repaired(&after), save(&after), "{version}");
        }
        let mut worse = broken.clone().without(&[3]);
        crack(&mut worse, 20, 0.5);
        worse.0.push(worse.0[40].clone());
        for save in savers {
            let repaired = repair_as(save(&worse.jms_version(version)), SourceKind::Level, Extent::Large).unwrap();
            assert!(actions(&repaired).contains(&Action::Fill) && repaired.after.problems().is_empty(), "{version}");
        }
    }
}

#[test]
fn an_export_that_is_broken_as_a_whole_is_refused_and_the_check_says_why() {
    let room = Level::room(10);
    let every = |step: usize| Vec::from_iter((0..room.0.len()).step_by(step));
    let mut exploded = room.clone();
    for (number, face) in exploded.0.iter_mut().enumerate() {
        face.corners = face.corners.map(|corner| corner + Vec3::splat(0.3 * (number % 7) as f32));
    }
    let flags = (0..30).fold(room.clone(), |level, number| {
        level.with_quad(FLAG.map(|[x, y, z]| [x, y, z + 9.0 * number as f32]), "flag")
    });
    for (level, cause) in [
        (Level::room(1).without(&[0]).moved(|point| point / 100.0), RefusalCause::TooSmall),
        (Level::room(30).without(&[0]).moved(|point| point / 5.0), RefusalCause::TooSmall),
        (Level::room(1).moved(|point| point * 200.0), RefusalCause::TooLarge),
        (exploded, RefusalCause::NotJoined),
        (room.clone().without(&every(26)), RefusalCause::MostlyOpen),
        (flags, RefusalCause::MostlyLoose),
    ] {
        let report = level.check().report;
        let plan = report.plan().unwrap();
        let refusal = plan.refusal.as_ref().unwrap_or_else(|| panic!("{cause:?} is not refused"));
        assert_eq!((refusal.cause, &report.notes[0], plan.changes(Extent::Large).len()), (cause, &refusal.message, 0));
        let error = repair_as(level.jms(), SourceKind::Level, Extent::Small).unwrap_err();
        assert!(error.code() == ErrorCode::Unrepairable && error.message().ends_with(&refusal.message));
    }
}

#[test]
fn small_levels_and_collision_models_are_repaired_however_large_a_share_is_broken() {
    assert_eq!(
        stoppers(&repair(&Level::room(1).without(&[0, 1, 2, 3]).with_quad(FLAG, "flag"), Extent::Large).after),
        0
    );
    let sample = std::fs::read(fixture("halo/arena.JMS")).unwrap();
    assert_eq!(stoppers(&repair_as(sample, SourceKind::Level, Extent::Large).unwrap().after), 0);

    let mut model =
        Level::default().with_box([0.0; 3], [4.0; 3], 1, "a").with_box([4.0, 0.0, 0.0], [8.0, 4.0, 4.0], 1, "a");
    for face in &mut model.0[12..] {
        face.node = 1;
    }
    let repaired = repair_as(model.without(&[4, 5, 20]).jms(), SourceKind::Collision, Extent::Small).unwrap();
    assert_eq!((actions(&repaired), repaired.after.problems().len()), (vec![Action::Fill; 2], 0));
}

#[test]
fn the_command_lists_its_changes_and_ends_as_a_check_of_the_result_would() {
    let folder = Folder::new();
    folder.put("models/a.JMS", Level::room(3).without(&[8]).with_quad(FLAG, "flag").jms()).put("out/keep", "");
    let small = folder.run("repair models/a.JMS -o out/a.JMS", 1);
    for words in ["at 450.0 450.0 500.0", "\"flag#\"", "--large makes 1 more change", "open-edge: hole"] {
        assert!(small.text().contains(words), "{}", small.text());
    }
    folder.run("check out/a.JMS", 1);

    let line = folder.run("repair models/a.JMS -o out/a.JMS --large --force --json", 0).json().remove(0);
    assert_eq!(
        (&line["stoppers_before"], &line["problems"], &line["warnings"]),
        (&2.into(), &serde_json::json!([]), &serde_json::json!([]))
    );
    assert_eq!((&line["changes"][1]["action"], &line["changes"][1]["materials"][0]), (&"fill".into(), &"wall".into()));
    folder.run("check out/a.JMS", 0);
    assert_eq!(folder.run("repair models/a.JMS -o - --large", 0).stdout, folder.bytes("out/a.JMS"));
}

#[test]
fn the_command_replaces_nothing_unasked_and_never_its_input() {
    let folder = Folder::new();
    let jms = Level::room(1).with_quad(FLAG, "flag").jms();
    folder.put("a.JMS", &jms).put("tiny.JMS", Level::room(1).without(&[0]).moved(|point| point / 100.0).jms());
    folder.run("repair a.JMS", 2);
    folder.run("repair a.JMS --dry-run", 0);
    folder.run("repair a.JMS --dry-run -o b.JMS", 0);
    folder.run("repair tiny.JMS -o b.JMS", 1).says("far too small");
    folder.run("repair a.JMS -o ./a.JMS --force", 1).says("an input is never overwritten");
    assert_eq!((folder.list().len(), folder.text("a.JMS")), (2, jms));
    folder.run("repair a.JMS -o b.JMS", 0).says("Tool compiles every JMS");
    folder.run("repair a.JMS -o b.JMS", 1).says("--force");
}

#[test]
fn a_yellow_portal_is_told_of_its_bend_and_of_a_crossing_through_it() {
    let advice = |level: Level| {
        let portal = block(&level.0[12].corners.map(Into::into), [1.0, 1.0, 0.0], 0.0);
        let source = halo::Level::parse(level.jms().as_bytes(), Path::new("a.JMS"), &Options::default()).unwrap();
        let report =
            Report::from_errors((level.errors() + &portal).as_bytes(), Some(source), &Options::default()).unwrap();
        report.problems().iter().find(|problem| problem.kind == "leaky-portal").unwrap().advice.clone()
    };
    let flat = Level::room(1).with_quad(FLAG, "+portal");
    assert_eq!(advice(flat.clone()), None);
    let mut bent = flat.clone();
    bent.0[13].corners[2].z += 0.5;
    assert!(advice(bent).unwrap().contains("a corner is 0.50 units off"));
    let crossed = flat
        .with_quad([[400.0, 350.0, 400.0], [580.0, 350.0, 400.0], [580.0, 350.0, 620.0], [400.0, 350.0, 620.0]], "a%")
        .with_quad([[500.0, 310.0, 430.0], [500.0, 390.0, 430.0], [500.0, 390.0, 590.0], [500.0, 310.0, 590.0]], "b%");
    assert!(advice(crossed).unwrap().contains("cross each other through the portal, near 500.0 350.0"));
}

#[test]
fn a_fan_of_thousands_of_slivers_has_its_crossing_found_and_its_hole_filled() {
    const SLIVERS: usize = 1100;
    let rim = |at: usize| {
        Quat::from_rotation_z((at % SLIVERS) as f32 * std::f32::consts::TAU / SLIVERS as f32) * Vec3::X * 1000.0
    };
    let mut cones = Level::default();
    for at in 0..SLIVERS {
        cones = cones.with_triangle([[0.0, 0.0, 800.0], rim(at + 1).into(), rim(at).into()], "roof");
        cones = cones.with_triangle([[0.0, 0.0, -800.0], rim(at).into(), rim(at + 1).into()], "floor");
    }
    assert_eq!(stoppers(&repair(&cones.clone().without(&[500]), Extent::Small).after), 0);
    let needle = [[0.0, 0.0, 800.0], [500.0, 3.0, 403.0], [500.0, 3.0, 397.0]];
    assert_eq!(labels(&cones.with_triangle(needle, "needle%").check())[0], "intersecting-triangles");
}

#[test]
fn a_triangle_in_a_colour_that_tool_never_uses_is_a_plain_model() {
    let model = v1(&block(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [0.5, 0.4, 0.2], 0.0));
    assert_bounds(&model, [0.0; 3], [1.0, 1.0, 0.0]);
    assert!(model.problems.is_empty());
}
