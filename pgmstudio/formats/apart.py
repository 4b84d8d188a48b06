"""Reading a large file in a process of its own.

Readers split and decode a text in single calls, which on a thread would hold the window and could
not be cancelled. What is unpickled is that process's answer, never the file.
"""

import contextlib
import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

from pgmstudio import i18n
from pgmstudio.formats.files import NATIVE, format_by_name, load, plain_name
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError
from pgmstudio.model.watch import Watch, give_way

_MOST_BYTES, _MOST_NATIVE_BYTES, _USUAL_PACKING = 2**22, 3 * 2**22, 8
_SECONDS_BETWEEN_CHECKS = 0.03


class _Answer(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        give_way()
        return super().read(size)


def _is_large(path: Path) -> bool:
    try:
        size = path.stat().st_size * (1 if plain_name(path) == path else _USUAL_PACKING)
    except OSError:
        return False
    return size > (_MOST_NATIVE_BYTES if format_by_name(path) is NATIVE else _MOST_BYTES)


def _asked(path: Path, watch: Watch) -> bytes:
    # With -P, no module is taken from the folder that the user happens to be in.
    program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "pgmstudio"]
    command = [sys.executable, *program, "--read-apart", str(path), i18n.language()]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as reader:
        try:
            while True:
                watch.check()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    answer = reader.communicate(timeout=_SECONDS_BETWEEN_CHECKS)[0]
                    break
        finally:
            reader.kill()
    if reader.returncode:
        raise FileError(_("Reading was stopped, perhaps for lack of memory."), str(path))
    return answer


def load_apart(path: Path, watch: Watch) -> Document:
    """As `load`. A small file is read here, since starting a process would take longer."""
    if not _is_large(path):
        return load(path)
    outcome: Document | Exception = pickle.load(_Answer(_asked(path, watch)))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def answer(path: str, language: str) -> None:
    """All that the other process does."""
    i18n.use_language(language)
    outcome: Document | Exception
    try:
        outcome = load(path)
    except Exception as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
