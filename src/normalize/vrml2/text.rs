//! Text and its FontStyle.

use super::appearance::Coloring;
use super::context::Vrml2Context;
use super::geometry::Geometry;
use super::nodes::{self, Kind};
use super::prototypes::ResolvedNode;
use crate::mesh::font::{Family, Font};
use crate::mesh::text::{Justify, TextStyle};
use crate::normalize::text::Label;
use crate::report::Result;

pub(super) fn text<'a>(
    cx: &mut Vrml2Context<'a, '_, '_>,
    node: ResolvedNode<'a>,
    _is_textured: bool,
) -> Result<Option<Geometry<'a>>> {
    let fields = nodes::Text::read(node)?;
    let font_style = nodes::FontStyle::read_or_default(cx.node_in(fields.font_style, Kind::FontStyle)?)?;
    let font = font_of(&font_style)?;
    let style = TextStyle {
        size: cx.diagnostics.positive_size(font_style.size, node.place()),
        spacing: font_style.spacing as f32,
        justify: justification_of(&font_style)?,
        horizontal: font_style.horizontal,
        left_to_right: font_style.left_to_right,
        top_to_bottom: font_style.top_to_bottom,
    };
    let wanted_lengths = fields.length.decode()?;
    let fit = |lengths: &mut [f32]| fit_lines(lengths, &wanted_lengths, fields.max_extent as f32);
    let label = Label { strings: fields.string.decode()?, font, style, place: node.place() };
    let shared = &mut *cx.shared;
    let job = shared.glyphs.set(label, fit, &mut shared.diagnostics, &shared.options.limits)?;
    let coloring = Coloring { colors: None, double_sided: !fields.solid };
    Ok(Some(Geometry { job, coloring, tracks: Vec::new() }))
}

fn font_of(font_style: &nodes::FontStyle) -> Result<Font> {
    let emphasis = font_style.style.decode()?.concat().to_uppercase();
    let family = font_style.family.decode()?.iter().find_map(|name| Family::named(&name.to_uppercase()));
    Ok(Font {
        family: family.unwrap_or(Family::Serif),
        bold: emphasis.contains("BOLD"),
        italic: emphasis.contains("ITALIC"),
    })
}

/// How the text is aligned along its lines, and across them.
fn justification_of(font_style: &nodes::FontStyle) -> Result<[Justify; 2]> {
    let words = font_style.justify.decode()?;
    Ok([0, 1].map(|axis| match words.get(axis).map(|word| word.to_uppercase()).as_deref() {
        Some("BEGIN") => Justify::Begin,
        Some("MIDDLE") => Justify::Middle,
        Some("END") => Justify::End,
        _ => Justify::First,
    }))
}

/// Stretches each line to its wanted length, and then squeezes all of them into `max_extent`. Zero asks for neither.
fn fit_lines(lengths: &mut [f32], wanted_lengths: &[f32], max_extent: f32) {
    for (length, &wanted) in lengths.iter_mut().zip(wanted_lengths) {
        if wanted > 0.0 {
            *length = wanted;
        }
    }
    let longest = lengths.iter().copied().fold(0.0, f32::max);
    if max_extent > 0.0 && longest > max_extent {
        for length in lengths {
            *length *= max_extent / longest;
        }
    }
}
