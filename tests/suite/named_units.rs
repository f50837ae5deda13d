//! A unit of length that the file names, and one that the caller does.

use wrlconv::{Model, Options, Units};

use crate::support::*;

const INVENTOR: &str =
    "#Inventor V2.1 ascii\nSeparator { Units { units MILLIMETERS } Cube { width 40 height 40 depth 40 } }";
const X3D: &str = "#X3D V3.3 utf8\nPROFILE Full\nUNIT length mm 0.001\nShape { geometry Box { size 40 40 40 } }";

/// The largest coordinate in a binary STL file.
fn reach_of_stl(bytes: &[u8]) -> f32 {
    let corners = bytes[84..].as_chunks::<50>().0.iter().flat_map(|triangle| triangle[12..48].as_chunks().0);
    corners.map(|&number| f32::from_le_bytes(number)).fold(0.0, f32::max)
}

#[test]
fn a_unit_in_the_file_is_applied_once_and_wins_with_a_note() {
    for (name, text) in [("a.iv", INVENTOR), ("a.x3dv", X3D)] {
        for (option, has_note) in [("", false), ("--units mm", true), ("--units in", true)] {
            let folder = Folder::new();
            let run = folder.put(name, text).run(&format!("{name} -o a.stl --strict {option}"), 0);
            assert_near([reach_of_stl(&folder.bytes("a.stl"))], [20.0]);
            assert_eq!(run.stderr.contains("names its own unit"), has_note, "{name} {option}: {}", run.stderr);
        }
    }
}

fn in_inches(folder: &Folder, name: &str) -> Model {
    let options = Options { units: Some(Units::Inches), ..Options::default() };
    checked(Model::open(folder.path(name), &options))
}

#[test]
fn the_given_unit_holds_only_for_the_files_that_name_none() {
    for part in [INVENTOR, X3D] {
        let folder = Folder::new();
        let pole = "Shape { geometry Box { size 0.1 100 0.1 } }";
        folder.put("part", part).put("a.wrl", format!("{V2}Inline {{ url \"part\" }} {pole}"));
        let model = in_inches(&folder, "a.wrl");
        assert_bounds(&model, [-0.02, -1.27, -0.02], [0.02, 1.27, 0.02]);
        assert_eq!(model.notes.len(), 1);
    }
}

#[test]
fn a_file_that_names_a_unit_keeps_its_metres_elsewhere() {
    let folder = Folder::new();
    folder.put("a.iv", INVENTOR.replace("Separator", "Translation { translation 1 0 0 } Separator"));
    assert_bounds(&in_inches(&folder, "a.iv"), [0.98, -0.02, -0.02], [1.02, 0.02, 0.02]);
}

#[test]
fn a_file_that_names_a_unit_keeps_its_size_under_a_units_node() {
    for (part, inline) in [(INVENTOR, "File"), (X3D, "File"), (X3D, "WWWInline")] {
        let folder = Folder::new();
        let placed =
            format!("Units {{ units CENTIMETERS }} Translation {{ translation 100 0 0 }} {inline} {{ name \"part\" }}");
        folder.put("part", part).put("a.iv", format!("#Inventor V2.1 ascii\nSeparator {{ {placed} }}"));
        assert_bounds(&in_inches(&folder, "a.iv"), [0.98, -0.02, -0.02], [1.02, 0.02, 0.02]);
    }
}
