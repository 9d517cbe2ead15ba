"""Ways to deal the rows into blocks."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import one_of, seed_number, whole_number
from .._base.arrays import Array, Indices
from .._base.errors import InputError
from .dataset import Dataset

# Each fold keeps a Gram matrix over the variables.
_FOLDS, _WIDEST_FOLD = 16, 1500
# With this many groups in each, folds split as randomly as the groups themselves.
_GROUPS_PER_FOLD = 100
# Every pair of blocks is compared.
_MOST_BLOCKS = 100


def group_numbers(data: Dataset, groups: Any) -> Indices:
    """The group of each row, counted from 0 in order of appearance. Blanks stand alone."""
    if groups is None:
        return np.arange(len(data))
    labels = data.column(groups, "groups")
    if labels.ndim != 1:
        raise InputError(f"groups has shape {labels.shape}: give one label per row")
    numbers: dict[object, int] = {}
    keys = (object() if str(label) in ("", "nan", "None", "<NA>") else label for label in labels)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def with_duplicates_joined(groups: Indices, fingerprints: Array) -> Indices:
    """Merges groups that share a row. The numbering follows content, not the order of the rows."""
    twins = labels = np.unique(fingerprints, return_inverse=True)[1]
    if groups.max() + 1 == len(groups):
        return twins
    while True:
        before = labels
        for link in (groups, twins):
            lowest = np.full(len(link), len(link))
            np.minimum.at(lowest, link, labels)
            labels = lowest[link]
        if np.array_equal(labels, before):
            return np.unique(labels, return_inverse=True)[1]


def folded(
    groups: Indices, columns: int, random: np.random.Generator
) -> tuple[Indices, list[Indices]]:
    """Deals very many rows into a few folds, to be split in their place."""
    if (
        len(groups) > 2 * _FOLDS * columns
        and groups.max() > _GROUPS_PER_FOLD * _FOLDS
        and columns <= _WIDEST_FOLD
    ):
        fold = random.permutation(groups.max() + 1)[groups] % _FOLDS
        folds = [np.flatnonzero(fold == index) for index in range(_FOLDS)]
        if min(map(len, folds)) > columns:
            return fold, folds
    return groups, []


def random_halves(groups: Indices, random: np.random.Generator) -> list[Indices]:
    """Two sets of rows, as equal in size as whole groups allow."""
    sizes = np.bincount(groups)
    shuffled = random.permutation(len(sizes))
    cut = np.abs(2 * np.cumsum(sizes[shuffled])[:-1] - len(groups)).argmin() + 1
    first = np.zeros(len(sizes), bool)
    first[shuffled[:cut]] = True
    return [np.flatnonzero(first[groups]), np.flatnonzero(~first[groups])]


def blocks_of(data: Dataset, n_blocks: int, split: Any, groups: Any, seed: int) -> list[Indices]:
    """The rows of each block, for a named way of splitting or for the user's own."""
    if not isinstance(split, str):
        return _own_blocks(data, split)
    split = one_of("split", split, ("venetian", "contiguous", "random"))
    numbers = group_numbers(data, groups)
    count = int(numbers.max()) + 1
    n_blocks = whole_number("n_blocks", n_blocks, 2, _MOST_BLOCKS)
    if n_blocks > count:
        raise InputError(f"{count} samples or groups cannot fill {n_blocks} blocks: use fewer")
    block = np.arange(count) % n_blocks
    if split == "contiguous":
        block.sort()
    elif split == "random":
        np.random.default_rng(seed_number(seed)).shuffle(block)
    return [np.flatnonzero(block[numbers] == index) for index in range(n_blocks)]


def _own_blocks(data: Dataset, split: Any) -> list[Indices]:
    """Either a label per row, or a list of row numbers per block."""
    parts = list(split) if np.iterable(split) else []
    if parts and np.ndim(parts[0]) == 0:
        numbers = group_numbers(data, data.column(parts, "split"))
        parts = [np.flatnonzero(numbers == index) for index in range(numbers.max() + 1)]
    blocks = [np.asarray(part) for part in parts]
    valid = all(block.ndim == 1 and block.size and block.dtype.kind in "iu" for block in blocks)
    if valid and 2 <= len(blocks) <= _MOST_BLOCKS:
        rows = np.concatenate(blocks)
        if rows.min() >= 0 and rows.max() < len(data) and len(np.unique(rows)) == len(rows):
            return [block.astype(np.intp) for block in blocks]
    raise InputError(
        f"split must give 2 to {_MOST_BLOCKS} blocks that share no row: as a label per row, or as "
        f"lists of row numbers from 0 to {len(data) - 1}"
    )
