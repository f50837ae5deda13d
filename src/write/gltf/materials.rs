//! VRML's lighting model in glTF's terms: a non-metal whose roughness and specular tint stand for the highlight.

use gltf_json as json;
use json::extensions::material::{Specular, SpecularColorFactor, SpecularFactor, Unlit};
use json::material::{AlphaMode, EmissiveFactor, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use json::texture::WrappingMode;
use json::validation::Checked::Valid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{linear, use_extension};
use crate::scene::{Material, Opacity, Scene, Texture};
use crate::write::names::{Alphabet, Namer};

pub(super) fn describe(scene: &Scene, root: &mut json::Root) {
    let primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let with_clear_corners: FxHashSet<usize> = primitives
        .filter(|primitive| primitive.geometry.has_clear_corners())
        .map(|primitive| primitive.material.index())
        .collect();
    let mut namer = Namer::new(Alphabet::Text);
    let mut textures = FxHashMap::default();
    for (index, material) in scene.materials.iter().enumerate() {
        let alpha_mode = match material.texture.map_or(Opacity::Solid, |texture| scene.images[texture.image].opacity) {
            _ if material.alpha < 1.0 || with_clear_corners.contains(&index) => AlphaMode::Blend,
            Opacity::Blended => AlphaMode::Blend,
            Opacity::CutOut => AlphaMode::Mask,
            Opacity::Solid => AlphaMode::Opaque,
        };
        let texture =
            material.texture.map(|texture| *textures.entry(texture).or_insert_with(|| add_texture(texture, root)));
        let described = json::Material {
            name: Some(namer.material(material)),
            alpha_mode: Valid(alpha_mode),
            double_sided: material.double_sided,
            emissive_factor: EmissiveFactor(linear(material.emissive).into()),
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(linear(material.color).extend(material.alpha).into()),
                base_color_texture: texture.map(|index| json::texture::Info {
                    index,
                    tex_coord: 0,
                    extensions: None,
                    extras: None,
                }),
                metallic_factor: StrengthFactor(0.0),
                roughness_factor: StrengthFactor(roughness(material)),
                ..Default::default()
            },
            extensions: Some(extensions(material, root)),
            ..Default::default()
        };
        root.push(described);
    }
}

/// A Phong exponent n gives a highlight as wide as a microfacet slope of sqrt(2 / (n + 2)), which is roughness squared.
fn roughness(material: &Material) -> f32 {
    if material.specular.max_element() == 0.0 { 1.0 } else { (2.0 / (128.0 * material.shininess + 2.0)).powf(0.25) }
}

fn extensions(material: &Material, root: &mut json::Root) -> json::extensions::material::Material {
    if material.unlit {
        use_extension(root, "KHR_materials_unlit");
        return json::extensions::material::Material { unlit: Some(Unlit {}), specular: None };
    }
    use_extension(root, "KHR_materials_specular");
    let strength = material.specular.max_element();
    let tint = if strength > 0.0 { linear(material.specular / strength).into() } else { [1.0; 3] };
    let specular = Specular {
        specular_factor: SpecularFactor(strength),
        specular_color_factor: SpecularColorFactor(tint),
        ..Default::default()
    };
    json::extensions::material::Material { unlit: None, specular: Some(specular) }
}

fn add_texture(texture: Texture, root: &mut json::Root) -> json::Index<json::Texture> {
    let [wrap_s, wrap_t] =
        texture.repeat.map(|repeat| Valid(if repeat { WrappingMode::Repeat } else { WrappingMode::ClampToEdge }));
    let sampler = Some(root.push(json::texture::Sampler { wrap_s, wrap_t, ..Default::default() }));
    root.push(json::Texture {
        sampler,
        source: json::Index::new(texture.image.index() as u32),
        name: None,
        extensions: None,
        extras: None,
    })
}
