//! Wavefront OBJ and MTL. OBJ has no hierarchy, so every node's points are written in world space.

use std::borrow::Cow;
use std::io;

use glam::{DAffine3, Vec3};

use super::names::{Alphabet, Namer};
use super::text::{Text, TextFile};
use super::vertices::{Varying, Vertices};
use super::{Losses, Sidecars, Sink, mark, write_images};
use crate::report::printable;
use crate::scene::{Geometry, Material, Opacity, Properties, Scene, Topology, Triangulator, is_convex, is_flat};

pub(super) fn write(
    scene: &Scene,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
    losses: &mut Losses,
) -> io::Result<()> {
    let mut namer = Namer::new(Alphabet::Word);
    let materials: Vec<_> = scene.materials.iter().map(|material| namer.material(material)).collect();
    let mut obj = Obj { file: TextFile::new(out), first_vertex: 1, first_uv: 1, first_normal: 1 };
    obj.file.put(mark::COMMENT).put("\n");
    obj.comments(&scene.properties);
    let has_library = sidecars.is_some();
    match sidecars {
        _ if materials.is_empty() => {}
        Some(sidecars) => {
            let images = write_images(&scene.images, sidecars)?;
            let library = sidecars.companion("mtl", &mut |file| {
                mark::with_trailer(file, mark::Trailer::Comment, |file| write_library(scene, &materials, &images, file))
            })?;
            obj.file.put("mtllib ").put(&library).put("\n");
        }
        None => losses
            .add("a stream has no MTL file beside it, so of each material only the colour was kept", materials.len()),
    }

    let mut namer = Namer::new(Alphabet::Word);
    for (node, world) in scene.walk() {
        losses.add("OBJ has no cameras; they were left out", node.camera.iter().len());
        losses.add("OBJ has no lights; they were left out", node.light.iter().len());
        if node.mesh.is_some() {
            obj.file.put("o ").put(&namer.node(node)).put("\n");
        }
        obj.comments(&node.properties);
        for primitive in scene.primitives(node) {
            let mut geometry = Cow::Borrowed(&primitive.geometry);
            if world != DAffine3::IDENTITY {
                geometry.to_mut().transform(&world);
            }
            if geometry.topology == Topology::Points {
                losses.add("Blender ignores the points in an OBJ file", geometry.ends.len());
            }
            losses
                .add("OBJ has no transparency at corners; it was left out", usize::from(geometry.has_clear_corners()));
            if has_library {
                obj.file.put("usemtl ").put(&materials[primitive.material.index()]).put("\n");
            }
            obj.geometry(&geometry, (!has_library).then_some(scene.materials[primitive.material].color))?;
        }
    }
    obj.file.flush()
}

struct Obj<'f, 's> {
    file: TextFile<'f, 's>,
    first_vertex: u64,
    first_uv: u64,
    first_normal: u64,
}

impl Obj<'_, '_> {
    fn comments(&mut self, properties: &Properties) {
        for (key, value) in properties {
            // As JSON, a value cannot end in the backslash that would join the next line to this one.
            self.file.put("# ").put(&printable(&format!("{key}: {value}"))).put("\n");
        }
    }

    /// `tint` is the material's colour, if it has to go on the vertices.
    fn geometry(&mut self, geometry: &Geometry, tint: Option<Vec3>) -> io::Result<()> {
        let Geometry { topology, points, corners, normals, uvs, colors, .. } = geometry;
        let vertices = Vertices::new(geometry, [Varying::of(colors)]);
        let (positions, colors) = (vertices.gather(points, None), vertices.attribute(colors));
        self.file.rows(positions.len(), |vertex, text| {
            text.put("v").floats(positions[vertex]);
            if let Some(color) =
                colors.as_ref().map(|colors| colors[vertex].truncate() * tint.unwrap_or(Vec3::ONE)).or(tint)
            {
                text.floats(color);
            }
            text.put("\n");
        })?;
        let uv_values = uvs.as_ref().map_or(&[][..], |uvs| &uvs.values);
        self.file.rows(uv_values.len(), |row, text| _ = text.put("vt").floats(uv_values[row]).put("\n"))?;
        let normal_values = normals.as_ref().map_or(&[][..], |normals| &normals.values);
        self.file.rows(normal_values.len(), |row, text| _ = text.put("vn").floats(normal_values[row]).put("\n"))?;

        let Self { first_vertex, first_uv, first_normal, .. } = *self;
        let (uvs, normals) =
            (uvs.as_ref().map(|uvs| uvs.indices(corners)), normals.as_ref().map(|normals| normals.indices(corners)));
        let record = |text: &mut Text, keyword, element: &mut dyn Iterator<Item = usize>| {
            text.put(keyword);
            for corner in element {
                text.put(" ").integer(first_vertex + u64::from(vertices.indices[corner]));
                if let Some(uvs) = uvs {
                    text.put("/").integer(first_uv + u64::from(uvs[corner]));
                }
                if let Some(normals) = normals {
                    text.put(if uvs.is_some() { "/" } else { "//" }).integer(first_normal + u64::from(normals[corner]));
                }
            }
            text.put("\n");
        };
        self.file.rows(geometry.ends.len(), |element, text| {
            let mut range = geometry.element(element);
            let face = &corners[range.clone()];
            match topology {
                Topology::Points => record(text, "p", &mut range),
                // Older Blenders read only the first segment of a longer line.
                Topology::Lines => range.skip(1).for_each(|end| record(text, "l", &mut (end - 1..=end))),
                Topology::Faces if is_convex(points, face) && is_flat(points, face) => record(text, "f", &mut range),
                Topology::Faces => Triangulator::default().triangulate(points, face, |triangle| {
                    record(text, "f", &mut triangle.into_iter().map(|corner| range.start + corner));
                }),
            }
        })?;
        self.first_vertex += positions.len() as u64;
        self.first_uv += uv_values.len() as u64;
        self.first_normal += normal_values.len() as u64;
        Ok(())
    }
}

fn write_library(scene: &Scene, names: &[String], images: &[String], out: &mut Sink) -> io::Result<()> {
    let mut file = TextFile::new(out);
    file.put(mark::COMMENT).put("\n");
    file.rows(names.len(), |index, text| {
        let Material { color, alpha, ambient, specular, emissive, shininess, unlit, texture, .. } =
            scene.materials[index];
        text.put("\nnewmtl ").put(&names[index]);
        for (keyword, color) in [("\nKd", color), ("\nKa", ambient), ("\nKs", specular), ("\nKe", emissive)] {
            text.put(keyword).floats(color);
        }
        text.put("\nNs").floats([128.0 * shininess]).put("\nd").floats([alpha]).put(if unlit {
            "\nillum 0\n"
        } else {
            "\nillum 2\n"
        });
        if let Some(texture) = texture {
            let options = if texture.repeat == [false; 2] { " -clamp on " } else { " " };
            let maps = if scene.images[texture.image].opacity == Opacity::Solid {
                &["map_Kd"][..]
            } else {
                &["map_Kd", "map_d"]
            };
            maps.iter().for_each(|map| _ = text.put(map).put(options).put(&images[texture.image.index()]).put("\n"));
        }
    })?;
    file.flush()
}
