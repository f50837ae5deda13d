//! `Scene::check` names each way in which a scene can be broken, and a broken one cannot reach a writer.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use wrlconv::Format;
use wrlconv::scene::{
    Attribute, CheckedScene, Clock, ClockId, Geometry, ImageId, Keys, MAX_DEPTH, MaterialId, MeshId, MorphTarget, Node,
    Property, Scene, Texture, Topology, Track,
};

use crate::support::*;

/// A cube that slides.
fn sound_scene() -> Scene {
    let mut scene = read(CUBE).scene.into_inner();
    scene.clocks.push(Clock { name: None, cycle: 2.0, runs_by_itself: true, phase: 0.0 });
    let keys = Keys { fractions: vec![0.0, 1.0], values: vec![0.0, 0.0, 0.0, 5.0, 0.0, 0.0] };
    scene.roots[0].tracks.push(Track { clock: ClockId::new(0), property: Property::Translation, keys: keys.into() });
    scene
}

fn geometry(scene: &mut Scene) -> &mut Geometry {
    &mut scene.meshes[0].primitives[0].geometry
}

fn keys(scene: &mut Scene) -> &mut Keys {
    Arc::make_mut(&mut scene.roots[0].tracks[0].keys)
}

#[test]
fn each_broken_guarantee_is_named() {
    type Damage = fn(&mut Scene);
    let damages: &[(&str, Damage)] = &[
        ("nest too deeply", |scene| {
            for _ in 0..MAX_DEPTH {
                scene.roots = vec![Node { children: std::mem::take(&mut scene.roots), ..Node::default() }];
            }
        }),
        ("scale is not positive", |scene| scene.roots[0].transform.scale.x = -1.0),
        ("scale is not positive", |scene| {
            scene.roots[0].tracks.clear();
            scene.roots[0].transform.scale.x = 0.0;
        }),
        ("unit quaternion", |scene| scene.roots[0].transform.rotation = DQuat::from_xyzw(0.0, 0.0, 0.0, 2.0)),
        ("not finite", |scene| scene.roots[0].transform.translation = DVec3::splat(1e300)),
        ("not finite", |scene| geometry(scene).points[3].y = f32::NAN),
        ("mesh index", |scene| scene.roots[0].mesh = Some(MeshId::new(1))),
        ("mesh is empty", |scene| scene.meshes[0].primitives.clear()),
        ("material index", |scene| scene.meshes[0].primitives[0].material = MaterialId::new(1)),
        ("outside 0 to 1", |scene| scene.materials[0].alpha = 1.5),
        ("image index", |scene| {
            scene.materials[0].texture = Some(Texture { image: ImageId::new(0), repeat: [true; 2] })
        }),
        ("do not pair up", |scene| geometry(scene).uvs = Some(Attribute::per_point(vec![Default::default(); 8]))),
        ("do not cover", |scene| geometry(scene).corners.push(0)),
        ("too short", |scene| geometry(scene).ends[0] = 2),
        ("several corners", |scene| geometry(scene).topology = Topology::Points),
        ("point index", |scene| geometry(scene).corners[0] = 8),
        ("point is unused", |scene| geometry(scene).points.push(Vec3::ZERO)),
        ("have normals", |scene| geometry(scene).topology = Topology::Lines),
        ("normal, colour or texture", |scene| geometry(scene).normals.as_mut().unwrap().values[0] *= 2.0),
        ("does not fit its corners", |scene| geometry(scene).normals = Some(Attribute::per_point(vec![Vec3::X]))),
        ("morph target", |scene| geometry(scene).targets.push(MorphTarget { points: vec![], normals: vec![] })),
        ("no usable cycle", |scene| scene.clocks[0].cycle = 0.0),
        ("clock index", |scene| scene.clocks.clear()),
        ("what it lies on", |scene| scene.roots[0].tracks[0].property = Property::LightColor),
        ("at once", |scene| scene.roots[0].tracks.extend_from_within(..)),
        ("do not rise", |scene| keys(scene).fractions.reverse()),
        ("their values", |scene| keys(scene).values.push(0.0)),
        ("value is not finite", |scene| keys(scene).values[0] = f32::INFINITY),
    ];
    assert_eq!(sound_scene().check(), Ok(()));
    for (words, damage) in damages {
        let mut scene = sound_scene();
        damage(&mut scene);
        let verdict = CheckedScene::new(scene).map(drop).map_err(|error| error.to_string());
        assert!(verdict.as_ref().is_err_and(|message| message.contains(words)), "{words}: {verdict:?}");
    }
}

#[test]
fn a_scene_can_be_changed_checked_and_written() {
    let mut model = read(CUBE);
    let mut scene = model.scene.into_inner();
    scene.roots[0].transform.translation.x = 10.0;
    model.scene = CheckedScene::new(scene).unwrap();
    assert_bounds(&read(written(&model, Format::Vrml2)), [9.0, -1.0, -1.0], [11.0, 1.0, 1.0]);
}
