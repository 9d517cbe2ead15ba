"""Every result draws itself, with labelled axes and no side effects."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import jadeica

SIMULATION = jadeica.simulate.infrared(30, 300)
DATA, EEMS = SIMULATION.data, jadeica.prepare(jadeica.simulate.fluorescence(12).data, rayleigh=10)
RESULTS = {
    "order": lambda: jadeica.select_order(DATA),
    "no order": lambda: jadeica.select_order(np.random.default_rng(0).normal(size=(20, 99))),
    "recording": lambda: jadeica.select_order(jadeica.simulate.recording(4).data),
    "model": lambda: jadeica.fit(DATA),
    "EEM model": lambda: jadeica.fit(EEMS, 2),
    "blocks": lambda: jadeica.ica_by_blocks(DATA, 7, 3),
    "Durbin-Watson": lambda: jadeica.durbin_watson(DATA, 7),
    "maps": lambda: jadeica.durbin_watson_maps(EEMS, 4),
    "SSR": lambda: jadeica.ssr(DATA.values * 1e300, 7),
    "Westad": lambda: jadeica.westad(EEMS, 3),
    "SONIC": lambda: jadeica.sonic(DATA, 7),
    "KMO": lambda: jadeica.kmo(DATA, 7),
    "correlation": lambda: jadeica.correlation_with(DATA, 7, SIMULATION.mixing),
    "Amari": lambda: jadeica.amari_index(SIMULATION.mixing, jadeica.fit(DATA).mixing),
    "diagnosis": lambda: jadeica.diagnose(DATA, jadeica.fit(DATA)),
    "scan": lambda: jadeica.compression_scan(DATA),
    "matches": lambda: jadeica.match_sources(jadeica.fit(DATA), SIMULATION.sources),
    "whitened": lambda: jadeica.whiten(DATA, 7),
    "analysis": lambda: jadeica.analyze(DATA),
}


@pytest.fixture(autouse=True)
def _closed():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("name", RESULTS)
def test_plots(name):
    result, before = RESULTS[name](), dict(matplotlib.rcParams)
    given = pyplot.subplots()[1]
    assert result.plot(ax=given) is given and len(pyplot.get_fignums()) == 1
    ax = result.plot()
    assert all(
        panel.get_xlabel() and panel.get_ylabel()
        for panel in ([ax] if ax.axison else ax.child_axes)
    )
    ax.figure.savefig(io.BytesIO(), format="png")
    assert dict(matplotlib.rcParams) == before
    assert len({len(column) for column in result.table().values()}) == 1


def test_curves_are_labelled_and_sources_lie_on_their_axis():
    assert [text.get_text() for text in RESULTS["blocks"]().plot().texts] == list("1234567")
    ax = RESULTS["model"]().plot()
    assert ax.get_xlim() == (3700, 550) and ax.get_xlabel() == "Wavenumber (cm⁻¹)"


def test_an_images_proportions_are_maps():
    model = jadeica.fit(jadeica.Dataset(DATA.values, image_shape=(5, 6)))
    panels = model.plot_proportions().child_axes
    np.testing.assert_array_equal(panels[1].images[0].get_array(), model.mixing[:, 1].reshape(5, 6))


def test_names_stay_text():
    names = ["$a_$", "<b>x</b>", *map(str, range(28))]
    X = DATA.values.copy()
    X[1, 50] += 99
    model = jadeica.fit(jadeica.Dataset(X, DATA.axis, names, labels=[r"$\nope$"]))
    for colours in (names, np.arange(30)):
        model.plot_proportions(color_by=colours).figure.savefig(io.BytesIO(), format="png")
    page = model.order._repr_html_()
    assert "&lt;b&gt;x" in page and "<b>" not in page and "data:image/png" in model._repr_html_()
