//! The level's materials, and the copies of them that changing a symbol calls for.

use rustc_hash::FxHashMap;

use crate::halo::level::{Collision, MaterialFlags, NewMaterial, with_symbol, without_symbols};

/// Materials keep their numbers, and copies are numbered after them.
pub(super) struct Palette {
    materials: Vec<Material>,
    number_of_name: FxHashMap<String, u32>,
}

struct Material {
    name: String,
    /// The material of the source that it is, or is a copy of.
    original: u32,
    /// Its name with the symbol given or taken, if that can be done.
    counterpart: Option<String>,
    /// Whether its faces stand free, and would look the same if they were sealed.
    is_sealable_unseen: bool,
}

impl Palette {
    pub fn new(names: &[String]) -> Self {
        let mut palette = Self { materials: Vec::new(), number_of_name: FxHashMap::default() };
        for (number, name) in (0..).zip(names) {
            palette.add(name.clone(), number);
        }
        palette
    }

    /// A face without a material has an empty name.
    pub fn name(&self, material: u32) -> &str {
        self.get(material).map_or("", |material| &material.name)
    }

    /// Whether a sealed material can be given a symbol, or another can lose its own.
    pub fn has_counterpart(&self, material: u32) -> bool {
        self.get(material).is_some_and(|material| material.counterpart.is_some())
    }

    /// Whether a material's only reason not to seal is `#`, so that taking it off changes nothing that is seen.
    pub fn is_sealable_unseen(&self, material: u32) -> bool {
        self.get(material).is_some_and(|material| material.is_sealable_unseen)
    }

    /// The material with the symbol given or taken. One that has that name already is used again.
    pub fn counterpart(&mut self, material: u32) -> u32 {
        let Material { counterpart, original, .. } = &self.materials[material as usize];
        let name = counterpart.as_ref().expect("only materials that have a counterpart are changed");
        match self.number_of_name.get(name) {
            Some(&number) => number,
            None => self.add(name.clone(), *original),
        }
    }

    /// What the source's list needs for a material that it does not have.
    pub fn copy(&self, material: u32) -> Option<NewMaterial> {
        let Material { name, original, .. } = self.get(material).filter(|each| each.original != material)?;
        Some(NewMaterial { name: name.clone(), original: *original })
    }

    fn get(&self, material: u32) -> Option<&Material> {
        self.materials.get(material as usize)
    }

    fn add(&mut self, name: String, original: u32) -> u32 {
        let number = self.materials.len() as u32;
        let flags = MaterialFlags::of(&name);
        let counterpart =
            if flags.collision == Collision::Sealed { with_symbol(&name) } else { without_symbols(&name) };
        let is_sealable_unseen = counterpart.is_some()
            && flags.collision == Collision::FreeStanding
            && flags.is_drawn
            && !flags.is_two_sided;
        self.number_of_name.entry(name.clone()).or_insert(number);
        self.materials.push(Material { name, original, counterpart, is_sealable_unseen });
        number
    }
}
