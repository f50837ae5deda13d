//! Makes the scene for a list of problems: one object each, with Tool's exact geometry and markers beside it.

use glam::{DAffine3, DMat3, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::blocks::Element;
use super::markers::{Markers, add_tube};
use super::problems::{Group, Problem};
use super::source::Level;
use crate::options::Options;
use crate::scene::{
    Bounds, Geometry, Material, MaterialId, Mesh, MeshId, Node, Primitive, Properties, Scene, Topology, Transform,
};

/// Blender's import time grows faster than its number of objects, so problems past this many are merged by kind.
const OWN_OBJECTS: usize = 500;

pub(super) fn scene(groups: &[Group], level: Option<&Level>, axes: DMat3, options: &Options) -> Scene {
    let points = groups.iter().flat_map(|group| &group.items).flat_map(|item| item.points());
    let markers = Bounds::around(points)
        .filter(|_| options.markers)
        .map(|errors| Markers::new(errors, level.and_then(Level::bounds)));
    let mut drawing = Drawing { scene: Scene::default(), material_for: FxHashMap::default(), axes, markers };
    let (own, rest) = groups.split_at(groups.len().min(OWN_OBJECTS));
    for group in own {
        drawing.add_problems(group.problem.name.clone(), properties(&group.problem), &[group]);
    }
    let mut by_kind: Vec<Vec<&Group>> = Vec::new();
    let mut place_of = FxHashMap::default();
    for group in rest {
        // A later Tool may number each report in its name.
        let place = *place_of.entry(group.problem.kind.replace(char::is_numeric, "")).or_insert(by_kind.len());
        by_kind.resize_with(by_kind.len().max(place + 1), Vec::new);
        by_kind[place].push(group);
    }
    for groups in by_kind {
        let mut properties = properties(&groups[0].problem);
        properties.retain(|key, _| ["kind", "severity", "cause", "fix"].contains(&key.as_str()));
        properties.insert("problems".into(), groups.len().into());
        drawing.add_problems(format!("{} ({} more)", groups[0].problem.kind, groups.len()), properties, &groups);
    }
    if let Some(level) = level.filter(|level| options.with_level && !level.triangles.is_empty()) {
        drawing.add_level(level);
    }
    drawing.scene
}

fn properties(problem: &Problem) -> Properties {
    let Problem { kind, severity, cause, fix, lines, faces, id, hole, source, .. } = problem;
    let fields = [
        ("kind", json!(kind)),
        ("severity", json!(severity)),
        ("cause", json!(cause)),
        ("fix", json!(fix)),
        ("lines", json!(lines)),
        ("faces", json!(faces)),
        ("id", json!(id)),
        ("hole", json!(hole)),
        ("source", json!(source)),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
}

struct Drawing {
    scene: Scene,
    material_for: FxHashMap<Material, MaterialId>,
    axes: DMat3,
    markers: Option<Markers>,
}

/// Markers are kept apart from Tool's own geometry by a material of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layer {
    Lines,
    Faces,
    Markers,
}

/// The geometry of one object, by colour and layer, in the order that it was first drawn.
#[derive(Default)]
struct Layers {
    list: Vec<(Vec4, Layer, Geometry)>,
    index_of: FxHashMap<([u32; 4], Layer), usize>,
}

impl Layers {
    fn get(&mut self, color: Vec4, layer: Layer) -> &mut Geometry {
        let color = if layer == Layer::Markers { color.with_w(1.0) } else { color };
        let index = *self.index_of.entry((color.to_array().map(f32::to_bits), layer)).or_insert_with(|| {
            self.list.push((
                color,
                layer,
                Geometry::new(if layer == Layer::Lines { Topology::Lines } else { Topology::Faces }),
            ));
            self.list.len() - 1
        });
        &mut self.list[index].2
    }
}

impl Drawing {
    fn add_problems(&mut self, name: String, properties: Properties, groups: &[&Group]) {
        let mut layers = Layers::default();
        groups.iter().for_each(|group| self.draw(group, groups.len() > 1, &mut layers));
        let centers = groups.iter().map(|group| group.problem.center.into());
        let center = Bounds::around(centers).map_or(Vec3::ZERO, |bounds| bounds.center());
        let kind = groups[0].items[0].kind.name;
        let parts = layers.list.into_iter().filter(|(.., geometry)| !geometry.ends.is_empty()).map(
            |(color, layer, geometry)| {
                let name = if layer == Layer::Markers { format!("{kind} marker") } else { kind.to_owned() };
                (geometry, Material { name: Some(name.into()), ..Material::unlit(color.truncate(), color.w) })
            },
        );
        self.add_object(Node { name: Some(name), properties, ..Node::default() }, center, parts);
    }

    /// Each element gets points of its own: Blender drops a face that repeats a vertex, or that repeats another face.
    fn draw(&self, Group { problem, items }: &Group, is_merged: bool, layers: &mut Layers) {
        for item in items {
            let layer = if item.is_line { Layer::Lines } else { Layer::Faces };
            let drawn = item
                .elements
                .iter()
                .map(|element| (element, layer))
                .chain(item.frame.iter().map(|side| (side, Layer::Faces)));
            drawn.for_each(|(element, layer)| {
                layers.get(element.color, layer).push_points(element.points.iter().copied())
            });
        }
        let Some(markers) = self.markers else { return };
        let has_locator = markers.needs_locator(problem.size);
        // Among thousands of problems, a small face makes do with its locator.
        for item in items.iter().filter(|item| item.is_line || !(is_merged && has_locator)) {
            for Element { points, color } in &item.elements {
                let geometry = layers.get(*color, Layer::Markers);
                for edge in 0..if item.is_line { 1 } else { points.len() } {
                    add_tube(
                        geometry,
                        [points[edge], points[(edge + 1) % points.len()]],
                        markers.tube_radius(problem.size),
                    );
                }
            }
        }
        if has_locator {
            markers.add_locator(
                layers.get(items[0].elements[0].color, Layer::Markers),
                problem.center.into(),
                problem.size,
            );
        }
    }

    fn add_level(&mut self, level: &Level) {
        // Source files repeat a point for each triangle that has it.
        let mut geometry = Geometry::new(Topology::Faces);
        let mut index_of = FxHashMap::default();
        for triangle in 0..level.triangles.len() as u32 {
            let corners = level.corners(triangle).map(|point| {
                *index_of.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                    geometry.points.push(point);
                    geometry.points.len() as u32 - 1
                })
            });
            geometry.push(corners);
        }
        let material =
            Material { name: Some("level".into()), color: Vec3::splat(0.7), alpha: 0.25, ..Material::default() };
        self.add_object(Node { name: Some("level".into()), ..Node::default() }, Vec3::ZERO, [(geometry, material)]);
    }

    /// The axes go into the points, so that objects have no rotation and nothing is lost to its rounding.
    fn add_object(&mut self, node: Node, origin: Vec3, parts: impl IntoIterator<Item = (Geometry, Material)>) {
        let translation = self.axes * origin.as_dvec3();
        let primitive = |(mut geometry, material): (Geometry, Material)| {
            geometry.transform(&DAffine3::from_mat3_translation(self.axes, -translation));
            let material = *self.material_for.entry(material).or_insert_with_key(|material| {
                self.scene.materials.push(material.clone());
                MaterialId::new(self.scene.materials.len() - 1)
            });
            Primitive { geometry, material }
        };
        let primitives = parts.into_iter().map(primitive).collect();
        let transform = Transform { translation, ..Transform::default() };
        self.scene.roots.push(Node { transform, mesh: Some(MeshId::new(self.scene.meshes.len())), ..node });
        self.scene.meshes.push(Mesh { primitives });
    }
}
