"""Delimited text and workbooks, as people save them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jadeica

DATA = jadeica.simulate.infrared(9, 200).data
VALUES, AXIS = DATA.values.round(6), DATA.axis.round(3)
NAMES = tuple(f"oil {letter}" for letter in "abcdefghi")
FRAME = pd.DataFrame(VALUES, NAMES, AXIS)


def read_text(tmp_path, text, name="a.csv", encoding="utf-8", **options):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return jadeica.read(path, **options)


def check(data, axis=AXIS, names=NAMES):
    np.testing.assert_array_equal(data.values, VALUES)
    np.testing.assert_array_equal(data.axis, np.arange(200) if axis is None else axis)
    assert names is None or data.names == names


@pytest.mark.parametrize("dialect", [",.", ";.", ";,", "\t.", "\t,", ",,", "|.", " .", " ,"])
@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize("with_axis", [False, True])
@pytest.mark.parametrize("with_names", [False, True])
def test_every_dialect_and_layout(tmp_path, dialect, by_columns, with_axis, with_names):
    header, index = (with_names, with_axis) if by_columns else (with_axis, with_names)
    frame = FRAME.T if by_columns else FRAME
    text = frame.to_csv(sep=dialect[0], decimal=dialect[1], header=header, index=index)
    check(read_text(tmp_path, text), AXIS if with_axis else None, NAMES if with_names else None)


@pytest.mark.parametrize("frame", [FRAME.rename_axis("Sample"), FRAME.T.rename_axis("Wavenumber")])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Spectra of oils, May\n\n" + text,
        lambda text: "Operator,AB\nScans,32\n" + text,
        lambda text: "# exported\n# Scans=,32\n" + text + "# end\n",
        lambda text: "sep=,\n" + text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", ",\n") + ",,,\n,,,\n",
        lambda text: text.replace(",", ", "),
        lambda text: text + "End of export\n",
    ],
)
def test_clutter_changes_nothing(tmp_path, frame, change):
    check(read_text(tmp_path, change(frame.to_csv()), "A.CSV"))


def test_utf16_and_other_encodings(tmp_path):
    text = FRAME.rename({"oil a": "café"}).to_csv(sep="\t")
    assert read_text(tmp_path, text, "a.txt", "utf-16").names[0] == "café"
    assert "cp1252" in read_text(tmp_path, text, "a.txt", "cp1252").notes[-1]
    assert jadeica.read(tmp_path / "a.txt", encoding="cp1252").names[0] == "café"


def test_what_pandas_numpy_and_r_write_by_default(tmp_path):
    plain = pd.DataFrame(VALUES)
    for frame in (plain, plain.T):
        for index in (True, False):
            check(read_text(tmp_path, frame.to_csv(index=index)), None, None)
    check(read_text(tmp_path, FRAME.T.rename_axis("nm").reset_index().to_csv()))
    check(read_text(tmp_path, FRAME.to_csv()[1:]))
    check(read_text(tmp_path, FRAME.add_prefix("X").to_csv()))
    check(read_text(tmp_path, FRAME.add_suffix(" cm-1").to_csv()))
    np.savetxt(tmp_path / "n.csv", VALUES, delimiter=",", header=",".join(map(str, AXIS)))
    check(jadeica.read(tmp_path / "n.csv"), names=None)


@pytest.mark.parametrize(
    "names",
    [
        [f"s{n}" for n in range(1, 10)],
        [f"{10 * n} mM" for n in range(1, 10)],
        [f"{n:03}" for n in (7, 3, 9, 12, 1, 40, 2, 8, 5)],
        [str(1000 + n) for n in range(9)],
        [f"#{n}" for n in range(9)],
    ],
)
def test_names_that_look_like_numbers(tmp_path, names):
    frame = FRAME.set_axis(names)
    check(read_text(tmp_path, frame.rename_axis("ID").to_csv()), names=tuple(names))
    check(read_text(tmp_path, frame.to_csv()), names=tuple(names))
    check(read_text(tmp_path, frame.T.rename_axis("wavenumber").to_csv()), names=None)
    check(read_text(tmp_path, frame.T.to_csv()), names=None)


def test_metadata_on_either_side(tmp_path):
    frame = FRAME.rename_axis("name").assign(fat=np.linspace(1, 2, 9))
    frame.insert(0, "batch", list("xxxyyyzzz"))
    frame.insert(1, "Year", 2020)
    for text in (frame.to_csv(), frame.T.to_csv()):
        data = read_text(tmp_path, text)
        check(data)
        assert "".join(data.column("BATCH", "groups")) == "xxxyyyzzz"
        np.testing.assert_allclose(data.metadata["fat"], np.linspace(1, 2, 9))


def test_an_axis_with_a_repeated_position_is_still_the_axis(tmp_path):
    axis = np.r_[AXIS[:100], AXIS[99:-1]]
    check(read_text(tmp_path, FRAME.set_axis(axis, axis=1).to_csv(index=False)), axis, None)


def test_an_axis_that_comes_last_or_has_remarks_beside_it(tmp_path):
    check(read_text(tmp_path, FRAME.T.assign(wavenumber=AXIS).to_csv(index=False)))
    check(read_text(tmp_path, FRAME.T.assign(remark="checked").to_csv()))


@pytest.mark.parametrize("frame", [FRAME, FRAME.T])
@pytest.mark.parametrize("heading", ["", "n/a", "about 3700"])
def test_a_damaged_end_of_the_axis_is_named(tmp_path, frame, heading):
    with pytest.raises(jadeica.InputError, match="inside the axis"):
        read_text(tmp_path, frame.rename_axis("name").to_csv().replace("3700.0", heading))


def test_an_axis_before_every_spectrum(tmp_path):
    np.savetxt(
        tmp_path / "a.txt", np.column_stack([line for row in VALUES for line in (AXIS, row)])
    )
    check(jadeica.read(tmp_path / "a.txt"), names=None)


def test_one_spectrum_with_details_above(tmp_path):
    body = "".join(f"{x}\t{y}\n" for x, y in zip(AXIS, VALUES[0], strict=True))
    for top in ("", "#Laser=\t532\n#Time=\t60\n", "Points\t200\nScans\t8\nXYDATA\n", "x\ty\n"):
        data = read_text(tmp_path, top + body, "a.dpt")
        np.testing.assert_array_equal([data.axis, *data.values], [AXIS, VALUES[0]])


def test_ambiguity_names_the_option_that_settles_it(tmp_path):
    text = pd.DataFrame(np.tile(VALUES, (12, 1)), np.arange(108) * 2.5, AXIS).to_csv()
    with pytest.raises(jadeica.InputError, match="--orientation rows"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, orientation="rows").shape == (108, 200)
    assert read_text(tmp_path, text, orientation="columns").shape == (200, 108)
    with pytest.raises(jadeica.InputError, match="decimals or thousands"):
        read_text(tmp_path, "id;400;402;404\na;1,250;990;980\nb;2,700;100;650\n")


def test_faults_are_named_by_line(tmp_path):
    text = FRAME.to_csv()
    with pytest.raises(jadeica.InputError, match=r"line 4, column 6 holds 'about 3'"):
        read_text(tmp_path, "\n" + text.replace(f",{VALUES[1, 4]},", ",about 3,"))
    for length in (len(text) - 40, len(text) - 1200):
        with pytest.raises(jadeica.InputError, match=r"line 10 .* truncated"):
            read_text(tmp_path, text[:length])
    for content, message in (("", "empty"), ("a,b\nc,d\n", "no numbers")):
        with pytest.raises(jadeica.InputError, match=message):
            read_text(tmp_path, content)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a"])
def test_missing_cells_are_missing(tmp_path, cell):
    data = read_text(tmp_path, FRAME.to_csv().replace(f",{VALUES[1, 4]},", f",{cell},"))
    assert np.argwhere(np.isnan(data.values)).tolist() == [[1, 4]]


def test_a_large_file_is_parsed_exactly_on_any_threads(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 500))
    names = [f'a "{n}",\nb' for n in range(300)]
    text = pd.DataFrame(values, names, np.arange(500) + 400).to_csv()
    for threads in (1, 3):
        data = read_text(tmp_path, text, threads=threads)
        np.testing.assert_array_equal(data.values, values)
        assert list(data.names) == names


@pytest.mark.parametrize("frame", [FRAME, FRAME.T])
def test_workbooks(tmp_path, frame):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.DataFrame({"fat": [1.5, 2]}).to_excel(writer, sheet_name="Notes")
        frame.to_excel(writer, sheet_name="Spectra", startrow=3, startcol=1)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book["Spectra"]["A1"] = "Oils"
    book["Spectra"]["D6"] = str(book["Spectra"]["D6"].value)
    book.save(tmp_path / "a.xlsx")
    check(jadeica.read(tmp_path / "a.xlsx"))
    book.copy_worksheet(book["Spectra"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(jadeica.InputError, match="--variable Spectra"):
        jadeica.read(tmp_path / "a.xlsx")
    check(jadeica.read(tmp_path / "a.xlsx", variable="spectra"))


CELLS = st.sampled_from(["", "0", "1", "2", "3.5", "-4", "1e308", "inf", "a", "#", '"', "nm", "id"])


@given(st.lists(st.lists(CELLS, max_size=6), max_size=7), st.sampled_from(",;\t "))
def test_any_text_gives_data_or_our_own_message(tmp_path_factory, rows, separator):
    try:
        data = read_text(tmp_path_factory.mktemp("t"), "\n".join(map(separator.join, rows)))
    except jadeica.InputError as error:
        assert isinstance(error.__cause__, jadeica.InputError)
    else:
        assert data.values.shape == (len(data.names), len(data.axis))


def test_sample_numbers_are_neither_variables_nor_an_axis(tmp_path):
    ids = [4711, 1203, 9001, 3310, 2046, 8123, 5555, 6402, 7007]
    check(read_text(tmp_path, FRAME.set_axis(ids).to_csv(header=False)), None, tuple(map(str, ids)))
    metals = pd.DataFrame(
        np.random.default_rng(0).uniform(size=(40, 4)), range(101, 141), ["Fe", "Cu", "Zn", "Pb"]
    )
    data = read_text(tmp_path, metals.rename_axis("Sample").to_csv())
    assert data.shape == (40, 4) and data.grid.names == ("Fe", "Cu", "Zn", "Pb")


def test_headings_that_only_resemble_the_axis(tmp_path):
    check(read_text(tmp_path, FRAME.assign(**{"5000": np.arange(9.0) + 7}).to_csv()))
    frame = FRAME.T.rename_axis("wavenumber")
    frame.insert(0, "nm", 1e7 / AXIS)
    check(read_text(tmp_path, frame.to_csv()))


def test_sample_numbers_in_the_last_column(tmp_path):
    metals = pd.DataFrame(
        np.random.default_rng(0).uniform(size=(40, 3)), columns=["Fe", "Cu", "Zn"]
    )
    data = read_text(tmp_path, metals.assign(ID=range(101, 141)).to_csv(index=False))
    assert data.grid.names == ("Fe", "Cu", "Zn") and data.metadata["ID"][0] == 101
