//! What Tool makes of a face, going by its material's name.

/// The characters that Tool reads as symbols at either end of a name, in Halo 1 or a later game.
const SYMBOLS: &str = "%#!*@$^-&.?=;)><|~({}[";

/// Materials whose faces only mark something out.
const HELPERS: [&str; 5] = ["+portal", "+exactportal", "+weatherpoly", "+sound", "+unused"];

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
pub(in crate::halo) struct Surface {
    pub collision: Collision,
    pub is_drawn: bool,
    pub is_two_sided: bool,
}

impl Surface {
    pub fn of(material: &str) -> Self {
        let is_symbol = |c: char| SYMBOLS.contains(c);
        let symbols = || material.chars().take_while(|&c| is_symbol(c));
        let last_symbols = || material.chars().rev().take_while(|&c| is_symbol(c));
        let has_any = |wanted: &str| symbols().chain(last_symbols()).any(|symbol| wanted.contains(symbol));
        let name = material.trim_matches(is_symbol).to_ascii_lowercase();
        let is_one_of = |names: &[&str]| names.iter().any(|special| name.starts_with(special));

        let collision = if has_any("!$") || is_one_of(&HELPERS) {
            Collision::None
        } else if has_any("%#*") {
            Collision::FreeStanding
        } else {
            Collision::Sealed
        };
        let is_drawn = !(has_any("*@") || is_one_of(&HELPERS) || is_one_of(&SKIES));
        Self { collision, is_drawn, is_two_sided: has_any("%") }
    }
}
