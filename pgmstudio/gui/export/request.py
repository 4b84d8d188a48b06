"""What `pgmstudio render` is asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Request(NamedTuple):
    target: Path
    content: str | None
    view: str
    nodes: str | None
    theme: str
    select: Sequence[str]
    algorithm: str | None
    arithmetic: str
    step: int | None
    first: int
    last: int | None
