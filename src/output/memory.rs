//! Output to a stream or to memory.

use std::io::{self, Write};
use std::path::Path;

use super::sidecars::{WriteContent, companion_name};
use super::write_error;
use crate::options::WriteOptions;
use crate::report::{Result, Warning};
use crate::scene::CheckedScene;
use crate::write::{Format, Sidecars};

/// Writes a scene as one self-contained stream, and says what the format could not hold.
///
/// A `.gltf` gets its buffer as a data URI, VRML its textures as pixels, and OBJ its colours on the vertices.
pub fn write(
    scene: &CheckedScene,
    format: Format,
    options: &WriteOptions,
    mut out: impl Write + Send,
) -> Result<Vec<Warning>> {
    let written = crate::write::write(scene, format, options, &mut out, None);
    written.map_err(|cause| write_error(Path::new("the output"), cause))
}

/// An output in memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// The name and the content of each file. The main one is the first, and the others belong in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// What the format could not hold.
    pub warnings: Vec<Warning>,
}

/// Makes the files that saving a scene under `name` would: the main one, any `.bin` or `.mtl`, and the textures.
pub fn write_files(scene: &CheckedScene, format: Format, options: &WriteOptions, name: &str) -> Result<Files> {
    let mut main = Vec::new();
    let mut sidecars = SidecarsInMemory { main: Path::new(name), files: Vec::new() };
    let written = crate::write::write(scene, format, options, &mut main, Some(&mut sidecars));
    let warnings = written.map_err(|cause| write_error(sidecars.main, cause))?;
    let mut files = sidecars.files;
    files.insert(0, (name.to_owned(), main));
    Ok(Files { files, warnings })
}

struct SidecarsInMemory<'m> {
    main: &'m Path,
    files: Vec<(String, Vec<u8>)>,
}

impl Sidecars for SidecarsInMemory<'_> {
    fn companion(&mut self, extension: &str, write: WriteContent) -> io::Result<String> {
        let name = companion_name(self.main, extension);
        let mut content = Vec::new();
        write(&mut content)?;
        self.files.push((name.clone(), content));
        Ok(name)
    }

    fn asset(&mut self, name: String, content: &[u8]) -> io::Result<String> {
        if self.files.iter().all(|(known, _)| *known != name) {
            self.files.push((name.clone(), content.to_vec()));
        }
        Ok(name)
    }
}
