//! Makes the scene for a list of problems: one object each, with Tool's exact geometry and markers beside it.

use glam::{DAffine3, DMat3, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::item::Shape;
use super::level::Level;
use super::markers::{Locator, Markers, add_tube};
use super::problem::Problem;
use crate::grouping::group_by;
use crate::options::Options;
use crate::parallel;
use crate::scene::{
    Bounds, Geometry, Material, MaterialId, Mesh, MeshId, Node, Primitive, Properties, Scene, Topology, Transform,
};

/// Blender's import time grows faster than its number of objects, so problems past this many are merged by kind.
const OWN_OBJECTS: usize = 500;

/// An object before it has its place in the scene.
struct DrawnObject {
    node: Node,
    parts: Vec<(Geometry, Material)>,
}

struct Drawing<'p> {
    problems: &'p [Problem],
    axes: DMat3,
    markers: Option<Markers>,
    locators: FxHashMap<usize, Locator>,
}

pub(super) fn scene(problems: &[Problem], level: Option<&Level>, axes: DMat3, options: &Options) -> Scene {
    let reach = |problem: &Problem| [-0.3, 0.3].map(|side| Vec3::from(problem.center) + side * problem.size);
    let errors = Bounds::around(problems.iter().flat_map(reach)).filter(|_| options.markers);
    let markers = errors.map(|errors| Markers::new(errors, level.and_then(Level::bounds)));
    let locators = markers.into_iter().flat_map(|markers| markers.locators(problems)).collect();
    let drawing = Drawing { problems, axes, markers, locators };

    let own = problems.len().min(OWN_OBJECTS);
    let merged = group_by(own..problems.len(), |&place| &problems[place].kind);
    let mut objects: Vec<_> = (0..own).map(|place| drawing.own_object(place)).collect();
    objects.extend(parallel::map(&merged, 1, |places| drawing.merged_object(places)));
    if let Some(level) = level.filter(|level| options.with_level && !level.triangles.is_empty()) {
        objects.push(drawing.level_object(level));
    }

    let mut scene = Scene::default();
    let mut material_ids = FxHashMap::default();
    for DrawnObject { node, parts } in objects {
        let mut primitives = Vec::new();
        for (geometry, material) in parts {
            let material = *material_ids.entry(material).or_insert_with_key(|material| {
                scene.materials.push(material.clone());
                MaterialId::new(scene.materials.len() - 1)
            });
            primitives.push(Primitive { geometry, material });
        }
        scene.roots.push(Node { mesh: Some(MeshId::new(scene.meshes.len())), ..node });
        scene.meshes.push(Mesh { primitives });
    }
    scene
}

fn properties(problem: &Problem) -> Properties {
    let fields = [
        ("kind", json!(problem.kind)),
        ("opening", json!(problem.opening)),
        ("severity", json!(problem.severity)),
        ("stops_compile", json!(problem.stops_compile)),
        ("cause", json!(problem.cause)),
        ("fix", json!(problem.fix)),
        ("advice", json!(problem.advice)),
        ("follows", json!(problem.follows)),
        ("lines", json!(problem.lines)),
        ("faces", json!(problem.faces)),
        ("id", json!(problem.id)),
        ("hole", json!(problem.hole)),
        ("source", json!(problem.source)),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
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
    fn get(&mut self, color: [f32; 4], layer: Layer) -> &mut Geometry {
        let color = if layer == Layer::Markers { Vec4::from(color).with_w(1.0) } else { color.into() };
        let index = *self.index_of.entry((color.to_array().map(f32::to_bits), layer)).or_insert_with(|| {
            let topology = if layer == Layer::Lines { Topology::Lines } else { Topology::Faces };
            self.list.push((color, layer, Geometry::new(topology)));
            self.list.len() - 1
        });
        &mut self.list[index].2
    }
}

impl Drawing<'_> {
    fn own_object(&self, place: usize) -> DrawnObject {
        let problem = &self.problems[place];
        self.object(problem.name.clone(), properties(problem), &[place])
    }

    fn merged_object(&self, places: &[usize]) -> DrawnObject {
        let kind = &self.problems[places[0]].kind;
        let family = kind.family();
        let row = kind.row();
        let fields = [
            ("kind", json!(family)),
            ("severity", json!(row.severity)),
            ("cause", json!(row.cause)),
            ("fix", json!(row.fix)),
            ("problems", json!(places.len())),
        ];
        let properties = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        self.object(format!("{family} ({} more)", places.len()), properties, places)
    }

    fn object(&self, name: String, properties: Properties, places: &[usize]) -> DrawnObject {
        let mut layers = Layers::default();
        for &place in places {
            self.draw(place, &mut layers);
        }
        let kind = self.problems[places[0]].kind.row().name;
        let drawn = layers.list.into_iter().filter(|(.., geometry)| !geometry.ends.is_empty());
        let parts = drawn.map(|(color, layer, geometry)| {
            let name = if layer == Layer::Markers { format!("{kind} marker") } else { kind.to_owned() };
            (geometry, Material { name: Some(name.into()), ..Material::unlit(color.truncate(), color.w) })
        });
        let centers = Bounds::around(places.iter().map(|&place| self.problems[place].center.into()));
        let origin = centers.map_or(Vec3::ZERO, |bounds| bounds.center());
        self.place(Node { name: Some(name), properties, ..Node::default() }, origin, parts.collect())
    }

    /// Each element gets points of its own: Blender drops a face that repeats a vertex, or that repeats another face.
    fn draw(&self, place: usize, layers: &mut Layers) {
        let problem = &self.problems[place];
        for element in problem.elements() {
            let layer = if element.shape == Shape::Line { Layer::Lines } else { Layer::Faces };
            layers.get(element.color, layer).push_points(element.points().iter().copied());
        }
        let Some(markers) = self.markers else { return };
        let radius = markers.tube_radius(problem.size);
        for element in problem.elements() {
            // Among thousands of problems, a face has to show by its own colour, unless it is too thin to.
            let is_thin =
                || element.triangles().all(|[a, b, c]| (b - a).cross(c - a).length() < radius * problem.size / 10.0);
            if element.shape != Shape::BoxSide && (place < OWN_OBJECTS || is_thin()) {
                let geometry = layers.get(element.color, Layer::Markers);
                for edge in element.edges() {
                    add_tube(geometry, edge, radius);
                }
            }
        }
        if let Some(locator) = self.locators.get(&place) {
            locator.add_to(layers.get(problem.elements()[0].color, Layer::Markers));
        }
    }

    fn level_object(&self, level: &Level) -> DrawnObject {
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
        self.place(Node { name: Some("level".into()), ..Node::default() }, Vec3::ZERO, vec![(geometry, material)])
    }

    /// The axes go into the points, so that objects have no rotation and nothing is lost to its rounding.
    fn place(&self, node: Node, origin: Vec3, mut parts: Vec<(Geometry, Material)>) -> DrawnObject {
        let translation = self.axes * origin.as_dvec3();
        for (geometry, _) in &mut parts {
            geometry.transform(&DAffine3::from_mat3_translation(self.axes, -translation));
        }
        DrawnObject { node: Node { transform: Transform { translation, ..Transform::default() }, ..node }, parts }
    }
}
