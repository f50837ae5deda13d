//! Reads VRML 1.0 and Open Inventor: depth first, with each node changing the state for those after it.

mod cells;
mod groups;
mod hints;
mod materials;
mod nodes;
mod sets;
mod shapes;
mod state;
mod text;
mod timed;
mod transforms;
mod viewing;
mod words;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use self::nodes::{Category, Kind};
use self::shapes::Shapes;
use self::state::{Attributes, State};
use self::words::{has_flag, is_ignored};
use super::context::{Context, source_id_of};
use super::vrml2;
use crate::build::{ObjectId, SourceId};
use crate::report::Result;
use crate::syntax::{Node, Version};

/// Only a file whose attributes never repeat builds more shared objects than this, and then keeping them is of no use.
const MOST_KEPT_OBJECTS: usize = 100_000;

/// What the reader of VRML 2.0 needs of this one.
pub(super) const FOR_VRML2: vrml2::Vrml1 = vrml2::Vrml1 { knows: |name| Kind::named(name).is_some(), read };

/// Reads a list of nodes, starting from the default attributes, and gives the transform that they leave.
pub(super) fn read<'a>(
    cx: &mut Context<'a, '_>,
    nodes: &mut dyn Iterator<Item = Node<'a>>,
    at: DAffine3,
) -> Result<DAffine3> {
    let mut reader = Reader {
        objects: FxHashMap::default(),
        has_camera: FxHashMap::default(),
        shapes: Shapes::default(),
        vrml2: vrml2::Reader::new(FOR_VRML2),
        object_to_world: DAffine3::IDENTITY,
        reset_count: 0,
        inherited_choice_count: 0,
        copy_count: 0,
    };
    let mut state = State { transform: at, attributes: Attributes::default() };
    reader.visit_all(cx, nodes, &mut state)?;
    Ok(state.transform)
}

/// Whether a node is a Units that has an effect.
pub(super) fn sets_unit(node: Node) -> bool {
    node.kind() == "Units" && node.prototype().is_none() && !is_ignored(node, "units")
}

struct Reader<'a> {
    /// The object that a shared node or a file became under some attributes, so that it is only placed again.
    objects: FxHashMap<ObjectKey<'a>, BuiltObject<'a>>,
    /// Whether each child that a Switch passed over has a camera in it.
    has_camera: FxHashMap<Node<'a>, bool>,
    shapes: Shapes<'a>,
    /// Reads the files and nodes that are VRML 2.0.
    vrml2: vrml2::Reader<'a>,
    /// Where the current object stands, which ResetTransform undoes.
    object_to_world: DAffine3,
    /// How many ResetTransforms have acted. An object that has one in it fits only the place that it was built for.
    reset_count: usize,
    /// How often a Switch has taken over an outer choice. Copies that have such a Switch in them differ.
    inherited_choice_count: usize,
    /// How many copies Array and MultipleCopy have made.
    copy_count: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct ObjectKey<'a> {
    source: SourceId,
    attributes: Attributes<'a>,
}

#[derive(Clone, Copy)]
struct BuiltObject<'a> {
    object: ObjectId,
    /// The object's place, relative to the transform in force at its node.
    offset: DAffine3,
    /// The state after the node. Its transform is relative to the one in force at the node too.
    after: State<'a>,
}

impl<'a> Reader<'a> {
    fn visit_all(
        &mut self,
        cx: &mut Context<'a, '_>,
        nodes: impl IntoIterator<Item = Node<'a>>,
        state: &mut State<'a>,
    ) -> Result<()> {
        nodes.into_iter().try_for_each(|node| self.visit(cx, node, state))
    }

    fn visit(&mut self, cx: &mut Context<'a, '_>, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        let kind = match meaning_of(cx, node) {
            Meaning::Standard(kind) => kind,
            _ if state.attributes.cameras_only => return Ok(()),
            Meaning::Vrml2 => return self.vrml2.read_node(cx, node, state.transform),
            Meaning::Unknown => {
                cx.diagnostics.skip_node(node);
                return Ok(());
            }
        };
        cx.builder.move_to(node.place());
        match kind.category() {
            Category::Inert => Ok(()),
            Category::Property if kind == Kind::ResetTransform => self.reset_transform(node, state),
            Category::Property if sets_unit(node) => {
                cx.has_named_unit = true;
                state.set_unit(node, cx.assumed_unit(), &mut cx.diagnostics)
            }
            Category::Property => state.apply(kind, node, &mut cx.diagnostics),
            Category::Camera => viewing::add_camera(cx, kind, node, state),
            Category::Shape | Category::Light | Category::Info if state.attributes.cameras_only => Ok(()),
            Category::Light => viewing::add_light(cx, kind, node, state.transform),
            Category::Info => viewing::add_info(cx, node),
            // A named node or a link becomes an object of its own.
            _ if node.name().is_some() || kind == Kind::WWWAnchor => {
                self.place_object(cx, source_id_of(node), node.is_shared(), state, |reader, cx, outer| {
                    cx.inside(node, |cx| reader.build_object(cx, kind, node, outer))
                })
            }
            Category::Shape => self.shapes.draw(cx, kind, node, state),
            Category::Group => cx.inside(node, |cx| self.visit_group(cx, kind, node, state)).map(drop),
        }
    }

    /// Places the object that `source` became under the same attributes, or else has `build` make and place it.
    fn place_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        source: SourceId,
        may_be_used_again: bool,
        state: &mut State<'a>,
        build: impl FnOnce(&mut Self, &mut Context<'a, '_>, &State<'a>) -> Result<Option<BuiltObject<'a>>>,
    ) -> Result<()> {
        let key = ObjectKey { source, attributes: state.attributes };
        let at = state.transform;
        let built = if may_be_used_again && let Some(&known) = self.objects.get(&key) {
            cx.builder.place_again(known.object, at * known.offset)?;
            // It may have a Switch in it that takes over the choice.
            self.inherited_choice_count += usize::from(self.inherited_choice_count > 0);
            known
        } else {
            let reset_count = self.reset_count;
            let Some(built) = self.within(at, |reader| build(reader, cx, state))? else { return Ok(()) };
            if may_be_used_again && self.reset_count == reset_count && self.objects.len() < MOST_KEPT_OBJECTS {
                self.objects.insert(key, built);
            }
            built
        };
        *state = State { transform: at * built.after.transform, attributes: built.after.attributes };
        Ok(())
    }

    fn build_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        kind: Kind,
        node: Node<'a>,
        outer: &State<'a>,
    ) -> Result<BuiltObject<'a>> {
        let mut after = State { transform: DAffine3::IDENTITY, attributes: outer.attributes };
        let mut offset = DAffine3::IDENTITY;
        cx.builder.open(node.name())?;
        if kind.category() == Category::Group && node.name().is_some() && !outer.attributes.cameras_only {
            cx.builder.keep_if_empty()?;
        }
        if kind == Kind::WWWAnchor {
            let anchor = nodes::WWWAnchor::read(node)?;
            cx.builder.add_property("url".into(), anchor.name.decode()?)?;
            cx.builder.add_property("description".into(), anchor.description.decode()?)?;
        }
        if matches!(kind, Kind::Separator | Kind::WWWAnchor) {
            // The transforms that come before anything is drawn place the object, and give it a useful origin: the
            // centre of the last, if that has one.
            let mut inner = after;
            let mut children = node.children().peekable();
            let mut center = DVec3::ZERO;
            while let Some(child) = children.next_if(|&child| draws_nothing(child)) {
                let before = inner.transform;
                self.visit(cx, child, &mut inner)?;
                if kind_of(child) == Some(Kind::Transform) {
                    center = nodes::Transform::read(child)?.center;
                } else if inner.transform != before {
                    center = DVec3::ZERO;
                }
            }
            offset = std::mem::take(&mut inner.transform);
            if center != DVec3::ZERO {
                cx.builder.make_pivot()?;
                offset *= DAffine3::from_translation(center);
                inner.transform = DAffine3::from_translation(-center);
            }
            self.within(offset, |reader| reader.visit_all(cx, children, &mut inner))?;
        } else if kind.category() == Category::Group {
            self.visit_group(cx, kind, node, &mut after)?;
        } else {
            self.shapes.draw(cx, kind, node, &after)?;
        }
        Ok(BuiltObject { object: cx.builder.close(source_id_of(node), outer.transform * offset)?, offset, after })
    }

    /// Runs `walk` inside an object that stands at `at` in the current one.
    fn within<T>(&mut self, at: DAffine3, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.object_to_world;
        self.object_to_world *= at;
        let result = walk(self);
        self.object_to_world = outer;
        result
    }

    fn reset_transform(&mut self, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        let what = nodes::ResetTransform::read(node)?.what_to_reset;
        let resets = has_flag(what, "TRANSFORM").unwrap_or(true) && !is_ignored(node, "whatToReset");
        // An object that is scaled to nothing cannot be undone.
        if resets && self.object_to_world.matrix3.determinant().is_normal() {
            state.transform = self.object_to_world.inverse();
            self.reset_count += 1;
        }
        Ok(())
    }
}

enum Meaning {
    Standard(Kind),
    Vrml2,
    Unknown,
}

/// What a node is taken for. Of a standard node, the fields and children that will be skipped are warned of.
fn meaning_of(cx: &mut Context, node: Node) -> Meaning {
    if let Some(kind) = Kind::named(node.kind()) {
        if is_vrml2_namesake(kind, node) {
            if kind == Kind::Transform && node.value("children").is_none() {
                let cause =
                    "this Transform stands among nodes of VRML 1.0, but in VRML 2.0 it moves only its own children";
                cx.diagnostics.warn_may_be_wrong(cause, node.place());
            }
            return Meaning::Vrml2;
        }
        if !kind.is_kit() {
            cx.diagnostics.check_fields(node, |field| kind.position_of(field));
        }
        if kind.category() != Category::Group {
            cx.diagnostics.skip_children(node);
        }
        return Meaning::Standard(kind);
    }
    let is_a = node.value("isA").and_then(|types| types.words().find_map(Kind::named));
    match is_a.or_else(|| Kind::standing_in_for(node.kind())) {
        Some(kind) => Meaning::Standard(kind),
        None if node.prototype().is_some() || vrml2::knows(node.kind()) => Meaning::Vrml2,
        None => Meaning::Unknown,
    }
}

/// Whether a node whose type both versions have is meant as in VRML 2.0, where other nodes stand in its fields.
fn is_vrml2_namesake(kind: Kind, node: Node) -> bool {
    let has_nodes = || node.fields().any(|(name, _)| matches!(name, "children" | "choice" | "level" | "coord"));
    match node.version() {
        Version::Vrml1 => matches!(kind, Kind::Transform | Kind::Group | Kind::Switch | Kind::LOD) && has_nodes(),
        Version::Vrml2 => kind == Kind::Transform || has_nodes(),
    }
}

fn kind_of(node: Node) -> Option<Kind> {
    Kind::named(node.kind()).or_else(|| Kind::standing_in_for(node.kind()))
}

fn draws_nothing(node: Node) -> bool {
    kind_of(node).is_some_and(|kind| {
        matches!(kind.category(), Category::Property | Category::Info | Category::Inert)
            && !is_vrml2_namesake(kind, node)
    })
}
