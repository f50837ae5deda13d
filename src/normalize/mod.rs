//! Syntax tree to scene: traversal state, transforms, bindings, DEF/USE, PROTO and inlines.
//!
//! `vrml1` and `vrml2` read their own nodes and fields, and hand everything else to the code that they share:
//! `geometry` makes shapes, side by side by way of the `queue`, `paint` gives them materials, `objects` collects them,
//! and `settle` finishes the scene.

mod files;
mod fixtures;
mod geometry;
mod lists;
mod objects;
mod paint;
mod queue;
mod settle;
mod shapes;
mod skipped;
mod textures;
mod values;
mod vrml1;
mod vrml2;

use glam::DMat3;
use rustc_hash::FxHashMap;

use self::files::{Files, Storage};
use self::lists::Lists;
use self::objects::{ObjectId, Objects};
use self::queue::Queue;
use self::textures::Textures;
use crate::limits::Limits;
use crate::report::{Error, ErrorCode, Place, Result, WarningCode, Warnings};
use crate::resolve::{Reference, Resolver};
use crate::scene::Scene;
use crate::syntax::{Document, Node, NodeId, Version};

/// The traversal recurses as deeply as the file nests, which the caller's own stack may not allow.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;

/// Builds the scene that `document` draws, with `axes` applied to all of it, and lists the files that it refers to.
pub(crate) fn normalize(
    document: &Document,
    axes: DMat3,
    resolver: Resolver,
    limits: &Limits,
    warnings: &mut Warnings,
) -> Result<(Scene, Vec<Reference>)> {
    stacker::grow(STACK_BYTES_PER_LEVEL * (limits.nesting + 32), || {
        let texts = Storage::default();
        let arenas = Default::default();
        let mut normalizer = Normalizer::new(Files::new(resolver, &texts), &arenas, limits, warnings);
        normalizer.greet(document)?;
        normalizer.files.enter_root(document);
        let traversed = normalizer.draw_document(document, vrml1::Style::default());
        // An error in a shape that still waits comes earlier in the file.
        normalizer.catch_up().and(traversed)?;

        let Normalizer { files, objects, textures, warnings, lost, .. } = normalizer;
        let references = files.into_resolver().finish()?;
        if objects.drawn() == 0 {
            if let Some(cause) = lost {
                return Err(cause);
            }
            warnings.add(WarningCode::Empty, "the file holds nothing to draw", None);
        }
        Ok((settle::settle(objects.finish(), textures.into_images(), axes)?, references))
    })
}

/// What lives until the scene is built, and refers to the text of the files.
#[derive(Default)]
struct Arenas<'a> {
    documents: typed_arena::Arena<Document<'a>>,
    scopes: typed_arena::Arena<vrml2::Arguments<'a>>,
}

/// One conversion in progress.
struct Normalizer<'a, 'w> {
    limits: &'a Limits,
    warnings: &'w mut Warnings,
    arenas: &'a Arenas<'a>,
    files: Files<'a>,
    lists: Lists<'a>,
    textures: Textures,
    glyphs: geometry::text::Glyphs,
    objects: Objects,
    queue: Queue<'a, 'w>,
    vrml1: vrml1::Memory<'a>,
    vrml2: vrml2::Memory<'a>,
    inlined: FxHashMap<(usize, vrml1::Style<'a>), ObjectId>,
    /// The nodes being traversed, outermost first.
    path: Vec<NodeId>,
    /// How often something that might have been drawn was not.
    losses: usize,
    /// The error to give if nothing is drawn, once something that might have been is lost.
    lost: Option<Error>,
}

impl<'a, 'w> Normalizer<'a, 'w> {
    fn new(files: Files<'a>, arenas: &'a Arenas<'a>, limits: &'a Limits, warnings: &'w mut Warnings) -> Self {
        Self {
            limits,
            warnings,
            arenas,
            files,
            lists: Lists::default(),
            textures: Textures::default(),
            glyphs: Default::default(),
            objects: Objects::new(limits),
            queue: Queue::default(),
            vrml1: Default::default(),
            vrml2: Default::default(),
            inlined: Default::default(),
            path: Vec::new(),
            losses: 0,
            lost: None,
        }
    }

    fn draw_document(&mut self, document: &'a Document<'a>, style: vrml1::Style<'a>) -> Result<()> {
        match document.version {
            Version::Vrml1 => self.draw_vrml1(document, style),
            Version::Vrml2 => self.draw_vrml2(document),
        }
    }

    /// Runs `traverse` inside `node`, unless that would close a cycle.
    fn inside<T>(&mut self, node: Node, traverse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if node.is_shared() && self.path.contains(&node.id()) {
            self.cut_cycle("a node contains itself through USE", node.place());
            return Ok(None);
        }
        if self.path.len() >= self.limits.nesting {
            return Err(objects::too_deep(self.limits.nesting).at(node.place()));
        }
        self.path.push(node.id());
        let result = traverse(self)?;
        self.path.pop();
        Ok(Some(result))
    }

    fn cut_cycle(&mut self, what: &str, place: Place) {
        self.lose(WarningCode::Cycle, format!("{what}; the repeat was left out"), place);
    }

    /// Draws the first level of detail that is not wholly lost, as one is that only leads back to the LOD itself.
    fn draw_best_level<T>(
        &mut self,
        levels: impl IntoIterator<Item = T>,
        mut draw: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.catch_up()?;
        for level in levels {
            let (drawn, losses) = (self.objects.drawn(), self.losses);
            draw(self, level)?;
            self.catch_up()?;
            if self.objects.drawn() > drawn || self.losses == losses {
                break;
            }
        }
        Ok(())
    }

    fn warn(&mut self, code: WarningCode, message: impl AsRef<str>, place: Place) {
        self.warnings.add(code, message, Some(place));
    }

    /// Warns of something that might have been drawn.
    fn lose(&mut self, code: WarningCode, message: impl AsRef<str>, place: Place) {
        self.note_loss(message.as_ref(), place);
        self.warn(code, message, place);
    }

    fn note_loss(&mut self, cause: &str, place: Place) {
        let error = || Error::new(ErrorCode::NothingLeft, format!("nothing is left to convert: {cause}")).at(place);
        self.losses += 1;
        self.lost.get_or_insert_with(error);
    }
}
