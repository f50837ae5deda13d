//! Whole outputs and messages, so that no change to them goes unseen. The other tests say what they must mean.

use std::fs;

use insta::assert_snapshot;

use crate::support::*;

fn with_fixtures() -> Folder {
    let folder = Folder::new();
    for name in ["models/lamp_v1.wrl", "models/park_v2.wrl", "halo/arena_errors.wrl", "halo/later_errors.wrl"] {
        folder.put(name.rsplit('/').next().unwrap(), fs::read(fixture(name)).unwrap());
    }
    folder.put("tile_v1.wrl", format!("{V1}{TILE_V1}")).put("tile_v2.wrl", format!("{V2}{TILE_V2}"));
    folder
}

const TILE_V1: &str = r#"
PerspectiveCamera { position 0 1 5 }
DirectionalLight { direction 0 -1 0 }
DEF tile Separator {
  Translation { translation 1 0 0 }
  DEF glaze Material { diffuseColor [ 1 0 0, 0 0 1 ] specularColor .5 .5 .5 }
  MaterialBinding { value PER_FACE }
  Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 1 1 ] }
  IndexedFaceSet { coordIndex [ 0 1 2 3 -1, 3 2 4 -1 ] }
}
Scale { scaleFactor -1 1 1 }
USE tile
"#;

const TILE_V2: &str = r#"
WorldInfo { title "Tiles" }
PROTO Tile [ field SFVec3f at 0 0 0 ] {
  Transform { translation IS at children Shape {
    appearance Appearance { material Material { transparency .5 } texture PixelTexture { image 2 1 3 0xFF0000 0x00FF00 } }
    geometry IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0 ] } coordIndex [ 0 1 2 3 ] }
  } }
}
Tile { } Tile { at 2 0 0 }
Shape { geometry IndexedLineSet {
  coord Coordinate { point [ 0 0 0, 0 2 0, 2 2 0 ] } coordIndex [ 0 1 2 ] color Color { color [ 1 0 0, 0 1 0, 0 0 1 ] }
} }
"#;

#[test]
fn outputs() {
    let folder = with_fixtures();
    for model in ["tile_v1", "tile_v2"] {
        for (format, extensions) in [("obj", &["obj", "mtl"][..]), ("vrml2", &["v2.wrl"]), ("gltf", &["gltf"])] {
            folder.run(&format!("{model}.wrl --to {format}"), 0);
            for extension in extensions {
                assert_snapshot!(format!("{model}.{extension}"), folder.text(&format!("{model}.{extension}")));
            }
        }
    }
    let errors = folder.run("later_errors.wrl --markers off --to obj -o -", 0);
    assert_snapshot!("later_errors.obj", errors.text());
}

#[test]
fn inspect() {
    let folder = with_fixtures();
    for name in ["lamp_v1", "park_v2", "arena_errors"] {
        let run = folder.run(&format!("inspect {name}.wrl"), 0);
        assert_snapshot!(format!("inspect {name}"), format!("{}{}", run.text(), run.stderr));
    }
}

#[test]
fn errors() {
    let folder = Folder::new();
    let inputs = [
        "<X3D></X3D>".to_owned(),
        format!("{V1}Cube {{ width }}"),
        format!("{V1}Separator {{ Cube {{ }}"),
        format!("{V1}Coordinate3 {{ point [ 0 0 0, 1 0 ] }} IndexedFaceSet {{ coordIndex [ 0 1 2 ] }}"),
        format!("{V2}Shape {{ geometry Sphere {{ radius TRUE }} }}"),
        format!("{V2}Inline {{ url \"gone.wrl\" }}"),
        format!("{V2}Shape {{ geometry ElevationGrid {{ xDimension 100000 zDimension 100000 }} }}"),
    ];
    let messages: String = inputs.iter().map(|text| folder.put("a.wrl", text).run("a.wrl", 1).stderr + "\n").collect();
    assert_snapshot!(messages);
}

#[test]
fn help() {
    let run = Run::of(Folder::new().command("--help").env("COLUMNS", "110"), 0);
    assert_snapshot!(run.text().replace("wrlconv.exe", "wrlconv"));
}
