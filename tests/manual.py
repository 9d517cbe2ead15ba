"""Runs a page of the manual in an empty folder: python tests/manual.py PAGE.

`python` blocks share one namespace. In `console` blocks, each line after "$ " is run, and the
lines below it must be in its output.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run_page(page):
    blocks = re.findall(
        r"^```(python|console)\n(.*?)^```", Path(page).read_text("utf-8"), re.M | re.S
    )
    namespace = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for language, text in blocks:
            if language == "python":
                exec(compile(text, str(page), "exec"), namespace)
                continue
            for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
                command, *expected = step.splitlines()
                output = subprocess.check_output(command, shell=True, encoding="utf-8")
                for line in expected:
                    assert line.removesuffix("...") in output, (command, line, output)
    return len(blocks)


if __name__ == "__main__":
    print(f"Ran {run_page(sys.argv[1])} examples.")
