//! The languages that are read.

use std::fmt;

use serde::Serialize;

/// A version of the VRML language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Version {
    /// VRML 1.0, or Open Inventor ASCII.
    #[serde(rename = "1.0")]
    Vrml1,
    /// VRML 2.0, also called VRML97.
    #[serde(rename = "2.0")]
    Vrml2,
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Vrml1 => "VRML 1.0",
            Self::Vrml2 => "VRML 2.0",
        })
    }
}

/// A version of VRML, or a language that extends one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Vrml1,
    Inventor,
    Vrml2,
    /// VRML 2.0 with X3D's block comments.
    X3d,
}

impl Dialect {
    pub fn version(self) -> Version {
        match self {
            Self::Vrml1 | Self::Inventor => Version::Vrml1,
            Self::Vrml2 | Self::X3d => Version::Vrml2,
        }
    }
}
