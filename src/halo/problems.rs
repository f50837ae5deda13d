//! Groups items into problems: the things that a level maker fixes one at a time.

use std::collections::BTreeSet;
use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::items::Item;
use super::kinds::{self, HALO1_KINDS, HALO2_KINDS, Severity};
use super::source::Level;
use crate::scene::Bounds;
use crate::sets::Sets;

/// One thing to fix. Lengths and positions are in the input's own units and axes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The kind and a number, which is also the name of its object.
    pub name: String,
    /// The name of one of [`HALO1_KINDS`], or the name that a later Tool gave.
    pub kind: String,
    /// How much it matters.
    pub severity: Severity,
    /// How many distinct lines it has.
    pub lines: usize,
    /// How many faces it has, without any box around them.
    pub faces: usize,
    /// The middle of the box around it.
    pub center: [f32; 3],
    /// The diagonal of that box.
    pub size: f32,
    /// What is wrong.
    pub cause: &'static str,
    /// What to do.
    pub fix: &'static str,
    /// The hole, if its open edges close into a loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
    /// Where it is in the JMS or ASS file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceFaces>,
    /// Stands for its kind and its exact points, to know it again after another compile.
    pub id: String,
}

/// A gap in the level, with open edges all round it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Hole {
    /// The length of its edges together.
    pub perimeter: f32,
    /// How far it reaches across.
    pub size: f32,
}

/// The triangles of the source file that a problem lies on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceFaces {
    /// Their numbers, from 0: in a JMS file's list, or in their ASS object's.
    pub triangles: Vec<u32>,
    /// The names of their materials.
    pub materials: Vec<String>,
    /// In an ASS file, the names of their objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<String>,
}

/// A problem with what it is made of.
pub(super) struct Group<'i> {
    pub problem: Problem,
    pub items: Vec<&'i Item>,
}

/// The problems, worst first.
pub(super) fn group<'i>(items: &'i [Item], level: Option<&Level>) -> Vec<Group<'i>> {
    let mut sets = Sets::default();
    sets.reset(items.len());
    let lines = || items.iter().enumerate().filter(|(_, item)| item.is_line);
    join_alike(
        &mut sets,
        lines().flat_map(|(index, line)| line.points().map(move |end| (index, (line.family(), bits(end))))),
    );
    if let Some(level) = level {
        // A crossing runs on from one pair of triangles to the next: one triangle stays, and the other gives way to a
        // neighbour, which shares a corner with it.
        let crossings = lines().filter(|(_, line)| *line.kind == kinds::INTERSECTING_TRIANGLES);
        join_alike(
            &mut sets,
            crossings.flat_map(|(index, line)| {
                let pairs = line
                    .triangles
                    .iter()
                    .flat_map(|&a| line.triangles.iter().filter(move |&&b| a != b).map(move |&b| (a, b)));
                pairs.flat_map(move |(stays, other)| level.corners(other).map(|corner| (index, (stays, bits(corner)))))
            }),
        );
    }
    let mut members: Vec<Vec<&Item>> = vec![Vec::new(); items.len()];
    items.iter().enumerate().for_each(|(index, item)| members[sets.leader(index)].push(item));
    members.retain(|items| !items.is_empty());
    let rank = |item: &Item| HALO1_KINDS.iter().chain(HALO2_KINDS).position(|kind| kind.name == item.kind.name);
    members.sort_by_cached_key(|items| (items[0].kind.severity, items[0].kind.name == "unknown", rank(items[0])));

    let mut numbers = FxHashMap::<&str, usize>::default();
    let describe = |items: Vec<&'i Item>| {
        let number = numbers.entry(items[0].kind_name()).or_default();
        *number += 1;
        Group { problem: problem(&items, *number, level), items }
    };
    members.into_iter().map(describe).collect()
}

fn problem(items: &[&Item], number: usize, level: Option<&Level>) -> Problem {
    let (kind, name) = (items[0].kind, items[0].kind_name());
    let points = || items.iter().flat_map(|item| item.points());
    let bounds = Bounds::around(points()).expect("an item has points");
    let count = |lines: bool| items.iter().filter(|item| item.is_line == lines).map(|item| item.elements.len()).sum();
    let size = bounds.size().min(f64::from(f32::MAX)) as f32;
    let hash = |bytes: &[u8]| xxhash_rust::xxh3::xxh3_64(bytes);
    // Red lines keep their identity when a source file comes or goes, and so changes their kind.
    let look = items[0].name.as_deref().map_or(bytemuck::bytes_of(&items[0].elements[0].color), str::as_bytes);
    let id = points().fold(hash(look), |sum, point| sum.wrapping_add(hash(bytemuck::bytes_of(&point))));
    Problem {
        name: format!("{name} {number}"),
        kind: name.to_owned(),
        severity: kind.severity,
        lines: count(true),
        faces: count(false),
        center: bounds.center().into(),
        size,
        cause: kind.cause,
        fix: kind.fix,
        hole: (kind.cause == kinds::OPEN_EDGE.cause)
            .then(|| loop_length(items))
            .flatten()
            .map(|perimeter| Hole { perimeter, size }),
        source: level.and_then(|level| source_faces(items, level)),
        id: format!("{id:016x}"),
    }
}

/// The length of the lines, if they have no loose end.
fn loop_length(items: &[&Item]) -> Option<f32> {
    let mut ends: Vec<_> = items.iter().flat_map(|item| item.points()).map(bits).collect();
    ends.sort_unstable();
    let is_closed = items.len() >= 3 && ends.chunk_by(|a, b| a == b).all(|meeting| meeting.len() % 2 == 0);
    is_closed.then(|| items.iter().map(|line| line.elements[0].points[0].distance(line.elements[0].points[1])).sum())
}

fn source_faces(items: &[&Item], level: &Level) -> Option<SourceFaces> {
    fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
        values.collect::<BTreeSet<_>>().into_iter().collect()
    }
    let triangles = || items.iter().flat_map(|item| &item.triangles).map(|&index| &level.triangles[index as usize]);
    triangles().next()?;
    Some(SourceFaces {
        triangles: distinct(triangles().map(|triangle| triangle.number)),
        materials: distinct(
            triangles().filter_map(|triangle| level.materials.get(triangle.material as usize).cloned()),
        ),
        objects: distinct(triangles().filter_map(|triangle| level.objects.get(triangle.object as usize).cloned())),
    })
}

fn bits(point: Vec3) -> [u32; 3] {
    point.to_array().map(f32::to_bits)
}

/// Joins the items that have a key in common.
fn join_alike<K: Hash + Eq>(sets: &mut Sets, keys: impl Iterator<Item = (usize, K)>) {
    let mut first_with = FxHashMap::default();
    keys.for_each(|(item, key)| sets.join(*first_with.entry(key).or_insert(item), item));
}
