//! The Halo profile: named problems, from the file that Tool writes or from a check of the level's JMS.
//!
//! Start at [`Report`]. `errors` reads Tool's file into items, and `diagnose` compares them with the `level`, once that is `welded` as Tool
//! welds it. `check` finds items in the welded level alone. `group` makes problems of either, `draw` makes their scene,
//! `guide` helps an editor to mend them, and `history` knows them again after the next compile.

mod check;
mod diagnose;
mod draw;
mod errors;
mod files;
mod group;
mod guide;
mod history;
mod item;
mod kind;
mod level;
mod markers;
mod opening;
mod problem;
mod report;
mod seams;
mod source;
mod survey;
mod welded;
mod words;

pub use self::files::LevelFiles;
pub use self::guide::{AtFault, Guide, Point, Repair, Step, View};
pub use self::history::{Changes, History, Remembered};
pub use self::item::{Element, Shape};
pub use self::kind::{Fault, HALO1_KINDS, HALO2_KINDS, Kind, ProblemKind, Severity};
pub use self::level::{Level, SourceKind};
pub use self::opening::Opening;
pub use self::problem::{Hole, Problem, SourceFaces, by_cause};
pub(crate) use self::report::ErrorFile;
pub use self::report::Report;
pub use self::words::{notes, verdict};
