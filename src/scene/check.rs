//! Tests the guarantees that the module's documentation lists.

use glam::Vec3;

use super::{Attribute, Bounds, Geometry, MAX_DEPTH, Material, Mesh, Node, Primitive, Scene, Topology};

type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Scene {
    /// Names the first guarantee that the scene breaks. Scenes from this crate's readers break none.
    pub fn check(&self) -> Result<(), &'static str> {
        self.roots.iter().try_for_each(|root| self.check_node(root, 1))?;
        self.materials.iter().try_for_each(|material| self.check_material(material))?;
        self.meshes.iter().try_for_each(|mesh| {
            require(!mesh.primitives.is_empty(), "a mesh is empty")?;
            mesh.primitives.iter().try_for_each(|primitive| self.check_primitive(primitive))
        })?;
        require(self.is_finite(), "a point or a transform is not finite")
    }

    /// Whether every point and transform is within the range of 32-bit numbers, in world space too.
    pub(crate) fn is_finite(&self) -> bool {
        let mesh_bounds = |mesh: &Mesh| {
            let points = || mesh.primitives.iter().flat_map(|primitive| &primitive.geometry.points).copied();
            Bounds::around(points()).filter(|_| points().all(Vec3::is_finite))
        };
        let bounds: Vec<_> = self.meshes.iter().map(mesh_bounds).collect();
        self.walk().all(|(node, world)| {
            let fits = |corner: Vec3| world.transform_point3(corner.as_dvec3()).as_vec3().is_finite();
            [world, node.transform.matrix()].iter().all(|matrix| matrix.as_affine3a().is_finite())
                && node.mesh.is_none_or(|mesh| bounds[mesh].is_some_and(|bounds| bounds.corners().all(fits)))
        })
    }

    fn check_node(&self, node: &Node, depth: usize) -> Verdict {
        require(depth <= MAX_DEPTH, "nodes nest too deeply")?;
        require(node.transform.scale.min_element() > 0.0, "a scale is not positive")?;
        require(node.transform.rotation.is_normalized(), "a rotation is not a unit quaternion")?;
        require(node.mesh.is_none_or(|mesh| mesh < self.meshes.len()), "a mesh index is out of range")?;
        node.children.iter().try_for_each(|child| self.check_node(child, depth + 1))
    }

    fn check_material(&self, material: &Material) -> Verdict {
        let colors = [material.color, material.ambient, material.specular, material.emissive];
        let numbers = colors.into_iter().flat_map(|color| color.to_array()).chain([material.alpha, material.shininess]);
        require(in_unit_range(numbers), "a material is outside 0 to 1")?;
        require(
            material.texture.is_none_or(|texture| texture.image < self.images.len()),
            "an image index is out of range",
        )
    }

    fn check_primitive(&self, Primitive { geometry, material }: &Primitive) -> Verdict {
        let material = self.materials.get(*material).ok_or("a material index is out of range")?;
        require(material.texture.is_some() == geometry.uvs.is_some(), "a texture and its coordinates do not pair up")?;
        require(geometry.ends.last() == Some(&(geometry.corners.len() as u32)), "elements do not cover the corners")?;
        require(geometry.elements().all(|e| e.len() >= geometry.topology.min_corners()), "an element is too short")?;
        let mut used = vec![false; geometry.points.len()];
        for &point in &geometry.corners {
            *used.get_mut(point as usize).ok_or("a point index is out of range")? = true;
        }
        require(!used.contains(&false), "a point is unused")?;
        require(geometry.normals.is_none() || geometry.topology == Topology::Faces, "lines or points have normals")?;
        check_attribute(geometry, &geometry.normals, |normal| normal.is_normalized())?;
        check_attribute(geometry, &geometry.uvs, |uv| uv.is_finite())?;
        check_attribute(geometry, &geometry.colors, |color| in_unit_range(color.to_array()))
    }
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
