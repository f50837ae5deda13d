//! The state of the walk in VRML 1.0, and the nodes that change it.

use glam::{Affine2, DAffine3};

use super::nodes::{self, Kind};
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::values::TransformFields;
use crate::report::{Result, WarningCode, quote};
use crate::syntax::{Node, Value};

#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    /// From here to the coordinates of the current object.
    pub transform: DAffine3,
    pub attributes: Attributes<'a>,
}

/// All of the state but the transform. A node draws the same under the same attributes, wherever it stands.
///
/// Property nodes are held as they are, and read when a shape needs them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Attributes<'a> {
    pub points: Option<Node<'a>>,
    pub normals: Option<Node<'a>>,
    pub uvs: Option<Node<'a>>,
    pub material: Option<Node<'a>>,
    pub hints: Option<Node<'a>>,
    pub texture: Option<Node<'a>>,
    pub font: Option<Node<'a>>,
    pub material_binding: Option<BindingMode>,
    pub normal_binding: Option<BindingMode>,
    /// What the innermost Switch chose, which one inside it may take over.
    pub choice: Option<i32>,
    /// The bits of a matrix, which can be hashed where its numbers cannot.
    uv_transform: Option<[u32; 6]>,
    /// Whether the walk is inside a child that a Switch did not choose, of which only the cameras count.
    pub cameras_only: bool,
}

impl Attributes<'_> {
    pub fn uv_transform(&self) -> Affine2 {
        self.uv_transform.map_or(Affine2::IDENTITY, |bits| Affine2::from_cols_array(&bits.map(f32::from_bits)))
    }
}

/// The value of a MaterialBinding or NormalBinding, other than DEFAULT.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BindingMode {
    Overall,
    PerPart { indexed: bool },
    PerFace { indexed: bool },
    PerVertex { indexed: bool },
}

impl<'a> State<'a> {
    /// Applies a property node.
    pub fn apply(&mut self, kind: Kind, node: Node<'a>, diagnostics: &mut Diagnostics) -> Result<()> {
        let attributes = &mut self.attributes;
        match kind {
            Kind::Coordinate3 => attributes.points = Some(node),
            Kind::Normal => attributes.normals = Some(node),
            Kind::TextureCoordinate2 => attributes.uvs = Some(node),
            Kind::Material => attributes.material = Some(node),
            Kind::ShapeHints => attributes.hints = Some(node),
            Kind::Texture2 => attributes.texture = Some(node),
            Kind::FontStyle => attributes.font = Some(node),
            Kind::MaterialBinding => {
                attributes.material_binding = binding_mode(nodes::MaterialBinding::read(node)?.value, diagnostics);
            }
            Kind::NormalBinding => {
                attributes.normal_binding = binding_mode(nodes::NormalBinding::read(node)?.value, diagnostics);
            }
            Kind::Texture2Transform => {
                let matrix = attributes.uv_transform() * uv_transform(node)?;
                attributes.uv_transform = Some(matrix.to_cols_array().map(f32::to_bits));
            }
            _ => self.transform *= transform(kind, node, diagnostics)?,
        }
        Ok(())
    }
}

/// What the word in an enum field stands for. The first of the `choices` is the default.
pub(super) fn choose<T: Copy>(
    value: Option<Value>,
    field: &str,
    choices: &[(&str, T)],
    diagnostics: &mut Diagnostics,
) -> T {
    let (default_word, default) = choices[0];
    let Some(value) = value else { return default };
    let written = value.source().trim_matches(|c| matches!(c, '"' | '(' | ')' | ' '));
    if let Some(&(_, meaning)) = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(written)) {
        return meaning;
    }
    let message = format!("{} is not a value of {}; {default_word} was used", quote(written), quote(field));
    diagnostics.warn(WarningCode::BadValue, message, value.place());
    default
}

fn binding_mode(value: Option<Value>, diagnostics: &mut Diagnostics) -> Option<BindingMode> {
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
    choose(value, "value", &CHOICES, diagnostics)
}

fn transform(kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<DAffine3> {
    Ok(match kind {
        Kind::Translation => DAffine3::from_translation(nodes::Translation::read(node)?.translation),
        Kind::Rotation => DAffine3::from_quat(nodes::Rotation::read(node)?.rotation),
        Kind::Scale => DAffine3::from_scale(nodes::Scale::read(node)?.scale_factor),
        Kind::MatrixTransform => {
            let matrix = nodes::MatrixTransform::read(node)?.matrix;
            let last_row = matrix.row(3);
            if last_row.truncate().abs().max_element() > 1e-6 || last_row.w == 0.0 {
                diagnostics.warn(WarningCode::BadValue, "a matrix has perspective, which was left out", node.place());
            }
            DAffine3::from_mat4(if last_row.w == 0.0 { matrix } else { matrix / last_row.w })
        }
        _ => {
            let nodes::Transform { translation, rotation, scale_factor: scale, scale_orientation, center, .. } =
                nodes::Transform::read(node)?;
            TransformFields { translation, rotation, scale, scale_orientation, center }.matrix()
        }
    })
}

/// Scales and turns about the centre, and then moves.
fn uv_transform(node: Node) -> Result<Affine2> {
    let fields = nodes::Texture2Transform::read(node)?;
    let (center, scale) = (fields.center.as_vec2(), fields.scale_factor.as_vec2());
    let translation = fields.translation.as_vec2() + center;
    Ok(Affine2::from_scale_angle_translation(scale, fields.rotation as f32, translation)
        * Affine2::from_translation(-center))
}
