"""Autosave. Each window keeps one locked copy of its unsaved work, which a crash leaves behind."""

import contextlib
import json
import math
import time
import uuid
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QLockFile, QObject, QTimer

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.files import Export
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error, FileError
from pgmstudio.model.watch import Watch

_DELAY_MILLISECONDS = 1500
_SECONDS_BETWEEN_WARNINGS = 30

Stamp: TypeAlias = tuple[int, int] | None
"""A file's time and size, by which a change to it is noticed."""


class Origin(NamedTuple):
    """What work is called, and the file that it is an edit of, as last opened or saved."""

    name: str
    path: str = ""
    stamp: Stamp = None


def _lock(copy: Path) -> QLockFile | None:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    # Age never makes a lock stale; only the death of its process does.
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


def _remove(copy: Path) -> None:
    for path in (copy, copy.with_suffix(".origin")):
        with contextlib.suppress(OSError):
            path.unlink()


class Orphan(NamedTuple):
    """Work that a dead window left."""

    copy: Path
    origin: Origin
    saved: datetime

    def discard(self) -> None:
        _remove(self.copy)


def orphans(folder: Path) -> list[Orphan]:
    found = []
    for copy in folder.glob("*.pgms"):
        if lock := _lock(copy):
            lock.unlock()
            origin = Origin(_("Untitled"))
            with contextlib.suppress(OSError, ValueError, TypeError):
                name, path, stamp = json.loads(copy.with_suffix(".origin").read_bytes())
                origin = Origin(name, path, stamp and tuple(stamp))
            saved = datetime.fromtimestamp(copy.stat().st_mtime)
            found.append(Orphan(copy, origin, saved))
    return sorted(found, key=lambda orphan: orphan.saved, reverse=True)


class Autosave(QObject):
    def __init__(self, session: Session, folder: Path) -> None:
        super().__init__(session)
        self._session, self.folder = session, folder
        self._copy = folder / f"{uuid.uuid4().hex}.pgms"
        self._lock: QLockFile | None = None
        """Taken on the worker, since locking waits for the disk."""
        self._warned_at, self._written = -math.inf, False
        self.origin = Origin("")
        self._job = Job(self, "")
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self._timer.timeout.connect(self.write)
        session.changed.connect(self._schedule)
        session.history.cleanChanged.connect(self._schedule)

    def _schedule(self) -> None:
        # Not restarted by later edits, or steady work would never be saved.
        if not self._timer.isActive():
            self._timer.start()

    def write(self, superseded: Orphan | None = None) -> None:
        """Write the copy now. An orphan is removed only once its work is safe here."""
        if not self._session.modified:
            self.discard()
            return
        document, origin = self._session.source, json.dumps(self.origin)

        def work(watch: Watch) -> None:
            with contextlib.suppress(OSError):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = self._lock or _lock(self._copy)
            write_atomically(self._copy.with_suffix(".origin"), origin.encode())
            Export(document, self._copy).write(watch)
            if superseded:
                superseded.discard()

        if self._job.busy and self._written:
            self._schedule()
        else:
            self._written = True
            self._job.start(work, self._report)

    def _report(self, outcome: Error | None) -> None:
        # The next edit clears the warning, so one alone could pass unseen.
        due = time.monotonic() > self._warned_at + _SECONDS_BETWEEN_WARNINGS
        if isinstance(outcome, FileError) and due:
            self._warned_at = time.monotonic()
            self._session.refused.emit(
                _("Autosave failed, so save your work often. {reason}").format(reason=outcome)
            )

    def discard(self) -> None:
        self._timer.stop()
        if self._written:
            self._written = False
            self._job.start(lambda _watch: self._clear(), self._report)

    def finish(self) -> None:
        """Discard the copy before the window goes."""
        self._timer.stop()
        self._job.drop()
        self._job.wait()
        self._clear()

    def _clear(self) -> None:
        _remove(self._copy)
        if self._lock:
            self._lock.unlock()
            self._lock = None
