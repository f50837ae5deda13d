//! What Tool makes of a face, going by its material's name.

/// The characters that Tool reads as symbols at either end of a name, in Halo 1 or a later game.
const SYMBOLS: &str = "%#!*@$^-&.?=;)><|~({}[";

/// Materials whose faces only mark something out.
const PORTALS: [&str; 2] = ["+portal", "+exactportal"];
const OTHER_HELPERS: [&str; 3] = ["+weatherpoly", "+sound", "+unused"];

/// Materials that seal the level, and show the sky in place of themselves.
const SKIES: [&str; 2] = ["+sky", "+seamsealer"];

/// How a face takes part in collision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::halo) enum Collision {
    /// It is part of the sealed world, in which every edge has two faces.
    Sealed,
    /// It is collidable, but may have open edges.
    FreeStanding,
    /// It is render-only, a portal or the like.
    None,
}

#[derive(Clone, Copy)]
pub(in crate::halo) struct MaterialFlags {
    pub collision: Collision,
    pub is_drawn: bool,
    pub is_two_sided: bool,
    pub is_portal: bool,
}

impl MaterialFlags {
    pub fn of(material: &str) -> Self {
        let [before, _, after] = split_symbols(material);
        let has_any = |wanted: &str| before.chars().chain(after.chars()).any(|symbol| wanted.contains(symbol));
        let is_helper = is_one_of(&PORTALS, material) || is_one_of(&OTHER_HELPERS, material);
        let collision = if has_any("!$") || is_helper {
            Collision::None
        } else if has_any("%#*") {
            Collision::FreeStanding
        } else {
            Collision::Sealed
        };
        Self {
            collision,
            is_drawn: !(has_any("*@") || is_helper || is_one_of(&SKIES, material)),
            is_two_sided: has_any("%"),
            is_portal: is_one_of(&PORTALS, material) || has_any("."),
        }
    }
}

/// The symbols at the start of a name, the name itself, and the symbols at its end.
pub(super) fn split_symbols(material: &str) -> [&str; 3] {
    let is_symbol = |character: char| SYMBOLS.contains(character);
    let (start, after) = material.split_at(material.trim_end_matches(is_symbol).len());
    let (before, name) = start.split_at(start.len() - start.trim_start_matches(is_symbol).len());
    [before, name, after]
}

/// The name that lets a sealed material's faces stand free, and look the same. The sky cannot stand free.
pub(in crate::halo) fn with_symbol(material: &str) -> Option<String> {
    (!is_one_of(&SKIES, material)).then(|| format!("{material}#"))
}

/// The name that makes a material's faces seal the level, if only its symbols keep them from it.
pub(in crate::halo) fn without_symbols(material: &str) -> Option<String> {
    let [before, name, after] = split_symbols(material);
    let kept = |symbols: &str| symbols.replace(['%', '#', '*', '!'], "");
    let sealing = [&kept(before), name, &kept(after)].concat();
    // A blank that came to stand at an end would be lost when the file is read again.
    let is_usable = !name.is_empty() && sealing.trim() == sealing;
    (is_usable && MaterialFlags::of(&sealing).collision == Collision::Sealed).then_some(sealing)
}

fn is_one_of(names: &[&str], material: &str) -> bool {
    let [_, name, _] = split_symbols(material);
    names.iter().any(|special| name.get(..special.len()).is_some_and(|start| start.eq_ignore_ascii_case(special)))
}
