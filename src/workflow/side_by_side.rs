//! Slow work for several stacks at once.

use std::num::NonZero;
use std::sync::LazyLock;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Say;

/// A plan mostly waits for the network, so a small machine runs this many too.
const FEWEST_AT_ONCE: usize = 4;

/// A callback that gets a stack's index and its present step, or `None` once its work has ended.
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

/// All such work shares these threads, which limits the plans that run at once. A search on the screen needs the others.
pub(super) fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).max(FEWEST_AT_ONCE);
        ThreadPoolBuilder::new().num_threads(threads).build().ok()
    });
    if items.is_empty() {
        return Vec::new();
    }
    match &*POOL {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}
