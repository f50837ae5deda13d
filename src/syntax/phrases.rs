//! Turns text into tokens one phrase at a time. A phrase is a run of statements that ends in a `}`.
//!
//! pest spends some fifty instructions on a byte, and programs write the same few phrases over and over with other
//! numbers in them. So the grammar parses the outline of a phrase, and its tokens serve for every phrase that has that
//! outline. This also keeps long lists of numbers away from pest.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use super::grammar::{Rule, Run, Token, parse_run};
use super::outline::{Guess, Outline};

/// A token of an outline, with how many stand-ins come before its start and before its end.
struct Pattern {
    token: Token,
    stand_ins_before: [u32; 2],
}

/// Parses whole phrases from the start of `wanted` until its end is reached or passed.
///
/// The run ends early where the rest of `text` is no phrase: at an error, or after the last `}`.
pub(super) fn parse_phrases(dialect: Dialect, text: &str, wanted: Range<usize>) -> Run {
    let mut parser = PhraseParser { dialect, text, outline: Outline::default(), known: FxHashMap::default() };
    let mut run = Run { tokens: Vec::with_capacity(wanted.len().min(1 << 16) / 8), end: wanted.start };
    let mut least_length = 0;
    while run.end < wanted.end {
        let end = parser.outline.trace(text, run.end..run.end + least_length);
        if parser.parse(run.end..end, &mut run.tokens) {
            run.end = end;
            least_length = 0;
        } else if end < text.len() {
            // The brace may be inside a string, and then a later one ends the phrase.
            least_length = 2 * (end - run.end);
        } else {
            break;
        }
    }
    run
}

struct PhraseParser<'a> {
    dialect: Dialect,
    text: &'a str,
    outline: Outline,
    /// The tokens of each outline so far, or `None` if it cannot stand for its phrases.
    known: FxHashMap<String, Option<Vec<Pattern>>>,
}

impl PhraseParser<'_> {
    /// Adds the tokens of `range`, which has just been outlined, and returns whether it is a phrase.
    fn parse(&mut self, range: Range<usize>, tokens: &mut Vec<Token>) -> bool {
        let Self { dialect, text, outline, known } = self;
        let patterns = match known.get(&outline.text) {
            Some(patterns) => patterns,
            None => &*known.entry(outline.text.clone()).or_insert(parse_outline(*dialect, outline)),
        };
        let Some(patterns) = patterns else {
            return parse_phrase(*dialect, text, range).map(|parsed| tokens.extend(parsed)).is_some();
        };
        let shift = |stand_ins_before: u32| match stand_ins_before.checked_sub(1) {
            Some(last) => outline.stand_ins[last as usize].shift,
            None => range.start as u32,
        };
        tokens.extend(patterns.iter().map(|&Pattern { token, stand_ins_before: [before_start, before_end] }| Token {
            rule: token.rule,
            start: token.start + shift(before_start),
            end: token.end + shift(before_end),
        }));
        true
    }
}

fn parse_phrase(dialect: Dialect, text: &str, range: Range<usize>) -> Option<Vec<Token>> {
    let tokens = parse_run(dialect, text, range.clone()).tokens;
    let last = tokens.last()?;
    (last.rule == Rule::close_brace && last.end as usize == range.end).then_some(tokens)
}

/// The tokens of an outline, if it is a phrase and the grammar finds numbers wherever numbers were left out.
fn parse_outline(dialect: Dialect, outline: &Outline) -> Option<Vec<Pattern>> {
    let tokens = parse_phrase(dialect, &outline.text, 0..outline.text.len())?;
    for stand_in in outline.stand_ins.iter().filter(|stand_in| stand_in.guess != Guess::Digits) {
        let token = tokens.get(tokens.partition_point(|token| token.end <= stand_in.offset))?;
        let is_confirmed =
            token.rule == Rule::list_numbers || token.rule == Rule::numbers && stand_in.guess == Guess::Numbers;
        if token.start > stand_in.offset || !is_confirmed {
            return None;
        }
    }
    let before = |offset| outline.stand_ins.partition_point(|stand_in| stand_in.offset < offset) as u32;
    let pattern = |token: Token| Pattern { token, stand_ins_before: [before(token.start), before(token.end)] };
    Some(tokens.into_iter().map(pattern).collect())
}
