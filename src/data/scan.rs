//! The one pass that checks the data, and finds their scale and row means.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{ArrayView2, Axis, s};

use crate::data::mixtures::{STRETCH, Scan, weight};
use crate::data::{Adjustments, Mixtures, Values};
use crate::numerics::context::spans;
use crate::numerics::linalg::row_of;
use crate::numerics::simd::{LANES, total, vectorized};
use crate::numerics::{Context, Error, Result};

/// Rows that are read together. Fortran order needs whole cache lines of them.
const BAND: usize = 16;

impl Mixtures<'_> {
    /// Scans data that are still seen unscaled and uncentred.
    pub(crate) fn measure(&self, context: Context) -> Result<Scan> {
        let (mut sums, largest) = self.row_sums(context)?;
        let mut summed_at = 1.0;
        let exponent = if largest > 0.0 { largest.log2().ceil() } else { 0.0 };
        let scale = 2f64.powi(-exponent.clamp(-1000.0, 1000.0) as i32);
        if sums.iter().any(|sum| !sum.is_finite()) {
            // Either a value is not finite or a sum overflowed, and scaling tells which.
            let mut scaled = self.clone();
            Arc::make_mut(&mut scaled.scan).scale = scale;
            (sums, summed_at) = (scaled.row_sums(context)?.0, scale);
        }
        if let Some(row) = sums.iter().position(|sum| !sum.is_finite()) {
            let mut buffer = Vec::new();
            self.load(row..row + 1, 0..self.columns(), &mut buffer);
            let column = buffer.iter().position(|v| !v.is_finite()).unwrap_or(0);
            let value = buffer[column];
            return Err(Error::NotFinite { row, column, value });
        }
        let Adjustments { variable_weights, row_weights, .. } = &self.scan.adjustments;
        let count =
            variable_weights.as_ref().map_or(self.columns() as f64, |weights| weights.iter().sum());
        let mean =
            |(row, sum): (usize, f64)| sum * (scale / summed_at) / count / weight(row_weights, row);
        let means = sums.into_iter().enumerate().map(mean).collect();
        Ok(Scan { scale, means, ..Scan::clone(&self.scan) })
    }

    /// The sum of each row, and the largest magnitude of all.
    fn row_sums(&self, context: Context) -> Result<(Vec<f64>, f64)> {
        let columns = self.columns();
        let as_stored = self.scale() == 1.0 && !self.scan.adjustments.changes_values();
        let piece = |rows: Range<usize>| {
            let (mut sums, mut largest, mut buffer) = (vec![0.0; rows.len()], 0.0, Vec::new());
            match self.values {
                Values::F64(view) if as_stored && view.stride_of(Axis(1)) == 1 => {
                    add_rows(view.slice(s![rows, ..]), &mut sums, &mut largest)
                }
                Values::F32(view) if as_stored && view.stride_of(Axis(1)) == 1 => {
                    add_rows(view.slice(s![rows, ..]), &mut sums, &mut largest)
                }
                _ => {
                    for (band, sums) in spans(rows, BAND).zip(sums.chunks_mut(BAND)) {
                        for stretch in spans(0..columns, STRETCH) {
                            add_rows(
                                self.load(band.clone(), stretch, &mut buffer),
                                sums,
                                &mut largest,
                            );
                        }
                    }
                }
            }
            Ok((sums, largest.min(f64::MAX)))
        };
        let grain = ((1 << 17) / columns).max(if columns < 1 << 17 { BAND } else { 2 });
        context.reduce(self.rows(), grain, piece, |total, (sums, largest)| {
            total.0.extend(sums);
            total.1 = largest.max(total.1);
        })
    }
}

/// Adds each row to its sum, stretch by stretch, so that every layout rounds alike.
fn add_rows<T: Copy + Into<f64>>(rows: ArrayView2<T>, sums: &mut [f64], largest: &mut f64) {
    let larger = |most: f64, value: f64| if value.abs() > most { value.abs() } else { most };
    vectorized!({
        let mut most = [*largest; LANES];
        for (index, sum) in sums.iter_mut().enumerate() {
            for stretch in row_of(rows, index).chunks(STRETCH) {
                let ((groups, rest), mut lanes) = (stretch.as_chunks::<LANES>(), [0.0; LANES]);
                for group in groups {
                    for lane in 0..LANES {
                        lanes[lane] += group[lane].into();
                        most[lane] = larger(most[lane], group[lane].into());
                    }
                }
                *largest = rest.iter().fold(*largest, |most, &value| larger(most, value.into()));
                *sum += rest.iter().fold(total(lanes), |sum, &value| sum + value.into());
            }
        }
        *largest = std::hint::black_box(most).into_iter().fold(*largest, larger);
    });
}
