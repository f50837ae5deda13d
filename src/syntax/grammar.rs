//! The pest parser, and its pairs as plain tokens.

use std::ops::Range;

use pest::Parser;

use super::dialect::Dialect;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/lexical.pest"]
#[grammar = "../grammar/vrml1.pest"]
#[grammar = "../grammar/vrml2.pest"]
pub(super) struct Grammar;

/// A span of the text that one rule matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub rule: Rule,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// The statements at the start of a stretch of text.
pub(super) struct Run {
    pub tokens: Vec<Token>,
    /// Where they end: at the end of the stretch, or before a statement that is wrong.
    pub end: usize,
}

/// Parses as many statements as there are at the start of `range`.
pub(super) fn parse_run(dialect: Dialect, text: &str, range: Range<usize>) -> Run {
    let rule = match dialect {
        Dialect::Vrml1 | Dialect::Inventor => Rule::vrml1_run,
        Dialect::Vrml2 => Rule::vrml2_run,
        Dialect::X3d => Rule::x3d_run,
    };
    let pairs = Grammar::parse(rule, &text[range.clone()]).expect("a run may be empty, so it always matches");
    let mut tokens = Vec::with_capacity(pairs.len());
    for pair in pairs {
        let (start, end) = (range.start + pair.as_span().start(), range.start + pair.as_span().end());
        tokens.push(Token { rule: pair.as_rule(), start: start as u32, end: end as u32 });
    }
    let stop = tokens.pop().expect("a run ends in its stop");
    Run { tokens, end: stop.start as usize }
}

/// The strings, with or without quotes, in a list that was matched as numbers.
pub(super) fn split_strings(list: &str) -> impl Iterator<Item = &str> {
    Grammar::parse(Rule::list_of_strings, list).into_iter().flatten().map(|pair| pair.as_str())
}
