//! Parses a whole file: finds its version, and feeds runs of statements, parsed side by side, to the linker.

use std::ops::Range;
use std::path::Path;

use super::expected::{Fault, explain};
use super::grammar::{Header, Rule, Run, Token, Version, parse_header, parse_run};
use super::link::Linker;
use super::tree::Document;
use crate::limits::Limits;
use crate::parallel;
use crate::report::{Error, ErrorCode, Place, Result, quote};

/// pest holds 80 bytes for each token of a run, so short runs keep memory small and in the cache.
const RUN_BYTES: usize = 8 << 10;

/// Words that only VRML 2.0 has, one of which stands near the start of nearly every such file.
const VRML2_ONLY: [&str; 8] =
    ["Shape", "children", "PROTO", "EXTERNPROTO", "Inline", "Viewpoint", "WorldInfo", "Appearance"];

/// Parses `text`. A file that is cut off gives its whole top-level nodes, with [`Document::cut_off`] set.
pub(crate) fn parse<'a>(text: &'a str, file: Option<&'a Path>, limits: &Limits) -> Result<Document<'a>> {
    let (version, has_header) = match parse_header(text) {
        Header::Known(version) => (version, true),
        Header::Missing => (guess_version(text)?, false),
        Header::Unsupported(line) => {
            let message = format!("only VRML 1.0, VRML 2.0 and Inventor in ASCII are read, not {}", quote(line));
            return Err(Error::new(ErrorCode::NotVrml, message));
        }
    };
    let place = |offset| Place { file, text, offset };
    let mut linker = Linker::new(text, limits.nesting);
    let cut_off = match link_runs(version, text, &mut linker).and_then(|()| linker.expect_end()) {
        Ok(()) => None,
        Err(fault) if linker.too_deep() => {
            return Err(Error::limit("nested nodes", limits.nesting).at(place(fault.offset)));
        }
        Err(fault) if text[fault.offset..].contains('}') => {
            return Err(Error::syntax(fault.message, place(fault.offset)));
        }
        Err(fault) => Some(Error::syntax(fault.message, place(fault.offset))),
    };
    Ok(Document { text, file, version, has_header, cut_off, tree: linker.finish() })
}

fn link_runs(version: Version, text: &str, linker: &mut Linker) -> std::result::Result<(), Fault> {
    let rest_from = |start| cut(text, start, RUN_BYTES);
    let ranges = std::iter::successors(Some(rest_from(0)), |last| (last.end < text.len()).then(|| rest_from(last.end)));
    let parse = |range: Range<usize>| (parse_run(version, text, range.clone()), range);
    let mut done = 0;
    parallel::in_order(ranges, parse, |(mut run, mut range)| {
        if range.end <= done {
            return Ok(());
        }
        if range.start != done {
            (run, range) = parse(done..range.end);
        }
        // The cut fell in a string or a comment, or there is an error. A longer run tells which.
        while range.end < text.len() && !ends_on_brace(&run, &text[..range.end]) {
            (run, range) = parse(cut(text, range.start, 2 * range.len()));
        }
        run.tokens.iter().try_for_each(|&token| linker.push(token))?;
        done = range.end;
        if run.stop < range.end { Err(explain(version, text, run.stop)) } else { Ok(()) }
    })
}

/// At least `length` bytes from `start`, up to and with the next brace.
fn cut(text: &str, start: usize, length: usize) -> Range<usize> {
    let from = (start + length).min(text.len());
    start..memchr::memchr2(b'{', b'}', &text.as_bytes()[from..]).map_or(text.len(), |brace| from + brace + 1)
}

fn ends_on_brace(run: &Run, text: &str) -> bool {
    run.tokens.last().is_some_and(|last| match last.rule {
        Rule::close_brace | Rule::open_brace => last.end as usize == text.len(),
        Rule::node_type => text[last.end as usize..].trim_start() == "{",
        _ => false,
    })
}

/// Tells the version of a file without a header from the nodes that it starts with.
fn guess_version(text: &str) -> Result<Version> {
    let start = 0..text.floor_char_boundary(1 << 20);
    let tokens = |version| parse_run(version, text, start.clone()).tokens;
    let is_own_word = |token: &Token| {
        !matches!(token.rule, Rule::def_name | Rule::use_name) && VRML2_ONLY.contains(&token.text(text))
    };
    let starts_with_node = |tokens: &[Token]| {
        tokens.first().is_some_and(|first| {
            !matches!(first.rule, Rule::field_name | Rule::odd_field_name)
                && first.text(text).starts_with(char::is_uppercase)
        })
    };
    if Some(tokens(Version::Vrml2)).is_some_and(|tokens| starts_with_node(&tokens) && tokens.iter().any(is_own_word)) {
        return Ok(Version::Vrml2);
    }
    if starts_with_node(&tokens(Version::Vrml1)) {
        return Ok(Version::Vrml1);
    }
    let kind = match text[start].trim_start() {
        "" => "it is empty",
        xml if xml.starts_with('<') && xml.contains("<X3D") => "it is X3D in XML",
        xml if xml.starts_with('<') => "it is XML or HTML",
        _ => "it starts with neither a `#VRML` header nor a node",
    };
    Err(Error::new(ErrorCode::NotVrml, format!("this is not a VRML file: {kind}")))
}
