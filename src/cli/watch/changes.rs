//! What is new, fixed and left between two compiles.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use wrlconv::halo::Problem;
use wrlconv::printable;

use crate::cli::console::{BAD, GOOD, shown};
use crate::cli::problems::notes;

const ROWS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct Changes<'p> {
    new: Vec<&'p Problem>,
    fixed: Vec<&'p Problem>,
    /// How many were there before, and still are.
    left: usize,
}

impl<'p> Changes<'p> {
    pub fn between(before: &'p [Problem], after: &'p [Problem]) -> Self {
        let only_in = |these: &'p [Problem], others: &[Problem]| -> Vec<_> {
            let others: FxHashSet<_> = others.iter().map(|problem| &problem.id).collect();
            these.iter().filter(|problem| !others.contains(&problem.id)).collect()
        };
        let new = only_in(after, before);
        Self { left: after.len() - new.len(), new, fixed: only_in(before, after) }
    }

    pub fn text(&self, input: &Path) -> String {
        let mut text =
            format!("{}: {} new, {} fixed, {} left\n", shown(input), self.new.len(), self.fixed.len(), self.left);
        for (style, label, problems) in [(BAD, "new", &self.new), (GOOD, "fixed", &self.fixed)] {
            for problem in problems.iter().take(ROWS_SHOWN) {
                let [x, y, z] = problem.center;
                let row = format!(
                    "  {style}{label:<5}{style:#} {} at {x:.0} {y:.0} {z:.0}  {}",
                    printable(&problem.name),
                    notes(problem)
                );
                text += &format!("{}\n", row.trim_end());
            }
            if problems.len() > ROWS_SHOWN {
                text += &format!("        and {} more\n", problems.len() - ROWS_SHOWN);
            }
        }
        text
    }
}
