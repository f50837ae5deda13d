//! 3MF, read back from its zip file.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use glam::{DVec3, Vec2};
use wrlconv::{Format, Model, Options, Units, UpAxis, WarningCode};

use super::solids::{BOX_FACES, FAULTY_BOXES, TWO_COLOURS, is_closed, loose_face};
use crate::support::*;

/// One XML tag.
struct Tag {
    name: String,
    attributes: HashMap<String, String>,
    children: Vec<Tag>,
}

impl Tag {
    fn get<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.attributes.get(attribute)?.parse().ok()
    }

    fn all(&self, name: &str) -> Vec<&Tag> {
        let below = self.children.iter().flat_map(|child| child.all(name));
        (self.name == name).then_some(self).into_iter().chain(below).collect()
    }

    fn values(&self, name: &str, attribute: &str) -> Vec<String> {
        self.all(name).iter().filter_map(|tag| tag.get(attribute)).collect()
    }

    fn resource(&self, id: u32) -> &Tag {
        self.all("resources")[0].children.iter().find(|resource| resource.get("id") == Some(id)).unwrap()
    }

    fn triangles(&self) -> Vec<[usize; 3]> {
        self.all("triangle").iter().map(|tag| ["v1", "v2", "v3"].map(|corner| tag.get(corner).unwrap())).collect()
    }

    fn vertices(&self) -> Vec<DVec3> {
        self.all("vertex").iter().map(|tag| ["x", "y", "z"].map(|axis| tag.get(axis).unwrap()).into()).collect()
    }

    /// The corners of the triangles that an item or a component of this model places.
    fn placed(&self, reference: &Tag) -> Vec<[DVec3; 3]> {
        let object = self.resource(reference.get("objectid").unwrap());
        let transform = reference.get("transform").unwrap_or("1 0 0 0 1 0 0 0 1 0 0 0".to_owned());
        let matrix: Vec<f64> = transform.split(' ').map(|number| number.parse().unwrap()).collect();
        let matrix = glam::DAffine3::from_cols_slice(&matrix);
        let vertices = object.vertices();
        let own = object.triangles().into_iter().map(|triangle| triangle.map(|vertex| vertices[vertex]));
        let inner = object.all("component").into_iter().flat_map(|component| self.placed(component));
        own.chain(inner).map(|triangle| triangle.map(|corner| matrix.transform_point3(corner))).collect()
    }

    fn build(&self) -> Vec<[DVec3; 3]> {
        let [item] = self.all("item")[..] else { panic!("a printer may move several items apart") };
        self.placed(item)
    }

    /// The entry of a group that each corner of the first object's triangles has.
    fn paints(&self) -> Vec<[&Tag; 3]> {
        let object = self.all("object")[0];
        let paints = object.all("triangle").into_iter().map(|triangle| {
            let group = self.resource(triangle.get("pid").or(object.get("pid")).unwrap());
            let first = triangle.get("p1").or(object.get("pindex"));
            ["p1", "p2", "p3"].map(|corner| &group.children[triangle.get::<usize>(corner).or(first).unwrap()])
        });
        paints.collect()
    }

    fn colors(&self) -> Vec<[&str; 3]> {
        self.paints().into_iter().map(|corners| corners.map(|entry| &*entry.attributes["color"])).collect()
    }
}

fn parse(xml: &str) -> Tag {
    let mut open = vec![Tag { name: String::new(), attributes: HashMap::new(), children: Vec::new() }];
    for text in xml.split('<').skip(2).map(|rest| rest.split_once('>').unwrap().0) {
        if !text.starts_with('/') {
            let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
            let words: Vec<_> = rest.split('"').collect();
            let pairs = words.as_chunks().0.iter().map(|&[key, value]| (key.trim().replace('=', ""), value.into()));
            open.push(Tag { name: name.into(), attributes: pairs.collect(), children: Vec::new() });
        }
        if text.starts_with('/') || text.ends_with('/') {
            let closed = open.pop().unwrap();
            open.last_mut().unwrap().children.push(closed);
        }
    }
    assert_eq!(open.len(), 1);
    open.remove(0)
}

fn part(model: &Model, path: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(written(model, Format::ThreeMf))).unwrap();
    let mut bytes = Vec::new();
    archive.by_name(path.trim_start_matches('/')).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

fn xml(model: &Model, path: &str) -> Tag {
    parse(&String::from_utf8(part(model, path)).unwrap())
}

fn printed(model: &Model) -> Tag {
    xml(model, &xml(model, "_rels/.rels").values("Relationship", "Target")[0])
}

fn volume(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

fn farthest(triangles: &[[DVec3; 3]]) -> DVec3 {
    triangles.iter().flatten().fold(DVec3::MIN, |most, &corner| most.max(corner))
}

#[test]
fn a_solid_of_two_colours_is_closed() {
    let file = printed(&v2(TWO_COLOURS));
    assert_eq!(file.vertices().len(), 4);
    assert!(is_closed(&file.triangles()));
    assert_eq!(file.colors(), [["#FF0000"; 3], ["#FF0000"; 3], ["#0080FF"; 3], ["#0080FF"; 3]]);
}

#[test]
fn solids_are_closed_and_face_outwards_even_when_mirrored() {
    let solids =
        [("Box { }", 8.0), ("Sphere { }", 4.19), ("Cone { }", 2.09), ("Extrusion { scale [ 1 1, 0 0 ] }", 1.333)];
    for (solid, expected) in solids {
        let body = format!("DEF a Transform {{ scale -1 1 1 children Shape {{ geometry {solid} }} }}");
        let file = printed(&v2(&body));
        assert!(is_closed(&file.triangles()), "{solid}");
        assert!((volume(&file.build()) / expected - 1.0).abs() < 0.03, "{solid}");
    }
}

#[test]
fn each_edge_of_a_solid_gets_two_faces_that_look_outwards() {
    for winding in ["solid FALSE", "ccw FALSE"] {
        let file = printed(&v2(&FAULTY_BOXES.replace("solid FALSE", winding)));
        assert!(is_closed(&file.triangles()));
        assert!((volume(&file.build()) - 2.0).abs() < 1e-9, "{winding}");
    }
}

#[test]
fn named_faces_that_make_a_solid_are_one_object() {
    let faces = BOX_FACES.iter().enumerate().map(|(at, face)| format!("DEF side{at} {}", loose_face(face, 0, "1 0 0")));
    let file = printed(&v2(&(faces.collect::<String>() + "DEF ball Shape { geometry Sphere { } }")));
    assert_eq!(file.values("object", "name"), ["side0", "ball", "Model"]);
    assert!(is_closed(&file.all("object")[0].triangles()));
}

#[test]
fn copies_share_an_object_and_keep_their_places() {
    let file = printed(&v2("DEF a&b<c> Shape { geometry Box { } } Transform { translation 9 0 0 children USE a&b<c> }
        Transform { translation 0 9 0 scale 2 2 2 children USE a&b<c> }"));
    assert_eq!(file.values("object", "name"), ["a&amp;b&lt;c&gt;", "a&amp;b&lt;c&gt;_2", "Model"]);
    assert_eq!(farthest(&file.build()), DVec3::new(10.0, 11.0, 2.0));
    assert!((volume(&file.build()) - 80.0).abs() < 1e-9);
}

#[test]
fn units_and_axes_are_those_of_stl() {
    let body = format!("{V2}Transform {{ translation 0 30 0 children Shape {{ geometry Box {{ }} }} }}");
    let options = Options { units: Some(Units::Centimetres), up: Some(UpAxis::Y), ..Options::default() };
    let file = printed(&checked(Model::from_bytes(&body, &options)));
    assert_eq!(file.values("model", "unit"), ["millimeter"]);
    assert_near(farthest(&file.build()).as_vec3(), [10.0, 10.0, 310.0]);
    assert_eq!(farthest(&printed(&read(&body)).build()), DVec3::new(1.0, 31.0, 1.0));
}

#[test]
fn a_far_part_keeps_its_detail() {
    let body = "DEF a Transform { translation 5400000.25 0 0 children Shape { geometry Box { size .125 1 1 } } }";
    assert_eq!(farthest(&printed(&v2(body)).build()).x, 5_400_000.312_5);
}

const TRIANGLE: &str = "coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0 1 2 ]";

#[test]
fn each_corner_has_its_own_colour() {
    let body = format!(
        "Shape {{ geometry IndexedFaceSet {{ {TRIANGLE} color Color {{ color [ 1 0 0, 0 1 0, 0 0 .2 ] }} }} }}"
    );
    assert_eq!(printed(&v2(&body)).colors(), [["#FF0000", "#00FF00", "#000033"]]);
}

fn textured(image: &str) -> Model {
    v2(&format!(
        "Shape {{ appearance Appearance {{
            material Material {{ diffuseColor 1 0 0 }} texture PixelTexture {{ image {image} repeatT FALSE }} }}
        geometry IndexedFaceSet {{ {TRIANGLE} texCoord TextureCoordinate {{ point [ 0 0, 2 0, 0 .25 ] }} }} }}"
    ))
}

fn uv(entry: &Tag) -> Vec2 {
    Vec2::new(entry.get("u").unwrap(), entry.get("v").unwrap())
}

#[test]
fn a_texture_is_in_the_package() {
    let model = textured("1 1 3 0xFF8000");
    let file = printed(&model);
    assert_eq!(file.paints()[0].map(uv), [Vec2::ZERO, Vec2::new(2.0, 0.0), Vec2::new(0.0, 0.25)]);
    let texture = &file.resource(file.all("m:texture2dgroup")[0].get("texid").unwrap()).attributes;
    assert_eq!([&texture["tilestyleu"], &texture["tilestylev"]], ["wrap", "clamp"]);
    assert_eq!(part(&model, &texture["path"]), model.scene.images[0].bytes);
    assert_eq!(xml(&model, "3D/_rels/3dmodel.model.rels").values("Relationship", "Target"), [&*texture["path"]]);
}

#[test]
fn a_grey_texture_multiplies_the_colour() {
    let file = printed(&textured("1 1 1 0x80"));
    let numbers = |list: &str| list.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<u32>>();
    let layers = &file.all("m:multiproperties")[0].attributes;
    let groups = numbers(&layers["pids"]);
    let entries = numbers(&file.paints()[0][1].attributes["pindices"]);
    let [color, place] = [0, 1].map(|layer| &file.resource(groups[layer]).children[entries[layer] as usize]);
    assert_eq!([&layers["blendmethods"], &color.attributes["color"]], ["multiply", "#FF0000"]);
    assert_eq!(uv(place), Vec2::new(2.0, 0.0));
}

#[test]
fn what_it_cannot_hold_is_a_loss() {
    let model =
        v1("Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } PointSet { } IndexedLineSet { coordIndex [ 0, 1, 2 ] }
        PerspectiveCamera { } PointLight { } Material { transparency .5 } Cube { }");
    let losses = model.write(Format::ThreeMf, Vec::new()).unwrap();
    assert_eq!(losses.len(), 5);
    for (loss, word) in losses.iter().zip(["lines", "points", "transparency", "cameras", "lights"]) {
        assert!(loss.code == WarningCode::FormatLoss && loss.message.contains(word), "{loss}");
    }
    assert_eq!(printed(&model).triangles().len(), 12);
}

#[test]
fn the_program_replaces_its_own_3mf_until_it_is_edited() {
    let folder = Folder::new();
    folder.put("a.wrl", CUBE).run("a.wrl --to 3mf", 0);
    let mut bytes = folder.bytes("a.3mf");
    folder.run("a.wrl -o a.3mf", 0);
    assert_eq!(folder.bytes("a.3mf"), bytes);
    bytes[100] ^= 1;
    folder.put("a.3mf", bytes).run("a.wrl -o a.3mf", 1).says("edited");
}

#[test]
fn a_stepup_file_gets_a_note_when_it_is_printed_without_a_unit() {
    let folder = Folder::new();
    folder.put("a.wrl", "#VRML V2.0 utf8\r\n#kicad StepUp wrl exported\r\n\r\nShape { geometry Box { } }");
    folder.put("b.wrl", format!("{V2}Shape {{ geometry Box {{ }} }}\n# Not from KiCad StepUp"));
    let notes = |arguments: &str| folder.run(&format!("{arguments} --json"), 0).json()[0]["notes"].to_string();
    for printing in ["a.wrl --to 3mf", "a.wrl --to stl"] {
        assert!(notes(printing).contains("--units kicad"));
    }
    for other in ["a.wrl --to 3mf --units kicad", "a.wrl", "b.wrl --to stl"] {
        assert_eq!(notes(other), "[]");
    }
}
