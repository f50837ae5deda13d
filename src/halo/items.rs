//! Turns blocks into items: one for each thing that Tool complains of, however often it does so.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::blocks::{Block, Element};
use super::kinds::{self, Hue, Kind};
use crate::scene::Bounds;

/// Tool draws a box as six blocks of one quad each.
const BOX_BLOCKS: usize = 6;

/// One line segment, or the faces of one block.
pub(super) struct Item {
    pub kind: &'static Kind,
    /// The name that Tool gave, which then is the kind's.
    pub name: Option<Arc<str>>,
    pub is_line: bool,
    pub elements: Vec<Element>,
    /// The sides of any box that Tool drew around it.
    pub frame: Vec<Element>,
    /// The triangles of the source that it lies on.
    pub triangles: Vec<u32>,
}

impl Item {
    fn new(name: Option<Arc<str>>, is_line: bool, elements: Vec<Element>) -> Self {
        let kind = name.as_deref().map_or_else(|| kind_of(&elements, is_line), kinds::by_name);
        Self { kind, name, is_line, elements, frame: Vec::new(), triangles: Vec::new() }
    }

    pub fn kind_name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.kind.name)
    }

    /// The same for items that mean the same, though a later Tool may number each in its name.
    pub fn family(&self) -> &str {
        if self.kind.name == "unknown" { self.kind_name() } else { self.kind.name }
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        points_of(&self.elements)
    }

    /// The same for items with the same name, colours and set of points.
    fn fingerprint(&self, scratch: &mut Vec<[u32; 4]>) -> u128 {
        scratch.clear();
        scratch.extend(self.points().map(|point| point.extend(2.0).to_array().map(f32::to_bits)));
        scratch.extend(self.elements.iter().map(|element| element.color.to_array().map(f32::to_bits)));
        scratch.sort_unstable();
        scratch.dedup();
        let mut seed = rustc_hash::FxHasher::default();
        (&self.name, self.is_line).hash(&mut seed);
        xxhash_rust::xxh3::xxh3_128_with_seed(bytemuck::cast_slice(scratch), seed.finish())
    }
}

fn points_of(elements: &[Element]) -> impl Iterator<Item = Vec3> {
    elements.iter().flat_map(|element| &element.points).copied()
}

fn kind_of(elements: &[Element], are_lines: bool) -> &'static Kind {
    kinds::by_hues(elements.iter().map(|element| Hue::of(element.color.truncate())), are_lines)
}

pub(super) fn from_blocks(blocks: Vec<Block>) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::with_capacity(blocks.len());
    let mut blocks = blocks.into_iter();
    let mut open_box: Option<Item> = None;
    loop {
        let first = items.len();
        if is_box(blocks.as_slice()) {
            let sides: Vec<_> = blocks.by_ref().take(BOX_BLOCKS).flat_map(|block| block.elements).collect();
            // A box on its own marks a point, which is nearer to a line than to a face, if its colour has such a kind.
            let as_line = kind_of(&sides, true);
            let mut item = Item::new(None, false, sides);
            item.kind = if as_line.name == "unknown" { item.kind } else { as_line };
            let is_frame = item.elements[0].color.w < 1.0;
            items.push(item);
            frame_with(open_box.take(), &mut items, first);
            open_box = items.pop_if(|item| is_frame && item.frame.is_empty());
        } else if let Some(Block { name, are_lines, elements }) = blocks.next() {
            match are_lines && elements.len() > 1 {
                true => items.extend(elements.into_iter().map(|segment| Item::new(name.clone(), true, vec![segment]))),
                false => items.push(Item::new(name, are_lines, elements)),
            }
            frame_with(open_box.take(), &mut items, first);
        } else {
            items.extend(open_box);
            break;
        }
    }
    let (mut seen, mut scratch) = (FxHashSet::with_capacity_and_hasher(items.len(), Default::default()), Vec::new());
    items.retain(|item| seen.insert(item.fingerprint(&mut scratch)));
    items
}

/// Gives a see-through box to the item at `index` if it surrounds that. Otherwise the box is an item itself.
fn frame_with(open_box: Option<Item>, items: &mut Vec<Item>, index: usize) {
    let Some(frame) = open_box else { return };
    let surrounds = Bounds::around(frame.points()).is_some_and(|Bounds { min, max }| {
        let slack = 0.01 + 1e-6 * min.abs().max(max.abs());
        items[index].points().all(|point| point.cmpge(min - slack).all() && point.cmple(max + slack).all())
    });
    if surrounds {
        items[index].frame = frame.elements;
    } else {
        items.insert(index, frame);
    }
}

/// Whether the next blocks are quads of one colour on the six sides of a box.
fn is_box(blocks: &[Block]) -> bool {
    let Some(sides) = blocks.first_chunk::<BOX_BLOCKS>() else { return false };
    let is_quad = |block: &Block| {
        !block.are_lines
            && block.name.is_none()
            && matches!(&block.elements[..], [quad] if quad.points.len() == 4 && quad.color == sides[0].elements[0].color)
    };
    if !sides.iter().all(is_quad) {
        return false;
    }
    let bounds = |blocks: &[Block]| Bounds::around(blocks.iter().flat_map(|block| points_of(&block.elements)));
    let Some(whole) = bounds(sides) else { return false };
    let side = |axis: usize, level: Vec3| {
        let mut side = whole;
        (side.min[axis], side.max[axis]) = (level[axis], level[axis]);
        Some(side)
    };
    (0..3)
        .flat_map(|axis| [side(axis, whole.min), side(axis, whole.max)])
        .all(|side| sides.chunks(1).any(|quad| bounds(quad) == side))
}
