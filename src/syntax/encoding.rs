//! What to say when bytes of a file were not text in its encoding, and each became U+FFFD.
//!
//! In a comment they do no harm. In a name or a string they give a warning. They give an error where they may have
//! broken the syntax, and where a name that is looked up now stands for two definitions.

use rustc_hash::FxHashMap;

use super::expected::SyntaxError;
use super::items::{Item, Kind, Tree};
use super::leniency::Leniency;

/// Names in different namespaces are never taken for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Nodes,
    Types,
    Fields,
}

fn is_damaged(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

/// Whether the replaced bytes may be the cause of a syntax error, which the `items` came before.
pub(super) fn may_have_caused(error: &SyntaxError, text: &str, items: &[Item]) -> bool {
    let line_start = text[..error.offset].rfind(['\n', '\r']).unwrap_or(0);
    let line = text[line_start..].split(['\n', '\r']).find(|line| !line.is_empty()).unwrap_or_default();
    let is_name_or_string = |item: &&Item| item.kind != Kind::NumberList && item.kind != Kind::Numbers;
    is_damaged(line.split('#').next().unwrap_or_default())
        || items.iter().filter(is_name_or_string).any(|item| is_damaged(item.text(text)))
}

pub(super) fn blame(error: SyntaxError) -> SyntaxError {
    let message = format!("{}; the cause may be bytes that are not valid text", error.message);
    SyntaxError { message, ..error }
}

/// Notes each damaged name or string for a warning, and fails where one could lead to the wrong node.
pub(super) fn check(text: &str, tree: &mut Tree) -> Result<(), SyntaxError> {
    let definitions = count_damaged_definitions(text, &tree.items);
    let count = |namespace, name| definitions.get(&(namespace, name)).copied().unwrap_or(0);
    let refusal = |offset: u32, what: &str| SyntaxError {
        offset: offset as usize,
        message: format!("this name has bytes that are not valid text, and {what}"),
    };
    let ambiguous = |offset| refusal(offset, "may mean more than one definition");
    for item in &tree.items {
        let name = item.text(text);
        if matches!(item.kind, Kind::Numbers | Kind::NumberList) || !is_damaged(name) {
            continue;
        }
        match item.kind {
            Kind::Use if count(Namespace::Nodes, name) > 1 => return Err(ambiguous(item.start)),
            Kind::Node if count(Namespace::Types, name) > 1 => return Err(ambiguous(item.start)),
            Kind::Field | Kind::Is if count(Namespace::Fields, name) > 1 => return Err(ambiguous(item.start)),
            Kind::Node if count(Namespace::Types, name) == 0 => return Err(refusal(item.start, "is no known type")),
            _ => tree.leniencies.add(Leniency::InvalidText, item.start),
        }
    }
    let is_ambiguous = |name| count(Namespace::Nodes, name) > 1;
    let routes = tree.routes.values().flatten().filter(|route| route.ends.iter().any(|end| is_ambiguous(end.name)));
    routes.map(|route| route.offset).min().map_or(Ok(()), |offset| Err(ambiguous(offset)))
}

fn count_damaged_definitions<'a>(text: &'a str, items: &[Item]) -> FxHashMap<(Namespace, &'a str), usize> {
    let mut counts = FxHashMap::default();
    let mut define = |namespace, item: Item| {
        if is_damaged(item.text(text)) {
            *counts.entry((namespace, item.text(text))).or_default() += 1;
        }
    };
    for (index, &item) in (0..).zip(items) {
        match item.kind {
            Kind::Name => define(Namespace::Nodes, item),
            Kind::Proto | Kind::ExternProto => define(Namespace::Types, item),
            Kind::Interface => {
                let mut member = index + 1;
                while member < item.link {
                    let declared = items[member as usize];
                    if matches!(declared.kind, Kind::Field | Kind::Event) {
                        define(Namespace::Fields, declared);
                    }
                    member = declared.after(member);
                }
            }
            _ => {}
        }
    }
    counts
}
