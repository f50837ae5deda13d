//! Sets text as faces in the XY plane, from the outlines of the bundled DejaVu fonts.

use glam::{Vec2, Vec3};
use lyon_tessellation::math::point;
use lyon_tessellation::path::Path;
use lyon_tessellation::path::builder::WithSvg;
use lyon_tessellation::path::path::BuilderImpl;
use lyon_tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use rustc_hash::FxHashMap;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::Shape;
use crate::scene::{Attribute, Geometry, Topology};

/// How far a curve may be from its polygon, in ems.
const TOLERANCE: f32 = 0.002;

/// How far letters reach above and below their baseline, in ems. Together they make the height of a line.
const ASCENT: f32 = 0.76;
const DESCENT: f32 = 0.24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Serif,
    Sans,
    Typewriter,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "SERIF" => Some(Self::Serif),
            "SANS" => Some(Self::Sans),
            "TYPEWRITER" => Some(Self::Typewriter),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Font {
    pub family: Family,
    pub bold: bool,
    pub italic: bool,
}

impl Font {
    fn load(self) -> FontRef<'static> {
        use dejavu::{sans, sans_mono, serif};
        let styles = match self.family {
            Family::Serif => [serif::regular, serif::bold, serif::italic, serif::bold_italic],
            Family::Sans => [sans::regular, sans::bold, sans::oblique, sans::bold_oblique],
            Family::Typewriter => [sans_mono::regular, sans_mono::bold, sans_mono::oblique, sans_mono::bold_oblique],
        };
        FontRef::new(styles[usize::from(self.bold) + 2 * usize::from(self.italic)]())
            .expect("the bundled fonts are sound")
    }
}

/// Which part of the text lies at the origin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Justify {
    /// The first baseline. Along a line, this is the same as `Begin`.
    First,
    Begin,
    Middle,
    End,
}

impl Justify {
    fn share(self) -> f32 {
        match self {
            Self::First | Self::Begin => 0.0,
            Self::Middle => 0.5,
            Self::End => 1.0,
        }
    }
}

pub(crate) struct Style {
    pub font: Font,
    pub size: f32,
    pub spacing: f32,
    /// Along each line, and across the lines.
    pub justify: [Justify; 2],
    pub horizontal: bool,
    pub left_to_right: bool,
    pub top_to_bottom: bool,
}

/// A character's triangles, one em high.
pub(crate) struct Glyph {
    points: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
    advance: f32,
    /// Whether the font lacks the character, and this is the box that stands for it.
    pub is_missing: bool,
}

impl Glyph {
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }
}

/// The glyphs that have been asked for.
#[derive(Default)]
pub(crate) struct Glyphs(FxHashMap<(Font, char), Glyph>);

impl Glyphs {
    pub fn get(&mut self, font: Font, character: char) -> &Glyph {
        self.0.entry((font, character)).or_insert_with(|| tessellate(font, character))
    }

    /// The length that a line has if it is not stretched.
    pub fn natural_length(&mut self, line: &str, style: &Style) -> f32 {
        line.chars().map(|c| if style.horizontal { self.get(style.font, c).advance } else { 1.0 }).sum::<f32>()
            * style.size
    }

    /// Sets each line at the length that goes with it.
    pub fn set(&mut self, lines: &[(&str, f32)], style: &Style) -> Shape {
        let mut geometry = Geometry::new(Topology::Faces);
        let mut origin = None;
        let (forwards, onwards) = if style.horizontal {
            (style.left_to_right, !style.top_to_bottom)
        } else {
            (!style.top_to_bottom, style.left_to_right)
        };
        let block = style.size * (1.0 + style.spacing * (lines.len() as f32 - 1.0));
        let first_edge = match style.justify[1] {
            Justify::First if style.horizontal => -style.size * if onwards { DESCENT } else { ASCENT },
            justify => -block * justify.share(),
        };
        // Turns a distance in the direction of reading into the lower edge of a cell of some length.
        let lower_edge = |rising: bool, distance: f32, length: f32| if rising { distance } else { -distance - length };
        for (row, &(line, length)) in lines.iter().enumerate() {
            let stretch = length / self.natural_length(line, style);
            let across = lower_edge(onwards, first_edge + row as f32 * style.size * style.spacing, style.size);
            let mut along = -length * style.justify[0].share();
            for character in line.chars().filter(|_| stretch.is_finite()) {
                let glyph = self.get(style.font, character);
                let step = style.size * stretch * if style.horizontal { glyph.advance } else { 1.0 };
                let start = lower_edge(forwards, along, step);
                let (corner, scale) = if style.horizontal {
                    (Vec2::new(start, across), Vec2::new(stretch, 1.0) * style.size)
                } else {
                    (
                        Vec2::new(across + style.size * (1.0 - glyph.advance) / 2.0, start),
                        Vec2::new(1.0, stretch) * style.size,
                    )
                };
                let pen = corner + Vec2::Y * DESCENT * scale;
                origin.get_or_insert(pen);
                let first = geometry.points.len() as u32;
                geometry.points.extend(glyph.points.iter().map(|&point| (pen + point * scale).extend(0.0)));
                glyph.triangles.iter().for_each(|triangle| geometry.push(triangle.map(|point| first + point)));
                along += step;
            }
        }
        let uv = |point: &Vec3| (point.truncate() - origin.unwrap_or_default()) / style.size;
        geometry.uvs = Some(Attribute::per_point(geometry.points.iter().map(uv).collect()));
        geometry.normals = Some(Attribute::per_point(vec![Vec3::Z; geometry.points.len()]));
        Shape { geometry, slots: None }
    }
}

fn tessellate(font: Font, character: char) -> Glyph {
    let character = if character.is_control() { ' ' } else { character };
    // The regular sans font has by far the most characters.
    let fonts = [font, Font { family: Family::Sans, bold: false, italic: false }].map(Font::load);
    let found = fonts.iter().find_map(|font| Some((font, font.charmap().map(character)?)));
    let (font, id) = found.unwrap_or((&fonts[0], GlyphId::NOTDEF));
    let (unscaled, plain) = (Size::unscaled(), LocationRef::default());
    let em = f32::from(font.metrics(unscaled, plain).units_per_em);

    let mut pen = Pen(Path::builder().with_svg());
    let mut mesh = VertexBuffers::<Vec2, u32>::new();
    if font.outline_glyphs().get(id).is_some_and(|outline| outline.draw(unscaled, &mut pen).is_ok()) {
        let mut output =
            BuffersBuilder::new(&mut mesh, |vertex: FillVertex| Vec2::from(vertex.position().to_array()) / em);
        let options = FillOptions::non_zero().with_tolerance(TOLERANCE * em);
        FillTessellator::new().tessellate_path(&pen.0.build(), &options, &mut output).expect("outlines are finite");
    }
    let (points, corners) = super::subset::compact(&mesh.vertices, mesh.indices);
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
