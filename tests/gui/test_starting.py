"""What the window leaves unloaded when it starts, and how it stands once it has."""

import subprocess
import sys

from PySide6.QtCore import Qt

from pgmstudio.model.selection import Selection

_WINDOW = """
import sys, pathlib
from pgmstudio.gui.application import make_application
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.windows import Windows
application = make_application()
Windows(Settings(), pathlib.Path()).open()
print(*sys.modules, flush=True)
import os; os._exit(0)
"""


def loaded(code, folder):
    run = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, check=True)
    return set(run.stdout.decode().split())


def test_the_window_opens_without_its_topics_or_the_large_libraries(tmp_path):
    modules = loaded(_WINDOW, tmp_path)
    assert "pgmstudio.gui.welcome" in modules
    assert not modules & {"matplotlib", "networkx", "numba", "qtpy", "scipy"}
    assert not [name for name in modules if name.startswith("pgmstudio.api")]
    for activity in ("query", "independence", "steps"):
        assert f"pgmstudio.gui.activities.{activity}.activity" not in modules


def test_help_needs_no_numpy(tmp_path):
    code = "import sys, pgmstudio.cli; pgmstudio.cli.main(['--help']); print(*sys.modules)"
    assert {"worksheet", "numpy"} & loaded(code, tmp_path) == {"worksheet"}


def test_the_activities_keep_their_place_and_the_tools_their_names(user):
    bar, places = user.window.bar, set()
    for name in ("asia", "misconception", "even-parity"):
        user.example(name)
        places.add(bar.activities.x())
        assert bar.tools.buttons["connect"].toolButtonStyle() == Qt.ToolButtonTextBesideIcon
    assert len(places) == 1


def test_a_new_box_is_not_left_behind_the_palette(user):
    canvas = user.example("even-parity").canvas
    lowest = max(canvas.figure.items, key=lambda item: (item.rect.y(), -item.rect.x()))
    canvas.pan(canvas.choices.geometry().center() - user.point(lowest.rect.center()))
    user.session.select(Selection((lowest.key,)))
    user.keys("Ctrl+G")
    [box] = canvas.figure.frames.values()
    assert user.point(box.area.bottomRight()).y() < canvas.choices.y()


def test_the_menus_follow_a_selection_in_a_panel_built_after_them(user):
    key = user.example("asia").model.variables["smoke"].id
    user.session.select(Selection((key,)))
    assert user.window.menus.by_id["table"].isEnabled()
