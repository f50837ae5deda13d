//! Reads VRML 2.0, in which a node inherits nothing but its transform.

mod animator;
mod appearance;
mod context;
mod curves;
mod environment;
mod generated;
mod geometry;
mod morph;
mod motion;
mod nodes;
mod properties;
mod prototypes;
mod routes;
mod scripts;
mod sets;
mod shapes;
mod solids;
mod strays;
mod text;
mod viewing;

use std::borrow::Cow;
use std::mem;

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use self::animator::Animator;
use self::appearance::AppearanceFields;
use self::context::Vrml2Context;
use self::motion::Chain;
use self::nodes::{Category, Kind};
use self::prototypes::{Prototypes, ResolvedNode};
use self::shapes::Shapes;
use self::strays::nodes_in;
use super::context::{Context, source_id_of, source_id_of_file};
use super::scope::Scoped;
use super::table::Nodes;
use super::values::TransformFields;
use crate::build::{ObjectId, SourceId};
use crate::report::{Result, WarningCode, quote};
use crate::scene::Properties;
use crate::syntax::{Document, Node, Version};

/// The way to the reader of VRML 1.0. It is passed in because that reader uses this one.
#[derive(Clone, Copy)]
pub(super) struct Vrml1 {
    pub knows: fn(&str) -> bool,
    /// Reads nodes under a transform, and gives the transform that they leave.
    pub read: for<'a> fn(&mut Context<'a, '_>, &mut dyn Iterator<Item = Node<'a>>, DAffine3) -> Result<DAffine3>,
}

/// Whether a type of node is one of VRML 2.0.
pub(super) fn knows(name: &str) -> bool {
    Kind::named(name.strip_prefix("VRML").unwrap_or(name)).is_some_and(|kind| kind != Kind::Cube)
}

/// A node under the name that its object has.
#[derive(PartialEq, Eq, Hash)]
struct Named<'a> {
    scoped: Scoped<'a>,
    name: Option<Cow<'a, str>>,
    /// The instance whose fields are the object's properties.
    instance: Option<Node<'a>>,
}

pub(super) struct Reader<'a> {
    vrml1: Vrml1,
    prototypes: Prototypes<'a>,
    animator: Animator<'a>,
    shapes: Shapes<'a>,
    /// The object that a node of this file became, with the node's own transform, so that a USE only places it again.
    objects: FxHashMap<Named<'a>, (ObjectId, DAffine3)>,
    /// The object that each inlined file became, unless it has a clock.
    inlines: FxHashMap<SourceId, ObjectId>,
    /// The files whose routes are known.
    files: FxHashSet<SourceId>,
}

impl<'a> Reader<'a> {
    pub fn new(vrml1: Vrml1) -> Self {
        Self {
            vrml1,
            prototypes: Prototypes::default(),
            animator: Animator::default(),
            shapes: Shapes::default(),
            objects: FxHashMap::default(),
            inlines: FxHashMap::default(),
            files: FxHashSet::default(),
        }
    }

    /// Reads a file, and warns of the routes in it, and in all that it draws on, that could not be carried.
    pub fn read_document(&mut self, cx: &mut Context<'a, '_>, document: &'a Document<'a>) -> Result<()> {
        self.draw_document(cx, document)?;
        self.prototypes.routes.report(&mut cx.diagnostics);
        Ok(())
    }

    /// Each time that a file is drawn it gets clocks of its own, so nothing that depends on a clock is kept from before.
    fn draw_document(&mut self, cx: &mut Context<'a, '_>, document: &'a Document<'a>) -> Result<()> {
        if cx.options.animation && self.files.insert(source_id_of_file(document)) {
            self.prototypes.routes.add(document.top_level_routes());
        }
        #[allow(clippy::mutable_key_type, reason = "a node is hashed by its address alone")]
        let objects = mem::take(&mut self.objects);
        let animator = mem::take(&mut self.animator);
        let shapes = mem::take(&mut self.shapes.of_file);
        self.draw_siblings(cx, document.roots().map(Scoped::from), DAffine3::IDENTITY, false)?;
        self.objects = objects;
        self.animator = animator;
        self.shapes.of_file = shapes;
        Ok(())
    }

    /// Draws a node that stands among those of VRML 1.0.
    pub fn read_node(&mut self, cx: &mut Context<'a, '_>, node: Node<'a>, at: DAffine3) -> Result<()> {
        self.draw_child(cx, node.into(), at, false)
    }

    fn context<'s, 'r>(&'r mut self, shared: &'r mut Context<'a, 's>) -> Vrml2Context<'a, 's, 'r> {
        Vrml2Context { shared, prototypes: &mut self.prototypes, animator: &mut self.animator }
    }

    /// Draws nodes that stand side by side. Those of VRML 1.0 share a state, and their transforms move all that follow.
    fn draw_siblings(
        &mut self,
        cx: &mut Context<'a, '_>,
        siblings: impl IntoIterator<Item = Scoped<'a>>,
        mut at: DAffine3,
        may_repeat: bool,
    ) -> Result<()> {
        let mut siblings = siblings.into_iter().peekable();
        let vrml1 = self.vrml1;
        let may_be_vrml1 = |Scoped { node, .. }: &Scoped| (vrml1.knows)(node.kind()) && node.prototype().is_none();
        while let Some(sibling) = siblings.next() {
            if knows(sibling.node.kind()) || !may_be_vrml1(&sibling) {
                self.draw_child(cx, sibling, at, may_repeat)?;
                continue;
            }
            // Both versions have a Transform, a Material and more. A grouping node keeps its meaning in VRML 2.0.
            let is_group = |next: &Scoped| matches!(next.node.kind(), "Transform" | "Group" | "Switch" | "LOD");
            let rest = std::iter::from_fn(|| siblings.next_if(|next| may_be_vrml1(next) && !is_group(next)));
            at = (vrml1.read)(cx, &mut std::iter::once(sibling).chain(rest).map(|scoped| scoped.node), at)?;
        }
        Ok(())
    }

    /// Draws a node that stands among children. One that `may_repeat` is made an object, to be placed again.
    fn draw_child(
        &mut self,
        cx: &mut Context<'a, '_>,
        written: Scoped<'a>,
        at: DAffine3,
        may_repeat: bool,
    ) -> Result<()> {
        cx.builder.move_to(written.node.place());
        if cx.draws_unused_nodes {
            self.draw_unused_nodes(cx, written, at)?;
        }
        let Some(node) = self.prototypes.expand(cx, written)? else { return Ok(()) };
        let is_instance = node.scoped != written;
        let own_name = written.node.name();
        let is_named = own_name.is_some();
        // Other nodes draw nothing, and are no objects.
        let has_properties = is_instance && is_named && node.kind.can_be_object();
        let properties = if has_properties { self.prototypes.properties_of(cx, written)? } else { Properties::new() };
        let takes_type_name = is_instance || node.kind == Kind::Billboard;
        let name = own_name.or_else(|| takes_type_name.then(|| written.node.kind().into()));
        let mut chain = None;
        match node.kind {
            Kind::Viewpoint => return viewing::add_viewpoint(&mut self.context(cx), node, name, properties, at),
            Kind::DirectionalLight | Kind::PointLight | Kind::SpotLight => {
                return viewing::add_light(&mut self.context(cx), node, name, properties, at);
            }
            // Authors define these among children, to USE them where they belong.
            kind if kind.is_attribute() && written.node.is_shared() => return Ok(()),
            Kind::Background | Kind::Fog | Kind::NavigationInfo => return environment::add(cx, node),
            Kind::WorldInfo => {
                let fields = nodes::WorldInfo::read(node)?;
                cx.builder.add_property("title".into(), fields.title.decode()?)?;
                return cx.builder.add_property("info".into(), fields.info.decode()?);
            }
            Kind::Transform if node.scoped.may_get_events() => {
                chain = Chain::of(&mut self.context(cx), node, &read_transform(node)?.0)?;
            }
            _ => {}
        }
        if name.is_none() && !may_repeat && chain.is_none() && node.kind != Kind::Anchor {
            return cx.inside(node.scoped.node, |cx| self.draw_content(cx, node, at, false)).map(drop);
        }
        let may_be_used_again = is_instance || may_repeat || node.scoped.node.is_shared();
        let named = Named { scoped: node.scoped, name, instance: has_properties.then_some(written.node) };
        self.draw_object(cx, named, at, may_be_used_again, |reader, cx| {
            let is_frame = is_named && matches!(node.kind.category(), Category::Grouping);
            if is_frame || node.kind == Kind::Transform && node.scoped.node.name().is_some() {
                cx.builder.keep_if_empty()?;
            }
            let local = match chain {
                Some(chain) => reader.draw_moving(cx, chain, read_transform(node)?.1)?,
                None if node.kind == Kind::Transform => reader.draw_transform(cx, node, is_named)?,
                None => reader.draw_content(cx, node, DAffine3::IDENTITY, true).map(|()| DAffine3::IDENTITY)?,
            };
            cx.builder.add_missing_properties(properties)?;
            Ok(local)
        })
    }

    /// Makes the current object a Transform that stays still, and gives the matrix that places it. One that `is_named`
    /// stands at its centre, so that it turns as a joint.
    fn draw_transform(&mut self, cx: &mut Context<'a, '_>, node: ResolvedNode<'a>, is_named: bool) -> Result<DAffine3> {
        let (fields, children) = read_transform(node)?;
        if !is_named {
            return self.draw_children(cx, children, DAffine3::IDENTITY).map(|()| fields.matrix());
        }
        cx.builder.make_pivot()?;
        self.draw_children(cx, children, DAffine3::from_translation(DVec3::ZERO - fields.center))?;
        Ok(fields.matrix_from_center())
    }

    fn draw_children(&mut self, cx: &mut Context<'a, '_>, children: Nodes<'a>, at: DAffine3) -> Result<()> {
        self.draw_siblings(cx, nodes_in(children)?.flatten(), at, children.is_passed_in())
    }

    /// Draws a node as an object of its own, and keeps that if the node `may_be_used_again`.
    /// `fill` draws what is in the object, and gives the node's own transform.
    fn draw_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        named: Named<'a>,
        at: DAffine3,
        may_be_used_again: bool,
        fill: impl FnOnce(&mut Self, &mut Context<'a, '_>) -> Result<DAffine3>,
    ) -> Result<()> {
        if let Some(&(object, local)) = self.objects.get(&named) {
            return cx.builder.place_again(object, at * local);
        }
        let node = named.scoped.node;
        let built = cx.inside(node, |cx| {
            cx.builder.open(named.name.clone())?;
            let local = fill(self, cx)?;
            Ok((cx.builder.close(source_id_of(node), at * local)?, local))
        })?;
        if let Some(built) = built
            && may_be_used_again
        {
            self.objects.insert(named, built);
        }
        Ok(())
    }

    /// Makes the current object the first of a chain, with the children in the last. Gives the matrix that places it.
    fn draw_moving(&mut self, cx: &mut Context<'a, '_>, chain: Chain, children: Nodes<'a>) -> Result<DAffine3> {
        let mut matrices = Vec::new();
        for (motion, at) in chain.objects {
            if !matrices.is_empty() {
                cx.builder.open(None)?;
            }
            cx.builder.set_motion(motion)?;
            matrices.push(at);
        }
        self.draw_children(cx, children, chain.inside)?;
        for &at in matrices[1..].iter().rev() {
            cx.builder
                .close(children.written.map_or(SourceId::default(), |children| SourceId(children.value.id().0)), at)?;
        }
        Ok(matrices[0])
    }

    /// Draws what the standard leaves undrawn in an instance of a prototype.
    fn draw_unused_nodes(&mut self, cx: &mut Context<'a, '_>, instance: Scoped<'a>, at: DAffine3) -> Result<()> {
        let Some((content, unused)) = self.prototypes.undrawn(cx, instance)? else { return Ok(()) };
        if unused.is_empty() {
            return Ok(());
        }
        let kind = instance.node.kind();
        let message =
            format!("the file draws nothing by the standard, so the nodes that {} leaves out were drawn", quote(kind));
        cx.diagnostics.warn(WarningCode::Repaired, message, instance.node.place());
        let name = instance.node.name().or(Some(kind.into()));
        self.draw_object(cx, Named { scoped: content, name, instance: None }, at, true, |reader, cx| {
            unused.into_iter().try_for_each(|node| reader.draw_child(cx, node, DAffine3::IDENTITY, false))?;
            Ok(DAffine3::IDENTITY)
        })
    }

    /// Draws a node that does not move. It `is_object` if the current object was opened for it.
    fn draw_content(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: ResolvedNode<'a>,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        match node.kind {
            Kind::Shape => {
                let cx =
                    &mut Vrml2Context { shared: cx, prototypes: &mut self.prototypes, animator: &mut self.animator };
                self.shapes.draw(cx, node, at, is_object)
            }
            Kind::Inline => self.draw_inline(cx, node, at),
            Kind::Switch => {
                let fields = nodes::Switch::read(node)?;
                let choices = fields.choice.or(fields.children);
                let chosen =
                    nodes_in(choices)?.nth(usize::try_from(fields.which_choice).unwrap_or(usize::MAX)).flatten();
                self.draw_siblings(cx, chosen, at, choices.is_passed_in())
            }
            Kind::LOD => {
                let fields = nodes::LOD::read(node)?;
                let levels = fields.level.or(fields.children);
                cx.draw_best_level(nodes_in(levels)?.flatten(), |cx, level| {
                    self.draw_siblings(cx, [level], at, levels.is_passed_in())
                })
            }
            Kind::Anchor => {
                let fields = nodes::Anchor::read(node)?;
                cx.builder.add_property("url".into(), fields.url.decode()?)?;
                cx.builder.add_property("description".into(), fields.description.decode()?)?;
                self.draw_children(cx, fields.children, at)
            }
            Kind::Transform => {
                let (fields, children) = read_transform(node)?;
                self.draw_children(cx, children, at * fields.matrix())
            }
            Kind::Billboard => {
                let fields = nodes::Billboard::read(node)?;
                cx.builder.make_billboard(fields.axis)?;
                self.draw_children(cx, fields.children, at)
            }
            Kind::Group | Kind::StaticGroup | Kind::Collision => {
                self.draw_children(cx, nodes::Group::read(node)?.children, at)
            }
            kind if kind.is_geometry() => {
                let message =
                    format!("{} stands outside a Shape, and was drawn in grey", quote(node.scoped.node.kind()));
                cx.diagnostics.warn(WarningCode::Repaired, message, node.place());
                let cx =
                    &mut Vrml2Context { shared: cx, prototypes: &mut self.prototypes, animator: &mut self.animator };
                self.shapes.draw_geometry(cx, node, AppearanceFields::default(), at, is_object)
            }
            _ => {
                cx.diagnostics.skip_node(node.scoped.node);
                Ok(())
            }
        }
    }

    fn draw_inline(&mut self, cx: &mut Context<'a, '_>, node: ResolvedNode<'a>, at: DAffine3) -> Result<()> {
        let urls = nodes::Inline::read(node)?.url;
        let Some(place) = urls.0.map(|urls| urls.place()) else { return Ok(()) };
        let Some(document) = cx.find_inline(urls, place)? else { return Ok(()) };
        let at = cx.inline_matrix(document, at);
        if let Some(&object) = self.inlines.get(&source_id_of_file(document)) {
            return cx.builder.place_again(object, at);
        }
        let clock_count = cx.clocks.len();
        let object = cx.draw_inline(document, at, place, |cx| match document.version {
            Version::Vrml1 => (self.vrml1.read)(cx, &mut document.roots(), DAffine3::IDENTITY).map(drop),
            Version::Vrml2 => self.draw_document(cx, document),
        })?;
        if cx.clocks.len() == clock_count {
            self.inlines.insert(source_id_of_file(document), object);
        }
        Ok(())
    }
}

/// A Transform's own fields, and its children.
fn read_transform(node: ResolvedNode) -> Result<(TransformFields, Nodes)> {
    let nodes::Transform { translation, rotation, scale, scale_orientation, center, children, .. } =
        nodes::Transform::read(node)?;
    Ok((TransformFields { translation, rotation, scale, scale_orientation, center }, children))
}
