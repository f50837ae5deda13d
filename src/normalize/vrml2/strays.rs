//! Nodes that stand directly in another, as in VRML 1.0, where the name of a field should come first.

use super::nodes::{Category, Kind};
use crate::normalize::scope::Scoped;
use crate::normalize::table::Nodes;
use crate::report::Result;
use crate::syntax::{Node, Prototype};

/// Each node that stands directly in `owner`, with the field that takes it if just one can.
pub(super) fn with_fields<'a>(owner: Node<'a>) -> Vec<(Node<'a>, Option<&'static str>)> {
    if owner.children().next().is_none() {
        return Vec::new();
    }
    let owner_kind = Kind::of_type(owner.kind());
    let has = |field: &str| owner_kind.is_some_and(|kind| kind.position_of(field).is_some());
    // A Collision's node may be its child or its proxy.
    let takes_children = has("children") && !has("proxy");
    let list = ["choice", "level"].into_iter().find(|list| owner.value(list).is_some()).unwrap_or("children");
    let mut filled: Vec<&str> = owner.fields().map(|(name, _)| name).filter(|name| has(name)).collect();
    filled.sort_unstable();
    filled.dedup();
    let field_for = |stray| match kind_of(stray).and_then(own_field) {
        Some(field) if has(field) && !filled.contains(&field) => {
            filled.push(field);
            Some(field)
        }
        // Geometry is drawn even among children.
        Some("geometry") | None if takes_children => Some(list),
        _ => None,
    };
    owner.children().zip(owner.children().map(field_for)).collect()
}

/// The nodes of a field, with those that it takes although they lack its name. A USE without a DEF holds its place as
/// `None`.
pub(super) fn nodes_in<'a>(field: Nodes<'a>) -> Result<impl Iterator<Item = Option<Scoped<'a>>>> {
    let strays = field.owner.into_iter().flat_map(|(owner, name)| {
        let taken = with_fields(owner.node).into_iter().filter(move |&(_, field)| field == Some(name));
        taken.map(move |(node, _)| Some(Scoped { node, ..owner }))
    });
    Ok(field.slots()?.chain(strays))
}

/// The kind that a node is, or becomes through the prototypes in its own file.
fn kind_of(mut node: Node) -> Option<Kind> {
    /// A prototype may be defined by itself, which is reported when it is expanded.
    const MOST_STEPS: usize = 32;
    for _ in 0..MOST_STEPS {
        let Some(Prototype::Defined { body, .. }) = node.prototype() else { return Kind::of_type(node.kind()) };
        node = body.children().next()?;
    }
    None
}

/// The field that holds a kind of node, unless it stands among children.
fn own_field(kind: Kind) -> Option<&'static str> {
    match kind.category() {
        Category::Attribute(field) => Some(field),
        Category::Texture => Some("texture"),
        Category::Solid(_) | Category::Faces(_) | Category::Unlit(_) => Some("geometry"),
        Category::Grouping | Category::Leaf | Category::Interpolator(_) => None,
    }
}
