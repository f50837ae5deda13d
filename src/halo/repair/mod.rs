//! The planner: it proposes repairs, tries each on the level, keeps those that help and harm nothing, and repeats.
//!
//! The `planner` changes a `mesh`, and a `trial` judges each change. Its stages are `copies`, `flip`, `seal`, `stitch`,
//! `free`, `look_ahead` and `fill`. What it kept becomes a `plan`, unless there is a `refusal`: `describe` makes each
//! `change` of it, `links` gives each problem its share, and `texture` prepares it for the JMS file.

mod change;
mod copies;
mod cut;
mod describe;
mod edges;
mod fill;
mod flip;
mod free;
mod links;
mod look_ahead;
mod mesh;
mod palette;
mod plan;
mod planner;
mod refusal;
mod seal;
mod span;
mod stitch;
mod texture;
mod trial;

pub use self::change::{Action, Change, Extent, Point, Step};
pub use self::plan::{Plan, Repair};
pub use self::refusal::{Refusal, RefusalCause};
