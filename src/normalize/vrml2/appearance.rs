//! Appearance and the nodes in it.

use std::sync::Arc;

use glam::{Affine2, Vec3};
use rustc_hash::FxHashMap;

use super::animator::changed;
use super::context::Vrml2Context;
use super::nodes::{self, Kind};
use super::prototypes::ResolvedNode;
use crate::build::{Appearance, LoadedTexture, Palette};
use crate::normalize::context::{Context, missing_texture};
use crate::normalize::scope::Scoped;
use crate::normalize::table::Nodes;
use crate::normalize::values::{unit, unit_color};
use crate::report::{Result, WarningCode};
use crate::scene::{Material, Property, UvTransform};

/// What an Appearance node says.
#[derive(Clone, Default)]
pub(super) struct AppearanceFields {
    material: Arc<Material>,
    texture: Option<LoadedTexture>,
    missing_texture: Option<Arc<str>>,
    uv_transform: Affine2,
}

/// What a geometry node adds to its [`AppearanceFields`].
#[derive(Clone)]
pub(super) struct Coloring {
    /// The values of its Color node.
    pub colors: Option<Arc<Vec<Vec3>>>,
    pub double_sided: bool,
}

/// Equal for appearances that look the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AppearanceKey {
    material: Arc<Material>,
    texture: Option<LoadedTexture>,
    missing_texture: Option<Arc<str>>,
    uv_transform_bits: [u32; 6],
}

impl AppearanceFields {
    pub fn key(&self) -> AppearanceKey {
        AppearanceKey {
            material: Arc::clone(&self.material),
            texture: self.texture,
            missing_texture: self.missing_texture.clone(),
            uv_transform_bits: self.uv_transform.to_cols_array().map(f32::to_bits),
        }
    }

    /// Whether the geometry needs texture coordinates. It keeps them for a texture that is missing, too.
    pub fn is_textured(&self) -> bool {
        self.texture.is_some() || self.missing_texture.is_some()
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

/// An Appearance node, as it is read for faces or else for lines and points.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reading<'a> {
    node: Scoped<'a>,
    for_faces: bool,
}

/// The Appearance and Material nodes that a USE refers to.
#[derive(Default)]
pub(super) struct Appearances<'a> {
    appearances: FxHashMap<Reading<'a>, AppearanceFields>,
    materials: FxHashMap<Scoped<'a>, Material>,
}

impl<'a> Appearances<'a> {
    /// Reads the `appearance` field of a Shape.
    pub fn read(
        &mut self,
        cx: &mut Vrml2Context<'a, '_, '_>,
        field: Nodes<'a>,
        for_faces: bool,
    ) -> Result<AppearanceFields> {
        let node = cx.node_in(field, Kind::Appearance)?;
        let key = node.filter(|node| node.scoped.node.is_shared()).map(|node| Reading { node: node.scoped, for_faces });
        if let Some(known) = key.and_then(|key| self.appearances.get(&key)) {
            return Ok(known.clone());
        }
        let fields = nodes::Appearance::read_or_default(node)?;
        let mut material = match cx.node_in(fields.material, Kind::Material)? {
            Some(material) if for_faces => self.material(cx, material)?,
            Some(material) => for_lines(self.material(cx, material)?),
            None => Material::unlit(Vec3::ONE, 1.0),
        };
        material.name = material.name.or_else(|| node?.scoped.node.name().map(Into::into));
        let mut texture = None;
        let mut missing_texture = None;
        let mut uv_transform = Affine2::IDENTITY;
        if for_faces && let Some(node) = cx.node_where(fields.texture, Kind::is_texture)? {
            (texture, missing_texture) = read_texture(cx, node)?;
        }
        // From X3D 4 on, any texture multiplies the colour and the transparency under it.
        if node.is_some_and(|node| node.scoped.node.x3d_version() >= Some([4, 0])) {
            texture = texture.map(|loaded| LoadedTexture { replaces_color: false, replaces_alpha: false, ..loaded });
        }
        if let Some(node) = cx.node_in(fields.texture_transform, Kind::TextureTransform)?
            && (texture.is_some() || missing_texture.is_some())
        {
            uv_transform = read_uv_transform(cx, node, texture.is_some().then_some(&mut material))?;
        }
        let appearance = AppearanceFields { material: Arc::new(material), texture, missing_texture, uv_transform };
        self.appearances.extend(key.map(|key| (key, appearance.clone())));
        Ok(appearance)
    }

    fn material(&mut self, cx: &mut Vrml2Context<'a, '_, '_>, node: ResolvedNode<'a>) -> Result<Material> {
        if !node.scoped.node.is_shared() {
            return read_material(cx, node);
        }
        if let Some(known) = self.materials.get(&node.scoped) {
            return Ok(known.clone());
        }
        let material = read_material(cx, node)?;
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

fn read_material<'a>(cx: &mut Vrml2Context<'a, '_, '_>, node: ResolvedNode<'a>) -> Result<Material> {
    let fields = nodes::Material::read(node)?;
    let written_colors =
        [fields.diffuse_color, fields.specular_color, fields.emissive_color].map(|color| color.as_vec3());
    let written_numbers = [fields.ambient_intensity, fields.shininess, fields.transparency].map(|number| number as f32);
    let colors = written_colors.map(unit_color);
    let numbers = written_numbers.map(unit);
    if colors != written_colors || numbers != written_numbers {
        cx.diagnostics.warn_clamped(node.place());
    }
    let [color, specular, emissive] = colors;
    let [ambient_intensity, shininess, transparency] = numbers;
    let mut material = Material {
        name: node.scoped.node.name().map(Into::into),
        color,
        alpha: 1.0 - transparency,
        ambient: color * ambient_intensity,
        specular,
        emissive,
        shininess,
        ..Material::default()
    };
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
        let tracks = cx.tracks(node, field, property)?;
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
fn read_texture(cx: &mut Context, node: ResolvedNode) -> Result<(Option<LoadedTexture>, Option<Arc<str>>)> {
    if node.kind == Kind::PixelTexture {
        let fields = nodes::PixelTexture::read(node)?;
        return Ok((
            cx.load_pixels(fields.image)?.map(|loaded| loaded.repeating([fields.repeat_s, fields.repeat_t])),
            None,
        ));
    }
    let fields = nodes::ImageTexture::read(node)?;
    let loaded = cx.load_texture(fields.url)?;
    if loaded.is_some() && node.kind == Kind::MovieTexture {
        let message = "a movie was made a still of its first frame";
        cx.diagnostics.warn(WarningCode::Animation, message, node.scoped.node.place());
    }
    Ok(match loaded {
        Some(loaded) => (Some(loaded.repeating([fields.repeat_s, fields.repeat_t])), None),
        None => (None, missing_texture(fields.url)?),
    })
}

/// The matrix to apply to the texture coordinates. A transform that moves goes on the textured material instead.
fn read_uv_transform<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    textured: Option<&mut Material>,
) -> Result<Affine2> {
    let fields = nodes::TextureTransform::read(node)?;
    let transform = UvTransform {
        translation: fields.translation.as_vec2(),
        rotation: fields.rotation.radians as f32,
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
        material.tracks.extend(cx.tracks(node, field, property)?);
    }
    if material.tracks.len() == track_count {
        return Ok(transform.matrix());
    }
    material.uv_transform = Some(Box::new(transform));
    Ok(Affine2::IDENTITY)
}
