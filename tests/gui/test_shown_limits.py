"""The limits of what the window shows are tried just past them, in a capped process."""

import functools
import sys

import pytest

from tests.caps import needs_caps, own_process, set_caps
from tests.gui.shown_limits import CASES

pytestmark = needs_caps


@functools.cache
def application():
    from pgmstudio.gui.application import make_application

    return make_application()


def attempt(name, folder):
    from tests.gui.driver import Driver

    application()
    faults = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(repr(error))
    user = Driver(folder)
    set_caps()
    try:
        CASES[name](user)
    finally:
        user.close()
    return faults


@pytest.fixture(scope="module")
def capped():
    with own_process() as process:
        yield process


@pytest.mark.parametrize("name", CASES)
def test_just_past_a_limit_the_window_shows_a_part_and_goes_on(capped, name, tmp_path):
    assert capped.submit(attempt, name, tmp_path).result() == []
