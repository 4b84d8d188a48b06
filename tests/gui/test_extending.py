"""One line in a table is enough, as docs/architecture.md says."""

import pkgutil
import re

import numpy as np
from PySide6.QtWidgets import QLabel

import pgmstudio as pgm
from pgmstudio.gui.activities import topics
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.group import Topic
from pgmstudio.gui.activities.query.estimates import Estimates
from pgmstudio.inference import queries
from tests.support import ROOT


def test_a_new_query_method_reaches_scripts_compare_and_the_window(monkeypatch, open_window):
    monkeypatch.setitem(queries.METHODS, "novel", queries.METHODS["mean-field"])
    model = pgm.example("misconception")
    expected = pgm.marginals(model, method="mean-field")["A"]
    assert np.allclose(pgm.marginals(model, method="novel")["A"], expected)
    assert pgm.compare(model, samples=100)["novel"].error > 0
    lists = open_window().example("misconception").window.findChildren(Estimates)
    assert any(each.choice.findText("Novel") >= 0 for each in lists)


class Greeting(Activity):
    def __init__(self, studio):
        super().__init__(studio)
        self.title, self.panel = "Greeting", QLabel("Hello from a new topic")

    def refresh(self):
        self.show_live_status()


def test_a_new_topic_is_found_by_the_search_and_shown(monkeypatch, open_window):
    monkeypatch.setitem(topics.SAMPLE, "greeting", Topic("Greeting", Greeting))
    user = open_window().example("asia")
    user.keys("F3")
    user.type("greeting")
    assert "Hello from a new topic" in user.panel_text


def test_the_tables_are_where_the_page_says():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    tables = re.findall(r"`((?:\w+\.)+[A-Z_]+)`", page)
    assert tables and all(pkgutil.resolve_name(f"pgmstudio.{name}") for name in tables)
