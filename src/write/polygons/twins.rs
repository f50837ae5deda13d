//! Twins are two faces that lie back to back and look alike. Modellers doubled faces to have them seen from both sides,
//! but a ray tracer draws speckles where two faces coincide.

use glam::{Vec2, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shells::Shells;
use super::{Face, Surface, bits};
use crate::scene::{Attribute, Geometry, Material};

/// Leaves out one face of each pair of twins, unless that would open a solid.
pub(super) fn keep_one_of_each(surface: &mut Surface, coincident: &[usize], materials: &[Material]) {
    let is_double_sided =
        |face: &Face| materials[surface.mesh.primitives[face.primitive].material.index()].double_sided;
    let pairs = find_pairs(surface, coincident, is_double_sided);
    if pairs.is_empty() {
        return;
    }
    let shells = Shells::new(&surface.faces, &surface.points, surface.point_count);
    let shell_of: Vec<usize> = surface.faces.iter().map(|face| shells.of(surface.points[face.range.start])).collect();
    // A closed shell whose faces all have twins is only the inside of another.
    let paired: FxHashSet<usize> = pairs.as_flattened().iter().copied().collect();
    let single_faces = (0..shell_of.len()).filter(|face| !paired.contains(face) && !surface.faces[*face].is_left_out);
    let solids: FxHashSet<usize> =
        single_faces.map(|face| shell_of[face]).filter(|&shell| shells.is_closed(shell)).collect();
    for [first, second] in pairs {
        let (kept, left_out) = if shell_of[first] == shell_of[second] || !solids.contains(&shell_of[second]) {
            (first, second)
        } else if !solids.contains(&shell_of[first]) {
            (second, first)
        } else {
            continue;
        };
        surface.faces[kept].is_two_sided = !is_double_sided(&surface.faces[kept]);
        surface.faces[left_out].is_left_out = true;
    }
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

fn find_pairs(surface: &Surface, coincident: &[usize], is_double_sided: impl Fn(&Face) -> bool) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    let mut unpaired: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for &index in coincident {
        let face = &surface.faces[index];
        let material = surface.mesh.primitives[face.primitive].material;
        let front = corners_of(surface, face, is_double_sided(face));
        let back = from_least(front.iter().rev().copied().collect());
        let front = from_least(front);
        // A face without area has no front, and may be all that closes its solid.
        if front == back || front.windows(2).any(|edge| edge[0].position == edge[1].position) {
            continue;
        }
        match unpaired.get_mut(&(material, back)).and_then(Vec::pop) {
            Some(twin) => pairs.push([twin, index]),
            None => unpaired.entry((material, front)).or_default().push(index),
        }
    }
    pairs
}

/// Double-sided twins hide each other from either side, so only one-sided ones can have a different back to show.
fn corners_of(surface: &Surface, face: &Face, is_double_sided: bool) -> Vec<Corner> {
    let geometry = surface.geometry(face);
    let describe = |(at, position)| {
        let moving_point = (!geometry.targets.is_empty()).then(|| surface.points[at]);
        let mut described = Corner { position: bits(position), moving_point, ..Corner::default() };
        if !is_double_sided {
            let corner = surface.corners[at];
            described.uv = value_at::<Vec2>(&geometry.uvs, geometry, corner).map(bytemuck::cast);
            described.color = value_at::<Vec4>(&geometry.colors, geometry, corner).map(bytemuck::cast);
        }
        described
    };
    face.range.clone().zip(surface.positions(face)).map(describe).collect()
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
