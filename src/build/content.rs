//! What each object draws, and how equal shapes become meshes.
//!
//! A shape that may come again, such as a sphere or the geometry in a PROTO, is made once and then only placed. When the
//! whole model is known, these placements merge into their objects like any other shape, since Blender imports few
//! objects quickest. But if that would make too many triangles, as in a molecule, they share a mesh instead.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Expense, Triangle, bytes_of};
use super::materials::{Appearance, AppearanceKey};
use super::parts::{Materials, Part, Parts};
use crate::mesh::Shape;
use crate::report::{Place, Result};
use crate::scene::{Geometry, Material, Mesh};

/// Equal shapes share a mesh if their copies would have more triangles than this.
const MOST_MERGED_TRIANGLES: u64 = 1_000_000;

/// How many earlier contents of the same source are compared with a new one.
const VARIANTS_COMPARED: usize = 32;

/// About what even the smallest mesh takes, with its description in an output.
const BYTES_PER_MESH: u64 = 4 << 10;

/// A shape that has been defined, to be placed any number of times. They are numbered in that order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(pub(super) usize);

/// Stands for the part of the input that an object was made from. Objects of one source share their content if it is equal.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct SourceId(pub usize);

/// A defined shape under one appearance.
struct StyledShape {
    shape: ShapeId,
    appearance: Appearance,
}

#[derive(PartialEq)]
struct Placement {
    styled_shape: usize,
    at: DAffine3,
    /// A scale that acts before `at`, such as a sphere's radius.
    size: DVec3,
}

/// What one object draws.
#[derive(Default, PartialEq)]
pub(super) struct Content {
    parts: Parts,
    placements: Vec<Placement>,
}

impl Content {
    /// How many objects its merged shapes need besides their own, because they lie far apart.
    pub fn far_objects(&self) -> u64 {
        self.parts.far_count() as u64
    }
}

/// A mesh of the finished graph, and its place in its object.
pub(super) type PlacedMesh = (usize, DAffine3);

/// The contents of all objects, as meshes.
pub(super) struct Meshes<'a> {
    /// Each mesh, with the place in the input that it came from.
    pub meshes: Vec<(Mesh, Place<'a>)>,
    pub materials: Vec<Material>,
    pub of_content: Vec<Vec<PlacedMesh>>,
}

/// The memory that one more copy of a mesh takes.
pub(super) fn bytes_in_copy(mesh: &Mesh) -> u64 {
    let triangle_counts = mesh.primitives.iter().map(|primitive| primitive.geometry.simplex_count() as u64);
    triangle_counts.map(|count| bytes_of::<Triangle>(count).max(BYTES_PER_MESH)).sum()
}

#[derive(Default)]
pub(super) struct Contents<'a> {
    /// Whether each shape stays a mesh of its own.
    split: bool,
    /// Whether the scene has no room for the objects that far shapes would get.
    is_full: bool,
    contents: Vec<(Content, Place<'a>)>,
    by_source: FxHashMap<SourceId, Vec<usize>>,
    shapes: Vec<(Shape, Place<'a>)>,
    styled_shapes: Vec<StyledShape>,
    styled_shape_for: FxHashMap<(ShapeId, AppearanceKey), usize>,
    materials: Materials,
}

impl<'a> Contents<'a> {
    pub fn new(split: bool) -> Self {
        Self { split, ..Self::default() }
    }

    pub fn add_shape(
        &mut self,
        content: &mut Content,
        shape: Shape,
        appearance: &Appearance,
        at: DAffine3,
        size: DVec3,
    ) {
        if self.split {
            content.parts.add_apart(shape, appearance, at, size, &mut self.materials);
        } else {
            content.parts.merge(shape, appearance, at * DAffine3::from_scale(size), !self.is_full, &mut self.materials);
        }
    }

    pub fn define_shape(&mut self, shape: Shape, place: Place<'a>) {
        self.shapes.push((shape, place));
    }

    /// The triangles, segments or points in a defined shape.
    pub fn triangles_in(&self, shape: ShapeId) -> u64 {
        self.shapes[shape.0].0.geometry.simplex_count() as u64
    }

    pub fn place_shape(
        &mut self,
        content: &mut Content,
        shape: ShapeId,
        appearance: Appearance,
        at: DAffine3,
        size: DVec3,
    ) {
        let key = (shape, appearance.key_for(&self.shapes[shape.0].0));
        let styled_shape = *self.styled_shape_for.entry(key).or_insert_with(|| {
            self.styled_shapes.push(StyledShape { shape, appearance });
            self.styled_shapes.len() - 1
        });
        content.placements.push(Placement { styled_shape, at, size });
    }

    /// Gives the index of a finished content: that of an equal one from the same source if there is one.
    /// One that comes out differently from an earlier one of its source counts as a copy.
    pub fn keep(
        &mut self,
        content: Content,
        source: SourceId,
        place: Place<'a>,
        budget: &mut Budget,
    ) -> Result<Option<usize>> {
        if content == Content::default() {
            return Ok(None);
        }
        let variants = self.by_source.entry(source).or_default();
        if let Some(&same) =
            variants.iter().rev().take(VARIANTS_COMPARED).find(|&&known| self.contents[known].0 == content)
        {
            return Ok(Some(same));
        }
        if !variants.is_empty() {
            let in_parts: u64 = content.parts.list.iter().map(|part| bytes_in_copy(&part.mesh)).sum();
            let in_placements = size_of_val(&content.placements[..]) as u64;
            budget.spend((in_parts + in_placements).max(BYTES_PER_MESH), Expense::Copies)?;
        }
        variants.push(self.contents.len());
        self.contents.push((content, place));
        Ok(variants.last().copied())
    }

    /// Makes the meshes. Equal shapes share one only if the scene `has_room` for an object at each placement.
    pub fn into_meshes(mut self, has_room: bool, budget: &mut Budget) -> Result<Meshes<'a>> {
        self.is_full = !has_room;
        let mut placement_counts = vec![0_u64; self.styled_shapes.len()];
        for placement in self.contents.iter().flat_map(|(content, _)| &content.placements) {
            placement_counts[placement.styled_shape] += 1;
        }
        let is_sharing =
            has_room && self.copied_triangles(&self.copies(&placement_counts, false)) > MOST_MERGED_TRIANGLES;
        let mut copies_left = self.copies(&placement_counts, is_sharing);
        budget.spend(bytes_of::<Triangle>(self.copied_triangles(&copies_left)), Expense::Copies).map_err(|error| {
            let worst =
                (0..self.shapes.len()).max_by_key(|&shape| copies_left[shape] * self.triangles_in(ShapeId(shape)));
            error.at(self.shapes[worst.unwrap_or_default()].1)
        })?;

        let styled_shapes = std::mem::take(&mut self.styled_shapes);
        let mut meshes = Vec::new();
        let mut of_content = Vec::new();
        // The mesh of each styled shape that is shared, and the origin of its points.
        let mut shared: Vec<Option<(usize, DVec3)>> = vec![None; styled_shapes.len()];
        for (mut content, place) in std::mem::take(&mut self.contents) {
            let mut placed = Vec::new();
            for Placement { styled_shape, at, size } in std::mem::take(&mut content.placements) {
                let StyledShape { shape, appearance } = &styled_shapes[styled_shape];
                if !is_sharing || placement_counts[styled_shape] == 1 {
                    let shape = self.copy_of(*shape, &mut copies_left);
                    self.add_shape(&mut content, shape, appearance, at, size);
                    continue;
                }
                let (mesh, origin) = *shared[styled_shape].get_or_insert_with(|| {
                    let shape_place = self.shapes[shape.0].1;
                    let shape = self.copy_of(*shape, &mut copies_left);
                    let origin = shape.origin;
                    meshes
                        .push((Part::of(shape, appearance, DAffine3::IDENTITY, &mut self.materials).mesh, shape_place));
                    (meshes.len() - 1, origin)
                });
                placed.push((mesh, at * DAffine3::from_scale(size) * DAffine3::from_translation(origin)));
            }
            let first_mesh = meshes.len();
            placed.splice(0..0, (first_mesh..).zip(content.parts.list.iter().map(|part| part.at)));
            meshes.extend(content.parts.list.into_iter().map(|part| (part.mesh, place)));
            of_content.push(placed);
        }
        Ok(Meshes { meshes, materials: self.materials.into_list(), of_content })
    }

    /// How many copies of each shape the meshes take, given how often each styled shape is placed.
    fn copies(&self, placement_counts: &[u64], is_sharing: bool) -> Vec<u64> {
        let mut copies = vec![0; self.shapes.len()];
        for (styled_shape, &count) in self.styled_shapes.iter().zip(placement_counts) {
            copies[styled_shape.shape.0] += if is_sharing { count.min(1) } else { count };
        }
        copies
    }

    /// The triangles in all but the first copy of each shape.
    fn copied_triangles(&self, copies: &[u64]) -> u64 {
        copies
            .iter()
            .enumerate()
            .map(|(shape, copies)| copies.saturating_sub(1) * self.triangles_in(ShapeId(shape)))
            .sum()
    }

    /// The last copy is the defined shape itself.
    fn copy_of(&mut self, ShapeId(index): ShapeId, copies_left: &mut [u64]) -> Shape {
        copies_left[index] -= 1;
        let shape = &mut self.shapes[index].0;
        if copies_left[index] > 0 {
            return shape.clone();
        }
        std::mem::replace(shape, Geometry::new(shape.geometry.topology).into())
    }
}
