//! Reads small models, and gives what they draw in world space.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use glam::{DMat3, Vec2, Vec3, Vec4};
use serde_json::Value;
use tempfile::TempDir;
use wrlconv::scene::{Attribute, Material, Node, Topology};
use wrlconv::{Error, Format, Model, Options, WarningCode};

pub const V1: &str = "#VRML V1.0 ascii\n";
pub const V2: &str = "#VRML V2.0 utf8\n";
pub const CUBE: &str = "#VRML V1.0 ascii\nCube { }";
pub const FIXTURES: [&str; 4] =
    ["halo/arena_errors.wrl", "halo/later_errors.wrl", "models/lamp_v1.wrl", "models/park_v2.wrl"];

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[track_caller]
pub fn checked(model: wrlconv::Result<Model>) -> Model {
    let model = model.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(model.scene.check(), Ok(()));
    model
}

#[track_caller]
pub fn read(text: impl AsRef<[u8]>) -> Model {
    checked(Model::from_bytes(text, &Options::default()))
}

#[track_caller]
pub fn v1(body: &str) -> Model {
    read(format!("{V1}{body}"))
}

#[track_caller]
pub fn v2(body: &str) -> Model {
    read(format!("{V2}{body}"))
}

#[track_caller]
pub fn failure(text: impl AsRef<[u8]>) -> Error {
    Model::from_bytes(text, &Options::default()).map(drop).expect_err("it converted")
}

pub fn codes(model: &Model) -> Vec<WarningCode> {
    model.warnings.iter().map(|warning| warning.code).collect()
}

pub fn written(model: &Model, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(format, &mut bytes).unwrap();
    bytes
}

pub fn gltf(model: &Model) -> Value {
    serde_json::from_slice(&written(model, Format::Gltf)).unwrap()
}

/// A face, polyline or point in world space.
#[derive(Debug)]
pub struct Element {
    pub topology: Topology,
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// The material's colour times each corner's.
    pub colors: Vec<Vec4>,
    pub material: Material,
}

impl Element {
    pub fn center(&self) -> Vec3 {
        self.points.iter().sum::<Vec3>() / self.points.len() as f32
    }

    /// Points out of the front, and is as long as the area.
    pub fn area(&self) -> Vec3 {
        self.points[1..].windows(2).map(|pair| (pair[0] - self.points[0]).cross(pair[1] - self.points[0]) / 2.0).sum()
    }

    pub fn color(&self) -> [f32; 3] {
        self.colors[0].truncate().into()
    }

    #[track_caller]
    pub fn uv_at(&self, point: [f32; 3]) -> Vec2 {
        self.uvs[self.points.iter().position(|at| at.abs_diff_eq(point.into(), 1e-4)).expect("no such corner")]
    }
}

pub fn elements(model: &Model) -> Vec<Element> {
    fn at<T: Copy>(attribute: &Option<Attribute<T>>, corners: &[u32], range: std::ops::Range<usize>) -> Vec<T> {
        attribute
            .iter()
            .flat_map(|each| each.indices(corners)[range.clone()].iter().map(|&i| each.values[i as usize]))
            .collect()
    }
    let mut found = Vec::new();
    for (node, world) in model.scene.walk() {
        let turn: DMat3 = world.matrix3.inverse().transpose();
        for primitive in model.scene.primitives(node) {
            let (geometry, material) = (&primitive.geometry, &model.scene.materials[primitive.material]);
            found.extend(geometry.elements().map(|range| {
                let place = |&point: &u32| world.transform_point3(geometry.points[point as usize].as_dvec3()).as_vec3();
                let (own, base) =
                    (at(&geometry.colors, &geometry.corners, range.clone()), material.color.extend(material.alpha));
                let normals = at(&geometry.normals, &geometry.corners, range.clone());
                Element {
                    topology: geometry.topology,
                    points: geometry.corners[range.clone()].iter().map(place).collect(),
                    normals: normals
                        .into_iter()
                        .map(|normal| (turn * normal.as_dvec3()).normalize().as_vec3())
                        .collect(),
                    uvs: at(&geometry.uvs, &geometry.corners, range.clone()),
                    colors: (0..range.len()).map(|corner| base * own.get(corner).unwrap_or(&Vec4::ONE)).collect(),
                    material: material.clone(),
                }
            }));
        }
    }
    found
}

/// The elements from left to right.
pub fn by_x(model: &Model) -> Vec<Element> {
    let mut elements = elements(model);
    elements.sort_by(|a, b| a.center().x.total_cmp(&b.center().x));
    elements
}

pub fn colors_by_x(model: &Model) -> Vec<[f32; 3]> {
    let mut colors: Vec<_> = by_x(model).iter().map(Element::color).collect();
    colors.dedup();
    colors
}

pub fn names(model: &Model) -> Vec<&str> {
    model.scene.walk().filter_map(|(node, _)| node.name.as_deref()).collect()
}

#[track_caller]
pub fn named<'m>(model: &'m Model, name: &str) -> (&'m Node, glam::DAffine3) {
    model.scene.walk().find(|(node, _)| node.name.as_deref() == Some(name)).expect("no such node")
}

#[track_caller]
pub fn assert_near<const N: usize>(found: impl Into<[f32; N]>, expected: [f32; N]) {
    let found = found.into();
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-4 * (1.0 + b.abs())),
        "{found:?} is not {expected:?}"
    );
}

#[track_caller]
pub fn assert_bounds(model: &Model, min: [f32; 3], max: [f32; 3]) {
    let bounds = model.scene.bounds().expect("nothing is drawn");
    assert_near(bounds.min, min);
    assert_near(bounds.max, max);
}

/// Checks that every face of a solid around `center` faces away from it, and that its normals do too.
#[track_caller]
pub fn assert_faces_outward(model: &Model, center: Vec3) {
    assert!(!elements(model).is_empty());
    for face in elements(model) {
        assert!(face.area().dot(face.center() - center) > 0.0, "{face:?}");
        assert!(face.normals.iter().all(|normal| normal.dot(face.area()) > 0.0), "{face:?}");
    }
}

pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const GREY: [f32; 3] = [0.8; 3];

/// A PNG, GIF or JPEG file of one colour.
pub fn picture(color: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, color.into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A temporary folder to run the program in.
pub struct Folder {
    files: TempDir,
    cache: TempDir,
}

impl Folder {
    pub fn new() -> Self {
        Self { files: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    #[track_caller]
    pub fn open(&self, name: &str) -> Model {
        checked(Model::open(self.path(name), &Options::default()))
    }

    /// Every file, hidden ones too, in order.
    pub fn list(&self) -> Vec<String> {
        let entries =
            walkdir::WalkDir::new(self.files.path()).into_iter().flatten().filter(|entry| !entry.path().is_dir());
        let relative = |path: &Path| path.strip_prefix(self.files.path()).unwrap().to_string_lossy().replace('\\', "/");
        let mut names: Vec<_> = entries.map(|entry| relative(entry.path())).collect();
        names.sort();
        names
    }

    pub fn process(&self, program: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.current_dir(self.files.path()).env("XDG_CACHE_HOME", self.cache.path());
        command
    }

    /// The program, with arguments that spaces part.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::from_std(self.process(PROGRAM));
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Run {
        Run::of(&mut self.command(arguments), status)
    }
}

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_wrlconv");

pub struct Run {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command, status: i32) -> Self {
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{stderr}");
        Self { stdout: output.stdout, stderr }
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn json(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One text field of each line of JSON.
    pub fn column(&self, key: &str) -> Vec<String> {
        self.json().iter().map(|line| line[key].as_str().unwrap().replace('\\', "/")).collect()
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.stderr.contains(words), "{:?} lacks {words:?}", self.stderr);
        self
    }
}

/// One block as Halo 1's Tool writes it: a line if it has two points, and otherwise a polygon.
pub fn block(points: &[[f32; 3]], color: [f32; 3], transparency: f32) -> String {
    let triple = |[x, y, z]: &[f32; 3]| format!("{x:.6} {y:.6} {z:.6}");
    let (binding, set, repeats) = if points.len() == 2 { ("PER_VERTEX", "Line", 2) } else { ("PER_FACE", "Face", 1) };
    format!(
        "Separator\n{{\n\tCoordinate3 {{ point[{}] }}\n\tMaterialBinding {{ value {binding} }}\n\tMaterial {{ diffuseColor[{}] transparency[{}] }}\n\tIndexed{set}Set {{ coordIndex[{}-1] }}\n}}\n",
        points.iter().map(triple).collect::<Vec<_>>().join(", "),
        vec![triple(&color); repeats].join(", "),
        vec![format!("{transparency:.6}"); repeats].join(", "),
        (0..points.len()).map(|index| format!("{index},")).collect::<String>(),
    )
}

pub fn red_line(from: [f32; 3], to: [f32; 3]) -> String {
    block(&[from, to], RED, 0.0)
}

pub fn kinds(model: &Model) -> Vec<&str> {
    model.problems.iter().map(|problem| problem.kind.as_str()).collect()
}
