"""Seeded random use of the real window, without waiting for it to finish computing.

These turns are brief. `python -m tests.gui.random_use` makes the long run.
"""

import random

import pytest

from tests.gui.random_use.moves import RandomUser
from tests.gui.random_use.turns import take_turn

BRIEF = ["student", "even-parity", "plates", "heights", "weather", "hamming", "week-5", "new-chain"]


@pytest.mark.parametrize("name", BRIEF)
def test_nothing_raises_no_stale_number_shows_and_nothing_is_lost(open_window, tmp_path, name):
    take_turn(RandomUser(open_window(motion=True), random.Random(name), tmp_path), name, 60)
