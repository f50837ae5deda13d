//! Walks the syntax tree, and tells the scene builder what it finds.
//!
//! `vrml1` and `vrml2` each have a reader, and a table of their nodes. What they share is in the `context`: the builder,
//! warnings, limits, referenced files and textures.

mod broken;
mod context;
mod diagnostics;
mod files;
mod images;
mod lists;
mod scope;
mod table;
mod text;
mod textures;
mod values;
mod viewing;
mod vrml1;
mod vrml2;

use glam::{DAffine3, DMat3};

use self::broken::{BrokenFiles, ErrorsByFile};
use self::context::{Arenas, Context};
use self::files::Texts;
use crate::limits::with_room_on_stack;
use crate::options::Options;
use crate::parallel;
use crate::report::{ErrorCode, Place, Result, Warning};
use crate::resolve::Resolver;
use crate::scene::Scene;
use crate::syntax::{Document, Node, Version};

/// Builds the scene that `document` draws, with `axes` applied to all of it. The warnings are in the file's order.
pub(crate) fn normalize(
    document: &Document,
    axes: DMat3,
    resolver: &mut Resolver,
    options: &Options,
) -> Result<(Scene, Vec<Warning>)> {
    let mut broken = ErrorsByFile::new();
    let mut walk_sound_files = |draws_unused_nodes| loop {
        let files = BrokenFiles::new(document.file, &broken);
        let walked = walk(document, axes, resolver, options, &files, draws_unused_nodes);
        if let Err(error) = &walked {
            _ = files.absorb(error.clone());
        }
        let found = files.into_found();
        if found.is_empty() {
            return walked;
        }
        broken.extend(found);
    };
    let as_standard = walk_sound_files(false);
    let draws_nothing = match &as_standard {
        Ok((scene, _)) => scene.meshes.is_empty(),
        Err(error) => error.code() == ErrorCode::NothingLeft,
    };
    if !draws_nothing {
        return as_standard;
    }
    match walk_sound_files(true) {
        Ok((scene, warnings)) if !scene.meshes.is_empty() => Ok((scene, warnings)),
        // The file's only shapes are broken, which says more than that it draws nothing.
        Err(error) if error.code() == ErrorCode::Syntax => Err(error),
        _ => as_standard,
    }
}

/// Whether a file has X3D's UNIT statement for lengths, or Inventor's Units node.
pub(crate) fn names_unit<'a>(document: &'a Document<'a>) -> bool {
    document.length_unit().is_some() || document.roots().flat_map(Node::descendants).any(vrml1::sets_unit)
}

fn walk(
    document: &Document,
    axes: DMat3,
    resolver: &mut Resolver,
    options: &Options,
    broken: &BrokenFiles,
    draws_unused_nodes: bool,
) -> Result<(Scene, Vec<Warning>)> {
    with_room_on_stack(|| {
        let texts = Texts::default();
        let arenas = Arenas::default();
        parallel::scope(|scope| {
            let start = Place { file: document.file, text: document.text, offset: 0 };
            let mut context = Context::new(scope, &texts, &arenas, resolver, options, broken, start);
            context.draws_unused_nodes = draws_unused_nodes;
            let walked = context.start(document).and_then(|()| match document.version {
                Version::Vrml1 => vrml1::read(&mut context, &mut document.roots(), DAffine3::IDENTITY).map(drop),
                Version::Vrml2 => vrml2::Reader::new(vrml1::FOR_VRML2).read_document(&mut context, document),
            });
            context.finish(walked, axes)
        })
    })
}
