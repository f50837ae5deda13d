//! Files and streams to text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, Encoding};
use flate2::bufread::GzDecoder;

use crate::limits::Limits;
use crate::options::Profile;
use crate::report::{Error, ErrorCode, Result};
use crate::syntax::{Chunk, Document, Text, Version};

/// Small enough that the chunks in flight stay in the processor's cache, and that the allocator reuses their memory.
const CHUNK_BYTES: usize = 64 << 10;

const GZIP_START: [u8; 3] = [0x1F, 0x8B, 0x08];

/// Gzipped VRML that grows more than this, or past this, is measured before it is kept.
const USUAL_GZIP_RATIO: u64 = 100;
const USUAL_GZIP_BYTES: u64 = 200 << 20;

/// The file that a model or a report was read from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileInfo {
    /// Where it is, with links resolved, if it is on disk.
    pub path: Option<PathBuf>,
    /// What it was taken to be.
    pub profile: Profile,
    /// Its version of VRML. A JMS file has none.
    pub version: Option<Version>,
    /// How many nodes of each type it has written in it.
    pub nodes: BTreeMap<String, usize>,
    /// Whether its opening comments name KiCad's StepUp, which writes lengths in [`Units::Kicad`](crate::Units::Kicad).
    pub is_from_stepup: bool,
}

impl FileInfo {
    pub(crate) fn of(document: &Document, profile: Profile) -> Self {
        let is_from_stepup = names_stepup(document.text);
        Self { path: None, profile, version: Some(document.version), nodes: document.node_counts(), is_from_stepup }
    }

    pub(crate) fn of_level() -> Self {
        Self { path: None, profile: Profile::Halo, version: None, nodes: BTreeMap::new(), is_from_stepup: false }
    }
}

fn names_stepup(text: &str) -> bool {
    const START_BYTES: usize = 1024;
    let lines = text[..text.floor_char_boundary(START_BYTES)].split(['\n', '\r']).map(str::trim);
    let mut comments = lines.take_while(|line| line.is_empty() || line.starts_with('#'));
    comments.any(|comment| comment.to_lowercase().contains("kicad stepup"))
}

/// The bytes of a file.
pub(crate) fn read_file(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    read_one_version(path, limits, |file, size| read_stream(file, size, path, limits))
}

/// The text of a VRML file, which may be gzipped.
pub(crate) fn text_of_file(path: &Path, encoding: &'static Encoding, limits: &Limits) -> Result<Text> {
    let cannot_read = |cause| Error::io("read", path, cause);
    read_one_version(path, limits, |file, size| {
        let mut file = BufReader::new(file);
        if file.fill_buf().map_err(cannot_read)?.starts_with(&GZIP_START) {
            return text_of_bytes(&read_stream(file, size, path, limits)?, encoding, limits);
        }
        read_text(file, size, encoding, limits.input_bytes.into(), cannot_read)
    })
}

/// The text of a VRML file that is in memory. Gzip is told by its content, and not by a file's name.
pub(crate) fn text_of_bytes(bytes: &[u8], encoding: &'static Encoding, limits: &Limits) -> Result<Text> {
    let limit = u64::from(limits.input_bytes);
    let damaged = |cause| Error::new(ErrorCode::Io, format!("the gzip data is damaged: {cause}")).caused_by(cause);
    check_size(bytes.len() as u64, limit)?;
    if !bytes.starts_with(&GZIP_START) {
        return read_text(bytes, bytes.len(), encoding, limit, damaged);
    }
    let usual = limit.min(USUAL_GZIP_BYTES).min(USUAL_GZIP_RATIO * bytes.len() as u64);
    match read_text(Gunzip::new(bytes), bytes.len(), encoding, usual, damaged) {
        Err(error) if error.code() == ErrorCode::Limit => {
            let size = io::copy(&mut Gunzip::new(bytes).take(limit + 1), &mut io::sink()).map_err(damaged)?;
            check_size(size, limit)?;
            read_text(Gunzip::new(bytes), size as usize, encoding, limit, damaged)
        }
        result => result,
    }
}

pub(crate) fn read_stream(stream: impl Read, expected: usize, name: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let limit = u64::from(limits.input_bytes);
    let mut bytes = Vec::with_capacity(expected + 1);
    stream.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| Error::io("read", name, cause))?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

/// Calls `read` with an open file and its size, and once more if the file was written to meanwhile.
fn read_one_version<T>(path: &Path, limits: &Limits, read: impl Fn(&File, usize) -> Result<T>) -> Result<T> {
    const ATTEMPTS: usize = 3;
    let cannot_read = |cause| Error::io("read", path, cause);
    for _ in 0..ATTEMPTS {
        let file = File::open(path).map_err(cannot_read)?;
        let before = file.metadata().map_err(cannot_read)?;
        check_size(before.len(), limits.input_bytes.into())?;
        let result = read(&file, before.len() as usize);
        let after = file.metadata().map_err(cannot_read)?;
        if !before.is_file() || (before.len(), before.modified().ok()) == (after.len(), after.modified().ok()) {
            return result;
        }
    }
    Err(cannot_read(io::Error::other("it keeps changing while it is read")))
}

fn read_text(
    stream: impl Read + Send,
    expected_size: usize,
    encoding: &'static Encoding,
    limit: u64,
    describe: impl Fn(io::Error) -> Error + Send,
) -> Result<Text> {
    let mut reader = ChunkReader::new(stream, encoding);
    let next_chunk = move || match reader.next() {
        Ok(chunk) => chunk.map(|chunk| check_size(reader.size, limit).map(|()| chunk)),
        Err(cause) => Some(Err(describe(cause))),
    };
    Text::collect(std::iter::from_fn(next_chunk), expected_size)
}

/// Turns a stream of bytes into chunks of text.
struct ChunkReader<R> {
    stream: R,
    /// `None` once the stream has ended or failed.
    decoder: Option<Decoder>,
    bytes: Vec<u8>,
    /// What followed the last line end of the previous chunk.
    unfinished_line: String,
    /// How long the text has become. In some encodings that is more than the stream's size.
    size: u64,
}

impl<R: Read> ChunkReader<R> {
    fn new(stream: R, encoding: &'static Encoding) -> Self {
        let decoder = Some(encoding.new_decoder());
        let bytes = Vec::with_capacity(CHUNK_BYTES);
        Self { stream, decoder, bytes, unfinished_line: String::new(), size: 0 }
    }

    fn next(&mut self) -> io::Result<Option<Chunk>> {
        let Some(mut decoder) = self.decoder.take() else { return Ok(None) };
        self.bytes.clear();
        let is_last = (&mut self.stream).take(CHUNK_BYTES as u64).read_to_end(&mut self.bytes)? < CHUNK_BYTES;
        let mut string = std::mem::take(&mut self.unfinished_line);
        let start = string.len();
        let mut rest = self.bytes.as_slice();
        let mut has_replacements = false;
        loop {
            // This is enough for ASCII at the first try. A few bytes more hold any one character.
            string.reserve(rest.len() + 16);
            let (result, read, replaced) = decoder.decode_to_string(rest, &mut string, is_last);
            rest = &rest[read..];
            has_replacements |= replaced;
            if result == encoding_rs::CoderResult::InputEmpty {
                break;
            }
        }
        self.size += self.bytes.len().max(string.len() - start) as u64;
        if !is_last {
            self.decoder = Some(decoder);
            if let Some(line_end) = string.rfind('\n') {
                self.unfinished_line = string.split_off(line_end + 1);
            }
        }
        Ok(Some(Chunk { string, has_replacements }))
    }
}

/// Unpacks one gzip member after another. Padding between them, and after the last, is passed over.
struct Gunzip<'a>(GzDecoder<&'a [u8]>);

impl<'a> Gunzip<'a> {
    fn new(packed: &'a [u8]) -> Self {
        Self(GzDecoder::new(packed))
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = *self.0.get_ref();
            let Some(padding) = memchr::memmem::find(rest, &GZIP_START) else { return Ok(0) };
            *self = Self::new(&rest[padding..]);
        }
    }
}

fn check_size(size: u64, limit: u64) -> Result<()> {
    if size > limit {
        return Err(Error::limit("bytes in the file, once unpacked", limit));
    }
    Ok(())
}
