//! How the formats treat [far geometry](crate::scene::far): text keeps its digits, and 32 bits may bend it.

use glam::{DAffine3, DVec3};

use super::Losses;
use super::text::Text;
pub(super) use crate::scene::far::is_far;
use crate::scene::{Geometry, Scene, Topology};

/// A point is bent if it moves by more than this share of its shortest edge.
const MOST_SHIFT: f64 = 0.01;

/// Whether what this matrix places lies far away, by the world's unit or by its own smaller one.
pub(super) fn is_placed_far(world: &DAffine3) -> bool {
    let unit = world.matrix3.determinant().abs().cbrt().min(1.0);
    is_far(world.translation / unit)
}

/// Writes a point, moved by `origin`, with the digits that it needs. Each number comes after a space.
#[inline]
pub(super) fn put_point<'t>(text: &'t mut Text, geometry: &Geometry, point: u32, origin: DVec3) -> &'t mut Text {
    if geometry.remainders.is_none() && origin == DVec3::ZERO {
        return text.floats(geometry.points[point as usize]);
    }
    put_position(text, origin + geometry.position(point))
}

fn put_position(text: &mut Text, position: DVec3) -> &mut Text {
    /// A point and its remainder hold a few more, which are only noise.
    const DIGITS: i32 = 13;
    if !is_far(position) && position.as_vec3().as_dvec3() == position {
        return text.floats(position.as_vec3());
    }
    let whole_digits = position.abs().max_element().log10().floor() as i32 + 1;
    let scale = 10_f64.powi((DIGITS - whole_digits).clamp(0, 22));
    text.doubles((position * scale).round() / scale)
}

impl Losses {
    /// For a format that has 32-bit points, and places each mesh by a matrix.
    pub(super) fn add_bent_meshes(&mut self, format: &str, scene: &Scene) {
        let geometries = scene.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.geometry);
        let far = geometries.filter(|geometry| geometry.remainders.is_some());
        self.add_bent(format, far.filter(|geometry| is_bent(geometry, &DAffine3::IDENTITY)).count());
    }

    /// For a format that has only faces, with 32-bit points in world space, moved by `to_output`.
    pub(super) fn add_bent_faces(&mut self, format: &str, scene: &Scene, to_output: DAffine3) {
        let mut count = 0;
        for (node, world) in scene.walk() {
            let geometries = scene.primitives(node).iter().map(|primitive| &primitive.geometry);
            let faces = geometries.filter(|geometry| geometry.topology == Topology::Faces);
            let far = faces.filter(|geometry| geometry.remainders.is_some() || is_placed_far(&world));
            count += far.filter(|geometry| is_bent(geometry, &(to_output * world))).count();
        }
        self.add_bent(format, count);
    }

    fn add_bent(&mut self, format: &str, count: usize) {
        let message = format!(
            "{format} has only 32-bit numbers, which bend a shape that lies far from the origin; OBJ and VRML keep its detail"
        );
        self.add(&message, count);
    }
}

/// Whether rounding to 32 bits, after `matrix`, bends any point. Lone points count as joined in their order.
fn is_bent(geometry: &Geometry, matrix: &DAffine3) -> bool {
    let place = |point: u32| matrix.transform_point3(geometry.position(point));
    let shift = |position: DVec3| position.distance(position.as_vec3().as_dvec3());
    let is_edge_bent = |from: u32, to: u32| {
        let [from, to] = [from, to].map(place);
        from != to && shift(from).max(shift(to)) > MOST_SHIFT * from.distance(to)
    };
    let is_path_bent = |path: &[u32]| path.windows(2).any(|edge| is_edge_bent(edge[0], edge[1]));
    let mut elements = geometry.elements().map(|element| &geometry.corners[element]);
    match geometry.topology {
        Topology::Points => is_path_bent(&geometry.corners),
        Topology::Lines => elements.any(is_path_bent),
        Topology::Faces => elements.any(|face| is_path_bent(face) || is_edge_bent(face[face.len() - 1], face[0])),
    }
}
