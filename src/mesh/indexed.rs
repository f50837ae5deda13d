//! Makes a shape from an indexed set, with its normals, texture coordinates and colours.

use glam::{Vec2, Vec3};

use super::index_list::{Binding, IndexList, Repairs};
use super::{Shape, compact, default_uvs, normals};
use crate::scene::{Attribute, Geometry, Topology};

/// Faces, lines or points, with all that is bound to them.
pub(crate) struct IndexedSet<'s> {
    pub elements: IndexList<'s>,
    /// How colours are bound, and how many there are.
    pub colors: Option<(Binding<'s>, usize)>,
    pub normals: (Binding<'s>, &'s [Vec3]),
    /// None if there is no texture.
    pub uvs: Option<(Binding<'s>, &'s [Vec2])>,
    pub crease_angle: f32,
    pub double_sided: bool,
}

/// What was wrong with a set.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Flaws {
    pub too_few_normals: bool,
    pub too_few_uvs: bool,
    pub too_few_colors: bool,
    pub null_normal: bool,
    pub repairs: Repairs,
}

/// The `coordIndex` of lone points.
pub(crate) fn point_index(points: std::ops::Range<usize>) -> Vec<i32> {
    points.flat_map(|point| [point as i32, -1]).collect()
}

impl IndexedSet<'_> {
    pub fn into_shape(self) -> (Shape, Flaws) {
        let Self { elements, crease_angle, double_sided, .. } = self;
        let mut flaws = Flaws::default();
        let has_faces = elements.topology == Topology::Faces;
        let normals = bind(&elements, Some(self.normals).filter(|_| has_faces), &mut flaws.too_few_normals);
        let uvs = bind(&elements, self.uvs, &mut flaws.too_few_uvs);
        let slots = self.colors.filter(|&(binding, _)| !matches!(binding, Binding::Overall)).map(|(binding, count)| {
            let bound = elements.bind(binding);
            // One colour for all the faces is a common way to write an overall colour.
            flaws.too_few_colors = count > 1 && !bound.fits(count);
            bound.indices
        });
        let mut geometry;
        (geometry, flaws.repairs) = elements.into_geometry();
        geometry.normals = match normals {
            _ if geometry.ends.is_empty() || !has_faces => None,
            Some((values, indices)) => {
                let mut normals = Attribute::indexed(values, indices, &geometry);
                normals.values.iter_mut().for_each(|normal| *normal = normal.as_dvec3().normalize_or_zero().as_vec3());
                flaws.null_normal = normals.values.contains(&Vec3::ZERO);
                if flaws.null_normal {
                    replace_null_normals(&mut normals, &geometry, crease_angle);
                }
                Some(normals)
            }
            // Flat faces need no normals, and without them they keep sharing their vertices in glTF. But Blender drops
            // one of two faces on the same vertices, which leaves a hole if each is seen from one side only.
            None if crease_angle <= 0.0 && (double_sided || !normals::has_twin_faces(&geometry)) => None,
            None => Some(normals::generate(&geometry, crease_angle)),
        };
        let uvs = uvs.map(|(values, indices)| Attribute::indexed(values, indices, &geometry));
        geometry.uvs = uvs.or_else(|| self.uvs.and_then(|_| default_uvs(&geometry.points)));
        (Shape { slots, ..geometry.into() }, flaws)
    }
}

/// The values that are used and each corner's index into them, if there are any, and enough for every corner.
fn bind<T: Copy>(
    elements: &IndexList,
    list: Option<(Binding, &[T])>,
    too_few: &mut bool,
) -> Option<(Vec<T>, Vec<u32>)> {
    let (binding, values) = list.filter(|(_, values)| !values.is_empty())?;
    let bound = elements.bind(binding);
    *too_few = !bound.fits(values.len());
    (!*too_few).then(|| compact::compact(values, bound.indices))
}

fn replace_null_normals(Attribute { values, indices }: &mut Attribute<Vec3>, geometry: &Geometry, crease_angle: f32) {
    let generated = normals::generate(geometry, crease_angle);
    let stand_ins = generated.indices(&geometry.corners).iter().map(|&index| generated.values[index as usize]);
    for (&index, stand_in) in indices.as_ref().unwrap_or(&geometry.corners).iter().zip(stand_ins) {
        values[index as usize] = values[index as usize].normalize_or(stand_in);
    }
}
