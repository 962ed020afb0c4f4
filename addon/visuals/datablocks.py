"""Datablocks that are made once for a file, and found again even after renaming."""

from collections.abc import Callable
from typing import TypeVar

from bpy.types import ID, bpy_prop_collection

from ..properties.access import is_editable

_MARK = "springworks_part"
Block = TypeVar("Block", bound=ID)


def part_of(block: ID | None) -> str | None:
    return None if block is None else block.get(_MARK)


def shared(blocks: "bpy_prop_collection[Block]", part: str, make: Callable[[str], Block]) -> Block:
    name = f"Springworks {part}"
    if (block := blocks.get((name, None))) is not None and part_of(block) == part:
        return block
    block = next((b for b in blocks if part_of(b) == part and is_editable(b)), None)
    if block is None:
        block = make(name)
        block[_MARK] = part
    return block
