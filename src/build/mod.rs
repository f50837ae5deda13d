//! Builds a scene from what a reader finds. Nothing here knows VRML's syntax.
//!
//! A reader opens and closes objects, adds shapes to them, and places an earlier object or shape again. `deferred` makes
//! the shapes side by side while the reader goes on, and `graph` collects the objects. `content` holds what each draws,
//! in `parts` that have their `materials`. At the end, `expand` turns the graph into the scene's tree.

mod budget;
mod content;
mod deferred;
mod expand;
mod graph;
mod materials;
mod matrices;
mod parts;

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3, Vec3};

pub(crate) use self::budget::bytes_of;
use self::budget::{Budget, Expense, Triangle};
pub(crate) use self::content::{ShapeId, SourceId};
use self::deferred::Deferred;
pub(crate) use self::deferred::{FlawedShape, ShapeJob};
pub(crate) use self::expand::BuiltScene;
use self::graph::{Change, Graph, ShapeUse};
pub(crate) use self::graph::{Motion, ObjectId, too_deep};
pub(crate) use self::materials::{Appearance, LoadedTexture, Palette};
use crate::limits::Limits;
use crate::parallel;
use crate::report::{Place, Result};
use crate::scene::{Camera, Light, Properties};

/// Any call may return the error of an earlier one, since the work is done later.
pub(crate) struct SceneBuilder<'a, 's> {
    deferred: Deferred<'a, 's>,
    /// The start of the input.
    pub start: Place<'a>,
    /// Where the reader is, for errors and warnings.
    place: Place<'a>,
    /// The objects that are open, outermost first, with where each was opened.
    open: Vec<(ObjectId, Place<'a>)>,
    object_count: usize,
    shape_count: usize,
    /// What the reader has asked for. The graph counts its own copies meanwhile, and takes this over at the end, so
    /// that an input is refused at the same place on any number of threads.
    budget: Budget,
}

impl<'a, 's> SceneBuilder<'a, 's> {
    /// Shapes are made by tasks in `scope`. With `split`, each of them stays an object of its own.
    pub fn new(scope: &'s parallel::Scope<'a>, start: Place<'a>, limits: &Limits, split: bool) -> Self {
        Self {
            deferred: Deferred::new(scope, Graph::new(limits, split)),
            start,
            place: start,
            open: Vec::new(),
            object_count: 0,
            shape_count: 0,
            budget: Budget::new(limits),
        }
    }

    /// Says which part of the input the following calls are for.
    pub fn move_to(&mut self, place: Place<'a>) {
        self.place = place;
    }

    pub fn place(&self) -> Place<'a> {
        self.place
    }

    /// How many objects are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Starts an object inside the current one. What follows is in the new object's own coordinates.
    pub fn open(&mut self, name: Option<Cow<'a, str>>) -> Result<()> {
        let id = ObjectId(self.object_count);
        self.object_count += 1;
        self.open.push((id, self.place));
        self.change(Change::Open(id, name))
    }

    /// Ends the current object, and places it in its parent unless it is empty.
    pub fn close(&mut self, source: SourceId, at: DAffine3) -> Result<ObjectId> {
        let id;
        (id, self.place) = self.open.pop().expect("each close follows an open");
        self.change(Change::Close(source, at))?;
        Ok(id)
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
        self.make_shape(job, ShapeUse::Draw(appearance, at), place)
    }

    /// Makes a shape that may be placed many times, and draws nothing yet.
    pub fn define_shape(&mut self, job: ShapeJob<'a>, place: Place<'a>) -> Result<ShapeId> {
        self.make_shape(job, ShapeUse::Define, place)?;
        self.shape_count += 1;
        Ok(ShapeId(self.shape_count - 1))
    }

    /// Adds a defined shape to the current object, scaled by `size` and then placed by `at`.
    pub fn place_shape(&mut self, shape: ShapeId, appearance: Appearance, at: DAffine3, size: Vec3) -> Result<()> {
        self.change(Change::PlaceShape { shape, appearance, at, size: size.as_dvec3() })
    }

    /// Makes the current object a camera. The first that `may_be_entry` is the one that a viewer starts from.
    pub fn set_camera(&mut self, camera: Camera, may_be_entry: bool) -> Result<()> {
        self.change(Change::Camera { camera, may_be_entry })
    }

    pub fn set_light(&mut self, light: Light) -> Result<()> {
        self.change(Change::Light(light))
    }

    pub fn set_motion(&mut self, motion: Motion) -> Result<()> {
        self.change(Change::Motion(Box::new(motion)))
    }

    /// Gives the current object a property. Several texts under one key make it a list.
    pub fn add_property(&mut self, key: Cow<'a, str>, texts: Vec<Cow<'a, str>>) -> Result<()> {
        self.change(Change::Property(key, texts))
    }

    /// Gives the current object properties, under those keys that it has none for yet.
    pub fn add_missing_properties(&mut self, properties: Properties) -> Result<()> {
        if properties.is_empty() { Ok(()) } else { self.change(Change::MissingProperties(properties)) }
    }

    /// Says that the current object turns about its origin, which therefore stays where it is, with its axes.
    pub fn make_pivot(&mut self) -> Result<()> {
        self.change(Change::Pivot)
    }

    /// Makes the current object turn towards the viewer about an `axis` through its origin.
    pub fn make_billboard(&mut self, axis: DVec3) -> Result<()> {
        self.change(Change::Billboard { axis })
    }

    /// Keeps the current object even if it draws nothing, because its place means something.
    pub fn keep_if_empty(&mut self) -> Result<()> {
        self.change(Change::KeepIfEmpty)
    }

    /// Raises the budget for a file of this size.
    pub fn allow_for(&mut self, file_bytes: usize) -> Result<()> {
        self.budget.allow_for(file_bytes);
        self.change(Change::AllowFor { file_bytes })
    }

    /// Counts memory that a small file can ask for in any amount, before it is taken.
    pub fn spend(&mut self, bytes: u64, place: Place) -> Result<()> {
        self.budget.spend(bytes, Expense::Content).map_err(|error| error.at(place))
    }

    /// Does all the work that waits. Gives the triangles, segments and points so far, and the shapes that have been found
    /// flawed since the last call.
    pub fn flush(&mut self) -> Result<(u64, Vec<FlawedShape<'a>>)> {
        let (graph, flawed) = self.deferred.flush()?;
        Ok((graph.drawn(), flawed))
    }

    /// The scene, with `axes` applied to all of it. It has no images, clocks or environment yet.
    pub fn finish(self, axes: DMat3) -> Result<BuiltScene> {
        expand::expand(self.deferred.finish()?.finish(self.start, self.budget.spent())?, axes)
    }

    fn make_shape(&mut self, job: ShapeJob<'a>, purpose: ShapeUse, place: Place<'a>) -> Result<()> {
        self.spend(bytes_of::<Triangle>(job.corners as u64 / 2), place)?;
        self.deferred.make_shape(job, purpose, place)
    }

    fn change(&mut self, change: Change<'a>) -> Result<()> {
        self.deferred.change(change, self.place)
    }
}
