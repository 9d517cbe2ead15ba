//! The crate's main jobs, without Python: `cargo bench`.

use criterion::{Criterion, criterion_group, criterion_main};
use jadeica::{
    Context, FastIca, Jade, Mixtures, Whitening, decompose, ica_by_blocks, residual_profile,
};
use ndarray::Array2;

/// Peaked sources in random proportions, with a little noise.
fn simulated(rows: usize, columns: usize, order: usize) -> Array2<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut uniform = |shape| Array2::from_shape_simple_fn(shape, || random.f64());
    uniform((rows, order)).dot(&uniform((order, columns)).powi(8)) + uniform((rows, columns)) * 1e-3
}

fn jobs(criterion: &mut Criterion) {
    let context = Context::PARALLEL;
    for (rows, columns, order) in [(100, 800, 5), (320, 13_986, 17), (32, 23_040, 32)] {
        let values = simulated(rows, columns, order);
        let fresh = || Mixtures::new(values.view(), context).unwrap();
        let mut group = criterion.benchmark_group(format!("{rows} x {columns}"));
        group.sample_size(20);
        group.bench_function("whiten", |b| {
            b.iter(|| Whitening::new(&fresh(), order, context).unwrap())
        });
        group.bench_function("jade", |b| {
            b.iter(|| decompose(&fresh(), order, &Jade, context).unwrap())
        });
        group.bench_function("fastica", |b| {
            b.iter(|| decompose(&fresh(), order, &FastIca::default(), context).unwrap())
        });
        let (mixtures, limit) = (fresh(), (order + 3).min(rows / 2));
        let whitening = Whitening::new(&mixtures, limit, context).unwrap();
        group.bench_function("residuals", |b| {
            b.iter(|| residual_profile(&mixtures, &whitening, None, context).unwrap())
        });
        let blocks = [0, 1].map(|first| (first..rows).step_by(2).collect());
        group.bench_function("blocks", |b| {
            b.iter(|| ica_by_blocks(&fresh(), &blocks, limit, &Jade, context).unwrap())
        });
    }
}

criterion_group!(benches, jobs);
criterion_main!(benches);
