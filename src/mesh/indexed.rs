//! Makes a shape from an indexed set, with its normals, texture coordinates and colours.

use glam::{DVec3, Vec2, Vec3};

use super::index_list::{Binding, IndexList, Repairs, Split};
use super::{Shape, compact, default_uvs, normals};
use crate::scene::far::{Extent, is_far};
use crate::scene::{Attribute, Geometry, Topology};

/// Faces, lines or points, with all that is bound to them.
pub(crate) struct IndexedSet<'s> {
    pub elements: IndexList<'s>,
    /// The elements' points in 64 bits, if any of them is far.
    pub exact_points: Option<&'s [DVec3]>,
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
        let sound = elements.split_if_sound();
        let normals =
            bind(&elements, sound.as_ref(), Some(self.normals).filter(|_| has_faces), &mut flaws.too_few_normals);
        let uvs = bind(&elements, sound.as_ref(), self.uvs, &mut flaws.too_few_uvs);
        let slots = self.colors.filter(|&(binding, _)| !matches!(binding, Binding::Overall)).map(|(binding, count)| {
            let bound = elements.bind(binding, sound.as_ref());
            // One colour for all the faces is a common way to write an overall colour.
            flaws.too_few_colors = count > 1 && !bound.fits(count);
            bound.indices
        });
        let Split { corners, ends } = sound.unwrap_or_else(|| {
            let repaired;
            (repaired, flaws.repairs) = elements.repair();
            repaired
        });
        let mut geometry = Geometry { corners, ends, ..Geometry::new(elements.topology) };
        // Making the normals is when a large mesh takes the most memory.
        drop(elements.index);
        compact::keep_used_points(&mut geometry, elements.points);
        let origin = self.exact_points.map_or(DVec3::ZERO, |exact| restore_detail(&mut geometry, exact));
        geometry.normals = match normals {
            _ if geometry.ends.is_empty() || !has_faces => None,
            Some(values) => {
                let mut normals = values.into_attribute(&geometry);
                normals.values.iter_mut().for_each(|normal| *normal = unit_or_zero(*normal));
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
        let uvs = uvs.map(|values| values.into_attribute(&geometry));
        geometry.uvs = uvs.or_else(|| self.uvs.and_then(|_| default_uvs(&geometry.points)));
        (Shape { geometry, slots, origin }, flaws)
    }
}

/// Gives the points their `exact` positions if any that is used is far, and returns the origin that they then have.
fn restore_detail(geometry: &mut Geometry, exact: &[DVec3]) -> DVec3 {
    let points = 0..geometry.points.len() as u32;
    let used: Vec<DVec3> = points.map(|point| exact[geometry.point_id(point) as usize]).collect();
    if !used.iter().copied().any(is_far) {
        return DVec3::ZERO;
    }
    let origin = Extent::around(used.iter().copied()).origin(DVec3::ZERO, 1.0);
    geometry.set_positions(used.into_iter().map(|position| position - origin));
    origin
}

/// A list of values, tied to a set's corners.
enum BoundValues<'v, T> {
    /// It has a value for each of the set's points.
    PerPoint(&'v [T]),
    /// It comes with the index of each corner's value.
    Indexed(&'v [T], Vec<u32>),
}

impl<T: Copy> BoundValues<'_, T> {
    fn into_attribute(self, geometry: &Geometry) -> Attribute<T> {
        match (self, &geometry.point_ids) {
            (Self::PerPoint(values), None) => Attribute::per_point(values[..geometry.points.len()].to_vec()),
            (Self::PerPoint(values), Some(ids)) => Attribute::per_point(compact::gather(values, ids)),
            (Self::Indexed(values, indices), _) => {
                let (values, indices) = compact::compact(values, indices);
                Attribute::indexed(values, indices, geometry)
            }
        }
    }
}

/// Ties a list to the corners, if it has any values, and enough for every corner.
fn bind<'v, T>(
    elements: &IndexList,
    sound: Option<&Split>,
    list: Option<(Binding, &'v [T])>,
    too_few: &mut bool,
) -> Option<BoundValues<'v, T>> {
    let (binding, values) = list.filter(|(_, values)| !values.is_empty())?;
    if matches!(binding, Binding::PerPoint([])) && values.len() >= elements.points.len() {
        return Some(BoundValues::PerPoint(values));
    }
    let bound = elements.bind(binding, sound);
    *too_few = !bound.fits(values.len());
    (!*too_few).then_some(BoundValues::Indexed(values, bound.indices))
}

fn unit_or_zero(normal: Vec3) -> Vec3 {
    // Single precision is quicker, and will do unless the normal is tiny or huge.
    let length_squared = normal.length_squared();
    if length_squared.is_normal() {
        normal / length_squared.sqrt()
    } else {
        normal.as_dvec3().normalize_or_zero().as_vec3()
    }
}

fn replace_null_normals(Attribute { values, indices }: &mut Attribute<Vec3>, geometry: &Geometry, crease_angle: f32) {
    let generated = normals::generate(geometry, crease_angle);
    let stand_ins = generated.indices(&geometry.corners).iter().map(|&index| generated.values[index as usize]);
    for (&index, stand_in) in indices.as_ref().unwrap_or(&geometry.corners).iter().zip(stand_ins) {
        values[index as usize] = values[index as usize].normalize_or(stand_in);
    }
}
