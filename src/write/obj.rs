//! Wavefront OBJ. It has no hierarchy, so every node's points are written in world space.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use glam::{Affine2, DAffine3, DVec3, Vec3};

use super::far::is_far;
use super::names::{Alphabet, Namer, node_name};
use super::text::{Text, TextFile};
use super::vertices::{Varying, Vertices};
use super::{Losses, Sidecars, Sink, mark, mtl, shading};
use crate::report::printable;
use crate::scene::{Geometry, Material, Node, Properties, Scene, Topology, Triangulator, is_convex, is_flat};

pub(super) fn write(
    scene: &Scene,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
    losses: &mut Losses,
) -> io::Result<()> {
    let mut primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut writer = Writer {
        scene,
        file: TextFile::new(out),
        namer: Namer::new(Alphabet::Word),
        material_names: None,
        colors_vertices: sidecars.is_none() || primitives.any(|primitive| primitive.geometry.colors.is_some()),
        next: Numbers { vertex: 1, uv: 1, normal: 1 },
    };
    writer.file.put(mark::COMMENT).put("\n");
    writer.comments(&scene.properties);
    match sidecars {
        _ if scene.materials.is_empty() => {}
        Some(sidecars) => {
            let library = mtl::write(scene, sidecars)?;
            writer.file.put("mtllib ").put(&library.file_name).put("\n");
            writer.material_names = Some(library.material_names);
        }
        None => losses.add(
            "a stream has no MTL file beside it, so of each material only the colour was kept",
            scene.materials.len(),
        ),
    }
    for (node, world) in scene.walk() {
        add_losses(node, scene, losses);
        writer.node(node, &world)?;
    }
    losses.add("OBJ has no background; it was left out", scene.environment.background.iter().len());
    losses.add("OBJ has no fog; it was left out", scene.environment.fog.iter().len());
    losses.add_clocks("OBJ", scene);
    writer.file.flush()
}

fn add_losses(node: &Node, scene: &Scene, losses: &mut Losses) {
    losses.add("OBJ has no cameras; they were left out", node.camera.iter().len());
    losses.add("OBJ has no lights; they were left out", node.light.iter().len());
    for geometry in scene.primitives(node).iter().map(|primitive| &primitive.geometry) {
        if geometry.topology == Topology::Points {
            losses.add("Blender ignores the points in an OBJ file", geometry.ends.len());
        }
        if geometry.has_clear_corners() {
            losses.add("OBJ has no transparency at corners; it was left out", 1);
        }
    }
}

/// The numbers by which elements refer to a `v`, a `vt` and a `vn` record.
#[derive(Clone, Copy)]
struct Numbers {
    vertex: u64,
    uv: u64,
    normal: u64,
}

struct Writer<'w, 's> {
    scene: &'w Scene,
    file: TextFile<'w, 's>,
    namer: Namer,
    /// A stream has no MTL file, and so no materials.
    material_names: Option<Vec<String>>,
    /// Readers drop vertex colours, or show black, unless every vertex of the file has one.
    colors_vertices: bool,
    next: Numbers,
}

impl Writer<'_, '_> {
    fn comments(&mut self, properties: &Properties) {
        for (key, value) in properties {
            // As JSON, a value cannot end in the backslash that would join the next line to this one.
            self.file.put("# ").put(&printable(&format!("{key}: {value}"))).put("\n");
        }
    }

    /// Faces, lines and points each make an object of their own, since three.js draws a whole object in one way.
    fn node(&mut self, node: &Node, world: &DAffine3) -> io::Result<()> {
        let scene = self.scene;
        let Some(mesh) = node.mesh.map(|mesh| &scene.meshes[mesh]) else {
            self.comments(&node.properties);
            return Ok(());
        };
        let mut parts: Vec<_> = shading::geometries(mesh).zip(&mesh.primitives).collect();
        parts.sort_by_key(|(geometry, _)| geometry.topology as u8);
        let mut open = None;
        for (geometry, primitive) in parts {
            if open != Some(geometry.topology) {
                let suffix = match geometry.topology {
                    _ if open.is_none() => "",
                    Topology::Points => "_points",
                    _ => "_lines",
                };
                self.file.put("o ").put(&self.namer.unique(&[node_name(node, scene), suffix].concat())).put("\n");
                self.comments(&node.properties);
                open = Some(geometry.topology);
            }
            if let Some(names) = &self.material_names {
                self.file.put("usemtl ").put(&names[primitive.material.index()]).put("\n");
            }
            self.primitive(geometry, &scene.materials[primitive.material], world)?;
        }
        Ok(())
    }

    fn primitive(&mut self, mut geometry: Cow<Geometry>, material: &Material, world: &DAffine3) -> io::Result<()> {
        // The 32-bit points cannot take a far translation, so it is added to each as it is written.
        let origin = if is_far(world.translation) { world.translation } else { DVec3::ZERO };
        let matrix = DAffine3 { translation: world.translation - origin, ..*world };
        if matrix != DAffine3::IDENTITY {
            geometry.to_mut().transform(&matrix);
        }
        let vertices = Vertices::new(&geometry, [Varying::by_value(&geometry.colors)]);
        self.vertices(&geometry, &vertices, origin, material.color)?;

        let uvs = geometry.uvs.as_ref().map_or(&[][..], |uvs| &uvs.values);
        let uv_matrix = material.uv_transform.as_ref().map_or(Affine2::IDENTITY, |transform| transform.matrix());
        self.file.rows(uvs.len(), |row, text| {
            text.put("vt").floats(uv_matrix.transform_point2(uvs[row])).put("\n");
        })?;
        let normals = geometry.normals.as_ref().map_or(&[][..], |normals| &normals.values);
        self.file.rows(normals.len(), |row, text| {
            text.put("vn").floats(normals[row]).put("\n");
        })?;

        let elements = Elements { geometry: &geometry, vertex_of: &vertices.of_corners, first: self.next };
        self.file.rows(geometry.ends.len(), |element, text| elements.write(geometry.element(element), text))?;
        self.next.vertex += vertices.count() as u64;
        self.next.uv += uvs.len() as u64;
        self.next.normal += normals.len() as u64;
        Ok(())
    }

    /// Most readers show either the vertex colours or the material's, so a vertex gets the colour of both together.
    fn vertices(&mut self, geometry: &Geometry, vertices: &Vertices, origin: DVec3, tint: Vec3) -> io::Result<()> {
        let points = vertices.points();
        let colors = geometry.colors.as_ref().map(|colors| (&colors.values, vertices.values(colors)));
        let colors_vertices = self.colors_vertices;
        self.file.rows(vertices.count(), |vertex, text| {
            let point = geometry.points[points.index(vertex)];
            if origin == DVec3::ZERO {
                text.put("v").floats(point);
            } else {
                text.put("v").doubles(origin + point.as_dvec3());
            }
            if colors_vertices {
                text.floats(colors.map_or(tint, |(values, lookup)| values[lookup.index(vertex)].truncate() * tint));
            }
            text.put("\n");
        })
    }
}

/// Writes the faces, lines or points of one geometry.
struct Elements<'g> {
    geometry: &'g Geometry,
    vertex_of: &'g [u32],
    first: Numbers,
}

impl Elements<'_> {
    fn write(&self, corners: Range<usize>, text: &mut Text) {
        let points = &self.geometry.points;
        let face = &self.geometry.corners[corners.clone()];
        match self.geometry.topology {
            Topology::Points => self.record("p", corners, text),
            Topology::Lines => {
                // Older Blenders read only the first segment of a longer line.
                for end in corners.skip(1) {
                    self.record("l", [end - 1, end], text);
                }
            }
            Topology::Faces if is_convex(points, face) && is_flat(points, face) => self.record("f", corners, text),
            Topology::Faces => Triangulator::default().triangulate(points, face, |triangle| {
                self.record("f", triangle.map(|corner| corners.start + corner), text);
            }),
        }
    }

    fn record(&self, keyword: &str, corners: impl IntoIterator<Item = usize>, text: &mut Text) {
        let Geometry { corners: point_of, uvs, normals, .. } = self.geometry;
        text.put(keyword);
        for corner in corners {
            text.put(" ").integer(self.first.vertex + u64::from(self.vertex_of[corner]));
            if let Some(uvs) = uvs {
                text.put("/").integer(self.first.uv + u64::from(uvs.indices(point_of)[corner]));
            }
            if let Some(normals) = normals {
                let slashes = if uvs.is_some() { "/" } else { "//" };
                text.put(slashes).integer(self.first.normal + u64::from(normals.indices(point_of)[corner]));
            }
        }
        text.put("\n");
    }
}
