//! Turns blocks into items: one for each thing that Tool complains of, however often it does so.

use glam::Vec3;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::blocks::{Blocks, kind_by_colors};
use crate::halo::item::{Element, Item, Shape, points_of};
use crate::halo::kind::{Kind, KindName};
use crate::parallel;
use crate::scene::Bounds;

/// Tool draws a box as six blocks of one quad each.
const BOX_BLOCKS: usize = 6;

pub(in crate::halo) fn into_items(Blocks(mut items): Blocks) -> Vec<Item> {
    join_boxes(&mut items);
    let fingerprints = parallel::map(&items, 4096, fingerprint);
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), FxBuildHasher);
    for (item, fingerprint) in items.iter_mut().zip(fingerprints) {
        if !seen.insert(fingerprint) {
            item.elements.clear();
        }
    }
    items.retain(|item| !item.elements.is_empty());
    items
}

/// A number that is the same for items with the same name, colours and set of points.
fn fingerprint(item: &Item) -> u128 {
    let drawn = item.elements.iter().filter(|element| element.shape != Shape::BoxSide);
    let points = points_of(&item.elements).map(|point| point.extend(2.0).to_array());
    let mut parts: SmallVec<[[u32; 4]; 8]> =
        points.chain(drawn.map(|element| element.color)).map(|part| part.map(f32::to_bits)).collect();
    parts.sort_unstable();
    parts.dedup();
    xxh3_128_with_seed(bytemuck::cast_slice(&parts), xxh3_64(item.kind.as_bytes()) ^ u64::from(item.is_line()))
}

/// Makes one item of the six blocks of each box, and gives a see-through box to the item that follows and lies in it.
fn join_boxes(items: &mut Vec<Item>) {
    let mut at = 0;
    let mut see_through_box = None;
    while at < items.len() {
        let is_box = starts_with_box(&items[at..]);
        if is_box {
            for side in 1..BOX_BLOCKS {
                let quad = std::mem::take(&mut items[at + side].elements);
                items[at].elements.extend(quad);
            }
            // A box on its own marks a point, which is nearer to a line than to a face, if its colour has such a kind.
            let as_line = kind_by_colors(&items[at].elements, Shape::Line);
            if as_line.variant != Kind::Unknown {
                items[at].kind = KindName::of(as_line);
            }
        }
        let around = see_through_box.take().filter(|&before: &usize| surrounds(&items[before], &items[at]));
        if let Some(before) = around {
            let sides = std::mem::take(&mut items[before].elements);
            items[at].elements.extend(sides.into_iter().map(|side| Element { shape: Shape::BoxSide, ..side }));
        } else if is_box && items[at].elements[0].color[3] < 1.0 {
            see_through_box = Some(at);
        }
        at += if is_box { BOX_BLOCKS } else { 1 };
    }
    items.retain(|item| !item.elements.is_empty());
}

fn surrounds(outer: &Item, inner: &Item) -> bool {
    Bounds::around(points_of(&outer.elements)).is_some_and(|Bounds { min, max }| {
        let slack = 0.01 + 1e-6 * min.abs().max(max.abs());
        points_of(&inner.elements).all(|point| point.cmpge(min - slack).all() && point.cmple(max + slack).all())
    })
}

/// Whether the first items are quads of one colour on the six sides of a box.
fn starts_with_box(items: &[Item]) -> bool {
    let Some(sides) = items.first_chunk::<BOX_BLOCKS>() else { return false };
    let is_quad = |item: &Item| match &item.elements[..] {
        [quad] => quad.points().len() == 4 && quad.color == sides[0].elements[0].color && item.kind.is_halo1(),
        _ => false,
    };
    if !sides.iter().all(is_quad) {
        return false;
    }
    let Some(whole) = Bounds::around(sides.iter().flat_map(|side| points_of(&side.elements))) else { return false };
    let has_side = |axis: usize, corner: Vec3| {
        let mut wanted = whole;
        (wanted.min[axis], wanted.max[axis]) = (corner[axis], corner[axis]);
        sides.iter().any(|side| Bounds::around(points_of(&side.elements)) == Some(wanted))
    };
    (0..3).all(|axis| has_side(axis, whole.min) && has_side(axis, whole.max))
}
