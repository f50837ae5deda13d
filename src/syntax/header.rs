//! Tells which language a file is in, or says what else it is.

use pest::Parser;

use super::dialect::Dialect;
use super::grammar::{Grammar, Rule, Token, parse_run};
use crate::report::{Error, ErrorCode, Hint, Result, quote};

/// Words that only VRML 2.0 has, one of which stands near the start of nearly every such file.
const VRML2_ONLY: [&str; 8] =
    ["Shape", "children", "PROTO", "EXTERNPROTO", "Inline", "Viewpoint", "WorldInfo", "Appearance"];

/// The dialect that the header names, if there is a header.
pub(super) fn declared_dialect(text: &str) -> Result<Option<Dialect>> {
    let Some(tag) = Grammar::parse(Rule::header, text).ok().and_then(|pairs| pairs.flatten().nth(1)) else {
        return Ok(None);
    };
    let line = tag.as_str();
    let refusal = match tag.as_rule() {
        Rule::vrml1 => return Ok(Some(Dialect::Vrml1)),
        // Older X3D has no block comments, and there `#/*` may start a comment of one line.
        Rule::x3d if text.contains("*/#") => return Ok(Some(Dialect::X3d)),
        Rule::vrml2 | Rule::x3d => return Ok(Some(Dialect::Vrml2)),
        Rule::inventor if line.contains("ascii") => return Ok(Some(Dialect::Inventor)),
        Rule::inventor if line.contains("binary") => {
            "this is binary Open Inventor, and only ASCII is read; Inventor's `ivcat` turns it into ASCII".into()
        }
        _ => format!("only VRML 1.0, VRML 2.0 and Inventor in ASCII are read, not {}", quote(line)),
    };
    Err(Error::new(ErrorCode::NotVrml, refusal))
}

/// The major and minor version that an X3D header names. One that names none means the first, which is 3.0.
pub(super) fn declared_x3d_version(text: &str) -> Option<[u32; 2]> {
    let mut pairs = Grammar::parse(Rule::header, text).ok()?.flatten();
    pairs.find(|pair| pair.as_rule() == Rule::x3d)?;
    let (major, minor) = pairs.next().and_then(|version| version.as_str().split_once('.')).unwrap_or(("3", "0"));
    Some([major, minor].map(|digits| digits.parse().unwrap_or(u32::MAX)))
}

/// Tells the dialect of a file without a header from the nodes that it starts with.
pub(super) fn guess_dialect(text: &str) -> Result<Dialect> {
    let start = &text[..text.floor_char_boundary(1 << 20)];
    refuse_utf16(start)?;
    let tokens = |dialect| parse_run(dialect, start, 0..start.len()).tokens;
    let is_vrml2_word = |token: &Token| {
        !matches!(token.rule, Rule::def_name | Rule::use_name) && VRML2_ONLY.contains(&token.text(start))
    };
    let starts_with_node = |tokens: &[Token]| {
        tokens.first().is_some_and(|first| {
            !matches!(first.rule, Rule::field_name | Rule::odd_field_name)
                && first.text(start).starts_with(char::is_uppercase)
        })
    };
    let as_vrml2 = tokens(Dialect::Vrml2);
    if starts_with_node(&as_vrml2) && as_vrml2.iter().any(is_vrml2_word) {
        return Ok(Dialect::Vrml2);
    }
    if starts_with_node(&tokens(Dialect::Vrml1)) {
        return Ok(Dialect::Vrml1);
    }
    if start.split_whitespace().next().is_some_and(|word| matches!(word.parse(), Ok(8197..=8200))) {
        let error = Error::new(ErrorCode::NotVrml, "this is not a VRML file: it is the JMS of a Halo level");
        return Err(error.with_hint(Hint::Check));
    }
    let kind = match start.trim_start() {
        "" => "it is empty",
        xml if xml.starts_with('<') && xml.contains("<X3D") => "it is X3D in XML, which is not read",
        xml if xml.starts_with('<') => "it is XML or HTML",
        _ => "it starts with neither a `#VRML` header nor a node",
    };
    Err(Error::new(ErrorCode::NotVrml, format!("this is not a VRML file: {kind}")))
}

/// UTF-16 without a byte order mark, read as UTF-8, has a NUL beside each letter of its header.
fn refuse_utf16(text: &str) -> Result<()> {
    let label = match text.as_bytes() {
        [b'#', 0, _, 0, ..] => "utf-16le",
        [0, b'#', 0, _, ..] => "utf-16be",
        _ => return Ok(()),
    };
    let message = format!("this looks like {label} without a byte order mark");
    Err(Error::new(ErrorCode::Encoding, message).with_hint(Hint::Encoding))
}
