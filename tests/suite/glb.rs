//! Reads back a GLB that a test has written.

use serde_json::Value;
use wrlconv::{Format, Model};

use crate::support::written;

pub struct Glb {
    pub root: Value,
    buffer: Vec<u8>,
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Glb {
    pub fn of(model: &Model) -> Self {
        Self::parse(&written(model, Format::Glb))
    }

    pub fn parse(bytes: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!(word(8), bytes.len());
        Self { root: serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap(), buffer: bytes[28 + word(12)..].into() }
    }

    /// The numbers of one attribute, or of the indices, of the first primitive.
    pub fn attribute(&self, name: &str) -> Vec<f32> {
        let primitive = &self.root["meshes"][0]["primitives"][0];
        self.numbers(if name == "indices" { &primitive[name] } else { &primitive["attributes"][name] })
    }

    /// The numbers of the accessor with this index.
    pub fn numbers(&self, index: &Value) -> Vec<f32> {
        let accessor = &self.root["accessors"][number(index)];
        let Some(Value::Object(sparse)) = accessor.get("sparse") else {
            return self.view(&accessor["bufferView"], &accessor["componentType"]);
        };
        let places = self.view(&sparse["indices"]["bufferView"], &sparse["indices"]["componentType"]);
        let mut numbers = vec![0.0; number(&accessor["count"])];
        for (place, value) in places.iter().zip(self.view(&sparse["values"]["bufferView"], &accessor["componentType"]))
        {
            numbers[*place as usize] = value;
        }
        numbers
    }

    fn view(&self, index: &Value, component_type: &Value) -> Vec<f32> {
        let view = &self.root["bufferViews"][number(index)];
        let bytes = &self.buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])];
        match number(component_type) {
            5123 => bytes.as_chunks().0.iter().map(|&short| u16::from_le_bytes(short).into()).collect(),
            5125 => bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as f32).collect(),
            _ => bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect(),
        }
    }
}
