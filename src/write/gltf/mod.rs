//! glTF 2.0, as one binary file or as JSON with files beside it.

mod buffer;
mod fixtures;
mod materials;
mod meshes;

use std::io::{self, BufWriter, Write};

use base64::Engine;
use byteorder::{LittleEndian, WriteBytesExt};
use glam::{DQuat, DVec3, Vec3};
use gltf_json as json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use self::buffer::Buffer;
use self::fixtures::Fixtures;
use super::names::{Alphabet, Namer};
use super::{Sidecars, Sink, mark, write_images};
use crate::report::Error;
use crate::scene::{ImageFormat, Node, Properties, Scene};

/// Writes all but the checksum. That ends the buffer, so even an empty scene has one.
pub(super) fn write_binary(scene: &Scene, out: &mut Sink) -> io::Result<()> {
    let mut buffer = Buffer::default();
    let mut root = describe(scene, &mut buffer);
    embed_images(scene, &mut root, &mut buffer);
    buffer.describe(&mut root, None);
    let mut text = serde_json::to_vec(&root)?;
    text.resize(text.len().next_multiple_of(4), b' ');

    const HEADER: usize = 12;
    const CHUNK_HEADER: usize = 8;
    let binary_chunk = CHUNK_HEADER + buffer.len();
    let total = u32::try_from(HEADER + CHUNK_HEADER + text.len() + binary_chunk)
        .map_err(|_| io::Error::other(Error::limit("bytes for a GLB file; a .gltf can be larger", u32::MAX)))?;
    let mut out = BufWriter::with_capacity(64 << 10, out);
    out.write_all(b"glTF")?;
    [2, total, text.len() as u32].into_iter().try_for_each(|number| out.write_u32::<LittleEndian>(number))?;
    out.write_all(b"JSON")?;
    out.write_all(&text)?;
    out.write_u32::<LittleEndian>(buffer.len() as u32)?;
    out.write_all(b"BIN\0")?;
    buffer.write(&mut out)?;
    out.flush()
}

/// Writes all but the checksum, and the closing brace after it.
pub(super) fn write_json(scene: &Scene, out: &mut Sink, sidecars: Option<&mut dyn Sidecars>) -> io::Result<()> {
    let mut buffer = Buffer::starting_with(mark::BUFFER);
    let mut root = describe(scene, &mut buffer);
    let uri = match sidecars {
        _ if buffer.is_empty() => None,
        Some(sidecars) => {
            let linked = |name: String| json::Image { uri: Some(name), ..image() };
            root.images = write_images(&scene.images, sidecars)?.into_iter().map(linked).collect();
            let name = sidecars.companion("bin", &mut |file| write_bin(&buffer, file))?;
            const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
            Some(utf8_percent_encode(&name, RESERVED).to_string())
        }
        None => {
            embed_images(scene, &mut root, &mut buffer);
            let mut bytes = Vec::with_capacity(buffer.len());
            write_bin(&buffer, &mut bytes)?;
            Some(format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes)))
        }
    };
    if uri.is_some() {
        buffer.describe(&mut root, uri);
    }
    let text = serde_json::to_vec_pretty(&root)?;
    out.write_all(text.strip_suffix(b"\n}").expect("an object ends in a brace"))
}

fn write_bin(buffer: &Buffer, out: &mut Sink) -> io::Result<()> {
    mark::with_trailer(out, mark::Trailer::Binary, |out| {
        let mut out = BufWriter::new(out);
        buffer.write(&mut out)?;
        out.flush()
    })
}

/// Everything but the images and the buffer, which depend on the container.
fn describe<'s>(scene: &'s Scene, buffer: &mut Buffer<'s>) -> json::Root {
    let mut root = json::Root::default();
    root.asset.generator = Some(mark::GENERATOR.into());
    materials::describe(scene, &mut root);
    meshes::describe(scene, &mut root, buffer);
    let mut nodes = Nodes { root, namer: Namer::new(Alphabet::Text), fixtures: Fixtures::new(scene) };
    let top: Vec<_> = scene.roots.iter().map(|node| nodes.add(node, &Default::default())).collect();
    let mut root = nodes.root;
    // The format has no empty list of nodes, and the crate cannot leave the list out and read its own output.
    if !top.is_empty() || !scene.properties.is_empty() {
        root.scene = Some(root.push(json::Scene {
            extensions: None,
            extras: extras(&scene.properties),
            name: None,
            nodes: top,
        }));
    }
    root
}

struct Nodes<'s> {
    root: json::Root,
    namer: Namer,
    fixtures: Fixtures<'s>,
}

impl Nodes<'_> {
    fn add(&mut self, node: &Node, parent: &glam::DAffine3) -> json::Index<json::Node> {
        let (name, transform) = (self.namer.node(node), node.transform);
        let world = *parent * transform.matrix();
        if let Some(mesh) = node.mesh {
            self.root.meshes[mesh.index()].name.get_or_insert_with(|| name.clone());
        }
        let mut described = json::Node {
            name: Some(name),
            mesh: node.mesh.map(|mesh| json::Index::new(mesh.index() as u32)),
            translation: (transform.translation != DVec3::ZERO).then(|| transform.translation.as_vec3().into()),
            rotation: (transform.rotation != DQuat::IDENTITY)
                .then(|| json::scene::UnitQuaternion(transform.rotation.as_quat().into())),
            scale: Some(transform.scale.as_vec3())
                .filter(|scale| !scale.abs_diff_eq(Vec3::ONE, f32::EPSILON))
                .map(Into::into),
            extras: extras(&node.properties),
            ..Default::default()
        };
        if node.camera.is_some() || node.light.is_some() {
            self.fixtures.attach(node, world.translation, &mut described, &mut self.root);
        }
        let index = self.root.push(described);
        let children: Vec<_> = node.children.iter().map(|child| self.add(child, &world)).collect();
        self.root.nodes[index.value()].children = Some(children).filter(|children| !children.is_empty());
        index
    }
}

fn extras(properties: &Properties) -> json::Extras {
    (!properties.is_empty()).then(|| serde_json::value::to_raw_value(properties).expect("the keys are strings"))
}

fn embed_images<'s>(scene: &'s Scene, root: &mut json::Root, buffer: &mut Buffer<'s>) {
    for each in &scene.images {
        let mime_type =
            json::image::MimeType(if each.format == ImageFormat::Png { "image/png" } else { "image/jpeg" }.into());
        let view = buffer.add(root, buffer::Data::Bytes(&each.bytes), None);
        root.push(json::Image { buffer_view: Some(view), mime_type: Some(mime_type), ..image() });
    }
}

fn image() -> json::Image {
    json::Image { buffer_view: None, mime_type: None, name: None, uri: None, extensions: None, extras: None }
}

fn use_extension(root: &mut json::Root, name: &str) {
    if !root.extensions_used.iter().any(|used| used == name) {
        root.extensions_used.push(name.into());
    }
}

/// glTF's colours are linear, and the scene's are sRGB.
fn linear(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4).min(1.0) })
}
