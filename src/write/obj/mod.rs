//! Wavefront OBJ. It has no hierarchy, so every node's points are written in world space.

mod elements;

use std::borrow::Cow;
use std::io;

use glam::{Affine2, DAffine3, DVec3, Vec3};

use self::elements::Elements;
use super::far;
use super::joins::{Goal, Joins};
use super::names::{Alphabet, Namer, node_name};
use super::shading::{self, FaceNormals};
use super::solids::{JoinedPrimitive, Solids};
use super::text::TextFile;
use super::vertices::{Varying, Vertices};
use super::{Losses, Sidecars, Sink, mark, mtl};
use crate::options::WriteOptions;
use crate::parallel;
use crate::report::printable;
use crate::scene::{Geometry, Material, Mesh, Node, Properties, Scene, Topology};

pub(super) fn write(
    scene: &Scene,
    options: &WriteOptions,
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
        triangulates: options.triangulate,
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
    // A sheet's front and back stay apart, since Blender drops a face that has the vertices of another.
    let solids = parallel::map(&scene.meshes, 1, |mesh| Solids::new(&Joins::within([mesh], Goal::Solid)));
    for (node, world) in scene.walk() {
        add_losses(node, scene, losses);
        match node.mesh {
            Some(mesh) => writer.node(node, &scene.meshes[mesh], &solids[mesh.index()], &world)?,
            None => writer.comments(&node.properties),
        }
    }
    losses.add_surroundings("OBJ", scene);
    losses.add_clocks("OBJ", scene);
    writer.file.flush()
}

fn add_losses(node: &Node, scene: &Scene, losses: &mut Losses) {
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

/// A `v` record. Faces of any material may share it, but a vertex has only one colour.
#[derive(Clone, Copy)]
struct WrittenVertex {
    number: u64,
    color: Option<Vec3>,
}

/// One primitive among the others of its mesh.
struct JoinedPoints<'p> {
    primitive: &'p JoinedPrimitive,
    /// The newest record of each vertex of the mesh.
    written: &'p mut [Option<WrittenVertex>],
}

struct Writer<'w, 's> {
    scene: &'w Scene,
    file: TextFile<'w, 's>,
    namer: Namer,
    /// A stream has no MTL file, and so no materials.
    material_names: Option<Vec<String>>,
    /// Readers drop vertex colours, or show black, unless every vertex of the file has one.
    colors_vertices: bool,
    triangulates: bool,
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
    fn node(&mut self, node: &Node, mesh: &Mesh, solids: &Solids, world: &DAffine3) -> io::Result<()> {
        let scene = self.scene;
        let needs_normals = shading::has_normals(mesh);
        let mut written = vec![None; solids.vertex_count];
        let mut primitives: Vec<_> = mesh.primitives.iter().enumerate().collect();
        primitives.sort_by_key(|(_, primitive)| primitive.geometry.topology as u8);
        let mut open = None;
        for (index, primitive) in primitives {
            let mut geometry = Cow::Borrowed(&primitive.geometry);
            if needs_normals && shading::lacks_normals(&geometry) {
                geometry.to_mut().normals = Some(FaceNormals::of(&primitive.geometry).at_rest);
            }
            if open != Some(geometry.topology) {
                let suffix = match geometry.topology {
                    _ if open.is_none() => "",
                    Topology::Points => "_points",
                    _ => "_lines",
                };
                // Blender and three.js make an object of each `o`. Other programs know only `g`.
                let name = self.namer.unique(&[node_name(node, scene), suffix].concat());
                self.file.put("o ").put(&name).put("\ng ").put(&name).put("\n");
                self.comments(&node.properties);
                open = Some(geometry.topology);
            }
            if let Some(names) = &self.material_names {
                self.file.put("usemtl ").put(&names[primitive.material.index()]).put("\n");
            }
            let points = JoinedPoints { primitive: &solids.primitives[index], written: &mut written };
            self.primitive(geometry, points, &scene.materials[primitive.material], world)?;
        }
        Ok(())
    }

    fn primitive(
        &mut self,
        mut geometry: Cow<Geometry>,
        points: JoinedPoints,
        material: &Material,
        world: &DAffine3,
    ) -> io::Result<()> {
        // The 32-bit points cannot take a far translation, so it is added to each as it is written.
        let origin = if far::is_placed_far(world) { world.translation } else { DVec3::ZERO };
        let matrix = DAffine3 { translation: world.translation - origin, ..*world };
        if matrix != DAffine3::IDENTITY {
            geometry.to_mut().transform(&matrix);
        }
        let joined = points.primitive;
        let vertices = Vertices::new(
            &geometry,
            [Varying::by_value(geometry.colors.as_ref()), Varying::by_value(Some(&joined.vertices))],
        );
        let vertex_numbers = self.vertices(&geometry, &vertices, points, origin, material.color)?;

        let uvs = geometry.uvs.as_ref().map_or(&[][..], |uvs| &uvs.values);
        let uv_matrix = material.uv_transform.as_ref().map_or(Affine2::IDENTITY, |transform| transform.matrix());
        self.file.rows(uvs.len(), |row, text| {
            text.put("vt").floats(uv_matrix.transform_point2(uvs[row])).put("\n");
        })?;
        let normals = geometry.normals.as_ref().map_or(&[][..], |normals| &normals.values);
        // A face that is turned over may need the opposites of its normals.
        let signs = if joined.turned.is_empty() { &[1.0][..] } else { &[1.0, -1.0] };
        for &sign in signs {
            self.file.rows(normals.len(), |row, text| {
                text.put("vn").floats(sign * normals[row]).put("\n");
            })?;
        }

        let elements = Elements {
            geometry: &geometry,
            vertex_of: &vertices.of_corners,
            vertex_numbers: &vertex_numbers,
            first_uv: self.next.uv,
            first_normal: self.next.normal,
            turned: &joined.turned,
            triangulates: self.triangulates,
        };
        self.file.rows(geometry.ends.len(), |element, text| elements.write(geometry.element(element), text))?;
        self.next.uv += uvs.len() as u64;
        self.next.normal += (signs.len() * normals.len()) as u64;
        Ok(())
    }

    /// Writes the vertices that the mesh does not have yet, and gives the numbers of all.
    fn vertices(
        &mut self,
        geometry: &Geometry,
        vertices: &Vertices,
        joined: JoinedPoints,
        origin: DVec3,
        tint: Vec3,
    ) -> io::Result<Vec<u64>> {
        let points = vertices.points();
        let colors = geometry.colors.as_ref().map(|colors| (&colors.values, vertices.values(colors)));
        // Most readers show either the vertex colours or the material's, so a vertex gets the colour of both together.
        let tinted = |vertex| colors.map_or(tint, |(values, lookup)| values[lookup.index(vertex)].truncate() * tint);
        let colors_vertices = self.colors_vertices;
        let color_of = |vertex| colors_vertices.then(|| tinted(vertex));

        let in_mesh = &joined.primitive.vertices;
        let in_mesh_lookup = vertices.values(in_mesh);
        let mut numbers = Vec::with_capacity(vertices.count());
        let mut new_vertices = Vec::new();
        for vertex in 0..vertices.count() {
            let color = color_of(vertex);
            let newest = &mut joined.written[in_mesh.values[in_mesh_lookup.index(vertex)] as usize];
            let fitting = newest.filter(|written| written.color == color).unwrap_or_else(|| {
                let number = self.next.vertex;
                self.next.vertex += 1;
                new_vertices.push(vertex);
                WrittenVertex { number, color }
            });
            *newest = Some(fitting);
            numbers.push(fitting.number);
        }
        self.file.rows(new_vertices.len(), |row, text| {
            let vertex = new_vertices[row];
            far::put_point(text.put("v"), geometry, points.index(vertex) as u32, origin);
            if let Some(color) = color_of(vertex) {
                text.floats(color);
            }
            text.put("\n");
        })?;
        Ok(numbers)
    }
}
