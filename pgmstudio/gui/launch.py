"""Starting Qt from the command line."""

import gc
import importlib
import os
import sys
from pathlib import Path

from pgmstudio.formats.examples import example_names, names_example
from pgmstudio.gui import system_libraries
from pgmstudio.gui.export.request import Request
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError


def _spare_imports_a_scan() -> None:
    """PySide would read the source of every later import, for a `__feature__` that none uses."""
    importlib.import_module("PySide6.QtCore")
    if feature := sys.modules.get("shibokensupport.feature"):
        vars(feature)["_mod_uses_pyside"] = lambda _module: False


def launch(model: str | None) -> int:
    """Qt is imported only once it is known that it can be."""
    system_libraries.check()
    if model and not names_example(model) and not Path(model).exists():
        raise FileError(
            _("There is no such file or example; the examples are {names}.").format(
                names=", ".join(example_names())
            ),
            model,
        )
    gc.disable()  # Importing makes no garbage, and the application collects for itself.
    _spare_imports_a_scan()
    from pgmstudio.gui.application import run

    return run(model)


def go_offscreen() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if os.name == "nt":
        # That platform does not look for Windows's fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
    system_libraries.check()
    _spare_imports_a_scan()


def render_offscreen(document: Document, request: Request) -> None:
    go_offscreen()
    from pgmstudio.gui.export.render import render

    render(document, request)
