//! Says which nodes and fields were passed over, and why.

use super::Normalizer;
use crate::report::{Place, WarningCode, quote};
use crate::syntax::{Fields, Node};

/// Nodes that set up a viewer, and are no part of a model.
const ENVIRONMENT: [&str; 5] = ["Background", "Fog", "NavigationInfo", "Sound", "AudioClip"];

pub(super) fn is_animation(kind: &str) -> bool {
    kind == "Script" || kind.ends_with("Sensor") || kind.ends_with("Interpolator")
}

impl Normalizer<'_, '_> {
    pub(super) fn skip_node(&mut self, node: Node) {
        let (kind, place) = (node.kind(), node.place());
        if is_animation(kind) {
            return self.note_animation(Some(place), 1);
        }
        if ENVIRONMENT.iter().any(|environment| kind.ends_with(environment)) {
            return self.warn(
                WarningCode::Environment,
                format!("{} is no part of a model, and was left out", quote(kind)),
                place,
            );
        }
        let message = format!("the node {} is unknown or cannot stand here, and was skipped", quote(kind));
        // A node that declares its fields and holds no others asks to be ignored by those who do not know it.
        if node.value("fields").is_some() && node.children().next().is_none() {
            self.warn(WarningCode::UnknownNode, message, place);
        } else {
            self.lose(WarningCode::UnknownNode, message, place);
        }
    }

    pub(super) fn note_animation(&mut self, place: Option<Place>, count: usize) {
        let message = "scripts, sensors, interpolators and routes were left out; the model is in its initial pose";
        self.warnings.add_counted(WarningCode::Animation, message, place, count);
    }

    /// Warns of each field that is not `known`, is written twice, or holds no number.
    pub(super) fn check_fields(&mut self, node: Node, known: &[&str]) {
        let mut seen = 0_u64;
        for (name, value) in node.fields() {
            let bit =
                known.iter().position(|&field| field == name).map(|position| 1_u64.unbounded_shl(position as u32));
            let (code, what) = match bit {
                // An IS may also tie up an event, which is no field.
                _ if name == "fields" || name == "isA" || value.parameter().is_some() => continue,
                None => (WarningCode::UnknownField, "is not one of its own, and was skipped"),
                Some(bit) if seen & bit != 0 && node.kind() != "Info" => {
                    (WarningCode::RepeatedField, "is written twice; the last was used")
                }
                Some(_) if value.is_undefined() => (WarningCode::BadValue, "is no number; its default was used"),
                Some(bit) => {
                    seen |= bit;
                    continue;
                }
            };
            self.warn(code, format!("in {}, the field {} {what}", quote(node.kind()), quote(name)), value.place());
        }
    }
}
