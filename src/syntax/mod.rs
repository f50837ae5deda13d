//! Text to syntax tree. The grammars are in `grammar/`; nothing here knows what a node means.

mod expected;
mod fields;
mod grammar;
mod link;
mod numbers;
mod parse;
mod tree;
mod value;

pub(crate) use fields::Fields;
pub use grammar::Version;
pub(crate) use parse::parse;
pub(crate) use tree::{Document, Node, NodeId, Prototype};
pub(crate) use value::Value;
