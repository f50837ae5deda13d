//! The `f`, `l` and `p` records of one geometry.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::scene::{Geometry, Topology, Triangulator, area_vector, is_convex, is_flat};
use crate::write::text::Text;

pub(super) struct Elements<'g> {
    pub geometry: &'g Geometry,
    pub vertex_of: &'g [u32],
    pub vertex_numbers: &'g [u64],
    pub first_uv: u64,
    pub first_normal: u64,
    /// The first corners of the faces to turn over. If there are any, the normals are followed by their opposites.
    pub turned: &'g FxHashSet<usize>,
    pub triangulates: bool,
}

impl Elements<'_> {
    pub fn write(&self, corners: Range<usize>, text: &mut Text) {
        match self.geometry.topology {
            Topology::Points => self.record("p", corners, self.first_normal, text),
            Topology::Lines => {
                // Older Blenders read only the first segment of a longer line.
                for end in corners.skip(1) {
                    self.record("l", [end - 1, end], self.first_normal, text);
                }
            }
            Topology::Faces => self.face(corners, text),
        }
    }

    fn face(&self, corners: Range<usize>, text: &mut Text) {
        let points = &self.geometry.points;
        let face = &self.geometry.corners[corners.clone()];
        let is_turned = self.turned.contains(&corners.start);
        let first_normal = if is_turned { self.first_normal_when_turned(&corners) } else { self.first_normal };
        if !self.triangulates && is_convex(points, face) && is_flat(points, face) {
            if is_turned {
                self.polygon(corners.rev(), first_normal, text);
            } else {
                self.polygon(corners, first_normal, text);
            }
            return;
        }
        Triangulator::default().triangulate(points, face, |[a, b, c]| {
            let triangle = if is_turned { [a, c, b] } else { [a, b, c] };
            self.polygon(triangle.iter().map(|corner| corners.start + corner), first_normal, text);
        });
    }

    /// Normals that followed the wrong winding turn with the face. The file's own often point outwards already.
    fn first_normal_when_turned(&self, corners: &Range<usize>) -> u64 {
        let Geometry { points, corners: point_of, normals: Some(normals), .. } = self.geometry else { return 0 };
        let normal = normals.values[normals.indices(point_of)[corners.start] as usize];
        let follows_winding = area_vector(points, &point_of[corners.clone()]).dot(normal.as_dvec3()) > 0.0;
        self.first_normal + if follows_winding { normals.values.len() as u64 } else { 0 }
    }

    /// Blender drops a whole face that uses a vertex twice. A corner that only repeats the next is left out, and so is a
    /// face that then has no area.
    fn polygon(&self, corners: impl Iterator<Item = usize> + Clone, first_normal: u64, text: &mut Text) {
        let edges = corners.clone().zip(corners.cycle().skip(1));
        let kept = edges.filter(|&(from, to)| self.vertex_number(from) != self.vertex_number(to)).map(|(from, _)| from);
        if kept.clone().nth(2).is_some() {
            self.record("f", kept, first_normal, text);
        }
    }

    fn vertex_number(&self, corner: usize) -> u64 {
        self.vertex_numbers[self.vertex_of[corner] as usize]
    }

    fn record(&self, keyword: &str, corners: impl IntoIterator<Item = usize>, first_normal: u64, text: &mut Text) {
        let Geometry { corners: point_of, uvs, normals, .. } = self.geometry;
        text.put(keyword);
        for corner in corners {
            text.put(" ").integer(self.vertex_number(corner));
            if let Some(uvs) = uvs {
                text.put("/").integer(self.first_uv + u64::from(uvs.indices(point_of)[corner]));
            }
            if let Some(normals) = normals {
                let slashes = if uvs.is_some() { "/" } else { "//" };
                text.put(slashes).integer(first_normal + u64::from(normals.indices(point_of)[corner]));
            }
        }
        text.put("\n");
    }
}
