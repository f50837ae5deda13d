//! Where referenced files come from: memory, a site's root, and files that were allowed by name.

use std::error::Error as _;
use std::path::Path;

use image::ImageFormat::Png;
use wrlconv::{ErrorCode, Hint, MemoryAssets, Model, Options, WarningCode};

use crate::support::*;

fn inline(url: &str) -> String {
    format!("{V2}Inline {{ url \"{url}\" }}")
}

fn cube(size: u32) -> String {
    format!("{V2}Shape {{ geometry Box {{ size {size} {size} {size} }} }}")
}

#[test]
fn a_model_in_memory_has_textures_and_inlines() {
    let (mut assets, brick) = (MemoryAssets::default(), picture([200, 0, 0], Png));
    assets.insert("Parts/Wall.wrl", format!("{V1}Texture2 {{ filename \"../maps/red%20brick.png\" }} Cube {{ }}"));
    assets.insert("./maps/Red Brick.png", brick.clone());
    for url in ["parts/wall.wrl", "/parts/wall.wrl", "x/../Parts/Wall.wrl"] {
        let model = checked(Model::with_assets(inline(url).as_bytes(), assets.clone(), &Options::default()));
        assert_eq!((&model.scene.images[0].bytes, codes(&model)), (&brick, vec![]));
    }
}

#[test]
fn a_model_in_memory_never_looks_at_the_working_folder() {
    assert!(Path::new("tests/fixtures/models/park_v2.wrl").is_file());
    let model = read(inline("tests/fixtures/models/park_v2.wrl") + " Shape { geometry Box { } }");
    assert!(model.warnings[0].message.ends_with("was not found"));
    assert_eq!((&model.references[0].path, &model.references[0].outside), (&None, &None));
}

#[test]
fn a_path_from_the_sites_root_is_tried_in_each_folder_up_to_the_asset_root() {
    let folder = Folder::new();
    folder.put("site/a/b/m.wrl", inline("/parts/cube.wrl")).put("parts/cube.wrl", cube(99));
    let options = Options { asset_root: Some(folder.path("site")), ..Options::default() };
    let open = || Model::open(folder.path("site/a/b/m.wrl"), &options);
    assert!(open().unwrap_err().message().contains("was not found"));
    // Each place is a better match than the one before it.
    let mut before: Option<Model> = None;
    for (size, place) in (1..).zip(["a/b/cube.wrl", "parts/cube.wrl", "a/parts/cube.wrl", "a/b/PARTS/cube.wrl"]) {
        folder.put(&format!("site/{place}"), cube(2 * size));
        let model = checked(open());
        assert_bounds(&model, [-(size as f32); 3], [size as f32; 3]);
        assert!(model.references[0].is_current() && !before.is_some_and(|before| before.references[0].is_current()));
        before = Some(model);
    }
}

#[test]
fn a_namesake_elsewhere_is_not_the_file_itself() {
    let folder = Folder::new();
    for url in ["/other/a.wrl", "http://example.com/A.wrl", "C:/worlds/a.wrl"] {
        let model = folder.put("a.wrl", inline(url) + " Shape { geometry Box { } }").open("a.wrl");
        assert_eq!(codes(&model), [WarningCode::MissingFile], "{url}");
    }
}

#[test]
fn the_error_lists_the_outside_files_and_exactly_those_can_be_allowed() {
    let folder = Folder::new();
    let model = format!("{V1}Texture2 {{ filename \"../x/t.png\" }} WWWInline {{ name \"../part.wrl\" }} Cube {{ }}");
    folder.put("in/a.wrl", model).put("x/t.png", picture([7; 3], Png)).put("part.wrl", inline("x/cube.wrl"));
    folder.put("x/cube.wrl", cube(8));
    let real = |name: &str| dunce::canonicalize(folder.path(name)).unwrap().display().to_string();
    let refused = |allowed: &str| folder.run(&format!("in/a.wrl --json {allowed}"), 1).json()[0]["error"].clone();

    assert_eq!(refused("")["files"], serde_json::json!([real("part.wrl"), real("x/t.png")]));
    assert_eq!(refused("")["asset_root"], real(""));
    assert_eq!(refused("--allow part.wrl --allow x/t.png")["files"], serde_json::json!([real("x/cube.wrl")]));
    let line = &folder.run("in/a.wrl --json --allow part.wrl --allow x/t.png --allow x/cube.wrl", 0).json()[0];
    assert_eq!([&line["counts"]["textures"], &line["counts"]["triangles"]], [1, 24]);
}

#[test]
fn the_librarys_errors_name_no_flag_and_keep_their_source() {
    let folder = Folder::new();
    folder.put("in/a.wrl", inline("../b.wrl")).put("b.wrl", cube(1)).put("mine.glb", "mine");
    let outside = Model::open(folder.path("in/a.wrl"), &Options::default()).unwrap_err();
    let overwrite = folder.open("b.wrl").save(folder.path("mine.glb")).unwrap_err();
    for (error, hint) in [(outside, Hint::AssetRoot), (overwrite, Hint::Force)] {
        assert!(error.hint() == Some(hint) && !error.to_string().contains(" --"), "{error}");
    }
    let missing = Model::open(folder.path("gone.wrl"), &Options::default()).unwrap_err();
    let source = missing.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((missing.code(), source.kind()), (ErrorCode::Io, std::io::ErrorKind::NotFound));
}
