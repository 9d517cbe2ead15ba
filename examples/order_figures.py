"""Redraws Figs. 2 to 6 and 10 of Jouan-Rimbaud Bouveresse et al. (2012) from simulated data.

python examples/order_figures.py [FOLDER]
"""

import sys
from pathlib import Path

from matplotlib import pyplot

import jadeica

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")
folder.mkdir(parents=True, exist_ok=True)


def spectra(ax, axis, rows, title):
    ax.plot(axis, rows.T, linewidth=0.6, color="#0072B2", alpha=1 if rows.ndim == 1 else 0.15)
    ax.set(xlim=axis[[0, -1]], xlabel="Wavenumber (cm⁻¹)", ylabel="Absorbance")
    ax.set_title(title, loc="left", fontsize="medium")


data, sources, mixing = jadeica.simulate.infrared(noise=0.001)
figure, axes = pyplot.subplot_mosaic("abc;def;ggg", figsize=(11, 7), layout="constrained")
for letter, source in zip("abcde", sources, strict=True):
    spectra(axes[letter], data.axis, source, f"{letter}) Simulated source")
spectra(axes["f"], data.axis, data.values - mixing @ sources, "f) Noise")
spectra(axes["g"], data.axis, data.values, "g) 100 mixtures")
figure.savefig(folder / "figure-2.png")

jadeica.ica_by_blocks(data, 10).plot().figure.savefig(folder / "figure-3.png")
jadeica.durbin_watson(data, 10).plot().figure.savefig(folder / "figure-4.png")

noisy = jadeica.simulate.infrared(noise=0.1).data
figure, (first, second, third) = pyplot.subplots(1, 3, figsize=(14, 3.8), layout="constrained")
spectra(first, noisy.axis, noisy.values, "Mixtures with 10% noise")
jadeica.ica_by_blocks(noisy, 10).plot(second)
jadeica.durbin_watson(noisy, 10).plot(third)
figure.savefig(folder / "figure-5.png")

jadeica.ssr(data, 10).plot().figure.savefig(folder / "figure-6.png")

fruit = jadeica.prepare(jadeica.simulate.fruit().data, snv=True)
figure, ax = pyplot.subplots(figsize=(8, 8), layout="constrained")
jadeica.westad(fruit, 9).plot(ax)
figure.savefig(folder / "figure-10.png")
print(f"Wrote six figures to {folder}")
