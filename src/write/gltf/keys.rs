//! Turns a track's keys, which span one cycle, into a sampler's, which span a whole animation.

use glam::{DQuat, Vec4};

use crate::scene::{Clock, Keys, Property, Track};
use crate::write::animations::{MOST_HALVINGS, cycle_count, rotation, turn_steps};

/// glTF's times must rise, so a jump takes this many seconds. Blender merges keys that are much closer.
const JUMP_SECONDS: f32 = 1e-3;

/// How far a straight line between two keys may be from a value that changes along a curve.
const CURVE_TOLERANCE: f32 = 4e-3;

/// Values at times in seconds that never decrease. A time that is there more than once is a jump.
pub(super) type Samples<V> = Vec<(f64, V)>;

/// A point between a key and the next.
#[derive(Clone, Copy)]
pub(super) struct Between {
    key: usize,
    /// From 0 at the key to 1 at the next.
    share: f64,
}

/// Two morph targets with their weights. Every other target has a weight of zero.
pub(super) type Blend = [(u32, f32); 2];

/// Plays a track from time 0 to `duration`, repeating its cycle as often as that takes.
fn play<V>(track: &Track, clock: &Clock, duration: f64, mut value: impl FnMut(Between) -> V) -> Samples<V> {
    let cycles = cycle_count(duration, clock.cycle);
    let start = clock.phase;
    let end = start + cycles;
    let fractions = &track.keys.fractions;
    let mut samples = Vec::new();
    for cycle in 0..end.ceil() as u64 {
        for key in 0..fractions.len() - 1 {
            // These count cycles, and so do `start` and `end`.
            let [from, to] = [key, key + 1].map(|key| cycle as f64 + f64::from(fractions[key]));
            if to <= start || from > end {
                continue;
            }
            let mut add = |position: f64, share: f64| {
                let time = if position >= end { duration } else { (position - start) / cycles * duration };
                samples.push((time, value(Between { key, share })));
            };
            if from == to {
                add(to, 1.0);
                continue;
            }
            let first = from.max(start);
            let last = to.min(end);
            let steps = if track.property == Property::Rotation { turn_steps(&track.keys, key) } else { 1 };
            let inner = (1..steps).map(|step| from + (to - from) * step as f64 / steps as f64);
            let inner = inner.filter(|&inner| first < inner && inner < last);
            for position in [first].into_iter().chain(inner).chain([last]) {
                add(position, (position - from) / (to - from));
            }
        }
    }
    samples
}

/// Plays a track whose values change linearly. Each is padded with zeros.
pub(super) fn linear(track: &Track, clock: &Clock, duration: f64) -> Samples<Vec4> {
    let width = track.property.width();
    let value = |key: usize| {
        let mut padded = [0.0; 4];
        padded[..width].copy_from_slice(&track.keys.values[key * width..][..width]);
        Vec4::from(padded).as_dvec4()
    };
    play(track, clock, duration, |Between { key, share }| value(key).lerp(value(key + 1), share).as_vec4())
}

pub(super) fn rotations(track: &Track, clock: &Clock, duration: f64) -> Samples<[f32; 4]> {
    let mut previous = DQuat::IDENTITY;
    play(track, clock, duration, |Between { key, share }| {
        let [from, to] = [key, key + 1].map(|key| rotation(&track.keys, key));
        let turned = match share {
            0.0 => from,
            1.0 => to,
            _ => from.slerp(to, share).normalize(),
        };
        // Of a rotation's two quaternions, the nearer keeps a viewer on the short arc even if it does not check.
        previous = if turned.dot(previous) < 0.0 { -turned } else { turned };
        previous.as_quat().into()
    })
}

pub(super) fn blends(track: &Track, clock: &Clock, duration: f64) -> Samples<Blend> {
    let Keys { values, .. } = &*track.keys;
    play(track, clock, duration, |Between { key, share }| {
        let from = values[key] as u32;
        let to = values[key + 1] as u32;
        let share = share as f32;
        match share {
            1.0 => [(to, 1.0), (to, 0.0)],
            _ if share == 0.0 || from == to => [(from, 1.0), (from, 0.0)],
            _ if from < to => [(from, 1.0 - share), (to, share)],
            _ => [(to, share), (from, 1.0 - share)],
        }
    })
}

/// Follows numbers that depend on several linear tracks. It has a key wherever any of them does, and more where the
/// numbers change along a curve.
pub(super) fn derived<const N: usize>(
    inputs: &[Samples<Vec4>],
    derive: impl Fn(&[Vec4]) -> [f32; N],
) -> Samples<[f32; N]> {
    let mut times: Vec<f64> = inputs.iter().flatten().map(|&(time, _)| time).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let mut samples = Vec::new();
    for pair in times.windows(2) {
        let (start, end) = (pair[0], pair[1]);
        let at = |time: f64| derive(&inputs.iter().map(|input| value_in(input, start, time)).collect::<Vec<_>>());
        samples.push((start, at(start)));
        follow_curve(&at, [start, end], MOST_HALVINGS, &mut samples);
    }
    // A jump at the very end gives the value that stays.
    let last_values: Vec<_> = inputs.iter().filter_map(|input| input.last()).map(|&(_, value)| value).collect();
    samples.extend(times.last().map(|&end| (end, derive(&last_values))));
    samples
}

/// The value at `time`, on the straight piece that goes on from `start`.
fn value_in(samples: &Samples<Vec4>, start: f64, time: f64) -> Vec4 {
    let next = samples.partition_point(|&(time, _)| time <= start);
    let [(before, from), (after, to)] = [samples[next - 1], samples[next]];
    from.as_dvec4().lerp(to.as_dvec4(), (time - before) / (after - before)).as_vec4()
}

/// Adds keys after `start`, up to and including `end`.
fn follow_curve<const N: usize>(
    at: &impl Fn(f64) -> [f32; N],
    [start, end]: [f64; 2],
    halvings: u32,
    samples: &mut Samples<[f32; N]>,
) {
    // At the middle, a value that swings to and fro could look straight by chance.
    const PROBE: f32 = 0.382;
    let from = at(start);
    let to = at(end);
    let probe = at(start + (end - start) * f64::from(PROBE));
    let is_near =
        |i: usize| (from[i] + (to[i] - from[i]) * PROBE - probe[i]).abs() <= CURVE_TOLERANCE * probe[i].abs().max(1.0);
    if halvings == 0 || (0..N).all(is_near) {
        return samples.push((end, to));
    }
    let middle = start.midpoint(end);
    follow_curve(at, [start, middle], halvings - 1, samples);
    follow_curve(at, [middle, end], halvings - 1, samples);
}

/// The times as glTF wants them, strictly rising, and their values.
pub(super) fn strictly_rising<V: Copy + PartialEq>(samples: &Samples<V>) -> (Vec<f32>, Vec<V>) {
    let mut times: Vec<f32> = Vec::new();
    let mut values = Vec::new();
    for together in samples.chunk_by(|a, b| a.0 as f32 == b.0 as f32) {
        let time = together[0].0 as f32;
        let before = together[0].1;
        let after = together[together.len() - 1].1;
        if let Some(&previous) = times.last()
            && before != after
        {
            let just_before = (time - JUMP_SECONDS.min((time - previous) / 25.0)).min(time.next_down());
            if just_before > previous {
                times.push(just_before);
                values.push(before);
            }
        }
        times.push(time);
        values.push(after);
    }
    (times, values)
}
