//! VRML's lighting model in glTF's terms: a non-metal whose roughness and specular colour stand for the highlight.

use std::ops::Range;

use glam::{Affine2, Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf_json as json;
use json::extensions::material::{Specular, SpecularColorFactor, SpecularFactor, Unlit};
use json::extensions::texture::{
    TextureTransform, TextureTransformOffset, TextureTransformRotation, TextureTransformScale,
};
use json::material::{AlphaMode, EmissiveFactor, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use json::texture::WrappingMode;
use json::validation::Checked::Valid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{extras, linear, use_extension};
use crate::scene::{Material, MaterialId, Opacity, Property, Scene, Texture, UvTransform};
use crate::write::Losses;
use crate::write::animations::{material_tracks, visible_tracks};
use crate::write::names::material_names;

/// The share of light that a glTF non-metal reflects head on, before `KHR_materials_specular` multiplies it.
const PLAIN_REFLECTANCE: f32 = 0.04;

/// Any more, and a reflection of the surroundings would wash out the colour underneath.
const MOST_REFLECTANCE: f32 = 0.2;

/// On black, VRML's highlight falls off 2.2 times as steeply in linear values as in display ones. glTF's also has a wider
/// halo, which would turn black to grey. This factor on the exponent makes up for both.
const NARROWING: f32 = 4.0;

pub(super) fn describe(scene: &Scene, root: &mut json::Root, losses: &mut Losses) {
    let primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let with_clear_corners: FxHashSet<MaterialId> = primitives
        .filter(|primitive| primitive.geometry.has_clear_corners())
        .map(|primitive| primitive.material)
        .collect();
    let names = material_names(scene);
    let mut textures = FxHashMap::default();
    for (index, (material, tracks)) in scene.materials.iter().zip(material_tracks(scene)).enumerate() {
        losses.add(
            "Blender cannot import a changing colour or transparency under a texture or vertex colours; it stays still",
            visible_tracks(material).count() - tracks.len(),
        );
        let changes = |property| tracks.iter().any(|track| track.property == property);
        // Blender's importer also fails on an unlit colour that changes, unless the material is blended.
        let is_see_through = material.alpha < 1.0
            || changes(Property::Alpha)
            || (material.unlit && changes(Property::Color))
            || with_clear_corners.contains(&MaterialId::new(index));
        let alpha_mode = match material.texture.map_or(Opacity::Solid, |texture| scene.images[texture.image].opacity) {
            _ if is_see_through => AlphaMode::Blend,
            Opacity::Blended => AlphaMode::Blend,
            Opacity::CutOut => AlphaMode::Mask,
            Opacity::Solid => AlphaMode::Opaque,
        };
        let base_color_texture = material.texture.map(|texture| json::texture::Info {
            index: *textures.entry(texture).or_insert_with(|| add_texture(texture, root)),
            tex_coord: 0,
            extensions: material.uv_transform.as_deref().map(|transform| texture_extensions(transform, root)),
            extras: None,
        });
        if changes(Property::UvRotation) && is_ever_stretched(material) {
            losses.add("glTF cannot turn a texture that is stretched unevenly; it is distorted as it turns", 1);
        }
        let highlight = Highlight::new(material.specular, material.shininess, material.color);
        let missing_texture = material.missing_texture.as_deref();
        let described = json::Material {
            name: Some(names[index].clone()),
            alpha_mode: Valid(alpha_mode),
            double_sided: material.double_sided,
            emissive_factor: EmissiveFactor(linear(material.emissive).into()),
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(linear(material.color).extend(material.alpha).into()),
                base_color_texture,
                metallic_factor: StrengthFactor(0.0),
                roughness_factor: StrengthFactor(highlight.roughness),
                ..Default::default()
            },
            extensions: Some(extensions(material, &highlight, root)),
            extras: missing_texture.and_then(|name| extras(&serde_json::json!({ "missing_texture": name }))),
            ..Default::default()
        };
        root.push(described);
    }
}

struct Highlight {
    roughness: f32,
    /// At most 1. It also scales the reflection at grazing angles, which a surface without highlights must not have.
    strength: f32,
    /// Linear, and possibly above 1.
    color: Vec3,
}

impl Highlight {
    fn new(specular: Vec3, shininess: f32, diffuse: Vec3) -> Self {
        let strength = specular.max_element();
        if strength < f32::EPSILON {
            return Self { roughness: 1.0, strength: 0.0, color: Vec3::ONE };
        }
        // On a pale surface the highlight clips at white, and a plain non-metal's looks much the same.
        let darkness = 1.0 - diffuse.min_element();
        let exponent = 128.0 * shininess * (1.0 + (NARROWING - 1.0) * darkness);
        // A Phong exponent n gives a highlight as wide as a microfacet slope of sqrt(2 / (n + 2)).
        let slope_squared = 2.0 / (exponent + 2.0);
        // This reflectance makes the middle of the highlight as bright as VRML's.
        let reflectance = (4.0 * slope_squared * linear(specular).max_element() * darkness).min(MOST_REFLECTANCE);
        let gain = (reflectance / (PLAIN_REFLECTANCE * strength)).max(1.0);
        Self { roughness: slope_squared.sqrt().sqrt(), strength, color: linear(specular / strength) * gain }
    }
}

fn extensions(
    material: &Material,
    highlight: &Highlight,
    root: &mut json::Root,
) -> json::extensions::material::Material {
    if material.unlit {
        use_extension(root, "KHR_materials_unlit");
        return json::extensions::material::Material { unlit: Some(Unlit {}), specular: None };
    }
    use_extension(root, "KHR_materials_specular");
    let specular = Specular {
        specular_factor: SpecularFactor(highlight.strength),
        specular_color_factor: SpecularColorFactor(highlight.color.into()),
        ..Default::default()
    };
    json::extensions::material::Material { unlit: None, specular: Some(specular) }
}

fn add_texture(texture: Texture, root: &mut json::Root) -> json::Index<json::Texture> {
    let [wrap_s, wrap_t] =
        texture.repeat.map(|repeat| Valid(if repeat { WrappingMode::Repeat } else { WrappingMode::ClampToEdge }));
    let sampler = Some(root.push(json::texture::Sampler { wrap_s, wrap_t, ..Default::default() }));
    let source = json::Index::new(texture.image.index() as u32);
    root.push(json::Texture { sampler, source, name: None, extensions: None, extras: None })
}

/// Moves the origin of texture coordinates between the bottom left, which the scene has, and glTF's top left.
const FLIP: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// Turns the scene's texture coordinates into those that are written.
///
/// VRML turns a texture before it scales it, and glTF after. So the rotation that a moving texture has at rest goes
/// into the coordinates, and `KHR_texture_transform` does the remainder.
pub(super) fn written_uvs(at_rest: Option<&UvTransform>) -> Affine2 {
    at_rest.map_or(FLIP, |transform| FLIP * Affine2::from_angle(transform.rotation))
}

fn texture_transform(at_rest: &UvTransform, now: &UvTransform) -> TextureTransform {
    let remainder = FLIP * now.matrix() * written_uvs(Some(at_rest)).inverse();
    TextureTransform {
        offset: TextureTransformOffset(remainder.translation.clamp(Vec2::MIN, Vec2::MAX).into()),
        rotation: TextureTransformRotation(now.rotation - at_rest.rotation),
        scale: TextureTransformScale(now.scale.into()),
        tex_coord: Some(0),
        extras: None,
    }
}

fn texture_extensions(transform: &UvTransform, root: &mut json::Root) -> json::extensions::texture::Info {
    use_extension(root, "KHR_texture_transform");
    json::extensions::texture::Info { texture_transform: Some(texture_transform(transform, transform)) }
}

/// Whether the texture has different scales across and upwards, at rest or at any key.
fn is_ever_stretched(material: &Material) -> bool {
    let scale_tracks = material.tracks.iter().filter(|track| track.property == Property::UvScale);
    let mut scales = scale_tracks
        .flat_map(|track| track.keys.values.chunks(2).map(Vec2::from_slice))
        .chain(material.uv_transform.as_ref().map(|transform| transform.scale));
    scales.any(|scale| scale.x != scale.y)
}

/// A value of a glTF material that can be animated.
pub(super) struct MovingValue {
    /// Where it is in the material's JSON.
    pub path: &'static str,
    /// Where it is in the result of [`moving_numbers`].
    pub numbers: Range<usize>,
    pub changed_by: &'static [Property],
}

pub(super) const MOVING_VALUES: [MovingValue; 8] = {
    use Property::*;
    const fn value(path: &'static str, numbers: Range<usize>, changed_by: &'static [Property]) -> MovingValue {
        MovingValue { path, numbers, changed_by }
    }
    [
        value("pbrMetallicRoughness/baseColorFactor", 0..4, &[Color, Alpha]),
        value("emissiveFactor", 4..7, &[Emissive]),
        value("pbrMetallicRoughness/roughnessFactor", 7..8, &[Specular, Shininess]),
        value("extensions/KHR_materials_specular/specularFactor", 8..9, &[Specular]),
        value("extensions/KHR_materials_specular/specularColorFactor", 9..12, &[Specular, Shininess]),
        value(
            "pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset",
            12..14,
            &[UvTranslation, UvRotation, UvScale, UvCenter],
        ),
        value("pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation", 14..15, &[UvRotation]),
        value("pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/scale", 15..17, &[UvScale]),
    ]
};

/// The numbers of all the [`MOVING_VALUES`], while some of the material's properties have other values.
pub(super) fn moving_numbers(material: &Material, changes: impl Iterator<Item = (Property, Vec4)>) -> [f32; 17] {
    const UNMOVED: UvTransform =
        UvTransform { translation: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE, center: Vec2::ZERO };
    let &Material { mut color, mut alpha, mut emissive, mut specular, mut shininess, .. } = material;
    let uv_at_rest = material.uv_transform.as_deref().unwrap_or(&UNMOVED);
    let mut uv = *uv_at_rest;
    for (property, value) in changes {
        match property {
            Property::Color => color = value.xyz(),
            Property::Alpha => alpha = value.x,
            Property::Emissive => emissive = value.xyz(),
            Property::Specular => specular = value.xyz(),
            Property::Shininess => shininess = value.x,
            Property::UvTranslation => uv.translation = value.xy(),
            Property::UvRotation => uv.rotation = value.x,
            Property::UvScale => uv.scale = value.xy(),
            Property::UvCenter => uv.center = value.xy(),
            _ => {}
        }
    }
    let highlight = Highlight::new(specular, shininess, material.color);
    let transform = texture_transform(uv_at_rest, &uv);
    let values: [&[f32]; 8] = [
        &linear(color).extend(alpha).to_array(),
        &linear(emissive).to_array(),
        &[highlight.roughness],
        &[highlight.strength],
        &highlight.color.to_array(),
        &transform.offset.0,
        &[transform.rotation.0],
        &transform.scale.0,
    ];
    let mut numbers = [0.0; 17];
    for (place, value) in MOVING_VALUES.iter().zip(values) {
        numbers[place.numbers.clone()].copy_from_slice(value);
    }
    numbers
}
