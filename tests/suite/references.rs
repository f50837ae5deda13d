//! Textures, inlines and external prototypes: how they are found, and where they may not be.

use image::ImageFormat::{Gif, Jpeg, Png};
use wrlconv::WarningCode;
use wrlconv::scene::ImageFormat;

use crate::support::*;

fn textured(name: &str) -> String {
    format!("{V1}Material {{ diffuseColor 1 0 0 }} Texture2 {{ filename \"{name}\" }} Cube {{ }}")
}

#[test]
fn a_texture_is_found_however_it_is_named() {
    let (folder, brick) = (Folder::new(), picture([200, 0, 0], Png));
    folder.put("Maps/Red Brick.PNG", &brick).put("beside.png", &brick);
    for name in [
        "maps\\red brick.png",
        "./MAPS/Red%20Brick.png",
        "//Maps/Red Brick.PNG",
        "http://example.com/a/beside.png",
        "C:\\art\\BESIDE.png",
        "/srv/beside.png",
        "file:beside.png",
    ] {
        let model = folder.put("a.wrl", textured(name)).open("a.wrl");
        assert_eq!(
            (model.scene.images.first().map(|image| &image.bytes), codes(&model)),
            (Some(&brick), vec![]),
            "{name}"
        );
    }
}

#[test]
fn images_are_told_by_content_and_a_grey_one_keeps_the_colour() {
    let folder = Folder::new();
    for (bytes, format, color) in [
        (picture([0, 200, 0], Jpeg), ImageFormat::Jpeg, [1.0; 3]),
        (picture([0, 200, 0], Gif), ImageFormat::Png, [1.0; 3]),
        (picture([90; 3], Gif), ImageFormat::Png, RED),
    ] {
        let model = folder.put("t.img", bytes).put("a.wrl", textured("t.img")).open("a.wrl");
        assert_eq!((model.scene.images[0].format, colors_by_x(&model)), (format, vec![color]));
    }
}

#[test]
fn a_texture_name_in_another_encoding_is_named_as_the_cause() {
    let folder = Folder::new();
    folder.put("grün.png", picture([0, 200, 0], Png));
    let model = folder.put("a.wrl", b"#VRML V1.0 ascii\nTexture2 { filename \"gr\xFCn.png\" } Cube { }").open("a.wrl");
    assert!(model.warnings[0].message.ends_with("save the model as UTF-8"), "{:?}", model.warnings);
}

#[test]
fn a_missing_or_broken_texture_is_a_warning() {
    let folder = Folder::new();
    folder.put("text.png", "not a picture").put("cut.png", &picture([1; 3], Png)[..45]);
    for (name, code) in [
        ("gone.png", WarningCode::MissingFile),
        ("text.png", WarningCode::BadTexture),
        ("cut.png", WarningCode::BadTexture),
    ] {
        let model = folder.put("a.wrl", textured(name)).open("a.wrl");
        assert_eq!((codes(&model), colors_by_x(&model)), (vec![code], vec![RED]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_differ_only_in_case_are_not_guessed_between() {
    let folder = Folder::new();
    folder.put("a.png", picture([1; 3], Png)).put("A.PNG", picture([2; 3], Png));
    assert!(
        folder.put("a.wrl", textured("A.png")).open("a.wrl").warnings[0].message.contains("differ only in letter case")
    );
}

#[test]
fn inlines_are_of_either_version_and_relative_to_their_own_file() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V2}Inline {{ url [ \"gone.wrl\" \"PARTS/old.wrl\" ] }}"));
    folder.put("parts/old.wrl", gzip(format!("{V1}Material {{ diffuseColor 1 0 0 }} WWWInline {{ name cube.wrl }} Translation {{ translation 5 0 0 }} WWWInline {{ name cube.wrl }} Translation {{ translation 5 0 0 }} WWWInline {{ name new.wrl }}")));
    folder
        .put("parts/cube.wrl", format!("{CUBE} Translation {{ translation 0 9 0 }}"))
        .put("parts/new.wrl", format!("{V2}Shape {{ geometry Box {{ }} }}"));
    let model = folder.open("a.wrl");
    assert_bounds(&model, [-1.0; 3], [11.0, 1.0, 1.0]);
    assert_eq!((colors_by_x(&model), model.scene.meshes.len(), codes(&model)), (vec![RED, [1.0; 3]], 2, vec![]));
}

#[test]
fn an_error_in_an_inline_names_that_file() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V1}WWWInline {{ name b.wrl }}")).put("b.wrl", format!("{V1}\nCube {{ 5 }}"));
    folder.run("a.wrl", 1).says("b.wrl:3:8");
}

#[test]
fn an_external_prototype_keeps_its_own_defaults_and_folder() {
    let folder = Folder::new();
    let sign =
        "Shape { appearance Appearance { texture ImageTexture { url \"t.png\" } } geometry Box { size IS size } }";
    folder.put("lib/p.wrl", format!("{V2}PROTO First [ ] {{ Shape {{ geometry Sphere {{ }} }} }} PROTO Sign [ field SFVec3f size 8 2 2 ] {{ {sign} }}"));
    folder.put("lib/t.png", picture([9; 3], Png));
    folder.put("a.wrl", format!("{V2}EXTERNPROTO A [ ] \"lib/p.wrl\" EXTERNPROTO B [ field SFVec3f size ] [ \"urn:x\" \"lib/p.wrl#Sign\" ] A {{ }} B {{ }} B {{ size 2 2 6 }}"));
    let model = folder.open("a.wrl");
    assert_bounds(&model, [-4.0, -1.0, -3.0], [4.0, 1.0, 3.0]);
    assert_eq!((model.scene.counts().triangles, model.scene.images.len(), codes(&model)), (984, 1, vec![]));
}

#[test]
fn a_file_outside_the_root_fails_with_the_root_to_pass() {
    let folder = Folder::new();
    folder.put("private.png", picture([7; 3], Png)).put("models/a.wrl", textured("../private.png"));
    let root = folder.path("").canonicalize().unwrap().display().to_string();
    folder.run("models/a.wrl", 1).says("--asset-root ").says(root.trim_start_matches(r"\\?\"));
    assert_eq!(folder.list(), ["models/a.wrl", "private.png"]);
    for arguments in ["models/a.wrl --asset-root . --json", ". --json"] {
        assert_eq!(folder.run(arguments, 0).json()[0]["counts"]["textures"], 1);
    }
    let absolute = folder.path("private.png").display().to_string();
    assert_eq!(
        codes(&folder.put("models/a.wrl", textured(&absolute)).open("models/a.wrl")),
        [WarningCode::MissingFile]
    );
}

#[test]
fn a_stream_reads_no_files_unless_it_is_given_a_root() {
    let folder = Folder::new();
    folder.put("t.png", picture([7; 3], Png));
    Run::of(folder.command("- -o a.glb").write_stdin(textured("t.png")), 1).says("--asset-root");
    Run::of(folder.command("- -o a.glb --asset-root . --strict").write_stdin(textured("t.png")), 0);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_root() {
    let folder = Folder::new();
    folder.put("private.png", picture([7; 3], Png)).put("models/a.wrl", textured("t.png"));
    std::os::unix::fs::symlink("../private.png", folder.path("models/t.png")).unwrap();
    let error = wrlconv::Model::open(folder.path("models/a.wrl"), &Default::default()).unwrap_err();
    assert_eq!(error.code(), wrlconv::ErrorCode::OutsideAssetRoot);
}
