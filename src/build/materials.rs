//! Gives a shape its materials.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use crate::mesh::{Shape, compact};
use crate::parallel;
use crate::scene::{Attribute, Geometry, Material, Property, Texture, Topology};

/// Up to this many colours on a shape become one material each, since Blender's solid view ignores vertex colours.
const FEW_COLORS: usize = 64;

/// Past this many materials in one object, further colours become vertex colours: Blender is slow with materials.
const MANY_MATERIALS: usize = 1024;

/// The materials that the corners of a shape choose from.
pub(crate) trait Palette: Send + Sync {
    /// The material for one of the shape's [slots](Shape::slots), without its texture.
    fn material(&self, slot: u32) -> Material;

    /// The `color`, `alpha` and `emissive` of that material. A scan asks for these at each of its points.
    fn colors(&self, slot: u32) -> (Vec3, f32, Vec3) {
        let Material { color, alpha, emissive, .. } = self.material(slot);
        (color, alpha, emissive)
    }

    /// Two palettes are the same if they have the same first material, and take the others from the same address.
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Palette for Material {
    fn material(&self, _: u32) -> Material {
        self.clone()
    }

    fn address(&self) -> usize {
        0
    }
}

/// A texture, and what it does to the material under it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LoadedTexture {
    pub texture: Texture,
    /// A colour image replaces the diffuse colour, where a grey one multiplies it.
    pub replaces_color: bool,
    pub replaces_alpha: bool,
}

impl LoadedTexture {
    pub fn repeating(self, repeat: [bool; 2]) -> Self {
        Self { texture: Texture { repeat, ..self.texture }, ..self }
    }
}

/// Everything that decides how a shape looks.
#[derive(Clone)]
pub(crate) struct Appearance {
    pub palette: Arc<dyn Palette>,
    pub texture: Option<LoadedTexture>,
    /// The name of the texture, if it could not be read.
    pub missing_texture: Option<Arc<str>>,
    pub uv_transform: Affine2,
    pub double_sided: bool,
}

/// Equal for appearances that give a shape the same materials.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AppearanceKey {
    first_material: Material,
    /// Where the other materials come from, if the shape uses them.
    palette_address: usize,
    uv_transform_bits: [u32; 6],
    double_sided: bool,
}

impl Appearance {
    pub(super) fn key_for(&self, shape: &Shape) -> AppearanceKey {
        AppearanceKey {
            first_material: self.textured(0),
            palette_address: if shape.slots.is_some() { self.palette.address() } else { 0 },
            uv_transform_bits: self.uv_transform.to_cols_array().map(f32::to_bits),
            double_sided: self.double_sided,
        }
    }

    fn textured(&self, slot: u32) -> Material {
        let mut material = self.palette.material(slot);
        material.missing_texture.clone_from(&self.missing_texture);
        if let Some(loaded) = self.texture {
            material.texture = Some(loaded.texture);
            if loaded.replaces_color {
                material.color = Vec3::ONE;
                material.tracks.retain(|track| track.property != Property::Color);
            }
            if loaded.replaces_alpha {
                material.alpha = 1.0;
                material.tracks.retain(|track| track.property != Property::Alpha);
            }
        }
        material
    }

    fn finish(&self, mut material: Material, topology: Topology) -> Material {
        // Blender's solid view shows no emissive colour, so a surface that has no other gets it as its own.
        let only_glows =
            material.color == Vec3::ZERO && material.specular == Vec3::ZERO && material.emissive != Vec3::ZERO;
        // A texture or a track would change that colour, where they leave the emissive one alone.
        let is_plain = material.texture.is_none() && material.tracks.is_empty();
        if material.unlit || only_glows && is_plain || topology != Topology::Faces {
            let color = if material.color == Vec3::ZERO { material.emissive } else { material.color };
            let plain = Material::unlit(color, material.alpha);
            let Material { ambient, specular, emissive, shininess, unlit, .. } = plain;
            material = Material { color, ambient, specular, emissive, shininess, unlit, ..material };
        }
        material.double_sided = self.double_sided || topology != Topology::Faces;
        material
    }
}

/// Calls `add` with each part of the shape that has one material. The shape's object has `primitive_count` already.
pub(super) fn assign(
    Shape { mut geometry, slots, .. }: Shape,
    appearance: &Appearance,
    primitive_count: usize,
    mut add: impl FnMut(Geometry, Material),
) {
    // A missing texture keeps its coordinates, so that it can be linked again.
    if appearance.texture.is_none() && appearance.missing_texture.is_none() {
        geometry.uvs = None;
    }
    for uv in geometry.uvs.iter_mut().flat_map(|uvs| &mut uvs.values) {
        let moved = appearance.uv_transform.transform_point2(*uv);
        *uv = if moved.is_finite() { moved } else { Vec2::ZERO };
    }
    let topology = geometry.topology;
    let material = |slot| appearance.finish(appearance.textured(slot), topology);
    let most_materials = FEW_COLORS.min(MANY_MATERIALS.saturating_sub(primitive_count));
    let slots = match slots {
        // Colours at corners cannot be animated, so a material that changes always stays one.
        None if most_materials > 0 || !material(0).tracks.is_empty() => return add(geometry, material(0)),
        slots => slots.unwrap_or_else(|| vec![0; geometry.corners.len()]),
    };
    match group_by_material(&geometry, &slots, &material, most_materials) {
        Some(mut groups) if groups.len() == 1 => add(geometry, groups.remove(0).0),
        Some(groups) => {
            for (material, elements) in groups {
                add(compact::select(&geometry, &elements), material);
            }
        }
        None => {
            let shared = color_corners(&mut geometry, slots, appearance);
            add(geometry, appearance.finish(shared, topology));
        }
    }
}

/// The elements that have each material, if no element has two and there are no more than `most`.
fn group_by_material(
    geometry: &Geometry,
    slots: &[u32],
    material: &dyn Fn(u32) -> Material,
    most: usize,
) -> Option<Vec<(Material, Vec<u32>)>> {
    let mut groups: Vec<(Material, Vec<u32>)> = Vec::new();
    // Most shapes have few slots, and look them up again and again.
    let mut recent = [(u32::MAX, 0); 2 * FEW_COLORS];
    let mut group_of = |slot: u32, groups: &mut Vec<(Material, Vec<u32>)>| {
        let entry = &mut recent[slot as usize % (2 * FEW_COLORS)];
        if entry.0 != slot {
            let material = material(slot);
            let group = groups.iter().position(|(known, _)| *known == material).unwrap_or_else(|| {
                groups.push((material, Vec::new()));
                groups.len() - 1
            });
            *entry = (slot, group as u32);
        }
        entry.1 as usize
    };
    for (element, corners) in (0..).zip(geometry.elements()) {
        let group = group_of(slots[corners.start], &mut groups);
        if group >= most || slots[corners].iter().any(|&slot| group_of(slot, &mut groups) != group) {
            return None;
        }
        groups[group].1.push(element);
    }
    Some(groups)
}

/// Moves the colours to the corners, and gives the material that goes with them.
fn color_corners(geometry: &mut Geometry, slots: Vec<u32>, appearance: &Appearance) -> Material {
    let mut shared = Material { name: None, color: Vec3::ONE, ..appearance.textured(slots[0]) };
    shared.ambient = shared.ambient.min(Material::default().ambient);
    let (used_slots, indices) = compact::compact_with(slots, |slot| slot);
    let replaces_color = appearance.texture.is_some_and(|loaded| loaded.replaces_color);
    let replaces_alpha = appearance.texture.is_some_and(|loaded| loaded.replaces_alpha);
    // No format has emissive colours at corners. What they all give off stays, and the rest joins their colour.
    let colors = |&slot: &u32| appearance.palette.colors(slot);
    shared.emissive = used_slots.iter().map(colors).map(|(.., emissive)| emissive).fold(shared.emissive, Vec3::min);
    let merge = |(color, alpha, emissive): (Vec3, f32, Vec3)| {
        let color = if replaces_color { Vec3::ONE } else { color };
        let alpha = if replaces_alpha { 1.0 } else { alpha };
        (color + (emissive - shared.emissive)).min(Vec3::ONE).extend(alpha)
    };
    let mut values: Vec<_> = parallel::map(&used_slots, 1 << 14, |slot| merge(colors(slot)));
    // Only glTF has alpha at corners, so an alpha that they all share stays in the material.
    if values.iter().all(|color| color.w == shared.alpha) {
        values.iter_mut().for_each(|color| color.w = 1.0);
    } else {
        shared.alpha = 1.0;
    }
    geometry.colors = Some(Attribute::indexed(values, indices, geometry));
    shared
}
