//! Image files: what they do to a material, what they are called, and what happens if they are damaged.

use base64::Engine;
use image::ImageFormat;
use wrlconv::{ErrorCode, Format, Model, Options, WarningCode};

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
fn a_jpeg_that_is_cut_short_keeps_its_start_with_a_warning() {
    let mut whole = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(256, 256, [0, 0, 255].into()).write_to(&mut whole, ImageFormat::Jpeg).unwrap();
    let mut whole = whole.into_inner();
    // A camera's thumbnail has an end marker of its own.
    whole.splice(2..2, [0xFF, 0xE1, 0, 4, 0xFF, 0xD9]);

    let model = with_image("image", &whole[..whole.len() * 3 / 4]);
    assert_eq!(codes(&model), [WarningCode::BadTexture]);
    assert!(model.warnings[0].message.contains("is cut short"));
    let kept = image::load_from_memory_with_format(&model.scene.images[0].bytes, ImageFormat::Png).unwrap().into_rgb8();
    assert_eq!(kept.dimensions(), (256, 256));
    assert!(kept[(0, 0)][0] < 5 && kept[(0, 0)][2] > 250, "{:?}", kept[(0, 0)]);

    whole.extend(b"bytes after the end");
    let model = with_image("image", &whole);
    assert_eq!((&model.scene.images[0].bytes, codes(&model)), (&whole, vec![]));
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

/// The pixels that the model's only image has, from the top left.
#[track_caller]
fn pixels_of(model: &Model) -> Vec<[u8; 4]> {
    assert_eq!(model.scene.images.len(), 1, "{:?}", model.warnings);
    image::load_from_memory(&model.scene.images[0].bytes).unwrap().into_rgba8().pixels().map(|pixel| pixel.0).collect()
}

/// Each of these files has red and green above blue and white.
#[test]
fn tga_tiff_and_sgi_images_are_read_upright_whatever_they_are_called() {
    for name in [
        "corners.tga",
        "corners_rle.tga",
        "corners_palette.tga",
        "corners_lzw.tif",
        "corners_16_bits.tif",
        "corners_palette.tif",
        "corners_palette_2_bits.tif",
        "corners.rgb",
    ] {
        let model = with_image("image", &fixture_bytes(name));
        assert_eq!(pixels_of(&model), [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]], "{name}");
        assert_eq!((colors_by_x(&model), codes(&model)), (vec![[1.0; 3]], vec![]), "{name}");
    }
}

#[test]
fn each_format_obeys_the_limit_on_pixels_and_may_be_cut_anywhere() {
    let mut options = Options::default();
    options.limits.image_pixels = 3;
    for name in ["corners_rle.tga", "corners_lzw.tif", "corners_palette.tif", "corners.rgb"] {
        let bytes = fixture_bytes(name);
        let folder = Folder::new();
        folder.put("a.wrl", red_box("image")).put("image", &bytes);
        assert_eq!(Model::open(folder.path("a.wrl"), &options).err().map(|error| error.code()), Some(ErrorCode::Limit));
        for length in (0..bytes.len()).step_by(7) {
            let model = folder.put("image", &bytes[..length]).open("a.wrl");
            assert!(codes(&model) == [WarningCode::BadTexture] || pixels_of(&model).len() == 4, "{name} {length}");
        }
    }
}

#[test]
fn a_tga_keeps_its_alpha_unless_that_is_only_padding() {
    let tga = |alphas: [u8; 2]| {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 0];
        pixels_of(&with_image("image", &[&header[..], &[0, 0, 255, alphas[0]], &[0, 0, 255, alphas[1]]].concat()))
    };
    assert_eq!(tga([0, 128]), [[255, 0, 0, 0], [255, 0, 0, 128]]);
    assert_eq!(tga([0, 0]), [[255, 0, 0, 255]; 2]);
}

#[test]
fn an_sgi_image_may_have_stray_bytes_for_a_name() {
    let mut bytes = fixture_bytes("corners.rgb");
    bytes[24..104].fill(0xF7);
    assert_eq!(pixels_of(&with_image("image", &bytes)).len(), 4);
}

#[test]
fn text_is_not_taken_for_a_tga() {
    let model = with_image("gone.tga", b"<html><body>This page has moved.</body></html>");
    assert!(model.warnings[0].message.ends_with("TIFF or SGI image"), "{:?}", model.warnings);
}

#[test]
fn a_movie_becomes_a_still_with_a_warning() {
    let folder = Folder::new();
    folder.put("a.wrl", red_box("a.gif").replace("ImageTexture", "MovieTexture"));
    let model = folder.put("a.gif", picture([0, 0, 255], ImageFormat::Gif)).open("a.wrl");
    assert_eq!((pixels_of(&model)[0], codes(&model)), ([0, 0, 255, 255], vec![WarningCode::Animation]));
}

#[test]
fn a_texture_that_is_not_at_its_path_is_found_under_the_longest_end_of_it() {
    let folder = Folder::new();
    folder.put("maps/a.png", picture([255, 0, 0], ImageFormat::Png));
    folder.put("job/maps/a.png", picture([0, 0, 255], ImageFormat::Png));
    folder.put("b.png", picture([0, 255, 0], ImageFormat::Png));
    for (url, color, warnings) in [
        (r"\old disk\job\maps\a.png", [0, 0, 255, 255], vec![WarningCode::Repaired]),
        ("http://example.org/old/MAPS/%61.png", [255, 0, 0, 255], vec![WarningCode::Repaired]),
        ("../../gone/b.png", [0, 255, 0, 255], vec![WarningCode::Repaired]),
        (r"C:\old\b.png", [0, 255, 0, 255], vec![]),
    ] {
        let model = folder.put("a.wrl", red_box(url)).open("a.wrl");
        assert_eq!((pixels_of(&model)[0], codes(&model)), (color, warnings), "{url}");
        assert!(model.references.len() == 1 && model.references[0].path.is_some() && model.references[0].is_current());
    }
    let later_url_is_there = red_box("x").replace("\"x\"", "[ \"old/maps/a.png\" \"b.png\" ]");
    let model = folder.put("a.wrl", later_url_is_there).open("a.wrl");
    assert_eq!((pixels_of(&model)[0], codes(&model)), ([0, 255, 0, 255], vec![]));
}

#[test]
fn a_file_that_turns_up_under_an_end_of_its_path_outdates_the_conversion() {
    let folder = Folder::new();
    folder.put("a.wrl", red_box("old/maps/a.png"));
    for path in ["a.png", "maps/a.png", "old/maps/a.png"] {
        let before = folder.open("a.wrl");
        assert!(before.references[0].is_current());
        folder.put(path, picture([0; 3], ImageFormat::Png));
        assert!(!before.references[0].is_current(), "{path}");
    }
}

#[test]
fn a_shortened_path_finds_an_inline_but_never_the_file_that_names_it_or_one_outside() {
    let folder = Folder::new();
    folder.put("in/part.wrl", CUBE).put("private.wrl", CUBE);
    for (url, triangles, code) in [
        ("old/part.wrl", 24, WarningCode::Repaired),
        ("old/a.wrl", 12, WarningCode::MissingFile),
        ("old/../private.wrl", 12, WarningCode::MissingFile),
        ("old/%2E%2E/private.wrl", 12, WarningCode::MissingFile),
    ] {
        let model = folder
            .put("in/a.wrl", format!("{V2}Inline {{ url \"{url}\" }} Shape {{ geometry Box {{ }} }}"))
            .open("in/a.wrl");
        assert_eq!((model.scene.counts().triangles, codes(&model)), (triangles, vec![code]), "{url}");
    }
}
