"""The application as a process of its own."""

import os
import subprocess
import sys
import weakref

import pytest
from PySide6.QtWidgets import QWidget

from pgmstudio.gui.shield import shield_overrides

FAULTY_RUN = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from pgmstudio.gui import application
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.crash_report import CrashReport

Canvas.resizeEvent = lambda self, event: [][0]

def report_and_quit(self, event):
    print(self.report.toPlainText(), list(self.parent().studio.session.model.variables))
    QTimer.singleShot(0, self.parent().close)

CrashReport.showEvent = report_and_quit
sys.exit(application.run("burglary"))
"""


def test_an_exception_inside_a_qt_event_is_reported_and_the_process_lives(tmp_path):
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"], str(tmp_path))
    run = subprocess.run(
        [sys.executable, "-c", FAULTY_RUN],
        env=os.environ | homes,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert run.returncode == 0
    assert "IndexError" in run.stdout and "['B', 'E', 'A', 'J', 'M']" in run.stdout


def test_an_exception_in_one_override_does_not_free_the_next(qapp):
    class Faulty(QWidget):
        __module__ = "pgmstudio.faulty"

        def resizeEvent(self, event):
            raise ValueError

        def showEvent(self, event):
            pass

    shield_overrides()
    method = weakref.ref(Faulty.showEvent)
    with pytest.raises(ValueError):
        Faulty().show()
    assert method() is not None
