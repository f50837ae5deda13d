//! Files as people really have them: what is repaired, and what is refused rather than misread.

use wrlconv::{Encoding, ErrorCode, Hint, Model, Options, WarningCode};

use crate::support::*;

const X3D: &str = "#X3D V3.3 utf8\nPROFILE Interchange\n";
const BOX: &str = "Shape { geometry Box { } }";

#[track_caller]
fn assert_repaired(model: &Model, words: &str) {
    assert_eq!(codes(model), [WarningCode::Repaired]);
    assert!(model.warnings[0].message.contains(words), "{}", model.warnings[0]);
}

fn triangle(points: &str) -> String {
    format!("{V2}Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0,1,2] }} }}")
}

#[test]
#[cfg(unix)]
fn a_file_that_is_replaced_while_it_is_read_gives_one_of_its_versions() {
    use std::fs;
    use std::sync::atomic::{AtomicBool, Ordering};
    let folder = Folder::new();
    for step in [1, 2] {
        let mebibyte = format!("Translation {{ translation {step} 0 0 }} # {}\n", "-".repeat(1 << 20));
        folder.put(&format!("{step}.wrl"), format!("{V1}{} Cube {{ }}", mebibyte.repeat(8)));
    }
    fs::hard_link(folder.path("2.wrl"), folder.path("model.wrl")).unwrap();
    let is_done = AtomicBool::new(false);
    let results: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for version in ["1.wrl", "2.wrl"].into_iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                fs::hard_link(folder.path(version), folder.path("next")).unwrap();
                fs::rename(folder.path("next"), folder.path("model.wrl")).unwrap();
            }
        });
        let results = (0..40).map(|_| Model::open(folder.path("model.wrl"), &Options::default())).collect();
        is_done.store(true, Ordering::Relaxed);
        results
    });
    for model in results {
        let middle = checked(model).scene.bounds().unwrap().max.x - 1.0;
        assert!(middle == 8.0 || middle == 16.0, "{middle} is a mixture of the two versions");
    }
}

#[test]
fn gzip_members_are_all_read_whatever_pads_them() {
    let model = read([gzip(CUBE), vec![0; 8], gzip("\nSphere { radius 3 }"), b"\r\n".into()].concat());
    assert_bounds(&model, [-3.0; 3], [3.0; 3]);
}

#[test]
fn numbers_may_touch_the_next_word() {
    for model in [
        v2("Transform { scale 2 2 2children Shape { geometry Box { } } }"),
        v2("Shape { geometry Cylinder { radius 2.height 4 } }"),
        v1("Cube { width 4height 4e0depth 4 }"),
        v1("Scale { scaleFactor 2 2 2 } Switch { whichChild 0DEF a Cube { } }"),
    ] {
        assert_bounds(&model, [-2.0; 3], [2.0; 3]);
        assert_repaired(&model, "a word follows a number");
    }
    let not_a_number = v1("Info { string 3d.jpg string 2nd } Cube { }");
    assert_eq!(not_a_number.scene.properties["info"], serde_json::json!(["3d.jpg", "2nd"]));
}

#[test]
fn numbers_may_touch_each_other() {
    for model in [v2("Shape { geometry Box { size 2 .5.25 } }"), read(triangle("-1-.25-.125 1 .25.125 0+0 0"))] {
        assert_bounds(&model, [-1.0, -0.25, -0.125], [1.0, 0.25, 0.125]);
        assert_repaired(&model, "two numbers");
    }
}

#[test]
fn spare_closers_are_skipped() {
    for model in [v2(&format!("Group {{ children [ {BOX} ] }}\n] }}")), v1("Separator { }\n} ] Cube { }")] {
        assert_bounds(&model, [-1.0; 3], [1.0; 3]);
        assert_repaired(&model, "closes nothing");
        assert_eq!((model.warnings[0].count, model.warnings[0].location.as_ref().unwrap().line), (2, 3));
    }
}

#[test]
fn names_may_hold_commas_and_inch_marks() {
    for name in ["cover,left", "pipe_2\"_long", "bolt_1/4\"", "M3,5x10,A2", "a'b{c}"] {
        let model = v2(&format!("DEF {name} Group {{ children {BOX} }} Group {{ children [ USE {name} ] }}"));
        assert_eq!((names(&model)[0], model.scene.counts().triangles), (name, 24));
        assert_repaired(&model, "a name holds");
    }
    let legal = v2(
        "DEF a,Shape{appearance DEF b,Appearance{}}Shape{appearance USE b,geometry Box{}}Group{children[USE a,USE a]}",
    );
    assert_eq!((legal.scene.counts().triangles, codes(&legal)), (12, vec![]));
}

#[test]
fn identifiers_may_hold_what_the_standard_allows() {
    let model = v2(
        "PROTO $Brick [ field SFVec3f $size(m) 9 9 9 ] { Shape { geometry Box { size IS $size(m) } } } $Brick { $size(m) 1 1 1 }",
    );
    assert_bounds(&model, [-0.5; 3], [0.5; 3]);
    assert_eq!(model.warnings, []);
}

#[test]
fn strings_may_go_without_quotes() {
    let model = v2(&format!("WorldInfo {{ title Bare info [ Two words ] }} {BOX}"));
    assert_eq!(model.scene.properties["title"], "Bare");
    assert_eq!(model.scene.properties["info"], serde_json::json!(["Two", "words"]));
    assert_repaired(&model, "no quotation marks");

    let numbers = v1("Info { string [ 1, 2.5 # not this\n \"a, b\" ] } Cube { }");
    assert_eq!(numbers.scene.properties["info"], serde_json::json!(["1", "2.5", "a, b"]));
}

#[test]
fn only_x3d_has_block_comments() {
    let hidden = format!("#/*\nShape {{ geometry Sphere {{ radius 9 }} }}\n# */#\n{BOX}");
    assert_bounds(&read(format!("{X3D}{hidden}")), [-1.0; 3], [1.0; 3]);
    assert_bounds(&v2(&hidden), [-9.0; 3], [9.0; 3]);

    let in_list = triangle("0 0 0 #/* ]\n 9 9 9 */# 1 0 0 0 1 0").replace(V2, X3D);
    assert_bounds(&read(in_list), [0.0; 3], [1.0, 1.0, 0.0]);
    assert_eq!(failure(format!("{X3D}{hidden} #/* {BOX}")).message(), "expected `*/#` to end this comment");
}

#[test]
fn x3d_has_units_of_length_and_angle() {
    let units = "UNIT length cm 0.01 UNIT mass gram 0.001 UNIT angle degree 0.0174532925";
    let model = read(format!(
        "{X3D}{units} Transform {{ rotation 0 0 1 90 children Shape {{ geometry Box {{ size 800 200 200 }} }} }}"
    ));
    assert_bounds(&model, [-1.0, -4.0, -1.0], [1.0, 4.0, 1.0]);
    assert!(failure(format!("{X3D}UNIT length none 0 {BOX}")).message().contains("a factor above zero"));
}

#[test]
fn inventor_has_class_names_and_marks_after_fields() {
    let red = v1("SoSeparator { SoMaterial { diffuseColor 1 0 0 } SoCube { } }");
    assert_eq!((colors_by_x(&red), codes(&red)), (vec![RED], vec![]));

    let ignored = v1("Cube { width 8 ~ height ~ depth 4 }");
    assert_bounds(&ignored, [-1.0, -1.0, -2.0], [1.0, 1.0, 2.0]);

    assert_eq!(failure(format!("{V1}Cube {{ width 8 }} ~")).message(), "expected a field, found `~`");

    let connected = v1(
        "Cube { width 4 = DEF c Calculator { a 4 expression \"oa = a\" } . oa height = USE c.oa depth 6=USE c . oa }",
    );
    assert_bounds(&connected, [-2.0, -1.0, -3.0], [2.0, 1.0, 3.0]);
    assert_eq!((codes(&connected), connected.warnings[0].count), (vec![WarningCode::Animation], 3));
}

#[test]
fn decimal_commas_are_refused_by_name() {
    let halo = red_line([1080.0, 90.0, 0.0], [1120.0, 90.0, 0.0]).replace('.', ",");
    for text in [
        format!("{V2}Shape {{ geometry Sphere {{ radius 2,5 }} }}"),
        format!("{V2}Transform {{ translation 1,5 2,5 3,5 children {BOX} }}"),
        format!("{V1}Translation {{ translation 1,5 0 0 }} Cube {{ }}"),
        format!("{V1}Material {{ transparency 0,5 }} Cube {{ }}"),
        format!("{V1}{halo}"),
        triangle("0,000 0,000 0,000, 1,500 0,000 0,000, 0,000 2,250 0,000"),
        triangle("1,5 1,5 -1,5\n2,5 1,5e-3 1,5\n1,5 2,5 1,5"),
        triangle("0 0 0, 1,5 0 0, 0 2,25 0"),
        triangle("0 0 0, 1,5 0 0, 0 2,25 0,5"),
    ] {
        let error = failure(&text);
        assert!(error.code() == ErrorCode::Syntax && error.message().contains("decimal commas"), "{text}: {error}");
    }
    let left_over = failure(format!("{V1}Translation {{ translation 1 2 3 4 }} Cube {{ }}"));
    assert_eq!(left_over.message(), "expected 3 numbers, found 4");
}

#[test]
fn commas_between_whole_numbers_are_legal() {
    for points in ["0,0,0, 1,0,0, 0,1,0", "0 0 0,1 0 0,0 1 0", "0 0 0,1 0 0,\n0 1 0,0 0 0", "0, 0, 0, 1, 0, 0, 0, 1, 0"]
    {
        assert_bounds(&read(triangle(points)), [0.0; 3], [1.0, 1.0, 0.0]);
    }
    let pairs = v2("Shape { geometry Extrusion { crossSection [ 0,0 0,2 2,2 0,0 ] } }");
    assert_bounds(&pairs, [0.0; 3], [2.0, 1.0, 2.0]);
}

#[test]
fn invalid_text_is_an_error_where_it_could_pick_the_wrong_node_or_breaks_the_syntax() {
    for body in [
        &b"PROTO \xD1\xF2\xEE\xEB [] { Shape { geometry Box {} } } PROTO \xD1\xF2\xF3\xEB [] { Group {} } \xD1\xF2\xEE\xEB {}"[..],
        b"PROTO P [ field SFFloat \xF8\xE8\xF0 1 field SFFloat \xE2\xFB\xF1 9 ] { Shape { geometry Cone { height IS \xE2\xFB\xF1 } } } P {}",
        b"DEF T\xFCr Group {} DEF T\xF6r Group {} USE T\xFCr",
        b"DEF \x96{ Group { children Shape { geometry Box { } } }",
        b"WorldInfo { title \"\x95\\\" } Shape { geometry Box { } }",
    ] {
        let error = failure([V2.as_bytes(), body].concat());
        assert_eq!((error.code(), error.hint()), (ErrorCode::Encoding, Some(Hint::Encoding)), "{error}");
    }
    let utf16: Vec<u8> = CUBE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(failure(utf16).message(), "this looks like utf-16le without a byte order mark");
}

#[test]
fn invalid_text_is_a_warning_in_a_label_and_nothing_in_a_comment() {
    for body in [
        &b"DEF T\xFCr Cube { } USE T\xFCr"[..],
        b"DEF T\xFCr Cube { } DEF T\xF6r Cube { }",
        b"Info { string \"\xE4\" } Cube { }",
    ] {
        let model = read([V1.as_bytes(), body].concat());
        assert_eq!((codes(&model), model.warnings[0].hint), (vec![WarningCode::Encoding], Some(Hint::Encoding)));
    }
    let comments = read([V1.as_bytes(), b"# \xE4\nCoordinate3 { point [ 0 0 0 # \xE4\n ] } PointSet { }"].concat());
    assert_eq!(comments.warnings, []);
}

#[test]
fn the_encoding_is_an_option() {
    let folder = Folder::new();
    folder.put("latin.wrl", [V1.as_bytes(), b"DEF T\xFCr Cube { } DEF T\xF6r Sphere { } USE T\xFCr"].concat());
    folder.run("latin.wrl", 1).says("--encoding");
    folder.run("latin.wrl --encoding latin1 --strict -o latin.obj", 0);
    assert!(folder.text("latin.obj").contains("Tür") && folder.text("latin.obj").contains("Tör"));
    folder.run("latin.wrl --encoding klingon", 2).says("the label of an encoding");

    let read_as = |label: &str, bytes: &[u8]| {
        let encoding = Encoding::for_label(label.as_bytes()).unwrap();
        checked(Model::from_bytes(bytes, &Options { encoding, ..Options::default() }))
    };
    assert_eq!(names(&read_as("shift_jis", &[V1.as_bytes(), b"DEF \x96{ Cube { }"].concat())), ["本"]);
    let utf16: Vec<u8> = CUBE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_bounds(&read_as("utf-16le", &utf16), [-1.0; 3], [1.0; 3]);
    assert_eq!(v1("DEF \u{FFFD} Cube { }").warnings, []);
}

/// Points on lines of their own, and enough of them to be decoded while the file is read.
fn many_points(line_end: &str) -> String {
    (0..30_000).map(|number| format!("{}.5 {}.25 0.0,{line_end}", number % 100, number / 100)).collect()
}

#[test]
fn a_list_that_is_decoded_as_it_is_read_keeps_its_numbers_and_its_lines() {
    for (line_end, middle) in [("\n", ""), ("\r\n", ""), ("\n", "# 1 2 ]"), ("\n", "1 1 -1")] {
        let (points, count) = (many_points(line_end), if middle.starts_with('1') { 60_002 } else { 60_001 });
        let index: String = (0..60_001).map(|number| format!("{number},{line_end}")).collect();
        let body = format!("Coordinate3 {{ point [ {points}{middle}{line_end}{points} 0.5 0.25 -7 ] }} PointSet {{ }}");
        let model = v1(&format!("{body} IndexedLineSet {{ coordIndex [ {index} ] }} Unknown {{ }}"));
        assert_eq!((model.scene.counts().points, model.scene.counts().lines), (count, 60_000));
        assert_bounds(&model, [0.5, 0.25, -7.0], [99.5, 299.25, 0.0]);
        let place = model.warnings[0].location.as_ref().unwrap();
        assert_eq!((place.line, place.column), (120_004, 6));
    }
    let points = many_points("\n");
    let error = failure(format!("{V1}Coordinate3 {{ point [ {points}1 y 1\n{points} ] }} PointSet {{ }}"));
    assert_eq!((error.message(), error.location().unwrap().line), ("expected a number, found `y`", 30_002));
}

#[test]
fn a_long_list_of_indices_serves_every_visit_to_its_node() {
    let index = "0, 1, 2, -1,\n".repeat(20_000);
    let (points, red) = ("point [ 0 0 0, 1 0 0, 0 1 0 ]", "Material { diffuseColor 1 0 0 }");
    let old = format!("Coordinate3 {{ {points} }} IndexedFaceSet {{ coordIndex [ {index} ] }}");
    let new = format!("IndexedFaceSet {{ coord Coordinate {{ {points} }} coordIndex [ {index} ] }}");
    let folder = Folder::new();
    folder.put("part.wrl", format!("{V1}{old}"));
    for text in [
        format!("{V1}DEF a Group {{ {old} }} {red} USE a"),
        format!("{V1}Array {{ numElements1 2 Switch {{ whichChild -2 Group {{ }} {red} }} {old} }}"),
        format!("{V1}WWWInline {{ name \"part.wrl\" }} {red} WWWInline {{ name \"part.wrl\" }}"),
        format!(
            "{V2}PROTO P [ field SFNode a NULL ] {{ Shape {{ appearance IS a geometry {new} }} }} P {{ }} P {{ a Appearance {{ }} }}"
        ),
    ] {
        assert_eq!(folder.put("model.wrl", text).open("model.wrl").scene.counts().triangles, 40_000);
    }
}

#[test]
fn a_long_image_ends_where_the_next_field_starts() {
    for width in 100..110 {
        let image = format!("image {width} 1 3{}", " 0xFACADE".repeat(width));
        let model = v2(&format!(
            "PROTO P [ field SFImage image 0 0 0 field SFVec3f face 1 1 1 ] {{
               Shape {{ appearance Appearance {{ texture PixelTexture {{ image IS image }} }} geometry Box {{ size IS face }} }}
             }}
             P {{ {image} face 4 4 4{} }}",
            " ".repeat(200)
        ));
        assert_bounds(&model, [-2.0; 3], [2.0; 3]);
        assert_eq!((model.scene.counts().textures, codes(&model)), (1, vec![]));
    }
}

#[test]
fn a_long_list_inside_a_string_stays_text() {
    let text = format!("point [ {} ]", many_points("\n"));
    assert!(v1(&format!("Info {{ string \"{text}\" }} Cube {{ }}")).scene.properties["info"] == text);
}
