//! What becomes of a scene's clocks and tracks in each format.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use serde_json::{Value, json};
use wrlconv::scene::{Clock, ClockId, Keys, MorphTarget, Property, Track, UvTransform};
use wrlconv::{Format, Model, WarningCode, WriteOptions};

use crate::glb::Glb;
use crate::support::*;
use crate::writers::changed;

const BOX: &str = "DEF part Shape { appearance Appearance { material Material { } } geometry Box { } }";

fn clock(name: &str, cycle: f64, runs_by_itself: bool) -> Clock {
    Clock { name: Some(name.into()), cycle, runs_by_itself, phase: 0.0 }
}

fn track(clock: usize, property: Property, fractions: &[f32], values: &[f32]) -> Track {
    let keys = Arc::new(Keys { fractions: fractions.into(), values: values.into() });
    Track { clock: ClockId::new(clock), property, keys }
}

/// From 0 to 8 along X.
fn slide(clock: usize) -> Track {
    track(clock, Property::Translation, &[0.0, 1.0], &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0])
}

fn moving_box(clocks: Vec<Clock>, tracks: Vec<Track>) -> Model {
    changed(v2(BOX), |scene| (scene.clocks, scene.roots[0].tracks) = (clocks, tracks))
}

fn with_material_tracks(body: &str, tracks: Vec<Track>) -> Model {
    changed(v2(body), |scene| (scene.clocks, scene.materials[0].tracks) = (vec![clock("c", 2.0, true)], tracks))
}

/// The times and the values of the channel whose path or pointer ends as given.
#[track_caller]
fn keys(glb: &Glb, animation: usize, path: &str) -> (Vec<f32>, Vec<f32>) {
    let animation = &glb.root["animations"][animation];
    let leads_there = |channel: &&Value| {
        let target = &channel["target"];
        let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
        pointer.or(target["path"].as_str()).unwrap().ends_with(path)
    };
    let channel = animation["channels"].as_array().unwrap().iter().find(leads_there).expect("no such channel");
    let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
    let times = glb.numbers(&sampler["input"]);
    assert!(times[0] == 0.0 && times.windows(2).all(|pair| pair[0] < pair[1]), "{times:?}");
    (times, glb.numbers(&sampler["output"]))
}

/// A channel's value at a time, as a viewer interpolates it.
#[track_caller]
fn at<const N: usize>(glb: &Glb, animation: usize, path: &str, time: f32) -> [f32; N] {
    let (times, values) = keys(glb, animation, path);
    assert_eq!(values.len(), N * times.len());
    let key = times.partition_point(|&key| key <= time).min(times.len() - 1) - 1;
    let share = (time - times[key]) / (times[key + 1] - times[key]);
    std::array::from_fn(|i| values[N * key + i] * (1.0 - share) + values[N * (key + 1) + i] * share)
}

fn listed(model: &Model) -> Value {
    serde_json::to_value(model.animations()).unwrap()
}

#[test]
fn running_clocks_play_together_until_they_loop_and_each_other_clock_plays_once() {
    let clocks =
        vec![clock("door", 0.5, false), clock("a", 2.0, true), clock("idle", 9.0, true), clock("b", 3.0, true)];
    let grow = track(3, Property::Scale, &[0.0, 1.0], &[1.0, 1.0, 1.0, 4.0, 1.0, 1.0]);
    let model = moving_box(clocks, vec![slide(0), slide(1), grow]);
    let expected = json!([
        { "name": "Animation", "duration": 6.0, "plays_by_itself": true },
        { "name": "door", "duration": 0.5, "plays_by_itself": false },
    ]);
    assert_eq!(listed(&model), expected);
    let glb = Glb::of(&model);
    assert_eq!(glb.root["animations"][1]["name"], "door");
    for (time, x) in [(0.5, 2.0), (2.0, 0.0), (5.0, 4.0), (6.0, 8.0)] {
        assert!((at::<3>(&glb, 0, "translation", time)[0] - x).abs() < 0.01, "{time}");
    }
    assert_near(at(&glb, 0, "scale", 3.0), [1.0; 3]);
    assert_eq!(keys(&glb, 1, "translation"), (vec![0.0, 0.5], vec![0.0, 0.0, 0.0, 8.0, 0.0, 0.0]));
    assert!(glb.root["nodes"][0].get("translation").is_none());
}

#[test]
fn a_clock_starts_at_its_phase() {
    let glb = Glb::of(&moving_box(vec![Clock { phase: 0.25, ..clock("c", 4.0, true) }], vec![slide(0)]));
    let (times, values) = keys(&glb, 0, "translation");
    assert_near(*times.first_chunk().unwrap(), [0.0, 2.999, 3.0, 4.0]);
    assert_eq!(values.into_iter().step_by(3).collect::<Vec<_>>(), [2.0, 8.0, 0.0, 2.0]);
}

#[test]
fn a_repeated_key_is_a_jump_even_at_either_end() {
    let values = [9.0, 1.0, 2.0, 5.0, 6.0, 7.0].map(|x| [x, 0.0, 0.0]);
    let jumps = track(0, Property::Translation, &[0.0, 0.0, 0.5, 0.5, 1.0, 1.0], values.as_flattened());
    let (times, values) = keys(&Glb::of(&moving_box(vec![clock("c", 2.0, false)], vec![jumps])), 0, "translation");
    assert_near(*times.first_chunk().unwrap(), [0.0, 0.999, 1.0, 1.999, 2.0]);
    assert_eq!(values.into_iter().step_by(3).collect::<Vec<_>>(), [1.0, 2.0, 5.0, 6.0, 7.0]);
}

#[test]
fn only_a_wide_turn_gets_more_keys_and_it_takes_the_short_arc() {
    for (angle, expected) in
        [(1.0, vec![0.0, 1.0]), (3.0, vec![0.0, 1.0, 2.0, 3.0]), (2.0 * PI - 2.0, vec![0.0, -1.0, -2.0])]
    {
        let values = [0.0, angle].map(|angle| Quat::from_rotation_y(angle).to_array());
        let turn = track(0, Property::Rotation, &[0.0, 1.0], values.as_flattened());
        let (_, values) = keys(&Glb::of(&moving_box(vec![clock("c", 1.0, true)], vec![turn])), 0, "rotation");
        assert_eq!(values.len(), 4 * expected.len());
        for (value, angle) in values.chunks(4).zip(expected) {
            assert_near(Quat::from_slice(value), Quat::from_rotation_y(angle).to_array());
        }
    }
}

#[test]
fn copies_of_a_node_share_a_sampler_and_an_interpolator() {
    let model = changed(moving_box(vec![clock("c", 1.0, true)], vec![slide(0)]), |scene| {
        scene.roots = vec![scene.roots[0].clone(); 3];
    });
    let animation = &Glb::of(&model).root["animations"][0];
    assert_eq!(["channels", "samplers"].map(|list| animation[list].as_array().unwrap().len()), [3, 1]);
    let text = String::from_utf8(written(&model, Format::Vrml2)).unwrap();
    assert_eq!(["PositionInterpolator", ".set_translation"].map(|word| text.matches(word).count()), [1, 3]);
}

#[test]
fn quick_cycles_beside_a_slow_one_stay_within_the_limit() {
    let model = changed(v2(BOX), |scene| {
        scene.clocks = vec![clock("second", 1.0, true), clock("year", 3e7, true)];
        scene.roots[0].tracks = vec![slide(0), Track { property: Property::Scale, ..slide(1) }];
    });
    let mut bytes = Vec::new();
    let options = WriteOptions { repeated_keys: 100, ..WriteOptions::default() };
    assert!(wrlconv::write(&model.scene, Format::Glb, &options, &mut bytes).unwrap()[0].message.contains("cut short"));
    let (times, _) = keys(&Glb::parse(&bytes), 0, "translation");
    assert!(times.len() <= 110 && (50.0..60.0).contains(times.last().unwrap()));
}

/// Target n is the box moved n along X, with each normal turned a quarter about Y.
fn morphing_box(count: usize) -> Model {
    changed(v2(BOX), |scene| {
        let geometry = &mut scene.meshes[0].primitives[0].geometry;
        let normals = &geometry.normals.as_ref().unwrap().values;
        let target = |n: usize| MorphTarget {
            points: geometry.points.iter().map(|point| point + Vec3::X * n as f32).collect(),
            normals: normals.iter().map(|&normal| Quat::from_rotation_y(FRAC_PI_2) * normal).collect(),
        };
        geometry.targets = (0..count).map(target).collect();
        let numbers: Vec<_> = (0..count).map(|n| n as f32).collect();
        let fractions: Vec<_> = numbers.iter().map(|n| n / (count - 1) as f32).collect();
        scene.clocks = vec![clock("c", 2.0, true)];
        scene.roots[0].tracks = vec![track(0, Property::Shape, &fractions, &numbers)];
    })
}

#[test]
fn morph_targets_are_offsets_with_normals_and_weights_blend_them() {
    let glb = Glb::of(&morphing_box(3));
    let primitive = &glb.root["meshes"][0]["primitives"][0];
    assert_eq!(glb.root["meshes"][0]["weights"], json!([0.0, 0.0, 0.0]));
    assert_eq!(glb.numbers(&primitive["targets"][2]["POSITION"]), [2.0, 0.0, 0.0].repeat(24));
    let [rest, offsets] = [&primitive["attributes"], &primitive["targets"][1]].map(|set| glb.numbers(&set["NORMAL"]));
    for (rest, offset) in rest.chunks(3).map(Vec3::from_slice).zip(offsets.chunks(3).map(Vec3::from_slice)) {
        assert_near(rest + offset, [rest.z, rest.y, -rest.x]);
    }
    assert_near(at(&glb, 0, "weights", 1.25), [0.0, 0.75, 0.25]);
}

#[test]
fn the_weights_of_many_targets_grow_in_line_with_the_keys() {
    let [small, large] = [100, 1000].map(|count| written(&morphing_box(count), Format::Glb).len());
    assert!(large < 11 * small, "{small} to {large}");
    let weights: [f32; 101] = at(&Glb::of(&morphing_box(101)), 0, "weights", 1.01);
    assert_near([weights[50], weights[51], weights.iter().sum()], [0.5, 0.5, 1.0]);
}

#[test]
fn colour_and_transparency_share_one_pointer_and_follow_the_srgb_curve() {
    let brighten = track(0, Property::Color, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    let blink = track(0, Property::Alpha, &[0.0, 0.75, 1.0], &[1.0, 0.25, 1.0]);
    let glb = Glb::of(&with_material_tracks(BOX, vec![brighten, blink]));
    let [red, _, blue, alpha] = at(&glb, 0, "/materials/0/pbrMetallicRoughness/baseColorFactor", 1.0);
    assert!((red - 0.214).abs() < 0.005 && blue == 0.0 && (alpha - 0.5).abs() < 1e-4, "{red} {alpha}");
    assert_eq!(glb.root["materials"][0]["alphaMode"], "BLEND");
    assert!(glb.root["extensionsUsed"].as_array().unwrap().contains(&json!("KHR_animation_pointer")));
    assert!(glb.root.get("extensionsRequired").is_none());
}

#[test]
fn no_pointer_is_written_that_would_stop_blenders_import() {
    let textured = BOX.replace("Material { }", "Material { } texture PixelTexture { image 1 1 1 0 }");
    let faded = with_material_tracks(&textured, vec![track(0, Property::Alpha, &[0.0, 1.0], &[1.0, 0.0])]);
    assert_eq!((Glb::of(&faded).root.get("animations"), faded.animations().len()), (None, 0));
    assert_eq!(faded.write(Format::Glb, Vec::new()).unwrap()[0].code, WarningCode::FormatLoss);
    assert!(String::from_utf8(written(&faded, Format::Vrml2)).unwrap().contains(".set_transparency"));

    let redden = track(0, Property::Color, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let unlit = Glb::of(&with_material_tracks("Shape { geometry Box { } }", vec![redden]));
    assert_eq!(unlit.root["materials"][0]["alphaMode"], "BLEND");
}

#[test]
fn a_moving_texture_lands_where_vrml_puts_it() {
    let body = "Shape { appearance Appearance { texture PixelTexture { image 1 1 1 0 } } geometry Box { } }";
    let rest =
        UvTransform { translation: Vec2::new(0.1, 0.2), rotation: 0.3, scale: Vec2::ONE, center: Vec2::splat(-0.5) };
    let turn = (track(0, Property::UvRotation, &[0.0, 1.0], &[0.0, 4.0]), UvTransform { rotation: 1.0, ..rest });
    let stretched = UvTransform { scale: Vec2::new(2.0, 0.5), ..rest };
    let stretch = (track(0, Property::UvScale, &[0.0, 1.0], &[1.0, 1.0, 5.0, -1.0]), stretched);
    let plain = Glb::of(&v2(body)).attribute("TEXCOORD_0");
    for (track, expected) in [turn, stretch] {
        let turns = track.property == Property::UvRotation;
        let glb = Glb::of(&changed(v2(body), |scene| {
            scene.clocks = vec![clock("c", 2.0, true)];
            (scene.materials[0].uv_transform, scene.materials[0].tracks) = (Some(Box::new(rest)), vec![track]);
        }));
        let offset = Vec2::from(at(&glb, 0, "KHR_texture_transform/offset", 0.5));
        let [angle] = if turns { at(&glb, 0, "KHR_texture_transform/rotation", 0.5) } else { [0.0] };
        let scale = if turns { Vec2::ONE } else { at(&glb, 0, "KHR_texture_transform/scale", 0.5).into() };
        let flip = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
        for (plain, stored) in plain.chunks(2).zip(glb.attribute("TEXCOORD_0").chunks(2)) {
            // glTF scales, then turns clockwise as numbers go, and then moves.
            let shown = offset + Vec2::from_angle(-angle).rotate(scale * Vec2::from_slice(stored));
            let wanted = flip(expected.matrix().transform_point2(flip(Vec2::from_slice(plain))));
            assert!(shown.abs_diff_eq(wanted, 0.01), "{shown} is not {wanted}");
        }
    }
}

#[test]
fn a_light_dims_and_a_camera_flies_in_gltf_and_in_vrml() {
    let model =
        changed(v2(&format!("DEF eye Viewpoint {{ }} DEF lamp PointLight {{ location 0 9 0 }} {BOX}")), |scene| {
            scene.clocks = vec![Clock { phase: 0.25, ..clock("c", 2.0, true) }];
            scene.roots[0].tracks = vec![slide(0)];
            scene.roots[1].tracks = vec![track(0, Property::LightIntensity, &[0.0, 1.0], &[1.0, 0.0])];
        });
    let glb = Glb::of(&model);
    assert_near(at(&glb, 0, "/extensions/KHR_lights_punctual/lights/0/intensity", 0.0), [0.75 * 81.0 * PI]);
    assert_eq!(glb.root["animations"][0]["channels"][0]["target"], json!({ "node": 0, "path": "translation" }));
    let text = String::from_utf8(written(&model, Format::Vrml2)).unwrap();
    for wanted in [
        "DEF c TimeSensor { cycleInterval 2 loop TRUE startTime 1.5 }",
        "TO lamp.set_intensity",
        "TO eye.set_translation",
    ] {
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
fn formats_without_animation_say_so() {
    let model = moving_box(vec![clock("c", 1.0, true)], vec![slide(0)]);
    for (format, count) in [(Format::Obj, 1), (Format::Stl, 1), (Format::Glb, 0), (Format::Vrml2, 0)] {
        let losses = model.write(format, Vec::new()).unwrap();
        let lost =
            losses.iter().filter(|loss| loss.code == WarningCode::FormatLoss && loss.message.contains("animation"));
        assert_eq!(lost.count(), count, "{format:?}");
    }
}

#[test]
fn the_manuals_example_is_listed_as_it_says() {
    let page = include_str!("../../docs/animation.md").replace("\r\n", "\n");
    let block =
        |kind: &str| page.split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap().to_owned();
    let folder = Folder::new();
    assert!(folder.put("a.wrl", block("vrml")).run("inspect a.wrl", 0).text().contains(&block("text")));
    let door = json!({ "name": "Open", "duration": 1.5, "plays_by_itself": false });
    for command in ["a.wrl --json", "inspect a.wrl --json"] {
        assert_eq!(folder.run(command, 0).json()[0]["animations"][1], door);
    }
}
