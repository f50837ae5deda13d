//! Small files that ask for too much.

use wrlconv::{ErrorCode, Format, Limits, Model, Options, WarningCode};

use crate::support::*;

#[track_caller]
fn assert_too_many(text: impl AsRef<[u8]>, what: &str) {
    let error = failure(text);
    assert!(error.code() == ErrorCode::Limit && error.message().contains(what), "{error}");
}

fn limited(change: impl FnOnce(&mut Limits)) -> Options {
    let mut options = Options::default();
    change(&mut options.limits);
    options
}

fn doubling(first: &str, level: impl Fn(usize, usize) -> String) -> String {
    (1..=40).fold(first.into(), |text: String, number| text + &level(number, number - 1))
}

#[test]
fn the_deepest_nesting_converts_and_one_more_level_does_not() {
    for (header, open, shape, close, own_depth) in [
        (V1, "DEF a Separator { Translation { translation 1 0 0 } ", "Cube { }", "}", 1),
        (V2, "DEF a Transform { translation 1 0 0 children ", "Shape { geometry Box { } }", "}", 2),
    ] {
        let nested = |depth: usize| format!("{header}{}{shape}{}", open.repeat(depth), close.repeat(depth));
        let depth = Limits::default().nesting - own_depth;
        let model = read(nested(depth));
        assert_near(model.scene.bounds().unwrap().center(), [depth as f32, 0.0, 0.0]);
        Format::ALL.iter().for_each(|&format| assert!(!written(&model, format).is_empty()));
        assert_too_many(nested(depth + 1), "nested nodes");
    }
    assert_too_many(format!("{V1}{}", "Separator {".repeat(100_000)), "nested nodes");
    let chain: String = (1..2000).map(|level| format!("DEF n{level} Group {{ USE n{} }}", level - 1)).collect();
    assert_too_many(format!("{V1}Switch {{ DEF n0 Cube {{ }} {chain} }} USE n1999"), "nested nodes");
    // No traversal goes deep here, since each USE stops at what an earlier one built.
    assert_too_many(format!("{V1}Switch {{ DEF n0 Cube {{ }} {chain} }} USE n600 USE n1200"), "nested nodes");
}

#[test]
fn doubling_is_refused_before_it_is_expanded() {
    let uses = doubling("DEF n0 Cube { }", |n, m| {
        format!("DEF n{n} Separator {{ USE n{m} Translation {{ translation 1 0 0 }} USE n{m} }}")
    });
    let children = doubling("DEF n0 Shape { geometry Box { } }", |n, m| {
        format!("DEF n{n} Group {{ children [ USE n{m} USE n{m} ] }}")
    });
    let protos = doubling("PROTO P0 [ field SFFloat r 1 ] { Shape { geometry Sphere { radius IS r } } }", |n, m| {
        format!("PROTO P{n} [ field SFFloat r 1 ] {{ Group {{ children [ P{m} {{ r IS r }} P{m} {{ r 2 }} ] }} }}")
    });
    let twice =
        "PROTO T [ field MFNode c [ ] ] { Group { children [ Group { children IS c } Group { children IS c } ] } }";
    let passed = format!("{twice} {} Shape {{ geometry Box {{ }} }} {}", "T { c ".repeat(40), "}".repeat(40));
    for text in
        [format!("{V1}{uses}"), format!("{V2}{children}"), format!("{V2}{protos} P40 {{ }}"), format!("{V2}{passed}")]
    {
        assert_too_many(text, "once USE and PROTO are expanded");
    }
}

#[test]
fn copies_for_shear_are_counted_before_they_are_made() {
    let shear = |level| format!("MatrixTransform {{ matrix 1 0.{level} 0 0  0 1 .1 0  0 0 1 0  0 0 0 1 }}");
    let levels: String =
        (1..16).map(|n| format!("DEF n{n} Separator {{ USE n{0} {1} USE n{0} }}", n - 1, shear(n))).collect();
    assert_too_many(format!("{V1}DEF n0 Sphere {{ }} {levels}"), "cannot share a mesh");
}

#[test]
fn claims_of_billions_are_refused() {
    assert_too_many(format!("{V1}Texture2 {{ image 100000 100000 3 0 }} Cube {{ }}"), "pixels");
    assert_too_many(
        format!("{V2}Shape {{ geometry ElevationGrid {{ xDimension 100000 zDimension 100000 height [ 0 ] }} }}"),
        "cells",
    );
    let (section, spine) = ("1 2,".repeat(9000), "1 2 3,".repeat(9000));
    assert_too_many(
        format!("{V2}Shape {{ geometry Extrusion {{ crossSection [ {section} ] spine [ {spine} ] }} }}"),
        "cells",
    );
    assert_too_many(format!("{V1}Scale {{ scaleFactor 1e30 1 1 }} DEF a Cube {{ width 1e30 }}"), "32-bit");
}

#[test]
fn an_index_too_large_for_its_type_is_named() {
    for index in ["2147483648", "4294967294", "99999999999"] {
        let error = failure(format!("{V1}IndexedFaceSet {{ coordIndex [ 0, 1, 2, {index}, -1 ] }}"));
        assert_eq!(error.message(), format!("expected a 32-bit whole number, found `{index}`"));
    }
}

#[test]
fn size_is_judged_after_gunzip() {
    let padded = gzip(format!("{CUBE}{}", " ".repeat(1 << 20)));
    assert_eq!(read(&padded).scene.counts().triangles, 12);
    assert_eq!(
        Model::from_bytes(&padded, &limited(|limits| limits.input_bytes = 1 << 20)).unwrap_err().code(),
        ErrorCode::Limit
    );
    assert!(failure(&padded[..padded.len() / 2]).message().contains("gzip"));
}

#[test]
fn files_that_lead_back_to_themselves_end() {
    let folder = Folder::new();
    folder
        .put("a.wrl", format!("{CUBE} WWWInline {{ name b.wrl }}"))
        .put("b.wrl", format!("{V2}Inline {{ url \"A.WRL\" }}"));
    assert_eq!(
        (codes(&folder.open("a.wrl")), folder.open("a.wrl").scene.counts().triangles),
        (vec![WarningCode::Cycle], 12)
    );
    let too_shallow = Model::open(folder.path("a.wrl"), &limited(|limits| limits.inline_depth = 0));
    assert_eq!(too_shallow.unwrap_err().code(), ErrorCode::Limit);

    for body in ["PROTO P [ ] { Group { children Q { } } }", "PROTO P [ ] { Q { } }"] {
        folder.put("p.wrl", format!("{V2}EXTERNPROTO Q [ ] \"p.wrl#P\" {body} P {{ }}"));
        folder.run("p.wrl", 1).says("too many");
    }
}

#[test]
fn a_flood_of_warnings_is_counted_and_not_listed() {
    let model = v1(&((0..5000).map(|number| format!("Odd{number} {{ }}")).collect::<String>() + "Cube { }"));
    assert_eq!((model.warnings.len(), model.warnings.iter().map(|warning| warning.count).sum::<usize>()), (21, 5000));
}

#[test]
fn doubling_under_a_state_that_never_repeats_is_refused_too() {
    let first = "DEF n0 Group { Texture2Transform { translation 1 0 } Cube { } }";
    let text = format!(
        "{V1}Texture2 {{ image 1 1 1 0 }} {}",
        doubling(first, |n, m| format!("DEF n{n} Group {{ USE n{m} USE n{m} }}"))
    );
    let error = Model::from_bytes(text, &limited(|limits| limits.generated_bytes = 500_000)).unwrap_err();
    assert!(error.message().contains("cannot share a mesh"), "{error}");
}

#[test]
fn a_file_may_have_copies_in_line_with_its_size() {
    let atom = "PROTO Atom [ field SFFloat radius 1 ] { Shape { geometry Sphere { radius IS radius } } }";
    let molecule = |remark: &str| {
        let atoms: String = (1..=100).map(|radius| format!("Atom {{ radius {radius} }} # {remark}\n")).collect();
        Model::from_bytes(format!("{V2}{atom}{atoms}"), &limited(|limits| limits.generated_bytes = 0))
    };
    assert_eq!(molecule(&"x".repeat(50)).unwrap().scene.meshes.len(), 100);
    assert_eq!(molecule("").unwrap_err().code(), ErrorCode::Limit);
}

#[test]
fn extrusions_and_copies_draw_on_one_budget() {
    let ring: String = (0..100).map(|step| format!("{} {}, ", step % 10, step / 10)).collect();
    let spine: String = (0..100).map(|step| format!("0 {step} 0, ")).collect();
    let tube = format!("Shape {{ geometry Extrusion {{ crossSection [ {ring} ] spine [ {spine} ] }} }}");
    let ball = "Shape { geometry Sphere { } } ";
    let convert = |tubes: usize, balls: usize| {
        // The same padding for all gives each the same budget.
        let body = format!("{}{}", tube.repeat(tubes), ball.repeat(balls));
        Model::from_bytes(format!("{V2}{body:4000}"), &limited(|limits| limits.generated_bytes = 0))
    };
    let per_ball = convert(0, 1).unwrap().scene.counts().triangles * 48;
    let balls = 3_600_000 / per_ball;
    assert!(convert(1, 0).is_ok() && convert(0, balls).is_ok());
    assert_eq!(convert(1, balls).unwrap_err().code(), ErrorCode::Limit);
}

#[test]
fn the_stack_grows_with_the_file_and_not_with_the_limit() {
    let options = limited(|limits| limits.nesting = usize::MAX);
    let depth = 3000;
    let groups = "DEF a Group { children ".repeat(depth) + "Shape { geometry Box { } }" + &"}".repeat(depth);
    let separators = "DEF a Separator { ".repeat(depth) + "Cube { }" + &"}".repeat(depth);
    let routes: String =
        (0..depth).map(|n| format!("DEF t{} Transform {{ }} ROUTE t{0}.scale TO t{n}.scale\n", n + 1)).collect();
    let routed = format!("DEF t0 Transform {{ children Shape {{ geometry Box {{ }} }} }} {routes}");
    for text in [CUBE.to_owned(), format!("{V2}{groups}"), format!("{V1}{separators}"), format!("{V2}{routed}")] {
        assert_eq!(checked(Model::from_bytes(text, &options)).scene.counts().triangles, 12);
    }
}
