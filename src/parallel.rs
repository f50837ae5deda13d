//! Work that is made side by side and used in order.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rayon::prelude::*;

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
    let (mut batch, mut ready) = (fetch(), Vec::new());
    loop {
        let mut take_ready = || ready.drain(..).try_for_each(&mut take);
        if batch.len() <= 1 {
            // A small input never wakes another thread.
            take_ready()?;
            return batch.pop().map_or(Ok(()), |last| take(make(last)));
        }
        let make_batch = || batch.into_par_iter().with_max_len(1).map(&make).collect();
        let ((next, taken), made) = rayon::join(|| rayon::join(&mut fetch, take_ready), make_batch);
        taken?;
        (batch, ready) = (next, made);
    }
}

/// Runs both, and side by side if they have enough `items` to go through for that to pay.
pub(crate) fn both<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < 1 << 16 { (a(), b()) } else { rayon::join(a, b) }
}

/// Waits for what a task of the pool sends. A thread of the pool works meanwhile, since that task may be its own to run.
pub(crate) fn help_until_received<T>(receiver: &Receiver<T>) -> T {
    loop {
        let patience = match rayon::yield_now() {
            Some(rayon::Yield::Executed) => Duration::ZERO,
            Some(rayon::Yield::Idle) => Duration::from_micros(20),
            None => Duration::MAX,
        };
        match receiver.recv_timeout(patience) {
            Ok(received) => return received,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => panic!("a task ended without its result"),
        }
    }
}
