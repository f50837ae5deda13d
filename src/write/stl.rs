//! Binary STL: nothing but triangles, in world space.

use std::io::{self, BufWriter, Write};

use byteorder::{ByteOrder, LittleEndian, WriteBytesExt};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::simplices::simplices;
use super::{Losses, Sink, mark};
use crate::parallel;
use crate::report::Error;
use crate::scene::{Bounds, Geometry, Mesh, Scene, Topology};

/// A normal, three corners, and two bytes that are not used.
const TRIANGLE_BYTES: usize = 50;
const TRIANGLES_PER_PIECE: usize = 2048;

/// The triangles of one primitive.
struct Triangles<'s> {
    geometry: &'s Geometry,
    corners: Vec<[u32; 3]>,
}

pub(super) fn write(scene: &Scene, out: &mut Sink, losses: &mut Losses) -> io::Result<()> {
    let meshes = parallel::map(&scene.meshes, 1, triangles_of_mesh);
    losses.add_lines_and_points("STL", scene);
    losses.add_clocks("STL", scene);

    let to_output = printer_frame(scene);
    let placed = || {
        let with_meshes = scene.walk().filter_map(|(node, world)| Some((&meshes[node.mesh?.index()], world)));
        with_meshes.flat_map(|(of_mesh, world)| of_mesh.iter().map(move |triangles| (triangles, world)))
    };
    losses.add_bent_faces("STL", scene, to_output);
    let count: usize = placed().map(|(triangles, _)| triangles.corners.len()).sum();
    let count =
        u32::try_from(count).map_err(|_| io::Error::other(Error::limit("triangles for an STL file", u32::MAX)))?;

    mark::write_stl(out, &mut |out| {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        out.write_u32::<LittleEndian>(count)?;
        let pieces = placed().flat_map(|(triangles, world)| {
            triangles
                .corners
                .chunks(TRIANGLES_PER_PIECE)
                .map(move |piece| (triangles.geometry, piece, to_output * world))
        });
        parallel::in_order(
            pieces,
            |(geometry, triangles, matrix)| records(geometry, triangles, &matrix),
            |bytes| out.write_all(&bytes),
        )?;
        out.flush()
    })
}

/// From the scene's space to a slicer's, which is in millimetres with Z up.
pub(super) fn printer_frame(scene: &Scene) -> DAffine3 {
    let turn = if scene.is_upright { DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) } else { DMat3::IDENTITY };
    DAffine3::from_mat3(turn * if scene.is_in_metres { 1000.0 } else { 1.0 })
}

fn triangles_of_mesh(mesh: &Mesh) -> Vec<Triangles<'_>> {
    let geometries = mesh.primitives.iter().map(|primitive| &primitive.geometry);
    geometries.filter(|geometry| geometry.topology == Topology::Faces).map(triangles_of).collect()
}

/// Readers join triangles where their corners are equal. One with two equal corners would add a third and fourth face
/// to an edge of the surface, and a solid would no longer count as closed. It covers nothing, so it is left out.
fn triangles_of(geometry: &Geometry) -> Triangles<'_> {
    let Geometry { points, corners, .. } = geometry;
    let cut = simplices(geometry, corners);
    let positions = |triangle: &[u32; 3]| triangle.map(|point| points[point as usize]);
    let (mut triangles, collapsed): (Vec<[u32; 3]>, Vec<[u32; 3]>) =
        cut.as_deref().unwrap_or(corners).as_chunks().0.iter().partition(|triangle| {
            let [a, b, c] = positions(triangle);
            a != b && b != c && c != a
        });
    if !collapsed.is_empty() {
        // One that reaches beyond the surface is a shape of its own, such as a cone without a radius.
        let bounds = Bounds::around(triangles.iter().flat_map(positions));
        let is_inside = |point: &Vec3| bounds.is_some_and(|Bounds { min, max }| point.clamp(min, max) == *point);
        triangles.extend(collapsed.into_iter().filter(|triangle| !positions(triangle).iter().all(is_inside)));
    }
    Triangles { geometry, corners: triangles }
}

fn records(geometry: &Geometry, triangles: &[[u32; 3]], matrix: &DAffine3) -> Vec<u8> {
    let mirrors = matrix.matrix3.determinant() < 0.0;
    let mut bytes = vec![0; triangles.len() * TRIANGLE_BYTES];
    for (&[a, b, c], record) in triangles.iter().zip(bytes.chunks_exact_mut(TRIANGLE_BYTES)) {
        let triangle = if mirrors { [a, c, b] } else { [a, b, c] };
        let [a, b, c] = triangle.map(|point| matrix.transform_point3(geometry.position(point)));
        let normal = (b - a).cross(c - a).normalize_or_zero();
        // Adding zero turns -0 into 0, for readers that compare corners by their bytes.
        let vectors = [normal, a, b, c].map(|vector| (vector.as_vec3() + 0.0).clamp(Vec3::MIN, Vec3::MAX).to_array());
        LittleEndian::write_f32_into(vectors.as_flattened(), &mut record[..size_of_val(&vectors)]);
    }
    bytes
}
