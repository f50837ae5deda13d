//! AsciiText, and Inventor's Text3.

use super::nodes::{self, Kind};
use super::words::{choose, has_flag};
use crate::build::ShapeJob;
use crate::mesh::font::{Family, Font};
use crate::mesh::restyle;
use crate::mesh::text::{Justify, TextStyle};
use crate::normalize::context::Context;
use crate::normalize::diagnostics::Diagnostics;
use crate::normalize::text::Label;
use crate::report::Result;
use crate::syntax::Node;

const DEFAULT_FONT: Font = Font { family: Family::Serif, bold: false, italic: false };

/// What the FontStyle or Font nodes in force say. What none has set has the default that both kinds share.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct FontState {
    font: Option<Font>,
    /// The bits of the size, which can be hashed where the number cannot.
    size: Option<u32>,
}

impl FontState {
    /// Applies a FontStyle or a Font. A field that `~` marks changes nothing.
    pub fn set(&mut self, kind: Kind, node: Node, diagnostics: &mut Diagnostics) -> Result<()> {
        let before = *self;
        let earlier = before.font.unwrap_or(DEFAULT_FONT);
        let (mut font, size) = match kind {
            Kind::Font => named_font(nodes::Font::read(node)?)?,
            _ => styled_font(nodes::FontStyle::read(node)?, diagnostics),
        };
        self.size = Some((size as f32).to_bits());
        for field in node.ignored_fields() {
            match field {
                "size" => self.size = before.size,
                "name" => font = earlier,
                "family" => font.family = earlier.family,
                "style" => font = Font { family: font.family, ..earlier },
                _ => {}
            }
        }
        self.font = Some(font);
        Ok(())
    }
}

pub(super) fn job<'a>(cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, state: FontState) -> Result<ShapeJob<'a>> {
    let fields = nodes::AsciiText::read(node)?;
    let diagnostics = &mut cx.diagnostics;
    let font = state.font.unwrap_or(DEFAULT_FONT);
    let size = state.size.map_or(nodes::FontStyle::default().size, |bits| f32::from_bits(bits).into());
    let justifications = [("LEFT", Justify::Begin), ("CENTER", Justify::Middle), ("RIGHT", Justify::End)];
    let style = TextStyle {
        size: diagnostics.positive_size(size, node.place()),
        spacing: fields.spacing as f32,
        justify: [choose(fields.justification, "justification", &justifications, diagnostics), Justify::First],
        horizontal: true,
        left_to_right: true,
        top_to_bottom: true,
    };
    let widths = fields.width.decode()?;
    let shrink = |lengths: &mut [f32]| {
        for (line, length) in lengths.iter_mut().enumerate() {
            if let Some(&width) = widths.get(line).or(widths.last())
                && width > 0.0
            {
                *length = length.min(width);
            }
        }
    };
    let label = Label { strings: fields.string.decode()?, font, style, place: node.place() };
    let flat = cx.glyphs.set(label, shrink, diagnostics, &cx.options.limits)?;
    let Some(parts) = nodes::Text3::read(node)?.parts.filter(|_| kind == Kind::Text3) else { return Ok(flat) };
    let parts = ["FRONT", "SIDES", "BACK"].map(|part| has_flag(Some(parts), part) == Some(true));
    Ok(flat.then(move |shape| restyle::thicken(shape, parts)))
}

fn styled_font(fields: nodes::FontStyle, diagnostics: &mut Diagnostics) -> (Font, f64) {
    let families = [("SERIF", Family::Serif), ("SANS", Family::Sans), ("TYPEWRITER", Family::Typewriter)];
    let [bold, italic] = ["BOLD", "ITALIC"].map(|flag| has_flag(fields.style, flag) == Some(true));
    (Font { family: choose(fields.family, "family", &families, diagnostics), bold, italic }, fields.size)
}

/// The nearest bundled font to one with a name such as `Helvetica-BoldOblique`.
fn named_font(fields: nodes::Font) -> Result<(Font, f64)> {
    let name = fields.name.decode()?.concat().to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let family = if has_any(&["courier", "mono", "typewriter"]) {
        Family::Typewriter
    } else if has_any(&["helvetica", "arial", "sans", "verdana"]) {
        Family::Sans
    } else {
        Family::Serif
    };
    Ok((Font { family, bold: has_any(&["bold"]), italic: has_any(&["italic", "oblique"]) }, fields.size))
}
