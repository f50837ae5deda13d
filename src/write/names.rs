//! The one namer. Names come out legal for their format, unique, the same on every run, and short enough for Blender.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::printable;
use crate::scene::{Material, Node, Scene};

/// Blender 4 cuts names at this many bytes.
const LONGEST: usize = 63;

/// A number never takes the place of the first bytes of a name, up to this many.
const ALWAYS_KEPT: usize = LONGEST - "_4294967295".len() - char::MAX_LEN_UTF8;

#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    /// Any printable text, as JSON holds it.
    Text,
    /// One word of an OBJ or MTL record.
    Word,
    /// A VRML 2.0 DEF name.
    Identifier,
    /// The start of a file's name, which needs no quoting on any system, in an MTL record or in a URL.
    FileStem,
}

pub(super) struct Namer {
    alphabet: Alphabet,
    taken: FxHashSet<String>,
    /// The last number that was put after names that start in each way. Long names that differ only in what a number
    /// replaces share a count, so that none has to try all the numbers of the others.
    last_numbers: FxHashMap<String, u32>,
}

impl Namer {
    pub fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, taken: FxHashSet::default(), last_numbers: FxHashMap::default() }
    }

    pub fn node(&mut self, node: &Node, scene: &Scene) -> String {
        self.unique(node_name(node, scene))
    }

    /// A material without a name takes that of its texture, or else its colour.
    pub fn material(&mut self, material: &Material, scene: &Scene) -> String {
        let image = material.texture.and_then(|texture| scene.images[texture.image].name.as_deref());
        if let Some(name) = material.name.as_deref().or(image).or(material.missing_texture.as_deref().map(file_name)) {
            return self.unique(name);
        }
        let [red, green, blue] = material.color.to_array().map(|channel| (channel * 255.0).round() as u8);
        self.unique(&format!("color_{red:02x}{green:02x}{blue:02x}"))
    }

    pub fn unique(&mut self, wanted: &str) -> String {
        let base = legal(wanted, self.alphabet);
        if !self.taken.contains(&base) {
            self.taken.insert(base.clone());
            return base;
        }
        let number = self.last_numbers.entry(cut(&base, ALWAYS_KEPT).to_owned()).or_insert(1);
        loop {
            *number += 1;
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(*number);
            let name = [cut(&base, LONGEST - 1 - digits.len()), "_", digits].concat();
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The name that each material has in glTF.
pub(crate) fn material_names(scene: &Scene) -> Vec<String> {
    let mut namer = Namer::new(Alphabet::Text);
    scene.materials.iter().map(|material| namer.material(material, scene)).collect()
}

/// What a node is called before its name is made legal and unique. Geometry that has no name takes the file's.
pub(super) fn node_name<'s>(node: &'s Node, scene: &'s Scene) -> &'s str {
    match node {
        Node { name: Some(name), .. } => name,
        Node { camera: Some(_), .. } => "Camera",
        Node { light: Some(_), .. } => "Light",
        Node { mesh: None, children, .. } if !children.is_empty() => "Group",
        _ => scene.name.as_deref().unwrap_or("Model"),
    }
}

/// The last part of a URL or of a path from any system.
pub(super) fn file_name(url: &str) -> &str {
    url.rsplit(['/', '\\']).next().unwrap_or(url)
}

pub(super) fn legal(wanted: &str, alphabet: Alphabet) -> String {
    const KEYWORDS: &str = "DEF EXTERNPROTO FALSE IS NULL PROTO ROUTE TO TRUE USE eventIn eventOut exposedField field";
    let text = printable(wanted);
    let without = |forbidden: &str| text.replace(|c: char| c.is_whitespace() || forbidden.contains(c), "_");
    let mut name = match alphabet {
        _ if text.trim().is_empty() => "_".into(),
        Alphabet::Text => text,
        Alphabet::Word => without("#\\"),
        Alphabet::Identifier => {
            let name = without("\"#',.[\\]{}");
            let starts_like_a_number = name.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
            let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
            if starts_like_a_number || is_keyword { format!("_{name}") } else { name }
        }
        Alphabet::FileStem => {
            let name = text.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
            // In an MTL record, a leading hyphen would start an option.
            if name.starts_with('-') { format!("_{name}") } else { name }
        }
    };
    name.truncate(name.floor_char_boundary(LONGEST));
    name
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
    fn long_names_that_differ_only_at_the_end_try_one_number_each() {
        let mut namer = Namer::new(Alphabet::Text);
        let names = (0..1000).map(|number| format!("{}{number:03}", "x".repeat(60)));
        let given: FxHashSet<_> = names.flat_map(|name| [namer.unique(&name), namer.unique(&name)]).collect();
        assert_eq!((given.len(), namer.last_numbers.values().map(|last| last - 1).sum()), (2000, 1000));
    }

    #[test]
    fn identifiers_are_legal_vrml() {
        let names = ["1st", "USE", "a b.c}", ""].map(|name| legal(name, Alphabet::Identifier));
        assert_eq!(names, ["_1st", "_USE", "a_b_c_", "_"]);
    }

    #[test]
    fn a_file_stem_chooses_no_folder_and_no_option() {
        let names = ["../a b", "-s", "c:x%20#?", "brück-2"].map(|name| legal(name, Alphabet::FileStem));
        assert_eq!(names, ["___a_b", "_-s", "c_x_20__", "brück-2"]);
    }
}
