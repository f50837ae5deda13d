//! Routes become tracks. The expected values are worked out from the rules of VRML97.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use wrlconv::scene::{Keys, Node, Property, Scene, Track};
use wrlconv::{Format, Model, Options, WarningCode};

use crate::support::*;

const CLOCK: &str = "DEF clock TimeSensor { cycleInterval 4 loop TRUE }";
const DOT: &str = "Shape { geometry PointSet { coord Coordinate { point 1 2 3 } } }";

/// An interpolator from the clock to a field, with keys at 0 and 1.
fn drive(kind: &str, values: &str, target: &str) -> String {
    drive_at(kind, "0 1", values, target)
}

fn drive_at(kind: &str, keys: &str, values: &str, target: &str) -> String {
    format!(
        "DEF i {kind}Interpolator {{ key [ {keys} ] keyValue [ {values} ] }}
        ROUTE clock.fraction_changed TO i.set_fraction ROUTE i.value_changed TO {target}\n"
    )
}

fn value_at(Track { property, keys, .. }: &Track, fraction: f32) -> Vec<f32> {
    let Keys { fractions, values } = &**keys;
    let next = fractions.partition_point(|&key| key <= fraction).min(fractions.len() - 1);
    let share = (fraction - fractions[next - 1]) / (fractions[next] - fractions[next - 1]);
    let [from, to] = [next - 1, next].map(|key| &values[key * property.width()..][..property.width()]);
    if *property == Property::Rotation {
        return glam::Quat::from_slice(from).slerp(glam::Quat::from_slice(to), share).to_array().into();
    }
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}

/// Each node with its matrix to world space, when every clock is at `fraction` of its cycle.
fn posed(scene: &Scene, fraction: f32) -> Vec<(&Node, DAffine3)> {
    let (mut found, mut pending) =
        (Vec::new(), Vec::from_iter(scene.roots.iter().rev().map(|node| (node, DAffine3::IDENTITY))));
    while let Some((node, parent)) = pending.pop() {
        let mut pose = node.transform;
        for track in &node.tracks {
            let value = value_at(track, fraction);
            match track.property {
                Property::Translation => pose.translation = Vec3::from_slice(&value).as_dvec3(),
                Property::Rotation => pose.rotation = DQuat::from_vec4(Vec4::from_slice(&value).as_dvec4()),
                Property::Scale => pose.scale = Vec3::from_slice(&value).as_dvec3(),
                _ => {}
            }
        }
        let world = parent * pose.matrix();
        found.push((node, world));
        pending.extend(node.children.iter().rev().map(|child| (child, world)));
    }
    found
}

fn points_at(model: &Model, fraction: f32) -> Vec<Vec3> {
    let mut points = Vec::new();
    for (node, world) in posed(&model.scene, fraction) {
        let own = model.scene.primitives(node).iter().flat_map(|primitive| &primitive.geometry.points);
        points.extend(own.map(|point| world.transform_point3(point.as_dvec3()).as_vec3()));
    }
    points
}

fn all_tracks(model: &Model) -> Vec<&Track> {
    let on_nodes = model.scene.walk().flat_map(|(node, _)| &node.tracks);
    on_nodes.chain(model.scene.materials.iter().flat_map(|material| &material.tracks)).collect()
}

#[test]
fn a_wheel_spins_about_its_centre_which_is_its_origin() {
    let spin = drive_at("Orientation", "0 .5 1", "0 0 1 0, 0 0 1 3, 0 0 1 6", "wheel.set_rotation");
    let model = v2(&format!("DEF wheel Transform {{ translation 0 0 10 center 1 1 0 children {DOT} }} {CLOCK} {spin}"));
    assert_eq!((model.scene.counts().objects, codes(&model)), (1, vec![]));
    assert_eq!(named(&model, "wheel").1.translation, DVec3::new(1.0, 1.0, 10.0));
    assert_eq!(all_tracks(&model)[0].keys.fractions, [0.0, 0.5, 1.0]);
    assert_near(points_at(&model, (FRAC_PI_2 / 6.0) as f32)[0], [0.0, 1.0, 13.0]);
    assert_near(points_at(&model, (PI / 6.0) as f32)[0], [1.0, 0.0, 13.0]);
}

/// The pose of a moving Transform is the one that a still Transform has with the same values, whatever is around it.
#[test]
fn every_field_of_a_transform_moves_under_any_parent() {
    let fields = [
        ("translation", "Position", "1 0 2", "3 -2 0", "2 -1 1"),
        ("center", "Position", "0 1 0", "2 3 -2", "1 2 -1"),
        ("rotation", "Orientation", "1 2 0 .4", "1 2 0 2", "1 2 0 1.2"),
        ("scaleOrientation", "Orientation", "0 1 1 .2", "0 1 1 1", "0 1 1 .6"),
        ("scale", "Position", "0 2 -1", "2 4 2", "1 3 .5"),
    ];
    let parents = [
        "",
        "translation 5 0 0",
        "rotation 0 1 0 1 scale 2 2 2",
        "scale 1 -2 1",
        "scale 3 1 0",
        "scale 1 2 -3 scaleOrientation 1 1 0 .7",
    ];
    for parent in parents {
        for moving in 1..32 {
            let (mut rest, mut halfway, mut routes) = (String::new(), String::new(), String::new());
            for (bit, (field, kind, first, last, middle)) in fields.into_iter().enumerate() {
                let moves = moving >> bit & 1 == 1;
                rest += &format!("{field} {first} ");
                halfway += &format!("{field} {} ", if moves { middle } else { first });
                if moves {
                    routes += &drive(kind, &format!("{first}, {last}"), &format!("part.{field}"));
                }
            }
            let model = |own: &str, routes: &str| {
                v2(&format!(
                    "DEF outer Transform {{ {parent} children DEF part Transform {{ {own} children {DOT} }} }} {CLOCK} {routes}"
                ))
            };
            let moved = model(&rest, &routes);
            assert_near(elements(&moved)[0].points[0], elements(&model(&rest, ""))[0].points[0].into());
            let expected = elements(&model(&halfway, ""))[0].points[0].into();
            assert_near(points_at(&moved, 0.5)[0], expected);
            assert_near(points_at(&read(written(&moved, Format::Vrml2)), 0.5)[0], expected);
        }
    }
}

#[test]
fn a_humanoid_of_joint_prototypes_bends_at_its_joints() {
    let model = v2(&format!(
        "PROTO Joint [ exposedField SFVec3f center 0 0 0 exposedField SFRotation rotation 0 0 1 0 exposedField MFNode children [ ] ] {{
            Transform {{ center IS center rotation IS rotation children IS children }} }}
        DEF shoulder Joint {{ center 1 4 3 children DEF elbow Joint {{ center 1 3 3 children {DOT} }} }} {CLOCK} {} {}",
        drive("Orientation", "0 0 1 0, 0 0 1 1.5707963", "shoulder.set_rotation"),
        drive("Orientation", "0 0 1 0, 0 0 1 1.5707963", "elbow.rotation"),
    ));
    assert_eq!((names(&model), codes(&model)), (vec!["shoulder", "elbow"], vec![]));
    // The upper arm points along X, and the forearm up.
    assert_near(points_at(&model, 1.0)[0], [2.0, 5.0, 3.0]);
    assert_near(posed(&model.scene, 1.0)[1].1.translation.as_vec3(), [2.0, 4.0, 3.0]);
}

#[test]
fn each_instance_and_each_inline_has_its_own_clock_and_a_use_has_none() {
    let lift = drive("Position", "0 0 0, 0 8 0", "lift.translation");
    let body =
        format!("DEF lift Transform {{ children {DOT} }} DEF clock TimeSensor {{ cycleInterval IS seconds }} {lift}");
    let model = v2(&format!(
        "PROTO Lift [ field SFTime seconds 2 ] {{ {body} }} DEF a Lift {{ }} Lift {{ }} Lift {{ seconds 5 }} USE a"
    ));
    let clocks: Vec<_> = model
        .scene
        .clocks
        .iter()
        .map(|clock| (clock.name.as_deref().unwrap(), clock.cycle, clock.runs_by_itself))
        .collect();
    assert_eq!(clocks, [("a clock", 2.0, false), ("clock", 2.0, false), ("clock", 5.0, false)]);
    assert_eq!(points_at(&model, 0.25), [Vec3::new(1.0, 4.0, 3.0); 4]);

    let folder = Folder::new();
    folder.put("lift.wrl", format!("{V2}{}", body.replace("IS seconds", "3")));
    folder.put("a.wrl", format!("{V2}DEF a Inline {{ url \"lift.wrl\" }} Inline {{ url \"lift.wrl\" }} USE a"));
    let model = folder.open("a.wrl");
    assert_eq!((model.scene.clocks.len(), all_tracks(&model).len()), (2, 3));
}

#[test]
fn events_pass_out_of_a_prototype_and_through_other_fields() {
    let model = v2(&format!(
        "PROTO Path [ eventIn SFFloat set_fraction eventOut SFVec3f at ] {{
            PositionInterpolator {{ key [ 0 1 ] keyValue [ 0 0 0, 8 0 0 ] set_fraction IS set_fraction value_changed IS at }} }}
        DEF path Path {{ }} DEF a Transform {{ children {DOT} }} DEF b Transform {{ children {DOT} }} {CLOCK} {}
        ROUTE path.at TO a.set_translation ROUTE a.translation_changed TO b.translation ROUTE b.translation TO a.translation",
        drive_at("Scalar", "0 .5 1", "0 1 0", "path.set_fraction")
    ));
    for (fraction, x) in [(0.25, 5.0), (0.5, 9.0), (0.875, 3.0)] {
        assert_eq!(points_at(&model, fraction), [Vec3::new(x, 2.0, 3.0); 2]);
    }
}

#[test]
fn keys_hold_at_the_ends_jump_when_repeated_and_are_cut_to_the_cycle() {
    for (keys, values, fractions, alphas) in [
        (".25 .5", "0 1", &[0.0, 0.25, 0.5, 1.0][..], &[1.0, 1.0, 0.0, 0.0][..]),
        ("0 .5 .5 .5 1", "0 0 .5 1 1", &[0.0, 0.5, 0.5, 1.0], &[1.0, 1.0, 0.0, 0.0]),
        ("-1 3", "0 1", &[0.0, 1.0], &[0.75, 0.5]),
        ("0 .5 1", "0 1", &[0.0, 0.5, 1.0], &[1.0, 0.0, 0.0]),
    ] {
        let fade = drive_at("Scalar", keys, values, "paint.transparency");
        let model = v2(&format!(
            "Shape {{ appearance Appearance {{ material DEF paint Material {{ }} }} geometry Box {{ }} }} {CLOCK} {fade}"
        ));
        let track = all_tracks(&model)[0];
        assert_eq!(
            (track.property, &track.keys.fractions[..], &track.keys.values[..]),
            (Property::Alpha, fractions, alphas)
        );
    }
}

#[test]
fn only_an_enabled_loop_that_is_not_stopped_runs_by_itself() {
    for (fields, runs, phase) in [
        ("loop TRUE", true, 0.0),
        ("loop TRUE startTime 1", true, 0.75),
        ("loop TRUE startTime -1", false, 0.0),
        ("loop TRUE stopTime 1", false, 0.0),
        ("loop TRUE enabled FALSE", false, 0.0),
        ("", false, 0.0),
    ] {
        let slide = drive("Position", "0 0 0, 1 0 0", "a.translation");
        let model = v2(&format!(
            "DEF a Transform {{ children {DOT} }} DEF clock TimeSensor {{ cycleInterval 4 {fields} }} {slide}"
        ));
        assert_eq!((model.scene.clocks[0].runs_by_itself, model.scene.clocks[0].phase), (runs, phase), "{fields}");
    }
}

#[test]
fn a_colour_goes_from_red_to_green_through_yellow() {
    let blush = drive("Color", "1 0 0, 0 1 0", "paint.diffuseColor");
    let model = v2(&format!(
        "Shape {{ appearance Appearance {{ material DEF paint Material {{ }} }} geometry Box {{ }} }} {CLOCK} {blush}"
    ));
    assert_eq!(colors_by_x(&model), [GREY]);
    assert_near(Vec3::from_slice(&value_at(all_tracks(&model)[0], 0.5)), [1.0, 1.0, 0.0]);
    assert_near(Vec3::from_slice(&value_at(all_tracks(&model)[0], 0.25)), [1.0, 0.5, 0.0]);
}

#[test]
fn a_viewpoint_flies_and_a_light_dims() {
    let model = v2(&format!(
        "Transform {{ rotation 0 1 0 1.5707963 children DEF eye Viewpoint {{ }} }} DEF lamp PointLight {{ }} {DOT} {CLOCK} {} {} {}",
        drive("Position", "0 0 10, 0 4 2", "eye.position"),
        drive("Orientation", "1 0 0 0, 1 0 0 -3", "eye.orientation"),
        drive("Scalar", "1 0", "lamp.intensity"),
    ));
    let at_rest = named(&model, "eye").1;
    assert_near(at_rest.translation.as_vec3(), [10.0, 0.0, 0.0]);
    let (_, eye) = posed(&model.scene, 0.5).into_iter().find(|(node, _)| node.camera.is_some()).unwrap();
    assert_near(eye.translation.as_vec3(), [6.0, 2.0, 0.0]);
    assert_near(eye.transform_vector3(DVec3::NEG_Z).as_vec3(), [-(1.5_f32.cos()), -(1.5_f32.sin()), 0.0]);
    let dimming = &named(&model, "lamp").0.tracks[0];
    assert_eq!((dimming.property, value_at(dimming, 0.25)), (Property::LightIntensity, vec![0.75]));
}

#[test]
fn a_coordinate_interpolator_gives_each_distinct_shape_once_with_its_normals() {
    let (flat, upright) = ("9 9 9, 0 0 0, 1 0 0, 0 0 -1", "9 9 9, 0 0 0, 1 0 0, 0 1 0");
    let flap = drive_at("Coordinate", "0 .5 1", &format!("{flat}, {upright}, {flat}"), "points.point");
    let model = v2(&format!(
        "Shape {{ geometry IndexedFaceSet {{ coord DEF points Coordinate {{ point [ {flat} ] }} coordIndex [ 1 2 3 ] creaseAngle 1 }} }} {CLOCK} {flap}"
    ));
    let targets = &model.scene.meshes[0].primitives[0].geometry.targets;
    assert_eq!((all_tracks(&model)[0].keys.values.clone(), targets.len()), (vec![0.0, 1.0, 0.0], 2));
    assert_eq!(
        (&targets[1].points[..], targets[0].normals[0], targets[1].normals[0]),
        (&[Vec3::ZERO, Vec3::X, Vec3::Y][..], Vec3::Y, Vec3::Z)
    );
}

#[test]
fn what_cannot_be_carried_is_counted_by_its_cause() {
    let model = v2(&format!(
        "DEF a Transform {{ children {DOT} }} DEF s Script {{ eventOut SFVec3f at }} DEF drag PlaneSensor {{ }} DEF touch TouchSensor {{ }}
        DEF lamp PointLight {{ }} {CLOCK} {} {} {}
        ROUTE s.at TO a.center ROUTE drag.translation_changed TO a.translation ROUTE touch.touchTime TO clock.startTime",
        drive("Scalar", "0 1", "lamp.radius"),
        drive("Position", "1 1 1, 2 2 2", "a.scale"),
        drive("Position", "1 1 1, 3 3 3", "a.scale"),
    ));
    let causes =
        ["scripts are never run", "`radius` of `PointLight`", "only the last was kept", "sensors that follow the user"];
    assert_eq!(codes(&model), [WarningCode::Animation; 4]);
    assert!(
        model.warnings.iter().zip(causes).all(|(warning, cause)| warning.message.contains(cause)),
        "{:?}",
        model.warnings
    );
    assert_eq!((model.warnings[0].count, points_at(&model, 1.0)), (2, vec![Vec3::new(3.0, 6.0, 9.0)]));
}

#[test]
fn without_animation_the_model_is_at_rest_with_one_warning() {
    let text = format!(
        "{V2}DEF a Transform {{ center 1 0 0 children {DOT} }} {CLOCK} {}",
        drive("Position", "5 0 0, 6 0 0", "a.translation")
    );
    let model = checked(Model::from_bytes(text, &Options { animation: false, ..Options::default() }));
    assert_eq!(
        (all_tracks(&model).len(), codes(&model), model.warnings[0].count),
        (0, vec![WarningCode::Animation], 4)
    );
    assert_eq!(named(&model, "a").1, DAffine3::from_translation(DVec3::X));
}

#[test]
fn keys_that_multiply_count_against_the_limits() {
    let zigzag = |count: usize| {
        (
            Vec::from_iter((0..count).map(|key| (key as f32 / count as f32).to_string())).join(" "),
            "0 1 ".repeat(count / 2),
        )
    };
    let (keys, values) = zigzag(10_000);
    let text = format!(
        "{V2}Shape {{ appearance Appearance {{ material DEF paint Material {{ }} }} geometry Box {{ }} }} {CLOCK}
        DEF second ScalarInterpolator {{ key [ {keys} ] keyValue [ {values} ] }} ROUTE second.value_changed TO paint.transparency {}",
        drive_at("Scalar", &keys, &values, "second.set_fraction")
    );
    let error = failure(text);
    assert!(error.message().contains("keys") && error.location().is_some(), "{error}");
}

#[test]
fn a_script_is_read_and_never_run() {
    let model = v2(&format!(
        "DEF t Transform {{ translation 1 0 0 children [ {DOT} DEF touch TouchSensor {{ }} ROUTE touch.isOver TO s . go ] }}
        DEF s Script {{ eventIn SFBool go  field SFNode it USE t  eventOut SFVec3f out  url \"javascript: function go() {{ \\\"}}\\\" }}\" }}
        ROUTE s.out TO t.set_translation"
    ));
    assert_bounds(&model, [2.0, 2.0, 3.0], [2.0, 2.0, 3.0]);
    assert_eq!((codes(&model), model.warnings[0].count), (vec![WarningCode::Animation], 3));
}

#[test]
fn a_loop_of_routes_passes_its_events_on() {
    let model = v2(&format!(
        "DEF a Transform {{ children {DOT} }} DEF b Transform {{ children {DOT} }} DEF c Transform {{ children {DOT} }}
        {CLOCK} {} ROUTE b.translation TO a.translation ROUTE a.translation TO b.translation
        ROUTE a.translation TO c.translation",
        drive("Position", "0 0 0, 4 0 0", "b.translation")
    ));
    assert_eq!((points_at(&model, 0.5), codes(&model)), (vec![Vec3::new(3.0, 2.0, 3.0); 3], vec![]));
}

#[test]
fn a_route_to_a_default_value_runs_on_the_clock_of_its_instance() {
    let model = v2(&format!(
        "PROTO Slider [ field SFTime cycle 1 field MFNode parts DEF part Transform {{ children {DOT} }} ] {{
            Group {{ children IS parts }} DEF clock TimeSensor {{ loop TRUE cycleInterval IS cycle }} {}
        }} Slider {{ cycle 5 }} Slider {{ cycle 7 }}",
        drive("Position", "0 0 0, 4 0 0", "part.translation")
    ));
    let cycles = all_tracks(&model).into_iter().map(|track| model.scene.clocks[track.clock].cycle);
    assert_eq!(Vec::from_iter(cycles), [5.0, 7.0]);
}

#[test]
fn motion_far_from_the_origin_keeps_its_detail() {
    let slide = drive("Position", "5000000.1 0 0, 5000000.2 0 0", "part.translation");
    let model = v2(&format!("DEF part Transform {{ children {DOT} }} {CLOCK} {slide}"));
    let (_, world) = posed(&model.scene, 0.5).pop().unwrap();
    assert!((world.translation.x - 5_000_000.15).abs() < 1e-6, "{world}");

    let morph = drive("Coordinate", "5000000.1 0 0, 5000000.2 0 0", "points.point");
    let dot = "Shape { geometry PointSet { coord DEF points Coordinate { point 5000000.1 0 0 } } }";
    let model = v2(&format!("{dot} {CLOCK} {morph}"));
    let geometry = &model.scene.meshes[0].primitives[0].geometry;
    assert_near(geometry.targets[1].points[0] - geometry.points[0], [0.1, 0.0, 0.0]);
}

#[test]
fn a_morph_past_the_range_of_numbers_is_refused() {
    let morph = drive("Coordinate", "3e38 0 0, -3e38 0 0", "points.point");
    let dot = "Shape { geometry PointSet { coord DEF points Coordinate { point 3e38 0 0 } } }";
    assert_eq!(
        failure(format!("{V2}{dot} {CLOCK} {morph}")).code(),
        failure(format!("{V2}Transform {{ scale 3e38 1 1 children {dot} }}")).code()
    );
}

#[test]
fn events_that_multiply_through_prototypes_count_against_the_limits() {
    let levels = |first: &str, next: &dyn Fn(usize) -> String| first.to_owned() + &String::from_iter((0..40).map(next));
    let senders = levels("PROTO P0 [ eventOut SFVec3f o ] { PositionInterpolator { value_changed IS o } }", &|n| {
        format!(
            "PROTO P{} [ eventOut SFVec3f o ] {{ Group {{ children [ P{n} {{ o IS o }} P{n} {{ o IS o }} ] }} }}",
            n + 1
        )
    }) + &format!(
        "Switch {{ choice DEF s P40 {{ }} }} DEF a Transform {{ children {DOT} }} ROUTE s.o TO a.translation"
    );
    let field = "[ exposedField SFVec3f t 0 0 0 ]";
    let receivers = levels(&format!("PROTO P0 {field} {{ Transform {{ translation IS t children {DOT} }} }}"), &|n| {
        format!("PROTO P{} {field} {{ P{n} {{ t IS t set_t IS t }} }}", n + 1)
    }) + &format!("DEF a P40 {{ }} {CLOCK} {}", drive("Position", "0 0 0, 1 0 0", "a.t"));
    let mut options = Options::default();
    options.limits.generated_bytes = 50_000;
    for body in [senders, receivers] {
        let error = Model::from_bytes(format!("{V2}{body}"), &options).err().unwrap();
        assert!(error.message().contains("animation"), "{error}");
    }
}

#[test]
fn a_colour_changes_among_any_number_of_materials() {
    let shape =
        |material: String| format!("Shape {{ appearance Appearance {{ material {material} }} geometry Box {{ }} }}");
    let still = String::from_iter((0..1100).map(|n| shape(format!("Material {{ diffuseColor 0.{n:04} 0 0 }}"))));
    let fade = drive("Color", "1 0 0, 0 0 0", "paint.diffuseColor");
    let model = v2(&format!("{still} {} {CLOCK} {fade}", shape("DEF paint Material { }".into())));
    let primitives = &model.scene.meshes[0].primitives;
    let changing = primitives.iter().find(|primitive| !model.scene.materials[primitive.material].tracks.is_empty());
    assert!(changing.unwrap().geometry.colors.is_none());
}

#[test]
fn motion_that_lies_too_deep_is_reported() {
    let (above, below) = ("DEF g Group { children ".repeat(198), "}".repeat(198));
    let slide = drive("Position", "0 0 0, 4 0 0", "part.translation");
    let model = v2(&format!("{above} DEF part Transform {{ children {DOT} }} {below} {CLOCK} {slide}"));
    assert!(model.warnings[0].message.contains("left at rest"), "{:?}", model.warnings);
}
