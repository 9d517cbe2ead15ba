"""The commands, from file to folder of results."""

import errno
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import QUICK, contents, run, summary
from numpy.testing import assert_allclose

import jadeica


@pytest.fixture(autouse=True)
def spectra(tmp_path, monkeypatch, simulation):
    monkeypatch.chdir(tmp_path)
    names = ["<b>x</b>", "=1+1", "$a_$", *simulation.data.names[3:30]]
    frame = pd.DataFrame(simulation.data.values[:30], names, simulation.data.axis)
    frame.insert(0, "@fat", simulation.mixing[:30, 0])
    frame.to_csv("spectra.csv")
    return frame


def test_demo():
    assert "5 components (clear)" in run("demo")
    assert set(contents("jadeica-demo")) == {
        *summary("jadeica-demo")["files"],
        "summary.json",
        "simulated-spectra.csv",
    }


def test_analyze_writes_everything_and_names_stay_text(spectra):
    output = run(
        "analyze",
        "spectra.csv",
        "-o",
        "out",
        "--figures",
        "svg",
        "--criterion",
        "all",
        "--y",
        "@fat",
        "--color-by",
        "@fat",
    )
    assert "30 samples x 800 variables" in output and "Not run" not in output
    assert summary("out")["n_components"] == 5 and summary("out")["criteria"]["kmo"] == 5
    model = jadeica.load("out/model.jadeica")
    sources = pd.read_csv("out/sources.csv", index_col=0)
    assert_allclose(sources.T, model.sources, atol=1e-14)
    assert_allclose(sources.index, model.axis)
    proportions = pd.read_csv("out/proportions.csv", index_col=0)
    assert (
        list(proportions.index[:3]) == ["<b>x</b>", "'=1+1", "$a_$"]
        and proportions.columns[0] == "'@fat"
    )
    page = Path("out/report.html").read_text("utf-8")
    assert (
        "&lt;b&gt;x" in page and "<b>" not in page and not re.search(r'(src|href)="(?!data:)', page)
    )
    assert "$a_$" in Path("out/proportions.svg").read_text("utf-8")

    run("analyze", "spectra.csv", "-o", "out", "-k", 3, "--figures", "pdf", "--no-report")
    assert summary("out")["status"] == "given"
    assert set(contents("out")) == {*summary("out")["files"], "summary.json"}
    assert contents("out")["sources.pdf"].startswith(b"%PDF")


def test_known_spectra_and_proportions(simulation):
    pd.DataFrame(simulation.sources, list("abcde"), simulation.data.axis).to_csv("pure.csv")
    np.savetxt("true.csv", simulation.mixing, delimiter=",")
    pd.DataFrame(simulation.data.values, columns=simulation.data.axis).to_csv("spectra.csv")
    output = run(
        "analyze",
        "spectra.csv",
        "-o",
        "out",
        "--nonnegative",
        "--references",
        "pure.csv",
        "--true-mixing",
        "true.csv",
    )
    assert "Amari index" in output
    assert sorted(pd.read_csv("out/matches.csv")["best match"]) == list("abcde")


def test_apply(spectra):
    run("analyze", "spectra.csv", "-o", "out", "--range", 600, 3300, "--snv", *QUICK)
    spectra.iloc[4, 300:320] += 0.05
    spectra.to_csv("new.csv")
    assert "mixture 5" in run("apply", "out", "new.csv", "-o", "new")
    table = pd.read_csv("new/proportions.csv")
    assert np.flatnonzero(table["unexplained"]).tolist() == [4]
    assert_allclose(
        table.filter(like="IC")[5:], jadeica.load("out/model.jadeica").mixing[5:], atol=1e-10
    )
    spectra.iloc[:, 1:].rename(columns=lambda position: position + 9).to_csv("shifted.csv")
    assert "does not match" in run("apply", "out/model.jadeica", "shifted.csv", "-o", "bad", code=1)
    assert "another folder" in run("apply", "out", "new.csv", "-o", "out", code=1)


def test_noise_gets_a_report_and_no_model():
    np.save("noise.npy", np.random.default_rng(0).normal(size=(30, 200)))
    assert "0 components (none)" in run("analyze", "noise.npy", "-o", "out")
    assert "report.html" in contents("out") and "model.jadeica" not in contents("out")


def test_errors_are_one_line_and_lose_nothing(monkeypatch):
    assert "no such file" in run("analyze", "absent.csv", "-o", "out", code=1)
    assert "spectra.csv" in run("analyze", "spectra.csv", "-o", "spectra.csv/out", *QUICK, code=1)
    run("analyze", "spectra.csv", "-o", "out", *QUICK)
    before = contents("out")
    assert "is an input" in run("analyze", "out/sources.csv", "-k", 2, "-o", "out", *QUICK, code=1)

    write = Path.write_bytes

    def full_disk(path, content):
        if "model" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert "No space left" in run("analyze", "spectra.csv", "-k", 2, "-o", "out", *QUICK, code=1)
    assert contents("out") == before


@pytest.mark.parametrize(("name", "expected"), [("carbs_raman", 3), ("als2004_hplc_dad", 4)])
def test_real_data_as_npz_and_as_csv(shared, real, name, expected):
    pd.DataFrame(real(name), columns=real(name, "axis")).to_csv("axis.csv", index=False)
    np.savetxt("bare.csv", real(name), delimiter=",")
    for path in (shared / f"{name}.npz", "axis.csv", "bare.csv"):
        run("analyze", path, "-o", "out", *QUICK)
        assert summary("out")["n_components"] == expected


@pytest.mark.parametrize(
    "name", ["olive_oil_eem", "sugar_eem", "emulsion_raman_image", "foetal_ecg"]
)
def test_real_data_from_file_to_report(shared, name):
    run("analyze", shared / f"{name}.npz", "-o", "out")
    assert summary("out")["n_components"] > 1 and "report.html" in contents("out")


def test_a_repeated_option_is_used_or_refused(spectra, simulation):
    spectra.assign(oil=simulation.mixing[:30, 1], batch="a").to_csv("two.csv")
    run("analyze", "two.csv", "-o", "out", "--y", "@fat", "--y", "oil", *QUICK)
    headings = list(pd.read_csv("out/criterion-known-y.csv"))
    assert headings == ["order", "|r| with @fat", "|r| with oil"]
    twice = ["--groups", "batch", "--groups", "oil"]
    assert "takes one value" in run("analyze", "two.csv", "-o", "out", *twice, code=2)


def test_a_components_position_is_on_the_axis():
    run("analyze", "spectra.csv", "-o", "out", "--range", 600, 1800, *QUICK)
    sources, components = (
        pd.read_csv("out/sources.csv", index_col=0),
        pd.read_csv("out/components.csv"),
    )
    assert_allclose(components["position"], (sources - sources.mean()).abs().idxmax())


def test_apply_and_batch_say_what_they_left_out(spectra):
    run("analyze", "spectra.csv", "-o", "out", *QUICK)
    spectra.iloc[7] = np.nan
    spectra.to_csv("new.csv")
    assert "Left out 1 row with no numbers: 'mixture 8'" in run(
        "apply", "out", "new.csv", "-o", "new"
    )
    assert "mixture 8" in summary("new")["left_out"][0]
    Path("sets").mkdir()
    spectra.iloc[::2, 100:190] = np.nan
    spectra.to_csv("sets/gaps.csv")
    Path("sets/more.xyz").write_text("1 2")
    for _ in ("analysed", "skipped as finished"):
        output = run("batch", "sets", "-o", "all")
        row = pd.read_csv("all/summary.csv").iloc[0]
        assert "Passed over more.xyz" in output and "spectra in rows" in row["notes"]
        for text in (output, row["flags"]):
            assert "mixture 8" in text and "Left out 90 variables" in text
