//! Reports as data. Serialised, they are the lines that the command line prints with `--json`.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::halo::{Problem, SourceKind};
use crate::model::{Input, Model};
use crate::options::{Options, Profile, WriteOptions};
use crate::report::{Error, Result, Warning};
use crate::scene::{Bounds, Counts, Material};
use crate::syntax::Version;
use crate::write::{Animation, animations, material_names};

/// What became of one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Its output was written.
    Converted,
    /// It would have been converted, but this is a dry run.
    Planned,
    /// Its output was up to date.
    Skipped,
    /// It is a JMS file, which was checked and not converted.
    Checked,
    /// It has an error.
    #[default]
    Failed,
}

/// How one conversion went. What is `None` is not known, since the input was not read.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The input's path.
    pub input: String,
    /// The output's path, unless no name could be chosen.
    pub output: Option<String>,
    /// What became of the input.
    pub status: Status,
    /// What it was taken to be.
    pub profile: Option<Profile>,
    /// Its version of VRML.
    pub version: Option<Version>,
    /// How much it draws.
    pub counts: Option<Counts>,
    /// The animations that a glTF output has, in its order.
    pub animations: Option<Vec<Animation>>,
    /// The files that it refers to.
    pub references: Option<Vec<ReferenceRow>>,
    /// What was skipped or repaired, and then what the format could not hold.
    pub warnings: Vec<Warning>,
    /// Remarks that are no warnings.
    pub notes: Vec<String>,
    /// Why it failed.
    pub error: Option<Error>,
    /// For Halo, the problems, worst first.
    pub problems: Option<Vec<Problem>>,
}

impl Outcome {
    /// The outcome of an input that has not been read yet.
    pub fn new(input: &Path, output: Option<&Path>) -> Self {
        Self { input: text(input), output: output.map(text), ..Self::default() }
    }

    /// Fills in all that reading has found. The warnings and the problems move here from the model.
    pub fn take_findings(&mut self, model: &mut Model, options: &WriteOptions) {
        self.profile = Some(model.file.profile);
        self.version = model.file.version;
        self.counts = Some(model.scene.counts());
        self.animations = Some(animations(&model.scene, options.repeated_keys));
        self.references = Some(ReferenceRow::all_of(model));
        self.warnings = std::mem::take(&mut model.warnings);
        self.notes.append(&mut model.notes);
        self.problems = Some(std::mem::take(&mut model.problems));
    }

    /// The problems, or none if the input was not read.
    pub fn problems(&self) -> &[Problem] {
        self.problems.as_deref().unwrap_or_default()
    }
}

/// What an input holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The input's path.
    pub input: String,
    /// Its version of VRML. A JMS file has none.
    pub version: Option<Version>,
    /// What it was taken to be.
    pub profile: Profile,
    /// What a JMS file was checked as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_as: Option<SourceKind>,
    /// How many nodes of each type it has written in it.
    pub nodes: BTreeMap<String, usize>,
    /// How much it draws.
    pub counts: Counts,
    /// The box around it.
    pub bounds: Option<Bounds>,
    /// The lengths of that box's sides.
    pub size: Option<[f32; 3]>,
    /// The unit of those lengths, if it is known.
    pub unit: Option<&'static str>,
    /// The animations that a glTF output has, in its order.
    pub animations: Vec<Animation>,
    /// Its distinct materials.
    pub materials: Vec<MaterialRow>,
    /// The files that it refers to.
    pub references: Vec<ReferenceRow>,
    /// For Halo, the JMS or ASS file that was used.
    pub source: Option<String>,
    /// What was skipped or repaired.
    pub warnings: Vec<Warning>,
    /// Remarks that are no warnings, such as that a level's scale is wrong.
    pub notes: Vec<String>,
    /// For Halo, the problems, worst first.
    pub problems: Vec<Problem>,
}

impl Description {
    /// Describes the input at `path`. Halo problems are measured as `options` would draw them.
    pub fn new(path: &Path, input: Input, options: &Options) -> Result<Self> {
        let report = match &input {
            Input::Halo(report) => Some(report),
            Input::Model(_) => None,
        };
        let checked_as = report.and_then(|report| report.checked_as);
        let source = report.and_then(|report| report.source()).map(text);
        let notes = report.map(|report| report.notes.clone()).unwrap_or_default();
        let model = input.into_model(options)?;
        let scene = &model.scene;
        Ok(Self {
            input: text(path),
            version: model.file.version,
            profile: model.file.profile,
            checked_as,
            counts: scene.counts(),
            bounds: scene.bounds(),
            size: scene.size().map(|size| size.as_vec3().into()),
            unit: scene.is_in_metres.then_some("m"),
            animations: animations(scene, WriteOptions::default().repeated_keys),
            materials: scene.materials.iter().zip(material_names(scene)).map(MaterialRow::of).collect(),
            references: ReferenceRow::all_of(&model),
            source,
            notes: [notes, model.notes].concat(),
            nodes: model.file.nodes,
            warnings: model.warnings,
            problems: model.problems,
        })
    }
}

/// One material of a [`Description`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MaterialRow {
    /// Its name in the input.
    pub name: Option<String>,
    /// Its name in glTF output. One without a name in the input is called after its texture or its colour.
    pub output_name: String,
    /// Its display colour.
    pub color: [f32; 3],
    /// How opaque it is.
    pub alpha: f32,
    /// Whether it has a texture.
    pub textured: bool,
}

impl MaterialRow {
    fn of((material, output_name): (&Material, String)) -> Self {
        Self {
            name: material.name.as_deref().map(str::to_owned),
            output_name,
            color: material.color.into(),
            alpha: material.alpha,
            textured: material.texture.is_some(),
        }
    }
}

/// One file that an input refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReferenceRow {
    /// The name as the model writes it.
    pub name: String,
    /// The file, if it was found and may be read.
    pub path: Option<String>,
    /// The file, if it was not read since it lies outside the asset root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside: Option<String>,
}

impl ReferenceRow {
    fn all_of(model: &Model) -> Vec<Self> {
        let plain = |path: &Path| text(dunce::simplified(path));
        let mut rows = Vec::new();
        let mut seen = FxHashSet::default();
        for reference in &model.references {
            let row = Self {
                name: reference.name.clone(),
                path: reference.path.as_deref().map(plain),
                outside: reference.outside.as_deref().map(plain),
            };
            // A Halo file names no file. Its references are the names under which a source was looked for.
            let is_failed_guess = model.file.profile == Profile::Halo && row.path.is_none();
            if !is_failed_guess && seen.insert(row.clone()) {
                rows.push(row);
            }
        }
        rows
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
