//! Appearance and the nodes in it.

use std::sync::Arc;

use glam::{Affine2, Vec3};
use rustc_hash::FxHashMap;

use super::animator::changed;
use super::links::Links;
use super::nodes::{self, Kind};
use super::prototypes::Standard;
use crate::build::{Appearance, LoadedTexture, Palette};
use crate::normalize::context::{Context, missing_texture};
use crate::normalize::scope::Scoped;
use crate::normalize::table::Nodes;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::{Material, Property, UvTransform};

/// What an Appearance node says.
#[derive(Clone, Default)]
pub(super) struct Surface {
    material: Arc<Material>,
    pub texture: Option<LoadedTexture>,
    pub missing_texture: Option<Arc<str>>,
    uv_transform: Affine2,
}

/// What a geometry node adds to its [`Surface`].
#[derive(Clone)]
pub(super) struct Coloring {
    /// The values of its Color node.
    pub colors: Option<Arc<Vec<Vec3>>>,
    pub double_sided: bool,
}

/// Equal for surfaces that look the same.
pub(super) type Key = (Arc<Material>, Option<LoadedTexture>, Option<Arc<str>>, [u32; 6]);

impl Surface {
    pub fn key(&self) -> Key {
        (
            Arc::clone(&self.material),
            self.texture,
            self.missing_texture.clone(),
            self.uv_transform.to_cols_array().map(f32::to_bits),
        )
    }

    pub fn into_appearance(self, Coloring { colors, double_sided }: Coloring) -> Appearance {
        let Self { material, texture, missing_texture, uv_transform } = self;
        let palette: Arc<dyn Palette> = match colors.filter(|colors| !colors.is_empty()) {
            Some(colors) => Arc::new(ColoredMaterial { material, colors }),
            None => material,
        };
        Appearance { palette, texture, missing_texture, uv_transform, double_sided }
    }
}

/// The Appearance and Material nodes that a USE refers to, as they were read for faces or else for lines and points.
#[derive(Default)]
pub(super) struct Surfaces<'a> {
    surfaces: FxHashMap<(Scoped<'a>, bool), Surface>,
    materials: FxHashMap<Scoped<'a>, Material>,
}

impl<'a> Surfaces<'a> {
    /// Reads the `appearance` field of a Shape.
    pub fn read(
        &mut self,
        cx: &mut Context<'a, '_>,
        links: &mut Links<'a>,
        field: Nodes<'a>,
        for_faces: bool,
    ) -> Result<Surface> {
        let node = links.node_in(cx, field, &[Kind::Appearance])?;
        let key = node.filter(|node| node.scoped.node.is_shared()).map(|node| (node.scoped, for_faces));
        if let Some(known) = key.and_then(|key| self.surfaces.get(&key)) {
            return Ok(known.clone());
        }
        let fields = nodes::Appearance::read_or_default(node)?;
        let mut material = match links.node_in(cx, fields.material, &[Kind::Material])? {
            Some(material) if for_faces => self.material(cx, links, material)?,
            Some(material) => for_lines(self.material(cx, links, material)?),
            None => Material::unlit(Vec3::ONE, 1.0),
        };
        material.name = material.name.or_else(|| node?.scoped.node.name().map(Into::into));
        let (mut texture, mut missing_texture, mut uv_transform) = (None, None, Affine2::IDENTITY);
        if for_faces && let Some(node) = links.node_in(cx, fields.texture, Kind::TEXTURES)? {
            (texture, missing_texture) = read_texture(cx, node)?;
        }
        if let Some(node) = links.node_in(cx, fields.texture_transform, &[Kind::TextureTransform])?
            && (texture.is_some() || missing_texture.is_some())
        {
            uv_transform = read_uv_transform(cx, links, node, texture.is_some().then_some(&mut material))?;
        }
        let surface = Surface { material: Arc::new(material), texture, missing_texture, uv_transform };
        self.surfaces.extend(key.map(|key| (key, surface.clone())));
        Ok(surface)
    }

    fn material(&mut self, cx: &mut Context<'a, '_>, links: &mut Links<'a>, node: Standard<'a>) -> Result<Material> {
        if !node.scoped.node.is_shared() {
            return read_material(cx, links, node);
        }
        if let Some(known) = self.materials.get(&node.scoped) {
            return Ok(known.clone());
        }
        let material = read_material(cx, links, node)?;
        self.materials.insert(node.scoped, material.clone());
        Ok(material)
    }
}

/// A material whose diffuse colour comes from a Color node.
struct ColoredMaterial {
    material: Arc<Material>,
    /// At least one.
    colors: Arc<Vec<Vec3>>,
}

impl Palette for ColoredMaterial {
    fn material(&self, slot: u32) -> Material {
        let mut material = Material { color: self.colors(slot).0, ..Material::clone(&self.material) };
        material.tracks.retain(|track| track.property != Property::Color);
        material
    }

    fn colors(&self, slot: u32) -> (Vec3, f32, Vec3) {
        let color = self.colors[(slot as usize).min(self.colors.len() - 1)];
        (unit_color(color), self.material.alpha, self.material.emissive)
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.colors).addr()
    }
}

fn read_material<'a>(cx: &mut Context<'a, '_>, links: &mut Links<'a>, node: Standard<'a>) -> Result<Material> {
    let fields = nodes::Material::read(node)?;
    let colors = [fields.diffuse_color, fields.specular_color, fields.emissive_color].map(|color| color.as_vec3());
    let numbers = [fields.ambient_intensity, fields.shininess, fields.transparency].map(|number| number as f32);
    let in_range = (colors.map(unit_color), numbers.map(unit));
    if in_range != (colors, numbers) {
        cx.diagnostics.warn_clamped(node.scoped.node.place());
    }
    let ([color, specular, emissive], [ambient, shininess, transparency]) = in_range;
    let (name, alpha, ambient) = (node.scoped.node.name().map(Into::into), 1.0 - transparency, color * ambient);
    let mut material = Material { name, color, alpha, ambient, specular, emissive, shininess, ..Material::default() };
    if !node.scoped.may_get_events() {
        return Ok(material);
    }
    for (field, property) in [
        ("diffuseColor", Property::Color),
        ("emissiveColor", Property::Emissive),
        ("specularColor", Property::Specular),
        ("shininess", Property::Shininess),
        ("transparency", Property::Alpha),
    ] {
        let tracks = links.tracks(cx, node, field, property)?;
        let in_range =
            |[number]: [f32; 1]| [if property == Property::Alpha { 1.0 - unit(number) } else { unit(number) }];
        material.tracks.extend(changed(cx, &tracks, property, in_range)?);
    }
    Ok(material)
}

/// Lines and points show the emissive colour, unlit.
fn for_lines(lit: Material) -> Material {
    let mut material = Material { name: lit.name, ..Material::unlit(lit.emissive, lit.alpha) };
    for mut track in lit.tracks {
        match track.property {
            Property::Emissive => track.property = Property::Color,
            Property::Alpha => {}
            _ => continue,
        }
        material.tracks.push(track);
    }
    material
}

/// The texture, or else the name of the file that could not be read. Of a movie, that is the first frame of a GIF.
fn read_texture(cx: &mut Context, node: Standard) -> Result<(Option<LoadedTexture>, Option<Arc<str>>)> {
    if node.kind == Kind::PixelTexture {
        let fields = nodes::PixelTexture::read(node)?;
        return Ok((
            cx.load_pixels(fields.image)?.map(|loaded| loaded.repeating([fields.repeat_s, fields.repeat_t])),
            None,
        ));
    }
    let fields = nodes::ImageTexture::read(node)?;
    Ok(match cx.load_texture(fields.url)? {
        Some(loaded) => (Some(loaded.repeating([fields.repeat_s, fields.repeat_t])), None),
        None => (None, missing_texture(fields.url)?),
    })
}

/// The matrix to apply to the texture coordinates. A transform that moves goes on the textured material instead.
fn read_uv_transform<'a>(
    cx: &mut Context<'a, '_>,
    links: &mut Links<'a>,
    node: Standard<'a>,
    textured: Option<&mut Material>,
) -> Result<Affine2> {
    let fields = nodes::TextureTransform::read(node)?;
    let transform = UvTransform {
        translation: fields.translation.as_vec2(),
        rotation: fields.rotation as f32,
        scale: fields.scale.as_vec2(),
        center: fields.center.as_vec2(),
    };
    let Some(material) = textured else { return Ok(transform.matrix()) };
    let track_count = material.tracks.len();
    for (field, property) in [
        ("translation", Property::UvTranslation),
        ("rotation", Property::UvRotation),
        ("scale", Property::UvScale),
        ("center", Property::UvCenter),
    ] {
        material.tracks.extend(links.tracks(cx, node, field, property)?);
    }
    if material.tracks.len() == track_count {
        return Ok(transform.matrix());
    }
    material.uv_transform = Some(Box::new(transform));
    Ok(Affine2::IDENTITY)
}
