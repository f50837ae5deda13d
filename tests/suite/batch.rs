//! Folders, many inputs, and `--update`.

use image::ImageFormat::Png;

use crate::support::*;

#[test]
fn a_tree_is_mirrored_and_one_failure_stops_nothing() {
    let folder = Folder::new();
    folder
        .put("in/A.WRL", CUBE)
        .put("in/bad.wrl", "<X3D/>")
        .put("in/sub/b.wrz", gzip(CUBE))
        .put("in/sub/c.Wrl.GZ", gzip(CUBE));
    folder
        .put("in/d.e.vrml", CUBE)
        .put("in/notes.txt", CUBE)
        .put("in/other.gz", gzip(CUBE))
        .put("in/._A.WRL", "\0")
        .put("lone.wrl", CUBE);
    let run = folder.run("in lone.wrl -o out --json", 1);
    assert_eq!(
        run.column("output"),
        ["out/A.glb", "out/bad.glb", "out/d.e.glb", "out/sub/b.glb", "out/sub/c.glb", "out/lone.glb"]
    );
    assert_eq!(folder.list().iter().filter(|name| name.starts_with("out/")).count(), 5);
    let summary = run.stderr.split("6 files: 5 converted, 0 skipped, 1 failed\n").nth(1).unwrap();
    assert!(summary.contains("bad.wrl: this is not a VRML file") && !run.stderr.contains(['\r', '\u{1b}']));
    assert_eq!(folder.run("in/sub --quiet", 0).stderr, "");
}

#[test]
fn inputs_that_would_clash_keep_more_of_their_names() {
    let folder = Folder::new();
    folder
        .put("x/a.wrl", CUBE)
        .put("x/a.wrl.gz", gzip(CUBE))
        .put("x/b.wrl", CUBE)
        .put("y/b.wrl", CUBE)
        .put("y/c.wrl", CUBE);
    assert_eq!(folder.run("x --json", 0).column("output"), ["x/a.wrl.glb", "x/a.wrl.gz.glb", "x/b.glb"]);
    assert_eq!(
        folder.run("x y y/c.wrl -o o --json", 0).column("output"),
        ["o/a.wrl.glb", "o/a.wrl.gz.glb", "o/x/b.wrl.glb", "o/y/b.wrl.glb", "o/c.glb"]
    );
}

#[test]
fn a_second_run_does_not_convert_the_outputs_of_the_first() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE);
    for arguments in
        [". --to vrml2", ". --to vrml2", "a.v2.wrl a.wrl --to vrml2", ". --to vrml2 -o out", ". --to vrml2 -o out"]
    {
        assert_eq!(folder.run(&format!("{arguments} --json"), 0).json().len(), 1, "{arguments}");
    }
    assert_eq!(folder.list(), ["a.v2.wrl", "a.wrl", "out/a.wrl"]);
}

#[test]
fn update_converts_when_anything_that_matters_has_changed() {
    let folder = Folder::new();
    folder
        .put("a.wrl", format!("{V1}Texture2 {{ filename t.png }} WWWInline {{ name part.inc }}"))
        .put("part.inc", CUBE);
    let statuses = |options: &str| {
        [0, 1].map(|_| folder.run(&format!("a.wrl --to obj --update --json {options}"), 0).column("status").concat())
    };
    folder.run("a.wrl --to obj", 0);
    assert_eq!(statuses(""), ["skipped"; 2]);
    let changes: [&dyn Fn(); 5] = [
        &|| _ = folder.put("t.png", picture([1, 2, 3], Png)),
        &|| _ = folder.put("t.png", picture([3, 2, 1], Png)),
        &|| _ = folder.put("part.inc", CUBE.replace("Cube", "Cone")),
        &|| _ = folder.put("a.wrl", folder.text("a.wrl") + " Sphere { }"),
        &|| std::fs::remove_file(folder.path("a.mtl")).unwrap(),
    ];
    for change in changes {
        change();
        assert_eq!(statuses(""), ["converted", "skipped"]);
    }
    assert_eq!(statuses("--scale 2"), ["converted", "skipped"]);
    // A stamp was enough: the input was not read into a scene.
    assert!(folder.run("a.wrl --to obj --update --json --scale 2", 0).json()[0]["counts"].is_null());
}

#[test]
fn a_large_model_gives_the_same_bytes_on_any_number_of_threads() {
    let heights: String = (0..200 * 200_u32).map(|at| format!("{:.6} ", (at * at % 97) as f32 / 90.0)).collect();
    let folder = Folder::new();
    folder.put("a.wrl", format!("{V2}Shape {{ geometry ElevationGrid {{ xDimension 200 zDimension 200 creaseAngle .5 height [ {heights} ] }} }}"));
    for format in ["glb", "obj"] {
        let [one, many] = [1, 5].map(|jobs| folder.run(&format!("a.wrl -o - --to {format} --jobs {jobs}"), 0).stdout);
        assert!(one == many && one.len() > 1 << 20);
    }
}

#[test]
fn files_of_one_name_get_as_many_folders_as_tell_them_apart() {
    let folder = Folder::new();
    folder.put("p/m/a.wrl", CUBE).put("q/m/a.wrl", CUBE);
    let run = folder.run("p/m/a.wrl q/m/a.wrl p/../p/m/a.wrl -o out --json", 0);
    assert_eq!(run.column("output"), ["out/p/m/a.wrl.glb", "out/q/m/a.wrl.glb"]);
}

#[cfg(unix)]
#[test]
fn links_that_lead_nowhere_are_reported_and_kept() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE);
    ["a.glb", "b.wrl"].iter().for_each(|link| std::os::unix::fs::symlink("gone", folder.path(link)).unwrap());
    folder.run(".", 1).says("a.glb exists").says("cannot read ./b.wrl");
}

#[test]
fn models_that_share_a_texture_copy_can_be_converted_at_once() {
    let folder = Folder::new();
    for (pixel, copy) in (0..200).flat_map(|pixel| (0..4).map(move |copy| (pixel, copy))) {
        folder.put(&format!("in/{pixel}-{copy}.wrl"), format!("{V1}Texture2 {{ image 1 1 1 {pixel} }} Cube {{ }}"));
    }
    folder.run("in -o out --to vrml2 --jobs 8 --quiet", 0);
    assert_eq!(folder.list().iter().filter(|name| name.ends_with(".png")).count(), 200);
}
