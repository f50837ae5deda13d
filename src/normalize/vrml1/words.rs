//! Enums and bit masks, which VRML 1.0 writes as bare words, and Inventor's `~`.

use crate::normalize::diagnostics::Diagnostics;
use crate::report::{WarningCode, quote};
use crate::syntax::{Node, Value};

/// What the word in an enum field stands for. The first of the `choices` is the default.
pub(super) fn choose<T: Copy>(
    value: Option<Value>,
    field: &str,
    choices: &[(&str, T)],
    diagnostics: &mut Diagnostics,
) -> T {
    let (default_word, default) = choices[0];
    let Some(value) = value else { return default };
    if let Some(&(_, meaning)) = choices.iter().find(|(word, _)| *word == value.word()) {
        return meaning;
    }
    let written = value.word().trim_matches(['"', '(', ')', ' ']);
    if let Some(&(_, meaning)) = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(written)) {
        return meaning;
    }
    let message = format!("{} is not a value of {}; {default_word} was used", quote(written), quote(field));
    diagnostics.warn(WarningCode::BadValue, message, value.place());
    default
}

/// Whether a bit mask has a flag. Gives `None` if the mask is not written.
pub(super) fn has_flag(mask: Option<Value>, flag: &str) -> Option<bool> {
    mask.map(|mask| mask.words().any(|word| word == flag || word == "ALL"))
}

/// Whether Inventor's `~` marks a field, which then leaves the state as it was.
pub(super) fn is_ignored(node: Node, field: &str) -> bool {
    node.ignored_fields().any(|ignored| ignored == field)
}
