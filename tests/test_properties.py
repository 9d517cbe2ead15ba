"""What must hold for any data."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import jadeica

pytestmark = pytest.mark.filterwarnings(
    "ignore::jadeica.OverlearningWarning", "ignore::jadeica.ConvergenceWarning"
)
ALGORITHMS = st.sampled_from(["jade", "fastica", "infomax"])


@st.composite
def mixtures(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    order, rows = draw(st.integers(1, 5)), draw(st.sampled_from([16, 41, 300]))
    sources = random.exponential(size=(order, draw(st.sampled_from([203, 1700])))) ** 2
    return random.uniform(size=(rows, order)) @ sources + 1e-3 * random.normal(
        size=(rows, len(sources.T))
    ), order


@given(mixtures(), ALGORITHMS, st.integers(-300, 300))
def test_units_change_nothing(case, algorithm, exponent):
    X, order = case
    plain, scaled = (jadeica.fit(X * unit, order, algorithm) for unit in (1, 10.0**exponent))
    assert_allclose(scaled.sources, plain.sources, atol=1e-3 if algorithm == "infomax" else 1e-7)
    assert_allclose(scaled.project(X * 10.0**exponent) / 10.0**exponent, plain.mixing, atol=1e-3)


@given(mixtures(), st.sampled_from([1e-300, 1.0, 1e300]))
def test_the_whole_analysis_ignores_units_and_row_order(case, unit):
    X, order = case
    plain, other = jadeica.analyze(X), jadeica.analyze(X[::-1] * unit)
    assert plain.n_components == other.n_components == order
    assert_allclose(other.order.agreement, plain.order.agreement, atol=1e-5)
    assert_allclose(other.model.sources, plain.model.sources, atol=1e-7)
    assert other.diagnosis.labels == plain.diagnosis.labels


@given(mixtures(), ALGORITHMS)
def test_layout_and_threads_change_no_bit(case, algorithm):
    X, _ = case
    first = jadeica.fit(X, algorithm=algorithm, threads=1)
    second = jadeica.fit(np.asfortranarray(X), algorithm=algorithm, threads=3)
    assert_array_equal(first.sources, second.sources)
    assert_array_equal(first.order.agreement, second.order.agreement)
    assert_array_equal(first.order.durbin_watson.values, second.order.durbin_watson.values)


@given(mixtures(), st.sampled_from(["jade", "fastica"]))
def test_sources_are_white(case, algorithm):
    X, order = case
    sources = reference.centre(jadeica.fit(X, order + 2, algorithm).sources)
    assert_allclose(sources @ sources.T / X.shape[1], np.eye(order + 2), atol=1e-8)


@given(mixtures(), ALGORITHMS)
def test_reconstruction_is_exact_at_full_rank(case, algorithm):
    X = case[0][:7]
    model = jadeica.fit(X, 7, algorithm)
    assert_allclose(model.mixing @ model.sources + model.offsets[:, None], X, atol=1e-9)


AWKWARD = st.sampled_from([0.0, 1.0, -1.0, 2.5, 1e-300, 1e300, 1e-9]) | st.floats(-9, 9)


@pytest.mark.parametrize(
    "job",
    [
        lambda X, k: jadeica.fit(X, k),
        lambda X, k: jadeica.fit(X, k, "fastica"),
        lambda X, k: jadeica.fit(X, k, jadeica.FastICA(deflation=True, contrast="cube")),
        lambda X, k: jadeica.fit(X, k, "infomax"),
        lambda X, k: jadeica.fit(X),
        lambda X, k: jadeica.fit(X, kind="recording"),
        lambda X, k: jadeica.refine(X, jadeica.fit(X, k)),
        lambda X, k: jadeica.analyze(X, k).model,
        jadeica.select_order,
        jadeica.ica_by_blocks,
        jadeica.durbin_watson,
        jadeica.ssr,
        jadeica.kmo,
        jadeica.sonic,
        jadeica.westad,
    ],
)
def test_any_data_give_finite_numbers_or_a_clear_error(job):
    # Refusing everything must not pass.
    assert job(jadeica.simulate.infrared(20, 200).data, 3).table()

    @settings(max_examples=150)
    @given(
        arrays(float, st.tuples(st.integers(1, 20), st.integers(1, 20)), elements=AWKWARD),
        st.integers(1, 4),
    )
    def attempt(X, order):
        try:
            result = job(X, order)
        except (jadeica.InputError, jadeica.NumericalError):
            return
        table = result.table()
        if job is jadeica.select_order:
            # Sizes are known for more orders than halves can compare. Its table pads with blanks.
            table = {name: getattr(result, name) for name in ("sizes", "agreement", "threshold")}
        numbers = [column for column in table.values() if isinstance(column, np.ndarray)]
        assert all(np.isfinite(column).all() for column in numbers)

    attempt()


def test_a_numerical_failure_is_no_input_error():
    X = np.random.default_rng(0).laplace(size=(3, 50)) * 1e-320
    with pytest.raises(jadeica.NumericalError, match="rescale") as caught:
        jadeica.fit(X, 2)
    assert isinstance(caught.value, ValueError) and not isinstance(caught.value, jadeica.InputError)
