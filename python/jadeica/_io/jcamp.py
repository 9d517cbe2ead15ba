"""JCAMP-DX, in every compression and with any number of blocks.

This parser is our own because the jcamp library drops points from DUP-compressed files, such as
the official test files, without an error.
"""

from __future__ import annotations

import math
import re
from pathlib import Path

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._data.dataset import Dataset
from .folder import combine
from .options import MOST_POINTS, Options
from .tables import decoded
from .units import quantity_in

Block = dict[str, str]

# A character stands for a sign and a first digit: of a value, a difference or a repeat count.
_VALUE = dict(zip("ihgfedcba@ABCDEFGHI", map(str, range(-9, 10)), strict=True))
_DIFFERENCE = dict(zip("rqponmlkj%JKLMNOPQR", map(str, range(-9, 10)), strict=True))
_REPEAT = dict(zip("STUVWXYZs", map(str, range(1, 10)), strict=True))
# An exponent needs its sign here, since E and e alone start a compressed value.
_TOKEN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]\d\d+)?|[@%A-Za-s][\d.]*|[^\s,;]")
_WHOLE_TOKEN = re.compile(r"[-+.\d].*\d.*|\d\.?|[@%A-Ra-r]\d*\.?\d*|[S-Zs]\d{0,15}|\?")
# Every value of a line in plain numbers is set apart, so there an E is an exponent.
_PLAIN_LINE = re.compile(
    r"\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?(?:[\s,;]+[-+]?\d*\.?\d+\.?(?:[eE][-+]?\d+)?)+\s*"
)
_BACKGROUND = re.compile(r": (dark|reference) spectrum", re.IGNORECASE)
_RELATIVE = _DIFFERENCE | _REPEAT
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def read_jcamp(path: Path, options: Options) -> Dataset:
    blocks = _blocks(decoded(path.read_bytes(), options.encoding))
    spectra = [block for block in blocks if "XYDATA" in block or "XYPOINTS" in block]
    if not spectra:
        raise InputError("it has no XYDATA or XYPOINTS block: peak tables and NTUPLES are not read")
    if sum(_number(block, "NPOINTS") for block in spectra) > MOST_POINTS:
        raise InputError(f"it claims more than {MOST_POINTS:,} points")
    wanted = [block for block in spectra if not _BACKGROUND.search(block["TITLE"])] or spectra
    parts = list(map(_spectrum, wanted))
    titles = [part.names[0] for part in parts]
    data = parts[0] if len(parts) == 1 else combine(parts, titles, titles, options)
    return data if wanted == spectra else data.omitting("Left out the dark and reference blocks.")


def _blocks(text: str) -> list[Block]:
    """Each TITLE opens a block and each END closes one. A link block holds the others."""
    opened: list[Block] = []
    closed = []
    for record in re.split(r"^[ \t]*##", re.sub(r"\$\$.*", "", text), flags=re.MULTILINE)[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[\s/_-]", "", label).upper()
        if label == "TITLE":
            opened.append({})
        if opened and label == "END":
            closed.append(opened.pop())
        elif opened:
            opened[-1][label] = value.strip()
    announced = max((_number(block, "BLOCKS", 0) for block in opened), default=0)
    if any("BLOCKS" not in block for block in opened) or len(closed) < max(announced, 1):
        raise InputError("the file is truncated, or is not JCAMP-DX: a block has no ##END")
    return closed


def _number(block: Block, label: str, default: float | None = None) -> float:
    if label not in block and default is not None:
        return default
    if not _PLAIN_NUMBER.fullmatch(block.get(label, "")) or not math.isfinite(float(block[label])):
        raise InputError(f"it is damaged: ##{label} is missing, or is no number")
    return float(block[label])


def _spectrum(block: Block) -> Dataset:
    if any(
        re.fullmatch(r"-?\d+,\d+", block.get(label, "")) for label in ("FIRSTX", "LASTX", "FIRSTY")
    ):
        # Decimal commas. One that separates is then followed by a space.
        block = {
            label: value if label == "TITLE" else re.sub(r"(?<=\d),(?=\d)", ".", value)
            for label, value in block.items()
        }
    count = int(_number(block, "NPOINTS"))
    form, _, table = block.get("XYDATA", block.get("XYPOINTS", "")).partition("\n")
    if "++" in form:
        values = np.array(_ordinates(table, count))
        axis: Array = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(values))
    else:
        numbers = np.array(_PLAIN_NUMBER.findall(table), float)
        if len(numbers) % 2:
            raise InputError("it is damaged: its table of x, y pairs has a number to spare")
        axis, values = numbers.reshape(-1, 2).T
        axis = axis * _number(block, "XFACTOR", 1)
    if len(values) != count:
        raise InputError(f"it is damaged: NPOINTS is {count}, and the table has {len(values)}")
    values = values * _number(block, "YFACTOR", 1)
    title, unit = " ".join(block["TITLE"].split()), block.get("XUNITS", "")
    return Dataset([values], axis, [title], labels=[unit]).changed(
        quantity=quantity_in(block.get("YUNITS", ""))
    )


def _ordinates(table: str, count: int) -> list[float]:
    """Decodes (X++(Y..Y)) lines. The abscissa that starts each is dropped."""
    values: list[float] = []
    difference: float | None = None
    for line in table.splitlines():
        tokens = (_PLAIN_NUMBER if _PLAIN_LINE.fullmatch(line) else _TOKEN).findall(line)[1:]
        # After a line that ends in a difference, the next repeats its last value as a check.
        check = values.pop() if tokens and difference is not None else None
        start = len(values)
        for token in tokens:
            lead, digits = token[0], token[1:]
            if not _WHOLE_TOKEN.fullmatch(token) or (not values and lead in _RELATIVE):
                raise InputError(
                    f"it is damaged: {token[:12]!r} is no value, in line {line[:30]!r}"
                )
            if lead in _REPEAT:
                times = int(_REPEAT[lead] + digits) - 1
                if len(values) + times > count + 1:
                    raise InputError(f"it is damaged: the table has more than NPOINTS, {count}")
                last = values[-1]
                values.extend(last + (difference or 0) * step for step in range(1, times + 1))
            elif lead in _DIFFERENCE:
                difference = float(_DIFFERENCE[lead] + digits)
                values.append(values[-1] + difference)
            else:
                difference = None
                values.append(np.nan if lead == "?" else float(_VALUE.get(lead, lead) + digits))
        if check is not None and abs(values[start] - check) > 0.5 + 1e-9 * abs(check):
            # Some writers end on a check of 0.
            if len(values) != count or values[start:] != [0]:
                raise InputError(f"it is damaged: the check value fails in line {line[:30]!r}")
            values[start] = check
    return values
