//! Recognises Tool's files by their structure, and reads their blocks.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::kinds::Hue;
use crate::report::{Error, ErrorCode, Hint, Result, WarningCode, Warnings};
use crate::syntax::{Document, Node, Value, Version};

/// What Tool draws in one go.
pub(crate) struct Block {
    /// From Halo 2 on, Tool names the error.
    pub name: Option<Arc<str>>,
    pub are_lines: bool,
    pub(super) elements: Vec<Element>,
}

/// A polygon, or one segment of a line.
#[derive(Clone)]
pub(super) struct Element {
    pub points: Vec<Vec3>,
    pub color: Vec4,
}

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
            let mut blocks = document.roots().map(halo1_parts);
            blocks.try_fold(false, |seen, parts| parts.map(|parts| seen || is_unmistakable(&parts))).unwrap_or(false)
        }
        // Tool puts its names in quotes, and gives nothing an appearance or a transform.
        Version::Vrml2 => {
            document.roots().filter_map(halo2_parts).any(|parts| parts.set.has_quoted_name())
                && document.roots().all(|root| root.kind() != "Transform" && root.value("appearance").is_none())
        }
    }
}

/// With no whole block to go by, only Tool's exact layout tells its file from a model that is cut off.
fn starts_like_tool(document: &Document) -> bool {
    const LONGEST_BLOCK: usize = 64 << 10;
    let expected =
        if document.version == Version::Vrml1 { "Separator\n{\n\tCoordinate3" } else { "Shape\n{\n\tgeometry DEF \"" };
    let body = document.text.split_once('\n').map_or("", |(_, body)| body.trim_start());
    let is_alike = body.chars().filter(|&c| c != '\r').zip(expected.chars()).all(|(found, expected)| found == expected);
    (1..LONGEST_BLOCK).contains(&body.len()) && is_alike
}

/// Any simple model may have the nodes of a block. These details are Tool's own.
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
    let mut children =
        Some(block).filter(|block| block.kind() == "Separator" && only_has(block, &[]))?.children().peekable();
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

enum Reading {
    Block(Block),
    NotABlock,
    Unplaced,
}

pub(crate) fn read_blocks(document: &Document, warnings: &mut Warnings) -> Result<Vec<Block>> {
    let parts = if document.version == Version::Vrml1 { halo1_parts } else { halo2_parts };
    let roots: Vec<_> = document.roots().collect();
    let read = |&root| parts(root).map_or(Ok(Reading::NotABlock), |parts| read_block(&parts));
    let readings: Vec<_> = roots.par_iter().with_min_len(1024).map(read).collect();
    if let Some(first) =
        roots.first().filter(|_| readings.iter().all(|reading| matches!(reading, Ok(Reading::NotABlock))))
    {
        return Err(Error::new(ErrorCode::NotHalo, "this is not an error file from Halo's Tool")
            .with_hint(Hint::PlainProfile)
            .at(first.place()));
    }
    let mut blocks = Vec::with_capacity(roots.len());
    for (root, reading) in roots.into_iter().zip(readings) {
        let skipped = match reading? {
            Reading::Block(block) => {
                blocks.push(block);
                continue;
            }
            Reading::NotABlock => "a node is not one of Tool's blocks, and was skipped",
            Reading::Unplaced => "a block has a point that is missing or is no number, and was skipped",
        };
        warnings.add(WarningCode::BadBlock, skipped, Some(root.place()));
    }
    if document.cut_off.is_some() {
        let message = "the file is cut off, as when Tool crashes; its whole blocks were kept";
        warnings.add(WarningCode::Truncated, message, Some(document.end()));
    }
    Ok(blocks)
}

fn read_block(parts: &Parts) -> Result<Reading> {
    let points: Vec<Vec3> = parts.points.map_or(Ok(Vec::new()), Value::vectors)?;
    let colors: Vec<Vec3> = parts.colors.map_or(Ok(Vec::new()), Value::vectors)?;
    let transparency: Vec<f32> = parts.transparency.map_or(Ok(Vec::new()), Value::vectors)?;
    let index: Vec<i32> = parts.index.map_or(Ok(Vec::new()), Value::numbers)?;
    let is_sound = points.iter().chain(&colors).all(|numbers| numbers.is_finite())
        && transparency.iter().all(|number| number.is_finite())
        && index.iter().any(|&point| point >= 0)
        && index.iter().all(|&point| point < points.len() as i32);
    if !is_sound {
        return Ok(Reading::Unplaced);
    }
    let are_lines = parts.set.kind() == "IndexedLineSet";
    let mut elements = Vec::with_capacity(1);
    for (number, corners) in index.split(|&point| point < 0).filter(|corners| !corners.is_empty()).enumerate() {
        let mut add = |corners: &[i32], fewest: usize| {
            let slot = if parts.per_vertex == Some(true) { corners[0] as usize } else { number };
            let color = colors.get(slot).or(colors.last()).map_or(Vec3::splat(0.8), |&color| color);
            let alpha = 1.0 - transparency.get(slot).or(transparency.last()).unwrap_or(&0.0);
            // An element that has shrunk to nothing is the error, so it is filled up and not dropped.
            let corner = |at: usize| points[corners[at.min(corners.len() - 1)] as usize] + 0.0;
            let points = (0..corners.len().max(fewest)).map(corner).collect();
            elements.push(Element { points, color: color.extend(alpha).clamp(Vec4::ZERO, Vec4::ONE) + 0.0 });
        };
        match are_lines {
            true => corners.windows(corners.len().min(2)).for_each(|ends| add(ends, 2)),
            false => add(corners, 3),
        }
    }
    Ok(Reading::Block(Block { name: parts.set.name().map(Into::into), are_lines, elements }))
}
