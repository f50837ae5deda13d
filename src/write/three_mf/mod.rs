//! 3MF: a zip file that holds triangles as XML, with the colours and textures of the materials extension.

mod mesh;
mod objects;
mod paint;

use std::io::{self, Cursor, Write};

use glam::DVec3;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use self::objects::Object;
use self::paint::Textures;
use super::names::{Alphabet, Namer};
use super::text::{Text, TextFile};
use super::{Losses, Sink, mark};
use crate::scene::{Image, ImageId, Opacity, Primitive, Scene};

const MODEL_PATH: &str = "3D/3dmodel.model";
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="png" ContentType="image/png"/>
<Default Extension="jpg" ContentType="image/jpeg"/>
</Types>
"#;

/// The materials extension is not listed as required, so that a slicer without it still reads the shapes.
const MODEL_START: &str = r#"<model unit="millimeter" xml:lang="en-US"
xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">wrlconv</metadata>
"#;

/// No corner of a face takes more XML than this, with its vertex, its colours and its share of the triangles.
const MOST_BYTES_PER_CORNER: u64 = 400;

/// Writes all but the checksum that ends the file.
pub(super) fn write(scene: &Scene, out: &mut Sink, losses: &mut Losses) -> io::Result<()> {
    let objects = objects::of_scene(scene);
    add_losses(scene, &objects, losses);
    let mut ids = Ids::default();
    let textures = Textures::of(&objects, scene, &mut ids);

    // The time and the system are fixed, so that the bytes are the same everywhere. Higher levels take five times as long.
    let plain = SimpleFileOptions::DEFAULT.last_modified_time(DateTime::DEFAULT).system(System::Dos);
    let deflated = plain.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
    // Older slicers cannot read entries that are streamed, so the archive is put together in memory.
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, content: &[u8], options| {
        archive.start_file(path, options)?;
        archive.write_all(content)
    };
    add("[Content_Types].xml", [DECLARATION, CONTENT_TYPES].concat().as_bytes(), deflated)?;
    add("_rels/.rels", relationships("3dmodel", &[MODEL_PATH.into()]).as_bytes(), deflated)?;
    let images = textures.images();
    let paths: Vec<_> = images.iter().map(|&image| image_path(image, &scene.images[image])).collect();
    if !images.is_empty() {
        add("3D/_rels/3dmodel.model.rels", relationships("3dtexture", &paths).as_bytes(), deflated)?;
    }
    for (&image, path) in images.iter().zip(&paths) {
        add(path, &scene.images[image].bytes, plain.compression_method(CompressionMethod::Stored))?;
    }
    archive.start_file(MODEL_PATH, deflated.large_file(may_need_zip64(&objects)))?;
    write_model(scene, &objects, &textures, ids, &mut archive)?;

    archive.set_comment(mark::zip_comment())?;
    let bytes = archive.finish()?.into_inner();
    out.write_all(&bytes[..bytes.len() - mark::BINARY_TRAILER_BYTES])
}

fn add_losses(scene: &Scene, objects: &[Object], losses: &mut Losses) {
    losses.add_lines_and_points("3MF", scene);
    let is_see_through = |primitive: &&Primitive| {
        let material = &scene.materials[primitive.material];
        let opacity = material.texture.map_or(Opacity::Solid, |texture| scene.images[texture.image].opacity);
        material.alpha < 1.0 || opacity != Opacity::Solid || primitive.geometry.has_clear_corners()
    };
    let see_through = objects.iter().flat_map(Object::faces).filter(is_see_through);
    losses.add("3MF's colours are printed solid, whatever their transparency", see_through.count());
    // Its text could hold more digits, but its readers keep only 32 bits.
    losses.add_bent_meshes("3MF", scene);
    losses.add_surroundings("3MF", scene);
    losses.add_clocks("3MF", scene);
}

/// Older slicers cannot read ZIP64 either, so it is used only where the XML could pass 4 GiB.
fn may_need_zip64(objects: &[Object]) -> bool {
    let corners = objects.iter().flat_map(Object::faces).map(|primitive| primitive.geometry.corners.len());
    let places = objects.iter().map(|object| object.places.len());
    corners.chain(places).map(|count| count as u64).sum::<u64>() * MOST_BYTES_PER_CORNER > u32::MAX.into()
}

fn relationships(kind: &str, targets: &[String]) -> String {
    let mut xml = DECLARATION.to_owned();
    xml += "<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\">\n";
    for (number, target) in targets.iter().enumerate() {
        xml += &format!("<Relationship Id=\"rel{number}\" Target=\"/{target}\" ");
        xml += &format!("Type=\"http://schemas.microsoft.com/3dmanufacturing/2013/01/{kind}\"/>\n");
    }
    xml + "</Relationships>\n"
}

fn image_path(id: ImageId, image: &Image) -> String {
    format!("3D/Textures/texture{}.{}", id.index() + 1, super::images::extension(image))
}

/// Numbers the resources from 1. Each must be written before anything refers to it.
#[derive(Default)]
struct Ids(u32);

impl Ids {
    fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

/// One use of an object.
struct Placement {
    object: u32,
    translation: DVec3,
}

impl Placement {
    fn write(&self, element: &str, text: &mut Text) {
        text.put("<").put(element).put(" objectid=\"").integer(self.object);
        if self.translation != DVec3::ZERO {
            text.put("\" transform=\"1 0 0 0 1 0 0 0 1").doubles(self.translation);
        }
        text.put("\"/>\n");
    }
}

fn write_model(scene: &Scene, objects: &[Object], textures: &Textures, mut ids: Ids, out: &mut Sink) -> io::Result<()> {
    let mut file = TextFile::new(out);
    file.put(DECLARATION).put(MODEL_START).put("<resources>\n");
    textures.write(scene, file.text());
    let mut namer = Namer::new(Alphabet::Text);
    let mut placements = Vec::new();
    for object in objects {
        let Some(mesh) = mesh::TriangleMesh::of(object) else { continue };
        let paints = paint::write_groups(&mesh, scene, textures, &mut ids, &mut file)?;
        let id = ids.next();
        start_object(id, &namer.unique(object.name), file.text());
        mesh.finish_object(&paints, &mut file)?;
        placements.extend(object.places.iter().map(|&translation| Placement { object: id, translation }));
    }
    // A printer may move the items of a build apart, but not the components of one object.
    if placements.len() > 1 {
        let id = ids.next();
        start_object(id, &namer.unique(scene.name.as_deref().unwrap_or("Model")), file.text());
        file.put(">\n<components>\n");
        file.rows(placements.len(), |row, text| placements[row].write("component", text))?;
        file.put("</components>\n</object>\n");
        placements = vec![Placement { object: id, translation: DVec3::ZERO }];
    }
    file.put("</resources>\n<build>\n");
    for placement in placements {
        placement.write("item", file.text());
    }
    file.put("</build>\n</model>\n");
    file.flush()
}

/// The tag is left open for more attributes. Even an open surface is a "model", since slicers skip the other types.
fn start_object(id: u32, name: &str, text: &mut Text) {
    text.put("<object id=\"").integer(id).put("\" type=\"model\" name=\"").put(&escaped(name)).put("\"");
}

/// Printable text as the value of an attribute. XML has no way to write the last two characters of the first plane.
fn escaped(text: &str) -> String {
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "_");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
