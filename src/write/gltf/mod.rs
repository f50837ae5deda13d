//! glTF 2.0, as one binary file or as JSON with files beside it.

mod buffer;
mod cameras;
mod channels;
mod color;
mod keys;
mod lights;
mod materials;
mod meshes;
mod nodes;
mod polygons;

use std::io::{self, BufWriter, Write};

use base64::Engine;
use byteorder::{LittleEndian, WriteBytesExt};
use gltf_json as json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use self::buffer::{Buffer, PIECE_BYTES};
use self::color::linear;
use super::names::{Alphabet, Namer};
use super::{Losses, Sidecars, Sink, animations, images, mark};
use crate::options::WriteOptions;
use crate::report::Error;
use crate::scene::Scene;

/// Where the buffer and the images go.
pub(super) enum Container<'c> {
    /// Behind the JSON, in a GLB.
    Binary,
    /// Into files beside the JSON.
    Files(&'c mut dyn Sidecars),
    /// Into the JSON, as a data URI.
    Text,
}

#[derive(Serialize)]
struct Document<'s> {
    #[serde(flatten)]
    root: json::Root,
    nodes: Vec<nodes::WrittenNode<'s>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    animations: Vec<channels::AnimationJson>,
}

/// Writes all but the checksum that ends the main file.
pub(super) fn write(
    scene: &Scene,
    options: &WriteOptions,
    container: Container,
    out: &mut Sink,
    losses: &mut Losses,
) -> io::Result<()> {
    // The extension reads the polygons, and tells Blender itself which faces are flat.
    let primitives = meshes::shade(scene, options.flat_normals && !options.polygons);
    let layouts = meshes::lay_out(&primitives);
    let mut buffer =
        if matches!(container, Container::Binary) { Buffer::default() } else { Buffer::starting_with(mark::BUFFER) };
    let mut document = describe(scene, options, &layouts, &mut buffer, losses);
    let root = &mut document.root;
    match container {
        Container::Binary => {
            embed_images(scene, root, &mut buffer);
            buffer.describe(root, None);
            write_glb(&document, &buffer, out)
        }
        Container::Files(sidecars) => {
            for (image, file) in root.images.iter_mut().zip(images::write_copies(&scene.images, sidecars)?) {
                image.uri = Some(uri(&file));
            }
            if !buffer.is_empty() {
                let file = sidecars.companion("bin", &mut |file| write_bin(&buffer, file))?;
                buffer.describe(root, Some(uri(&file)));
            }
            write_text(&document, out)
        }
        Container::Text => {
            embed_images(scene, root, &mut buffer);
            if !buffer.is_empty() {
                let mut bytes = Vec::with_capacity(buffer.len());
                write_bin(&buffer, &mut bytes)?;
                let base64 = base64::prelude::BASE64_STANDARD.encode(bytes);
                buffer.describe(root, Some(format!("data:application/octet-stream;base64,{base64}")));
            }
            write_text(&document, out)
        }
    }
}

/// Everything but where the images and the buffer are, which depends on the container.
fn describe<'s>(
    scene: &'s Scene,
    options: &WriteOptions,
    layouts: &'s [meshes::Layout],
    buffer: &mut Buffer<'s>,
    losses: &mut Losses,
) -> Document<'s> {
    let mut root = json::Root::default();
    root.asset.generator = Some(mark::GENERATOR.into());
    let mut namer = Namer::new(Alphabet::Text);
    for image in &scene.images {
        let name = image.name.as_deref().map(|name| namer.unique(name));
        root.push(json::Image { name, buffer_view: None, mime_type: None, uri: None, extensions: None, extras: None });
    }
    losses.add_bent_meshes("glTF", scene);
    materials::describe(scene, &mut root, losses);
    meshes::describe(scene, layouts, &mut root, buffer);
    if options.polygons {
        polygons::describe(scene, layouts, &mut root, buffer);
    }
    let (nodes, moving) = nodes::describe(scene, options.lights, &mut root);

    let animations = animations(scene, options.repeated_keys);
    if let Some(first) = animations.first() {
        let cut_short = first.clocks.iter().filter(|&&clock| scene.clocks[clock].cycle > first.duration);
        losses.add(
            "a slow animation was cut short, since the quick ones beside it would need too many keys",
            cut_short.count(),
        );
    }
    let animations = channels::describe(scene, &animations, &moving, buffer);
    if animations.iter().any(channels::AnimationJson::uses_pointers) {
        use_extension(&mut root, "KHR_animation_pointer");
    }
    Document { root, nodes, animations }
}

/// The checksum ends the buffer, so even an empty scene has one.
fn write_glb(document: &Document, buffer: &Buffer, out: &mut Sink) -> io::Result<()> {
    const HEADER: usize = 12;
    const CHUNK_HEADER: usize = 8;
    let mut text = serde_json::to_vec(document)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let total = u32::try_from(HEADER + CHUNK_HEADER + text.len() + CHUNK_HEADER + buffer.len())
        .map_err(|_| io::Error::other(Error::limit("bytes for a GLB file; a .gltf can be larger", u32::MAX)))?;
    let mut out = BufWriter::with_capacity(PIECE_BYTES, out);
    out.write_all(b"glTF")?;
    for number in [2, total, text.len() as u32] {
        out.write_u32::<LittleEndian>(number)?;
    }
    out.write_all(b"JSON")?;
    out.write_all(&text)?;
    out.write_u32::<LittleEndian>(buffer.len() as u32)?;
    out.write_all(b"BIN\0")?;
    buffer.write(&mut out)?;
    out.flush()
}

/// The checksum is the object's last member, so the closing brace comes with that.
fn write_text(document: &Document, out: &mut Sink) -> io::Result<()> {
    let text = serde_json::to_vec_pretty(document)?;
    out.write_all(text.strip_suffix(b"\n}").expect("an object ends in a brace"))
}

fn write_bin(buffer: &Buffer, out: &mut Sink) -> io::Result<()> {
    mark::with_trailer(out, mark::Trailer::Binary, |out| {
        let mut out = BufWriter::with_capacity(PIECE_BYTES, out);
        buffer.write(&mut out)?;
        out.flush()
    })
}

fn embed_images<'s>(scene: &'s Scene, root: &mut json::Root, buffer: &mut Buffer<'s>) {
    for (image, described) in scene.images.iter().zip(&mut root.images) {
        described.mime_type = Some(json::image::MimeType(images::media_type(image).into()));
        described.buffer_view = Some(buffer.add_image(&image.bytes));
    }
}

fn uri(file_name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(file_name, RESERVED).to_string()
}

fn extras(properties: &impl Serialize) -> json::Extras {
    Some(serde_json::value::to_raw_value(properties).expect("the keys are strings"))
}

fn use_extension(root: &mut json::Root, name: &str) {
    if !root.extensions_used.iter().any(|used| used == name) {
        root.extensions_used.push(name.into());
    }
}
