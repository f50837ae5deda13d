//! Appearance and the nodes in it.

use std::sync::Arc;

use glam::{Affine2, Vec3};

use super::nodes::{self, Kind};
use super::prototypes::{Prototypes, Standard};
use crate::build::{Appearance, LoadedTexture, Palette};
use crate::normalize::context::Context;
use crate::normalize::table::Nodes;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::{Material, UvTransform};

/// What an Appearance node says. The geometry adds its own colours, and whether it is double-sided.
pub(super) struct Surface {
    material: Material,
    pub texture: Option<LoadedTexture>,
    uv_transform: Affine2,
}

/// Equal for surfaces that look the same.
pub(super) type Key = (Material, Option<LoadedTexture>, [u32; 6]);

impl Surface {
    /// Lines and points have no texture, and show the emissive colour.
    pub fn read<'a>(
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        field: Nodes<'a>,
        for_faces: bool,
    ) -> Result<Self> {
        let node = prototypes.node_in(cx, field, &[Kind::Appearance])?;
        let fields = nodes::Appearance::read_or_default(node)?;
        let mut material = match prototypes.node_in(cx, fields.material, &[Kind::Material])? {
            Some(material) => read_material(cx, material)?,
            None => Material::unlit(Vec3::ONE, 1.0),
        };
        if !for_faces && !material.unlit {
            material = Material { name: material.name, ..Material::unlit(material.emissive, material.alpha) };
        }
        material.name = material.name.or_else(|| node?.scoped.node.name().map(Into::into));
        let mut texture = None;
        if for_faces
            && let Some(node) = prototypes.node_in(cx, fields.texture, &[Kind::ImageTexture, Kind::PixelTexture])?
        {
            texture = read_texture(cx, node)?;
        }
        let uv_transform = match prototypes.node_in(cx, fields.texture_transform, &[Kind::TextureTransform])? {
            Some(node) => read_uv_transform(node)?.matrix(),
            None => Affine2::IDENTITY,
        };
        Ok(Self { material, texture, uv_transform })
    }

    pub fn key(&self) -> Key {
        (self.material.clone(), self.texture, self.uv_transform.to_cols_array().map(f32::to_bits))
    }

    /// The appearance of geometry whose Color node, if it has one, holds these `colors`.
    pub fn into_appearance(self, colors: Option<Arc<Vec<Vec3>>>, double_sided: bool) -> Appearance {
        let Self { material, texture, uv_transform } = self;
        let palette: Arc<dyn Palette> = match colors {
            Some(colors) => Arc::new(ColoredMaterial { material, colors }),
            None => Arc::new(material),
        };
        Appearance { palette, texture, missing_texture: None, uv_transform, double_sided }
    }
}

/// A material whose diffuse colour comes from a Color node.
struct ColoredMaterial {
    material: Material,
    colors: Arc<Vec<Vec3>>,
}

impl Palette for ColoredMaterial {
    fn material(&self, slot: u32) -> Material {
        let color = self.colors.get(slot as usize).or(self.colors.last());
        Material { color: color.map_or(self.material.color, |&color| unit_color(color)), ..self.material.clone() }
    }
}

fn read_material(cx: &mut Context, node: Standard) -> Result<Material> {
    let fields = nodes::Material::read(node)?;
    let colors = [fields.diffuse_color, fields.specular_color, fields.emissive_color].map(|color| color.as_vec3());
    let numbers = [fields.ambient_intensity, fields.shininess, fields.transparency].map(|number| number as f32);
    let in_range = (colors.map(unit_color), numbers.map(unit));
    if in_range != (colors, numbers) {
        cx.diagnostics.warn_clamped(node.scoped.node.place());
    }
    let ([color, specular, emissive], [ambient, shininess, transparency]) = in_range;
    let (name, alpha, ambient) = (node.scoped.node.name().map(Into::into), 1.0 - transparency, color * ambient);
    Ok(Material { name, color, alpha, ambient, specular, emissive, shininess, ..Material::default() })
}

fn read_texture(cx: &mut Context, node: Standard) -> Result<Option<LoadedTexture>> {
    let (loaded, repeat) = if node.kind == Kind::PixelTexture {
        let fields = nodes::PixelTexture::read(node)?;
        (cx.load_pixels(fields.image)?, [fields.repeat_s, fields.repeat_t])
    } else {
        let fields = nodes::ImageTexture::read(node)?;
        (cx.load_texture(fields.url)?, [fields.repeat_s, fields.repeat_t])
    };
    Ok(loaded.map(|loaded| loaded.repeating(repeat)))
}

fn read_uv_transform(node: Standard) -> Result<UvTransform> {
    let fields = nodes::TextureTransform::read(node)?;
    Ok(UvTransform {
        translation: fields.translation.as_vec2(),
        rotation: fields.rotation as f32,
        scale: fields.scale.as_vec2(),
        center: fields.center.as_vec2(),
    })
}
