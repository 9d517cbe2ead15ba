"""How often the answers are right. The measured sets are read from JADEICA_TEST_DATA.

python benches/accuracy.py [measured] [faults] [detection] [overlearning]
"""

import itertools
import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from common import heading, row, run_sections
from scipy.signal import lfilter

import jadeica

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import cases
from measured import is_right, known_sets


def measured():
    heading("Measured mixtures", "Set", "Chemicals", "Counted", "Reproducible", "Status", "Right")
    for known in known_sets(Path(os.environ["JADEICA_TEST_DATA"])):
        order = jadeica.select_order(jadeica.Dataset(known.values))
        right = "yes" if is_right(order.n_components, known.count) else "no"
        row(known.name, known.count, order.n_components, order.n_reproducible, order.status, right)


def faults():
    heading(
        "The right number, under faults",
        "Faults at once",
        "Cases",
        "Right",
        "Wrong and called clear",
    )
    for size, seeds in [(1, 100), (2, 10), (3, 3)]:
        outcomes = []
        for chosen, seed in itertools.product(
            itertools.combinations(cases.FAULTS, size), range(seeds)
        ):
            X, count = cases.spoiled(chosen, 1000 + seed)
            order = jadeica.select_order(X)
            outcomes.append(
                [
                    order.n_components == count,
                    order.n_components != count and order.status == "clear",
                ]
            )
        row(size, len(outcomes), *(f"{share:.1%}" for share in np.mean(outcomes, axis=0)))


def detection():
    kinds = [
        ("clear", 0),
        ("ambiguous", 0),
        ("ambiguous", -1),
        ("clear", -1),
        ("ambiguous", 1),
        ("clear", 1),
    ]
    names = [f"{['Right', 'Too many', 'Too few'][side]}, {status}" for status, side in kinds]
    heading("A fading source, 80 x 700, 200 cases a row", "Strength", *names)
    for step, strength in enumerate([20, 14, 10, 8, 7, 6, 5, 4, 3.5, 3, 2, 1]):
        found = Counter()
        for seed in range(200):
            X, count = cases.fading([step, seed], strength)
            order = jadeica.select_order(X)
            found[
                "clear" if order.status == "clear" else "ambiguous",
                np.sign(order.n_components - count),
            ] += 1
        row(strength, *(f"{found[kind] / 200:.1%}".replace(".0%", "%") for kind in kinds))


def overlearning():
    heading(
        "The 1999 paper's Fig. 1, 20 seeds",
        "Case",
        "Algorithm",
        "True ones ok",
        "Others flagged",
        "As spikes",
        "As bumps",
    )
    for (name, order, taps), algorithm in itertools.product(
        [("3 components", 3, 1), ("50", 50, 1), ("400", 400, 1), ("50, low-passed", 50, 10)],
        [jadeica.FastICA, jadeica.Infomax],
    ):
        true, others = Counter(), Counter()
        for seed in range(20):
            data, sources, _ = jadeica.simulate.sparse_signals(seed=seed)
            X = lfilter(np.ones(taps) / taps, 1, data.values)
            # At 400 the spikes are there after a hundred steps, and the rest only polishes them.
            model = jadeica.fit(X, order, algorithm(max_iterations=100 if order == 400 else 1000))
            labels = np.array(jadeica.diagnose(X, model).labels)
            recovered = np.abs(np.corrcoef(sources, model.sources)[:3, 3:]).max(axis=0) > 0.8
            true.update(labels[recovered])
            others.update(labels[~recovered])
        counts = [others.total() - others["ok"], others["spike"], others["bump"]]
        shares = [f"{count / others.total():.1%}" if others else "" for count in counts]
        row(
            name,
            algorithm.__name__,
            f"{true['ok']} of {true.total()}" if true else "none found",
            *shares,
        )


if __name__ == "__main__":
    run_sections([measured, faults, detection, overlearning])
