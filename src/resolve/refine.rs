//! From independent to pure: a change of basis within a model's span, and the model that it gives.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::bands::Bands;
use super::fluorophores::as_products;
use super::reach::reach;
use super::search::Search;
use super::span::{Span, sizes};
use crate::criteria::residuals::links;
use crate::data::Mixtures;
use crate::ica::model::standardise_rows;
use crate::ica::{Decomposition, project};
use crate::numerics::error::require;
use crate::numerics::linalg::{inverse, product};
use crate::numerics::statistics::largest;
use crate::numerics::{Context, Error, Result};

/// The thresholds of [`refine`]. A smear is the rise of the bands' loss, per source.
#[derive(Clone, Debug)]
pub struct RefineLimits {
    /// A search ends where every gradient is under this,
    pub tolerance: f64,
    /// or where several steps gain less than this per source.
    pub stall: f64,
    /// Tolerated negative amounts in each stage of the search by bands, as a share of the mean.
    pub band_stages: Vec<f64>,
    /// The same for the search by volume.
    pub volume_stages: Vec<f64>,
    /// The same for a spectrum, as a share of its root mean square, relative to that of an amount.
    pub source_tolerance: f64,
    /// The most by which the last stage widens the tightest fit.
    pub widest_margin: f64,
    /// The weight of the bands in the search by volume.
    pub bands_in_volume: f64,
    /// The tightest basis may smear the bands this many times as much as non-negativity did,
    pub smear_per_conflict: f64,
    /// and this much more for each sample per source,
    pub smear_per_sample: f64,
    /// up to this.
    pub most_smear: f64,
    /// The curvature of the bands' loss that overlapping bands reach too.
    pub chance_sharpness: f64,
    /// Twice the rise of that loss up to which another spectrum fits as well.
    pub band_doubt: f64,
    /// A source of an EEM that obeys this well is taken for a fluorophore.
    pub nearly_a_product: f64,
    /// A constraint may raise the residuals by this factor,
    pub worse_by_factor: f64,
    /// and by this share of the data.
    pub worse_by_share: f64,
}

/// What is known besides the data.
#[derive(Clone, Copy, Debug)]
pub struct Knowledge<'a> {
    /// Per variable, the weight under which the model's noise is even.
    pub weights: ArrayView1<'a, f64>,
    /// Per pair of neighbouring variables, whether no gap lies between them.
    pub adjacent: Option<&'a [bool]>,
    /// Spectra that are among the sources, one per row. There may be none.
    pub spectra: ArrayView2<'a, f64>,
    /// For EEMs, as in [`fluorophores`](super::fluorophores()).
    pub cells: Option<ArrayView2<'a, usize>>,
}

/// A model that is as non-negative as the data allow.
#[derive(Clone, Debug)]
pub struct Refinement {
    /// Its `unmixing` acts on the basis. Its `converged` and `iterations` are the refinement's.
    pub model: Decomposition,
    /// Whether it rests on samples that lack a source, and not on bands alone.
    pub is_tightest: bool,
    /// Whether the spectra could be clipped at zero.
    pub spectra_held: bool,
    /// Whether the amounts could be kept non-negative.
    pub amounts_held: bool,
    /// At (i, j), the multiple of source j that could be added to source i.
    pub added: Array2<f64>,
    /// And that could be subtracted from it.
    pub subtracted: Array2<f64>,
    /// The share of each source's variance that is noise.
    pub noise_shares: Array1<f64>,
    /// The share of the fitted mixtures' size that lies below zero.
    pub negative_share: f64,
}

/// Refines the model `mixing · basis` of these mixtures, which carry the variables' weights. Its
/// residuals have the root mean square `noise`.
///
/// # Errors
/// If the shapes do not match, or the model is singular.
pub fn refine(
    mixtures: &Mixtures,
    mixing: ArrayView2<f64>,
    basis: ArrayView2<f64>,
    noise: f64,
    knowledge: Knowledge,
    limits: &RefineLimits,
    context: Context,
) -> Result<Refinement> {
    let (order, columns) = basis.dim();
    require(order > 0 && mixing.ncols() == order, "mixing needs one column per source")?;
    let widths = [mixtures.columns(), knowledge.weights.len(), knowledge.spectra.ncols()];
    require(widths == [columns; 3], "give the basis, weights and spectra on the data's variables")?;
    require(knowledge.spectra.nrows() <= order, "give no more known spectra than sources")?;
    context.require_memory(4 * (mixing.len() + basis.len()))?;

    let basis = basis.as_standard_layout();
    let weighted = &basis * &knowledge.weights;
    let span = Span::new(mixing, weighted.view(), noise)?;
    let links = links(knowledge.adjacent, columns)?;
    let bands = Bands::new(basis.view(), knowledge.weights, &links, &span.spectra.errors)?;
    let bands = bands.are_enough().then_some(&bands);
    let (start, known) = start_from(basis.view(), knowledge)?;
    let search = Search { span: &span, bands, known: &known, limits, context };
    let (mut found, is_tightest) = search.solve(start)?;
    if let Some(cells) = knowledge.cells {
        found.matrix =
            as_products(found.matrix, basis.view(), cells, &known, limits.nearly_a_product)?;
    }

    let size = (product(mixing.t(), mixing) * &span.mean_squares).sum() / mixing.nrows() as f64;
    let allowed = limits.worse_by_factor * noise + limits.worse_by_share * size.sqrt();
    let (mut model, [spectra_held, amounts_held]) =
        constrained(mixtures, found.matrix.view(), basis.view(), allowed, context)?;
    (model.converged, model.iterations) = (found.converged, found.iterations);
    let [mut added, mut subtracted] = reach(model.unmixing.view(), &span, bands, limits)?;
    // The sources have been ranked since, and each is still a multiple of one found.
    let origins = product(model.unmixing.view(), inverse(found.matrix.view())?.view()).abs();
    for (row, origin) in origins.rows().into_iter().enumerate() {
        if known.iter().any(|&source| origin[source] > 0.5 * origin.sum()) {
            added.row_mut(row).fill(0.0);
            subtracted.row_mut(row).fill(0.0);
        }
    }
    // Where a variable has no weight, it does not vary.
    let loudness =
        knowledge.weights.mapv(|weight| if weight > 0.0 { weight.powi(-2) } else { 0.0 });
    let noise_shares = sizes(model.unmixing.view(), &span.spectra.errors)
        .mapv(|size| (size * size * loudness.sum() / columns as f64).min(1.0));
    let negative_share = span.negative_share;
    Ok(Refinement {
        model,
        is_tightest,
        spectra_held,
        amounts_held,
        added,
        subtracted,
        noise_shares,
        negative_share,
    })
}

/// The identity, in which each known spectrum has replaced the source most like it; and those rows.
fn start_from(basis: ArrayView2<f64>, knowledge: Knowledge) -> Result<(Array2<f64>, Vec<usize>)> {
    let (mut start, mut known) = (Array2::eye(basis.nrows()), Vec::new());
    if knowledge.spectra.is_empty() {
        return Ok((start, known));
    }
    // A known spectrum may have been measured on another baseline.
    let level = knowledge.weights.pow2() / knowledge.weights.pow2().sum();
    let centred = (&basis - &basis.dot(&level).insert_axis(Axis(1))) * knowledge.weights;
    let solver = inverse(product(centred.view(), centred.t()).view())?;
    for spectrum in knowledge.spectra.rows() {
        let coefficients = solver.dot(&centred.dot(&(&spectrum * &knowledge.weights)));
        let coefficients = &coefficients / largest(&coefficients);
        let parts = coefficients.dot(&inverse(start.view())?).abs();
        let open = (0..parts.len()).filter(|row| !known.contains(row));
        let row = open.max_by(|a, b| parts[*a].total_cmp(&parts[*b])).expect("a source is open");
        require(
            parts[row] > f64::EPSILON.sqrt(),
            "the known spectra are copies or mixtures of each other: leave one out",
        )?;
        start.row_mut(row).assign(&coefficients);
        known.push(row);
    }
    Ok((start, known))
}

/// The model with the most constraints whose residuals stay within `allowed`, and whether its
/// spectra and its amounts are constrained. With neither, it fits as the given model did.
fn constrained(
    mixtures: &Mixtures,
    transform: ArrayView2<f64>,
    basis: ArrayView2<f64>,
    allowed: f64,
    context: Context,
) -> Result<(Decomposition, [bool; 2])> {
    let attempt = |[clips, amounts]: [bool; 2]| {
        let mut sources = product(transform, basis);
        if clips {
            sources.mapv_inplace(|value| value.max(0.0));
        }
        let sizes = standardise_rows(&mut sources).ok_or_else(|| {
            Error::Argument("a component is constant: refine a model with fewer".into())
        })?;
        let fit = project(mixtures, sources.view(), amounts, context)?;
        let is_present = |column: ArrayView1<f64>| column.iter().any(|amount| *amount != 0.0);
        require(
            fit.proportions.columns().into_iter().all(is_present),
            "a component is in no sample",
        )?;
        let model = Decomposition {
            sources,
            mixing: fit.proportions,
            unmixing: &transform / &sizes.insert_axis(Axis(1)),
            offsets: fit.offsets,
            explained: Array1::zeros(0),
            converged: true,
            iterations: 0,
            noise: 0.0,
        };
        Ok(model.ranked(fit.misfit.view(), Array1::ones(mixtures.rows()).view()))
    };
    for held in [[true, true], [false, true], [true, false]] {
        context.check()?;
        let found: Result<Decomposition> = attempt(held);
        if let Some(model) = found.ok().filter(|model| model.noise <= allowed) {
            return Ok((model, held));
        }
    }
    Ok((attempt([false; 2])?, [false; 2]))
}
