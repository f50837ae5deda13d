//! `wrlconv watch`, driven by real file events.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::level::Level;
use crate::support::*;

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(folder: &Folder, options: &[&str]) -> Self {
        Self::start_in(folder.process(PROGRAM), ".", options)
    }

    fn start_in(mut program: Command, watched: &str, options: &[&str]) -> Self {
        let mut child = program
            .args(["watch", watched])
            .args(options)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(60)).expect("watch said nothing")
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// How many problems are new, fixed and left.
    fn changes(&self) -> [usize; 3] {
        let line = self.json();
        let count = |key: &str| line["changes"][key].as_array().unwrap_or_else(|| panic!("{line}")).len();
        [count("new"), count("fixed"), line["changes"]["left"].as_u64().unwrap() as usize]
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn errors(places: &[u8]) -> String {
    places.iter().fold(V1.into(), |text: String, &x| text + &red_line([x.into(), 0.0, 0.0], [x.into(), 9.0, 0.0]))
}

fn objects(folder: &Folder) -> usize {
    folder
        .text("models/a_errors.obj")
        .lines()
        .filter(|line| line.starts_with("o ") && !line.ends_with("_lines"))
        .count()
}

#[test]
fn break_partly_fix_and_fix() {
    let folder = Folder::new();
    folder.put("cube.wrl", CUBE);
    let watch = Watch::start(&folder, &["--json", "--to", "obj"]);
    assert!(watch.line().contains("cube.obj"));

    folder.put("models/a_errors.wrl", errors(&[1, 2, 3]));
    assert_eq!((watch.changes(), objects(&folder)), ([3, 0, 0], 3));

    // Tool deletes the old file, and writes the new one a piece at a time.
    let (text, path) = (errors(&[3, 4]), folder.path("models/a_errors.wrl"));
    fs::remove_file(&path).unwrap();
    let mut file = fs::File::create(&path).unwrap();
    file.write_all(&text.as_bytes()[..text.len() - 50]).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    file.write_all(&text.as_bytes()[text.len() - 50..]).unwrap();
    drop(file);
    assert_eq!((watch.changes(), objects(&folder)), ([1, 2, 1], 2));

    fs::remove_file(folder.path("cube.wrl")).unwrap();
    fs::remove_file(&path).unwrap();
    assert_eq!((&watch.json()["changes"], objects(&folder)), (&Value::Null, 0));
    assert!(folder.text("cube.obj").contains("\nf "), "the output of a plain model outlives it");
}

#[test]
fn a_person_is_told_what_is_new_and_where() {
    let folder = Folder::new();
    folder.put("a_errors.wrl", errors(&[7]));
    let watch = Watch::start(&folder, &[]);
    assert!(watch.line().ends_with("a_errors.wrl: 1 new, 0 fixed, 0 left"));
    assert_eq!(watch.line(), "  new   bad-edge 1 at 7 4 0");
}

#[test]
fn an_input_is_not_overwritten_even_with_force() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).put("a.v2.wrl", CUBE);
    let watch = Watch::start(&folder, &["--json", "--to", "vrml2", "--force"]);
    assert!((watch.line() + &watch.line()).contains("would-overwrite"));
    assert_eq!(folder.text("a.v2.wrl"), CUBE);
}

#[test]
fn an_export_is_checked_and_a_vanished_file_is_fixed_only_if_the_source_agrees() {
    let folder = Folder::new();
    let broken = Level::room(4).without(&[8, 9, 42]);
    folder.put("models/a.JMS", broken.jms()).put("models/a_errors.wrl", broken.errors());
    let watch = Watch::start(&folder, &["--json", "--to", "obj"]);
    assert_eq!(watch.changes(), [2, 0, 0]);

    fs::remove_file(folder.path("models/a_errors.wrl")).unwrap();
    let line = watch.json();
    assert!(line["changes"].is_null() && line["notes"][0].as_str().unwrap().contains("Tool is running"), "{line}");
    assert_eq!(objects(&folder), 0);

    let better = Level::room(4).without(&[42]);
    folder.put("models/a.JMS", better.jms());
    let line = watch.json();
    assert_eq!([&line["status"], &line["problems"][0]["name"]], ["checked", "open-edge 2"]);
    folder.put("models/a_errors.wrl", better.errors());
    assert_eq!(watch.changes(), [0, 1, 1]);
    assert!(folder.text("models/a_errors.obj").replace('_', " ").contains("\no open-edge 2\n"));

    folder.put("models/a.JMS", Level::room(4).jms());
    assert_eq!(watch.changes(), [0, 1, 0]);
    fs::remove_file(folder.path("models/a_errors.wrl")).unwrap();
    assert_eq!(watch.changes(), [0, 1, 0]);
}

#[test]
fn a_model_is_converted_again_when_an_inline_or_a_texture_changes_or_appears() {
    let folder = Folder::new();
    let shape = "Shape { appearance Appearance { texture ImageTexture { url \"../art/skin.png\" } } geometry Box { } }";
    let part = |size: u32| format!("{V2}Shape {{ geometry Box {{ size {size} 1 1 }} }}");
    folder.put("in/main.wrl", format!("{V2}{shape} Inline {{ url \"part.txt\" }} Inline {{ url \"late.txt\" }}"));
    folder.put("in/part.txt", part(1)).put("art/skin.png", picture([255, 0, 0], image::ImageFormat::Png));
    let watch = Watch::start_in(folder.process(PROGRAM), "in", &["--json", "--asset-root", "."]);
    let output = || {
        assert_eq!(watch.json()["status"], "converted");
        folder.bytes("in/main.glb")
    };
    let mut before = output();
    for (name, content) in [
        ("in/part.txt", part(8).into_bytes()),
        ("art/skin.png", picture([0, 0, 255], image::ImageFormat::Png)),
        ("in/late.txt", part(20).into_bytes()),
    ] {
        folder.put(name, content);
        let after = output();
        assert_ne!(before, after, "{name}");
        before = after;
    }
}

#[test]
fn outputs_of_other_runs_are_never_emptied() {
    let folder = Folder::new();
    folder.put("level.JMS", Level::room(4).without(&[8]).jms()).put("a_errors.wrl", errors(&[1, 2]));
    folder.put("debug.wrl", format!("{V2}DEF t_junction Shape {{ geometry Box {{ }} }}"));
    folder.run("check level.JMS -o level.glb", 1);
    folder.run(".", 0);
    for name in ["a_errors.wrl", "debug.wrl"] {
        fs::remove_file(folder.path(name)).unwrap();
    }
    let outputs = || ["level.glb", "a_errors.glb", "debug.glb"].map(|name| folder.bytes(name));
    let before = outputs();
    let watch = Watch::start(folder.put("z.wrl", CUBE), &["--json"]);
    assert!(watch.line().contains("z.glb"));
    assert!(outputs() == before);
}

#[test]
fn an_output_that_was_replaced_during_the_watch_is_not_emptied() {
    let folder = Folder::new();
    let watch = Watch::start(folder.put("a_errors.wrl", errors(&[1])).put("cube.txt", CUBE), &[]);
    assert!(watch.line().contains("1 new") && watch.line().contains("bad-edge"));
    folder.run("cube.txt -o a_errors.glb", 0);
    let cube = folder.bytes("a_errors.glb");
    fs::remove_file(folder.path("a_errors.wrl")).unwrap();
    assert!(watch.line().contains("There is no error file now"));
    assert!(folder.bytes("a_errors.glb") == cube);
}

/// Writing through a hard link in another folder sends no event to this one, just as on a network drive.
#[test]
fn changes_that_send_no_event_are_noticed() {
    let folder = Folder::new();
    let textured = |shape: &str| format!("{V1}Texture2 {{ filename t.png }} {shape} {{ }}");
    let texture = |color| picture(color, image::ImageFormat::Png);
    folder.put("server/a.wrl", textured("Cube")).put("server/t.png", texture([255, 0, 0]));
    folder.put("server/a.JMS", Level::room(4).jms());
    fs::create_dir(folder.path("drive")).unwrap();
    for name in ["a.wrl", "t.png", "a.JMS"] {
        fs::hard_link(folder.path("server").join(name), folder.path("drive").join(name)).unwrap();
    }
    let watch = Watch::start_in(folder.process(PROGRAM), "drive", &["--json"]);
    assert_eq!(watch.json()["counts"]["triangles"], 12);

    folder.put("server/a.wrl", textured("Cube { } Cube"));
    assert_eq!(watch.json()["counts"]["triangles"], 24);
    let red = folder.bytes("drive/a.glb");
    folder.put("server/t.png", texture([0, 0, 255]));
    assert_eq!(watch.json()["status"], "converted");
    assert!(folder.bytes("drive/a.glb") != red);
    folder.put("server/a.JMS", Level::room(4).without(&[8]).jms());
    assert_eq!(watch.changes(), [1, 0, 0]);
}

#[cfg(unix)]
#[test]
fn links_out_of_the_watched_folder_are_not_read() {
    let folder = Folder::new();
    folder.put("private/b.wrl", CUBE).put("private/c.JMS", Level::room(4).jms()).put("in/a.wrl", CUBE);
    let watch = Watch::start_in(folder.process(PROGRAM), "in", &["--json"]);
    assert!(watch.line().contains("a.glb"));
    for name in ["b.wrl", "c.JMS"] {
        std::os::unix::fs::symlink(folder.path("private").join(name), folder.path("in").join(name)).unwrap();
        assert_eq!(watch.json()["error"]["code"], "outside-asset-root", "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_or_a_link_that_loops_does_not_end_the_watch() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    let folder = Folder::new();
    folder.put("locked/a.wrl", CUBE).put("first.wrl", CUBE);
    symlink(".", folder.path("loop")).unwrap();
    symlink("self", folder.path("self")).unwrap();
    let set_mode =
        |name: &str, mode: u32| fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    let mut program = folder.process(PROGRAM);
    // Nothing is unreadable to root, so root runs a copy of the program as another user.
    if folder.path(".").metadata().unwrap().uid() == 0 {
        fs::copy(PROGRAM, folder.path("wrlconv")).unwrap();
        set_mode(".", 0o777);
        program = folder.process("./wrlconv");
        program.uid(65534);
    }
    set_mode("locked", 0);
    let watch = Watch::start_in(program, ".", &["--json"]);
    assert!(watch.line().contains("first.glb"));
    folder.put("second.wrl", CUBE);
    assert!(watch.line().contains("second.glb"));
    set_mode("locked", 0o755);
}
