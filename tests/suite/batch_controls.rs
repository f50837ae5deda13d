//! Choosing the inputs of a batch, its summary, `--strict` with codes, notes, and what `--update` remembers.

use image::ImageFormat::Png;
use serde_json::json;
use wrlconv::output::Digest;

use crate::support::*;

const INVENTOR: &str = "#Inventor V2.1 ascii\nSphere { }";

fn textured(name: &str) -> String {
    format!("{V1}Texture2 {{ filename \"{name}\" }} Cube {{ }}")
}

fn with_losses() -> Folder {
    let folder = Folder::new();
    folder.put("a.wrl", textured("gone.png")).put("b.wrl", textured("lost.png")).put("c.wrl", V1).put("d.wrl", CUBE);
    folder
}

#[test]
fn a_batch_ends_with_its_losses_by_code_and_its_failures() {
    let folder = with_losses();
    let run = folder.put("e.wrl", "nonsense!").run("a.wrl b.wrl c.wrl d.wrl e.wrl", 1);
    let summary = run.stderr.split("5 files: 4 converted, 0 skipped, 1 failed\n").nth(1).unwrap();
    let rows: Vec<Vec<_>> = summary.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[2..4], [["missing-file", "2", "a.wrl"], ["empty", "1", "c.wrl"]]);
    assert_eq!(rows.last().unwrap()[0], "e.wrl:");
    assert!(!run.stderr.contains("gone.png"));
    folder.run("a.wrl b.wrl --verbose", 0).says("gone.png").says("lost.png");
    folder.run("a.wrl", 0).says("gone.png");
}

#[test]
fn strict_with_codes_fails_on_those_alone() {
    let folder = with_losses();
    let statuses = |option: &str, status| folder.run(&format!("{option} . --json"), status).column("status");
    assert_eq!(statuses("--strict=empty", 1), ["converted", "converted", "failed", "converted"]);
    assert_eq!(statuses("--strict=cycle,missing-file", 1), ["failed", "failed", "converted", "converted"]);
    assert_eq!(statuses("--strict", 1), ["failed", "failed", "failed", "converted"]);
    assert_eq!(statuses("--strict=cycle", 0), ["converted"; 4]);
    folder.run(". --strict=missing-files", 2).says("`missing-file`");
    folder.run("inspect a.wrl --strict=empty", 0);
    folder.run("inspect a.wrl --strict=missing-file", 1);
    let piped = folder.run("d.wrl --strict=cycle --to obj -o -", 0);
    assert_eq!(piped.stderr.matches("warning:").count(), 1);
}

#[test]
fn exclude_matches_names_folders_and_paths() {
    let folder = Folder::new();
    for name in ["in/a.wrl", "in/a_OLD.wrl", "in/sub/a.wrl", "in/sub/deep/b.wrl"] {
        folder.put(name, CUBE);
    }
    let inputs = |arguments: &str| folder.run(&format!("{arguments} --dry-run --json"), 0).column("input").join(" ");
    assert_eq!(inputs("in --exclude *_old.wrl --exclude deep/"), "in/a.wrl in/sub/a.wrl");
    assert_eq!(inputs("in --exclude sub/*.wrl"), "in/a.wrl in/a_OLD.wrl in/sub/deep/b.wrl");
    assert_eq!(inputs("./in --exclude in/**/a*"), "./in/sub/deep/b.wrl");
    assert_eq!(inputs("in/a.wrl in/sub/a.wrl --exclude sub"), "in/a.wrl");
    folder.run("in --dry-run --strict --exclude typo", 0).says("note: --exclude typo has no effect");
}

#[test]
fn a_dry_run_foretells_the_real_one_and_writes_nothing() {
    let folder = with_losses();
    folder.put("out/d.mtl", "mine").put("e.wrl", "nonsense!");
    let before = folder.list();
    let dry = folder.run(". -o out --to obj --json --update --depfile deps --dry-run", 1);
    assert_eq!(folder.list(), before);
    assert_eq!(dry.column("status"), ["planned", "planned", "planned", "failed", "failed"]);
    let real = folder.run(". -o out --to obj --json --update", 1);
    assert_eq!(dry.text().replace("planned", "converted"), real.text());
    assert_eq!(folder.run("a.wrl -o - --dry-run", 0).stdout, b"");
}

#[test]
fn a_list_of_inputs_is_read_as_people_save_it() {
    let folder = Folder::new();
    folder.put("a b.wrl", CUBE).put("é/c.wrl", CUBE).put("unlisted.wrl", CUBE);
    let utf16: Vec<u8> = "\u{FEFF}a b.wrl\r\né\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = ["a b.wrl\né/c.wrl", "\u{FEFF}a b.wrl\r\n\r\né/c.wrl\r\n", "a b.wrl\0é/c.wrl\0"];
    for list in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let from_file = folder.put("list", list).run("--files-from list --json", 0);
        let from_pipe = Run::of(folder.command("--files-from - --json").write_stdin(list), 0);
        assert_eq!([from_file.column("output"), from_pipe.column("output")], [["a b.glb", "é/c.glb"]; 2]);
    }
    folder.run("--files-from gone", 2).says("cannot read gone");
    folder.run("- --files-from -", 2);
}

#[test]
fn inspect_takes_folders_and_goes_on_after_a_failure() {
    let folder = Folder::new();
    folder.put("in/a.wrl", "nonsense!").put("in/sub/b.wrl", textured("../t.png")).put("in/t.png", picture([1; 3], Png));
    let lines = folder.run("inspect in --json", 1).json();
    assert_eq!((lines.len(), &lines[1]["counts"]["textures"]), (2, &json!(1)));
    assert!(lines[0]["error"]["code"].is_string());
    assert!(folder.run("inspect in --exclude a.wrl", 0).text().contains("12 triangles"));
}

#[test]
fn inspect_lists_files_outside_the_root_without_reading_them() {
    let folder = Folder::new();
    folder.put("private.wrl", "#VRML V2.0 utf8\nbroken {").put("private.png", picture([1; 3], Png));
    let inline = format!("{V2}Inline {{ url \"../private.wrl\" }}");
    for (model, name) in [(textured("../private.png"), "private.png"), (inline, "private.wrl")] {
        let line = &folder.put("in/a.wrl", model).run("inspect in/a.wrl --json", 0).json()[0];
        let reference = &line["references"][0];
        assert!(reference["path"].is_null() && reference["outside"].as_str().unwrap().ends_with(name));
        assert_eq!(line["counts"]["textures"], 0);
        assert!(folder.run("inspect in/a.wrl", 0).text().contains("(outside the asset root)"));
    }
}

#[test]
fn an_option_without_effect_gives_a_note_that_strict_ignores() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).put("b.wrl", CUBE).put("level.JMS", "");
    for option in ["--source level.JMS", "--with-level", "--markers off", "--allow level.JMS"] {
        let note = format!("note: {} ", option.split(' ').next().unwrap());
        let line = &folder.run(&format!("a.wrl --strict --json {option}"), 0).says(&note).json()[0];
        assert_eq!(line["notes"].as_array().unwrap().len(), 1);
        assert_eq!(folder.run(&format!(". {option}"), 0).stderr.matches(&note).count(), 1);
        folder.run(&format!("inspect a.wrl --strict {option}"), 0).says(&note);
    }
    folder.run("a.wrl -o - --update", 0).says("note: --update");
    folder.put("errors.wrl", std::fs::read(fixture("halo/arena_errors.wrl")).unwrap());
    assert!(!folder.run(". --markers off --split", 0).stderr.contains("note:"));
    folder.run("errors.wrl --split", 0).says("note: --split");
}

#[test]
fn a_search_takes_inventor_files_and_vrml_keeps_its_name() {
    let folder = Folder::new();
    let binary = b"#Inventor V2.1 binary  \n\0\0\0\x09Separator";
    folder.put("a.wrl", CUBE).put("A.iv", INVENTOR).put("b.IV", INVENTOR).put("c.iv.gz", gzip(INVENTOR));
    folder.put("d.iv", binary).put("e.iv", gzip(binary));
    let run = folder.run(". -o out --json", 0);
    assert_eq!(run.column("output"), ["out/A.iv.glb", "out/a.glb", "out/b.glb", "out/c.glb"]);
    run.says("d.iv was passed over, since it is binary").says("e.iv was passed over");
    folder.run("d.iv", 1);
}

#[test]
fn an_edited_output_does_not_become_an_input() {
    let edits: [fn(&str) -> String; 3] = [
        |text| format!("{text}Shape {{ geometry Box {{ }} }}\n"),
        |text| text.replacen('\n', "\n# My notes\n", 1),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
    ];
    for edit in edits {
        let folder = Folder::new();
        folder.put("a.wrl", CUBE).run(". --to vrml2", 0);
        assert!(!folder.run(".", 0).stderr.contains("note:"));
        folder.put("a.v2.wrl", edit(&folder.text("a.v2.wrl")));
        assert_eq!(folder.run(". --json", 0).says("a.v2.wrl was passed over").json().len(), 1);
        folder.run("a.v2.wrl", 0);
    }
}

#[test]
fn a_skipped_file_keeps_its_warnings_references_and_problems() {
    let folder = with_losses();
    folder.put("errors.wrl", std::fs::read(fixture("halo/arena_errors.wrl")).unwrap());
    let [first, second] = [0, 1].map(|_| folder.run("a.wrl errors.wrl --to obj --update --json", 0).json());
    assert_eq!([&second[0]["status"], &second[1]["status"]], ["skipped"; 2]);
    assert_eq!(second[0]["references"], json!([{ "name": "gone.png", "path": null }]));
    assert_eq!((&second[0]["warnings"], &second[1]["problems"]), (&first[0]["warnings"], &first[1]["problems"]));
    folder.run("a.wrl --to obj --update --strict", 1);
}

#[test]
fn a_reference_keeps_the_content_that_was_read() {
    let (folder, read) = (Folder::new(), picture([1; 3], Png));
    let model = folder.put("a.wrl", textured("t.png")).put("t.png", &read).open("a.wrl");
    folder.put("t.png", picture([2; 3], Png));
    assert_eq!(model.references[0].digest, Some(Digest::of(&read)));
}

#[cfg(unix)]
#[test]
fn update_sees_a_texture_that_changed_during_the_run() {
    let folder = Folder::new();
    // The output takes long to write, and by then the texture has been read.
    folder.put("a.wrl", textured("t.png") + " DEF a Sphere { }" + &" USE a".repeat(300));
    folder.put("t.png", picture([1; 3], Png));
    let mut child = folder.process(PROGRAM).args(["a.wrl", "--to", "obj", "--update", "--quiet"]).spawn().unwrap();
    while folder.list().len() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    folder.put("t.png", picture([2; 3], Png));
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.run("a.wrl --to obj --update --json", 0).column("status"), ["converted"]);
}

#[cfg(target_os = "linux")]
#[test]
fn update_sees_a_program_that_changed_and_kept_its_time() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE);
    let was_read = |script: &str| {
        let mut shell = assert_cmd::Command::from_std(folder.process("sh"));
        let script = format!("{script} && ./program a.wrl --update --json");
        !Run::of(shell.args(["-c", &script, PROGRAM]), 0).json()[0]["counts"].is_null()
    };
    assert!(was_read("cp -p \"$0\" program") && !was_read("true"));
    assert!(was_read("echo >> program && touch -r \"$0\" program"));
}

#[test]
fn a_depfile_names_each_file_that_was_read() {
    let folder = Folder::new();
    folder.put("in/a b.wrl", textured("../maps/#1 $.png")).put("maps/#1 $.png", picture([1; 3], Png));
    folder.put("in/c.wrl", textured("x;y.png")).put("in/x;y.png", picture([1; 3], Png));
    for _ in 0..2 {
        folder.run("in -o out --asset-root . --update --depfile out/deps", 0);
        let rules: Vec<_> = folder.text("out/deps").lines().map(str::to_owned).collect();
        assert_eq!(rules[0], r"out/a\ b.glb: in/a\ b.wrl maps/\#1\ $$.png");
        assert_eq!(rules[1], "out/c.glb: in/c.wrl wrlconv-always-out-of-date");
        assert!(rules.contains(&r"maps/\#1\ $$.png:".into()));
    }
    folder.put("Makefile", "all: out/c.glb\n").run("in/c.wrl --depfile Makefile", 1).says("did not write it");
    folder.run("in/c.wrl --depfile in/c.wrl --force", 1).says("never overwritten");
    folder.run("in/c.wrl --depfile deps -o -", 2);
}

#[test]
fn the_man_page_has_the_options_of_every_command() {
    let run = Folder::new().run("man-page", 0);
    for words in [".TH wrlconv 1", r"\-\-depfile", ".SH \"WRLCONV WATCH\"", ".SH EXAMPLES"] {
        assert!(run.text().contains(words), "{words}");
    }
}
