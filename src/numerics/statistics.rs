//! Small statistics of a list of numbers.

/// The value of this rank, counted from 0 at the smallest.
pub(crate) fn ranked(mut values: Vec<f64>, rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The middle value, or the upper of the two.
pub(crate) fn upper_median(values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    ranked(values, middle)
}

/// The middle value, or the mean of the two.
pub(crate) fn median(values: Vec<f64>) -> f64 {
    let lower = ranked(values.clone(), (values.len() - 1) / 2);
    0.5 * lower + 0.5 * upper_median(values)
}

/// The largest magnitude, and never 0, so that it can serve as a unit.
pub(crate) fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()))
}
