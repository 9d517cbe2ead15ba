"""Numbers and lists in sentences."""

from __future__ import annotations

from typing import Any


def counted(number: int, noun: str = "component") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Any, most: int = 6) -> str:
    """'a, b and c', cut short after `most` items."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
