//! Any bytes give an error or a sound scene, every writer takes that scene, and its VRML reads back.
//! The parser's shortcuts, which here work in pieces of a few bytes, change nothing.

#![no_main]

use wrlconv::{Format, Model, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wrlconv::assert_shortcuts_change_nothing(&String::from_utf8_lossy(bytes));
    // Low limits keep each run short, so that the time goes into new paths.
    let mut options = Options::default();
    options.limits.input_bytes = 1 << 20;
    options.limits.instances = 2_000;
    options.limits.triangles = 20_000;
    options.limits.image_pixels = 10_000;
    let Ok(model) = Model::from_bytes(bytes, &options) else { return };
    model.scene.check().unwrap();
    for &format in Format::ALL {
        model.write(format, std::io::sink()).unwrap();
    }
    if model.scene.counts().triangles < 500 {
        let mut vrml = Vec::new();
        model.write(Format::Vrml2, &mut vrml).unwrap();
        Model::from_bytes(vrml, &Options::default()).unwrap();
    }
});
