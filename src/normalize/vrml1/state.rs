//! The traversal state of VRML 1.0, and the nodes that change it.

use glam::{Affine2, DAffine3, DMat4, DVec2, DVec3, Vec2};

use crate::normalize::{Normalizer, values};
use crate::report::{Result, WarningCode, quote};
use crate::syntax::{Fields, Node};

#[derive(Clone, Copy, Default)]
pub(super) struct State<'a> {
    /// From here to the coordinates of the current object.
    pub transform: DAffine3,
    pub style: Style<'a>,
}

/// All of the state but the transform. A node draws the same under the same style, wherever it stands.
///
/// Property nodes are held as they are, and read when a shape needs them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::normalize) struct Style<'a> {
    pub(super) points: Option<Node<'a>>,
    pub(super) normals: Option<Node<'a>>,
    pub(super) uvs: Option<Node<'a>>,
    pub(super) material: Option<Node<'a>>,
    pub(super) hints: Option<Node<'a>>,
    pub(super) texture: Option<Node<'a>>,
    pub(super) font: Option<Node<'a>>,
    pub(super) material_binding: Option<Spread>,
    pub(super) normal_binding: Option<Spread>,
    /// What the innermost Switch chose, which one inside it may take over.
    pub(super) choice: Option<i32>,
    /// The bits of a matrix, which can be hashed.
    uv_transform: Option<[u32; 6]>,
    /// Inside a Switch's unchosen child, whose cameras are still viewpoints.
    pub(super) cameras_only: bool,
}

impl Style<'_> {
    pub(super) fn uv_transform(&self) -> Affine2 {
        self.uv_transform.map_or(Affine2::IDENTITY, |bits| Affine2::from_cols_array(&bits.map(f32::from_bits)))
    }
}

/// The value of a MaterialBinding or NormalBinding, but for DEFAULT.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spread {
    Overall,
    PerPart { indexed: bool },
    PerFace { indexed: bool },
    PerVertex { indexed: bool },
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn apply_property(&mut self, kind: &str, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        let State { transform, style } = state;
        match kind {
            "Coordinate3" => style.points = Some(node),
            "Normal" => style.normals = Some(node),
            "TextureCoordinate2" => style.uvs = Some(node),
            "Material" => style.material = Some(node),
            "ShapeHints" => style.hints = Some(node),
            "Texture2" => style.texture = Some(node),
            "FontStyle" => style.font = Some(node),
            "MaterialBinding" => style.material_binding = self.spread(node),
            "NormalBinding" => style.normal_binding = self.spread(node),
            "Texture2Transform" => {
                style.uv_transform =
                    Some((style.uv_transform() * uv_transform(node)?).to_cols_array().map(f32::to_bits));
            }
            "Translation" => *transform *= DAffine3::from_translation(node.vec3("translation", DVec3::ZERO)?),
            "Rotation" => *transform *= DAffine3::from_quat(node.rotation("rotation")?),
            "Scale" => *transform *= DAffine3::from_scale(node.vec3("scaleFactor", DVec3::ONE)?),
            "MatrixTransform" => *transform *= self.matrix(node)?,
            _ => *transform *= values::transform(node, "scaleFactor")?,
        }
        Ok(())
    }

    /// The word in an enum field. The first of `words` is the default.
    pub(super) fn choice(&mut self, node: Option<Node>, field: &str, words: &[&'static str]) -> &'static str {
        let Some(value) = node.and_then(|node| node.value(field)) else { return words[0] };
        let written = value.source().trim_matches(|c| matches!(c, '"' | '(' | ')' | ' '));
        words.iter().find(|word| word.eq_ignore_ascii_case(written)).copied().unwrap_or_else(|| {
            let message = format!("{} is not a value of {}; {} was used", quote(written), quote(field), words[0]);
            self.warn(WarningCode::BadValue, message, value.place());
            words[0]
        })
    }

    fn spread(&mut self, node: Node) -> Option<Spread> {
        const WORDS: [&str; 8] = [
            "DEFAULT",
            "PER_VERTEX",
            "PER_FACE",
            "OVERALL",
            "PER_PART",
            "PER_VERTEX_INDEXED",
            "PER_FACE_INDEXED",
            "PER_PART_INDEXED",
        ];
        let word = self.choice(Some(node), "value", &WORDS);
        let (plain, indexed) = word.strip_suffix("_INDEXED").map_or((word, false), |plain| (plain, true));
        match plain {
            "OVERALL" => Some(Spread::Overall),
            "PER_PART" => Some(Spread::PerPart { indexed }),
            "PER_FACE" => Some(Spread::PerFace { indexed }),
            "PER_VERTEX" => Some(Spread::PerVertex { indexed }),
            _ => None,
        }
    }

    fn matrix(&mut self, node: Node) -> Result<DAffine3> {
        let Some(value) = node.value("matrix") else { return Ok(DAffine3::IDENTITY) };
        // The rows of a matrix for row vectors are the columns of one for column vectors.
        let matrix = DMat4::from_cols_array(&value.finite()?);
        let last_row = matrix.row(3);
        if last_row.truncate().abs().max_element() > 1e-6 || last_row.w == 0.0 {
            self.warn(WarningCode::BadValue, "a matrix has perspective, which was left out", value.place());
        }
        Ok(DAffine3::from_mat4(if last_row.w == 0.0 { matrix } else { matrix / last_row.w }))
    }
}

/// Scales and turns about the centre, and then moves.
fn uv_transform(node: Node) -> Result<Affine2> {
    let center: Vec2 = node.vec2("center", DVec2::ZERO)?.as_vec2();
    let scale = node.vec2("scaleFactor", DVec2::ONE)?.as_vec2();
    let translation = node.vec2("translation", DVec2::ZERO)?.as_vec2() + center;
    let angle = node.float("rotation", 0.0)? as f32;
    Ok(Affine2::from_scale_angle_translation(scale, angle, translation) * Affine2::from_translation(-center))
}
