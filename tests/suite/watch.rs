//! `wrlconv watch`, driven by real file events.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(folder: &Folder, options: &[&str]) -> Self {
        let mut child = folder
            .process(PROGRAM)
            .args(["watch", "."])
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

    /// How many problems are new, fixed and left.
    fn changes(&self) -> [usize; 3] {
        let line: Value = serde_json::from_str(&self.line()).unwrap();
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
    assert_eq!((watch.changes(), objects(&folder)), ([0, 2, 0], 0));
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
