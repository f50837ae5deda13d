//! Departures from the standards that are read all the same, each with a warning.

use std::collections::BTreeMap;

use crate::report::WarningCode;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leniency {
    SpareCloser,
    NullMember,
    OddName,
    UnquotedString,
    WordTouchesNumber,
    NumbersTouch,
    Connection,
    InvalidText,
}

impl Leniency {
    pub fn warning(self) -> (WarningCode, &'static str) {
        let message = match self {
            Self::SpareCloser => "a `}` or `]` closes nothing, and was skipped",
            Self::NullMember => "a list of nodes has a NULL, which was read as a node that draws nothing",
            Self::OddName => "a name holds a comma, a quotation mark or braces, which was kept as part of it",
            Self::UnquotedString => "a word has no quotation marks, and was read as one string",
            Self::WordTouchesNumber => "a word follows a number with no space between, and they were read apart",
            Self::NumbersTouch => "two numbers have no space between them, and were read apart",
            Self::Connection => {
                return (WarningCode::Animation, "a field is connected to another with `=`; it keeps its own value");
            }
            Self::InvalidText => {
                return (
                    WarningCode::Encoding,
                    "a name or string has bytes that are not valid text; they were replaced",
                );
            }
        };
        (WarningCode::Repaired, message)
    }
}

/// Where a leniency was first needed, and how often.
#[derive(Clone, Copy)]
pub(super) struct Occurrences {
    pub offset: u32,
    pub count: usize,
}

#[derive(Default)]
pub(super) struct Leniencies(BTreeMap<Leniency, Occurrences>);

impl Leniencies {
    pub fn add(&mut self, leniency: Leniency, offset: u32) {
        self.0.entry(leniency).or_insert(Occurrences { offset, count: 0 }).count += 1;
    }

    pub fn in_file_order(&self) -> Vec<(Leniency, Occurrences)> {
        let mut leniencies: Vec<_> = self.0.iter().map(|(&leniency, &occurrences)| (leniency, occurrences)).collect();
        leniencies.sort_by_key(|(_, occurrences)| occurrences.offset);
        leniencies
    }
}
