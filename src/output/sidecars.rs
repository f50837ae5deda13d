//! The files that go beside the main one: a `.bin` or `.mtl`, and copies of the textures.

use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::overwrite::Overwrite;
use super::temporary::{self, StagedFile, behind_link};
use crate::digest::Digest;
use crate::report::{Error, Result, printable};
use crate::write::{Sidecars, Sink};

pub(super) type WriteContent<'w> = &'w mut dyn FnMut(&mut Sink) -> io::Result<()>;

/// Stages each sidecar that a writer asks for.
pub(super) struct SidecarFiles<'s> {
    main: &'s Path,
    overwrite: Overwrite<'s>,
    pub files: Vec<StagedFile>,
    pub textures: Vec<(PathBuf, Digest)>,
}

impl<'s> SidecarFiles<'s> {
    pub fn new(main: &'s Path, overwrite: Overwrite<'s>) -> Self {
        Self { main, overwrite, files: Vec::new(), textures: Vec::new() }
    }

    fn stage(&mut self, path: &Path, is_texture: bool, write: WriteContent) -> Result<()> {
        self.overwrite.check_target(path)?;
        let (mut staged, mut file) = StagedFile::create(&behind_link(path))?;
        write(&mut file).map_err(|cause| Error::io("write", path, cause))?;
        staged.is_texture = is_texture;
        self.files.push(staged);
        Ok(())
    }
}

impl Sidecars for SidecarFiles<'_> {
    fn companion(&mut self, extension: &str, write: WriteContent) -> io::Result<String> {
        let name = companion_name(self.main, extension);
        self.stage(&self.main.with_file_name(&name), false, write).map_err(io::Error::other)?;
        Ok(name)
    }

    fn asset(&mut self, name: String, content: &[u8]) -> io::Result<String> {
        let path = self.main.with_file_name(&name);
        let digest = Digest::of(content);
        if !holds(&path, digest) {
            self.stage(&path, true, &mut |file| file.write_all(content)).map_err(io::Error::other)?;
        }
        self.textures.push((path, digest));
        Ok(name)
    }
}

/// Checks that each sidecar could be put in place, and writes none.
pub(super) struct DryRun<'r> {
    pub main: &'r Path,
    pub overwrite: Overwrite<'r>,
}

impl Sidecars for DryRun<'_> {
    fn companion(&mut self, extension: &str, write: WriteContent) -> io::Result<String> {
        let name = companion_name(self.main, extension);
        self.overwrite.check(&self.main.with_file_name(&name)).map_err(io::Error::other)?;
        write(&mut io::sink())?;
        Ok(name)
    }

    fn asset(&mut self, name: String, content: &[u8]) -> io::Result<String> {
        let path = self.main.with_file_name(&name);
        if !holds(&path, Digest::of(content)) {
            self.overwrite.check(&path).map_err(io::Error::other)?;
        }
        Ok(name)
    }
}

fn holds(path: &Path, content: Digest) -> bool {
    temporary::is_committed(path) && Digest::of_file(path).is_ok_and(|found| found == content)
}

/// The main file's name with another extension.
pub(super) fn companion_name(main: &Path, extension: &str) -> String {
    let has_that_extension = main.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let stem = if has_that_extension { main.file_name() } else { main.file_stem() }.unwrap_or_default();
    // The name goes into the main file, so it must be UTF-8, and cannot hold a line break that would start a record.
    let text = printable(&stem.to_string_lossy());
    if *stem == *text {
        return format!("{text}.{extension}");
    }
    // The hash tells apart the names that differ only in what was replaced.
    let hash = xxh3_64(stem.as_encoded_bytes()) as u32;
    format!("{}-{hash:08x}.{extension}", text.replace(['?', ' ', char::REPLACEMENT_CHARACTER], "_"))
}
