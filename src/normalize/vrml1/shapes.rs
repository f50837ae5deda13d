//! Draws a shape under the state that is in force.

use glam::{DAffine3, Vec3};

use super::materials::{self, Palettes};
use super::nodes::{self, Kind};
use super::sets::{self, HomogeneousPoints, SetStyle};
use super::state::{BindingMode, DrawStyle, State};
use super::text;
use super::words::has_flag;
use crate::build::{Appearance, ShapeJob};
use crate::mesh::solids::{Solid, round_scale};
use crate::mesh::{Shape, restyle};
use crate::normalize::context::{Context, missing_texture};
use crate::normalize::diagnostics::Diagnostics;
use crate::report::{Result, WarningCode};
use crate::scene::Topology;
use crate::syntax::Node;

/// What shapes have in common, and is decoded once for all of them.
#[derive(Default)]
pub(super) struct Shapes<'a> {
    palettes: Palettes<'a>,
    homogeneous: HomogeneousPoints<'a>,
}

impl<'a> Shapes<'a> {
    pub fn draw(&mut self, cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, state: &State<'a>) -> Result<()> {
        match node.value("vertexProperty").and_then(|property| property.node()) {
            Some(property) => {
                let mut own = *state;
                cx.diagnostics.check_fields(property, |field| Kind::VertexProperty.position_of(field));
                own.attributes.apply_vertex_property(property, &mut cx.diagnostics)?;
                self.draw_in_state(cx, kind, node, &own)
            }
            None => self.draw_in_state(cx, kind, node, state),
        }
    }

    fn draw_in_state(&mut self, cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, state: &State<'a>) -> Result<()> {
        let attributes = &state.attributes;
        let mut at = state.transform;
        let restyle: Option<fn(Shape) -> Shape> = match attributes.draw_style {
            DrawStyle::Filled => None,
            DrawStyle::Lines => Some(restyle::to_lines),
            DrawStyle::Points => Some(restyle::to_points),
            DrawStyle::Invisible => return Ok(()),
        };
        if kind == Kind::Text2 {
            let message = "`Text2` is drawn on the screen and has no size in the model, so it was left out";
            cx.diagnostics.warn_dropped(WarningCode::UnknownNode, message, node.place());
            return Ok(());
        }
        let has_faces = sets::topology(kind) == Topology::Faces;
        let palette = self.palettes.get(&attributes.material, has_faces, &mut cx.diagnostics)?;
        let texture = materials::texture(cx, attributes.texture)?;
        let missing_texture = match attributes.texture {
            Some(node) if texture.is_none() => missing_texture(nodes::Texture2::read(node)?.filename)?,
            _ => None,
        };
        let style = SetStyle {
            color_count: palette.count,
            has_several_colors: palette.varies(),
            is_textured: texture.is_some() || missing_texture.is_some(),
        };
        let uv_transform = attributes.uv_transform();
        let double_sided = attributes.hints.is_double_sided();
        let mut appearance = Appearance { palette, texture, missing_texture, uv_transform, double_sided };
        let job = match kind {
            Kind::Cube | Kind::Sphere | Kind::Cone | Kind::Cylinder => {
                let (solid, size) = solid(kind, node, &mut cx.diagnostics)?;
                let by_part = matches!(
                    (attributes.material_binding, kind),
                    (Some(BindingMode::PerPart { .. }), _) | (Some(BindingMode::PerFace { .. }), Kind::Cube)
                );
                appearance.double_sided |= solid.is_open();
                if restyle.is_none() {
                    return cx.add_solid(solid, size, by_part, appearance, at, node.place());
                }
                at *= DAffine3::from_scale(size.into());
                let segments = cx.options.segments;
                ShapeJob::flawless(1000, move || {
                    let shape = solid.shape(segments);
                    if by_part { shape } else { Shape { slots: None, ..shape } }
                })
            }
            Kind::AsciiText | Kind::Text3 => {
                appearance.double_sided = true;
                text::job(cx, kind, node, attributes.font)?
            }
            _ => sets::job(cx, &mut self.homogeneous, kind, node, attributes, style)?,
        };
        let job = match restyle {
            Some(restyle) => job.then(restyle),
            None => job,
        };
        cx.builder.add_shape(job, appearance, at, node.place())
    }
}

/// The solid, and the scale that gives it its size.
fn solid(kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<(Solid, Vec3)> {
    let mut size = |size| diagnostics.positive_size(size, node.place());
    Ok(match kind {
        Kind::Cube => {
            let cube = nodes::Cube::read(node)?;
            (Solid::Box, Vec3::from([cube.width, cube.height, cube.depth].map(size)) / 2.0)
        }
        Kind::Sphere => (Solid::Sphere, Vec3::splat(size(nodes::Sphere::read(node)?.radius))),
        Kind::Cone => {
            let cone = nodes::Cone::read(node)?;
            let parts = ["SIDES", "BOTTOM"].map(|part| has_flag(cone.parts, part).unwrap_or(true));
            (Solid::Cone { parts }, round_scale(size(cone.bottom_radius), size(cone.height)))
        }
        _ => {
            let cylinder = nodes::Cylinder::read(node)?;
            let parts = ["SIDES", "TOP", "BOTTOM"].map(|part| has_flag(cylinder.parts, part).unwrap_or(true));
            (Solid::Cylinder { parts }, round_scale(size(cylinder.radius), size(cylinder.height)))
        }
    })
}
