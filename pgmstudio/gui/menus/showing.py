"""The menus that choose what is shown: View and Activity."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from pgmstudio.gui.actions import SEPARATOR, Entry, Keys, Submenu
from pgmstudio.gui.canvas.pixels import Showing
from pgmstudio.gui.menus.entries import Key, editing
from pgmstudio.gui.views import VIEWS
from pgmstudio.gui.widgets.basics import add_choice
from pgmstudio.gui.widgets.player import Player
from pgmstudio.i18n import LANGUAGES, _

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def view_menu(window: "Window") -> Submenu:
    studio = window.studio
    canvas, views, preferences, commands = (
        studio.canvas,
        studio.views,
        studio.preferences,
        studio.commands,
    )

    def choice(name: str, value: object, title: str) -> Entry:
        return Entry(
            f"{name}-{value}",
            title,
            partial(preferences.choose, **{name: value}),
            checked=lambda: bool(getattr(preferences.choices, name) == value),
        )

    def view(key: str) -> Entry:
        return Entry(
            f"view-{key}",
            partial(views.title, key),
            partial(views.choose, key),
            (),
            lambda: window.has_model() and not views.pinned,
            lambda: views.chosen == key,
        )

    def showing(choice: Showing, title: str) -> Entry:
        return Entry(
            f"show-{choice.name.lower()}",
            title,
            partial(studio.pixels.switch.choose, choice),
            (),
            lambda: window.has_model() and studio.pixels.offered is not None,
            lambda: (studio.pixels.offered or Showing.GRAPH) is choice,
        )

    def tables_shown() -> bool:
        return studio.session.document.style.tables

    sizes = {12: _("Small"), 14: _("Normal"), 17: _("Large"), 20: _("Very large")}
    themes = {"system": _("As the system"), "light": _("Light"), "dark": _("Dark")}
    languages = {"system": _("As the system"), **LANGUAGES}
    return Submenu(
        _("&View"),
        [
            *map(view, VIEWS),
            Entry(
                "make-model",
                _("Make this view a &model of its own"),
                window.make_model,
                (),
                lambda: window.has_model() and views.chosen != "graph" and not views.pinned,
            ),
            Entry(
                "unroll",
                _("&Unroll plates or slices"),
                commands.toggle_plates,
                ["Ctrl+U"],
                lambda: studio.session.source.plates or studio.session.source.slices,
                lambda: studio.session.source.style.unrolled,
            ),
            SEPARATOR,
            Entry(
                "circles",
                _("&Circles instead of cards"),
                lambda: commands.use_circles(not canvas.circles),
                ["Ctrl+R"],
                window.has_model,
                lambda: canvas.circles,
            ),
            Entry(
                "tables",
                _("Ta&bles beside nodes"),
                lambda: commands.restyle(tables=not tables_shown()),
                ["Ctrl+B"],
                window.has_model,
                tables_shown,
            ),
            Submenu(
                _("Show a grid as"),
                [
                    showing(Showing.GRAPH, _("Graph")),
                    showing(Showing.BOTH, _("Both")),
                    showing(Showing.PIXELS, _("Pixels")),
                ],
            ),
            SEPARATOR,
            editing(
                window, "zoom-in", _("Zoom &in"), partial(canvas.zoom, 1.25), Key.ZoomIn, "Ctrl+="
            ),
            editing(window, "zoom-out", _("Zoom &out"), partial(canvas.zoom, 0.8), Key.ZoomOut),
            editing(window, "fit", _("&Fit to the window"), canvas.fit, "Ctrl+0"),
            editing(
                window,
                "switch-focus",
                _("&Go to the panel or the canvas"),
                partial(window.focus.switch, canvas, window.panels),
                "F4",
            ),
            SEPARATOR,
            Submenu(_("&Language"), [choice("language", *each) for each in languages.items()]),
            Submenu(_("&Theme"), [choice("theme", *each) for each in themes.items()]),
            Submenu(_("Type &size"), [choice("type_size", *each) for each in sizes.items()]),
            Submenu(
                _("&Numbers"),
                [
                    choice("percent", True, _("Percent")),
                    choice("percent", False, _("Decimals")),
                    SEPARATOR,
                    *(
                        choice("digits", digits, _("{count} digits").format(count=digits))
                        for digits in range(2, 7)
                    ),
                ],
            ),
            Entry(
                "motion",
                _("&Motion"),
                lambda: preferences.choose(motion=not preferences.choices.motion),
                checked=lambda: preferences.choices.motion,
            ),
        ],
    )


def activity_menu(window: "Window") -> Submenu:
    def activity(number: int, key: str) -> Entry:
        each = window.activities[key]
        return Entry(
            f"activity-{key}",
            each.title,
            partial(window.show_activity, key),
            [f"Ctrl+{number}"],
            window.has_model,
            lambda: each.active,
        )

    def choose(key: str) -> None:
        window.steps.switch.choose(key)
        window.show_topic("steps", "model")

    def fill_algorithms(menu: QMenu) -> None:
        from pgmstudio.gui.activities.steps.methods.table import method_titles, offered_methods

        usable = window.has_model() and "model" in window.stepping.offered
        offered = offered_methods(window.studio.session.source)
        # Asking the panel would build it, which holds the window.
        chosen = window.steps.switch.choice if "model" in window.stepping.topics else offered[0]
        for key, title in method_titles().items():
            add_choice(menu, title, key == chosen, partial(choose, key))
            menu.actions()[-1].setEnabled(usable and key in offered)

    def playing(id: str, title: str, run: Callable[[Player], object], *keys: Keys) -> Entry:
        def drive() -> None:
            if shown := window.player():
                run(shown)

        return Entry(id, title, drive, keys, window.player)

    return Submenu(
        _("&Activity"),
        [
            *(activity(number, key) for number, key in enumerate(window.activities, 1)),
            SEPARATOR,
            Submenu(_("&Algorithm"), fill=fill_algorithms),
            Submenu(_("&Notation"), fill=window.studio.notation.fill_menu),
            playing("play", _("&Play or pause"), Player.toggle, "Space"),
            playing("forward", _("Step &forward"), lambda shown: shown.step(1), "Right"),
            playing("back", _("Step &back"), lambda shown: shown.step(-1), "Left"),
            playing("start", _("To the s&tart"), lambda shown: shown.seek(0), "Home"),
            playing("end", _("To the &end"), Player.finish, "End"),
            Entry(
                "practise",
                _("Let me &work out the next step"),
                lambda: window.studio.practice.switch(not window.studio.practice.on),
                ["F6"],
                window.player,
            ),
            Entry(
                "questions", _("Practice &questions"), window.show_questions, (), window.has_model
            ),
            SEPARATOR,
            Entry(
                "cancel", _("&Cancel the computation"), window.studio.status.cancel_work, ["Ctrl+."]
            ),
        ],
    )
