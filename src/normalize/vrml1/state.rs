//! The state of the walk in VRML 1.0, and the nodes that change it.

use glam::{Affine2, DAffine3, DVec3};

use super::hints::Hints;
use super::materials::{MaterialState, Packing};
use super::nodes::{self, Kind};
use super::text::FontState;
use super::words::choose;
use super::{timed, transforms};
use crate::normalize::diagnostics::Diagnostics;
use crate::report::Result;
use crate::syntax::{Node, Value};

#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    /// From here to the coordinates of the current object.
    pub transform: DAffine3,
    pub attributes: Attributes<'a>,
}

/// All of the state but the transform. A node draws the same under the same attributes, wherever it stands.
///
/// Lists and nodes are held as they are written, and read when a shape needs them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Attributes<'a> {
    pub points: Option<Value<'a>>,
    /// Whether each of the points has a fourth number, by which the others are divided.
    pub are_points_homogeneous: bool,
    pub normals: Option<Value<'a>>,
    pub uvs: Option<Value<'a>>,
    pub material: MaterialState<'a>,
    pub hints: Hints,
    pub texture: Option<Node<'a>>,
    pub font: FontState,
    pub material_binding: Option<BindingMode>,
    pub normal_binding: Option<BindingMode>,
    pub uv_binding: Option<BindingMode>,
    pub draw_style: DrawStyle,
    /// What the innermost Switch chose, or the number of the current copy. A Switch inside may take it over.
    pub choice: Option<i32>,
    /// The bits of a matrix, which can be hashed where its numbers cannot.
    uv_transform: Option<[u32; 6]>,
    /// The bits of the current unit's length in metres.
    unit: Option<u64>,
    /// Whether the walk is inside a child that a Switch did not choose, of which only the cameras count.
    pub cameras_only: bool,
}

/// The value of a MaterialBinding or NormalBinding, other than DEFAULT.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BindingMode {
    Overall,
    PerPart { indexed: bool },
    PerFace { indexed: bool },
    PerVertex { indexed: bool },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum DrawStyle {
    #[default]
    Filled,
    Lines,
    Points,
    Invisible,
}

impl<'a> State<'a> {
    /// Applies a Units node. Without one before it, lengths are in a unit of `assumed` metres.
    pub fn set_unit(&mut self, node: Node<'a>, assumed: f64, diagnostics: &mut Diagnostics) -> Result<()> {
        let unit = choose(nodes::Units::read(node)?.units, "units", &transforms::UNITS, diagnostics);
        self.change_unit(unit, assumed);
        Ok(())
    }

    /// From here on, lengths are in a unit of this many `metres`.
    pub fn change_unit(&mut self, metres: f64, assumed: f64) {
        let before = self.attributes.unit.replace(metres.to_bits()).map_or(assumed, f64::from_bits);
        self.transform *= DAffine3::from_scale(DVec3::splat(metres / before));
    }

    /// Applies any property node but Units and ResetTransform, which need to know more than the state.
    pub fn apply(&mut self, kind: Kind, node: Node<'a>, diagnostics: &mut Diagnostics) -> Result<()> {
        match kind {
            Kind::Transform
            | Kind::Translation
            | Kind::Rotation
            | Kind::RotationXYZ
            | Kind::Scale
            | Kind::MatrixTransform => {
                self.transform *= transforms::matrix_of(kind, node, diagnostics)?;
            }
            Kind::Rotor | Kind::Pendulum | Kind::Shuttle => {
                self.transform *= timed::first_pose(kind, node, diagnostics)?;
            }
            _ => self.attributes.apply(kind, node, diagnostics)?,
        }
        Ok(())
    }
}

impl<'a> Attributes<'a> {
    pub fn uv_transform(&self) -> Affine2 {
        self.uv_transform.map_or(Affine2::IDENTITY, |bits| Affine2::from_cols_array(&bits.map(f32::from_bits)))
    }

    /// A VertexProperty sets only the lists that it has values for, each with its binding.
    pub fn apply_vertex_property(&mut self, node: Node<'a>, diagnostics: &mut Diagnostics) -> Result<()> {
        let fields = nodes::VertexProperty::read(node)?;
        let with_numbers = |list: Option<Value<'a>>| list.filter(|list| list.is_number());
        if let Some(points) = with_numbers(fields.vertex.written) {
            self.points = Some(points);
            self.are_points_homogeneous = false;
        }
        if let Some(normals) = with_numbers(fields.normal.written) {
            self.normals = Some(normals);
            self.normal_binding = binding_mode(fields.normal_binding, "normalBinding", diagnostics);
        }
        if let Some(colors) = with_numbers(fields.ordered_rgba.written) {
            self.material.set_packed(node, Some(colors), Packing::Rgba)?;
            self.material_binding = binding_mode(fields.material_binding, "materialBinding", diagnostics);
        }
        self.uvs = with_numbers(fields.tex_coord.written).or(self.uvs);
        Ok(())
    }

    fn apply(&mut self, kind: Kind, node: Node<'a>, diagnostics: &mut Diagnostics) -> Result<()> {
        if is_switched_off(kind, node) {
            return Ok(());
        }
        match kind {
            Kind::Coordinate3 | Kind::Coordinate4 => {
                self.points = nodes::Coordinate3::read(node)?.point.written;
                self.are_points_homogeneous = kind == Kind::Coordinate4;
            }
            Kind::Normal => self.normals = nodes::Normal::read(node)?.vector.written,
            Kind::TextureCoordinate2 => self.uvs = nodes::TextureCoordinate2::read(node)?.point.written,
            Kind::TextureCoordinateDefault => self.uvs = None,
            Kind::VertexProperty => self.apply_vertex_property(node, diagnostics)?,
            Kind::Material => self.material.set(node)?,
            Kind::BaseColor => self.material.set_diffuse(node, nodes::BaseColor::read(node)?.rgb.written)?,
            Kind::PackedColor => match nodes::PackedColor::read(node)? {
                nodes::PackedColor { abgr: colors @ Some(_), .. } => {
                    self.material.set_packed(node, colors, Packing::Abgr)?
                }
                fields => self.material.set_packed(node, fields.ordered_rgba, Packing::Rgba)?,
            },
            Kind::LightModel => {
                let models = [("PHONG", false), ("BASE_COLOR", true)];
                self.material.is_unlit = choose(nodes::LightModel::read(node)?.model, "model", &models, diagnostics);
            }
            Kind::DrawStyle => {
                use DrawStyle::*;
                let styles = [("FILLED", Filled), ("LINES", Lines), ("POINTS", Points), ("INVISIBLE", Invisible)];
                self.draw_style = choose(nodes::DrawStyle::read(node)?.style, "style", &styles, diagnostics);
            }
            Kind::ShapeHints => self.hints.set(node, diagnostics)?,
            Kind::Texture2 => self.texture = Some(node),
            Kind::FontStyle | Kind::Font => self.font.set(kind, node, diagnostics)?,
            Kind::MaterialBinding | Kind::NormalBinding | Kind::TextureCoordinateBinding => {
                let mode = binding_mode(nodes::MaterialBinding::read(node)?.value, "value", diagnostics);
                match kind {
                    Kind::MaterialBinding => self.material_binding = mode,
                    Kind::NormalBinding => self.normal_binding = mode,
                    _ => self.uv_binding = mode,
                }
            }
            Kind::Texture2Transform => {
                let matrix = self.uv_transform() * transforms::uv_matrix(node)?;
                self.uv_transform = Some(matrix.to_cols_array().map(f32::to_bits));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether a node sets only one thing, and `~` marks the field that it would take that from.
fn is_switched_off(kind: Kind, node: Node) -> bool {
    let either = |ignored: &str, [first, second]: [&str; 2]| {
        (ignored == first || ignored == second) && node.value(first).or(node.value(second)).is_none()
    };
    node.ignored_fields().any(|field| match kind {
        Kind::Material | Kind::VertexProperty | Kind::ShapeHints | Kind::Texture2Transform => false,
        Kind::Font | Kind::FontStyle => false,
        Kind::Texture2 => either(field, ["filename", "image"]),
        Kind::PackedColor => either(field, ["orderedRGBA", "rgba"]),
        _ => kind.position_of(field) == Some(0),
    })
}

fn binding_mode(value: Option<Value>, field: &str, diagnostics: &mut Diagnostics) -> Option<BindingMode> {
    use BindingMode::*;
    const CHOICES: [(&str, Option<BindingMode>); 8] = [
        ("DEFAULT", None),
        ("PER_VERTEX", Some(PerVertex { indexed: false })),
        ("PER_FACE", Some(PerFace { indexed: false })),
        ("OVERALL", Some(Overall)),
        ("PER_PART", Some(PerPart { indexed: false })),
        ("PER_VERTEX_INDEXED", Some(PerVertex { indexed: true })),
        ("PER_FACE_INDEXED", Some(PerFace { indexed: true })),
        ("PER_PART_INDEXED", Some(PerPart { indexed: true })),
    ];
    choose(value, field, &CHOICES, diagnostics)
}
