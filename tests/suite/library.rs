//! The parts of the library that a front end builds on: memory in and out, reports as data, and a level's files.

use std::path::Path;

use serde_json::json;
use wrlconv::halo::{self, LevelFiles, Report, SourceKind};
use wrlconv::summary::{Description, Outcome, Status};
use wrlconv::{ErrorCode, Format, Input, MemoryAssets, Model, Options, Units, UpAxis, WriteOptions};

use crate::level::Level;
use crate::support::*;

const TEXTURED: &str = "#VRML V2.0 utf8
    Shape { appearance Appearance { texture ImageTexture { url \"wood.png\" } } geometry Box { } }";

fn assets(files: &[(&str, &[u8])]) -> MemoryAssets {
    let mut assets = MemoryAssets::default();
    for (name, content) in files {
        assets.insert(name, *content);
    }
    assets
}

fn report_of(input: wrlconv::Result<Input>) -> Report {
    let Ok(Input::Halo(report)) = input else { panic!("this is no error file") };
    report
}

#[test]
fn files_in_memory_are_those_that_are_saved() {
    let folder = Folder::new();
    let wood = picture([200, 100, 0], image::ImageFormat::Png);
    folder.put("in/a.wrl", TEXTURED).put("in/wood.png", &wood);
    let options = Options::default();
    let in_memory = assets(&[("in/a.wrl", TEXTURED.as_bytes()), ("in/wood.png", &wood)]);
    let model = Input::from_assets("in/a.wrl", in_memory, &options).unwrap().into_model(&options).unwrap();
    for &format in Format::ALL {
        let name = format!("b.{}", format.extension());
        let losses = folder.open("in/a.wrl").save(folder.path(&format!("{format}/{name}"))).unwrap();
        let made = wrlconv::write_files(&model.scene, format, &WriteOptions::default(), &name).unwrap();
        assert_eq!(made.warnings, losses);
        assert_eq!(made.files[0].0, name);
        assert_eq!(made.files.len(), folder.path(format.name()).read_dir().unwrap().count(), "{format}");
        for (name, content) in made.files {
            assert!(content == folder.bytes(&format!("{format}/{name}")), "{name} differs");
        }
    }
}

#[test]
fn a_level_and_its_errors_can_come_from_memory() {
    let options = Options::default();
    let level = Level::room(4).without(&[42]);
    let jms = level.jms();
    let errors = level.errors();
    let parse = || halo::Level::parse(jms.as_bytes(), Path::new("any name"), &options).unwrap();
    let side_by_side = assets(&[("maps/Room_errors.wrl", errors.as_bytes()), ("maps/room.jms", jms.as_bytes())]);
    for report in [
        Report::check(parse(), SourceKind::Level).unwrap(),
        Report::from_errors(errors.as_bytes(), Some(parse()), &options).unwrap(),
        report_of(Input::from_assets("maps/Room_errors.wrl", side_by_side, &options)),
    ] {
        let labels: Vec<_> = report.problems().iter().map(|problem| problem.label()).collect();
        assert_eq!(labels, ["open-edge: hole"]);
        assert_eq!(report.scene(&options).unwrap().roots[0].name.as_deref(), Some("open-edge 1"));
        assert!(report.guide(0).repair.is_some() && report.guide(1).repair.is_none());
    }
    let alone = Report::from_errors(errors.as_bytes(), None, &options).unwrap();
    assert_eq!(alone.problems()[0].kind, "bad-edge");
    assert_eq!(Report::from_errors(CUBE.as_bytes(), None, &options).unwrap_err().code(), ErrorCode::NotHalo);
}

#[test]
fn the_reports_are_those_of_the_command_line() {
    let folder = Folder::new();
    let input = folder.put("a.wrl", TEXTURED).path("a.wrl");
    let output = folder.path("a.glb");
    let printed = |command| Run::of(folder.command(command).arg(&input), 0).json().remove(0);
    let options = Options::default();

    let mut outcome = Outcome::new(&input, Some(&output));
    outcome.take_findings(&mut Model::open(&input, &options).unwrap(), &WriteOptions::default());
    outcome.status = Status::Converted;
    assert_eq!(json!(outcome), printed("--json"));
    assert_eq!(json!(outcome)["references"], json!([{ "name": "wood.png", "path": null }]));

    let description = Description::new(&input, Input::open(&input, &options).unwrap(), &options).unwrap();
    let as_text = serde_json::to_string(&description).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&as_text).unwrap(), printed("inspect --json"));
}

#[test]
fn a_hint_is_data_and_only_the_command_line_puts_it_into_words() {
    let folder = Folder::new();
    folder.put("in/a.wrl", format!("{V2}Inline {{ url \"../b.wrl\" }}")).put("b.wrl", CUBE);
    let for_people = &folder.run("in/a.wrl --json", 1).json()[0]["error"];
    let for_blender = &folder.run("blender-import in/a.wrl --into . --history history.json", 1).json()[0]["error"];
    assert_eq!([&for_people["hint"], &for_blender["hint"]], ["asset-root"; 2]);
    assert_eq!(for_people["message"].as_str().unwrap().matches("--asset-root").count(), 1);
    assert!(!for_blender["message"].as_str().unwrap().contains("--"));
}

#[test]
fn a_model_that_has_nothing_left_names_the_files_that_it_lacks() {
    let error = failure(format!("{V2}Inline {{ url [ \"a.wrl\" \"parts/a.wrl\" ] }}"));
    assert_eq!(error.code(), ErrorCode::NothingLeft);
    assert_eq!(error.missing_files(), ["a.wrl", "parts/a.wrl"]);
}

#[test]
fn a_level_has_one_key_and_its_errors_are_found_in_any_letter_case() {
    let key = |name: &str| LevelFiles::of(Path::new(name)).key();
    for name in ["maps/dam.ASS", "maps/DAM_Errors.wrl", "maps/dam.wrl", "maps/Dam_errors.wrl.gz"] {
        assert_eq!(key(name), key("maps/Dam.JMS"), "{name}");
    }
    for name in ["dam.JMS", "maps/dam2_errors.wrl", "maps/dam_errors.JMS", "maps/dam.old.JMS"] {
        assert_ne!(key(name), key("maps/Dam.JMS"), "{name}");
    }

    let folder = Folder::new();
    let errors = || LevelFiles::of(&folder.path("Dam.JMS")).errors();
    assert_eq!(errors(), folder.path("Dam_errors.wrl"));
    folder.put("dam.WRL", V1);
    assert_eq!(errors(), folder.path("dam.WRL"));
    folder.put("DAM_ERRORS.wrl", V1);
    assert_eq!(errors(), folder.path("DAM_ERRORS.wrl"));
}

#[test]
fn without_an_error_file_the_source_is_checked_if_it_can_be() {
    let folder = Folder::new();
    folder.put("a.JMS", Level::room(4).without(&[42]).jms());
    let report = |name| Report::without_errors(Some(&folder.path(name)), &Options::default());
    assert!(report("a.JMS").stops_compile());
    assert_eq!(report("gone.JMS").checked_as, None);
    assert_eq!(report("gone.JMS").notes, [Report::ERRORS_ARE_GONE]);
}

#[test]
fn the_names_of_options_read_back_and_a_wrong_one_lists_the_others() {
    for &format in Format::ALL {
        assert_eq!(format.name().to_uppercase().parse::<Format>().unwrap(), format);
        assert_eq!(Format::of_path(Path::new(&format!("a.{}", format.extension()))), Some(format));
    }
    assert_eq!("yd".parse::<Units>().unwrap_err().message(), "`yd` is none of mm, cm, m, in, kicad");
}

#[test]
fn a_halo_files_stl_stands_upright() {
    let errors = Level::room(4).without(&[42]).errors();
    let stl = |up| written(&checked(Model::from_bytes(&errors, &Options { up, ..Options::default() })), Format::Stl);
    assert!(stl(None) == stl(Some(UpAxis::Z)));
}
