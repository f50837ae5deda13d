//! What was skipped or repaired on the way.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Hint, Location, Place, printable};

/// The kind of a [`Warning`]. In JSON the names are in kebab case, and they do not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// The file draws nothing.
    Empty,
    /// The file has no header, and its version was told from its nodes.
    NoHeader,
    /// The syntax departs from the standard in a way that has only one reading.
    Repaired,
    /// A name or a string has bytes that are not text in the encoding that was used.
    Encoding,
    /// A node of an unknown type, or one in a place where it cannot stand, was skipped.
    UnknownNode,
    /// A node that would probably have moved, scaled or hidden other shapes was not applied. This comes before the others.
    MayBeWrong,
    /// A field that its node does not have was skipped.
    UnknownField,
    /// A field is written twice in one node, and the last was used.
    RepeatedField,
    /// A USE has no DEF, or an IS stands outside any PROTO.
    UndefinedName,
    /// A node or file contains itself, and the repeat was cut.
    Cycle,
    /// Scripts, sensors, interpolators or routes were not run.
    Animation,
    /// A node that describes the viewer's surroundings, such as Background or Fog, was left out.
    Environment,
    /// A value was out of range, or no number, and was replaced.
    BadValue,
    /// Faces or lines that cannot be drawn were left out.
    BadGeometry,
    /// A shape has too few colours, normals or texture coordinates, and others stand in.
    TooFewValues,
    /// The bundled font lacks a character.
    MissingGlyph,
    /// A texture, inline or prototype file was not found.
    MissingFile,
    /// An inline or prototype file has an error, and was left out.
    BadFile,
    /// A texture could not be decoded, or only in part.
    BadTexture,
    /// The output format cannot hold something in the scene.
    FormatLoss,
    /// A Halo error file ends in the middle of a block.
    Truncated,
    /// A block of a Halo error file cannot be placed, and was skipped.
    BadBlock,
    /// The level's JMS or ASS file is missing or cannot be read.
    SourceUnreadable,
    /// The errors do not lie on the level in the JMS or ASS file.
    SourceMismatch,
    /// The level was exported again after Tool wrote the errors, and they no longer fit it.
    SourceNewer,
    /// A repaired JMS file is written beside the original, and Tool would compile both.
    BesideInput,
}

/// Something that was skipped or repaired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// The kind of warning.
    pub code: WarningCode,
    /// What happened, on one line.
    pub message: String,
    /// Where it first happened.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// How often it happened.
    pub count: usize,
    /// The setting that may cure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// The line in which it first happened, over a caret. It is empty if there is no location.
    #[serde(skip)]
    pub excerpt: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(out, "{location}: ")?;
        }
        out.write_str(&self.message)?;
        if self.count > 1 {
            write!(out, " ({} times)", self.count)?;
        }
        Ok(())
    }
}

/// Collects warnings, and counts repeats instead of listing them.
#[derive(Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    /// Finding a warning's line costs a pass over the file, and nobody reads more than this of one kind.
    const MESSAGES_PER_CODE: usize = 20;

    pub fn add(&mut self, code: WarningCode, message: impl AsRef<str>, place: Option<Place>) {
        self.add_counted(code, message, place, 1);
    }

    pub fn add_with_hint(&mut self, code: WarningCode, message: impl AsRef<str>, place: Option<Place>, hint: Hint) {
        self.entry(code, message.as_ref(), place, 1).hint = Some(hint);
    }

    pub fn add_counted(&mut self, code: WarningCode, message: impl AsRef<str>, place: Option<Place>, count: usize) {
        if count > 0 {
            self.entry(code, message.as_ref(), place, count);
        }
    }

    fn entry(&mut self, code: WarningCode, message: &str, place: Option<Place>, count: usize) -> &mut Warning {
        let mut message = printable(message);
        let alike = || self.0.iter().filter(|known| known.code == code);
        if alike().count() >= Self::MESSAGES_PER_CODE && !alike().any(|known| known.message == message) {
            message = "more of the same kind".into();
        }
        let known = self.0.iter().position(|known| known.code == code && known.message == message);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            let location = place.map(Place::locate);
            let excerpt = place.map(Place::excerpt).unwrap_or_default();
            self.0.push(Warning { code, message, location, count: 0, hint: None, excerpt });
        }
        self.0[index].count += count;
        &mut self.0[index]
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0
    }
}
