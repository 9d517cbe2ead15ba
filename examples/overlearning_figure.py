"""Redraws Fig. 1 of Hyvärinen, Särelä and Vigário (1999) from simulated data, with our labels.

python examples/overlearning_figure.py [FOLDER]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from matplotlib import pyplot

import jadeica

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
folder.mkdir(parents=True, exist_ok=True)
# Overlearning is the point here, and it shows long before the algorithms converge.
warnings.simplefilter("ignore", jadeica.OverlearningWarning)
warnings.simplefilter("ignore", jadeica.ConvergenceWarning)
ALGORITHMS = {
    "FastICA, by deflation": jadeica.FastICA(deflation=True, max_iterations=100),
    "Infomax": jadeica.Infomax(max_iterations=200),
}
COLOURS = {"true": "black", "ok": "#0072B2", "spike": "#D55E00", "bump": "#E69F00", "noise": "grey"}


def traces(ax, rows, labels, title):
    for index, (row, label) in enumerate(zip(rows, labels, strict=True)):
        ax.plot(0.6 * row / np.abs(row).max() - index, linewidth=0.7, color=COLOURS[label])
    ax.set_yticks(-np.arange(len(rows)), labels)
    ax.set_title(title, loc="left", fontsize="medium")


data, sources, _ = jadeica.simulate.sparse_signals()
smoothed = np.array([np.convolve(row, np.ones(10) / 10, "same") for row in data.values])
figure, axes = pyplot.subplots(5, 2, figsize=(11, 11), sharex=True, layout="constrained")
for column, (name, algorithm) in zip(axes.T, ALGORITHMS.items(), strict=True):
    traces(column[0], sources, ["true"] * 3, f"{name}\na) The three simulated sources")
    for ax, (title, X, order) in zip(
        column[1:],
        [("b)", data, 3), ("c)", data, 400), ("d)", data, 50), ("e) Low-passed,", smoothed, 50)],
        strict=True,
    ):
        model = jadeica.fit(X, order, algorithm)
        labels = jadeica.diagnose(X, model).labels
        traces(
            ax,
            model.sources[:5],
            labels[:5],
            f"{title} {order} components: {labels.count('ok')} ok",
        )
    column[-1].set_xlabel("Time")
figure.savefig(folder / "overlearning.png", dpi=80)
print(f"Wrote {folder / 'overlearning.png'}")
