//! Text to syntax tree. The grammars are in `grammar/`; nothing here knows what a node means.
//!
//! `header` tells the dialect, `phrases` has the `grammar` turn the text into tokens, and `link` makes the tree of
//! `items` from them. The tree is read through `document`, `node` and `value`, and numbers are decoded only then.

mod commas;
mod dialect;
mod digits;
mod document;
mod encoding;
mod expected;
mod grammar;
mod header;
mod items;
mod leniency;
mod link;
mod node;
mod numbers;
mod outline;
mod parse;
mod phrases;
mod points;
mod routes;
mod scopes;
#[cfg(any(test, fuzzing))]
mod shortcuts;
mod text;
mod value;

pub use dialect::Version;
pub(crate) use document::{Document, NodeId};
pub(crate) use node::{Node, Prototype};
pub(crate) use routes::Route;
#[cfg(fuzzing)]
pub use shortcuts::assert_shortcuts_change_nothing;
pub(crate) use text::{Chunk, Text};
pub(crate) use value::Value;
