//! Surfaces and their images.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::animation::Track;
use super::ids::{ImageId, MaterialId, index_by};

/// How a surface looks, in the terms of VRML's lighting model.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name as the input has it.
    pub name: Option<Arc<str>>,
    /// The diffuse colour, or the whole colour if unlit. The texture and any vertex colours multiply it.
    pub color: Vec3,
    /// 1 is solid. The texture and any vertex colours multiply it.
    pub alpha: f32,
    /// The colour in ambient light.
    pub ambient: Vec3,
    /// The colour of highlights.
    pub specular: Vec3,
    /// The colour that it gives off.
    pub emissive: Vec3,
    /// The specular exponent over 128.
    pub shininess: f32,
    /// Whether lights are ignored. Lines and points are always unlit.
    pub unlit: bool,
    /// Whether the backs of faces are drawn.
    pub double_sided: bool,
    /// The image on it.
    pub texture: Option<Texture>,
    /// The name of an image that belongs on it and could not be read.
    pub missing_texture: Option<Arc<str>>,
    /// What has yet to be applied to the texture coordinates. Only a material whose texture moves has one.
    pub uv_transform: Option<Box<UvTransform>>,
    /// How its colours and its `uv_transform` change over time.
    pub tracks: Vec<Track>,
}

index_by!(MaterialId, Material);

impl Default for Material {
    fn default() -> Self {
        Self {
            name: None,
            color: Vec3::splat(0.8),
            alpha: 1.0,
            ambient: Vec3::splat(0.2),
            specular: Vec3::ZERO,
            emissive: Vec3::ZERO,
            shininess: 0.2,
            unlit: false,
            double_sided: true,
            texture: None,
            missing_texture: None,
            uv_transform: None,
            tracks: Vec::new(),
        }
    }
}

impl Material {
    /// A surface that shows `color` whatever the light.
    pub fn unlit(color: Vec3, alpha: f32) -> Self {
        Self { color, alpha, ambient: Vec3::ZERO, unlit: true, ..Self::default() }
    }
}

// Materials hold no NaN.
impl Eq for Material {}

impl Hash for Material {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let colors = [self.color, self.ambient, self.specular, self.emissive];
        for number in colors.iter().flat_map(Vec3::to_array).chain([self.alpha, self.shininess]) {
            // Adding zero turns -0 into 0, which it equals.
            state.write_u32((number + 0.0).to_bits());
        }
        (&self.name, self.texture, &self.missing_texture, &self.tracks).hash(state);
    }
}

/// A change of texture coordinates, as VRML 2.0's TextureTransform describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Applied first.
    pub translation: Vec2,
    /// An anticlockwise angle, applied second.
    pub rotation: f32,
    /// Applied last.
    pub scale: Vec2,
    /// The rotation and the scale are about minus this point.
    pub center: Vec2,
}

impl UvTransform {
    /// The same transform as a matrix.
    pub fn matrix(&self) -> Affine2 {
        Affine2::from_translation(-self.center)
            * Affine2::from_scale(self.scale)
            * Affine2::from_angle(self.rotation)
            * Affine2::from_translation(self.center + self.translation)
    }
}

/// An image and how it wraps. Texture coordinates start at its bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    /// The image.
    pub image: ImageId,
    /// Whether it repeats across and upwards, or holds its edge.
    pub repeat: [bool; 2],
}

/// An encoded picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The name of the file that it came from, without the extension.
    pub name: Option<String>,
    /// A whole PNG or JPEG file.
    pub bytes: Vec<u8>,
    /// Which of the two it is.
    pub format: ImageFormat,
    /// What its alpha channel holds.
    pub opacity: Opacity,
}

index_by!(ImageId, Image);

/// The image formats that every output can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
}

/// How much can be seen through an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opacity {
    /// Nothing.
    Solid,
    /// Each pixel is either solid or clear.
    CutOut,
    /// Some pixels are in between.
    Blended,
}
