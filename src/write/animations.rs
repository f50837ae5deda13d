//! Sorts a scene's clocks into animations, each of which has a length and plays from time 0.

use std::sync::Arc;

use glam::DQuat;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::names::{Alphabet, Namer};
use crate::scene::{ClockId, Keys, Material, Property, Scene, Track};

/// To loop without a jump, the first animation grows to at most this many of its longest cycle, these seconds, and
/// this many keys.
const LOOP_CYCLES: u32 = 60;
const LOOP_SECONDS: f64 = 600.0;
const LOOP_KEYS: f64 = 100_000.0;

/// A number of cycles this near to a whole number counts as whole, since files write a third as 0.333.
const CYCLE_TOLERANCE: f64 = 2e-3;

/// Any less of a cycle could be lost in rounding when it is added to the clock's phase.
const FEWEST_CYCLES: f64 = 1e-9;

/// Blender blends quaternions in a straight line. Over this angle, it is at most 0.3° from an even turn.
const WIDEST_TURN: f64 = 61_f64.to_radians();

/// How often the time between two keys is halved at most, to follow a value that changes along a curve.
pub(super) const MOST_HALVINGS: u32 = 5;

/// One animation of a glTF output, which Blender imports as an action.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Animation {
    /// Its name in the output.
    pub name: String,
    /// Its length in seconds.
    pub duration: f64,
    /// Whether it is meant to play and loop from the start. Only the first can be, and any other waits to be started.
    pub plays_by_itself: bool,
    /// The clocks that it plays.
    #[serde(skip)]
    pub clocks: Vec<ClockId>,
}

/// The clocks that run by themselves make the first animation, and each other clock that moves something makes one
/// more. The first is cut short if repeating its quick cycles would add more than `key_limit` keys.
pub(crate) fn animations(scene: &Scene, key_limit: u64) -> Vec<Animation> {
    if scene.clocks.is_empty() {
        return Vec::new();
    }
    let keys = keys_in_one_cycle(scene);
    let in_use = (0..scene.clocks.len()).filter(|&index| keys[index] > 0).map(ClockId::new);
    let (running, waiting): (Vec<_>, Vec<_>) = in_use.partition(|&clock| scene.clocks[clock].runs_by_itself);

    let mut namer = Namer::new(Alphabet::Text);
    let mut name = |clocks: &[ClockId]| match clocks {
        [only] if let Some(name) = &scene.clocks[*only].name => namer.unique(name),
        _ => namer.unique("Animation"),
    };
    let mut animations = Vec::new();
    if !running.is_empty() {
        let cycle_of =
            |&clock: &ClockId| Cycle { seconds: scene.clocks[clock].cycle, keys: keys[clock.index()] as f64 };
        let cycles: Vec<_> = running.iter().map(cycle_of).collect();
        let duration = shared_duration(&cycles, key_limit as f64);
        animations.push(Animation { name: name(&running), duration, plays_by_itself: true, clocks: running });
    }
    for clock in waiting {
        let duration = scene.clocks[clock].cycle;
        animations.push(Animation { name: name(&[clock]), duration, plays_by_itself: false, clocks: vec![clock] });
    }
    animations
}

/// One round of a clock.
struct Cycle {
    seconds: f64,
    keys: f64,
}

/// How long to play cycles together.
fn shared_duration(cycles: &[Cycle], key_limit: f64) -> f64 {
    let longest = cycles.iter().map(|cycle| cycle.seconds).fold(0.0, f64::max);
    let keys_once: f64 = cycles.iter().map(|cycle| cycle.keys).sum();
    let keys_each_second: f64 = cycles.iter().map(|cycle| cycle.keys / cycle.seconds).sum();
    let affordable = |added_keys: f64| (keys_once + added_keys) / keys_each_second;

    let sensible = affordable(LOOP_KEYS.min(key_limit)).min(LOOP_SECONDS);
    let mut multiples = (1..=LOOP_CYCLES).map(|count| longest * f64::from(count)).take_while(|&time| time <= sensible);
    let loops = |&duration: &f64| cycles.iter().all(|cycle| cycle_count(duration, cycle.seconds).fract() == 0.0);
    multiples.find(loops).unwrap_or(longest.min(affordable(key_limit)))
}

/// How many cycles of `seconds` are played in `duration`.
pub(super) fn cycle_count(duration: f64, seconds: f64) -> f64 {
    let exact = duration / seconds;
    let whole = exact.round();
    if whole >= 1.0 && (exact - whole).abs() <= CYCLE_TOLERANCE { whole } else { exact.max(FEWEST_CYCLES) }
}

/// For each clock, the most keys that one cycle takes to write. Nodes that share keys count once.
fn keys_in_one_cycle(scene: &Scene) -> Vec<usize> {
    let mut counts = vec![0; scene.clocks.len()];
    let mut seen = FxHashSet::default();
    for track in scene.walk().flat_map(|(node, _)| &node.tracks) {
        let is_of_light = matches!(track.property, Property::LightColor | Property::LightIntensity);
        if seen.insert((track.clock, Arc::as_ptr(&track.keys))) || is_of_light {
            counts[track.clock.index()] += most_keys(track);
        }
    }
    for track in material_tracks(scene).into_iter().flatten() {
        counts[track.clock.index()] += most_keys(track);
    }
    counts
}

fn most_keys(Track { property, keys, .. }: &Track) -> usize {
    let count = keys.fractions.len();
    match property {
        Property::Rotation => 1 + (1..count).map(|key| turn_steps(keys, key - 1)).sum::<usize>(),
        Property::Translation | Property::Scale | Property::Shape => count,
        _ => count << MOST_HALVINGS,
    }
}

/// Leaves out the tracks that change nothing, since the material is unlit.
pub(super) fn visible_tracks(material: &Material) -> impl Iterator<Item = &Track> {
    let needs_light =
        |track: &Track| matches!(track.property, Property::Emissive | Property::Specular | Property::Shininess);
    material.tracks.iter().filter(move |track| !(material.unlit && needs_light(track)))
}

/// The tracks of each material that glTF gets.
///
/// Blender's importer (4.2 to 5.0) fails on the whole file if it animates the base colour of a lit material that also
/// has a texture or vertex colours. So those tracks are left out.
pub(super) fn material_tracks(scene: &Scene) -> Vec<Vec<&Track>> {
    let mut tracks: Vec<Vec<_>> = scene.materials.iter().map(|material| visible_tracks(material).collect()).collect();
    for primitive in scene.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let material = &scene.materials[primitive.material];
        if !material.unlit && (material.texture.is_some() || primitive.geometry.colors.is_some()) {
            tracks[primitive.material.index()]
                .retain(|track| !matches!(track.property, Property::Color | Property::Alpha));
        }
    }
    tracks
}

/// The value of one key of a rotation track.
pub(super) fn rotation(keys: &Keys, key: usize) -> DQuat {
    glam::Quat::from_slice(&keys.values[4 * key..]).as_dquat().normalize()
}

/// How many steps the turn from a key to the next is written in.
pub(super) fn turn_steps(keys: &Keys, key: usize) -> usize {
    let angle = rotation(keys, key).angle_between(rotation(keys, key + 1));
    1 + (angle / WIDEST_TURN) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn duration(cycles: &[f64]) -> f64 {
        shared_duration(&cycles.iter().map(|&seconds| Cycle { seconds, keys: 10.0 }).collect::<Vec<_>>(), 1e6)
    }

    #[test]
    fn cycles_play_until_they_end_together() {
        assert_eq!([&[4.0][..], &[4.0, 2.0], &[3.0, 7.0], &[1.0, 0.3333]].map(duration), [4.0, 4.0, 21.0, 1.0]);
    }

    #[test]
    fn cycles_that_meet_too_late_play_for_the_longest() {
        assert_eq!([&[59.0, 61.0][..], &[3600.0, 7.0]].map(duration), [61.0, 3600.0]);
    }

    #[test]
    fn quick_cycles_cut_a_long_one_short() {
        assert!((999.0..1001.0).contains(&duration(&[1e9, 0.01])));
    }
}
