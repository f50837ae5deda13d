//! Work that is made side by side and used in order.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rayon::prelude::*;

/// Enough to keep many cores busy, and few enough that what they make is still in the cache when it is used.
const AT_ONCE: usize = 16;

/// Calls `make` on the inputs in parallel, and `take` on the results in order, while the next ones are being made.
pub(crate) fn in_order<I: Send, T: Send, E: Send>(
    mut inputs: impl Iterator<Item = I>,
    make: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut ready = Vec::new();
    loop {
        let mut next: Vec<I> = inputs.by_ref().take(AT_ONCE).collect();
        let mut take_ready = || ready.drain(..).try_for_each(&mut take);
        if next.len() <= 1 {
            // A small input never wakes another thread.
            take_ready()?;
            return next.pop().map_or(Ok(()), |last| take(make(last)));
        }
        let (taken, made) = rayon::join(take_ready, || next.into_par_iter().with_max_len(1).map(&make).collect());
        ready = taken.map(|()| made)?;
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
