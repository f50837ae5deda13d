//! Merges the shapes of one object into as few meshes as keep their detail, which is nearly always one.

use glam::{DAffine3, DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::materials::{self, Appearance};
use crate::mesh::Shape;
use crate::scene::far::{Extent, FAR};
use crate::scene::{Geometry, Material, MaterialId, Mesh, Primitive, Topology, largest_coordinate};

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
        let key = merge_key(&new);
        let primitives = &mut self.mesh.primitives;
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
pub(super) struct Parts {
    pub list: Vec<Part>,
    /// The part that has the object's own origin.
    near: Option<usize>,
    /// The latest of the other parts in each cube of a grid whose step is [`FAR`].
    far: FxHashMap<I64Vec3, usize>,
    far_count: usize,
}

impl Parts {
    /// Merges a shape into the part whose origin is nearest to it. If all are too far, and the scene `has_room` for
    /// another object, it starts a part.
    pub fn merge(
        &mut self,
        mut shape: Shape,
        appearance: &Appearance,
        at: DAffine3,
        has_room: bool,
        materials: &mut Materials,
    ) {
        let mut at = at * DAffine3::from_translation(shape.origin);
        let index = if may_be_far(&shape.geometry, &at) {
            self.part_for_far(&mut shape.geometry, &at, has_room)
        } else {
            self.near_part()
        };
        at.translation -= self.list[index].at.translation;
        self.list[index].add(shape, appearance, at, materials);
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
        self.list.push(Part { at, ..Part::of(shape, appearance, DAffine3::from_scale(size), materials) });
    }

    /// How many parts have an origin of their own.
    pub fn far_count(&self) -> usize {
        self.far_count
    }

    fn near_part(&mut self) -> usize {
        *self.near.get_or_insert_with(|| {
            self.list.push(Part::default());
            self.list.len() - 1
        })
    }

    fn part_for_far(&mut self, geometry: &mut Geometry, at: &DAffine3, has_room: bool) -> usize {
        let extent = Extent::around(geometry.positions().map(|position| at.transform_point3(position)));
        // Points that were far in their file need no less detail for having been scaled down.
        let scale = at.matrix3.determinant().abs().cbrt();
        let unit = if geometry.remainders.is_some() && scale.is_normal() { scale.min(1.0) } else { 1.0 };
        if extent.reach_from(DVec3::ZERO) < FAR * unit {
            return self.near_part();
        }
        geometry.keep_remainders();
        let cell = (extent.center / FAR).floor().as_i64vec3();
        let steps = (0..27).map(|step| I64Vec3::new(step % 3, step / 3 % 3, step / 9) - 1);
        let neighbours = steps.filter_map(|step| self.far.get(&cell.wrapping_add(step)).copied());
        let origin_of = |part: Option<usize>| part.map_or(DVec3::ZERO, |part| self.list[part].at.translation);
        let reach = |part| extent.reach_from(origin_of(part));
        let nearest = neighbours.map(Some).fold(None, |best, part| if reach(part) < reach(best) { part } else { best });
        let origin = extent.origin(origin_of(nearest), unit);
        if origin == origin_of(nearest) || !has_room {
            return nearest.unwrap_or_else(|| self.near_part());
        }
        self.far_count += 1;
        self.far.insert(cell, self.list.len());
        self.list.push(Part { at: DAffine3::from_translation(origin), ..Part::default() });
        self.list.len() - 1
    }
}

/// A quick test, which nearly every shape fails.
fn may_be_far(geometry: &Geometry, at: &DAffine3) -> bool {
    let corner = DVec3::splat(largest_coordinate(&geometry.points).into());
    geometry.remainders.is_some() || (at.translation.abs() + at.matrix3.abs() * corner).max_element() >= FAR
}
