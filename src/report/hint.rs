//! The settings that can cure an error or a warning.

use serde::{Deserialize, Serialize};

/// A setting that may cure an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
///
/// Messages name only the cause, so that each program can offer the cure in its own words. In JSON the names are in
/// kebab case, and they do not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hint {
    /// Delete the file, or set [`Overwrite::force`](crate::output::Overwrite::force).
    Force,
    /// Write to a stream, with [`Model::write`](crate::Model::write).
    Stream,
    /// Allow the [files outside the asset root](crate::Error::outside_files), if the model can be trusted.
    AssetRoot,
    /// Name the level's JMS or ASS file in [`Options::source`](crate::Options::source).
    Source,
    /// Read the file with [`Profile::Plain`](crate::Profile::Plain).
    PlainProfile,
    /// Name the file's text encoding in the [`Options`](crate::Options).
    Encoding,
    /// Give the file to [`Report::check_file`](crate::halo::Report::check_file), since it is a Halo level.
    Check,
}
