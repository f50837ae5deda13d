//! The error file that Tool writes: `blocks` recognises and reads it, and `items` finds what each block means.

mod blocks;
mod items;

pub(crate) use blocks::{Blocks, is_from_tool, read_blocks};
pub(super) use items::into_items;
