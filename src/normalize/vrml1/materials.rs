//! A VRML 1.0 Material, which is a list of materials, and the Texture2 over it.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::nodes;
use super::state::choose;
use crate::build::{LoadedTexture, Palette};
use crate::normalize::context::Context;
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::Material;
use crate::syntax::Node;

/// Longer Material nodes are known again by where they stand, and not by their text.
const SHORT_BYTES: usize = 256;

/// A file with more different materials than this is unlikely to repeat them.
const MOST_SHORT_MATERIALS: usize = 4096;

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
    has_value_out_of_range: bool,
    /// The length of the longest list.
    pub count: usize,
}

impl MaterialLists {
    fn read(fields: nodes::Material, name: Option<Arc<str>>, for_faces: bool) -> Result<Self> {
        let (ambient, specular) = (fields.ambient_color.decode()?, fields.specular_color.decode()?);
        let (diffuse, emissive) = (fields.diffuse_color.decode()?, fields.emissive_color.decode()?);
        let (shininess, transparency) = (fields.shininess.decode()?, fields.transparency.decode()?);
        // These can only be meant as the colours to show: emissive colours over no diffuse one or a black one, several
        // over the default grey, and on lines and points, which are unlit, more than there are diffuse ones.
        let written_emissive = if fields.emissive_color.written.is_some() { emissive.len() } else { 0 };
        let is_pre_lit = match (fields.diffuse_color.written, &diffuse[..]) {
            (Some(_), []) => written_emissive > 0,
            (Some(_), &[Vec3::ZERO]) | (None, _) => written_emissive > 1 || emissive != [Vec3::ZERO] && !for_faces,
            (Some(_), colors) => !for_faces && written_emissive > colors.len(),
        };
        let (colors, numbers) = ([&ambient, &diffuse, &specular, &emissive], [&shininess, &transparency]);
        let has_value_out_of_range = colors.into_iter().flatten().any(|&color| color != unit_color(color))
            || numbers.into_iter().flatten().any(|&number| number != unit(number));
        let count = colors.map(Vec::len).into_iter().chain(numbers.map(Vec::len)).fold(1, usize::max);
        Ok(Self {
            name,
            ambient,
            diffuse,
            specular,
            emissive,
            shininess,
            transparency,
            is_pre_lit,
            has_value_out_of_range,
            count,
        })
    }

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
        let [ambient, color, specular, emissive] =
            [&self.ambient, &self.diffuse, &self.specular, &self.emissive].map(|list| unit_color(nth(list, index)));
        let [shininess, transparency] = [&self.shininess, &self.transparency].map(|list| unit(nth(list, index)));
        let (name, alpha) = (self.name.clone(), 1.0 - transparency);
        if self.is_pre_lit {
            Material { name, ..Material::unlit(emissive, alpha) }
        } else {
            Material { name, color, alpha, ambient, specular, emissive, shininess, ..Material::default() }
        }
    }
}

/// How a Material node is known again. Exporters write the same short one for shape after shape.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Text { name: Option<Cow<'a, str>>, fields: [Option<&'a str>; 6] },
    Node(Option<Node<'a>>),
}

/// The Material nodes that have been decoded, for faces or else for lines and points.
#[derive(Default)]
pub(super) struct Palettes<'a>(FxHashMap<(Identity<'a>, bool), Arc<MaterialLists>>);

impl<'a> Palettes<'a> {
    pub fn get(
        &mut self,
        node: Option<Node<'a>>,
        for_faces: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Arc<MaterialLists>> {
        let fields = nodes::Material::read_or_default(node)?;
        let colors = [fields.diffuse_color, fields.ambient_color, fields.specular_color, fields.emissive_color];
        let [diffuse, ambient, specular, emissive] = colors.map(|list| list.written);
        let values = [diffuse, ambient, specular, emissive, fields.shininess.written, fields.transparency.written];
        let is_short = values.iter().flatten().all(|value| value.is_number() && value.source().len() < SHORT_BYTES);
        let name = node.and_then(Node::name);
        let identity = if is_short {
            Identity::Text { name: name.clone(), fields: values.map(|value| value.map(|value| value.source())) }
        } else {
            Identity::Node(node)
        };
        let key = (identity, for_faces);
        let lists = match self.0.get(&key) {
            Some(known) => Arc::clone(known),
            None => {
                let lists = Arc::new(MaterialLists::read(fields, name.map(Arc::from), for_faces)?);
                if !is_short || self.0.len() < MOST_SHORT_MATERIALS {
                    self.0.insert(key, Arc::clone(&lists));
                }
                lists
            }
        };
        if let Some(node) = node
            && lists.has_value_out_of_range
        {
            diagnostics.warn_clamped(node.place());
        }
        Ok(lists)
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
    // Unlike in VRML 2.0, a grey image's alpha multiplies the material's.
    Ok(loaded.map(|loaded| LoadedTexture {
        replaces_alpha: loaded.replaces_alpha && loaded.replaces_color,
        ..loaded.repeating(repeat)
    }))
}
