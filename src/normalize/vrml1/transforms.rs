//! The matrices of the nodes that move what follows them, or that place copies of their children.

use glam::{Affine2, DAffine3, DMat4, DVec3};

use super::nodes::{self, Kind};
use super::words::choose;
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::values::TransformFields;
use crate::report::{Error, Place, Result, WarningCode};
use crate::syntax::Node;

/// The words of a Units node, each with its length in metres.
pub(super) const UNITS: [(&str, f64); 14] = [
    ("METERS", 1.0),
    ("CENTIMETERS", 1e-2),
    ("MILLIMETERS", 1e-3),
    ("MICROMETERS", 1e-6),
    ("MICRONS", 1e-6),
    ("NANOMETERS", 1e-9),
    ("ANGSTROMS", 1e-10),
    ("KILOMETERS", 1e3),
    ("FEET", 0.3048),
    ("INCHES", 0.0254),
    ("POINTS", 0.0254 / 72.27),
    ("YARDS", 0.9144),
    ("MILES", 1609.344),
    ("NAUTICAL_MILES", 1852.0),
];

pub(super) fn matrix_of(kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<DAffine3> {
    Ok(match kind {
        Kind::Translation => DAffine3::from_translation(nodes::Translation::read(node)?.translation),
        Kind::Rotation => DAffine3::from_quat(nodes::Rotation::read(node)?.rotation),
        Kind::Scale => DAffine3::from_scale(nodes::Scale::read(node)?.scale_factor),
        Kind::MatrixTransform => affine(nodes::MatrixTransform::read(node)?.matrix, node.place(), diagnostics),
        Kind::RotationXYZ => {
            let fields = nodes::RotationXYZ::read(node)?;
            let axis = choose(fields.axis, "axis", &[("X", DVec3::X), ("Y", DVec3::Y), ("Z", DVec3::Z)], diagnostics);
            DAffine3::from_axis_angle(axis, fields.angle)
        }
        _ => {
            let nodes::Transform { translation, rotation, scale_factor: scale, scale_orientation, center, .. } =
                nodes::Transform::read(node)?;
            TransformFields { translation, rotation, scale, scale_orientation, center }.matrix()
        }
    })
}

/// Where an Array or a MultipleCopy puts each copy. With those that were `made` before, there may be `most`.
pub(super) fn copies(
    kind: Kind,
    node: Node,
    (made, most): (u64, u64),
    diagnostics: &mut Diagnostics,
) -> Result<Vec<DAffine3>> {
    let check = |count: u128| {
        if count + u128::from(made) > most.into() {
            return Err(Error::limit("copies made by Array and MultipleCopy", most).at(node.place()));
        }
        Ok(())
    };
    if kind == Kind::MultipleCopy {
        let Some(value) = nodes::MultipleCopy::read(node)?.matrix else { return Ok(vec![DAffine3::IDENTITY]) };
        let numbers = value.groups::<f64>(16)?;
        check(numbers.len() as u128 / 16)?;
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(Error::syntax("expected finite numbers in each matrix", value.place()));
        }
        let matrices = numbers.as_chunks().0.iter().map(DMat4::from_cols_array);
        return Ok(matrices.map(|matrix| affine(matrix, value.place(), diagnostics)).collect());
    }
    let array = nodes::Array::read(node)?;
    let counts = [array.count1, array.count2, array.count3].map(|count| count.max(0).cast_unsigned());
    check(counts.into_iter().map(u128::from).product())?;
    let origins = [("FIRST", 0.0), ("CENTER", 0.5), ("LAST", 1.0)];
    let first = -choose(array.origin, "origin", &origins, diagnostics) * (DVec3::from(counts.map(f64::from)) - 1.0);
    let place = |number: u64| {
        let [columns, rows, _] = counts.map(u64::from);
        let cell = [number % columns, number / columns % rows, number / columns / rows];
        let steps = first + DVec3::from(cell.map(|step| step as f64));
        DAffine3::from_translation(
            steps.x * array.separation1 + steps.y * array.separation2 + steps.z * array.separation3,
        )
    };
    Ok((0..counts.into_iter().map(u64::from).product()).map(place).collect())
}

/// A Texture2Transform scales and turns about its centre, and then moves.
pub(super) fn uv_matrix(node: Node) -> Result<Affine2> {
    let fields = nodes::Texture2Transform::read(node)?;
    let center = fields.center.as_vec2();
    let scale = fields.scale_factor.as_vec2();
    let translation = fields.translation.as_vec2() + center;
    Ok(Affine2::from_scale_angle_translation(scale, fields.rotation as f32, translation)
        * Affine2::from_translation(-center))
}

fn affine(matrix: DMat4, place: Place, diagnostics: &mut Diagnostics) -> DAffine3 {
    let last_row = matrix.row(3);
    if last_row.truncate().abs().max_element() > 1e-6 || last_row.w == 0.0 {
        diagnostics.warn(WarningCode::BadValue, "a matrix has perspective, which was left out", place);
    }
    DAffine3::from_mat4(if last_row.w == 0.0 { matrix } else { matrix / last_row.w })
}
