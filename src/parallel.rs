//! The library's one door to threads. Results never depend on how many there are.
//!
//! With the feature `parallel`, work runs in the caller's rayon pool, or else in the global one. Without it, the same
//! functions do their work in place, and need neither a thread nor a clock.
//!
//! A `grain` is how many items are worth a task of their own.

use std::collections::VecDeque;
use std::convert::Infallible;

#[cfg(feature = "parallel")]
pub use self::runner::start_threads_on_demand;
pub(crate) use self::runner::{Scope, Task, flat_map, join, map, scope, sort_unstable_by_key};

/// Less work than on this many corners of faces is quicker to do than to hand to another thread.
const CORNERS_PER_TASK: usize = 8_000;

/// How many inputs are made ahead for each thread. With more, what they make would no longer be in the cache when it is
/// taken, and would need fresh memory.
const AHEAD_PER_THREAD: usize = 3;
const MOST_AHEAD: usize = 32;

/// So few inputs are done sooner than a new thread pays off, though one that already runs may help with them.
const FEW_INPUTS: usize = 4;

/// The grain for `items` that have this many `corners` of faces between them.
pub(crate) fn grain_for(items: usize, corners: usize) -> usize {
    (items.saturating_mul(CORNERS_PER_TASK) / corners.max(1)).clamp(1, items.max(1))
}

/// Calls `make` on the inputs in parallel. Meanwhile this thread fetches the next inputs, and calls `take` on the results
/// in order. The wait must not become a job of the pool, or the thread that is running the awaited task could take it.
pub(crate) fn in_order<I: Send, T: Send, E>(
    inputs: impl Iterator<Item = I>,
    make: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut inputs = inputs.peekable();
    let Some(first) = inputs.next() else { return Ok(()) };
    // A small input never wakes another thread.
    let is_small = inputs.peek().is_none();
    let mut inputs = std::iter::once(first).chain(inputs);
    if is_small || runner::thread_count() == 1 {
        return inputs.try_for_each(|input| take(make(input)));
    }
    let make = &make;
    let most_ahead = MOST_AHEAD.min(AHEAD_PER_THREAD * runner::thread_count());
    scope(|scope| {
        let mut tasks = VecDeque::new();
        for input in inputs {
            let work = move || make(input);
            tasks.push_back(if tasks.len() < FEW_INPUTS { Task::queue(scope, work) } else { Task::start(scope, work) });
            if tasks.len() == most_ahead
                && let Some(oldest) = tasks.pop_front()
            {
                take(oldest.wait())?;
            }
        }
        tasks.into_iter().try_for_each(|task| take(task.wait()))
    })
}

/// The same as [`in_order`], where taking a result cannot fail.
pub(crate) fn for_each_in_order<I: Send, T: Send>(
    inputs: impl Iterator<Item = I>,
    make: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T),
) {
    let Ok(()) = in_order::<_, _, Infallible>(inputs, make, |made| {
        take(made);
        Ok(())
    });
}

/// Runs both, and side by side if they have enough `items` to go through for that to pay.
pub(crate) fn both<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < 1 << 16 { (a(), b()) } else { join(a, b) }
}

#[cfg(feature = "parallel")]
mod runner {
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
    use std::sync::{Mutex, PoisonError};
    use std::time::Duration;

    use rayon::prelude::*;
    pub(crate) use rayon::{Scope, current_num_threads as thread_count, in_place_scope as scope};
    use rayon::{ThreadBuilder, ThreadPoolBuilder};

    /// The threads that [`start_threads_on_demand`] has planned, and that no work has needed yet.
    static UNSTARTED: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());

    /// Makes this thread the first of a `pool` whose other threads start only when there is work for them. Starting one
    /// takes a tenth of the time that a program needs for a small file.
    pub fn start_threads_on_demand(pool: ThreadPoolBuilder) {
        let postpone = |thread| {
            UNSTARTED.lock().unwrap_or_else(PoisonError::into_inner).push(thread);
            Ok(())
        };
        // The pool lasts as long as the program.
        std::mem::forget(pool.use_current_thread().spawn_handler(postpone).build());
    }

    /// Starts a planned thread for each of some new `tasks`. If none starts, the thread that has the tasks runs them.
    fn start_threads_for(tasks: usize) {
        for _ in 0..tasks {
            let Some(thread) = UNSTARTED.lock().unwrap_or_else(PoisonError::into_inner).pop() else { return };
            // Linux may queue a new thread behind the one that starts it, for milliseconds. If that one waits for it
            // instead, it wakes on a free core.
            let (has_started, start) = mpsc::channel::<()>();
            _ = std::thread::Builder::new().spawn(|| {
                drop(has_started);
                thread.run();
            });
            _ = start.recv();
        }
    }

    /// The items, to be shared out in tasks of at least a `grain`.
    fn in_tasks<I: Send>(
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        grain: usize,
    ) -> impl IndexedParallelIterator<Item = I> {
        let items = items.into_par_iter();
        start_threads_for((items.len() / grain).saturating_sub(1));
        items.with_min_len(grain)
    }

    pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        start_threads_for(1);
        rayon::join(a, b)
    }

    /// What `make` gives for each item of a slice, a vector or a range, in order.
    pub(crate) fn map<I: Send, T: Send>(
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        grain: usize,
        make: impl Fn(I) -> T + Sync + Send,
    ) -> Vec<T> {
        in_tasks(items, grain).with_max_len(2 * grain - 1).map(make).collect()
    }

    /// All that `make` gives for the items, in order.
    pub(crate) fn flat_map<I: Send, T: Send, Many: IntoIterator<Item = T>>(
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        grain: usize,
        make: impl Fn(I) -> Many + Sync + Send,
    ) -> Vec<T> {
        in_tasks(items, grain).flat_map_iter(make).collect()
    }

    pub(crate) fn sort_unstable_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
        const GRAIN: usize = 4096;
        start_threads_for(items.len() / GRAIN);
        items.par_sort_unstable_by_key(key);
    }

    /// Work that goes on beside its caller.
    pub(crate) struct Task<T>(Receiver<T>);

    impl<T: Send> Task<T> {
        pub fn start<'a>(scope: &Scope<'a>, work: impl FnOnce() -> T + Send + 'a) -> Self
        where
            T: 'a,
        {
            start_threads_for(1);
            Self::queue(scope, work)
        }

        /// Leaves the work to the threads that are running.
        pub(super) fn queue<'a>(scope: &Scope<'a>, work: impl FnOnce() -> T + Send + 'a) -> Self
        where
            T: 'a,
        {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| _ = sender.send(work()));
            Self(receiver)
        }

        /// A thread of the pool works while it waits, since this task may be its own to run.
        pub fn wait(self) -> T {
            loop {
                if let Ok(received) = self.0.try_recv() {
                    return received;
                }
                let patience = match rayon::yield_now() {
                    Some(rayon::Yield::Executed) => Duration::ZERO,
                    Some(rayon::Yield::Idle) => Duration::from_micros(20),
                    None => Duration::MAX,
                };
                match self.0.recv_timeout(patience) {
                    Ok(received) => return received,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => panic!("a task ended without its result"),
                }
            }
        }
    }
}

#[cfg(not(feature = "parallel"))]
mod runner {
    use std::marker::PhantomData;

    pub(crate) fn thread_count() -> usize {
        1
    }

    pub(crate) fn join<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
        (a(), b())
    }

    pub(crate) fn map<I, T>(items: impl IntoIterator<Item = I>, _grain: usize, make: impl Fn(I) -> T) -> Vec<T> {
        items.into_iter().map(make).collect()
    }

    pub(crate) fn flat_map<I, T, Many: IntoIterator<Item = T>>(
        items: impl IntoIterator<Item = I>,
        _grain: usize,
        make: impl Fn(I) -> Many,
    ) -> Vec<T> {
        items.into_iter().flat_map(make).collect()
    }

    pub(crate) fn sort_unstable_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
        items.sort_unstable_by_key(key);
    }

    pub(crate) struct Scope<'a>(PhantomData<&'a ()>);

    pub(crate) fn scope<'a, T>(work: impl FnOnce(&Scope<'a>) -> T) -> T {
        work(&Scope(PhantomData))
    }

    pub(crate) struct Task<T>(T);

    impl<T> Task<T> {
        pub fn start(scope: &Scope, work: impl FnOnce() -> T) -> Self {
            Self::queue(scope, work)
        }

        pub(super) fn queue(_scope: &Scope, work: impl FnOnce() -> T) -> Self {
            Self(work())
        }

        pub fn wait(self) -> T {
            self.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::in_order;

    #[test]
    fn results_are_taken_in_order_up_to_the_first_error() {
        for count in [0, 1, 2, 5, 7, 200] {
            for refused in [0, 3, 150, 1000] {
                let mut taken = Vec::new();
                let take = |square| {
                    taken.push(square);
                    if taken.len() > refused { Err(square) } else { Ok(()) }
                };
                let outcome = in_order(0..count, |number: usize| number * number, take);
                let expected: Vec<_> = (0..count.min(refused + 1)).map(|number| number * number).collect();
                assert_eq!(taken, expected);
                assert_eq!(outcome, if refused < count { Err(refused * refused) } else { Ok(()) });
            }
        }
    }
}
