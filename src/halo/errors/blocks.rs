//! Recognises Tool's files by their structure, and reads their blocks.

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::halo::item::{Element, Hue, Item, Shape};
use crate::halo::kind::{self, Kind, ProblemKind};
use crate::report::{Error, ErrorCode, Hint, Result, WarningCode, Warnings};
use crate::syntax::{Document, Node, Value, Version};

/// How many blocks one thread takes at a time.
const BLOCKS_AT_ONCE: usize = 1024;

/// One item for each line segment and each block of faces, with Tool's repeats and boxes still among them.
pub(crate) struct Blocks(pub(super) Vec<Item>);

/// The nodes of a block, in either of Tool's dialects.
struct Parts<'a> {
    set: Node<'a>,
    points: Option<Value<'a>>,
    index: Option<Value<'a>>,
    colors: Option<Value<'a>>,
    transparency: Option<Value<'a>>,
    /// Whether colours go with points and not with faces, if the block says.
    per_vertex: Option<bool>,
}

pub(crate) fn is_from_tool(document: &Document) -> bool {
    match document.version {
        _ if document.cut_off.is_some() && document.roots().next().is_none() => starts_like_tool(document),
        Version::Vrml1 => {
            let has_tools_details = || {
                let mut blocks = document.roots().map_while(halo1_parts);
                blocks.any(|parts| is_unmistakable(&parts))
            };
            let is_all_blocks = || {
                let roots: Vec<_> = document.roots().collect();
                roots.par_iter().with_min_len(BLOCKS_AT_ONCE).all(|&root| halo1_parts(root).is_some())
            };
            has_tools_details() && is_all_blocks()
        }
        // Tool puts its names in quotes, and gives nothing an appearance or a transform.
        Version::Vrml2 => {
            document.roots().filter_map(halo2_parts).any(|parts| parts.set.has_quoted_name())
                && document.roots().all(|root| root.kind() != "Transform" && root.value("appearance").is_none())
        }
    }
}

/// A file that is cut off in its first block has no structure to go by, so Tool's exact layout has to match.
fn starts_like_tool(document: &Document) -> bool {
    const LONGEST_BLOCK: usize = 64 << 10;
    let expected =
        if document.version == Version::Vrml1 { "Separator\n{\n\tCoordinate3" } else { "Shape\n{\n\tgeometry DEF \"" };
    let body = document.text.split_once('\n').map_or("", |(_, body)| body.trim_start());
    let is_alike = body.chars().filter(|&c| c != '\r').zip(expected.chars()).all(|(found, expected)| found == expected);
    (1..LONGEST_BLOCK).contains(&body.len()) && is_alike
}

/// Any simple model may have the nodes of a block, but only Tool writes six decimals or its own colours in them.
fn is_unmistakable(parts: &Parts) -> bool {
    let has_six_decimals = |list: Value| {
        list.source()
            .split([' ', ',', '\t', '\r', '\n'])
            .next()
            .is_some_and(|first| first.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 6))
    };
    let in_palette = |list: Value| {
        list.vectors::<Vec3>().is_ok_and(|colors| colors.into_iter().all(|color| Hue::of(color).is_some()))
    };
    match (parts.per_vertex, parts.colors, parts.transparency) {
        (Some(_), Some(colors), Some(clear)) => {
            has_six_decimals(colors) && has_six_decimals(clear) || in_palette(colors)
        }
        (Some(false), None, None) => parts.points.is_some_and(has_six_decimals),
        _ => false,
    }
}

fn is_set(node: &Node) -> bool {
    matches!(node.kind(), "IndexedLineSet" | "IndexedFaceSet")
}

fn halo1_parts(block: Node) -> Option<Parts> {
    let only_has =
        |node: &Node, fields: &[&str]| node.name().is_none() && node.fields().all(|(name, _)| fields.contains(&name));
    if block.kind() != "Separator" || !only_has(&block, &[]) {
        return None;
    }
    let mut children = block.children().peekable();
    let mut next =
        |kind: &str, fields: &[&str]| children.next_if(|child| child.kind() == kind && only_has(child, fields));
    let points = next("Coordinate3", &["point"])?.value("point");
    // Tool's textured grids have this node, which VRML 1.0 does not.
    let is_grid = next("TextureCoordinate", &["point"]).is_some();
    let binding = next("MaterialBinding", &["value"]).and_then(|binding| binding.value("value"));
    let material = next("Material", &["diffuseColor", "transparency"]);
    let set_fields: &[&str] = if is_grid { &["coordIndex", "textureCoordIndex"] } else { &["coordIndex"] };
    let set = next("IndexedLineSet", set_fields).or_else(|| next("IndexedFaceSet", set_fields))?;
    let per_vertex = match binding.map(Value::source) {
        Some("PER_VERTEX") => Some(true),
        Some("PER_FACE") => Some(false),
        Some(_) => return None,
        None => is_grid.then_some(false),
    };
    let [colors, transparency] = ["diffuseColor", "transparency"].map(|field| material?.value(field));
    children.next().is_none().then_some(Parts {
        set,
        points,
        index: set.value("coordIndex"),
        colors,
        transparency,
        per_vertex,
    })
}

fn halo2_parts(shape: Node) -> Option<Parts> {
    fn inner<'a>(node: Node<'a>, field: &str) -> Option<Node<'a>> {
        *node.value(field)?.node_slots().ok()?.first()?
    }
    let set = inner(shape, "geometry").filter(|set| shape.kind() == "Shape" && is_set(set))?;
    let coordinates = inner(set, "coord")?;
    Some(Parts {
        set,
        points: coordinates.value("point"),
        index: set.value("coordIndex").or(coordinates.value("coordIndex")),
        colors: inner(set, "color").and_then(|color| color.value("color")),
        transparency: None,
        per_vertex: Some(set.value("colorPerVertex").map_or(Ok(true), Value::boolean).ok()?),
    })
}

/// What one thread read: the items, and each root that it skipped with the reason.
#[derive(Default)]
struct Batch<'a> {
    items: Vec<Item>,
    skipped: Vec<(Node<'a>, &'static str)>,
}

const NOT_A_BLOCK: &str = "a node is not one of Tool's blocks, and was skipped";
const BAD_POINT: &str = "a block has a point that is missing or is no number, and was skipped";

pub(crate) fn read_blocks(document: &Document, warnings: &mut Warnings) -> Result<Blocks> {
    let roots: Vec<_> = document.roots().collect();
    let batches: Vec<_> = roots.par_chunks(BLOCKS_AT_ONCE).map(|roots| read_batch(roots, document.version)).collect();
    let (mut items, mut skipped) = (Vec::with_capacity(roots.len()), Vec::new());
    for batch in batches {
        let batch = batch?;
        items.extend(batch.items);
        skipped.extend(batch.skipped);
    }
    let strangers = skipped.iter().filter(|(_, reason)| *reason == NOT_A_BLOCK).count();
    if strangers > 0 && strangers == roots.len() {
        return Err(Error::new(ErrorCode::NotHalo, "this is not an error file from Halo's Tool")
            .with_hint(Hint::PlainProfile)
            .at(roots[0].place()));
    }
    for (root, reason) in skipped {
        warnings.add(WarningCode::BadBlock, reason, Some(root.place()));
    }
    if document.cut_off.is_some() {
        let message = "the file is cut off, as when Tool crashes; its whole blocks were kept";
        warnings.add(WarningCode::Truncated, message, Some(document.end()));
    }
    Ok(Blocks(items))
}

fn read_batch<'a>(roots: &[Node<'a>], version: Version) -> Result<Batch<'a>> {
    let parts_of = if version == Version::Vrml1 { halo1_parts } else { halo2_parts };
    let mut batch = Batch { items: Vec::with_capacity(roots.len()), ..Batch::default() };
    for &root in roots {
        let Some(parts) = parts_of(root) else {
            batch.skipped.push((root, NOT_A_BLOCK));
            continue;
        };
        let Some(elements) = read_elements(&parts)? else {
            batch.skipped.push((root, BAD_POINT));
            continue;
        };
        let given = parts.set.name().map(|name| ProblemKind::named(&name));
        let item = |elements: SmallVec<[Element; 1]>| {
            let kind = given.clone().unwrap_or_else(|| ProblemKind::of(kind_by_colors(&elements, elements[0].shape)));
            Item { kind, elements, site: None }
        };
        if elements[0].shape == Shape::Line {
            batch.items.extend(elements.into_iter().map(|line| item(smallvec![line])));
        } else {
            batch.items.push(item(elements));
        }
    }
    Ok(batch)
}

/// The lines or faces of a block, of which there is at least one. A block that cannot be placed gives `None`.
fn read_elements(parts: &Parts) -> Result<Option<SmallVec<[Element; 1]>>> {
    let points: Vec<Vec3> = parts.points.map_or(Ok(Vec::new()), Value::vectors)?;
    let colors: Vec<Vec3> = parts.colors.map_or(Ok(Vec::new()), Value::vectors)?;
    let transparency: Vec<f32> = parts.transparency.map_or(Ok(Vec::new()), Value::vectors)?;
    let index: Vec<i32> = parts.index.map_or(Ok(Vec::new()), Value::numbers)?;
    let is_sound = points.iter().chain(&colors).all(|numbers| numbers.is_finite())
        && transparency.iter().all(|number| number.is_finite())
        && index.iter().any(|&point| point >= 0)
        && index.iter().all(|&point| point < points.len() as i32);
    if !is_sound {
        return Ok(None);
    }
    let (shape, fewest) = if parts.set.kind() == "IndexedLineSet" { (Shape::Line, 2) } else { (Shape::Face, 3) };
    // Adding zero turns -0 into 0, so that equal points and colours have equal bits.
    let element = |number: usize, corners: &[i32]| {
        let slot = if parts.per_vertex == Some(true) { corners[0] as usize } else { number };
        let color = colors.get(slot).or(colors.last()).map_or(Vec3::splat(0.8), |&color| color);
        let alpha = 1.0 - transparency.get(slot).or(transparency.last()).unwrap_or(&0.0);
        // An element with too few corners is itself the error, so its last corner is repeated to keep it.
        let corner = |at: usize| points[corners[at.min(corners.len() - 1)] as usize] + 0.0;
        Element {
            corners: (0..corners.len().max(fewest)).map(corner).collect(),
            color: (color.extend(alpha).clamp(Vec4::ZERO, Vec4::ONE) + 0.0).into(),
            shape,
        }
    };
    let mut elements = SmallVec::new();
    for (number, corners) in index.split(|&point| point < 0).filter(|corners| !corners.is_empty()).enumerate() {
        let corners_each = if shape == Shape::Line { corners.len().min(2) } else { corners.len() };
        elements.extend(corners.windows(corners_each).map(|corners| element(number, corners)));
    }
    Ok(Some(elements))
}

/// The kind that Halo 1's Tool means by lines or faces of these elements' colours.
pub(super) fn kind_by_colors(elements: &[Element], shape: Shape) -> &'static Kind {
    let first = elements[0].hue();
    if elements[1..].iter().any(|element| element.hue() != first) {
        let is_red_and_green = elements.iter().all(|element| matches!(element.hue(), Some(Hue::Red | Hue::Green)));
        return if is_red_and_green && shape == Shape::Face { &kind::NEARLY_COPLANAR } else { &kind::UNKNOWN };
    }
    match (first, shape) {
        (Some(Hue::Red), Shape::Line) => &kind::BAD_EDGE,
        (Some(Hue::Magenta), Shape::Line) => &kind::UNEARTHED_EDGE,
        (Some(Hue::Pink), _) => &kind::T_JUNCTION,
        (Some(Hue::Red), Shape::Face) => &kind::DEGENERATE_TRIANGLE,
        (Some(Hue::Green), Shape::Face) => &kind::PORTAL_DIVIDES_NOTHING,
        (Some(Hue::Blue), Shape::Face) => &kind::DEGENERATE_UV,
        (Some(Hue::Yellow), Shape::Face) => &kind::LEAKY_PORTAL,
        (Some(Hue::Magenta), Shape::Face) => &kind::PORTAL_OUTSIDE_BSP,
        (Some(Hue::Cyan), Shape::Face) => &kind::CLIPPED_SURFACE,
        (Some(Hue::Orange), Shape::Face) => &kind::OVERLAPPING_SURFACES,
        (Some(Hue::Black), Shape::Face) => &kind::FOG_PLANES,
        _ => &kind::UNKNOWN,
    }
}
