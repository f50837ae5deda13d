//! The library's one door to threads. Results never depend on how many there are.
//!
//! With the feature `parallel`, work runs in rayon's global pool. Without it, the same functions do their work in
//! place, and need neither a thread nor a clock.
//!
//! A `grain` is how many items are worth a task of their own.

pub(crate) use self::runner::{Scope, Task, flat_map, join, map, scope, sort_unstable_by_key};

/// Enough to keep many cores busy, and few enough that what they make is still in the cache when it is used.
const AT_ONCE: usize = 16;

/// Calls `make` on the inputs in parallel. Meanwhile `take` gets the earlier results in order, and the next inputs are
/// fetched.
pub(crate) fn in_order<I: Send, T: Send, E: Send>(
    inputs: impl Iterator<Item = I> + Send,
    make: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut inputs = inputs.fuse();
    let mut fetch = || inputs.by_ref().take(AT_ONCE).collect::<Vec<I>>();
    let mut batch = fetch();
    let mut ready = Vec::new();
    loop {
        let mut take_ready = || ready.drain(..).try_for_each(&mut take);
        if batch.len() <= 1 {
            // A small input never wakes another thread.
            take_ready()?;
            return batch.pop().map_or(Ok(()), |last| take(make(last)));
        }
        let ((next, taken), made) = join(|| join(&mut fetch, take_ready), || map(batch, 1, &make));
        taken?;
        batch = next;
        ready = made;
    }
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
    use std::time::Duration;

    use rayon::prelude::*;
    pub(crate) use rayon::{Scope, in_place_scope as scope, join};

    /// What `make` gives for each item of a slice, a vector or a range, in order.
    pub(crate) fn map<I: Send, T: Send>(
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        grain: usize,
        make: impl Fn(I) -> T + Sync + Send,
    ) -> Vec<T> {
        items.into_par_iter().with_min_len(grain).with_max_len(2 * grain - 1).map(make).collect()
    }

    /// All that `make` gives for the items, in order.
    pub(crate) fn flat_map<I: Send, T: Send, Many: IntoIterator<Item = T>>(
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        grain: usize,
        make: impl Fn(I) -> Many + Sync + Send,
    ) -> Vec<T> {
        items.into_par_iter().with_min_len(grain).flat_map_iter(make).collect()
    }

    pub(crate) fn sort_unstable_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
        items.par_sort_unstable_by_key(key);
    }

    /// Work that goes on beside its caller.
    pub(crate) struct Task<T>(Receiver<T>);

    impl<T: Send> Task<T> {
        pub fn start<'a>(scope: &Scope<'a>, work: impl FnOnce() -> T + Send + 'a) -> Self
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
        pub fn start(_scope: &Scope, work: impl FnOnce() -> T) -> Self {
            Self(work())
        }

        pub fn wait(self) -> T {
            self.0
        }
    }
}
