//! Work on several threads, with results that do not depend on how many.

use std::sync::{Mutex, PoisonError};

use crate::base::limits::STACK;

/// The result of `work` for each of `items`, in order.
///
/// Z3's answers depend on what it has seen, and each thread has its own Z3. So the items are cut into batches
/// by their number alone, and each batch gets a new thread.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let batches = Mutex::new(items.chunks(items.len().div_ceil(6).min(50)).enumerate());
    let on_own_thread = |batch: &[T]| {
        let all = || batch.iter().map(&work).collect::<Vec<_>>();
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, all) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => all(),
            }
        })
    };
    let done = Mutex::new(std::collections::BTreeMap::new());
    let job = || {
        for (at, batch) in
            std::iter::from_fn(|| batches.lock().unwrap_or_else(PoisonError::into_inner).next())
        {
            let results = on_own_thread(batch);
            done.lock().unwrap_or_else(PoisonError::into_inner).insert(at, results);
        }
    };
    std::thread::scope(|scope| {
        // If a thread cannot be had, the others do its share.
        (1..jobs.min(items.len()))
            .for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, job)));
        job();
    });
    done.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().flatten().collect()
}
