//! Reads Tool's blocks into items.

use std::collections::hash_map::Entry;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::parts::{BlockNodes, has_tools_details};
use crate::halo::item::{Element, Hue, Item, Shape};
use crate::halo::kind::{self, KindInfo, KindName};
use crate::options::Profile;
use crate::parallel;
use crate::report::{Error, ErrorCode, Hint, Result, WarningCode, Warnings};
use crate::syntax::{Document, Node, Value, Version};

/// How many blocks one thread takes at a time.
const BLOCKS_AT_ONCE: usize = 1024;

/// One item for each line segment and each block of faces, with Tool's repeats and boxes still among them.
pub(crate) struct Blocks(pub(super) Vec<Item>);

/// What one thread read: the items, each root that it skipped with the reason, and the first error.
#[derive(Default)]
struct Batch<'a> {
    items: Vec<Item>,
    skipped: Vec<(Node<'a>, Skip)>,
    error: Option<Error>,
}

/// Tool writes the same few lists of colours and indices again and again, so each is decoded once.
#[derive(Default)]
struct KnownLists<'a> {
    colors: Known<'a, Vec3>,
    transparencies: Known<'a, f32>,
    indices: Known<'a, i32>,
}

const SHORT_LIST_BYTES: usize = 4 << 10;

/// Short lists by their text, and under `None` the latest long one.
#[derive(Default)]
struct Known<'a, T>(FxHashMap<Option<&'a str>, Vec<T>>);

impl<'a, T> Known<'a, T> {
    fn get(&mut self, value: Option<Value<'a>>, decode: fn(Value<'a>) -> Result<Vec<T>>) -> Result<&[T]> {
        let Some(value) = value else { return Ok(&[]) };
        let text = value.text_if_shorter_than(SHORT_LIST_BYTES);
        if text.is_none() {
            self.0.remove(&None);
        }
        Ok(match self.0.entry(text) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(decode(value)?),
        })
    }
}

/// Why a root was skipped.
#[derive(Clone, Copy, PartialEq)]
enum Skip {
    NotABlock,
    BadPoint,
}

impl Skip {
    fn message(self) -> &'static str {
        match self {
            Self::NotABlock => "a node is not one of Tool's blocks, and was skipped",
            Self::BadPoint => "a block has a point that is missing or is no number, and was skipped",
        }
    }
}

/// The blocks of a file that gets the Halo profile, or `None` for a plain model. Without a `profile`, the file decides.
pub(crate) fn read_blocks(
    document: &Document,
    profile: Option<Profile>,
    warnings: &mut Warnings,
) -> Result<Option<Blocks>> {
    if !profile.map_or_else(|| has_tools_details(document), |profile| profile == Profile::Halo) {
        return Ok(None);
    }
    let roots: Vec<_> = document.roots().collect();
    let pieces: Vec<_> = roots.chunks(BLOCKS_AT_ONCE).collect();
    let batches = parallel::map(pieces, 1, |roots| read_batch(roots, document.version));
    let strangers =
        batches.iter().flat_map(|batch| &batch.skipped).filter(|(_, reason)| *reason == Skip::NotABlock).count();
    if strangers > 0 && profile.is_none() && document.version == Version::Vrml1 {
        return Ok(None);
    }
    if strangers > 0 && strangers == roots.len() {
        return Err(Error::new(ErrorCode::NotHalo, "this is not an error file from Halo's Tool")
            .with_hint(Hint::PlainProfile)
            .at(roots[0].place()));
    }
    let mut items = Vec::with_capacity(roots.len());
    let mut skipped = Vec::new();
    for batch in batches {
        if let Some(error) = batch.error {
            return Err(error);
        }
        items.extend(batch.items);
        skipped.extend(batch.skipped);
    }
    for (root, reason) in skipped {
        warnings.add(WarningCode::BadBlock, reason.message(), Some(root.place()));
    }
    if document.cut_off.is_some() {
        let message = "the file is cut off, as when Tool crashes; its whole blocks were kept";
        warnings.add(WarningCode::Truncated, message, Some(document.end()));
    }
    Ok(Some(Blocks(items)))
}

fn read_batch<'a>(roots: &[Node<'a>], version: Version) -> Batch<'a> {
    let mut known = KnownLists::default();
    let mut batch = Batch { items: Vec::with_capacity(roots.len()), ..Batch::default() };
    for &root in roots {
        let Some(parts) = BlockNodes::of(root, version) else {
            batch.skipped.push((root, Skip::NotABlock));
            continue;
        };
        let elements = match read_elements(&parts, &mut known) {
            Ok(Some(elements)) => elements,
            Ok(None) => {
                batch.skipped.push((root, Skip::BadPoint));
                continue;
            }
            Err(error) => {
                // Locating an error takes a pass over the file, so the rest is only searched for other nodes.
                let strangers = roots.iter().filter(|&&root| BlockNodes::of(root, version).is_none());
                let skipped = strangers.map(|&root| (root, Skip::NotABlock)).collect();
                return Batch { items: Vec::new(), skipped, error: Some(error) };
            }
        };
        let given = parts.set.name().map(|name| KindName::named(&name));
        let item = |elements: SmallVec<[Element; 1]>| {
            let kind = given.clone().unwrap_or_else(|| KindName::of(kind_by_colors(&elements, elements[0].shape)));
            Item { kind, elements, site: None }
        };
        if elements[0].shape == Shape::Line && elements.len() > 1 {
            batch.items.extend(elements.into_iter().map(|line| item(smallvec![line])));
        } else {
            batch.items.push(item(elements));
        }
    }
    batch
}

/// The lines or faces of a block, of which there is at least one. A block that cannot be placed gives `None`.
fn read_elements<'a>(parts: &BlockNodes<'a>, known: &mut KnownLists<'a>) -> Result<Option<SmallVec<[Element; 1]>>> {
    let points: Vec<Vec3> = parts.points.map_or(Ok(Vec::new()), Value::vectors)?;
    let colors = known.colors.get(parts.colors, Value::vectors)?;
    let transparency = known.transparencies.get(parts.transparency, Value::vectors)?;
    let index = known.indices.get(parts.index, Value::numbers)?;
    let is_sound = points.iter().chain(colors).all(|numbers| numbers.is_finite())
        && transparency.iter().all(|number| number.is_finite())
        && index.iter().any(|&point| point >= 0)
        && index.iter().all(|&point| point < points.len() as i32);
    if !is_sound {
        return Ok(None);
    }
    let (shape, fewest) = if parts.set.kind() == "IndexedLineSet" { (Shape::Line, 2) } else { (Shape::Face, 3) };
    // Adding zero turns -0 into 0, so that equal points and colours have equal bits.
    let element = |number: usize, corners: &[i32]| {
        let slot = if parts.per_vertex == Some(true) { corners[0] as usize } else { number };
        let color = colors.get(slot).or(colors.last()).map_or(Vec3::splat(0.8), |&color| color);
        let alpha = 1.0 - transparency.get(slot).or(transparency.last()).unwrap_or(&0.0);
        // An element with too few corners is itself the error, so its last corner is repeated to keep it.
        let corner = |at: usize| points[corners[at.min(corners.len() - 1)] as usize] + 0.0;
        Element {
            corners: (0..corners.len().max(fewest)).map(corner).collect(),
            color: (color.extend(alpha).clamp(Vec4::ZERO, Vec4::ONE) + 0.0).into(),
            shape,
        }
    };
    let mut elements = SmallVec::new();
    for (number, corners) in index.split(|&point| point < 0).filter(|corners| !corners.is_empty()).enumerate() {
        let corners_each = if shape == Shape::Line { corners.len().min(2) } else { corners.len() };
        elements.extend(corners.windows(corners_each).map(|corners| element(number, corners)));
    }
    Ok(Some(elements))
}

/// The kind that Halo 1's Tool means by lines or faces of these elements' colours.
pub(super) fn kind_by_colors(elements: &[Element], shape: Shape) -> &'static KindInfo {
    let first = elements[0].hue();
    if elements[1..].iter().any(|element| element.hue() != first) {
        let is_red_and_green = elements.iter().all(|element| matches!(element.hue(), Some(Hue::Red | Hue::Green)));
        return if is_red_and_green && shape == Shape::Face { &kind::NEARLY_COPLANAR } else { &kind::UNKNOWN };
    }
    match (first, shape) {
        (Some(Hue::Red), Shape::Line) => &kind::BAD_EDGE,
        (Some(Hue::Magenta), Shape::Line) => &kind::UNEARTHED_EDGE,
        (Some(Hue::Pink), _) => &kind::T_JUNCTION,
        (Some(Hue::Red), Shape::Face) => &kind::DEGENERATE_TRIANGLE,
        (Some(Hue::Green), Shape::Face) => &kind::PORTAL_DIVIDES_NOTHING,
        (Some(Hue::Blue), Shape::Face) => &kind::DEGENERATE_UV,
        (Some(Hue::Yellow), Shape::Face) => &kind::LEAKY_PORTAL,
        (Some(Hue::Magenta), Shape::Face) => &kind::PORTAL_OUTSIDE_BSP,
        (Some(Hue::Cyan), Shape::Face) => &kind::CLIPPED_SURFACE,
        (Some(Hue::Orange), Shape::Face) => &kind::OVERLAPPING_SURFACES,
        (Some(Hue::Black), Shape::Face) => &kind::FOG_PLANES,
        _ => &kind::UNKNOWN,
    }
}
