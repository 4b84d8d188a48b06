import gc

import pytest

from pgmstudio.gui.settings import Settings
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.windows import Windows
from tests.gui.driver import At, Driver

shield_overrides()


@pytest.fixture
def open_window(qtbot, qapp, tmp_path):
    """Garbage is collected between tests, on this thread, as the application does it."""
    qapp.setStyle("Fusion")
    drivers, settings = [], Settings()

    def make(**options):
        drivers.append(Driver(tmp_path, settings=settings, **options))
        return drivers[-1]

    gc.disable()
    yield make
    for driver in drivers:
        driver.close()
    # Offscreen, Qt crashes at exit if the clipboard still holds data made in Python.
    qapp.clipboard().clear()
    qtbot.wait(1)
    gc.collect(1)
    gc.enable()


@pytest.fixture
def user(open_window):
    return open_window()


@pytest.fixture
def run(open_window, tmp_path):
    """Starts the application afresh, with the settings and recovery folder of earlier runs."""
    runs = []

    def start():
        for earlier in runs:
            earlier.front.studio.preferences.settings.finish_writing()
        settings = Settings(tmp_path / "settings.json")
        runs.append(windows := Windows(settings, tmp_path / "recovery"))
        windows.open().studio.preferences.choose(motion=False)
        return windows, At(windows.front)

    yield start
    for window in [window for windows in runs for window in windows.all]:
        window.show()
        At(window).close()
