"""jadeica beside R's JADE and ica, scikit-learn, python-picard and pandas, in one run.

    python benches/peers.py [jade] [order] [iterative] [refine] [calibration] [reading]

The R columns need Rscript with both packages, and the real data need JADEICA_TEST_DATA.
"""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import (
    CORES,
    duration,
    fastica,
    fastica_sweep,
    heading,
    ratio,
    real,
    row,
    run_sections,
    spectra,
    timed,
    timed_peer,
    worst_match,
)
from picard import picard
from scipy.linalg import qr
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import NMF, FastICA
from sklearn.model_selection import GridSearchCV, KFold

import jadeica

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from measured import known_sets, resolution_error

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reference import contrast


def in_r(job, X, order, packages):
    """The faster R package at its better thread count: seconds, name and sources."""
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "in"), Path(folder, "out")
        X.tofile(given)
        script = Path(__file__).with_name("jade.R")
        for package in packages:
            for threads in sorted({1, CORES}, reverse=True):
                command = [
                    "Rscript",
                    script,
                    package,
                    job,
                    *map(str, (*X.shape, order)),
                    given,
                    found,
                ]
                environment = os.environ | {"OPENBLAS_NUM_THREADS": str(threads)}
                # A run that is already behind need not finish.
                patience = min((run[0] for run in runs), default=600) + 3
                try:
                    output = subprocess.check_output(command, env=environment, timeout=patience)
                except subprocess.TimeoutExpired:
                    continue
                runs.append((float(output), package, np.fromfile(found).reshape(order, -1)))
    return min(runs, key=lambda run: run[0])


def jade():
    heading(
        "JADE",
        "Job",
        "jadeica",
        "Faster R package",
        "Ratio",
        "FastICA",
        "Ratio",
        "1 - r with R's JADE",
    )
    small, oil = jadeica.simulate.infrared().data.values, spectra(320, 13_986, 17)
    for job, X, order, true in [
        ("blocks", small, 10, 5),
        ("blocks", spectra(94, 217, 6), 15, 6),
        ("blocks", oil, 20, 17),
        ("fit", small, 5, 5),
        ("fit", oil, 17, 17),
        ("fit", real("eeg_eeglab32"), 32, 32),
    ]:
        if X is None:
            continue
        ours, peer = (
            (jadeica.fit, fastica) if job == "fit" else (jadeica.ica_by_blocks, fastica_sweep)
        )
        seconds, result = timed(lambda: ours(X, order))
        theirs, their_result = timed_peer(lambda: peer(X, order))
        if job == "blocks":
            assert result.n_components == true and np.median(their_result[true]) > 0.9
        r_cells, agreement = ["", ""], ""
        if shutil.which("Rscript"):
            r_seconds, package, _ = in_r(
                job, X, order, ["ica", "JADE"] if X is oil else ["JADE", "ica"]
            )
            r_cells = [f"{duration(r_seconds)} ({package})", ratio(r_seconds, seconds)]
            block = X if job == "fit" else X[::2]
            sources = in_r("fit", block, true, ["JADE"])[2]
            own = jadeica.fit(block, true).sources
            agreement = f"{abs(worst_match(own, sources)):.0e}"
            if true < len(block):
                assert float(agreement) < 1e-8
            else:
                # At full rank, real EEG has many optima, and the two start from different places.
                share = contrast(own) / contrast(sources / sources.std(axis=1, keepdims=True))
                agreement = f"another optimum; contrast {share:.2%} of R's"
        size = "{} x {:,}".format(*X.shape)
        name = (
            f"One fit, {size}, k = {order}"
            if job == "fit"
            else f"ICA-by-Blocks, {size}, to {order}"
        )
        row(name, duration(seconds), *r_cells, duration(theirs), ratio(theirs, seconds), agreement)
    if (X := real("eeg_mne_sample60")) is not None:
        seconds, theirs = (
            timed(lambda: jadeica.fit(X, 50))[0],
            timed_peer(lambda: fastica(X, 50, max_iter=10_000))[0],
        )
        row(
            "One fit, 60 x 3,600, k = 50",
            duration(seconds),
            "",
            "",
            duration(theirs),
            ratio(theirs, seconds),
            "",
        )


def order():
    heading("Choosing the order", "Data", "select_order", "One FastICA sweep", "Ratio")
    for X, limit, true in [
        (jadeica.simulate.infrared().data.values, 10, 5),
        (spectra(320, 13_986, 17), 20, 17),
    ]:
        seconds, found = timed(lambda: jadeica.select_order(X))
        assert found.n_components == true
        theirs = timed_peer(lambda: fastica_sweep(X, limit))[0]
        row(
            "{} x {:,}".format(*X.shape),
            duration(seconds),
            f"{duration(theirs)} (to {limit})",
            ratio(theirs, seconds),
        )


def likelihood(sources, unmixing):
    """Per point, under the density 1 / cosh, with each source at its best scale."""
    sources, scales = sources - sources.mean(axis=1, keepdims=True), np.ones((len(sources), 1))
    for _ in range(25):
        scales /= (
            np.mean(scales * sources * np.tanh(scales * sources), axis=1, keepdims=True) ** 0.7
        )
    losses = np.logaddexp(scales * sources, -scales * sources).mean(axis=1)
    return np.linalg.slogdet(scales * unmixing)[1] - losses.sum()


def iterative():
    heading(
        "FastICA and Infomax",
        "Job",
        "jadeica",
        "Peer",
        "Ratio",
        "Steps, ours and theirs",
        "Agreement",
    )
    sets = {name: real(name) for name in ("eeg_eeglab32", "eeg_mne_sample60")}
    sets["64 x 300,000"] = jadeica.simulate.recording(64, 300_000).data.values
    for name, X in sets.items():
        if X is None:
            continue
        k = len(X)
        start = np.linalg.qr(np.random.default_rng(0).normal(size=(k, k)))[0]
        settings = jadeica.FastICA(start=start, tolerance=1e-4, max_iterations=5000)
        seconds, model = timed(lambda: jadeica.fit(X, k, settings))
        peer = FastICA(k, w_init=start, tol=1e-4, max_iter=5000, whiten_solver="eigh")
        theirs, sources = timed_peer(lambda: peer.fit_transform(X.T).T)
        agreement = f"1 - r = {abs(worst_match(model.sources, sources)):.0e}"
        row(
            f"FastICA, {name}",
            duration(seconds),
            duration(theirs),
            ratio(theirs, seconds),
            f"{model.iterations}, {peer.n_iter_}",
            agreement,
        )

        settings = jadeica.Infomax(start=start, extended=False, tolerance=1e-6, max_iterations=5000)
        seconds, model = timed(lambda: jadeica.fit(X, k, settings))
        # The peer gets our whitening for free, so that the start is the same.
        white = jadeica.whiten(X, k)
        options = {
            "ortho": False,
            "extended": False,
            "whiten": False,
            "centering": False,
            "return_n_iter": True,
        }
        theirs, (_, unmixing, sources, steps) = timed_peer(
            lambda: picard(white.components, w_init=start, tol=1e-6, max_iter=5000, **options)
        )
        gain = likelihood(model.sources, model.unmixing) - likelihood(
            sources, unmixing @ white.whitener
        )
        row(
            f"Infomax, {name}",
            duration(seconds),
            duration(theirs),
            ratio(theirs, seconds),
            f"{model.iterations}, {steps}",
            f"likelihood {gain:+.0e}",
        )


def refine():
    from pymcr.mcr import McrAR

    heading(
        "Pure spectra, on measured mixtures",
        *("Set", "Error", "NMF's", "MCR-ALS's", "fit and refine", "Than NMF", "Than MCR-ALS"),
    )
    logging.disable(logging.CRITICAL)
    errors, ratios = [], []
    for known in known_sets(Path(os.environ["JADEICA_TEST_DATA"])):
        data, k = jadeica.Dataset(known.values), known.count
        X = data.values[:, np.isfinite(data.values).all(axis=0)]
        X = X / np.abs(X).max()
        # MCR-ALS starts from the samples that differ the most, by pivoted QR.
        start = np.maximum(
            X[qr((X / np.linalg.norm(X, axis=1)[:, None]).T, mode="r", pivoting=True)[1][:k]], 0
        )

        def factorise():
            model = NMF(k, init="nndsvda", max_iter=500, random_state=0)
            return model.fit_transform(np.maximum(X, 0)), model.components_

        def alternate():
            model = McrAR(c_regr="NNLS", st_regr="NNLS", max_iter=50, tol_increase=None)
            model.fit(X, ST=start)
            return model.C_opt_, model.ST_opt_

        ours = timed(lambda: jadeica.refine(data, jadeica.fit(data, k)), 0.2)[0]
        (by_nmf, first), (by_mcr, second) = timed_peer(factorise, 0.1), timed(alternate, 0)
        pure = jadeica.refine(data, jadeica.fit(data))
        spectra = pure.sources[:, np.isfinite(data.values).all(axis=0)[pure.grid.indices()]]
        found = [resolution_error(known, *f) for f in ((pure.mixing, spectra), first, second)]
        is_scored = k > 1 and found[0] is not None
        errors += [found] * is_scored
        ratios.append([by_nmf / ours, by_mcr / ours])
        cells = [f"{error:.3f}" if is_scored else "" for error in found]
        row(known.name, *cells, duration(ours), ratio(by_nmf, ours), ratio(by_mcr, ours))
    means = (f"{error:.3f}" for error in np.mean(errors, axis=0))
    row("Mean error, median ratio", *means, "", *(ratio(r, 1) for r in np.median(ratios, axis=0)))


CALIBRATED = ["corn_nir", "tecator_nir", "biscuit_dough_nir", "alcohols_nir", "ethanol_glucose_mir"]


def calibration():
    heading(
        "Calibration",
        "Set",
        "Error over PLS's",
        "calibrate",
        "GridSearchCV",
        "Ratio",
        "False alarms",
    )
    ratios = []
    for name in CALIBRATED:
        with np.load(Path(os.environ["JADEICA_TEST_DATA"]) / f"{name}.npz") as archive:
            X, Y = archive["X"].astype(float), archive["y" if "y" in archive else "A_true"]

        def tuned(X, y):
            grid = {"n_components": range(1, min(21, len(X) * 4 // 5 - 1))}
            folds = KFold(5, shuffle=True, random_state=1)
            search = GridSearchCV(
                PLSRegression(scale=False), grid, cv=folds, scoring="neg_mean_squared_error"
            )
            return search.fit(X, y)

        ours, theirs, flagged = np.zeros(Y.shape), np.zeros(Y.shape), []
        for train, test in KFold(5, shuffle=True, random_state=0).split(X):
            ours[test] = jadeica.calibrate(X[train], Y[train]).predict(X[test])
            theirs[test] = np.transpose([tuned(X[train], y).predict(X[test]) for y in Y[train].T])
            flagged += list(jadeica.fit(X[train]).projection(X[test]).flagged)
        ratios += list(np.linalg.norm(ours - Y, axis=0) / np.linalg.norm(theirs - Y, axis=0))
        seconds = timed(lambda: jadeica.calibrate(X, Y[:, 0]), 0.2)[0]
        peer = timed_peer(lambda: tuned(X, Y[:, 0]), 0)[0]
        each = ", ".join(f"{value:.2f}" for value in ratios[-Y.shape[1] :])
        row(
            name,
            each,
            duration(seconds),
            duration(peer),
            ratio(peer, seconds),
            f"{np.mean(flagged):.1%}",
        )
    row("Geometric mean", f"{np.exp(np.mean(np.log(ratios))):.2f}", "", "", "", "")


def reading():
    heading("Reading 100 MB of CSV", "Layout", "jadeica.read", "pandas.read_csv", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spectra.csv")
        for name, shape, by_columns in [
            ("10,000 spectra in rows", (10_000, 1100), False),
            ("100 spectra in columns", (100, 110_000), True),
        ]:
            names = [f"sample {number}" for number in range(shape[0])]
            frame = pd.DataFrame(spectra(*shape, 5), names, 400 + np.arange(shape[1]) / 2).round(6)
            (frame.T if by_columns else frame).to_csv(path)
            seconds, data = timed(lambda: jadeica.read(path), 2)
            theirs, table = timed(lambda: pd.read_csv(path, index_col=0), 2)
            np.testing.assert_allclose(data.values, table.T if by_columns else table, atol=1e-15)
            row(name, duration(seconds), duration(theirs), ratio(theirs, seconds))


if __name__ == "__main__":
    run_sections([jade, order, iterative, refine, calibration, reading])
