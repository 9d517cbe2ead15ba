import os
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import jadeica

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which cannot be distributed with the project."""
    folder = os.environ.get("JADEICA_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set JADEICA_TEST_DATA to the folder of real data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def real(shared):
    def load(name, key="X"):
        with np.load(shared / f"{name}.npz") as archive:
            values = archive[key]
            if "included" in archive and key in ("X", "A_true"):
                values = values[archive["included"]]
        return np.ma.masked_invalid(values) if name in ("dorrit_eem", "sugar_eem") else values

    return load


@pytest.fixture(scope="session")
def simulation():
    return jadeica.simulate.infrared()


@pytest.fixture
def X(simulation):
    return simulation.data.values.copy()


@pytest.fixture(scope="session")
def model(simulation):
    return jadeica.fit(simulation.data)
