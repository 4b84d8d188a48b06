"""Running a measurement in a fresh process that cannot hang or exhaust the machine."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Caps(NamedTuple):
    seconds: float
    """For each result."""
    gigabytes: float
    """Of address space, on Linux only."""


class Unfinished(Exception):
    pass


def _send_results(work: Callable[[], Iterator[Result]], caps: Caps, pipe: Connection) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(caps.gigabytes * 2**30),) * 2)
    try:
        for result in work():
            pipe.send(result)
            pipe.recv()  # Do not time anything while the parent is busy unpacking.
    except Exception as error:
        pipe.send(Unfinished(" ".join(f"{type(error).__name__}: {error}".split())))
    else:
        pipe.send(None)


def run_capped(work: Callable[[], Iterator[Result]], caps: Caps) -> list[Result]:
    """Everything that `work` yields. It must be picklable, and never yield None."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_send_results, args=(work, caps, theirs))
    child.start()
    theirs.close()
    results: list[Result] = []
    try:
        while ours.poll(caps.seconds):
            result = ours.recv()
            if result is None:
                return results
            if isinstance(result, Unfinished):
                raise result
            results.append(result)
            ours.send(None)
        raise Unfinished(f"no answer within {caps.seconds:g} s")
    except (EOFError, ConnectionError):
        child.join()
        raise Unfinished(f"ended with status {child.exitcode}") from None
    finally:
        child.kill()
        child.join()
        ours.close()
