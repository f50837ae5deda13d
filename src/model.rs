//! The pipeline from bytes to a scene, and from the scene to files.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3};

use crate::assets::{AssetFolder, Assets, MemoryAssets};
use crate::halo::{self, Changes, History, Problem, Review, SourceKind};
use crate::options::{Lights, Options, Profile, Units, UpAxis};
use crate::output::{self, Overwrite, Staged, write_error};
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode, Warnings};
use crate::resolve::{Reference, Resolver, folder_of};
use crate::scene::{CheckedScene, Node, Property, Scene};
use crate::syntax::{Text, Version};
use crate::write::{self, Animation, Content, Format, Settings};
use crate::{input, normalize, parallel};

/// An input that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// What it draws.
    pub scene: CheckedScene,
    /// What was skipped or repaired.
    pub warnings: Vec<Warning>,
    /// The profile that it was read with.
    pub profile: Profile,
    /// Its version of VRML.
    pub version: Version,
    /// How many nodes of each type it has written in it.
    pub nodes: BTreeMap<String, usize>,
    /// Under the Halo profile, its problems, worst first.
    pub problems: Vec<Problem>,
    /// The JMS or ASS file that the problems were diagnosed from.
    pub source: Option<PathBuf>,
    /// Under the Halo profile, what is known of the level as a whole.
    pub review: Option<Review>,
    /// The other files that were looked for.
    pub references: Vec<Reference>,
    /// The file that it was read from, with links resolved.
    pub path: Option<PathBuf>,
    settings: Settings,
}

impl Model {
    /// Reads a file, gzipped or not, and the files that it refers to.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let text = input::text_of_file(path, options.encoding, &options.limits)?;
        Self::read(text, Some(path), assets_for(Some(path), options)?, options, Accept::Any)
    }

    /// Reads a file only if it gets the Halo profile. Any other fails with [`ErrorCode::NotHalo`] once it is parsed,
    /// which saves building its model.
    pub fn open_halo(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let text = input::text_of_file(path, options.encoding, &options.limits)?;
        Self::read(text, Some(path), assets_for(Some(path), options)?, options, Accept::Halo)
    }

    /// Finds the problems that Halo 1's Tool would find in a JMS file, without running Tool.
    ///
    /// The model is like the one that Tool's error file would give. Without a `kind`, the file's folder decides.
    pub fn check(path: impl AsRef<Path>, kind: Option<SourceKind>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        check_options(options)?;
        let kind = kind.unwrap_or_else(|| SourceKind::of_path(path));
        let halo::Findings { scene, problems, source, review } =
            halo::check(path, kind, axes(Profile::Halo, options), options)?;
        if !scene.is_finite() {
            return Err(not_finite());
        }
        Ok(Self {
            scene: CheckedScene::from_reader(scene),
            warnings: Vec::new(),
            profile: Profile::Halo,
            version: Version::Vrml1,
            nodes: BTreeMap::new(),
            problems,
            source,
            review: Some(review),
            references: Vec::new(),
            path: path.canonicalize().ok(),
            settings: options.into(),
        })
    }

    /// Compares the Halo problems with the level's previous compile or check, and gives each problem and its object the
    /// name that it had then.
    ///
    /// A `revision` is any text that changes when the file does, so that reading one compile twice gives the same
    /// changes twice. A file that is cut off or empty says nothing of what is fixed, and gives `None`.
    pub fn track(&mut self, history: &mut History, revision: Option<&str>) -> Option<Changes> {
        let review = self.review.as_ref()?;
        let is_partial = |warning: &Warning| matches!(warning.code, WarningCode::Truncated | WarningCode::Empty);
        let changes = if self.warnings.iter().any(is_partial) {
            history.lend_names(&mut self.problems, review);
            None
        } else {
            Some(history.track(&mut self.problems, review, revision))
        };
        let mut scene = std::mem::replace(&mut self.scene, CheckedScene::from_reader(Scene::default())).into_inner();
        halo::rename_objects(&mut scene, &self.problems);
        self.scene = CheckedScene::from_reader(scene);
        changes
    }

    /// Reads a file that is in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]>, options: &Options) -> Result<Self> {
        let text = input::text_of_bytes(bytes.as_ref(), options.encoding, &options.limits)?;
        Self::read(text, None, assets_for(None, options)?, options, Accept::Any)
    }

    /// Reads a stream to its end.
    pub fn from_reader(reader: impl Read, options: &Options) -> Result<Self> {
        Self::read_stream(reader, assets_for(None, options)?, options)
    }

    /// Reads a stream, or a slice of bytes, and takes the files that it refers to from `assets`.
    ///
    /// The assets take the place of [`Options::asset_root`] and [`Options::allowed_files`].
    pub fn with_assets(reader: impl Read, assets: impl Assets + 'static, options: &Options) -> Result<Self> {
        Self::read_stream(reader, Box::new(assets), options)
    }

    /// The animations that a glTF output has, in its order.
    pub fn animations(&self) -> Vec<Animation> {
        write::animations(&self.scene, self.settings.repeated_keys)
    }

    /// Writes one self-contained stream, and says what the format could not hold.
    ///
    /// A `.gltf` gets its buffer as a data URI, VRML its textures as pixels, and OBJ its colours on the vertices.
    pub fn write(&self, format: Format, mut out: impl Write + Send) -> Result<Vec<Warning>> {
        write::write(self.content(), format, &mut out, None)
            .map_err(|cause| write_error(Path::new("the output"), cause))
    }

    /// Writes the format that the extension of `path` stands for, with any files that go beside it, and says what the
    /// format could not hold. Only files that wrlconv wrote, and that nobody has changed since, are replaced.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        let path = path.as_ref();
        let unknown = || {
            Error::new(
                ErrorCode::BadOption,
                format!("{} does not end in .glb, .gltf, .obj, .wrl or .stl", path.display()),
            )
        };
        let mut staged = self.stage(path, Format::of_path(path).ok_or_else(unknown)?, Overwrite::default())?;
        let warnings = std::mem::take(&mut staged.warnings);
        staged.commit().map(|()| warnings)
    }

    /// The first half of [`save`](Self::save), for callers who look at the warnings before they commit.
    pub fn stage(&self, path: &Path, format: Format, overwrite: Overwrite) -> Result<Staged> {
        let is_protected = |file: &Path| self.protects(file, overwrite);
        Staged::scene(self.content(), path, format, Overwrite { protected: Some(&is_protected), ..overwrite })
    }

    /// A dry run of [`stage`](Self::stage) and [`Staged::commit`]: it gives their warnings and refusals, and writes
    /// nothing.
    pub fn rehearse(&self, path: &Path, format: Format, overwrite: Overwrite) -> Result<Vec<Warning>> {
        let is_protected = |file: &Path| self.protects(file, overwrite);
        output::rehearse(self.content(), path, format, Overwrite { protected: Some(&is_protected), ..overwrite })
    }

    fn content(&self) -> Content<'_> {
        Content { scene: &self.scene, settings: &self.settings }
    }

    /// Whether the model was read from `file`, or the caller protects it.
    fn protects(&self, file: &Path, overwrite: Overwrite) -> bool {
        let referenced = self.references.iter().filter_map(|reference| reference.path.as_ref());
        referenced.chain(&self.path).any(|input| input == file)
            || overwrite.protected.is_some_and(|is_protected| is_protected(file))
    }

    fn read_stream(reader: impl Read, assets: Box<dyn Assets>, options: &Options) -> Result<Self> {
        let bytes = input::read_stream(reader, 0, Path::new("the input"), &options.limits)?;
        Self::read(input::text_of_bytes(&bytes, options.encoding, &options.limits)?, None, assets, options, Accept::Any)
    }

    fn read(
        text: Text,
        file: Option<&Path>,
        assets: Box<dyn Assets>,
        options: &Options,
        accept: Accept,
    ) -> Result<Self> {
        check_options(options)?;
        let document = text.parse(file, &options.limits)?;
        let mut resolver = Resolver::new(assets, options.skip_outside_files);
        let mut collected = Warnings::default();
        let blocks = halo::read_blocks(&document, options.profile, &mut collected)?;
        let profile = if blocks.is_some() { Profile::Halo } else { Profile::Plain };
        if accept == Accept::Halo && profile != Profile::Halo {
            return Err(Error::new(ErrorCode::NotHalo, "this is a model, and not an error file from Halo's Tool"));
        }
        let axes = axes(profile, options);
        let (version, nodes) = (document.version, document.node_counts());
        let (mut scene, warnings, references, problems, source, review, is_finite);
        if let Some(blocks) = blocks {
            document.warn_of_repairs(&mut collected);
            // The markers of a large file take as much memory as its text.
            drop(document);
            drop(text);
            let findings = halo::explain(blocks, (file, version), axes, &mut resolver, options, &mut collected);
            (scene, problems, source, review) =
                (findings.scene, findings.problems, findings.source, Some(findings.review));
            (references, warnings) = (resolver.into_references(), collected.into_vec());
            is_finite = scene.is_finite();
        } else {
            (scene, warnings) = normalize::normalize(&document, axes, &mut resolver, options)?;
            references = resolver.finish()?;
            (problems, source, review) = (Vec::new(), None, None);
            let length = document.written_length();
            drop(document);
            // Giving back the memory of a large file takes as long as the check.
            (is_finite, ()) = parallel::both(length / 64, || scene.is_finite(), || drop(text));
        }
        if !is_finite {
            return Err(not_finite());
        }
        if options.lights == Lights::Off {
            remove_lights(&mut scene.roots);
        }
        let path = file.and_then(|file| file.canonicalize().ok());
        let scene = CheckedScene::from_reader(scene);
        Ok(Self {
            scene,
            warnings,
            profile,
            version,
            nodes,
            problems,
            source,
            review,
            references,
            path,
            settings: options.into(),
        })
    }
}

/// The profiles that a caller wants a model for.
#[derive(Clone, Copy, PartialEq)]
enum Accept {
    Any,
    Halo,
}

fn check_options(options: &Options) -> Result<()> {
    if !(options.scale > 0.0 && (options.scale as f32).is_normal()) {
        return Err(Error::new(ErrorCode::BadOption, format!("the scale must be above zero, not {}", options.scale)));
    }
    if !Options::SEGMENTS.contains(&options.segments) {
        let (fewest, most) = Options::SEGMENTS.into_inner();
        let message = format!("the segments must be from {fewest} to {most}, not {}", options.segments);
        return Err(Error::new(ErrorCode::BadOption, message));
    }
    Ok(())
}

fn not_finite() -> Error {
    Error::new(ErrorCode::Limit, "the model reaches beyond the range of 32-bit numbers")
}

/// A node that held nothing but a light goes with it.
fn remove_lights(nodes: &mut Vec<Node>) {
    nodes.retain(|node| {
        node.light.is_none() || node.mesh.is_some() || node.camera.is_some() || !node.children.is_empty()
    });
    for node in nodes {
        node.light = None;
        node.tracks.retain(|track| !matches!(track.property, Property::LightColor | Property::LightIntensity));
        remove_lights(&mut node.children);
    }
}

/// The files under the asset root. A model that has neither a root nor a `file` of its own gets none.
fn assets_for(file: Option<&Path>, options: &Options) -> Result<Box<dyn Assets>> {
    Ok(match options.asset_root.as_deref().or(file.map(folder_of)) {
        Some(root) => Box::new(AssetFolder::new(root, &options.allowed_files)?),
        None => Box::new(MemoryAssets::default()),
    })
}

/// Turns the input's axes and units into the output's.
fn axes(profile: Profile, options: &Options) -> DMat3 {
    let turn = match options.up.unwrap_or(if profile == Profile::Halo { UpAxis::Z } else { UpAxis::Y }) {
        UpAxis::Y => DMat3::IDENTITY,
        UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    };
    turn * (options.scale * options.units.map_or(1.0, Units::metres))
}
