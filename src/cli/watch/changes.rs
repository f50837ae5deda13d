//! What is new, fixed and left between two compiles or two checks, as JSON and as text.

use std::path::Path;

use serde::Serialize;
use wrlconv::halo::{Changes, Problem, notes};
use wrlconv::printable;

use crate::cli::console::{BAD, GOOD, shown};

const ROWS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct ChangeList<'p> {
    new: Vec<&'p Problem>,
    fixed: Vec<&'p Problem>,
    /// How many were there before, and still are.
    left: usize,
}

impl<'p> ChangeList<'p> {
    pub fn new(changes: &Changes, before: &'p [Problem], after: &'p [Problem]) -> Self {
        Self {
            new: changes.new.iter().map(|&place| &after[place]).collect(),
            fixed: changes.fixed.iter().map(|&(place, _)| &before[place]).collect(),
            left: changes.left,
        }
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
