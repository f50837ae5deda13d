//! The one namer. Names come out legal for their format, unique, the same on every run, and short enough for Blender.

use rustc_hash::FxHashMap;

use crate::report::printable;
use crate::scene::{Material, Node};

/// Blender 4 cuts names at this many bytes.
const LONGEST: usize = 63;

#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    /// Any printable text, as JSON holds it.
    Text,
    /// One word of an OBJ or MTL record.
    Word,
    /// A VRML 2.0 DEF name.
    Identifier,
}

pub(super) struct Namer {
    alphabet: Alphabet,
    /// Each name that is taken, with the last number that was put after it.
    taken: FxHashMap<String, usize>,
}

impl Namer {
    pub fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, taken: FxHashMap::default() }
    }

    pub fn node(&mut self, node: &Node) -> String {
        let unnamed = match node {
            Node { camera: Some(_), .. } => "Camera",
            Node { light: Some(_), .. } => "Light",
            Node { mesh: Some(_), .. } => "Model",
            _ => "Group",
        };
        self.unique(node.name.as_deref().unwrap_or(unnamed))
    }

    pub fn material(&mut self, material: &Material) -> String {
        let [red, green, blue] = material.color.to_array().map(|channel| (channel * 255.0).round() as u8);
        self.unique(material.name.as_deref().unwrap_or(&format!("color_{red:02x}{green:02x}{blue:02x}")))
    }

    pub fn unique(&mut self, wanted: &str) -> String {
        let base = cut(&self.legal(wanted), LONGEST).to_owned();
        let mut number = self.taken.get(&base).copied().unwrap_or(1);
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            number += 1;
            let suffix = format!("_{number}");
            name = format!("{}{suffix}", cut(&base, LONGEST - suffix.len()));
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(base, number);
        name
    }

    fn legal(&self, wanted: &str) -> String {
        const KEYWORDS: [&str; 14] = [
            "DEF",
            "EXTERNPROTO",
            "FALSE",
            "IS",
            "NULL",
            "PROTO",
            "ROUTE",
            "TO",
            "TRUE",
            "USE",
            "eventIn",
            "eventOut",
            "exposedField",
            "field",
        ];
        let text = printable(wanted);
        let without = |forbidden: &str| text.replace(|c: char| c.is_whitespace() || forbidden.contains(c), "_");
        match self.alphabet {
            _ if text.trim().is_empty() => "_".into(),
            Alphabet::Text => text,
            Alphabet::Word => without("#\\"),
            Alphabet::Identifier => {
                let name = without("\"#',.[\\]{}");
                let needs_prefix =
                    name.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c)) || KEYWORDS.contains(&&*name);
                if needs_prefix { format!("_{name}") } else { name }
            }
        }
    }
}

fn cut(name: &str, bytes: usize) -> &str {
    &name[..name.floor_char_boundary(bytes)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_never_clash_even_when_cut() {
        let mut namer = Namer::new(Alphabet::Text);
        assert_eq!(["a", "a", "a_2", "a"].map(|name| namer.unique(name)), ["a", "a_2", "a_2_2", "a_3"]);
        let long = "é".repeat(40);
        assert_eq!([namer.unique(&long), namer.unique(&long)], ["é".repeat(31), "é".repeat(30) + "_2"]);
    }

    #[test]
    fn identifiers_are_legal_vrml() {
        let mut namer = Namer::new(Alphabet::Identifier);
        assert_eq!(["1st", "USE", "a b.c}", ""].map(|name| namer.unique(name)), ["_1st", "_USE", "a_b_c_", "_"]);
    }
}
