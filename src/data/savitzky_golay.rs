//! Savitzky-Golay smoothing and derivatives: a polynomial fitted around each point of the axis.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, Axis};

use crate::data::Mixtures;
use crate::data::filters::apply_taps;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::simd::{add_scaled, dot, vectorized};
use crate::numerics::{Context, Result};

/// Outputs whose taps are held at once.
const STRETCH: usize = 2048;

/// The filter's settings.
#[derive(Clone, Copy, Debug)]
pub struct SavitzkyGolay {
    /// An odd number of points.
    pub window: usize,
    /// Of the polynomial.
    pub degree: usize,
    /// Taken per unit of the axis. 0 only smooths.
    pub derivative: usize,
    /// A run counts as evenly spaced if no point is off by more than this share of a step.
    pub evenness: f64,
}

/// Some outputs of one run.
struct Stretch<'a> {
    run: Range<usize>,
    columns: Range<usize>,
    /// The spacing of the run, if it is even.
    step: Option<f64>,
    out: ArrayViewMut2<'a, f64>,
}

impl SavitzkyGolay {
    /// Filters each run of variables by itself. Near its ends, the first or last window is used.
    ///
    /// `lengths` are those of the consecutive runs, in each of which `positions` are monotonic.
    ///
    /// # Errors
    /// If the runs do not cover the variables, or one is shorter than the window.
    pub fn apply(
        &self,
        mixtures: &Mixtures,
        positions: &[f64],
        lengths: &[usize],
        context: Context,
    ) -> Result<Array2<f64>> {
        let (rows, columns, half) = (mixtures.rows(), mixtures.columns(), self.window / 2);
        let odd = self.window % 2 == 1 && self.window > self.degree.max(1);
        let covered = positions.len() == columns && lengths.iter().sum::<usize>() == columns;
        let fits = lengths.iter().all(|&length| length >= self.window);
        require(odd && covered && fits, "the window does not fit the degree or the runs")?;
        context.require_memory(rows * columns + context.threads() * STRETCH * self.window)?;

        let mut filtered = Array2::zeros((rows, columns));
        let (mut rest, mut stretches, mut start) = (filtered.view_mut(), Vec::new(), 0);
        for length in lengths {
            let run = start..start + length;
            let step = self.even_step(&positions[run.clone()]);
            let inside = spans(run.start + half..run.end - half, STRETCH);
            let (first, last) = (run.start..run.start + half, run.end - half..run.end);
            for columns in std::iter::once(first).chain(inside).chain([last]) {
                let (out, later) = rest.split_at(Axis(1), columns.len());
                stretches.push(Stretch { run: run.clone(), columns, step, out });
                rest = later;
            }
            start = run.end;
        }
        let means: Vec<f64> = mixtures.means().collect();
        context
            .map(stretches, |stretch| self.fill(stretch, mixtures, &means, positions, context))?;
        Ok(filtered)
    }

    fn even_step(&self, positions: &[f64]) -> Option<f64> {
        let step = (positions[positions.len() - 1] - positions[0]) / (positions.len() - 1) as f64;
        let off = |(index, at): (usize, &f64)| (at - positions[0] - step * index as f64).abs();
        let worst = positions.iter().enumerate().map(off).fold(0.0, f64::max);
        (worst <= self.evenness * step.abs()).then_some(step)
    }

    fn fill(
        &self,
        Stretch { run, columns, step, mut out }: Stretch,
        mixtures: &Mixtures,
        means: &[f64],
        positions: &[f64],
        context: Context,
    ) -> Result<()> {
        let (window, half) = (self.window, self.window / 2);
        let window_start =
            |column: usize| column.clamp(run.start + half, run.end - half - 1) - half;
        let read = window_start(columns.start)..window_start(columns.end - 1) + window;
        let taps_at = |column: usize| {
            let start = window_start(column);
            let points: Vec<f64> = match step {
                Some(step) => (0..window).map(|index| index as f64 * step).collect(),
                None => positions[start..start + window].to_vec(),
            };
            self.taps(&points, column - start)
        };
        let sliding = step.is_some() && read.len() == columns.len() + 2 * half;
        let distinct = if sliding { 1 } else { columns.len() };
        let taps: Vec<Vec<f64>> = columns.clone().take(distinct).map(taps_at).collect();
        let gains: Vec<f64> = taps.iter().map(|taps| taps.iter().sum()).collect();

        let (height, unit) = ((1 << 15) / read.len() + 1, 1.0 / mixtures.scale());
        let bands =
            spans(0..mixtures.rows(), height).zip(out.axis_chunks_iter_mut(Axis(0), height));
        context.map(bands, |(band, mut out)| {
            let mut input = Vec::new();
            for (row, out) in band.zip(out.rows_mut()) {
                let out = out.into_slice().expect("rows are contiguous");
                mixtures.load(row..row + 1, read.clone(), &mut input);
                if sliding {
                    apply_taps(&taps[0], &input, means[row], out);
                } else {
                    vectorized!(for (index, out) in out.iter_mut().enumerate() {
                        let values = &input[window_start(columns.start + index) - read.start..];
                        *out = gains[index] * means[row] + dot(&taps[index], values);
                    });
                }
                vectorized!(out.iter_mut().for_each(|value| *value *= unit));
            }
            Ok(())
        })?;
        Ok(())
    }

    /// The weights that give the fitted polynomial's derivative at one of its points.
    ///
    /// The polynomials that are orthogonal on the points follow a three-term recurrence, and so do
    /// their derivatives. That needs no matrix, and is stable at any degree.
    fn taps(&self, points: &[f64], at: usize) -> Vec<f64> {
        let width = points[points.len() - 1] - points[0];
        let x: Vec<f64> = points.iter().map(|point| (point - points[at]) / width).collect();
        // Each polynomial's values at the points, followed by its derivatives at x = 0.
        let (count, orders) = (x.len(), self.derivative + 1);
        let (mut previous, mut current) = (vec![0.0; count + orders], vec![0.0; count + orders]);
        current[..=count].fill(1.0);
        let mut taps = vec![0.0; count];
        for _ in 0..=self.degree {
            let norm = dot(&current[..count], &current).sqrt();
            current.iter_mut().for_each(|value| *value /= norm);
            add_scaled(&mut taps, current[count + self.derivative], &current);
            let mut next: Vec<f64> = x.iter().zip(&current).map(|(x, value)| x * value).collect();
            next.extend((0..orders).map(|order| order as f64 * current[count + order - 1]));
            for earlier in [&current, &previous] {
                let overlap = dot(&next[..count], earlier);
                add_scaled(&mut next, -overlap, earlier);
            }
            (previous, current) = (current, next);
        }
        taps.iter().map(|tap| tap / width.powi(self.derivative as i32)).collect()
    }
}
