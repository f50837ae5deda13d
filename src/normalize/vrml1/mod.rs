//! Traverses VRML 1.0: depth first, with each node changing the state for those after it.

mod materials;
mod nodes;
mod shapes;
mod state;

use std::f64::consts::FRAC_PI_4;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use self::nodes::Role;
use self::state::State;
pub(super) use self::state::Style;
use super::Normalizer;
use super::fixtures::{Mount, spot};
use super::objects::ObjectId;
use crate::report::Result;
use crate::scene::{Camera, LightKind};
use crate::syntax::{Document, Fields, Node};

/// Only a file whose style never repeats has more outcomes than this, and then keeping them is of no use.
const MOST_OUTCOMES: usize = 100_000;

#[derive(Default)]
pub(super) struct Memory<'a> {
    /// What each shared node became under each style, so that a USE costs nothing.
    outcomes: FxHashMap<(Node<'a>, Style<'a>), Outcome<'a>>,
    /// Whether each child that a Switch passed over has a camera in it.
    has_camera: FxHashMap<Node<'a>, bool>,
}

#[derive(Clone, Copy)]
struct Outcome<'a> {
    object: ObjectId,
    /// Where the object stands, from where its node does.
    origin: DAffine3,
    /// The state that the node leaves, with its transform from where the node stands.
    after: State<'a>,
}

/// A node, with the standard type that it has or stands in for.
#[derive(Clone, Copy)]
struct Typed<'a> {
    node: Node<'a>,
    kind: &'a str,
    role: Role,
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn draw_vrml1(&mut self, document: &'a Document<'a>, style: Style<'a>) -> Result<()> {
        self.visit_all(document.roots(), &mut State { style, ..State::default() })
    }

    fn visit_all(&mut self, nodes: impl IntoIterator<Item = Node<'a>>, state: &mut State<'a>) -> Result<()> {
        nodes.into_iter().try_for_each(|node| self.visit(node, state))
    }

    fn visit(&mut self, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        let Some(typed @ Typed { kind, role, .. }) = self.typed(node) else { return Ok(()) };
        let mount =
            || Mount { name: node.name(), default_position: DVec3::Z, at: state.transform, place: node.place() };
        match role {
            Role::Property => self.apply_property(kind, node, state),
            Role::Camera => self.add_camera(node, camera(typed)?, mount()),
            Role::Shape | Role::Light | Role::Info if state.style.cameras_only => Ok(()),
            Role::Light => self.add_light(node, light(typed)?, mount()),
            Role::Info => self.add_info(node),
            _ if node.name().is_some() || kind == "WWWAnchor" => self.visit_object(typed, state),
            Role::Shape => self.draw_shape(kind, node, state),
            Role::Group => self.inside(node, |normalizer| normalizer.visit_group(typed, state)).map(drop),
        }
    }

    fn typed(&mut self, node: Node<'a>) -> Option<Typed<'a>> {
        if let Some((role, fields)) = nodes::standard(node.kind()) {
            self.check_fields(node, fields);
            if role != Role::Group {
                node.children().for_each(|stray| self.skip_node(stray));
            }
            return Some(Typed { node, kind: node.kind(), role });
        }
        let mut stand_ins = node.value("isA").into_iter().flat_map(|types| types.words());
        let typed = stand_ins.find_map(|kind| Some(Typed { node, kind, role: nodes::standard(kind)?.0 }));
        if typed.is_none() {
            self.skip_node(node);
        }
        typed
    }

    /// A named node or a link becomes an object of its own.
    fn visit_object(&mut self, typed: Typed<'a>, state: &mut State<'a>) -> Result<()> {
        let (key, at) = ((typed.node, state.style), state.transform);
        let outcome = match self.vrml1.outcomes.get(&key) {
            Some(&known) => self.place_again(known.object, at * known.origin).map(|()| Some(known))?,
            None => self.inside(typed.node, |normalizer| normalizer.build_object(typed, *state))?,
        };
        if let Some(outcome) = outcome {
            *state = State { transform: at * outcome.after.transform, style: outcome.after.style };
            if typed.node.is_shared() && self.vrml1.outcomes.len() < MOST_OUTCOMES {
                self.vrml1.outcomes.insert(key, outcome);
            }
        }
        Ok(())
    }

    fn build_object(&mut self, typed @ Typed { node, kind, role }: Typed<'a>, outer: State<'a>) -> Result<Outcome<'a>> {
        let mut after = State { style: outer.style, ..State::default() };
        let mut origin = DAffine3::IDENTITY;
        self.open_object(node.name())?;
        if kind == "WWWAnchor" {
            self.add_properties("url".into(), node.strings("name")?)?;
            self.add_properties("description".into(), node.strings("description")?)?;
        }
        if matches!(kind, "Separator" | "WWWAnchor") {
            // The transforms that come before anything is drawn place the object, and give it a useful origin.
            let (mut inner, mut children) = (after, node.children().peekable());
            let draws_nothing =
                |child: &Node| matches!(nodes::standard(child.kind()), Some((Role::Property | Role::Info, _)));
            self.visit_all(std::iter::from_fn(|| children.next_if(draws_nothing)), &mut inner)?;
            origin = std::mem::take(&mut inner.transform);
            self.visit_all(children, &mut inner)?;
        } else if role == Role::Group {
            self.visit_group(typed, &mut after)?;
        } else {
            self.draw_shape(kind, node, &after)?;
        }
        Ok(Outcome { object: self.close_object(node.id().0, outer.transform * origin)?, origin, after })
    }

    fn visit_group(&mut self, Typed { node, kind, .. }: Typed<'a>, state: &mut State<'a>) -> Result<()> {
        let before = *state;
        match kind {
            "Separator" => self.visit_all(node.children(), &mut { before }),
            "TransformSeparator" => self.visit_all(node.children(), state).map(|()| state.transform = before.transform),
            "Switch" => self.visit_switch(node, state),
            "LOD" => self.draw_best_level(node.children(), |normalizer, level| {
                *state = before;
                normalizer.visit(level, state)
            }),
            "WWWInline" if state.style.cameras_only => Ok(()),
            "WWWInline" => self.inline(&node.strings("name")?, node.place(), state.transform, state.style),
            _ => self.visit_all(node.children(), state),
        }
    }

    fn visit_switch(&mut self, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        const ALL: i32 = -3;
        const INHERIT: i32 = -2;
        let chosen = match node.integer("whichChild", -1)? {
            INHERIT => state.style.choice.unwrap_or(-1),
            own => own,
        };
        state.style.choice = Some(chosen);
        let mut unchosen = *state;
        unchosen.style.cameras_only = true;
        let is_camera = |node: Node| node.kind().ends_with("Camera");
        for (child, number) in node.child_slots().zip(0..).filter_map(|(child, number)| Some((child?, number))) {
            if chosen == number || chosen == ALL {
                self.visit(child, state)?;
            } else if *self.vrml1.has_camera.entry(child).or_insert_with(|| child.descendants().any(is_camera)) {
                self.visit(child, &mut { unchosen })?;
            }
        }
        Ok(())
    }

    /// Some exporters write `string` once for each line.
    fn add_info(&mut self, node: Node<'a>) -> Result<()> {
        let key = node.name().unwrap_or("info".into());
        for (_, value) in node.fields().filter(|(field, _)| *field == "string") {
            self.add_properties(key.clone(), value.strings()?)?;
        }
        Ok(())
    }
}

fn camera(Typed { node, kind, .. }: Typed) -> Result<Camera> {
    Ok(match kind {
        "OrthographicCamera" => Camera::Orthographic { height: node.float("height", 2.0)? },
        _ => Camera::Perspective { field_of_view: node.float("heightAngle", FRAC_PI_4)? },
    })
}

fn light(Typed { node, kind, .. }: Typed) -> Result<LightKind> {
    Ok(match kind {
        "DirectionalLight" => LightKind::Directional,
        "PointLight" => LightKind::Point,
        _ => {
            // Brightness is the cosine from the axis to the power 128 dropOffRate. It counts as full down to 90%.
            let exponent = 128.0 * node.float("dropOffRate", 0.0)?.clamp(0.0, 1.0);
            spot(0.9_f64.powf(exponent.recip()).acos(), node.float("cutOffAngle", FRAC_PI_4)?)
        }
    })
}
