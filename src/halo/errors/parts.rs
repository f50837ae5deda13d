//! Recognises Tool's blocks by their structure.

use glam::Vec3;

use crate::halo::item::Hue;
use crate::syntax::{Document, Node, Value, Version};

/// The nodes of a block, in either of Tool's dialects.
pub(super) struct BlockNodes<'a> {
    pub set: Node<'a>,
    pub points: Option<Value<'a>>,
    pub index: Option<Value<'a>>,
    pub colors: Option<Value<'a>>,
    pub transparency: Option<Value<'a>>,
    /// Whether colours go with points and not with faces, if the block says.
    pub per_vertex: Option<bool>,
}

impl<'a> BlockNodes<'a> {
    /// The parts of a top-level node, if it is one of Tool's blocks.
    pub fn of(root: Node<'a>, version: Version) -> Option<Self> {
        if version == Version::Vrml1 { halo1_parts(root) } else { halo2_parts(root) }
    }
}

/// Whether a file has details that only Tool writes. Halo 1's must also hold nothing but blocks, which is seen as they
/// are read.
pub(super) fn has_tools_details(document: &Document) -> bool {
    match document.version {
        _ if document.cut_off.is_some() && document.roots().next().is_none() => starts_like_tool(document),
        Version::Vrml1 => document.roots().map_while(halo1_parts).any(|parts| is_unmistakable(&parts)),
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

/// Any simple model may have the nodes of a block, but only Tool gives them its own colours, or six decimals and no colour.
fn is_unmistakable(parts: &BlockNodes) -> bool {
    let has_six_decimals = |list: Value| list.word().split_once('.').is_some_and(|(_, decimals)| decimals.len() == 6);
    let in_palette = |list: Value| {
        list.vectors::<Vec3>().is_ok_and(|colors| colors.into_iter().all(|color| Hue::of(color).is_some()))
    };
    match (parts.per_vertex, parts.colors, parts.transparency) {
        (Some(_), Some(colors), Some(_)) => in_palette(colors),
        (Some(false), None, None) => parts.points.is_some_and(has_six_decimals),
        _ => false,
    }
}

fn is_set(node: &Node) -> bool {
    matches!(node.kind(), "IndexedLineSet" | "IndexedFaceSet")
}

/// The values of a node's fields, if it has no name and no other field.
fn only_fields<'a, const N: usize>(node: Node<'a>, names: [&str; N]) -> Option<[Option<Value<'a>>; N]> {
    let mut values = [None; N];
    for (name, value) in node.fields() {
        values[names.iter().position(|known| *known == name)?] = Some(value);
    }
    node.name().is_none().then_some(values)
}

fn halo1_parts(block: Node) -> Option<BlockNodes> {
    if block.kind() != "Separator" {
        return None;
    }
    only_fields(block, [])?;
    let mut children = block.children().peekable();
    let mut next = |kind: &str| children.next_if(|child| child.kind() == kind);
    let [points] = only_fields(next("Coordinate3")?, ["point"])?;
    // Tool's textured grids have this node, which VRML 1.0 does not.
    let grid = next("TextureCoordinate");
    grid.map_or(Some([None]), |grid| only_fields(grid, ["point"]))?;
    let [binding] = next("MaterialBinding").map_or(Some([None]), |binding| only_fields(binding, ["value"]))?;
    let [colors, transparency] =
        next("Material").map_or(Some([None; 2]), |material| only_fields(material, ["diffuseColor", "transparency"]))?;
    let set = children.next().filter(is_set)?;
    let [index, texture_index] = only_fields(set, ["coordIndex", "textureCoordIndex"])?;
    let per_vertex = match binding.map(Value::word) {
        Some("PER_VERTEX") => Some(true),
        Some("PER_FACE") => Some(false),
        Some(_) => return None,
        None => grid.map(|_| false),
    };
    let has_no_more = children.next().is_none() && (grid.is_some() || texture_index.is_none());
    has_no_more.then_some(BlockNodes { set, points, index, colors, transparency, per_vertex })
}

fn halo2_parts(shape: Node) -> Option<BlockNodes> {
    fn inner<'a>(node: Node<'a>, field: &str) -> Option<Node<'a>> {
        *node.value(field)?.node_slots().ok()?.first()?
    }
    let set = inner(shape, "geometry").filter(|set| shape.kind() == "Shape" && is_set(set))?;
    let coordinates = inner(set, "coord")?;
    Some(BlockNodes {
        set,
        points: coordinates.value("point"),
        index: set.value("coordIndex").or(coordinates.value("coordIndex")),
        colors: inner(set, "color").and_then(|color| color.value("color")),
        transparency: None,
        per_vertex: Some(set.value("colorPerVertex").map_or(Ok(true), Value::boolean).ok()?),
    })
}
