"""Each stated limit is tried just past it, in a process with capped memory and processor time."""

import mmap
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import pgmstudio as pgm
from tests.limits import LIMITS

MORE_BYTES = 2**30
SECONDS = 60
"""Enough to compile a kernel on the way."""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")


def refusal(name, folder):
    import resource

    os.chdir(folder)
    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    spent = round(sum(os.times()[:2]))
    for kind, cap in [
        (resource.RLIMIT_DATA, data_pages * mmap.PAGESIZE + MORE_BYTES),
        (resource.RLIMIT_CPU, spent + SECONDS),
    ]:
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
    try:
        LIMITS[name][1]()
    except pgm.Error as error:
        return str(error)
    return "It was not refused."


def test_what_is_just_past_a_limit_is_refused_with_the_limit(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as capped:
        for name, (stated, _attempt) in LIMITS.items():
            print(name)
            assert stated in capped.submit(refusal, name, tmp_path).result()
