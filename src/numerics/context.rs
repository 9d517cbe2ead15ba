//! How work is spread over threads, and how it is stopped.
//!
//! Work is always cut by the shape of the problem and summed in index order, so that results are
//! the same to the last bit on any number of threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::numerics::{Error, Result};

/// Enough pieces to fill a large machine; more would only add merging.
const MOST_PIECES: usize = 256;

/// Where a computation runs, and whether it should go on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    parallel: bool,
    should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Context<'a> {
    /// Runs on the current rayon pool.
    pub const PARALLEL: Self = Self { parallel: true, should_stop: &|| false };

    /// Runs on the calling thread alone.
    pub const SERIAL: Self = Self { parallel: false, should_stop: &|| false };

    /// Polls `should_stop` between steps, and ends with [`Error::Interrupted`] once it is true.
    pub fn stopping_when(self, should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { should_stop, ..self }
    }

    pub(crate) fn parallel_if(self, worthwhile: bool) -> Self {
        Self { parallel: self.parallel && worthwhile, ..self }
    }

    pub(crate) fn threads(self) -> usize {
        if self.parallel { rayon::current_num_threads() } else { 1 }
    }

    pub(crate) fn check(self) -> Result<()> {
        if (self.should_stop)() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Applies `work` to each item. Of several errors, the first in item order is returned.
    pub(crate) fn map<I: Send, T: Send>(
        self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let items: Vec<I> = items.into_iter().collect();
        let checked = |item| self.check().and_then(|()| work(item));
        if self.parallel && items.len() > 1 {
            let results: Vec<_> = items.into_par_iter().with_max_len(1).map(checked).collect();
            results.into_iter().collect()
        } else {
            items.into_iter().map(checked).collect()
        }
    }

    /// Halves `0..len` into pieces of at least `grain`, and merges their results pairwise.
    pub(crate) fn reduce<T: Send>(
        self,
        len: usize,
        grain: usize,
        piece: impl Fn(Range<usize>) -> Result<T> + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<T> {
        self.halve(0..len, grain.max(len / MOST_PIECES).max(1), &piece, &merge)
    }

    fn halve<T: Send>(
        self,
        range: Range<usize>,
        grain: usize,
        piece: &(impl Fn(Range<usize>) -> Result<T> + Sync),
        merge: &(impl Fn(&mut T, T) + Sync),
    ) -> Result<T> {
        if range.len() < 2 * grain {
            self.check()?;
            return piece(range);
        }
        let middle = range.start + range.len() / 2;
        let left = || self.halve(range.start..middle, grain, piece, merge);
        let right = || self.halve(middle..range.end, grain, piece, merge);
        let (left, right) =
            if self.parallel { rayon::join(left, right) } else { (left(), right()) };
        let mut total = left?;
        merge(&mut total, right?);
        Ok(total)
    }
}

/// Consecutive parts of `range`, none longer than `width`.
pub(crate) fn spans(range: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(width).map(move |start| start..end.min(start + width))
}
