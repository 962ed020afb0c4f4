"""Writing a file that the user has named."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import bpy

from ..problems import Refusal


def _check_can_replace(path: Path, filepath: str) -> None:
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise Refusal(f'"{filepath}" is not the name of a file. Choose one.')
    if not (mode & 0o222 and os.access(path, os.W_OK)):
        raise Refusal(f'"{filepath}" is read-only. Make it writable, or choose another file.')


@contextmanager
def whole_file(filepath: str, encoding: str) -> Iterator[TextIO]:
    """The file appears only when it is whole, so that stopping leaves an older one as it was.

    A symbolic link is written through, and an older file keeps its permissions.
    """
    try:
        path = Path(os.path.realpath(bpy.path.abspath(filepath)))
        if existed := os.path.lexists(path):
            _check_can_replace(path, filepath)
        draft = path.with_name(f".springworks-{os.getpid()}{path.suffix[:8]}")
        with draft.open("w", encoding=encoding, newline="") as file:
            try:
                yield file
                file.close()
                if existed:
                    shutil.copymode(path, draft)
                draft.replace(path)
            finally:
                file.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            f'"{filepath}" could not be written: {error.strerror}. Choose another file.'
        ) from error
