"""What the user sees of an unexpected exception. The document, being immutable, is unharmed."""

import platform
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, row, wrapping
from pgmstudio.i18n import _


class CrashReport(QDialog):
    """Not modal, and shown once however often the fault repeats, so that saving stays possible."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(_("pgmstudio: unexpected error"))
        self.report = wrapping(QPlainTextEdit(readOnly=True))
        self.report.setAccessibleName(_("Report"))
        self.copy = button(
            _("Copy the report"),
            lambda: QApplication.clipboard().setText(self.report.toPlainText()),
        )
        layout = column(
            Label(_("Something went wrong"), "heading"),
            Label(
                _(
                    "Your model is still open and can be saved. This report will help to fix the "
                    "fault."
                )
            ),
            self.report,
            row(self.copy, STRETCH, button(_("Carry on"), self.close, role="primary")),
        )
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.resize(640, 400)

    def catch(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """For `sys.excepthook`."""
        from importlib.metadata import version

        system = (
            f"pgmstudio {version('pgmstudio')}, Python {platform.python_version()}, "
            f"Qt {qVersion()}, {platform.platform()}"
        )
        text = f"{system}\n\n{''.join(traceback.format_exception(kind, error, trace))}"
        if not self.isVisible() and text != self.report.toPlainText():
            print(text, file=sys.stderr)
        if not self.isVisible():
            self.report.setPlainText(text)
            self.show()
