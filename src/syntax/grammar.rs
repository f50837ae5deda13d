//! The pest parser, and its pairs as plain tokens.

use std::fmt;
use std::ops::Range;

use pest::Parser;
use serde::Serialize;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/lexical.pest"]
#[grammar = "../grammar/vrml1.pest"]
#[grammar = "../grammar/vrml2.pest"]
pub(super) struct Grammar;

/// A version of the VRML language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Version {
    /// VRML 1.0, or Open Inventor ASCII.
    #[serde(rename = "1.0")]
    Vrml1,
    /// VRML 2.0, also called VRML97.
    #[serde(rename = "2.0")]
    Vrml2,
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Vrml1 => "VRML 1.0",
            Self::Vrml2 => "VRML 2.0",
        })
    }
}

/// A span of the text that one rule matched.
#[derive(Clone, Copy)]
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
    pub stop: usize,
}

pub(super) fn parse_run(version: Version, text: &str, range: Range<usize>) -> Run {
    let rule = match version {
        Version::Vrml1 => Rule::vrml1_run,
        Version::Vrml2 => Rule::vrml2_run,
    };
    let base = range.start;
    let pairs = Grammar::parse(rule, &text[range]).expect("a run may be empty, so it always matches");
    let mut run = Run { tokens: Vec::with_capacity(pairs.len()), stop: base };
    for pair in pairs {
        let (rule, span) = (pair.as_rule(), pair.as_span());
        match rule {
            Rule::stop => run.stop = base + span.start(),
            rule => {
                run.tokens.push(Token { rule, start: (base + span.start()) as u32, end: (base + span.end()) as u32 })
            }
        }
    }
    run
}

/// What the first line of a file claims.
pub(super) enum Header<'a> {
    Known(Version),
    Unsupported(&'a str),
    Missing,
}

pub(super) fn parse_header(text: &str) -> Header<'_> {
    let Some(tag) = Grammar::parse(Rule::header, text).ok().and_then(|pairs| pairs.flatten().nth(1)) else {
        return Header::Missing;
    };
    match tag.as_rule() {
        Rule::vrml1 => Header::Known(Version::Vrml1),
        Rule::vrml2 => Header::Known(Version::Vrml2),
        Rule::inventor if tag.as_str().contains("ascii") => Header::Known(Version::Vrml1),
        _ => Header::Unsupported(tag.as_str()),
    }
}
