"""Ways to embed the whole: batches, and the scikit-learn estimator."""
