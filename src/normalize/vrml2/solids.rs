//! Box, Sphere, Cone and Cylinder.

use glam::Vec3;

use super::geometry::SizedSolid;
use super::nodes;
use super::prototypes::ResolvedNode;
use crate::mesh::solids::{Solid, round_scale};
use crate::normalize::diagnostics::Diagnostics;
use crate::report::Result;

pub(super) fn cuboid(node: ResolvedNode, diagnostics: &mut Diagnostics) -> Result<SizedSolid> {
    let fields = nodes::Box::read(node)?;
    let size = fields.size.to_array().map(|side| diagnostics.positive_size(side, node.place()));
    Ok(SizedSolid { solid: Solid::Box, scale: Vec3::from(size) / 2.0, double_sided: !fields.solid })
}

pub(super) fn cube(node: ResolvedNode, diagnostics: &mut Diagnostics) -> Result<SizedSolid> {
    let fields = nodes::Cube::read(node)?;
    let size = [fields.width, fields.height, fields.depth].map(|side| diagnostics.positive_size(side, node.place()));
    Ok(SizedSolid { solid: Solid::Box, scale: Vec3::from(size) / 2.0, double_sided: false })
}

pub(super) fn sphere(node: ResolvedNode, diagnostics: &mut Diagnostics) -> Result<SizedSolid> {
    let fields = nodes::Sphere::read(node)?;
    let radius = diagnostics.positive_size(fields.radius, node.place());
    Ok(SizedSolid { solid: Solid::Sphere, scale: Vec3::splat(radius), double_sided: !fields.solid })
}

pub(super) fn cone(node: ResolvedNode, diagnostics: &mut Diagnostics) -> Result<SizedSolid> {
    let fields = nodes::Cone::read(node)?;
    let radius = diagnostics.positive_size(fields.bottom_radius, node.place());
    let height = diagnostics.positive_size(fields.height, node.place());
    let solid = Solid::Cone { parts: [fields.side, fields.bottom] };
    Ok(SizedSolid { solid, scale: round_scale(radius, height), double_sided: !fields.solid })
}

pub(super) fn cylinder(node: ResolvedNode, diagnostics: &mut Diagnostics) -> Result<SizedSolid> {
    let fields = nodes::Cylinder::read(node)?;
    let radius = diagnostics.positive_size(fields.radius, node.place());
    let height = diagnostics.positive_size(fields.height, node.place());
    let solid = Solid::Cylinder { parts: [fields.side, fields.top, fields.bottom] };
    Ok(SizedSolid { solid, scale: round_scale(radius, height), double_sided: !fields.solid })
}
