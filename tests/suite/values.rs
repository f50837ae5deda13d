//! Values that a guess could get wrong: brackets in strings, long lists, decimal commas, and NULL.

use wrlconv::{ErrorCode, WarningCode};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";

#[test]
fn a_bracket_in_a_string_starts_no_list() {
    let refused = v2(&format!("Viewpoint {{ description \"View [#2]\" position\n1 2 3 orientation 0 1 0 1 }}\n{BOX}"));
    assert_bounds(&refused, [-1.0; 3], [1.0; 3]);
    let moved = v2(&format!(
        "Anchor {{ description \"Door [#2]\" children Transform {{ bboxSize\n9 9 9 translation 5 0 0 # moved\nchildren {BOX} }} }}"
    ));
    assert_bounds(&moved, [4.0, -1.0, -1.0], [6.0, 1.0, 1.0]);
}

#[test]
fn materials_that_differ_only_in_the_middle_of_a_long_list_keep_their_own_colours() {
    const CHUNK_BYTES: usize = 64 << 10;
    let mut text = V1.to_owned();
    for (place, color) in ["1.0 0.0 0.0, ", "0.0 1.0 0.0, ", "0.0 0.0 1.0, "].into_iter().enumerate() {
        // The first line ends shortly before a chunk does, so the next chunk is the middle line and nothing else.
        let first = "Material { diffuseColor [ 0.5 0.5 0.5, 0.5 0.5 0.5,\n";
        text += &" ".repeat(CHUNK_BYTES - (text.len() + first.len() + 5) % CHUNK_BYTES);
        text += first;
        text += &color.repeat(CHUNK_BYTES / color.len());
        text += &format!(
            "  \n0.5 0.5 0.5 ] }} MaterialBinding {{ value PER_FACE_INDEXED }}
            Coordinate3 {{ point [ {place} 0 0, {place} 1 0, {place} 0 1 ] }}
            IndexedFaceSet {{ coordIndex [ 0 1 2 ] materialIndex [ 9 ] }}\n"
        );
    }
    assert_eq!(colors_by_x(&read(text)), [RED, GREEN, BLUE]);
}

fn triangle(points: &str) -> String {
    format!("Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ 0 1 2 ] }} }}")
}

fn textured(uvs: &str) -> String {
    format!(
        "Shape {{ appearance Appearance {{ texture PixelTexture {{ image 1 1 1 255 }} }} geometry IndexedFaceSet {{
        coord Coordinate {{ point [ 0 0 0, 1 0 0, 0 1 0 ] }} coordIndex [ 0 1 2 ] texCoord TextureCoordinate {{ point [ {uvs} ] }} }} }}"
    )
}

fn grid(heights: &str) -> String {
    format!("Shape {{ geometry ElevationGrid {{ xDimension 2 zDimension 2 height [ {heights} ] }} }}")
}

fn extrusion(section: &str) -> String {
    format!("Shape {{ geometry Extrusion {{ crossSection [ {section} ] }} }}")
}

fn moving(keys: &str, values: &str) -> String {
    format!(
        "DEF T Transform {{ children {BOX} }} DEF I PositionInterpolator {{ key [ {keys} ] keyValue [ {values} ] }}
        DEF C TimeSensor {{ loop TRUE }} ROUTE C.fraction_changed TO I.set_fraction ROUTE I.value_changed TO T.set_translation"
    )
}

#[test]
fn decimal_commas_are_found_in_every_kind_of_list() {
    for body in [
        moving("0, 0,5, 1", "0 0 0, 2 0 0, 0 0 0"),
        moving("0 1", "0 0 0, 2,5 0,5 1,5"),
        grid("10,25, 10,75, 11,5, 12,5"),
        grid("1 2,5 3 4"),
        extrusion("0,5 0,5, 0,5 -0,5, -0,5 -0,5, -0,5 0,5, 0,5 0,5"),
        extrusion("1 1, 1,5 -1, -1,5 -1, 1 1"),
        textured("0,25 0,25, 0,75 0,25, 0,25 0,75"),
        textured("0,25 0,25\n0,75 0,25\n0,25 0,75"),
        triangle("\n0 0 0\n1,5 0 0\n1,5 2,5 0\n"),
        triangle("0 0 0, # version 1.5\n1,5 0 0, 1,5 2,5 0"),
        triangle("0, 0, 0, 1,5, 0, 0, 1,5, 2,5, 0"),
        triangle("0 0 0, ,5 0 0, 0 ,5 0"),
        "Shape { geometry Sphere { radius ,5 } }".into(),
        // A prototype's second node is drawn only because the file would otherwise be empty.
        "PROTO P [ ] { Group { } Shape { geometry Sphere { radius 2,5 } } } P { }".into(),
        // The pairs could be whole numbers, but for a value that nothing reads.
        format!("Group {{ bboxSize 1,00 1,00 1,00 }} {}", extrusion("0,5 0,5 1,5 0,5 1,5 1,5")),
        // One number in the exporter's own text has a point.
        format!("Shape {{ geometry Sphere {{ radius 0.5 }} }} {}", triangle("0 0 0\n1,5 0 0\n1,5 2,5 0")),
    ] {
        let error = failure(format!("{V2}{body}"));
        assert!(error.code() == ErrorCode::Syntax && error.message().contains("decimal commas"), "{body}: {error}");
    }
}

#[test]
fn commas_between_whole_numbers_stay_legal() {
    for (body, max) in [
        (moving("0,1", "0 0 0,2 0 0"), [1.0; 3]),
        (moving("0,0,1", "0,0,0, 2,0,0, 0,0,0"), [1.0; 3]),
        (grid("0,1, 2,3"), [1.0, 3.0, 1.0]),
        (grid("0,1,2,3"), [1.0, 3.0, 1.0]),
        (extrusion("0,0, 0,2, 2,2, 0,0"), [2.0, 1.0, 2.0]),
        (extrusion("1,1 1,-1\n-1,-1 1,1"), [1.0; 3]),
        (extrusion("0 0,0 2,2 2,0 0"), [2.0, 1.0, 2.0]),
        (textured("0,0 1,0 0,1"), [1.0, 1.0, 0.0]),
        (triangle("0 0 0\n,1 0 0\n,0 1 0"), [1.0, 1.0, 0.0]),
        (format!("Transform {{ rotation 0,1,0 0 translation 1,2,3 children {BOX} }}"), [2.0, 3.0, 4.0]),
        // A file that has decimal points elsewhere has no decimal commas here.
        (format!("Shape {{ geometry Sphere {{ radius 0.1 }} }} {}", extrusion("0,0 0,2, 2,2 0,0")), [2.0, 1.0, 2.0]),
    ] {
        assert_near(v2(&body).scene.bounds().unwrap().max, max);
    }
}

#[test]
fn null_in_a_list_of_nodes_draws_nothing_and_holds_its_place() {
    for members in [format!("{BOX} NULL"), format!("NULL, NULL {BOX}"), format!("DEF a {BOX} NULL USE a")] {
        let model = v2(&format!("Group {{ children [ {members} ] }}"));
        assert_bounds(&model, [-1.0; 3], [1.0; 3]);
        assert_eq!(codes(&model), [WarningCode::Repaired], "{members}");
    }
    assert_bounds(&v2(&format!("Switch {{ whichChoice 1 choice [ NULL {BOX} ] }}")), [-1.0; 3], [1.0; 3]);
    assert_eq!(failure(format!("{V2}Group {{ NULL }} {BOX}")).message(), "expected a node or a field, found `NULL`");
}
