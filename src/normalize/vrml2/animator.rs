//! Finds what moves a field, by following routes backwards through interpolators and prototypes to the clocks.

use std::sync::Arc;

use glam::Quat;
use rustc_hash::FxHashMap;

use super::curves::{self, Interpolator, ValueType};
use super::nodes::{self, Kind};
use super::prototypes::Prototypes;
use super::routes::{Fate, field_of};
use crate::normalize::context::Context;
use crate::normalize::scope::Scoped;
use crate::normalize::values::axis_angle;
use crate::report::{Error, Result};
use crate::scene::{Clock, ClockId, Keys, Property, Track};
use crate::syntax::NodeId;

/// The events that pass one point over the cycle of one clock.
#[derive(Clone)]
struct Signal {
    clock: ClockId,
    value_type: ValueType,
    keys: Arc<Keys>,
    /// The numbers of the routes that brought it here.
    routes: Vec<usize>,
}

/// An interpolator's input by its address, and the interpolator by its type and its two lists.
type CurveKey = (usize, ValueType, Option<NodeId>, Option<NodeId>);

/// The clocks and signals of one file. A file that is inlined twice has two of these, and so clocks of its own each time.
#[derive(Default)]
pub(super) struct Animator<'a> {
    /// What each field of a node sends out.
    outputs: FxHashMap<(Scoped<'a>, &'a str), Vec<Signal>>,
    /// Lets all the instances of a prototype share their keys.
    curves: FxHashMap<CurveKey, Option<Arc<Keys>>>,
    fraction: Option<Arc<Keys>>,
    /// How many routes are being followed, one behind the other.
    depth: usize,
}

impl<'a> Animator<'a> {
    /// The tracks that change a field of a standard node, as `property`. For [`Property::Shape`], each value is a whole
    /// list of vectors.
    pub fn tracks(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: impl Into<Scoped<'a>>,
        field: &'a str,
        property: Property,
    ) -> Result<Vec<Track>> {
        let node = node.into();
        let mut tracks: Vec<Track> = Vec::new();
        if !node.may_get_events() {
            return Ok(tracks);
        }
        let mut has_running_clock = false;
        for Signal { clock, value_type, keys, routes } in self.inputs(cx, prototypes, node, field)?.into_iter().rev() {
            let runs_by_itself = cx.clocks[clock].runs_by_itself;
            let fate = if !fits(value_type, property) {
                Fate::WrongType
            } else if runs_by_itself && has_running_clock {
                Fate::Overruled
            } else {
                has_running_clock |= runs_by_itself;
                tracks.push(Track { clock, property, keys });
                Fate::Carried
            };
            prototypes.routes.record(&routes, fate);
        }
        tracks.reverse();
        Ok(tracks)
    }

    /// What arrives at a field: by routes, and through IS from outside its prototype. Each clock comes at most once.
    fn inputs(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: Scoped<'a>,
        field: &'a str,
    ) -> Result<Vec<Signal>> {
        let mut signals = Vec::new();
        if let Some(instance) = node.scope.caller() {
            for (name, value) in node.node.fields().filter(|(name, _)| !name.ends_with("_changed")) {
                if let Some(parameter) = value.parameter()
                    && field_of(name) == field
                {
                    signals.extend(self.inputs(cx, prototypes, instance, field_of(parameter))?);
                }
            }
        }
        for (number, route) in prototypes.routes.into_field(node.node, field) {
            let Some(source) = route.from else { continue };
            prototypes.routes.record(&[number], Fate::Undriven);
            for mut signal in
                self.outputs(cx, prototypes, Scoped { node: source, ..node }, field_of(route.from_field))?
            {
                signal.routes.push(number);
                signals.push(signal);
            }
        }
        cx.builder.reserve(signals.len(), node.node.place())?;
        let last_of: FxHashMap<ClockId, usize> = signals.iter().map(|signal| signal.clock).zip(0..).collect();
        let mut kept = Vec::new();
        for (index, signal) in signals.into_iter().enumerate() {
            if last_of[&signal.clock] == index {
                kept.push(signal);
            } else {
                prototypes.routes.record(&signal.routes, Fate::Overruled);
            }
        }
        Ok(kept)
    }

    fn outputs(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: Scoped<'a>,
        field: &'a str,
    ) -> Result<Vec<Signal>> {
        if let Some(known) = self.outputs.get(&(node, field)) {
            return Ok(known.clone());
        }
        if self.depth >= cx.options.limits.nesting {
            return Err(Error::limit("routes one behind the other", cx.options.limits.nesting).at(node.node.place()));
        }
        // A loop of routes finds this entry, and ends.
        self.outputs.insert((node, field), Vec::new());
        self.depth += 1;
        let signals = self.find_outputs(cx, prototypes, node, field)?;
        self.depth -= 1;
        self.outputs.insert((node, field), signals.clone());
        Ok(signals)
    }

    fn find_outputs(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: Scoped<'a>,
        field: &'a str,
    ) -> Result<Vec<Signal>> {
        if let Some(senders) = prototypes.senders(cx, node, field)? {
            let mut signals = Vec::new();
            for (sender, own_field) in senders {
                signals.extend(self.outputs(cx, prototypes, sender, own_field)?);
            }
            return Ok(signals);
        }
        let value_type = match (Kind::named(node.node.kind()), field) {
            (Some(Kind::TimeSensor), "fraction") => return Ok(self.add_clock(cx, node)?.into_iter().collect()),
            (Some(Kind::ScalarInterpolator), "value") => ValueType::Numbers(1),
            (Some(Kind::PositionInterpolator2D), "value") => ValueType::Numbers(2),
            (Some(Kind::PositionInterpolator), "value") => ValueType::Numbers(3),
            (Some(Kind::ColorInterpolator), "value") => ValueType::Color,
            (Some(Kind::OrientationInterpolator), "value") => ValueType::Rotation,
            (Some(Kind::CoordinateInterpolator | Kind::NormalInterpolator), "value") => ValueType::Vectors,
            (Some(Kind::TimeSensor) | None, _) => return Ok(Vec::new()),
            // An exposedField passes on what it receives.
            _ => return self.inputs(cx, prototypes, node, field),
        };
        let mut signals = Vec::new();
        for input in self.inputs(cx, prototypes, node, "fraction")? {
            if input.value_type == ValueType::Numbers(1)
                && let Some(keys) = self.interpolate(cx, node, value_type, &input.keys)?
            {
                signals.push(Signal { value_type, keys, ..input });
            }
        }
        Ok(signals)
    }

    fn add_clock(&mut self, cx: &mut Context, node: Scoped) -> Result<Option<Signal>> {
        /// Beyond these, the times of keys cannot be told apart or held.
        const CYCLES: std::ops::Range<f64> = 1e-6..1e12;
        let sensor = nodes::TimeSensor::read(node)?;
        if !CYCLES.contains(&sensor.cycle_interval) {
            return Ok(None);
        }
        // A browser's time counts from 1970, so it is past any start, which then only sets the phase.
        let runs_by_itself = sensor.enabled && sensor.loops && sensor.stop_time <= sensor.start_time;
        let phase =
            if runs_by_itself { (-sensor.start_time / sensor.cycle_interval).rem_euclid(1.0).fract() } else { 0.0 };
        let owner = node.scope.caller().and_then(|instance| instance.node.name());
        let name = [owner, node.node.name()].into_iter().flatten().reduce(|owner, own| format!("{owner} {own}").into());
        cx.clocks.push(Clock { name: name.map(Into::into), cycle: sensor.cycle_interval, runs_by_itself, phase });
        let keys = Arc::clone(self.fraction.get_or_insert_with(|| Arc::new(curves::fraction())));
        Ok(Some(Signal {
            clock: ClockId::new(cx.clocks.len() - 1),
            value_type: ValueType::Numbers(1),
            keys,
            routes: Vec::new(),
        }))
    }

    /// The output of an interpolator that receives `input`, unless it has no sound key.
    fn interpolate(
        &mut self,
        cx: &mut Context,
        node: Scoped,
        value_type: ValueType,
        input: &Arc<Keys>,
    ) -> Result<Option<Arc<Keys>>> {
        // All interpolators have the same fields.
        let fields = nodes::ScalarInterpolator::read(node)?;
        let [keys_id, values_id] = [fields.key, fields.key_value].map(|list| list.written.map(|value| value.id()));
        let curve_key = (Arc::as_ptr(input).addr(), value_type, keys_id, values_id);
        if let Some(known) = self.curves.get(&curve_key) {
            return Ok(known.clone());
        }
        let mut values = fields.key_value.decode()?;
        if value_type == ValueType::Rotation {
            let angle_scale = fields.key_value.written.map_or(1.0, |value| value.angle_scale());
            for value in values.as_chunks_mut::<4>().0 {
                let [x, y, z, angle] = value.map(f64::from);
                *value = Quat::to_array(&axis_angle([x, y, z, angle * angle_scale]).as_quat());
            }
        }
        let mut output = None;
        if let Some(interpolator) = Interpolator::new(value_type, fields.key.decode()?, values) {
            cx.builder.reserve(interpolator.output_size(input) / 3, node.node.place())?;
            output = Some(Arc::new(interpolator.follow(input)));
        }
        self.curves.insert(curve_key, output.clone());
        Ok(output)
    }
}

fn fits(value_type: ValueType, property: Property) -> bool {
    match value_type {
        ValueType::Rotation => property == Property::Rotation,
        ValueType::Vectors => property == Property::Shape,
        ValueType::Color => property.width() == 3,
        ValueType::Numbers(width) => property.width() == width && property != Property::Shape,
    }
}

/// Tracks of `property` whose values, of `N` numbers each, are those of the given tracks after `change`.
pub(super) fn changed<const N: usize, const M: usize>(
    cx: &mut Context,
    tracks: &[Track],
    property: Property,
    change: impl Fn([f32; N]) -> [f32; M],
) -> Result<Vec<Track>> {
    let mut changed = Vec::new();
    for Track { clock, keys, .. } in tracks {
        cx.builder.reserve(keys.fractions.len(), cx.builder.place())?;
        let values = keys.values.as_chunks().0.iter().flat_map(|&value| change(value)).collect();
        changed.push(Track {
            clock: *clock,
            property,
            keys: Arc::new(Keys { fractions: keys.fractions.clone(), values }),
        });
    }
    Ok(changed)
}
