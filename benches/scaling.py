"""Every public function on many shapes, as a multiple of its baseline's speed.

    python benches/scaling.py [functions] [layouts] [kernels] [threads]

The baseline is scikit-learn's FastICA wherever a job needs ICA, and NumPy or SciPy elsewhere.
For select_order, analyze and diagnose it is five two-block sweeps, one for each of our splits.
"""

import tempfile
from functools import partial
from pathlib import Path

import baselines
import numpy as np
from common import CORES, duration, heading, ratio, row, run_sections, spectra, timed, timed_peer
from scipy.signal import savgol_filter
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

import jadeica

SHAPES = {
    "12 x 50": (12, 50, 2),
    "100 x 800": (100, 800, 5),
    "1,000 x 800": (1000, 800, 5),
    "100 x 8,000": (100, 8000, 5),
    "250,000 x 200": (250_000, 200, 5),
    "64 x 1,000,000": (64, 1_000_000, 5),
}
# Above this size the slowest baselines are cut short, which flatters them.
LARGE = 10**7
SPLITS = dict.fromkeys(["select_order", "analyze", "diagnose"], 5)


def jobs(X, k):
    model, limit = jadeica.fit(X, k), min(k + 5, len(X) // 3)
    y, width = model.mixing[:, 0].copy(), 2 * (X.shape[1] // 40) + 1
    sweep = partial(baselines.blocks, X, limit if X.size < LARGE else k)
    positive = np.maximum(X, 0)
    steps = 200 if X.size < LARGE else 20
    return {
        "fit": (lambda: jadeica.fit(X, k), lambda: baselines.fit(X, k)),
        "fit, FastICA": (lambda: jadeica.fit(X, k, "fastica"), lambda: baselines.fit(X, k)),
        "ICA.fit_transform": (
            lambda: jadeica.ICA(k).fit_transform(X),
            lambda: baselines.project(X, baselines.sources_of(X, k)),
        ),
        "ica_by_blocks": (lambda: jadeica.ica_by_blocks(X, limit), sweep),
        "select_order": (lambda: jadeica.select_order(X), sweep),
        "analyze": (lambda: jadeica.analyze(X), sweep),
        "diagnose": (lambda: jadeica.diagnose(X, model), sweep),
        "durbin_watson, ssr": (
            lambda: jadeica.durbin_watson(X, limit),
            lambda: baselines.residual_criteria(X, limit),
        ),
        "kmo": (lambda: jadeica.kmo(X, limit), lambda: baselines.kmo(X, limit)),
        "westad": (lambda: jadeica.westad(X, k), lambda: baselines.westad(X, k)),
        "sonic": (lambda: jadeica.sonic(X, k), lambda: baselines.sonic(X, k)),
        "correlation_with": (
            lambda: jadeica.correlation_with(X, k, y),
            lambda: baselines.correlation_with(X, k, y),
        ),
        "refine": (lambda: jadeica.refine(X, model), lambda: NMF(k, max_iter=steps).fit(positive)),
        "whiten": (lambda: jadeica.whiten(X, k), lambda: baselines.whiten(X, k)),
        "effective_sample_size": (
            lambda: jadeica.effective_sample_size(X),
            lambda: baselines.effective_sample_size(X),
        ),
        "project": (lambda: model.project(X), lambda: baselines.project(X, model.sources)),
        "residuals": (lambda: model.residuals(X), lambda: baselines.residuals(X, model.sources)),
        "unmix": (lambda: model.unmix(X), lambda: model.unmixing @ np.asarray_chkfinite(X)),
        "remove": (
            lambda: model.remove(X, [0]),
            lambda: X - model.mixing[:, :1] @ (model.unmixing[:1] @ np.asarray_chkfinite(X)),
        ),
        "difference": (lambda: jadeica.difference(X), lambda: np.diff(np.asarray_chkfinite(X))),
        "highpass": (lambda: jadeica.highpass(X, 1 / width), lambda: baselines.highpass(X, width)),
        "ar_whiten": (lambda: jadeica.ar_whiten(X), lambda: baselines.ar_whiten(X, 10)),
        "prepare, SNV": (lambda: jadeica.prepare(X, snv=True), lambda: baselines.snv(X)),
        "prepare, smoothing": (
            lambda: jadeica.prepare(X, smooth=11),
            lambda: savgol_filter(X, 11, 2),
        ),
    }


def compare(ours, theirs):
    seconds = timed(ours, 0.1)[0]
    return f"{duration(seconds)}, {ratio(timed_peer(theirs, 0.05)[0], seconds)}"


def functions():
    cells = {}
    for shape in SHAPES.values():
        known = {}
        for name, (ours, theirs) in jobs(spectra(*shape, seed=7), shape[2]).items():
            if theirs not in known:
                known[theirs] = timed_peer(theirs, 0.05)[0]
            seconds = timed(ours, 0.1)[0]
            cells.setdefault(name, []).append(
                f"{duration(seconds)}, {ratio(SPLITS.get(name, 1) * known[theirs], seconds)}"
            )
    heading("Every function", "Function", *SHAPES)
    for name, own in cells.items():
        row(f"`{name}`", *own)


def layouts():
    heading("Layouts and settings, 400 x 6,000", "Case", "fit", "ica_by_blocks")
    X = spectra(400, 6000, 8, seed=7)
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "X.npy"), X)
        for name, values, order, limit, count in [
            ("float64", X, 8, 12, 2),
            ("float32", X.astype(np.float32), 8, 12, 2),
            ("Fortran order", np.asfortranarray(X), 8, 12, 2),
            ("memory-mapped", np.load(Path(folder, "X.npy"), mmap_mode="r"), 8, 12, 2),
            ("ten blocks", X, 8, 12, 10),
            ("order 40", spectra(400, 6000, 40, seed=7), 40, 40, 2),
        ]:
            fit = compare(lambda: jadeica.fit(values, order), lambda: baselines.fit(values, order))
            row(
                name,
                fit,
                compare(
                    lambda: jadeica.ica_by_blocks(values, limit, count),
                    lambda: baselines.blocks(values, limit, count),
                ),
            )


def kernels():
    heading("Kernels, on one core", "Kernel", "GFLOP/s", "Share of dgemm")
    square = np.random.default_rng(0).normal(size=(2000, 2000))
    with threadpool_limits(1):
        peak = 2 * 2000**3 / timed(lambda: square @ square)[0]
    row("NumPy's dgemm", f"{peak / 1e9:.0f}", "")
    X = spectra(640, 30_000, 5)
    rate = 640 * 641 * 30_000 / timed(lambda: jadeica.whiten(X, 1, threads=1))[0]
    row("Gram, 640 x 30,000 (all of `whiten`)", f"{rate / 1e9:.0f}", f"{rate / peak:.0%}")
    for k in (20, 40):
        X = jadeica.simulate.recording(k, 200_000).data.values
        # FastICA's single step costs next to nothing, so the difference is JADE's own work.
        rest = timed(lambda: jadeica.fit(X, k, jadeica.FastICA(max_iterations=1), threads=1))[0]
        distinct = k * (k + 1) * (k + 2) * (k + 3) / 24
        rate = 2 * distinct * X.shape[1] / (timed(lambda: jadeica.fit(X, k, threads=1))[0] - rest)
        row(
            f"Cumulants, k = {k} (distinct entries only)", f"{rate / 1e9:.0f}", f"{rate / peak:.0%}"
        )


def threads():
    heading("Threads", "Job", "One", f"{CORES}", "Speed-up", "Serial share (Amdahl)")
    oil, tall = spectra(320, 13_986, 17), spectra(250_000, 200, 5)
    long = jadeica.simulate.recording(64, 1_000_000).data.values
    for name, job in {
        "ica_by_blocks, 320 x 13,986": lambda n: jadeica.ica_by_blocks(oil, 20, threads=n),
        "fit, 320 x 13,986": lambda n: jadeica.fit(oil, 17, threads=n),
        "select_order, 320 x 13,986": lambda n: jadeica.select_order(oil, threads=n),
        "fit, 250,000 x 200": lambda n: jadeica.fit(tall, 5, threads=n),
        "select_order, 250,000 x 200": lambda n: jadeica.select_order(tall, threads=n),
        "JADE, 64 x 1,000,000, k = 20": lambda n: jadeica.fit(long, 20, threads=n),
        "FastICA, 64 x 1,000,000": lambda n: jadeica.fit(long, 64, "fastica", threads=n),
    }.items():
        one, many = (timed(lambda: job(n), 2)[0] for n in (1, CORES))
        serial = (many / one - 1 / CORES) / (1 - 1 / CORES)
        row(name, duration(one), duration(many), f"{one / many:.2f}x", f"{max(serial, 0):.0%}")


if __name__ == "__main__":
    run_sections([functions, layouts, kernels, threads])
