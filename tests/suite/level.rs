//! Halo levels as lists of triangles, which tests can break, mend and write as JMS files.

use std::path::PathBuf;

use glam::Vec3;
use wrlconv::halo::{Changes, History, Point, Problem, Report, SourceKind, Step};
use wrlconv::{Input, Model, Options};

use crate::support::*;

#[derive(Clone, Debug)]
pub struct Face {
    pub corners: [Vec3; 3],
    pub material: String,
    pub node: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Level(pub Vec<Face>);

impl Level {
    /// A sealed cube from 0 to 1,200 that faces inwards, with each side cut into `cuts` by `cuts` squares.
    pub fn room(cuts: usize) -> Self {
        Self::default().with_box([0.0; 3], [1200.0; 3], cuts, "wall").flipped()
    }

    /// Adds a box that faces outwards.
    pub fn with_box(mut self, min: Point, max: Point, cuts: usize, material: &str) -> Self {
        for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            for (row, column) in (0..cuts).flat_map(|row| (0..cuts).map(move |column| (row, column))) {
                let corner = |(u, v): (usize, usize)| {
                    let steps = [if is_high { cuts } else { 0 }, row + u, column + v];
                    let along = |at: usize| steps[(at + 3 - axis) % 3] as f32 / cuts as f32;
                    std::array::from_fn(|at| min[at] + (max[at] - min[at]) * along(at))
                };
                let mut quad = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner);
                if !is_high {
                    quad.reverse();
                }
                self = self.with_quad(quad, material);
            }
        }
        self
    }

    pub fn with_quad(self, [a, b, c, d]: [Point; 4], material: &str) -> Self {
        self.with_triangle([a, b, c], material).with_triangle([a, c, d], material)
    }

    pub fn with_triangle(mut self, corners: [Point; 3], material: &str) -> Self {
        self.0.push(Face { corners: corners.map(Vec3::from), material: material.into(), node: 0 });
        self
    }

    pub fn flipped(mut self) -> Self {
        for face in &mut self.0 {
            face.corners.reverse();
        }
        self
    }

    pub fn without(mut self, triangles: &[usize]) -> Self {
        self.0 =
            self.0.into_iter().enumerate().filter(|(at, _)| !triangles.contains(at)).map(|(_, face)| face).collect();
        self
    }

    pub fn moved(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        for face in &mut self.0 {
            face.corners = face.corners.map(&change);
        }
        self
    }

    /// Reads a JMS 8200 file.
    pub fn read(jms: &str) -> Self {
        let mut tokens = jms.split(['\t', '\r', '\n']).filter(|token| !token.is_empty()).skip(2);
        let mut list = |width: usize| -> Vec<Vec<_>> {
            let count = tokens.next().unwrap().parse().unwrap();
            (0..count).map(|_| tokens.by_ref().take(width).collect()).collect()
        };
        let [_nodes, materials, _markers, _regions, vertices, triangles] = [10, 2, 11, 1, 12, 5].map(&mut list);
        let number = |token: &str| token.parse::<usize>().unwrap();
        let corner = |vertex: &str| Vec3::from([1, 2, 3].map(|at| vertices[number(vertex)][at].parse().unwrap()));
        let face = |row: &Vec<&str>| Face {
            corners: [row[2], row[3], row[4]].map(corner),
            material: materials[number(row[1])][0].into(),
            node: 0,
        };
        Self(triangles.iter().map(face).collect())
    }

    pub fn jms(&self) -> String {
        self.jms_version(8200)
    }

    /// The level in one of Halo 1's versions, with two nodes and a marker.
    pub fn jms_version(&self, version: u32) -> String {
        let since = |first: u32, text: &'static str| if version >= first { text } else { "" };
        let mut materials: Vec<_> = self.0.iter().map(|face| &face.material).collect();
        materials.sort();
        materials.dedup();
        let pose = "0\t0\t0\t1\n0\t0\t0\n";
        let mut text = format!("{version}\n1\n2\nframe\n1\n-1\n{pose}arm\n-1\n-1\n{pose}{}\n", materials.len());
        text.extend(materials.iter().map(|name| format!("{name}\n<none>\n")));
        text += &format!("1\nmark\n{}0\n{pose}{}1\nunnamed\n", since(8198, "0\n"), since(8200, "2.0\n"));
        text += &format!("{}\n", 3 * self.0.len());
        for face in &self.0 {
            for [x, y, z] in face.corners.map(Point::from) {
                let (region, spare) = (if version == 8197 { "0\n" } else { "" }, since(8199, "0\n"));
                text += &format!("{region}{}\n{x}\t{y}\t{z}\n0\t0\t1\n-1\n0\n0\n0\n{spare}", face.node);
            }
        }
        text += &format!("{}\n", self.0.len());
        for (first, face) in (0..).step_by(3).zip(&self.0) {
            let material = materials.binary_search(&&face.material).unwrap();
            text += &format!("{}{material}\n{first}\t{}\t{}\n", since(8198, "0\n"), first + 1, first + 2);
        }
        text
    }

    pub fn check(&self) -> Drawn {
        let folder = Folder::new();
        Drawn::check(folder.put("level.JMS", self.jms()).path("level.JMS"), None)
    }

    /// The lines that Tool would draw for the level.
    pub fn errors(&self) -> String {
        let model = self.check();
        let elements = model.problems.iter().flat_map(Problem::elements).filter(|element| element.points().len() == 2);
        elements
            .fold(V1.into(), |text: String, line| text + &red_line(line.points()[0].into(), line.points()[1].into()))
    }

    /// Does a step of a repair as an editor would, by position alone.
    pub fn apply(&mut self, step: &Step) {
        let is_at = |corner: Vec3, point: &Point| corner.abs_diff_eq((*point).into(), 0.1);
        // The corner at which a face runs through the points in their order.
        let start_of = |face: &Face, points: &[Point]| {
            (0..3)
                .find(|start| points.iter().enumerate().all(|(at, point)| is_at(face.corners[(start + at) % 3], point)))
        };
        let of_material = |level: &Self, corners: &[Point], material: &str| {
            let fits = |face: &Face| face.material == material && start_of(face, corners).is_some();
            level.0.iter().position(fits).expect("no face is there")
        };
        match step {
            Step::Weld { from, to } => {
                *self = self.clone().moved(|corner| if is_at(corner, from) { (*to).into() } else { corner });
            }
            Step::Split { edge, at, apex, material } => {
                let face = self.0.remove(of_material(self, &[edge[0], edge[1], *apex], material));
                let path = [&edge[..1], at, &edge[1..]].concat();
                let part = |pair: &[Point]| Face { corners: [pair[0], pair[1], *apex].map(Vec3::from), ..face.clone() };
                self.0.extend(path.windows(2).map(part));
            }
            Step::Fill { triangles, material, beside } => {
                let beside = self.0[of_material(self, beside, material)].clone();
                self.0.extend(
                    triangles.iter().map(|corners| Face { corners: corners.map(Vec3::from), ..beside.clone() }),
                );
            }
            Step::Flip { faces, material } => {
                for corners in faces {
                    let face = of_material(self, corners, material);
                    self.0[face].corners.reverse();
                }
            }
            Step::Remove { faces, material } | Step::Cut { faces, material } => {
                for corners in faces {
                    self.0.remove(of_material(self, corners, material));
                }
            }
            Step::Material { faces, from, to } => {
                for corners in faces {
                    let face = of_material(self, corners, from);
                    self.0[face].material = to.clone();
                }
            }
        }
    }
}

pub fn labels(model: &Model) -> Vec<String> {
    model.problems.iter().map(Problem::label).collect()
}

/// A report, which also reads as the model that shows it.
pub struct Drawn {
    pub report: Report,
    model: Model,
}

impl Drawn {
    pub fn new(report: Report) -> Self {
        Self { model: checked(Input::Halo(report.clone()).into_model(&Options::default())), report }
    }

    pub fn check(path: PathBuf, kind: Option<SourceKind>) -> Self {
        Self::new(Report::check_file(path, kind, &Options::default()).unwrap())
    }

    pub fn errors(text: String) -> Self {
        Self::new(Report::from_errors(text.as_bytes(), None, &Options::default()).unwrap())
    }

    pub fn open(path: PathBuf) -> Self {
        let Ok(Input::Halo(report)) = Input::open(path, &Options::default()) else { panic!("not an error file") };
        Self::new(report)
    }

    pub fn track(&mut self, history: &mut History, revision: Option<&str>) -> Option<Changes> {
        let changes = self.report.track(history, revision);
        *self = Self::new(self.report.clone());
        changes
    }
}

impl std::ops::Deref for Drawn {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}
