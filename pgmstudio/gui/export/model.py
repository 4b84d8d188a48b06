"""Writing the model: for another program, only once the user has accepted what that loses."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pgmstudio.formats.files import Export
from pgmstudio.gui.dialogs import Role, ask, tell
from pgmstudio.gui.waiting import awaited, progress, waited_for
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch


def write_model(window: QWidget, doing: str, plan: Callable[[], Export]) -> None:
    """Until the file is touched, Cancel does not wait for the worker."""

    def encode(watch: Watch) -> tuple[Export, bytes]:
        return (export := plan()), export.encoded(watch)

    with progress(window, doing) as watch:
        export, data = awaited(watch, encode)
        awaited(watch, lambda _watch: export.put(data), writes=True)


def export_model(window: QWidget, document: Document, path: Path) -> Export | None:
    """None if nothing was written."""
    try:
        export = waited_for(window, _("Preparing…"), lambda _w: Export(document, path))
        if not export.losses or ask(
            window,
            _("“{name}” cannot hold all of this model.").format(name=path.name),
            "\n".join(f"• {sentence}" for sentence in export.losses),
            {True: (_("&Export"), Role.AcceptRole), False: (_("Cancel"), Role.RejectRole)},
        ):
            write_model(window, _("Exporting…"), lambda: export)
            return export
    except Cancelled:
        pass
    except Error as error:
        tell(window, _("Nothing was exported."), str(error))
    return None
