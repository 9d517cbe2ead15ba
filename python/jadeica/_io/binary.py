"""Fields of binary files."""

from __future__ import annotations

import struct
from typing import Any

from .._base.errors import InputError


def unpack(layout: str, content: bytes, offset: int) -> tuple[Any, ...]:
    if offset + struct.calcsize(layout) > len(content):
        raise InputError("the file is truncated or damaged: a header lies past its end")
    return struct.unpack_from(layout, content, offset)
