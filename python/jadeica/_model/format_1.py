"""Turns the JSON of a model file of format 1 into that of format 2. Arrays stay where they are."""

from __future__ import annotations

from typing import Any

from .._data.grid import numbering
from .._ica.algorithms import ALGORITHMS

Tree = dict[str, Any]
_KINDS = {
    "Grid": "variables",
    "SpectraOrder": "order-of-spectra",
    "RecordingOrder": "order-of-recording",
    "DurbinWatson": "durbin-watson",
    "SSR": "ssr",
}


def from_format_1(model: Tree) -> Tree:
    fields = dict(model["fields"])
    settings = dict(fields.pop("settings")["items"])
    steps = _steps(fields.pop("recipe")["fields"])
    fields["variables"] = fields.pop("grid")
    method = settings["algorithm"].partition("(")[0].lower()
    return _record(
        "model",
        **{name: _renamed(value) for name, value in fields.items()},
        preprocessing=steps,
        # It gave rows with no names their numbers.
        has_names=tuple(fields["names"]) != numbering(len(fields["names"])),
        resolution=None,
        usual_residuals=None,
        variable_weights=None,
        groups=None,
        pixels=None,
        quantity="",
        calibration=None,
        training_residuals=None,
        method=method if method in ALGORITHMS else "function",
        algorithm=settings["algorithm"],
        citation=ALGORITHMS[method].citation if method in ALGORITHMS else "",
        seed=settings["seed"],
        learned_on_filtered=settings.get("learned_on_filtered", False),
        sample_size=_record(
            "sample-size",
            effective=settings["effective_size"],
            kurtosis_error=settings["kurtosis_error"],
            chance_kurtosis=settings["chance_kurtosis"],
            supported_order=settings["supported_order"],
        ),
    )


def _record(record: str, /, **fields: Any) -> Tree:
    return {"record": record, "fields": fields}


def _renamed(value: Any) -> Any:
    if not (isinstance(value, dict) and "type" in value):
        return value
    fields = {name: _renamed(item) for name, item in value["fields"].items()}
    if "status" in fields:
        # Its one number was the highest order that reproduces.
        fields["n_reproducible"] = fields["n_components"]
        fields["reproducible_status"] = fields["status"]
        fields["reproducible_explanation"] = fields["explanation"]
    if "agreement" in fields:
        no_sizes = {"dtype": "float64", "shape": [0], "values": []}
        fields |= {"n_significant": fields["n_components"], "sizes": no_sizes, "causes": []}
    return _record(_KINDS[value["type"]], **fields)


def _steps(recipe: Tree) -> list[Tree]:
    steps = []
    if recipe["ranges"]:
        steps.append(_record("ranges", ranges=recipe["ranges"]))
    steps += [
        _record(mask, half_width=recipe[mask]) for mask in ("rayleigh", "raman") if recipe[mask]
    ]
    if recipe["smooth"]:
        settings = {"degree": recipe["degree"], "derivative": recipe["derivative"]}
        steps.append(
            _record("savitzky-golay", window=recipe["smooth"], follows_axis=False, **settings)
        )
    if recipe["snv"]:
        steps.append(_record("snv"))
    return steps
