//! Holds Tool's items against the level that it compiled: finds their triangles, and tells red lines apart.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::items::Item;
use super::kinds::{self, Kind};
use super::source::{Level, Role, Source};
use crate::report::{WarningCode, Warnings};
use crate::scene::Bounds;

/// Tool welds vertices that are this close.
const WELD: f64 = 0.1;

/// How far a corner must lie beyond a plane to have passed through it, and not just to rest on it.
const THROUGH: f64 = 0.001;

/// This many unexplained lines are no accident.
const MANY_LINES: usize = 10;

/// How an item and a triangle meet, closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contact {
    /// A line is one of the triangle's edges, or a face has its corners.
    Same,
    /// One lies on the other.
    Overlaps,
}

/// Gives items their triangles, and red lines their true kind. If the source does not fit, it warns, changes nothing
/// and gives false.
pub(super) fn diagnose(items: &mut [Item], source: &Source, warnings: &mut Warnings) -> bool {
    let (level, name) = (&source.level, source.path.display());
    let contacts = contacts(items, level);
    let verdicts: Vec<_> = items.iter().zip(&contacts).map(|(item, contacts)| judge(item, contacts, level)).collect();
    let off_level = contacts.iter().filter(|contacts| contacts.is_empty()).count();
    let red_lines = items.iter().filter(|item| *item.kind == kinds::BAD_EDGE).count();
    let unexplained = verdicts.iter().filter(|(kind, _)| **kind == kinds::BAD_EDGE).count();
    // Even the right source leaves the odd line unexplained, but not a third of them.
    let lines_misfit = 3 * unexplained > red_lines;
    if source.is_newer && (off_level > 0 || lines_misfit) {
        let message = format!("{name} is newer than these errors, and they no longer fit it; compile the level again");
        warnings.add(WarningCode::SourceNewer, message, None);
    }
    if 2 * off_level > items.len() || lines_misfit && unexplained >= MANY_LINES {
        let (misfits, all) = (off_level.max(unexplained), items.len());
        let message = format!("{misfits} of {all} errors do not fit the level in {name}, so it was not used");
        warnings.add(WarningCode::SourceMismatch, message, None);
        return false;
    }
    items.iter_mut().zip(verdicts).for_each(|(item, verdict)| (item.kind, item.triangles) = verdict);
    true
}

/// The triangles that each item meets. The items are indexed, so the time grows in line with the level.
fn contacts(items: &[Item], level: &Level) -> Vec<Vec<(Contact, u32)>> {
    let padded = |Bounds { min, max }| [min.as_dvec3() - WELD, max.as_dvec3() + WELD].map(|corner| corner.to_array());
    let boxes = items.iter().enumerate().filter_map(|(index, item)| {
        let [min, max] = padded(Bounds::around(item.points())?);
        Some(GeomWithData::new(Rectangle::from_corners(min, max), index))
    });
    let tree = RTree::bulk_load(boxes.collect());
    let meetings = (0..level.triangles.len() as u32).into_par_iter().with_min_len(4096).flat_map_iter(|index| {
        let corners = level.corners(index).map(|corner| corner.as_dvec3());
        let around = AABB::from_points(&corners.map(|corner| corner.to_array()));
        let near = tree.locate_in_envelope_intersecting(around);
        near.filter_map(move |found| Some((found.data, contact(&items[found.data], corners)?, index)))
    });
    let mut contacts = vec![Vec::new(); items.len()];
    meetings
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(item, contact, triangle)| contacts[item].push((contact, triangle)));
    contacts
}

fn contact(item: &Item, triangle: [DVec3; 3]) -> Option<Contact> {
    let of_element = |points: &[Vec3]| {
        let point = |corner: usize| points[corner].as_dvec3();
        let is_at = |corner: usize, vertex: usize| point(corner).distance(triangle[vertex]) <= WELD;
        if item.is_line {
            let is_edge = (0..3).any(|a| (0..3).any(|b| a != b && is_at(0, a) && is_at(1, b)));
            // Tool draws a crossing exactly in the planes of both triangles, but often a little past their edges.
            let in_plane = |end| height_over(triangle, point(end)).abs() <= WELD;
            let lies_on = || in_plane(0) && in_plane(1) && touches(triangle, point(0).midpoint(point(1)));
            return if is_edge { Some(Contact::Same) } else { lies_on().then_some(Contact::Overlaps) };
        }
        let corners = || 0..points.len();
        if corners().all(|corner| (0..3).any(|vertex| is_at(corner, vertex)))
            && (0..3).all(|vertex| corners().any(|corner| is_at(corner, vertex)))
        {
            return Some(Contact::Same);
        }
        // Tool merges flat neighbours and cuts portals at the walls, so its faces need share no corner with the source.
        let middle = |[a, b, c]: [DVec3; 3]| (a + b + c) / 3.0;
        let overlaps = |fan| touches(triangle, middle(fan)) || touches(fan, middle(triangle));
        (2..points.len())
            .map(|corner| [point(0), point(corner - 1), point(corner)])
            .any(overlaps)
            .then_some(Contact::Overlaps)
    };
    item.elements.iter().filter_map(|element| of_element(&element.points)).min()
}

/// Whether a point is within the weld distance of a triangle.
fn touches(triangle @ [a, b, c]: [DVec3; 3], point: DVec3) -> bool {
    if height_over(triangle, point).abs() > WELD {
        return false;
    }
    let (normal, edges) = (unit_normal(triangle), [(a, b), (b, c), (c, a)]);
    let is_near = |(from, to): (DVec3, DVec3)| {
        let along = ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        from.lerp(to, along).distance(point) <= WELD
    };
    edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) || edges.into_iter().any(is_near)
}

fn height_over(triangle: [DVec3; 3], point: DVec3) -> f64 {
    (point - triangle[0]).dot(unit_normal(triangle))
}

fn unit_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The kind of an item, and the triangles to blame.
fn judge(item: &Item, contacts: &[(Contact, u32)], level: &Level) -> (&'static Kind, Vec<u32>) {
    let those = |wanted: &dyn Fn(Contact, Role) -> bool| -> Vec<u32> {
        contacts
            .iter()
            .filter(|&&(contact, triangle)| wanted(contact, level.role(triangle)))
            .map(|&(_, triangle)| triangle)
            .collect()
    };
    if *item.kind == kinds::BAD_EDGE && item.is_line {
        let mut sharing = those(&|contact, role| contact == Contact::Same && role == Role::Sealing);
        sharing.retain(|&triangle| !collapses(level.corners(triangle)));
        match sharing.len() {
            1 => return (&kinds::OPEN_EDGE, sharing),
            3.. => return (&kinds::OVERSHARED_EDGE, sharing),
            _ => {}
        }
        let crossing = crossing(&those(&|_, role| role != Role::Intangible), level);
        if !crossing.is_empty() {
            return (&kinds::INTERSECTING_TRIANGLES, crossing);
        }
    }
    // One triangle that is the item settles it. A list of faces may be partly the source's own and partly merged.
    let is_settled = item.elements.len() == 1 && contacts.iter().any(|&(contact, _)| contact == Contact::Same);
    (item.kind, those(&|contact, _| contact == Contact::Same || !is_settled))
}

fn is_welded(a: Vec3, b: Vec3) -> bool {
    f64::from(a.distance(b)) <= WELD
}

/// Whether welding leaves the triangle without area, so that Tool drops it.
fn collapses([a, b, c]: [Vec3; 3]) -> bool {
    is_welded(a, b) || is_welded(b, c) || is_welded(c, a)
}

/// Those of the triangles under one line that cross another: each has corners on both sides of the other.
fn crossing(triangles: &[u32], level: &Level) -> Vec<u32> {
    /// More than this on one line are copies of each other, and say nothing new.
    const MOST: usize = 32;
    let triangles = &triangles[..triangles.len().min(MOST)];
    let corners = |triangle| level.corners(triangle).map(|corner| corner.as_dvec3());
    let passes_through = |triangle: [DVec3; 3], plane| {
        let heights = triangle.map(|corner| height_over(plane, corner));
        heights.iter().any(|&height| height > THROUGH) && heights.iter().any(|&height| height < -THROUGH)
    };
    let cross = |a: u32, b: u32| passes_through(corners(a), corners(b)) && passes_through(corners(b), corners(a));
    triangles.iter().copied().filter(|&first| triangles.iter().any(|&second| cross(first, second))).collect()
}
