//! The box, sphere, cone and cylinder, centred on the origin. Each corner's slot is the number of its part.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{Shape, compact};
use crate::scene::{Attribute, Geometry, Topology};

/// A solid that fits the box from -1 to 1, with the parts of it that are drawn. Any other size is this one scaled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Solid {
    /// Its parts are the faces towards +Z, -Z, -X, +X, +Y and -Y.
    Box,
    Sphere,
    /// Its parts are the side and the bottom.
    Cone {
        parts: [bool; 2],
    },
    /// Its parts are the side, the top and the bottom.
    Cylinder {
        parts: [bool; 3],
    },
}

impl Solid {
    /// Whether a part is left out, so that the inside can be seen.
    pub fn is_open(self) -> bool {
        match self {
            Self::Box | Self::Sphere => false,
            Self::Cone { parts } => parts.contains(&false),
            Self::Cylinder { parts } => parts.contains(&false),
        }
    }

    /// `segments` is the number of sides that stand for a circle.
    pub fn shape(self, segments: u32) -> Shape {
        let faces = Faces::new(segments);
        match self {
            Self::Box => cuboid(faces),
            Self::Sphere => sphere(faces),
            Self::Cone { parts } => cone(faces, parts),
            Self::Cylinder { parts } => cylinder(faces, parts),
        }
    }
}

/// The scale that gives a cone or a cylinder this radius and height.
pub(crate) fn round_scale(radius: f32, height: f32) -> Vec3 {
    Vec3::new(radius, height / 2.0, radius)
}

fn cuboid(mut solid: Faces) -> Shape {
    const X: Vec3 = Vec3::X;
    const Y: Vec3 = Vec3::Y;
    const Z: Vec3 = Vec3::Z;
    let signs = |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    solid.geometry.points.extend((0..8).map(signs));
    for (part, (right, up)) in (0..).zip([(X, Y), (-X, Y), (Z, Y), (-Z, Y), (X, -Z), (X, Z)]) {
        let normal = right.cross(up);
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
            let direction = normal + right * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0);
            solid.vertex(direction.cmpgt(Vec3::ZERO).bitmask(), normal, uv)
        });
        solid.face(part, corners);
    }
    solid.finish(&[true; 6])
}

fn sphere(mut solid: Faces) -> Shape {
    let bands = solid.segments.div_ceil(2);
    let ring = |band: u32| {
        let v = band as f32 / bands as f32;
        let outward = Vec2::new(if band.is_multiple_of(bands) { 0.0 } else { (v * PI).sin() }, -(v * PI).cos());
        Ring { at: outward, outward, v, is_tip: outward.x == 0.0 }
    };
    solid.lathe(&(0..=bands).map(ring).collect::<Vec<_>>());
    solid.finish(&[true])
}

fn cone(mut solid: Faces, parts: [bool; 2]) -> Shape {
    let outward = Vec2::new(2.0, 1.0).normalize();
    solid.lathe(&[
        Ring { at: Vec2::new(1.0, -1.0), outward, v: 0.0, is_tip: false },
        Ring { at: Vec2::Y, outward, v: 1.0, is_tip: true },
    ]);
    solid.cap(1, 0, -1.0);
    solid.finish(&parts)
}

fn cylinder(mut solid: Faces, parts: [bool; 3]) -> Shape {
    let ring = |v: f32| Ring { at: Vec2::new(1.0, 2.0 * v - 1.0), outward: Vec2::X, v, is_tip: false };
    solid.lathe(&[ring(0.0), ring(1.0)]);
    solid.cap(1, solid.segments, 1.0);
    solid.cap(2, 0, -1.0);
    solid.finish(&parts)
}

/// A point of an outline that is turned about Y, as a distance from the axis and a height.
struct Ring {
    at: Vec2,
    outward: Vec2,
    v: f32,
    is_tip: bool,
}

/// Turns anticlockwise seen from above, from the back (-Z), as textures wrap.
fn around(segment: f32, segments: u32, profile: Vec2) -> Vec3 {
    let (sin, cos) = (segment / segments as f32 * TAU).sin_cos();
    Vec3::new(-sin * profile.x, profile.y, -cos * profile.x)
}

/// The faces of a solid, while they are being made.
struct Faces {
    segments: u32,
    geometry: Geometry,
    /// The point, normal and texture coordinate of each vertex.
    vertices: Vec<(u32, Vec3, Vec2)>,
    vertex_of_corner: Vec<u32>,
    part_of_corner: Vec<u32>,
}

impl Faces {
    fn new(segments: u32) -> Self {
        Self {
            segments,
            geometry: Geometry::new(Topology::Faces),
            vertices: Vec::new(),
            vertex_of_corner: Vec::new(),
            part_of_corner: Vec::new(),
        }
    }

    fn vertex(&mut self, point: u32, normal: Vec3, uv: Vec2) -> u32 {
        self.vertices.push((point, normal, uv));
        self.vertices.len() as u32 - 1
    }

    fn face(&mut self, part: u32, vertices: impl IntoIterator<Item = u32>) {
        let start = self.vertex_of_corner.len();
        self.vertex_of_corner.extend(vertices);
        self.geometry.push(self.vertex_of_corner[start..].iter().map(|&vertex| self.vertices[vertex as usize].0));
        self.part_of_corner.resize(self.vertex_of_corner.len(), part);
    }

    /// Makes part 0 from rings, lowest first.
    fn lathe(&mut self, rings: &[Ring]) {
        let segments = self.segments;
        for ring in rings {
            let first = self.geometry.points.len() as u32;
            let count = if ring.is_tip { 1 } else { segments };
            self.geometry.points.extend((0..count).map(|segment| around(segment as f32, segments, ring.at)));
            for segment in 0..=segments {
                // A tip has a vertex for each triangle, in the middle of its segment.
                let turn = segment as f32 + if ring.is_tip { 0.5 } else { 0.0 };
                self.vertex(
                    first + segment % count,
                    around(turn, segments, ring.outward),
                    Vec2::new(turn / segments as f32, ring.v),
                );
            }
        }
        for (band, pair) in (0..).zip(rings.windows(2)) {
            for low in (0..segments).map(|segment| band * (segments + 1) + segment) {
                let high = low + segments + 1;
                let unless_tip = |ring: &Ring, vertex| (!ring.is_tip).then_some(vertex);
                let corners = [Some(low), unless_tip(&pair[0], low + 1), unless_tip(&pair[1], high + 1), Some(high)];
                self.face(0, corners.into_iter().flatten());
            }
        }
    }

    /// Closes the ring that starts at `first_point` with a disc that faces up (1) or down (-1).
    fn cap(&mut self, part: u32, first_point: u32, up: f32) {
        let segments = self.segments;
        let mut corners: Vec<_> = (0..segments)
            .map(|segment| {
                let rim = around(segment as f32, segments, Vec2::X);
                self.vertex(first_point + segment, Vec3::Y * up, Vec2::new(rim.x, -up * rim.z) / 2.0 + 0.5)
            })
            .collect();
        if up < 0.0 {
            corners.reverse();
        }
        self.face(part, corners);
    }

    fn finish(self, parts: &[bool]) -> Shape {
        let Self { mut geometry, vertices, vertex_of_corner, part_of_corner, .. } = self;
        let (normals, uvs) = vertices.into_iter().map(|(_, normal, uv)| (normal, uv)).unzip();
        geometry.normals = Some(Attribute { values: normals, indices: Some(vertex_of_corner.clone()) });
        geometry.uvs = Some(Attribute { values: uvs, indices: Some(vertex_of_corner) });
        if !parts.contains(&false) {
            return Shape { slots: Some(part_of_corner), ..geometry.into() };
        }
        let is_wanted = |&face: &u32| parts[part_of_corner[geometry.element(face as usize).start] as usize];
        let faces: Vec<u32> = (0..geometry.ends.len() as u32).filter(is_wanted).collect();
        Shape {
            slots: Some(compact::pick(&geometry, &faces, &part_of_corner)),
            ..compact::select(&geometry, &faces).into()
        }
    }
}
