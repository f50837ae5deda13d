//! How an interpolator's values are dealt to its keys, and what they do to points, normals and beams.

use glam::{Quat, Vec3};
use wrlconv::scene::{Geometry, Track};
use wrlconv::{Model, WarningCode};

use crate::support::*;

const TRIANGLE: &str = "0 0 0, 1 0 0, 0 1 0,";
const RAISED: &str = "0 0 1, 1 0 1, 0 1 1,";
const CLOCK: &str = "DEF clock TimeSensor { loop TRUE }";

fn drive(kind: &str, keys: &str, values: &str, target: &str) -> String {
    format!(
        "DEF i {kind}Interpolator {{ key [ {keys} ] keyValue [ {values} ] }}
        ROUTE clock.fraction_changed TO i.set_fraction ROUTE i.value_changed TO {target}\n"
    )
}

fn faces(points: &str, fields: &str, motion: &str) -> Model {
    let coord = format!("coord DEF points Coordinate {{ point [ {points} ] }}");
    v2(&format!("Shape {{ geometry IndexedFaceSet {{ {coord} {fields} }} }} {CLOCK} {motion}"))
}

fn geometry(model: &Model) -> &Geometry {
    &model.scene.meshes[0].primitives[0].geometry
}

fn track(model: &Model) -> &Track {
    model.scene.walk().find_map(|(node, _)| node.tracks.first()).expect("nothing moves")
}

#[track_caller]
fn assert_warns_of_counts(model: &Model) {
    assert_eq!(codes(model), [WarningCode::Animation]);
    assert!(model.warnings[0].message.contains("differ in number"), "{}", model.warnings[0]);
}

#[test]
fn whole_poses_go_to_the_keys_when_some_are_missing_or_left_over() {
    for (keys, values) in [
        ("0 0.5 1", format!("{TRIANGLE} {RAISED}")),
        ("0 0.5 0.75 1", format!("{TRIANGLE} {RAISED} 0 0 2")),
        ("0 1", format!("{TRIANGLE} {RAISED} {TRIANGLE}")),
    ] {
        let model = faces(TRIANGLE, "coordIndex [ 0 1 2 ]", &drive("Coordinate", keys, &values, "points.point"));
        assert_warns_of_counts(&model);
        let Geometry { points, targets, .. } = geometry(&model);
        assert_eq!(targets.len(), 2);
        assert_eq!(&targets[0].points, points);
        assert_eq!(targets[1].points, Vec::from_iter(points.iter().map(|point| point + Vec3::Z)));
    }
}

#[test]
fn every_interpolator_warns_when_its_keys_and_values_differ_in_number() {
    let moved =
        |motion: String| v2(&format!("DEF t Transform {{ children Shape {{ geometry Box {{ }} }} }} {CLOCK} {motion}"));
    assert_warns_of_counts(&moved(drive("Position", "0 0.5 1", "0 0 0, 1 0 0", "t.translation")));
    assert_warns_of_counts(&moved(drive("Orientation", "0 1", "0 1 0 0, 0 1 0 1, 0 1 0 2", "t.rotation")));
    assert_eq!(codes(&moved(drive("Position", "0 1", "0 0 0, 1 0 0", "t.translation"))), []);
    let four_poses = format!("{TRIANGLE} {RAISED}").repeat(2);
    assert_warns_of_counts(&faces(
        TRIANGLE,
        "coordIndex [ 0 1 2 ]",
        &drive("Coordinate", "0 1", &four_poses, "points.point"),
    ));
}

#[test]
fn a_placeholder_list_takes_the_first_pose() {
    let squares = "0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1, 1 0 1, 1 1 1, 0 1 1";
    for placeholder in ["", "0 0 0", "0 0 0, 0 0 0, 0 0 0"] {
        let model = faces(placeholder, "coordIndex [ 0 1 2 3 ]", &drive("Coordinate", "0 1", squares, "points.point"));
        assert_eq!(codes(&model), []);
        assert_near(elements(&model)[0].area(), [0.0, 0.0, 1.0]);
        assert!(geometry(&model).targets[1].points.iter().all(|point| point.z == 1.0));
    }
}

#[test]
fn written_normals_morph_with_their_points() {
    let fields =
        "coordIndex [ 0 1 2 ] normalIndex [ 2 2 0 ] normal DEF normals Normal { vector [ 0 0 1, 0 0 1, 0 0 1 ] }";
    let points = drive("Coordinate", "0 1", &format!("{TRIANGLE} {RAISED}"), "points.point");
    let values = "0 0 1, 0 0 1, 0 0 1,  0 .6 .8, 1 0 0, .6 0 .8,  0 0 1, 0 0 1, 0 0 1";
    let model = faces(TRIANGLE, fields, &(points + &drive("Normal", "0 0.25 1", values, "normals.vector")));
    assert_eq!(codes(&model), []);
    assert_eq!(track(&model).keys.fractions, [0.0, 0.25, 1.0]);
    let geometry = geometry(&model);
    let between = &geometry.targets[1];
    assert_near(between.points[0], [0.0, 0.0, 0.25]);
    let normal_of_corner = geometry.normals.as_ref().unwrap().indices(&geometry.corners);
    assert_near(between.normals[normal_of_corner[0] as usize], [0.6, 0.0, 0.8]);
    assert_near(between.normals[normal_of_corner[2] as usize], [0.0, 0.6, 0.8]);
}

#[test]
fn normals_under_a_clock_of_their_own_are_reported() {
    let fields = "coordIndex [ 0 1 2 ] normal DEF normals Normal { vector [ 0 0 1, 0 0 1, 0 0 1 ] }";
    let points = drive("Coordinate", "0 1", &format!("{TRIANGLE} {RAISED}"), "points.point");
    let normals = drive("Normal", "0 1", &"1 0 0, ".repeat(6), "normals.vector");
    let model = faces(TRIANGLE, fields, &format!("{points} {CLOCK} {normals}"));
    assert!(model.warnings[0].message.contains("another clock"), "{:?}", model.warnings);
}

#[test]
fn a_beam_points_along_its_changing_direction_at_every_moment() {
    for directions in
        [[Vec3::X, Vec3::NEG_Y], [Vec3::new(3.0, 0.0, 1.0), Vec3::new(-1.0, 0.5, 1.0)], [Vec3::X, Vec3::NEG_X]]
    {
        let [from, to] = directions;
        let values = directions.map(|Vec3 { x, y, z }| format!("{x} {y} {z}")).join(", ");
        let motion = drive("Position", "0 1", &values, "spot.direction");
        let model = v2(&format!("Shape {{ geometry Box {{ }} }} DEF spot SpotLight {{ }} {CLOCK} {motion}"));
        let keys = &track(&model).keys;
        for moment in [0.1, 0.33, 0.499, 0.501, 0.9] {
            let next = keys.fractions.partition_point(|&key| key <= moment);
            let share = (moment - keys.fractions[next - 1]) / (keys.fractions[next] - keys.fractions[next - 1]);
            let [before, after] = [next - 1, next].map(|key| Quat::from_slice(&keys.values[4 * key..]));
            let beam = before.slerp(after, share) * Vec3::NEG_Z;
            assert!(beam.distance(from.lerp(to, moment).normalize()) < 0.005, "{beam} at {moment} from {from} to {to}");
        }
    }
}
