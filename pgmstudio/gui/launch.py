"""Starting the window from the command line."""

from pathlib import Path

from pgmstudio.formats.examples import example_names, names_example
from pgmstudio.gui import system_libraries
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError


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
    from pgmstudio.gui.application import run

    return run(model)
