"""The registries, used as docs/architecture.md describes."""

import numpy as np
from matplotlib import pyplot
from numpy.testing import assert_allclose

import jadeica
from jadeica._analysis.criteria import CRITERIA
from jadeica._base.result import record
from jadeica._criteria.criterion import Criterion
from jadeica._prepare import prepare
from jadeica._prepare.step import Step


def test_a_new_criterion_is_run_written_and_drawn(monkeypatch, tmp_path, X):
    @record
    class Scree(Criterion):
        shares: np.ndarray

        def table(self):
            return {"order": np.arange(1, len(self.shares) + 1), "share": self.shares}

    def scree(on):
        shares = on.mixtures.core.whiten(on.limit()).explained
        return Scree(n_components=int((shares > 1e-3).sum()), reading="By size.", shares=shares)

    monkeypatch.setitem(CRITERIA, "scree", scree)
    analysis = jadeica.analyze(X, criteria="scree")
    assert analysis.readings()["scree"] == (5, "By size.")
    assert analysis.criteria["scree"].plot().get_title("left") == "Scree: 5"
    pyplot.close("all")
    analysis.write(tmp_path, figures=None, report=False)
    assert (tmp_path / "criterion-scree.csv").exists()


def test_a_new_step_keeps_what_it_learned(monkeypatch, tmp_path, simulation, X):
    @record
    class Pareto(Step):
        kind = "pareto"
        scales: np.ndarray | None = None

        def learned(self, mixtures):
            return Pareto(scales=np.sqrt(mixtures.data.values.std(axis=0)))

        def applied(self, mixtures):
            return mixtures.data.values / self.scales

    monkeypatch.setitem(prepare.STEPS, "pareto", Pareto)
    model = jadeica.fit(prepare.prepared(simulation.data, [Pareto()], None), 5)
    model.save(tmp_path / "model")
    assert_allclose(jadeica.load(tmp_path / "model").project(X[:3]), model.mixing[:3], atol=1e-10)
