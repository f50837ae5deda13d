//! The mark that every output carries, by which a later run knows what it may replace.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use byteorder::{ByteOrder, LittleEndian};
use serde::Deserialize;

/// glTF's `asset.generator`.
pub(super) const GENERATOR: &str = "wrlconv";

/// The first line of an OBJ or MTL file.
pub(super) const COMMENT: &str = "# Written by wrlconv";

/// The first two lines of a VRML file.
pub(super) const VRML_HEADER: &str = "#VRML V2.0 utf8\n# Written by wrlconv";

/// The first bytes of a `.bin`, which no buffer view covers.
pub(super) const BUFFER: &[u8; 8] = b"wrlconv\0";

/// Whether wrlconv wrote this file. Texture copies carry no mark, since their names follow from their content.
pub fn is_own_output(path: &Path) -> bool {
    path.is_file() && has_mark(path).unwrap_or(false)
}

fn has_mark(path: &Path) -> io::Result<bool> {
    const GLB_JSON_START: usize = 20;
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&mut file).take(64).read_to_end(&mut start)?;
    Ok(match start.as_slice() {
        [b'g', b'l', b'T', b'F', ..] if start.len() > GLB_JSON_START => {
            let json_length = LittleEndian::read_u32(&start[12..]);
            names_us(start[GLB_JSON_START..].chain(file).take(json_length.into()))
        }
        [b'{', ..] => names_us(start.chain(file)),
        _ => {
            // A checkout on Windows may have changed the line ends.
            start.retain(|&byte| byte != b'\r');
            [COMMENT.as_bytes(), VRML_HEADER.as_bytes(), BUFFER].iter().any(|mark| start.starts_with(mark))
        }
    })
}

fn names_us(json: impl Read) -> bool {
    #[derive(Deserialize)]
    struct Root {
        asset: gltf_json::Asset,
    }
    serde_json::from_reader(BufReader::new(json))
        .is_ok_and(|Root { asset }| asset.generator.as_deref() == Some(GENERATOR))
}
