//! The options of the npm package, as the library's.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use wrlconv::halo::{Level, Report, SourceKind};
use wrlconv::{Assets, Encoding, Format, Input, Options, Profile, Units, UpAxis, WriteOptions, names};

use crate::files::{Host, HostFiles};

/// `../package/options.ts` explains the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Request {
    pub name: PathBuf,
    listing: Option<Vec<PathBuf>>,
    source: Option<PathBuf>,
    stem: Option<String>,
    #[serde(deserialize_with = "choice")]
    to: Option<Format>,
    #[serde(deserialize_with = "choice")]
    units: Option<Units>,
    #[serde(deserialize_with = "choice")]
    up: Option<UpAxis>,
    #[serde(deserialize_with = "choice")]
    profile: Option<Profile>,
    #[serde(deserialize_with = "encoding")]
    encoding: Option<&'static Encoding>,
    scale: Option<f64>,
    segments: Option<u32>,
    split: Option<bool>,
    animation: Option<bool>,
    lights: Option<bool>,
    markers: Option<bool>,
    with_level: Option<bool>,
    triangulate: Option<bool>,
    flat_normals: Option<bool>,
    pub large: bool,
    /// Whether the page wants more than a picture.
    pub details: bool,
}

impl Request {
    pub fn parse(json: &str) -> Result<Self, String> {
        // By way of a value, the message has no place in a text that the caller never saw.
        let request = serde_json::from_str(json).and_then(serde_json::from_value);
        request.map_err(|error| format!("an option cannot be used: {error}"))
    }

    pub fn format(&self) -> Format {
        self.to.unwrap_or(Format::Glb)
    }

    pub fn output_name(&self) -> String {
        let own_stem = names::stem(&self.name).to_string_lossy();
        // The caller may well save it beside the input.
        let version = if self.format() == Format::Vrml2 { ".v2" } else { "" };
        format!("{}{version}.{}", self.stem.as_deref().unwrap_or(&own_stem), self.format().extension())
    }

    pub fn options(&self) -> Options {
        let usual = Options::default();
        Options {
            profile: self.profile,
            units: self.units,
            up: self.up,
            encoding: self.encoding.unwrap_or(usual.encoding),
            scale: self.scale.unwrap_or(usual.scale),
            segments: self.segments.unwrap_or(usual.segments),
            split: self.split.unwrap_or(usual.split),
            animation: self.animation.unwrap_or(usual.animation),
            lights: self.lights.unwrap_or(usual.lights),
            markers: self.markers.unwrap_or(usual.markers),
            with_level: self.with_level.unwrap_or(usual.with_level),
            // The caller has chosen what it supplies, so a file beyond that is only missing.
            skip_outside_files: true,
            ..usual
        }
    }

    pub fn write_options(&self) -> WriteOptions {
        let usual = WriteOptions::default();
        WriteOptions {
            triangulate: self.triangulate.unwrap_or(usual.triangulate),
            flat_normals: self.flat_normals.unwrap_or(usual.flat_normals),
            ..usual
        }
    }

    pub fn files(&self, host: &Host) -> HostFiles {
        HostFiles::new(host, self.listing.as_deref(), self.source.as_deref())
    }

    /// Reads the input. A JMS file is checked.
    pub fn read(&self, host: &Host) -> wrlconv::Result<Input> {
        let options = self.options();
        let files = self.files(host);
        if !names::is_jms(&self.name) {
            return Input::from_assets(&self.name, files, &options);
        }
        let level = Level::parse(&files.read(&self.name, &options.limits)?, &self.name, &options)?;
        Report::check(level, SourceKind::of_path(&self.name)).map(Input::Halo)
    }
}

fn choice<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    let name = Option::<String>::deserialize(from)?;
    name.map(|name| name.parse().map_err(D::Error::custom)).transpose()
}

fn encoding<'de, D: Deserializer<'de>>(from: D) -> Result<Option<&'static Encoding>, D::Error> {
    let known = |label: String| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| D::Error::custom(format!("{label:?} is not the name of a text encoding")))
    };
    Option::deserialize(from)?.map(known).transpose()
}
