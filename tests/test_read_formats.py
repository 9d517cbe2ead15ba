"""Instrument files, array files and folders."""

import struct
import sys

import jcamp
import numpy as np
import pandas as pd
import pytest
import scipy.io
import spc_io
from numpy.testing import assert_allclose, assert_array_equal

import jadeica

SHAPES = {
    "7_CZ0-100_Pd_101.SPA": (1, 5549),
    "BRUKER2.JCM": (1, 3735),
    "LC_DIODE_ARRAY.SPC": (350, 181),
    "als2004dataset.MAT": (204, 96),
    "auroranir_handheld_barley_sensAIfood.csv": (86, 351),
    "blckpac1.jdx": (5, 176),
    "claus.mat": (5, 201 * 61),
    "datspir.xlsx": (12, 700),
    "datspir_X.csv": (12, 700),
    "dso.mat": (20, 426),
    "dupinc2.jdx": (1, 3734),
    "ftir_ps.0": (1, 2126),
    "ftir_pva_without_header.csv": (1, 863),
    "jtpolys.jdx": (1, 1844),
    "jtpolysd.jdx": (1, 1844),
    "nirone_forensic_T_avg.xlsx": (71, 201),
    "nist_ethylbenzene.jdx": (1, 14104),
    "pacdec1.jdx": (1, 3301),
    "raman_atacamit.spc": (1, 559),
    "raman_hdpe.csv": (1, 964),
    "serie190214-1.txt": (168, 1024),
    "test.0000": (1, 2567),
}
OWN_PARSERS = [name for name in SHAPES if name.lower().endswith(("spa", "spc", "jdx", "jcm"))]


@pytest.fixture
def files(shared):
    return shared / "files"


@pytest.mark.parametrize("name", SHAPES)
def test_real_files_read_whole_and_not_in_part(files, tmp_path, name):
    data = jadeica.read(files / name)
    assert data.shape == SHAPES[name] and np.isfinite(data.values).all()
    # A two-column text that is cut short is still a valid, shorter one.
    if data.shape[0] > 1 or not name.endswith(".csv"):
        content = (files / name).read_bytes()
        (tmp_path / name).write_bytes(content[: len(content) * 3 // 5])
        with pytest.raises(jadeica.InputError, match="truncated"):
            jadeica.read(tmp_path / name)


def test_real_files_against_other_readers(files, real):
    def values(name):
        return jadeica.read(files / name).values

    for name in ("pacdec1.jdx", "jtpolysd.jdx", "nist_ethylbenzene.jdx"):
        assert_allclose(values(name)[0], jcamp.readfile(files / name)["y"])
    assert_allclose(
        values("blckpac1.jdx"),
        [block["y"] for block in jcamp.readfile(files / "blckpac1.jdx")["children"]],
    )
    # The twins' YFACTOR lines differ by a typing error.
    assert np.ptp(values("jtpolys.jdx") / values("jtpolysd.jdx")) < 1e-8
    assert_allclose([values("dupinc2.jdx")[0, 0], values("BRUKER2.JCM").max()], [44.97, 5.0])
    with (files / "raman_atacamit.spc").open("rb") as file:
        assert_allclose(values("raman_atacamit.spc")[0], spc_io.SPC.from_bytes_io(file)[0].yarray)
    assert_array_equal(values("claus.mat"), real("amino_eem").reshape(5, -1))
    assert_allclose(values("datspir_X.csv"), values("datspir.xlsx"))
    assert_allclose(
        values("datspir.xlsx"),
        pd.read_excel(files / "datspir.xlsx", index_col=0, engine="openpyxl"),
    )
    name = "auroranir_handheld_barley_sensAIfood.csv"
    assert_allclose(values(name), pd.read_csv(files / name).iloc[:, 8:])
    cube = np.fromfile(files / "cubescope-mini-cube.img", "<u2").reshape(32, -1)
    assert_array_equal(values("cubescope-mini-cube.hdr"), cube.T)
    assert jadeica.read([files / "test.0000", files / "test.0001"]).names == (
        "test.0000",
        "test.0001",
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", OWN_PARSERS)
def test_fuzzed_files_give_data_or_a_clear_error(files, tmp_path, name):
    content, random, refused = np.fromfile(files / name, np.uint8), np.random.default_rng(0), 0
    for hits in [1, 4, 40] * 30:
        damaged = content.copy()
        damaged[random.integers(min(1500, len(content)), size=hits)] = random.integers(
            256, size=hits
        )
        damaged.tofile(tmp_path / name)
        try:
            assert jadeica.read(tmp_path / name).values.size <= 20 * len(content)
        except jadeica.InputError as error:
            # Any other cause is a fault of the parser that `read` has dressed as a refusal.
            assert isinstance(error.__cause__, jadeica.InputError), repr(error.__cause__)
            refused += 1
    assert refused


@pytest.mark.parametrize(
    "table",
    [
        "1 10 12 14 14\n5 14 -3",
        "1+10+12+14+14\n5+14-3",
        "1A0A2A4U\n6c",
        "1A0KT%\n4A4%j7\n6c",
        "1, 1.0E+01, 1.2E+01, 14, 14, 14, -3",
    ],
)
def test_jcamp_compressions(tmp_path, table):
    header = "##TITLE=t\n##FIRSTX=1\n##LASTX=6\n##Y FACTOR=0.5 $$ note\n##NPOINTS=6\n"
    (tmp_path / "a.jdx").write_text(f"{header}##XYDATA=(X++(Y..Y))\n{table}\n##END=\n")
    assert jadeica.read(tmp_path / "a.jdx").values.tolist() == [[5, 6, 7, 7, 7, -1.5]]
    (tmp_path / "a.jdx").write_text(f"{header}##XYDATA=(X++(Y..Y))\n{table}s99999999999\n##END=\n")
    with pytest.raises(jadeica.InputError, match="more than NPOINTS"):
        jadeica.read(tmp_path / "a.jdx")


@pytest.mark.parametrize(("version", "endian"), [(0x4B, "<"), (0x4C, ">")])
def test_spc_in_both_byte_orders(tmp_path, version, endian):
    content = struct.pack(endian + "BBBbIddIB", 4, version, 0, 0, 3, 400, 500, 2, 3).ljust(
        512, b"\0"
    )
    content += struct.pack(endian + "xb30x3f", -128, 1, 2, 3) + struct.pack(
        endian + "xb30x3i", 31, 2, -4, 6
    )
    (tmp_path / "a.spc").write_bytes(content)
    data = jadeica.read(tmp_path / "a.spc")
    assert data.values.tolist() == [[1, 2, 3], [1, -2, 3]] and data.axis.tolist() == [400, 450, 500]


def test_array_files(tmp_path, X):
    axis, fat = np.linspace(400, 900, 800), np.sin(np.arange(100))
    np.savez(tmp_path / "a.npz", spectra=X, wavelength=axis, fat=fat)
    scipy.io.savemat(tmp_path / "a.mat", {"s": {"spectra": X, "wavelength": axis}, "fat": fat})
    for name in ("a.npz", "a.mat"):
        data = jadeica.read(tmp_path / name)
        assert_array_equal([data.axis, *data.values], [axis, *X])
        assert_array_equal(data.metadata["fat"], fat)
    np.savez(tmp_path / "b.npz", spectra=X.T, wavelength=axis)
    assert_array_equal(jadeica.read(tmp_path / "b.npz").values, X)
    assert_array_equal(jadeica.read(tmp_path / "b.npz", orientation="columns").values, X)
    np.savez(tmp_path / "c.npz", raw=X, smooth=X)
    with pytest.raises(jadeica.InputError, match="--variable"):
        jadeica.read(tmp_path / "c.npz")


def test_matlab_version_seven_three(tmp_path, X):
    import h5py

    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file.create_dataset("X", data=X.T).attrs["MATLAB_class"] = np.bytes_("double")
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_array_equal(jadeica.read(tmp_path / "a.mat").values, X)


def test_a_missing_library_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    (tmp_path / "a.mat").write_bytes(b"x")
    with pytest.raises(ImportError, match=r"jadeica\[formats\]"):
        jadeica.read(tmp_path / "a.mat")


def test_a_folder_of_spectra(tmp_path, simulation):
    axis, X = simulation.data.axis, simulation.data.values[:11]
    for number, row in enumerate(X, 1):
        np.savetxt(tmp_path / f"s{number}.dpt", np.column_stack([axis, row])[:: (-1) ** number])
    (tmp_path / "README.txt").write_text("Measured in May 2020")
    data = jadeica.read(tmp_path)
    assert data.names == tuple(f"s{number}" for number in range(1, 12))
    assert_array_equal(data.values, X[:, ::-1])
    np.savetxt(tmp_path / "s4.dpt", np.column_stack([axis + 1, axis])[5:])
    with pytest.raises(jadeica.InputError, match=r"s4\.dpt.*--interpolate"):
        jadeica.read(tmp_path)
    data = jadeica.read(tmp_path, interpolate=True)
    assert_allclose(data.values[3], data.axis - 1)


@pytest.mark.parametrize("turned", [False, True])
def test_a_folder_of_eems(tmp_path, turned):
    eems = jadeica.simulate.fluorescence(3).data
    for number, eem in enumerate(eems.grid.fold(eems.values)):
        frame = pd.DataFrame(eem, eems.axis, eems.axis2)
        (frame.T if turned else frame).to_csv(tmp_path / f"{number}.csv")
    data = jadeica.read(tmp_path)
    assert_array_equal(data.values, eems.values)
    assert_array_equal(data.axis2, eems.axis2)
