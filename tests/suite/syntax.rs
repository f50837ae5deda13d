//! What the grammars accept, and what they say of the rest.

use std::fs;

use wrlconv::{ErrorCode, Format, Version, WarningCode};

use crate::support::*;

#[test]
fn an_error_shows_the_place_the_line_and_what_was_expected() {
    let folder = Folder::new();
    folder.put("a.wrl", "#VRML V1.0 ascii\r\nSeparator {\r\n\tCube { width }\r\n}\r\n");
    let expected = "error: a.wrl: expected a value for `width`, found `}`\n  --> a.wrl:3:15\n   |  Cube { width }\n   |               ^\n";
    assert_eq!(folder.run("a.wrl", 1).stderr, expected);
}

#[test]
fn each_kind_of_mistake_is_named() {
    for (header, body, line, message) in [
        (V1, "Separator {\nCube { }\n", 3, "expected `}` to close `Separator`, found the end of the file"),
        (V1, "Separator\nCube { }", 3, "expected `{`, found `Cube`"),
        (V1, "DEF left wheel Cube { }", 2, "expected `{`, found `Cube`"),
        (V1, "Coordinate3 { point [ 0 0 0,\n}\nCube { }", 3, "expected `]` to end the list of `point`, found `}`"),
        (V1, "Coordinate3 { point [ 0 0 0,\n1 x 1 ] } PointSet { }", 3, "expected a number, found `x`"),
        (V1, "Coordinate3 { point [ 0 0 0, 1 1 ] } PointSet { }", 2, "expected numbers in groups of 3, found 5"),
        (V1, "Translation { translation 1 2 }", 2, "expected 3 numbers, found 2"),
        (V1, "Translation { translation 1 1e99 2 }", 2, "expected finite numbers, found `1 1e99 2`"),
        (V1, "Cube { width wide }", 2, "expected a number, found `wide`"),
        (V1, "Info { string \"open }\nCube { }", 2, "expected a closing `\"` for this string"),
        (V1, "width 2 Cube { }", 2, "expected a node (this field is outside any `{ }`), found `width`"),
        (V2, "Group { children [ Group { }\n}", 3, "expected `]` to end the list, found `}`"),
        (V2, "Shape { geometry Box { solid MAYBE } }", 2, "expected TRUE or FALSE, found `MAYBE`"),
        (V2, "PROTO P [ ]\nGroup { }", 3, "expected `{` to start the PROTO's body, found `Group`"),
        (V2, "Shape { geometry DEF a Box junk { } }", 2, "expected `{`, found `junk`"),
        (V2, "Group { children 5 }", 2, "expected a node, found `5`"),
    ] {
        let error = failure(format!("{header}{body}"));
        assert_eq!((error.code(), error.message(), error.location().unwrap().line), (ErrorCode::Syntax, message, line));
    }
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    for (content, words) in [
        ("", "it is empty"),
        ("<?xml version='1.0'?>\n<X3D profile='Immersive'/>", "X3D in XML"),
        ("<html></html>", "XML or HTML"),
        ("solid cube\nfacet normal 0 0 1", "neither a `#VRML` header nor a node"),
        ("Dear reader, this is prose.", "neither a `#VRML` header nor a node"),
        ("#Inventor V2.1 binary\n\0\0", "binary Open Inventor"),
    ] {
        let error = failure(content);
        assert!(error.code() == ErrorCode::NotVrml && error.message().contains(words), "{error}");
    }
}

#[test]
fn the_version_comes_from_the_header_or_the_nodes() {
    let (old, new) = ("Separator { Sphere { } }", "Transform { children Shape { geometry Sphere { } } }");
    for (header, body, version) in [
        ("#VRML 1.0 ascii\n", old, Version::Vrml1),
        ("#Inventor V2.0 ascii\n", old, Version::Vrml1),
        ("", old, Version::Vrml1),
        ("", "Material { } Sphere { }", Version::Vrml1),
        ("\n#VRML    V2.0 utf8 CosmoWorlds\n", new, Version::Vrml2),
        ("#X3D V3.2 utf8\nPROFILE Full\nCOMPONENT Text : 1\nMETA \"a\" \"b\"\n", new, Version::Vrml2),
        ("# a comment\n", new, Version::Vrml2),
    ] {
        let model = read(format!("{header}{body}"));
        assert_eq!((model.file.version, model.scene.counts().triangles), (Some(version), 960), "{header}{body}");
        assert_eq!(codes(&model) == [WarningCode::NoHeader], !header.contains(['V', '3']));
    }
}

#[test]
fn a_file_gives_the_same_bytes_however_it_was_saved() {
    for name in FIXTURES {
        let clean = fs::read_to_string(fixture(name)).unwrap().replace("\r\n", "\n");
        let utf16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let spaced = clean.replace('{', " \t{ # a } comment ]\n").replace('[', "\n[\n");
        let pasted = clean.replace(" {", "\u{A0}{").replace("0 0", "0\u{A0}0").replace("VRML V", "VRML\u{A0}V");
        let texts =
            [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{FEFF}{clean}\u{1A}"), spaced, pasted];
        for variant in texts.map(String::into_bytes).into_iter().chain([utf16, gzip(&clean)]) {
            assert!(written(&read(variant), Format::Glb) == written(&read(&clean), Format::Glb), "{name}");
        }
    }
}

#[test]
fn what_exporters_write_is_read() {
    let model = v1(
        "DEF 1st_0+0.a-b:c Separator{Coordinate3{point[.5 0. 0 # ] not the end\n+1e0 0 0,,0 1 0,]}IndexedFaceSet{coordIndex[0x0 1 02]}}",
    );
    assert_eq!(names(&model), ["1st_0+0.a-b:c"]);
    assert_bounds(&model, [0.0; 3], [1.0, 1.0, 0.0]);
    assert_eq!(model.warnings, []);

    let mut latin1 =
        format!("{V1}Info {{ string \"two\r\nlines \\\"# C:\\a\" string 3d/b.jpg }} Cube {{ width 1 width 4 }} # caf")
            .into_bytes();
    latin1.push(0xE9);
    let model = read(latin1);
    assert_eq!(model.scene.properties["info"], serde_json::json!(["two\nlines \"# C:\\a", "3d/b.jpg"]));
    assert_bounds(&model, [-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]);
}

#[test]
fn braces_in_strings_and_comments_do_not_confuse_a_file_that_is_parsed_in_pieces() {
    let noise = "} ] Cube { Cone # { } ".repeat(3000);
    let body = format!("Info {{ string \"{noise}\" }} Sphere {{ }} # {noise}\n Cone {{ }}").repeat(5);
    assert_eq!(
        v1(&body).file.nodes.into_iter().collect::<Vec<_>>(),
        [("Cone".into(), 5), ("Info".into(), 5), ("Sphere".into(), 5)]
    );
    assert_eq!(failure(format!("{V1}{body}\n\nCube {{ 5 }}")).location().unwrap().line, 9);
}

#[test]
fn a_long_list_is_read_whole_wherever_its_comments_are() {
    let points = |range: std::ops::Range<u32>| range.map(|x| format!("{x} 0 0,\n")).collect::<String>();
    for comment in [String::new(), format!("# {} ] }}\n", "9 ".repeat(200_000))] {
        let model =
            v1(&format!("Coordinate3 {{ point [ {}{comment}{} ] }} PointSet {{ }}", points(0..10), points(10..40_000)));
        assert_eq!(model.scene.counts().points, 40_000);
        assert_bounds(&model, [0.0; 3], [39_999.0, 0.0, 0.0]);
    }
}

#[test]
fn only_numbers_are_skipped_between_far_brackets() {
    let (numbers, uses) = ("0 0 0, ".repeat(200), "USE a ".repeat(200));
    let in_comment = v1(&format!("Coordinate3 {{ point [ 1 0 0, # [ {numbers}\n 2 0 0 ] }} PointSet {{ }}\n# ]"));
    assert_bounds(&in_comment, [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    let in_string = v1(&format!("Info {{ string \"[ {numbers}]\" }} Cube {{ }}"));
    assert_eq!(in_string.scene.properties["info"], format!("[ {numbers}]"));
    let of_nodes = v2(&format!("DEF a Shape {{ geometry Box {{ }} }} Group {{ children [ {uses} ] }}"));
    assert_eq!(of_nodes.scene.counts().triangles, 201 * 12);
    let error = failure(format!("{V1}Coordinate3 {{ point [ {numbers}\nx {numbers} ] }} PointSet {{ }}"));
    assert_eq!((error.message(), error.location().unwrap().line), ("expected a number, found `x`", 3));
}

#[test]
fn odd_but_harmless_forms_are_read() {
    for text in [
        "# made by hand\n#VRML V2.0 utf8\nPROTO A+B$1 [ field SFBool up? TRUE ] { Shape { geometry Box { solid IS up? } } } A+B$1 { up? False }\0\0",
        "#VRML V1.1 utf8\nSwitch { DEF part[1] Cube { } } DEF Separator { USE part[1] }",
    ] {
        assert_eq!((read(text).scene.counts().triangles, codes(&read(text))), (12, vec![]), "{text}");
    }
}

#[test]
fn a_field_that_is_repeated_or_no_number_gives_a_warning() {
    let model = v2(
        "Transform { rotation -1.#IND -1.#IND -1.#IND 0 scale 9 9 9 scale 2 2 2 children Shape { geometry Box { size nan 1 1 } } }",
    );
    assert_bounds(&model, [-2.0; 3], [2.0; 3]);
    assert_eq!(codes(&model), [WarningCode::BadValue, WarningCode::RepeatedField, WarningCode::BadValue]);
}
