//! Tests the guarantees that the module's documentation lists.

use std::fmt;
use std::ops::Deref;

use glam::{DMat3, Quat, Vec3};

use super::{
    Attribute, Clock, Geometry, Keys, MAX_DEPTH, Material, Mesh, Node, Primitive, Property, Scene, Topology, Track,
    largest_coordinate,
};

/// A scene that keeps every guarantee, and so can be written. It reads as a [`Scene`].
///
/// To change one, take it apart with [`into_inner`](Self::into_inner), and check it again with [`new`](Self::new).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckedScene(Scene);

impl CheckedScene {
    /// Checks a scene.
    pub fn new(scene: Scene) -> Result<Self, SceneError> {
        scene.check().map(|()| Self(scene))
    }

    /// Readers keep the guarantees as they build, so only a debug build spends time on testing them.
    /// Only the range of the numbers is up to the input, and a scene beyond it gives `None`.
    pub(crate) fn from_reader(scene: Scene) -> Option<Self> {
        if !scene.is_finite() {
            return None;
        }
        debug_assert_eq!(scene.check(), Ok(()));
        Some(Self(scene))
    }

    /// The scene, to be changed.
    pub fn into_inner(self) -> Scene {
        self.0
    }
}

impl Deref for CheckedScene {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.0
    }
}

/// The guarantee that a scene breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneError(&'static str);

impl fmt::Display for SceneError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl std::error::Error for SceneError {}

type Verdict = Result<(), SceneError>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(SceneError(otherwise)) }
}

impl Scene {
    /// Names the first guarantee that the scene breaks. Scenes from this crate's readers break none.
    pub fn check(&self) -> Result<(), SceneError> {
        self.clocks.iter().try_for_each(check_clock)?;
        self.materials.iter().try_for_each(|material| self.check_material(material))?;
        self.meshes.iter().try_for_each(|mesh| self.check_mesh(mesh))?;
        let mut pictures = self.environment.background.iter().flat_map(|background| &background.pictures);
        require(pictures.all(|(_, image)| image.index() < self.images.len()), "an image index is out of range")?;
        for root in &self.roots {
            self.check_node(root, 1)?;
        }
        require(self.is_finite(), "a point or a transform is not finite")
    }

    /// Whether every point and transform is within the range of 32-bit numbers, in world space too.
    pub(crate) fn is_finite(&self) -> bool {
        let reach_of = |mesh: &Mesh| {
            let reaches = mesh.primitives.iter().flat_map(|Primitive { geometry, .. }| {
                // glTF holds a morph target as its difference from the points.
                let at_rest = largest_coordinate(&geometry.points);
                geometry.targets.iter().map(move |target| at_rest + largest_coordinate(&target.points)).chain([at_rest])
            });
            reaches.max_by(f32::total_cmp).map_or(0.0, f64::from)
        };
        let reaches: Vec<f64> = self.meshes.iter().map(reach_of).collect();
        self.walk().all(|(node, world)| {
            let DMat3 { x_axis, y_axis, z_axis } = world.matrix3;
            let stretch = x_axis.abs() + y_axis.abs() + z_axis.abs();
            let reach = node.mesh.map_or(0.0, |mesh| reaches[mesh.index()]);
            let farthest = world.translation.abs() + stretch * reach;
            [farthest, stretch, node.transform.translation, node.transform.scale]
                .iter()
                .all(|numbers| numbers.as_vec3().is_finite())
        })
    }

    /// Tells whether the node, or any inside it, moves.
    fn check_node(&self, node: &Node, depth: usize) -> Result<bool, SceneError> {
        require(depth <= MAX_DEPTH, "nodes nest too deeply")?;
        require(node.transform.rotation.is_normalized(), "a rotation is not a unit quaternion")?;
        require(node.mesh.is_none_or(|mesh| mesh.index() < self.meshes.len()), "a mesh index is out of range")?;
        let is_axis = |axis: Vec3| axis == Vec3::ZERO || axis.is_normalized();
        require(node.billboard_axis.is_none_or(is_axis), "a billboard's axis is neither zero nor of unit length")?;
        let target_count = self.primitives(node).first().map_or(0, |primitive| primitive.geometry.targets.len());
        self.check_tracks(&node.tracks, |Track { property, keys, .. }| match property {
            Property::Translation | Property::Rotation | Property::Scale => true,
            Property::Shape => keys.values.iter().all(|&target| (0.0..target_count as f32).contains(&target)),
            Property::LightColor | Property::LightIntensity => node.light.is_some(),
            _ => false,
        })?;
        let mut moves = !node.tracks.is_empty();
        for child in &node.children {
            moves |= self.check_node(child, depth + 1)?;
        }
        let smallest = node.transform.scale.min_element();
        let has_scale_track = node.tracks.iter().any(|track| track.property == Property::Scale);
        require(smallest > 0.0 || moves && smallest == 0.0 || has_scale_track, "a scale is not positive")?;
        Ok(moves)
    }

    fn check_material(&self, material: &Material) -> Verdict {
        use Property::*;
        let colors = [material.color, material.ambient, material.specular, material.emissive];
        let numbers = colors.into_iter().flat_map(|color| color.to_array()).chain([material.alpha, material.shininess]);
        require(in_unit_range(numbers), "a material is outside 0 to 1")?;
        require(
            material.texture.is_none_or(|texture| texture.image.index() < self.images.len()),
            "an image index is out of range",
        )?;
        self.check_tracks(&material.tracks, |track| match track.property {
            Color | Emissive | Specular | Shininess | Alpha => in_unit_range(track.keys.values.iter().copied()),
            UvTranslation | UvRotation | UvScale | UvCenter => {
                material.uv_transform.is_some() && material.texture.is_some()
            }
            _ => false,
        })
    }

    fn check_tracks(&self, tracks: &[Track], fits_its_owner: impl Fn(&Track) -> bool) -> Verdict {
        let mut taken = rustc_hash::FxHashSet::default();
        for track in tracks {
            require(track.clock.index() < self.clocks.len(), "a clock index is out of range")?;
            require(fits_its_owner(track), "a track does not fit what it lies on")?;
            check_keys(&track.keys, track.property)?;
            // The clocks that run by themselves all play at once.
            let animation = (!self.clocks[track.clock].runs_by_itself).then_some(track.clock);
            require(taken.insert((track.property, animation)), "two tracks change one property at once")?;
        }
        Ok(())
    }

    fn check_mesh(&self, Mesh { primitives }: &Mesh) -> Verdict {
        require(!primitives.is_empty(), "a mesh is empty")?;
        for Primitive { geometry, material } in primitives {
            require(material.index() < self.materials.len(), "a material index is out of range")?;
            let Material { texture, missing_texture, .. } = &self.materials[*material];
            let pair_up =
                if geometry.uvs.is_some() { texture.is_some() || missing_texture.is_some() } else { texture.is_none() };
            require(pair_up, "a texture and its coordinates do not pair up")?;
            let has_same_targets = geometry.targets.len() == primitives[0].geometry.targets.len();
            require(has_same_targets, "the primitives of a mesh differ in their number of morph targets")?;
            check_geometry(geometry)?;
        }
        Ok(())
    }
}

fn check_clock(&Clock { cycle, phase, .. }: &Clock) -> Verdict {
    require((cycle as f32).is_normal() && cycle > 0.0 && (0.0..1.0).contains(&phase), "a clock has no usable cycle")
}

fn check_keys(Keys { fractions, values }: &Keys, property: Property) -> Verdict {
    let spans_cycle = fractions.first() == Some(&0.0) && fractions.last() == Some(&1.0);
    let rises = fractions.is_sorted() && fractions.windows(3).all(|three| three[0] < three[2]);
    require(spans_cycle && rises, "keys do not rise from 0 to 1")?;
    require(values.len() == fractions.len() * property.width(), "keys and their values do not pair up")?;
    require(values.iter().all(|value| value.is_finite()), "a key's value is not finite")?;
    let are_unit = || values.chunks(4).all(|value| Quat::from_slice(value).is_normalized());
    require(property != Property::Rotation || are_unit(), "a rotation is not a unit quaternion")
}

fn check_geometry(geometry: &Geometry) -> Verdict {
    require(geometry.ends.last() == Some(&(geometry.corners.len() as u32)), "elements do not cover the corners")?;
    require(geometry.elements().all(|e| e.len() >= geometry.topology.min_corners()), "an element is too short")?;
    let has_one_corner_each = geometry.ends.len() == geometry.corners.len();
    require(geometry.topology != Topology::Points || has_one_corner_each, "a lone point has several corners")?;
    let mut used = vec![false; geometry.points.len()];
    for &point in &geometry.corners {
        *used.get_mut(point as usize).ok_or(SceneError("a point index is out of range"))? = true;
    }
    require(!used.contains(&false), "a point is unused")?;
    let fit_points = |remainders: &Vec<Vec3>| {
        remainders.len() == geometry.points.len() && remainders.iter().all(|remainder| remainder.is_finite())
    };
    require(geometry.remainders.as_ref().is_none_or(fit_points), "points and their remainders do not pair up")?;
    let ids_fit = geometry.point_ids.as_ref().is_none_or(|ids| ids.len() == geometry.points.len());
    require(ids_fit, "points and their numbers do not pair up")?;
    require(geometry.normals.is_none() || geometry.topology == Topology::Faces, "lines or points have normals")?;
    check_attribute(geometry, &geometry.normals, |normal| normal.is_normalized())?;
    check_attribute(geometry, &geometry.uvs, |uv| uv.is_finite())?;
    check_attribute(geometry, &geometry.colors, |color| in_unit_range(color.to_array()))?;
    let normal_count = geometry.normals.as_ref().map_or(0, |normals| normals.values.len());
    let targets_fit = geometry.targets.iter().all(|target| {
        (target.points.len(), target.normals.len()) == (geometry.points.len(), normal_count)
            && target.points.iter().all(|point| point.is_finite())
            && target.normals.iter().all(|normal| normal.is_normalized())
    });
    require(targets_fit, "a morph target does not fit its geometry")
}

fn in_unit_range(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().all(|number| (0.0..=1.0).contains(&number))
}

fn check_attribute<T>(geometry: &Geometry, attribute: &Option<Attribute<T>>, valid: fn(&T) -> bool) -> Verdict {
    let Some(Attribute { values, indices }) = attribute else { return Ok(()) };
    require(values.iter().all(valid), "a normal, colour or texture coordinate is out of range")?;
    let fits = match indices {
        Some(indices) => {
            indices.len() == geometry.corners.len() && indices.iter().all(|&i| (i as usize) < values.len())
        }
        None => values.len() == geometry.points.len(),
    };
    require(fits, "an attribute does not fit its corners")
}
