//! Image files: what they do to a material, what they are called, and what happens if they are damaged.

use base64::Engine;
use image::ImageFormat;
use wrlconv::{Format, Model, WarningCode};

use crate::support::*;

fn red_box(url: &str) -> String {
    let appearance = format!("material Material {{ diffuseColor 1 0 0 }} texture ImageTexture {{ url \"{url}\" }}");
    format!("{V2}Shape {{ appearance Appearance {{ {appearance} }} geometry Box {{ }} }}")
}

fn with_image(name: &str, bytes: &[u8]) -> Model {
    Folder::new().put("a.wrl", red_box(name)).put(name, bytes).open("a.wrl")
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture("images").join(name)).unwrap()
}

#[test]
fn the_palette_says_whether_an_image_is_grey() {
    let mut grey_bmp = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(2, 2).write_to(&mut grey_bmp, ImageFormat::Bmp).unwrap();
    let images = [
        (fixture_bytes("greypal.png"), RED),
        (fixture_bytes("colourpal.gif"), [1.0; 3]),
        (grey_bmp.into_inner(), RED),
        (picture([9; 3], ImageFormat::Gif), RED),
        (picture([9; 3], ImageFormat::Bmp), [1.0; 3]),
    ];
    for (number, (bytes, color)) in images.into_iter().enumerate() {
        let model = with_image("image", &bytes);
        assert_eq!((colors_by_x(&model), codes(&model)), (vec![color], vec![]), "{number}");
    }
}

#[test]
fn a_data_url_holds_its_image() {
    let blue = picture([0, 0, 255], ImageFormat::Png);
    let base64 = base64::prelude::BASE64_STANDARD.encode(&blue);
    let model = read(red_box(&format!("data:image/png;base64,{}\r\n  {}", &base64[..20], &base64[20..])));
    assert_eq!((&model.scene.images[0].bytes, codes(&model), model.references.len()), (&blue, vec![], 0));
    assert_eq!(codes(&read(red_box("data:image/png;base64,?"))), [WarningCode::BadTexture]);
}

#[test]
fn a_damaged_image_is_left_out() {
    let png = picture([1, 2, 3], ImageFormat::Png);
    let mut flipped = png.clone();
    flipped[png.len() - 22] ^= 0xFF;
    for bytes in [&fixture_bytes("damaged.jpg"), &flipped, &png[..png.len() - 25]] {
        let model = with_image("image", bytes);
        assert_eq!((codes(&model), model.scene.images.len()), (vec![WarningCode::BadTexture], 0));
    }
}

#[test]
fn an_image_with_stray_bytes_is_written_anew() {
    let mut jpeg = picture([0, 0, 255], ImageFormat::Jpeg);
    let first_segment_end = 4 + usize::from(jpeg[5]);
    jpeg.splice(first_segment_end..first_segment_end, [1, 2]);
    let model = with_image("image", &jpeg);
    let pixel = image::load_from_memory_with_format(&model.scene.images[0].bytes, ImageFormat::Png)
        .unwrap()
        .into_rgb8()[(0, 0)];
    assert!(pixel[0] < 5 && pixel[2] > 250, "{pixel:?}");
}

#[test]
fn an_image_gives_its_name_to_its_copy_and_its_material() {
    let model = with_image("old oak.gif", &picture([1, 2, 3], ImageFormat::Gif));
    let root = gltf(&model);
    assert_eq!([&root["images"][0]["name"], &root["materials"][0]["name"]], ["old oak"; 2]);
    let folder = Folder::new();
    model.save(folder.path("a.obj")).unwrap();
    let copy = &folder.list()[2];
    assert!(copy.starts_with("old_oak-") && copy.ends_with(".png") && folder.text("a.mtl").contains(copy), "{copy}");
}

#[test]
fn a_solid_alpha_channel_leaves_the_transparency_in_vrml_output() {
    let model = v1("Material { transparency .75 } Texture2 { image 2 1 2 0xFFFF 0x80FF } Cube { }");
    assert_eq!(read(written(&model, Format::Vrml2)).scene.materials[0].alpha, 0.25);
}

#[test]
fn a_missing_texture_leaves_its_name_and_its_coordinates() {
    let model =
        read(red_box("maps/gone.png").replace("texture ", "textureTransform TextureTransform { scale 3 3 } texture "));
    let material = &gltf(&model)["materials"][0];
    assert_eq!([&material["name"], &material["extras"]["missing_texture"]], ["gone.png", "maps/gone.png"]);
    assert_eq!(elements(&model)[0].uvs.iter().map(|uv| uv.x).fold(0.0, f32::max), 3.0);
    let folder = Folder::new();
    for (output, holder) in [("a.obj", "a.mtl"), ("a.wrl", "a.wrl")] {
        model.save(folder.path(output)).unwrap();
        assert!(folder.text(holder).contains("# missing texture \"maps/gone.png\"\n"));
    }
}
