//! Twins are faces that lie on each other and look alike. Modellers put them back to back to have a face seen from both
//! sides, but a ray tracer draws speckles where faces coincide.

use glam::{Vec2, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Face, PolygonMesh, bits};
use crate::scene::{Attribute, Geometry, Material};

#[derive(Clone, Copy)]
struct Twin {
    face: usize,
    /// Twins that differ in this lie back to back.
    is_reversed: bool,
}

/// Leaves out all but one face of each group of twins, unless that would open a solid.
pub(super) fn keep_one_of_each(polygons: &mut PolygonMesh, coincident: &[usize], materials: &[Material]) {
    let mesh = polygons.mesh;
    let is_double_sided = |face: &Face| materials[mesh.primitives[face.primitive].material.index()].double_sided;
    let groups = find_groups(polygons, coincident, is_double_sided);
    if groups.is_empty() {
        return;
    }
    let shells = polygons.shells();
    let shell_of: Vec<usize> = polygons.faces.iter().map(|face| shells.of(polygons.points[face.range.start])).collect();
    let copies = copied_shells(&polygons.faces, &groups, &shell_of);
    let is_in_solid = |twin: &Twin| shells.is_closed(shell_of[twin.face]) && !copies.contains(&shell_of[twin.face]);
    for group in groups {
        let kept = group.iter().copied().find(is_in_solid).unwrap_or(group[0]);
        let needs_a_back = !is_double_sided(&polygons.faces[kept.face]);
        for twin in group {
            if twin.face != kept.face && (shell_of[twin.face] == shell_of[kept.face] || !is_in_solid(&twin)) {
                polygons.faces[twin.face].is_left_out = true;
                polygons.faces[kept.face].is_two_sided |= needs_a_back && twin.is_reversed != kept.is_reversed;
            }
        }
    }
}

/// The shells whose faces all have twins in one earlier shell, as the inside of a solid does.
fn copied_shells(faces: &[Face], groups: &[Vec<Twin>], shell_of: &[usize]) -> FxHashSet<usize> {
    let mut sizes: FxHashMap<usize, usize> = FxHashMap::default();
    for (face, &shell) in faces.iter().zip(shell_of) {
        *sizes.entry(shell).or_default() += usize::from(!face.is_left_out);
    }
    let mut shared: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    for group in groups {
        for twin in &group[1..] {
            *shared.entry((shell_of[twin.face], shell_of[group[0].face])).or_default() += 1;
        }
    }
    shared.into_iter().filter(|((shell, _), count)| sizes[shell] == *count).map(|((shell, _), _)| shell).collect()
}

/// What must be equal at the corners of twins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Corner {
    position: [u32; 3],
    /// In a mesh that changes shape, two points may be in one place only while it is at rest.
    moving_point: Option<u32>,
    uv: Option<[u32; 2]>,
    color: Option<[u32; 4]>,
}

/// Each group has two faces or more, in the mesh's order.
fn find_groups(
    polygons: &PolygonMesh,
    coincident: &[usize],
    is_double_sided: impl Fn(&Face) -> bool,
) -> Vec<Vec<Twin>> {
    let mut groups: FxHashMap<_, Vec<Twin>> = FxHashMap::default();
    for &index in coincident {
        let face = &polygons.faces[index];
        let front = from_least(corners_of(polygons, face, is_double_sided(face)));
        let back = from_least(front.iter().rev().copied().collect());
        // A face without area has no front, and may be all that closes its solid.
        if front == back || front.windows(2).any(|edge| edge[0].position == edge[1].position) {
            continue;
        }
        let twin = Twin { face: index, is_reversed: back < front };
        groups.entry((polygons.mesh.primitives[face.primitive].material, front.min(back))).or_default().push(twin);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// Double-sided twins hide each other from either side, so only one-sided ones can have a different back to show.
fn corners_of(polygons: &PolygonMesh, face: &Face, is_double_sided: bool) -> Vec<Corner> {
    let geometry = polygons.geometry(face);
    let describe = |(at, position)| {
        let moving_point = (!geometry.targets.is_empty()).then(|| polygons.points[at]);
        let mut described = Corner { position: bits(position), moving_point, ..Corner::default() };
        if !is_double_sided {
            let corner = polygons.corners[at];
            described.uv = value_at::<Vec2>(&geometry.uvs, geometry, corner).map(bytemuck::cast);
            described.color = value_at::<Vec4>(&geometry.colors, geometry, corner).map(bytemuck::cast);
        }
        described
    };
    face.range.clone().zip(polygons.positions(face)).map(describe).collect()
}

fn value_at<T: Copy>(attribute: &Option<Attribute<T>>, geometry: &Geometry, corner: u32) -> Option<T> {
    let attribute = attribute.as_ref()?;
    Some(attribute.values[attribute.indices(&geometry.corners)[corner as usize] as usize])
}

/// The same outline, whichever corner the file starts it at.
fn from_least(mut corners: Vec<Corner>) -> Vec<Corner> {
    let least = (0..corners.len()).min_by_key(|&index| corners[index]).unwrap_or(0);
    corners.rotate_left(least);
    corners
}
