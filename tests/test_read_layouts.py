"""The layouts that instruments export, with their units, sample sheets and gaps."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import run
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import jadeica

AXIS = np.arange(800.0, 1600, 8)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def frame():
    values = jadeica.simulate.infrared(12, len(AXIS)).data.values.round(6)
    return pd.DataFrame(values, pd.Index([f"s{n}" for n in range(12)], name="sample"), AXIS)


def eem():
    emission, excitation = np.arange(250.0, 550, 5), np.arange(260.0, 600, 10)
    values = np.outer(
        np.exp(-(((emission - 420) / 50) ** 2)), np.exp(-(((excitation - 320) / 40) ** 2))
    )
    return pd.DataFrame(values.round(6), emission, excitation)


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("renishaw_laser.txt", (84, 140), 70.6955),
        ("Witec_TrueMatch.txt", (2, 1024), 683),
        ("cary_eclipse", (2, 186, 47), 0.228337),
        ("shimadzu_stacked_eem.TXT", (1, 181, 45), 2.3e-5),
        ("aqualog.dat", (1, 125, 121), 0),
        ("usgs_asphalt.asc", (1, 2151), 0.042736),
        ("renishaw_map.wdf", (9, 47), 2.085618),
        ("perkin_elmer.sp", (1, 3301), 0.037239),
        ("omnic_group.spg", (2, 5549), 1.98315),
        ("soil.asd", (1, 2151), 15.700499),
        ("scientific_notation_example.jdx", (1, 1867), 0.069749),
        ("OceanOptics_comma.jdx", (1, 3648), 32822.795),
    ],
)
def test_real_exports(shared, name, shape, first):
    data = jadeica.read(shared / "exports" / name)
    assert (len(data), *data.grid.shape) == shape
    assert_allclose(data.values[0, 0], first, rtol=2e-5)
    assert not list(Path().iterdir())


def test_real_exports_that_need_an_option(shared):
    filters, masses = (shared / "exports" / n for n in ("cary_uvvis_filters.csv", "m_xyxy.spc"))
    with pytest.raises(jadeica.InputError, match="absorbance=True"):
        jadeica.read(filters)
    assert len(jadeica.read(filters, absorbance=True, interpolate=True)) == 11
    with pytest.raises(jadeica.InputError, match="interpolate=True"):
        jadeica.read(masses)
    assert len(jadeica.read(masses, interpolate=True)) == 512
    assert np.isnan(jadeica.read(shared / "exports/usgs_splib07_60.hdr").values).sum() == 1094


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("mark", "separator"), [(".", ";"), (",", ";"), (",", ","), ("'", ";"), (" ", ";")]
)
@pytest.mark.parametrize("decimals", [0, 2])
def test_thousands_separators(frame, turned, mark, separator, decimals):
    counts = (2000 * frame + 200).round(decimals)
    marks = str.maketrans({",": mark, ".": "," if mark == "." else "."})
    typed = counts.map(lambda value: f"{value:,.{decimals}f}".translate(marks))
    typed.columns = [f"{position:,.0f}".translate(marks) for position in AXIS]
    (typed.T.rename_axis("Raman shift") if turned else typed).to_csv("counts.csv", sep=separator)
    data = jadeica.read("counts.csv")
    assert_array_equal(data.values, counts)
    assert_array_equal(data.axis, AXIS)


def test_three_decimals_beside_sample_numbers_are_decimals(frame):
    table = (frame + 1).round(3).set_axis(pd.Index(range(101, 113), name="id"))
    table.assign(batch=7).to_csv("table.csv", sep=";", float_format="%.3f")
    assert_array_equal(jadeica.read("table.csv").values, table)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("form", ["1.{}", "{:03}"])
def test_names_stay_as_typed(frame, turned, form):
    names = [form.format(number) for number in range(1, 13)]
    table = frame.set_axis(pd.Index(names, name="sample"))
    (table.T.rename_axis("Wavelength") if turned else table).to_csv("names.csv")
    assert list(jadeica.read("names.csv").names) == names


def test_summary_rows_and_hidden_sheets_are_no_data(frame):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.concat([frame, frame.agg(["mean", "std"])]).to_excel(book, sheet_name="data")
        pd.concat([frame] * 5).to_excel(book, sheet_name="old")
        book.sheets["old"].sheet_state = "hidden"
    data = jadeica.read("book.xlsx")
    assert_array_equal(data.values, frame)
    assert "'mean'" in data.omissions[0]


@pytest.mark.parametrize("by", ["sample", "wavelength"])
def test_long_tables(frame, by):
    long = frame.reset_index().melt("sample", var_name="wavelength")
    long.sort_values(by, kind="stable").to_csv("long.csv", index=False)
    for data in (jadeica.read("long.csv"), jadeica.read(pd.read_csv("long.csv"))):
        assert_array_equal(data.values, frame.loc[list(data.names)])
        assert len(data) == 12


def test_maps_keep_their_shape(frame):
    y, x = np.divmod(np.arange(12), 4)
    lines = [(2.5 * x[n], 2.5 * y[n], *pair) for n in range(12) for pair in frame.iloc[n].items()]
    np.savetxt("long.txt", lines, delimiter="\t", header="X\tY\tWave\tIntensity", comments="#")
    frame.set_axis([2.5 * y, 2.5 * x]).to_csv("wide.txt", sep="\t")
    for data in map(jadeica.read, ("long.txt", "wide.txt")):
        assert data.image_shape == (3, 4)
        assert_allclose(data.values, frame)


def test_pairs_on_their_own_axes(frame):
    columns = [part for n in range(3) for part in (AXIS + 0.9 * n, frame.values[n])]
    pd.DataFrame(np.transpose(columns), columns=["nm", "a", "nm", "b", "nm", "c"]).to_csv(
        "pairs.csv", index=False
    )
    with pytest.raises(jadeica.InputError, match="interpolate"):
        jadeica.read("pairs.csv")
    assert jadeica.read("pairs.csv", interpolate=True).names == ("a", "b", "c")


@pytest.mark.parametrize("turned", [False, True])
def test_emission_lies_at_longer_wavelengths(turned):
    (eem().T if turned else eem()).to_csv("eem.csv")
    data = jadeica.read("eem.csv")
    assert_array_equal(data.grid.fold(data.values[0]), eem())
    other = jadeica.read("eem.csv", emission="rows" if turned else "columns")
    assert_array_equal(other.axis, eem().columns)


def test_a_folder_of_chromatograms_holds_no_eems(frame):
    Path("runs").mkdir()
    for name in "ab":
        frame.set_axis(pd.Index(np.arange(12) / 4, name="Time")).to_csv(f"runs/{name}.csv")
    assert jadeica.read("runs").shape == (24, 100)


def test_labels_outrank_shape_in_a_file_and_its_frame():
    values = jadeica.simulate.infrared(500, 100).data.values
    pd.DataFrame(values.T, pd.Index(AXIS, name="Wavelength (nm)"), np.arange(500) / 2).to_csv(
        "k.csv"
    )
    assert jadeica.read("k.csv").shape == jadeica.read(pd.read_csv("k.csv")).shape == (500, 100)


def test_matlab_spectra_in_columns(frame):
    savemat("named.mat", {"spectra": frame.values.T, "ppm": AXIS})
    savemat("first.mat", {"spectra": np.column_stack([AXIS, frame.values.T])})
    for data in map(jadeica.read, ("named.mat", "first.mat")):
        assert_array_equal(data.values, frame)
        assert_array_equal(data.axis, AXIS)


def test_cubes_and_stacks_of_eems():
    np.save("a.npy", jadeica.simulate.infrared(400, 300).data.values.reshape(20, 20, 300))
    np.save("b.npy", np.random.default_rng(0).uniform(size=(20, 1, 1)) * eem().values)
    assert jadeica.read("a.npy").image_shape == (20, 20)
    assert jadeica.read("b.npy").grid.shape == eem().shape
    assert jadeica.read("a.npy", orientation="eem").grid.shape == (20, 300)


def test_units_are_not_mixed(frame):
    Path("set").mkdir()
    absorbance = frame.iloc[0].rename_axis("nm")
    absorbance.rename("Abs").to_csv("set/a.csv")
    (100 * 10**-absorbance).rename("%T").to_csv("set/b.csv")
    with pytest.raises(jadeica.InputError, match=r"transmittance.*absorbance=True"):
        jadeica.read("set")
    assert_allclose(jadeica.read("set", absorbance=True).values, [absorbance] * 2, atol=1e-12)
    absorbance.set_axis(pd.Index(1e7 / AXIS, name="cm-1")).rename("Abs").to_csv("set/b.csv")
    with pytest.raises(jadeica.InputError, match=r"cm⁻¹.*interpolate"):
        jadeica.read("set")
    assert_allclose(*jadeica.read("set", interpolate=True).values, atol=1e-9)


def test_other_encodings_and_extensions(frame):
    frame.assign(by=["Müller", "Möller"] * 6).to_csv("table.xyz", encoding="cp1252")
    with pytest.raises(jadeica.InputError, match="--format"):
        jadeica.read("table.xyz")
    data = jadeica.read("table.xyz", format="csv")
    assert len(set(data.metadata["by"])) == 2 and "cp1252" in data.notes[-1]
    assert jadeica.read("table.xyz", format="csv", encoding="latin-1").metadata["by"][0] == "Müller"


def test_a_sample_sheet_and_exclusions(frame):
    Path("set").mkdir()
    for name, spectrum in frame.iterrows():
        spectrum.rename_axis("nm").to_csv(f"set/{name}.csv")
    lines = (f"S{n}.csv;{n // 2};{n},5" for n in range(11, 0, -1))
    Path("set/sheet.csv").write_text("\n".join(["My samples", "File;Batch;Sugar", *lines]))
    with pytest.raises(jadeica.InputError, match="no line for s0"):
        jadeica.read("set", samples="set/sheet.csv")
    data = jadeica.read("set", samples="set/sheet.csv", exclude=["s0", "s1?"])
    assert_array_equal(data.metadata["Sugar"], np.arange(1, 10) + 0.5)
    with pytest.raises(jadeica.InputError, match="no sample is named 's99'"):
        jadeica.read("set", samples="set/sheet.csv", exclude="s99")
    options = "--samples set/sheet.csv --exclude s0 --groups batch --figures none --no-report"
    assert "Excluded s0" in run("analyze", "set", "-o", "out", *options.split())


def test_a_few_saturated_samples_cost_no_variable(X):
    gaps = X.copy()
    gaps[[3, 40], 200:230] = np.nan
    data = jadeica.Dataset(gaps)
    model = jadeica.fit(data)
    assert model.sources.shape == (5, 800) and "Filled 60 missing values" in model.notes[0]
    assert_allclose(model.project(data), model.project(X), atol=1e-3)
    assert jadeica.refine(data, model).nonnegative


def test_an_image_with_empty_pixels_keeps_its_map(X):
    X[[0, 57]] = np.nan
    image = jadeica.Dataset(X, image_shape=(10, 10))
    analysis = jadeica.analyze(image)
    table = analysis.table()
    assert_array_equal(10 * table["row"] + table["column"], np.delete(np.arange(100), [0, 57]))
    assert jadeica.refine(image, analysis.model).pixels[0] == 1
    analysis.write("out", report=False)
    assert len(jadeica.load("out/model.jadeica").pixels) == 98


def test_long_tables_with_gaps_replicates_and_known_values(frame):
    long = frame.stack().rename_axis(["sample", "wn"]).rename("value").reset_index()
    long.assign(sugar=np.repeat(np.arange(12) / 7, 100)).drop(5).to_csv("a.csv", index=False)
    data = jadeica.read("a.csv")
    assert_array_equal(data.axis, AXIS)
    assert data.names == tuple(frame.index) and np.isnan(data.values).sum() == 1
    assert_allclose(data.metadata["sugar"], np.arange(12) / 7)
    long["sample"] = np.arange(1200) // 200
    long.insert(1, "rep", np.arange(1200) // 100 % 2)
    long.to_csv("b.csv", index=False)
    assert jadeica.read("b.csv").image_shape is None


def test_numbered_samples_are_no_eem():
    eem().T.rename_axis("sample").to_csv("a.csv")
    assert jadeica.read("a.csv").shape == eem().T.shape


def test_a_conversion_reaches_the_blank_and_new_samples(frame):
    (100 * 10 ** -(frame + frame.iloc[0] ** 2)).to_csv("t.csv")
    (100 * 10 ** -(frame.iloc[:1] ** 2)).to_csv("blank.csv")
    options = [
        "-k",
        "5",
        "--absorbance",
        "--blank",
        "blank.csv",
        "--figures",
        "none",
        "--no-report",
    ]
    run("analyze", "t.csv", "-o", "out", *options)
    run("apply", "out", "t.csv", "-o", "new", "--no-report")
    found = pd.read_csv("new/proportions.csv").filter(like="IC")
    assert_allclose(found, jadeica.fit(frame, 5).mixing, atol=1e-6)
