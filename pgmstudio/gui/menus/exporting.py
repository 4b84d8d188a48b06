"""The Export menu."""

from functools import partial
from typing import TYPE_CHECKING

from pgmstudio.gui.actions import SEPARATOR, Submenu
from pgmstudio.gui.menus.entries import editing
from pgmstudio.i18n import _

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def export_menu(window: "Window") -> Submenu:
    def export(subject: str) -> None:
        from pgmstudio.gui.export import asking

        asking.export(window, subject)

    titles = {
        "picture": _("&Picture…"),
        "run": _("&Run, step by step…"),
        "table": _("Selected &table…"),
        "marginals": _("Mar&ginals…"),
        "joint": _("&Joint of the selection…"),
        "best": _("Most probable &assignments…"),
    }
    entries = [
        editing(window, f"export-{key}", title, partial(export, key))
        for key, title in titles.items()
    ]
    sheets = partial(window.show_questions, True)
    return Submenu(
        _("&Export"),
        [
            *entries,
            editing(window, "export-worksheets", _("&Worksheets and solutions…"), sheets),
            SEPARATOR,
            editing(window, "export-model", _("&Model for another program…"), window.files.export),
        ],
    )
