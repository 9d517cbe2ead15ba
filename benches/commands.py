"""Start-up, the commands, batches, memory and Ctrl-C, each in a fresh process. Linux only.

python benches/commands.py [startup] [batches] [memory] [interrupts]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
from common import (
    CORES,
    duration,
    fastica_sweep,
    heading,
    python,
    ratio,
    row,
    run_sections,
    spectra,
    timed,
)

import jadeica

JADEICA = [sys.executable, "-m", "jadeica"]
PEAK = """
import sys, numpy as np, jadeica
def status(name):
    return next(int(line.split()[1]) * 1024 for line in open("/proc/self/status") if name in line)
X = np.load(sys.argv[1])
jadeica.fit(np.random.rand(20, 2000), 3), jadeica.ica_by_blocks
open("/proc/self/clear_refs", "w").write("5")
before = status("VmRSS")
eval(sys.argv[2])
print((status("VmHWM") - before) / X.nbytes)
"""
INTERRUPT = """
import os, signal, sys, threading, time, numpy as np, jadeica
signal.signal(2, signal.default_int_handler)
X = np.random.default_rng(0).standard_normal(eval(sys.argv[1]), np.float32)
threading.Timer(0.7, os.kill, [os.getpid(), 2]).start()
start = time.perf_counter()
try: eval(compile(sys.argv[2], 'job', 'eval'))
except KeyboardInterrupt: print(time.perf_counter() - start - 0.7)
"""


def run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def watched(*command):
    """The seconds taken, and the most memory allocated by the command and its workers together."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            total = 0
            try:
                tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
                for pid in [process.pid, *" ".join(task.read_text() for task in tasks).split()]:
                    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
                    total += sum(int(line.split()[1]) * 1024 for line in lines if "RssAnon" in line)
            except OSError:
                continue
            peak = max(peak, total)
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def startup():
    heading("Start-up", "Job", "Time", "Against")
    code = "import numpy, time; t = time.time(); import jadeica; {}; print(time.time() - t)"
    for name, statement in [
        ("`import jadeica`, after NumPy", "0"),
        ("and first touching `fit`", "jadeica.fit"),
    ]:
        row(name, duration(min(float(python(code.format(statement))) for _ in range(5))), "")
    row("`jadeica --help`", duration(timed(lambda: run(*JADEICA, "--help"))[0]), "")
    pyplot = timed(lambda: run(sys.executable, "-c", "import matplotlib.pyplot"), 3)[0]
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "spectra.csv"), Path(folder, "out")
        np.savetxt(path, jadeica.simulate.infrared().data.values, delimiter=",")
        for name, arguments in {
            "analyze`, 100 x 800, with the report": ["analyze", path, "-o", out],
            "apply`": ["apply", out, path, "-o", out / "new"],
            "demo`": ["demo", "-o", out / "demo"],
        }.items():
            seconds = timed(lambda: run(*JADEICA, *arguments), 4)[0]
            row(
                f"`jadeica {name}",
                duration(seconds),
                f"{seconds / pyplot:.1f} times `import matplotlib.pyplot`",
            )


def batches():
    heading("Batches of 100 x 800", "Run", "Per data set", "Peak memory", "Against FastICA")
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(2000):
            for count in (200, 2000):
                if seed < count:
                    Path(folder, str(count)).mkdir(exist_ok=True)
                    np.save(
                        Path(folder, str(count), f"{seed}.npy"),
                        jadeica.simulate.infrared(seed=seed).data.values,
                    )
        paths = sorted(Path(folder, "200").iterdir())
        with joblib.Parallel(CORES) as parallel:
            sweep = joblib.delayed(lambda path: fastica_sweep(np.load(path), 10))
            parallel(map(sweep, paths[:4]))
            theirs = timed(lambda: parallel(map(sweep, paths[:60])), 0)[0] / 60
        row("One FastICA sweep each, under joblib", duration(theirs), "", "")
        for name, count in [
            ("200 sets", 200),
            ("2,000 sets", 2000),
            ("The same again, all finished", 2000),
        ]:
            seconds, peak = watched(
                *JADEICA, "batch", Path(folder, str(count)), "-o", Path(folder, f"out{count}")
            )
            row(
                name,
                duration(seconds / count),
                f"{peak / 1e6:.0f} MB",
                ratio(theirs, seconds / count),
            )


def memory():
    heading("Memory", "Job", "Peak beyond the input")
    with tempfile.TemporaryDirectory(dir=os.environ.get("JADEICA_SCRATCH")) as folder:
        path = Path(folder, "X.npy")
        for X, jobs in [
            (spectra(320, 13_986, 17), ["fit(X, 17)", "ica_by_blocks(X, 20)", "select_order(X)"]),
            (
                jadeica.simulate.recording(64, 300_000).data.values,
                ["fit(X, 64, 'fastica')", "fit(X, 64, 'infomax')"],
            ),
        ]:
            np.save(path, X)
            for job in jobs:
                row(
                    f"`{job}`, {len(X)} x {X.shape[1]:,}",
                    f"{float(python(PEAK, path, 'jadeica.' + job)):.2f} times the input",
                )
        block, random = (
            spectra(20_000, 1000, 5, noise=0).astype(np.float32),
            np.random.default_rng(0),
        )
        image = np.lib.format.open_memmap(path, "w+", np.float32, (1_000_000, 1000))
        for part in np.split(image, 50):
            part[:] = block + 1e-3 * random.standard_normal(block.shape, np.float32)
        image.flush()
        seconds, peak = watched(*JADEICA, "analyze", path, "-o", Path(folder, "out"))
        row(
            "`jadeica analyze`, 1,000,000 x 1,000 in a 4 GB file",
            f"{peak / 1e6:.0f} MB in all, in {duration(seconds)}",
        )


def interrupts():
    heading("Ctrl-C", "Job", "Stops after")
    for shape, job in [
        ("80, 30_000", "fit(X, 80)"),
        ("100, 500_000", "fit(X, 100, 'infomax')"),
        ("3000, 20_000", "fit(X, 10, threads=1)"),
        ("2000, 2500", "fit(X, 800, 'fastica')"),
    ]:
        row(
            f"`{job}`, {shape.replace(', ', ' x ').replace('_', ',')}",
            duration(float(python(INTERRUPT, shape, "jadeica." + job))),
        )


if __name__ == "__main__":
    run_sections([startup, batches, memory, interrupts])
