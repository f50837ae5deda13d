//! A welded level with what has been found out about it, which is worked out when it is first needed.

use std::fmt;
use std::sync::OnceLock;

use super::check::RANGE;
use super::level::SourceKind;
use super::opening::Openings;
use super::welded::WeldedLevel;

pub(super) struct Survey {
    pub level: WeldedLevel,
    openings: OnceLock<Openings>,
}

impl Survey {
    pub fn new(level: WeldedLevel) -> Self {
        Self { level, openings: OnceLock::new() }
    }

    pub fn openings(&self) -> &Openings {
        self.openings.get_or_init(|| Openings::find(&self.level))
    }

    /// A note if the level is far too small or too large for Halo.
    pub fn note_on_scale(&self) -> Option<String> {
        const PLAYER_HEIGHT: f32 = 70.0;
        let bounds = self.level.level.bounds().filter(|_| self.level.kind == SourceKind::Level)?;
        let (sides, farthest) = (bounds.max - bounds.min, bounds.min.abs().max(bounds.max.abs()).max_element());
        let size = format!("{:.0} by {:.0} by {:.0} units", sides.x, sides.y, sides.z);
        if farthest > RANGE {
            Some(format!(
                "The level is too large for Halo, or too far out: it is {size}, and reaches {farthest:.0} from the origin where the limit is {RANGE}. Check the export scale."
            ))
        } else if sides.max_element() < 3.0 * PLAYER_HEIGHT || 0.0 < sides.z && sides.z < PLAYER_HEIGHT {
            Some(format!(
                "The level is far too small for Halo: it is {size}, and the player is {PLAYER_HEIGHT} tall. Check the export scale: one world unit is 100 of these."
            ))
        } else {
            None
        }
    }
}

impl fmt::Debug for Survey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Survey").field("triangles", &self.level.face_numbers().len()).finish_non_exhaustive()
    }
}
