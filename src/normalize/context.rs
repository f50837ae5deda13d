//! What the readers of both versions share during one conversion, and the steps of the walk that they have in common.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::broken::BrokenFiles;
use super::diagnostics::Diagnostics;
use super::files::{Files, Search, Texts};
use super::lists::ListCache;
use super::scope::{Instance, Interface};
use super::table::Strings;
use super::text::Glyphs;
use super::textures::Textures;
use crate::build::{self, Appearance, LoadedTexture, ObjectId, SceneBuilder, ShapeId, ShapeJob, SourceId};
use crate::limits::with_room_on_stack;
use crate::mesh::Shape;
use crate::mesh::indexed::Flaws;
use crate::mesh::solids::Solid;
use crate::names;
use crate::options::{Options, Units};
use crate::parallel;
use crate::report::{Error, ErrorCode, Place, Result, Warning, WarningCode, quote};
use crate::resolve::{Resolver, Unresolved};
use crate::scene::{Clock, Environment, Geometry, ImageId, MAX_DEPTH, Scene, Topology};
use crate::syntax::{Document, Node, NodeId, Value};

/// What lives until the scene is built, and refers to the text of the files.
#[derive(Default)]
pub(super) struct Arenas<'a> {
    pub documents: Arena<Document<'a>>,
    pub interfaces: Arena<Interface<'a>>,
    pub instances: Arena<Instance<'a>>,
}

pub(super) struct Context<'a, 's> {
    pub options: &'a Options,
    pub arenas: &'a Arenas<'a>,
    pub builder: SceneBuilder<'a, 's>,
    pub diagnostics: Diagnostics,
    pub files: Files<'a, 's>,
    textures: Textures,
    pub lists: ListCache<'a>,
    pub glyphs: Glyphs,
    pub clocks: Vec<Clock>,
    pub environment: Environment,
    /// Whether any file has named its unit of length, so that the scene is known to be in metres.
    pub has_named_unit: bool,
    /// Whether to draw the nodes of prototypes that the standard leaves undrawn, because the file would else be empty.
    pub draws_unused_nodes: bool,
    /// The solids that have been defined, and whether their parts can have different materials.
    solids: FxHashMap<(Solid, bool), ShapeId>,
    /// The nodes being walked, outermost first.
    open_nodes: Vec<NodeId>,
    /// The files being walked, outermost first.
    open_files: Vec<&'a Document<'a>>,
    /// Every file that has been parsed.
    pub documents: Vec<&'a Document<'a>>,
    /// The files that could not be parsed, so that each is tried once.
    unreadable: FxHashMap<PathBuf, Error>,
    broken: &'a BrokenFiles<'a>,
}

impl<'a, 's> Context<'a, 's> {
    pub fn new(
        scope: &'s parallel::Scope<'a>,
        texts: &'a Texts,
        arenas: &'a Arenas<'a>,
        resolver: &'s mut Resolver,
        options: &'a Options,
        broken: &'a BrokenFiles<'a>,
        start: Place<'a>,
    ) -> Self {
        Self {
            options,
            arenas,
            builder: SceneBuilder::new(scope, start, &options.limits, options.split),
            diagnostics: Diagnostics::new(options.animation),
            files: Files::new(resolver, texts, &arenas.documents, options),
            textures: Textures::default(),
            lists: ListCache::default(),
            glyphs: Glyphs::default(),
            clocks: Vec::new(),
            environment: Environment::default(),
            has_named_unit: false,
            draws_unused_nodes: false,
            solids: FxHashMap::default(),
            open_nodes: Vec::new(),
            open_files: Vec::new(),
            documents: Vec::new(),
            unreadable: FxHashMap::default(),
            broken,
        }
    }

    /// Starts the walk at the input itself.
    pub fn start(&mut self, document: &'a Document<'a>) -> Result<()> {
        self.files.input = Some(document);
        self.enter_file(document);
        self.check_document(document)
    }

    /// Ends the walk, whose result is `walked`, and gives the scene with its warnings.
    pub fn finish(mut self, walked: Result<()>, axes: DMat3) -> Result<(Scene, Vec<Warning>)> {
        // An error in a shape that still waits comes earlier in the file than the walk's own.
        let drawn = self.flush()?;
        walked?;
        for document in &self.documents {
            self.diagnostics.warn_of_repairs(document);
        }
        let input = self.open_files[0];
        if drawn == 0 {
            self.diagnostics.report_empty(input)?;
        }
        let start = self.builder.start;
        let build::BuiltScene { scene, has_lost_motion } =
            self.builder.finish(axes * input.length_unit().unwrap_or(1.0))?;
        if has_lost_motion {
            let message = format!("objects that are nested about {MAX_DEPTH} deep or more were left at rest");
            self.diagnostics.warn(WarningCode::Animation, message, start);
        }
        let scene = Scene {
            name: input.file.map(|file| names::stem(file).to_string_lossy().into_owned()),
            images: self.textures.into_images(),
            clocks: self.clocks,
            environment: self.environment,
            is_in_metres: self.has_named_unit,
            ..scene
        };
        Ok((scene, self.diagnostics.into_warnings(input.file)))
    }

    /// Runs `walk` inside `node`. Gives `None` if that would close a cycle.
    pub fn inside<T>(&mut self, node: Node, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if node.is_shared() && self.open_nodes.contains(&node.id()) {
            self.diagnostics.cut_cycle("a node contains itself through USE", node.place());
            return Ok(None);
        }
        if self.open_nodes.len() >= self.options.limits.nesting {
            return Err(build::too_deep(self.options.limits.nesting).at(node.place()));
        }
        self.open_nodes.push(node.id());
        let result = with_room_on_stack(|| walk(self))?;
        self.open_nodes.pop();
        Ok(Some(result))
    }

    /// Draws the most detailed level of an LOD. If all of that level is lost, such as one that only leads back to the
    /// LOD itself, the next is tried.
    pub fn draw_best_level<T>(
        &mut self,
        levels: impl IntoIterator<Item = T>,
        mut draw: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let drawn = self.flush()?;
        for level in levels {
            let losses = self.diagnostics.loss_count();
            draw(self, level)?;
            if self.flush()? > drawn || self.diagnostics.loss_count() == losses {
                break;
            }
        }
        Ok(())
    }

    /// The file that an inline names, unless it cannot be read or is being walked already.
    pub fn find_inline(&mut self, urls: Strings<'a>, place: Place) -> Result<Option<&'a Document<'a>>> {
        let Some(document) = self.open_first("inline", urls, place, |document, _| Ok(document))? else {
            return Ok(None);
        };
        if self.open_files.iter().any(|&open| std::ptr::eq(open, document)) {
            self.diagnostics.cut_cycle("a file inlines itself", place);
            return Ok(None);
        }
        Ok(Some(document))
    }

    /// The matrix that places an inlined file, whose unit of length may be another than that of the file around it.
    pub fn inline_matrix(&self, document: &Document, at: DAffine3) -> DAffine3 {
        let outer_unit = self.open_files.last().and_then(|outer| outer.length_unit()).unwrap_or(self.assumed_unit());
        at * DAffine3::from_scale(DVec3::splat(document.length_unit().unwrap_or(self.assumed_unit()) / outer_unit))
    }

    /// The length in metres of the unit of a file that names none.
    pub fn assumed_unit(&self) -> f64 {
        self.options.units.map_or(1.0, Units::metres)
    }

    /// Makes an object, named after an inlined file, of all that `walk` draws.
    pub fn draw_inline(
        &mut self,
        document: &'a Document<'a>,
        at: DAffine3,
        place: Place,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<ObjectId> {
        if self.open_files.len() > self.options.limits.inline_depth {
            return Err(Error::limit("files inlined in one another", self.options.limits.inline_depth).at(place));
        }
        self.enter_file(document);
        self.builder.open(document.file.map(|file| names::stem(file).to_string_lossy()))?;
        let node_depth = self.open_nodes.len();
        let object_depth = self.builder.depth();
        if let Err(error) = with_room_on_stack(|| walk(self)) {
            self.broken.absorb(error)?;
            self.open_nodes.truncate(node_depth);
            while self.builder.depth() > object_depth {
                self.builder.close(SourceId::default(), DAffine3::IDENTITY)?;
            }
        }
        self.open_files.pop();
        self.files.walked = self.open_files.last().and_then(|outer| outer.file);
        self.builder.close(source_id_of_file(document), at)
    }

    /// What `pick` finds in the first of `urls` that is a VRML file and has it. `pick` gets what follows the `#` in the
    /// URL, and says what the file lacks. `role` says what the file is for.
    pub fn open_first<T>(
        &mut self,
        role: &str,
        urls: Strings<'a>,
        place: Place,
        pick: impl Fn(&'a Document<'a>, &str) -> std::result::Result<T, String>,
    ) -> Result<Option<T>> {
        let mut first_failure = None;
        let mut first_error = None;
        let mut is_outside_root = false;
        for (url, search) in Search::Needed.over(&urls.decode()?) {
            let (name, fragment) = url.rsplit_once('#').unwrap_or((url, ""));
            // A `#` may also be part of a file's name.
            let mut resolve = |name| self.files.resolve(name, search, place, &mut self.diagnostics);
            let found = resolve(name).or_else(|_| resolve(url));
            let reason = match found.map(|path| self.parse(path)) {
                Ok(Ok(document)) => match pick(document, fragment) {
                    Ok(picked) => return Ok(Some(picked)),
                    Err(lack) => lack,
                },
                Ok(Err(error)) if error.code() == ErrorCode::NotVrml => "is not a VRML file".into(),
                // The next URL may be the same model in a form that can be read.
                Ok(Err(error)) if matches!(error.code(), ErrorCode::Syntax | ErrorCode::Encoding | ErrorCode::Io) => {
                    let at = error.location().map(|at| format!("{at}: ")).unwrap_or_default();
                    first_error.get_or_insert_with(|| {
                        format!("the {role} {} was left out: {at}{}", quote(url), error.message())
                    });
                    continue;
                }
                Ok(Err(error)) => return Err(error),
                Err(unresolved) => {
                    is_outside_root |= unresolved == Unresolved::Outside;
                    unresolved.reason_for(url).into()
                }
            };
            first_failure.get_or_insert_with(|| format!("the {role} {} {reason}", quote(url)));
        }
        match (first_error, first_failure) {
            (Some(message), _) if !is_outside_root => {
                self.diagnostics.warn_dropped(WarningCode::BadFile, message, place)
            }
            // Whether a file outside the asset root fails the conversion is for the resolver to say.
            (_, Some(message)) if is_outside_root => self.diagnostics.warn(WarningCode::MissingFile, message, place),
            (_, Some(message)) => self.diagnostics.warn_dropped(WarningCode::MissingFile, message, place),
            (_, None) => {}
        }
        Ok(None)
    }

    /// A job that decodes lists to make a shape of about this many `corners`.
    pub fn shape_job(&self, corners: usize, make: impl FnOnce() -> Result<(Shape, Flaws)> + Send + 'a) -> ShapeJob<'a> {
        let broken = self.broken;
        let nothing = || (Geometry::new(Topology::Faces).into(), Flaws::default());
        ShapeJob::new(corners, move || make().or_else(|error| broken.absorb(error).map(|()| nothing())))
    }

    /// Draws a solid, scaled by `size`. Unless it is coloured `by_part`, all of it takes the first material.
    pub fn add_solid(
        &mut self,
        solid: Solid,
        size: Vec3,
        by_part: bool,
        appearance: Appearance,
        at: DAffine3,
        place: Place<'a>,
    ) -> Result<()> {
        let shape = match self.solids.get(&(solid, by_part)) {
            Some(&defined) => defined,
            None => {
                let segments = self.options.segments;
                let make = move || {
                    if by_part { solid.shape(segments) } else { Shape { slots: None, ..solid.shape(segments) } }
                };
                let defined = self.builder.define_shape(ShapeJob::flawless(0, make), place)?;
                self.solids.insert((solid, by_part), defined);
                defined
            }
        };
        self.builder.place_shape(shape, appearance, at, size)
    }

    /// Whether the walk is in a file that the input inlines.
    pub fn is_in_inline(&self) -> bool {
        self.open_files.len() > 1
    }

    /// The texture that a list of URLs names.
    pub fn load_texture(&mut self, urls: Strings) -> Result<Option<LoadedTexture>> {
        let Some(urls) = urls.0 else { return Ok(None) };
        self.textures.load_urls(urls, Search::Needed, &mut self.files, &mut self.diagnostics, &self.options.limits)
    }

    /// The image that a list of URLs names for the surroundings. It never fails the model by where or how large it is.
    pub fn load_picture(&mut self, urls: Strings) -> Result<Option<ImageId>> {
        let Some(urls) = urls.0 else { return Ok(None) };
        let limits = &self.options.limits;
        match self.textures.load_urls(urls, Search::Optional, &mut self.files, &mut self.diagnostics, limits) {
            Err(error) if error.code() == ErrorCode::Limit => {
                let message = format!("a picture was left out: {}", error.message());
                self.diagnostics.warn(WarningCode::BadTexture, message, urls.place());
                Ok(None)
            }
            loaded => Ok(loaded?.map(|loaded| loaded.texture.image)),
        }
    }

    /// The texture in an SFImage field.
    pub fn load_pixels(&mut self, pixels: Option<Value>) -> Result<Option<LoadedTexture>> {
        let Some(pixels) = pixels else { return Ok(None) };
        self.textures.load_pixels(pixels, &mut self.diagnostics, &self.options.limits)
    }

    fn enter_file(&mut self, document: &'a Document<'a>) {
        self.open_files.push(document);
        self.has_named_unit |= document.length_unit().is_some();
        self.files.walked = document.file;
    }

    fn parse(&mut self, path: PathBuf) -> Result<&'a Document<'a>> {
        if let Some(error) = self.unreadable.get(&path) {
            return Err(error.clone());
        }
        let parsed = self.files.parse(path.clone()).and_then(|(document, is_new)| {
            if is_new {
                if let Some(error) = document.file.and_then(|file| self.broken.error_in(file)) {
                    return Err(error.clone());
                }
                self.check_document(document)?;
            }
            Ok(document)
        });
        parsed.inspect_err(|error| _ = self.unreadable.insert(path, error.clone()))
    }

    /// Reports what is wrong with a file as a whole.
    fn check_document(&mut self, document: &'a Document<'a>) -> Result<()> {
        self.diagnostics.check_document(document)?;
        self.documents.push(document);
        self.builder.allow_for(document.written_length())
    }

    /// Brings the warnings up to date, and gives the triangles, segments and points so far.
    fn flush(&mut self) -> Result<u64> {
        let (drawn, flawed) = self.builder.flush()?;
        for shape in &flawed {
            self.diagnostics.report_flaws(shape);
        }
        Ok(drawn)
    }
}

pub(super) fn source_id_of(node: Node) -> SourceId {
    SourceId(node.id().0)
}

pub(super) fn source_id_of_file(document: &Document) -> SourceId {
    SourceId(std::ptr::from_ref(document).addr())
}

/// The name to keep on a material whose texture could not be read from any of its `urls`.
pub(super) fn missing_texture(urls: Strings) -> Result<Option<Arc<str>>> {
    let urls = urls.decode()?;
    let mut names = urls.iter().map(|url| url.trim()).filter(|url| !url.is_empty() && !url.starts_with("data:"));
    Ok(names.next().map(Arc::from))
}
