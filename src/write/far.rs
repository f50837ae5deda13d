//! Models that lie far from the origin, such as those in map coordinates.

use glam::DVec3;

/// From here on, 32-bit numbers are more than a 250th of a unit apart.
const FAR: f64 = 65_536.0;

/// Whether a position needs its 64-bit digits. Nearer ones are written with 32, which keeps files short.
pub(super) fn is_far(position: DVec3) -> bool {
    position.abs().max_element() >= FAR
}
