"""What is kept between runs. It is written on a worker, since writing waits for the disk."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

import msgspec

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.model.errors import FileError

USUAL_TYPE_SIZE = 14


class Choices(msgspec.Struct, frozen=True):
    theme: str = "system"
    type_size: Annotated[int, msgspec.Meta(ge=6, le=72)] = USUAL_TYPE_SIZE
    percent: bool = True
    digits: Annotated[int, msgspec.Meta(ge=1, le=15)] = 3
    motion: bool = True
    language: str = "system"


class Kept(msgspec.Struct, frozen=True):
    choices: Choices = Choices()
    recent: tuple[bytes, ...] = ()
    """As bytes, since a file's name need not be valid text."""
    panel_width: Annotated[int, msgspec.Meta(ge=0, le=100_000)] = 451
    geometry: bytes = b""
    toured: bool = False


def _read(path: Path) -> Kept:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Kept)
    except (OSError, ValueError, msgspec.DecodeError):
        return Kept()


def _write(path: Path, unwritten: SimpleQueue[dict[str, object]]) -> None:
    """Only what changed, since another running copy may have changed the rest.

    All that waits goes in one write, since a drag makes a change for each pixel.
    """
    changes: dict[str, object] = {}
    while not unwritten.empty():
        changes |= unwritten.get()
    if not changes:
        return
    with contextlib.suppress(OSError, FileError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, msgspec.json.encode(msgspec.structs.replace(_read(path), **changes)))


class Settings:
    """Without a path, they begin as the defaults and are not written."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self.kept = path, _read(path) if path else Kept()
        self._writer, self._unwritten = ThreadPoolExecutor(1), SimpleQueue[dict[str, object]]()

    def keep(self, **changes: object) -> None:
        before, self.kept = self.kept, msgspec.structs.replace(self.kept, **changes)
        if self._path and self.kept != before:
            self._unwritten.put(changes)
            self._writer.submit(_write, self._path, self._unwritten)

    def finish_writing(self) -> None:
        writer, self._writer = self._writer, ThreadPoolExecutor(1)
        writer.shutdown()
