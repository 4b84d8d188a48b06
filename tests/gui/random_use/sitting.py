"""One process and one window, used until it is stopped. `__main__` reads what it prints."""

import faulthandler
import functools
import gc
import json
import mmap
import random
import sys
import threading
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pgmstudio.gui import pacing, session, waiting
from pgmstudio.gui.application import make_application
from pgmstudio.gui.collector import return_free_pages
from pgmstudio.gui.jobs import Job
from tests.gui.driver import Driver
from tests.gui.random_use.moves import DOCUMENTS, RandomUser
from tests.gui.random_use.turns import take_turn

MOVES_A_TURN = 200
TURNS_A_READING = 5
HUNG_SECONDS = 300
FREEING_MILLISECONDS = 500
"""A worker frees a large model's run and figure, a moment later."""


def report(kind, details):
    print(f"{kind}:", json.dumps(details))


def report_failure(_kind, error, _trace):
    report("failure", "".join(traceback.format_exception(error)))


def empty_bounded_caches():
    """They cannot grow past their sizes, but fill so slowly that they would pass for a leak."""
    for each in gc.get_objects():
        if type(each) is functools._lru_cache_wrapper and each.cache_info().maxsize:
            each.cache_clear()


def memory_at_rest(player):
    """With the same small model open each time, and no work under way."""
    window = player.window
    take_turn(player, "student", 0)
    window.pause()
    QApplication.clipboard().clear()  # A copied picture takes up to 120 MB.
    for job in window.findChildren(Job):
        job.cancel()
        job.wait()
    QTest.qWait(FREEING_MILLISECONDS)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.unfreeze()
    empty_bounded_caches()
    gc.collect()
    return_free_pages()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "Python objects": len(gc.get_objects()),
        "modules": len(sys.modules),
        "Qt objects": len(window.findChildren(QObject)),
        "widgets": len(QApplication.allWidgets()),
        "resident MB": pages * mmap.PAGESIZE // 10**6,
    }


def sit(seed, folder):
    _application = make_application()
    # The driver turns dialogs of progress and pauses off.
    waiting.PATIENCE_SECONDS, pacing.STRETCH_SECONDS = 0.04, 0.02
    # Offscreen, Qt says at every menu what it cannot do.
    qInstallMessageHandler(lambda _kind, _place, text: "This plugin" in text or print(text))
    sys.excepthook = report_failure
    threading.excepthook = lambda caught: report_failure(*caught[:3])
    sys.unraisablehook = lambda caught: report_failure(None, caught.exc_value, None)
    rng = random.Random(seed)
    player = RandomUser(Driver(folder, motion=True), rng, folder)
    names, usual_limit = [], session.MOST_VARIABLES_AT_ONCE
    while True:
        for _turn in range(TURNS_A_READING):
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            names = names or rng.sample(DOCUMENTS, len(DOCUMENTS))
            print("turn:", name := names.pop())
            # Half the turns go the way of a large model, whose figure and runs arrive later.
            session.MOST_VARIABLES_AT_ONCE = rng.choice([0, usual_limit])
            try:
                take_turn(player, name, MOVES_A_TURN)
            except Exception:
                report_failure(*sys.exc_info())
        report("memory", {**memory_at_rest(player), "CPU seconds": round(time.process_time())})


if __name__ == "__main__":
    sit(sys.argv[1], Path(sys.argv[2]))
