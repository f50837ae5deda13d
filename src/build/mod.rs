//! Builds a scene from what a reader finds. Nothing here knows VRML's syntax.
//!
//! A reader opens and closes objects, adds shapes to them, and places an earlier object again. `deferred` makes the
//! shapes side by side while the reader goes on, `materials` colours them, `graph` collects them into objects, and
//! `expand` turns the graph into the scene's tree.

mod deferred;
mod expand;
mod graph;
mod materials;

use std::borrow::Cow;

use glam::{DAffine3, DMat3};

use self::deferred::{Deferred, Step};
pub(crate) use self::deferred::{FlawedShape, ShapeJob};
use self::graph::{Change, Graph};
pub(crate) use self::graph::{ObjectId, Origin, too_deep};
pub(crate) use self::materials::{Appearance, LoadedTexture, Palette};
use crate::limits::Limits;
use crate::report::{Place, Result};
use crate::scene::{Camera, Light, Scene};

/// Any call may return the error of an earlier one, since the work is done later.
pub(crate) struct SceneBuilder<'a, 's> {
    deferred: Deferred<'a, 's>,
    /// The objects that are open, outermost first.
    open: Vec<ObjectId>,
    object_count: usize,
}

impl<'a, 's> SceneBuilder<'a, 's> {
    /// Shapes are made by tasks in `scope`.
    pub fn new(scope: &'s rayon::Scope<'a>, limits: &Limits) -> Self {
        Self { deferred: Deferred::new(scope, Graph::new(limits)), open: Vec::new(), object_count: 0 }
    }

    /// Starts an object inside the current one. What follows is in the new object's own coordinates.
    pub fn open(&mut self, name: Option<Cow<'a, str>>) -> Result<()> {
        let id = ObjectId(self.object_count);
        self.object_count += 1;
        self.open.push(id);
        self.change(Change::Open(id, name))
    }

    /// Ends the current object, and places it in its parent unless it is empty.
    pub fn close(&mut self, origin: Origin, at: DAffine3) -> Result<ObjectId> {
        self.change(Change::Close(origin, at))?;
        Ok(self.open.pop().expect("each close follows an open"))
    }

    /// Places an object that has been closed in the current one too.
    pub fn place_again(&mut self, object: ObjectId, at: DAffine3) -> Result<()> {
        self.change(Change::PlaceAgain(object, at))
    }

    /// Adds a shape to the current object. Its flaws are reported at `place`.
    pub fn add_shape(
        &mut self,
        job: ShapeJob<'a>,
        appearance: Appearance,
        at: DAffine3,
        place: Place<'a>,
    ) -> Result<()> {
        self.deferred.push(Step::Shape { shape: job, appearance, at, place })
    }

    pub fn set_camera(&mut self, camera: Camera) -> Result<()> {
        self.change(Change::Camera(camera))
    }

    pub fn set_light(&mut self, light: Light) -> Result<()> {
        self.change(Change::Light(light))
    }

    /// Gives the current object a property. Several texts under one key make it a list.
    pub fn add_property(&mut self, key: Cow<'a, str>, texts: Vec<Cow<'a, str>>) -> Result<()> {
        self.change(Change::Property(key, texts))
    }

    /// Keeps the current object even if it draws nothing, because its place means something.
    pub fn keep_if_empty(&mut self) -> Result<()> {
        self.change(Change::KeepIfEmpty)
    }

    /// Raises the limit on copied triangles for a file of this size.
    pub fn allow_copies_for(&mut self, file_bytes: usize) -> Result<()> {
        self.change(Change::AllowCopies { file_bytes })
    }

    /// Does all the work that waits. Gives the triangles, segments and points so far, and the shapes that have been found
    /// flawed since the last call.
    pub fn flush(&mut self) -> Result<(u64, Vec<FlawedShape<'a>>)> {
        let (graph, flawed) = self.deferred.flush()?;
        Ok((graph.drawn(), flawed))
    }

    /// The scene, with `axes` applied to all of it. It has no images yet.
    pub fn finish(self, axes: DMat3) -> Result<Scene> {
        expand::expand(self.deferred.finish()?.finish(), axes)
    }

    fn change(&mut self, change: Change<'a>) -> Result<()> {
        self.deferred.push(Step::Change(change))
    }
}
