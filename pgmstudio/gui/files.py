"""Opening and saving, without ever discarding work unasked."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.formats.apart import load_apart
from pgmstudio.formats.data.endings import PATTERNS, is_data_file
from pgmstudio.formats.examples import example_to_show
from pgmstudio.formats.files import (
    FORMATS,
    NATIVE,
    Export,
    Format,
    format_by_name,
    plain_name,
    writable_formats,
)
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.dialogs import Role, ask, tell
from pgmstudio.gui.export.model import export_model, write_model
from pgmstudio.gui.export.target import choose_target
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.recovery import Autosave, Origin, Orphan, Stamp, orphans
from pgmstudio.gui.session import prepared
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch


def _stamp(path: Path | None) -> Stamp:
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


def _endings(formats: Iterable[Format]) -> dict[str, list[str]]:
    return {f.name: [*f.suffixes, f"{f.suffixes[0]}.gz"] for f in formats}


class Files(QObject):
    """`path` is the file last opened or saved. Save overwrites it only if it is a native one."""

    renamed = Signal()
    data_wanted = Signal(Path)

    def __init__(self, window: QWidget, studio: Studio, recovery_folder: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, studio.session, studio.preferences
        self._canvas = studio.canvas
        self.may_save: Callable[[], bool] = lambda: True
        """Asked last, about anything on screen that the file would leave out."""
        self.path: Path | None = None
        self.example: str | None = None
        """The name of the bundled document that is open, until it is saved as the user's own."""
        self._stamp: Stamp = None
        self._job = Job(self, _("Opening…"))
        self.autosave = Autosave(studio.session, recovery_folder)
        self._session.changed.connect(self._announce)

    @property
    def name(self) -> str:
        return self.path.name if self.path else self._session.document.title or _("Untitled")

    def _announce(self) -> None:
        self.autosave.origin = Origin(self.name, str(self.path or ""), self._stamp)
        self.renamed.emit()

    def _belong_to(self, path: Path | None) -> None:
        self.path, self._stamp = path and path.absolute(), _stamp(path)
        self.example = None
        if path:
            self._preferences.remember(path)
        self._announce()

    def may_discard(self) -> bool:
        """Offer to save any changes; False if the user would rather carry on."""
        self._session.finishing_input.emit()
        if not self._session.modified:
            return True
        choice = ask(
            self._window,
            _("Save the changes to “{name}”?").format(name=self.name),
            _("If you do not save them, they will be lost."),
            {
                "save": (_("&Save"), Role.AcceptRole),
                "discard": (_("&Discard"), Role.DestructiveRole),
                "cancel": (_("Cancel"), Role.RejectRole),
            },
        )
        return choice == "discard" or (choice == "save" and self.save())

    def _show(self, document: Document, path: Path | None) -> None:
        self._session.open(document)
        self.autosave.discard()
        self._belong_to(path)

    def new(self, make: Callable[[], Document]) -> bool:
        if not self.may_discard():
            return False
        self._job.drop()
        self._show(make(), None)
        return True

    def adopt(self, document: Document) -> None:
        """Open a model that exists nowhere else yet."""
        if self.may_discard():
            self._show(document, None)
            self._session.history.resetClean()

    def _read(self, read: Callable[[Watch], Document], show: Callable[[Document], None]) -> None:
        """The question about changes comes last, so that it covers any made while reading."""
        scale = self._preferences.type_scale

        def deliver(outcome: Document | Error) -> None:
            if not isinstance(outcome, Error):
                if self.may_discard():
                    show(outcome)
            elif not isinstance(outcome, Cancelled):
                tell(self._window, _("The file could not be opened."), str(outcome))

        self._job.start(lambda watch: prepared(placed(read(watch), scale, watch)), deliver)

    def open(self, path: Path) -> None:
        if is_data_file(path):
            self.data_wanted.emit(path)
            return
        before = _stamp(path)

        def show(document: Document) -> None:
            # The user may just have saved over the very file that was read.
            if _stamp(path) == before:
                self._show(document, path)
            else:
                self._session.history.setClean()
                self.open(path)

        def read(watch: Watch) -> Document:
            document = load_apart(path, watch)
            titled = document.title or format_by_name(path) is NATIVE
            return document if titled else replace(document, title=plain_name(path).stem)

        self._read(read, show)

    def open_example(self, name: str) -> None:
        def show(document: Document) -> None:
            self._show(document, None)
            self.example = name

        self._read(lambda _watch: example_to_show(name), show)

    def take_over(self, other: "Files") -> None:
        self.path, self._stamp, self.example = other.path, other._stamp, other.example
        self._announce()
        self.autosave.write()

    def choose_and_open(self) -> None:
        patterns = " ".join(f"*{s} *{s}.gz" for format in FORMATS for s in format.suffixes)
        filters = _("Models and data") + f" ({patterns} {PATTERNS});;" + _("All files") + " (*)"
        name, _filter = QFileDialog.getOpenFileName(
            self._window, _("Open"), str(self._folder()), filters
        )
        if name:
            self.open(Path(name))

    def _folder(self) -> Path:
        known = [self.path] if self.path else self._preferences.recent_files
        return known[0].parent if known else Path.cwd()

    def save(self) -> bool:
        self._session.finishing_input.emit()
        if self.path is None or format_by_name(self.path) is not NATIVE:
            return self.save_as()
        if _stamp(self.path) in (self._stamp, None):
            return self._write(self.path)
        choice = ask(
            self._window,
            _("“{name}” has been changed by another program or window.").format(name=self.name),
            _("Replacing it would lose those changes."),
            {
                "as": (_("Save &as…"), Role.AcceptRole),
                "replace": (_("&Replace"), Role.DestructiveRole),
                "cancel": (_("Cancel"), Role.RejectRole),
            },
        )
        return self.save_as() if choice == "as" else choice == "replace" and self._write(self.path)

    def choose_target(
        self, title: str, types: Mapping[str, Sequence[str]], tail: str = ""
    ) -> Path | None:
        """Ask for a name that ends as one of the `types` do, which are endings by their name."""
        stem = plain_name(self.path).stem if self.path else re.sub(r'[\\/:*?"<>|]', "-", self.name)
        return choose_target(self._window, title, self._folder() / (stem + tail), types)

    def save_as(self) -> bool:
        """A name in another program's format is an export, and leaves the work unsaved."""
        self._session.finishing_input.emit()
        path = self.choose_target(_("Save as"), _endings(writable_formats()))
        if path and format_by_name(path) is NATIVE:
            return self._write(path)
        if path:
            self._export_to(path)
        return False

    def export(self) -> None:
        self._session.finishing_input.emit()
        foreign = (format for format in writable_formats() if format is not NATIVE)
        if path := self.choose_target(_("Export"), _endings(foreign)):
            self._export_to(path)

    def _export_to(self, path: Path) -> None:
        if export := export_model(self._window, self._session.source, path):
            self.report_export(path, export.findings_path)

    def report_export(self, path: Path, findings: Path | None = None) -> None:
        message = (
            _("Exported “{name}”, with its findings in “{second}”.")
            if findings
            else _("Exported “{name}”.")
        )
        self._canvas.notify(message.format(name=path.name, second=findings and findings.name))

    def _write(self, path: Path) -> bool:
        if not self.may_save():
            return False
        self._job.drop()  # Else a file that is being opened could take the model's place meanwhile.
        document = self._session.source
        try:
            write_model(self._window, _("Saving…"), lambda: Export(document, path))
        except Cancelled:
            return False
        except Error as error:
            tell(self._window, _("The model was not saved. Your work is still open."), str(error))
            return False
        if self._session.source is not document:
            # A job, such as a layout, ended meanwhile, and its edit is not in the file.
            return self._write(path)
        self._session.history.setClean()
        self.autosave.discard()
        if path != self.path and self._session.source.data:
            self._canvas.notify(_("“{name}” holds every row of the data.").format(name=path.name))
        self._belong_to(path)
        return True

    def offer_recovery(self, home: Callable[[], "Files"]) -> None:
        """Ask about each piece of work that a crash left. `home` gives a window to put it in."""
        for orphan in orphans(self.autosave.folder):
            choice = ask(
                self._window,
                _("Recover the unsaved work on “{name}”?").format(name=orphan.origin.name),
                _("pgmstudio did not close properly. A copy was kept at {time}.").format(
                    time=f"{orphan.saved:%H:%M, %Y-%m-%d}"
                ),
                {
                    "recover": (_("&Recover"), Role.AcceptRole),
                    "discard": (_("&Discard"), Role.DestructiveRole),
                    "later": (_("Ask me later"), Role.RejectRole),
                },
            )
            if choice == "recover":
                home()._recover(orphan)
            elif choice == "discard":
                orphan.discard()

    def _recover(self, orphan: Orphan) -> None:
        def show(document: Document) -> None:
            self._show(document, Path(orphan.origin.path) if orphan.origin.path else None)
            self._stamp = orphan.origin.stamp
            self._announce()
            self._session.history.resetClean()
            self.autosave.write(superseded=orphan)

        self._read(lambda watch: load_apart(orphan.copy, watch), show)
