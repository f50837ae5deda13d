//! A VRML 1.0 Material, which is a list of materials, and the Texture2 over it.

use std::cell::Cell;
use std::sync::Arc;

use glam::Vec3;

use super::state::Style;
use crate::normalize::Normalizer;
use crate::normalize::lists::List;
use crate::normalize::textures::Picture;
use crate::normalize::values::{unit, unit_color};
use crate::report::Result;
use crate::scene::Material;
use crate::syntax::{Fields, Node};

pub(super) struct Palette {
    name: Option<Arc<str>>,
    ambient: List<Vec3>,
    diffuse: List<Vec3>,
    specular: List<Vec3>,
    emissive: List<Vec3>,
    shininess: List<f32>,
    transparency: List<f32>,
    /// Whether the emissive colours are the whole colour.
    pre_lit: bool,
    /// Whether a material that was asked for had a value out of range.
    pub clamped: Cell<bool>,
}

impl Palette {
    /// The length of the longest field.
    pub fn len(&self) -> usize {
        let colors = [&self.ambient, &self.diffuse, &self.specular, &self.emissive].map(|list| list.values().len());
        colors.into_iter().chain([self.shininess.values().len(), self.transparency.values().len()]).fold(1, usize::max)
    }

    /// Whether a binding could give different materials. Long lists are taken to, without a look.
    pub fn varies(&self) -> bool {
        fn varies<T: PartialEq>(list: &List<T>) -> bool {
            list.values().len() > 8 || list.values().windows(2).any(|pair| pair[0] != pair[1])
        }
        [&self.diffuse, &self.emissive, &self.ambient, &self.specular].into_iter().any(varies)
            || varies(&self.transparency)
            || varies(&self.shininess)
    }

    /// The materials cycle, and within a cycle a shorter field holds its last value.
    pub fn material(&self, slot: u32) -> Material {
        fn nth<T: Copy + Default>(list: &List<T>, index: usize, default: T) -> T {
            let default = [default];
            let values = list.or(&default);
            values.get(index).or(values.last()).copied().unwrap_or_default()
        }
        let (index, default) = (slot as usize % self.len(), Material::default());
        let colors = [
            nth(&self.ambient, index, default.ambient),
            nth(&self.diffuse, index, default.color),
            nth(&self.specular, index, default.specular),
            nth(&self.emissive, index, default.emissive),
        ];
        let numbers = [nth(&self.shininess, index, default.shininess), nth(&self.transparency, index, 0.0)];
        let in_range = (colors.map(unit_color), numbers.map(unit));
        self.clamped.set(self.clamped.get() || in_range != (colors, numbers));
        let ([ambient, color, specular, emissive], [shininess, transparency]) = in_range;
        let (name, alpha) = (self.name.clone(), 1.0 - transparency);
        if self.pre_lit {
            Material { name, ..Material::unlit(emissive, alpha) }
        } else {
            Material { name, color, alpha, ambient, specular, emissive, shininess, ..default }
        }
    }
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn palette(&mut self, node: Option<Node<'a>>, for_faces: bool) -> Result<Palette> {
        let diffuse: List<Vec3> = self.lists.get_repeated(node, "diffuseColor")?;
        let emissive: List<Vec3> = self.lists.get_repeated(node, "emissiveColor")?;
        // These can only be meant as the colours to show: emissive colours over no diffuse one or a black one, several
        // over the default grey, and on lines and points, which are unlit, more than there are diffuse ones.
        let glows = emissive.or(&[Vec3::ZERO]) != [Vec3::ZERO];
        let pre_lit = match (diffuse.is_given(), diffuse.values()) {
            (true, []) => !emissive.values().is_empty(),
            (true, &[Vec3::ZERO]) | (false, _) => emissive.values().len() > 1 || glows && !for_faces,
            (true, colors) => !for_faces && emissive.values().len() > colors.len(),
        };
        Ok(Palette {
            name: node.and_then(Node::name).map(Arc::from),
            ambient: self.lists.get_repeated(node, "ambientColor")?,
            specular: self.lists.get_repeated(node, "specularColor")?,
            shininess: self.lists.get_repeated(node, "shininess")?,
            transparency: self.lists.get_repeated(node, "transparency")?,
            diffuse,
            emissive,
            pre_lit,
            clamped: Cell::new(false),
        })
    }

    pub(super) fn vrml1_picture(&mut self, style: &Style) -> Result<Option<Picture>> {
        let Some(node) = style.texture else { return Ok(None) };
        let mut picture = node.value("filename").map(|name| self.picture_from_urls(name)).transpose()?.flatten();
        if let (None, Some(pixels)) = (picture, node.value("image")) {
            picture = self.picture_from_pixels(pixels)?;
        }
        let repeat = ["wrapS", "wrapT"].map(|field| self.choice(Some(node), field, &["REPEAT", "CLAMP"]) == "REPEAT");
        // Unlike VRML 2.0's, a grey image's alpha multiplies the material's.
        Ok(picture.map(|p| Picture { replaces_alpha: p.replaces_alpha && p.replaces_color, ..p.repeating(repeat) }))
    }
}
