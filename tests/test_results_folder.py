"""Nothing of the user's is lost, and a folder never holds a mix of two runs."""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from commands import QUICK, contents, run, summary

import jadeica


def save(path, seed=0):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.save(path, jadeica.simulate.infrared(20, 200, seed=seed).data.values)


def assert_whole(folder):
    found = contents(folder)
    listed = json.loads(found.pop("summary.json"))["sha256"]
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in found.items()}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("in.npy")
    Path("out").mkdir()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("analyze in.npy", "proportions.csv"),
        ("analyze in.npy", "report.html"),
        ("analyze in.npy", "summary.json"),
        ("apply fitted in.npy", "proportions.csv"),
        ("batch in.npy", "summary.csv"),
        ("demo", "simulated-spectra.csv"),
        ("demo", "sources.csv"),
    ],
)
def test_a_users_file_stops_the_run_and_nothing_changes(command, name):
    run("analyze", "in.npy", "-o", "fitted", *QUICK)
    Path("out", name).write_text("mine")
    assert name in run(*command.split(), "-o", "out", code=1)
    assert contents("out") == {name: b"mine"}


def test_a_users_file_in_one_data_sets_folder():
    Path("out/in").mkdir()
    Path("out/in/sources.csv").write_text("mine")
    assert "sources.csv" in run("batch", "in.npy", "-o", "out", code=1)
    assert contents("out/in") == {"sources.csv": b"mine"}


@pytest.mark.parametrize("name", ["proportions.csv", "report.html"])
def test_a_result_that_was_edited_is_the_users(name):
    run("analyze", "in.npy", "-o", "out", "--figures", "none")
    with Path("out", name).open("a") as file:
        file.write("checked")
    before = contents("out")
    assert "changed since" in run("analyze", "in.npy", "-o", "out", "-k", 2, *QUICK, code=1)
    assert contents("out") == before


def test_another_programs_summary_deletes_nothing():
    Path("out/raw.csv").write_text("mine")
    Path("out/summary.json").write_text(json.dumps({"versions": {"x": 1}, "files": ["raw.csv"]}))
    before = contents("out")
    run("analyze", "in.npy", "-o", "out", *QUICK, code=1)
    assert contents("out") == before


def test_results_of_the_first_release_are_replaced_and_other_files_stay():
    old = {"versions": {"jadeica": "0.1.0"}, "files": ["sources.csv", "ssr.csv", "../in.npy"]}
    for name, text in {
        "summary.json": json.dumps(old),
        "sources.csv": "",
        "ssr.csv": "",
        "notes": "mine",
    }.items():
        Path("out", name).write_text(text)
    run("analyze", "in.npy", "-o", "out", *QUICK)
    assert set(contents("out")) == {*summary("out")["files"], "summary.json", "notes"}


def test_the_demo_can_be_repeated():
    run("demo", "-o", "out")
    run("demo", "-o", "out")


def test_runs_into_one_folder_take_turns():
    analyses = [jadeica.analyze(np.load("in.npy"), order) for order in (2, 3, 4, 5)]
    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            list(pool.map(lambda one: one.write("out", figures=None, report=False), analyses))
            assert_whole("out")


KILLED_AT_A_RENAME = """
import itertools, os, sys, numpy, jadeica
renames, replace = itertools.count(), os.replace
os.replace = lambda *paths: os._exit(9) if next(renames) == int(sys.argv[1]) else replace(*paths)
jadeica.analyze(numpy.load("in.npy"), 2).write("out", figures=None, report=False)
"""


@pytest.mark.parametrize("step", range(6))
def test_a_killed_run_leaves_whole_results_or_no_summary(step):
    run("analyze", "in.npy", "-o", "out", "--criterion", "kmo", *QUICK)
    before = contents("out")
    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, str(step)]).returncode == 9
    visible = {name: content for name, content in contents("out").items() if name[0] != "."}
    assert visible == before or "summary.json" not in visible
    run("analyze", "in.npy", "-o", "out", "-k", 3, *QUICK)
    assert_whole("out")


def test_another_input_of_the_same_name_gets_its_own_folder():
    save("monday/run.npy", 1)
    save("tuesday/run.npy", 2)
    (monday,) = jadeica.batch("monday", "out")
    before = contents("out/run")
    (tuesday,) = jadeica.batch("tuesday", "out")
    assert monday.folder == "run" != tuesday.folder and contents("out/run") == before
    save("tuesday/run.npy", 3)
    assert jadeica.batch("tuesday", "out")[0].folder == tuesday.folder
    arrays = [np.load("monday/run.npy"), np.load("tuesday/run.npy")]
    assert (
        len({jadeica.batch([X], "out", n_components=k)[0].folder for X in arrays for k in (2, 3)})
        == 2
    )


@pytest.mark.parametrize("output", ["raw", "raw/a"])
def test_results_are_not_written_among_raw_spectra(output):
    save("raw/a/1.npy")
    before = contents("raw")
    assert "holds inputs" in run("batch", "raw/a", "--each-folder", "-o", output, code=1)
    assert contents("raw") == before


def test_an_input_that_now_fails_has_no_results():
    jadeica.batch(["in.npy"], "out")
    Path("out/in/notes").write_text("mine")
    Path("in.npy").write_text("damaged")
    assert jadeica.batch(["in.npy"], "out")[0].status == "error"
    assert list(contents("out/in")) == ["notes"]


@pytest.mark.parametrize("given", ["cube.hdr", "cube.raw"])
def test_a_change_to_a_cubes_header_is_noticed(given):
    np.load("in.npy").tofile("cube.raw")
    for height in (4, 5):
        fields = {"samples": 20 // height, "lines": height, "bands": 200, "data type": 5}
        fields |= {"interleave": "bip", "byte order": 0}
        Path("cube.hdr").write_text("ENVI\n" + "".join(f"{k} = {v}\n" for k, v in fields.items()))
        jadeica.batch([given], "out")
        assert jadeica.load("out/cube/model.jadeica").image_shape == (height, 20 // height)


def test_a_mistyped_option_loses_no_results():
    jadeica.batch(["in.npy"], "out")
    before = contents("out/in")
    run("batch", "in.npy", "-o", "out", "--smooth", 10, code=1)
    assert summary("out/in")["status"] == "outdated"
    assert contents("out/in") | {"summary.json": b""} == before | {"summary.json": b""}
    assert jadeica.batch(["in.npy"], "out")[0].status == "clear" and contents("out/in") == before


def test_an_edit_to_results_of_the_first_release_is_kept():
    Path("out/sources.csv").write_text("edited")
    Path("out/summary.json").write_text(
        json.dumps({"versions": {"jadeica": "0.1.0"}, "files": ["sources.csv"]})
    )
    os.utime("out/summary.json", (0, 0))
    assert "changed since" in run("analyze", "in.npy", "-o", "out", *QUICK, code=1)


def test_results_are_never_taken_for_inputs_nor_inputs_for_results():
    save("days/a/1.npy")
    save("days/b/1.npy")
    assert "holds inputs" in run("batch", "days", "-o", "days/b", code=1)
    run("batch", "days/a/1.npy", "-o", "days/a")
    assert "1 of 1" in run("batch", "days/a", "-o", "out")
