"""The manual's examples, and the example scripts."""

import os
import re
import runpy
import sys
from pathlib import Path

import pytest
from manual import run_page
from matplotlib import pyplot

import jadeica

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    text = page.read_text("utf-8")
    assert run_page(page) == text.count("```python") + text.count("```console")
    pyplot.close("all")
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_every_function_is_in_the_reference():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in jadeica.__all__ if f"`{name}" not in text] == []


@pytest.mark.parametrize("script", ["order_figures", "overlearning_figure"])
def test_example_scripts(script, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, str(tmp_path)])
    runpy.run_path(str(ROOT / "examples" / f"{script}.py"), run_name="__main__")
    pyplot.close("all")
    assert list(tmp_path.glob("*.png"))
