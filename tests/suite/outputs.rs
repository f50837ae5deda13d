//! No output takes the place of somebody's work, and the files of one output stay together.

use std::fs;

use wrlconv::output::{Overwrite, Staged, is_unedited_output};
use wrlconv::{ErrorCode, Format, WriteOptions, is_own_output};

use crate::support::*;

/// Each marked file, with the format that writes it.
const FILES: [(&str, &str); 6] = [
    ("glb", "a.glb"),
    ("gltf", "a.gltf"),
    ("gltf", "a.bin"),
    ("obj", "a.obj"),
    ("obj", "a.mtl"),
    ("vrml2", "a.v2.wrl"),
];

const SPHERE: &str = "#VRML V1.0 ascii\nMaterial { diffuseColor 1 0 0 } Sphere { }";

fn converted(format: &str) -> Folder {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).run(&format!("a.wrl --to {format}"), 0);
    folder
}

fn contents(folder: &Folder) -> Vec<(Vec<u8>, String)> {
    folder.list().into_iter().map(|name| (folder.bytes(&name), name)).collect()
}

#[test]
fn an_edited_output_is_kept_until_it_is_forced() {
    let edits: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.extend(b"\n"),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| {
            let near_end = bytes.len() - 80;
            bytes[near_end] ^= 1;
        },
    ];
    for (format, name) in FILES {
        for edit in edits {
            let folder = converted(format);
            let mut bytes = folder.bytes(name);
            edit(&mut bytes);
            let before = contents(folder.put(name, bytes).put("a.wrl", SPHERE));
            for update in ["", "--update"] {
                folder.run(&format!("a.wrl --to {format} {update}"), 1).says(name).says("delete it, or pass --force");
                assert!(contents(&folder) == before, "{name}");
            }
            folder.run(&format!("a.wrl --to {format} --force"), 0);
            assert!(is_unedited_output(&folder.path(name)));
        }
    }
}

#[test]
fn an_output_without_a_checksum_is_kept() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).put("a.obj", "# Written by wrlconv\nv 0 0 0\n");
    folder.run("a.wrl --to obj", 1).says("has no checksum").says("delete it, or pass --force");
}

#[test]
fn new_line_ends_are_no_edit() {
    for (format, name) in [("gltf", "a.gltf"), ("obj", "a.obj"), ("obj", "a.mtl"), ("vrml2", "a.v2.wrl")] {
        let folder = converted(format);
        folder.put(name, folder.text(name).replace('\n', "\r\n")).run(&format!("a.wrl --to {format}"), 0);
    }
}

#[test]
fn even_an_empty_model_and_a_piped_one_carry_a_checksum() {
    let folder = Folder::new();
    for model in [V1, CUBE] {
        for format in ["glb", "gltf", "obj", "vrml2"] {
            folder.put("piped", folder.put("a.wrl", model).run(&format!("a.wrl --to {format} -o -"), 0).stdout);
            assert!(is_own_output(&folder.path("piped")) && is_unedited_output(&folder.path("piped")), "{format}");
        }
    }
}

#[test]
fn an_edit_during_the_conversion_is_kept() {
    let folder = converted("obj");
    let staged = Staged::scene(
        &read(SPHERE).scene,
        Format::Obj,
        &WriteOptions::default(),
        &folder.path("a.obj"),
        Overwrite::default(),
    )
    .unwrap();
    folder.put("a.mtl", folder.text("a.mtl") + "Ni 1.5\n");
    assert_eq!(staged.commit().unwrap_err().code(), ErrorCode::WouldOverwrite);
    assert!(folder.text("a.mtl").ends_with("Ni 1.5\n"));
}

#[test]
fn a_read_only_output_needs_force_and_stays_read_only() {
    let folder = converted("obj");
    let permissions = || folder.path("a.mtl").metadata().unwrap().permissions();
    let mut read_only = permissions();
    read_only.set_readonly(true);
    fs::set_permissions(folder.path("a.mtl"), read_only).unwrap();
    folder.put("a.wrl", SPHERE).run("a.wrl --to obj", 1).says("a.mtl is read-only");
    folder.run("a.wrl --to obj --force", 0);
    assert!(permissions().readonly() && folder.text("a.mtl").contains("Kd 1 0 0"));
}

#[test]
fn if_the_last_rename_fails_the_other_files_are_put_back() {
    let folder = converted("gltf");
    let textured = v1("Texture2 { image 1 1 1 7 } Sphere { }");
    let staged = Staged::scene(
        &textured.scene,
        Format::Gltf,
        &WriteOptions::default(),
        &folder.path("a.gltf"),
        Overwrite { force: true, ..Overwrite::default() },
    );
    // No file can be renamed onto a folder.
    let old_buffer = folder.bytes("a.bin");
    fs::remove_file(folder.path("a.gltf")).unwrap();
    folder.put("a.gltf/kept", "");
    assert_eq!(staged.unwrap().commit().unwrap_err().code(), ErrorCode::Io);
    assert_eq!(folder.list(), ["a.bin", "a.gltf/kept", "a.wrl"]);
    assert!(folder.bytes("a.bin") == old_buffer);
}

#[test]
fn the_next_run_mends_a_pair_that_a_kill_left_apart() {
    for (format, main, sidecar) in [("gltf", "a.gltf", "a.bin"), ("obj", "a.obj", "a.mtl")] {
        for update in ["", "--update"] {
            let (folder, arguments) = (converted(format), format!("a.wrl --to {format} {update}"));
            let old_main = folder.bytes(main);
            folder.put("a.wrl", SPHERE).run(&arguments, 0);
            let whole = contents(&folder);
            folder.put(main, old_main).run(&arguments, 0);
            assert!(contents(&folder) == whole);
            fs::remove_file(folder.path(sidecar)).unwrap();
            folder.run(&arguments, 0);
            assert!(contents(&folder) == whole);
        }
    }
}

#[test]
fn a_failure_leaves_no_empty_folder() {
    let folder = Folder::new();
    folder.put("a.wrl", format!("{CUBE} PointLight {{ }}")).run("a.wrl -o new/deep/a.obj --strict", 1);
    assert!(!folder.path("new").exists());
}

#[test]
fn no_name_changes_the_direction_of_text() {
    for mark in ['\u{202E}', '\u{200F}', '\u{061C}', '\u{2067}'] {
        let folder = Folder::new();
        let run = folder.put(&format!("a{mark}b.wrl"), CUBE).run(". --to obj --json", 0);
        assert!(!run.stderr.contains(mark) && !run.text().contains(mark));
        let obj = folder.text(&run.column("output")[0]);
        let library = obj.lines().find_map(|line| line.strip_prefix("mtllib ")).unwrap();
        assert!(!obj.contains(mark) && folder.path(library).is_file());
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let folder = converted("gltf");
    for (name, mode) in [("a.gltf", 0o600), ("a.bin", 0o664)] {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
        folder.run("a.wrl --to gltf", 0);
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[cfg(unix)]
#[test]
fn sidecars_lie_beside_the_file_that_a_link_leads_to() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).run("a.wrl -o real/b.obj", 0);
    std::os::unix::fs::symlink("real/b.obj", folder.path("link.obj")).unwrap();
    folder.put("a.wrl", SPHERE).run("a.wrl -o link.obj", 0);
    assert_eq!(folder.list(), ["a.wrl", "link.obj", "real/b.mtl", "real/b.obj"]);
    assert!(folder.text("real/b.obj").contains("mtllib b.mtl\n") && folder.text("real/b.mtl").contains("Kd 1 0 0"));
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_get_sidecars_of_their_own() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let path = |name: &[u8]| folder.path("").join(std::ffi::OsStr::from_bytes(name));
    fs::write(path(b"\xE4.wrl"), CUBE).unwrap();
    fs::write(path(b"\xF6.wrl"), SPHERE).unwrap();
    folder.run(". --to gltf", 0);
    for name in [b"\xE4.gltf", b"\xF6.gltf"] {
        let gltf: serde_json::Value = serde_json::from_slice(&fs::read(path(name)).unwrap()).unwrap();
        let buffer = &gltf["buffers"][0];
        assert_eq!(buffer["byteLength"], folder.bytes(buffer["uri"].as_str().unwrap()).len());
    }
}

#[test]
fn the_outputs_of_an_earlier_release_are_still_replaced() {
    let folder = Folder::new();
    folder.put("cube.wrl", CUBE);
    for name in ["cube.glb", "cube.gltf", "cube.bin", "cube.obj", "cube.mtl", "cube.stl", "cube.v2.wrl"] {
        folder.put(name, std::fs::read(fixture("outputs_0.2.0").join(name)).unwrap());
        assert!(is_unedited_output(&folder.path(name)), "{name}");
    }
    for format in ["glb", "gltf", "obj", "stl", "vrml2"] {
        folder.run(&format!("cube.wrl --to {format}"), 0);
    }
}
