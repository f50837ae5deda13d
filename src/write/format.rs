//! The formats that scenes are written in.

use std::path::Path;

use crate::choices::choices;

/// A format that scenes are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF: one file, with its textures inside.
    Glb,
    /// glTF as JSON, with a .bin and its textures beside it.
    Gltf,
    /// Wavefront OBJ, with a .mtl and its textures beside it.
    Obj,
    /// VRML 2.0, with its textures beside it.
    Vrml2,
    /// Binary STL: only the triangles.
    Stl,
    /// 3MF: triangles with their colours and textures, for printing.
    ThreeMf,
}

choices!(Format { Glb = "glb", Gltf = "gltf", Obj = "obj", Vrml2 = "vrml2", Stl = "stl", ThreeMf = "3mf" });

impl Format {
    /// The extension of the format's main file, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vrml2 => "wrl",
            _ => self.name(),
        }
    }

    /// Whether its main file is something other than text.
    pub fn is_binary(self) -> bool {
        match self {
            Self::Glb | Self::Stl | Self::ThreeMf => true,
            Self::Gltf | Self::Obj | Self::Vrml2 => false,
        }
    }

    /// Whether it is for printers, and so has millimetres and Z up where the input's unit and up axis are known.
    pub fn is_for_printing(self) -> bool {
        matches!(self, Self::Stl | Self::ThreeMf)
    }

    /// The format that a path's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// Every format's extension, for a message: `.glb, .gltf or .obj`.
    pub fn extensions_in_words() -> String {
        let extensions: Vec<_> = Self::ALL.iter().map(|format| format!(".{}", format.extension())).collect();
        let (last, others) = extensions.split_last().expect("there are formats");
        format!("{} or {last}", others.join(", "))
    }
}
