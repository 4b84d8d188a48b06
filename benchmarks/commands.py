"""Tries every command, topic, algorithm, page and button, and lists holds over 100 ms.

    python benchmarks/commands.py [--cpu] [--wait SECONDS] [--only WORD]... [MODEL]...

The models are those of `window.py`.
A WORD picks commands by their ids, and topics by names such as `learn data`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QMenu
from shiboken6 import isValid
from timing import markdown_table
from window import Action, User, file_of, sitting

import pgmstudio as pgm
from pgmstudio.formats.files import writable_formats
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.editors.states import StateChips
from pgmstudio.gui.export.subjects import SUBJECTS
from pgmstudio.gui.node_menus import add_evidence_entries
from pgmstudio.gui.search import Search
from pgmstudio.gui.session import MOST_VARIABLES_AT_ONCE
from pgmstudio.gui.soft_evidence import SoftEvidence
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.model.selection import Selection

MODELS = [
    *("munin", "many_states:100", "star:5001", "tree:10000", "plate:10000"),
    *("ising:2500", "ldpc:5000", "weather:1000000", "gaussian_chain:10000"),
    *("wide_variable:10000", "wide_table:18", "wide_gaussian:500"),
    f"grid:{MOST_VARIABLES_AT_ONCE}",  # The largest that is drawn without a worker.
]
LONG_SECONDS, ROWS, CELLS = 0.1, 200, 10**6
DIRECT, ENTER = Qt.FindChildOption.FindDirectChildrenOnly, Qt.Key.Key_Return
LEFT_OUT = (
    *("new-", "window", "open", "save", "export-", "close", "quit"),
    *("about", "tour", "language-", "activity-"),
)


def commands(user: User, chosen: str, selection: Selection, only: list[str]) -> Iterator[Action]:
    """Each is tried on the model as it was opened."""
    window, session = user.window, user.studio.session
    choices = user.studio.preferences.choices
    for id, action in window.menus.by_id.items():
        if id.startswith(LEFT_OUT) or not any(word in id for word in only):
            continue
        session.select(selection)
        user.settle()
        if action.isEnabled():
            yield Action(f"{id}, with {chosen} selected", action.trigger)
            if user.canvas.editor:
                user.canvas.editor.close()
            for popup in [*window.findChildren(QDialog), *window.findChildren(Search)]:
                popup.close()
                popup.deleteLater()
            if session.history.index():
                yield Action(f"Undoing {id}, with {chosen} selected", session.undo)
            window.teaching.present.stop()
            user.studio.veil.set_on(False)
            user.studio.preferences.choose(
                **{name: getattr(choices, name) for name in choices.__struct_fields__}
            )
            user.studio.views.choose("graph")
            window.show_activity("query")


def by_hand(user: User, hub: int, only: list[str]) -> Iterator[Action]:
    """What is in no command or panel of its own: menus, typing and pasted cells."""
    window, session, canvas = user.window, user.studio.session, user.canvas
    if not any(word in "by hand" for word in only):
        return
    session.select(Selection())
    yield Action("Select one", partial(session.select, Selection((hub,))))
    yield Action("Its menu", partial(canvas.menu_wanted.emit, None, QPoint()))
    for menu in window.menuBar().findChildren(QMenu, options=DIRECT):
        yield Action(f"Menu {menu.title()}", partial(menu.popup, QPoint()))
    add_evidence_entries(menu := QMenu(), user.studio.commands)
    for entry in [each for each in menu.actions() if not each.menu()][::-1]:
        yield Action(entry.text(), entry.trigger)
        if canvas.findChild(SoftEvidence):
            yield Action("Apply it", partial(QTest.keyClick, window.focusWidget(), ENTER))
    chips = window.query.inspector.findChild(StateChips)
    if chips and chips.isVisible():
        yield Action("Add a state", chips.add)
        yield Action("Remove a state", partial(chips.remove, 0))
    while session.history.index():
        yield Action(f"Undoing {session.history.undoText()}", session.undo)
    window.menus.by_id["search"].trigger()
    yield Action("Type in the search", partial(QTest.keyClick, window.focusWidget(), "x"))
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    if session.model.directed and not session.model.is_gaussian:
        rows = max(ROWS, CELLS // len(session.model.variables))
        pgm.save_data(pgm.sample_data(session.source, rows), path := user.folder / "cells.csv")
        QApplication.clipboard().setText(path.read_text())
        yield Action("Paste data", lambda: window.shown_data().paste())
        session.history.setIndex(0)
        window.show_activity("query")


def exports(user: User, only: list[str]) -> Iterator[Action]:
    """Each subject as each type of file. A run is the first that Step through offers."""
    window = user.window
    for key, subject in SUBJECTS.items() if any(word in "exports" for word in only) else ():
        window.show_activity("steps" if key == "run" else "query")
        user.settle()
        for ending in (each.suffixes[0] for each in subject.types):
            with (
                patch.object(
                    window.files, "choose_target", return_value=user.folder / f"a{ending}"
                ),
                patch("pgmstudio.gui.export.asking.ask", return_value=True),
            ):
                export = window.menus.by_id[f"export-{key}"].trigger
                yield Action(f"Export {key} as {ending}", export)
    if any(word in "worksheets" for word in only):
        window.show_questions(True)
        user.settle()
        buttons = window.topic().panel.findChildren(QAbstractButton)
        for each in [each for each in buttons if each.text().startswith("Save")]:
            with patch.object(window.files, "choose_target", return_value=user.folder / "a.pdf"):
                yield Action(each.text(), each.click)
        window.show_activity("query")


def formats(user: User, only: list[str]) -> Iterator[Action]:
    """Each that can hold the model. The question about what is lost is answered with Export."""
    files, document = user.window.files, user.studio.session.source
    if not any(word in "formats" for word in only):
        return
    for format in writable_formats():
        path = user.folder / f"written{format.suffixes[0]}"
        path.unlink(missing_ok=True)
        user.studio.session.open(document)
        user.settle()
        with (
            patch.object(files, "choose_target", return_value=path),
            patch("pgmstudio.gui.export.model.ask", return_value=True),
        ):
            yield Action(f"Save as {format.name}", files.save_as)
        if path.exists():
            yield Action(f"Open {format.name}", partial(files.open, path))


def pick_last(choices: QComboBox) -> None:
    if choices.count():
        choices.setCurrentIndex(choices.count() - 1)
        choices.activated.emit(choices.currentIndex())


def controls(user: User, name: str, topic: Activity, tried: set[object]) -> Iterator[Action]:
    """Each button and drop-down list in sight, once. Switches are put back, and edits undone."""
    session, history = user.studio.session, user.studio.session.history
    for each in [*topic.panel.findChildren(QAbstractButton), *topic.panel.findChildren(QComboBox)]:
        if each in tried or not (isValid(each) and each.isVisible() and each.isEnabled()):
            continue
        tried.add(each)
        switch, index = each.parent(), history.index()
        choice = switch.choice if isinstance(switch, Segments) else None
        if isinstance(each, QComboBox):
            yield Action(f"{name}: the last {each.accessibleName()}", partial(pick_last, each))
        else:
            yield Action(f"{name}: press {each.text() or each.accessibleName()}", each.click)
        if not topic.active:
            return
        while history.index() > index:
            yield Action(f"{name}: undo {history.undoText()}", session.undo)
        if isinstance(switch, Segments) and switch.choice != choice:
            switch.choose(choice)
        user.studio.practice.switch(False)
        user.settle()


def pages(user: User, name: str, topic: Activity, tried: set[object]) -> Iterator[Action]:
    player, tabs = topic.shown_player(), getattr(topic, "tabs", None)
    if player:
        yield Action(f"{name}: the middle", lambda: player.seek(player.length // 2))
        yield Action(f"{name}: the end", player.finish)
    if isinstance(tabs, Segments):
        tried.update(tabs.buttons.values())
        for key, tab in tabs.buttons.items():
            if tab.isVisible() and tab.isEnabled():
                yield Action(f"{name}: {key}", tab.click)
                yield from controls(user, f"{name}: {key}", topic, tried)
    else:
        yield from controls(user, name, topic, tried)
    for size in (17, 14):
        resize = partial(user.studio.preferences.choose, type_size=size)
        yield Action(f"{name}: type of {size}", resize)
    for verb in ("start", "stop"):
        yield Action(f"{name}: {verb} Present", getattr(user.window.teaching.present, verb))


def topics(user: User, only: list[str]) -> Iterator[Action]:
    tried: set[object] = set()
    for activity, group in user.window.activities.items():
        for key in group.offered:
            if not any(word in f"{activity} {key}" for word in only):
                continue
            show = partial(user.window.show_topic, activity, key)
            yield Action(f"{activity} {key}", show)
            for name, choose in (group.topic.algorithms() or {"": lambda: None}).items():
                show()
                yield Action(f"{activity} {key} {name}", choose)
                yield from pages(user, f"{activity} {key} {name}", group.topic, tried)
    user.window.show_activity("query")


def everything(user: User, path: Path, only: list[str]) -> Iterator[Action]:
    yield from user.opening(path)
    session, model = user.studio.session, user.studio.session.model
    hub = max(model.children, key=lambda id: len(model.children[id]))
    yield from commands(user, "one", Selection((hub,)), only)
    yield from commands(user, "all", Selection(tuple(model.variable_by_id)), only)
    yield from by_hand(user, hub, only)
    if model.directed and not model.is_gaussian:
        data = pgm.sample_data(session.source, ROWS)
        yield Action("New data", partial(session.edit, "Data", partial(replace, data=data)))
    session.select(Selection((hub,)))
    yield from topics(user, only)
    session.select(Selection((hub,)))
    yield from exports(user, only)
    yield from formats(user, only)


def main() -> None:
    with sitting(MODELS) as (user, models, only):
        count, long = 0, []
        for model in ["asia", *models]:
            for action in everything(user, file_of(model, user.folder), only):
                user.time(action)
                count += 1
                holds = (hold for hold in user.holds() if hold.seconds > LONG_SECONDS)
                worst = {hold.under_dialog: hold for hold in sorted(holds)}
                long += [(hold, action.name, model) for hold in worst.values()]
    for under_dialog, where in (False, "with no dialog"), (True, "under progress and Cancel"):
        rows = [
            [name, model, f"{1000 * hold.seconds:,.0f}", f"{1000 * hold.work:,.0f}"]
            for hold, name, model in sorted(long, reverse=True)
            if hold.under_dialog == under_dialog
        ]
        print(f"Of {count:,} actions, {len(rows):,} held the window too long {where}:\n")
        print(markdown_table(["Action", "Model", "ms", "Processor, ms"], rows), end="\n\n")


if __name__ == "__main__":
    main()
