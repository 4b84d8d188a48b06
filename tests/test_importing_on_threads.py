"""The window's workers import kernels when they first need them, and may do so at once."""

import subprocess
import sys

RACE = """
import importlib, time
from concurrent.futures import ThreadPoolExecutor
import pgmstudio.learning.structure

with ThreadPoolExecutor() as pool:
    first = pool.submit(importlib.import_module, "pgmstudio.inference.engine.kernels")
    time.sleep(0.02)
    importlib.import_module("pgmstudio.learning.structure.score_kernels")
    first.result()
"""


def test_two_threads_may_be_the_first_to_need_numba():
    subprocess.run([sys.executable, "-c", RACE], check=True, timeout=100)
