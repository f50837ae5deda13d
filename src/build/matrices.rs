//! Takes matrices apart into the translations, rotations and scales that a node can hold.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::scene::Transform;

/// The one mirror that is ever baked on its own. Any other is this one and a rotation.
pub(super) const MIRROR: DMat3 = DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0));

const SMALLEST_SCALE: f64 = 1e-12;

/// Splits a matrix into a transform, and a matrix to bake into the points, which acts before it.
pub(super) fn split(matrix: DAffine3) -> (Transform, DMat3) {
    let (proper, mirror) = without_mirror(matrix);
    match as_transform(proper) {
        Some(transform) => (transform, mirror),
        None => (Transform { translation: matrix.translation, ..Transform::default() }, matrix.matrix3),
    }
}

/// Splits a matrix as [`split`] does, but the transform faces the matrix's way even if that shears. So a joint keeps its
/// axes, however the whole model is turned.
pub(super) fn split_for_pivot(matrix: DAffine3) -> (Transform, DMat3) {
    let (proper, mirror) = without_mirror(matrix);
    if let Some(transform) = as_transform(proper) {
        return (transform, mirror);
    }
    let transform = Transform::aimed_like(proper);
    (transform, DMat3::from_quat(transform.rotation.inverse()) * matrix.matrix3)
}

/// Splits a matrix into one or two nested transforms, the outer first, and the identity or [`MIRROR`] inside those.
/// Unlike a shear, a mirror can still be baked into the points of something that moves.
pub(super) fn split_for_motion(matrix: DAffine3) -> (Transform, Option<Transform>, DMat3) {
    let (proper, mirror) = without_mirror(matrix);
    if let Some(transform) = as_transform(proper) {
        return (transform, None, mirror);
    }
    let (outer_rotation, scale, inner_rotation) = singular_values(proper.matrix3);
    let outer = Transform { translation: matrix.translation, rotation: outer_rotation, scale };
    (outer, Some(Transform { rotation: inner_rotation, ..Transform::default() }), mirror)
}

fn without_mirror(matrix: DAffine3) -> (DAffine3, DMat3) {
    if matrix.matrix3.determinant().is_sign_negative() {
        (DAffine3 { matrix3: matrix.matrix3 * MIRROR, ..matrix }, MIRROR)
    } else {
        (matrix, DMat3::IDENTITY)
    }
}

/// The matrix as a transform, unless it shears or flattens.
fn as_transform(DAffine3 { matrix3, translation }: DAffine3) -> Option<Transform> {
    const SHEAR_TOLERANCE: f64 = 1e-5;
    if matrix3 == DMat3::IDENTITY {
        return Some(Transform { translation, ..Transform::default() });
    }
    let scale = DVec3::new(matrix3.x_axis.length(), matrix3.y_axis.length(), matrix3.z_axis.length());
    let axes = matrix3 * DMat3::from_diagonal(scale.recip());
    let is_plain =
        scale.min_element() > SMALLEST_SCALE && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, SHEAR_TOLERANCE);
    is_plain.then(|| Transform { translation, rotation: DQuat::from_mat3(&axes).normalize(), scale })
}

/// A matrix that does not mirror, as a rotation after a scale after a rotation. This is Jacobi's one-sided method: pairs
/// of columns are turned until all three are at right angles.
fn singular_values(matrix: DMat3) -> (DQuat, DVec3, DQuat) {
    const SWEEPS: usize = 12;
    let mut columns = matrix;
    let mut turns = DMat3::IDENTITY;
    for _ in 0..SWEEPS {
        for (first, second, axis) in [(0, 1, DVec3::Z), (1, 2, DVec3::X), (2, 0, DVec3::Y)] {
            let (a, b) = (columns.col(first), columns.col(second));
            let angle = (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan() / 2.0;
            if angle.is_finite() {
                let turn = DMat3::from_axis_angle(axis, angle);
                columns *= turn;
                turns *= turn;
            }
        }
    }
    let lengths = [0, 1, 2].map(|column| columns.col(column).length());
    // A column of length zero has no direction, so the two longest give the axes.
    let longest = (0..3).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or_default();
    let next = (longest + 1) % 3;
    let last = (longest + 2) % 3;
    let mut axes = [DVec3::ZERO; 3];
    axes[longest] = columns.col(longest).normalize_or(DVec3::AXES[longest]);
    let towards_next =
        if lengths[next] >= lengths[last] { columns.col(next) } else { columns.col(last).cross(axes[longest]) };
    let is_flattened = towards_next.length() <= SMALLEST_SCALE * lengths[longest];
    let any_direction = axes[longest].any_orthonormal_vector();
    axes[next] =
        if is_flattened { any_direction } else { towards_next.reject_from(axes[longest]).normalize_or(any_direction) };
    axes[last] = axes[longest].cross(axes[next]);
    let rotation = |matrix: DMat3| DQuat::from_mat3(&matrix).normalize();
    (rotation(DMat3::from_cols(axes[0], axes[1], axes[2])), lengths.into(), rotation(turns.transpose()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_matrix_is_two_transforms_and_a_mirror() {
        let turn = |x, y, z| DMat3::from_quat(DQuat::from_scaled_axis(DVec3::new(x, y, z)));
        for scale in [[2.0, 1.0, 0.5], [-3.0, 1.0, 1.0], [2.0, 0.0, 1.0], [0.0, 0.0, 4.0], [0.0; 3], [1.0, 1.0, 5.0]] {
            for inner in [turn(0.3, -1.1, 0.7), turn(0.0, 0.0, std::f64::consts::FRAC_PI_4), DMat3::IDENTITY] {
                let matrix = DAffine3::from_mat3(turn(1.0, 2.0, 0.2) * DMat3::from_diagonal(scale.into()) * inner);
                let (outer, inner, mirror) = split_for_motion(matrix);
                let again = outer.matrix() * inner.unwrap_or_default().matrix() * DAffine3::from_mat3(mirror);
                assert!(again.abs_diff_eq(matrix, 1e-9) && outer.scale.min_element() >= 0.0, "{scale:?}");
            }
        }
    }
}
