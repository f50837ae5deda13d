//! Files and streams to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::GzDecoder;
use rayon::prelude::*;

use crate::limits::Limits;
use crate::report::{Error, ErrorCode, Result};

const PIECE_BYTES: usize = 1 << 20;

/// Gzipped VRML that grows more than this, or past this, is measured before it is kept.
const USUAL_GZIP_RATIO: u64 = 100;
const USUAL_GZIP_BYTES: u64 = 200 << 20;

pub(crate) fn read_file(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let cannot_read = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(cannot_read)?;
    let size = file.metadata().map_err(cannot_read)?.len();
    check_size(size, limits)?;
    if size as usize <= PIECE_BYTES {
        return read_stream(file, size as usize, path, limits);
    }
    // Most of the time goes into mapping fresh memory, which threads can share out.
    let mut bytes = vec![0; size as usize];
    let read_piece = |(number, piece): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((number * PIECE_BYTES) as u64))?;
        file.read_exact(piece)
    };
    bytes.par_chunks_mut(PIECE_BYTES).enumerate().try_for_each(read_piece).map_err(cannot_read)?;
    Ok(bytes)
}

pub(crate) fn read_stream(stream: impl Read, expected: usize, name: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    let mut stream = stream.take(u64::from(limits.input_bytes) + 1);
    stream.read_to_end(&mut bytes).map_err(|cause| Error::io("read", name, cause))?;
    check_size(bytes.len() as u64, limits)?;
    Ok(bytes)
}

/// Unpacks gzip, which is told by its content and not by the file's name.
pub(crate) fn unpack<'a>(bytes: Cow<'a, [u8]>, limits: &Limits) -> Result<Cow<'a, [u8]>> {
    check_size(bytes.len() as u64, limits)?;
    if !bytes.starts_with(&[0x1F, 0x8B]) {
        return Ok(bytes);
    }
    let limit = u64::from(limits.input_bytes);
    let usual = limit.min(USUAL_GZIP_BYTES).min(USUAL_GZIP_RATIO * bytes.len() as u64);
    let mut unpacked = Vec::new();
    if gunzip(&bytes, usual, &mut unpacked)? > usual {
        unpacked = Vec::new();
        let size = gunzip(&bytes, limit, &mut io::sink())?;
        check_size(size, limits)?;
        unpacked.reserve_exact(size as usize);
        gunzip(&bytes, limit, &mut unpacked)?;
    }
    Ok(unpacked.into())
}

/// Unpacks each gzip member until just past `most` bytes. Like gunzip, it ignores padding after the last.
fn gunzip(mut packed: &[u8], most: u64, into: &mut impl io::Write) -> Result<u64> {
    let mut size = 0;
    while packed.starts_with(&[0x1F, 0x8B]) && size <= most {
        size += io::copy(&mut GzDecoder::new(&mut packed).take(most + 1 - size), into)
            .map_err(|cause| Error::new(ErrorCode::Io, format!("the gzip data is damaged: {cause}")))?;
    }
    Ok(size)
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn check_size(size: u64, limits: &Limits) -> Result<()> {
    if size > u64::from(limits.input_bytes) {
        return Err(Error::limit("bytes in the file, once unpacked", limits.input_bytes));
    }
    Ok(())
}
