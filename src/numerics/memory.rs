//! Asks for memory before a step needs it, because an allocation that fails aborts the process.

use crate::numerics::{Context, Error, Result};

/// For what no estimate counts: tiles, and the buffers of the matrix product.
const SPARE_BYTES_PER_THREAD: usize = 16 << 20;
/// Asking is a system call, which a step on fewer numbers than this would notice.
const WORTH_ASKING: usize = 1 << 17;

impl Context<'_> {
    /// Fails unless `numbers` more values of `f64` can be allocated. Nothing is touched or kept.
    pub(crate) fn require_memory(self, numbers: usize) -> Result<()> {
        if numbers < WORTH_ASKING {
            return Ok(());
        }
        let spare = self.threads() * SPARE_BYTES_PER_THREAD;
        let bytes = numbers.saturating_mul(size_of::<f64>()).saturating_add(spare);
        let mut trial = Vec::<u8>::new();
        let outcome = trial.try_reserve_exact(bytes);
        // The optimiser would otherwise drop an allocation that is never used.
        std::hint::black_box(&trial);
        outcome.map_err(|_| Error::OutOfMemory { bytes })
    }

    /// How many of `tasks` hold their memory at the same time.
    pub(crate) fn at_once(self, tasks: usize) -> usize {
        // A thread that waits for a subtask may start another task meanwhile.
        tasks.min(2 * self.threads() - 1)
    }
}
