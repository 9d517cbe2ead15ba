//! The crate's public functions, as a Rust user calls them.

use jadeica::{
    Context, Error, FastIca, Infomax, Jade, Mixtures, Separator, Whitening, compare_halves,
    decompose, ica_by_blocks, project, residual_profile, screen, subtract,
};
use ndarray::{Array2, Axis};

const PARALLEL: Context = Context::PARALLEL;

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
    let compared = compare_halves(&mixtures, &halves(), &vec![vec![]; 4], &Jade, PARALLEL).unwrap();
    assert!(compared[2].agreement > 0.99 && compared[3].agreement < 0.2);
}

#[test]
fn a_cosmic_ray_is_found_with_the_value_under_it() {
    let mut values = simulated().1;
    let before = std::mem::replace(&mut values[[7, 123]], 50.0);
    let found =
        screen(&Mixtures::new(values.view(), PARALLEL).unwrap(), &halves(), 8, PARALLEL).unwrap();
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
