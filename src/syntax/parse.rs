//! Parses a whole file: cuts it into pieces, parses them side by side, and hands their tokens to the linker in order.

use std::ops::Range;
use std::path::Path;

use super::dialect::Dialect;
use super::document::Document;
use super::encoding;
use super::expected::{SyntaxError, explain};
use super::grammar::{Token, parse_run};
use super::header::{declared_dialect, guess_dialect};
use super::link::Linker;
use super::phrases::parse_phrases;
use super::text::Text;
use crate::limits::Limits;
use crate::parallel;
use crate::report::{Error, ErrorCode, Hint, Place, Result};

type Parsed<T> = std::result::Result<T, SyntaxError>;

/// Long enough for phrases to repeat, and short enough for the tokens to stay in the processor's cache.
const PIECE_BYTES: usize = if cfg!(any(test, fuzzing)) { 24 } else { 128 << 10 };

impl Text {
    /// Parses the text. A file that is cut off gives its whole top-level nodes, with [`Document::cut_off`] set.
    pub fn parse<'a>(&'a self, file: Option<&'a Path>, limits: &Limits) -> Result<Document<'a>> {
        let text = self.string.as_str();
        let declared = declared_dialect(text)?;
        let dialect = declared.map_or_else(|| guess_dialect(text), Ok)?;
        let place = |offset| Place { file, text, offset };
        let encoding_error = |error: SyntaxError| {
            Error::new(ErrorCode::Encoding, error.message).with_hint(Hint::Encoding).at(place(error.offset))
        };

        let mut linker = Linker::new(text, dialect.version(), limits.nesting);
        let mut cut_off = None;
        if let Err(error) = link(dialect, text, &mut linker) {
            if linker.is_too_deep() {
                return Err(Error::limit("nested nodes", limits.nesting).at(place(error.offset)));
            }
            let is_at_end = !text[error.offset..].contains('}');
            let located = if self.has_replacements && encoding::may_have_caused(&error, text, linker.items()) {
                encoding_error(encoding::blame(error))
            } else {
                Error::syntax(error.message, place(error.offset))
            };
            if !is_at_end {
                return Err(located);
            }
            cut_off = Some(located);
        }
        let mut tree = linker.finish();
        if self.has_replacements {
            encoding::check(text, &mut tree).map_err(encoding_error)?;
        }
        Ok(Document::new(self, file, dialect, declared.is_some(), cut_off, tree))
    }
}

fn link(dialect: Dialect, text: &str, linker: &mut Linker) -> Parsed<()> {
    let end = for_each_run(dialect, text, |tokens| linker.extend(tokens))?;
    if end < text.len() {
        return Err(explain(dialect.version(), text, end));
    }
    linker.expect_end()
}

/// Hands the tokens of the text to `take`, in order, and returns where its sound statements end.
pub(super) fn for_each_run(
    dialect: Dialect,
    text: &str,
    mut take: impl FnMut(&[Token]) -> Parsed<()> + Send,
) -> Parsed<usize> {
    let next_piece = |last: &Range<usize>| (last.end < text.len()).then(|| piece_at(text, last.end));
    let pieces = std::iter::successors(Some(piece_at(text, 0)), next_piece);
    let parse = |piece: Range<usize>| (parse_phrases(dialect, &text[..piece.end], piece.clone()), piece);
    let mut taken = 0;
    // The error `None` says that no more phrases follow.
    let outcome = parallel::in_order(pieces, parse, |(run, piece)| {
        if piece.start == taken {
            take(&run.tokens)?;
            taken = run.end;
        }
        if taken < piece.end {
            // The piece may start or end inside a string or a comment, so go on with the whole text in view.
            let run = parse_phrases(dialect, text, taken..piece.end);
            take(&run.tokens)?;
            taken = run.end;
        }
        if taken < piece.end { Err(None) } else { Ok(()) }
    });
    if let Err(Some(error)) = outcome {
        return Err(error);
    }
    let rest = parse_run(dialect, text, taken..text.len());
    take(&rest.tokens)?;
    Ok(rest.end)
}

/// At least [`PIECE_BYTES`] from `start`, up to and with the next `}`.
fn piece_at(text: &str, start: usize) -> Range<usize> {
    let from = (start + PIECE_BYTES).min(text.len());
    start..memchr::memchr(b'}', &text.as_bytes()[from..]).map_or(text.len(), |brace| from + brace + 1)
}
