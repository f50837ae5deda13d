//! The other VRML files that a model draws on: inlines and external prototypes.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use glam::DAffine3;
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::{Normalizer, vrml1};
use crate::input;
use crate::report::{Error, ErrorCode, Place, Result, WarningCode, quote};
use crate::resolve::{Resolver, Unresolved};
use crate::syntax::{self, Document, Version};

/// Owns the name and text of each file that was opened.
pub(super) type Storage = Arena<(PathBuf, String)>;

pub(super) struct Files<'a> {
    resolver: Resolver,
    storage: &'a Storage,
    parsed: FxHashMap<PathBuf, &'a Document<'a>>,
    /// The files being drawn, outermost first.
    open: Vec<&'a Document<'a>>,
}

impl<'a> Files<'a> {
    pub fn new(resolver: Resolver, storage: &'a Storage) -> Self {
        Self { resolver, storage, parsed: FxHashMap::default(), open: Vec::new() }
    }

    pub fn enter_root(&mut self, document: &'a Document<'a>) {
        self.parsed.extend(document.file.and_then(|file| file.canonicalize().ok()).map(|path| (path, document)));
        self.open.push(document);
    }

    /// Finds a file that the text at `place` names.
    pub fn resolve(&mut self, name: &str, place: Place) -> std::result::Result<PathBuf, Unresolved> {
        self.resolver.resolve(name, place.file)
    }

    pub fn read(&mut self, path: &Path, limits: &crate::Limits) -> Result<Vec<u8>> {
        self.resolver.read(path, limits)
    }

    pub fn into_resolver(self) -> Resolver {
        self.resolver
    }
}

impl<'a> Normalizer<'a, '_> {
    /// Reports what is wrong with a file as a whole. Each file is greeted once.
    pub(super) fn greet(&mut self, document: &'a Document<'a>) -> Result<()> {
        if let Some(error) = &document.cut_off {
            return Err(error.clone());
        }
        self.objects.allow_copies_for(document.text);
        if !document.has_header {
            let start = Place { file: document.file, text: document.text, offset: 0 };
            self.warn(WarningCode::NoHeader, format!("no header; read as {}", document.version), start);
        }
        for (name, place) in document.undefined_names() {
            self.lose(WarningCode::UndefinedName, format!("USE {} has no DEF before it", quote(name)), place);
        }
        self.note_animation(None, document.routes());
        Ok(())
    }

    /// Draws the first of `urls` that can be read. A VRML 1.0 file inherits `style`.
    pub(super) fn inline(
        &mut self,
        urls: &[Cow<str>],
        place: Place,
        at: DAffine3,
        style: vrml1::Style<'a>,
    ) -> Result<()> {
        let Some((document, _)) = self.open_first("inline", urls, place)? else { return Ok(()) };
        if self.files.open.iter().any(|&open| std::ptr::eq(open, document)) {
            self.cut_cycle("a file inlines itself", place);
            return Ok(());
        }
        let style = if document.version == Version::Vrml1 { style } else { Default::default() };
        let key = (std::ptr::from_ref(document).addr(), style);
        if let Some(&object) = self.inlined.get(&key) {
            return self.place_again(object, at);
        }
        if self.files.open.len() > self.limits.inline_depth {
            return Err(Error::limit("files inlined in one another", self.limits.inline_depth).at(place));
        }
        self.files.open.push(document);
        self.open_object(document.file.and_then(Path::file_stem).map(|stem| stem.to_string_lossy()))?;
        self.draw_document(document, style)?;
        let object = self.close_object(key.0, at)?;
        self.files.open.pop();
        self.inlined.insert(key, object);
        Ok(())
    }

    /// The first of `urls` that is a VRML file, with what follows the `#` in its name.
    pub(super) fn open_first<'u>(
        &mut self,
        role: &str,
        urls: &'u [Cow<str>],
        place: Place,
    ) -> Result<Option<(&'a Document<'a>, &'u str)>> {
        let mut first_failure = None;
        for url in urls.iter().filter(|url| !url.trim().is_empty()) {
            let (name, fragment) = url.rsplit_once('#').unwrap_or((url, ""));
            // A `#` may also be part of a file's name.
            let found = self.files.resolve(name, place).or_else(|_| self.files.resolve(url, place));
            let reason = match found.map(|path| self.open(path)) {
                Ok(Ok(document)) => return Ok(Some((document, fragment))),
                Ok(Err(error)) if error.code() == ErrorCode::NotVrml => "is not a VRML file",
                Ok(Err(error)) => return Err(error),
                Err(unresolved) => unresolved.reason_for(url),
            };
            first_failure.get_or_insert_with(|| format!("the {role} {} {reason}", quote(url)));
        }
        if let Some(message) = first_failure {
            self.lose(WarningCode::MissingFile, message, place);
        }
        Ok(None)
    }

    fn open(&mut self, path: PathBuf) -> Result<&'a Document<'a>> {
        if let Some(document) = self.files.parsed.get(&path) {
            return Ok(document);
        }
        let bytes = self.files.read(&path, self.limits)?;
        let text = input::decode(&input::unpack(bytes.into(), self.limits)?).into_owned();
        let (file, text) = &*self.files.storage.alloc((path.clone(), text));
        let document = &*self.arenas.documents.alloc(syntax::parse(text, Some(file), self.limits)?);
        self.files.parsed.insert(path, document);
        self.greet(document)?;
        Ok(document)
    }
}
