//! A parsed file, and a way to move about in its items.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use super::commas::Notation;
use super::dialect::{Dialect, Version};
use super::header::declared_x3d_version;
use super::items::{Item, Kind, Tree};
use super::leniency::Leniency;
use super::text::Text;
use crate::parallel;
use crate::report::{Error, Hint, Place, Warnings};

/// A parsed file.
pub(crate) struct Document<'a> {
    pub text: &'a str,
    pub file: Option<&'a Path>,
    pub version: Version,
    pub has_header: bool,
    /// The syntax error, if the text ends in the middle of a node.
    pub cut_off: Option<Error>,
    pub(super) dialect: Dialect,
    pub(super) x3d_version: Option<[u32; 2]>,
    pub(super) source: &'a Text,
    pub(super) tree: Tree<'a>,
    /// The first place where two numbers were found to touch, or `u32::MAX`. Any thread may decode numbers.
    touching_numbers: AtomicU32,
    /// Few files have a comma that raises the question.
    notation: OnceLock<Notation>,
}

impl<'a> Document<'a> {
    pub(super) fn new(
        source: &'a Text,
        file: Option<&'a Path>,
        dialect: Dialect,
        has_header: bool,
        cut_off: Option<Error>,
        tree: Tree<'a>,
    ) -> Self {
        let touching_numbers = AtomicU32::new(u32::MAX);
        let text = &source.string;
        Self {
            text,
            file,
            version: dialect.version(),
            has_header,
            cut_off,
            dialect,
            x3d_version: declared_x3d_version(text),
            source,
            tree,
            touching_numbers,
            notation: OnceLock::new(),
        }
    }

    /// How many nodes of each type are written, at any depth.
    pub fn node_counts(&self) -> BTreeMap<String, usize> {
        let count = |items: &[Item]| {
            let mut counts = FxHashMap::<&str, usize>::default();
            for node in items.iter().filter(|item| item.kind == Kind::Node) {
                *counts.entry(node.text(self.text)).or_default() += 1;
            }
            counts
        };
        let mut total = BTreeMap::new();
        let pieces: Vec<_> = self.tree.items.chunks(1 << 16).collect();
        for (kind, count) in parallel::flat_map(pieces, 1, count) {
            *total.entry(kind.to_owned()).or_default() += count;
        }
        total
    }

    /// The length of the file's text. [`text`](Self::text) is shorter if long lists were decoded as they were read.
    pub fn written_length(&self) -> usize {
        self.source.written_length
    }

    pub fn end(&self) -> Place<'a> {
        self.place(self.text.trim_end().len() as u32)
    }

    /// Each USE that has no DEF.
    pub fn undefined_names(&'a self) -> impl Iterator<Item = (&'a str, Place<'a>)> {
        self.tree.undefined.iter().map(|&index| self.at(index)).map(|name| (name.text(), name.place()))
    }

    /// How many ROUTEs are written, in prototypes too.
    pub fn routes(&self) -> usize {
        self.tree.routes.values().map(Vec::len).sum()
    }

    /// The length of the file's unit in metres, if X3D's UNIT statement names one.
    pub fn length_unit(&self) -> Option<f64> {
        self.tree.units.length
    }

    /// Warns of what was repaired in the syntax. Some of it shows only as values are read, so call this after that.
    pub fn warn_of_repairs(&self, warnings: &mut Warnings) {
        let mut warn = |leniency: Leniency, offset, count| {
            let (code, message) = leniency.warning();
            let place = Some(self.place(offset));
            if leniency == Leniency::InvalidText {
                warnings.add_with_hint(code, message, place, Hint::Encoding);
                warnings.add_counted(code, message, place, count - 1);
            } else {
                warnings.add_counted(code, message, place, count);
            }
        };
        for (leniency, occurrences) in self.tree.leniencies.in_file_order() {
            warn(leniency, occurrences.offset, occurrences.count);
        }
        match self.touching_numbers.load(Ordering::Relaxed) {
            u32::MAX => {}
            offset => warn(Leniency::NumbersTouch, offset, 1),
        }
    }

    pub(super) fn notation(&self) -> Notation {
        let values = self.tree.items.iter().filter(|item| matches!(item.kind, Kind::Numbers | Kind::NumberList));
        *self.notation.get_or_init(|| Notation::of(values.map(|item| item.text(self.text))))
    }

    pub(super) fn note_touching_numbers(&self, offset: u32) {
        self.touching_numbers.fetch_min(offset, Ordering::Relaxed);
    }

    pub(super) fn place(&self, offset: u32) -> Place<'a> {
        Place { file: self.file, text: self.text, offset: offset as usize }
    }

    pub(super) fn top_level(&'a self) -> Siblings<'a> {
        Siblings { next: self.at(0), end: self.tree.items.len() as u32 }
    }

    pub(super) fn at(&'a self, index: u32) -> Cursor<'a> {
        Cursor { document: self, index }
    }
}

/// Tells nodes, and values, apart across all the files of a conversion.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub usize);

/// An item, with the document that it is in.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub document: &'a Document<'a>,
    pub index: u32,
}

impl<'a> Cursor<'a> {
    pub fn item(self) -> &'a Item {
        &self.document.tree.items[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.item().kind
    }

    pub fn id(self) -> NodeId {
        NodeId(std::ptr::from_ref(self.item()).addr())
    }

    pub fn text(self) -> &'a str {
        self.item().text(self.document.text)
    }

    pub fn place(self) -> Place<'a> {
        self.document.place(self.item().start)
    }

    pub fn members(self) -> Siblings<'a> {
        Siblings { next: self.document.at(self.index + 1), end: self.after().index }
    }

    /// This item, and all the items inside it.
    pub fn descendants(self) -> impl Iterator<Item = Cursor<'a>> {
        (self.index..self.after().index).map(move |index| self.document.at(index))
    }

    /// The first item that is not part of this one.
    pub fn after(self) -> Self {
        self.document.at(self.item().after(self.index))
    }
}

/// The items directly inside another, without DEF names.
pub(super) struct Siblings<'a> {
    next: Cursor<'a>,
    end: u32,
}

impl<'a> Iterator for Siblings<'a> {
    type Item = Cursor<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cursor<'a>> {
        while self.next.index < self.end {
            let current = self.next;
            self.next = current.after();
            if current.kind() != Kind::Name {
                return Some(current);
            }
        }
        None
    }
}
