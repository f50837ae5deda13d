//! Reads VRML 2.0, in which a node inherits nothing but its transform.

mod appearance;
mod geometry;
mod nodes;
mod prototypes;
mod viewing;

use std::borrow::Cow;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use self::appearance::Surface;
use self::nodes::Kind;
use self::prototypes::{Prototypes, Standard};
use super::context::{Context, origin_of, origin_of_file};
use super::scope::Scoped;
use super::table::Nodes;
use super::values::TransformFields;
use crate::build::{ObjectId, Origin};
use crate::report::Result;
use crate::syntax::{Document, Node, Version};

/// Reads nodes of VRML 1.0 under a transform. It is passed in because that reader uses this one.
pub(super) type ReadVrml1<'a> = fn(&mut Context<'a, '_>, &mut dyn Iterator<Item = Node<'a>>, DAffine3) -> Result<()>;

pub(super) struct Reader<'a> {
    read_vrml1: ReadVrml1<'a>,
    prototypes: Prototypes<'a>,
    /// The object that a node became under some name, with the node's own transform, so that a USE only places it again.
    objects: FxHashMap<(Scoped<'a>, Option<Cow<'a, str>>), (ObjectId, DAffine3)>,
    /// The same for named geometry, under each appearance.
    named_geometry: FxHashMap<(Scoped<'a>, appearance::Key), ObjectId>,
    /// The same for inlined files.
    inlines: FxHashMap<Origin, ObjectId>,
}

impl<'a> Reader<'a> {
    pub fn new(read_vrml1: ReadVrml1<'a>) -> Self {
        Self {
            read_vrml1,
            prototypes: Prototypes::default(),
            objects: FxHashMap::default(),
            named_geometry: FxHashMap::default(),
            inlines: FxHashMap::default(),
        }
    }

    pub fn read_document(&mut self, cx: &mut Context<'a, '_>, document: &'a Document<'a>) -> Result<()> {
        document.roots().try_for_each(|root| self.draw_child(cx, root.into(), DAffine3::IDENTITY, false))
    }

    /// Draws a node that stands among children. One that is `passed_in` by IS may stand in several places.
    fn draw_child(
        &mut self,
        cx: &mut Context<'a, '_>,
        written: Scoped<'a>,
        at: DAffine3,
        passed_in: bool,
    ) -> Result<()> {
        cx.builder.move_to(written.node.place());
        let Some(node) = self.prototypes.expand(cx, written)? else { return Ok(()) };
        let is_instance = node.scoped != written;
        let name = written.node.name().or_else(|| is_instance.then(|| written.node.kind().into()));
        match node.kind {
            Kind::Viewpoint => viewing::add_viewpoint(cx, node, name, at),
            Kind::DirectionalLight | Kind::PointLight | Kind::SpotLight => viewing::add_light(cx, node, name, at),
            Kind::WorldInfo => {
                let fields = nodes::WorldInfo::read(node)?;
                cx.builder.add_property("title".into(), fields.title.decode()?)?;
                cx.builder.add_property("info".into(), fields.info.decode()?)
            }
            kind if name.is_some() || passed_in || kind == Kind::Anchor => {
                let may_return = is_instance || passed_in || node.scoped.node.is_shared();
                self.draw_object(cx, node, name, at, may_return)
            }
            Kind::Transform => {
                let (local, children) = read_transform(node)?;
                cx.inside(node.scoped.node, |cx| self.draw_children(cx, children, at * local)).map(drop)
            }
            _ => cx.inside(node.scoped.node, |cx| self.draw_content(cx, node, at, false)).map(drop),
        }
    }

    fn draw_children(&mut self, cx: &mut Context<'a, '_>, children: Nodes<'a>, at: DAffine3) -> Result<()> {
        children.all()?.try_for_each(|child| self.draw_child(cx, child, at, children.is_passed_in()))
    }

    /// Draws a node as an object of its own, and keeps that if the node `may_return`.
    fn draw_object(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: Standard<'a>,
        name: Option<Cow<'a, str>>,
        at: DAffine3,
        may_return: bool,
    ) -> Result<()> {
        let key = (node.scoped, name);
        if let Some(&(object, local)) = self.objects.get(&key) {
            return cx.builder.place_again(object, at * local);
        }
        let built = cx.inside(node.scoped.node, |cx| {
            cx.builder.open(key.1.clone())?;
            let local = self.fill_object(cx, node)?;
            Ok((cx.builder.close(origin_of(node.scoped.node), at * local)?, local))
        })?;
        if let Some(built) = built
            && may_return
        {
            self.objects.insert(key, built);
        }
        Ok(())
    }

    /// Draws a node into the object that has been opened for it, and gives the object's transform.
    fn fill_object(&mut self, cx: &mut Context<'a, '_>, node: Standard<'a>) -> Result<DAffine3> {
        if node.kind != Kind::Transform {
            self.draw_content(cx, node, DAffine3::IDENTITY, true)?;
            return Ok(DAffine3::IDENTITY);
        }
        if node.scoped.node.name().is_some() {
            cx.builder.keep_if_empty()?;
        }
        let (local, children) = read_transform(node)?;
        self.draw_children(cx, children, DAffine3::IDENTITY)?;
        Ok(local)
    }

    /// Draws any node but a Transform. It `is_object` if the current object was opened for it.
    fn draw_content(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: Standard<'a>,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        match node.kind {
            Kind::Shape => self.draw_shape(cx, nodes::Shape::read(node)?, at, is_object),
            Kind::Inline => self.draw_inline(cx, node, at),
            Kind::Switch => {
                let fields = nodes::Switch::read(node)?;
                let choices = fields.choice.or(fields.children);
                let chosen = choices.slots()?.nth(usize::try_from(fields.which_choice).unwrap_or(usize::MAX)).flatten();
                chosen.map_or(Ok(()), |child| self.draw_child(cx, child, at, choices.is_passed_in()))
            }
            Kind::LOD => {
                let fields = nodes::LOD::read(node)?;
                let levels = fields.level.or(fields.children);
                cx.draw_best_level(levels.all()?, |cx, level| self.draw_child(cx, level, at, levels.is_passed_in()))
            }
            Kind::Anchor => {
                let fields = nodes::Anchor::read(node)?;
                cx.builder.add_property("url".into(), fields.url.decode()?)?;
                cx.builder.add_property("description".into(), fields.description.decode()?)?;
                self.draw_children(cx, fields.children, at)
            }
            Kind::Group | Kind::StaticGroup | Kind::Billboard | Kind::Collision => {
                self.draw_children(cx, nodes::Group::read(node)?.children, at)
            }
            _ => {
                cx.diagnostics.skip_node(node.scoped.node);
                Ok(())
            }
        }
    }

    fn draw_inline(&mut self, cx: &mut Context<'a, '_>, node: Standard<'a>, at: DAffine3) -> Result<()> {
        let urls = nodes::Inline::read(node)?.url;
        let Some(place) = urls.0.map(|urls| urls.place()) else { return Ok(()) };
        let Some(document) = cx.find_inline(urls, place)? else { return Ok(()) };
        if let Some(&object) = self.inlines.get(&origin_of_file(document)) {
            return cx.builder.place_again(object, at);
        }
        let object = cx.draw_inline(document, at, place, |cx| match document.version {
            Version::Vrml1 => (self.read_vrml1)(cx, &mut document.roots(), DAffine3::IDENTITY),
            Version::Vrml2 => self.read_document(cx, document),
        })?;
        self.inlines.insert(origin_of_file(document), object);
        Ok(())
    }

    /// Named geometry becomes an object, unless the shape around it already is one.
    fn draw_shape(
        &mut self,
        cx: &mut Context<'a, '_>,
        shape: nodes::Shape<'a>,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        let Some(node) = self.prototypes.node_in(cx, shape.geometry, Kind::GEOMETRY)? else { return Ok(()) };
        let for_faces = !matches!(node.kind, Kind::IndexedLineSet | Kind::PointSet);
        let surface = Surface::read(cx, &mut self.prototypes, shape.appearance, for_faces)?;
        let written = node.scoped.node;
        if written.name().is_none() || is_object && !written.is_shared() {
            return geometry::draw(cx, &mut self.prototypes, node, surface, at);
        }
        let key = (node.scoped, surface.key());
        if let Some(&object) = self.named_geometry.get(&key) {
            return cx.builder.place_again(object, at);
        }
        cx.builder.open(written.name())?;
        geometry::draw(cx, &mut self.prototypes, node, surface, DAffine3::IDENTITY)?;
        self.named_geometry.insert(key, cx.builder.close(origin_of(written), at)?);
        Ok(())
    }
}

fn read_transform(node: Standard) -> Result<(DAffine3, Nodes)> {
    let nodes::Transform { translation, rotation, scale, scale_orientation, center, children, .. } =
        nodes::Transform::read(node)?;
    Ok((TransformFields { translation, rotation, scale, scale_orientation, center }.matrix(), children))
}
