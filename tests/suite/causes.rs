//! A fault costs as little of a model as it can, and the message names its true cause.

use wrlconv::{ErrorCode, Model, Options, WarningCode};

use crate::support::*;

const BOX: &str = "Shape { geometry Box { } }";

fn area(model: &Model) -> f32 {
    elements(model).iter().map(|face| face.area().length()).sum()
}

#[track_caller]
fn assert_says(model: &Model, code: WarningCode, words: &str) {
    let says = model.warnings.iter().any(|warning| warning.code == code && warning.message.contains(words));
    assert!(says, "{:?}", model.warnings);
}

#[test]
fn a_broken_inline_costs_only_itself() {
    let far_box = format!("Transform {{ translation 9 0 0 children {BOX} }}\n");
    let set = "IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 ] } coordIndex [ 0 1 2 ] }";
    for (part, error) in [
        (format!("{V2}{far_box}Shape {{ geometry Sphere {{ radius 1 }} ]"), "part.wrl:3:"),
        (format!("{V2}{far_box}Shape {{ geometry"), "part.wrl:3:"),
        (format!("{V2}{far_box}DEF a Group {{ children DEF b Transform {{ scale 1 2 }} }}"), "expected 3 numbers"),
        (format!("{V2}{far_box}Shape {{ geometry {set} }}"), "groups of 3"),
        (format!("{V1}Sphere {{ radius 9 }} Coordinate3 {{ point [ 0 1 ] }} PointSet {{ }}"), "groups of 3"),
    ] {
        let folder = Folder::new();
        let inline = |name: &str| format!("Inline {{ url \"{name}\" }} ");
        folder
            .put("part.wrl", &part)
            .put("twin.wrl", &part)
            .put("room.wrl", format!("{V2}{}{BOX}", inline("part.wrl")));
        folder.put("world.wrl", format!("{V2}{}{}{}{BOX}", inline("room.wrl"), inline("twin.wrl"), inline("part.wrl")));
        let model = folder.open("world.wrl");
        assert_eq!(area(&model), 48.0, "{part}");
        assert_eq!(codes(&model), [WarningCode::BadFile; 2]);
        assert_says(&model, WarningCode::BadFile, error);

        folder.put("alone.wrl", format!("{V1}WWWInline {{ name part.wrl }}"));
        let failure = Model::open(folder.path("alone.wrl"), &Options::default()).unwrap_err();
        assert!(failure.code() == ErrorCode::NothingLeft && failure.message().contains(error), "{failure}");
    }
}

#[test]
fn a_damaged_inline_or_a_broken_prototype_file_costs_only_itself() {
    let folder = Folder::new();
    let zipped = gzip(format!("{V2}{BOX}"));
    folder.put("cut.wrl", &zipped[..zipped.len() / 2]);
    folder.put("kit.wrl", format!("{V2}PROTO P [ ] {{ Shape {{ geometry Box {{ size 1 2 }} }} }}"));
    folder.put("world.wrl", format!("{V2}EXTERNPROTO P [ ] \"kit.wrl\" P {{ }} Inline {{ url \"cut.wrl\" }} {BOX}"));
    let model = folder.open("world.wrl");
    assert_eq!(area(&model), 24.0);
    assert_says(&model, WarningCode::BadFile, "gzip");
    assert_says(&model, WarningCode::BadFile, "kit.wrl:2:");
}

#[test]
fn an_inline_past_a_limit_or_outside_the_root_still_fails_the_model() {
    let folder = Folder::new();
    folder
        .put("in/huge.wrl", format!("{V2}Shape {{ geometry ElevationGrid {{ xDimension 99999 zDimension 99999 }} }}"));
    folder.put("out.wrl", format!("{V2}{BOX}"));
    for (url, code) in [("huge.wrl", ErrorCode::Limit), ("../out.wrl", ErrorCode::OutsideAssetRoot)] {
        folder.put("in/world.wrl", format!("{V2}{BOX} Inline {{ url \"{url}\" }}"));
        assert_eq!(Model::open(folder.path("in/world.wrl"), &Options::default()).unwrap_err().code(), code);
    }
}

#[test]
fn an_inlined_file_is_named_as_the_input_was_typed() {
    let folder = Folder::new();
    folder.put("site/world.wrl", format!("{V2}Inline {{ url \"parts/a.wrl\" }} Inline {{ url \"../b.wrl\" }}"));
    folder.put("site/parts/a.wrl", format!("{V2}{BOX} Odd {{ }}")).put("b.wrl", format!("{V2}{BOX} Odder {{ }}"));
    let report = &folder.run("site/world.wrl --asset-root . --json", 0).json()[0];
    let file = |number: usize| report["warnings"][number]["file"].as_str().unwrap().replace('\\', "/");
    assert_eq!([file(0), file(1)], ["site/../b.wrl", "site/parts/a.wrl"]);
}

#[test]
fn a_node_that_may_move_others_comes_first_under_a_code_of_its_own() {
    let unknown: String = (0..25).map(|number| format!("Odd{number} {{ }} ")).collect();
    let model = v1(&format!("{unknown} FancyTransform {{ translation 5 0 0 }} Cube {{ }}"));
    assert_eq!(model.warnings[0].code, WarningCode::MayBeWrong);
    assert!(model.warnings[0].message.starts_with("the model may be wrong: the node `FancyTransform`"));
}

#[test]
fn a_missing_field_name_is_supplied_where_one_field_can_hold_the_node() {
    let model = v2(&format!("Transform {{ translation 5 0 0 Transform {{ children {BOX} }} }} {BOX}"));
    assert_eq!(area(&model), 48.0);
    assert_bounds(&model, [-1.0; 3], [6.0, 1.0, 1.0]);
    assert_eq!(codes(&model), [WarningCode::Repaired]);

    assert_eq!(area(&v2(&format!("Group {{ children {BOX} {BOX} {BOX} }}"))), 72.0);
    assert_eq!(area(&v2(&format!("Switch {{ whichChoice 1 choice Group {{ }} {BOX} }}"))), 24.0);

    let model = v2("PROTO Red [ ] { PixelTexture { image 1 1 3 0xff0000 } }
        Shape {
            Appearance { Material { shininess 1 } Red { } }
            IndexedFaceSet { Coordinate { point [ 0 0 0, 2 0 0, 0 1 0 ] } coordIndex [ 0 1 2 ] }
        }");
    assert_eq!(area(&model), 1.0);
    let material = &elements(&model)[0].material;
    assert!(material.texture.is_some() && material.shininess == 1.0);
    assert!(codes(&model).iter().all(|&code| code == WarningCode::Repaired), "{:?}", model.warnings);
}

#[test]
fn geometry_that_differs_only_in_an_unnamed_field_is_not_shared() {
    let shape = |x: u32| {
        let set = format!("IndexedFaceSet {{ Coordinate {{ point [ 0 0 0, {x} 0 0, 0 2 0 ] }} coordIndex [ 0 1 2 ] }}");
        format!("PROTO P{x} [ ] {{ Shape {{ geometry {set} }} }} P{x} {{ }} ")
    };
    assert_eq!(area(&v2(&(shape(1) + &shape(4)))), 5.0);
}

#[test]
fn a_node_that_no_field_or_two_can_hold_is_skipped() {
    for body in [
        format!("Collision {{ {BOX} }} {BOX}"),
        "Shape { geometry Box { } Sphere { } }".into(),
        "Shape { geometry Box { } Material { } }".into(),
        format!("PROTO P [ ] {{ {BOX} }} P {{ {BOX} }}"),
    ] {
        let model = v2(&body);
        assert_eq!((area(&model), codes(&model)), (24.0, vec![WarningCode::UnknownNode]), "{body}");
    }
}

#[test]
fn geomviews_rgb_is_the_colour() {
    let model = v2("Shape { geometry IndexedFaceSet {
        coord Coordinate { point [ 0 0 0, 2 0 0, 0 1 0 ] } coordIndex [ 0 1 2 ]
        colorPerVertex FALSE color Color { RGB [ 1 0 0 ] }
    } }");
    assert_eq!(colors_by_x(&model), [RED]);
    assert_eq!(codes(&model), [WarningCode::Repaired]);
}

#[test]
fn an_appearance_among_children_is_skipped_only_if_nothing_uses_it() {
    let red = "DEF Red Appearance { material Material { diffuseColor 1 0 0 } }";
    let model = v2(&format!("{red} Shape {{ appearance USE Red geometry Box {{ }} }}"));
    assert_eq!(colors_by_x(&model), [RED]);
    assert_eq!(codes(&model), []);
    assert_eq!(codes(&v2(&format!("{red} {BOX}"))), [WarningCode::UnknownNode]);
}

#[test]
fn an_empty_file_names_the_prototype_that_is_never_used() {
    let model = v2(&format!("PROTO Plank [ ] {{ {BOX} }} PROTO Crate [ ] {{ Plank {{ }} }}"));
    assert_says(&model, WarningCode::Empty, "the PROTO `Crate` is defined and never used");
    assert_says(&v2("DEF world Group { } Script { field SFNode into USE world }"), WarningCode::Empty, "Script");
}

#[test]
fn points_that_a_script_would_give_are_blamed_on_it() {
    let shape = "Shape { geometry IndexedFaceSet { coord DEF C Coordinate { } coordIndex [ 0 1 2 ] } }";
    let sender = "DEF S Script { eventOut MFVec3f out }";
    let proto = format!("PROTO P [ exposedField MFVec3f p [ ] ] {{ {} }}", shape.replace("{ }", "{ point IS p }"));
    for body in [
        format!("{shape} {sender} ROUTE S.out TO C.point"),
        format!("{shape} Script {{ directOutput TRUE field SFNode points USE C }}"),
        format!(
            "Shape {{ geometry DEF G ElevationGrid {{ xDimension 2 zDimension 2 }} }} {sender} ROUTE S.out TO G.set_height"
        ),
        format!("Shape {{ geometry DEF E Extrusion {{ spine [ ] }} }} {sender} ROUTE S.out TO E.set_spine"),
        format!("{proto} DEF I P {{ }} {sender} ROUTE S.out TO I.p"),
    ] {
        let error = failure(format!("{V2}{body}"));
        assert!(error.message().contains("Script") && !error.message().contains("index"), "{error}");
    }
    assert!(failure(format!("{V2}{shape} {sender}")).message().contains("index"));
}

#[test]
fn nurbs_are_named_even_if_an_externproto_declares_them() {
    let declaration = "EXTERNPROTO NurbsSurface [ field SFInt32 uOrder ] \"urn:web3d:vrml97:node:NurbsSurface\"";
    let model = v2(&format!("{declaration} {BOX} Shape {{ geometry NurbsSurface {{ uOrder 2 }} }}"));
    assert_eq!(codes(&model), [WarningCode::UnknownNode]);
    assert_says(&model, WarningCode::UnknownNode, "NURBS are not converted");
}
