//! Reads VRML 1.0: depth first, with each node changing the state for those after it.

mod materials;
mod nodes;
mod shapes;
mod state;
mod viewing;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use self::materials::Palettes;
use self::nodes::{Category, Kind};
use self::state::{Attributes, State};
use super::context::{Context, origin_of, origin_of_file};
use super::vrml2;
use crate::build::{ObjectId, Origin};
use crate::report::Result;
use crate::syntax::{Node, Version};

/// Only a file whose attributes never repeat builds more shared objects than this, and then keeping them is of no use.
const MOST_KEPT_OBJECTS: usize = 100_000;

/// Reads a list of nodes, starting from the default attributes.
pub(super) fn read<'a>(
    cx: &mut Context<'a, '_>,
    nodes: &mut dyn Iterator<Item = Node<'a>>,
    at: DAffine3,
) -> Result<()> {
    let mut reader = Reader {
        objects: FxHashMap::default(),
        inlines: FxHashMap::default(),
        has_camera: FxHashMap::default(),
        palettes: Palettes::default(),
        vrml2: vrml2::Reader::new(read),
    };
    reader.visit_all(cx, nodes, &mut State { transform: at, attributes: Attributes::default() })
}

struct Reader<'a> {
    /// The object that a shared node became under some attributes, so that a USE only places it again.
    objects: FxHashMap<(Node<'a>, Attributes<'a>), BuiltObject<'a>>,
    /// The same for inlined files.
    inlines: FxHashMap<(Origin, Attributes<'a>), ObjectId>,
    /// Whether each child that a Switch passed over has a camera in it.
    has_camera: FxHashMap<Node<'a>, bool>,
    palettes: Palettes<'a>,
    /// Reads the VRML 2.0 files that are inlined.
    vrml2: vrml2::Reader<'a>,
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
        let Some(kind) = kind_of(cx, node) else { return Ok(()) };
        cx.builder.move_to(node.place());
        match kind.category() {
            Category::Property => state.apply(kind, node, &mut cx.diagnostics),
            Category::Camera => viewing::add_camera(cx, kind, node, state),
            Category::Shape | Category::Light | Category::Info if state.attributes.cameras_only => Ok(()),
            Category::Light => viewing::add_light(cx, kind, node, state.transform),
            Category::Info => add_info(cx, node),
            _ if node.name().is_some() || kind == Kind::WWWAnchor => self.visit_object(cx, kind, node, state),
            Category::Shape => shapes::draw(cx, &mut self.palettes, kind, node, state),
            Category::Group => cx.inside(node, |cx| self.visit_group(cx, kind, node, state)).map(drop),
        }
    }

    /// A named node or a link becomes an object of its own.
    fn visit_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        kind: Kind,
        node: Node<'a>,
        state: &mut State<'a>,
    ) -> Result<()> {
        let (key, at) = ((node, state.attributes), state.transform);
        let built = match self.objects.get(&key) {
            Some(&known) => {
                cx.builder.place_again(known.object, at * known.offset)?;
                known
            }
            None => match cx.inside(node, |cx| self.build_object(cx, kind, node, *state))? {
                Some(built) => built,
                None => return Ok(()),
            },
        };
        *state = State { transform: at * built.after.transform, attributes: built.after.attributes };
        if node.is_shared() && self.objects.len() < MOST_KEPT_OBJECTS {
            self.objects.insert(key, built);
        }
        Ok(())
    }

    fn build_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        kind: Kind,
        node: Node<'a>,
        outer: State<'a>,
    ) -> Result<BuiltObject<'a>> {
        let mut after = State { transform: DAffine3::IDENTITY, attributes: outer.attributes };
        let mut offset = DAffine3::IDENTITY;
        cx.builder.open(node.name())?;
        if kind == Kind::WWWAnchor {
            let anchor = nodes::WWWAnchor::read(node)?;
            cx.builder.add_property("url".into(), anchor.name.decode()?)?;
            cx.builder.add_property("description".into(), anchor.description.decode()?)?;
        }
        if matches!(kind, Kind::Separator | Kind::WWWAnchor) {
            // The transforms that come before anything is drawn place the object, and give it a useful origin.
            let (mut inner, mut children) = (after, node.children().peekable());
            let draws_nothing = |child: &Node| {
                matches!(Kind::named(child.kind()).map(Kind::category), Some(Category::Property | Category::Info))
            };
            self.visit_all(cx, std::iter::from_fn(|| children.next_if(draws_nothing)), &mut inner)?;
            offset = std::mem::take(&mut inner.transform);
            self.visit_all(cx, children, &mut inner)?;
        } else if kind.category() == Category::Group {
            self.visit_group(cx, kind, node, &mut after)?;
        } else {
            shapes::draw(cx, &mut self.palettes, kind, node, &after)?;
        }
        Ok(BuiltObject { object: cx.builder.close(origin_of(node), outer.transform * offset)?, offset, after })
    }

    fn visit_group(
        &mut self,
        cx: &mut Context<'a, '_>,
        kind: Kind,
        node: Node<'a>,
        state: &mut State<'a>,
    ) -> Result<()> {
        let before = *state;
        match kind {
            Kind::Separator => self.visit_all(cx, node.children(), &mut { before }),
            Kind::TransformSeparator => {
                self.visit_all(cx, node.children(), state)?;
                state.transform = before.transform;
                Ok(())
            }
            Kind::Switch => self.visit_switch(cx, node, state),
            Kind::LOD => cx.draw_best_level(node.children(), |cx, level| {
                *state = before;
                self.visit(cx, level, state)
            }),
            Kind::WWWInline if state.attributes.cameras_only => Ok(()),
            Kind::WWWInline => self.visit_inline(cx, node, state),
            _ => self.visit_all(cx, node.children(), state),
        }
    }

    fn visit_switch(&mut self, cx: &mut Context<'a, '_>, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        const ALL: i32 = -3;
        const INHERIT: i32 = -2;
        let chosen = match nodes::Switch::read(node)?.which_child {
            INHERIT => state.attributes.choice.unwrap_or(-1),
            own => own,
        };
        state.attributes.choice = Some(chosen);
        let mut unchosen = *state;
        unchosen.attributes.cameras_only = true;
        let is_camera = |node: Node| node.kind().ends_with("Camera");
        for (number, slot) in (0..).zip(node.child_slots()) {
            let Some(child) = slot else { continue };
            if chosen == number || chosen == ALL {
                self.visit(cx, child, state)?;
            } else if *self.has_camera.entry(child).or_insert_with(|| child.descendants().any(is_camera)) {
                self.visit(cx, child, &mut { unchosen })?;
            }
        }
        Ok(())
    }

    /// A VRML 1.0 file inherits the attributes, and lets none out.
    fn visit_inline(&mut self, cx: &mut Context<'a, '_>, node: Node<'a>, state: &State<'a>) -> Result<()> {
        let Some(document) = cx.find_inline(nodes::WWWInline::read(node)?.name, node.place())? else { return Ok(()) };
        let attributes = if document.version == Version::Vrml1 { state.attributes } else { Attributes::default() };
        let key = (origin_of_file(document), attributes);
        if let Some(&object) = self.inlines.get(&key) {
            return cx.builder.place_again(object, state.transform);
        }
        let object = cx.draw_inline(document, state.transform, node.place(), |cx| match document.version {
            Version::Vrml1 => {
                self.visit_all(cx, document.roots(), &mut State { transform: DAffine3::IDENTITY, attributes })
            }
            Version::Vrml2 => self.vrml2.read_document(cx, document),
        })?;
        self.inlines.insert(key, object);
        Ok(())
    }
}

/// The standard kind that a node has, or that its `isA` lets it stand in for. Warns of what will be skipped.
fn kind_of(cx: &mut Context, node: Node) -> Option<Kind> {
    if let Some(kind) = Kind::named(node.kind()) {
        cx.diagnostics.check_fields(node, |field| kind.position_of(field));
        if kind.category() != Category::Group {
            cx.diagnostics.skip_children(node);
        }
        return Some(kind);
    }
    let stand_in =
        node.fields().filter(|(name, _)| *name == "isA").flat_map(|(_, types)| types.words()).find_map(Kind::named);
    if stand_in.is_none() {
        cx.diagnostics.skip_node(node);
    }
    stand_in
}

fn add_info<'a>(cx: &mut Context<'a, '_>, node: Node<'a>) -> Result<()> {
    let key = node.name().unwrap_or("info".into());
    for (_, value) in node.fields().filter(|(field, _)| *field == "string") {
        cx.builder.add_property(key.clone(), value.strings()?)?;
    }
    Ok(())
}
