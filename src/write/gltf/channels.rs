//! Animations as glTF holds them: samplers, and channels that lead each to a property.
//!
//! The types are this module's own, since gltf-json's channels cannot use `KHR_animation_pointer`.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::buffer::{AccessorId, Array, Buffer};
use super::keys::{self, Blend, Samples};
use super::nodes::MovingNode;
use super::{linear, materials};
use crate::scene::{Keys, Material, Property, Scene, Track};
use crate::write::Animation;
use crate::write::animations::material_tracks;

/// Each key has a weight for every morph target. Past this many targets, only those that are not zero are stored.
const DENSE_TARGETS: usize = 32;

#[derive(Serialize)]
pub(super) struct AnimationJson {
    name: String,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
    extras: Value,
}

impl AnimationJson {
    pub fn uses_pointers(&self) -> bool {
        self.channels.iter().any(|channel| matches!(channel.target, Target::Pointer { .. }))
    }
}

#[derive(Serialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Target {
    Node { node: u32, path: &'static str },
    Pointer { path: &'static str, extensions: Value },
}

/// It interpolates linearly, which is glTF's default.
#[derive(Serialize)]
struct Sampler {
    input: AccessorId,
    output: AccessorId,
}

pub(super) fn describe(
    scene: &Scene,
    animations: &[Animation],
    nodes: &[MovingNode],
    buffer: &mut Buffer,
) -> Vec<AnimationJson> {
    let mut animation_of = vec![usize::MAX; scene.clocks.len()];
    for (index, animation) in animations.iter().enumerate() {
        for clock in &animation.clocks {
            animation_of[clock.index()] = index;
        }
    }
    let describe_empty = |animation: &Animation| AnimationJson {
        name: animation.name.clone(),
        channels: Vec::new(),
        samplers: Vec::new(),
        extras: json!({ "plays_by_itself": animation.plays_by_itself }),
    };
    let mut writer = Writer {
        scene,
        animations,
        animation_of,
        buffer,
        described: animations.iter().map(describe_empty).collect(),
        inputs: FxHashMap::default(),
        node_samplers: FxHashMap::default(),
    };
    for moving in nodes {
        for track in &moving.node.tracks {
            writer.add_node_track(moving, track);
        }
    }
    for (index, mut tracks) in material_tracks(scene).into_iter().enumerate() {
        tracks.sort_by_key(|track| writer.animation(track));
        let groups: Vec<_> = tracks.chunk_by(|a, b| writer.animation(a) == writer.animation(b)).collect();
        for together in groups {
            writer.add_material_tracks(index, &scene.materials[index], together);
        }
    }
    writer.described
}

/// What a node's sampler depends on. Copies of a node have the same, even if each has a clock of its own.
#[derive(PartialEq, Eq, Hash)]
struct SamplerSource {
    animation: usize,
    cycle_and_phase: [u64; 2],
    property: Property,
    keys: *const Keys,
    target_count: usize,
}

struct Writer<'w, 'b> {
    scene: &'w Scene,
    animations: &'w [Animation],
    /// The animation that plays each clock.
    animation_of: Vec<usize>,
    buffer: &'w mut Buffer<'b>,
    described: Vec<AnimationJson>,
    /// Each list of times, by its bits. The joints of a figure mostly have the same.
    inputs: FxHashMap<Vec<u32>, AccessorId>,
    node_samplers: FxHashMap<SamplerSource, usize>,
}

impl Writer<'_, '_> {
    fn animation(&self, track: &Track) -> usize {
        self.animation_of[track.clock.index()]
    }

    fn play_linear(&self, track: &Track) -> Samples<Vec4> {
        keys::linear(track, &self.scene.clocks[track.clock], self.animations[self.animation(track)].duration)
    }

    fn add_node_track(&mut self, moving: &MovingNode, track: &Track) {
        let path = match track.property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::Shape => "weights",
            _ => return self.add_light_track(moving, track),
        };
        let animation = self.animation(track);
        let clock = &self.scene.clocks[track.clock];
        let target_count = match self.scene.primitives(moving.node) {
            [first, ..] if track.property == Property::Shape => first.geometry.targets.len(),
            _ => 0,
        };
        let source = SamplerSource {
            animation,
            cycle_and_phase: [clock.cycle, clock.phase].map(f64::to_bits),
            property: track.property,
            keys: Arc::as_ptr(&track.keys),
            target_count,
        };
        let known = self.node_samplers.get(&source).copied();
        let sampler = known.unwrap_or_else(|| self.add_node_sampler(track, target_count));
        self.node_samplers.insert(source, sampler);
        self.described[animation].channels.push(Channel { sampler, target: Target::Node { node: moving.index, path } });
    }

    fn add_node_sampler(&mut self, track: &Track, target_count: usize) -> usize {
        let animation = self.animation(track);
        let clock = &self.scene.clocks[track.clock];
        let duration = self.animations[animation].duration;
        let (times, output) = match track.property {
            Property::Rotation => {
                let (times, rotations) = keys::strictly_rising(&keys::rotations(track, clock, duration));
                (times, self.buffer.add(Array::owned(rotations), None))
            }
            Property::Shape => {
                let (times, blends) = keys::strictly_rising(&keys::blends(track, clock, duration));
                (times, self.add_weights(&blends, target_count))
            }
            _ => {
                let (times, vectors) = keys::strictly_rising(&self.play_linear(track));
                let vectors = vectors.into_iter().map(|vector| vector.truncate().to_array()).collect();
                (times, self.buffer.add(Array::owned(vectors), None))
            }
        };
        self.add_sampler(animation, &times, output)
    }

    fn add_weights(&mut self, blends: &[Blend], target_count: usize) -> AccessorId {
        let mut places = Vec::new();
        let mut weights = Vec::new();
        for (key, blend) in blends.iter().enumerate() {
            for &(target, weight) in blend.iter().filter(|&&(_, weight)| weight > 0.0) {
                places.push((key * target_count) as u32 + target);
                weights.push([weight]);
            }
        }
        let count = blends.len() * target_count;
        if target_count > DENSE_TARGETS {
            return self.buffer.add_sparse(count, places, weights);
        }
        let mut dense = vec![[0.0]; count];
        for (place, weight) in places.into_iter().zip(weights) {
            dense[place as usize] = weight;
        }
        self.buffer.add(Array::owned(dense), None)
    }

    fn add_light_track(&mut self, moving: &MovingNode, track: &Track) {
        let Some(light) = moving.light else { return };
        let (name, width) = if track.property == Property::LightColor { ("color", 3) } else { ("intensity", 1) };
        let samples = keys::derived(&[self.play_linear(track)], |values| match track.property {
            Property::LightColor => linear(values[0].truncate()).to_array(),
            _ => [light.intensity(values[0].x.into()), 0.0, 0.0],
        });
        let pointer = format!("/extensions/KHR_lights_punctual/lights/{}/{name}", light.index);
        self.add_pointers(self.animation(track), &samples, [(pointer, 0..width)]);
    }

    /// The tracks are all in one animation. They are followed together, since several may feed one of glTF's values.
    fn add_material_tracks(&mut self, index: usize, material: &Material, tracks: &[&Track]) {
        let inputs: Vec<_> = tracks.iter().map(|track| self.play_linear(track)).collect();
        let samples = keys::derived(&inputs, |values| {
            materials::moving_numbers(material, tracks.iter().map(|track| track.property).zip(values.iter().copied()))
        });
        let changed = materials::MOVING_VALUES
            .iter()
            .filter(|value| tracks.iter().any(|track| value.changed_by.contains(&track.property)));
        let pointers = changed.map(|value| (format!("/materials/{index}/{}", value.path), value.numbers.clone()));
        self.add_pointers(self.animation(tracks[0]), &samples, pointers);
    }

    /// Each pointer takes a range of the samples' numbers.
    fn add_pointers<const N: usize>(
        &mut self,
        animation: usize,
        samples: &Samples<[f32; N]>,
        pointers: impl IntoIterator<Item = (String, Range<usize>)>,
    ) {
        fn columns<const W: usize, const N: usize>(rows: &[[f32; N]], first: usize) -> Vec<[f32; W]> {
            rows.iter().map(|row| std::array::from_fn(|column| row[first + column])).collect()
        }
        let (times, rows) = keys::strictly_rising(samples);
        for (pointer, numbers) in pointers {
            let array = match numbers.len() {
                1 => Array::owned(columns::<1, N>(&rows, numbers.start)),
                2 => Array::owned(columns::<2, N>(&rows, numbers.start)),
                3 => Array::owned(columns::<3, N>(&rows, numbers.start)),
                _ => Array::owned(columns::<4, N>(&rows, numbers.start)),
            };
            let output = self.buffer.add(array, None);
            let sampler = self.add_sampler(animation, &times, output);
            let extensions = json!({ "KHR_animation_pointer": { "pointer": pointer } });
            let target = Target::Pointer { path: "pointer", extensions };
            self.described[animation].channels.push(Channel { sampler, target });
        }
    }

    fn add_sampler(&mut self, animation: usize, times: &[f32], output: AccessorId) -> usize {
        let input = *self.inputs.entry(bytemuck::cast_slice(times).to_vec()).or_insert_with(|| {
            let array = Array::owned(times.iter().map(|&time| [time]).collect());
            self.buffer.add(array.between([times[0]], [times[times.len() - 1]]), None)
        });
        let samplers = &mut self.described[animation].samplers;
        samplers.push(Sampler { input, output });
        samplers.len() - 1
    }
}
