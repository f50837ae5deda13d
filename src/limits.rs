//! Every bound on what an input may ask for.

/// The sizes past which an input is refused. The defaults lie well above what real files need.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one file, after gunzip.
    pub input_bytes: u32,
    /// Nodes inside one another, counting through USE, PROTO and inlines.
    pub nesting: usize,
    /// Files that inline one another.
    pub inline_depth: usize,
    /// Objects, after USE and PROTO expansion.
    pub instances: u64,
    /// Triangles, line segments and points, after USE and PROTO expansion.
    pub triangles: u64,
    /// Bytes of memory for what a short text can ask for in any amount: meshes, copies of shapes that cannot share a
    /// mesh, keys of animations, and copies of names and properties. Each byte of the model's files allows 1,024 more, so
    /// this holds back only files that are small for what they ask.
    pub generated_bytes: u64,
    /// Cells in one ElevationGrid or Extrusion.
    pub grid_cells: u64,
    /// Corners in one concave face.
    pub concave_corners: usize,
    /// Pixels in one texture.
    pub image_pixels: u64,
}

/// Runs one level of a walk that recurses as deeply as the file nests, which the caller's own stack may not allow.
pub(crate) fn with_room_on_stack<T>(level: impl FnOnce() -> T) -> T {
    /// Enough for all that one level does without recursing, such as decoding a texture.
    const NEEDED_BYTES: usize = 512 << 10;
    const ADDED_BYTES: usize = 2 << 20;
    stacker::maybe_grow(NEEDED_BYTES, ADDED_BYTES, level)
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            input_bytes: 1 << 30,
            nesting: 1_000,
            inline_depth: 32,
            instances: 1_000_000,
            triangles: 100_000_000,
            generated_bytes: 256 << 20,
            grid_cells: 20_000_000,
            concave_corners: 50_000,
            image_pixels: 100_000_000,
        }
    }
}
