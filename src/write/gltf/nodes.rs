//! The node tree, and the scene that holds it.
//!
//! The JSON of a node is this module's own. gltf-json's has only 32 bits for a translation, and is several times as
//! large in memory, which counts where there are a hundred thousand.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use gltf_json as json;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::lights::{self, WrittenLight};
use super::{cameras, extras};
use crate::options::LightUnits;
use crate::scene::{Environment, Node, Properties, Scene, Transform};
use crate::write::far::is_far;
use crate::write::names::{Alphabet, Namer};

/// A node that has tracks, with its place in the JSON.
pub(super) struct MovingNode<'s> {
    pub node: &'s Node,
    pub index: u32,
    pub light: Option<WrittenLight>,
}

pub(super) struct WrittenNode<'s> {
    node: &'s Node,
    name: String,
    camera: Option<json::Index<json::Camera>>,
    light: Option<u32>,
    children: Vec<u32>,
}

/// Adds the scene, its cameras and its lights to `root`. The meshes must be there, since they take their nodes' names.
pub(super) fn describe<'s>(
    scene: &'s Scene,
    light_units: LightUnits,
    root: &mut json::Root,
) -> (Vec<WrittenNode<'s>>, Vec<MovingNode<'s>>) {
    let mut tree = Tree {
        scene,
        light_units,
        root,
        namer: Namer::new(Alphabet::Text),
        extent: OnceCell::new(),
        written: Vec::new(),
        moving: Vec::new(),
    };
    // Some readers refuse a scene without nodes, and viewers refuse a file without a scene.
    static EMPTY: LazyLock<[Node; 1]> = LazyLock::new(Default::default);
    let roots = if scene.roots.is_empty() { &EMPTY[..] } else { &scene.roots[..] };
    let nodes = roots.iter().map(|node| json::Index::new(tree.add(node, &DAffine3::IDENTITY))).collect();
    let described = json::Scene { nodes, name: None, extras: scene_extras(scene, &tree.root.images), extensions: None };
    tree.root.scene = Some(tree.root.push(described));
    (tree.written, tree.moving)
}

struct Tree<'s, 'r> {
    scene: &'s Scene,
    light_units: LightUnits,
    root: &'r mut json::Root,
    namer: Namer,
    /// The model's centre and size, which only cameras and lights need.
    extent: OnceCell<(DVec3, f64)>,
    written: Vec<WrittenNode<'s>>,
    moving: Vec<MovingNode<'s>>,
}

impl<'s> Tree<'s, '_> {
    fn add(&mut self, node: &'s Node, parent: &DAffine3) -> u32 {
        let name = self.namer.node(node, self.scene);
        let world = *parent * node.transform.matrix();
        if let Some(mesh) = node.mesh {
            self.root.meshes[mesh.index()].name.get_or_insert_with(|| name.clone());
        }
        let camera = node.camera.map(|camera| {
            let (distance, size) = self.distance_and_size(world.translation);
            self.root.push(cameras::describe(camera, &name, distance + size))
        });
        let light = node.light.as_deref().map(|light| {
            let (distance, size) = self.distance_and_size(world.translation);
            lights::add(light, &name, distance.max(size / 4.0), self.light_units, self.root)
        });
        let index = self.written.len() as u32;
        if !node.tracks.is_empty() {
            self.moving.push(MovingNode { node, index, light });
        }
        let light = light.map(|light| light.index);
        self.written.push(WrittenNode { node, name, camera, light, children: Vec::new() });
        self.written[index as usize].children = node.children.iter().map(|child| self.add(child, &world)).collect();
        index
    }

    /// How far a point is from the model's centre, and how large the model is.
    fn distance_and_size(&self, point: DVec3) -> (f64, f64) {
        let &(center, size) = self.extent.get_or_init(|| match self.scene.bounds() {
            Some(bounds) if bounds.size() > 0.0 => (bounds.center().as_dvec3(), bounds.size()),
            Some(bounds) => (bounds.center().as_dvec3(), 1.0),
            None => (DVec3::ZERO, 1.0),
        });
        (point.distance(center), size)
    }
}

impl Serialize for WrittenNode<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        let Transform { translation, rotation, scale } = self.node.transform;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        if let Some(mesh) = self.node.mesh {
            map.serialize_entry("mesh", &mesh.index())?;
        }
        if let Some(camera) = self.camera {
            map.serialize_entry("camera", &camera)?;
        }
        if is_far(translation) {
            map.serialize_entry("translation", &translation.to_array())?;
        } else if translation != DVec3::ZERO {
            map.serialize_entry("translation", &translation.as_vec3().to_array())?;
        }
        if rotation != DQuat::IDENTITY {
            map.serialize_entry("rotation", &rotation.as_quat().to_array())?;
        }
        if !scale.as_vec3().abs_diff_eq(Vec3::ONE, f32::EPSILON) {
            map.serialize_entry("scale", &scale.as_vec3().to_array())?;
        }
        if !self.children.is_empty() {
            map.serialize_entry("children", &self.children)?;
        }
        if let Some(light) = self.light {
            map.serialize_entry("extensions", &serde_json::json!({ "KHR_lights_punctual": { "light": light } }))?;
        }
        let mut extras = without_nesting(&self.node.properties);
        if let Some(axis) = self.node.billboard_axis {
            extras.insert("billboard_axis", Cow::Owned(format!("{:?}", axis.to_array()).into()));
        }
        if !extras.is_empty() {
            map.serialize_entry("extras", &extras)?;
        }
        map.end()
    }
}

/// assimp aborts when it exports a node whose extras hold anything but strings, numbers and booleans. So any other
/// value is written as its JSON text.
fn without_nesting(properties: &Properties) -> BTreeMap<&str, Cow<'_, Value>> {
    let flat = |value| match value {
        &(Value::Array(_) | Value::Object(_) | Value::Null) => Cow::Owned(value.to_string().into()),
        _ => Cow::Borrowed(value),
    };
    properties.iter().map(|(key, value)| (key.as_str(), flat(value))).collect()
}

/// What the file says about itself, and the surroundings, for which glTF has no place of its own.
fn scene_extras(scene: &Scene, images: &[json::Image]) -> json::Extras {
    use serde_json::json;

    let colors = |colors: &[Vec3]| colors.iter().map(Vec3::to_array).collect::<Vec<_>>();
    let Environment { background, fog, navigation } = &scene.environment;
    let mut properties = scene.properties.clone();
    if let Some(background) = background {
        let mut value = json!({
            "sky_colors": colors(&background.sky_colors),
            "sky_angles": background.sky_angles,
            "ground_colors": colors(&background.ground_colors),
            "ground_angles": background.ground_angles,
        });
        for &(side, image) in &background.pictures {
            value["pictures"][side.name()] =
                json!({ "image": image.index(), "name": images[image.index()].name.as_deref().unwrap_or_default() });
        }
        properties.insert("background".into(), value);
    }
    if let Some(fog) = fog {
        let value = json!({
            "color": fog.color.to_array(),
            "type": if fog.is_exponential { "EXPONENTIAL" } else { "LINEAR" },
            "visibility_range": fog.visibility_range,
        });
        properties.insert("fog".into(), value);
    }
    if let Some(navigation) = navigation {
        let value = json!({
            "types": navigation.types,
            "headlight": navigation.headlight,
            "speed": navigation.speed,
            "avatar_size": navigation.avatar_size,
            "visibility_limit": navigation.visibility_limit,
        });
        properties.insert("navigation".into(), value);
    }
    if properties.is_empty() { None } else { extras(&properties) }
}
