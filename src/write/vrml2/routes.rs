//! Tracks as VRML has them: a TimeSensor feeds an interpolator, which feeds a field.
//!
//! A ROUTE must come after both of its nodes, so they are all written at the end of the file.

use std::io;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::values::{axis_angle, boolean};
use crate::scene::{Clock, ClockId, Geometry, Keys, Property, Scene, Topology, Track};
use crate::write::animations::rotation;
use crate::write::names::Namer;
use crate::write::text::{Text, TextFile};

/// What an interpolator gives out for each key.
#[derive(Clone, Copy)]
pub(super) enum Values<'s> {
    /// The track's own value.
    Own,
    /// The points of the morph target that the track names.
    Points(&'s Geometry),
    /// The normals of that target.
    Normals(&'s Geometry),
}

struct Route<'s> {
    track: &'s Track,
    values: Values<'s>,
    /// The node's DEF name and its field.
    to: (String, &'static str),
}

/// Tracks that agree in this share an interpolator.
#[derive(PartialEq, Eq, Hash)]
struct Interpolation {
    clock: ClockId,
    property: Property,
    keys: *const Keys,
}

#[derive(Default)]
pub(super) struct Routes<'s>(Vec<Route<'s>>);

impl<'s> Routes<'s> {
    pub fn add(&mut self, track: &'s Track, values: Values<'s>, node: &str, field: &'static str) {
        self.0.push(Route { track, values, to: (node.to_owned(), field) });
    }

    pub fn write(self, scene: &Scene, namer: &mut Namer, file: &mut TextFile) -> io::Result<()> {
        // Clocks keep the scene's order, so that reading the output gives the same animations.
        let mut used: Vec<_> = self.0.iter().map(|route| route.track.clock).collect();
        used.sort();
        used.dedup();
        let mut clocks = FxHashMap::default();
        for id in used {
            let name = namer.unique(scene.clocks[id].name.as_deref().unwrap_or("Clock"));
            time_sensor(file.put("DEF ").put(&name), &scene.clocks[id]);
            clocks.insert(id, name);
        }

        let mut shared: FxHashMap<Interpolation, String> = FxHashMap::default();
        for Route { track, values, to: (node, field) } in self.0 {
            let source = Interpolation { clock: track.clock, property: track.property, keys: Arc::as_ptr(&track.keys) };
            let name = match shared.get(&source) {
                Some(name) if matches!(values, Values::Own) => name.clone(),
                _ => {
                    let name = namer.unique(&format!("{node}_{field}"));
                    file.put("DEF ").put(&name);
                    interpolator(file, track, values)?;
                    route(file, &clocks[&track.clock], "fraction", &name, "fraction");
                    shared.insert(source, name.clone());
                    name
                }
            };
            route(file, &name, "value", &node, field);
        }
        Ok(())
    }
}

fn route(file: &mut TextFile, from: &str, output: &str, to: &str, input: &str) {
    file.put(&format!("ROUTE {from}.{output}_changed TO {to}.set_{input}\n"));
}

fn time_sensor(text: &mut Text, clock: &Clock) {
    text.put(" TimeSensor { cycleInterval").doubles([clock.cycle]).put(" loop").put(boolean(clock.runs_by_itself));
    if clock.phase > 0.0 {
        // A start before time 0 would also be before the stopTime, and the clock would not run.
        text.put(" startTime").doubles([(1.0 - clock.phase) * clock.cycle]);
    }
    text.put(" }\n");
}

fn interpolator(file: &mut TextFile, Track { property, keys, .. }: &Track, values: Values) -> io::Result<()> {
    let kind = match (values, property) {
        (Values::Points(_), _) => "Coordinate",
        (Values::Normals(_), _) => "Normal",
        (_, Property::Translation | Property::Scale) => "Position",
        (_, Property::Rotation) => "Orientation",
        _ if property.width() == 3 => "Color",
        _ => "Scalar",
    };
    file.put(" ").put(kind).put("Interpolator {\nkey [\n");
    file.rows(keys.fractions.len(), |key, text| {
        text.floats([keys.fractions[key]]).put(",\n");
    })?;
    file.put("]\nkeyValue [\n");
    match values {
        Values::Own => file.rows(keys.fractions.len(), |key, text| value(text, *property, keys, key))?,
        Values::Points(geometry) | Values::Normals(geometry) => {
            for target in keys.values.iter().map(|&number| &geometry.targets[number as usize]) {
                let vectors = if matches!(values, Values::Points(_)) { &target.points } else { &target.normals };
                // A PointSet is written with one point for each corner.
                let corners = (geometry.topology == Topology::Points).then_some(&geometry.corners);
                file.rows(corners.map_or(vectors.len(), Vec::len), |row, text| {
                    text.floats(vectors[corners.map_or(row, |corners| corners[row] as usize)]).put(",\n");
                })?;
            }
        }
    }
    file.put("]\n}\n");
    Ok(())
}

fn value(text: &mut Text, property: Property, keys: &Keys, key: usize) {
    match property {
        Property::Rotation => text.floats(axis_angle(rotation(keys, key))),
        Property::Alpha => text.floats([1.0 - keys.values[key]]),
        _ if property.width() == 3 => text.floats(Vec3::from_slice(&keys.values[3 * key..])),
        _ => text.floats([keys.values[key]]),
    }
    .put(",\n");
}
