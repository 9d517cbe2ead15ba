//! Runs a job without the GIL, on a pool of our own, and lets Ctrl-C stop it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Context;

const POLL: Duration = Duration::from_millis(50);

/// Pools by process and size. A forked child inherits its parent's, but not their threads.
///
/// Locked only with the GIL held, as `fork` is, so that a child never inherits it locked.
static POOLS: Mutex<Vec<(u32, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

fn pool(_: Python, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let process = std::process::id();
    let mut pools = POOLS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let ours = |(owner, pool): &&(u32, Arc<ThreadPool>)| {
        *owner == process && pool.current_num_threads() == threads
    };
    if let Some((_, pool)) = pools.iter().find(ours) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        PyMemoryError::new_err(format!(
            "could not start {threads} threads ({error}): lower threads=, or raise the memory limit"
        ))
    })?;
    let pool = Arc::new(pool);
    pools.push((process, pool.clone()));
    Ok(pool)
}

/// Runs `job` on `threads` threads. One thread means the caller's own.
pub(super) fn run<T: Send>(
    py: Python,
    threads: usize,
    job: impl FnOnce(Context) -> crate::Result<T> + Send,
) -> PyResult<T> {
    let signal = OnceLock::new();
    // Python only runs signal handlers on the main thread, so the caller has to do the asking.
    let signalled = || {
        let outcome = Python::attach(|py| py.check_signals());
        outcome.map_err(|error| signal.set(error)).is_err()
    };
    let stop = AtomicBool::new(false);
    let result = if threads <= 1 {
        let asked = Mutex::new(Instant::now());
        let should_stop = || {
            if let Ok(mut asked) = asked.try_lock()
                && asked.elapsed() > POLL
            {
                stop.fetch_or(signalled(), Relaxed);
                *asked = Instant::now();
            }
            stop.load(Relaxed)
        };
        py.detach(|| job(Context::SERIAL.stopping_when(&should_stop)))
    } else {
        let pool = pool(py, threads)?;
        let should_stop = || stop.load(Relaxed);
        py.detach(|| {
            let (sender, receiver) = mpsc::channel();
            pool.in_place_scope(|scope| {
                let context = Context::PARALLEL.stopping_when(&should_stop);
                scope.spawn(move |_| drop(sender.send(job(context))));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Ok(result) => break result,
                        Err(mpsc::RecvTimeoutError::Timeout) => stop.fetch_or(signalled(), Relaxed),
                        // The job panicked, and the scope is about to pass that on.
                        Err(_) => break Err(crate::Error::Interrupted),
                    };
                }
            })
        })
    };
    signal.into_inner().map_or_else(|| Ok(result?), Err)
}
