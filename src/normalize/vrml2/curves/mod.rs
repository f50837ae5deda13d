//! The arithmetic of interpolators: from their keys and values to the keys of a track.

mod pairing;
mod turning;

use glam::{Quat, Vec3};

pub(super) use self::pairing::Pairing;
pub(super) use self::turning::{MOST_KEYS_PER_TURN, turning_to};
use crate::scene::Keys;

/// What an interpolator's values are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ValueType {
    /// This many numbers, each of which changes linearly.
    Numbers(usize),
    /// Red, green and blue.
    Color,
    /// A unit quaternion.
    Rotation,
    /// A whole list of points or normals.
    Vectors,
}

impl ValueType {
    /// How many numbers make one value, or one vector of a list.
    pub fn group_width(self) -> usize {
        match self {
            Self::Numbers(width) => width,
            Self::Color | Self::Vectors => 3,
            Self::Rotation => 4,
        }
    }
}

/// An interpolator that has a value of `width` numbers for each of its keys, and at least one key.
pub(super) struct Interpolator {
    value_type: ValueType,
    width: usize,
    /// They never decrease.
    keys: Vec<f32>,
    values: Vec<f32>,
}

/// Which of its two values counts at a jump.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// A clock's own output, which rises from 0 to 1 over its cycle.
pub(super) fn fraction() -> Keys {
    Keys { fractions: vec![0.0, 1.0], values: vec![0.0, 1.0] }
}

impl Interpolator {
    /// Keys or values that have no partner are left out. Gives `None` if nothing is left, or a number is not finite.
    pub fn new(value_type: ValueType, width: usize, mut keys: Vec<f32>, mut values: Vec<f32>) -> Option<Self> {
        keys.truncate(values.len().checked_div(width)?);
        values.truncate(keys.len() * width);
        if keys.is_empty() || !keys.iter().chain(&values).all(|number| number.is_finite()) {
            return None;
        }
        // A key that lies before the one in front of it is reached at once.
        for index in 1..keys.len() {
            keys[index] = keys[index].max(keys[index - 1]);
        }
        let interpolator = Self { value_type, width, keys, values };
        Some(if value_type == ValueType::Color { interpolator.along_hues() } else { interpolator })
    }

    /// How many numbers [`follow`](Self::follow) gives at most, in its keys and its values.
    pub fn output_size(&self, input: &Keys) -> u64 {
        let crossed: u64 =
            input.values.windows(2).map(|pair| self.keys_between(pair[0], pair[1]).len() as u64 + 2).sum();
        (crossed + 1).saturating_mul(self.width as u64 + 1)
    }

    /// The output over a cycle in which the interpolator receives `input`. It has a key wherever either of them has one.
    pub fn follow(&self, input: &Keys) -> Keys {
        let mut output = Keys { fractions: Vec::new(), values: Vec::new() };
        for (moments, inputs) in input.fractions.windows(2).zip(input.values.windows(2)) {
            let (start, end) = (moments[0], moments[1]);
            let (from, to) = (inputs[0], inputs[1]);
            if start == end {
                continue;
            }
            push(&mut output, start, &self.value_at(from, if to < from { Side::Left } else { Side::Right }));
            let mut crossed: Vec<usize> = self.keys_between(from, to).collect();
            if to < from {
                crossed.reverse();
            }
            for key in crossed {
                let share = (f64::from(self.keys[key]) - f64::from(from)) / (f64::from(to) - f64::from(from));
                let moment = f64::from(start) + share * f64::from(end - start);
                push(&mut output, (moment as f32).clamp(start, end), self.value(key));
            }
            push(&mut output, end, &self.value_at(to, if to > from { Side::Left } else { Side::Right }));
        }
        // A clock that stops leaves the value that follows a jump at the very end.
        push(&mut output, 1.0, &self.value_at(input.values[input.values.len() - 1], Side::Right));
        output
    }

    /// The keys that lie strictly between two inputs.
    fn keys_between(&self, a: f32, b: f32) -> std::ops::Range<usize> {
        self.keys.partition_point(|&key| key <= a.min(b))..self.keys.partition_point(|&key| key < a.max(b))
    }

    fn value(&self, key: usize) -> &[f32] {
        &self.values[key * self.width..][..self.width]
    }

    fn value_at(&self, input: f32, side: Side) -> Vec<f32> {
        let next = self.keys.partition_point(|&key| key < input || key == input && side == Side::Right);
        if next == self.keys.len() || next > 0 && self.keys[next - 1] == input {
            return self.value(next - 1).to_vec();
        }
        if next == 0 || self.keys[next] == input {
            return self.value(next).to_vec();
        }
        let [before, after, input] = [self.keys[next - 1], self.keys[next], input].map(f64::from);
        let share = (input - before) / (after - before);
        let (from, to) = (self.value(next - 1), self.value(next));
        if self.value_type == ValueType::Rotation {
            return Quat::from_slice(from).slerp(Quat::from_slice(to), share as f32).normalize().to_array().to_vec();
        }
        from.iter()
            .zip(to)
            .map(|(&from, &to)| (f64::from(from) * (1.0 - share) + f64::from(to) * share) as f32)
            .collect()
    }

    /// VRML blends colours by hue, saturation and value, where a track blends red, green and blue. This adds keys
    /// between two colours if that makes a difference.
    fn along_hues(self) -> Self {
        const STEPS: usize = 12;
        const VISIBLE: f32 = 0.01;
        let color = |key| Vec3::from_slice(self.value(key)).clamp(Vec3::ZERO, Vec3::ONE);
        let mut keys = vec![self.keys[0]];
        let mut values = self.value(0).to_vec();
        for next in 1..self.keys.len() {
            let (start, end) = (self.keys[next - 1], self.keys[next]);
            let (from, to) = (color(next - 1), color(next));
            if start < end && !blend_hsv(from, to, 0.5).abs_diff_eq(from.midpoint(to), VISIBLE) {
                for share in (1..STEPS).map(|step| step as f32 / STEPS as f32) {
                    keys.push((start * (1.0 - share) + end * share).clamp(keys[keys.len() - 1], end));
                    values.extend(blend_hsv(from, to, share).to_array());
                }
            }
            keys.push(end);
            values.extend(self.value(next));
        }
        Self { keys, values, ..self }
    }
}

/// Keys at every moment that either has one, whose values are those of `first` followed by those of `second`.
pub(super) fn side_by_side(first: &Keys, second: &Keys) -> Keys {
    let both = [first, second].map(|keys| Interpolator {
        value_type: ValueType::Vectors,
        width: keys.values.len() / keys.fractions.len(),
        keys: keys.fractions.clone(),
        values: keys.values.clone(),
    });
    let mut fractions = [&first.fractions[..], &second.fractions].concat();
    fractions.sort_by(f32::total_cmp);
    fractions.dedup();
    let mut joined = Keys { fractions: Vec::new(), values: Vec::new() };
    for fraction in fractions {
        for side in [Side::Left, Side::Right] {
            push(&mut joined, fraction, &both.each_ref().map(|keys| keys.value_at(fraction, side)).concat());
        }
    }
    joined
}

/// Adds a key. Of several at one moment, only the first and the last are kept, and only if they differ.
fn push(keys: &mut Keys, fraction: f32, value: &[f32]) {
    if keys.fractions.ends_with(&[fraction, fraction]) {
        keys.fractions.pop();
        keys.values.truncate(keys.values.len() - value.len());
    }
    if !(keys.fractions.ends_with(&[fraction]) && keys.values.ends_with(value)) {
        keys.fractions.push(fraction);
        keys.values.extend_from_slice(value);
    }
}

/// The hue takes the shorter way round. Grey has no hue and black no saturation, so they take the other colour's.
fn blend_hsv(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    let (from_hue, from_saturation) = hue_and_saturation(from);
    let (to_hue, to_saturation) = hue_and_saturation(to);
    let ends = |from: Option<f32>, to: Option<f32>| (from.or(to).unwrap_or(0.0), to.or(from).unwrap_or(0.0));
    let (from_hue, to_hue) = ends(from_hue, to_hue);
    let (from_saturation, to_saturation) = ends(from_saturation, to_saturation);
    let hue = from_hue + share * ((to_hue - from_hue + 3.0).rem_euclid(6.0) - 3.0);
    let saturation = from_saturation + share * (to_saturation - from_saturation);
    let value = from.max_element() + share * (to.max_element() - from.max_element());
    let pure = Vec3::new(0.0, 4.0, 2.0).map(|turn| (((hue + turn).rem_euclid(6.0) - 3.0).abs() - 1.0).clamp(0.0, 1.0));
    value * Vec3::ONE.lerp(pure, saturation)
}

/// The hue is in sixths of a turn from red.
fn hue_and_saturation(color: Vec3) -> (Option<f32>, Option<f32>) {
    let brightest = color.max_position();
    let range = color.max_element() - color.min_element();
    let hue = 2.0 * brightest as f32 + (color[(brightest + 1) % 3] - color[(brightest + 2) % 3]) / range;
    ((range > 0.0).then_some(hue), (color[brightest] > 0.0).then(|| range / color[brightest]))
}
