//! Applies the rules of Halo 1's Tool to a level, and gives the items that Tool would draw.

mod outside;
mod planes;

use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;

use super::item::{Element, Hue, Item, Site};
use super::kind::{self, Kind, KindInfo};
use super::level::SourceKind;
use super::welded::{Clash, Triangle, WeldedLevel};
use crate::parallel;
use crate::report::{Error, Result};

/// No coordinate may be farther from the origin than this.
pub(super) const RANGE: f32 = 150_000.0;

/// Every face can cross every other, so a check stops past this many pairs.
const MOST_CLASHES: usize = 1_000_000;

/// Most of a level may be out of range, and this many of those faces are enough to show where.
const MOST_DRAWN: usize = 1000;

/// The items, and notes on what the check could not tell.
pub(super) fn check(level: &WeldedLevel) -> Result<(Vec<Item>, Vec<String>)> {
    let mut items = Vec::new();
    let mut notes = Vec::new();
    for (kind, site) in level.edges.iter().filter_map(|sides| level.edge_fault(sides)) {
        items.push(Item::found(kind, Element::line(level.positions(site.edges[0]), Hue::Red), site));
    }
    let triangles = parallel::map(level.face_numbers(), 4096, |face| level.triangle(face));
    let (clashes, coplanar) =
        parallel::join(|| clashes(level, &triangles), || planes::nearly_coplanar(level, &triangles));
    items.extend(clashes?);
    let has_clear_inside = items.iter().all(|item| item.kind.variant() == Kind::OverlappingSurfaces);

    let too_far: Vec<_> = level.face_numbers().filter(|&face| is_out_of_range(face, level)).collect();
    if !too_far.is_empty() {
        let drawn = too_far.iter().step_by(too_far.len().div_ceil(MOST_DRAWN)).map(|&face| (face, Hue::Red));
        let item = on_faces(&kind::OUT_OF_RANGE, &drawn.collect::<Vec<_>>(), level);
        items.push(Item { site: Some(Box::new(Site::on(too_far))), ..item });
    }
    for face in level.face_numbers().filter(|&face| level.face(face).collapses()) {
        items.push(on_faces(&kind::DEGENERATE_TRIANGLE, &[(face, Hue::Red)], level));
    }
    for [a, b] in coplanar {
        items.push(on_faces(&kind::NEARLY_COPLANAR, &[(a, Hue::Green), (b, Hue::Red)], level));
    }
    if level.kind == SourceKind::Level {
        if level.edges.iter().next().is_none() {
            notes.push("No face seals this level: every material has a symbol that frees it from the sealed world.");
        } else if has_clear_inside {
            let outside = outside::faces_outside(level);
            if 2 * outside.len() > level.face_numbers().len() {
                notes.push("Most faces are outside the level. They must face into the playable space, so flip them.");
            }
            items.extend(outside.into_iter().map(|face| on_faces(&kind::CLIPPED_SURFACE, &[(face, Hue::Cyan)], level)));
        } else {
            notes.push("Faces outside the level are looked for once it is sealed and nothing crosses.");
        }
    }
    notes.push("The check cannot foresee problems with portals, fog planes or UVs, so Tool may still find some.");
    Ok((items, notes.into_iter().map(str::to_owned).collect()))
}

pub(super) fn is_out_of_range(face: u32, level: &WeldedLevel) -> bool {
    level.source.corners(face).iter().any(|corner| corner.abs().max_element() > RANGE)
}

fn on_faces(kind: &'static KindInfo, faces: &[(u32, Hue)], level: &WeldedLevel) -> Item {
    let element = |&(face, hue): &(u32, Hue)| Element::triangle(level.source.corners(face), hue);
    let mut item = Item::found(kind, element(&faces[0]), Site::on(faces.iter().map(|&(face, _)| face).collect()));
    item.elements.extend(faces[1..].iter().map(element));
    item
}

/// An item for each pair of collidable faces that cross, or that overlap and face the same way.
fn clashes(level: &WeldedLevel, triangles: &[Triangle]) -> Result<Vec<Item>> {
    let clashes_of = |face: u32| {
        let own = level.face(face);
        let mut items = Vec::new();
        level.tree.visit_partners(face, level.source.corners(face), own.vertices, &triangles[face as usize], |other| {
            if !level.face(other).is_collidable() || level.face(other).group != own.group {
                return;
            }
            let pair = [face.min(other), face.max(other)];
            match triangles[pair[0] as usize].clash(&triangles[pair[1] as usize]) {
                Some(Clash::Crossing(ends)) => {
                    let line = Element::line(ends.map(|end| end.as_vec3()), Hue::Red);
                    items.push(Item::found(&kind::INTERSECTING_TRIANGLES, line, Site::on(pair.into())));
                }
                Some(Clash::Overlap) => {
                    items.push(on_faces(&kind::OVERLAPPING_SURFACES, &pair.map(|face| (face, Hue::Orange)), level))
                }
                None => {}
            }
        });
        items
    };
    let found = AtomicUsize::new(0);
    let within_limit = |face: u32| {
        if found.load(Ordering::Relaxed) > MOST_CLASHES {
            return None;
        }
        let items = clashes_of(face);
        (items.is_empty() || found.fetch_add(items.len(), Ordering::Relaxed) + items.len() <= MOST_CLASHES)
            .then_some(items)
    };
    let faces: Vec<_> = level.face_numbers().filter(|&face| level.face(face).is_collidable()).collect();
    let lists: Option<Vec<_>> = parallel::map(faces, 256, within_limit).into_iter().collect();
    let lists = lists.ok_or_else(|| Error::limit("pairs of faces that cross or overlap", MOST_CLASHES))?;
    // Two slivers may find each other more than once.
    let mut seen = FxHashSet::default();
    Ok(lists.into_iter().flatten().filter(|item| seen.insert([item.triangles()[0], item.triangles()[1]])).collect())
}
