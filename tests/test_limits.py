"""Limits are tried just past them, in a process with capped memory and processor time."""

import os

import pgmstudio as pgm
from tests.caps import needs_caps, own_process, set_caps
from tests.limits import LIMITS

pytestmark = needs_caps


def refusal(name, folder):
    os.chdir(folder)
    set_caps()
    try:
        LIMITS[name][1]()
    except pgm.Error as error:
        return str(error)
    return "It was not refused."


def test_what_is_just_past_a_limit_is_refused_with_the_limit(tmp_path):
    with own_process() as capped:
        for name, (stated, _attempt) in LIMITS.items():
            print(name)
            assert stated in capped.submit(refusal, name, tmp_path).result()
