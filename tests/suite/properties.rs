//! Seeded property tests: nothing panics, every scene is sound, and VRML 2.0 gives back what it was given.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wrlconv::{Format, Model, Options};

use crate::support::*;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() }
}

/// Either a one-line error, or a sound scene that every writer takes.
fn assert_harmless(bytes: &[u8], formats: &[Format]) {
    match Model::from_bytes(bytes, &Options::default()) {
        Ok(model) => {
            assert_eq!(model.scene.check(), Ok(()), "{}", String::from_utf8_lossy(bytes));
            formats.iter().for_each(|&format| assert!(!written(&model, format).is_empty()));
        }
        Err(error) => assert!(!error.message().is_empty() && !error.message().contains(char::is_control)),
    }
}

#[test]
fn every_fixture_may_be_cut_at_every_byte() {
    for bytes in FIXTURES.map(|name| fs::read(fixture(name)).unwrap()) {
        (0..bytes.len()).for_each(|end| assert_harmless(&bytes[..end], &[]));
    }
}

fn triple(range: std::ops::Range<i8>) -> impl Strategy<Value = String> {
    proptest::array::uniform3(range)
        .prop_map(|numbers| numbers.map(|number| (f32::from(number) / 4.0).to_string()).join(" "))
}

fn shape() -> impl Strategy<Value = String> {
    let set = (
        prop_oneof![Just("IndexedFaceSet"), Just("IndexedLineSet")],
        [triple(-9..9), triple(-9..9), triple(-9..9), triple(-9..9)],
    );
    let geometry = prop_oneof![
        Just("Cube { }".to_owned()),
        Just("Cone { parts SIDES }".to_owned()),
        set.prop_map(|(set, points)| format!(
            "Coordinate3 {{ point [ {} ] }} {set} {{ coordIndex [ 0 1 2 -1 3 2 1 0 ] }}",
            points.join(",")
        )),
    ];
    let binding = prop_oneof![Just("OVERALL"), Just("PER_FACE"), Just("PER_PART"), Just("PER_VERTEX_INDEXED")];
    (geometry, binding, [triple(1..5), triple(1..5), triple(1..5), triple(1..5)], 0..4).prop_map(
        |(geometry, binding, colors, clear)| {
            let material =
                format!("Material {{ diffuseColor [ {} ] transparency {} }}", colors.join(","), clear as f32 / 4.0);
            format!("{material} MaterialBinding {{ value {binding} }} {geometry}")
        },
    )
}

/// A tree of Separators, in which each `@` is to become a name.
fn scene() -> impl Strategy<Value = String> {
    shape().prop_recursive(4, 12, 3, |inner| {
        let scale = prop_oneof![Just("1 1 1"), Just("2 1 .5"), Just("-1 1 1")];
        let parts = (any::<bool>(), triple(-9..9), triple(-9..9), scale, proptest::collection::vec(inner, 1..4));
        parts.prop_map(|(named, at, axis, scale, children)| {
            let transform = format!("Transform {{ translation {at} rotation {axis} 1 scaleFactor {scale} }}");
            format!("{} Separator {{ {transform} {} }}", if named { "DEF @" } else { "" }, children.join(" "))
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_number_may_be_replaced(
        name in proptest::sample::select(&FIXTURES[..]),
        changes in proptest::collection::vec((any::<proptest::sample::Index>(), proptest::sample::select(&[
            "0", "-1", "-2", "7", "1e38", "-3e38", "1e-44", "1e999", "nan", "2147483647", "-2147483648", "0xFFFFFFFF", "",
        ][..])), 1..6),
    ) {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let mut words: Vec<&str> = text.split_inclusive([' ', ',', '[']).flat_map(|word| <[_; 2]>::from(word.split_at(word.len() - 1))).collect();
        let numbers: Vec<_> = (0..words.len()).filter(|&at| words[at].parse::<f32>().is_ok()).collect();
        changes.into_iter().for_each(|(place, number)| words[*place.get(&numbers)] = number);
        assert_harmless(words.concat().as_bytes(), Format::ALL);
    }

    #[test]
    fn any_name_stays_a_name(name in "(\\PC|[\"\\\\\n\r\t#{}\u{1b}\u{85}\u{2028}/.]|\nv 1 1 1\n|\\.\\./){1,40}") {
        let quoted = format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
        let model = v1(&format!("DEF {quoted} WWWAnchor {{ name {quoted} DEF {quoted} Info {{ string {quoted} }} DEF {quoted} Material {{ }} Cube {{ }} }}"));
        let folder = Folder::new();
        model.save(folder.path("a.obj")).unwrap();
        prop_assert_eq!(folder.list(), ["a.mtl", "a.obj"]);
        let obj = folder.text("a.obj");
        let keywords: Vec<_> = obj.lines().filter_map(|line| line.split(' ').next()).filter(|word| !["#", "vn"].contains(word)).collect();
        prop_assert_eq!(keywords, [&["mtllib", "o", "g", "usemtl"][..], &["v"; 8], &["f"; 6]].concat());
        prop_assert!(!obj.contains("\\\n") && !obj.contains(|c: char| c.is_control() && c != '\n'));

        let again = read(written(&model, Format::Vrml2));
        prop_assert_eq!((again.scene.counts().triangles, names(&again).len(), codes(&again)), (12, 1, vec![]));
        let in_gltf = gltf(&model)["nodes"][0]["name"].as_str().unwrap().to_owned();
        prop_assert!(in_gltf.len() <= 63 && !in_gltf.contains(char::is_control));
    }

    #[test]
    fn vrml_keeps_geometry_colours_and_names(body in scene()) {
        let body: String = body.split('@').enumerate().map(|(at, part)| if at > 0 { format!("part{at}{part}") } else { part.into() }).collect();
        let model = checked(Model::from_bytes(format!("{V1}{body}"), &Options { profile: Some(wrlconv::Profile::Plain), ..Options::default() }));
        let again = read(written(&model, Format::Vrml2));
        prop_assert_eq!(names(&again), names(&model));
        let mut unmatched = elements(&again);
        for element in elements(&model) {
            let is_same = |other: &Element| {
                (other.topology, other.points.len(), other.material.double_sided) == (element.topology, element.points.len(), element.material.double_sided)
                    && other.points.iter().zip(&element.points).all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
                    && other.colors.iter().zip(&element.colors).all(|(a, b)| a.abs_diff_eq(*b, 1e-6))
            };
            let found = unmatched.iter().position(is_same);
            prop_assert!(found.is_some(), "{element:?} was lost");
            unmatched.swap_remove(found.unwrap());
        }
        prop_assert!(unmatched.is_empty());
    }
}
