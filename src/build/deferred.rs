//! Lets a reader run ahead of the work that it asks for.
//!
//! Steps are collected into batches. While the reader fills one batch, the shapes of the batch before it are made side
//! by side, and the batch before that is applied to the graph. Steps are applied in the order that they were given, so
//! the scene does not depend on the number of threads.
//!
//! Small shapes take less time to make than to read. In a batch that is mostly those, each shape is made just as its step
//! is applied, which keeps it in one core's cache.

use super::graph::{Change, Graph, ShapeUse};
use crate::mesh::Shape;
use crate::mesh::indexed::Flaws;
use crate::parallel::{self, Task};
use crate::report::{Place, Result};
use crate::scene::Topology;

/// Work is measured in the corners of faces. A batch is large enough for several cores, and small enough to stay in the
/// cache and for the limits to act soon.
const CORNERS_PER_BATCH: usize = 100_000;

/// What any step counts for, since it takes time and memory too.
const CORNERS_PER_STEP: usize = 128;

type Made = Result<(Shape, Flaws)>;

/// How to make a shape on any thread.
pub(crate) struct ShapeJob<'a> {
    pub(super) corners: usize,
    make: Box<dyn FnOnce() -> Made + Send + 'a>,
}

impl<'a> ShapeJob<'a> {
    /// `corners` is about how many the shape will have.
    pub fn new(corners: usize, make: impl FnOnce() -> Made + Send + 'a) -> Self {
        Self { corners, make: Box::new(make) }
    }

    /// A job that cannot go wrong.
    pub fn flawless(corners: usize, make: impl FnOnce() -> Shape + Send + 'a) -> Self {
        Self::new(corners, || Ok((make(), Flaws::default())))
    }

    /// The job that also passes its shape through `change`.
    pub fn then(self, change: impl FnOnce(Shape) -> Shape + Send + 'a) -> Self {
        Self::new(self.corners, move || (self.make)().map(|(shape, flaws)| (change(shape), flaws)))
    }
}

/// A shape that had to be repaired.
pub(crate) struct FlawedShape<'a> {
    pub flaws: Flaws,
    pub topology: Topology,
    pub place: Place<'a>,
}

enum Step<'a> {
    Change(Change<'a>, Place<'a>),
    /// Takes the next shape of its batch.
    Shape(ShapeUse, Place<'a>),
}

/// Its shapes are first [`ShapeJob`]s, and then what those made.
struct Batch<'a, S> {
    steps: Vec<Step<'a>>,
    shapes: Vec<S>,
    corners: usize,
}

impl<S> Default for Batch<'_, S> {
    fn default() -> Self {
        Self { steps: Vec::new(), shapes: Vec::new(), corners: 0 }
    }
}

impl<'a> Batch<'a, ShapeJob<'a>> {
    /// Whether the shapes are less work than the steps themselves.
    fn has_small_shapes(&self) -> bool {
        self.corners <= 2 * CORNERS_PER_STEP * self.steps.len()
    }

    fn make_shapes(self) -> Batch<'a, Made> {
        let Self { steps, shapes: jobs, corners } = self;
        let grain = parallel::grain_for(jobs.len(), corners);
        Batch { steps, shapes: parallel::map(jobs, grain, |job| (job.make)()), corners }
    }
}

/// What passes to a task with each batch, and comes back when the task is done.
struct Worker<'a> {
    graph: Graph<'a>,
    /// The steps whose shapes are made, but which are not yet applied.
    made: Batch<'a, Made>,
    flawed: Vec<FlawedShape<'a>>,
}

impl<'a> Worker<'a> {
    /// Applies the last batch while it makes the shapes of the next.
    fn advance(&mut self, next: Batch<'a, ShapeJob<'a>>) -> Result<()> {
        if next.has_small_shapes() {
            self.apply_made()?;
            return self.apply(next.steps, next.shapes.into_iter().map(|job| (job.make)()));
        }
        let (applied, made) = if self.made.steps.is_empty() {
            (Ok(()), next.make_shapes())
        } else {
            parallel::join(|| self.apply_made(), || next.make_shapes())
        };
        self.made = made;
        applied
    }

    fn apply_made(&mut self) -> Result<()> {
        let Batch { steps, shapes, .. } = std::mem::take(&mut self.made);
        self.apply(steps, shapes.into_iter())
    }

    fn apply(&mut self, steps: Vec<Step<'a>>, mut shapes: impl Iterator<Item = Made>) -> Result<()> {
        for step in steps {
            match step {
                Step::Change(change, place) => self.graph.change(change, place).map_err(|error| error.at(place))?,
                Step::Shape(purpose, place) => {
                    let (shape, flaws) = shapes.next().expect("each such step came with a job")?;
                    if flaws != Flaws::default() {
                        self.flawed.push(FlawedShape { flaws, topology: shape.geometry.topology, place });
                    }
                    self.graph.take_shape(shape, purpose, place).map_err(|error| error.at(place))?;
                }
            }
        }
        Ok(())
    }
}

pub(super) struct Deferred<'a, 's> {
    scope: &'s parallel::Scope<'a>,
    batch: Batch<'a, ShapeJob<'a>>,
    /// The worker, or the error that ended it. It is `None` while a task has it.
    worker: Option<Result<Box<Worker<'a>>>>,
    task: Option<Task<Result<Box<Worker<'a>>>>>,
}

impl<'a, 's> Deferred<'a, 's> {
    pub fn new(scope: &'s parallel::Scope<'a>, graph: Graph<'a>) -> Self {
        let worker = Box::new(Worker { graph, made: Batch::default(), flawed: Vec::new() });
        Self { scope, batch: Batch::default(), worker: Some(Ok(worker)), task: None }
    }

    pub fn change(&mut self, change: Change<'a>, place: Place<'a>) -> Result<()> {
        self.push(Step::Change(change, place))
    }

    pub fn make_shape(&mut self, job: ShapeJob<'a>, purpose: ShapeUse, place: Place<'a>) -> Result<()> {
        self.batch.corners += job.corners;
        self.batch.shapes.push(job);
        self.push(Step::Shape(purpose, place))
    }

    fn push(&mut self, step: Step<'a>) -> Result<()> {
        self.batch.corners += CORNERS_PER_STEP;
        self.batch.steps.push(step);
        if self.batch.corners < CORNERS_PER_BATCH {
            return Ok(());
        }
        let mut worker = self.take_worker()?;
        let next = Batch { steps: Vec::with_capacity(self.batch.steps.len()), ..Batch::default() };
        let batch = std::mem::replace(&mut self.batch, next);
        self.task = Some(Task::start(self.scope, move || worker.advance(batch).map(|()| worker)));
        Ok(())
    }

    /// Applies every step. Gives the graph, and the shapes that were found flawed since the last call.
    pub fn flush(&mut self) -> Result<(&Graph<'a>, Vec<FlawedShape<'a>>)> {
        let mut worker = self.take_worker()?;
        let applied = worker.advance(std::mem::take(&mut self.batch)).and_then(|()| worker.apply_made());
        let worker = self.worker.insert(applied.map(|()| worker)).as_mut().map_err(|error| error.clone())?;
        Ok((&worker.graph, std::mem::take(&mut worker.flawed)))
    }

    pub fn finish(mut self) -> Result<Graph<'a>> {
        self.flush()?;
        Ok(self.take_worker()?.graph)
    }

    /// Waits for the task, if there is one. An error stays, so that every later call returns it too.
    fn take_worker(&mut self) -> Result<Box<Worker<'a>>> {
        let from_task = self.task.take().map(Task::wait);
        let worker = from_task.or(self.worker.take()).expect("the worker is here or with a task");
        worker.inspect_err(|error| self.worker = Some(Err(error.clone())))
    }
}
