"""Tries every command, topic, algorithm and page, and lists those that hold the window longest.

    python benchmarks/commands.py [--cpu] [--only WORD]... [MODEL]...

The models are those of `window.py`. Commands that need a file's name are timed there.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog
from timing import markdown_table
from window import Action, User, file_of, sitting

from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.search import Search
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.model.selection import Selection

MODELS = ["munin", "many_states:100", "star:5001", "tree:10000"]
LISTED = 12
LEFT_OUT = (
    *("new-", "window", "open", "save", "export-", "close", "quit"),
    *("about", "tour", "language-", "activity-"),
)


def commands(user: User, chosen: str, selection: Selection) -> Iterator[Action]:
    """Each is tried on the model as it was opened."""
    window, session = user.window, user.studio.session
    choices = user.studio.preferences.choices
    for id, action in window.menus.by_id.items():
        session.select(selection)
        user.settle()
        if action.isEnabled() and not id.startswith(LEFT_OUT):
            yield Action(f"{id}, with {chosen} selected", action.trigger)
            if user.canvas.editor:
                user.canvas.editor.close()
            for popup in [*window.findChildren(QDialog), *window.findChildren(Search)]:
                popup.close()
                popup.deleteLater()
            if session.history.index():
                yield Action(f"Undoing {id}, with {chosen} selected", session.history.undo)
            window.teaching.present.stop()
            user.studio.veil.set_on(False)
            user.studio.preferences.choose(
                **{name: getattr(choices, name) for name in choices.__struct_fields__}
            )
            user.studio.views.choose("graph")
            window.show_activity("query")


def pages(name: str, topic: Activity) -> Iterator[Action]:
    player, tabs = topic.shown_player(), getattr(topic, "tabs", None)
    if player:
        yield Action(f"{name}: the middle", lambda: player.seek(player.length // 2))
        yield Action(f"{name}: the end", player.finish)
    for key, tab in tabs.buttons.items() if isinstance(tabs, Segments) else ():
        if tab.isVisible() and tab.isEnabled():
            yield Action(f"{name}: {key}", tab.click)


def topics(user: User) -> Iterator[Action]:
    for activity, group in user.window.activities.items():
        for key in group.offered:
            yield Action(f"{activity} {key}", partial(user.window.show_topic, activity, key))
            for name, choose in (group.topic.algorithms() or {"": lambda: None}).items():
                yield Action(f"{activity} {key} {name}", choose)
                yield from pages(f"{activity} {key} {name}", group.topic)
    user.window.show_activity("query")


def everything(user: User, path: Path) -> Iterator[Action]:
    yield from user.opening(path)
    model = user.studio.session.model
    hub = max(model.children, key=lambda id: len(model.children[id]))
    yield from commands(user, "one", Selection((hub,)))
    yield from commands(user, "all", Selection(tuple(model.variable_by_id)))
    user.studio.session.select(Selection((hub,)))
    yield from topics(user)


def main() -> None:
    with sitting(MODELS) as (user, models, only):
        holds = {}
        for model in ["asia", *models]:
            for action in everything(user, file_of(model, user.folder)):
                if action.name == "Open" or any(word in action.name for word in only):
                    holds[model, action.name] = user.time(action)[0]
    worst = sorted(holds, key=holds.__getitem__, reverse=True)[:LISTED]
    print(f"The longest holds among {len(holds):,} actions:\n")
    rows = [[name, model, f"{1000 * holds[model, name]:,.0f}"] for model, name in worst]
    print(markdown_table(["Action", "Model", "ms"], rows))


if __name__ == "__main__":
    main()
