//! Finds the change of basis T, by each kind of evidence, and lets the data choose.
//!
//! Spectra are T · basis, and amounts are T⁻ᵀ · amounts. Negative values are penalised rather than
//! forbidden, so that noise is tolerated.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::RefineLimits;
use super::bands::Bands;
use super::span::{Penalty, Span, sizes};
use crate::numerics::descent::{Evaluation, Minimum, minimise};
use crate::numerics::linalg::{inverse, log_determinant, product};
use crate::numerics::newton::minimise_by_newton;
use crate::numerics::{Context, Result};

/// The bands alone are first fitted blurred by these shares, which smooths false minima away.
const BLURS: [f64; 3] = [0.03, 1e-3, 0.0];
const STEPS: usize = 120;
/// An early stage only leads to the next, so it may end this many times as far from its minimum.
const EARLY: f64 = 5.0;
/// Negative values within this many deviations of the noise are not penalised.
const SLACK: f64 = 2.0;
/// A few points make the penalties stiff in a few directions, which only the whole Hessian sees.
/// Past this order, its solution costs more than it saves.
const MOST_FOR_NEWTON: usize = 16;
/// A source is scarce in a sample that has under this share of its mean amount.
const SCARCE: f64 = 0.5;
/// A curvature that holds a known spectrum still.
const RIGID: f64 = 1e12;

pub(super) struct Search<'a> {
    pub(super) span: &'a Span,
    pub(super) bands: Option<&'a Bands>,
    /// The rows of T that the user gave.
    pub(super) known: &'a [usize],
    pub(super) limits: &'a RefineLimits,
    pub(super) context: Context<'a>,
}

/// How much each kind of evidence counts, and how hard non-negativity is enforced.
#[derive(Clone, Copy)]
struct Stage {
    bands: f64,
    volume: f64,
    softness: f64,
    is_last: bool,
}

impl Search<'_> {
    /// The solution, and whether it rests on samples that lack a source.
    pub(super) fn solve(&self, start: Array2<f64>) -> Result<(Minimum, bool)> {
        let Some(bands) = self.bands else {
            return Ok((self.anneal(start, &self.limits.volume_stages, 0.0, 1.0)?, true));
        };
        let mut free = start;
        for blur in BLURS {
            let evaluate = |transform: &Array2<f64>| {
                self.context.check()?;
                Ok(self.held(bands.evaluate(transform.view(), blur), false))
            };
            let (tolerance, stall) = self.ends(blur == 0.0);
            free = minimise(free, tolerance, Some(stall), STEPS, evaluate)?.matrix;
        }
        let by_bands = self.anneal(free.clone(), &self.limits.band_stages, 1.0, 0.0)?;
        let (volume_stages, weight) = (&self.limits.volume_stages, self.limits.bands_in_volume);
        let by_volume = self.anneal(by_bands.matrix.clone(), volume_stages, weight, 1.0)?;

        // Without samples that lack a source, the tightest basis shrinks on to the mixtures, and
        // that smears the bands. Some smearing is in order if non-negativity has already
        // contradicted the bands, or if so many samples fix the faces.
        let (order, samples) = self.span.amounts.points.dim();
        let [free, banded, tight] = [&free, &by_bands.matrix, &by_volume.matrix].map(|transform| {
            let loss = bands.evaluate(transform.view(), 0.0).loss;
            (loss - log_determinant(transform.view())) / order as f64
        });
        let mut allowed = self.limits.smear_per_conflict * (banded - free);
        if self.each_is_scarce_somewhere(by_bands.matrix.view())? {
            allowed += self.limits.smear_per_sample * samples as f64 / order as f64;
        }
        let is_tight = tight - banded < allowed.min(self.limits.most_smear);
        Ok((if is_tight { by_volume } else { by_bands }, is_tight))
    }

    /// In a blend or a solution it is not, and then no number of samples fixes the faces.
    fn each_is_scarce_somewhere(&self, transform: ArrayView2<f64>) -> Result<bool> {
        let amounts = product(inverse(transform)?.t(), self.span.amounts.points.view());
        Ok(amounts.rows().into_iter().all(|row| {
            let usual = row.mean().unwrap_or(0.0);
            row.iter().any(|amount| *amount < SCARCE * usual)
        }))
    }

    fn anneal(
        &self,
        start: Array2<f64>,
        stages: &[f64],
        bands: f64,
        volume: f64,
    ) -> Result<Minimum> {
        let mut found = Minimum { matrix: start, converged: false, iterations: 0 };
        for (index, &softness) in stages.iter().enumerate() {
            let stage = Stage { bands, volume, softness, is_last: index + 1 == stages.len() };
            let next = self.descend(self.levelled(found.matrix)?, stage)?;
            found = Minimum { iterations: found.iterations + next.iterations, ..next };
        }
        Ok(found)
    }

    /// Scaled so that each source's amounts are about 1, and mostly positive.
    fn levelled(&self, transform: Array2<f64>) -> Result<Array2<f64>> {
        let amounts = product(inverse(transform.view())?.t(), self.span.amounts.points.view());
        let level =
            |row: ndarray::ArrayView1<f64>| row.abs().mean().unwrap_or(1.0).copysign(row.sum());
        Ok(transform * amounts.map_axis(Axis(1), level).insert_axis(Axis(1)))
    }

    fn descend(&self, start: Array2<f64>, stage: Stage) -> Result<Minimum> {
        let (Span { amounts, spectra, mean_squares, .. }, order) = (self.span, start.nrows());
        let dual = inverse(start.view())?.reversed_axes();
        let mut amount_slack = sizes(dual.view(), &amounts.errors);
        if stage.volume == 0.0 {
            amount_slack *= SLACK;
        } else if stage.is_last {
            let mixed = product(dual.view(), amounts.points.view());
            amount_slack -= &margins(mixed.view(), self.limits.widest_margin);
        }
        let spectrum_slack = SLACK * sizes(start.view(), &spectra.errors);
        let amount_softness = Array1::from_elem(order, stage.softness);
        let spectrum_softness =
            sizes(start.view(), mean_squares) * (self.limits.source_tolerance * stage.softness);
        let in_full = order <= MOST_FOR_NEWTON;
        let means = amounts.points.mean_axis(Axis(1)).expect("there are mixtures");

        let evaluate = |transform: &Array2<f64>| {
            self.context.check()?;
            let Ok(inverted) = inverse(transform.view()) else {
                let zeros = Array2::zeros(transform.dim());
                return Ok((Evaluation::plain(f64::INFINITY, zeros.clone(), zeros), None));
            };
            let mixed =
                amounts.penalty(inverted.t(), amount_slack.view(), amount_softness.view(), in_full);
            let pure = spectra.penalty(
                transform.view(),
                spectrum_slack.view(),
                spectrum_softness.view(),
                in_full,
            );
            // The mean amounts fix the scale of the volume: at its minimum each is about 1.
            let levels = inverted.t().dot(&means) * stage.volume;
            // `minimise` subtracts one log-determinant itself.
            let determinants = 1.0 + stage.volume - stage.bands;
            let mut sum = Evaluation::plain(
                pure.loss
                    + mixed.loss
                    + levels.sum()
                    + determinants * log_determinant(transform.view()),
                &pure.gradient - &mixed.gradient.t() - levels.insert_axis(Axis(1)),
                Array2::from_elem(transform.dim(), stage.volume),
            );
            sum.gradient.diag_mut().mapv_inplace(|entry| entry + determinants);
            if let Some(bands) = self.bands {
                let own = bands.evaluate(transform.view(), 0.0);
                sum.loss += stage.bands * own.loss;
                sum.gradient.scaled_add(stage.bands, &own.gradient);
                sum.curvature.scaled_add(stage.bands, &own.curvature);
            }
            Ok((self.held(sum, stage.volume == 0.0), Some([pure, mixed])))
        };
        let (tolerance, stall) = self.ends(stage.is_last);
        if in_full {
            let whole = |point: &Evaluation, penalties: &Option<[Penalty; 2]>| {
                let [pure, mixed] = penalties.as_ref().expect("only a finite point is accepted");
                hessian(&point.curvature, stage.bands, pure, mixed)
            };
            return minimise_by_newton(start, tolerance, stall, STEPS, evaluate, whole);
        }
        minimise(start, tolerance, Some(stall), STEPS, |transform| {
            let (mut point, penalties) = evaluate(transform)?;
            if let Some([pure, mixed]) = penalties {
                for ((i, j), entry) in point.curvature.indexed_iter_mut() {
                    *entry += pure.curvatures[i][[0, j]] + mixed.curvatures[j][[0, i]];
                }
            }
            Ok(point)
        })
    }

    /// The gradient, and the gain over several steps, under which a stage ends.
    fn ends(&self, is_last: bool) -> (f64, f64) {
        let (slack, order) = (if is_last { 1.0 } else { EARLY }, self.span.mean_squares.nrows());
        (slack * self.limits.tolerance, slack * self.limits.stall * order as f64)
    }

    /// Keeps the known spectra where they are and, if asked, every source's scale.
    fn held(&self, mut point: Evaluation, holds_scales: bool) -> Evaluation {
        for &row in self.known {
            for other in (0..point.gradient.ncols()).filter(|other| *other != row) {
                (point.gradient[[row, other]], point.curvature[[row, other]]) = (0.0, RIGID);
            }
        }
        if holds_scales {
            // The log-determinant's own gradient is 1.
            point.gradient.diag_mut().fill(1.0);
            point.curvature.diag_mut().fill(RIGID);
        }
        point
    }
}

/// Over the entries of a step: the spectra couple those in a row, the amounts those in a column,
/// and the bands, by their `weight`, each one with its mirror image.
fn hessian(
    diagonal: &Array2<f64>,
    weight: f64,
    spectra: &Penalty,
    amounts: &Penalty,
) -> Array2<f64> {
    let order = diagonal.nrows();
    let mut hessian = Array2::zeros((order * order, order * order));
    for ((i, j), entry) in diagonal.indexed_iter() {
        let own = i * order + j;
        hessian[[own, own]] += entry;
        if i != j {
            hessian[[own, j * order + i]] += weight;
        }
        for other in 0..order {
            hessian[[own, i * order + other]] += spectra.curvatures[i][[j, other]];
            hessian[[own, other * order + j]] += amounts.curvatures[j][[i, other]];
        }
    }
    hessian
}

/// How far the true faces probably lie outside the tightest ones.
///
/// A tight face rests on k − 1 mixtures, as the smallest of a sample rests on its lowest value. The
/// distance to the next k estimates the gap. It is 0 where many mixtures truly lack a source.
fn margins(amounts: ArrayView2<f64>, widest: f64) -> Array1<f64> {
    let (order, count) = amounts.dim();
    amounts.map_axis(Axis(1), |row| {
        if count < 4 * order {
            return 0.0;
        }
        row.to_vec().select_nth_unstable_by(2 * order - 1, f64::total_cmp).1.clamp(0.0, widest)
    })
}
