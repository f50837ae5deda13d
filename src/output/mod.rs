//! Output files that appear whole or not at all, and never in place of something that matters.
//!
//! [`Model::save`](crate::Model::save) is the short way. These parts are for a program that wants to see the warnings
//! before it commits, to replace files by force, or to tell whether anything changed.

mod memory;
mod overwrite;
mod sidecars;
mod temporary;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use memory::{Files, write, write_files};
pub use overwrite::Overwrite;
pub use temporary::abandon_unfinished_files;

use self::sidecars::SidecarFiles;
use self::temporary::{StagedFile, behind_link};
pub use crate::digest::Digest;
use crate::options::WriteOptions;
use crate::report::{Error, Result, Warning};
use crate::scene::CheckedScene;
use crate::write::Format;
pub use crate::write::is_unedited_output;

/// Files that are written in full under temporary names. Dropping it removes them, and leaves all as it was.
pub struct Staged {
    /// What the format could not hold.
    pub warnings: Vec<Warning>,
    /// The main file is the last, so that it never refers to one that is not there.
    files: Vec<StagedFile>,
    /// The texture copies, whether they are among `files` or were in place already.
    textures: Vec<(PathBuf, Digest)>,
    force: bool,
}

impl Staged {
    /// Stages one file of any content. It will replace whatever is there, so call [`Overwrite::check`] first.
    pub fn bytes(path: &Path, content: &[u8]) -> Result<Self> {
        let (staged, mut file) = StagedFile::create(&behind_link(path))?;
        file.write_all(content).map_err(|cause| Error::io("write", path, cause))?;
        Ok(Self { warnings: Vec::new(), files: vec![staged], textures: Vec::new(), force: true })
    }

    /// Stages a scene at `path`, with the files that go beside it.
    pub fn scene(
        scene: &CheckedScene,
        format: Format,
        options: &WriteOptions,
        path: &Path,
        overwrite: Overwrite,
    ) -> Result<Self> {
        overwrite.check_target(path)?;
        let path = behind_link(path);
        let (main, mut file) = StagedFile::create(&path)?;
        let mut sidecars = SidecarFiles::new(&path, overwrite);
        let written = crate::write::write(scene, format, options, &mut file, Some(&mut sidecars));
        let warnings = written.map_err(|cause| write_error(&path, cause))?;
        let SidecarFiles { mut files, textures, .. } = sidecars;
        files.push(main);
        Ok(Self { warnings, files, textures, force: overwrite.force })
    }

    /// Every file of the output.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.model_files().map(|file| &*file.target).chain(self.textures.iter().map(|(path, _)| &**path))
    }

    /// Every file of the output, with the content that it will have.
    pub fn digests(&self) -> Result<Vec<(PathBuf, Digest)>> {
        let mut digests = self.textures.clone();
        for file in self.model_files() {
            digests.push((file.target.clone(), file.digest()?));
        }
        Ok(digests)
    }

    /// Whether each file is already in place with the same bytes.
    pub fn changes_nothing(&self) -> bool {
        self.files.iter().all(StagedFile::is_in_place)
    }

    /// Gives each file its name. If one of them may not or cannot be replaced, none is.
    pub fn commit(self) -> Result<()> {
        // This comes last, so that an edit that was saved during the conversion is kept too.
        for file in &self.files {
            // Another model may have put the same texture copy there meanwhile, and copies carry no mark.
            if !self.force
                && let Err(refusal) = overwrite::check_content(&file.target)
                && !(file.is_texture && file.is_in_place())
            {
                return Err(refusal);
            }
        }
        temporary::rename_all(&self.files)
    }

    fn model_files(&self) -> impl Iterator<Item = &StagedFile> {
        self.files.iter().filter(|file| !file.is_texture)
    }
}

/// Does all that [`Staged::scene`] and [`Staged::commit`] would, and fails as they would, but writes nothing.
pub fn dry_run(
    scene: &CheckedScene,
    format: Format,
    options: &WriteOptions,
    path: &Path,
    overwrite: Overwrite,
) -> Result<Vec<Warning>> {
    overwrite.check(path)?;
    let path = behind_link(path);
    let mut sidecars = sidecars::DryRun { main: &path, overwrite };
    crate::write::write(scene, format, options, &mut io::sink(), Some(&mut sidecars))
        .map_err(|cause| write_error(&path, cause))
}

/// An error from a writer, which is either one of this crate's or the sink's own.
fn write_error(path: &Path, cause: io::Error) -> Error {
    cause.downcast::<Error>().unwrap_or_else(|cause| Error::io("write", path, cause))
}
