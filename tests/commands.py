"""Runs the command line inside the test's own process."""

import json
from pathlib import Path

from click.testing import CliRunner

from jadeica._cli import main

QUICK = ["--figures", "none", "--no-report"]


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
