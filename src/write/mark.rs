//! The mark that every output carries, by which a later run knows what it may replace.
//!
//! The start of a file says that wrlconv wrote it. Its last bytes hold a checksum of all that comes before them, which
//! says that nobody has changed it since. With the checksum last, a file is hashed while it is written, even to a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use byteorder::{ByteOrder, LittleEndian};
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3Default;

use super::Sink;

/// glTF's `asset.generator`.
pub(super) const GENERATOR: &str = "wrlconv";

/// The first line of an OBJ or MTL file.
pub(super) const COMMENT: &str = "# Written by wrlconv";

/// The first two lines of a VRML file.
pub(super) const VRML_HEADER: &str = "#VRML V2.0 utf8\n# Written by wrlconv";

/// The first bytes of a `.bin`, which no buffer view covers.
pub(super) const BUFFER: &[u8; 8] = b"wrlconv\0";

/// The length of [`Trailer::Binary`], which a glTF buffer counts as its own.
pub(super) const BINARY_TRAILER_BYTES: usize = 16;

/// What comes before the checksum in the header of an STL file and in the comment of a zip file.
const LABEL: &str = "Written by wrlconv, checksum ";
const STL_HEADER_BYTES: usize = 80;

/// The comment that ends a zip file. Its zeros stand where [`Trailer::Binary`] goes.
pub(super) fn zip_comment() -> String {
    format!("{LABEL}{}", Trailer::Binary.text(0))
}

/// How a file ends in its checksum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trailer {
    /// A last line, for OBJ, MTL and VRML.
    Comment,
    /// The last member of a JSON object, and the brace that closes the object.
    Json,
    /// The bare digits, at the end of a glTF buffer or a zip file.
    Binary,
}

impl Trailer {
    fn text(self, checksum: u64) -> String {
        match self {
            Self::Comment => format!("# wrlconv checksum {checksum:016x}\n"),
            Self::Json => format!(",\n  \"extras\": {{\n    \"wrlconv_checksum\": \"{checksum:016x}\"\n  }}\n}}\n"),
            Self::Binary => format!("{checksum:016x}"),
        }
    }
}

/// Passes what `write` writes on to `out`, and adds the trailer.
pub(super) fn with_trailer(
    out: &mut Sink,
    trailer: Trailer,
    write: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> io::Result<()> {
    let mut hashing = Hashing::new(&mut *out);
    write(&mut hashing)?;
    let checksum = hashing.hasher.digest();
    out.write_all(trailer.text(checksum).as_bytes())
}

/// Writes STL's header, and then what `write_body` writes.
///
/// Readers know a binary STL by its exact length, so it can have no trailer. The checksum goes into the header instead,
/// and the body is written twice: first only to hash it.
pub(super) fn write_stl(out: &mut Sink, write_body: &mut dyn FnMut(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    let mut hashing = Hashing::new(io::sink());
    write_body(&mut hashing)?;
    out.write_all(stl_header(hashing.hasher.digest()).as_bytes())?;
    write_body(out)
}

fn stl_header(checksum: u64) -> String {
    format!("{:STL_HEADER_BYTES$}", format!("{LABEL}{checksum:016x}"))
}

/// A writer that hashes what passes through it.
struct Hashing<W> {
    out: W,
    hasher: Xxh3Default,
}

impl<W> Hashing<W> {
    fn new(out: W) -> Self {
        Self { out, hasher: Xxh3Default::new() }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Whether wrlconv wrote this file, even if it has been edited since.
///
/// Texture copies carry no mark, since their names follow from their content.
pub fn is_own_output(path: &Path) -> bool {
    path.is_file() && has_mark(path).unwrap_or(false)
}

/// Whether wrlconv wrote this file, and nobody has changed it since. This reads the whole file.
pub fn is_unedited_output(path: &Path) -> bool {
    path.is_file() && matches_checksum(path).unwrap_or(false)
}

/// Opens a file and reads its start. There is room for some lines that an editor has put above the mark.
fn open(path: &Path) -> io::Result<(Vec<u8>, File)> {
    const START_BYTES: usize = 2048;
    let mut file = File::open(path)?;
    let mut start = Vec::with_capacity(START_BYTES);
    (&mut file).take(START_BYTES as u64).read_to_end(&mut start)?;
    Ok((start, file))
}

fn has_mark(path: &Path) -> io::Result<bool> {
    const GLB_JSON_START: usize = 20;
    let (start, mut rest) = open(path)?;
    Ok(match start.as_slice() {
        [b'g', b'l', b'T', b'F', ..] if start.len() > GLB_JSON_START => {
            let json_length = LittleEndian::read_u32(&start[12..]);
            names_generator(start[GLB_JSON_START..].chain(rest).take(json_length.into()))
        }
        [b'{', ..] => names_generator(start.chain(rest)),
        // 3MF and the Blender extension are zip files, whose comment comes last.
        [b'P', b'K', ..] => {
            let mut end = Vec::new();
            rest.seek(SeekFrom::End(-64))?;
            rest.read_to_end(&mut end)?;
            String::from_utf8_lossy(&end).contains("Written by wrlconv")
        }
        _ => start.starts_with(BUFFER) || start.starts_with(LABEL.as_bytes()) || has_comment(&start),
    })
}

fn has_comment(start: &[u8]) -> bool {
    encoding_rs::UTF_8.decode(start).0.lines().any(|line| line.trim() == COMMENT)
}

fn names_generator(json: impl Read) -> bool {
    #[derive(Deserialize)]
    struct Root {
        asset: gltf_json::Asset,
    }
    serde_json::from_reader(BufReader::new(json))
        .is_ok_and(|Root { asset }| asset.generator.as_deref() == Some(GENERATOR))
}

fn matches_checksum(path: &Path) -> io::Result<bool> {
    let (start, mut file) = open(path)?;
    if let Some(header) = start.get(..STL_HEADER_BYTES)
        && header.starts_with(LABEL.as_bytes())
    {
        let (checksum, _) = hash_all_but(0, start[STL_HEADER_BYTES..].chain(file), false)?;
        return Ok(header == stl_header(checksum).as_bytes());
    }
    let trailer = match start.as_slice() {
        [b'{', ..] => Trailer::Json,
        [b'#', ..] => Trailer::Comment,
        _ => Trailer::Binary,
    };
    // A checkout on Windows changes the line ends, which loses nobody's work.
    let has_crlf = trailer != Trailer::Binary && start.contains(&b'\r');
    file.rewind()?;
    let (checksum, end) = hash_all_but(trailer.text(0).len(), file, has_crlf)?;
    Ok(end == trailer.text(checksum).as_bytes())
}

/// The checksum of all but the `last` bytes of a stream, and those bytes.
fn hash_all_but(last: usize, stream: impl Read, drop_carriage_returns: bool) -> io::Result<(u64, Vec<u8>)> {
    let mut stream = BufReader::with_capacity(128 << 10, stream);
    let mut hasher = Xxh3Default::new();
    let mut pending = Vec::new();
    while let block @ [_, ..] = stream.fill_buf()? {
        let length = block.len();
        pending.extend_from_slice(block);
        stream.consume(length);
        if drop_carriage_returns {
            pending.retain(|&byte| byte != b'\r');
        }
        let ready = pending.len().saturating_sub(last);
        hasher.update(&pending[..ready]);
        pending.drain(..ready);
    }
    Ok((hasher.digest(), pending))
}
