//! The crate's public functions, as a Rust user calls them.

use jadeica::{
    ComparisonLimits, Context, Error, FastIca, Infomax, Jade, Mixtures, Result, Separation,
    Separator, Subspace, Whitening, WildLimits, compare_halves, decompose, ica_by_blocks, project,
    residual_profile, screen, subtract,
};
use ndarray::{Array2, Axis};

const PARALLEL: Context = Context::PARALLEL;
const COMPARISON: ComparisonLimits =
    ComparisonLimits { worth_separating: 0.5, shared: 0.8, survives: 0.3 };
const WILD: WildLimits = WildLimits {
    over_variable: 5.0,
    over_row: 15.0,
    shoulder: 0.2,
    most_per_row: 16,
    least_freedom: 0.05,
};

/// Three peaked sources, and 40 noisy mixtures of them.
fn simulated() -> (Array2<f64>, Array2<f64>) {
    let mut random = fastrand::Rng::with_seed(2);
    let mut uniform = |shape| Array2::from_shape_simple_fn(shape, || random.f64());
    let sources = uniform((3, 4000)).powi(10);
    let values = uniform((40, 3)).dot(&sources) + uniform((40, 4000)) * 0.01;
    (sources, values)
}

fn standardised(rows: &Array2<f64>) -> Array2<f64> {
    let centred = rows - &rows.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
    centred / rows.std_axis(Axis(1), 0.0).insert_axis(Axis(1))
}

fn halves() -> [Vec<usize>; 2] {
    [0, 1].map(|first| (first..40).step_by(2).collect())
}

#[test]
fn every_algorithm_recovers_the_sources_with_the_same_bits_on_any_threads() {
    let (sources, values) = simulated();
    let algorithms: [&dyn Separator; 3] = [&Jade, &FastIca::default(), &Infomax::default()];
    for algorithm in algorithms {
        let [model, serial] = [PARALLEL, Context::SERIAL].map(|context| {
            decompose(&Mixtures::new(values.view(), context).unwrap(), 3, algorithm, context)
                .unwrap()
        });
        assert!(model.converged);
        assert_eq!(model.sources, serial.sources);
        let between = standardised(&sources).dot(&standardised(&model.sources).t()).abs() / 4000.0;
        assert!(between.rows().into_iter().all(|row| row.iter().any(|r| *r > 0.995)));
    }
}

#[test]
fn projection_and_residuals_agree_with_the_model() {
    let values = simulated().1;
    let mixtures = Mixtures::new(values.view(), PARALLEL).unwrap();
    let model = decompose(&mixtures, 3, &Jade, PARALLEL).unwrap();
    let projection = project(&mixtures, model.sources.view(), false, PARALLEL).unwrap();
    assert!((projection.proportions - &model.mixing).abs().sum() < 1e-10);
    let left = subtract(
        values.view(),
        model.mixing.view(),
        model.sources.view(),
        model.offsets.view(),
        PARALLEL,
    )
    .unwrap();
    let whitening = Whitening::new(&mixtures, 4, PARALLEL).unwrap();
    let profile = residual_profile(&mixtures, &whitening, None, PARALLEL).unwrap();
    assert!((profile.ssr[3] / left.pow2().sum().sqrt() - 1.0).abs() < 1e-10);
}

#[test]
fn halves_agree_up_to_the_true_order_and_no_further() {
    let values = simulated().1;
    let mixtures = Mixtures::new(values.view(), PARALLEL).unwrap();
    let by_blocks = ica_by_blocks(&mixtures, &halves(), 4, &Jade, PARALLEL).unwrap();
    assert!(by_blocks[2].correlations[2] > 0.99 && by_blocks[3].correlations[3] < 0.2);
    let compared =
        compare_halves(&mixtures, &halves(), &vec![vec![]; 4], &Jade, &COMPARISON, PARALLEL)
            .unwrap();
    assert!(compared[2].agreement > 0.99 && compared[3].agreement < 0.2);
}

#[test]
fn a_cosmic_ray_is_found_with_the_value_under_it() {
    let mut values = simulated().1;
    let before = std::mem::replace(&mut values[[7, 123]], 50.0);
    let found =
        screen(&Mixtures::new(values.view(), PARALLEL).unwrap(), &halves(), 8, &WILD, PARALLEL)
            .unwrap();
    let [cell] = found.wild[..] else { panic!("{:?}", found.wild) };
    assert_eq!((cell.row, cell.column), (7, 123));
    assert!((cell.value - before).abs() < 0.02);
}

#[test]
fn faults_are_errors() {
    let mut values = simulated().1;
    let mixtures = Mixtures::new(values.view(), PARALLEL).unwrap();
    let stopped = PARALLEL.stopping_when(&|| true);
    assert_eq!(decompose(&mixtures, 3, &Jade, stopped).unwrap_err(), Error::Interrupted);
    assert_eq!(
        decompose(&mixtures, 41, &Jade, PARALLEL).unwrap_err(),
        Error::AboveRank { requested: 41, rank: 40 }
    );
    values[[2, 5]] = f64::NAN;
    assert!(matches!(
        Mixtures::new(values.view(), PARALLEL),
        Err(Error::NotFinite { row: 2, column: 5, .. })
    ));
}

/// Separates nothing, and checks that it is given the mixtures themselves: all are positive.
struct OnTheMixtures;

impl Separator for OnTheMixtures {
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        _: Context,
    ) -> Result<Vec<Separation>> {
        let coordinates = subspace.coordinates.as_ref().unwrap();
        let components = &subspace.whitened + &coordinates.baselines.view().insert_axis(Axis(1));
        let mixtures = coordinates.loadings.t().dot(&components);
        assert!(mixtures.iter().all(|value| *value > -0.01) && mixtures.mean().unwrap() > 0.02);
        let unchanged =
            |&order| Separation { demixing: Array2::eye(order), converged: true, iterations: 0 };
        Ok(orders.iter().map(unchanged).collect())
    }

    fn needs_coordinates(&self) -> bool {
        true
    }
}

#[test]
fn a_separation_may_work_on_the_mixtures_own_subspace() {
    let values = simulated().1;
    let mixtures = Mixtures::new(values.view(), PARALLEL).unwrap();
    decompose(&mixtures, 3, &OnTheMixtures, PARALLEL).unwrap();
    ica_by_blocks(&mixtures, &halves(), 3, &OnTheMixtures, PARALLEL).unwrap();
    compare_halves(&mixtures, &halves(), &vec![vec![]; 3], &OnTheMixtures, &COMPARISON, PARALLEL)
        .unwrap();
}
