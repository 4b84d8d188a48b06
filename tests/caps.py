"""A process whose memory and processor time are capped afresh for each attempt."""

import mmap
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

MORE_BYTES = 2**30
SECONDS = 60
"""Enough to compile a kernel on the way."""

needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")


def own_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def set_caps():
    import resource

    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    spent = round(sum(os.times()[:2]))
    for kind, cap in [
        (resource.RLIMIT_DATA, data_pages * mmap.PAGESIZE + MORE_BYTES),
        (resource.RLIMIT_CPU, spent + SECONDS),
    ]:
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
