//! Binary STL, and the input's unit.

use std::collections::HashMap;

use glam::Vec3;
use wrlconv::{Format, Model, Options, Units, WarningCode};

use crate::support::*;

/// Each triangle's normal and corners.
fn triangles(stl: &[u8]) -> Vec<[Vec3; 4]> {
    assert!(!stl.starts_with(b"solid"), "readers would take it for text");
    assert_eq!(stl.len(), 84 + 50 * u32::from_le_bytes(stl[80..84].try_into().unwrap()) as usize);
    stl[84..].chunks(50).map(|record| bytemuck::pod_read_unaligned(&record[..48])).collect()
}

fn volume(triangles: &[[Vec3; 4]]) -> f32 {
    triangles.iter().map(|[_, a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

/// Whether each edge is walked once in each direction, with corners matched by their bytes.
fn is_closed(triangles: &[[Vec3; 4]]) -> bool {
    let mut edges = HashMap::new();
    for triangle in triangles {
        let [_, a, b, c] = triangle.map(|corner| corner.to_array().map(f32::to_bits));
        for edge in [(a, b), (b, c), (c, a)] {
            *edges.entry(edge).or_insert(0) += 1;
        }
    }
    !edges.is_empty() && edges.iter().all(|(&(from, to), &count)| count == 1 && edges.contains_key(&(to, from)))
}

#[test]
fn solids_are_closed_and_face_outwards_even_when_mirrored() {
    let pointed = "Extrusion { scale [ 1 1, 0 0 ] }";
    // The comb has runs of corners that lie in a line, which add no area to its caps.
    let comb = "Extrusion { convex FALSE crossSection [ 0 0, 0 3, 1 3, 1 1, 2 1, 2 3, 3 3, 3 1, 4 1, 4 3, 5 3, 5 2, 5 1, 5 0, 4 0, 3 0, 2 0, 1 0, 0 0 ] }";
    let solids = [
        ("Box { }", 8.0),
        ("Sphere { }", 4.19),
        ("Cone { }", 2.09),
        ("Cylinder { }", std::f32::consts::TAU),
        (pointed, 1.333),
        (comb, 11.0),
    ];
    for (solid, expected) in solids {
        let model =
            v2(&format!("DEF a Transform {{ rotation 0 0 1 1 scale -1 1 1 children Shape {{ geometry {solid} }} }}"));
        let triangles = triangles(&written(&model, Format::Stl));
        assert!(is_closed(&triangles), "{solid}");
        assert!((volume(&triangles) / expected - 1.0).abs() < 0.03, "{solid}: {}", volume(&triangles));
    }
}

#[test]
fn each_copy_is_placed_and_each_triangle_has_its_normal() {
    let model = v2("DEF a Shape { geometry Box { } } Transform { translation 9 0 0 children USE a }");
    let triangles = triangles(&written(&model, Format::Stl));
    assert_eq!((triangles.len(), triangles[12..].iter().all(|triangle| triangle[1].x >= 8.0)), (24, true));
    for [normal, a, b, c] in triangles {
        assert_eq!(normal, (b - a).cross(c - a).normalize());
    }
}

#[test]
fn lines_and_points_are_a_loss() {
    let model =
        v1("Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } PointSet { } IndexedLineSet { coordIndex [ 0, 1, 2 ] }");
    let mut bytes = Vec::new();
    let losses = model.write(Format::Stl, &mut bytes).unwrap();
    let losses: Vec<_> = losses.iter().map(|loss| (loss.code, loss.count)).collect();
    assert_eq!(
        (losses, triangles(&bytes).len()),
        (vec![(WarningCode::FormatLoss, 2), (WarningCode::FormatLoss, 3)], 0)
    );
}

#[test]
fn with_a_unit_stl_is_in_millimetres_and_the_scene_in_metres() {
    use Units::*;
    for (units, millimetres) in
        [(Millimetres, 1.0), (Centimetres, 10.0), (Metres, 1000.0), (Inches, 25.4), (Kicad, 2.54)]
    {
        let model = checked(Model::from_bytes(CUBE, &Options { units: Some(units), scale: 2.0, ..Options::default() }));
        assert_near(model.scene.bounds().unwrap().max * 1000.0, [2.0 * millimetres; 3]);
        assert_near(triangles(&written(&model, Format::Stl))[0][1].abs(), [2.0 * millimetres; 3]);
    }
    assert_eq!(triangles(&written(&read(CUBE), Format::Stl))[0][1].abs(), Vec3::ONE);
}

#[test]
fn the_program_writes_and_replaces_stl_and_gives_the_size() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).run("a.wrl -o a.stl", 0);
    folder.run("a.wrl --to stl --units kicad", 0);
    assert_near(triangles(&folder.bytes("a.stl"))[0][1].abs(), [2.54; 3]);
    assert!(folder.run("inspect a.wrl --units cm", 0).text().contains("0.02 by 0.02 by 0.02 m\n"));
    assert_eq!(folder.run("inspect a.wrl --json", 0).json()[0]["size"], serde_json::json!([2.0, 2.0, 2.0]));
}

#[test]
fn with_a_named_up_axis_a_part_stands_upright_in_a_slicer() {
    let farthest = |place: &str, up| {
        let options = Options { up, ..Options::default() };
        let model = checked(Model::from_bytes(
            format!("{V2}Transform {{ translation {place} children Shape {{ geometry Box {{ }} }} }}"),
            &options,
        ));
        let stl = triangles(&written(&model, Format::Stl));
        assert!(volume(&stl) > 0.0);
        stl.iter().map(|triangle| triangle[1]).fold(Vec3::MIN, Vec3::max)
    };
    assert_near(farthest("0 0 30", Some(wrlconv::UpAxis::Z)), [1.0, 1.0, 31.0]);
    assert_near(farthest("0 30 0", Some(wrlconv::UpAxis::Y)), [1.0, 1.0, 31.0]);
    assert_near(farthest("0 30 0", None), [1.0, 31.0, 1.0]);
}
