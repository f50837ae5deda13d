//! Counts the memory that a model asks for, before it is taken.

use glam::Vec3;

use crate::limits::Limits;
use crate::report::{Error, Result};

/// Enough for a molecule in which each line of text asks for a sphere in a colour of its own.
const BYTES_PER_FILE_BYTE: u64 = 1024;

/// What a triangle is counted as: three corners, each with an index and a vector.
pub(super) type Triangle = [(u32, Vec3); 3];

/// The size of `count` values of a type.
pub(crate) fn bytes_of<T>(count: u64) -> u64 {
    count.saturating_mul(size_of::<T>() as u64)
}

/// What memory is spent on.
#[derive(Clone, Copy)]
pub(super) enum Expense {
    /// Shapes and keys, as a reader asks for them.
    Content,
    Copies,
    Names,
}

/// What [`Limits::generated_bytes`] and the size of the model's files allow, and how much of that is spent.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    allowed: u64,
    spent: u64,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self { allowed: limits.generated_bytes, spent: 0 }
    }

    pub fn allow_for(&mut self, file_bytes: usize) {
        self.allowed = self.allowed.saturating_add(BYTES_PER_FILE_BYTE * file_bytes as u64);
    }

    pub fn spent(self) -> u64 {
        self.spent
    }

    pub fn left(self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, bytes: u64, expense: Expense) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= self.allowed {
            return Ok(());
        }
        let what = match expense {
            Expense::Content => "triangles and keys in extrusions, text and animation",
            Expense::Copies => "copies of shapes that cannot share a mesh",
            Expense::Names => "names and properties once USE and PROTO are expanded",
        };
        Err(Error::limit(&format!("bytes of {what}, for a file of this size"), self.allowed))
    }
}
