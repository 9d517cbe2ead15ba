//! Counts and separates simulated sources without Python: `cargo run --example count_sources`.

use jadeica::{Context, Jade, Mixtures, decompose, ica_by_blocks};
use ndarray::Array2;

fn main() -> jadeica::Result<()> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut uniform = |shape| Array2::from_shape_simple_fn(shape, || random.f64());
    let sources = uniform((4, 600)).powi(12);
    let values = uniform((60, 4)).dot(&sources) + uniform((60, 600)) * 0.01;

    let context = Context::PARALLEL;
    let mixtures = Mixtures::new(values.view(), context)?;
    let blocks = [0, 1].map(|first| (first..60).step_by(2).collect());
    let mut count = 0;
    for (order, agreement) in (1..).zip(ica_by_blocks(&mixtures, &blocks, 8, &Jade, context)?) {
        let weakest = agreement.matched[[0, order - 1]];
        println!("order {order}: the blocks agree to {weakest:.2}");
        if weakest > 0.7 {
            count = order;
        }
    }

    let model = decompose(&mixtures, count, &Jade, context)?;
    println!("{count} sources explain {:.2}% of the variance", 100.0 * model.explained.sum());
    Ok(())
}
