"""Batches: failures, resuming, shards and clusters."""

import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import jadeica

COUNT = 90
COMMAND = [sys.executable, "-m", "jadeica", "batch"]


def results(folder):
    """Every file's content, less the times in summary.csv."""
    files = {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
    rows = csv.DictReader(files["summary.csv"].decode().splitlines())
    return files | {"summary.csv": [row | {"seconds": ""} for row in rows]}


def wait_for_results(folder, count):
    deadline = time.monotonic() + 120
    while len(list(folder.glob("*/summary.json"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def small(seed):
    return jadeica.simulate.infrared(40, 500, seed=seed).data.values


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    for seed in range(COUNT):
        np.save(folder / f"set{seed}.npy", small(seed))
    return folder


@pytest.fixture(scope="module")
def expected(sets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-thread")
    assert [outcome.n_components for outcome in jadeica.batch(sets, folder, threads=1)] == [
        5
    ] * COUNT
    return results(folder)


def test_arrays_from_a_generator_keep_their_models():
    calls = []
    arrays = (small(seed) if seed != 1 else np.ones((9, 9)) for seed in range(3))
    outcomes = jadeica.batch(arrays, n_components=4, progress=lambda *call: calls.append(call[1]))
    assert [outcome.status for outcome in outcomes] == ["given", "error", "given"] and calls == [
        1,
        2,
        3,
    ]
    np.testing.assert_array_equal(outcomes[2].model.sources, jadeica.fit(small(2), 4).sources)
    with pytest.raises(jadeica.InputError, match="n_component"):
        jadeica.batch([small(0)], n_component=4)


def test_bad_files_and_equal_names(tmp_path):
    for seed, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "=x.npy", small(seed))
    (tmp_path / "bad.csv").write_text("nothing here")
    (tmp_path / "sets.txt").write_text("a/=x.npy\nbad.csv\n\nb/=x.npy\nabsent.npy\n")
    done = subprocess.run(
        [*COMMAND, tmp_path / "sets.txt", "-o", tmp_path / "out", "--report"], capture_output=True
    )
    assert done.returncode == 1 and b"2 of 4" in done.stdout
    rows = results(tmp_path / "out")["summary.csv"]
    assert [row["status"] for row in rows] == ["clear", "error", "clear", "error"]
    assert "no numbers" in rows[1]["error"] and rows[0]["folder"] != rows[2]["folder"]
    assert (tmp_path / "out" / rows[2]["folder"] / "report.html").exists()


def test_only_unchanged_sets_are_skipped(tmp_path):
    paths = [tmp_path / f"{name}.npy" for name in "abc"]
    for path in paths:
        np.save(path, small(0))

    def redone(**options):
        for model in tmp_path.glob("out/*/model.jadeica"):
            os.utime(model, (0, 0))
        jadeica.batch(paths, tmp_path / "out", **options)
        return {
            model.parent.name
            for model in tmp_path.glob("out/*/model.jadeica")
            if model.stat().st_mtime
        }

    assert redone() == set("abc") and redone() == set()
    np.save(paths[0], small(1))
    (tmp_path / "out/b/sources.csv").unlink()
    assert redone() == set("ab") and redone(seed=1) == set("abc")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize(("after", "kill"), [(1, "killpg"), (40, "killpg"), (20, "kill")])
def test_a_killed_run_resumes(sets, expected, tmp_path, after, kill):
    command = [*COMMAND, sets, "-o", tmp_path, "--threads", "2"]
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE) as process:
        wait_for_results(tmp_path, after)
        getattr(os, kill)(process.pid, signal.SIGKILL)
        # The pipe closes once the last worker has gone.
        process.communicate(timeout=100)
    assert not (tmp_path / "summary.csv").exists()
    subprocess.run(command, check=True, capture_output=True)
    assert results(tmp_path) == expected


def test_shards_share_the_work(sets, expected, tmp_path):
    parts = [jadeica.batch(sets, tmp_path, shard=(index, 4)) for index in range(4)]
    assert (
        len({outcome.input for part in parts for outcome in part}) == sum(map(len, parts)) == COUNT
    )
    jadeica.batch(sets, tmp_path)
    assert {
        name: content for name, content in results(tmp_path).items() if "-of-" not in name
    } == expected


def test_a_data_set_that_kills_its_worker_stops_nothing():
    def fatal_for_short_data(whitened):
        if whitened.shape[1] == 499:
            os._exit(1)
        return np.eye(len(whitened))

    arrays = (small(seed)[:, seed == 3 :] for seed in range(12))
    outcomes = jadeica.batch(arrays, n_components=2, algorithm=fatal_for_short_data, threads=2)
    assert [outcome.status for outcome in outcomes] == ["given"] * 3 + ["error"] + ["given"] * 8


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_that_loses_a_worker(sets, expected, tmp_path):
    from distributed import Client, LocalCluster

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        with subprocess.Popen(
            [*COMMAND, sets, "-o", tmp_path, "--scheduler", cluster.scheduler_address]
        ) as process:
            wait_for_results(tmp_path, 10)
            os.kill(victim, 9)
            assert not Path(tmp_path, "summary.csv").exists()
        assert process.returncode == 0
    assert results(tmp_path) == expected
