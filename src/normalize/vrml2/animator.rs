//! Finds what moves a field, by following routes backwards through interpolators and prototypes to the clocks.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::curves::{self, Interpolator, Pairing, ValueType};
use super::nodes::{self, Category, Kind};
use super::prototypes::Prototypes;
use super::routes::{Fate, field_of};
use crate::build::bytes_of;
use crate::limits::with_room_on_stack;
use crate::normalize::context::Context;
use crate::normalize::scope::Scoped;
use crate::normalize::table::List;
use crate::normalize::values::axis_angle;
use crate::report::{Error, Result, WarningCode, quote};
use crate::scene::{Clock, ClockId, Keys, Property, Track};
use crate::syntax::{NodeId, Value};

/// About what is kept for each output that is followed, with the scope of the instance that it lies in.
const BYTES_PER_OUTPUT: u64 = 512;

/// The events that pass one point over the cycle of one clock.
#[derive(Clone)]
struct Signal<'a> {
    clock: ClockId,
    value_type: ValueType,
    curve: Curve,
    /// An interpolator of lists that has yet to act on the curve. How long its lists are depends on their target.
    list_interpolator: Option<Scoped<'a>>,
    /// The numbers of the routes that brought it here.
    routes: Vec<usize>,
}

/// The field that routes end at.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub node: Scoped<'a>,
    pub field: &'a str,
    /// What the field is to become. For [`Property::Shape`], each value is a whole list of vectors.
    pub property: Property,
    /// For such a list, the one that the field holds at rest.
    pub at_rest: List<'a, Vec3>,
}

#[derive(Clone)]
struct Curve {
    /// Positions that all lie far away are offsets from here, so that they keep their detail.
    origin: DVec3,
    /// The unit of its numbers in radians, should they arrive at an angle.
    angle_scale: f64,
    keys: Arc<Keys>,
}

impl Curve {
    /// The keys as offsets from another origin.
    fn keys_from(self, cx: &mut Context, origin: DVec3) -> Result<Arc<Keys>> {
        if self.origin == origin {
            return Ok(self.keys);
        }
        cx.builder.spend(bytes_in(&self.keys), cx.builder.place())?;
        let shift = (self.origin - origin).to_array().into_iter().cycle();
        let values = self.keys.values.iter().zip(shift).map(|(&number, shift)| (f64::from(number) + shift) as f32);
        let values = values.map(|number| number.clamp(f32::MIN, f32::MAX)).collect();
        Ok(Arc::new(Keys { fractions: self.keys.fractions.clone(), values }))
    }
}

/// All that decides what an interpolator sends out.
#[derive(PartialEq, Eq, Hash)]
struct CurveKey {
    input_address: usize,
    value_type: ValueType,
    keys: Option<NodeId>,
    values: Option<NodeId>,
    rest_length: usize,
}

/// The field of a node that sends out events.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Output<'a> {
    node: Scoped<'a>,
    field: &'a str,
}

/// The clocks and signals of one file. A file that is inlined twice has two of these, and so clocks of its own each time.
#[derive(Default)]
pub(super) struct Animator<'a> {
    /// What each field of a node sends out.
    outputs: FxHashMap<Output<'a>, Vec<Signal<'a>>>,
    /// Lets all the instances of a prototype share their keys.
    curves: FxHashMap<CurveKey, Option<Curve>>,
    fraction: Option<Arc<Keys>>,
    /// The outputs that are being looked for, one behind the other.
    following: Vec<Output<'a>>,
    /// The first of those that a loop of routes has led back to.
    loop_start: Option<usize>,
}

impl<'a> Animator<'a> {
    /// The tracks that change a field of a standard node.
    pub fn tracks(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        target: Target<'a>,
    ) -> Result<Vec<Track>> {
        let signals = self.signals_for(cx, prototypes, target)?;
        tracks_from(cx, signals, target.property, DVec3::ZERO)
    }

    /// The tracks that change a position, and the origin that their values are offsets from.
    pub fn offset_tracks(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        target: Target<'a>,
    ) -> Result<(DVec3, Vec<Track>)> {
        let signals = self.signals_for(cx, prototypes, target)?;
        let origin = signals.first().map_or(DVec3::ZERO, |signal| signal.curve.origin);
        Ok((origin, tracks_from(cx, signals, target.property, origin)?))
    }

    /// The inputs of a field that fit it. Of those whose clocks run by themselves, only the last counts.
    fn signals_for(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        Target { node, field, property, at_rest }: Target<'a>,
    ) -> Result<Vec<Signal<'a>>> {
        let mut carried = Vec::new();
        if !node.may_get_events() {
            return Ok(carried);
        }
        let mut has_running_clock = false;
        for mut signal in self.inputs(cx, prototypes, node, field)?.into_iter().rev() {
            if let Some(interpolator) = signal.list_interpolator.take() {
                let rest_length = cx.lists.get(at_rest)?.len();
                let curve = self.interpolate(cx, interpolator, signal.value_type, &signal.curve.keys, rest_length)?;
                let Some(curve) = curve else { continue };
                signal.curve = curve;
            }
            let runs_by_itself = cx.clocks[signal.clock].runs_by_itself;
            let fate = if !fits(signal.value_type, property) {
                Fate::WrongType
            } else if runs_by_itself && has_running_clock {
                Fate::Overruled
            } else {
                Fate::Carried
            };
            prototypes.routes.record(&signal.routes, fate);
            if fate == Fate::Carried {
                has_running_clock |= runs_by_itself;
                carried.push(signal);
            }
        }
        carried.reverse();
        Ok(carried)
    }

    /// What arrives at a field: by routes, and through IS from outside its prototype. Each clock comes at most once.
    fn inputs(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: Scoped<'a>,
        field: &'a str,
    ) -> Result<Vec<Signal<'a>>> {
        let mut signals = Vec::new();
        if let Some(instance) = node.scope.caller() {
            for (name, value) in node.node.fields().filter(|(name, _)| !name.ends_with("_changed")) {
                if let Some(parameter) = value.parameter()
                    && field_of(name) == field
                {
                    cx.builder.spend(bytes_of::<Signal>(1), node.node.place())?;
                    signals.extend(with_room_on_stack(|| self.inputs(cx, prototypes, instance, field_of(parameter)))?);
                }
            }
        }
        for (number, route) in prototypes.routes.ending_at(node.node, field) {
            let Some(source) = route.from else { continue };
            prototypes.routes.record(&[number], Fate::Undriven);
            for mut signal in
                self.outputs(cx, prototypes, Scoped { node: source, ..node }, field_of(route.from_field))?
            {
                signal.routes.push(number);
                signals.push(signal);
            }
        }
        cx.builder.spend(bytes_of::<Signal>(signals.len() as u64), node.node.place())?;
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
    ) -> Result<Vec<Signal<'a>>> {
        let output = Output { node, field };
        if let Some(known) = self.outputs.get(&output) {
            return Ok(known.clone());
        }
        if let Some(start) = self.following.iter().position(|&followed| followed == output) {
            self.loop_start = Some(start.min(self.loop_start.unwrap_or(start)));
            return Ok(Vec::new());
        }
        cx.builder.spend(BYTES_PER_OUTPUT, node.node.place())?;
        if self.following.len() >= cx.options.limits.nesting {
            return Err(Error::limit("routes one behind the other", cx.options.limits.nesting).at(node.node.place()));
        }
        let earlier_loop = self.loop_start.take();
        self.following.push(output);
        let signals = with_room_on_stack(|| self.find_outputs(cx, prototypes, node, field))?;
        self.following.pop();
        // What is found in the middle of a loop lacks what its start sends, so it is not kept.
        let open_loop = self.loop_start.filter(|&start| start < self.following.len());
        if open_loop.is_none() {
            self.outputs.insert(output, signals.clone());
        }
        self.loop_start = earlier_loop.into_iter().chain(open_loop).min();
        Ok(signals)
    }

    fn find_outputs(
        &mut self,
        cx: &mut Context<'a, '_>,
        prototypes: &mut Prototypes<'a>,
        node: Scoped<'a>,
        field: &'a str,
    ) -> Result<Vec<Signal<'a>>> {
        if let Some(senders) = prototypes.senders(cx, node, field)? {
            let mut signals = Vec::new();
            for (sender, own_field) in senders {
                signals.extend(self.outputs(cx, prototypes, sender, own_field)?);
            }
            return Ok(signals);
        }
        let Some(kind) = Kind::of_type(node.node.kind()) else { return Ok(Vec::new()) };
        let value_type = match (kind, kind.category(), field) {
            (Kind::TimeSensor, _, "fraction") => return Ok(self.add_clock(cx, node)?.into_iter().collect()),
            (Kind::TimeSensor, ..) => return Ok(Vec::new()),
            (_, Category::Interpolator(value_type), "value") => value_type,
            // An exposedField passes on what it receives.
            _ => return self.inputs(cx, prototypes, node, field),
        };
        let mut signals = Vec::new();
        for input in self.inputs(cx, prototypes, node, "fraction")? {
            if input.value_type != ValueType::Numbers(1) {
                continue;
            }
            if value_type == ValueType::Vectors {
                signals.push(Signal { value_type, list_interpolator: Some(node), ..input });
            } else if let Some(curve) = self.interpolate(cx, node, value_type, &input.curve.keys, 0)? {
                signals.push(Signal { value_type, curve, ..input });
            }
        }
        Ok(signals)
    }

    fn add_clock(&mut self, cx: &mut Context, node: Scoped) -> Result<Option<Signal<'a>>> {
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
            curve: Curve { origin: DVec3::ZERO, angle_scale: 1.0, keys },
            list_interpolator: None,
            routes: Vec::new(),
        }))
    }

    /// The output of an interpolator that receives `input`, unless it has no sound key. Lists go to a field that holds
    /// `rest_length` vectors at rest.
    fn interpolate(
        &mut self,
        cx: &mut Context,
        node: Scoped,
        value_type: ValueType,
        input: &Arc<Keys>,
        rest_length: usize,
    ) -> Result<Option<Curve>> {
        // All interpolators have the same fields.
        let fields = nodes::ScalarInterpolator::read(node)?;
        let curve_key = CurveKey {
            input_address: Arc::as_ptr(input).addr(),
            value_type,
            keys: fields.key.written.map(Value::id),
            values: fields.key_value.written.map(Value::id),
            rest_length,
        };
        if let Some(known) = self.curves.get(&curve_key) {
            return Ok(known.clone());
        }
        let mut origin = DVec3::ZERO;
        let mut values = Vec::new();
        if let Some(written) = fields.key_value.written {
            values = written.numbers()?;
            written.refuse_decimal_commas(value_type.group_width())?;
            if matches!(value_type, ValueType::Numbers(3) | ValueType::Vectors) && values.len().is_multiple_of(3) {
                let offsets;
                (origin, offsets) = written.offsets()?;
                values = bytemuck::pod_collect_to_vec(&offsets);
            }
        }
        let angle_scale = fields.key_value.written.map_or(1.0, Value::angle_scale);
        if value_type == ValueType::Rotation {
            for value in values.as_chunks_mut::<4>().0 {
                let [x, y, z, angle] = value.map(f64::from);
                *value = Quat::to_array(&axis_angle([x, y, z, angle * angle_scale]).as_quat());
            }
        }
        let keys = fields.key.decode()?;
        let pairing = Pairing::of(value_type, keys.len(), values.len(), rest_length);
        let mut output = None;
        if let Some(interpolator) = Interpolator::new(value_type, pairing.width, keys, values) {
            if !pairing.is_exact {
                let message = format!(
                    "the keys and values of {} differ in number, so its motion may be wrong",
                    quote(node.node.kind())
                );
                cx.diagnostics.warn(WarningCode::Animation, message, node.node.place());
            }
            cx.builder.spend(bytes_of::<f32>(interpolator.output_size(input)), node.node.place())?;
            output = Some(Curve { origin, angle_scale, keys: Arc::new(interpolator.follow(input)) });
        }
        self.curves.insert(curve_key, output.clone());
        Ok(output)
    }
}

fn tracks_from(cx: &mut Context, signals: Vec<Signal>, property: Property, origin: DVec3) -> Result<Vec<Track>> {
    let mut tracks = Vec::new();
    for Signal { clock, curve, .. } in signals {
        let angle_scale = curve.angle_scale as f32;
        let track = Track { clock, property, keys: curve.keys_from(cx, origin)? };
        if property == Property::UvRotation && angle_scale != 1.0 {
            let in_radians = |[angle]: [f32; 1]| [(angle * angle_scale).clamp(f32::MIN, f32::MAX)];
            tracks.extend(changed(cx, &[track], property, in_radians)?);
        } else {
            tracks.push(track);
        }
    }
    Ok(tracks)
}

fn bytes_in(keys: &Keys) -> u64 {
    bytes_of::<f32>((keys.fractions.len() + keys.values.len()) as u64)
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
        cx.builder.spend(bytes_in(keys), cx.builder.place())?;
        let values = keys.values.as_chunks().0.iter().flat_map(|&value| change(value)).collect();
        changed.push(Track {
            clock: *clock,
            property,
            keys: Arc::new(Keys { fractions: keys.fractions.clone(), values }),
        });
    }
    Ok(changed)
}
