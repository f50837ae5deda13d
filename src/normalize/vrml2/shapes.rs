//! Shape nodes: which of them become objects, and which geometry is made only once.

use std::borrow::Cow;

use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::appearance::{AppearanceFields, AppearanceKey, Appearances, Coloring};
use super::context::Vrml2Context;
use super::geometry::{Geometry, ReadMesh, SizedSolid};
use super::nodes::{self, Category, Kind};
use super::prototypes::ResolvedNode;
use crate::build::{Motion, ObjectId, ShapeId, SourceId};
use crate::normalize::context::{Context, source_id_of};
use crate::normalize::scope::{Scope, Scoped};
use crate::report::Result;
use crate::scene::Track;
use crate::syntax::{NodeId, Value};

/// Longer lists of numbers are known again by where they stand, and not by their text.
const SHORT_BYTES: usize = 16 << 10;

/// One piece of what a geometry node says. Nodes that have the same pieces make the same shape.
#[derive(PartialEq, Eq, Hash)]
enum Piece<'a> {
    Text(Cow<'a, str>),
    Value(NodeId, Scope<'a>),
    End,
}

/// Equal for geometry that makes the same shape.
#[derive(PartialEq, Eq, Hash)]
struct GeometryKey<'a> {
    pieces: Vec<Piece<'a>>,
    is_textured: bool,
}

/// A geometry node under one appearance.
#[derive(PartialEq, Eq, Hash)]
struct StyledGeometry<'a> {
    node: Scoped<'a>,
    appearance: AppearanceKey,
}

#[derive(Default)]
pub(super) struct Shapes<'a> {
    /// The builder's shape for geometry that may return. It is `None` for any that has been drawn once without one.
    defined: FxHashMap<GeometryKey<'a>, Option<(ShapeId, Coloring)>>,
    pub of_file: FileShapes<'a>,
}

/// What may depend on a clock, and so holds only within one drawing of a file.
#[derive(Default)]
pub(super) struct FileShapes<'a> {
    appearances: Appearances<'a>,
    /// The object that named geometry became under each appearance.
    named_geometry: FxHashMap<StyledGeometry<'a>, ObjectId>,
}

impl<'a> Shapes<'a> {
    /// Draws a Shape. It `is_object` if the current object was opened for it.
    pub fn draw(
        &mut self,
        cx: &mut Vrml2Context<'a, '_, '_>,
        shape: ResolvedNode<'a>,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        let fields = nodes::Shape::read(shape)?;
        let Some(node) = cx.node_where(fields.geometry, Kind::is_geometry)? else { return Ok(()) };
        let for_faces = !matches!(node.kind.category(), Category::Unlit(_));
        let appearance = self.of_file.appearances.read(cx, fields.appearance, for_faces)?;
        let written = node.scoped.node;
        if written.name().is_none() || is_object && !written.is_shared() {
            return self.draw_geometry(cx, node, appearance, at, is_object);
        }
        // Named geometry becomes an object too.
        let key = StyledGeometry { node: node.scoped, appearance: appearance.key() };
        if let Some(&object) = self.of_file.named_geometry.get(&key) {
            return cx.builder.place_again(object, at);
        }
        cx.builder.open(written.name())?;
        self.draw_geometry(cx, node, appearance, DAffine3::IDENTITY, true)?;
        self.of_file.named_geometry.insert(key, cx.builder.close(source_id_of(written), at)?);
        Ok(())
    }

    /// Draws a geometry node. It `is_object` if it is all that the current object holds.
    pub fn draw_geometry(
        &mut self,
        cx: &mut Vrml2Context<'a, '_, '_>,
        node: ResolvedNode<'a>,
        appearance: AppearanceFields,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        match node.kind.category() {
            Category::Solid(read) => {
                let SizedSolid { solid, scale, double_sided } = read(node, &mut cx.diagnostics)?;
                let coloring = Coloring { colors: None, double_sided: double_sided || solid.is_open() };
                cx.add_solid(solid, scale, false, appearance.into_appearance(coloring), at, node.place())
            }
            Category::Faces(read) | Category::Unlit(read) => self.draw_mesh(cx, node, read, appearance, at, is_object),
            _ => {
                cx.diagnostics.skip_node(node.scoped.node);
                Ok(())
            }
        }
    }

    fn draw_mesh(
        &mut self,
        cx: &mut Vrml2Context<'a, '_, '_>,
        node: ResolvedNode<'a>,
        read: ReadMesh,
        appearance: AppearanceFields,
        at: DAffine3,
        is_object: bool,
    ) -> Result<()> {
        let Scoped { node: written, scope } = node.scoped;
        let is_textured = appearance.is_textured();
        let is_likely_used_again = written.is_shared() || scope.0.is_some();
        let may_be_used_again = is_likely_used_again || matches!(node.kind, Kind::Text | Kind::Extrusion);
        let key = may_be_used_again.then(|| GeometryKey { pieces: pieces_of(node.scoped), is_textured });
        let known = key.as_ref().and_then(|key| self.defined.get(key));
        if let Some(Some((shape, coloring))) = known {
            return cx.builder.place_shape(*shape, appearance.into_appearance(coloring.clone()), at, Vec3::ONE);
        }
        let is_worth_defining = is_likely_used_again || known.is_some();
        let Some(Geometry { job, coloring, tracks }) = read(cx, node, is_textured)? else {
            return Ok(());
        };
        let appearance = appearance.into_appearance(coloring.clone());
        match key {
            _ if !tracks.is_empty() => draw_morphing(cx, tracks, at, is_object, |cx| {
                cx.builder.add_shape(job, appearance, DAffine3::IDENTITY, written.place())
            }),
            Some(key) if is_worth_defining => {
                let shape = cx.builder.define_shape(job, written.place())?;
                self.defined.insert(key, Some((shape, coloring)));
                cx.builder.place_shape(shape, appearance, at, Vec3::ONE)
            }
            _ => {
                self.defined.extend(key.map(|key| (key, None)));
                cx.builder.add_shape(job, appearance, at, written.place())
            }
        }
    }
}

/// A shape that morphs is the whole mesh of an object.
fn draw_morphing<'a>(
    cx: &mut Context<'a, '_>,
    tracks: Vec<Track>,
    at: DAffine3,
    is_object: bool,
    add_shape: impl FnOnce(&mut Context<'a, '_>) -> Result<()>,
) -> Result<()> {
    if !is_object {
        cx.builder.open(None)?;
    }
    cx.builder.set_motion(Motion { tracks, ..Motion::default() })?;
    add_shape(cx)?;
    if !is_object {
        cx.builder.close(SourceId::default(), at)?;
    }
    Ok(())
}

/// What a geometry node and the nodes in its fields say, once every IS has been followed.
fn pieces_of(geometry: Scoped) -> Vec<Piece> {
    let mut pieces = vec![Piece::Text(geometry.node.kind().into())];
    pieces.extend(geometry.node.children().map(|stray| Piece::Value(stray.id(), geometry.scope)));
    for (name, argument) in geometry.arguments() {
        pieces.push(Piece::Text(name.into()));
        match argument.value.node().map(|node| Scoped { node, scope: argument.scope }) {
            // What gets events differs from instance to instance, whatever its fields say.
            Some(inner) if inner.node.prototype().is_some() || inner.is_tied_to_events() => {
                pieces.push(Piece::Value(inner.node.id(), inner.scope));
            }
            Some(inner) => {
                pieces.push(Piece::Text(inner.node.kind().into()));
                for (name, argument) in inner.arguments() {
                    pieces.push(Piece::Text(name.into()));
                    add_value(argument.value, &mut pieces);
                }
            }
            None => add_value(argument.value, &mut pieces),
        }
        pieces.push(Piece::End);
    }
    pieces
}

fn add_value<'a>(value: Value<'a>, pieces: &mut Vec<Piece<'a>>) {
    if value.is_number()
        && let Some(text) = value.text_if_shorter_than(SHORT_BYTES)
    {
        pieces.push(Piece::Text(text.into()));
    } else if !value.is_number()
        && let Ok(strings) = value.strings()
    {
        pieces.extend(strings.into_iter().map(Piece::Text));
    } else {
        pieces.push(Piece::Value(value.id(), Scope::default()));
    }
    pieces.push(Piece::End);
}
