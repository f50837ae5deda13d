//! The pipeline from bytes to a scene, and the short way from there to files.

use std::io::{Read, Write};
use std::path::Path;

use crate::assets::{AssetFolder, Assets, MemoryAssets};
use crate::halo::{ErrorFile, Problem, Report};
use crate::input::{self, FileInfo};
use crate::normalize;
use crate::options::{Options, Profile, WriteOptions};
use crate::output::{self, Overwrite, Staged};
use crate::report::{Error, ErrorCode, Result, Warning};
use crate::resolve::{Reference, Resolver, folder_of};
use crate::scene::{CheckedScene, remove_lights};
use crate::syntax::{Document, Text};
use crate::write::{Animation, Format, animations};

/// A scene, with what was noticed while it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// What it draws.
    pub scene: CheckedScene,
    /// What was skipped or repaired.
    pub warnings: Vec<Warning>,
    /// Remarks that are no warnings, such as that the file's own unit was used.
    pub notes: Vec<String>,
    /// The other files that were looked for.
    pub references: Vec<Reference>,
    /// If the scene shows a Halo [`Report`], its problems, worst first.
    pub problems: Vec<Problem>,
    /// What it was read from.
    pub file: FileInfo,
}

impl Model {
    /// Reads a file, gzipped or not, and the files that it refers to.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.into_model(options)
    }

    /// Reads a file that is in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]>, options: &Options) -> Result<Self> {
        let text = input::text_of_bytes(bytes.as_ref(), options.encoding, &options.limits)?;
        Input::read(text, TextSource::Unnamed, assets_for(None, options)?, options)?.into_model(options)
    }

    /// Reads a stream, or a slice of bytes, and takes the files that it refers to from `assets`.
    ///
    /// The assets take the place of [`Options::asset_root`] and [`Options::allowed_files`].
    pub fn with_assets(reader: impl Read, assets: impl Assets + 'static, options: &Options) -> Result<Self> {
        Input::from_stream(reader, assets, options)?.into_model(options)
    }

    /// The animations that a glTF output has with the default options, in its order.
    pub fn animations(&self) -> Vec<Animation> {
        animations(&self.scene, WriteOptions::default().repeated_keys)
    }

    /// Writes one self-contained stream, as [`write`](crate::write()) does with the default options.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<Vec<Warning>> {
        output::write(&self.scene, format, &WriteOptions::default(), out)
    }

    /// Writes the format that the extension of `path` stands for, with any files that go beside it, and says what the
    /// format could not hold. Only files that wrlconv wrote, and that nobody has changed since, are replaced.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.save_with(path, &WriteOptions::default())
    }

    /// Does what [`save`](Self::save) does, with other options.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<Vec<Warning>> {
        let path = path.as_ref();
        let Some(format) = Format::of_path(path) else {
            let message = format!("{} does not end in {}", path.display(), Format::extensions_in_words());
            return Err(Error::new(ErrorCode::BadOption, message));
        };
        let overwrite = Overwrite { protected: Some(&|file| self.was_read_from(file)), ..Overwrite::default() };
        let mut staged = Staged::scene(&self.scene, format, options, path, overwrite)?;
        let warnings = std::mem::take(&mut staged.warnings);
        staged.commit()?;
        Ok(warnings)
    }

    /// Whether a file, given with links resolved, is the input or one that the input refers to.
    pub fn was_read_from(&self, file: &Path) -> bool {
        let referenced = self.references.iter().filter_map(|reference| reference.path.as_ref());
        referenced.chain(&self.file.path).any(|input| input == file)
    }
}

/// What a VRML file turned out to hold.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is only one for each file")]
pub enum Input {
    /// A model, under [`Profile::Plain`].
    Model(Model),
    /// Errors from Halo's Tool, under [`Profile::Halo`]. Nothing has been drawn yet.
    Halo(Report),
}

/// Where the text of an input came from.
#[derive(Clone, Copy)]
enum TextSource<'o> {
    Disk(&'o Path),
    Assets(&'o Path),
    Unnamed,
}

impl Input {
    /// Reads a file, gzipped or not, and the files that it refers to.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let text = input::text_of_file(path, options.encoding, &options.limits)?;
        Self::read(text, TextSource::Disk(path), assets_for(Some(path), options)?, options)
    }

    /// Reads the file at `path` among the `assets`. Its references, and the level of a Halo error file, are looked for
    /// from there, as they would be on disk.
    pub fn from_assets(path: impl AsRef<Path>, assets: impl Assets + 'static, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let text = input::text_of_bytes(&assets.read(path, &options.limits)?, options.encoding, &options.limits)?;
        Self::read(text, TextSource::Assets(path), Box::new(assets), options)
    }

    /// Reads a stream to its end, and takes the files that it refers to from the root of `assets`.
    pub fn from_stream(reader: impl Read, assets: impl Assets + 'static, options: &Options) -> Result<Self> {
        let bytes = input::read_stream(reader, 0, Path::new("the input"), &options.limits)?;
        let text = input::text_of_bytes(&bytes, options.encoding, &options.limits)?;
        drop(bytes);
        Self::read(text, TextSource::Unnamed, Box::new(assets), options)
    }

    /// The model as it is, or one that shows the problems of the report.
    pub fn into_model(self, options: &Options) -> Result<Model> {
        match self {
            Self::Model(model) => Ok(model),
            Self::Halo(mut report) => Ok(Model {
                notes: Vec::new(),
                scene: report.scene(options)?,
                warnings: std::mem::take(&mut report.warnings),
                references: std::mem::take(&mut report.references),
                file: report.file.clone(),
                problems: report.into_problems(),
            }),
        }
    }

    /// What it was read from.
    pub fn file(&self) -> &FileInfo {
        match self {
            Self::Model(model) => &model.file,
            Self::Halo(report) => &report.file,
        }
    }

    /// What was skipped or repaired.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Model(model) => &model.warnings,
            Self::Halo(report) => &report.warnings,
        }
    }

    /// The other files that were looked for.
    pub fn references(&self) -> &[Reference] {
        match self {
            Self::Model(model) => &model.references,
            Self::Halo(report) => &report.references,
        }
    }

    fn read(text: Text, source: TextSource, assets: Box<dyn Assets>, options: &Options) -> Result<Self> {
        options.check()?;
        let (name, real_path) = match source {
            TextSource::Disk(path) => (Some(path), path.canonicalize().ok()),
            TextSource::Assets(path) => (Some(path), None),
            TextSource::Unnamed => (None, None),
        };
        let document = text.parse(name, &options.limits)?;
        let resolver = Resolver::new(assets, options.skip_outside_files);
        let Some(mut errors) = ErrorFile::read(&document, options.profile)? else {
            let file = FileInfo { path: real_path, ..FileInfo::of(&document, Profile::Plain) };
            return read_model(&document, file, resolver, options).map(Self::Model);
        };
        errors.file.path = real_path;
        // The problems of a large file take as much memory as its text.
        drop(document);
        drop(text);
        Ok(Self::Halo(Report::with_level_beside(errors, name, resolver, options)))
    }
}

fn read_model(document: &Document, file: FileInfo, mut resolver: Resolver, options: &Options) -> Result<Model> {
    let is_unit_given = options.units.is_some();
    let options = &Options { units: options.units.filter(|_| !normalize::names_unit(document)), ..options.clone() };
    let normalized = normalize::normalize(document, options.axes(Profile::Plain), &mut resolver, options);
    let (mut scene, warnings) = match normalized {
        Ok(normalized) => normalized,
        Err(error) => return Err(error.with_missing_files(missing_names(resolver.into_references()))),
    };
    let references = resolver.finish()?;
    if !options.lights {
        remove_lights(&mut scene.roots);
    }
    let mut notes = Vec::new();
    if scene.is_in_metres && is_unit_given {
        notes.push(
            "a file that names its own unit of length was read in that, and not in the one that was given".into(),
        );
    }
    scene.is_in_metres |= is_unit_given;
    scene.is_upright = options.up.is_some();
    let scene = CheckedScene::from_reader(scene).ok_or_else(Error::out_of_range)?;
    Ok(Model { scene, warnings, notes, references, problems: Vec::new(), file })
}

fn missing_names(references: Vec<Reference>) -> Vec<String> {
    let is_missing = |reference: &Reference| reference.path.is_none() && reference.outside.is_none();
    references.into_iter().filter(is_missing).map(|reference| reference.name).collect()
}

/// The files under the asset root. A model that has neither a root nor a `file` of its own gets none.
fn assets_for(file: Option<&Path>, options: &Options) -> Result<Box<dyn Assets>> {
    Ok(match options.asset_root.as_deref().or(file.map(folder_of)) {
        Some(root) => Box::new(AssetFolder::new(root, &options.allowed_files)?),
        None => Box::new(MemoryAssets::default()),
    })
}
