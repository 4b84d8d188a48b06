"""The menus that change the document: Edit, Draw and Evidence."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from pgmstudio.gui.actions import SEPARATOR, Entry, Submenu
from pgmstudio.gui.canvas import clipboard, finder
from pgmstudio.gui.menus.entries import Key, editing
from pgmstudio.gui.node_menus import add_evidence_entries
from pgmstudio.gui.top_bar import TOOLS, suits
from pgmstudio.i18n import _
from pgmstudio.model.model import Kind

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def edit_menu(window: "Window") -> Submenu:
    commands, session, history = (
        window.studio.commands,
        window.studio.session,
        window.studio.session.history,
    )

    def selected() -> bool:
        return session.selection.size > 0

    def copyable() -> bool:
        return bool(session.selection.nodes or session.selection.notes)

    return Submenu(
        _("&Edit"),
        [
            Entry(
                "undo",
                lambda: _("&Undo {edit}").format(edit=history.undoText()).strip(),
                session.undo,
                [Key.Undo],
                history.canUndo,
            ),
            Entry(
                "redo",
                lambda: _("&Redo {edit}").format(edit=history.redoText()).strip(),
                session.redo,
                [Key.Redo, "Ctrl+Y"],
                history.canRedo,
            ),
            SEPARATOR,
            Entry("cut", _("Cu&t"), partial(clipboard.cut, commands), [Key.Cut], copyable),
            Entry("copy", _("&Copy"), partial(clipboard.copy, commands), [Key.Copy], copyable),
            editing(window, "paste", _("&Paste"), window.paste, Key.Paste),
            Entry(
                "duplicate",
                _("Dup&licate"),
                partial(clipboard.duplicate, commands),
                ["Ctrl+D"],
                copyable,
            ),
            Entry(
                "delete",
                _("&Delete"),
                lambda: commands.drawing.delete(),
                ["Del", "Backspace"],
                selected,
            ),
            Entry(
                "rename",
                _("Re&name"),
                commands.rename,
                ["F2"],
                lambda: copyable() and session.selection.size == 1,
            ),
            SEPARATOR,
            editing(window, "select-all", _("Select &all"), commands.select_all, Key.SelectAll),
            editing(
                window,
                "select-next",
                _("Select ne&xt node"),
                partial(commands.select_next, 1),
                "Ctrl+]",
            ),
            editing(
                window,
                "select-previous",
                _("Select pre&vious node"),
                partial(commands.select_next, -1),
                "Ctrl+[",
            ),
            editing(
                window,
                "select-more",
                _("Add to the selecti&on…"),
                partial(finder.select_too, commands.canvas),
                "Ctrl+Shift+A",
            ),
            editing(window, "find", _("&Find…"), partial(finder.find, commands.canvas), Key.Find),
            SEPARATOR,
            Entry(
                "table",
                _("Edit ta&ble"),
                commands.table_wanted.emit,
                ["Ctrl+T"],
                lambda: session.selection.nodes or session.selection.edges,
            ),
            Submenu(
                _("Table and &states"), fill=lambda menu: window.query.inspector.fill_menu(menu)
            ),
            SEPARATOR,
            editing(
                window, "copy-picture", _("Copy as p&icture"), window.copy_picture, "Ctrl+Shift+C"
            ),
        ],
    )


def draw_menu(window: "Window") -> Submenu:
    commands, session, tools = window.studio.commands, window.studio.session, window.bar.tools

    def undirected() -> bool:
        return window.has_model() and not session.model.directed

    def repeatable() -> bool:
        source = session.source
        taken = source.slices or source.frames or source.is_gaussian or source.only_chain
        return window.has_model() and source.model.kind is Kind.BAYESIAN_NETWORK and not taken

    def tool(number: int, key: str) -> Entry:
        def usable() -> bool:
            return window.has_model() and suits(key, session.model)

        return Entry(
            f"tool-{key}",
            _(TOOLS[key].title),
            partial(tools.choose, key),
            [f"Alt+{number}"],
            usable,
            lambda: tools.choice == key,
        )

    return Submenu(
        _("&Draw"),
        [
            editing(
                window,
                "add-variable",
                _("Add &variable"),
                lambda: commands.drawing.add_node(),
                "Ctrl+Return",
            ),
            Entry(
                "add-factor",
                _("Add &factor on the selection"),
                commands.add_factor,
                ["Ctrl+Shift+F"],
                undirected,
            ),
            Entry(
                "add-frame",
                lambda: (
                    _("Draw a &box round the selection")
                    if suits("box", session.model)
                    else _("Draw a &plate round the selection")
                ),
                commands.add_frame,
                ["Ctrl+G"],
                lambda: session.selection.nodes,
            ),
            Entry("dynamic", _("&Repeat in time slices"), commands.make_dynamic, (), repeatable),
            editing(
                window,
                "add-note",
                _("Add &note"),
                lambda: commands.drawing.add_note(),
                "Ctrl+Shift+N",
            ),
            Entry(
                "join",
                _("&Connect to the last selected"),
                commands.connect_selected,
                ["Ctrl+J"],
                lambda: len(session.selection.nodes) > 1,
            ),
            Entry(
                "join-by-name",
                _("Connect &to…"),
                partial(finder.connect_by_name, commands),
                ["Ctrl+K"],
                lambda: len(session.selection.nodes) == 1 and session.selection.nodes[0] >= 0,
            ),
            SEPARATOR,
            editing(window, "layout", _("&Lay out"), lambda: commands.drawing.lay_out(), "Ctrl+L"),
            SEPARATOR,
            *(tool(number, key) for number, key in enumerate(TOOLS, 1)),
            Submenu(_("Kind of new factor or edge"), fill=window.studio.canvas.choices.fill_menu),
        ],
    )


def evidence_menu(window: "Window") -> Submenu:
    commands = window.studio.commands

    def fill(menu: QMenu) -> None:
        if not add_evidence_entries(menu, commands):
            menu.addAction(_("Select one variable to give it a finding")).setEnabled(False)
        menu.addSeparator()

    clear = Entry(
        "clear-evidence",
        _("&Clear evidence"),
        commands.clear_evidence,
        ["Ctrl+E"],
        lambda: commands.session.document.findings,
    )
    return Submenu(_("Evide&nce"), [clear], fill)
