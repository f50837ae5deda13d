//! Puts the grammar's refusal of a statement into a user's words.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::dialect::Version;
use super::grammar::{Grammar, Rule};
use crate::report::quote;

/// A syntax error, before it is given a line and a column.
pub(super) struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    pub fn expected(what: &str, text: &str, offset: usize) -> Self {
        let found = text[offset..].split_whitespace().next().map_or("the end of the file".into(), quote);
        Self { offset, message: format!("expected {what}, found {found}") }
    }
}

/// Explains why no statement starts at `start`.
pub(super) fn explain(version: Version, text: &str, start: usize) -> SyntaxError {
    if text[start..].starts_with("#/*") {
        return SyntaxError { offset: start, message: "expected `*/#` to end this comment".into() };
    }
    let statement = match version {
        Version::Vrml1 => Rule::vrml1_statement,
        Version::Vrml2 => Rule::vrml2_statement,
    };
    let (offset, wanted) = match Grammar::parse(statement, &text[start..]).map_err(|e| (e.location, e.variant)) {
        Err((InputLocation::Pos(at), ErrorVariant::ParsingError { positives, .. })) => (start + at, positives),
        _ => (start, Vec::new()),
    };
    let wants = |rule| wanted.contains(&rule);
    if wants(Rule::string) && text[offset..].starts_with('"') {
        return SyntaxError { offset, message: "expected a closing `\"` for this string".into() };
    }
    let first_word = text[start..offset].split(|c: char| c.is_whitespace() || c == '[').next().unwrap_or_default();
    let what = match () {
        () if offset == start => "a node, a field or `}`".into(),
        () if wants(Rule::def_name) || wants(Rule::use_name) || wants(Rule::proto_name) || wants(Rule::is_name) => {
            "a name".into()
        }
        () if wants(Rule::extern_declaration) => "a field declaration or `]`".into(),
        () if wants(Rule::close_bracket) => format!("`]` to end the list of {}", quote(first_word)),
        () if wants(Rule::open_brace) && first_word.starts_with(char::is_uppercase) => "`{`".into(),
        () if wants(Rule::numbers) => format!("a value for {}", quote(first_word)),
        () if wants(Rule::open_brace) => "`{`".into(),
        () if wants(Rule::open_bracket) => "`[`".into(),
        () if wants(Rule::node_type) => "a node".into(),
        () => "a field".into(),
    };
    SyntaxError::expected(&what, text, offset)
}
