//! Notices a level that was exported at the wrong scale.

use super::check::{RANGE, is_out_of_range};
use super::level::SourceKind;
use super::welded::{WeldedLevel, is_sealed};

const PLAYER_HEIGHT: f32 = 70.0;

/// Half of a real level's sealed edges are 20 long or more. In exports at a wrong scale they were under 3.
const SHORT_EDGE: f64 = 10.0;

pub(super) enum Misfit {
    TooSmall,
    TooLarge,
    /// Under a tenth of the faces are out of range.
    PartlyTooFar,
}

/// How a level does not fit Halo, and whole sentences that say so.
pub(super) fn misfit(level: &WeldedLevel) -> Option<(Misfit, String)> {
    let bounds = level.source.bounds().filter(|_| level.kind == SourceKind::Level)?;
    let sides = bounds.max - bounds.min;
    let size = format!("{:.0} by {:.0} by {:.0} units", sides.x, sides.y, sides.z);
    let farthest = bounds.min.abs().max(bounds.max.abs()).max_element();
    if farthest > RANGE {
        let too_far = level.face_numbers().filter(|&face| is_out_of_range(face, level)).count();
        let misfit = if 10 * too_far > level.face_numbers().len() { Misfit::TooLarge } else { Misfit::PartlyTooFar };
        let message = format!(
            "The level is too large for Halo, or too far out: it is {size}, and reaches {farthest:.0} from the origin where the limit is {RANGE}. Check the export scale."
        );
        return Some((misfit, message));
    }
    let evidence = if sides.max_element() < 3.0 * PLAYER_HEIGHT || 0.0 < sides.z && sides.z < PLAYER_HEIGHT {
        format!("it is {size}")
    } else {
        // Fine detail in a sealed level does no harm.
        let median = (level.source.is_halo1() && !level.edges.iter().all(is_sealed))
            .then(|| median_edge(level))
            .filter(|&median| median < SHORT_EDGE)?;
        format!("half of its edges are under {median:.1} units long")
    };
    let message = format!(
        "The level is far too small for Halo: {evidence}, and the player is {PLAYER_HEIGHT} tall. Check the export scale: one world unit is 100 of these."
    );
    Some((Misfit::TooSmall, message))
}

fn median_edge(level: &WeldedLevel) -> f64 {
    let mut lengths: Vec<_> = level.edges.iter().map(|sides| level.length(sides[0].edge)).collect();
    let middle = lengths.len() / 2;
    *lengths.select_nth_unstable_by(middle, f64::total_cmp).1
}
