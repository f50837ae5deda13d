//! The pest parser, and its pairs as plain tokens.

use std::fmt;
use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;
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
    parse_around_long_lists(version, text, range.clone())
        .unwrap_or_else(|| parse_tokens(version, &text[range.clone()], |offset| range.start + offset))
}

/// pest indexes every line that it has parsed, which takes as long as decoding a list's numbers. So the end of each
/// long list, in which the grammar would find nothing to stop at, is left out of what pest sees. None if there is no
/// such list, or the grammar finds that one was no list of numbers.
fn parse_around_long_lists(version: Version, text: &str, range: Range<usize>) -> Option<Run> {
    let gaps = list_tails(text, range.clone());
    gaps.first()?;
    let (mut shortened, mut from) = (String::new(), range.start);
    // Where each gap is in the shortened text, and where the whole text goes on.
    let mut joints = vec![(0, from)];
    for gap in &gaps {
        shortened += &text[from..gap.start];
        from = gap.end;
        joints.push((shortened.len(), from));
    }
    shortened += &text[from..range.end];
    let restore = |offset| {
        let (joint, resumes) = joints[joints.partition_point(|&(joint, _)| joint <= offset) - 1];
        resumes + offset - joint
    };
    let run = parse_tokens(version, &shortened, restore);
    let mut lists = run.tokens.iter().filter(|token| token.rule == Rule::list_numbers);
    gaps.iter().all(|gap| lists.any(|list| list.end as usize == gap.end)).then_some(run)
}

/// All but the start of each long stretch before a `]` that holds none of the characters that a list may stop at.
fn list_tails(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    const HEAD_BYTES: usize = 128;
    const LONG_BYTES: usize = 512;
    /// How far into a stretch its list may start.
    const REACH_BYTES: usize = 16 << 10;
    let (bytes, mut at, mut tails) = (&text.as_bytes()[..range.end], range.start, Vec::new());
    while let Some(window) = bytes.get(at..at + LONG_BYTES) {
        if let Some(last_stop) = memchr::memrchr3(b']', b'#', b'}', window) {
            at += last_stop + 1;
            continue;
        }
        let Some(end) = memchr::memchr3(b']', b'#', b'}', &bytes[at..]).map(|stop| at + stop) else { break };
        let start = at + memchr::memrchr(b'[', &bytes[at..end.min(at + REACH_BYTES)]).unwrap_or(0) + HEAD_BYTES;
        if bytes[end] == b']' && start < end {
            tails.push(text.ceil_char_boundary(start)..end);
        }
        at = end + 1;
    }
    tails
}

/// `place` turns an offset in `text` into one in the whole file.
fn parse_tokens(version: Version, text: &str, place: impl Fn(usize) -> usize) -> Run {
    let rule = match version {
        Version::Vrml1 => Rule::vrml1_run,
        Version::Vrml2 => Rule::vrml2_run,
    };
    let token = |pair: Pair<Rule>| {
        let span = pair.as_span();
        Token { rule: pair.as_rule(), start: place(span.start()) as u32, end: place(span.end()) as u32 }
    };
    let mut tokens: Vec<_> =
        Grammar::parse(rule, text).expect("a run may be empty, so it always matches").map(token).collect();
    let stop = tokens.pop().expect("a run ends in its stop").start as usize;
    Run { tokens, stop }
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
