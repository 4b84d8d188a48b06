"""Writing the model for another program, once the user has accepted what that loses."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from pgmstudio.formats.files import Export
from pgmstudio.gui.dialogs import Role, ask, tell
from pgmstudio.gui.waiting import waited_for
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error


def export_model(window: QWidget, document: Document, path: Path) -> Export | None:
    """None if nothing was written."""
    try:
        export = waited_for(window, _("Preparing…"), lambda _watch: Export(document, path))
        if not export.losses or ask(
            window,
            _("“{name}” cannot hold all of this model.").format(name=path.name),
            "\n".join(f"• {sentence}" for sentence in export.losses),
            {True: (_("&Export"), Role.AcceptRole), False: (_("Cancel"), Role.RejectRole)},
        ):
            waited_for(window, _("Exporting…"), export.write, writes=True)
            return export
    except Cancelled:
        pass
    except Error as error:
        tell(window, _("Nothing was exported."), str(error))
    return None
