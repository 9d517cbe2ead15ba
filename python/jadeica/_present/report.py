"""The report, as one offline page."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._analysis.analysis import Analysis
from .._base.arrays import Columns
from .._base.words import counted, listed
from .._model.control import Projection
from .._order.results import RecordingOrder, SpectraOrder
from .._resolve.wording import EVIDENCE
from .figures import data_url
from .plots.sheets import render, sheet_of

_SHOWN_SAMPLES = 200
# Beside one data file there may be references, known spectra and a sample sheet.
_FEW_FILES = 4


def report_page(analysis: Analysis, summary: dict[str, Any], pictures: dict[str, bytes]) -> str:
    return _page(
        "report.html.jinja",
        summary["inputs"],
        analysis=analysis,
        headline=counted(analysis.n_components),
        summary=summary,
        pictures={name: data_url(picture) for name, picture in pictures.items()},
        methods=methods_paragraph(analysis),
    )


def application_page(
    projection: Projection, concentrations: Columns, summary: dict[str, Any]
) -> str:
    return _page(
        "application.html.jinja",
        summary["inputs"][1:],
        projection=projection,
        concentrations=concentrations,
        summary=summary,
        chart=data_url(render(sheet_of(projection), ["png"])["png"]),
    )


def _page(template: str, inputs: list[str], **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["cell"] = lambda value: (
        f"{value:.4g}" if isinstance(value, float) else value
    )
    environment.filters["rows"] = lambda table: list(
        zip(*(column[:_SHOWN_SAMPLES] for column in table.values()), strict=True)
    )
    # Several files go by the name of their folder.
    paths = [Path(name) for name in inputs]
    in_first_folder = sum(path.parent == paths[0].parent for path in paths)
    is_folder = in_first_folder > _FEW_FILES and paths[0].parent.name
    name = paths[0].parent.name if is_folder else paths[0].name if paths else ""
    versions = f"jadeica {_core.VERSION}, NumPy {np.__version__}"
    return environment.get_template(template).render(name=name, versions=versions, **values)


def methods_paragraph(analysis: Analysis) -> str:
    """What was done, in words fit for a paper."""
    model, order, sentences = analysis.model, analysis.order, []
    if model:
        if steps := [step.describe() for step in model.recipe]:
            sentences.append(f"The data were preprocessed by {listed(steps)}.")
        sentences.append(
            f"Independent component analysis of {counted(len(model.mixing), 'mixture')} of "
            f"{counted(model.sources.shape[1], 'variable')} was carried out with "
            f"{model.citation or model.algorithm}, using jadeica {_core.VERSION}."
        )
    if isinstance(order, SpectraOrder):
        sentences += _how_chosen(analysis, order)
        if len(order.wild_cells):
            cells = counted(len(order.wild_cells), "isolated outlying value")
            sentences.append(f"Before that, {cells} had been replaced by model estimates.")
        if order.variable_weights is not None or order.row_weights is not None:
            sentences.append("Noisy variables or samples were weighted down while fitting.")
    elif isinstance(order, RecordingOrder):
        sentences.append(
            f"The data were compressed to {counted(order.n_components, 'principal component')}, "
            "as supported by their effective sample size, and the reliability of each component "
            "was assessed by comparing its mixing maps in the two halves of the recording."
        )
    else:
        sentences.append(f"The number of components was set to {analysis.n_components}.")
    if model and model.nonnegative:
        assert model.resolution is not None
        sentences.append(
            "The solution was then transformed towards non-negative spectra and proportions, on "
            f"the evidence of {EVIDENCE[model.resolution.evidence]} (lack of fit "
            f"{model.lack_of_fit:.2%})."
        )
    if model and model.calibration:
        sentences.append(
            "Known properties were regressed on all principal components with ridge shrinkage, "
            "chosen and assessed by leaving out each independent sample in turn."
        )
    if analysis.diagnosis:
        was_split = np.isfinite(analysis.diagnosis.agreement).any()
        sentences.append(
            "Components were screened for overlearning (Hyvärinen et al., 1999)"
            f"{' and sought again in halves of the samples' if was_split else ''}, and "
            f"{analysis.diagnosis.n_components} of {analysis.n_components} passed."
        )
    return " ".join(sentences)


def _how_chosen(analysis: Analysis, order: SpectraOrder) -> list[str]:
    status = analysis.status.replace("at_limit", "a lower bound").replace(
        "none", "none: no source was found"
    )
    if order.agreement.size:
        by_halves = (
            f"ICA-by-Blocks (Jouan-Rimbaud Bouveresse et al., 2012) over {len(order.agreement)} "
            f"random splits of the samples into halves reproduced {counted(order.n_reproducible)}."
        )
    else:
        by_halves = "The samples were too few to check it by splitting them."
    if analysis.n_components != order.n_components:
        chosen = "was the highest order that reproduced"
    else:
        chosen = (
            "was counted from the sizes of the principal components that stood above the noise, "
            "leaving out distortions and small, gradually falling ones"
        )
    return [
        f"The number of components ({analysis.n_components}) {chosen}. Its status was {status}.",
        by_halves,
    ]
