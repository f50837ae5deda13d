//! The error file that Tool writes: `parts` recognises its blocks, `blocks` reads them, and `items` drops repeats and
//! joins boxes.

mod blocks;
mod items;
mod parts;

pub(super) use blocks::read_blocks;
pub(super) use items::into_items;
