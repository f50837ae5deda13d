//! A short stand-in for a file's content.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// A hash of a file's content, which tells whether the file has changed. It is no defence against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(u64);

impl fmt::Display for Digest {
    /// Always 16 hexadecimal digits.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl Digest {
    /// The digest of bytes in memory.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_64(bytes))
    }

    /// The digest of a regular file. Anything else is refused, since reading a pipe uses it up, and may never end.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = BufReader::with_capacity(128 << 10, File::open(path)?);
        let mut hasher = Xxh3Default::new();
        while let block @ [_, ..] = file.fill_buf()? {
            hasher.update(block);
            let length = block.len();
            file.consume(length);
        }
        Ok(Self(hasher.digest()))
    }
}
