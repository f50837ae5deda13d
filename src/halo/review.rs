//! What is known of a level besides its problems.

use std::path::PathBuf;
use std::sync::Arc;

use super::guide::{self, Guide};
use super::level::SourceKind;
use super::problem::Problem;
use super::survey::Survey;

/// What the Halo profile found out about a level as a whole.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// What the JMS was checked as. It is `None` for Tool's own errors.
    pub checked_as: Option<SourceKind>,
    /// The JMS or ASS file that was named or found, even if it could not be used.
    pub found_source: Option<PathBuf>,
    /// Whole sentences for the level's maker, such as that its scale is wrong.
    pub notes: Vec<String>,
    pub(super) survey: Option<Arc<Survey>>,
}

impl Review {
    /// How to find, see and mend a problem in a 3D editor. Without a source, the guide is empty.
    ///
    /// # Panics
    ///
    /// It may panic if the problem comes from another model.
    pub fn guide(&self, problem: &Problem) -> Guide {
        self.survey.as_deref().map(|survey| guide::guide(problem, survey)).unwrap_or_default()
    }
}
