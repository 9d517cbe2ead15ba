"""Life inside someone else's program."""

import inspect
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import jadeica
from jadeica._base.threads import thread_count

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals or resource limits")


def python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("order", ["auto", 1])
def test_check_estimator(order):
    assert {check["status"] for check in check_estimator(jadeica.ICA(order))} <= {
        "passed",
        "skipped",
    }


def test_pipelines(simulation, X):
    y = simulation.mixing[:, 0]
    pipeline = make_pipeline(jadeica.ICA(), LinearRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"ica__n_components": [2, "auto"]}, cv=3).fit(X, y)
    ica = pickle.loads(pickle.dumps(search.best_estimator_))[0]
    assert search.best_score_ > 0.999 and ica.components_.shape == (5, 800)
    assert list(ica.transform(X).columns) == [f"ica{index}" for index in range(5)]
    np.testing.assert_allclose(ica.inverse_transform(ica.transform(X)), X, atol=0.01)


def test_the_library_is_light_and_silent():
    assert "" == python("""
import sys, jadeica
jadeica.analyze(jadeica.simulate.infrared().data, nonnegative=True)
assert not {"matplotlib", "scipy", "pandas", "sklearn", "tqdm", "joblib"} & set(sys.modules)
""")  # noqa: SIM300


def test_public_functions_say_what_they_take_and_return():
    for name in jadeica.__all__:
        public = getattr(jadeica, name)
        assert public.__doc__, name
        if inspect.isfunction(public):
            assert "Returns:" in public.__doc__, name
            for argument in inspect.signature(public).parameters:
                assert re.search(rf"\b{argument}(, \w+)*:", public.__doc__), (name, argument)


def test_the_crates_layers_import_in_one_direction():
    layers = ["numerics", "data", "ica", "criteria", "order", "resolve", "python"]
    source = Path(__file__).parents[1] / "src"
    assert {path.name for path in source.iterdir()} == {*layers, "lib.rs"}
    for index, layer in enumerate(layers[:-1]):
        for path in (source / layer).rglob("*.rs"):
            code = re.sub(r"//.*", "", path.read_text("utf-8"))
            assert set(re.findall(r"crate::(\w+|\{)", code)) <= set(layers[: index + 1]), path


def test_progress_is_reported(X):
    calls = []
    jadeica.select_order(X, progress=lambda *call: calls.append(call))
    assert calls[0][1] == 0 and calls[-1][1] == calls[-1][2]


def sources(seed):
    return jadeica.fit(jadeica.simulate.infrared(seed=seed % 2).data, threads=2).sources


def test_many_threads_at_once():
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_array_equal(
            list(pool.map(sources, range(32))), [sources(0), sources(1)] * 16
        )


@linux
@pytest.mark.filterwarnings("ignore:This process")
def test_after_fork():
    expected = sources(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(sources, [0]).get(60), expected)


@linux
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_fit_that_would_never_end(threads):
    code = f"""
import numpy as np, jadeica, os, threading
X = np.random.default_rng(0).normal(size=(40, 50_000))
endless = jadeica.FastICA(tolerance=1e-300, max_iterations=10**9)
threading.Timer(0.3, os.kill, [os.getpid(), {signal.SIGINT.value}]).start()
try:
    jadeica.fit(X, 40, endless, threads={threads})
except KeyboardInterrupt:
    print("stopped")
"""
    assert (
        python("import signal; signal.signal(2, signal.default_int_handler)" + code) == "stopped\n"
    )


@linux
def test_a_mapped_file_is_streamed_under_a_memory_cap(tmp_path):
    rows = jadeica.simulate.infrared(100_000, 250, noise=0.01).data.values.astype(np.float32)
    np.save(tmp_path / "image.npy", np.tile(rows, (1, 4)))
    code = """
import resource, sys, jadeica
data = jadeica.read(sys.argv[1])
jadeica.fit(data.values[:500], 2, threads=2)
used = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmData" in line)
resource.setrlimit(resource.RLIMIT_DATA, [1024 * used + data.values.nbytes // 2] * 2)
print(jadeica.fit(data, 5, threads=2).mixing.shape)
"""
    assert python(code, tmp_path / "image.npy") == "(100000, 5)\n"


def test_thread_settings(monkeypatch):
    for name in ("JADEICA", "RAYON", "OMP"):
        monkeypatch.delenv(f"{name}_NUM_THREADS", raising=False)
    assert 1 <= thread_count(None) <= os.cpu_count()
    for count, name in enumerate(("OMP", "RAYON", "JADEICA"), 5):
        monkeypatch.setenv(f"{name}_NUM_THREADS", str(count))
        assert thread_count(None) == count and thread_count(3) == 3
    with pytest.raises(jadeica.InputError, match="threads"):
        thread_count(0)


def test_cosmic_rays_stay_out_of_the_estimators_proportions(simulation, X):
    peak = simulation.sources[0].argmax()
    X[3, peak] += 10
    estimator = jadeica.ICA()
    found = estimator.fit_transform(X)
    np.testing.assert_allclose(found, estimator.transform(simulation.data.values), atol=1e-4)
    clean = jadeica.simulate.infrared(9, seed=1).data.values
    hit = clean.copy()
    hit[[2, 5, 5], [peak, 30, 31]] += [0.5, 40, 25]
    np.testing.assert_allclose(estimator.transform(hit), estimator.transform(clean), atol=1e-4)
    np.testing.assert_array_equal(estimator.transform(hit[5:6])[0], estimator.transform(hit)[5])
    assert np.flatnonzero(estimator.model_.projection(hit).unexplained).tolist() == [2, 5]


def test_the_estimator_warns_of_an_order_that_is_not_clear(X):
    with pytest.warns(jadeica.OrderWarning, match="at limit"):
        jadeica.ICA(max_components=5).fit(X)


@linux
@pytest.mark.parametrize(
    "job", ["fit(X, 1500, 'fastica')", "fit(X[:200], 100)", "kmo(X, 3)", "select_order(X)"]
)
def test_too_little_memory_is_a_memory_error(job):
    code = f"""
import resource, numpy as np, jadeica
X = np.random.default_rng(0).normal(size=(3000, 4000))
jadeica.analyze(X[:100], 2, criteria="kmo")
used = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmSize" in line)
resource.setrlimit(resource.RLIMIT_AS, [1024 * used + 60 * 2**20] * 2)
try:
    jadeica.{job}
except MemoryError as error:
    print(error)
"""
    assert "more memory is needed" in python(code)
