"""Datablocks that are made once for a file, and found again even after renaming."""

from collections.abc import Callable
from typing import Any

from ..properties.access import is_editable

_MARK = "springworks_part"


def part_of(block: Any) -> str | None:
    return None if block is None else block.get(_MARK)


def shared(blocks: Any, part: str, make: Callable[[str], Any]) -> Any:
    name = f"Springworks {part}"
    if part_of(block := blocks.get((name, None))) == part:
        return block
    block = next((b for b in blocks if part_of(b) == part and is_editable(b)), None)
    if block is None:
        block = make(name)
        block[_MARK] = part
    return block
