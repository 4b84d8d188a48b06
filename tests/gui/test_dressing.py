from PySide6.QtWidgets import QLineEdit

import pgmstudio as pgm
from pgmstudio.explain.text import Tone
from pgmstudio.gui.dressing import set_look


def test_a_field_gets_a_red_border_and_loses_it_again(user):
    user.show(pgm.example("asia"))
    field = QLineEdit(user.canvas)
    field.show()
    plain = field.grab().toImage()
    set_look(field, "wrong", True)
    fault = user.studio.preferences.theme.tones[Tone.FAULT]
    assert field.grab().toImage().pixelColor(field.width() // 2, 1) == fault
    set_look(field, "wrong", False)
    assert field.grab().toImage() == plain


def test_a_page_that_was_hidden_during_a_change_of_theme_looks_as_one_that_was_not(user):
    user.show(pgm.example("asia"))
    preferences, pictures = user.studio.preferences, []
    for shown in ("query", "steps"):
        preferences.choose(theme="light", type_size=12)
        for activity in ("steps", shown):
            user.window.show_activity(activity)
            user.settle()
        preferences.choose(theme="dark", type_size=14)
        user.window.show_activity("steps")
        user.settle()
        pictures.append(user.window.steps.panel.grab().toImage())
    assert pictures[0] == pictures[1]
