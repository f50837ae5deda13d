//! What the ShapeHints in force say.

use super::nodes;
use super::words::{choose, has_flag};
use crate::normalize::diagnostics::Diagnostics;
use crate::report::Result;
use crate::syntax::Node;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum VertexOrder {
    #[default]
    Unknown,
    Clockwise,
    Anticlockwise,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Hints {
    order: VertexOrder,
    is_solid: bool,
    /// The bits of the angle, which can be hashed where the number cannot.
    crease_angle: Option<u32>,
}

impl Hints {
    /// Applies a ShapeHints node. A field that is left out takes its default, and one that `~` marks changes nothing.
    pub fn set(&mut self, node: Node, diagnostics: &mut Diagnostics) -> Result<()> {
        const ORDERS: [(&str, VertexOrder); 3] = [
            ("UNKNOWN_ORDERING", VertexOrder::Unknown),
            ("CLOCKWISE", VertexOrder::Clockwise),
            ("COUNTERCLOCKWISE", VertexOrder::Anticlockwise),
        ];
        const TYPES: [(&str, bool); 2] = [("UNKNOWN_SHAPE_TYPE", false), ("SOLID", true)];
        let fields = nodes::ShapeHints::read(node)?;
        let before = *self;
        self.order = choose(fields.vertex_ordering, "vertexOrdering", &ORDERS, diagnostics);
        self.is_solid = choose(fields.shape_type, "shapeType", &TYPES, diagnostics);
        // Inventor 1.0 has both in one bit mask.
        self.is_solid |= has_flag(fields.hints, "SOLID") == Some(true);
        if has_flag(fields.hints, "ORDERED") == Some(true) && self.order == VertexOrder::Unknown {
            self.order = VertexOrder::Anticlockwise;
        }
        let angle = fields.crease_angle.map(|angle| angle.finite()).transpose()?;
        self.crease_angle = angle.map(|[angle]| (angle as f32).to_bits());
        for field in node.ignored_fields() {
            match field {
                "vertexOrdering" => self.order = before.order,
                "shapeType" => self.is_solid = before.is_solid,
                "hints" => *self = Self { crease_angle: self.crease_angle, ..before },
                "creaseAngle" => self.crease_angle = before.crease_angle,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn is_clockwise(self) -> bool {
        self.order == VertexOrder::Clockwise
    }

    /// Only a solid whose faces are known to point outwards may lose their backs.
    pub fn is_double_sided(self) -> bool {
        !self.is_solid || self.order == VertexOrder::Unknown
    }

    /// The default depends on the language that the `shape` is written in.
    pub fn crease_angle(self, shape: Node) -> f32 {
        let default = if shape.is_inventor() { 0.0 } else { 0.5 };
        self.crease_angle.map_or(default, f32::from_bits)
    }
}
