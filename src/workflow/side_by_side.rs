//! Slow work for several stacks at once.

use std::num::NonZero;
use std::thread;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::Say;

/// A plan mostly waits for the network, so a small machine runs this many too.
const FEWEST_AT_ONCE: usize = 4;

/// Told what the work for the stack at an index is doing, and `None` once that has ended.
pub type SayOfStack<'a> = &'a (dyn Fn(usize, Option<&str>) + Sync);

pub(super) fn for_stacks<T: Send>(stacks: &[usize], say: SayOfStack, work: impl Fn(usize, Say) -> T + Sync) -> Vec<T> {
    stacks.iter().for_each(|&stack| say(stack, Some("Waiting for its turn")));
    let of_stack = |&stack: &usize| {
        say(stack, Some("Planning"));
        let result = work(stack, &|step| say(stack, Some(step)));
        say(stack, None);
        result
    };
    map(stacks, of_stack)
}

/// It has threads of its own, as a search on the screen needs the shared ones meanwhile.
pub(super) fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get).max(FEWEST_AT_ONCE);
    // The work's own parallel steps use these threads too, so a few items do not get fewer.
    let pool = (!items.is_empty()).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
    match pool {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}
