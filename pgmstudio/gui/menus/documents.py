"""The menus that open, save and explain: File, Examples and Help."""

from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QMenu

from pgmstudio.formats.examples import example_title, lesson_names
from pgmstudio.formats.shelves import SHELVES
from pgmstudio.gui import help_lists
from pgmstudio.gui.actions import SEPARATOR, Entry, Submenu
from pgmstudio.gui.dialogs import tell
from pgmstudio.gui.menus.entries import Key, editing
from pgmstudio.gui.menus.exporting import export_menu
from pgmstudio.gui.search import Search
from pgmstudio.gui.starters import Starter, blank_models, templates
from pgmstudio.gui.widgets.basics import literal
from pgmstudio.i18n import _, language
from pgmstudio.model.model import Kind

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def file_menu(window: "Window") -> Submenu:
    files = window.files

    def fill_recent(menu: QMenu) -> None:
        for path in window.studio.preferences.recent_files:
            menu.addAction(literal(str(path)), partial(files.open, path))
        if menu.isEmpty():
            menu.addAction(_("No recent files")).setEnabled(False)

    def new(starters: dict[str, Starter]) -> list[Entry]:
        return [
            Entry(
                f"new-{key}",
                each.title,
                partial(files.new, each.make),
                [Key.New] * (key is Kind.BAYESIAN_NETWORK),
            )
            for key, each in starters.items()
        ]

    return Submenu(
        _("&File"),
        [
            Submenu(_("&New"), [*new(blank_models()), SEPARATOR, *new(templates())]),
            Entry("window", _("New &window"), window.another_wanted.emit, ["Ctrl+Alt+N"]),
            Entry("open", _("&Open…"), files.choose_and_open, [Key.Open]),
            Entry("open-data", _("Open &data…"), lambda: window.shown_data().choose_and_open()),
            Submenu(_("Open &recent"), fill=fill_recent),
            SEPARATOR,
            editing(window, "save", _("&Save"), files.save, Key.Save),
            editing(window, "save-as", _("Save &as…"), files.save_as, "Ctrl+Shift+S"),
            export_menu(window),
            SEPARATOR,
            editing(window, "close", _("&Close"), window.close_model, Key.Close),
            Entry("close-window", _("C&lose the window"), window.close, ["Ctrl+Shift+W"]),
            Entry("quit", _("&Quit"), QApplication.closeAllWindows, ["Ctrl+Q"]),
        ],
    )


@cache
def _example_title(name: str, _language: str) -> str:
    text = _("{title} (lesson)") if name in lesson_names() else "{title}"
    return text.format(title=example_title(name))


def read_example_titles() -> None:
    """The first search of the commands lists them all."""
    for name in chain(*SHELVES.values()):
        _example_title(name, language())


def examples_menu(window: "Window") -> Submenu:
    def fill(topic: str, menu: QMenu) -> None:
        for name in SHELVES[topic]:
            title = literal(_example_title(name, language()))
            menu.addAction(title, partial(window.files.open_example, name))

    return Submenu(_("E&xamples"), [Submenu(_(each), fill=partial(fill, each)) for each in SHELVES])


def help_menu(window: "Window") -> Submenu:
    def about() -> None:
        from importlib.metadata import version

        tell(
            window,
            f"pgmstudio {version('pgmstudio')}",
            _(
                "Draw probabilistic graphical models, query them and watch messages pass. MIT "
                "licence."
            ),
        )

    return Submenu(
        _("&Help"),
        [
            Entry("search", _("&Search the commands…"), partial(Search, window), ["F3"]),
            Entry("gestures", _("&Keys and gestures"), partial(help_lists.show, window), ["F1"]),
            Entry("tour", _("A one-minute &tour"), window.tour.start),
            Entry("about", _("&About pgmstudio"), about),
        ],
    )
