"""Timing, simulated inputs and tables for the benchmarks."""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

CORES = os.cpu_count()
warnings.simplefilter("ignore")


def timed(job, budget=1.0):
    """The best time of as many runs as fit the budget in seconds, and the job's result."""
    # An idle BLAS pool spins for a while, and would slow whatever is timed next.
    time.sleep(0.15)
    times, start = [], time.perf_counter()
    while not times or time.perf_counter() - start < budget:
        result = None
        before = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - before)
    return min(times), result


def timed_peer(job, budget=0.7):
    """As `timed`, at the better of one BLAS thread and all."""
    runs = []
    for threads in sorted({1, CORES}):
        with threadpool_limits(threads):
            runs.append(timed(job, budget))
    return min(runs, key=lambda run: run[0])


def spectra(rows, columns, order, seed=0, noise=1e-3):
    """Mixtures of `order` sources, each of six Lorentzian bands."""
    random = np.random.default_rng([rows, columns, seed])
    axis = np.linspace(0, 1, columns)
    centres, heights = random.uniform(size=(2, order, 6, 1))
    widths = random.uniform(0.002, 0.01, (order, 6, 1))
    sources = (heights / (1 + ((axis - centres) / widths) ** 2)).sum(axis=1)
    values = random.standard_normal((rows, columns))
    values *= noise
    values += random.uniform(size=(rows, order)) @ sources
    return values


def real(name, key="X"):
    """A public data set, or None if JADEICA_TEST_DATA does not hold it."""
    path = Path(os.environ.get("JADEICA_TEST_DATA", "")) / f"{name}.npz"
    return np.load(path)[key].astype(float) if path.is_file() else None


def fastica(X, order, **options):
    model = FastICA(order, whiten_solver="eigh", random_state=0, **options)
    return model.fit_transform(X.T).T


def fastica_sweep(X, limit, blocks=2, **options):
    """ICA-by-Blocks as a scikit-learn user must write it: a fit per block and order."""
    vectors = {}
    for order in range(1, limit + 1):
        models = [fastica(X[first::blocks], order, **options) for first in range(blocks)]
        ordered = np.sort(np.abs(np.corrcoef(np.vstack(models))).ravel())[::-1]
        vectors[order] = ordered[order * blocks : order * blocks**2 : 2]
    return vectors


def worst_match(first, second):
    """1 - |r| for the row of `first` whose best match in `second` is the worst."""
    return 1 - np.abs(np.corrcoef(first, second)[: len(first), len(first) :]).max(axis=1).min()


def python(code, *arguments):
    """What a fresh interpreter prints."""
    command = [sys.executable, "-W", "ignore", "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def ratio(theirs, ours):
    times = theirs / ours
    return f"{times:,.0f}x" if times >= 10 else f"{times:.1f}x"


def run_sections(sections):
    """Runs those named on the command line, or all."""
    for section in sections:
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            section()
