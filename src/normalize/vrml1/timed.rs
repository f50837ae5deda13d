//! Inventor's nodes that move by themselves. They are drawn as they stand before any time has passed.

use glam::DAffine3;

use super::nodes::{self, Kind};
use crate::normalize::diagnostics::Diagnostics;
use crate::report::{Result, WarningCode, quote};
use crate::syntax::Node;

/// The transform of a Rotor, a Pendulum or a Shuttle.
pub(super) fn first_pose(kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<DAffine3> {
    // Coin works the pose out from the two ends again whenever it reads one of them, or the speed.
    let last_field = node.fields().filter(|(field, _)| *field != "on").last();
    let has_own_pose = last_field.is_some_and(|(field, _)| matches!(field, "rotation" | "translation"));
    let (pose, moves) = match kind {
        Kind::Rotor => {
            let rotor = nodes::Rotor::read(node)?;
            (DAffine3::from_quat(rotor.rotation), rotor.on && rotor.speed != 0.0)
        }
        Kind::Pendulum => {
            let pendulum = nodes::Pendulum::read(node)?;
            let rotation = if has_own_pose { pendulum.rotation } else { pendulum.from };
            (DAffine3::from_quat(rotation), pendulum.on && pendulum.speed != 0.0 && pendulum.from != pendulum.to)
        }
        _ => {
            let shuttle = nodes::Shuttle::read(node)?;
            let translation = if has_own_pose { shuttle.translation } else { shuttle.from };
            (DAffine3::from_translation(translation), shuttle.on && shuttle.speed != 0.0 && shuttle.from != shuttle.to)
        }
    };
    if moves {
        warn_of_lost_motion(node, diagnostics);
    }
    Ok(pose)
}

/// The child that a Blinker shows first, as the `whichChild` of a Switch.
pub(super) fn first_child(node: Node, diagnostics: &mut Diagnostics) -> Result<i32> {
    let blinker = nodes::Blinker::read(node)?;
    if !blinker.on || blinker.speed <= 0.0 {
        return Ok(blinker.which_child);
    }
    warn_of_lost_motion(node, diagnostics);
    // One that was saved while it showed nothing would be lost for good.
    Ok(blinker.which_child.max(0))
}

fn warn_of_lost_motion(node: Node, diagnostics: &mut Diagnostics) {
    let message = format!("the motion of {} was left out; it is drawn as it starts", quote(node.kind()));
    diagnostics.warn(WarningCode::Animation, message, node.place());
}
