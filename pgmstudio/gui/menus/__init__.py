"""The table of everything in the menus, with its keys."""

from typing import TYPE_CHECKING

from pgmstudio.gui.actions import Submenu
from pgmstudio.gui.menus.changing import draw_menu, edit_menu, evidence_menu
from pgmstudio.gui.menus.documents import examples_menu, file_menu, help_menu
from pgmstudio.gui.menus.showing import activity_menu, view_menu

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def all_menus(window: "Window") -> list[Submenu]:
    return [
        file_menu(window),
        edit_menu(window),
        draw_menu(window),
        evidence_menu(window),
        view_menu(window),
        activity_menu(window),
        window.teaching.menu(),
        examples_menu(window),
        help_menu(window),
    ]
