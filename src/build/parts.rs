//! Merges the shapes of one object into as few meshes as keep their detail, which is nearly always one.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::materials::{self, Appearance};
use crate::mesh::Shape;
use crate::scene::{Bounds, Geometry, Material, MaterialId, Mesh, Primitive, Topology};

/// From this distance on, 32-bit numbers are too coarse for a model in metres: their steps are 8 mm or more.
const FAR: f64 = 65_536.0;

/// A shape gains little from an origin of its own unless it is this many times as far away as it is large.
const DISTANCE_OVER_SIZE: f64 = 16.0;

/// Shapes that are scattered widely, as the stars of a sky are, would otherwise get an object each.
const MOST_ORIGINS: usize = 16;

/// An object with more primitives than this finds them through a map.
const FEW_PRIMITIVES: usize = 8;

/// The scene's materials, each of them once.
#[derive(Default)]
pub(super) struct Materials(FxHashMap<Material, MaterialId>);

impl Materials {
    pub fn into_list(self) -> Vec<Material> {
        let mut materials: Vec<_> = self.0.into_iter().collect();
        materials.sort_unstable_by_key(|&(_, id)| id);
        materials.into_iter().map(|(material, _)| material).collect()
    }

    fn id_of(&mut self, material: Material) -> MaterialId {
        let next = MaterialId::new(self.0.len());
        *self.0.entry(material).or_insert(next)
    }
}

/// Geometry merges if it has the same material, topology and attributes.
type MergeKey = (MaterialId, Topology, [bool; 3]);

fn merge_key(Primitive { geometry, material }: &Primitive) -> MergeKey {
    (*material, geometry.topology, [geometry.normals.is_some(), geometry.uvs.is_some(), geometry.colors.is_some()])
}

/// A mesh, and its place in its object.
#[derive(Default, PartialEq)]
pub(super) struct Part {
    pub mesh: Mesh,
    pub at: DAffine3,
    primitive_for: FxHashMap<MergeKey, usize>,
}

impl Part {
    /// A part that holds one shape, placed by `inside` within the part.
    pub fn of(shape: Shape, appearance: &Appearance, inside: DAffine3, materials: &mut Materials) -> Self {
        let mut part = Self::default();
        part.add(shape, appearance, inside, materials);
        part
    }

    fn add(&mut self, shape: Shape, appearance: &Appearance, inside: DAffine3, materials: &mut Materials) {
        materials::assign(shape, appearance, self.mesh.primitives.len(), |mut geometry, material| {
            geometry.transform(&inside);
            self.merge(Primitive { geometry, material: materials.id_of(material) });
        });
    }

    fn merge(&mut self, new: Primitive) {
        let (key, primitives) = (merge_key(&new), &mut self.mesh.primitives);
        let among_first = primitives.iter().take(FEW_PRIMITIVES).position(|known| merge_key(known) == key);
        match among_first.or_else(|| self.primitive_for.get(&key).copied()) {
            Some(index) => primitives[index].geometry.append(&new.geometry),
            None => {
                if primitives.len() >= FEW_PRIMITIVES {
                    self.primitive_for.insert(key, primitives.len());
                }
                primitives.push(new);
            }
        }
    }
}

/// All that one object draws.
#[derive(Default, PartialEq)]
pub(super) struct Parts(pub Vec<Part>);

impl Parts {
    /// Merges a shape into the part whose origin is nearest to it, or starts a part if all are too far.
    pub fn merge(&mut self, shape: Shape, appearance: &Appearance, at: DAffine3, materials: &mut Materials) {
        let mut at = at * DAffine3::from_translation(shape.origin);
        let origin = self.origin_for(&shape.geometry, &at);
        let index = self.0.iter().position(|part| part.at.translation == origin).unwrap_or_else(|| {
            self.0.push(Part { at: DAffine3::from_translation(origin), ..Part::default() });
            self.0.len() - 1
        });
        at.translation -= origin;
        self.0[index].add(shape, appearance, at, materials);
    }

    /// Adds a shape as a part of its own, whose points are scaled by `size`.
    pub fn add_apart(
        &mut self,
        shape: Shape,
        appearance: &Appearance,
        at: DAffine3,
        size: DVec3,
        materials: &mut Materials,
    ) {
        let at = at * DAffine3::from_translation(shape.origin * size);
        self.0.push(Part { at, ..Part::of(shape, appearance, DAffine3::from_scale(size), materials) });
    }

    fn origin_for(&self, geometry: &Geometry, at: &DAffine3) -> DVec3 {
        let position = at.transform_point3(geometry.points[0].as_dvec3());
        let distance_to = |origin: DVec3| (position - origin).abs().max_element();
        let mut nearest = DVec3::ZERO;
        for part in &self.0 {
            if distance_to(part.at.translation) < distance_to(nearest) {
                nearest = part.at.translation;
            }
        }
        let distance = distance_to(nearest);
        if !(FAR..f64::from(f32::MAX)).contains(&distance) || self.0.len() >= MOST_ORIGINS {
            return nearest;
        }
        let bounds = Bounds::around(geometry.points.iter().copied()).expect("there is a first point");
        let size = at.transform_vector3((bounds.max - bounds.min).as_dvec3()).length();
        if distance > DISTANCE_OVER_SIZE * size { position.round() } else { nearest }
    }
}
