//! Whitening by principal components, with rank detection.

use std::sync::{Arc, MutexGuard, PoisonError};

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::data::Mixtures;
use crate::numerics::eigen::{FULL_DECOMPOSITION, leading_eigen};
use crate::numerics::error::require;
use crate::numerics::linalg::{cholesky, inner_products, product, transform_rows};
use crate::numerics::{Context, Error, Result};

/// A Gram matrix squares the condition number. Eigenvalues this far below its largest have lost
/// too many digits, and are taken from the Gram matrix of what the larger ones leave.
const RESOLVED: f64 = 1e-10;
/// Above this ratio of eigenvalues, one projection is white to about eleven digits.
const WELL_CONDITIONED: f64 = 1e-5;

/// The error of a Gram matrix and its eigenvectors, relative to its largest eigenvalue.
const LEAK: f64 = 16.0 * f64::EPSILON;

/// The leading principal components, each with mean 0 and variance 1.
///
/// Whitening is nested: the first n components are the whitening of order n.
#[derive(Clone)]
pub struct Whitening {
    /// k x p.
    pub(crate) components: Array2<f64>,
    /// k x m: `components = whitener · X`, for the scaled and centred X.
    pub(crate) whitener: Array2<f64>,
    /// k x m: `X = loadingsᵀ · components + residuals`.
    pub(crate) loadings: Array2<f64>,
    /// The variance of the scaled rows, summed.
    pub(crate) total_variance: f64,
}

/// A [`Whitening`] in the caller's units.
#[derive(Clone, Debug)]
pub struct Whitened {
    /// k x p: `whitener` times the data with each row centred.
    pub components: Array2<f64>,
    /// k x m.
    pub whitener: Array2<f64>,
    /// The share of the data's variance that each component explains.
    pub explained: Array1<f64>,
}

impl Whitening {
    /// This whitening of `mixtures`, in their units.
    pub fn in_units_of(self, mixtures: &Mixtures) -> Whitened {
        let explained = self.explained();
        Whitened {
            components: self.components,
            whitener: self.whitener * mixtures.scale(),
            explained,
        }
    }

    /// Whitens to exactly `order` components.
    ///
    /// # Errors
    /// If the data are constant, or their rank is below `order`.
    pub fn new(mixtures: &Mixtures, order: usize, context: Context) -> Result<Self> {
        let whitening = Self::at_most(mixtures, order, context)?;
        match whitening.order() {
            rank if rank < order => Err(Error::AboveRank { requested: order, rank }),
            _ => Ok(whitening),
        }
    }

    /// Whitens to `order` components, or to the rank of the data if that is lower.
    ///
    /// # Errors
    /// If `order` is 0, or the data are constant.
    pub fn at_most(mixtures: &Mixtures, order: usize, context: Context) -> Result<Self> {
        let whitening = Self::up_to(mixtures, order, context)?;
        if whitening.order() == 0 { Err(Error::Constant) } else { Ok(whitening) }
    }

    /// As [`Self::at_most`], but constant data give no components.
    pub(crate) fn up_to(mixtures: &Mixtures, order: usize, context: Context) -> Result<Self> {
        match mixtures.kept_whitening(order) {
            Some(whitening) => {
                context.require_memory(mixtures.components_memory(order))?;
                Ok(whitening.leading(order))
            }
            None => Self::computed(mixtures, order, context),
        }
    }

    /// As [`Self::at_most`]. The mixtures keep it, and it serves every lower order from then on.
    ///
    /// # Errors
    /// As [`Self::at_most`].
    pub fn shared(mixtures: &Mixtures, order: usize, context: Context) -> Result<Arc<Self>> {
        match mixtures.kept_whitening(order) {
            Some(whitening) if whitening.order() <= order => return Ok(whitening),
            Some(_) => return Ok(Arc::new(Self::at_most(mixtures, order, context)?)),
            None => {}
        }
        let whitening = Arc::new(Self::at_most(mixtures, order, context)?);
        if let Some(mut kept) = mixtures.kept() {
            kept.whitening = Some((order, whitening.clone()));
        }
        Ok(whitening)
    }

    fn leading(&self, order: usize) -> Self {
        let rows = s![..order.min(self.order()), ..];
        Self {
            components: self.components.slice(rows).to_owned(),
            whitener: self.whitener.slice(rows).to_owned(),
            loadings: self.loadings.slice(rows).to_owned(),
            total_variance: self.total_variance,
        }
    }

    fn computed(mixtures: &Mixtures, order: usize, context: Context) -> Result<Self> {
        let gram = mixtures.gram(context)?;
        let (values, mut vectors) = principal_axes(mixtures, gram.view(), order, context)?;
        context.require_memory(mixtures.components_memory(values.len()))?;
        let count = mixtures.columns() as f64;
        let deviations = values.mapv(|value| (value / count).sqrt()).insert_axis(Axis(1));
        let exact = values.last().is_none_or(|last| *last > WELL_CONDITIONED * values[0]);

        let mut axes = if mixtures.is_wide() {
            vectors.clone()
        } else {
            let mut axes = mixtures.combine_columns(vectors.view(), context)?;
            axes /= &(&deviations * count.sqrt());
            if !exact {
                orthonormalise(&mut axes, 1.0, context)?;
            }
            axes
        };
        // scikit-learn's signs, so that a starting matrix means the same there and here.
        for (mut axis, mut vector) in axes.rows_mut().into_iter().zip(vectors.rows_mut()) {
            let sign = 1f64.copysign(axis[0]);
            axis *= sign;
            vector *= sign;
        }
        let (mut whitener, mut loadings) = (&axes / &deviations, axes * &deviations);
        let mut components = if exact && !mixtures.is_wide() {
            vectors * count.sqrt()
        } else {
            mixtures.combine_rows(whitener.view(), context)?
        };
        if !exact {
            let (factor, inverse) = orthonormalise(&mut components, count, context)?;
            whitener = product(inverse.view(), whitener.view());
            loadings = product(factor.t(), loadings.view());
        }
        let total_variance = gram.diag().sum() / count;
        Ok(Self { components, whitener, loadings, total_variance })
    }

    /// The components of [`Self::up_to`] alone, which for tall data saves a pass over them.
    pub(crate) fn components_up_to(
        mixtures: &Mixtures,
        order: usize,
        context: Context,
    ) -> Result<Array2<f64>> {
        if mixtures.is_wide() {
            return Ok(Self::up_to(mixtures, order, context)?.components);
        }
        let (_, vectors) =
            principal_axes(mixtures, mixtures.gram(context)?.view(), order, context)?;
        Ok(vectors * (mixtures.columns() as f64).sqrt())
    }

    pub(crate) fn require_of(&self, mixtures: &Mixtures) -> Result<()> {
        let shape = (self.loadings.ncols(), self.components.ncols());
        require(
            shape == (mixtures.rows(), mixtures.columns()),
            "the whitening belongs to other data",
        )
    }

    /// The number of components.
    pub fn order(&self) -> usize {
        self.components.nrows()
    }

    /// The whitened data, one component per row.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.components.view()
    }

    /// The share of the data's variance that each component explains.
    pub fn explained(&self) -> Array1<f64> {
        let share = |row: ndarray::ArrayView1<f64>| row.dot(&row) / self.total_variance;
        self.loadings.rows().into_iter().map(share).collect()
    }
}

/// Eigenvalues in descending order, and their eigenvectors as rows.
type Axes = (Array1<f64>, Array2<f64>);

/// What has been computed for all rows, each with the order that was asked for.
#[derive(Default)]
pub(crate) struct KeptWhitening {
    axes: Option<(usize, Arc<Axes>)>,
    whitening: Option<(usize, Arc<Whitening>)>,
}

impl Mixtures<'_> {
    /// The rank of the centred rows, or `limit` if that is lower.
    ///
    /// # Errors
    /// If `limit` is 0, or the data are constant.
    pub fn rank(&self, limit: usize, context: Context) -> Result<usize> {
        match principal_axes(self, self.gram(context)?.view(), limit, context)?.0.len() {
            0 => Err(Error::Constant),
            rank => Ok(rank),
        }
    }

    fn kept_whitening(&self, order: usize) -> Option<Arc<Whitening>> {
        let (depth, whitening) = self.kept()?.whitening.clone()?;
        (1..=depth).contains(&order).then_some(whitening)
    }

    fn kept(&self) -> Option<MutexGuard<'_, KeptWhitening>> {
        self.whole.then(|| self.scan.whitening.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The numbers that a whitening holds, with the copies made on the way.
    fn components_memory(&self, order: usize) -> usize {
        order * (self.columns() + 4 * self.rows())
    }

    /// The same with its Gram matrix and eigenvectors, for whoever runs several at once.
    pub(crate) fn whitening_memory(&self, order: usize, context: Context) -> usize {
        let eigenvectors = FULL_DECOMPOSITION * self.short_side().pow(2);
        self.gram_memory(context) + eigenvectors + self.components_memory(order)
    }
}

/// Up to `order` eigenpairs of the Gram matrix that stand above the data's rounding.
pub(crate) fn principal_axes(
    mixtures: &Mixtures,
    gram: ArrayView2<f64>,
    order: usize,
    context: Context,
) -> Result<Axes> {
    require(order > 0, "the number of components must be at least 1")?;
    let kept = mixtures.kept().and_then(|kept| kept.axes.clone());
    let axes = match kept.filter(|(depth, _)| order <= *depth) {
        Some((_, axes)) => axes,
        None => {
            let axes = Arc::new(axes_above_rounding(mixtures, gram, order, context)?);
            if let Some(mut kept) = mixtures.kept() {
                kept.axes = Some((order, axes.clone()));
            }
            axes
        }
    };
    let count = order.min(axes.0.len());
    Ok((axes.0.slice(s![..count]).to_owned(), axes.1.slice(s![..count, ..]).to_owned()))
}

fn axes_above_rounding(
    mixtures: &Mixtures,
    gram: ArrayView2<f64>,
    order: usize,
    context: Context,
) -> Result<Axes> {
    let order = order.min(mixtures.rows()).min(mixtures.columns() - 1);
    let mut floor = mixtures.rounding_level(gram.diag().sum()).powi(2);
    let (mut values, mut vectors) = (Vec::<f64>::new(), Array2::zeros((0, gram.nrows())));
    let mut gram = ndarray::CowArray::from(gram);
    while gram.diag().sum() > floor {
        let (found, axes) = leading_eigen(gram.view(), order - values.len(), context)?;
        let unresolved = RESOLVED * found[0];
        let kept = found.iter().take_while(|&&v| v > floor.max(unresolved)).count();
        let later_stage = !values.is_empty();
        values.extend(found.iter().take(kept));
        let kept_axes = axes.slice(s![..kept, ..]);
        vectors.append(Axis(0), kept_axes).expect("equal widths");
        if later_stage {
            orthonormalise(&mut vectors, 1.0, context)?;
        }
        if let Some(weakest) = values.last() {
            // An axis of eigenvalue λ is off by about ε λ₁ / λ, so that removing it leaves a trace
            // of the data behind. Where nothing else is left, that trace must not pass for rank.
            floor = floor.max((LEAK * values[0]).powi(2) / weakest);
        }
        if values.len() == order || unresolved <= floor {
            break;
        }
        gram = mixtures.gram_without(Some(vectors.view()), context)?.into();
    }
    Ok((values.into(), vectors))
}

/// Makes nearly orthogonal rows exactly so, with squared norm `squares`, keeping them nested.
/// Returns the triangular matrices that undo and that apply the change.
fn orthonormalise(
    rows: &mut Array2<f64>,
    squares: f64,
    context: Context,
) -> Result<(Array2<f64>, Array2<f64>)> {
    let overlap = inner_products(rows.view(), rows.view(), context)? / squares;
    let (factor, inverse) = cholesky(overlap.view()).ok_or(Error::Numerical("whitening"))?;
    transform_rows(rows, inverse.view(), context)?;
    Ok((factor, inverse))
}
