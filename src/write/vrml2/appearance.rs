//! Materials and textures.

use std::io;

use glam::Vec3;
use image::DynamicImage;

use super::output::{Output, Shared};
use super::routes::Values;
use super::values::{boolean, strings};
use crate::report::printable;
use crate::scene::{Material, MaterialId, Primitive, Property, Scene, Texture, Topology, UvTransform};
use crate::write::animations::visible_tracks;
use crate::write::images;
use crate::write::names::file_name;
use crate::write::text::{Text, TextFile};

/// Without `image_files`, images are written as pixels.
pub(super) fn write<'w>(
    out: &mut Output<'w, '_>,
    scene: &'w Scene,
    primitive: &Primitive,
    image_files: Option<&[String]>,
) -> io::Result<()> {
    let id = primitive.material;
    let geometry = &primitive.geometry;
    let material = &scene.materials[id];
    let is_faces = geometry.topology == Topology::Faces;
    let texture = material.texture.filter(|_| is_faces);
    if geometry.has_clear_corners() {
        out.losses.add("VRML 2.0 has no transparency at corners; it was left out", 1);
    }
    if texture != material.texture {
        out.losses.add("VRML 2.0 has no textures on lines; they were left out", 1);
    }
    let fades = material.alpha < 1.0 || material.tracks.iter().any(|track| track.property == Property::Alpha);
    if fades && texture.is_some_and(|texture| images::has_alpha_channel(&scene.images[texture.image])) {
        out.losses.add("in VRML 2.0 a texture's alpha replaces the material's transparency, which was lost", 1);
    }

    out.file.put("appearance Appearance {\n");
    // Vertex colours and textures are unlit only where there is no Material. Vertex colours take its colour with them.
    let is_painted = is_faces && (geometry.colors.is_some() || texture.is_some());
    let is_tinted = geometry.colors.is_none() && material.color != Vec3::ONE;
    let changes_color = material.tracks.iter().any(|track| track.property == Property::Color);
    let is_unlit_paint = is_painted && material.unlit;
    if !is_unlit_paint || fades || is_tinted || changes_color {
        if is_unlit_paint {
            out.losses.add("VRML 2.0 cannot tint or fade unlit vertex colours and textures, so they are lit", 1);
        }
        material_node(out, id, material, material.unlit && !is_painted);
    }
    if let Some(texture) = texture {
        texture_node(out, scene, texture, image_files)?;
        if let Some(transform) = &material.uv_transform {
            texture_transform(out, id, material, transform);
        }
    }
    if let Some(name) = &material.missing_texture {
        out.file.put("# missing texture \"").put(&printable(name)).put("\"\n");
    }
    out.file.put("}\n");
    Ok(())
}

/// A material that `glows` has its colour as the emissive one, which is how VRML makes it unlit.
fn material_node<'w>(out: &mut Output<'w, '_>, id: MaterialId, material: &'w Material, glows: bool) {
    out.file.put("material ");
    let wanted = material.name.as_deref().or(material.missing_texture.as_deref().map(file_name));
    if wanted.is_some() || !material.tracks.is_empty() {
        let Some(name) = out.define_or_use(Shared::Material(id, glows), wanted.unwrap_or("material")) else { return };
        for track in visible_tracks(material) {
            let field = match track.property {
                Property::Color if !glows => "diffuseColor",
                Property::Color | Property::Emissive => "emissiveColor",
                Property::Specular => "specularColor",
                Property::Shininess => "shininess",
                Property::Alpha => "transparency",
                _ => continue,
            };
            out.routes.add(track, Values::Own, &name, field);
        }
    }
    material_fields(out.file.put("Material {"), material, glows);
}

fn material_fields(text: &mut Text, material: &Material, glows: bool) {
    const LUMINANCE: Vec3 = Vec3::new(0.299, 0.587, 0.114);
    let (diffuse, emissive) = if glows { (Vec3::ZERO, material.color) } else { (material.color, material.emissive) };
    let ambient = (material.ambient.dot(LUMINANCE) / diffuse.dot(LUMINANCE).max(f32::EPSILON)).min(1.0);
    text.put(" diffuseColor").floats(diffuse).put(" emissiveColor").floats(emissive);
    text.put(" specularColor").floats(material.specular);
    text.put(" ambientIntensity").floats([ambient]).put(" shininess").floats([material.shininess]);
    text.put(" transparency").floats([1.0 - material.alpha]).put(" }\n");
}

fn texture_node(out: &mut Output, scene: &Scene, texture: Texture, image_files: Option<&[String]>) -> io::Result<()> {
    let image = &scene.images[texture.image];
    out.file.put("texture ");
    if out.define_or_use(Shared::Texture(texture), "texture").is_none() {
        return Ok(());
    }
    match image_files {
        Some(files) => strings(out.file.put("ImageTexture { url"), &[&files[texture.image.index()]]),
        None => pixels(&mut out.file, images::decode(image)?)?,
    }
    let [s, t] = texture.repeat.map(boolean);
    out.file.put("repeatS").put(s).put(" repeatT").put(t).put(" }\n");
    Ok(())
}

fn pixels(file: &mut TextFile, image: DynamicImage) -> io::Result<()> {
    let width = image.width();
    let height = image.height();
    let components = usize::from(image.color().channel_count());
    let bytes = match components {
        1 => image.flipv().into_luma8().into_raw(),
        2 => image.flipv().into_luma_alpha8().into_raw(),
        3 => image.flipv().into_rgb8().into_raw(),
        _ => image.flipv().into_rgba8().into_raw(),
    };
    file.put(&format!("PixelTexture {{ image {width} {height} {components}\n"));
    file.rows(bytes.len() / components, |pixel, text| {
        let value =
            bytes[pixel * components..][..components].iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
        text.put(&format!("{value:#x}\n"));
    })
}

fn texture_transform<'w>(out: &mut Output<'w, '_>, id: MaterialId, material: &'w Material, transform: &UvTransform) {
    out.file.put("textureTransform ");
    let Some(name) = out.define_or_use(Shared::TextureTransform(id), "texture_transform") else { return };
    let text = out.file.put("TextureTransform { translation").floats(transform.translation);
    text.put(" rotation").floats([transform.rotation]).put(" scale").floats(transform.scale);
    text.put(" center").floats(transform.center).put(" }\n");
    for track in &material.tracks {
        match track.property {
            Property::UvRotation => out.routes.add(track, Values::Own, &name, "rotation"),
            Property::UvTranslation | Property::UvScale | Property::UvCenter => {
                out.losses.add("VRML 2.0 has no interpolator that slides or scales a texture; it stays still", 1);
            }
            _ => {}
        }
    }
}
