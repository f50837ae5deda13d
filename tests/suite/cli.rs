//! The command line with one input: names, pipes, reports, and the rules that keep files safe.

use std::fs;

use serde_json::json;

use crate::support::*;

fn with_cube() -> Folder {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE);
    folder
}

#[test]
fn the_output_is_named_by_the_input_the_extension_or_the_format() {
    for (arguments, files) in [
        ("a.wrl", &["a.glb", "a.wrl"][..]),
        ("a.wrl -o new/b.OBJ", &["a.wrl", "new/b.OBJ", "new/b.mtl"]),
        ("a.wrl --to gltf", &["a.bin", "a.gltf", "a.wrl"]),
        ("a.wrl --to vrml2", &["a.v2.wrl", "a.wrl"]),
        ("a.wrl --to vrml2 -o .", &["a.v2.wrl", "a.wrl"]),
        ("a.wrl --to vrml2 -o out", &["a.wrl", "out/a.wrl"]),
        ("a.wrl --to glb -o b.model", &["a.wrl", "b.model"]),
    ] {
        let folder = with_cube();
        // The second run replaces what the first wrote.
        (0..2).for_each(|_| assert_eq!(folder.run(arguments, 0).stdout, b""));
        assert_eq!(folder.list(), files);
    }
}

#[test]
fn wrong_usage_is_status_2_and_writes_nothing() {
    let folder = with_cube();
    for arguments in [
        "",
        "a.wrl -o b.ply",
        "a.wrl -o b.obj --to glb",
        "a.wrl a.wrl -o b.glb",
        ". -o -",
        "a.wrl -o - --json",
        "a.wrl --scale 0",
        "a.wrl --jobs 0",
        "watch a.wrl",
    ] {
        assert!(!folder.run(arguments, 2).stderr.is_empty(), "{arguments}");
    }
    folder.run("gone.wrl", 1).says("cannot read gone.wrl");
    assert_eq!(folder.list(), ["a.wrl"]);
}

#[test]
fn pipes_give_the_same_bytes_as_files() {
    let folder = with_cube();
    folder.run("a.wrl", 0);
    assert!(folder.run("a.wrl -o -", 0).stdout == folder.bytes("a.glb"));
    // Standard input has no file name to give to the root object.
    assert!(
        Run::of(folder.command("- -o -").write_stdin(gzip(CUBE)), 0).stdout
            == written(&read(CUBE), wrlconv::Format::Glb)
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V1}{}", "Sphere { }".repeat(50)));
    for arguments in [["a.wrl", "-o", "-"], ["a.wrl", "-q", "--json"], ["inspect", "a.wrl", "--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.process(PROGRAM).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap()), (Some(0), String::new()));
    }
}

#[test]
fn files_that_wrlconv_did_not_write_need_force() {
    let other_glb =
        [&b"glTF\x02\0\0\0\x44\0\0\0\x30\0\0\0JSON"[..], br#"{"asset":{"version":"2.0"},"extras":"wrlconv"}  "#]
            .concat();
    for (format, precious) in [
        ("glb", "a.glb"),
        ("gltf", "a.gltf"),
        ("gltf", "a.bin"),
        ("obj", "a.obj"),
        ("obj", "a.mtl"),
        ("vrml2", "a.v2.wrl"),
    ] {
        let folder = with_cube();
        folder.put(precious, &other_glb);
        folder.run(&format!("a.wrl --to {format}"), 1).says(precious).says("--force");
        assert_eq!((folder.list().len(), folder.bytes(precious)), (2, other_glb.clone()));
        folder.run(&format!("a.wrl --to {format} --force"), 0);
        assert!(wrlconv::is_own_output(&folder.path(precious)));
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = with_cube();
    folder.put("b.wrl", format!("{V1}WWWInline {{ name a.wrl }}"));
    for arguments in ["a.wrl -o ./a.wrl --force", "b.wrl -o a.wrl --force"] {
        folder.run(arguments, 1).says("an input is never overwritten");
    }
    assert_eq!(folder.text("a.wrl"), CUBE);
}

#[test]
fn strict_fails_on_any_warning_and_leaves_the_old_output() {
    let folder = with_cube();
    folder.run("a.wrl --to obj --strict", 0);
    let before = (folder.list(), folder.bytes("a.obj"));
    folder.put("a.wrl", format!("{V1}Sphere {{ }} PointLight {{ }}"));
    folder.run("a.wrl --to obj --strict", 1).says("OBJ has no lights").says("--strict");
    assert_eq!((folder.list(), folder.bytes("a.obj")), before);
    assert_eq!(folder.run("a.wrl --to obj --strict -o -", 1).stdout, b"");
}

#[test]
fn json_describes_a_conversion_and_a_failure() {
    let folder = with_cube();
    folder.put("a.wrl", format!("{CUBE} Sound {{ }}")).put("b.wrl", format!("{V1}Cube {{ 1 }}"));
    let lines = folder.run("a.wrl b.wrl --json", 1).json();
    let warning = json!({ "code": "environment", "message": "`Sound` is no part of a model, and was left out", "file": "a.wrl", "line": 2, "column": 10, "count": 1 });
    let counts = json!({ "objects": 1, "triangles": 12, "lines": 0, "points": 0, "materials": 1, "textures": 0 });
    assert_eq!(
        lines[0],
        json!({ "input": "a.wrl", "output": "a.glb", "status": "converted", "profile": "plain", "version": "1.0", "counts": counts, "animations": [], "references": [], "warnings": [warning], "notes": [], "error": null, "problems": [] })
    );
    assert_eq!(
        [&lines[1]["status"], &lines[1]["error"]["code"], &lines[1]["error"]["column"]],
        [&json!("failed"), &json!("syntax"), &json!(8)]
    );
}

#[test]
fn inspect_describes_models_and_problems_and_writes_nothing() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V1}DEF Oak Material {{ }} Texture2 {{ filename gone.png }} Cube {{ depth 6 }}"));
    let model = &folder.run("inspect a.wrl --json", 0).json()[0];
    assert_eq!(
        [&model["nodes"]["Cube"], &model["bounds"]["max"], &model["materials"][0]["name"]],
        [&json!(1), &json!([1.0, 1.0, 3.0]), &json!("Oak")]
    );
    assert_eq!(model["references"], json!([{ "name": "gone.png", "path": null }]));
    assert!(
        ["VRML 1.0", "12 triangles", "gone.png (missing)"]
            .iter()
            .all(|words| folder.run("inspect a.wrl", 0).text().contains(words))
    );

    folder.put("a.wrl", fs::read(fixture("halo/arena_errors.wrl")).unwrap());
    let errors = &folder.run("inspect a.wrl --json", 0).json()[0];
    assert_eq!((&errors["profile"], &errors["problems"][0]["center"]), (&json!("halo"), &json!([200.0, 200.0, 0.0])));
    let table = folder.run("inspect a.wrl", 0);
    let unwrapped = Vec::from_iter(table.text().split_whitespace()).join(" ");
    assert!(unwrapped.contains("error: leaky-portal"));
    assert!(unwrapped.contains(errors["problems"][2]["fix"].as_str().unwrap()));
    assert_eq!(folder.list(), ["a.wrl"]);
}

#[test]
fn a_file_cannot_steer_the_terminal_and_colour_is_optional() {
    let folder = Folder::new();
    folder.put(
        "a.wrl",
        format!("{V1}Texture2 {{ filename \"\u{1b}[2J\u{9b}\" }} Cube {{ }} Cube {{ width \"\u{1b}]0;\" }}"),
    );
    let forced = Run::of(folder.command("a.wrl").env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), 1).stderr;
    assert!(
        forced.contains("\u{1b}[31m")
            && !forced.contains("\u{1b}]")
            && !forced.contains("\u{1b}[2J")
            && !forced.contains('\u{9b}')
    );
    assert!(
        !Run::of(folder.command("a.wrl").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), 1).stderr.contains('\u{1b}')
    );
}

#[test]
fn help_has_examples_and_completions_know_the_options() {
    assert!(with_cube().run("--help", 0).text().contains("wrlconv models/ -o out/"));
    assert!(with_cube().run("completions bash", 0).text().contains("--asset-root"));
}

#[cfg(unix)]
mod interrupted {
    use super::*;

    /// A folder with an old output, and a model whose new one takes a while to write.
    fn with_slow_model() -> (Folder, Vec<u8>) {
        let folder = with_cube();
        folder.run("a.wrl --to obj", 0);
        folder.put("a.wrl", format!("{V1}DEF a Sphere {{ }} {}", "USE a ".repeat(20_000)));
        let old = folder.bytes("a.obj");
        (folder, old)
    }

    fn signal_in_mid_write(folder: &Folder, signal: &str) -> std::process::ExitStatus {
        let mut child = folder.process(PROGRAM).args(["a.wrl", "--to", "obj"]).spawn().unwrap();
        while folder.list().len() == 3 {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote");
            std::thread::yield_now();
        }
        folder.process("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        child.wait().unwrap()
    }

    #[test]
    fn ctrl_c_leaves_no_temporary_file() {
        let (folder, old) = with_slow_model();
        assert_eq!(signal_in_mid_write(&folder, "INT").code(), Some(130));
        assert_eq!((folder.list().len(), folder.bytes("a.obj")), (3, old));
    }

    #[test]
    fn a_kill_leaves_the_old_output_whole() {
        let (folder, old) = with_slow_model();
        assert_eq!(signal_in_mid_write(&folder, "KILL").code(), None);
        assert_eq!(folder.bytes("a.obj"), old);
    }

    #[test]
    fn running_out_of_room_leaves_all_as_it_was() {
        let (folder, old) = with_slow_model();
        let mut limited = assert_cmd::Command::from_std(folder.process("sh"));
        Run::of(limited.args(["-c", "ulimit -f 8; exec \"$0\" a.wrl --to obj", PROGRAM]), 1).says("cannot write a.obj");
        assert_eq!((folder.list().len(), folder.bytes("a.obj")), (3, old));
        folder.run("a.wrl -o a.mtl/b.glb", 1).says("cannot create the folder");
    }
}

#[test]
fn a_level_and_its_errors_are_told_apart() {
    let folder = Folder::new();
    for name in ["arena.JMS", "arena_errors.wrl"] {
        folder.put(name, fs::read(fixture(&format!("halo/{name}"))).unwrap());
    }
    folder.run("inspect arena.JMS", 1).says("wrlconv check");
    folder.run("check arena_errors.wrl", 1).says("not a VRML file such as Tool's errors");
}

#[test]
fn a_level_that_has_none_of_the_red_lines_is_not_blamed_for_them() {
    let folder = Folder::new();
    // These lie on the sample's floor, where it has no edge.
    let lines = [0.0, 20.0, 40.0].map(|x| red_line([510.0 + x, 20.0, 0.0], [510.0 + x, 30.0, 0.0]));
    folder.put("arena.JMS", fs::read(fixture("halo/arena.JMS")).unwrap());
    folder.put("debug.wrl", format!("{V1}{}", lines.concat()));
    let report = &folder.run("inspect debug.wrl --profile halo --source arena.JMS --json", 0).json()[0];
    assert_eq!(report["warnings"][0]["code"], "source-mismatch");
}
