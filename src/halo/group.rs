//! Groups items into problems, puts the worst first, and describes each.

use std::cmp::Reverse;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::item::{Element, Item, Shape, Site, points_of};
use super::kind::{Kind, KindName, Severity};
use super::level::Level;
use super::opening::Openings;
use super::problem::{Hole, Problem, SourceFaces};
use super::welded::WeldedLevel;
use crate::grouping::{UnionFind, distinct};
use crate::parallel;
use crate::scene::Bounds;

/// How many items or problems one thread takes at a time.
const AT_ONCE: usize = 2048;

/// Who found the items.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finder {
    Tool,
    Check,
}

/// The items of one problem.
struct Group<'i> {
    items: &'i [&'i Item],
    bounds: Bounds,
    number: usize,
}

pub(super) fn into_problems(items: &[Item], level: Option<&WeldedLevel>, finder: Finder) -> Vec<Problem> {
    let is_open_edge = |item: &Item| item.kind.variant() == Kind::OpenEdge && item.kind.is_halo1();
    let openings = level.filter(|_| items.iter().any(is_open_edge)).map(Openings::find).unwrap_or_default();
    let members = join(items, level, &openings);
    let in_order: Vec<&Item> = members.iter().map(|&(_, item)| &items[item as usize]).collect();
    let mut rest = &in_order[..];
    let lists: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).filter_map(|set| rest.split_off(..set.len())).collect();
    let group = |items| Group { items, bounds: bounds_of(items), number: 0 };
    let mut groups = parallel::map(lists, AT_ONCE, group);
    groups.sort_by_cached_key(|group| {
        let first = group.items[0];
        // Sizes are never negative, so their bits sort as they do.
        let size = group.bounds.size().to_bits();
        (is_fixed(first), !stops_compile(first, finder), first.kind.row().severity, Reverse(size))
    });

    let mut counts = FxHashMap::<&KindName, usize>::default();
    for group in &mut groups {
        let count = counts.entry(&group.items[0].kind).or_default();
        *count += 1;
        group.number = *count;
    }
    let describe = |group: &Group| describe(group, level, &openings, finder);
    let mut problems = parallel::map(&groups, AT_ONCE, describe);
    if let Some(level) = level {
        link_consequences(&mut problems, level);
    }
    problems
}

fn bounds_of(items: &[&Item]) -> Bounds {
    Bounds::around(items.iter().flat_map(|item| points_of(&item.elements))).expect("an item has points")
}

fn is_fixed(item: &Item) -> bool {
    item.site.as_ref().is_some_and(|site| site.is_fixed)
}

fn stops_compile(item: &Item, finder: Finder) -> bool {
    // Tool's rule for overlaps is only inferred, so one that the check finds may well compile.
    let is_doubtful = finder == Finder::Check && item.kind.variant() == Kind::OverlappingSurfaces;
    item.kind.row().stops_compile && !is_doubtful && !is_fixed(item)
}

/// A pair for each item: the number of the first item of its problem, and its own. They are sorted.
fn join(items: &[Item], level: Option<&WeldedLevel>, openings: &Openings) -> Vec<(u32, u32)> {
    let ties_at = |number: usize| ties_of(&items[number], level, openings).into_iter().map(move |tie| (tie, number));
    let mut ties = parallel::flat_map(0..items.len(), AT_ONCE, ties_at);
    parallel::sort_unstable_by_key(&mut ties, |&(tie, _)| tie);
    let mut sets = UnionFind::default();
    sets.reset(items.len());
    for pair in ties.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        sets.join(pair[0].1, pair[1].1);
    }
    let mut members: Vec<_> = (0..items.len()).map(|item| (sets.leader(item) as u32, item as u32)).collect();
    members.sort_unstable();
    members
}

/// Hashes of what ties an item to others of its kind. Items that have one in common are one problem.
fn ties_of(item: &Item, level: Option<&WeldedLevel>, openings: &Openings) -> SmallVec<[u64; 3]> {
    let seed = xxh3_64(item.kind.family().as_bytes()) ^ u64::from(is_fixed(item));
    let tie = |numbers: &[u32]| xxh3_64_with_seed(bytemuck::cast_slice(numbers), seed);
    let mut ties = SmallVec::new();
    if item.is_line() {
        ties.extend(item.elements[0].points().iter().map(|end| tie(&bits(*end))));
    }
    let Some(level) = level.filter(|_| item.kind.is_halo1()) else { return ties };
    let faces = item.triangles().iter().copied();
    match item.kind.variant() {
        Kind::IntersectingTriangles => {
            let pieces = faces.map(|face| level.pieces().of(face));
            ties.clear();
            ties.extend(pieces.clone().min().zip(pieces.max()).map(|(first, last)| tie(&[first, last])));
        }
        Kind::FlippedFace => ties.extend(faces.map(|face| tie(&[level.patches().of(face)]))),
        Kind::OpenEdge => ties.extend(faces.filter_map(|face| Some(tie(&[openings.sheet_of(face, level)?])))),
        Kind::OverlappingSurfaces => ties.extend(faces.map(|face| tie(&[face]))),
        _ => {}
    }
    ties
}

fn describe(
    Group { items, bounds, number }: &Group,
    level: Option<&WeldedLevel>,
    openings: &Openings,
    finder: Finder,
) -> Problem {
    let kind = &items[0].kind;
    let row = items[0].kind.row();
    let elements = elements_of(items, finder);
    let count = |shape: Shape| elements.iter().filter(|element| element.shape == shape).count();
    let size = bounds.size().min(f64::from(f32::MAX)) as f32;
    let perimeter = if row.variant == Kind::OpenEdge { loop_length(&elements) } else { None };
    let site = site_of(items);
    let mut problem = Problem {
        name: [kind.family(), " ", itoa::Buffer::new().format(*number)].concat(),
        kind: kind.clone(),
        opening: None,
        covered: false,
        severity: row.severity,
        stops_compile: stops_compile(items[0], finder),
        lines: count(Shape::Line),
        faces: count(Shape::Face),
        center: bounds.center().into(),
        size,
        cause: row.cause,
        fix: row.fix,
        advice: None,
        tool_says: row.tool_says,
        follows: None,
        fixed_in_source: is_fixed(items[0]),
        hole: perimeter.map(|perimeter| Hole { perimeter, size }),
        source: level.zip(site.as_deref()).and_then(|(level, site)| source_faces(site, &level.source)),
        id: format!("{:016x}", id_of(kind, &elements)),
        elements,
        site,
    };
    if problem.fixed_in_source {
        problem.fix = "It is fixed in the source; compile again.";
    } else if let Some((level, site)) = level.zip(problem.site.as_deref())
        && row.variant == Kind::OpenEdge
        && kind.is_halo1()
    {
        let opening = openings.at(site, level);
        problem.opening = Some(opening);
        problem.cause = opening.cause();
        problem.fix = opening.fix();
    }
    problem
}

fn elements_of(items: &[&Item], finder: Finder) -> Vec<Element> {
    let all = items.iter().flat_map(|item| &item.elements);
    let mut elements = Vec::with_capacity(items.iter().map(|item| item.elements.len()).sum());
    if finder == Finder::Check && items[0].kind.variant() == Kind::OverlappingSurfaces {
        // The check gives an item for each pair, so a face that overlaps several others is in several.
        let mut seen = FxHashSet::default();
        for (element, face) in all.zip(items.iter().flat_map(|item| item.triangles())) {
            if seen.insert(face) {
                elements.push(element.clone());
            }
        }
    } else {
        elements.extend(all.cloned());
    }
    elements
}

/// A hash of the colour or name in which Tool draws something. Red lines keep it when a source changes their kind.
pub(super) fn look_of(kind: &KindName, elements: &[Element]) -> u64 {
    xxh3_64(if kind.is_halo1() { bytemuck::bytes_of(&elements[0].color) } else { kind.family().as_bytes() })
}

/// The hashes of the points are added up, so that their order does not matter.
fn id_of(kind: &KindName, elements: &[Element]) -> u64 {
    points_of(elements)
        .map(|point| xxh3_64(bytemuck::bytes_of(&point)))
        .fold(look_of(kind, elements), u64::wrapping_add)
}

fn site_of(items: &[&Item]) -> Option<Box<Site>> {
    let mut whole = items[0].site.clone()?;
    for site in items[1..].iter().filter_map(|item| item.site.as_deref()) {
        whole.triangles.extend(&site.triangles);
        whole.edges.extend(&site.edges);
    }
    whole.triangles = distinct(whole.triangles);
    whole.edges = distinct(whole.edges);
    Some(whole)
}

/// The length of the lines, if they have no loose end.
fn loop_length(elements: &[Element]) -> Option<f32> {
    let lines = || elements.iter().filter(|element| element.shape == Shape::Line).flat_map(Element::edges);
    let mut ends: Vec<_> = lines().flatten().map(bits).collect();
    ends.sort_unstable();
    let is_closed = lines().count() >= 3 && ends.chunk_by(|a, b| a == b).all(|meeting| meeting.len() % 2 == 0);
    is_closed.then(|| lines().map(|[from, to]| from.distance(to)).sum())
}

fn source_faces(site: &Site, level: &Level) -> Option<SourceFaces> {
    let triangles = || site.triangles.iter().map(|&index| &level.triangles[index as usize]);
    let names = |places: Vec<u32>, names: &[String]| {
        distinct(places.into_iter().filter_map(|place| names.get(place as usize).cloned()))
    };
    (!site.triangles.is_empty()).then(|| SourceFaces {
        triangles: distinct(triangles().map(|triangle| triangle.number)),
        materials: names(distinct(triangles().map(|triangle| triangle.material)), &level.materials),
        objects: names(distinct(triangles().map(|triangle| triangle.object)), &level.objects),
    })
}

/// Whether a fault on a triangle is enough to explain another there.
fn explains(cause: Kind, effect: Kind) -> bool {
    match effect {
        Kind::ClippedSurface => cause == Kind::IntersectingTriangles,
        Kind::OverlappingSurfaces => cause == Kind::OversharedEdge,
        Kind::PortalDividesNothing | Kind::UnearthedEdge => cause == Kind::LeakyPortal,
        Kind::TJunction => true,
        _ => false,
    }
}

/// Notes which problems follow from an error that stands before them in the list.
fn link_consequences(problems: &mut [Problem], level: &WeldedLevel) {
    let mut errors_on_face = FxHashMap::<u32, Vec<usize>>::default();
    // The faces of a piece that is sunk into a larger one are buried, though they may cross nothing themselves.
    let mut crossing_of_piece = FxHashMap::<u32, usize>::default();
    for place in 0..problems.len() {
        let problem = &problems[place];
        let Some(site) = problem.site.as_deref().filter(|site| !site.is_fixed) else { continue };
        let fault = problem.kind.variant();
        let faces = site.triangles.iter();
        let on_faces = faces.clone().filter_map(|face| errors_on_face.get(face)).flatten();
        let mut cause = on_faces.copied().filter(|&error| explains(problems[error].kind.variant(), fault)).min();
        if fault == Kind::ClippedSurface && cause.is_none() && !crossing_of_piece.is_empty() {
            cause = faces.clone().find_map(|&face| crossing_of_piece.get(&level.pieces().of(face))).copied();
        }
        if problem.severity == Severity::Error && fault != Kind::OutOfRange {
            for &face in faces.clone() {
                errors_on_face.entry(face).or_default().push(place);
            }
        }
        if fault == Kind::IntersectingTriangles {
            let area = |face: &u32| level.pieces().area_around(*face);
            let largest = faces.clone().map(area).fold(0.0, f64::max);
            for &face in faces.filter(|face| area(face) < largest) {
                crossing_of_piece.entry(level.pieces().of(face)).or_insert(place);
            }
        }
        problems[place].follows = cause.map(|cause| problems[cause].name.clone());
    }
}

fn bits(point: Vec3) -> [u32; 3] {
    point.to_array().map(f32::to_bits)
}
