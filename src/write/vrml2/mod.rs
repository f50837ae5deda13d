//! VRML 2.0, in the few nodes that every reader knows.

mod appearance;
mod geometry;
mod output;
mod routes;
mod values;
mod world;

use std::io;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use serde_json::Value;

use self::output::{Output, Shared};
use self::routes::{Routes, Values};
use self::values::{axis_angle, position, strings};
use super::names::{Alphabet, Namer, node_name};
use super::text::TextFile;
use super::{Losses, Sidecars, Sink, images, mark};
use crate::scene::{Camera, Light, LightKind, MeshId, Node, Property, Scene, Track, Transform};

/// The properties that are fields of an Anchor. A Viewpoint has a description too.
const LINK_FIELDS: [&str; 2] = ["url", "description"];

pub(super) fn write(
    scene: &Scene,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
    losses: &mut Losses,
) -> io::Result<()> {
    let mut mesh_uses = vec![0; scene.meshes.len()];
    for mesh in scene.walk().filter_map(|(node, _)| node.mesh) {
        mesh_uses[mesh.index()] += 1;
    }
    let mut writer = Writer {
        scene,
        out: Output {
            file: TextFile::new(out),
            losses,
            namer: Namer::new(Alphabet::Identifier),
            routes: Routes::default(),
            shared: Default::default(),
        },
        image_files: sidecars.map(|sidecars| images::write_copies(&scene.images, sidecars)).transpose()?,
        mesh_uses,
        has_moving_camera: scene.roots.iter().any(|root| has_moving_camera(root, false)),
    };
    let text = writer.out.file.put(mark::VRML_HEADER).put("\n\n");
    world::info(text, &scene.properties, &[]);
    world::environment(text, scene, writer.image_files.as_deref());
    for root in &scene.roots {
        writer.top_level_cameras_and_lights(root, &DAffine3::IDENTITY, false);
    }
    for root in &scene.roots {
        writer.node(root, false)?;
    }
    let Output { mut file, mut namer, routes, .. } = writer.out;
    routes.write(scene, &mut namer, &mut file)?;
    file.flush()
}

/// The field of a Transform that a track changes, if any.
fn transform_field(track: &Track) -> Option<&'static str> {
    match track.property {
        Property::Translation => Some("translation"),
        Property::Rotation => Some("rotation"),
        Property::Scale => Some("scale"),
        _ => None,
    }
}

fn has_moving_transform(node: &Node) -> bool {
    node.tracks.iter().any(|track| transform_field(track).is_some())
}

fn has_moving_camera(node: &Node, parent_moves: bool) -> bool {
    let moves = parent_moves || has_moving_transform(node);
    (moves && node.camera.is_some()) || node.children.iter().any(|child| has_moving_camera(child, moves))
}

/// A DirectionalLight reaches only its siblings, so it cannot stand in the Transform that would move it.
fn stays_in_place(light: &Light, moves: bool) -> bool {
    moves && light.kind != LightKind::Directional
}

struct Writer<'w, 's> {
    scene: &'w Scene,
    out: Output<'w, 's>,
    image_files: Option<Vec<String>>,
    mesh_uses: Vec<usize>,
    /// If one camera has to stay in the node tree then all do, so that the first stays the first.
    has_moving_camera: bool,
}

impl<'w> Writer<'w, '_> {
    /// Cameras and lights that never move stand at the top of the file, in world space.
    fn top_level_cameras_and_lights(&mut self, node: &'w Node, parent: &DAffine3, parent_moves: bool) {
        let world = *parent * node.transform.matrix();
        let moves = parent_moves || has_moving_transform(node);
        if !self.has_moving_camera {
            self.camera(node, world);
        }
        if node.light.as_ref().is_some_and(|light| !stays_in_place(light, moves)) {
            self.out.losses.add(
                "a directional light cannot both move and reach the whole scene in VRML 2.0; it stays still",
                moves.into(),
            );
            self.light(node, world);
        }
        for child in &node.children {
            self.top_level_cameras_and_lights(child, &world, moves);
        }
    }

    fn camera(&mut self, node: &Node, placement: DAffine3) {
        match node.camera {
            Some(Camera::Perspective { field_of_view }) => {
                if let Some(name) = &node.name {
                    self.out.define(name);
                }
                let description = node.properties.get("description").and_then(Value::as_str);
                let description = description.unwrap_or(node_name(node, self.scene));
                world::viewpoint(self.out.file.text(), description, field_of_view, placement);
            }
            Some(Camera::Orthographic { .. }) => {
                self.out.losses.add("VRML 2.0 has no orthographic cameras; they were left out", 1);
            }
            None => {}
        }
    }

    fn light(&mut self, node: &'w Node, placement: DAffine3) {
        let Some(light) = &node.light else { return };
        self.define_with_routes(node, node.name.is_some(), |track| match track.property {
            Property::LightColor => Some("color"),
            Property::LightIntensity => Some("intensity"),
            _ => None,
        });
        world::light(self.out.file.text(), light, placement);
    }

    /// Writes a DEF if the node that follows should have a name, or if `field` leads a track to it.
    fn define_with_routes(&mut self, node: &'w Node, is_named: bool, field: fn(&Track) -> Option<&'static str>) {
        let routed: Vec<_> = node.tracks.iter().filter_map(|track| Some((track, field(track)?))).collect();
        if is_named || !routed.is_empty() {
            let name = self.out.define(node_name(node, self.scene));
            for (track, field) in routed {
                self.out.routes.add(track, Values::Own, &name, field);
            }
        }
    }

    fn node(&mut self, node: &'w Node, parent_moves: bool) -> io::Result<()> {
        let moves = parent_moves || has_moving_transform(node);
        let has_camera = node.camera.is_some() && self.has_moving_camera;
        let has_light = node.light.as_ref().is_some_and(|light| stays_in_place(light, moves));
        let is_camera_or_light = node.camera.is_some() || node.light.is_some();
        if is_camera_or_light && !has_camera && !has_light && node.mesh.is_none() && node.children.is_empty() {
            return Ok(());
        }
        // A camera, a light or a Billboard takes the node's name, so its Transform needs one only for a route.
        let is_named = node.name.is_some() && !is_camera_or_light && node.billboard_axis.is_none();
        self.define_with_routes(node, is_named, transform_field);
        self.open_transform(&node.transform);
        let mut open_groups = 1;
        if let Some(axis) = node.billboard_axis {
            self.open_billboard(node, axis);
            open_groups += 1;
        }
        let is_link = node.properties.contains_key("url");
        let written_as_fields = if is_link || node.camera.is_some() { &LINK_FIELDS[..] } else { &[] };
        world::info(self.out.file.text(), &node.properties, written_as_fields);
        if is_link {
            self.open_anchor(node);
            open_groups += 1;
        }
        if has_camera {
            self.camera(node, DAffine3::IDENTITY);
        }
        if has_light {
            self.light(node, DAffine3::IDENTITY);
        }
        if let Some(mesh) = node.mesh {
            self.mesh(mesh, node)?;
        }
        for child in &node.children {
            self.node(child, moves)?;
        }
        for _ in 1..open_groups {
            self.out.file.put("] } ");
        }
        self.out.file.put("] }\n");
        Ok(())
    }

    fn open_transform(&mut self, &Transform { translation, rotation, scale }: &Transform) {
        let text = self.out.file.put("Transform {\n");
        if translation != DVec3::ZERO {
            position(text.put("translation"), translation).put("\n");
        }
        if rotation != DQuat::IDENTITY {
            text.put("rotation").floats(axis_angle(rotation)).put("\n");
        }
        if scale.as_vec3() != Vec3::ONE {
            text.put("scale").floats(scale.as_vec3()).put("\n");
        }
        text.put("children [\n");
    }

    fn open_billboard(&mut self, node: &Node, axis: Vec3) {
        if let Some(name) = &node.name {
            self.out.define(name);
        }
        self.out.file.put("Billboard {\naxisOfRotation").floats(axis).put("\nchildren [\n");
    }

    fn open_anchor(&mut self, node: &Node) {
        let text = self.out.file.put("Anchor {\n");
        for field in LINK_FIELDS {
            if let Some(value) = node.properties.get(field) {
                strings(text.put(field), &world::lines(value));
            }
        }
        text.put("children [\n");
    }

    fn mesh(&mut self, mesh: MeshId, node: &'w Node) -> io::Result<()> {
        let scene = self.scene;
        let morphs: Vec<_> = node.tracks.iter().filter(|track| track.property == Property::Shape).collect();
        let is_shared = self.mesh_uses[mesh.index()] > 1;
        if is_shared {
            let shared =
                Shared::Mesh(mesh, morphs.iter().map(|track| (track.clock, Arc::as_ptr(&track.keys))).collect());
            let wanted = format!("{}_mesh", node.name.as_deref().unwrap_or("shared"));
            if self.out.define_or_use(shared, &wanted).is_none() {
                return Ok(());
            }
            self.out.file.put("Group { children [\n");
        }
        for primitive in &scene.meshes[mesh].primitives {
            self.out.file.put("Shape {\n");
            appearance::write(&mut self.out, scene, primitive, self.image_files.as_deref())?;
            geometry::write(&mut self.out, &primitive.geometry, &scene.materials[primitive.material], &morphs)?;
            self.out.file.put("}\n");
        }
        if is_shared {
            self.out.file.put("] }\n");
        }
        Ok(())
    }
}
