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
        let message = format!("the node {} is not known here, and was skipped", quote(kind));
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

    /// Warns of each field that is not `known`. An IS may also tie up an event, which is no field.
    pub(super) fn check_fields(&mut self, node: Node, known: &[&str]) {
        for (name, value) in node.fields() {
            if !known.contains(&name) && name != "fields" && name != "isA" && value.parameter().is_none() {
                let message = format!("{} has no field {}; it was skipped", quote(node.kind()), quote(name));
                self.warn(WarningCode::UnknownField, message, value.place());
            }
        }
    }
}
