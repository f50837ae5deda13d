//! The triangles of one object, over one list of vertices.

use std::io;

use glam::{DAffine3, Vec3};

use super::objects::{Object, has_faces};
use super::paint::Paints;
use crate::scene::{Primitive, Triangulator};
use crate::write::joins::{Among, Goal, Joins};
use crate::write::solids::{JoinedPrimitive, Solids};
use crate::write::text::TextFile;

pub(super) struct TriangleMesh<'s> {
    vertices: Vec<Vec3>,
    pub parts: Vec<Part<'s>>,
}

/// The triangles of one primitive.
pub(super) struct Part<'s> {
    pub primitive: &'s Primitive,
    triangles: Vec<Triangle>,
}

struct Triangle {
    vertices: [u32; 3],
    /// The geometry's corners, which have the colours and texture coordinates.
    corners: [u32; 3],
}

impl Triangle {
    fn turn_over(&mut self) {
        self.vertices.swap(1, 2);
        self.corners.swap(1, 2);
    }
}

impl<'s> TriangleMesh<'s> {
    /// There is none if every face has shrunk to an edge or a point, since a triangle may not use a vertex twice.
    pub fn of(object: &Object<'s>) -> Option<Self> {
        let mut joins = Joins::within(object.meshes.iter().copied(), Goal::ClosedShell);
        // A slicer can mend a surface with a few holes, but not a heap of loose faces.
        joins.join(Among::AllMeshes, Goal::Anything);
        let solids = Solids::new(&joins);
        let mut mesh = Self { vertices: Vec::new(), parts: Vec::new() };
        let mut renumbered = vec![None; solids.vertex_count];
        for (primitive, joined) in object.primitives().zip(&solids.primitives) {
            if has_faces(primitive) {
                mesh.add(primitive, joined, &object.matrix, &mut renumbered);
            }
        }
        mesh.parts.retain(|part| !part.triangles.is_empty());
        // A printer takes a solid that faces inwards for a void.
        let is_inside_out =
            if joins.is_closed() { mesh.volume() < 0.0 } else { object.matrix.matrix3.determinant() < 0.0 };
        if is_inside_out {
            mesh.parts.iter_mut().flat_map(|part| &mut part.triangles).for_each(Triangle::turn_over);
        }
        (!mesh.parts.is_empty()).then_some(mesh)
    }

    /// `renumbered` has the place in `self.vertices` of each joined vertex that is there already.
    fn add(
        &mut self,
        primitive: &'s Primitive,
        joined: &JoinedPrimitive,
        matrix: &DAffine3,
        renumbered: &mut [Option<u32>],
    ) {
        let geometry = &primitive.geometry;
        let value_of_corner = joined.vertices.indices(&geometry.corners);
        let joined_vertex = |corner: usize| joined.vertices.values[value_of_corner[corner] as usize] as usize;
        let mut vertex = |corner: usize| {
            *renumbered[joined_vertex(corner)].get_or_insert_with(|| {
                let point = geometry.position(geometry.corners[corner]);
                self.vertices.push(matrix.transform_point3(point).as_vec3().clamp(Vec3::MIN, Vec3::MAX));
                self.vertices.len() as u32 - 1
            })
        };
        let mut triangulator = Triangulator::default();
        let mut triangles = Vec::with_capacity(geometry.simplex_count());
        for face in geometry.elements() {
            triangulator.triangulate(&geometry.points, &geometry.corners[face.clone()], |places| {
                let corners = places.map(|place| face.start + place);
                let [a, b, c] = corners.map(joined_vertex);
                if a != b && b != c && c != a {
                    let mut triangle =
                        Triangle { vertices: corners.map(&mut vertex), corners: corners.map(|corner| corner as u32) };
                    if joined.turned.contains(&face.start) {
                        triangle.turn_over();
                    }
                    triangles.push(triangle);
                }
            });
        }
        self.parts.push(Part { primitive, triangles });
    }

    fn volume(&self) -> f64 {
        let volumes = self.parts.iter().flat_map(|part| &part.triangles).map(|triangle| {
            let [a, b, c] = triangle.vertices.map(|vertex| self.vertices[vertex as usize].as_dvec3());
            a.dot(b.cross(c)) / 6.0
        });
        volumes.sum()
    }

    /// Writes the rest of an object whose tag is open. The object has the first colour, and triangles say only where
    /// they differ.
    pub fn finish_object(&self, paints: &Paints, file: &mut TextFile) -> io::Result<()> {
        file.put(" pid=\"").integer(paints.color_group).put("\" pindex=\"0\">\n<mesh>\n<vertices>\n");
        file.rows(self.vertices.len(), |row, text| {
            let Vec3 { x, y, z } = self.vertices[row];
            text.put("<vertex x=\"").float(x).put("\" y=\"").float(y).put("\" z=\"").float(z).put("\"/>\n");
        })?;
        file.put("</vertices>\n<triangles>\n");
        for (part, paint) in self.parts.iter().zip(&paints.of_parts) {
            file.rows(part.triangles.len(), |row, text| {
                let Triangle { vertices: [v1, v2, v3], corners } = part.triangles[row];
                text.put("<triangle v1=\"").integer(v1).put("\" v2=\"").integer(v2).put("\" v3=\"").integer(v3);
                let [p1, p2, p3] = corners.map(|corner| paint.entries.at(corner as usize));
                let is_even = p1 == p2 && p2 == p3;
                if !(is_even && p1 == 0 && paint.group == paints.color_group) {
                    text.put("\" pid=\"").integer(paint.group).put("\" p1=\"").integer(p1);
                }
                if !is_even {
                    text.put("\" p2=\"").integer(p2).put("\" p3=\"").integer(p3);
                }
                text.put("\"/>\n");
            })?;
        }
        file.put("</triangles>\n</mesh>\n</object>\n");
        Ok(())
    }
}
