//! The other files that a model draws on. Each VRML file among them is parsed once.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::diagnostics::Diagnostics;
use crate::input;
use crate::options::Options;
use crate::report::{Place, Result, WarningCode, quote};
use crate::resolve::{Resolver, Unresolved, folder_of};
use crate::syntax::{Document, Text};

/// Owns the name and text of each file that was parsed.
pub(super) type Texts = Arena<(PathBuf, Text)>;

/// How a file is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    /// At its path. If that is outside the asset root, the model fails.
    Needed,
    /// At its path, for something that the model can do without.
    Optional,
    /// Under shorter ends of its path, with a warning.
    Shortened,
}

impl Search {
    /// The order in which to try a list of URLs: no path is shortened until all have been tried as they are written.
    pub fn over<'u>(self, urls: &'u [Cow<str>]) -> impl Iterator<Item = (&'u str, Self)> {
        let written = urls.iter().map(Cow::as_ref).filter(|url| !url.trim().is_empty());
        [self, Self::Shortened].into_iter().flat_map(move |search| written.clone().map(move |url| (url, search)))
    }
}

pub(super) struct Files<'a, 's> {
    resolver: &'s mut Resolver,
    texts: &'a Texts,
    documents: &'a Arena<Document<'a>>,
    options: &'a Options,
    parsed: FxHashMap<PathBuf, &'a Document<'a>>,
    /// The input itself, which another file may lead back to.
    pub input: Option<&'a Document<'a>>,
    /// The file whose nodes are being walked.
    pub walked: Option<&'a Path>,
}

impl<'a, 's> Files<'a, 's> {
    pub fn new(
        resolver: &'s mut Resolver,
        texts: &'a Texts,
        documents: &'a Arena<Document<'a>>,
        options: &'a Options,
    ) -> Self {
        Self { resolver, texts, documents, options, parsed: FxHashMap::default(), input: None, walked: None }
    }

    /// Finds a file that the text at `place` names. A name in an external prototype is tried first beside the file that
    /// makes the instance, as section 4.5.3 of VRML97 has it.
    pub fn resolve(
        &mut self,
        name: &str,
        search: Search,
        place: Place,
        diagnostics: &mut Diagnostics,
    ) -> std::result::Result<PathBuf, Unresolved> {
        let is_beside_instance = self.walked != place.file && self.resolver.has(name, self.walked);
        let from = if is_beside_instance { self.walked } else { place.file };
        match search {
            Search::Needed => self.resolver.resolve(name, from),
            Search::Optional => self.resolver.resolve_optional(name, from),
            Search::Shortened => {
                let found = self.resolver.resolve_shortened(name, from).ok_or(Unresolved::Missing)?;
                let message =
                    format!("{} is not at that path, and {} was taken for it", quote(name), quote(&found.end));
                diagnostics.warn(WarningCode::Repaired, message, place);
                Ok(found.path)
            }
        }
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.resolver.read(path, &self.options.limits)
    }

    /// The VRML file at `path`, and whether this is the first call for it.
    pub fn parse(&mut self, path: PathBuf) -> Result<(&'a Document<'a>, bool)> {
        // Most models name no other file, so the input's own path is resolved only now.
        if self.parsed.is_empty() {
            self.parsed.extend(self.input.and_then(|input| Some((input.file?.canonicalize().ok()?, input))));
        }
        if let Some(document) = self.parsed.get(&path) {
            return Ok((document, false));
        }
        let limits = &self.options.limits;
        let text = input::text_of_bytes(&self.read(&path)?, self.options.encoding, limits)?;
        let (file, text) = &*self.texts.alloc((self.path_from_input(&path).unwrap_or_else(|| path.clone()), text));
        let document = &*self.documents.alloc(text.parse(Some(file), limits)?);
        self.parsed.insert(path, document);
        Ok((document, true))
    }

    /// The way to a file from the input's folder as it was given, so that messages name both alike.
    fn path_from_input(&self, file: &Path) -> Option<PathBuf> {
        let input = self.input?.file?;
        let mut path = input.parent()?.to_owned();
        for folder in folder_of(input).canonicalize().ok()?.ancestors() {
            if let Ok(rest) = file.strip_prefix(folder) {
                path.push(rest);
                break;
            }
            path.push("..");
        }
        // Assets need not lie on disk, and Windows goes up from a link without following it.
        (path.canonicalize().ok()? == file).then_some(path)
    }
}
