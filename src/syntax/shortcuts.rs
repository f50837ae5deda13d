//! Holds each shortcut of the parser equal to the plain way. The tests below and the fuzzer give it their texts.
//!
//! In these builds a piece is only a few bytes long, so that short texts are cut wherever long ones could be.

use std::fmt::Debug;

use super::dialect::Dialect;
use super::document::Document;
use super::grammar::parse_run;
use super::items::Kind;
use super::numbers::{Decoder, Number};
use super::parse::for_each_run;
use super::text::{Chunk, Text};
use super::value::Value;
use crate::limits::Limits;
use crate::report::{Error, Result};

/// Panics if outlines, pieces, blocks or decoding ahead change how `text` is read.
pub fn assert_shortcuts_change_nothing(text: &str) {
    assert_outlines_change_nothing(text);
    assert_quick_lists_change_nothing(text);
    assert_decoding_ahead_changes_nothing(text);
}

fn assert_outlines_change_nothing(text: &str) {
    for dialect in [Dialect::Vrml1, Dialect::Vrml2, Dialect::X3d] {
        let plain = parse_run(dialect, text, 0..text.len());
        let mut tokens = Vec::new();
        let end = for_each_run(dialect, text, |run| {
            tokens.extend_from_slice(run);
            Ok(())
        });
        assert_eq!((tokens, end.ok()), (plain.tokens, Some(plain.end)), "{dialect:?}: {text:?}");
    }
}

fn assert_quick_lists_change_nothing(text: &str) {
    assert_same_as_one_by_one::<f32>(text);
    assert_same_as_one_by_one::<f64>(text);
    assert_same_as_one_by_one::<i32>(text);
    assert_same_as_one_by_one::<u32>(text);
}

fn assert_same_as_one_by_one<T: Number + Debug>(text: &str) {
    let mut plain_decoder = Decoder::new(Dialect::Vrml2);
    let mut numbers = Vec::new();
    let mut plain = Ok(0);
    while let Ok(at) = plain
        && at < text.len()
    {
        plain = plain_decoder.take_any(text.as_bytes(), at, |number: T| numbers.push(number));
    }
    let plain = plain.map(|_| numbers);
    let in_pieces = Decoder::new(Dialect::Vrml2).list::<T>(text.as_bytes());
    let mut numbers = Vec::new();
    let in_blocks = Decoder::new(Dialect::Vrml2).each(text.as_bytes(), |number: T| numbers.push(number));
    for quick in [in_pieces, in_blocks.map(|()| numbers)] {
        // Printed, one NaN is equal to another.
        assert_eq!(format!("{quick:?}"), format!("{plain:?}"), "{text:?}");
    }
}

/// Gives how many lists were decoded ahead.
fn assert_decoding_ahead_changes_nothing(text: &str) -> usize {
    let whole = collect([text]);
    let by_line = collect(text.split_inclusive('\n'));
    assert_eq!(describe(&by_line), describe(&whole), "{text:?}");
    by_line.decoded_lists.len()
}

fn collect<'t>(chunks: impl IntoIterator<Item = &'t str, IntoIter: Send>) -> Text {
    let chunks = chunks.into_iter().map(|string| Ok(Chunk { string: string.into(), has_replacements: false }));
    Text::collect(chunks, 0).expect("no chunk is an error")
}

/// All that a reader can learn of a text.
fn describe(text: &Text) -> Vec<String> {
    let document = match text.parse(None, &Limits::default()) {
        Ok(document) => document,
        Err(error) => return vec![describe_error(&error)],
    };
    let items = (0..document.tree.items.len() as u32).map(|index| describe_item(&document, index));
    let items = items.map(|item| item.unwrap_or_else(|error| describe_error(&error)));
    items.chain(document.cut_off.iter().map(describe_error)).collect()
}

fn describe_item(document: &Document, index: u32) -> Result<String> {
    let item = document.at(index);
    let field = if index > 0 { document.at(index - 1).text() } else { "" };
    let value = Value(item);
    Ok(match item.kind() {
        Kind::NumberList if field.ends_with("Index") => format!("{:?}", value.list::<i32>()?),
        Kind::NumberList if field == "height" => format!("{:?}", value.finite::<1>()?),
        Kind::NumberList => {
            let points = value.points()?;
            format!("{:?} or {:?}, in {} bytes", points.rounded, points.exact, value.written_length())
        }
        _ => item.text().into(),
    })
}

fn describe_error(error: &Error) -> String {
    format!("{} at {:?}", error.message(), error.location().map(|location| (location.line, location.column)))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// What a guess could take for the start or the end of something else.
    #[rustfmt::skip]
    const MARKS: &[&str] = &[
        "[", "]", "{", "}", "#", "\\\"", "\"", "\\\\", "\n", "\r", " ", ",", "1", "2 3", "[#2]", "[ 4", "#/*", "*/#", "#IND", "x", "-", ".",
    ];

    #[rustfmt::skip]
    const NUMBERS: &[&str] = &[
        "0", "12", "-1", "010", "2.5", "-.5", "+3.", "1.5e-3", "2E4", "0xFF00aa", "-0x1f", "10x1", "1.#IND", "nan", "1-2", "1.5.5",
        "-", ".", "3d", "2e", "5400000.1",
    ];

    const GAPS: &[&str] = &[" ", " ", ",", ", ", "\n", "\r\n", "\t", "\u{A0}", ""];

    #[rustfmt::skip]
    const STATEMENTS: &[&str] = &[
        "}", "}", "}", "]", "Cube {", "DEF a1 Cube {", "DEF 12 Cube {", "DEF b-7.5 Cone {", "USE a1 ", "children [ G {", "NULL ",
        "ROUTE 12.face TO a1.e5 ", "UNIT length cm 0.01 ", "name 3d.jpg ", "face 1 ",
    ];

    fn seeded(cases: u32) -> Config {
        Config { cases, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() }
    }

    fn marks() -> impl Strategy<Value = String> {
        vec(select(MARKS), 0..5).prop_map(|marks| marks.concat())
    }

    fn comment() -> impl Strategy<Value = String> {
        prop_oneof![marks().prop_map(|text| format!("#{text}\n")), marks().prop_map(|text| format!("#/*\n{text}*/#"))]
    }

    fn numbers() -> impl Strategy<Value = String> {
        let gap = prop_oneof![9 => select(GAPS).prop_map(String::from), 1 => comment()];
        let number = prop_oneof![select(&NUMBERS[..5]), select(NUMBERS)];
        vec((number, gap), 1..5)
            .prop_map(|numbers| numbers.into_iter().map(|(number, gap)| [number, &gap].concat()).collect())
    }

    fn statement() -> impl Strategy<Value = String> {
        let pixels = select(&["0xFF00AA ", "0 0x1f\n", "255,128, "][..]);
        prop_oneof![
            6 => select(STATEMENTS).prop_map(String::from),
            4 => (select(GAPS), numbers()).prop_map(|(gap, numbers)| format!("size {gap}{numbers} ")),
            3 => numbers().prop_map(|numbers| format!("point [ {numbers}] ")),
            4 => marks().prop_map(|text| format!("name \"{text}\" ")),
            1 => (marks(), numbers()).prop_map(|(text, numbers)| format!("string [ \"{text}\" {numbers}] ")),
            2 => comment(),
            1 => (pixels, 30..70_usize, numbers())
                .prop_map(|(pixel, count, odd)| format!("image {0}{odd}{0}", pixel.repeat(count))),
        ]
    }

    /// A node with a list of several lines, most of which can be decoded ahead.
    fn node_with_list() -> impl Strategy<Value = String> {
        let list = |field: &'static str, lines: &'static [&'static str]| {
            let line = prop_oneof![12 => select(lines).prop_map(String::from), 1 => numbers(), 1 => comment()];
            vec(line, 1..7).prop_map(move |lines| format!("{field} [ {}\n]", lines.join("\n")))
        };
        let reals = &["0.5 1.25 -2.0,", "1.5 2 3\r", "4 5 6,", "", "1.5 2.5", "5400000.1 0.5 500000.3,"];
        let field = prop_oneof![
            list("point", reals),
            list("height", reals),
            list("coordIndex", &["0, 1, 2, -1,", "010 3 4 -1\r5 6", "1.0 2.0", "4294967295", ""]),
        ];
        let field = prop_oneof![6 => field.clone(), 1 => field.prop_map(|list| format!("name \"{list}\""))];
        (marks(), field)
            .prop_map(|(name, field)| format!("G {{ name \"{}\" {field} }}\n", name.replace(['"', '\\'], "")))
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn outlines_give_the_tokens_of_the_full_text(statements in vec(statement(), 1..6)) {
            assert_outlines_change_nothing(&format!("{0}}}{0}}}", statements.concat()));
        }

        #[test]
        fn a_list_has_the_same_numbers_in_pieces_and_blocks(
            sound in vec((select(&["0", "-0", "7", "-1", "12345678", "-65536"][..]), select(&GAPS[..8])), 0..40),
            numbers in vec(numbers(), 0..6),
        ) {
            let start: String = sound.into_iter().flat_map(|(number, gap)| [number, gap]).collect();
            assert_quick_lists_change_nothing(&(start + &numbers.join(" ")));
        }

        #[test]
        fn lists_are_the_same_whether_or_not_they_are_decoded_ahead(
            header in select(&["#VRML V1.0 ascii", "#VRML V2.0 utf8", "#X3D V3.3 utf8"][..]),
            nodes in vec(prop_oneof![5 => node_with_list(), 1 => comment()], 1..4),
            lines_cut_off in select(&[0, 0, 0, 1, 2][..]),
        ) {
            let text = format!("{header}\n{}", nodes.concat());
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            assert_decoding_ahead_changes_nothing(&lines[..lines.len().saturating_sub(lines_cut_off)].concat());
        }
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn marks_may_be_put_anywhere_in_a_model(
            model in select(&[
                include_str!("../../tests/fixtures/models/lamp_v1.wrl"),
                include_str!("../../tests/fixtures/models/park_v2.wrl"),
            ][..]),
            changes in vec((any::<Index>(), prop_oneof![marks(), numbers()]), 1..8),
        ) {
            let mut text = model.to_owned();
            for (place, change) in changes {
                text.insert_str(text.floor_char_boundary(place.index(text.len())), &change);
            }
            assert_shortcuts_change_nothing(&text);
        }
    }

    #[test]
    fn short_lists_are_decoded_ahead_when_they_come_line_by_line() {
        let text = "#VRML V2.0 utf8\nG { point [ 0.5 1 2\n3.5 4 5\n] coordIndex [ 0\n1\n] }";
        assert_eq!(assert_decoding_ahead_changes_nothing(text), 2);
        assert_shortcuts_change_nothing(text);
    }
}
