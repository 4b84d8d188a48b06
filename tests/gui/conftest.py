import gc

import pytest

from pgmstudio.gui.shield import shield_overrides
from tests.gui.driver import Driver

shield_overrides()


@pytest.fixture
def open_window(qtbot, qapp, tmp_path):
    """Garbage is collected between tests, on this thread, as the application does it."""
    qapp.setStyle("Fusion")
    drivers = []

    def make(**options):
        drivers.append(Driver(tmp_path, **options))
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
