//! Field values in VRML's syntax.

use glam::{DQuat, DVec3};

use crate::write::far::is_far;
use crate::write::text::Text;

/// One string is written without brackets, which suits a field of either one or many. It ends the line.
pub(super) fn strings(text: &mut Text, strings: &[impl AsRef<str>]) {
    let [open, close] = if strings.len() == 1 { ["", "\n"] } else { [" [", " ]\n"] };
    text.put(open);
    for string in strings {
        let safe = string.as_ref().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "?");
        text.put(" \"").put(&safe.replace('\\', "\\\\").replace('"', "\\\"")).put("\"");
    }
    text.put(close);
}

pub(super) fn position(text: &mut Text, position: DVec3) -> &mut Text {
    if is_far(position) { text.doubles(position) } else { text.floats(position.as_vec3()) }
}

pub(super) fn boolean(value: bool) -> &'static str {
    if value { " TRUE" } else { " FALSE" }
}

pub(super) fn axis_angle(rotation: DQuat) -> [f32; 4] {
    let (axis, angle) = rotation.to_axis_angle();
    axis.extend(angle).as_vec4().into()
}
