//! glTF's colours are linear, and the scene's are sRGB.

use std::sync::LazyLock;

use glam::Vec3;

/// A scan has millions of colours, and a power for each would take longer than the rest of the writing. Straight lines
/// between this many steps stay within a millionth of the curve.
const STEPS: usize = 1024;

static CURVE: LazyLock<[f32; STEPS + 2]> =
    LazyLock::new(|| std::array::from_fn(|step| exact(step as f64 / STEPS as f64) as f32));

fn exact(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

#[inline]
pub(super) fn linear(color: Vec3) -> Vec3 {
    let curve = &*CURVE;
    color.map(|channel| {
        let place = channel.clamp(0.0, 1.0) * STEPS as f32;
        let step = place as u32 as usize;
        curve[step] + (curve[step + 1] - curve[step]) * (place - step as f32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_follows_the_srgb_curve() {
        assert_eq!(linear(Vec3::new(0.0, 1.0, 0.5)), Vec3::new(0.0, 1.0, 0.21404114));
        for channel in (0..=10_000).map(|step| step as f32 / 10_000.0) {
            assert!((f64::from(linear(Vec3::splat(channel)).x) - exact(channel.into())).abs() < 1e-6, "{channel}");
        }
    }
}
