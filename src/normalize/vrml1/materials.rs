//! A VRML 1.0 Material, which is a list of materials, and the Texture2 over it.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::nodes;
use super::words::choose;
use crate::build::{LoadedTexture, Palette};
use crate::normalize::context::Context;
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::Material;
use crate::syntax::{Node, Value};

/// Longer Material nodes are known again by where they stand, and not by their text.
const SHORT_BYTES: usize = 256;

/// A file with more different materials than this is unlikely to repeat them.
const MOST_SHORT_MATERIALS: usize = 4096;

/// The fields of a Material, in the order of [`MaterialState::lists`].
const FIELDS: [&str; 6] =
    ["diffuseColor", "transparency", "ambientColor", "specularColor", "emissiveColor", "shininess"];

/// The order of the bytes of a packed colour, from the highest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    Rgba,
    /// As Inventor had it before version 2.1.
    Abgr,
}

impl Packing {
    /// The red, green, blue and alpha of each colour.
    fn unpack(self, list: Value) -> Result<impl Iterator<Item = [f32; 4]>> {
        let bytes = move |color: u32| if self == Self::Rgba { color.to_be_bytes() } else { color.to_le_bytes() };
        Ok(list.numbers()?.into_iter().map(move |color| bytes(color).map(|byte| f32::from(byte) / 255.0)))
    }
}

/// The material in force, as it is written. In Inventor, its lists may come from different nodes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct MaterialState<'a> {
    /// The last node to change it, which gives it its name.
    node: Option<Node<'a>>,
    lists: [Option<Value<'a>>; 6],
    /// How the first two lists are packed, if they are.
    packing: [Option<Packing>; 2],
    pub is_unlit: bool,
}

impl<'a> MaterialState<'a> {
    /// Applies a Material. A field that is left out takes its default, and one that `~` marks keeps the earlier value.
    /// In Inventor, so does an empty list.
    pub fn set(&mut self, node: Node<'a>) -> Result<()> {
        let nodes::Material {
            diffuse_color,
            transparency,
            ambient_color,
            specular_color,
            emissive_color,
            shininess,
            ..
        } = nodes::Material::read(node)?;
        let mut lists = [
            diffuse_color.written,
            transparency.written,
            ambient_color.written,
            specular_color.written,
            emissive_color.written,
            shininess.written,
        ];
        let mut packing = [None; 2];
        let mut keeps = [false; 6];
        for index in node.ignored_fields().filter_map(|name| FIELDS.iter().position(|&field| field == name)) {
            keeps[index] = true;
        }
        for index in 0..lists.len() {
            let keeps_earlier = keeps[index] || node.is_inventor() && is_empty(lists[index])?;
            if !keeps_earlier {
                continue;
            }
            lists[index] = self.lists[index];
            if index < packing.len() {
                packing[index] = self.packing[index];
            }
        }
        *self = Self { node: Some(node), lists, packing, ..*self };
        Ok(())
    }

    pub fn set_diffuse(&mut self, node: Node<'a>, colors: Option<Value<'a>>) -> Result<()> {
        if !is_empty(colors)? {
            self.node = Some(node);
            self.lists[0] = colors;
            self.packing[0] = None;
        }
        Ok(())
    }

    /// Packed colours give both the diffuse colour and the transparency.
    pub fn set_packed(&mut self, node: Node<'a>, colors: Option<Value<'a>>, packing: Packing) -> Result<()> {
        if !is_empty(colors)? {
            self.node = Some(node);
            self.lists[..2].fill(colors);
            self.packing.fill(Some(packing));
        }
        Ok(())
    }

    fn decode(&self, for_faces: bool) -> Result<MaterialLists> {
        let mut fields = nodes::Material::default();
        [
            fields.diffuse_color.written,
            fields.transparency.written,
            fields.ambient_color.written,
            fields.specular_color.written,
            fields.emissive_color.written,
            fields.shininess.written,
        ] = self.lists;
        let diffuse = match self.packing[0].zip(self.lists[0]) {
            Some((packing, list)) => packing.unpack(list)?.map(|color| Vec3::from_slice(&color)).collect(),
            None => fields.diffuse_color.decode()?,
        };
        let transparency = match self.packing[1].zip(self.lists[1]) {
            Some((packing, list)) => packing.unpack(list)?.map(|[.., alpha]| 1.0 - alpha).collect(),
            None => fields.transparency.decode()?,
        };
        let ambient = fields.ambient_color.decode()?;
        let specular = fields.specular_color.decode()?;
        let emissive = fields.emissive_color.decode()?;
        let shininess = fields.shininess.decode()?;
        // These can only be meant as the colours to show: emissive colours over no diffuse one or a black one, several
        // over the default grey, and on lines and points, which are unlit, more than there are diffuse ones.
        let written_emissive = if fields.emissive_color.written.is_some() { emissive.len() } else { 0 };
        let is_pre_lit = match (fields.diffuse_color.written, &diffuse[..]) {
            (Some(_), []) => written_emissive > 0,
            (Some(_), &[Vec3::ZERO]) | (None, _) => written_emissive > 1 || emissive != [Vec3::ZERO] && !for_faces,
            (Some(_), colors) => !for_faces && written_emissive > colors.len(),
        };
        let colors = [&ambient, &diffuse, &specular, &emissive];
        let numbers = [&shininess, &transparency];
        Ok(MaterialLists {
            name: self.node.and_then(Node::name).map(Arc::from),
            is_pre_lit,
            is_unlit: self.is_unlit,
            has_value_out_of_range: colors.into_iter().flatten().any(|&color| color != unit_color(color))
                || numbers.into_iter().flatten().any(|&number| number != unit(number)),
            count: colors.map(Vec::len).into_iter().chain(numbers.map(Vec::len)).fold(1, usize::max),
            ambient,
            diffuse,
            specular,
            emissive,
            shininess,
            transparency,
        })
    }
}

/// Whether a list is written as `[ ]`.
fn is_empty(list: Option<Value>) -> Result<bool> {
    match list {
        Some(list) if !list.is_number() => Ok(list.numbers::<f32>()?.is_empty()),
        _ => Ok(false),
    }
}

pub(super) struct MaterialLists {
    name: Option<Arc<str>>,
    ambient: Vec<Vec3>,
    diffuse: Vec<Vec3>,
    specular: Vec<Vec3>,
    emissive: Vec<Vec3>,
    shininess: Vec<f32>,
    transparency: Vec<f32>,
    /// Whether the emissive colours are the whole colour.
    is_pre_lit: bool,
    /// Whether the diffuse colours are.
    is_unlit: bool,
    has_value_out_of_range: bool,
    /// The length of the longest list.
    pub count: usize,
}

impl MaterialLists {
    /// Whether a binding could give different materials. Long lists are taken to do so, without a look.
    pub fn varies(&self) -> bool {
        fn varies<T: PartialEq>(list: &[T]) -> bool {
            list.len() > 8 || list.windows(2).any(|pair| pair[0] != pair[1])
        }
        [&self.diffuse, &self.emissive, &self.ambient, &self.specular].into_iter().any(|colors| varies(colors))
            || varies(&self.transparency)
            || varies(&self.shininess)
    }
}

impl Palette for MaterialLists {
    /// The materials cycle, and within a cycle a shorter list holds its last value.
    fn material(&self, slot: u32) -> Material {
        fn nth<T: Copy + Default>(list: &[T], index: usize) -> T {
            list.get(index).or(list.last()).copied().unwrap_or_default()
        }
        let index = slot as usize % self.count;
        let [ambient, diffuse, specular, emissive] =
            [&self.ambient, &self.diffuse, &self.specular, &self.emissive].map(|list| unit_color(nth(list, index)));
        let [shininess, transparency] = [&self.shininess, &self.transparency].map(|list| unit(nth(list, index)));
        let name = self.name.clone();
        let alpha = 1.0 - transparency;
        if self.is_pre_lit || self.is_unlit {
            return Material { name, ..Material::unlit(if self.is_pre_lit { emissive } else { diffuse }, alpha) };
        }
        // VRML 1.0 always has ambient light, and no output format does. So a surface whose only colour is an ambient one,
        // brighter than the default, takes that as its diffuse colour.
        let is_only_ambient = diffuse == Vec3::ZERO && emissive == Vec3::ZERO && ambient.max_element() > 0.2;
        let color = if is_only_ambient { ambient } else { diffuse };
        Material { name, color, alpha, ambient, specular, emissive, shininess, ..Material::default() }
    }
}

/// How the lists of a material are known again. Exporters write the same short Material for shape after shape.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Text([Option<&'a str>; 6]),
    Places([Option<Value<'a>>; 6]),
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    name: Option<Cow<'a, str>>,
    lists: Identity<'a>,
    packing: [Option<Packing>; 2],
    is_unlit: bool,
    for_faces: bool,
}

/// The materials that have been decoded, for faces or else for lines and points.
#[derive(Default)]
pub(super) struct Palettes<'a>(FxHashMap<Key<'a>, Arc<MaterialLists>>);

impl<'a> Palettes<'a> {
    pub fn get(
        &mut self,
        state: &MaterialState<'a>,
        for_faces: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Arc<MaterialLists>> {
        let &MaterialState { node, lists, packing, is_unlit } = state;
        let texts = lists.map(|list| list.filter(|list| list.is_number())?.text_if_shorter_than(SHORT_BYTES));
        let is_short = lists.iter().zip(texts).all(|(list, text)| list.is_some() == text.is_some());
        let lists = if is_short { Identity::Text(texts) } else { Identity::Places(lists) };
        let key = Key { name: node.and_then(Node::name), lists, packing, is_unlit, for_faces };
        let decoded = match self.0.get(&key) {
            Some(known) => Arc::clone(known),
            None => {
                let decoded = Arc::new(state.decode(for_faces)?);
                if !is_short || self.0.len() < MOST_SHORT_MATERIALS {
                    self.0.insert(key, Arc::clone(&decoded));
                }
                decoded
            }
        };
        if let Some(node) = node
            && decoded.has_value_out_of_range
        {
            diagnostics.warn_clamped(node.place());
        }
        Ok(decoded)
    }
}

pub(super) fn texture(cx: &mut Context, node: Option<Node>) -> Result<Option<LoadedTexture>> {
    let Some(node) = node else { return Ok(None) };
    let fields = nodes::Texture2::read(node)?;
    let loaded = match cx.load_texture(fields.filename)? {
        Some(from_file) => Some(from_file),
        None => cx.load_pixels(fields.image)?,
    };
    let repeat = [(fields.wrap_s, "wrapS"), (fields.wrap_t, "wrapT")]
        .map(|(value, field)| choose(value, field, &[("REPEAT", true), ("CLAMP", false)], &mut cx.diagnostics));
    // In Inventor, a colour image multiplies the material unless `model` says otherwise. In VRML it replaces it.
    let models = [("MODULATE", false), ("BLEND", false), ("DECAL", true), ("REPLACE", true)];
    let may_replace =
        choose(fields.model, "model", &models, &mut cx.diagnostics) || fields.model.is_none() && !node.is_inventor();
    Ok(loaded.map(|loaded| {
        let replaces_color = loaded.replaces_color && may_replace;
        // Unlike in VRML 2.0, a grey image's alpha multiplies the material's.
        let replaces_alpha = loaded.replaces_alpha && replaces_color;
        LoadedTexture { replaces_color, replaces_alpha, ..loaded.repeating(repeat) }
    }))
}
