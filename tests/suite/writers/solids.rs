//! Solids in OBJ are closed by their indices.

use std::collections::HashMap;

use glam::Vec3;

use super::records;
use crate::support::*;

/// A tetrahedron.
pub const TWO_COLOURS: &str = "Shape { geometry IndexedFaceSet {
    coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0, 0 0 1 ] } coordIndex [ 0 2 1 -1 0 1 3 -1 1 2 3 -1 0 3 2 ]
    color Color { color [ 1 0 0, 0 .5 1 ] } colorPerVertex FALSE colorIndex [ 0 0 1 1 ] } }";

/// The bits of each corner's number are its coordinates.
pub const BOX_FACES: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/// A face of a unit box that stands at `x`, as a shape with points of its own.
pub fn loose_face(face: &[u32; 4], x: u32, color: &str) -> String {
    let points = face.map(|corner| format!("{} {} {}", x + (corner & 1), corner >> 1 & 1, corner >> 2)).join(", ");
    format!(
        "Shape {{ appearance Appearance {{ material Material {{ diffuseColor {color} }} }}
        geometry IndexedFaceSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ 0 1 2 3 ] }} }}"
    )
}

/// Whether each edge is walked once in each direction.
pub fn is_closed(faces: &[impl AsRef<[usize]>]) -> bool {
    let mut edges = HashMap::new();
    for face in faces.iter().map(AsRef::as_ref) {
        for edge in face.iter().zip(face.iter().cycle().skip(1)) {
            *edges.entry(edge).or_insert(0) += 1;
        }
    }
    !edges.is_empty() && edges.iter().all(|(&(from, to), &count)| count == 1 && edges.contains_key(&(to, from)))
}

fn obj(body: &str, options: &str) -> String {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V2}{body}")).run(format!("a.wrl --to obj {options}").trim(), 0);
    folder.text("a.obj")
}

fn faces(obj: &str) -> Vec<Vec<usize>> {
    let vertex = |corner: &str| corner.split('/').next().unwrap().parse().unwrap();
    records(obj, "f").iter().map(|face| face.split(' ').map(vertex).collect()).collect()
}

#[test]
fn a_solid_is_closed_across_its_materials() {
    let text = obj(TWO_COLOURS, "");
    assert_eq!([records(&text, "v").len(), records(&text, "usemtl").len()], [4, 2]);
    assert!(is_closed(&faces(&text)));
}

#[test]
fn solids_of_loose_faces_are_closed_and_stay_apart_where_they_touch() {
    let boxes = [(0, "1 0 0"), (1, "0 0 1")].map(|(x, color)| BOX_FACES.map(|face| loose_face(&face, x, color)));
    let text = obj(&boxes.as_flattened().concat(), "");
    assert_eq!(records(&text, "v").len(), 16);
    assert!(is_closed(&faces(&text)));
}

#[test]
fn a_seam_that_is_joined_leaves_no_vertex_twice_in_a_face() {
    let faces = faces(&obj("Shape { geometry Extrusion { scale [ 1 1, 0 0 ] } }", ""));
    assert!(is_closed(&faces));
    assert_eq!(faces.len(), 5);
}

#[test]
fn the_back_of_a_sheet_keeps_vertices_of_its_own() {
    let sheet = loose_face(&[0, 1, 3, 2], 0, "1 0 0") + &loose_face(&[2, 3, 1, 0], 0, "0 0 1");
    assert_eq!(faces(&obj(&sheet, "")), [[1, 2, 3, 4], [5, 6, 7, 8]]);
}

#[test]
fn vertices_of_different_colours_are_not_joined() {
    let text = String::from_utf8(written(&v2(TWO_COLOURS), wrlconv::Format::Obj)).unwrap();
    let vertices = records(&text, "v");
    for (face, color) in faces(&text).iter().zip([" 1 0 0", " 1 0 0", " 0 0.5 1", " 0 0.5 1"]) {
        assert!(face.iter().all(|vertex| vertices[vertex - 1].ends_with(color)), "{text}");
    }
}

#[test]
fn each_object_is_also_a_group() {
    let text = obj("DEF lid Shape { geometry Box { } } DEF pot Shape { geometry Cone { } }", "");
    assert_eq!([records(&text, "o"), records(&text, "g")], [["lid", "pot"]; 2]);
}

/// Boxes on one list of points, which meet along an edge. One face is wound the wrong way, and one edge has no length.
pub const FAULTY_BOXES: &str = "Shape { appearance Appearance { material Material { } }
    geometry IndexedFaceSet { creaseAngle .1 solid FALSE coord Coordinate { point [
        0 0 0, 1 0 0, 0 1 0, 1 1 0, 0 0 1, 1 0 1, 0 1 1, 1 1 1, 2 1 0, 1 2 0, 2 2 0, 2 1 1, 1 2 1, 2 2 1, 0 0 0 ] }
    coordIndex [ 0 14 2 3 1 -1 0 2 14 -1 4 5 7 6 -1 0 1 5 4 -1 3 7 6 2 -1 0 4 6 2 -1 1 3 7 5 -1
        3 9 10 8 -1 7 11 13 12 -1 3 8 11 7 -1 9 12 13 10 -1 3 7 12 9 -1 8 10 13 11 ] } }";

#[test]
fn each_edge_of_a_solid_gets_two_faces_that_look_outwards() {
    let text = obj(FAULTY_BOXES, "");
    assert!(is_closed(&faces(&text)), "{text}");
    let vectors = |keyword| -> Vec<Vec3> {
        let numbers = |record: &&str| record.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<_>>();
        records(&text, keyword).iter().map(|record| Vec3::from_slice(&numbers(record))).collect()
    };
    let [points, normals] = ["v", "vn"].map(vectors);
    assert_eq!(points.len(), 16);
    let mut volume = 0.0;
    for (face, record) in faces(&text).iter().zip(records(&text, "f")) {
        let [a, b, c] = [0, 1, 2].map(|corner| points[face[corner] - 1]);
        let normal: usize = record.rsplit('/').next().unwrap().parse().unwrap();
        assert_eq!(normals[normal - 1], (b - a).cross(c - a));
        volume += a.dot(b.cross(c));
    }
    assert_eq!(volume / 3.0, 2.0);
}

#[test]
fn triangulate_leaves_only_triangles() {
    let cylinder = "Shape { geometry Cylinder { } }";
    assert_eq!(faces(&obj(cylinder, "")).iter().map(Vec::len).max(), Some(32));
    let triangles = faces(&obj(cylinder, "--triangulate"));
    assert!(triangles.iter().all(|face| face.len() == 3));
    assert!(is_closed(&triangles));
}
