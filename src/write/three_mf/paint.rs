//! Colours and textures. Each corner of a triangle names an entry of a group: a colour, a place in a texture, or a pair of
//! those that are multiplied.
//!
//! Plain colours also go into a group of the materials extension, since those of the core are only for display.

use std::borrow::Cow;
use std::hash::Hash;
use std::io;

use glam::{Affine2, Vec4};
use rustc_hash::FxHashMap;

use super::mesh::TriangleMesh;
use super::objects::Object;
use super::{Ids, image_path};
use crate::scene::{Geometry, ImageId, Material, Scene, Texture};
use crate::write::images;
use crate::write::text::{Text, TextFile};

const WHITE: [u8; 3] = [255; 3];

/// Gives each distinct value a number, in the order in which they come.
struct Numbering<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}

/// The textures that lie on faces, with their ids.
pub(super) struct Textures {
    in_order: Vec<Texture>,
    ids: FxHashMap<Texture, u32>,
}

impl Textures {
    pub fn of(objects: &[Object], scene: &Scene, ids: &mut Ids) -> Self {
        let mut used = Numbering::new();
        let materials = objects.iter().flat_map(Object::faces).map(|primitive| &scene.materials[primitive.material]);
        for texture in materials.filter_map(|material| material.texture) {
            used.number(texture);
        }
        Self { ids: used.values.iter().map(|&texture| (texture, ids.next())).collect(), in_order: used.values }
    }

    /// Textures that wrap differently may share an image.
    pub fn images(&self) -> Vec<ImageId> {
        let mut images = Numbering::new();
        for texture in &self.in_order {
            images.number(texture.image);
        }
        images.values
    }

    pub fn write(&self, scene: &Scene, text: &mut Text) {
        for texture in &self.in_order {
            let image = &scene.images[texture.image];
            let [across, upwards] = texture.repeat.map(|repeats| if repeats { "wrap" } else { "clamp" });
            text.put("<m:texture2d id=\"").integer(self.ids[texture]);
            text.put("\" path=\"/").put(&image_path(texture.image, image));
            text.put("\" contenttype=\"").put(images::media_type(image));
            text.put("\" tilestyleu=\"").put(across).put("\" tilestylev=\"").put(upwards).put("\"/>\n");
        }
    }
}

/// How the parts of a mesh are painted.
pub(super) struct Paints<'s> {
    pub color_group: u32,
    pub of_parts: Vec<Paint<'s>>,
}

pub(super) struct Paint<'s> {
    pub group: u32,
    pub entries: Entries<'s>,
}

/// The entry of a group that each corner has.
pub(super) enum Entries<'s> {
    Same(u32),
    OfCorners(Cow<'s, [u32]>),
}

impl Entries<'_> {
    pub fn at(&self, corner: usize) -> u32 {
        match self {
            Self::Same(entry) => *entry,
            Self::OfCorners(entries) => entries[corner],
        }
    }
}

/// Writes the groups that a mesh needs.
pub(super) fn write_groups<'s>(
    mesh: &TriangleMesh<'s>,
    scene: &Scene,
    textures: &Textures,
    ids: &mut Ids,
    file: &mut TextFile,
) -> io::Result<Paints<'s>> {
    let primitives = mesh.parts.iter().map(|part| part.primitive);
    let mut palette = Numbering::new();
    let colors: Vec<_> = (primitives.clone())
        .map(|primitive| colors_of(&primitive.geometry, &scene.materials[primitive.material], &mut palette))
        .collect();
    let color_group = ids.next();
    write_colors(color_group, &palette.values, file)?;

    let mut of_parts = Vec::new();
    for (primitive, colors) in primitives.zip(colors) {
        let geometry = &primitive.geometry;
        let material = &scene.materials[primitive.material];
        let colors = Paint { group: color_group, entries: colors };
        let Some(texture) = material.texture else {
            of_parts.push(colors);
            continue;
        };
        let uvs = write_uvs(ids.next(), textures.ids[&texture], geometry, material, file)?;
        // Fewer programs read layers than textures, so a white one is left out.
        let is_white = matches!(colors.entries, Entries::Same(entry) if palette.values[entry as usize] == WHITE);
        of_parts.push(if is_white { uvs } else { write_layers(ids.next(), [colors, uvs], geometry, file)? });
    }
    Ok(Paints { color_group, of_parts })
}

fn colors_of(geometry: &Geometry, material: &Material, palette: &mut Numbering<[u8; 3]>) -> Entries<'static> {
    let mut entry = |color: Vec4| {
        let product = color.truncate() * material.color;
        palette.number(product.to_array().map(|channel| (channel * 255.0).round() as u8))
    };
    let Some(colors) = &geometry.colors else { return Entries::Same(entry(Vec4::ONE)) };
    let mut of_values = vec![None; colors.values.len()];
    let mut of_value = |value: usize| *of_values[value].get_or_insert_with(|| entry(colors.values[value]));
    Entries::OfCorners(colors.indices(&geometry.corners).iter().map(|&value| of_value(value as usize)).collect())
}

fn write_colors(id: u32, colors: &[[u8; 3]], file: &mut TextFile) -> io::Result<()> {
    file.put("<m:colorgroup id=\"").integer(id).put("\">\n");
    file.rows(colors.len(), |row, text| {
        let [red, green, blue] = colors[row];
        text.put(&format!("<m:color color=\"#{:06X}\"/>\n", u32::from_be_bytes([0, red, green, blue])));
    })?;
    file.put("</m:colorgroup>\n");
    Ok(())
}

fn write_uvs<'s>(
    id: u32,
    texture: u32,
    geometry: &'s Geometry,
    material: &Material,
    file: &mut TextFile,
) -> io::Result<Paint<'s>> {
    let uvs = geometry.uvs.as_ref().expect("a primitive with a texture has texture coordinates");
    let matrix = material.uv_transform.as_ref().map_or(Affine2::IDENTITY, |transform| transform.matrix());
    file.put("<m:texture2dgroup id=\"").integer(id).put("\" texid=\"").integer(texture).put("\">\n");
    file.rows(uvs.values.len(), |row, text| {
        let uv = matrix.transform_point2(uvs.values[row]);
        text.put("<m:tex2coord u=\"").float(uv.x).put("\" v=\"").float(uv.y).put("\"/>\n");
    })?;
    file.put("</m:texture2dgroup>\n");
    Ok(Paint { group: id, entries: Entries::OfCorners(uvs.indices(&geometry.corners).into()) })
}

/// Writes a group whose entries multiply those of two others.
fn write_layers(id: u32, layers: [Paint; 2], geometry: &Geometry, file: &mut TextFile) -> io::Result<Paint<'static>> {
    let mut pairs = Numbering::new();
    let pair_at = |corner| layers.each_ref().map(|layer| layer.entries.at(corner));
    let entries = (0..geometry.corners.len()).map(|corner| pairs.number(pair_at(corner))).collect();
    file.put("<m:multiproperties id=\"").integer(id).put("\" pids=\"").integer(layers[0].group);
    file.put(" ").integer(layers[1].group).put("\" blendmethods=\"multiply\">\n");
    file.rows(pairs.values.len(), |row, text| {
        let [color, uv] = pairs.values[row];
        text.put("<m:multi pindices=\"").integer(color).put(" ").integer(uv).put("\"/>\n");
    })?;
    file.put("</m:multiproperties>\n");
    Ok(Paint { group: id, entries: Entries::OfCorners(entries) })
}
