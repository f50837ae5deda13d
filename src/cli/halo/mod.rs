//! The commands and the text that are particular to Halo.

pub mod blender;
pub mod check;
mod overlay;
pub mod problems;
pub mod repair;
