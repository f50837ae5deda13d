//! Only the files that were meant are read and replaced, and scripts are told the truth about them.

use image::ImageFormat::Png;

use crate::support::*;

const INVENTOR: &str = "#Inventor V2.1 ascii\nSphere { }";

fn textured(name: &str) -> String {
    format!("{V1}Texture2 {{ filename \"{name}\" }} Cube {{ }}")
}

#[cfg(unix)]
fn link(folder: &Folder, name: &str, target: &str) {
    std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
}

#[cfg(unix)]
#[test]
fn a_link_that_a_search_finds_is_read_only_inside_the_asset_root() {
    let folder = Folder::new();
    folder.put("in/a.wrl", CUBE).put("private/secret.wrl", CUBE);
    link(&folder, "in/b.wrl", "../private/secret.wrl");
    link(&folder, "in/c.wrl", "a.wrl");
    for command in ["in --json", "inspect in --json"] {
        let lines = folder.run(command, 1).says("--asset-root").json();
        assert_eq!(lines[1]["error"]["code"], "outside-asset-root");
        assert!(lines[1]["error"]["files"][0].as_str().unwrap().ends_with("private/secret.wrl"));
        assert!(lines[1]["counts"].is_null() && lines[2]["error"].is_null());
    }
    assert!(!folder.path("in/b.glb").exists());
    for command in ["in --asset-root .", "in --allow private/secret.wrl", "in/b.wrl", "in/a.wrl in/b.wrl"] {
        folder.run(command, 0);
    }
}

#[cfg(unix)]
#[test]
fn an_output_is_written_through_a_link_out_of_the_root_only_if_it_was_named() {
    let folder = Folder::new();
    folder.put("ball.iv", INVENTOR).put("in/a.wrl", CUBE).run("ball.iv -o private/earlier.glb", 0);
    let earlier = folder.bytes("private/earlier.glb");
    link(&folder, "in/a.glb", "../private/earlier.glb");
    for command in ["in", "in --force", "in --dry-run", "in/a.wrl", "in/a.wrl -o in/"] {
        folder.run(command, 1).says("a.glb is a link that leads outside");
        assert!(folder.bytes("private/earlier.glb") == earlier, "{command}");
    }
    folder.run("in --asset-root .", 0);
    folder.run("in/a.wrl -o in/a.glb", 0);
    assert!(folder.bytes("private/earlier.glb") != earlier && folder.path("in/a.glb").is_symlink());
}

#[cfg(unix)]
#[test]
fn sidecars_and_mirrored_folders_are_not_written_through_a_link_out_of_the_root() {
    let folder = Folder::new();
    folder.put("in/sub/a.wrl", CUBE).put("private/notes", "mine").put("out/keep", "");
    link(&folder, "out/a.mtl", "../private/notes");
    link(&folder, "out/sub", "../private");
    let before = folder.list();
    folder.run("in/sub/a.wrl -o out/a.obj --force", 1).says("a.mtl is a link");
    folder.run("in -o out", 1).says("sub is a link");
    assert_eq!(folder.list(), before);
    assert_eq!(folder.text("private/notes"), "mine");
    folder.run("in/sub -o out/sub", 0);
    assert!(folder.path("private/a.glb").exists());
}

#[test]
fn an_output_has_the_same_name_alone_as_with_its_folder() {
    let folder = Folder::new();
    folder.put("a.iv", INVENTOR).put("a.wrl", CUBE).put("b.wrl", CUBE).put("b.wrl.gz", gzip(CUBE));
    folder.put("c.iv", INVENTOR).put("d.iv", INVENTOR).run("d.iv -o d.wrl", 0);
    let inputs = ["a.iv", "a.wrl", "b.wrl", "b.wrl.gz", "c.iv", "d.iv"];
    let outputs = |arguments: &str| folder.run(&format!("{arguments} -o out/ --json"), 0).column("output");
    let together = outputs(".");
    assert_eq!(together.join(" ").replace("out/", ""), "a.iv.glb a.glb b.wrl.glb b.wrl.gz.glb c.glb d.glb");
    assert_eq!(inputs.map(outputs).concat(), together);
    assert_eq!(outputs(". --exclude *.wrl*")[0], "out/a.iv.glb");
    assert_eq!(folder.put("a.txt", CUBE).run("a.txt --json", 0).column("output"), ["a.txt.glb"]);
}

#[test]
fn a_name_that_a_depfile_cannot_hold_costs_no_other_model_its_rule() {
    let folder = Folder::new();
    folder.put("in/a.wrl", CUBE).put("in/b [v2].wrl", CUBE).put("in/c.wrl", textured("bob's.png"));
    folder.put("in/d.wrl", textured("r&d.png"));
    folder.put("in/bob's.png", picture([1; 3], Png)).put("in/r&d.png", picture([1; 3], Png));
    folder.run("in --depfile deps --quiet", 0).says("b [v2].glb has no rule");
    let text = folder.text("deps");
    let rules: Vec<_> = text.lines().filter(|line| !line.ends_with(':')).collect();
    let expected = [
        "in/a.glb: in/a.wrl",
        "in/c.glb: in/c.wrl wrlconv-always-out-of-date",
        "in/d.glb: in/d.wrl wrlconv-always-out-of-date",
    ];
    assert_eq!(rules, expected);
}

#[test]
fn exclude_ignores_the_folders_above_the_searched_one() {
    let folder = Folder::new();
    folder.put("drafts/project/models/a.wrl", CUBE).put("drafts/project/models/drafts/b.wrl", CUBE);
    // The current folder is known by its real path.
    let project = dunce::canonicalize(folder.path("drafts/project")).unwrap();
    let models = project.join("models");
    let count = |input: &std::path::Path, pattern: &str| {
        let mut command = folder.command("--dry-run --json --exclude");
        Run::of(command.arg(pattern).arg(input).current_dir(&project), 0).json().len()
    };
    assert_eq!(count(&models, "drafts"), 1);
    assert_eq!(count(&models, "**/drafts/**"), 1);
    assert_eq!(count(&models.join("a.wrl"), "drafts"), 1);
    assert_eq!(count(&models.join("drafts").join("b.wrl"), "drafts"), 0);
    assert_eq!(folder.run("drafts/project/models --exclude drafts --json", 0).json().len(), 1);
}

#[cfg(windows)]
#[test]
fn only_inputs_have_their_wildcards_expanded() {
    let folder = Folder::new();
    for name in ["a.wrl", "a_old.wrl", "b_old.wrl", "map[1].wrl", "map1.wrl"] {
        folder.put(name, CUBE);
    }
    let inputs = |arguments: &str| folder.run(&format!("{arguments} --json"), 0).column("input").join(" ");
    assert_eq!(inputs(". --exclude *_old.wrl"), "./a.wrl ./map1.wrl ./map[1].wrl");
    assert_eq!(inputs("inspect ?_OLD.wrl"), "a_old.wrl b_old.wrl");
    assert_eq!(inputs("map[1].* --exclude *.glb"), "map[1].wrl");
    folder.run("*.iv", 1).says("*.iv");
}

#[test]
fn update_converts_again_when_a_file_turns_up_where_it_was_looked_for_first() {
    let folder = Folder::new();
    let shape = "Shape { appearance Appearance { texture ImageTexture { url \"t.png\" } } geometry Box { } }";
    folder.put("m.wrl", format!("{V2}EXTERNPROTO P [] \"lib/p.wrl\" P {{ }}"));
    folder.put("lib/p.wrl", format!("{V2}PROTO P [] {{ {shape} }}")).put("lib/t.png", picture([255, 0, 0], Png));
    let update = || folder.run("m.wrl --update --json", 0).json().remove(0);
    assert_eq!(update()["references"].as_array().unwrap().len(), 2);
    assert_eq!(update()["status"], "skipped");
    folder.put("t.png", picture([0, 0, 255], Png));
    assert_eq!(update()["status"], "converted");
    assert_eq!(update()["status"], "skipped");
}

#[test]
fn strict_allows_the_motion_that_was_turned_off() {
    let folder = Folder::new();
    let moving = "DEF T Transform { children Shape { geometry Box { } } } DEF C TimeSensor { loop TRUE }
        DEF P PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 1 0 0 ] }
        ROUTE C.fraction_changed TO P.set_fraction ROUTE P.value_changed TO T.translation";
    folder.put("a.wrl", format!("{V2}{moving}")).put("b.wrl", format!("{V2}{moving} Fancy {{ }}"));
    folder.run("a.wrl --animation off --strict", 0);
    folder.run("inspect a.wrl --animation off --strict", 0);
    folder.run("b.wrl --animation off --strict", 1).says("allow: unknown-node");
}
