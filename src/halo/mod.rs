//! The Halo profile: named problems, from the file that Tool writes or from a check of the level's JMS.
//!
//! Start at [`Report`]. `errors` reads Tool's file into items, and `diagnose` compares them with the `level`, once that
//! is `welded` as Tool welds it. `check` finds items in the welded level alone, and `group` makes problems of either.
//! `repair` makes a [`Plan`], from which problems get their `advice` and a file is `repaired`. `draw` makes their
//! scene, `guide` takes an editor to them, and `history` knows them again after the next compile.

mod advice;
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
mod repair;
mod repaired;
mod report;
mod scale;
mod seams;
mod source;
mod welded;
mod words;

pub use self::files::LevelFiles;
pub use self::guide::{AtFault, Guide, View};
pub use self::history::{Changes, History, Remembered};
pub use self::item::{Element, Shape};
pub use self::kind::{HALO1_KINDS, HALO2_KINDS, Kind, KindInfo, KindName, Severity};
pub use self::level::{Level, SourceKind};
pub use self::opening::Opening;
pub use self::problem::{Hole, Problem, SourceFaces, by_cause, kind_names};
pub use self::repair::{Action, Change, Extent, Plan, Point, Refusal, RefusalCause, Repair, Step};
pub use self::repaired::{RepairSummary, Repaired, repair, repair_file};
pub(crate) use self::report::ErrorFile;
pub use self::report::{Forecast, Report};
pub use self::words::{notes, verdict};
