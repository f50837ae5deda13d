//! Turns the outlines of the bundled DejaVu fonts into triangles.

use glam::Vec2;
use lyon_tessellation::math::point;
use lyon_tessellation::path::Path;
use lyon_tessellation::path::builder::WithSvg;
use lyon_tessellation::path::path::BuilderImpl;
use lyon_tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::font::{Family, Font, Glyph};

/// How far a curve may be from its polygon, in ems.
const TOLERANCE: f32 = 0.002;

fn load(font: Font) -> FontRef<'static> {
    use dejavu::{sans, sans_mono, serif};
    let styles = match font.family {
        Family::Serif => [serif::regular, serif::bold, serif::italic, serif::bold_italic],
        Family::Sans => [sans::regular, sans::bold, sans::oblique, sans::bold_oblique],
        Family::Typewriter => [sans_mono::regular, sans_mono::bold, sans_mono::oblique, sans_mono::bold_oblique],
    };
    FontRef::new(styles[usize::from(font.bold) + 2 * usize::from(font.italic)]()).expect("the bundled fonts are sound")
}

pub(crate) fn tessellate(font: Font, character: char) -> Glyph {
    let character = if character.is_control() { ' ' } else { character };
    // The regular sans font has by far the most characters.
    let fonts = [font, Font { family: Family::Sans, bold: false, italic: false }].map(load);
    let found = fonts.iter().find_map(|font| Some((font, font.charmap().map(character)?)));
    let (font, id) = found.unwrap_or((&fonts[0], GlyphId::NOTDEF));
    let unscaled = Size::unscaled();
    let plain = LocationRef::default();
    let em = f32::from(font.metrics(unscaled, plain).units_per_em);

    let mut pen = Pen(Path::builder().with_svg());
    let mut mesh = VertexBuffers::<Vec2, u32>::new();
    if font.outline_glyphs().get(id).is_some_and(|outline| outline.draw(unscaled, &mut pen).is_ok()) {
        let mut output =
            BuffersBuilder::new(&mut mesh, |vertex: FillVertex| Vec2::from(vertex.position().to_array()) / em);
        let options = FillOptions::non_zero().with_tolerance(TOLERANCE * em);
        FillTessellator::new().tessellate_path(&pen.0.build(), &options, &mut output).expect("outlines are finite");
    }
    let (points, corners) = super::compact::compact(&mesh.vertices, mesh.indices);
    let facing_front = |&[a, b, c]: &[u32; 3]| {
        let [p, q, r] = [a, b, c].map(|corner| points[corner as usize]);
        if (q - p).perp_dot(r - p) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    Glyph {
        triangles: corners.as_chunks().0.iter().map(facing_front).collect(),
        points,
        advance: font.glyph_metrics(unscaled, plain).advance_width(id).unwrap_or(0.0) / em,
        is_missing: found.is_none(),
    }
}

struct Pen(WithSvg<BuilderImpl>);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(point(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quadratic_bezier_to(point(cx, cy), point(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.cubic_bezier_to(point(cx0, cy0), point(cx1, cy1), point(x, y));
    }

    fn close(&mut self) {
        self.0.close();
    }
}
