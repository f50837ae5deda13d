//! Lets the traversal run ahead of the shapes, so that they are made side by side.
//!
//! Once a shape waits here, so does every change to the objects after it. They are all applied in the file's order,
//! and the scene is the same as if nothing had waited.

use std::borrow::Cow;

use glam::DAffine3;
use rayon::prelude::*;

use super::Normalizer;
use super::geometry::Shape;
use super::geometry::indexed::Flaws;
use super::objects::{ObjectId, Objects};
use crate::report::{Place, Result};

/// Work is measured in the corners of faces. A shape with fewer than this is quicker to make than to hand over.
const FEW_CORNERS: usize = 128;

/// How much may wait: enough for many cores, and little enough to stay in the cache, and for the limits to act soon.
const MOST_CORNERS: usize = 400_000;

/// What any step counts for, since it takes memory too.
const CORNERS_PER_STEP: usize = 32;

type Made = Result<(Shape, Flaws)>;
type Step<'a, 'w> = Box<dyn FnOnce(&mut Normalizer<'a, 'w>) -> Result<()> + 'a>;

/// How to make a shape on any thread.
pub(super) struct Recipe<F> {
    /// About how many it will have.
    pub corners: usize,
    pub make: F,
}

pub(super) trait Make<'a>: FnOnce() -> Made + Send + 'a {}

impl<'a, F: FnOnce() -> Made + Send + 'a> Make<'a> for F {}

#[derive(Default)]
pub(super) struct Queue<'a, 'w> {
    recipes: Vec<Box<dyn Make<'a>>>,
    steps: Vec<Step<'a, 'w>>,
    corners: usize,
    /// What the recipes gave, while the steps are taking it.
    made: std::vec::IntoIter<Made>,
    closed_objects: usize,
}

impl<'a> Normalizer<'a, '_> {
    /// Makes a shape, reports its flaws at `place`, and gives it to `paint`.
    pub(super) fn draw_recipe(
        &mut self,
        Recipe { corners, make }: Recipe<impl Make<'a>>,
        place: Place<'a>,
        paint: impl FnOnce(&mut Self, Shape) -> Result<()> + 'a,
    ) -> Result<()> {
        let finish = move |normalizer: &mut Self, (shape, flaws): (Shape, Flaws)| {
            normalizer.report_flaws(&flaws, shape.geometry.topology, place);
            paint(normalizer, shape)
        };
        if corners < FEW_CORNERS && self.queue.steps.is_empty() {
            return finish(self, make()?);
        }
        self.queue.recipes.push(Box::new(make));
        self.enqueue(corners, |normalizer| {
            let made = normalizer.queue.made.next().expect("each recipe has one step")?;
            finish(normalizer, made)
        })
    }

    /// Gives `paint` a shape that is already made.
    pub(super) fn draw_made(
        &mut self,
        shape: Shape,
        paint: impl FnOnce(&mut Self, Shape) -> Result<()> + 'a,
    ) -> Result<()> {
        self.in_turn(shape.geometry.corners.len(), |normalizer| paint(normalizer, shape))
    }

    pub(super) fn open_object(&mut self, name: Option<Cow<str>>) -> Result<()> {
        let name = name.map(Cow::into_owned);
        self.in_turn(0, |normalizer| normalizer.objects.open(name))
    }

    pub(super) fn close_object(&mut self, origin: usize, at: DAffine3) -> Result<ObjectId> {
        let id = ObjectId(self.queue.closed_objects);
        self.queue.closed_objects += 1;
        self.in_turn(0, move |normalizer| normalizer.objects.close(origin, at)).map(|()| id)
    }

    pub(super) fn place_again(&mut self, id: ObjectId, at: DAffine3) -> Result<()> {
        self.in_turn(0, move |normalizer| normalizer.objects.place_again(id, at))
    }

    pub(super) fn add_properties(&mut self, key: Cow<'a, str>, texts: Vec<Cow<'a, str>>) -> Result<()> {
        self.change_object(move |objects| texts.iter().for_each(|text| objects.add_property(&key, text)))
    }

    /// Changes the object that is open at this place in the file.
    pub(super) fn change_object(&mut self, change: impl FnOnce(&mut Objects) + 'a) -> Result<()> {
        self.in_turn(0, |normalizer| {
            change(&mut normalizer.objects);
            Ok(())
        })
    }

    /// Does all that waits, after which the objects and the losses are up to date.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let recipes = std::mem::take(&mut self.queue.recipes).into_par_iter();
        self.queue.made = recipes.with_max_len(1).map(|make| make()).collect::<Vec<_>>().into_iter();
        self.queue.corners = 0;
        std::mem::take(&mut self.queue.steps).into_iter().try_for_each(|step| step(self))
    }

    fn in_turn(&mut self, corners: usize, step: impl FnOnce(&mut Self) -> Result<()> + 'a) -> Result<()> {
        if self.queue.steps.is_empty() { step(self) } else { self.enqueue(corners, step) }
    }

    fn enqueue(&mut self, corners: usize, step: impl FnOnce(&mut Self) -> Result<()> + 'a) -> Result<()> {
        self.queue.steps.push(Box::new(step));
        self.queue.corners += corners + CORNERS_PER_STEP;
        if self.queue.corners > MOST_CORNERS { self.catch_up() } else { Ok(()) }
    }
}
