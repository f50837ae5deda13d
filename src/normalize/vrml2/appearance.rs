//! Appearance and the nodes in it.

use glam::{Affine2, DVec2, DVec3, Vec3};

use super::scope::Scoped;
use crate::normalize::Normalizer;
use crate::normalize::textures::Picture;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::{Material, Texture};
use crate::syntax::Fields;

pub(super) struct Appearance {
    pub material: Material,
    pub picture: Option<Picture>,
    pub uv_transform: Affine2,
}

/// Equal for appearances that look the same.
pub(super) type Key = (Material, Option<Texture>, [u32; 6]);

impl Appearance {
    pub fn key(&self) -> Key {
        (
            self.material.clone(),
            self.picture.map(|picture| picture.texture),
            self.uv_transform.to_cols_array().map(f32::to_bits),
        )
    }
}

impl<'a> Normalizer<'a, '_> {
    /// Lines and points have no texture, and show the emissive colour.
    pub(super) fn appearance(&mut self, shape: Scoped<'a>, for_faces: bool) -> Result<Appearance> {
        let appearance = self.field_node(Some(shape), "appearance", &["Appearance"])?;
        let mut material = match self.field_node(appearance, "material", &["Material"])? {
            Some(material) => self.material(material)?,
            None => Material::unlit(Vec3::ONE, 1.0),
        };
        if !for_faces && !material.unlit {
            material = Material { name: material.name, ..Material::unlit(material.emissive, material.alpha) };
        }
        material.name = material.name.or_else(|| appearance?.node.name().map(Into::into));
        let texture =
            self.field_node(appearance.filter(|_| for_faces), "texture", &["ImageTexture", "PixelTexture"])?;
        let uv_transform = self.field_node(appearance, "textureTransform", &["TextureTransform"])?;
        Ok(Appearance {
            material,
            picture: texture.map(|texture| self.vrml2_picture(texture)).transpose()?.flatten(),
            uv_transform: uv_transform.map_or(Ok(Affine2::IDENTITY), texture_transform)?,
        })
    }

    fn material(&mut self, node: Scoped) -> Result<Material> {
        let color = |field, default| node.vec3(field, DVec3::splat(default)).map(|color| color.as_vec3());
        let number = |field, default| node.float(field, default).map(|number| number as f32);
        let colors = [color("diffuseColor", 0.8)?, color("specularColor", 0.0)?, color("emissiveColor", 0.0)?];
        let numbers = [number("ambientIntensity", 0.2)?, number("shininess", 0.2)?, number("transparency", 0.0)?];
        let in_range = (colors.map(unit_color), numbers.map(unit));
        if in_range != (colors, numbers) {
            self.warn_clamped(node.node.place());
        }
        let ([color, specular, emissive], [ambient, shininess, transparency]) = in_range;
        let (name, alpha, ambient) = (node.node.name().map(Into::into), 1.0 - transparency, color * ambient);
        Ok(Material { name, color, alpha, ambient, specular, emissive, shininess, ..Material::default() })
    }

    fn vrml2_picture(&mut self, node: Scoped) -> Result<Option<Picture>> {
        let picture = match (node.value("url"), node.value("image")) {
            (Some(urls), _) => self.picture_from_urls(urls)?,
            (_, Some(pixels)) => self.picture_from_pixels(pixels)?,
            _ => None,
        };
        let repeat = [node.boolean("repeatS", true)?, node.boolean("repeatT", true)?];
        Ok(picture.map(|picture| picture.repeating(repeat)))
    }
}

/// Moves, and then turns and scales about minus the centre: the reverse of VRML 1.0's order.
fn texture_transform(node: Scoped) -> Result<Affine2> {
    let center = node.vec2("center", DVec2::ZERO)?.as_vec2();
    Ok(Affine2::from_translation(-center)
        * Affine2::from_scale(node.vec2("scale", DVec2::ONE)?.as_vec2())
        * Affine2::from_angle(node.float("rotation", 0.0)? as f32)
        * Affine2::from_translation(center + node.vec2("translation", DVec2::ZERO)?.as_vec2()))
}
