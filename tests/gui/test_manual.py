"""The manual names only what the window has."""

import re

from PySide6.QtGui import QKeySequence

from pgmstudio.gui.actions import commands_in
from pgmstudio.gui.activities import topics
from tests.test_docs import PAGES

TEXT = " ".join(" ".join(page.read_text("utf-8").split()) for page in PAGES)


def test_its_paths_lead_to_a_menu_entry_or_a_topic(user):
    window = user.example("asia").window
    ways = [(*each.place, each.title.rstrip("…")) for each in commands_in(window.menuBar())]
    ways += [("Step through", method.title) for method in window.steps.methods.values()]
    for activity, table in (
        ("Query", topics.QUERY),
        ("Sample", topics.SAMPLE),
        ("Learn", topics.LEARN),
    ):
        ways += [(activity, topic.title) for topic in table.values()]
    real = {" > ".join(way[:end]) for way in ways for end in range(2, len(way) + 1)}
    named = {bold for bold in re.findall(r"\*\*(.+?)\*\*", TEXT) if " > " in bold}
    assert named and named <= real


def test_its_keys_are_bound(user):
    bound = [keys for action in user.window.menus.by_id.values() for keys in action.shortcuts()]
    named = set(re.findall(r"Ctrl\+(?:\w+\+)*(?:\w+|[][])|(?:Shift\+)?\bF\d\b", TEXT))
    assert named and not {keys for keys in named if QKeySequence(keys) not in bound}
